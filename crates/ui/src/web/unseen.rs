//! Text that a person can read and no script can: in a closed shadow root that markup declares, and in an SVG picture.

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;

use super::devtools::commands::{DescribeNode, GetResourceContent, ResolveNode};
use super::documents::Document;
use super::read::Frame;
use super::tabs::{Tabs, Trouble};
use crate::view::{Handle, Node};

const MOST_PICTURES: usize = 60;

impl Tabs {
    /// Hands the reader the closed roots of these elements, and says whether there were any.
    pub(super) async fn adopt_roots(&self, document: &Document, hosts: &[Handle]) -> Result<bool, Trouble> {
        let mut has_adopted = false;
        for host in hosts {
            let (session, object_id) = self.remote_object(document.handle(*host)).await?;
            let Ok(described) = self.call(&session, DescribeNode { object_id }).await else { continue };
            for root in described.node.shadow_roots.iter().filter(|root| root.shadow_root_type == "closed") {
                let resolve =
                    ResolveNode { backend_node_id: root.backend_node_id, execution_context_id: document.world.clone() };
                self.adopt_root(document, self.call(&session, resolve).await?.object.object_id).await?;
                has_adopted = true;
            }
        }
        Ok(has_adopted)
    }

    /// The source comes from the browser's memory, so the application is asked nothing.
    pub(super) async fn inscribe_pictures(&self, frame: &Frame, nodes: &mut [Node]) {
        let mut words: HashMap<String, String> = HashMap::new();
        for node in nodes {
            let Some(url) = node.picture.take() else { continue };
            if !words.contains_key(&url) && words.len() < MOST_PICTURES {
                let Some(source) = self.source_of_svg(frame, &url).await else { continue };
                words.insert(url.clone(), words_in_svg(&String::from_utf8_lossy(&source)));
            }
            node.inscription.extend(words.get(&url).map(String::as_str));
        }
    }

    async fn source_of_svg(&self, frame: &Frame, url: &str) -> Option<Vec<u8>> {
        let (content, is_base64) = match url.strip_prefix("data:").and_then(|rest| rest.split_once(',')) {
            Some((kind, content)) => (percent_decode_str(content).decode_utf8_lossy().into(), kind.ends_with("base64")),
            None => {
                self.watcher.state().network.is_svg(url).then_some(())?;
                let command = GetResourceContent { frame_id: frame.id.clone(), url: url.into() };
                let resource = self.call(&frame.session, command).await.ok()?;
                (resource.content, resource.base64_encoded)
            }
        };
        if is_base64 { BASE64_STANDARD.decode(content).ok() } else { Some(content.into_bytes()) }
    }
}

fn words_in_svg(source: &str) -> String {
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let Ok(picture) = roxmltree::Document::parse_with_options(source, options) else { return String::new() };
    let holders = picture.descendants().filter(|it| matches!(it.tag_name().name(), "text" | "foreignObject"));
    let line = |holder: roxmltree::Node| -> String {
        holder.descendants().filter(|it| it.is_text()).filter_map(|it| it.text()).chain(["\n"]).collect()
    };
    holders.map(line).collect()
}
