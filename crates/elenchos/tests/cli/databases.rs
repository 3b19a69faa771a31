//! The agent and each attempt get a copy of the user's database, on the real servers.
#![cfg(target_os = "linux")]

#[path = "../../../databases/tests/servers/mod.rs"]
pub mod servers;

use serde_json::json;
use servers::{PASSWORD, Server, USER};

use crate::commands_and_calls::assert_statuses;
use crate::run_refusals::refused;
use crate::support::task::{FIX, TaskProject, attempts, eventually};
use crate::support::{Done, Sandbox};

const ORDERS: &str = "CREATE TABLE orders (who varchar(20)); INSERT INTO orders VALUES ('user')";
const PSQL: &str = ". ./.env; psql -XqAt -vON_ERROR_STOP=1 \"$DATABASE_URL\" -c \"$1\"";

/// Each of its processes adds a row, and notes the rows that it then finds. `client` runs the statement in `$1`.
fn shop(client: &str, agent: &str) -> TaskProject {
    let project = TaskProject::new(&format!("sh visit.sh agent$CALL\n{agent}")).before_serving("sh visit.sh app").set(
        "workspace",
        "prepare",
        json!("sh visit.sh prepare"),
    );
    let visit = "sh sql.sh \"INSERT INTO orders VALUES ('$1')\"\n\
                 echo $(sh sql.sh 'SELECT who FROM orders ORDER BY 1') >> \"$NOTES/seen\"";
    project.write("sql.sh", client).write("visit.sh", visit);
    project.commit();
    project
}

fn run_leaves_the_database_alone(server: &Server, client: &str, env: &str) {
    server.create("shop", ORDERS);
    let mut dev_server = server.connect("shop", "BEGIN; INSERT INTO orders VALUES ('open');");
    let project = shop(client, &format!("if [ $CALL = 1 ]; then sh sql.sh 'DROP TABLE orders'; else {FIX}; fi"));
    project.write(".env", env);

    let record = project.run_task(0);
    assert_eq!((attempts(&record), &record["warnings"]), (vec!["FAIL", "PASS"], &json!([])));
    let attempt = "prepare user\napp prepare user\n";
    assert_eq!(project.note("seen"), format!("agent1 user\n{attempt}agent2 user\n{attempt}"));
    project.run(&["apply", "latest"]).expect_code(0);
    project.run(&["verify", "task.json"]).expect_code(0);
    assert!(project.note("seen").ends_with(&attempt.repeat(2)));

    assert_eq!(
        (server.sql("shop", "SELECT who FROM orders"), server.databases()),
        ("user".into(), vec!["shop".into()])
    );
    assert!(dev_server.is_alive() && project.read(".env") == env);
}

#[test]
fn postgresql_is_copied_while_a_server_holds_a_connection() {
    let server = Server::postgres();
    run_leaves_the_database_alone(&server, PSQL, &format!("DATABASE_URL={}\n", server.url("shop")));
}

#[test]
fn mariadb_is_copied_when_separate_variables_name_it() {
    let server = Server::mariadb();
    let client = ". ./.env; mariadb --no-defaults -BN -h$DB_HOST -P$DB_PORT -u$DB_USERNAME -p$DB_PASSWORD $DB_DATABASE -e \"$1\"";
    let env = format!(
        "DB_CONNECTION=mysql\nDB_HOST=127.0.0.1\nDB_PORT={}\nDB_DATABASE=shop\nDB_USERNAME={USER}\nDB_PASSWORD={PASSWORD}\n",
        server.port
    );
    run_leaves_the_database_alone(&server, client, &env);
}

