//! Our scripts in each document. They run in an isolated world, so the page's own scripts cannot change what they read.

use std::collections::HashMap;

use elenchos_evidence::Outcome;
use elenchos_host::Locked;
use futures_util::future::join_all;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::devtools::commands::{CallFunctionOn, CreateIsolatedWorld, Evaluate, Evaluated};
use super::devtools::types::{Argument, RemoteObject};
use super::devtools::without_lone_surrogates;
use super::tabs::{Tabs, Trouble};
use crate::view::Handle;

const READER: &str = concat!(
    "(() => {\n",
    include_str!("js/dom.js"),
    include_str!("js/semantics.js"),
    include_str!("js/widgets.js"),
    include_str!("js/editors.js"),
    include_str!("js/clipping.js"),
    include_str!("js/paint.js"),
    include_str!("js/setting.js"),
    include_str!("js/veils.js"),
    include_str!("js/overlays.js"),
    include_str!("js/text.js"),
    include_str!("js/series.js"),
    include_str!("js/reader.js"),
    include_str!("js/chores.js"),
    include_str!("js/watch.js"),
    include_str!("js/sweep.js"),
    include_str!("js/legibility.js"),
    include_str!("js/aim.js"),
    include_str!("js/fields.js"),
    include_str!("js/gestures.js"),
    include_str!("js/shown.js"),
    include_str!("js/looks.js"),
    include_str!("js/toolbar.js"),
    include_str!("js/record.js"),
    include_str!("js/api.js"),
    "return api; })()",
);

pub const WORLD: &str = "elenchos";

/// Passing JSON text is much faster than having the protocol walk an object.
const CALL: &str = "async function (name, values) { return JSON.stringify(await this[name](...values)); }";

#[derive(Debug, Clone)]
pub struct Document {
    number: u64,
    pub session: String,
    /// The id of the object that `api.js` makes. It is valid in this one document only.
    api: String,
    /// The id of the isolated world that they run in.
    pub world: Value,
    /// The frame element that holds it.
    pub owner: Option<Handle>,
    /// How many documents had arrived in its tab when the scripts were put in. With one more, it has been replaced.
    arrivals: u64,
}

impl Document {
    /// The handle of a node that the scripts call `id`.
    pub fn handle(&self, Handle(id): Handle) -> Handle {
        Handle(self.number << 32 | id)
    }
}

/// The id by which a document's scripts know the node.
pub fn local_id(Handle(handle): Handle) -> u64 {
    handle & u64::from(u32::MAX)
}

#[derive(Default)]
pub struct Documents {
    by_frame: HashMap<String, Document>,
    installed: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Readiness<T> {
    Ok(T),
    Blocked(String),
}

impl Tabs {
    /// Calls a script in whatever document the frame holds now. Only a failed call can tell of one that has just come.
    pub(super) async fn run_in_frame<T: DeserializeOwned>(
        &self,
        frame: &str,
        session: &str,
        owner: Option<Handle>,
        name: &str,
        values: Value,
    ) -> Result<(Document, T), Trouble> {
        let known = self.documents.locked().by_frame.get(frame).cloned();
        if let Some(document) = known {
            match self.run(&document, name, values.clone()).await {
                Err(Trouble::Changed(_)) => {}
                result => return Ok((document, result?)),
            }
        }
        let document = self.install(frame, session, owner).await?;
        let answer = self.run(&document, name, values).await?;
        Ok((document, answer))
    }

    /// Puts the scripts into the current tab's document, if that is new. Any trouble is left for the next call to find.
    pub(super) async fn enter_new_document(&self) {
        let Ok(tab) = self.tab() else { return };
        if self.documents.locked().by_frame.get(&tab.target).is_none_or(|known| known.arrivals != tab.arrivals) {
            let _ = self.install(&tab.target, &tab.session, None).await;
        }
    }

    async fn install(&self, frame: &str, session: &str, owner: Option<Handle>) -> Result<Document, Trouble> {
        let world = self.call(session, CreateIsolatedWorld { frame_id: frame.into(), world_name: WORLD }).await?;
        let world = world.execution_context_id;
        let install = Evaluate { expression: READER, context_id: Some(world.clone()), silent: true };
        let api = result_of(self.call(session, install).await?)?.object_id;
        let arrivals = self.tab()?.arrivals;
        let mut documents = self.documents.locked();
        documents.installed += 1;
        let document =
            Document { number: documents.installed, session: session.to_owned(), api, world, owner, arrivals };
        documents.by_frame.insert(frame.to_owned(), document.clone());
        Ok(document)
    }

