//! `elenchos check`, and the same comparison of pages as the last gate of a task.

use serde_json::{Value, json};

use crate::support::mcp::Client;
use crate::support::task::{FIX, TaskProject, attempts};

/// A project with these pages and no test. Its start page links to each.
fn bazaar(pages: &[(&str, &str)]) -> TaskProject {
    let project = TaskProject::new("").set("application", "start", json!("node bazaar.cjs {{port}}")).set(
        "application",
        "url",
        json!("http://127.0.0.1:{{port}}"),
    );
    let links: String = pages.iter().map(|(name, _)| format!("<a href=/{name}>{name}</a> ")).collect();
    project
        .write("bazaar.cjs", include_str!("fixtures/bazaar.cjs"))
        .write("index.html", format!("<h1>Bazaar</h1>{links}"));
    for (name, page) in pages {
        project.write(format!("{name}.html"), page);
    }
    project.git(&["rm", "--quiet", "task.json", "shop_test.md"]);
    project.commit();
    project
}

#[track_caller]
fn edit(project: &TaskProject, page: &str, old: &str, new: &str) {
    let text = project.read(format!("{page}.html"));
    assert!(text.contains(old), "{old}");
    project.write(format!("{page}.html"), text.replace(old, new));
}

/// The budget is ample, so that a slow machine covers as much as a fast one.
#[track_caller]
fn check(project: &TaskProject, more: &[&str], exit_code: i32) -> Value {
    project.run(&[&["check", "--json", "--budget", "900"], more].concat()).expect_code(exit_code).json()
}

/// Sorted, as in `broke exception /cart`.
fn findings(result: &Value) -> Vec<String> {
    let line = |it: &Value| ["severity", "kind", "url"].map(|key| it[key].as_str().unwrap()).join(" ");
    let mut lines: Vec<String> = result["findings"].as_array().unwrap().iter().map(line).collect();
    lines.sort();
    lines
}

const FORM: &str = "<form id=f><label>Name <input name=who required></label><button>Order</button></form>
<script>f.onsubmit = (e) => { e.preventDefault(); fetch('/orders', { method: 'POST', body: JSON.stringify({ who: f.who.value, qty: 1 }) }) }</script>";

#[test]
fn what_no_longer_works_is_broke_with_its_steps_and_pictures() {
    let button = "<button onclick=\"out.textContent = 'Shown'\">Show</button><p id=out></p>";
    let project = bazaar(&[
        ("throws", button),
        ("idle", &button.replace("Show", "Open")),
        ("covered", "<button>Pay</button>"),
        ("form", FORM),
        ("fault", "<p>Fine</p>"),
        ("gone", "<p>Here</p>"),
        ("blank", "<p>Full</p>"),
        ("sum", "<p>Total $5</p><img alt=Logo src=logo.svg>"),
        ("wide", "<p>Narrow</p>"),
    ]);
    project.write("logo.svg", "<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'/>");
    project.commit();
    edit(&project, "throws", "out.textContent", "output.textContent");
    edit(&project, "idle", "onclick", "data-click");
    edit(&project, "covered", "</button>", "</button><div style='position: fixed; inset: 0'></div>");
    edit(&project, "form", "<button>", "<button type=button>");
    edit(&project, "fault", "Fine", "FAULT");
    std::fs::remove_file(project.root.join("gone.html")).unwrap();
    edit(&project, "blank", "<p>", "<p hidden>");
    edit(&project, "sum", "$5</p><img alt=Logo src=logo", "$NaN</p><img alt=Logo src=lost");
    edit(&project, "wide", "<p>", "<p style='width: 600px'>");

    let result = check(&project, &[], 1);
    let expected = [
        "broke bad_value /sum",
        "broke blank_page /blank",
        "broke covered_control /covered",
        "broke dead_control /idle",
        "broke dead_link /gone",
        "broke dead_picture /sum",
        "broke exception /throws",
        "broke form_not_sent /form",
        "broke overflow /wide",
        "broke server_error /fault",
    ];
    assert_eq!(findings(&result), expected, "{result:#}");
    let of_form = result["findings"].as_array().unwrap().iter().find(|it| it["url"] == "/form").unwrap();
    assert_eq!(
        of_form["steps"],
        json!(["Go to /form", "Type \"Sample\" into the \"Name\" field", "Click the \"Order\" button"])
    );
    assert!(std::fs::read(of_form["before"].as_str().unwrap()).unwrap().starts_with(b"\x89PNG"));
    assert!(project.run(&["report", "--format", "html", "--output", "-"]).stdout.contains("After the change"));
    assert!(project.run(&["report", "--format", "markdown"]).stdout.contains("no longer sends its form"));
    project.run(&["audit", "latest"]).expect_code(0);
    assert!(project.worktrees().is_empty());
}

