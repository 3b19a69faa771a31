//! Patterns over the tokens of a clause, and templates that are filled with what they caught.
//!
//! A pattern is a row of elements with spaces between them. `open|go_to` is one of those phrases, in which `the` stands
//! for any article or none, `the!` for one that must be there, and `@Verify` for the phrases of that [`Word`]. `[…]` may be left out, `(…)` is caught, and
//! `<…>` is a [`Slot`], which is always caught. In a template, `$1` is the first thing caught.

use super::keys;
use super::names::{bare, is_noun, joined, name_length, split_role};
use super::parser::{Parser, has_stray_quote, whole_number};
use super::quantities::{address, is_figure};
use super::tables::ROLES;
use super::tokenizer::tokenize;
use super::tokens::{Kind, Token};
use super::words::{CLAIM_VERBS, Word};
use crate::placeholders;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
enum Slot {
    /// Anything, or nothing.
    #[strum(serialize = "…")]
    Rest,
    /// Anything.
    Some,
    /// Anything without a pronoun.
    Named,
    /// A quote or a placeholder.
    Quote,
    /// A quote, or a word that can only be a value.
    Value,
    /// That, or words with capitals.
    Text,
    Number,
    Address,
    /// A quote, or words that could be a name.
    Name,
    /// A name in a path through menus, which is no instruction itself.
    Entry,
    /// One or two words for what kind of thing something is, such as `recipe`.
    Noun,
    /// Such words as are known to be nouns. Beside a quote, any other word could claim something of it.
    Thing,
    /// Words with capitals that are no key.
    Label,
    /// Words without quotes that could name a part of an application, such as `help center`.
    Part,
    /// A capital and then plain words, as a label before a value is written: `Total due this month`.
    Caption,
    /// One word that is not English, such as `standard_user` or `testUser`.
    Coined,
    Json,
    Role,
    /// Words in lower case that are typed as they stand, such as `admin`.
    Typed,
    /// One word of code, such as the name of a field.
    Key,
}

#[derive(Debug)]
enum Test {
    Phrases(Vec<Vec<&'static str>>),
    Slot(Slot),
}

#[derive(Debug)]
struct Element {
    test: Test,
    is_optional: bool,
    is_caught: bool,
}

#[derive(Debug)]
pub(super) struct Pattern(Vec<Element>);

pub(super) type Caught<'a> = Vec<&'a [Token]>;

impl Pattern {
    pub(super) fn parse(written: &'static str) -> Option<Self> {
        written.split_whitespace().map(Element::parse).collect::<Option<_>>().map(Self)
    }

    /// Words of which every clause that fits holds one.
    pub(super) fn keywords(&self) -> Option<Vec<&'static str>> {
        let of = |element: &Element| match &element.test {
            Test::Phrases(phrases) if !element.is_optional => phrases
                .iter()
                .map(|words| {
                    words.iter().copied().filter(|it| !matches!(*it, "the" | "the!")).max_by_key(|it| it.len())
                })
                .collect(),
            _ => None,
        };
        self.0.iter().filter_map(of).max_by_key(|words: &Vec<&str>| words.iter().map(|it| it.len()).min())
    }

    /// Every way in which the whole clause fits. A slot takes no words that an optional element can, so that
    /// `<name> [page]` does not find the name "Billing page".
    pub(super) fn fits<'a>(&self, clause: &'a [Token]) -> Vec<Caught<'a>> {
        let mut found = Vec::new();
        fit(&self.0, clause, 0, &mut Fit::default(), &mut found);
        let most = found.iter().map(|it| it.optional_words).max();
        found.into_iter().filter(|it| Some(it.optional_words) == most).map(|it| it.caught).collect()
    }
}

#[derive(Clone, Default)]
struct Fit<'a> {
    caught: Caught<'a>,
    optional_words: usize,
}

