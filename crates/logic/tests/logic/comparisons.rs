//! Comparisons in each kind of statement and result.

use elenchos_logic::{Failure, Kind, Proof, Status};

use crate::{outcome, report, try_with};

#[test]
fn a_comparison_stands_wherever_an_atom_may() {
    let limits = "RULE low:|WHEN a on|THEN limit = 2|RULE high:|WHEN a on|THEN limit = 10|FACT a on";
    let by_pairs = "FACT a to b|FACT a on|FACT b on|RULE low FOR EACH x to y:|WHEN x on|THEN x limit = 2|AND x seen|\
                    RULE high FOR EACH x to y:|WHEN y on|THEN y limit = 10|RULE other:|WHEN a on|THEN b limit < 5|AND c seen";
    #[rustfmt::skip]
    let table = [
        ("CONFLICT", "FACT seats > 2|FACT seats<3"),
        ("CONSISTENT", "FACT seats > 2|FACT seats < 4|FACT other seats = -9"),
        ("CONFLICT", "FACT seats >= 1|FACT seats <= 2|FACT seats != 1|NOT seats = 2"),
        ("CONSISTENT", "FACT seats = 5|FACT a on BECAUSE seats > 2|KNOWS al seats != 4"),
        ("CONFLICT", "KNOWS al seats > 2|KNOWS bo seats < 2"),
        ("CONFLICT", "FACT seats = 5|PREMISE p:|EXCLUSIVE|seats > 1|seats < 9"),
        ("CONFLICT", "SET s|a|b|FACT a size = 1|FACT b size = 2|PREMISE p:|EXISTS x IN s|x size > 2"),
        ("CONSISTENT", "FACT a on|NOT b on|RULE r:|WHEN a on|THEN b on|UNLESS n > 2|RULE s:|WHEN a on|THEN n = 5"),
        ("CONFLICT", "FACT a on|NOT b on|RULE r:|WHEN a on|THEN b on|UNLESS n > 2|RULE s:|WHEN a on|THEN n = 1"),
        ("CONFLICT", limits),
        ("CONSISTENT", &format!("{limits}|PREFERS high OVER low")),
        ("CONSISTENT", &format!("{by_pairs}|PREFERS high OVER other")),
        ("CONFLICT", "DOMAIN d|PROVIDE seats = 1: true|FACT d.seats > 2"),
        ("ATOM_UNKNOWN", "PROVIDE seat = 1: true|FACT seats > 2"),
        ("CONSISTENT", "DOMAIN d|PREMISE p:|ONEOF|a is b|a is c|FACT a is e > 1"),
        ("CONFLICT", "FACT n > 999999999999999999|FACT n < -999999999999999999"),
    ];
    for (expected, program) in table {
        assert_eq!(outcome(program, &[]), expected, "{program}");
    }
}

#[test]
fn reports_name_only_comparisons_that_are_written() {
    let found = report("FACT seats = 5|NOT plan big|RULE r:|WHEN seats > 2|THEN plan big|PROVE seats < 9");
    let trace: Vec<_> =
        found.conflicts[0].trace.iter().map(|it| (&*it.atom, it.origin.kind, it.from.join(""))).collect();
    assert_eq!(
        trace[..2],
        [("seats = 5", Kind::Fact, String::new()), ("seats > 2", Kind::Arithmetic, "seats = 5".into())]
    );
    let found = report("FACT seats > 2|FACT seats != 8|FACT seats < 3");
    assert_eq!(found.conflicts.len(), 1);
    assert_eq!(found.conflicts[0].atoms, ["seats > 2 and seats < 3 (no whole number fits)"]);

    let found =
        report("FACT n = 5|PREMISE p:|WHEN n > 2|THEN a on|HENCE n >= 5 FROM n = 5|HENCE n > 5 FROM n = 5|PROVE n < 0");
    assert_eq!((found.status, found.goals[0].outcome), (Status::Warning, Proof::Refuted));
    assert_eq!(found.warnings[0].blocked_by, ["a on"]);
    assert_eq!(found.derivation.iter().map(|it| it.holds).collect::<Vec<_>>(), [true, false]);
    assert!(found.hints.is_empty() && found.orphans.is_empty());
    assert_eq!(report("FACT seats = 5|RULE r:|WHEN seatz > 2|THEN a on").hints.len(), 1);
}

#[test]
fn a_malformed_comparison_says_what_to_write() {
    for (line, message, corrected) in [
        ("FACT n == 3", "one of < <=", Some("FACT n = 3")),
        ("FACT n ≥ 3", "one of < <=", Some("FACT n >= 3")),
        ("FACT n > 2.5", "a whole number", None),
        ("FACT n > m", "a whole number", None),
        ("FACT n >", "a whole number", None),
        ("FACT n > 1 < 5", "a second one", None),
        ("FACT n < -9223372036854775808", "at most 18 digits", None),
    ] {
        let Err(Failure::Syntax { errors, .. }) = try_with(line, &[]) else { panic!("{line}") };
        assert!(errors[0].message.contains(message), "{line}: {}", errors[0].message);
        assert_eq!(errors[0].corrected.as_deref(), corrected);
    }
}

#[test]
fn many_comparisons_of_one_quantity_are_not_related_in_pairs() {
    let rules: String = (0..10_000).map(|n| format!("RULE r{n}:|WHEN size > {n}|THEN s{n} lit|")).collect();
    let found = report(&format!("{rules}FACT size = 7000"));
    assert_eq!(found.derived.iter().filter(|it| it.origin.kind == Kind::Rule).count(), 7_000);
}
