//! Where a page takes files: a file field, a button that opens the chooser, or a place to drop them.

use elenchos_contract::sentence::{Role, Target};
use elenchos_evidence::Outcome;

use crate::driver::plan::{enabled, usable};
use crate::find::goals::sole;
use crate::view::{Kind, Sight, View, words_of};

const UPLOADING_WORDS: &[&str] = &["upload", "browse", "attach", "drop", "import"];

/// How far out from a label the place that it names may be.
const WIDEST_CIRCLE: usize = 5;

pub fn place_for_files(view: &View, target: Option<&Target>) -> Result<usize, Outcome> {
    let Some(target) = target else {
        let lack = || Outcome::violated("a place to upload a file", format!("none, but {}", view.excerpt(&view.all())));
        return enabled(view, sole(view, &places_in(view, 0), "place for the file")?.ok_or_else(lack)?);
    };
    // A field that is drawn as a box with a caption has no name in its markup.
    let by_caption = |lack: Outcome| match (&lack, target.role) {
        (Outcome::Violated { .. }, Some(Role::Field | Role::Section)) if target.name.is_some() => {
            usable(view, &Target { role: None, ..target.clone() }, &[Role::Section]).map_err(|_| lack)
        }
        _ => Err(lack),
    };
    let named = usable(view, target, &[Role::Field]).or_else(by_caption)?;
    if view.closest(named, Kind::is_control).is_some() {
        return Ok(named);
    }
    let circles = view.lineage(named).take(WIDEST_CIRCLE).take_while(|it| view.node(*it).tag != "body");
    let nearest = circles.map(|circle| places_in(view, circle)).find(|places| !places.is_empty());
    match nearest.as_deref() {
        Some(&[only]) if !view.subtree(only).contains(&named) && !is_inviting(view, named) => enabled(view, only),
        _ => Ok(named),
    }
}

fn is_inviting(view: &View, index: usize) -> bool {
    let name = view.name(index);
    name.len() < 120 && words_of(&name).iter().any(|word| UPLOADING_WORDS.contains(&word.as_str()))
}

/// The file fields, or else what stands for the hidden ones, or else what asks for a file in words.
fn places_in(view: &View, holder: usize) -> Vec<usize> {
    let nodes = || view.all().skip(holder).take_while(move |it| view.subtree(holder).contains(it));
    let shown = || nodes().filter(|it| view.node(*it).sight > Sight::Empty);
    let is_button = |it: &usize| view.node(*it).kind == Kind::Button;
    let opener = |holder: usize| {
        let buttons: Vec<usize> = view.subtree(holder).filter(is_button).collect();
        let inviting = buttons.iter().copied().find(|it| is_inviting(view, *it));
        inviting.or(Some(holder).filter(|it| view.node(*it).tag != "body" && view.node(*it).kind != Kind::Form))
    };
    let kinds: [Vec<usize>; 4] = [
        shown().filter(|it| view.node(*it).kind == Kind::FileField).collect(),
        shown().filter(|it| view.node(*it).holds_file_field).filter_map(opener).collect(),
        shown().filter(|it| is_button(it) && is_inviting(view, *it)).collect(),
        shown()
            .filter(|it| view.node(*it).kind == Kind::Text && view.text(*it).to_lowercase().contains("drop "))
            .collect(),
    ];
    kinds.into_iter().find(|places| !places.is_empty()).unwrap_or_default()
}