fn fit<'a>(elements: &[Element], clause: &'a [Token], at: usize, so_far: &mut Fit<'a>, found: &mut Vec<Fit<'a>>) {
    let Some((element, later)) = elements.split_first() else {
        return found.extend((at == clause.len()).then(|| so_far.clone()));
    };
    let rest = &clause[at..];
    let mut lengths: Vec<usize> = match &element.test {
        Test::Phrases(phrases) => {
            // An article belongs to the phrase that can take it.
            let follows_article = clause[..at].last().is_some_and(|last| last.is_article);
            phrases
                .iter()
                .filter(|words| !(follows_article && words[0] == "the"))
                .filter_map(|words| phrase_length(words, rest))
                .collect()
        }
        Test::Slot(slot) => {
            (0..=rest.len().min(slot.longest())).filter(|length| slot.takes(&rest[..*length], clause)).collect()
        }
    };
    lengths.extend(element.is_optional.then_some(0));
    lengths.sort_unstable();
    lengths.dedup();
    for length in lengths {
        let optional_words = if element.is_optional && !element.is_caught { length } else { 0 };
        so_far.caught.extend(element.is_caught.then_some(&rest[..length]));
        so_far.optional_words += optional_words;
        fit(later, clause, at + length, so_far, found);
        so_far.optional_words -= optional_words;
        so_far.caught.pop_if(|_| element.is_caught);
    }
}

fn phrase_length(words: &[&str], tokens: &[Token]) -> Option<usize> {
    words.iter().try_fold(0, |at, word| match tokens.get(at) {
        next if *word == "the" => Some(at + usize::from(next.is_some_and(|it| it.is_article))),
        next if *word == "the!" => next?.is_article.then_some(at + 1),
        next => (next?.folded == *word).then_some(at + 1),
    })
}

impl Element {
    fn parse(written: &'static str) -> Option<Self> {
        let inside = |text: &'static str, open, close| text.strip_prefix(open).and_then(|it| it.strip_suffix(close));
        let optional = inside(written, '[', ']');
        let caught = inside(optional.unwrap_or(written), '(', ')');
        let written = caught.or(optional).unwrap_or(written);
        let test = match inside(written, '<', '>') {
            Some(slot) => Test::Slot(slot.parse().ok()?),
            None => Test::Phrases(written.split('|').map(phrases).collect::<Option<Vec<_>>>()?.concat()),
        };
        Some(Self {
            is_optional: optional.is_some(),
            is_caught: caught.is_some() || matches!(test, Test::Slot(_)),
            test,
        })
    }
}

