use super::merge::says_the_same;
use super::{by_rules as use_cases, rules};
use crate::graph::{Body, Cid, Document, Node, UseCase};

fn document(text: &str) -> Document {
    Document::new("the-page".into(), Cid::of(text), text.into())
}

fn use_case(node: &Node) -> &UseCase {
    let Body::Usecase(use_case) = &node.body else { panic!("{node:?}") };
    use_case
}

/// A line for each use-case, and one for each of its promises.
fn outline(text: &str) -> String {
    let mut lines = Vec::new();
    for node in use_cases(&document(text)) {
        lines.push(node.title().to_owned());
        for hint in &use_case(&node).criteria {
            assert!(text.contains(&hint.citation.quote));
            let name = hint.scenario.as_ref().map(|name| format!("[{name}] ")).unwrap_or_default();
            lines.push(format!("- {name}{}", [&hint.steps[..], std::slice::from_ref(&hint.text)].concat().join(" > ")));
        }
    }
    lines.join("\n")
}

#[test]
fn a_page_gives_its_promises_and_nothing_else() {
    let page = "---\ntitle: It must not count\n---\n# Shop\n\n| Author | Date |\n|---|---|\n| Team | today |\n\n\
        The key words MUST and SHALL are as in RFC 2119.\n\n## 1. Cart\n\nIt is nice. The cart **must** show\n\
        a total, e.g. \"3. Tea\". Must it sing?\n\n```\n# Code\nIt must not count.\n```\n<!--\nNor must this.\n-->\n\
        The form must:\n- keep the name\n- trim it\n\nOther things:\n- it beeps\n\n### Acceptance criteria\n\n\
        1. Tea is listed\n2. Given a cart, when I empty it, then it says \"Empty\"\n\n## Prices\n\n\
        | Plan | Price |\n|--|--|\n| Pro | 9 |\n\n| When | Expected result |\n|--|--|\n| Click Buy | It says a \\| b |\n\n\
        ## Out of scope\n\n### Gifts\nGifts must wait.\n";
    let expected = "Cart\n- It is nice.\n- The cart must show a total, e.g. \"3. Tea\".\n- The form must keep the name\n\
        - The form must trim it\n- it beeps\n- Tea is listed\n- a cart > I empty it > it says \"Empty\"\nPrices\n\
        - Plan: Pro; Price: 9\n- Click Buy > It says a | b";
    assert_eq!(outline(page), expected);
}

/// Each quote that is set aside, after its reason.
fn asides(text: &str) -> Vec<String> {
    let asides = rules::extract(&document(text), &Default::default()).asides;
    asides.iter().map(|it| format!("{:?}: {}", it.reason, it.citation.quote)).collect()
}

#[test]
fn what_is_no_promise_is_set_aside_with_its_reason() {
    let page = "# Loans\n\n## Background\nReaders queue at the desk.\n\n## Success metrics\n| Metric | Target |\n|-|-|\n\
        | Renewals | 40% |\n\n## Renewing\nA loan lasts 21 days. ~~It costs $1.~~ The last copy cannot be renewed. Is there a fee?\n\n\
        ## Roadmap\nA pilot in May.\n\n### Holds\nAcceptance criteria:\n- A hold never expires\n- ~~Holds are shared~~ (dropped)\n\n\
        ## Not in this release\nFines must wait.\n";
    let promised =
        "Renewing\n- A loan lasts 21 days.\n- The last copy cannot be renewed.\nHolds\n- A hold never expires";
    assert_eq!(outline(page), promised);
    let expected = [
        "Background: Readers queue at the desk.",
        "Metric: | Renewals | 40% |",
        "Struck: ~~It costs $1.~~",
        "OpenQuestion: Is there a fee?",
        "Plan: A pilot in May.",
        "Struck: ~~Holds are shared~~ (dropped)",
        "OutOfScope: Fines must wait.",
    ];
    assert_eq!(asides(page), expected);
}

#[test]
fn a_heading_with_nothing_under_it_and_a_decision_are_promises() {
    let page =
        "## Cards\n### A lost card is blocked\n### Fees\n\n## Open questions\nIs it free? Decided: it costs $2.\n";
    assert_eq!(outline(page), "Cards\n- A lost card is blocked\nOpen questions\n- Decided: it costs $2.");
}

#[test]
fn a_table_of_permissions_promises_each_case() {
    let page = "## Who may\n| Action | Clerk | Guest |\n|-|-|-|\n| Lend a book | Yes (not to herself) | No |\n| Search | ✅ | ✅ |\n";
    let expected = "Who may\n- Clerk can lend a book (not to herself)\n- Guest cannot lend a book\n- Clerk can search\n\
        - Guest can search";
    assert_eq!(outline(page), expected);
}

#[test]
fn a_fence_that_is_never_closed_hides_only_its_own_lines() {
    let page = "## Export\nThe file begins with this line:\n```csv\nid,title\n\n## Fines\nA fine is at most $5.\n";
    assert_eq!(outline(page), "Export\n- The file begins with this line\nFines\n- A fine is at most $5.");
    assert_eq!(asides(page), ["Code: ```csv\nid,title"]);
}

