//! `context view`, `explain`, `sessions`, `fsck`, `retire`, `revert`, `rebuild` and `name`.

use std::fs;

use elenchos_assurance::graph::{Body, Cid, Citation, Gap, Node, Op};
use elenchos_assurance::questions::Session;
use serde_json::{Value, json};

use super::stocked::*;
use super::{event, events, rows};
use crate::support::Sandbox;

fn damage(sandbox: &Sandbox) -> Vec<Value> {
    let report = context(sandbox, "fsck --json").expect_code(1).json();
    report["damage"].as_array().unwrap().iter().map(|it| it["kind"].clone()).collect()
}

#[test]
fn the_page_has_every_node_loads_nothing_and_keeps_text_as_text() {
    let shop = stocked();
    put_page(&shop, "Tea is free.");
    context(&shop, "view --out out/page.html --no-open").expect_code(0);
    let page = shop.read("out/page.html");
    for id in ids(&shop, "list").split(' ') {
        assert_eq!(page.matches(&format!("id=\"node-{id}\"")).count(), 1, "{id}");
    }
    assert!(page.contains("<q>Cake &lt;script&gt;alert(1)&lt;/script&gt; &amp; {{title}} is sold.</q>"));
    assert_eq!(page.matches("class=\"badge stale\"").count(), 2);
    assert!(!["<script", "src=", "url(", "http:", "https:"].iter().any(|it| page.contains(it)));
}

#[test]
fn fsck_lists_all_damage_and_changes_nothing() {
    let shop = stocked();
    assert_eq!(event(&events(&context(&shop, "fsck --mode agent").expect_code(0)), "fsck")["quotes"], 4);
    let page = put_page(&shop, "Tea is free.");
    let mut writer = writer(&shop);
    let mut draft = writer.draft();
    let invented = Citation { quote: "Tea is gold.".into(), ..page.quote("Tea is free.").unwrap() };
    let node = Node { citations: vec![invented], ..Node::new(Body::Gap(Gap::default())) }.into();
    draft.push(Op::Add { cid: Cid::of("another"), id: "gap-2".into(), node }).unwrap();
    writer.commit(draft, "design", "").unwrap();
    fs::write(writer.blob_path(&Cid::of(TEST)), "changed").unwrap();
    drop(writer);
    let first = ".context/records/00000001.json";
    shop.write(first, shop.read(first).replace("page.md", "else.md")).write(".context/cache/graph", "junk");
    let before = files(&shop.root);
    assert_eq!(damage(&shop), ["cache", "chain", "cid", "blob", "quote"]);
    context(&shop, "rebuild --yes").expect_code(1);
    assert_eq!(files(&shop.root), before);
}

#[test]
fn a_cache_is_rebuilt_and_a_lost_record_is_noticed() {
    let shop = stocked();
    let cache = shop.read(".context/cache/graph");
    assert_eq!(damage(shop.write(".context/cache/graph", "junk")), ["cache"]);
    context(&shop, "rebuild --yes").expect_code(0);
    assert_eq!(shop.read(".context/cache/graph"), cache);
    fs::remove_file(shop.root.join(".context/records/00000002.json")).unwrap();
    assert_eq!(damage(&shop), ["chain"]);
}

#[test]
fn retiring_orphans_and_reverting_appends_the_inverse() {
    let shop = stocked();
    let listed = context(&shop, "list --json").stdout;
    assert_eq!(context(&shop, "retire page --json").expect_code(2).json()["error"]["code"], "TTY_REQUIRED");
    assert_eq!(context(&shop, "retire uc-1 --yes --json").expect_code(2).json()["error"]["code"], "SOURCE_MISSING");
    #[cfg(unix)]
    assert!(on_terminal(&shop, "retire page", "n\n").expect_code(2).stdout.contains("This orphans: uc-1, uc-2"));
    assert_eq!(context(&shop, "retire page --reason old --yes --json").json()["seq"], 3);
    assert_eq!(node(&shop, "t-1")["freshness"], "orphaned");
    assert_eq!(context(&shop, "revert 3 --yes --json").json()["seq"], 4);
    assert_eq!(context(&shop, "list --json").stdout, listed);
    let history = context(&shop, "explain page --json").json()["history"].take();
    assert_eq!(
        history.as_array().unwrap().iter().map(|it| &it["verb"]).collect::<Vec<_>>(),
        ["ingest", "retire", "revert"]
    );
    for (seq, code) in [(3, "STALE_BASIS"), (0, "USAGE"), (9, "USAGE")] {
        assert_eq!(context(&shop, &format!("revert {seq} --yes --json")).expect_code(2).json()["error"]["code"], code);
    }
    context(&shop, "revert 2 --yes").expect_code(0);
    assert_eq!(ids(&shop, "list"), "page");
    context(&shop, "revert 5 --yes").expect_code(0);
    assert_eq!(context(&shop, "list --json").stdout, listed);
    context(&shop, "fsck").expect_code(0);
}

#[test]
fn a_name_stands_for_one_node() {
    let shop = stocked();
    context(&shop, "name uc-1 buy-cake").expect_code(0);
    for slug in ["buy-cake", "page", "uc-7", "Big", "../x"] {
        context(&shop, &format!("name uc-2 {slug}")).expect_code(2);
    }
    context(&shop, "name --backfill --yes").expect_code(0);
    let named =
        ["buy-cake", "buy-cake-uc-2", "look-around", "look-around-t-1"].map(|slug| node(&shop, slug)["id"].take());
    assert_eq!(named, ["uc-1", "uc-2", "sc-1", "t-1"]);
}

#[test]
fn a_bare_clean_drops_only_the_sessions_that_have_expired() {
    let shop = stocked();
    let [live, mut expired] = [(); 2].map(|()| Session::new(&["design", "tests"]));
    expired.expires_at = "2020-01-01T00:00:00Z".parse().unwrap();
    [&live, &expired].iter().for_each(|session| session.save(&writer(&shop)).unwrap());
    assert_eq!(context(&shop, "sessions --json").json()["sid"], live.sid);
    assert_eq!(rows(&context(&shop, "sessions list --all --json")).len(), 2);
    let shown = context(&shop, &format!("sessions show {}", live.sid)).stdout;
    assert!(shown.contains(&format!("resume: elenchos design tests --resume {}", live.sid)), "{shown}");
    assert_eq!(context(&shop, "sessions clean --json").json()["removed"], json!([expired.sid]));
    context(&shop, &format!("sessions clean {}", expired.sid)).expect_code(2);
    assert_eq!(context(&shop, "sessions clean --all --json").json()["removed"], json!([live.sid]));
}
