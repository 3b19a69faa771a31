//! What to tell the author of a clause that has no reading.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::memory::Memory;
use super::parse;
use super::parser::{Parser, has_stray_quote};
use super::tokens::{Kind, Token};
use super::words::Word;
use crate::Meaning;

/// Core sentences, each with further words that someone who wants it might use.
const EXAMPLES: &[(&str, &str)] = &[
    ("Go to /settings", "open navigate visit page"),
    ("Reload the page", "refresh"),
    ("Click \"…\"", "tap submit toggle delete remove add open close button link"),
    ("Click \"…\" in the row containing \"…\"", "delete remove edit"),
    ("Type \"…\" into the \"…\" field", "enter fill set add create search input"),
    ("Log in as \"…\" with password \"…\"", "login sign"),
    ("Sort by \"…\"", "order"),
    ("Make POST /api/orders fail with 500", "mock stub simulate intercept"),
    ("Press Enter", "key submit hit"),
    ("Select \"…\" from the \"…\" dropdown", "choose pick option set"),
    ("Check the \"…\" checkbox", "tick toggle mark uncheck"),
    ("Hover over \"…\"", "mouse"),
    ("Scroll to \"…\"", "down bottom"),
    ("Upload \"…\" to the \"…\" field", "attach file"),
    ("Drag \"…\" to \"…\"", "drop move"),
    ("Accept the dialog", "dismiss alert prompt"),
    ("Wait until \"…\" is visible", "load loads loaded appears"),
    ("Wait 2 seconds", "pause sleep"),
    ("Store the value next to \"…\" as total", "save remember read capture"),
    ("Call GET /api/orders and save the response as orders", "post request send"),
    ("Run \"…\"", "command execute"),
    ("Verify \"…\" is visible", "shown displayed appears see message error should"),
    ("Verify \"…\" is not visible", "gone hidden no removed disappears absent"),
    ("Verify the page shows \"…\"", "displays contains text loads"),
    ("Verify the row containing \"…\" shows \"…\"", "card status"),
    ("Verify the \"…\" button is disabled", "enabled checked selected focused"),
    ("Verify the \"…\" field has value \"…\"", "input empty"),
    ("Verify the \"…\" list has 3 items", "count rows table every all number"),
    ("Verify the value next to \"…\" is \"…\"", "total price amount shows"),
    ("Verify \"…\" appears before \"…\"", "order sorted after above below"),
    ("Verify the URL contains \"…\"", "address redirected"),
    ("Verify the title is \"…\"", ""),
    ("Verify there are no console errors", "error"),
    ("Verify the file \"…\" contains \"…\"", "exists"),
];

/// For each word, the examples that it points to.
static BY_WORD: LazyLock<HashMap<String, Vec<usize>>> = LazyLock::new(|| {
    let mut index: HashMap<_, Vec<_>> = HashMap::new();
    for (example, (sentence, also)) in EXAMPLES.iter().enumerate() {
        for word in sentence
            .split(' ')
            .chain(also.split(' '))
            .filter(|word| word.len() > 1 && !["is", "to", "in", "the", "from"].contains(word))
        {
            index.entry(word.to_lowercase()).or_default().push(example);
        }
    }
    index
});

fn verb(sentence: &str) -> &str {
    sentence.split_once(' ').map_or(sentence, |(verb, _)| verb)
}

/// Longer clauses are not searched for the words that spoil them.
const LONGEST_SEARCHED: usize = 24;
const LONGEST_SPOILER: usize = 4;

pub(super) fn unread(reason: Option<String>, tokens: &[Token], memory: &Memory) -> Meaning {
    Meaning::Unread { why: reason.unwrap_or_else(|| why(tokens, memory)), nearest: nearest(tokens) }
}

/// The fewest words in a row without which the clause has a reading.
fn spoiler<'a>(tokens: &'a [Token], memory: &Memory) -> Option<&'a [Token]> {
    let spans = (1..=LONGEST_SPOILER)
        .flat_map(|length| (1..=tokens.len().saturating_sub(length)).rev().map(move |at| at..at + length));
    let mut spans = spans
        .filter(|span| tokens.len() <= LONGEST_SEARCHED && tokens[span.clone()].iter().all(|it| it.kind == Kind::Word));
    let is_read = |rest: &[Token]| parse(&mut Parser::remembering(rest, memory)).is_some();
    spans.find(|span| is_read(&[&tokens[..span.start], &tokens[span.end..]].concat())).map(|span| &tokens[span])
}

fn shown(tokens: &[Token]) -> String {
    let show = |it: &Token| if it.kind == Kind::Quoted { format!("\"{}\"", it.text) } else { it.text.clone() };
    tokens.iter().take(12).map(show).collect::<Vec<_>>().join(" ")
}

