//! Whether an element goes by a name, in the tiers of the step language.

use elenchos_contract::matching::{fold, fold_case};

use crate::view::{Kind, View, words_of};

/// Text longer than this is not a name.
const LONGEST_NAME: usize = 400;

/// `t` is what is left of `don't`.
const DENIALS: &[&str] = &["no", "not", "never", "non", "cannot", "t", "failed", "without"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tier {
    Equal,
    /// Equal but for case, decorative symbols and a trailing count.
    Plain,
    /// A field's label starts with it, and goes on with an explanation in brackets.
    Lead,
    /// Every word occurs in the name, id or test id.
    Words,
}

/// A name from a sentence, prepared for comparing.
pub struct Wanted {
    pub text: String,
    caseless: String,
    words: Vec<String>,
    is_quoted: bool,
}

impl Wanted {
    pub fn new(name: &str, is_quoted: bool) -> Self {
        let text = fold(name);
        Self { caseless: fold_case(&text), words: words_of(&text), text, is_quoted }
    }

    pub fn tiers(&self) -> &'static [Tier] {
        const ALL: &[Tier] = &[Tier::Equal, Tier::Plain, Tier::Lead, Tier::Words];
        if self.is_quoted { &ALL[..3] } else { ALL }
    }

    pub fn is(&self, name: &str, tier: Tier) -> bool {
        if name.is_empty() || name.len() > LONGEST_NAME.max(self.text.len()) {
            return false;
        }
        match tier {
            Tier::Equal => name.len() == self.text.len() && name.replace('\n', " ") == self.text,
            Tier::Plain => {
                let name = fold_case(name).replace('\n', " ");
                // Symbols that the sentence spells out may be missing, but not different: `+ 1` is not `- 1`.
                let agrees = name.contains(&self.caseless) || self.caseless.contains(&name);
                let core = undecorated(&self.caseless);
                agrees && (name == self.caseless || (!core.is_empty() && undecorated(without_suffix(&name)) == core))
            }
            Tier::Lead => {
                name.trim_end_matches([' ', '*', ':']).ends_with(')')
                    && name.split_once(" (").is_some_and(|(lead, _)| self.is(lead, Tier::Plain))
            }
            Tier::Words => {
                let words = words_of(name);
                if self.caseless == "logout" {
                    return ["logout", "signout", "logoff"].iter().any(|it| words.concat().starts_with(it));
                }
                // `Payment not complete` has every word of `Payment complete`.
                let is_denied = words.iter().any(|word| DENIALS.contains(&word.as_str()) && !self.words.contains(word));
                !self.words.is_empty() && !is_denied && self.words.iter().all(|word| words.contains(word))
            }
        }
    }

    /// By the names that markup gives the element.
    pub fn labels(&self, view: &View, index: usize, tier: Tier) -> bool {
        let node = view.node(index);
        if tier == Tier::Lead && !node.kind.is_field() {
            return false;
        }
        // What a heading or an alert says matters, not what its code calls it.
        let is_a_message = matches!(node.kind, Kind::Heading | Kind::Alert) && self.words.len() > 1;
        let identifiers = [&node.id, &node.test_id, &node.field_name]
            .into_iter()
            .flatten()
            .filter(|_| tier == Tier::Words && !is_a_message);
        node.names.iter().chain(&node.placeholder).chain(identifiers).any(|name| self.is(name, tier))
    }

    /// By its own visible text.
    pub fn reads(&self, view: &View, index: usize, tier: Tier) -> bool {
        let node = view.node(index);
        let nodes = view.subtree(index);
        let is_titled = node.kind.is_control() || matches!(node.kind, Kind::Heading | Kind::Label);
        let shows_value = node.kind == Kind::TextField || (node.kind.is_field() && node.tag == "select");
        if shows_value || tier == Tier::Lead || (tier == Tier::Words && !is_titled) {
            return false;
        }
        view.spellings(&nodes).any(|text| self.is(text, tier))
            || (tier == Tier::Plain
                && is_titled
                && text_before_badge(view, index).is_some_and(|text| self.is(text, tier)))
    }

    pub fn names(&self, view: &View, index: usize, tier: Tier) -> bool {
        self.labels(view, index, tier) || self.reads(view, index, tier)
    }

    /// From 0 to 1, for suggesting what may have been meant.
    pub fn likeness(&self, name: &str) -> f64 {
        let name = fold_case(name);
        let overlaps = !name.is_empty() && (name.contains(&self.caseless) || self.caseless.contains(&name));
        f64::from(overlaps) / 2.0
            + if name.len() > LONGEST_NAME { 0.0 } else { strsim::jaro(&name, &self.caseless) / 2.0 }
    }
}