#[test]
fn a_request_or_a_form_that_has_lost_its_route_is_broke_but_a_new_probe_is_not() {
    let asks = |address: &str| format!("<p>Stock</p><script>fetch('/{address}.json')</script>");
    let form = "<form method=post action=/thanks.html><input name=a aria-label=A><button>Post</button></form>";
    let project =
        bazaar(&[("renamed", &asks("old")), ("typo", &asks("items")), ("probe", &asks("items")), ("form", form)]);
    project.write("old.json", "[]").write("items.json", "[]").write("thanks.html", "<p>Thanks</p>");
    project.commit();
    project.git(&["mv", "old.json", "new.json"]);
    edit(&project, "typo", "items", "itmes");
    edit(&project, "probe", "fetch(", "fetch('/draft'); fetch(");
    edit(&project, "form", "thanks.html", "nowhere");
    let result = check(&project, &["--submit"], 1);
    let expected =
        ["broke dead_link /renamed", "broke dead_link /typo", "broke form_not_sent /form", "changed request /probe"];
    assert_eq!(findings(&result), expected, "{result:#}");
}

#[test]
fn pages_that_fail_or_are_locked_in_both_versions_are_named_and_prove_nothing() {
    let project = bazaar(&[("orders", "<p>FAULT</p>"), ("admin", "<p>SHUT</p>")]);
    edit(&project, "orders", "<p>", "<p class=new>");
    let left = check(&project, &[], 0)["coverage"]["left"].to_string();
    assert!(left.contains("/orders, already broken") && left.contains("/admin, behind a sign-in"), "{left}");

    let project = bazaar(&[]);
    edit(&project, "index", "Bazaar", "FAULT");
    project.commit();
    edit(&project, "index", "<h1>", "<h1 class=new>");
    assert!(check(&project, &[], 2)["error"].to_string().contains("workspace.carry"));
}

#[test]
fn a_refactoring_gives_no_finding_however_restless_the_page_and_is_never_called_verified() {
    let page = "<div class=box><h2>Prices</h2>NOISE</div><script>console.log(old.error)</script>";
    let project = bazaar(&[("prices", page), ("form", FORM)]);
    edit(
        &project,
        "prices",
        "<div class=box><h2>Prices</h2>NOISE</div>",
        "<section><div><h2>Prices</h2>NOISE</div></section>",
    );
    edit(&project, "form", "(e) => { e.", "(event) => { event.");
    let result = check(&project, &["--save", "explored"], 0);
    assert_eq!((&result["status"], findings(&result)), (&json!("CHECKED"), Vec::new()), "{result:#}");
    assert_eq!([&result["coverage"]["pages"], &result["coverage"]["heldWrites"]], [3, 1]);
    for command in
        [&["status"][..], &["status", "latest", "--json"], &["report", "--format", "markdown"], &["audit", "latest"]]
    {
        let said = project.run(command).expect_code(0).stdout;
        assert!(said.contains("CHECKED") && !said.contains("VERIFIED"), "{said}");
    }
    project.run(&["apply", "latest"]).expect_code(2);

    project.run(&["test", "explored"]).expect_code(0);
    edit(&project, "index", "Bazaar", "Market");
    project.run(&["test", "explored/start_test.md"]).expect_code(1);
}

#[test]
fn what_differs_and_still_works_is_changed_and_passes() {
    let project = bazaar(&[("prices", "<p>Tea $5.00</p>NOISE"), ("form", FORM), ("banner", "<p>Welcome</p>")]);
    edit(&project, "prices", "5.00", "6.00");
    edit(&project, "form", "qty: 1", "qty: 2");
    edit(&project, "banner", "<p>", "<p style='background: red'>");
    project.write("terms.html", "<p>The result is undefined behaviour</p>");
    let result = check(&project, &[], 0);
    let expected =
        ["changed amount /prices", "changed looks /banner", "changed page /terms.html", "changed request /form"];
    assert_eq!(findings(&result), expected, "{result:#}");
    assert!(result.to_string().contains("POST /orders with qty = 1 became POST /orders with qty = 2"));
}

