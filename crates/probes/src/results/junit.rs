//! JUnit XML.

use elenchos_evidence::Defect;
use roxmltree::{Document, Node};

use super::defect;

/// `text` may have other output round the document.
pub(super) fn defects(text: &str) -> Vec<Defect> {
    let end = text.rfind("</testsuite").and_then(|at| Some(at + text[at..].find('>')?));
    let xml = text.find("<testsuite").zip(end).and_then(|(start, end)| text.get(start..=end));
    let Some(document) = xml.and_then(|xml| Document::parse(xml).ok()) else { return Vec::new() };
    let failure = |case: Node| {
        let failure = case.children().find(|child| child.has_tag_name("failure") || child.has_tag_name("error"))?;
        let name = ["classname", "name"].map(|key| case.attribute(key).unwrap_or_default()).join(" ");
        let detail = [failure.attribute("message"), failure.text()].map(Option::unwrap_or_default).join("\n");
        Some(defect(&name, &name, &detail))
    };
    document.descendants().filter(|node| node.has_tag_name("testcase")).filter_map(failure).collect()
}
