//! The corners of the language in which a checker is easily wrong.

use elenchos_logic::{Proof, Status};

use crate::{outcome, report};

const CHARGE: &str = "RULE charge:|WHEN ida visits|THEN ida pays|RULE waive:|WHEN ida member|THEN NOT ida pays|PREFERS waive OVER charge";

#[test]
fn each_program_gets_its_verdict_or_its_error() {
    let each = "SET folk|al|bo|RULE charge FOR EACH x IN folk:|WHEN x visits|THEN x pays|RULE waive FOR EACH x IN folk:|WHEN x member|THEN NOT x pays";
    #[rustfmt::skip]
    let table = [
        ("LOGIC_EMPTY", ""),
        ("LOGIC_EMPTY", "// to do||DOMAIN d|VAR open DEFAULT true|SET s|a|CHECK"),
        ("CONSISTENT", "DOMAIN d|FACT lamp ON|FACT TRY hard"),
        ("CONSISTENT", "FACT timer SET|FACT Tank.A IN use"),
        ("WARNING", "FACT a on|PREMISE p:|FORBIDS|a on|b on|PREMISE q:|WHEN a on|THEN NOT b on"),
        ("CONFLICT", "FACT a pre b|FACT b pre c|CLOSE pre TRANSITIVE|NOT a pre c"),
        ("CONSISTENT", "FACT a on|PREMISE p:|EXCLUSIVE|a on|a on|b on"),
        ("CONFLICT", "FACT a meets a|FACT a on|PREMISE p FOR EACH x meets y:|FORBIDS|x on|y on"),
        ("CONFLICT", "FACT a to b|FACT b to a|FACT b to c|CLOSE to SCC|NOT c to c"),
        ("CONSISTENT", "FACT a to b|FACT b to a|FACT b to c|CLOSE to SCC|NOT a to c"),
        ("SET_REDEFINED", "SET s|a|SET s|b"),
        ("CONSISTENT", "SET s|a|b|SET s|b|a|FACT a on"),
        ("CONSISTENT", "FACT a on|NOT b on|RULE usual:|WHEN a on|THEN b on|UNLESS d on|RULE r:|WHEN c on|THEN d on|RULE s:|WHEN a on|THEN c on"),
        ("CONFLICT", "FACT a on|NOT b on|RULE usual:|WHEN a on|THEN b on|UNLESS d on|RULE r:|WHEN c on|THEN d on|RULE s:|WHEN d on|THEN c on"),
        ("WARNING", "FACT a on|RULE r:|WHEN a on|THEN b on|UNLESS c on|RULE s:|WHEN a on|THEN c on|UNLESS b on"),
        ("CONFLICT", &format!("{CHARGE}|FACT ida visits|NOT ida member|NOT ida pays")),
        ("CONSISTENT", &format!("{CHARGE}|FACT ida visits|RULE join:|WHEN ida visits|THEN ida member")),
        ("CONFLICT", &format!("{each}|PREFERS waive OVER charge|FACT al member|FACT bo visits|NOT bo pays")),
        ("CONSISTENT", "FACT a on|RULE r:|WHEN a on|THEN b on|RULE s:|WHEN a on|THEN c on|PREMISE p:|FORBIDS|b on|c on|PREFERS r OVER s"),
        ("CONSISTENT", "RULE r FOR EACH x near y:|WHEN x on|THEN y on|RULE s:|WHEN a on|THEN b on|PREFERS r OVER s"),
        ("PREFERENCE_CIRCULAR", "RULE r:|WHEN a on|THEN b on|PREFERS r OVER r"),
        ("CONFLICT", "KNOWS al a on|KNOWS bo NOT a on"),
        ("CONFLICT", "KNOWS al a on|KNOWS bo b on|PREMISE p:|FORBIDS|a on|b on"),
        ("WARNING", "FACT a on BECAUSE a on"),
        ("WARNING", "FACT a on BECAUSE b on|RULE r:|WHEN a on|THEN b on"),
        ("CONSISTENT", "FACT a on BECAUSE b on|FACT b on BECAUSE c on|FACT c on"),
        ("PORT_UNKNOWN", "PROVE open"),
        ("VALUE_UNLISTED", "DOMAIN d|PREMISE p:|ONEOF|a is b|a is c|KNOWS al a is e"),
    ];
    for (expected, program) in table {
        assert_eq!(outcome(program, &[]), expected, "{program}");
    }
}

