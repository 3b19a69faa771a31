//! Copies on real servers and of real files.
#![cfg(unix)]
#![allow(clippy::unwrap_used, reason = "this is test code")]

mod servers;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use elenchos_base::{Code, Problem};
use elenchos_databases::{Copies, Mentions, Seeds, Stores, sweep_in};
use elenchos_host::Launcher;
use rusqlite::Connection;
use servers::{PASSWORD, Server, USER};
use tokio_util::sync::CancellationToken;

struct Project(tempfile::TempDir);

impl Project {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn stores(&self, file: &str, text: &str) -> Stores {
        fs::write(self.path(file), text).unwrap();
        Stores::find(&Mentions { carried_files: vec![self.path(file)], ..Mentions::default() }, &BTreeMap::new())
            .unwrap()
    }

    async fn seed_file(&self, file: &str, text: &str) -> Result<Seeds, Problem> {
        self.stores(file, text).seed_in(&self.path("cache"), &Launcher::new(), &CancellationToken::new()).await
    }

    async fn seed(&self, url: &str) -> Result<Seeds, Problem> {
        self.seed_file(".env", &format!("DATABASE_URL={url}\n")).await
    }

    async fn refusal(&self, url: &str) -> String {
        let problem = self.seed(url).await.unwrap_err();
        assert_eq!(problem.code, Code::DatabaseNotCopied);
        assert!(problem.message.starts_with("`DATABASE_URL` in ") && problem.hint.contains("workspace.databases"));
        assert!(!format!("{problem:?}").contains(PASSWORD));
        problem.message
    }

    fn leftovers(&self) -> Vec<PathBuf> {
        let entries = ["cache/ledgers", "cache/files"].into_iter().flat_map(|it| fs::read_dir(self.path(it))).flatten();
        entries.map(|entry| entry.unwrap().path()).collect()
    }
}

fn name_in(copies: &Copies, url: &str) -> String {
    copies.redirect().text(url).rsplit('/').next().unwrap().into()
}

#[track_caller]
fn assert_says(message: &str, words: &str) {
    assert!(message.contains(words), "{message}");
}

const POSTGRES_SHOP: &str = "
    CREATE EXTENSION citext;
    CREATE SCHEMA store;
    ALTER DATABASE shop SET search_path = store, public;
    SET search_path = store, public;
    CREATE TABLE people (id serial PRIMARY KEY, name citext);
    CREATE TABLE log (person int REFERENCES people);
    CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO log VALUES (NEW.id); RETURN NEW; END';
    CREATE TRIGGER noted AFTER INSERT ON people FOR EACH ROW EXECUTE FUNCTION note();
    CREATE VIEW logged AS SELECT id, name FROM people JOIN log ON person = id;
    INSERT INTO people (name) VALUES ('Zoë');
    RESET ROLE;
    ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO PUBLIC;";

#[tokio::test]
async fn postgres_is_copied_whole_whether_or_not_it_is_in_use() {
    let (server, project) = (Server::postgres(), Project::new());
    server.create("shop", POSTGRES_SHOP);
    let url = server.url("shop");
    for is_in_use in [false, true] {
        let mut dev_server =
            is_in_use.then(|| server.connect("shop", "BEGIN; UPDATE people SET name = 'uncommitted';"));
        let seeds = project.seed(&url).await.unwrap();
        let (first, second) = (seeds.copy().await.unwrap(), seeds.copy().await.unwrap());
        let copy = name_in(&first, &url);
        let changed = format!(
            "SET ROLE {USER}; INSERT INTO people (name) VALUES ('Al'); ALTER TABLE people ADD age int; SELECT * FROM logged ORDER BY 1"
        );
        assert_eq!(server.sql(&copy, &changed), "1\tZoë\n2\tAl");
        assert_says(&server.try_sql(&copy, "INSERT INTO log VALUES (9)").unwrap_err(), "foreign key");
        for untouched in ["shop", &name_in(&second, &url)] {
            assert_eq!(server.sql(untouched, "SELECT * FROM people"), "1\tZoë");
        }
        let _leftover = server.connect(&copy, "BEGIN; DELETE FROM log;");
        assert_eq!([first.discard().await, second.discard().await, seeds.discard().await].concat(), []);
        assert!(dev_server.as_mut().is_none_or(|session| session.is_alive()));
        assert_eq!((server.databases(), project.leftovers()), (vec!["shop".into()], vec![]));
    }
}

