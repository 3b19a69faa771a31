//! A secret that is typed or shown is covered in screenshots. The pages draw secrets in red, and other text in blue.

use std::io::Cursor;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{BINARY, Sandbox};

const SECRET: &str = "tangerine-4711-key";

/// How many pixels of a screenshot are red, blue, and of the paint that covers.
fn colours(path: &Path) -> [usize; 3] {
    colours_in(std::fs::read(path).unwrap())
}

pub fn colours_in(png: Vec<u8>) -> [usize; 3] {
    let mut reader = png::Decoder::new(Cursor::new(png)).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let samples = reader.next_frame(&mut pixels).unwrap().color_type.samples();
    let count = |is: fn(&[u8]) -> bool| pixels.chunks(samples).filter(|pixel| is(pixel)).count();
    [
        count(|it| it[0] > 200 && it[1] < 90 && it[2] < 90),
        count(|it| it[2] > 200 && it[0] < 90 && it[1] < 90),
        count(|it| it[..3] == [0x33; 3]),
    ]
}

/// Of the screenshot that each test took last.
fn pictured(sandbox: &Sandbox, document: &Value, names: &[&str]) -> Vec<[usize; 3]> {
    let folder = sandbox.root.join(".elenchos/runs").join(document["runId"].as_str().unwrap()).join("attempts/01");
    names.iter().map(|name| colours(&folder.join(name))).collect()
}

/// The page of `fixtures/secrets.html` at the end of a test that passes, and at a step that fails.
fn page_showing(secret: &str, token: &str) -> Vec<[usize; 3]> {
    let sandbox = Sandbox::new();
    let (head, tail) = secret.split_at(9);
    let page = include_str!("fixtures/secrets.html").replace("SECRET", secret).replace("TOKEN", token);
    sandbox.write("index.html", page.replace("HEAD", head).replace("TAIL", tail));
    sandbox
        .write("frame.html", format!("<p style='color: blue; text-align: right'>Far <b style='color: red'>{secret}"));
    let start = [BINARY, "serve", ".", "--port", "{{port}}"];
    let application = json!({ "start": start, "url": "http://127.0.0.1:{{port}}", "env": { "SHOP_TOKEN": SECRET } });
    sandbox.write("elenchos.json", json!({ "application": application }).to_string());
    let steps = format!("Type \"{secret}\" into the \"Key\" field. Scroll to the bottom.");
    sandbox.test_file("a", &format!("{steps} Verify \"Bottom\" is visible."));
    sandbox.test_file("b", &format!("{steps} Verify \"Missing\" is visible."));
    pictured(&sandbox, &sandbox.test(&[], 1), &["01-a-end.png", "02-b-step-1.png"])
}

#[test]
fn a_page_keeps_all_but_its_secrets() {
    let plain = page_showing("mandarine-4711-key", &format!("abc_{}", "a1".repeat(12)));
    let covered = page_showing(SECRET, &format!("ghp_{}", "a1".repeat(12)));
    for ([plain_red, plain_blue, plain_paint], [red, blue, _]) in plain.into_iter().zip(covered) {
        assert!(plain_red > 3000 && plain_paint < 100, "{plain_red} red, {plain_paint} of paint");
        assert_eq!(red, 0);
        assert!(blue * 100 >= plain_blue * 98, "{blue} of {plain_blue} blue");
    }
}

#[test]
fn a_still_page_with_a_gradient_is_covered_too() {
    let sandbox = Sandbox::shop();
    let style = "color: blue; font-size: 40px; min-height: 100vh; background: linear-gradient(white, silver)";
    sandbox.write("shop.html", format!("<body style='{style}'>Your key: <b style='color: red'>{SECRET}</b>"));
    sandbox.write(".env", format!("SHOP_TOKEN={SECRET}\n"));
    sandbox.test_file("a", "Go to \"/\". Verify \"Your\" is visible. Verify \"key\" is visible.");
    let [red, blue, _] = pictured(&sandbox, &sandbox.test(&[], 0), &["01-a-end.png"])[0];
    assert!(red == 0 && blue > 300, "{red} red, {blue} blue");
}

#[test]
#[cfg(target_os = "linux")]
fn a_window_and_its_dialog_keep_all_but_their_secrets() {
    for toolkit in ["3", "4"] {
        let sandbox = Sandbox::new();
        sandbox.write("keys.py", include_str!("fixtures/keys_gtk.py")).write(".env", format!("SHOP_TOKEN={SECRET}\n"));
        let application = json!({ "start": format!("/usr/bin/python3 keys.py {toolkit}") });
        sandbox.write("elenchos.json", json!({ "application": application }).to_string());
        for (name, value) in [("a", "mandarine-4711-key"), ("b", SECRET)] {
            let steps = format!("Type \"{value}\" into the text field. Click \"Show\". Verify \"Saved\" is visible.");
            sandbox.write(format!("{name}_test.md"), format!("---\ntarget: desktop\n---\n## Step\n{steps}\n"));
        }
        let seen = pictured(&sandbox, &sandbox.test(&[], 0), &["01-a-end.png", "02-b-end.png"]);
        let ([plain_red, plain_blue, _], [red, blue, _]) = (seen[0], seen[1]);
        assert!(plain_red > 300 && plain_blue > 300, "GTK {toolkit}: {seen:?}");
        assert!(red == 0 && blue * 100 >= plain_blue * 95, "GTK {toolkit}: {seen:?}");
    }
}