#[test]
fn no_write_reaches_the_server_unless_it_is_let_through_and_it_never_signs_out() {
    let writer = "<form method=post action=/posted><input name=a aria-label=A><button>Post</button></form>
        <button onclick=\"confirm('Sure?') && fetch('/put', { method: 'PUT', keepalive: true })\">Put</button>
        <button onclick=\"new Worker('/worker.js')\">Work</button><button onclick=\"socket.send('x')\">Say</button>
        <button onclick=\"fetch('/logout')\">Bye</button><a href=/logout>Leave</a><a href=/items/1/delete>Drop</a>
        <script>socket = new WebSocket(`ws://${location.host}/`); addEventListener('pagehide', () => navigator.sendBeacon('/left'))</script>";
    let project = bazaar(&[("writer", writer)]);
    project.write("worker.js", "fetch('/worked', { method: 'POST' })");
    project.commit();
    let result = check(&project, &[], 0);
    assert_eq!((project.note("writes"), findings(&result)), (String::new(), Vec::new()), "{result:#}");
    assert!(result["coverage"]["heldWrites"].as_u64().unwrap() >= 5, "{result:#}");

    check(&project, &["--submit"], 0);
    let writes = project.note("writes");
    assert!(["POST /posted", "PUT /put", "POST /worked", "MESSAGE"].iter().all(|it| writes.contains(it)), "{writes}");
    assert!(!writes.contains("logout"), "{writes}");
    let shared = project.set("workspace", "databases", json!({ "*": "share" }));
    assert_eq!(check(&shared, &["--submit"], 2)["error"]["code"], "USAGE");
}

#[test]
fn it_is_signed_in_by_the_set_up_test_and_says_when_that_no_longer_works() {
    let door = "<button onclick=\"document.cookie = 'in=1'; this.after('Welcome')\">Enter</button>";
    let project = bazaar(&[("door", door), ("private", "<p>Balance 7</p>")]).set(
        "verification",
        "setupTest",
        json!("door_test.md"),
    );
    project.write(
        "door_test.md",
        "---\nwait: 1\n---\n## Sign in\nGo to /door. Click \"Enter\". Verify \"Welcome\" is visible.",
    );
    project.commit();
    edit(&project, "private", "7", "undefined");
    let result = check(&project, &[], 1);
    assert_eq!(
        (findings(&result), &result["coverage"]["signedIn"]),
        (vec!["broke bad_value /private".into()], &json!(true))
    );
    edit(&project, "private", "undefined", "SHUT");
    assert_eq!(findings(&check(&project, &[], 1)), ["broke sign_in /private"]);
    edit(&project, "private", "SHUT", "<a href=/leave>Goodbye</a>");
    assert!(check(&project, &[], 2)["error"]["message"].as_str().unwrap().contains("signed out"));
    edit(&project, "door", "Enter<", "Shut<");
    assert_eq!(findings(&check(&project, &[], 1)), ["broke sign_in /"]);
}

#[test]
fn a_failing_gate_and_a_failed_start_are_broke_and_a_base_that_does_not_start_is_no_result() {
    let project = bazaar(&[]).set("verification", "checks", json!(["node --check bazaar.cjs"]));
    let server = project.read("bazaar.cjs");
    project.write("bazaar.cjs", "}");
    assert_eq!(findings(&check(&project, &[], 1)), ["broke gate /", "broke start /"]);
    project.commit();
    project.write("bazaar.cjs", server);
    let result = check(&project, &[], 2);
    assert!(result["error"]["message"].as_str().unwrap().contains("the base does not start"), "{result:#}");

    let library = project.without("application");
    assert_eq!(check(&library, &[], 0)["coverage"]["pages"], 0);
    assert_eq!(check(&library.set("verification", "checks", json!([])), &[], 2)["status"], "ERROR");
}

