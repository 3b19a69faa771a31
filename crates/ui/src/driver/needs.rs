//! What a sentence needs to have read, beyond the tree.

use elenchos_contract::sentence::{Name, PageCheck, Polarity, Qualifier, Quantity, Role, Target, Term};

use crate::surface::ReadRequest;

pub fn of_targets<'a>(targets: impl IntoIterator<Item = &'a Target>) -> ReadRequest {
    let with_scopes =
        targets.into_iter().flat_map(|target| std::iter::successors(Some(target), |it| it.scope.as_deref()));
    let selectors = with_scopes.filter_map(|target| match &target.name {
        Some(Name::Selector(selector)) => Some(selector.clone()),
        _ => None,
    });
    ReadRequest { selectors: selectors.collect(), ..ReadRequest::default() }
}

pub fn of_quantity(quantity: &Quantity) -> ReadRequest {
    match quantity {
        Quantity::Text(target) | Quantity::Value(target) | Quantity::Count(target) => of_targets([target]),
        Quantity::NextTo { scope, .. } | Quantity::Sum { scope, .. } | Quantity::Things { scope, .. } => {
            of_targets(scope)
        }
        Quantity::Attribute { name, target } => ReadRequest { attributes: vec![name.clone()], ..of_targets([target]) },
        Quantity::Cookie(_) | Quantity::Storage(..) | Quantity::Clipboard => {
            ReadRequest { stores: true, ..ReadRequest::default() }
        }
        Quantity::Download => ReadRequest { download: true, ..ReadRequest::default() },
        Quantity::Url | Quantity::Title => ReadRequest::default(),
    }
}

pub fn of_check(check: &PageCheck) -> ReadRequest {
    match check {
        PageCheck::Text { text, scope, presence } => ReadRequest {
            sought: Some(text.clone()),
            is_thorough: presence.polarity().rests_on_absence(),
            ..of_targets(scope)
        },
        PageCheck::Qualified(Qualifier::OnScreen, check) => ReadRequest { sought: None, ..of_check(check) },
        PageCheck::Qualified(_, check) => of_check(check),
        PageCheck::Order { scope, .. }
        | PageCheck::Sorted { scope, .. }
        | PageCheck::LooksLike { target: scope, .. } => of_targets(scope),
        PageCheck::Position { target, other, .. } => of_targets([target, other]),
        PageCheck::Calculated { quantity, formula, .. } => {
            let read = formula.0.iter().filter_map(|(_, term)| if let Term::Read(it) = term { Some(it) } else { None });
            together(read.chain([quantity]).map(of_quantity))
        }
        PageCheck::Element { target, .. }
        | PageCheck::State { target, .. }
        | PageCheck::Every { target, .. }
        | PageCheck::Looks { target, .. }
        | PageCheck::Uncovered(target) => of_targets([target]),
        PageCheck::Compare { quantity, .. } | PageCheck::Exists { quantity, .. } => of_quantity(quantity),
        PageCheck::Loaded
        | PageCheck::Named(_)
        | PageCheck::NoBrokenImages
        | PageCheck::ScrollsSideways(_)
        | PageCheck::Background(_)
        | PageCheck::NoConsoleErrors
        | PageCheck::NoFailedRequests
        | PageCheck::Request { .. }
        | PageCheck::Downloaded { .. } => ReadRequest::default(),
    }
}

/// One reading that will do for all of them, and scrolls nowhere.
pub fn of_checks<'a>(checks: impl Iterator<Item = &'a PageCheck>) -> ReadRequest {
    together(checks.map(of_check))
}

fn together(requests: impl Iterator<Item = ReadRequest>) -> ReadRequest {
    requests.fold(ReadRequest::default(), |mut all, one| {
        all.selectors.extend(one.selectors);
        all.attributes.extend(one.attributes);
        all.download |= one.download;
        ReadRequest { stores: all.stores || one.stores, is_thorough: all.is_thorough || one.is_thorough, ..all }
    })
}

/// Whether a check is about elements or text, as opposed to the address, the stores or what has happened.
pub fn reads_content(check: &PageCheck) -> bool {
    match check {
        PageCheck::Compare { quantity, .. } | PageCheck::Exists { quantity, .. } => is_content(quantity),
        PageCheck::Qualified(_, check) => reads_content(check),
        PageCheck::Text { .. }
        | PageCheck::Element { .. }
        | PageCheck::State { .. }
        | PageCheck::Order { .. }
        | PageCheck::Every { .. }
        | PageCheck::Calculated { .. }
        | PageCheck::Sorted { .. }
        | PageCheck::Looks { .. }
        | PageCheck::Position { .. }
        | PageCheck::Uncovered(_)
        | PageCheck::Named(_)
        | PageCheck::Loaded => true,
        PageCheck::Background(_)
        | PageCheck::NoBrokenImages
        | PageCheck::ScrollsSideways(_)
        | PageCheck::LooksLike { .. }
        | PageCheck::NoConsoleErrors
        | PageCheck::NoFailedRequests
        | PageCheck::Request { .. }
        | PageCheck::Downloaded { .. } => false,
    }
}

pub fn is_content(quantity: &Quantity) -> bool {
    !matches!(
        quantity,
        Quantity::Url
            | Quantity::Title
            | Quantity::Cookie(_)
            | Quantity::Storage(..)
            | Quantity::Clipboard
            | Quantity::Download
    )
}

/// Whether content that is still to come could make the check false. A state is that of one thing, which is there.
pub fn whole_page(check: &PageCheck) -> bool {
    reads_content(check) && check.polarity().rests_on_absence() && !matches!(check.plain(), PageCheck::State { .. })
}

/// Whether the check rests on some text's being readable.
pub fn reads_text(check: &PageCheck) -> bool {
    let is_counted = matches!(check, PageCheck::Compare { quantity: Quantity::Count(_), .. } | PageCheck::State { .. });
    check.polarity() == Polarity::Presence && !is_counted
}

/// Whether what the check is about could be in a part that is drawn only when it is scrolled to.
pub fn may_scroll(check: &PageCheck) -> bool {
    let is_popup = matches!(check.plain(), PageCheck::Element { target, .. } if matches!(target.role, Some(Role::Dialog | Role::Alert | Role::Menu | Role::Toast | Role::Tooltip)));
    let is_about_the_whole = matches!(check, PageCheck::Named(_) | PageCheck::Sorted { .. });
    reads_content(check) && !check.has(Qualifier::OnScreen) && !is_popup && !is_about_the_whole && !is_measured(check)
}

/// A download goes on outside the page.
pub fn awaits_download(check: &PageCheck) -> bool {
    matches!(check.plain(), PageCheck::Downloaded { .. }) || of_check(check).download
}

/// Whether the surface has to measure something that is in no view.
pub fn is_measured(check: &PageCheck) -> bool {
    use PageCheck::*;
    matches!(check, Looks { .. } | Uncovered(_) | NoBrokenImages | ScrollsSideways(_) | LooksLike { .. })
}