#[tokio::test]
async fn postgres_is_refused_with_the_cause_and_nothing_is_left() {
    let (mut server, project) = (Server::postgres(), Project::new());
    server.create("shop", "CREATE TABLE t (n int); RESET ROLE; CREATE EXTENSION pg_buffercache");
    server.sql("postgres", &format!("CREATE ROLE reader LOGIN PASSWORD '{PASSWORD}'"));
    let url = server.url("shop");
    let without_right = url.replace(USER, "reader");
    assert_says(&project.refusal(&without_right).await, "CREATEDB");
    assert_says(
        &project.refusal(&url.replace(PASSWORD, &format!("{PASSWORD}x"))).await,
        "password authentication failed",
    );

    // Another mention's role may have the right, and a template brings an extension that only a superuser can create.
    let seeds = project.seed_file(".env", &format!("DATABASE_URL={without_right}\nDIRECT_URL={url}")).await.unwrap();
    assert_eq!(seeds.discard().await, []);
    let dev_server = server.connect("shop", "");
    assert_says(&project.refusal(&url).await, "create extension \"pg_buffercache\"");
    drop(dev_server);

    // The server measures the files in a database's folder.
    let folder = server.sql("shop", "SELECT oid FROM pg_database WHERE datname = 'shop'");
    fs::File::create(server.socket().join(format!("data/base/{folder}/large"))).unwrap().set_len(1 << 30).unwrap();
    assert_says(&project.refusal(&url).await, "the limit is 1024 MB");

    let cancel = CancellationToken::new();
    cancel.cancel();
    let stores = project.stores(".env", &format!("DATABASE_URL={url}"));
    assert_eq!(
        stores.seed_in(&project.path("cache"), &Launcher::new(), &cancel).await.unwrap_err().code,
        Code::Interrupted
    );
    assert_eq!(server.databases(), ["shop"]);

    server.stop();
    assert_says(&project.refusal(&url).await, &format!("no server listens at 127.0.0.1:{}", server.port));
    let seeds = project.seed_file(".env.test", &format!("DATABASE_URL={url}")).await.unwrap();
    assert_says(&seeds.blocked()[0].message, "no server listens");
    let copies = seeds.copy().await.unwrap();
    assert_says(&copies.redirect().text(&url), "not-copied-by-elenchos.invalid");
    assert_eq!([copies.discard().await, seeds.discard().await].concat(), []);
    assert_eq!(project.leftovers(), [] as [PathBuf; 0]);
}

