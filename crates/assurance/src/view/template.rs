//! Fills the parts of `page.html`. Text can reach the page only through [`Html::text`], which escapes it.

const TEMPLATE: &str = include_str!("page.html");
const PART: &str = "<!-- part ";

#[derive(Default)]
pub struct Html(String);

impl Html {
    pub fn text(text: &str) -> Self {
        let escapes = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&#39;")];
        Self(escapes.into_iter().fold(text.to_owned(), |text, (raw, escaped)| text.replace(raw, escaped)))
    }

    /// Fills a part's slots in one pass, so that a `{{slot}}` in a value stays as it is.
    pub fn part(name: &str, slots: &[(&str, Self)]) -> Self {
        let mut parts = TEMPLATE.split(PART).filter_map(|part| part.split_once(" -->"));
        let part = parts.find_map(|(found, part)| (found == name).then_some(part)).unwrap_or_default();
        let mut pieces = part.trim_start().split("{{");
        let mut html = pieces.next().unwrap_or_default().to_owned();
        for (slot, rest) in pieces.filter_map(|piece| piece.split_once("}}")) {
            html.extend(slots.iter().filter(|(name, _)| *name == slot).map(|(_, value)| value.0.as_str()));
            html.push_str(rest);
        }
        Self(html)
    }

    pub fn into_string(self) -> String {
        self.0
    }
}

impl FromIterator<Self> for Html {
    fn from_iter<I: IntoIterator<Item = Self>>(parts: I) -> Self {
        Self(parts.into_iter().map(|part| part.0).collect())
    }
}
