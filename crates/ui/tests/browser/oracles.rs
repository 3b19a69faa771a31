//! The reader against two judges that know nothing of it, on generated pages: Chromium's accessibility tree, and pixels.

use elenchos_contract::Clause;
use elenchos_contract::sentence::{Check, Sentence};
use elenchos_evidence::{ImageFormat, Redactor};
use elenchos_host::{Command, Pipes};
use fastrand::Rng;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use super::*;

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

async fn holds(driver: &mut Driver, claim: &str) -> bool {
    let clauses = Clause::read(&format!("Verify {claim}"));
    let Sentence::Check(Check::Page(check)) = &clauses[0].sentences()[0] else { panic!("{claim}") };
    driver.check(check, Duration::ZERO).await.is_held()
}

/// `NAME` and `STATE` are filled in.
const CONTROLS: &[&str] = &[
    "<button STATE>NAME</button>",
    "<button aria-label='NAME' STATE>x</button>",
    "<button STATE><img alt='NAME' width=20 height=20></button>",
    "<input type=submit value='NAME' STATE>",
    "<span id=NAME>NAME</span><div role=button aria-labelledby=NAME STATE>x</div>",
    "<fieldset disabled><button>NAME</button></fieldset>",
    "<a href=# title='NAME' STATE><img width=20 height=20 alt=''></a>",
    "<label>NAME <input STATE></label>",
    "<label for=NAME>NAME</label><textarea id=NAME STATE></textarea>",
    "<label><input type=checkbox STATE>NAME</label>",
    "<label><input type=radio STATE>NAME</label>",
    "<div role=checkbox aria-checked=true STATE>NAME</div>",
    "<div role=switch aria-checked=false STATE>NAME</div>",
    "<select aria-label='NAME' STATE><option>x</select>",
];

#[tokio::test]
async fn names_roles_and_states_agree_with_the_accessibility_tree() {
    let mut random = Rng::with_seed(19);
    let control = |number: usize| {
        let markup = CONTROLS[number % CONTROLS.len()];
        let is_native = !markup.contains("role=") && !markup.starts_with("<a");
        let state = pick(&mut random, &["", "checked", "aria-disabled=true", if is_native { "disabled" } else { "" }]);
        format!("<div>{}</div>", markup.replace("NAME", &format!("Thing{number}x")).replace("STATE", state))
    };
    let page: String = (0..2 * CONTROLS.len()).map(control).collect();
    let site = Site::serve(&[("/", &page)]).await;
    let expected = tokio::time::timeout(6 * WAIT, accessible_controls(&site.origin)).await.unwrap();
    assert_eq!(expected.len(), 2 * CONTROLS.len());

    let browser = launch().await;
    let (mut driver, _) = open(&browser, None, WAIT, &Storage::default()).await;
    assert_held(go(&mut driver, &site.origin).await);
    for claim in expected.concat() {
        assert!(holds(&mut driver, &claim).await, "{claim}");
    }
    browser.close().await;
}

/// For each control that Chromium names, the claims that its tree makes.
async fn accessible_controls(url: &str) -> Vec<Vec<String>> {
    let (program, profile) = (locate_browser(None, true).unwrap(), tempfile::tempdir().unwrap());
    let flags = ["--headless", "--no-sandbox", "--remote-debugging-pipe", "--disable-background-networking"];
    let command = Command::new([program]).args(flags).args([format!("--user-data-dir={}", profile.path().display())]);
    let command = command.extra_pipes().pipes_option("--remote-debugging-io-pipes");
    let mut child = Launcher::new().spawn(command).await.unwrap();
    let Pipes { mut to_child, from_child } = child.take_pipes().unwrap();
    let mut messages = BufReader::new(from_child).split(0);
    let mut call = async |session: &Value, method: &str, params: Value| loop {
        let session = session.as_str().unwrap_or_default();
        let command = json!({ "id": 1, "sessionId": session, "method": method, "params": params });
        to_child.write_all(format!("{command}\0").as_bytes()).await.unwrap();
        let reply = loop {
            let message: Value = serde_json::from_slice(&messages.next_segment().await.unwrap().unwrap()).unwrap();
            if message["id"] == 1 {
                break message;
            }
        };
        // A question that is answered with no is put again.
        if reply["result"]["result"]["value"] != false {
            return reply["result"].clone();
        }
    };
    let target = call(&Value::Null, "Target.createTarget", json!({ "url": url })).await;
    let attach = json!({ "targetId": target["targetId"], "flatten": true });
    let session = &call(&Value::Null, "Target.attachToTarget", attach).await["sessionId"];
    let is_loaded = "location.host != '' && document.readyState == 'complete'";
    while call(session, "Runtime.evaluate", json!({ "expression": is_loaded })).await.is_null() {}
    let tree = call(session, "Accessibility.getFullAXTree", json!({})).await;
    child.kill().await;

    let claims = |node: &Value| {
        let role = match node["role"]["value"].as_str()? {
            role @ ("button" | "link" | "checkbox") => role,
            "switch" => "checkbox",
            "radio" => "radio button",
            "textbox" => "field",
            "combobox" => "dropdown",
            _ => return None,
        };
        let subject = format!("the \"{}\" {role}", node["name"]["value"].as_str()?.trim());
        let property = |name: &str| {
            Some(node["properties"].as_array()?.iter().find(|it| it["name"] == name)?["value"]["value"].clone())
        };
        let enabled = if property("disabled").is_some_and(|it| it == true) { "disabled" } else { "enabled" };
        let checked = property("checked").map(|it| if it == "true" { "checked" } else { "unchecked" });
        Some([enabled].into_iter().chain(checked).map(|state| format!("{subject} is {state}")).collect())
    };
    tree["nodes"].as_array().unwrap().iter().filter_map(claims).collect()
}