/// `Inbox`, where a badge or a count follows it in an element of its own. In plain text, `Page 2` is another name than `Page`.
fn text_before_badge(view: &View, index: usize) -> Option<&str> {
    if let Some(badge) =
        view.subtree(index).skip(1).find(|it| view.node(*it).boxed && !view.text_in(&(index..*it)).is_empty())
    {
        return Some(view.text_in(&(index..badge)));
    }
    let last = view.of_kind(view.subtree(index), Kind::Text).next_back()?;
    let is_count = view.text(last).trim_end_matches('+').parse::<u32>().is_ok();
    (is_count && view.node(last).parent != Some(index)).then(|| view.text_in(&(index..last)))
}

fn without_suffix(name: &str) -> &str {
    let is_suffix =
        |inside: &str| inside.trim_end_matches('+').parse::<u32>().is_ok() || matches!(inside, "required" | "optional");
    let name = name.trim_end_matches([' ', '*', ':']);
    let opening = name.strip_suffix([')', ']']).and_then(|rest| rest.rsplit_once(['(', '[']));
    opening.filter(|(_, inside)| is_suffix(inside)).map_or(name, |(rest, _)| rest)
}

/// Drops symbols from both ends, but none that is part of a word or an amount, as in `C++`, `-5` and `50%`.
fn undecorated(name: &str) -> &str {
    let is_meaningful =
        |it: char| it.is_alphanumeric() || matches!(it, '$' | '¢'..='¥' | '\u{20a0}'..='\u{20cf}' | '%');
    let (Some(first), Some(last)) = (name.find(is_meaningful), name.rfind(is_meaningful)) else { return "" };
    let is_signed = name[..first].ends_with(['-', '+']) && !name[first..].starts_with(char::is_alphabetic);
    let after = name[last..].chars().next().map_or(last, |it| last + it.len_utf8());
    let end = name.len() - name[after..].trim_start_matches(['+', '#']).len();
    &name[first - usize::from(is_signed)..end]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_second_tier_ignores_decoration_and_nothing_else() {
        let same = [
            ("Add task", "+ Add Task"),
            ("Email", "Email *"),
            ("Cart", "🛒 Cart (2)"),
            ("Name", "Name (required):"),
            ("Next →", "Next"),
        ];
        let different = [
            ("Cart (2)", "Cart (3)"),
            ("Page", "Page 2"),
            ("C", "C++"),
            ("5", "-5"),
            ("+", "-"),
            ("+ Guest", "- Guest"),
            ("Print", "Print preview"),
        ];
        for (wanted, name) in same {
            assert!(Wanted::new(wanted, true).is(name, Tier::Plain), "{wanted} and {name}");
        }
        for (wanted, name) in different {
            assert!(!Wanted::new(wanted, true).is(name, Tier::Plain), "{wanted} and {name}");
        }
    }

    #[test]
    fn the_third_tier_wants_whole_words() {
        assert!(Wanted::new("promo code", false).is("checkout-promoCode", Tier::Words));
        assert!(!Wanted::new("total", false).is("Subtotal", Tier::Words));
    }
}
