//! The sentences that a project defines for itself.
#![cfg(unix)]

use crate::support::Sandbox;
use crate::support::shop::assert_all_in;
use crate::support::task::{FIX, TaskProject};

#[test]
fn a_phrase_runs_its_steps_with_its_values_in_its_folder_and_below() {
    let sandbox = Sandbox::new();
    sandbox.write("own_phrases.md", "## Say {{words}} and wait\nRun \"printf [%s] {{words}}\".\n");
    sandbox.write(
        "tests/more_phrases.md",
        "## The echo of {{it}} is whole\nSay {{it}} and wait. Verify the output is \"[{{it}}]\".\n",
    );
    sandbox.write("tests/deep/echo_test.md", "The echo of \"Kim's tea; 100%\" is whole\nThe echo of Milk is whole\n");
    assert_all_in(&["Run \"printf [%s] Milk\""], &sandbox.run(&["lint"]).expect_code(0).stdout);
    sandbox.run(&["test"]).expect_code(0);
    sandbox.write("above_test.md", "The echo of Milk is whole.\n");
    sandbox.run(&["test", "above_test.md"]).expect_code(2);
}

#[test]
fn a_mistake_in_a_phrase_is_named_with_its_place() {
    let mistakes = [
        ("## Ping\nPong.\n## Pong\nPing.", "own_phrases.md:1", "uses itself"),
        ("## Ping\nGo to /.\n## Click {{it}}\nGo to /.", "own_phrases.md:3", "core sentence"),
        ("## Ping\nGo to /.\n## ping\nGo to /a.", "own_phrases.md:3", "too"),
        ("## Ping\n\nDance.", "own_phrases.md:3", "cannot read"),
        ("## Ping\n", "own_phrases.md:1", "no sentences"),
    ];
    for (phrases, place, why) in mistakes {
        let sandbox = Sandbox::new();
        sandbox.write("own_phrases.md", phrases).write("ping_test.md", "Ping. Verify \"Pong\" is visible.");
        assert_all_in(&[place, why], &sandbox.run(&["lint"]).expect_code(2).stdout);
    }
}

#[test]
fn phrases_and_expected_output_are_sealed_with_the_test() {
    for file in ["own_phrases.md", "expected.txt"] {
        let project = TaskProject::new(&format!("{FIX}; echo >> {file}"));
        project.write(
            "own_phrases.md",
            "## It greets\nRun \"echo hi\". Verify the output is the same as the file \"expected.txt\".\n",
        );
        project.write("expected.txt", "hi\n").write("shop_test.md", "## Greeting (AC-1, AC-2)\nIt greets.\n");
        project.commit();
        let done = project.run(&["run", "task.json"]);
        assert_all_in(&[file], &(done.stdout.clone() + &done.stderr));
        assert!(!done.stdout.contains("VERIFIED  "), "{}", done.stdout);
    }
}

#[test]
fn a_criterion_that_rests_on_a_made_up_success_says_so() {
    let project = TaskProject::new(FIX);
    project.write(
        "shop_test.md",
        "## Empty (AC-1, AC-2)\nMake GET /items return \"No items\". Go to /items. Verify \"No items\" is visible.\n",
    );
    assert_all_in(
        &["rests on a made-up reply to GET /items"],
        &project.run(&["verify", "task.json"]).expect_code(0).stdout,
    );
}
