//! A requirements document, from which the rules extract use-cases.
//!
//! Every quote is in the document as it stands, and still holds when a line is added at the document's end.

use elenchos_assurance::extract;
use elenchos_assurance::graph::{Cid, Document};

use crate::Reach;

pub fn run(input: &[u8]) -> Reach {
    let Some(text) = str::from_utf8(input).ok().filter(|text| !text.contains(['\r', '\0'])) else {
        return Reach::Refusal;
    };
    let document = |text: &str| Document::new("page".into(), Cid::of(text), text.into());
    let (use_cases, later) = (extract::by_rules(&document(text)), document(&format!("{text}\n\n# More\n")));
    for citation in use_cases.iter().flat_map(|it| it.all_citations()) {
        assert!(text.contains(&citation.quote) && later.upholds(citation), "{citation:?}");
    }
    Reach::of(!use_cases.is_empty())
}
