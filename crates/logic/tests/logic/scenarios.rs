//! Which situations are findings, and how the search ends.

use elenchos_logic::{
    Exhausted, Failure, Input, Limits, MOST_SCENARIOS, Report, ScenarioSearch, Situations, Source, Status, check_in,
};

const INVITE: &str = "RULE admins:|WHEN u admin|THEN u invites|RULE guests:|WHEN u guest|THEN NOT u invites";

fn search_within(program: &str, limits: &Limits) -> Result<Report, Failure> {
    let files = |_: &str| Err("there is no such file".to_owned());
    let program = Source::new("main.vrf", program.replace('|', "\n"));
    check_in(Situations::All, Input { program, files: &files, bindings: Vec::new(), data: Vec::new() }, limits)
}

#[track_caller]
pub fn search(program: &str) -> Report {
    search_within(program, &Limits::default()).unwrap_or_else(|why| panic!("{program}\n{why:?}"))
}

/// Each as `conditions: labels`.
#[track_caller]
fn findings(program: &str) -> Vec<String> {
    let scenarios = search(program).scenarios.unwrap();
    assert_eq!(scenarios.search, ScenarioSearch::Complete, "{program}");
    let texts = scenarios.findings.iter().map(|it| {
        let labels: Vec<&str> = it.rules.iter().map(|rule| &*rule.label).collect();
        format!("{}: {}", it.situation.join(", "), labels.join(", "))
    });
    texts.collect()
}

#[test]
fn each_program_has_just_its_findings() {
    let both = "u admin, u guest: admins, guests";
    #[rustfmt::skip]
    let table: &[(&str, &[&str])] = &[
        (INVITE, &[both]),
        (&INVITE.replace("RULE", "PREMISE"), &[both]),
        (&format!("{INVITE}|FACT u admin"), &["u guest: admins, guests, u admin"]),
        (&format!("{INVITE}|RULE owners:|WHEN u owner|THEN u admin"), &["u guest, u owner: admins, guests, owners"]),
        (&format!("{INVITE}|RULE owners:|WHEN u owner|THEN u admin|PREMISE p:|EXCLUSIVE|u owner|u guest"), &[both]),
        (&format!("{INVITE}|RULE owners:|WHEN u owner|THEN u admin|NOT u owner"), &[both]),
        (&format!("{INVITE}|RULE p:|WHEN u bot|THEN NOT u admin"), &[both]),
        (&format!("{INVITE}|RULE p:|WHEN u invites|THEN u admin"), &[both]),
        (&format!("{INVITE}|UNLESS u trusted"), &["u admin, u guest, NOT u trusted: admins, guests"]),
        (&format!("{INVITE}|RULE vips:|WHEN u vip|THEN u invites|PREFERS vips OVER guests"), &["u admin, u guest, NOT u vip: admins, guests"]),
        // What the facts, the premises or the rules exclude.
        (&format!("{INVITE}|NOT u guest"), &[]),
        (&format!("{INVITE}|PREMISE p:|EXCLUSIVE|u admin|u guest"), &[]),
        (&format!("{INVITE}|PREMISE p:|WHEN u guest|THEN NOT u admin"), &[]),
        (&format!("{INVITE}|RULE p:|WHEN u guest|THEN u new|RULE q:|WHEN u new|THEN NOT u admin"), &[]),
        (&format!("{INVITE}|UNLESS u admin"), &[]),
        (&format!("{INVITE}|PREFERS admins OVER guests"), &[]),
        ("RULE r:|WHEN a on|THEN b on|RULE s:|WHEN NOT b on|THEN c on", &[]),
        ("FACT a on|RULE r:|WHEN b on|THEN NOT a on|RULE s:|WHEN a on|THEN c on", &[]),
        // Clashes with a claim, through a list, and in every case of a choice.
        ("FACT c on|RULE r:|WHEN a on|THEN NOT c on", &["a on: c on, r"]),
        ("RULE r:|WHEN a on|THEN x red|RULE s:|WHEN b on|THEN x blue|PREMISE p:|ONEOF|x red|x blue", &["a on, b on: r, s, p"]),
        ("PREMISE p:|WHEN a on|THEN x on|OR y on|RULE r:|WHEN b on|THEN NOT x on|AND NOT y on", &["a on, b on: p, r"]),
        ("SET s|a|b|RULE r FOR EACH x IN s:|WHEN x on|THEN x lit|RULE t:|WHEN c on|THEN NOT b lit", &["b on, c on: r, t"]),
        // Numbers.
        ("RULE r:|WHEN n > 2|THEN a on|RULE s:|WHEN n < 3|THEN NOT a on", &[]),
        ("RULE r:|WHEN n >= 2|THEN a on|RULE s:|WHEN NOT n > 2|THEN NOT a on", &["n = 2: r, s"]),
        ("RULE r:|WHEN n < 9|THEN a on|RULE s:|WHEN n > 2|THEN NOT a on", &["n > 2, n < 9: r, s"]),
        ("RULE r:|WHEN n > 2|THEN a on|RULE s:|WHEN n > 5|THEN NOT a on", &["n > 5: r, s"]),
        ("RULE r:|WHEN a on|THEN n <= 2|RULE s:|WHEN b on|THEN n = 5|RULE t:|WHEN n > 9|THEN c on", &["a on, b on: r, s"]),
        ("RULE r:|WHEN a on|THEN n <= 2|RULE s:|WHEN a on|AND n >= 2|THEN NOT c on|RULE t:|WHEN b on|THEN c on", &["a on, n >= 2, b on: s, t"]),
    ];
    for (program, expected) in table {
        assert_eq!(findings(program), *expected, "{program}");
        assert_eq!(search(program).status == Status::Conflict, !expected.is_empty(), "{program}");
    }
}