#[test]
fn as_the_last_gate_it_sends_back_what_broke_and_shows_what_changed() {
    let agent = format!(
        "{FIX}; if [ $CALL = 1 ]; then echo '<script>lost()</script>' >> about.html; else echo '<p>About you</p>' > about.html; fi"
    );
    let project = TaskProject::new(&agent).set("verification", "explore", json!(true)).set(
        "verification",
        "exploreSeconds",
        json!(900),
    );
    project.write("about.html", "<p>About us</p>");
    project.commit();
    let record = project.run_task(0);
    assert_eq!(attempts(&record), ["FAIL", "PASS"]);
    let prompt = project.note("prompt-2");
    assert!(prompt.contains("lost is not defined") && prompt.contains("Go to /about.html"), "{prompt}");
    assert!(project.run(&["status", "latest"]).stdout.contains("\"About us\" became \"About you\""));
    project.run(&["audit", "latest"]).expect_code(0);
}

#[test]
fn a_control_that_the_task_is_about_may_come_to_do_nothing() {
    let page = |floor| {
        format!("<button onclick='n.textContent = Math.max({floor}, n.textContent - 1)'>Less</button><p id=n>0</p>")
    };
    let project = TaskProject::new("").set("verification", "explore", json!(true)).set(
        "verification",
        "exploreSeconds",
        json!(900),
    );
    project
        .write("index.html", page(-9))
        .write("shop_test.md", "## It stops at zero\nClick \"Less\". Verify \"-1\" is not visible.");
    project.commit();
    project.write("index.html", page(0));
    assert!(project.run(&["verify", "shop_test.md"]).expect_code(0).stdout.contains("now does nothing"));
}

#[test]
fn a_frameworks_welcome_page_may_go() {
    let project = bazaar(&[]);
    project.write("index.html", "<title>The install worked successfully! Congratulations!</title><h1>Welcome</h1>");
    project.commit();
    std::fs::remove_file(project.root.join("index.html")).unwrap();
    assert_eq!(findings(&check(&project, &[], 0)), [""; 0]);
}

#[test]
fn an_agent_can_ask_for_it_with_the_users_consent() {
    let project = bazaar(&[]);
    edit(&project, "index", "Bazaar", "Bazaar NaN");
    let ask = |project: &TaskProject| Client::start(project, &[]).call("elenchos_check", json!({ "confirm": true }));
    ask(&project).refused("CONSENT_REQUIRED");
    assert_eq!(findings(&ask(&project.set("mcp", "allowVerify", json!(true))).ok()), ["broke bad_value /"]);
}

#[test]
fn what_breaks_quietly_or_behind_a_control_is_broke_and_a_notice_is_not() {
    let choice =
        "<div><input aria-label=Find><button>Go</button><select aria-label=Size onchange=\"out.textContent = value\">
        <option>Small<option>Large</select></div><p id=out></p>";
    let list = "<p id=out>Loading...</p><script>fetch('/logo.svg').then((it) => { if (it.ok) out.innerHTML = 'Tea<p>Jam' })</script>";
    let project = bazaar(&[
        ("choice", choice),
        ("form", FORM),
        ("help", "<button onclick=box.showModal()>Help</button><dialog id=box><img alt=Logo src=logo.svg></dialog>"),
        ("list", list),
        ("main", "<nav><a href=/>Home</a></nav><main>Welcome</main>"),
        ("notice", "<button>Pay</button>"),
    ]);
    project.write("logo.svg", "<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9'/>");
    project.commit();
    edit(&project, "choice", "onchange", "data-change");
    edit(&project, "form", "onsubmit", "onSubmit");
    edit(&project, "help", "logo.svg", "lost.svg");
    edit(&project, "list", "logo.svg", "items");
    edit(&project, "main", "<main>", "<main hidden>");
    let notice =
        "<div style='position: fixed; inset: 0'>Cookies <button onclick=parentNode.remove()>Accept</button></div>";
    edit(&project, "notice", "</button>", &format!("</button>{notice}"));

    let result = check(&project, &[], 1);
    let broken: Vec<String> = findings(&result).into_iter().filter(|it| it.starts_with("broke")).collect();
    let expected = [
        "broke blank_page /list",
        "broke blank_page /main",
        "broke dead_control /choice",
        "broke dead_picture /help",
        "broke form_not_sent /form",
    ];
    assert_eq!(broken, expected, "{result:#}");
}
