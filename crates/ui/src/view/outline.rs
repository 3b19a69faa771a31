//! A view in words, for people and for agents that have to repair what it shows.

use std::ops::Range;

use super::{Kind, Sight, View};

const MOST_CONTROLS: usize = 200;

impl View {
    /// The best name that a node has.
    pub fn name(&self, index: usize) -> String {
        let node = self.node(index);
        let text = Some(self.text(index)).filter(|text| !text.is_empty() && !node.kind.is_field());
        let name = node.names.first().map(String::as_str).or(text).or(node.placeholder.as_deref());
        name.unwrap_or_default().replace('\n', " ")
    }

    /// `the "Save" button`, as a sentence could name it.
    pub fn describe(&self, index: usize) -> String {
        let word = self.node(index).word();
        match self.name(index) {
            name if name.is_empty() => format!("an unnamed {word}"),
            name if name.len() > 200 || word == "text" => format!("the {word} {}", self.excerpt(&self.subtree(index))),
            name => format!("the \"{name}\" {word}"),
        }
    }

    /// The first lines of a stretch, quoted. It is cut only between lines, where it cannot halve a secret.
    pub fn excerpt(&self, nodes: &Range<usize>) -> String {
        let mut lines = self.text_in(nodes).lines();
        let mut excerpt = String::new();
        while excerpt.len() < 300
            && let Some(line) = lines.next()
        {
            excerpt.push_str(if excerpt.is_empty() { "" } else { " | " });
            excerpt.push_str(line);
        }
        match (excerpt.is_empty(), lines.next()) {
            (true, _) => "no text".to_owned(),
            (false, None) => format!("\"{excerpt}\""),
            (false, Some(_)) => format!("\"{excerpt} …\""),
        }
    }

    /// The address, the controls and the text.
    pub fn outline(&self) -> String {
        let is_listed = |index: &usize| self.node(*index).kind.is_control() && self.node(*index).sight > Sight::Offered;
        let controls: Vec<usize> = self.all().filter(is_listed).collect();
        let mut lines =
            vec![format!("URL: {}", self.page.url), format!("Title: {}", self.page.title), "Controls:".into()];
        lines.extend(controls.iter().take(MOST_CONTROLS).map(|index| format!("- {}", self.describe_state(*index))));
        if controls.len() > MOST_CONTROLS {
            lines.push(format!("- and {} more", controls.len() - MOST_CONTROLS));
        }
        lines.extend(["Text:".to_owned(), self.text_in(&self.all()).to_owned(), String::new()]);
        lines.join("\n")
    }

    pub fn describe_state(&self, index: usize) -> String {
        let node = self.node(index);
        let flags = [
            (node.disabled, "disabled"),
            (node.read_only, "read-only"),
            (node.checked == Some(true), "checked"),
            (node.mixed, "partly checked"),
            (node.invalid == Some(true) && node.value.as_deref() != Some(""), "invalid"),
            (node.selected == Some(true), "selected"),
            (node.expanded == Some(true), "expanded"),
        ];
        let mut parts = vec![self.describe(index)];
        parts.extend(flags.iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| (*flag).to_owned()));
        match node.value.as_deref() {
            None => {}
            Some("") => parts.push("empty".to_owned()),
            Some(_) if node.input_type.as_deref() == Some("password") => parts.push("filled".to_owned()),
            Some(value) => parts.push(format!("holding \"{value}\"")),
        }
        if node.kind == Kind::Dropdown {
            let options: Vec<_> =
                self.of_kind(self.subtree(index), Kind::Option).take(20).map(|it| self.name(it)).collect();
            parts.extend((!options.is_empty()).then(|| format!("offering {}", options.join(" | "))));
        }
        parts.join(", ")
    }
}
