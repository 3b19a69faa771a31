//! References to other variables in a `.env` file: `$NAME`, `${NAME}` and `${NAME:-default}`.

use super::{Id, Sources};

/// Bounds the work on references that form a circle, or double a value at each step.
const MAX_STEPS: usize = 64;

/// A stretch of a value.
#[derive(Clone)]
pub struct Piece {
    pub written: String,
    pub value: String,
    pub refers_to: Option<Id>,
}

pub fn expand(sources: &mut Sources) {
    let has_references = |id: &Id| sources.0[id.0].file.is_some() && sources.get(*id).value.contains('$');
    let named = sources.ids().filter(|id| !sources.get(*id).name.is_empty());
    let expanded: Vec<_> =
        named.filter(has_references).map(|id| (id, pieces(sources, id, &mut { MAX_STEPS }))).collect();
    for (Id(source, index), pieces) in expanded {
        let definition = &mut sources.0[source].definitions[index];
        definition.value = joined(&pieces);
        definition.pieces = pieces;
    }
}

fn joined(pieces: &[Piece]) -> String {
    pieces.iter().map(|piece| piece.value.as_str()).collect()
}

fn pieces(sources: &Sources, id: Id, steps: &mut usize) -> Vec<Piece> {
    let plain = |text: &str| Piece { written: text.into(), value: text.into(), refers_to: None };
    let text = &sources.get(id).value;
    if sources.0[id.0].file.is_none() {
        return vec![plain(text)];
    }
    let reference = pattern!(r"\\\$|\$\{([A-Za-z_][A-Za-z0-9_]*)(?::?-([^}]*))?\}|\$([A-Za-z_][A-Za-z0-9_]*)");
    let (mut pieces, mut done) = (Vec::new(), 0);
    for found in reference.captures_iter(text) {
        let Some(whole) = found.get(0) else { continue };
        let name = found.get(1).or(found.get(3)).map(|name| name.as_str());
        // `PWD` will be the worktree, not the folder that Elenchos was started in.
        let refers_to = name.filter(|name| *name != "PWD" && *steps > 0).and_then(|name| referent(sources, id, name));
        let value = refers_to.map(|other| {
            *steps -= 1;
            joined(&self::pieces(sources, other, steps))
        });
        let value = match (value, found.get(2)) {
            _ if name.is_none() => "$".into(),
            (Some(value), None) => value,
            (Some(value), Some(_)) if !value.is_empty() => value,
            (_, Some(default)) => default.as_str().into(),
            // Many loaders expand nothing, and to them this is a piece of a password.
            (None, None) => whole.as_str().into(),
        };
        pieces.extend([plain(&text[done..whole.start()]), Piece { written: whole.as_str().into(), value, refers_to }]);
        done = whole.end();
    }
    pieces.push(plain(&text[done..]));
    pieces
}

fn referent(sources: &Sources, from: Id, name: &str) -> Option<Id> {
    let view =
        if sources.0[from.0].is_other_mode { sources.own_view(from.0) } else { sources.development_view(from.0) };
    view.find(name).filter(|found| *found != from)
}