fn phrases(written: &'static str) -> Option<Vec<Vec<&'static str>>> {
    let Some(name) = written.strip_prefix('@') else { return Some(vec![written.split('_').collect()]) };
    Some(Word::named(name)?.phrases().split('|').map(|phrase| phrase.split(' ').collect()).collect())
}

impl Slot {
    fn longest(self) -> usize {
        match self {
            Self::Rest | Self::Some | Self::Named => usize::MAX,
            Self::Name | Self::Entry | Self::Text | Self::Label | Self::Caption => 5,
            Self::Role | Self::Typed | Self::Part => 3,
            Self::Noun | Self::Thing => 2,
            Self::Quote | Self::Value | Self::Number | Self::Address | Self::Key | Self::Coined | Self::Json => 1,
        }
    }

    fn takes(self, tokens: &[Token], clause: &[Token]) -> bool {
        let [first, ..] = tokens else { return self == Self::Rest };
        let p = &mut Parser::new(tokens);
        let is_alone = tokens.len() == 1;
        let is_quote = is_alone && (first.kind == Kind::Quoted || placeholders::is_one(&first.text));
        let is_word = is_alone && first.kind == Kind::Word && !has_stray_quote(first);
        let is_value = || is_quote || (is_word && (is_figure(&first.text) || first.text.contains('@')));
        let is_name = || {
            name_length(tokens) == tokens.len()
                && bare(tokens).is_some()
                && (first.is_capitalised() || Parser::new(tokens).at(Word::Compound) || !Word::Unnamed.has(&first.text))
        };
        let is_plain =
            || is_name() && tokens.iter().all(|it| it.text.chars().all(|c| c.is_lowercase() || "-_".contains(c)));
        match self {
            Self::Rest | Self::Some => true,
            Self::Named => !p.holds(Word::Pronoun),
            Self::Quote => is_quote,
            Self::Value => is_value(),
            Self::Text => {
                is_value() || (is_name() && tokens.iter().all(Token::is_capitalised) && split_role(tokens).is_none())
            }
            Self::Number => whole_number(p).is_some() || (is_word && placeholders::is_one(&first.text)),
            Self::Address => address(p).is_some(),
            Self::Name => is_quote || is_name(),
            Self::Entry => {
                let is_instruction =
                    p.at(Word::Point) || (p.at_verb() && !tokens.last().is_some_and(Token::is_capitalised));
                let is_address = first.text.starts_with('/');
                !is_address && (is_quote || (is_name() && !is_instruction && !p.holds(Word::DeveloperTools)))
            }
            Self::Noun => is_noun(tokens),
            Self::Thing => tokens.iter().all(|it| Word::Thing.has(&it.text) && !it.is_capitalised()),
            Self::Label => !is_value() && Self::Text.takes(tokens, clause) && keys::parse(&joined(tokens)).is_none(),
            Self::Part => {
                is_name()
                    && split_role(tokens).is_none()
                    && !tokens.last().is_some_and(|it| Word::Whole.has(&it.text))
                    && !tokens.iter().any(|it| Word::Unseen.has(&it.text) && !Word::Thing.has(&it.text))
            }
            Self::Caption => {
                let is_plain = |it: &Token| it.kind == Kind::Word && it.text.chars().all(char::is_alphabetic);
                let is_joint =
                    |it: &Token| [Word::In, Word::And, Word::Or, Word::Upon].iter().any(|word| word.has(&it.text));
                let has_role = (0..tokens.len()).any(|at| split_role(&tokens[..=at]).is_some());
                first.is_title_case()
                    && tokens.iter().all(|it| is_plain(it) && !is_joint(it) && !it.is_article)
                    && !(has_role || Word::Unseen.has(&first.text) || CLAIM_VERBS.iter().any(|verb| p.holds(*verb)))
            }
            Self::Coined => {
                is_word
                    && (first.text.contains('_')
                        || (!first.is_capitalised() && first.text.contains(char::is_uppercase)))
            }
            Self::Json => first.kind == Kind::Json,
            Self::Role => p.whole(|p| p.choose(ROLES)).is_some(),
            // In `Enter city in the City field` the word describes what to type.
            Self::Typed => {
                let is_repeated = |word: &Token| {
                    clause.iter().filter(|it| it.text.to_lowercase().split(' ').any(|it| it == word.folded)).count() > 1
                };
                is_plain() && !tokens.iter().any(|it| Word::Describing.has(&it.text) || is_repeated(it))
            }
            Self::Key => {
                !first.is_article
                    && first.text.chars().all(|c| c.is_alphanumeric() || "._-[]".contains(c))
                    && (first.kind == Kind::Quoted || is_name())
            }
        }
    }
}

#[derive(Debug)]
pub(super) struct Template(Vec<Token>);

impl Template {
    pub(super) fn parse(written: &str) -> Self {
        Self(tokenize(written))
    }

    /// What is caught stays as it is, unless the template makes it part of a quote or a word.
    pub(super) fn fill(&self, caught: &Caught) -> Vec<Token> {
        let part = |digit: &str| digit.parse::<usize>().ok().and_then(|it| caught.get(it.checked_sub(1)?)).copied();
        let mut filled = Vec::new();
        for token in &self.0 {
            if let Some(whole) = token.text.strip_prefix('$').and_then(part).filter(|_| token.kind == Kind::Word) {
                filled.extend_from_slice(whole);
                continue;
            }
            let mut pieces = token.text.split('$');
            let mut text = pieces.next().unwrap_or_default().to_owned();
            for (digit, after) in pieces.filter_map(|piece| piece.split_at_checked(1)) {
                text += &(joined(part(digit).unwrap_or_default()) + after);
            }
            filled.push(Token::new(token.kind, &text, token.span.clone()));
        }
        filled
    }
}
