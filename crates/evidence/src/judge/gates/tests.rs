use super::*;
use crate::GateBaseline;

/// `a b /3` is the defects `a` and `b` with 3 passed; `?` is a test with no result, and `!` a trial that failed.
fn result(text: &str) -> TrialResult {
    if text == "!" {
        return TrialResult::Unavailable { reason: "no".into() };
    }
    let (names, passed) = text.split_once('/').map_or((text, None), |(names, count)| (names, count.parse().ok()));
    let defects: Vec<Defect> = names.split_whitespace().map(|name| Defect::new(name, name, "")).collect();
    let status = match names.trim() {
        "" => Status::Pass,
        "?" => Status::Inconclusive,
        _ => Status::Fail,
    };
    TrialResult::Ran(Observation {
        status,
        defects,
        passed,
        has_skips: false,
        duration_ms: 0,
        path: None,
        trace: Vec::new(),
    })
}

fn item(kind: GateKind) -> GateItem {
    GateItem { kind, name: "it".into(), is_new: false, counting: Counting::OnFailure }
}

/// Makes only the trials that the judge asks for, and names them after the verdict.
fn judged(item: GateItem, is_same: bool, results: [&str; 3]) -> String {
    let baseline = GateBaseline { is_same, ..GateBaseline::default() };
    let mut tally = GateTally::new(GatePlan { baseline, items: vec![item], ..GatePlan::default() });
    let mut made = String::new();
    for (trial, text) in [Trial::First, Trial::Second, Trial::Baseline].into_iter().zip(results) {
        if !tally.awaiting(trial).is_empty() {
            assert_eq!(tally.verdict(true).results[0].status, GateStatus::Inconclusive, "without {trial:?}");
            tally.add(0, trial, &result(text));
            made += &format!("{trial:?}")[..1];
        }
    }
    let verdict = tally.verdict(true).results.remove(0);
    let names = |defects: &[Defect]| defects.iter().map(|it| &*it.name).collect::<Vec<_>>().join(" ");
    let [broken, old, flaky] = [&verdict.broken, &verdict.already_broken, &verdict.flaky].map(|it| names(it));
    format!("{} {made} [{broken}|{old}|{flaky}]", verdict.status)
}

#[test]
fn only_what_shows_twice_and_not_on_the_baseline_is_the_changes_fault() {
    for (results, expected) in [
        (["", "a", "a"], "PASS F [||]"),
        (["a", "", "a"], "FLAKY FS [||a]"),
        (["a", "a", ""], "FAIL FSB [a||]"),
        (["a", "a", "a b"], "ALREADY BROKEN FSB [|a|]"),
        (["a b", "a b", "a"], "FAIL FSB [b|a|]"),
        (["a a", "a a", "a"], "FAIL FSB [a|a|]"),
        (["a b c", "a b", "a"], "FAIL FSB [b|a|c]"),
        (["a b", "a", "a"], "FLAKY FSB [|a|b]"),
        (["a", "b", ""], "FAIL FSB [b||]"),
        (["a /2", "a /2", "a /5"], "FAIL FSB [2 tests pass, and 5 did before|a|]"),
        (["a", "!", ""], "INCONCLUSIVE FS [a||]"),
        (["a", "a", "!"], "INCONCLUSIVE FSB [a||]"),
        (["!", "", ""], "INCONCLUSIVE F [||]"),
    ] {
        assert_eq!(judged(item(GateKind::Checks), false, results), expected, "{results:?}");
    }
}

#[test]
fn a_test_that_stops_earlier_than_before_is_broken_and_one_with_no_result_is_not_blamed() {
    let test = || item(GateKind::Tests);
    assert_eq!(judged(test(), false, ["a /1", "a /1", "a /4"]), "FAIL FSB [a||]");
    assert_eq!(judged(test(), false, ["a /4", "a /4", "a /1"]), "ALREADY BROKEN FSB [|a|]");
    assert_eq!(judged(test(), false, ["?", "?", ""]), "INCONCLUSIVE FSB [?||]");
    assert_eq!(judged(GateItem { is_new: true, ..test() }, false, ["a", "a", "a"]), "FAIL FS [a||]");
    assert_eq!(judged(test(), true, ["a", "a", ""]), "ALREADY BROKEN FS [|a|]");
}

#[test]
fn a_pass_with_fewer_tests_fails_where_the_change_could_have_deselected_them() {
    let check = || GateItem { counting: Counting::Always, ..item(GateKind::Checks) };
    assert_eq!(judged(check(), false, ["/0", "", "/3"]), "FAIL FB [0 tests pass, and 3 did before||]");
    assert_eq!(judged(check(), false, ["/4", "", "/3"]), "PASS FB [||]");
    assert_eq!(judged(check(), false, ["/4", "", "!"]), "PASS FB [||]");
    assert_eq!(judged(check(), false, ["", "", "/3"]), "PASS F [||]");
}

#[test]
fn an_error_is_not_flaky_because_the_second_try_did_not_reach_it() {
    let health = || GateItem { counting: Counting::Never, ..item(GateKind::Health) };
    assert_eq!(judged(health(), false, ["a /5", "/2", "/0"]), "FAIL FSB [a||]");
    assert_eq!(judged(health(), false, ["a /5", "/5", "/0"]), "FLAKY FS [||a]");
    assert_eq!(judged(health(), false, ["a b /5", "a b /5", "a /9"]), "FAIL FSB [b|a|]");
}

#[test]
fn a_known_baseline_saves_the_second_try_and_a_failed_task_test_saves_all() {
    let plan = GatePlan { items: vec![item(GateKind::Checks)], ..GatePlan::default() };
    let mut tally = GateTally::new(plan);
    assert_eq!(tally.verdict(false).results[0].status, GateStatus::NotRun);
    tally.add(0, Trial::First, &result("a"));
    tally.add(0, Trial::First, &result(""));
    assert_eq!(tally.awaiting(Trial::Second), [0]);
    tally.add(0, Trial::Baseline, &result("a"));
    assert_eq!(tally.verdict(true).results[0].status, GateStatus::AlreadyBroken);
}
