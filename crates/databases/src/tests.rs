//! Finding and rewriting, with made-up copies. Nothing here connects to anything.

use std::collections::BTreeMap;
use std::fs;

use elenchos_base::{Code, Problem};
use elenchos_host::Redirect;

use crate::rewrite::{Rewriter, Target};
use crate::stores::Plan;
use crate::{Choice, Mentions, Stores, Variable};

const LOCAL: &str = "DATABASE_URL=postgres://u:s3cret@localhost/shop";
const DEAD: &str = "postgres://not-copied-by-elenchos.invalid/not_copied_by_elenchos";

struct Project {
    folder: tempfile::TempDir,
    mentions: Mentions,
    choices: BTreeMap<String, Choice>,
}

fn project() -> Project {
    Project { folder: tempfile::tempdir().unwrap(), mentions: Mentions::default(), choices: BTreeMap::new() }
}

impl Project {
    fn carry(mut self, name: &str, bytes: impl AsRef<[u8]>) -> Self {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        self.mentions.carried_files.push(path);
        self
    }

    fn track(self, name: &str, text: &str) -> Self {
        let mut project = self.carry(name, text);
        project.mentions.tracked_env_files.extend(project.mentions.carried_files.pop());
        project
    }

    fn set(mut self, origin: &str, name: &str, value: &str) -> Self {
        self.mentions.variables.push(Variable { origin: origin.into(), name: name.into(), value: value.into() });
        self
    }

    fn choose(mut self, key: &str, value: &str) -> Self {
        self.choices.insert(key.into(), if value == "share" { Choice::Share } else { Choice::Use(value.into()) });
        self
    }

    fn find(&self) -> Result<Stores, Problem> {
        Stores::find(&self.mentions, &self.choices)
    }

    /// The copy of `shop` is `shop_copy`.
    fn rewriter(&self) -> Rewriter {
        let Stores(findings) = self.find().unwrap();
        let copied = findings.stores.iter().filter(|store| store.plan == Plan::Copy);
        let copies = copied.map(|it| (it.identity.clone(), Target::Copy(it.database().name().unwrap() + "_copy")));
        Rewriter::new(&findings, &copies.collect()).unwrap()
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        let path = self.folder.path().join(name);
        self.rewriter().file(&path).unwrap_or_else(|| fs::read(path).unwrap())
    }