#[test]
fn gherkin_is_read_in_other_languages() {
    let german = "Funktionalität: Leihe\n  Grundlage:\n    Angenommen ich bin Gast\n\n  Szenariogrundriss: Zählen\n    \
        Wenn ich <n> leihe\n    Dann sehe ich <n>\n    Und keine Gebühr\n\n    Beispiele:\n      | n |\n      | 2 |\n";
    let expected = "Leihe\n- [Zählen (2)] ich bin Gast > ich 2 leihe > sehe ich 2\n\
        - [Zählen (2)] ich bin Gast > ich 2 leihe > keine Gebühr";
    for text in [german.to_owned(), format!("# language: de\n{german}"), format!("# Seite\n```gherkin\n{german}```\n")]
    {
        assert_eq!(outline(&text), expected, "{text}");
    }
    let japanese = "# language: ja\n機能: 貸出\n  シナリオ: 延長\n    もし 延長する\n    ならば 期限が見える";
    assert_eq!(outline(japanese), "貸出\n- [延長] 延長する > 期限が見える");
}

#[test]
fn each_story_of_a_section_is_a_use_case() {
    let page = "## Stories\nAs a reader, I want to renew a loan so that I keep the book.\n\n**Acceptance criteria**\n\
        - The date moves\n\nAs an admin I can ban a reader.\n- [ ] They are told\n";
    assert_eq!(outline(page), "Renew a loan\n- The date moves\nBan a reader\n- They are told");
    let nodes = use_cases(&document(page));
    assert_eq!((&*use_case(&nodes[0]).actors[0], &*use_case(&nodes[0]).value), ("reader", "I keep the book"));
}

#[test]
fn plain_text_has_headings_too() {
    let text = "It shall start.\n\nSearch\n======\nIt must find.\n\n2.1 Export\n\nWhen asked, it shall export.\n";
    assert_eq!(
        outline(text),
        "The page\n- It shall start.\nSearch\n- It must find.\nExport\n- When asked, it shall export."
    );
}

#[test]
fn gherkin_keeps_its_steps_and_expands_its_outlines() {
    let feature = "# a comment that must not count\nFeature: Cart\n  Background:\n    Given I open /\n\n  @tag\n  \
        Scenario: Add\n    When I add tea\n    And I wait\n    Then I see tea\n    But no milk\n\n  \
        Scenario Outline: Count\n    When I add <n>\n    Then I see <n>\n    Examples:\n      | n |\n      | 1 |\n      | 2 |\n";
    let expected = "Cart\n- [Add] I open / > I add tea > I wait > I see tea\n- [Add] I open / > I add tea > I wait > no milk\n\
        - [Count (1)] I open / > I add 1 > I see 1\n- [Count (2)] I open / > I add 2 > I see 2";
    assert_eq!(outline(feature), expected);
    assert_eq!(outline(&format!("# Page\n```gherkin\n{feature}```\n")), expected);

    let upheld = |from: &str, to: &str| {
        let (nodes, edited) = (use_cases(&document(feature)), document(&feature.replace(from, to)));
        use_case(&nodes[0]).criteria.iter().map(|hint| edited.upholds(&hint.citation)).collect::<Vec<_>>()
    };
    assert_eq!(upheld("| 2 |", "| 3 |"), [true, true, true, false]);
    assert_eq!(upheld("open /", "open /shop"), [false; 4]);
}

#[test]
fn a_star_is_a_step_only_among_steps() {
    let feature = "Feature: A\n  Scenario: B\n    * I open /\n    * I pay\n    Then I see y\n    * I see z\n";
    assert_eq!(outline(feature), "A\n- [B] I open / > I pay > I see y\n- [B] I open / > I pay > I see z");
    assert_eq!(outline("## A\nGiven x\nThen y\n\n* a remark\n"), "A\n- x > y\n- a remark");
}

#[test]
fn headings_are_read_as_people_write_them() {
    for heading in ["##\u{a0}Out\u{a0}of scope", "## 🚫 Out of scope (v1)", "## Non-goals for this release"] {
        assert_eq!(outline(&format!("## A\nIt must ring.\n\n{heading}\nIt must fly.\n")), "A\n- It must ring.");
    }
    assert_eq!(outline("## Out of scope requests\nThey must fail."), "Out of scope requests\n- They must fail.");
}

#[test]
fn an_item_goes_stale_with_the_sentence_that_leads_to_it() {
    let first = &use_cases(&document("# A\nIt must:\n- ring\n"))[0];
    assert!(!document("# A\nIt must not:\n- ring\n").upholds(&use_case(first).criteria[0].citation));
    assert!(says_the_same(first, &use_cases(&document("Status: draft\n\n# A\n\nIt\nmust:\n1. ring\n"))[0]));
}

#[test]
fn no_mix_of_marks_panics() {
    let pieces = [
        "\n",
        "\n",
        "\n\n",
        " ",
        "# ",
        "- ",
        "|",
        "---",
        "```",
        "gherkin",
        "\"\"\"",
        "é",
        "。",
        ". ",
        ":",
        "Given ",
        "Then ",
        "Feature: ",
        "Scenario: ",
        "Examples:",
        "it must ",
        "As a b I want c",
        "> ",
        "<!--",
        "-->",
        "[x] ",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        outline(&(0..24).filter_map(|_| random.choice(pieces)).collect::<String>());
    }
}
