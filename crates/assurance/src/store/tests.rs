use elenchos_base::Code;
use serde_json::{Map, Value};

use super::*;
use crate::graph::{Criterion, Edge, Freshness, Node, Relation, Source, Test, UseCase};
use crate::stream::{Sink, Stream};

struct NullSink;

impl Sink for NullSink {
    fn event(&mut self, _: &Map<String, Value>, _: Option<&str>, _: bool) {}
    fn bare(&mut self, _: &Value, _: &str) {}
}

fn writer(root: &Path) -> Result<Writer, Stop> {
    Store::create(root)?.into_writer(&Stream::new("test", Box::new(NullSink)))
}

fn ingest(writer: &mut Writer, text: &str) -> Document {
    let blob = writer.put_blob(text.as_bytes()).unwrap();
    let source = Source {
        source_id: "page".into(),
        text: blob.clone(),
        blob,
        format: "markdown".into(),
        location: "page.md".into(),
    };
    let supersedes = writer.graph().current("page").map(|entry| entry.cid.clone());
    let mut draft = writer.draft();
    draft.add(Node { supersedes, ..Node::new(Body::Source(source)) }).unwrap();
    writer.commit(draft, "ingest", "").unwrap();
    writer.document(writer.graph().current("page").unwrap()).unwrap()
}

fn code(stop: Option<Stop>) -> Code {
    stop.unwrap().problem.unwrap().code
}

#[test]
fn an_edited_sentence_makes_only_what_rests_on_it_stale() {
    let folder = tempfile::tempdir().unwrap();
    let mut writer = writer(folder.path()).unwrap();
    let page = ingest(&mut writer, "Tea is sold. Cake is sold.");
    let mut draft = writer.draft();
    let (use_case, _) = draft.add(Node::new(Body::Usecase(UseCase::default()))).unwrap();
    for quote in ["Tea is sold.", "Cake is sold."] {
        let edges = vec![Edge { relation: Relation::ScopedTo, to: use_case.clone() }];
        let criterion =
            Node { citations: vec![page.quote(quote).unwrap()], edges, ..Node::new(Body::Ac(Criterion::default())) };
        let edges = vec![Edge { relation: Relation::Verifies, to: draft.add(criterion).unwrap().0 }];
        let test = Test {
            title: quote.into(),
            path: String::new(),
            blob: writer.put_blob(b"").unwrap(),
            definition_id: String::new(),
        };
        draft.add(Node { edges, ..Node::new(Body::Test(test)) }).unwrap();
    }
    writer.commit(draft, "design", "").unwrap();
    ingest(&mut writer, "Tea is sold. Cake is sold out.");
    drop(writer);

    let store = Store::open(folder.path()).unwrap();
    let freshness = store.freshness(store.graph()).unwrap();
    let stale = store.graph().entries().iter().filter(|entry| freshness.get(&entry.cid) == Freshness::Stale);
    assert_eq!(stale.map(|entry| &*entry.id).collect::<Vec<_>>(), ["ac-2", "t-2"]);
    let mut replayed = Store::unread(folder.path()).unwrap();
    replayed.catch_up().unwrap();
    assert_eq!(replayed.graph(), store.graph());
}

#[test]
fn there_is_one_writer_and_damage_is_never_read_past() {
    let folder = tempfile::tempdir().unwrap();
    let mut first = writer(folder.path()).unwrap();
    assert_eq!(code(writer(folder.path()).err()), Code::ExtractLocked);
    ingest(&mut first, "One.");
    ingest(&mut first, "Two.");
    let path = first.record_path(2);
    drop(first);
    fs::write(&path, fs::read_to_string(&path).unwrap().replace("page.md", "else.md")).unwrap();
    assert_eq!(code(Store::open(folder.path()).err()), Code::StoreCorrupt);
}

#[test]
fn a_folder_that_is_not_ours_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir_all(folder.path().join(".context/commits")).unwrap();
    assert_eq!(code(Store::create(folder.path()).err()), Code::ForeignStore);
    assert_eq!(fs::read_dir(folder.path().join(FOLDER)).unwrap().count(), 1);
}

#[test]
fn a_child_that_shares_the_lock_does_not_keep_it_after_the_writer() {
    let folder = tempfile::tempdir().unwrap();
    let first = writer(folder.path()).unwrap();
    let _inherited = first.lock.try_clone().unwrap();
    drop(first);
    writer(folder.path()).unwrap();
}
