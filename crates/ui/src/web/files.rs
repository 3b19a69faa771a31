//! Hands files to a page: through the chooser that a click opens, or a drop.

use std::time::Duration;

use elenchos_contract::sentence::ClickKind;
use elenchos_evidence::Outcome;
use serde_json::{Value, json};
use tokio::time::timeout;

use super::devtools::commands::SetFileInputFiles;
use super::pointer::{Point, drag_event};
use super::state::FileChooser;
use super::tabs::{Tabs, Trouble};
use crate::view::Handle;

/// A drop is tried if a click has opened no chooser by then.
const PROMPT_CHOOSER: Duration = Duration::from_millis(700);
const LATE_CHOOSER: Duration = Duration::from_secs(4);

impl Tabs {
    pub(super) async fn upload(&self, paths: &[String], node: Handle) -> Result<(), Trouble> {
        let (files, point) = (paths.to_vec(), self.point_at(node).await?);
        let Some(FileChooser { session, field, takes_several }) = self.offer(paths, node, point).await? else {
            return Ok(());
        };
        let command = SetFileInputFiles { files, backend_node_id: field };
        if paths.len() > 1 && !takes_several {
            let expected = format!("a field that takes {} files", paths.len());
            return Err(Trouble::Stop(Outcome::violated(expected, "one that takes a single file")));
        }
        match self.call(&session, command).await {
            Ok(_) | Err(Trouble::Dialog) => Ok(()),
            Err(trouble) => Err(trouble),
        }
    }

    /// The chooser that a click on the node opens, or `None` once the node has taken the files as a drop.
    async fn offer(&self, paths: &[String], node: Handle, point: Point) -> Result<Option<FileChooser>, Trouble> {
        let chooser = |limit| timeout(limit, self.watcher.until(|state| state.file_chooser.take()));
        self.watcher.state().file_chooser = None;
        self.click(ClickKind::Single, point).await?;
        if let Ok(chooser) = chooser(PROMPT_CHOOSER).await {
            return Ok(Some(chooser));
        }
        match self.drop_files(paths, node, point).await {
            Ok(true) => return Ok(None),
            Err(stop @ Trouble::Stop(_)) => return Err(stop),
            Ok(false) | Err(_) => {}
        }
        let refusal = Outcome::violated("to be asked for a file", "no file chooser, and no place to drop one");
        chooser(LATE_CHOOSER).await.map(Some).map_err(|_| Trouble::Stop(refusal))
    }

    async fn drop_files(&self, paths: &[String], node: Handle, point: Point) -> Result<bool, Trouble> {
        const COPY: u32 = 1;
        let data = json!({ "items": [], "files": paths, "dragOperationsMask": COPY });
        self.ask::<()>("watchDragOver", node, Value::Null).await?;
        for kind in ["dragEnter", "dragOver", "dragOver"] {
            self.send(vec![drag_event(kind, point, &data)]).await?;
            self.let_frame_pass().await;
        }
        let is_accepted = self.ask("acceptsDrop", node, Value::Null).await?;
        self.send(vec![drag_event(if is_accepted { "drop" } else { "dragCancel" }, point, &data)]).await?;
        Ok(is_accepted)
    }
}