#[test]
fn the_environment_and_the_settings_are_redirected_and_a_kill_leaves_no_copy() {
    let server = Server::postgres();
    server.create("shop", ORDERS);
    let client = PSQL.replace(". ./.env; ", "");
    let project = shop(&client, "touch \"$NOTES/hanging\"; sleep 600");
    let mut run = project.command(&["run", "task.json"]);
    let mut run = run.env("DATABASE_URL", server.url("shop")).stderr(std::process::Stdio::null()).spawn().unwrap();
    eventually("the agent is at work", || project.home.join("hanging").exists());
    run.kill().unwrap();
    run.wait().unwrap();
    assert!(server.databases().len() > 1);
    project.run(&["status"]).expect_code(0);
    assert_eq!(server.databases(), ["shop"]);

    let env = json!({ "NOTES": project.home, "DATABASE_URL": server.url("shop") });
    let project = project.set("application", "env", env);
    project.run(&["verify", "task.json"]).expect_code(1);
    assert_eq!(project.note("seen"), "agent1 user\nprepare user\napp prepare user\n");
    assert_eq!(server.sql("shop", "SELECT who FROM orders"), "user");

    let project = project.set("workspace", "databases", json!({ "DATABASE_URL": "share" }));
    project.run(&["verify", "task.json"]).expect_code(1);
    assert_eq!(server.sql("shop", "SELECT who FROM orders ORDER BY 1"), "app\nprepare\nuser");
}

#[test]
fn an_absolute_sqlite_file_is_copied_for_the_application_and_for_the_checks() {
    let client = ". ./.env; python3 -c 'import sqlite3, sys\n\
                  for row in sqlite3.connect(sys.argv[1], isolation_level=None).execute(sys.argv[2]): print(row[0])' \
                  \"${DATABASE_URL#file:}\" \"$1\"";
    let project = shop(client, "");
    let file = project.home.join("shop.db");
    project.write(".env", format!("DATABASE_URL=file:{}\n", file.display()));
    let sql = |statement: &str| Done::from(project.program("sh").args(["sql.sh", statement]).output().unwrap());
    ORDERS.split("; ").for_each(|statement| drop(sql(statement).expect_code(0)));
    let check = format!("Verify the query \"SELECT count(*) FROM orders\" on \"{}\" returns 3.", file.display());
    project.write("shop_test.md", format!("## Rows (AC-1, AC-2)\nCall GET \"/\". {check}\n"));
    project.run(&["verify", "task.json"]).expect_code(0);
    assert_eq!(sql("SELECT who FROM orders").stdout, "user\n");
}

