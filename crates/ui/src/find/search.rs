//! Looks through one scope for elements of a role, a name or a text.

use std::collections::HashSet;
use std::ops::Range;

use elenchos_contract::matching::Claim;
use elenchos_contract::sentence::Role;

use super::{Found, Tier, Wanted, headed, nearby, records, role};
use crate::view::{Kind, Occurrence, Sight, View, Widget};

pub struct Search<'a> {
    pub view: &'a View,
    pub scope: Range<usize>,
    pub is_scoped: bool,
    pub role: Option<Role>,
    pub claim: Claim,
}

type Fit = fn(&View, usize, Role) -> bool;

impl Search<'_> {
    fn candidates(&self) -> impl Iterator<Item = usize> {
        let least = if self.role == Some(Role::Option) { Sight::Offered } else { Sight::Empty };
        self.scope.clone().filter(move |index| self.view.node(*index).sight >= least)
    }

    pub fn elements(&self, accepts: impl Fn(usize) -> bool) -> Vec<Found> {
        self.wrap(self.candidates().filter(|index| accepts(*index)))
    }

    fn wrap(&self, indexes: impl IntoIterator<Item = usize>) -> Vec<Found> {
        indexes.into_iter().map(|index| Found::element(self.view, index)).collect()
    }

    /// What markup calls so comes first, and then what only looks so. Against absence, both count.
    fn by_fit(&self, search: impl Fn(Fit) -> Vec<Found>) -> Vec<Found> {
        if self.claim == Claim::Absent {
            return search(|view, index, role| {
                role::is_marked_as(view, index, role) || role::passes_for(view, index, role)
            });
        }
        first_filled([role::is_marked_as as Fit, role::passes_for].into_iter().map(search))
    }

    /// Everything of the role, or `None` if there is no telling what that is.
    pub fn of_role(&self) -> Option<Vec<Found>> {
        let (view, role) = (self.view, self.role?);
        if !role::is_record(role) {
            let is_live = |index: usize| {
                view.node(index).sight > Sight::Empty
                    || !(role.is_notice() || matches!(role, Role::Alert | Role::Dialog))
            };
            return Some(self.by_fit(|fit| outermost(self.elements(|index| fit(view, index, role) && is_live(index)))));
        }
        let marked = records::marked(view, &self.scope, role, self.is_scoped);
        let mut found = outermost(self.wrap(marked.or_else(|| records::unmarked_in(view, &self.scope))?));
        if found.len() == 1 && records::is_empty_notice(view, found[0].node) {
            found.clear();
        }
        Some(found)
    }

    /// The innermost things of the role that show a text.
    pub fn showing(&self, text: &str) -> Vec<Found> {
        let view = self.view;
        let places = view.search(text, &self.scope, self.claim);
        let holders = |accepts: &dyn Fn(usize) -> bool| {
            let holder = |place: &Occurrence| {
                let mut around = view.lineage(*place.nodes.first()?).take_while(|index| self.scope.contains(index));
                around.find(|index| accepts(*index) && place.nodes.iter().all(|it| view.subtree(*index).contains(it)))
            };
            self.wrap(distinct(places.iter().filter_map(holder)))
        };
        let Some(role) = self.role else { return holders(&|index| view.node(index).kind != Kind::Text) };
        if !role::is_record(role) {
            return self.by_fit(|fit| holders(&|index| fit(view, index, role)));
        }
        let starts = places.iter().filter_map(|place| place.nodes.first().copied());
        let Some(marked) = records::marked(view, &self.scope, role, self.is_scoped) else {
            let doubt = |text: usize| (self.claim == Claim::Absent).then_some(text);
            return self.wrap(distinct(
                starts.filter_map(|text| records::around(view, text, &self.scope, role).or(doubt(text))),
            ));
        };
        let marked: HashSet<usize> = marked.into_iter().collect();
        let is_one = |index: usize| marked.contains(&index) || role::is_marked_as(view, index, role);
        let found = holders(&is_one);
        if found.is_empty() && self.claim == Claim::Absent {
            // The page may keep its records outside the lists and tables that it has.
            return self.wrap(distinct(starts.filter_map(|text| records::around(view, text, &self.scope, role))));
        }
        found
    }

    pub fn named(&self, wanted: &Wanted) -> Vec<Found> {
        let by_tier = wanted.tiers().iter().map(|tier| match self.role {
            None => self.named_anything(wanted, *tier),
            Some(role) => self.named_with_role(wanted, *tier, role),
        });
        let found = first_filled(by_tier);
        match self.role {
            Some(role) if found.is_empty() => {
                let is_told_by_text =
                    role::is_record(role) || role.is_notice() || matches!(role, Role::Alert | Role::Dialog);
                if is_told_by_text || (self.claim == Claim::Absent && role == Role::Heading) {
                    return self.showing(&wanted.text);
                }
                let is_near = |index, tier| nearby::labels_near(self.view, index).iter().any(|it| wanted.is(it, tier));
                first_filled(wanted.tiers().iter().map(|tier| {
                    self.by_fit(|fit| self.elements(|index| fit(self.view, index, role) && is_near(index, *tier)))
                }))
            }
            _ => found,
        }
    }

    /// Controls of the name that a person might take for one of the role.
    pub fn named_alike(&self, wanted: &Wanted) -> Vec<Found> {
        let is_alike = |index| self.role.is_some_and(|role| role::is_akin_to(self.view.node(index).kind, role));
        self.elements(|index| is_alike(index) && wanted.names(self.view, index, Tier::Plain))
    }

    /// A control beats plain text, and nested matches count as one.
    fn named_anything(&self, wanted: &Wanted, tier: Tier) -> Vec<Found> {
        let view = self.view;
        let matches: Vec<usize> = self.candidates().filter(|index| wanted.names(view, *index, tier)).collect();
        let controls = self.wrap(matches.iter().copied().filter(|index| view.node(*index).kind.is_control()));
        if !controls.is_empty() {
            return innermost(controls);
        }
        let stands_alone = |index: &usize| {
            let control = view.closest(*index, |kind| kind.is_control() && kind != Kind::TextField);
            let is_element = view.node(*index).kind != Kind::Text;
            let is_its_line = |control: usize| view.text(control).lines().any(|line| line == view.text(*index));
            view.node(*index).sight > Sight::Empty && control.is_none_or(|it| is_element || is_its_line(it))
        };
        let texts = innermost(self.wrap(matches.into_iter().filter(stands_alone)));
        // An element is worth more than its only text: it has states and attributes.
        let own_element = |found: &Found| {
            let parent = view.node(found.node).parent.filter(|_| view.node(found.node).kind == Kind::Text);
            parent.filter(|parent| view.children(*parent).count() == 1).unwrap_or(found.node)
        };
        let is_in_tree =
            |it: &&Found| view.closest(it.node, Kind::is_record).is_some_and(|it| view.node(it).is(Widget::TreeItem));
        let has_tree = texts.iter().any(|it| is_in_tree(&it));
        self.wrap(texts.iter().filter(|it| !has_tree || is_in_tree(it)).map(own_element))
    }

    fn named_with_role(&self, wanted: &Wanted, tier: Tier, role: Role) -> Vec<Found> {
        let view = self.view;
        let is_named =
            |index| wanted.labels(view, index, tier) || (!role::is_headed(role) && wanted.reads(view, index, tier));
        let headings: Vec<usize> = if role::is_headed(role) {
            let named =
                self.by_fit(|fit| self.elements(|it| fit(view, it, Role::Heading) && wanted.names(view, it, tier)));
            named.iter().map(|heading| heading.node).collect()
        } else {
            Vec::new()
        };
        let parts = || headings.iter().map(|heading| headed::part_under(view, *heading));
        let found = self.by_fit(|fit| {
            let mut found = self.elements(|index| fit(view, index, role) && is_named(index));
            if role == Role::Section {
                let unlabelled: Vec<Found> = parts().filter(|part| !found.iter().any(|it| it.holds(part))).collect();
                found.extend(unlabelled);
            } else {
                let under = |heading: &usize| headed::named_by(view, *heading, &self.scope, |it| fit(view, it, role));
                found.extend(self.wrap(headings.iter().flat_map(under)));
            }
            innermost(found)
        });
        if found.is_empty() && matches!(role, Role::List | Role::Form | Role::Table) {
            // Often enough these are plain boxes, or are left out while they are empty.
            return Search { scope: self.scope.clone(), ..*self }.named_with_role(wanted, tier, Role::Section);
        }
        found
    }
}

fn first_filled(mut attempts: impl Iterator<Item = Vec<Found>>) -> Vec<Found> {
    attempts.find(|found| !found.is_empty()).unwrap_or_default()
}

fn distinct(indexes: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut indexes: Vec<usize> = indexes.collect();
    indexes.sort_unstable();
    indexes.dedup();
    indexes
}

fn in_document_order(mut found: Vec<Found>) -> Vec<Found> {
    found.sort_by_key(|it| (it.nodes.start, usize::MAX - it.nodes.end));
    found.dedup();
    found
}

fn outermost(found: Vec<Found>) -> Vec<Found> {
    let mut found = in_document_order(found);
    found.dedup_by(|later, kept| kept.holds(later));
    found
}

fn innermost(found: Vec<Found>) -> Vec<Found> {
    let mut found = in_document_order(found);
    found.reverse();
    found.dedup_by(|earlier, kept| earlier.holds(kept));
    found.reverse();
    found
}