const INKS: &[&str] = &[
    "",
    "",
    "color:#fff",
    "opacity:0",
    "opacity:.6",
    "filter:invert(1)",
    "filter:contrast(2)",
    "clip-path:inset(50%)",
];
const GROUNDS: &[&str] =
    &["", "background:#000", "background:linear-gradient(#fc0,#0cf)", "background:linear-gradient(#000,#000)"];
const COVERS: &[&str] = &[
    "display:none",
    "",
    "background:#c00",
    "background:#c004",
    "background:#c00;z-index:-1",
    "background:linear-gradient(red,blue)",
    "background:linear-gradient(#f002,#00f2)",
    "background:#c00;opacity:0",
];

/// The same page is pictured with its words and with blanks in their place.
#[tokio::test]
async fn a_text_is_visible_just_if_it_makes_a_difference_to_the_pixels() {
    const TILES: usize = 24;
    const TILE_HEIGHT: usize = 24;
    let mut random = Rng::with_seed(19);
    let styles: Vec<[&str; 3]> = (0..TILES).map(|_| [GROUNDS, INKS, COVERS].map(|it| pick(&mut random, it))).collect();
    let page = |word: fn(usize) -> String| {
        let tile = |(number, [ground, ink, cover]): (usize, &[&str; 3])| {
            format!("<div style='{ground}'><p style='{ink}'>{}</p><b style='{cover}'></b></div>", word(number))
        };
        let sheet = format!(
            "body,p{{margin:0}}div{{position:relative;isolation:isolate;height:{TILE_HEIGHT}px}}b{{position:absolute;inset:0}}"
        );
        format!("<!doctype html><style>{sheet}</style>{}", styles.iter().enumerate().map(tile).collect::<String>())
    };
    let word = |number| format!("Word{number}x");
    let site = Site::serve(&[("/blank", &page(|_| "&nbsp;".into())), ("/", &page(word))]).await;
    let browser = launch().await;
    let (mut driver, _) = open(&browser, None, WAIT, &Storage::default()).await;
    let mut pictures = Vec::new();
    for path in ["/blank", "/"] {
        assert_held(go(&mut driver, &format!("{}{path}", site.origin)).await);
        driver.settle(WAIT).await.unwrap();
        pictures.push(pixels_of(driver.screenshot(ImageFormat::Png, &Redactor::default()).await.unwrap()));
    }
    let strip = pictures[0].1.line_size * TILE_HEIGHT;
    let tiles = pictures[0].0.chunks(strip).zip(pictures[1].0.chunks(strip));
    let inked: Vec<bool> = tiles.map(|(a, b)| a.iter().zip(b).any(|(a, b)| a.abs_diff(*b) > 20)).take(TILES).collect();
    assert!(inked.contains(&true) && inked.contains(&false));
    let mut disagreements = Vec::new();
    for (number, is_inked) in inked.into_iter().enumerate() {
        if holds(&mut driver, &format!("\"{}\" is visible", word(number))).await != is_inked {
            disagreements.push((styles[number], is_inked));
        }
    }
    browser.close().await;
    assert_eq!(disagreements, []);
}
