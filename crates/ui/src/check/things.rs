//! Counts what a sentence calls by an everyday noun, such as `products`. The page has to leave no doubt what those are.

use elenchos_contract::matching::Claim;
use elenchos_contract::sentence::{Role, Target};
use elenchos_evidence::Outcome;

use super::series::undrawn_series;
use crate::find::{find_among, find_scope};
use crate::view::{Kind, Sight, View, words_of};

fn stem(word: &str) -> String {
    word.strip_suffix("ies")
        .map_or_else(|| word.trim_end_matches('s').trim_end_matches('e').to_owned(), |stem| format!("{stem}y"))
}

pub fn count(view: &View, noun: &str, scope: Option<&Target>) -> Result<String, Outcome> {
    let (nodes, wanted) = (find_scope(view, scope)?, stem(words_of(noun).last().map_or("", String::as_str)));
    let mentions = |text: &str| words_of(text).iter().any(|word| stem(word) == wanted);
    let is_content = |it: &usize| {
        view.closest(*it, |kind| matches!(kind, Kind::Navigation | Kind::Header | Kind::Footer | Kind::Menu))
            .is_none_or(|it| !nodes.contains(&it))
    };
    let is_called_so = |holder: usize| {
        let node = view.node(holder);
        let title = view.of_kind(nodes.start..holder, Kind::Heading).next_back().map(|it| view.text(it));
        node.names
            .iter()
            .chain(&node.id)
            .chain(&node.test_id)
            .chain(&node.classes)
            .map(String::as_str)
            .chain(title)
            .any(mentions)
    };
    // Each series of records: what holds it, and how long it is.
    let mut series: Vec<(usize, usize)> = Vec::new();
    for role in [Role::Row, Role::Item, Role::Card] {
        let records =
            find_among(view, &Target { role: Some(role), ..Target::default() }, nodes.clone(), Claim::Present)
                .unwrap_or_default();
        let shown = records.iter().map(|it| it.node).filter(|it| is_content(it) && view.node(*it).sight > Sight::Empty);
        let holders: Vec<usize> = shown
            .filter_map(|it| view.closest(it, |kind| matches!(kind, Kind::Table | Kind::List)).or(view.node(it).parent))
            .collect();
        for run in holders.chunk_by(|a, b| a == b) {
            series.extend(Some((run[0], run.len())).filter(|it| !series.contains(it)));
        }
    }
    let is_empty_holder = |it: &usize| {
        matches!(view.node(*it).kind, Kind::List | Kind::Table)
            && is_content(it)
            && series.iter().all(|(holder, _)| holder != it)
    };
    series.extend(nodes.clone().filter(is_empty_holder).map(|holder| (holder, 0)).collect::<Vec<_>>());
    if series.iter().any(|(holder, _)| is_called_so(*holder)) {
        series.retain(|(holder, _)| is_called_so(*holder));
    } else if let Some(title) = view.of_kind(nodes.clone(), Kind::Heading).find(|it| mentions(view.text(*it)))
        && !series.is_empty()
    {
        return Err(Outcome::undecided(format!(
            "what can be counted is under another heading than \"{}\"; name the list or the table",
            view.text(title)
        )));
    }
    match &series[..] {
        [(holder, length)] if undrawn_series(view, &view.subtree(*holder)).is_none() => Ok(length.to_string()),
        [] => Err(Outcome::undecided(format!(
            "there is no list, table or set of cards that could be the {noun}; put a text in quotes"
        ))),
        several => {
            let shown: Vec<String> = several
                .iter()
                .take(4)
                .map(|(holder, length)| format!("{length} in {}", view.describe(*holder)))
                .collect();
            Err(Outcome::undecided(format!("the {noun} may be {}; name the list or the table", shown.join(", or "))))
        }
    }
}
