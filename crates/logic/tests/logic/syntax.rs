use elenchos_logic::{ErrorCaps, Failure, Status};

use crate::{report, try_with};

#[test]
fn text_as_people_save_it_reads_the_same() {
    let clash =
        "\u{feff}FACT\u{a0}cafe\u{301} नमस्ते\rPREMISE p:\r\n\r\n  FORBIDS\n// both\n\tcafé नमस्ते\n\n\tน้ำ on\nFACT น้ำ on";
    assert_eq!(report(clash).status, Status::Conflict);
}

#[test]
fn all_errors_come_in_one_pass_by_class_with_what_to_write() {
    let program = "fact a on|FACT web-1 up|FACT port 8080|PREMISE p: WHEN a on THEN b on|PREMISE q:|WHEN a on|CHECK a b c|PREMISE r:|ONEOF|a on";
    let failure = try_with(program, &[]).unwrap_err();
    let Failure::Syntax { errors, .. } = &failure else { panic!("{failure:?}") };
    let found: Vec<_> = errors.iter().map(|it| (it.class, it.line, it.column, it.corrected.as_deref())).collect();
    let expected = [
        ("statement", 1, 1, Some("FACT a on")),
        ("FACT", 2, 6, Some("FACT web_1 up")),
        ("FACT", 3, 11, Some("FACT port n8080")),
        ("PREMISE", 4, 12, Some("PREMISE p:\n  WHEN a on\n  THEN b on")),
        ("THEN", 7, 1, None),
        ("statement", 7, 9, None),
        ("other", 9, 1, None),
    ];
    assert_eq!(found, expected);
    assert_eq!(failure.text(ErrorCaps::default()).matches("example: FACT order has receipt").count(), 1);
    let capped = failure.json(ErrorCaps { classes: 2, per_class: 1 });
    assert_eq!([&capped["error"]["hidden_classes"], &capped["error"]["classes"][1]["hidden"]], [3, 1]);
}

#[test]
fn no_jumble_of_words_makes_it_panic() {
    let words = "DOMAIN IMPORT \" \"a\" FACT NOT ASSUME VAR DEFAULT true SET CLOSE SCC PREMISE RULE FOR EACH IN : , WHEN THEN OR AND UNLESS \
                 ONEOF EXISTS WITNESS HENCE FROM TRY KNOWS BECAUSE PROVIDE < >= = != ! ≤ 3 -9223372036854775808 a b a.b é . // \r \u{feff} | | | | | |";
    let words: Vec<&str> = words.split(' ').collect();
    let mut random = fastrand::Rng::with_seed(8);
    let mut failures = 0;
    for _ in 0..20_000 {
        let program: Vec<&str> = (0..random.usize(..12)).map(|_| words[random.usize(..words.len())]).collect();
        if let Err(failure) = try_with(&program.join([" ", ""][usize::from(random.usize(..9) == 0)]), &[]) {
            failures += usize::from(failure.text(ErrorCaps::default()).len() > 10);
        }
    }
    assert!(failures > 10_000);
}
