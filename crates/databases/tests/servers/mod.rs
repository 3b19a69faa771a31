//! Real database servers of a test's own, on a free loopback port. It needs only `tempfile`.
#![allow(dead_code, reason = "each test program uses a part of this")]
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic, reason = "this is test code")]

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

/// May create databases, and is no superuser.
pub const USER: &str = "developer";
pub const PASSWORD: &str = "tr0ub4dor-pw";
const NOBODY: u32 = 65534;

/// Ends the server when its input closes, so also when the tests are killed. The first argument is the signal.
const KEEPER: &str = r#"signal=$1; shift; "$@" & server=$!; read -r _; kill -s "$signal" "$server"; wait"#;

#[derive(Clone, Copy, PartialEq)]
enum Engine {
    Postgres,
    MariaDb,
}

pub struct Server {
    engine: Engine,
    pub port: u16,
    keeper: Child,
    folder: TempDir,
}

/// An open connection, such as a development server holds.
pub struct Session(Child);

fn program(name: &str) -> PathBuf {
    let debian = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten().map(|it| it.path().join("bin"));
    let path = std::env::var_os("PATH").unwrap();
    let folders =
        debian.max().into_iter().chain(std::env::split_paths(&path)).chain(["/usr/sbin".into(), "/usr/libexec".into()]);
    folders.map(|it| it.join(name)).find(|it| it.is_file()).unwrap_or_else(|| panic!("scripts/test installs {name}"))
}

/// Neither server runs as root.
fn unprivileged(program: impl AsRef<Path>, folder: &Path) -> Command {
    let mut command = Command::new(program.as_ref());
    command.current_dir(folder).env_clear().env("PATH", "/usr/local/bin:/usr/bin:/bin").env("TMPDIR", folder);
    if folder.metadata().unwrap().uid() == NOBODY {
        command.uid(NOBODY).gid(NOBODY);
    }
    command
}

impl Server {
    pub fn postgres() -> Self {
        let server = Self::start(Engine::Postgres);
        server.sql("postgres", &format!("CREATE ROLE {USER} LOGIN CREATEDB PASSWORD '{PASSWORD}'"));
        server
    }

    pub fn mariadb() -> Self {
        let server = Self::start(Engine::MariaDb);
        let user = format!("{USER}@'127.0.0.1'");
        server.sql(
            "mysql",
            &format!("CREATE USER {user} IDENTIFIED BY '{PASSWORD}'; GRANT ALL ON `%\\_elenchos\\_%`.* TO {user}"),
        );
        server
    }

