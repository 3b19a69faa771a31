//! Checks against a picture, and a phone's screen.

use serde_json::json;

use crate::support::Sandbox;
use crate::support::shop::assert_all_in;

fn shop(price: &str) -> String {
    format!(
        "<!doctype html><meta name=viewport content='width=device-width'><h1>Shop</h1><section aria-label=Cart>Tea {price}</section>\
         <button onclick=\"this.textContent=[innerWidth, devicePixelRatio, navigator.maxTouchPoints, matchMedia('(prefers-color-scheme: dark)').matches]\">Device</button>"
    )
}

fn served() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.settings(&json!({ "application": { "start": "python3 -m http.server {{port}} -b 127.0.0.1", "url": "http://127.0.0.1:{{port}}" } }));
    sandbox.write("index.html", shop("$4"));
    sandbox
}

#[test]
fn a_picture_is_taken_only_when_asked_and_a_difference_is_shown() {
    let sandbox = served();
    let checks = "Verify the \"Cart\" section looks like \"shots/cart.png\". Verify the page looks like \"home.png\".";
    sandbox.write("look_test.md", format!("---\nwait: 0.3\n---\n{checks}\n"));
    assert_all_in(&["--update-pictures"], &sandbox.run(&["test"]).expect_code(2).stdout);
    sandbox.run(&["lint"]).expect_code(2);
    sandbox.run(&["test", "--update-pictures"]).expect_code(0);
    sandbox.run(&["test"]).expect_code(0);

    sandbox.write("index.html", shop("$5"));
    let failed = sandbox.run(&["test", "--json"]).expect_code(1).json();
    let test = &failed["tests"][0];
    assert_all_in(&["cart.png", "pixels differ"], test["reason"].as_str().unwrap());
    assert!(test["artifacts"].as_array().unwrap().iter().any(|it| it["kind"] == "difference"), "{test}");
}

#[test]
fn a_phone_has_its_size_its_pixels_and_touch() {
    let sandbox = served();
    sandbox.write(
        "phone_test.md",
        "---\ndevice: phone\ncolorScheme: dark\n---\nClick \"Device\". Verify \"390,3,1,true\" is visible.\n",
    );
    sandbox.run(&["test"]).expect_code(0);
}
