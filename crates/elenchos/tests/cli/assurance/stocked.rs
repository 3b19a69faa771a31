//! A small store that is made through the library, so that its ids and records are known.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use elenchos_assurance::graph::*;
use elenchos_assurance::store::{Store, Writer};
use elenchos_assurance::stream::{Sink, Stream};
use elenchos_contract::{LoadOptions, TestFile};
use serde_json::{Map, Value};

use super::rows;
use crate::support::{BINARY, Done, Sandbox};

pub const MARKUP: &str = "Cake <script>alert(1)</script> & {{title}} is sold.";
pub const TEST: &str = "## Open\nGo to /\n\n## Tea @verifies ac-1\nVerify \"Tea\" is visible\n\n## Cake @verifies ac-2\nVerify \"Cake\" is visible\n";

struct NullSink;

impl Sink for NullSink {
    fn event(&mut self, _: &Map<String, Value>, _: Option<&str>, _: bool) {}
    fn bare(&mut self, _: &Value, _: &str) {}
}

pub fn writer(sandbox: &Sandbox) -> Writer {
    Store::create(&sandbox.root).unwrap().into_writer(&Stream::new("test", Box::new(NullSink))).unwrap()
}

/// Adds a version of the source `page`, whose first sentence is `tea`.
pub fn put_page(sandbox: &Sandbox, tea: &str) -> Document {
    let mut writer = writer(sandbox);
    let blob = writer.put_blob(format!("# Shop\n{tea}\n\n{MARKUP}\n").as_bytes()).unwrap();
    let (source_id, format, location) = ("page".into(), "markdown".into(), "page.md".into());
    let source = Body::Source(Source { source_id, text: blob.clone(), blob, format, location });
    let mut draft = writer.draft();
    draft
        .add(Node { supersedes: writer.graph().current("page").map(|it| it.cid.clone()), ..Node::new(source) })
        .unwrap();
    writer.commit(draft, "ingest", "").unwrap();
    writer.document(writer.graph().current("page").unwrap()).unwrap()
}

/// Record 1 adds `page`; record 2 adds uc-1, uc-2, and in uc-1: ac-1, ac-2, sc-1, t-1 and gap-1.
pub fn stocked() -> Sandbox {
    let sandbox = Sandbox::new();
    let page = put_page(&sandbox, "Tea is sold.");
    let mut writer = writer(sandbox.write("shop_test.md", TEST));
    let mut draft = writer.draft();
    let mut add = |body, quote: &str, edges: &[(Relation, &Cid)]| {
        let edges = edges.iter().map(|(relation, to)| Edge { relation: *relation, to: (*to).clone() }).collect();
        draft.add(Node { citations: page.quote(quote).into_iter().collect(), edges, ..Node::new(body) }).unwrap().0
    };
    let use_case = |title: &str| Body::Usecase(UseCase { title: title.into(), ..UseCase::default() });
    let shop = add(use_case("Buy things"), "# Shop", &[]);
    add(use_case("Buy cake"), MARKUP, &[]);
    let [tea, cake] = ["Tea is sold.", MARKUP].map(|text| {
        add(Body::Ac(Criterion { text: text.into(), ..Criterion::default() }), text, &[(Relation::ScopedTo, &shop)])
    });
    let scenario = Body::Scenario(Scenario { title: "Look around".into(), ..Scenario::default() });
    let scenario = add(scenario, "", &[(Relation::BelongsTo, &shop)]);
    let test = Test {
        title: "Look around".into(),
        path: "shop_test.md".into(),
        blob: writer.put_blob(TEST.as_bytes()).unwrap(),
        definition_id: digest(&sandbox),
    };
    add(
        Body::Test(test),
        "",
        &[(Relation::Automates, &scenario), (Relation::Verifies, &tea), (Relation::Verifies, &cake)],
    );
    add(Body::Gap(Gap { question: "At what price?".into(), ..Gap::default() }), "", &[(Relation::ScopedTo, &shop)]);
    writer.commit(draft, "design", "").unwrap();
    sandbox
}

pub fn digest(sandbox: &Sandbox) -> String {
    TestFile::load(&sandbox.root.join("shop_test.md"), &LoadOptions::default()).unwrap().digest()
}

/// `elenchos context`, with words that have no spaces in them.
pub fn context(sandbox: &Sandbox, words: &str) -> Done {
    sandbox.run(&["context"].into_iter().chain(words.split(' ')).collect::<Vec<_>>())
}

/// `elenchos context`, likewise.
pub fn on_terminal(sandbox: &Sandbox, words: &str, typed: &str) -> Done {
    run_on_terminal(sandbox, &format!("context {words}"), typed)
}

pub fn run_on_terminal(sandbox: &Sandbox, words: &str, typed: &str) -> Done {
    let terminal = "import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))";
    let script = "printf %s \"$0\" | python3 -c \"$1\" \"$2\" $3";
    sandbox.program("sh").args(["-c", script, typed, terminal, BINARY, words]).output().unwrap().into()
}

/// The ids that a listing command prints, with spaces between.
#[track_caller]
pub fn ids(sandbox: &Sandbox, words: &str) -> String {
    let rows = rows(&context(sandbox, &format!("{words} --json")).expect_code(0));
    rows.iter().map(|row| row["id"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[track_caller]
pub fn node(sandbox: &Sandbox, reference: &str) -> Value {
    context(sandbox, &format!("explain {reference} --json")).expect_code(0).json()["node"].take()
}

pub fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| if path.is_dir() { files(&path) } else { [(path.clone(), fs::read(path).unwrap())].into() })
        .collect()
}