    /// Puts a question to the scripts of the current tab's outermost document. Any trouble is a no.
    pub(super) async fn affirms(&self, name: &str) -> bool {
        let Ok(tab) = self.tab() else { return false };
        matches!(self.run_in_frame(&tab.target, &tab.session, None, name, json!([])).await, Ok((_, true)))
    }

    /// Calls a script in the document of `node`, or with none in the outermost.
    pub(super) async fn run_about<T: DeserializeOwned>(
        &self,
        node: Option<Handle>,
        name: &str,
        value: Value,
    ) -> Result<T, Trouble> {
        let tab = self.tab()?;
        match node {
            Some(node) => self.run(&self.document_of(node)?, name, json!([value])).await,
            None => Ok(self.run_in_frame(&tab.target, &tab.session, None, name, json!([value])).await?.1),
        }
    }

    /// Some may have gone, so any trouble is left for the next reading to find.
    pub(super) async fn run_in_every_document(&self, name: &str, value: Value) {
        let documents: Vec<Document> = self.documents.locked().by_frame.values().cloned().collect();
        join_all(documents.iter().map(|it| self.run::<()>(it, name, json!([value])))).await;
    }

    pub(super) fn documents_of(&self, nodes: &[Handle]) -> Vec<Document> {
        let holds_one = |document: &&Document| nodes.iter().any(|Handle(it)| it >> 32 == document.number);
        self.documents.locked().by_frame.values().filter(holds_one).cloned().collect()
    }

    pub(super) async fn adopt_root(&self, document: &Document, root: String) -> Result<(), Trouble> {
        self.call_api(document, "function (root) { this.adoptRoot(root); }", [Argument::ObjectId(root)]).await.map(drop)
    }

    pub(super) async fn run<T: DeserializeOwned>(
        &self,
        document: &Document,
        name: &str,
        values: Value,
    ) -> Result<T, Trouble> {
        let result = self.call_api(document, CALL, [name.into(), values].map(Argument::Value)).await?;
        serde_json::from_str(&without_lone_surrogates(result.value.as_str().unwrap_or_default())).map_err(|error| {
            Trouble::Stop(Outcome::fault(format!("the page reader's answer to `{name}` is unreadable: {error}")))
        })
    }

    pub(super) fn document_of(&self, Handle(handle): Handle) -> Result<Document, Trouble> {
        let document =
            self.documents.locked().by_frame.values().find(|document| document.number == handle >> 32).cloned();
        document.ok_or_else(|| Trouble::Changed("its document has gone".to_owned()))
    }

    /// Calls a function such as those of `aim.js` about a node, with the node's id and then `value` as its arguments.
    pub(super) async fn ask<T: DeserializeOwned>(&self, name: &str, node: Handle, value: Value) -> Result<T, Trouble> {
        match self.run(&self.document_of(node)?, name, json!([local_id(node), value])).await? {
            Readiness::Ok(answer) => Ok(answer),
            Readiness::Blocked(why) => Err(Trouble::Blocked(why)),
        }
    }

    /// The session and object id by which the protocol knows a node.
    pub(super) async fn remote_object(&self, node: Handle) -> Result<(String, String), Trouble> {
        let document = self.document_of(node)?;
        let object = self
            .call_api(&document, "function (id) { return this.nodeOf(id); }", [Argument::Value(local_id(node).into())])
            .await?;
        Ok((document.session, object.object_id))
    }

    /// Calls a function with the object that `api.js` makes as its `this`.
    async fn call_api<const N: usize>(
        &self,
        document: &Document,
        function_declaration: &'static str,
        arguments: [Argument; N],
    ) -> Result<RemoteObject, Trouble> {
        let (object_id, arguments) = (document.api.clone(), arguments.into());
        let call = CallFunctionOn { object_id, function_declaration, arguments, await_promise: true, silent: true };
        result_of(self.call(&document.session, call).await?)
    }
}

fn result_of(reply: Evaluated) -> Result<RemoteObject, Trouble> {
    let Some(details) = reply.exception_details else { return Ok(reply.result) };
    let why = details.exception.and_then(|exception| exception.description).unwrap_or_default();
    Err(Trouble::Stop(Outcome::fault(format!("the page could not be read: {why}"))))
}