    fn text(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    fn additions(&self) -> Vec<String> {
        self.rewriter().additions().into_iter().map(|(name, value)| format!("{name}={value}")).collect()
    }
}

/// `§` marks where `_copy` must appear.
#[track_caller]
fn assert_rewritten(name: &str, marked: &str) -> Stores {
    let project = project().carry(name, marked.replace('§', ""));
    assert_eq!(project.text(name), marked.replace('§', "_copy"));
    project.find().unwrap()
}

#[test]
fn every_notation_gives_its_login_and_has_only_its_name_changed() {
    for (marked, password) in [
        ("postgres://u:pw@localhost:7/shop§", "pw"),
        ("postgresql://u:p%40w@127.0.0.1:7/shop§?schema=shop&sslmode=disable", "p@w"),
        ("postgresql+psycopg://u:p@w#1/2@[::1]:7/shop§", "p@w#1/2"),
        ("postgis://u:it's?@db.localhost:7/shop§", "it's?"),
        ("postgres://u:pw@/shop§?host=/run/postgresql&port=7", "pw"),
        ("postgres://u:pw@%2Ftmp:7/?dbname=shop§", "pw"),
        ("jdbc:postgresql://localhost:7/shop§?user=u&password=p@w", "p@w"),
        ("jdbc:mariadb://localhost:7/shop§?user=u&password=pw", "pw"),
        ("mysql2://u:pw@0.0.0.0:7/shop§", "pw"),
        ("mysql+pymysql://u:pw@LOCALHOST:7/shop§?charset=utf8mb4", "pw"),
        ("host=localhost port=7 user=u password='p w' dbname=shop§ sslmode=disable", "p w"),
        ("Host=localhost;Port=7;Database=shop§;Username=u;Password=p w", "p w"),
        ("Server=127.0.0.1:7; Database=shop§; User Id=u; Pwd='a;b';", "a;b"),
        ("pgsql:host=localhost;port=7;dbname=shop§;user=u;password=pw", "pw"),
        ("u:p@w@tcp(127.0.0.1:7)/shop§?parseTime=true", "p@w"),
        ("mysql://u:pw@tcp(localhost:7)/shop§", "pw"),
    ] {
        let Stores(found) = assert_rewritten(".env", &format!("A=1\nURL=\"{marked}\" # shop\n"));
        let it = found.stores[0].database().hosted().unwrap();
        assert_eq!(
            (it.port, it.user.as_deref(), it.password.as_deref()),
            (Some(7), Some("u"), Some(password)),
            "{marked}"
        );
        assert_rewritten("settings.json", &format!("{{\"url\": \"{marked}\", \"name\": \"shop\"}}"));
    }
}

#[test]
fn the_spellings_of_one_database_share_a_copy() {
    let env = "DATABASE_URL=postgres://localhost/shop§\nDIRECT_URL=postgresql://me@127.0.0.1:5432/shop§\nPOSTGRES_DB=shop§\n\
               OTHER=postgres://localhost/shop2§\n# OLD=postgres://example.com/shop\nAPP_NAME=shop\nSITE=http://localhost/shop";
    assert_eq!(
        assert_rewritten(".env", env).names(),
        ["the PostgreSQL database `shop`", "the PostgreSQL database `shop2`"]
    );
}

#[test]
fn split_variables_are_put_together() {
    for marked in [
        "PGHOST=localhost\nPGPORT=7\nPGUSER=shop\nPGDATABASE=shop§",
        "DB_CONNECTION=mysql\nDB_HOST=127.0.0.1\nDB_PORT=7\nDB_DATABASE=shop§\nDB_USERNAME=shop",
        "POSTGRES_DB=shop§\nPOSTGRES_USER=shop\nDB_HOST=localhost\nDB_PORT=7",
        "SQL_ENGINE=django.db.backends.postgresql\nSQL_DATABASE=shop§\nSQL_USER=shop\nSQL_HOST=localhost:7",
        "DB_PORT=7\nDB_USER=shop\nDB_NAME_TEST=shop§",
        "APP_DB_NAME=shop§\nAPP_DB_USER_NAME=shop\nAPP_DB_PORT=7",
        "database__connection__database=shop§\ndatabase__connection__user=shop\ndatabase__connection__port=7",
        "MYSQL_DATABASE=shop§\nURL=mysql://shop@localhost:7/shop§",
        "DB_URL=mysql://shop@localhost:7\nDB_NAME=shop§",
    ] {
        let Stores(found) = assert_rewritten(".env", marked);
        let it = found.stores[0].database().hosted().unwrap();
        assert_eq!((found.stores.len(), it.port, it.user.as_deref()), (1, Some(7), Some("shop")), "{marked}");
        assert!(found.stores[0].is_needed(), "{marked}");
    }
    let project = project().carry(".env", "DB_NAME=shop\nDB_HOST=db").carry(".env.local", "DB_HOST=localhost");
    assert!(project.text(".env").starts_with("DB_NAME=shop_copy\n"));
    assert_eq!(project.text(".env.local"), "DB_HOST=localhost");
}

#[test]
fn a_url_without_a_name_means_the_users_own_database() {
    let project = project().carry(".env", "A=postgres://me@localhost:7\nB=postgres://me@localhost:7/?a=b");
    assert_eq!(project.text(".env"), "A=postgres://me@localhost:7/me_copy\nB=postgres://me@localhost:7/me_copy?a=b");
}

#[test]
fn references_are_followed_and_kept() {
    assert_rewritten("App.ENV", "DB_NAME=shop§\nPW=x\nURL=postgres://u:${PW}@localhost/$DB_NAME?a=b\nDIRECT=${URL}");
    assert_rewritten(".env", "URL=postgres://u:a\\$b$c@${HOST:-localhost}/shop§\nA=$B\nB=$A$A");
    let project = project().carry(".env", "APP=shop\nURL=postgres://localhost/$APP");
    assert_eq!(project.text(".env"), "APP=shop\nURL=postgres://localhost/shop_copy");
}

#[test]
fn a_file_keeps_its_encoding_and_line_endings() {
    let encodings: [fn(&str) -> Vec<u8>; 5] = [
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        |text| text.chars().map(|it| it as u8).collect(),
    ];
    for encode in encodings {
        let text = "DB_NAME=shop\n# café\nexport URL='mysql://localhost/shop'\n";
        assert_eq!(project().carry(".env", encode(text)).bytes(".env"), encode(&text.replace("shop", "shop_copy")));
    }
}

#[test]
fn what_cannot_be_copied_is_refused_by_name_and_without_its_password() {
    for (line, why) in [
        ("URL=postgres://u:s3cret@db.example.com/shop", "`db.example.com` is not this machine"),
        ("URL=postgres://u:s3cret@localhost/shop?host=db.example.com", "is not this machine"),
        ("URL=postgres://u:s3cret@localhost:1,example.com:2/shop", "cannot be read"),
        ("URL=postgres://u:s3cret x@localhost/shop", "cannot be read"),
        ("URL=mongodb+srv://u:s3cret@a.example.com/shop", "MongoDB"),
        ("URL=mongodb://u:s3cret@a:1,b:2/shop", "MongoDB"),
        ("URL=redis://:s3cret@localhost:6379", "Redis"),
        ("URL=sqlserver://localhost:1433;database=shop;password=s3cret", "SQL Server"),
        ("URL=Server=localhost,1433;Database=shop;Password=s3cret", "SQL Server"),
        ("URL=jdbc:oracle:thin:@localhost:1521/shop", "Oracle"),
        ("URL=mysql://u:s3cret@localhost", "name is not given"),
        ("DB_NAME=shop\nDB_HOST=db\nDB_PASSWORD=s3cret", "`db` is not this machine"),
        ("DB_HOST=localhost\nDB_PASSWORD=s3cret", "name is not given"),
    ] {
        let project = project().carry(".env.local", format!("A=1\n{line}"));
        let (problem, variable) = (project.find().unwrap_err(), line.split('=').next().unwrap());
        assert_eq!((&problem.code, problem.place.as_ref().unwrap().line), (&Code::DatabaseNotCopied, 2));
        assert!(
            problem.message.starts_with(&format!("`{variable}` in ")) && problem.message.contains(why),
            "{problem}"
        );
        assert!(
            problem.hint.contains(&format!("{{\"{variable}\": \"share\"}}"))
                && !format!("{problem:?}").contains("s3cret")
        );
        assert!(project.choose(variable, "share").find().unwrap().is_empty(), "{line}");
    }
}

#[test]
fn what_is_no_database_of_the_users_is_left_alone() {
    let env = "A=file:./dev.db\nB=sqlite:///dev.db\nC=${PWD}/dev.db\nD=/etc/passwd\nE=https://example.com/a.db\nF=git@example.com:a/b\n\
               DB_CONNECTION=sqlite\nDB_HOST=127.0.0.1\nDB_DATABASE=shop\nG=sqlite://data/dev.db\nH=file:///tmp/a.html";
    let project = project()
        .carry(".env", env)
        .carry(".env.example", "DATABASE_URL=postgres://user:password@host/name")
        .carry("data.bin", b"\x01\x02\0\0postgres://example.com/shop")
        .set("application.env", "URL", "postgres://localhost:{{port}}/shop")
        .set(Variable::ENVIRONMENT, "PGHOST", "example.com");
    assert!(project.find().unwrap().is_empty());
}

#[test]
fn what_may_be_unused_stops_no_run_and_reaches_nothing() {
    let remote = "postgres://u:s3cret@example.com/shop";
    let project = project()
        .carry(".env.local", format!("{LOCAL}\nREDIS_HOST=127.0.0.1"))
        .carry(".env", format!("DATABASE_URL={remote}"))
        .carry(".env.production", format!("DATABASE_URL={remote}\nDB_HOST=example.com\nDB_NAME=live"))
        .set(Variable::ENVIRONMENT, "WAREHOUSE", remote);
    assert!(project.text(".env.local").ends_with("/shop_copy\nREDIS_HOST=not-copied-by-elenchos.invalid"));
    assert_eq!(project.text(".env"), format!("DATABASE_URL={DEAD}"));
    assert!(!project.text(".env.production").contains("example.com"));
    assert_eq!(project.rewriter().variable("WAREHOUSE", remote), DEAD);
    for key in ["DATABASE_URL", "shop"] {
        let shared = self::project()
            .carry(".env", LOCAL)
            .carry(".env.production", format!("DATABASE_URL={remote}"))
            .choose(key, "share");
        assert_eq!(
            [shared.text(".env"), shared.text(".env.production")],
            [LOCAL.into(), format!("DATABASE_URL={DEAD}")]
        );
    }
    assert!(project.set(Variable::ENVIRONMENT, "DATABASE_URL", remote).find().is_err());
}

#[test]
fn tracked_files_are_overridden_with_what_development_would_see() {
    let tracked = project().track(".env", "A=1\nDATABASE_URL=postgres://localhost/default");
    assert_eq!(tracked.additions(), ["DATABASE_URL=postgres://localhost/default_copy"]);
    assert_eq!(tracked.carry(".env.local", LOCAL).additions(), [format!("{LOCAL}_copy")]);
    let production = project().track(".env.production", "DATABASE_URL=postgres://example.com/shop");
    assert_eq!(production.additions(), [format!("DATABASE_URL={DEAD}")]);
    assert_eq!(production.carry(".env", LOCAL).additions(), [format!("{LOCAL}_copy")]);
    let mut template = project().track(".env.example", LOCAL);
    assert_eq!(template.additions(), [""; 0]);
    template.mentions.commands.push("cp .env.example .env".into());
    assert_eq!(template.additions(), [format!("{LOCAL}_copy")]);
    let two = project().track("a/.env", LOCAL).track("b/.env", &format!("{LOCAL}2"));
    assert!(two.find().unwrap_err().message.contains("git tracks this file"));
}

#[test]
fn a_choice_holds_for_every_mention_of_its_database() {
    let env = format!("{LOCAL}\nDIRECT_URL=postgres://127.0.0.1/shop\nDB_NAME=shop\nDB_HOST=localhost\nDB_PORT=5432");
    for key in ["DIRECT_URL", "shop", "*"] {
        assert!(project().carry(".env", &env).choose(key, "share").find().unwrap().is_empty());
        let other = "postgres://example.com:7/scratch";
        let expected =
            format!("DATABASE_URL={other}\nDIRECT_URL={other}\nDB_NAME=scratch\nDB_HOST=example.com\nDB_PORT=7");
        assert_eq!(project().carry(".env", &env).choose(key, other).text(".env"), expected);
    }
    let without_host = project().carry(".env", "PGDATABASE=shop").choose("shop", "postgres://example.com/shop");
    assert!(without_host.find().unwrap_err().message.contains("another host or port"));
}

#[test]
fn commands_and_variables_are_rewritten_once() {
    let mut project = project().set("application.env", "PGDATABASE", "shop");
    let marked = "psql postgres:///shop§;DB_PORT=7 DB_NAME=blog§ serve --db='mysql://localhost:7/blog§' && echo shop";
    project.mentions.commands.push(marked.replace('§', ""));
    let (rewriter, expected) = (project.rewriter(), marked.replace('§', "_copy"));
    assert_eq!([rewriter.text(&marked.replace('§', "")), rewriter.text(&expected)], [&*expected; 2]);
    assert_eq!([rewriter.variable("PGDATABASE", "shop"), rewriter.variable("APP", "shop")], ["shop_copy", "shop"]);
}

#[test]
fn rails_connections_inherit_their_server() {
    let marked = "default: &default\n  adapter: postgresql\n  port: <%= ENV.fetch(\"NO_PORT\") { 7 } %>\n\n\
                  development:\n  <<: *default\n  database: shop§ # main\n\ntest:\n  primary:\n    <<: *default\n    database: \"shop_test§\"\n";
    let Stores(found) = assert_rewritten("config/database.yml", marked);
    let facts = found.stores.iter().map(|it| (it.database().hosted().unwrap().port, it.is_needed()));
    assert_eq!(Vec::from_iter(facts), [(Some(7), true), (Some(7), false)]);
}

#[test]
#[cfg(unix)]
fn absolute_sqlite_paths_are_found_in_every_notation() {
    let project = project();
    let path = project.folder.path().join("app.db").display().to_string();
    let forms = [
        "§",
        "file:§?mode=rwc",
        "file://§",
        "sqlite:///§",
        "sqlite://§",
        "jdbc:sqlite:§",
        "Data Source=§;Cache=Shared",
        "/bin/tool §",
        "tool --db=§ -v",
    ];
    let env = String::from_iter(forms.iter().enumerate().map(|(index, form)| format!("V{index}={form}\n")));
    let project = project.carry(".env", env.replace('§', &path));
    assert_eq!(project.text(".env"), env.replace('§', "app.db_copy"));
    assert_eq!(project.find().unwrap().names().len(), 1);
}

#[test]
fn no_text_makes_it_panic() {
    let words: Vec<_> = "postgres://|mysql://|jdbc:|file:|sqlite:|localhost|/|@|:|?|&|;|=|\"|'|\n|\r| |é|\u{feff}|$|${|}|A|tcp(|)|dbname|Host|DB_NAME|DB_HOST|7|a.db|#|\\|database: |<<: *".split('|').collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let text = String::from_iter((0..random.usize(..30)).map(|_| words[random.usize(..words.len())]));
        let project = project().carry(".env.test", format!("A={text}")).carry("database.yml", &text);
        let rewriter = project.rewriter();
        let is_changed = project.mentions.carried_files.iter().filter_map(|path| rewriter.file(path)).count() > 0;
        assert!(!is_changed || !project.find().unwrap().is_empty(), "{text}");
    }
}

#[test]
fn a_lone_name_follows_only_an_address_that_the_application_sees() {
    let modes = project().carry(".env", "PGDATABASE=shop").carry(".env.production", "URL=postgres://example.com/shop");
    assert_eq!(modes.text(".env"), "PGDATABASE=shop_copy");
    for url in ["mongodb://localhost", "mongodb://localhost/admin", "mysql://example.com"] {
        let shared = project().carry(".env", format!("URL={url}\nDB_NAME=shop")).choose("URL", "share");
        assert!(shared.find().unwrap().is_empty(), "{url}");
    }
}