#[test]
fn a_search_that_is_cut_short_or_not_begun_says_so() {
    let pair = |n| format!("RULE r{n}:|WHEN a{n} on|THEN x{n} on|RULE s{n}:|WHEN b{n} on|THEN NOT x{n} on|");
    let pairs = |count| (0..count).map(pair).collect::<String>();
    assert_eq!(findings(&pairs(MOST_SCENARIOS)).len(), MOST_SCENARIOS);
    let found = search(&pairs(MOST_SCENARIOS + 1));
    assert!(found.human(Default::default()).contains("cut short at the limit of 100 situations"));
    assert_eq!(found.scenarios.unwrap().search, ScenarioSearch::FindingLimit);
    assert_eq!(search("FACT a on|NOT a on").scenarios.unwrap().search, ScenarioSearch::Skipped);

    // Only a long search shows that eight guests do not fit seven chairs.
    let seat = |guest, chair| format!("g{guest} takes c{chair}");
    let any_chair = |g| (0..7).map(|c| seat(g, c)).collect::<Vec<_>>().join("|OR ");
    let guests = (0..8).map(|g| format!("PREMISE g{g}:|WHEN hall open|THEN {}|", any_chair(g)));
    let chairs = (0..7)
        .map(|c| format!("PREMISE c{c}:|EXCLUSIVE|{}|", (0..8).map(|g| seat(g, c)).collect::<Vec<_>>().join("|")));
    // The ordinary check would try the open hall too, to word its warnings, if these did not come first.
    let waiting = (0..10).map(|n| format!("PREMISE w{n}:|WHEN w{n} on|THEN v{n} on|"));
    let hall: String = waiting.chain(guests).chain(chairs).collect();
    let limits = Limits { max_conflicts: Some(200), ..Limits::default() };
    assert_eq!(search_within(&hall, &limits), Err(Failure::Exhausted(Exhausted::Conflicts(200))));
    let easy_first = format!("{}|{hall}", INVITE.replace("RULE", "PREMISE"));
    let scenarios = search_within(&easy_first, &limits).unwrap().scenarios.unwrap();
    assert_eq!((scenarios.search, scenarios.findings.len()), (ScenarioSearch::ConflictLimit, 1));
}

#[test]
fn many_conditions_are_not_tried_in_every_combination() {
    let switches = (0..300).map(|n| {
        format!("RULE r{n}:|WHEN a{n} on|AND u admin|THEN x{n} on|RULE s{n}:|WHEN NOT a{n} on|THEN NOT x{n} on|")
    });
    assert_eq!(findings(&switches.collect::<String>()), [""; 0]);
    let sides = (0..100).map(|n| {
        format!(
            "RULE r{n}:|WHEN a on|AND b{n} on|AND c{n} on|THEN x on|RULE s{n}:|WHEN NOT a on|AND d{n} on|THEN NOT x on|"
        )
    });
    assert_eq!(findings(&sides.collect::<String>()), [""; 0]);
    let chain: String = (0..5_000).map(|n| format!("RULE r{n}:|WHEN s{n} lit|THEN s{} lit|", n + 1)).collect();
    let found = search(&format!("{chain}RULE last:|WHEN a on|THEN NOT s5000 lit")).scenarios.unwrap().findings;
    assert_eq!((found.len(), found[0].situation.len(), found[0].rules.len()), (1, 2, 5_001));
}