#[test]
fn a_store_that_cannot_be_copied_stops_the_run_before_the_agent() {
    let project = TaskProject::new(FIX);
    for address in ["postgres://shop:tr0ub4dor@db.shop.test/shop", "mongodb://127.0.0.1:1/shop"] {
        project.write(".env", format!("DATABASE_URL={address}\n"));
        let record = refused(&project, "DATABASE_NOT_COPIED");
        assert!(record["errorHint"].as_str().unwrap().contains(r#"{"DATABASE_URL": "share"}"#), "{record:#}");
        assert!(project.agent_calls() == 0 && !record.to_string().contains("tr0ub4dor"));
    }
    project.set("workspace", "databases", json!({ "DATABASE_URL": "share" })).run_task(0);
}

#[test]
fn a_template_with_the_same_address_does_not_lead_back_to_the_users_database() {
    let server = Server::postgres();
    server.create("shop", ORDERS);
    // As a loader does, it prefers a variable to the file.
    let client = PSQL.replace(". ./.env;", "[ -n \"$DATABASE_URL\" ] || . ./.env;");
    let project = shop(&client, &format!("cp .env.example .env; sh visit.sh again; {FIX}"));
    let env = format!("DATABASE_URL={}\n", server.url("shop"));
    project.write(".env.example", &env).write(".env", &env);
    project.commit();
    project.run_task(0);
    assert!(project.note("seen").contains("again"));
    assert_eq!(server.sql("shop", "SELECT who FROM orders"), "user");
}

#[test]
fn a_tracked_env_file_that_a_script_sources_stops_the_run() {
    let project = shop(PSQL, FIX);
    project.write(".env", "DATABASE_URL=postgres://localhost:1/shop\n").write(".gitignore", "");
    project.commit();
    assert!(refused(&project, "DATABASE_NOT_COPIED")["error"].as_str().unwrap().contains("`source`"));
    assert_eq!(project.agent_calls(), 0);
}

#[test]
fn a_sqlite_file_in_the_home_folder_is_copied() {
    let project = TaskProject::new(&format!(". ./.env; echo changed > \"$DB_PATH\"; {FIX}"));
    project.write(".env", "DB_PATH=~/shop.db\n").write(project.home.join("shop.db"), "");
    Done::from(project.command(&["run", "task.json"]).env("HOME", &project.home).output().unwrap()).expect_code(0);
    assert_eq!(project.note("shop.db"), "");
}

fn is_queried_and_left_alone(server: &Server) {
    server.create("shop", "CREATE TABLE orders (id int, who varchar(20), total decimal(6,2), day date); INSERT INTO orders VALUES (1, 'O''Hara', 4.5, '2031-03-04')");
    let sandbox = Sandbox::new();
    sandbox.write(".env", format!("DATABASE_URL={}\n", server.url("shop")));
    sandbox.write(".testmuai/variables/own.json", r#"{"who": "O'Hara", "trick": "x' OR '1'='1", "id": "1"}"#);
    let query = |sql: &str, result: &str| format!("Verify the query \"{sql}\" on the database returns {result}.");
    let closed = server.url("shop").replace(&format!(":{}/", server.port), ":1/");
    let checks = [
        ("PASS", query("SELECT total FROM orders WHERE who = '{{who}}' AND id = {{id}};", "4.50")),
        ("PASS", query("SELECT day FROM orders WHERE who LIKE '%{{who}}%'", "\"2031-03-04\"")),
        ("PASS", query("SELECT * FROM orders WHERE who = '{{trick}}'", "0 rows")),
        (
            "PASS",
            query("SELECT 1 FROM orders", "1 row").replace("the database", &format!("\"{}\"", server.url("shop"))),
        ),
        ("FAIL", query("SELECT who FROM orders", "\"Kim\"")),
        ("FAIL", query("SELECT 1 FROM missing", "0 rows")),
        ("INCONCLUSIVE", query("SELECT 1 FROM orders", "1 row").replace("the database", &format!("\"{closed}\""))),
        ("INCONCLUSIVE", query("SELECT FROM WHERE", "0 rows")),
        ("INCONCLUSIVE", query("DELETE FROM orders", "0 rows")),
        ("INCONCLUSIVE", query("SELECT 1; DELETE FROM orders", "1")),
        ("INCONCLUSIVE", query("WITH gone AS (DELETE FROM orders RETURNING 1) SELECT 1", "1")),
    ];
    assert_statuses(&sandbox, &[], "", &Vec::from_iter(checks.iter().map(|(status, check)| (*status, check.as_str()))));
    assert_eq!(server.sql("shop", "SELECT count(*) FROM orders"), "1");
}

#[test]
fn postgresql_is_queried_with_bound_values() {
    is_queried_and_left_alone(&Server::postgres());
}

#[test]
fn mariadb_is_queried_with_bound_values() {
    is_queried_and_left_alone(&Server::mariadb());
}

#[test]
fn the_database_of_a_run_is_its_copy() {
    let server = Server::postgres();
    server.create("shop", ORDERS);
    let project = shop(PSQL, "");
    let count = |on: &str| format!("Verify the query \"SELECT count(*) FROM orders\" on {on} returns 3.");
    let checks = [count("the database"), count(&format!("\"{}\"", server.url("shop")))].join(" ");
    project.write(".env", format!("DATABASE_URL={}\n", server.url("shop")));
    project.write("shop_test.md", format!("## Rows (AC-1, AC-2)\nCall GET \"/\". {checks}\n"));
    project.commit();
    project.run(&["verify", "task.json"]).expect_code(0);
}
