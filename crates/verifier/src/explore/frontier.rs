//! Which visit comes next. What is nearest to the changed files goes first.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;

use elenchos_project::Route;
use elenchos_ui::web::{names_a_write, names_signing_out};
use elenchos_ui::{Move, MoveKind};

use super::addresses::template_of;
use super::reading::{Reading, Visit};

/// Of the pages of one kind, how many are explored, and how many more are only opened.
const EXPLORED_OF_A_KIND: usize = 1;
const OPENED_OF_A_KIND: usize = 8;
/// On one page, how many controls come before the other pages.
const FIRST_MOVES: usize = 15;
const DEEPEST: usize = 3;
const MOST_VISITS: usize = 3000;
/// In bytes. A shorter text could be in a changed file by chance.
const DISTINCTIVE: usize = 12;

/// Where writes are let through, these could lock the explorer out.
const ACCOUNT_WORDS: [&str; 5] = ["password", "account", "session", "deactivate", "revoke"];

pub struct ChangedFile {
    /// From the project's root.
    pub path: PathBuf,
    /// As the change has it. Empty for a file that is gone, large or no text.
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    NearPage,
    NearMove,
    Page,
    Move,
    DeepMove,
    /// Further pages of a kind, further controls of a page, and clicks on links whose pages are opened anyway.
    Rest,
}

pub(super) struct Frontier {
    pub changed: Vec<ChangedFile>,
    may_write: bool,
    queue: BTreeMap<(Rank, usize), Visit>,
    added: usize,
    known: HashSet<String>,
    of_kind: HashMap<String, usize>,
    /// The pages whose controls are tried, and whether each is near the change.
    explored: HashMap<String, bool>,
    /// Each control with the kind of page that it was found on, or with none if most pages have it.
    tried: HashSet<(Option<String>, String)>,
    /// The links and controls that were left alone for safety's sake.
    pub avoided: HashSet<String>,
    /// Pages that were left out since enough of their kind were opened.
    pub skipped: usize,
}

impl Frontier {
    pub fn new(changed: Vec<ChangedFile>, may_write: bool) -> Self {
        let (queue, added, known, of_kind, explored, tried, avoided, skipped) = Default::default();
        Self { changed, may_write, queue, added, known, of_kind, explored, tried, avoided, skipped }
    }

    pub fn next(&mut self) -> Option<Visit> {
        self.queue.pop_first().map(|(_, visit)| visit)
    }

    pub fn left(&self) -> impl Iterator<Item = &Visit> {
        self.queue.values()
    }

    pub fn add_route(&mut self, route: &Route) {
        let is_changed = self.changed.iter().any(|file| file.path == route.file);
        if !self.has_one_like(&route.address) {
            self.add_page(&route.address, is_changed);
        } else if is_changed {
            self.bring_forward(&template_of(&route.address));
        }
    }

    pub fn has_one_like(&self, address: &str) -> bool {
        self.of_kind.contains_key(&template_of(address))
    }

    fn bring_forward(&mut self, template: &str) {
        let place =
            self.queue.iter().find(|(_, it)| it.is_plain() && template_of(&it.address) == template).map(|(at, _)| *at);
        if let Some((visit, (_, number))) = place.and_then(|place| self.queue.remove(&place)).zip(place) {
            self.explored.insert(visit.address.clone(), true);
            self.queue.insert((Rank::NearPage, number), visit);
        }
    }

    pub fn add_page(&mut self, address: &str, is_near: bool) {
        if !self.admits(address) {
            return;
        }
        let earlier = self.of_kind.entry(template_of(address)).or_default();
        *earlier += 1;
        let (earlier, is_near) = (*earlier - 1, is_near || self.is_named_by_a_file(address));
        let visit = Visit { address: address.to_owned(), ..Visit::default() };
        if earlier < EXPLORED_OF_A_KIND {
            self.explored.insert(address.to_owned(), is_near);
            self.push(if is_near { Rank::NearPage } else { Rank::Page }, visit);
        } else if earlier < EXPLORED_OF_A_KIND + OPENED_OF_A_KIND {
            self.push(Rank::Rest, visit);
        } else {
            self.skipped += 1;
        }
    }