#[tokio::test]
async fn a_sweep_drops_what_was_abandoned_and_nothing_else() {
    let (mut server, project) = (Server::postgres(), Project::new());
    server.sql("postgres", r#"CREATE DATABASE "it's a ""shop""; é=1""#);
    let cache = project.path("cache");
    let url = format!(
        "postgres:///it%27s%20a%20%22shop%22%3B%20%C3%A9%3D1?host={}&port={}&user=postgres",
        server.socket().display(),
        server.port
    );
    let seeds = project.seed(&url).await.unwrap();
    let copies = seeds.copy().await.unwrap();
    let mode = |path: &PathBuf| path.metadata().unwrap().permissions().mode() & 0o077;
    assert!(project.leftovers().iter().chain([&cache]).all(|path| mode(path) == 0));
    assert_eq!((sweep_in(&cache).await, server.databases().len()), (vec![], 3));
    let ledger = fs::read_to_string(&project.leftovers()[0]).unwrap();
    drop(copies);
    assert_eq!((sweep_in(&cache).await, server.databases().len()), (vec![], 2));
    drop(seeds);
    assert_eq!((sweep_in(&cache).await, server.databases().len(), project.leftovers()), (vec![], 1, vec![]));

    server.create("mine", "");
    let mut entry: serde_json::Value = serde_json::from_str(ledger.lines().next().unwrap()).unwrap();
    entry["database"] = "mine".into();
    fs::write(cache.join("ledgers/damaged"), format!("{entry}\n")).unwrap();
    sweep_in(&cache).await;
    assert!(server.databases().contains(&"mine".into()));
    fs::remove_file(cache.join("ledgers/damaged")).unwrap();

    drop(project.seed(&url).await.unwrap());
    server.stop();
    assert_eq!((sweep_in(&cache).await, project.leftovers().len()), (vec![], 1), "kept until the server is back");
}

const MARIADB_SHOP: &str = r"
    CREATE SEQUENCE numbers NOCACHE;
    CREATE TABLE people (id int PRIMARY KEY DEFAULT nextval(numbers), name text CHARSET utf8mb4, photo blob);
    CREATE TABLE log (person int, FOREIGN KEY (person) REFERENCES shop.people (id));
    CREATE TABLE shop (id int);
    CREATE TRIGGER noted AFTER INSERT ON people FOR EACH ROW
INSERT INTO shop.log VALUES (NEW.id);
    CREATE VIEW logged AS SELECT id, name FROM shop.people JOIN log ON person = id;
    CREATE VIEW wide AS SELECT shop.people.id FROM shop.people, information_schema.engines GROUP BY 1;
    CREATE FUNCTION shops() RETURNS int RETURN (SELECT count(shop.id) FROM shop);
    CREATE PROCEDURE clear() EXECUTE IMMEDIATE 'DELETE FROM `shop` . log';
    ALTER DATABASE shop COLLATE utf8mb4_bin;
    INSERT INTO people (name, photo) VALUES ('Zoë 🙂 shop.people', X'00FF0A');";

#[tokio::test]
async fn mariadb_is_copied_whole_and_nothing_in_the_copy_points_back() {
    let (server, project) = (Server::mariadb(), Project::new());
    server.create("shop", MARIADB_SHOP);
    server.sql("shop", "CREATE VIEW roots AS SELECT 1");
    let state = "SELECT id, name, hex(photo) FROM people; SELECT * FROM log; SELECT next_not_cached_value FROM numbers; SELECT @@collation_database";
    let before = server.sql("shop", state);
    let mut dev_server = server.connect("shop", "BEGIN; UPDATE people SET name = 'uncommitted';");
    // Nothing here says which kind of server it is.
    let env = format!(
        "DB_HOST=127.0.0.1\nDB_PORT={}\nDB_USERNAME={USER}\nDB_PASSWORD={PASSWORD}\nDB_DATABASE=shop\n",
        server.port
    );
    let seeds = project.seed_file(".env", &env).await.unwrap();
    let copies = seeds.copy().await.unwrap();
    let copy = copies.redirect().variable("DB_DATABASE", "shop");
    assert_eq!(server.sql(&copy, state), before);
    let added = server.sql(
        &copy,
        "INSERT INTO people (name) VALUES ('Al'); SELECT * FROM logged ORDER BY 1; SELECT count(*), shops() FROM wide",
    );
    assert_eq!(added, "1\tZoë 🙂 shop.people\n2\tAl\n2\t0");
    assert_says(&server.try_sql(&copy, "INSERT INTO log VALUES (9)").unwrap_err(), "foreign key");
    assert_eq!(server.sql(&copy, "CALL clear(); SELECT count(*) FROM log"), "0");
    assert_eq!(server.sql("shop", state), before);

    let _leftover = server.connect(&copy, "BEGIN; UPDATE people SET name = '';");
    drop(copies);
    assert_eq!([sweep_in(&project.path("cache")).await, seeds.discard().await].concat(), []);
    assert!(dev_server.is_alive());

    let by_socket = format!("root@unix({})/shop", server.socket().display());
    assert_eq!(project.seed(&by_socket).await.unwrap().discard().await, []);
    server.sql(
        "mysql",
        &format!("CREATE USER app@'127.0.0.1' IDENTIFIED BY '{PASSWORD}'; GRANT ALL ON shop.* TO app@'127.0.0.1'"),
    );
    assert_says(&project.refusal(&server.url("shop").replace(USER, "app")).await, "GRANT ALL ON");
    assert_eq!((server.databases(), project.leftovers()), (vec!["shop".into()], vec![]));
}

#[tokio::test]
async fn a_database_that_does_not_exist_yet_gets_an_empty_one() {
    for server in [Server::postgres(), Server::mariadb()] {
        let (project, url) = (Project::new(), server.url("new"));
        let seeds = project.seed(&url).await.unwrap();
        let copies = seeds.copy().await.unwrap();
        assert_eq!(server.databases(), [name_in(&copies, &url)]);
        assert_eq!([copies.discard().await, seeds.discard().await].concat(), []);
        assert_eq!(server.databases(), [""; 0]);
    }
}

#[tokio::test]
async fn sqlite_is_copied_with_its_log_while_it_is_written() {
    let project = Project::new();
    let original = project.path("my data.db");
    let dev_server = Connection::open(&original).unwrap();
    let work =
        "PRAGMA journal_mode = WAL; CREATE TABLE t (n); INSERT INTO t VALUES (1); BEGIN; INSERT INTO t VALUES (2)";
    dev_server.execute_batch(work).unwrap();
    let bytes = fs::read(&original).unwrap();
    let env =
        format!("DATABASE_URL=\"file:{}\"\nJOBS=sqlite:///{}\n", original.display(), project.path("new.db").display());
    let seeds = project.seed_file(".env", &env).await.unwrap();
    assert_eq!(fs::read(&original).unwrap(), bytes);
    dev_server.execute_batch("COMMIT").unwrap();
    for _ in 0..2 {
        let copies = seeds.copy().await.unwrap();
        let [copy, new] =
            [&original, &project.path("new.db")].map(|it| PathBuf::from(copies.redirect().text(it.to_str().unwrap())));
        assert!(
            [&copy, &new]
                .iter()
                .all(|path| path.starts_with(copies.folder().unwrap()) && path.parent().unwrap().is_dir())
        );
        assert_eq!(Connection::open(&copy).unwrap().execute("DELETE FROM t", []), Ok(1));
        assert_eq!(copies.discard().await, []);
    }
    assert_eq!((seeds.discard().await, project.leftovers()), (vec![], vec![]));
    assert_eq!(dev_server.query_row("SELECT count(*) FROM t", [], |row| row.get(0)), Ok(2));

    drop(dev_server);
    let url = format!("file:{}", original.display());
    assert_eq!(project.seed(&url).await.unwrap().discard().await, []);
    assert!(!project.path("my data.db-wal").exists());
    fs::File::options().write(true).open(&original).unwrap().set_len(2 << 30).unwrap();
    assert_says(&project.refusal(&url).await, "it holds 2048 MB");
}

#[tokio::test]
async fn a_carried_file_is_rewritten_from_the_original_and_never_through_a_link() {
    let project = Project::new();
    let (original, copy, database) = (project.path(".env"), project.path("worktree/.env"), project.path("a.db"));
    let env = format!("# ours\nDB={}\n", database.display());
    let seeds = project.seed_file(".env", &env).await.unwrap();
    let copies = seeds.copy().await.unwrap();
    let rewritten = env.replace(database.to_str().unwrap(), &copies.redirect().text(database.to_str().unwrap()));
    fs::set_permissions(&original, fs::Permissions::from_mode(0o640)).unwrap();
    fs::create_dir(project.path("worktree")).unwrap();
    symlink(&original, &copy).unwrap();
    copies.rewrite_file(&original, &copy).unwrap();
    assert_ne!(rewritten, env);
    assert_eq!([&original, &copy].map(|it| fs::read_to_string(it).unwrap()), [&*env, &*rewritten]);
    assert_eq!(copy.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    symlink(".", project.path("linked")).unwrap();
    assert_eq!(copies.rewrite_file(&original, &project.path("linked/.env")).unwrap_err().code, Code::StorageFailed);

    fs::write(&original, format!("A=1\n{env}")).unwrap();
    copies.rewrite_file(&original, &copy).unwrap();
    assert_eq!(fs::read_to_string(&copy).unwrap(), format!("A=1\n{rewritten}"));
    fs::write(&original, env.replace("a.db", "b.db")).unwrap();
    assert_says(&copies.rewrite_file(&original, &copy).unwrap_err().message, "after this run had begun");
    fs::write(&original, "A=1").unwrap();
    copies.rewrite_file(&original, &project.path("worktree/untouched")).unwrap();
    assert!(!project.path("worktree/untouched").exists());
}