#[test]
fn imports_are_files_by_path_and_lend_their_sets() {
    let twins = [
        ("a/lib.vrf", "IMPORT \"own.vrf\""),
        ("b/lib.vrf", "IMPORT \"own.vrf\""),
        ("a/own.vrf", "FACT x on"),
        ("b/own.vrf", "NOT x on"),
    ];
    assert_eq!(outcome("IMPORT \"a/lib.vrf\"|IMPORT \"b/lib.vrf\"", &twins), "CONFLICT");
    let library = [("lib.vrf", "DOMAIN lib|SET s|a|PREMISE p FOR EACH x feeds y:|FORBIDS|x on|y on")];
    assert_eq!(outcome("DOMAIN d|IMPORT \"lib.vrf\"|NOT a on|PREMISE p:|EXISTS x IN s|x on", &library), "CONFLICT");
    assert_eq!(
        outcome("DOMAIN d|IMPORT \"lib.vrf\"|FACT lib.a feeds b|FACT lib.a on|FACT lib.b on", &library),
        "CONFLICT"
    );
    assert_eq!(outcome("IMPORT \"lib.vrf\"", &library), "DOMAIN_MISSING");
}

#[test]
fn a_loser_whose_winner_cannot_fire_is_proved_and_either_of_two_equal_premises_can_be_cited() {
    let found = report(&format!("{CHARGE}|FACT ida visits|NOT ida member|PROVE ida pays|CHECK BIDIRECTIONAL"));
    assert_eq!((found.status, found.goals[0].outcome), (Status::Consistent, Proof::Proved));
    assert!(
        report("FACT a on|PREMISE p:|WHEN a on|THEN b on|PREMISE q:|WHEN a on|THEN b on|HENCE b on FROM q, a on")
            .derivation[0]
            .holds
    );
}

#[test]
fn a_rule_conflict_is_told_once_with_its_reasons_in_order() {
    let found = report(
        "FACT a on|NOT c on|RULE r:|WHEN a on|THEN b on|RULE s:|WHEN b on|OR a off|THEN c on|FACT x on|NOT x on",
    );
    assert_eq!(found.conflicts.len(), 2);
    assert_eq!(found.conflicts[0].trace.iter().map(|step| &*step.atom).collect::<Vec<_>>(), ["a on", "b on", "c on"]);
    assert_eq!(found.orphans, []);
}

#[test]
fn a_short_typo_is_found_and_a_repeated_orphan_is_listed_once() {
    let found = report("FACT door open|FACT door opem|FACT door open");
    assert_eq!((found.hints.len(), found.orphans.len()), (1, 2));
}

#[test]
fn slips_get_advice_and_keep_their_verdict() {
    let advice = |program: &str| report(program).advice[0].message.clone();
    assert!(
        advice("FACT a precedes b|RULE r FOR EACH x preceds y:|WHEN x on|THEN y on")
            .contains("did you mean `precedes`?")
    );
    assert!(advice("PREMISE p:|FORBIDS|a on|b on|fact c on").contains("would start with FACT"));
    assert!(
        report("FACT a on|PREMISE p:|WHEN a on|THEN b on").warnings[0].hint.as_ref().unwrap().contains("forces `b on`")
    );
    let found =
        report("FACT till is_open|FACT Till is open|FACT order shipped|FACT order shiped|FACT order v1|FACT order v2");
    assert_eq!((found.status, found.hints.len(), found.orphans.len()), (Status::Consistent, 2, 6));
}
