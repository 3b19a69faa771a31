//! A query of MySQL or MariaDB.

use elenchos_contract::sentence::Query;
use elenchos_databases::Hosted;
use mysql_async::prelude::Queryable;
use mysql_async::{Conn, Error, OptsBuilder, Value};

use super::{Failure, Parameter, Rows, bound};

const NO_SUCH_COLUMN: u16 = 1054;
const NO_SUCH_TABLE: u16 = 1146;
const READ_ONLY: u16 = 1792;

fn message(error: &Error) -> String {
    if let Error::Server(error) = error { error.message.clone() } else { elenchos_host::http::root_cause(error) }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match &error {
            Error::Server(it) if matches!(it.code, NO_SUCH_COLUMN | NO_SUCH_TABLE) => Self::Lacking(message(&error)),
            Error::Server(it) if it.code == READ_ONLY => Self::Writes,
            _ => Self::Mistaken(message(&error)),
        }
    }
}

pub(super) async fn query(server: &Hosted, query: &Query) -> Result<Rows, Failure> {
    let host = server.host.as_deref().unwrap_or("localhost");
    let options = (OptsBuilder::default().ip_or_hostname(host).tcp_port(server.port_or_default().unwrap_or_default()))
        .socket(host.starts_with('/').then_some(host))
        .prefer_socket(false)
        .user(server.user.clone())
        .pass(server.password.clone())
        .db_name(server.name.clone());
    let mut connection = Conn::new(options).await.map_err(|error| Failure::Unreachable(message(&error)))?;
    let rows = read(&mut connection, query).await;
    let _ = connection.disconnect().await;
    rows
}

async fn read(connection: &mut Conn, query: &Query) -> Result<Rows, Failure> {
    connection.query_drop("SET SESSION TRANSACTION READ ONLY").await?;
    let (sql, parameters) = bound(query, |_| "?".to_owned());
    let value = |parameter| match parameter {
        Parameter::Whole(number) => Value::Int(number),
        Parameter::Fraction(number) => Value::Double(number),
        Parameter::Text(text) => text.into(),
    };
    let mut result = connection.exec_iter(sql, Vec::from_iter(parameters.into_iter().map(value))).await?;
    let mut rows = Rows::default();
    while let Some(row) = result.next().await? {
        if !rows.add(|| (0..row.len()).filter_map(|column| row.as_ref(column)).map(as_text).collect()) {
            return Err(Failure::TooManyRows);
        }
    }
    Ok(rows)
}

fn as_text(value: &Value) -> String {
    match value {
        Value::Bytes(bytes) => String::from_utf8_lossy(bytes).into_owned(),
        other => other.as_sql(true).trim_matches('\'').to_owned(),
    }
}
