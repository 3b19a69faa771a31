//! Our scripts in each document. They run in an isolated world, so the page's own scripts cannot change what they read.

use std::collections::HashMap;
use std::sync::{MutexGuard, PoisonError};

use elenchos_evidence::Outcome;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::cdp::{text, without_lone_surrogates};
use super::tabs::{Tabs, Trouble};
use crate::view::Handle;

const READER: &str = concat!(
    "(() => {\n",
    include_str!("js/dom.js"),
    include_str!("js/semantics.js"),
    include_str!("js/clipping.js"),
    include_str!("js/paint.js"),
    include_str!("js/setting.js"),
    include_str!("js/veils.js"),
    include_str!("js/text.js"),
    include_str!("js/reader.js"),
    include_str!("js/watch.js"),
    include_str!("js/controls.js"),
    include_str!("js/shown.js"),
    include_str!("js/api.js"),
    "return api; })()",
);

/// Passing JSON text is much faster than having the protocol walk an object.
const CALL: &str = "async function (name, values) { return JSON.stringify(await this[name](...values)); }";

#[derive(Debug, Clone)]
pub struct Document {
    number: u64,
    pub session: String,
    /// The id of the object that `api.js` makes. It is valid in this one document only.
    api: String,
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
    fn documents(&self) -> MutexGuard<'_, Documents> {
        self.documents.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Calls a script in whatever document the frame holds now. Only a failed call can tell of one that has just come.
    pub(super) async fn run_in_frame<T: DeserializeOwned>(
        &self,
        frame: &str,
        session: &str,
        owner: Option<Handle>,
        name: &str,
        values: Value,
    ) -> Result<(Document, T), Trouble> {
        let known = self.documents().by_frame.get(frame).cloned();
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
        if self.documents().by_frame.get(&tab.target).is_none_or(|known| known.arrivals != tab.arrivals) {
            let _ = self.install(&tab.target, &tab.session, None).await;
        }
    }

    async fn install(&self, frame: &str, session: &str, owner: Option<Handle>) -> Result<Document, Trouble> {
        let world = self
            .call(session, "Page.createIsolatedWorld", json!({ "frameId": frame, "worldName": "elenchos" }))
            .await?;
        let params = json!({ "expression": READER, "contextId": world["executionContextId"], "silent": true });
        let api = text(&result_of(self.call(session, "Runtime.evaluate", params).await?)?["objectId"]);
        let arrivals = self.tab()?.arrivals;
        let mut documents = self.documents();
        documents.installed += 1;
        let document = Document { number: documents.installed, session: session.to_owned(), api, owner, arrivals };
        documents.by_frame.insert(frame.to_owned(), document.clone());
        Ok(document)
    }

    /// Puts a question to the scripts of the current tab's outermost document. Any trouble is a no.
    pub(super) async fn affirms(&self, name: &str) -> bool {
        let Ok(tab) = self.tab() else { return false };
        matches!(self.run_in_frame(&tab.target, &tab.session, None, name, json!([])).await, Ok((_, true)))
    }

    pub(super) async fn run<T: DeserializeOwned>(
        &self,
        document: &Document,
        name: &str,
        values: Value,
    ) -> Result<T, Trouble> {
        let params = json!({
            "objectId": document.api,
            "functionDeclaration": CALL,
            "arguments": [{ "value": name }, { "value": values }],
            "awaitPromise": true,
            "silent": true,
        });
        let result = result_of(self.call(&document.session, "Runtime.callFunctionOn", params).await?)?;
        serde_json::from_str(&without_lone_surrogates(result["value"].as_str().unwrap_or_default())).map_err(|error| {
            Trouble::Stop(Outcome::fault(format!("the page reader's answer to `{name}` is unreadable: {error}")))
        })
    }

    pub(super) fn document_of(&self, Handle(handle): Handle) -> Result<Document, Trouble> {
        let document = self.documents().by_frame.values().find(|document| document.number == handle >> 32).cloned();
        document.ok_or_else(|| Trouble::Changed("its document has gone".to_owned()))
    }

    /// Calls a function of `controls.js` about a node, with the node's id and then `value` as its arguments.
    pub(super) async fn ask<T: DeserializeOwned>(&self, name: &str, node: Handle, value: Value) -> Result<T, Trouble> {
        match self.run(&self.document_of(node)?, name, json!([local_id(node), value])).await? {
            Readiness::Ok(answer) => Ok(answer),
            Readiness::Blocked(why) => Err(Trouble::Blocked(why)),
        }
    }

    /// The session and object id by which the protocol knows a node.
    pub(super) async fn remote_object(&self, node: Handle) -> Result<(String, Value), Trouble> {
        let Document { session, api, .. } = self.document_of(node)?;
        let function = "function (id) { return this.nodeOf(id); }";
        let params =
            json!({ "objectId": api, "functionDeclaration": function, "arguments": [{ "value": local_id(node) }] });
        let mut result = result_of(self.call(&session, "Runtime.callFunctionOn", params).await?)?;
        Ok((session, result["objectId"].take()))
    }
}

fn result_of(mut reply: Value) -> Result<Value, Trouble> {
    match reply.get("exceptionDetails") {
        Some(details) => {
            let why = text(&details["exception"]["description"]);
            Err(Trouble::Stop(Outcome::fault(format!("the page could not be read: {why}"))))
        }
        None => Ok(reply["result"].take()),
    }
}