fn why(tokens: &[Token], memory: &Memory) -> String {
    let find = |word| (0..tokens.len()).find(|at| Parser::new(&tokens[*at..]).at(word)).map(|at| &tokens[at].text);
    let start = Parser::new(tokens);
    if tokens.iter().any(has_stray_quote) {
        return "a quote in it is not closed".into();
    }
    if start.at_any(&[Word::DoNot, Word::Remark]) {
        return "it may hold a claim or an instruction; write that as a sentence, or put it all in <!-- -->".into();
    }
    let traps = [
        (
            Word::Condition,
            "makes it conditional; only `If <one claim>, <actions>` is read, and a check is never skipped",
        ),
        (Word::Or, "allows alternatives; say which one is expected"),
        (Word::Pronoun, "does not say which element or value is meant; name it"),
    ];
    if let Some(why) = traps.into_iter().find_map(|(word, why)| Some(format!("`{}` {why}", find(word)?))) {
        return why;
    }
    let mut parser = Parser::remembering(tokens, memory);
    parse(&mut parser);
    let has_quote = tokens.iter().any(|it| it.kind == Kind::Quoted);
    match tokens {
        [first, ..] if !start.at_verb() && !start.at(Word::ScopeFirst) && !start.at(Word::Article) => {
            format!(
                "`{}` starts no known action or check; commentary belongs in <!-- -->",
                shown(std::slice::from_ref(first))
            )
        }
        _ if (1..tokens.len()).contains(&parser.understood()) => {
            format!("the part `{}` is not understood", shown(&tokens[parser.understood()..]))
        }
        _ => match spoiler(tokens, memory).filter(|_| has_quote) {
            Some(words) => format!("the part `{}` is not understood", shown(words)),
            None if has_quote => format!("no sentence has the form `{}`", shown(tokens)),
            None => format!(
                "`{}` does not say exactly what is meant; put names and expected text in quotes",
                shown(&tokens[usize::from(start.at_verb())..])
            ),
        },
    }
}

fn nearest(tokens: &[Token]) -> Vec<String> {
    let is_check = Parser::new(tokens).at(Word::Verify);
    let words: Vec<&str> = tokens.iter().filter(|token| !token.is_article).map(|token| &*token.folded).collect();
    let mut ranked: Vec<(usize, &str)> = EXAMPLES.iter().map(|(sentence, _)| (0, *sentence)).collect();
    for example in words.iter().filter_map(|word| BY_WORD.get(*word)).flatten() {
        ranked[*example].0 += 1;
    }
    let first = words.first().copied().unwrap_or_default();
    for examples in ranked.chunk_by_mut(|a, b| verb(a.1) == verb(b.1)) {
        let verb = verb(examples[0].1).to_ascii_lowercase();
        let is_misspelt = first.len().abs_diff(verb.len()) <= 1 && strsim::osa_distance(first, &verb) <= 1;
        if is_misspelt || (is_check && verb == "verify") {
            examples.iter_mut().for_each(|(score, _)| *score += 3);
        }
    }
    // An example fits if it is the same kind of sentence, and has a place for each quote.
    let quotes = tokens.iter().filter(|token| token.kind == Kind::Quoted).count();
    let is_led = |example: usize| BY_WORD.get(first).is_some_and(|examples| examples.contains(&example));
    let is_claim = is_check || !Parser::new(tokens).at_verb();
    let fits = |example: usize, score: usize, sentence: &str| {
        let is_of_its_kind = if verb(sentence) == "Verify" {
            is_claim && score > if is_check { 4 } else { 0 }
        } else {
            !is_check && (is_led(example) || score >= 3)
        };
        is_of_its_kind && (quotes == 0 || quotes == sentence.matches('…').count())
    };
    let mut ranked: Vec<_> = ranked
        .into_iter()
        .enumerate()
        .filter(|(example, (score, it))| fits(*example, *score, it))
        .map(|(_, it)| it)
        .collect();
    ranked.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
    let with_their_quotes = |(_, sentence): (usize, &str)| {
        let mut quotes = tokens.iter().filter(|token| token.kind == Kind::Quoted && !token.text.contains('"'));
        let fill = |part: &str| match part.strip_suffix('…') {
            Some(before) => format!("{before}{}", quotes.next().map_or("…", |token| &token.text)),
            None => part.to_owned(),
        };
        sentence.split_inclusive('…').map(fill).collect()
    };
    ranked.into_iter().take(2).map(with_their_quotes).collect()
}

#[cfg(test)]
mod tests {
    use crate::{Clause, Meaning};

    #[test]
    fn every_suggestion_has_a_reading() {
        for (sentence, _) in super::EXAMPLES {
            assert!(Clause::read(sentence).iter().all(|clause| clause.meaning.reading().is_some()), "{sentence}");
        }
    }

    #[test]
    fn suggestions_carry_the_authors_own_quotes() {
        let Meaning::Unread { nearest, .. } = &Clause::read("Clikc \"Save\"")[0].meaning else { panic!("was read") };
        assert_eq!(nearest[0], "Click \"Save\"");
    }
}