    fn start(engine: Engine) -> Self {
        // The path of a socket must be short, and `nobody` must be able to reach it.
        let folder = tempfile::Builder::new().prefix("elenchos-db").tempdir_in("/tmp").unwrap();
        let path = folder.path().to_str().unwrap().to_owned();
        if folder.path().metadata().unwrap().uid() == 0 {
            std::os::unix::fs::chown(&path, Some(NOBODY), Some(NOBODY)).unwrap();
        }
        let small = "--innodb-log-file-size=4M --innodb-buffer-pool-size=16M --innodb-flush-method=nosync";
        let (installer, arguments) = match engine {
            Engine::Postgres => (
                "initdb",
                "-D data -U postgres -E UTF8 --no-locale --no-sync --auth-local=trust --auth-host=scram-sha-256".into(),
            ),
            Engine::MariaDb => (
                "mariadb-install-db",
                format!(
                    "--no-defaults --datadir={path}/data --auth-root-authentication-method=normal --skip-test-db {small}"
                ),
            ),
        };
        let installed = unprivileged(program(installer), folder.path()).args(arguments.split(' ')).output().unwrap();
        assert!(installed.status.success(), "{installed:?}");
        let launch = || {
            let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
            let (signal, name, arguments) = match engine {
                Engine::Postgres => ("QUIT", "postgres", format!("-D data -F -h 127.0.0.1 -p {port} -k {path}")),
                Engine::MariaDb => (
                    "KILL",
                    "mariadbd",
                    format!(
                        "--no-defaults --datadir={path}/data --bind-address=127.0.0.1 --port={port} --socket={path}/socket --skip-name-resolve {small}"
                    ),
                ),
            };
            let mut command = unprivileged("/bin/sh", Path::new(&path));
            command.args(["-c", KEEPER, "sh", signal]).arg(program(name)).args(arguments.split(' '));
            let log = File::create(format!("{path}/log")).unwrap();
            (port, command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(log).spawn().unwrap())
        };
        let (port, keeper) = launch();
        let mut server = Self { engine, port, keeper, folder };
        let began = Instant::now();
        while server.try_sql(server.system_database(), "SELECT 1").is_err() {
            let log = fs::read_to_string(format!("{path}/log")).unwrap();
            assert!(began.elapsed() < Duration::from_secs(120), "the server did not start:\n{log}");
            // Another test took the port first.
            if log.contains("Address already in use") {
                server.stop();
                (server.port, server.keeper) = launch();
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        server
    }

    pub fn stop(&mut self) {
        drop(self.keeper.stdin.take());
        let _ = self.keeper.wait();
    }

    fn system_database(&self) -> &'static str {
        if self.engine == Engine::Postgres { "postgres" } else { "mysql" }
    }

    /// PostgreSQL's folder of sockets, or MariaDB's socket.
    pub fn socket(&self) -> PathBuf {
        if self.engine == Engine::Postgres { self.folder.path().into() } else { self.folder.path().join("socket") }
    }

    /// The address of a database for [`USER`].
    pub fn url(&self, database: &str) -> String {
        let scheme = if self.engine == Engine::Postgres { "postgresql" } else { "mysql" };
        format!("{scheme}://{USER}:{PASSWORD}@127.0.0.1:{}/{database}", self.port)
    }

    /// Makes a database that [`USER`] owns, with all that `sql` makes in it.
    pub fn create(&self, database: &str, sql: &str) {
        if self.engine == Engine::Postgres {
            self.sql("postgres", &format!("CREATE DATABASE \"{database}\" OWNER {USER}"));
            self.sql(database, &format!("SET ROLE {USER}; {sql}"));
        } else {
            self.sql(
                "mysql",
                &format!("CREATE DATABASE `{database}`; GRANT ALL ON `{database}`.* TO {USER}@'127.0.0.1'"),
            );
            let login = [format!("--user={USER}"), format!("--password={PASSWORD}"), format!("--port={}", self.port)];
            feed(self.client(database).args(login).args(["--host=127.0.0.1", "--protocol=tcp"]), sql).unwrap();
        }
    }

    fn client(&self, database: &str) -> Command {
        let mut command = Command::new(program(if self.engine == Engine::Postgres { "psql" } else { "mariadb" }));
        match self.engine {
            Engine::Postgres => {
                command.args(["-XqAt", "-F\t", "-vON_ERROR_STOP=1", "-Upostgres", "-p", &self.port.to_string(), "-h"])
            }
            Engine::MariaDb => {
                command.args(["--no-defaults", "--default-character-set=utf8mb4", "-BNn", "-uroot", "-S"])
            }
        };
        command.arg(self.socket()).arg(database).env_clear();
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// Runs statements as the superuser. Gives a line for each row, with tabs between its values.
    pub fn sql(&self, database: &str, sql: &str) -> String {
        self.try_sql(database, sql).unwrap_or_else(|error| panic!("{sql}\n{error}"))
    }

    pub fn try_sql(&self, database: &str, sql: &str) -> Result<String, String> {
        feed(&mut self.client(database), sql)
    }

    /// The names of the databases, without the server's own, in order.
    pub fn databases(&self) -> Vec<String> {
        const OWN: [&str; 7] =
            ["postgres", "template0", "template1", "information_schema", "mysql", "performance_schema", "sys"];
        let query = if self.engine == Engine::Postgres {
            "SELECT datname FROM pg_database ORDER BY 1"
        } else {
            "SHOW DATABASES"
        };
        self.sql(self.system_database(), query).lines().filter(|name| !OWN.contains(name)).map(String::from).collect()
    }

    /// Connects as [`USER`], runs `sql`, which must print nothing, and stays connected.
    pub fn connect(&self, database: &str, sql: &str) -> Session {
        let mut client = self.client(database);
        match self.engine {
            Engine::Postgres => client.env("PGUSER", USER).arg(format!("-U{USER}")),
            Engine::MariaDb => client
                .args([format!("--user={USER}"), format!("--password={PASSWORD}"), format!("--port={}", self.port)])
                .args(["--host=127.0.0.1", "--protocol=tcp"]),
        };
        let mut session = Session(client.spawn().unwrap());
        assert!(session.answers(sql), "{sql}");
        session
    }
}

fn feed(client: &mut Command, sql: &str) -> Result<String, String> {
    let mut child = client.spawn().unwrap();
    // A client that cannot connect reads nothing.
    let _ = writeln!(child.stdin.take().unwrap(), "{sql}");
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8_lossy(bytes).trim_end().to_owned();
    if output.status.success() { Ok(text(&output.stdout)) } else { Err(text(&output.stderr)) }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Session {
    fn answers(&mut self, sql: &str) -> bool {
        let mut line = String::new();
        writeln!(self.0.stdin.as_mut().unwrap(), "{sql}\nSELECT 'here';").is_ok()
            && BufReader::new(self.0.stdout.as_mut().unwrap()).read_line(&mut line).is_ok()
            && line.trim() == "here"
    }

    pub fn is_alive(&mut self) -> bool {
        self.answers("")
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
