use elenchos_contract::sentence::Sentence;
use elenchos_contract::{Clause, Meaning};
use proptest::prelude::*;
use proptest::sample::{Index, select};

fn cases() -> impl Iterator<Item = (String, &'static str)> {
    let rows = include_str!("../readings.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    rows.map(|row| row.split_once(" => ").unwrap_or((row, row))).map(|(text, read)| (text.replace('⏎', "\n"), read))
}

fn readings(text: &str) -> String {
    let shown = |clause: &Clause| match &clause.meaning {
        Meaning::Note => "note".to_owned(),
        meaning => meaning.reading().unwrap_or_else(|| "?".to_owned()),
    };
    Clause::read(text).iter().map(shown).collect::<Vec<_>>().join(" | ")
}

fn sentences(text: &str) -> Vec<Sentence> {
    Clause::read(text).iter().flat_map(|clause| clause.sentences().to_vec()).collect()
}

fn assert_prints_back(text: &str) {
    for sentence in sentences(text) {
        assert_eq!(sentences(&sentence.to_string()), std::slice::from_ref(&sentence), "{text}  printed as  {sentence}");
    }
}

#[test]
fn each_case_has_its_reading() {
    let wrong = cases().filter(|(text, expected)| readings(text) != *expected);
    let wrong: Vec<_> = wrong.map(|(text, _)| format!("{text} => {}", readings(&text))).collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn each_reading_reads_as_itself() {
    cases().for_each(|(text, _)| assert_prints_back(&text));
}

#[test]
fn an_unknown_word_anywhere_in_a_check_changes_its_reading() {
    for (text, _) in cases().filter(|(_, expected)| expected.starts_with("Verify") && !expected.contains(" | ")) {
        for at in text.match_indices(' ').map(|(at, _)| at).chain([0, text.len()]) {
            let longer = format!("{} blorp {}", &text[..at], &text[at..]);
            assert_ne!(readings(&longer), readings(&text), "{longer}");
        }
    }
}

#[test]
fn a_wrapped_placeholder_is_read_as_on_one_line() {
    assert_eq!(readings("Verify the cart shows {{item\nname}}"), readings("Verify the cart shows {{item name}}"));
}

#[test]
fn wrapping_a_core_sentence_anywhere_keeps_its_reading() {
    for (text, _) in cases().filter(|(text, expected)| text == expected) {
        // At the start of a line, these two are Markdown's own marks.
        for (at, _) in text.match_indices(' ').filter(|(at, _)| !text[at + 1..].starts_with(['>', '*'])) {
            let wrapped = format!("{}\n{}", &text[..at], &text[at + 1..]);
            assert_eq!(readings(&wrapped), text, "{wrapped}");
        }
    }
}

#[test]
fn core_sentences_need_no_full_stops_on_lines_of_their_own() {
    let core: Vec<_> = cases().filter(|(text, expected)| text == expected).map(|(text, _)| text).collect();
    assert_eq!(readings(&core.join("\n")), core.join(" | "));
}

#[test]
fn every_quoted_text_can_be_filled() {
    for mut sentence in cases().flat_map(|(text, _)| sentences(&text)) {
        sentence.fill(&mut |text| *text = "§".into());
        let printed = sentence.to_string();
        let mut quotes = printed.split('"').skip(1).step_by(2);
        assert!(
            printed.starts_with("Press") || quotes.all(|quote| quote == "§" || quote.ends_with(": §")),
            "{printed}"
        );
    }
}

fn core_sentence() -> impl Strategy<Value = String> {
    select(cases().filter(|(text, expected)| text == expected).map(|(text, _)| text).collect::<Vec<_>>())
}

fn word() -> impl Strategy<Value = String> {
    select(cases().flat_map(|(text, _)| text.split(' ').map(str::to_owned).collect::<Vec<_>>()).collect::<Vec<_>>())
}

proptest! {
    // A fixed seed keeps the suite repeatable. Set PROPTEST_CASES to search further.
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_quoted_text_prints_back(text in core_sentence(), inside in "[a-z][ a-zé'\"’.,;:*(){}\\\\]{0,12}") {
        let Some((before, rest)) = text.split_once('"') else { return Ok(()) };
        let after = rest.split_once('"').unwrap().1;
        assert_prints_back(&format!("{before}`{inside}`{after}"));
    }

    #[test]
    fn a_sentence_with_a_word_swapped_prints_back(text in core_sentence(), at: Index, word in word()) {
        let mut words: Vec<&str> = text.split(' ').collect();
        *at.get_mut(&mut words) = &word;
        assert_prints_back(&words.join(" "));
    }

    #[test]
    fn any_input_gives_clauses_that_lie_inside_it(
        parts in prop::collection::vec(prop_oneof![word(), "\\PC{0,3}", "[ \n*{}()\"'“.,:-]{1,3}", Just(" ".into())], 0..30),
    ) {
        for text in [parts.concat(), parts.join(" ")] {
            for clause in Clause::read(&text) {
                prop_assert!((1..=text.chars().count()).contains(&clause.place.line));
            }
        }
    }
}

#[test]
fn the_manual_shows_what_is_read_and_what_is_not() {
    let manual = concat!(
        include_str!("../../../../docs/step-language.md"),
        include_str!("../../../../docs/widgets.md"),
        include_str!("../../../../docs/conditions.md"),
        include_str!("../../../../README.md")
    );
    for (fence, is_read) in [("```steps\n", true), ("```unread\n", false)] {
        let blocks = manual.split(fence).skip(1).map(|rest| rest.split_once("```").unwrap().0);
        let lines: Vec<&str> = blocks.flat_map(str::lines).collect();
        assert!(!lines.is_empty());
        for line in lines {
            assert_eq!(Clause::read(line).iter().all(|clause| clause.meaning.reading().is_some()), is_read, "{line}");
        }
    }
}