    /// True once for each address that is safe to open.
    pub fn admits(&mut self, address: &str) -> bool {
        let is_risky = names_signing_out(address) || names_a_write(address);
        self.avoided.extend(is_risky.then(|| template_of(address)));
        !is_risky && self.known.insert(address.to_owned())
    }

    /// Adds all that a reading of the change leads to.
    pub fn extend(&mut self, visit: &Visit, reading: &Reading) {
        if !reading.is_a_page() || reading.is_missing() {
            return;
        }
        let sketch = &reading.sketch;
        for (name, address) in &sketch.links {
            if names_signing_out(name) {
                self.known.insert(address.clone());
            }
            self.add_page(address, false);
        }
        let has_moved_on = reading.before.as_ref().is_some_and(|before| before.url != sketch.url);
        if has_moved_on || visit.last_kind() == Some(MoveKind::Follow) {
            return self.add_page(&sketch.url, false);
        }
        let Some(is_near) = self.explored.get(&visit.address).copied() else { return };
        let is_near = is_near || sketch.lines.iter().any(|line| self.is_in_a_file(&line.text));
        let usual = if is_near { Rank::NearMove } else { Rank::Move };
        if visit.is_plain() {
            self.push(usual, Visit { is_on_phone: true, ..visit.clone() });
        }
        // While a write is held, the page is in a state that nobody stays in.
        if visit.moves.len() == DEEPEST || (!visit.moves.is_empty() && !reading.held.is_empty()) {
            return;
        }
        let fresh: Vec<&Move> = reading.moves.iter().filter(|next| self.is_to_try(next, &sketch.url)).collect();
        let mut controls = 0;
        for next in fresh {
            controls += usize::from(next.kind != MoveKind::Follow);
            let rank = match () {
                () if next.kind == MoveKind::Follow || controls > FIRST_MOVES => Rank::Rest,
                () if visit.moves.is_empty() || (is_near && next.kind == MoveKind::Send) => usual,
                () if is_near => Rank::Move,
                () => Rank::DeepMove,
            };
            self.push(rank, Visit { moves: [&visit.moves[..], std::slice::from_ref(next)].concat(), ..visit.clone() });
        }
    }

    fn is_to_try(&mut self, next: &Move, page: &str) -> bool {
        let name = next.control.to_lowercase();
        if names_signing_out(&name) || (self.may_write && ACCOUNT_WORDS.iter().any(|word| name.contains(word))) {
            self.avoided.insert(next.control.clone());
            return false;
        }
        let is_shared = next.is_shared || next.kind == MoveKind::Follow;
        // Controls that differ only by a number are those of the rows of a list.
        let kind = if name.starts_with("an unnamed") { name } else { name.replace(char::is_numeric, "") };
        self.tried.insert(((!is_shared).then(|| template_of(page)), kind))
    }

    fn push(&mut self, rank: Rank, visit: Visit) {
        if self.added < MOST_VISITS {
            self.added += 1;
            self.queue.insert((rank, self.added), visit);
        }
    }

    /// `/orders/7` is named by `OrderList.tsx`.
    fn is_named_by_a_file(&self, address: &str) -> bool {
        let address = address.to_lowercase();
        let words = address.split(|it: char| !it.is_alphabetic()).map(|word| word.trim_end_matches('s'));
        let mut words = words.filter(|word| word.len() > 2 && *word != "html");
        words.any(|word| self.changed.iter().any(|file| file.path.to_string_lossy().to_lowercase().contains(word)))
    }

    fn is_in_a_file(&self, text: &str) -> bool {
        text.len() >= DISTINCTIVE && self.changed.iter().any(|file| file.text.contains(text))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_near_the_change_come_first_and_risky_ones_never() {
        let changed = vec![ChangedFile { path: "src/OrderList.tsx".into(), text: String::new() }];
        let mut frontier = Frontier::new(changed, false);
        for address in ["/about", "/items/1", "/items/2", "/logout", "/items/1/delete", "/help", "/orders", "/about"] {
            frontier.add_page(address, false);
        }
        let order = Vec::from_iter(std::iter::from_fn(|| frontier.next()).map(|visit| visit.address)).join(" ");
        assert_eq!(order, "/orders /about /items/1 /help /items/2");
    }
}
