//! A query of PostgreSQL.

use std::error::Error;

use bytes::BytesMut;
use elenchos_contract::sentence::Query;
use elenchos_databases::Hosted;
use futures_util::TryStreamExt;
use tokio_postgres::error::SqlState;
use tokio_postgres::types::{Format, IsNull, ToSql, Type, to_sql_checked};
use tokio_postgres::{Client, Config, NoTls};

use super::{Failure, Parameter, Rows, TIME_LIMIT, bound};

/// Sent as text, so that the server reads it as whatever type its place calls for.
impl ToSql for Parameter {
    fn to_sql(&self, _: &Type, out: &mut BytesMut) -> Result<IsNull, Box<dyn Error + Sync + Send>> {
        let text = match self {
            Self::Whole(number) => number.to_string(),
            Self::Fraction(number) => number.to_string(),
            Self::Text(text) => text.clone(),
        };
        out.extend_from_slice(text.as_bytes());
        Ok(IsNull::No)
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    fn encode_format(&self, _: &Type) -> Format {
        Format::Text
    }

    to_sql_checked!();
}

fn message(error: &tokio_postgres::Error) -> String {
    error.as_db_error().map_or_else(
        || error.source().map_or_else(|| error.to_string(), ToString::to_string),
        |it| it.message().to_owned(),
    )
}

impl From<tokio_postgres::Error> for Failure {
    fn from(error: tokio_postgres::Error) -> Self {
        match error.code() {
            Some(&SqlState::UNDEFINED_TABLE | &SqlState::UNDEFINED_COLUMN) => Self::Lacking(message(&error)),
            Some(&SqlState::READ_ONLY_SQL_TRANSACTION) => Self::Writes,
            _ => Self::Mistaken(message(&error)),
        }
    }
}

pub(super) async fn query(server: &Hosted, query: &Query) -> Result<Rows, Failure> {
    let mut config = Config::new();
    config.host(server.host.as_deref().unwrap_or("localhost")).port(server.port_or_default().unwrap_or_default());
    server.user.iter().for_each(|user| _ = config.user(user));
    server.password.iter().for_each(|password| _ = config.password(password));
    server.name.iter().for_each(|name| _ = config.dbname(name));
    let (client, connection) = config.connect(NoTls).await.map_err(|error| Failure::Unreachable(message(&error)))?;
    tokio::select! {
        rows = read(&client, query) => rows,
        _ = connection => Err(Failure::Unreachable("it ended the connection".to_owned())),
    }
}

async fn read(client: &Client, query: &Query) -> Result<Rows, Failure> {
    client.batch_execute(&format!("BEGIN READ ONLY; SET LOCAL statement_timeout = {}", TIME_LIMIT.as_millis())).await?;
    let (sql, parameters) = bound(query, |number| format!("${number}"));
    let sql = sql.trim_end_matches(|it: char| it == ';' || it.is_whitespace());
    // The server itself writes each value as text, whatever its type.
    let names: Vec<String> = (0..client.prepare(sql).await?.columns().len()).map(|index| format!("c{index}")).collect();
    let as_text = format!("SELECT {}::text FROM ({sql}\n) AS result({})", names.join("::text, "), names.join(", "));
    let mut stream = std::pin::pin!(client.query_raw(&as_text, &parameters).await?);
    let mut rows = Rows::default();
    while let Some(row) = stream.try_next().await? {
        if !rows
            .add(|| (0..row.len()).map(|column| row.try_get(column).unwrap_or_else(|_| "NULL".to_owned())).collect())
        {
            return Err(Failure::TooManyRows);
        }
    }
    Ok(rows)
}
