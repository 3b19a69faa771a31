//! The samples are what the real programs printed for a project with one passing test and one that fails.

use super::*;

fn sample(name: &str) -> String {
    std::fs::read_to_string(format!("{}/src/results/samples/{name}.txt", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn names(defects: &[Defect]) -> String {
    defects.iter().map(|defect| &*defect.name).collect::<Vec<_>>().join("; ")
}

#[test]
fn each_runner_gives_its_failing_tests_with_the_reason_and_a_count() {
    for (runner, expected, count) in [
        ("vitest", "v/gone.test.js [ v/gone.test.js ]; v/sum.test.js > money > formats cents", Some(1)),
        ("jest", "j/sum.test.js money › formats cents; j/gone.test.js Test suite failed to run", Some(1)),
        ("mocha", "money formats cents", Some(1)),
        ("tap", "formats cents; money", Some(1)),
        ("spec", "formats cents; money", Some(1)),
        ("junit", "test formats cents", None),
        ("pytest", "test_money.py::Money::test_formats_cents", Some(1)),
        ("unittest", "test_formats_cents (test_money.Money.test_formats_cents)", Some(2)),
        ("go", "TestFormatsCents; shop", None),
        ("go-json", "shop TestFormatsCents; shop", None),
        ("cargo", "formats_cents", Some(1)),
        ("minitest", "MoneyTest#test_formats_cents", Some(2)),
    ] {
        for output in [sample(runner), sample(runner).replace('\n', "\r\n")] {
            assert_eq!(names(&defects(&output, &[])), expected, "{runner}");
            assert_eq!(passed(&output), count, "{runner}");
            let why = explanation(&output, 2000);
            assert!(why.contains("3600") && why.contains("36.00") && !why.contains("node:internal"), "{runner}: {why}");
        }
    }
    assert!(names(&json::defects(&sample("jest-json"))).contains("j/sum.test.js money formats cents"));
    assert_eq!(names(&defects("1 failed", &[sample("junit")])), "test formats cents");
}

#[test]
fn compilers_and_linters_give_their_errors_and_no_warning() {
    let wrong_type = "error TS2322: Type 'string' is not assignable to type 'number'.";
    for (program, expected) in [
        ("tsc", &*format!("a.ts(1,7) {wrong_type}; a.ts(1,30) {wrong_type}")),
        ("eslint", "bad.js:1:5 error 'u' is assigned a value but never used no-unused-vars"),
        ("rustc", "src/lib.rs:1:16 error[E0308]: mismatched types"),
        (
            "ruff",
            "lib.py:1:1 I001 [*] Import block is un-sorted or un-formatted; lib.py:1:8 F401 [*] `os` imported but unused",
        ),
    ] {
        assert_eq!(names(&defects(&sample(program), &[])), expected, "{program}");
    }
    assert!(names(&defects(&sample("mypy"), &[])).starts_with("lib.py:2 error: Incompatible types"));
    let digests = |output: &str| defects(output, &[]).into_iter().map(|it| it.digest).collect::<Vec<_>>();
    assert_eq!(digests(&sample("tsc")), digests(&sample("tsc").replace("(1,", "(80,")));
}

#[test]
fn an_unknown_format_gives_its_complaints_without_the_totals() {
    let output = "checking\nok: shows an error\nFAIL case 1\n  got 3\nFAIL case 2\n2 checks failed\nnpm error code 1\n";
    assert_eq!(names(&defects(output, &[])), "FAIL case 1; FAIL case 2");
    assert_eq!(names(&each_line("a.js lacks a header\n\n")), "a.js lacks a header");
    let long = format!("expected 3, got 4\n{}", "tidying up\n".repeat(40));
    assert!(explanation(&long, 2000).starts_with("expected 3, got 4"));
}

#[test]
fn a_defect_beyond_the_limit_still_makes_a_difference() {
    let output = |last: &str| "not ok - old\n".repeat(MOST_DEFECTS + 5) + last;
    let [before, after] = [output(""), output("not ok - new\n")].map(|it| defects(&it, &[]));
    assert_eq!((before.len(), after.len()), (MOST_DEFECTS + 1, MOST_DEFECTS + 1));
    assert_ne!(before.last().unwrap().digest, after.last().unwrap().digest);
}
