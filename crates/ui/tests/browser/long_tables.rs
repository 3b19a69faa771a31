//! Leaving the records of a long table unread changes no outcome.

use elenchos_contract::sentence::{Action, Check, Sentence};
use elenchos_contract::{Clause, Meaning};
use elenchos_ui::Interests;

use super::*;

const ROWS: usize = 320;
/// Each can make a row matter to a sentence whose words its text does not have.
const TRAPS: [&str; 10] = [
    "<td>Saving…",
    "<td class=late>",
    "<td data-state=void>",
    "<td><input aria-label=Note value='Order 0200'>",
    "<td><button aria-label='Archive all'>x</button>",
    "<td><span hidden>Order 0200</span>",
    "<td><div style='position:absolute;left:0;top:55%;width:900px;height:15%;background:#fff'></div>",
    "<td><div role=dialog>Hello</div>",
    "<td><div></div><script>document.currentScript.previousSibling.attachShadow({mode:'closed'}).innerHTML='Refund'</script>",
    "<td style='text-transform:uppercase'>straße",
];
const SENTENCES: [&str; 14] = [
    r#"Verify "Order 0200" is visible"#,
    r#"Verify "Order 0999" is not visible"#,
    r#"Verify the row containing "Order 0200" shows "open""#,
    r#"Verify the row containing "Order 0150" shows "sent""#,
    r#"Verify "Overdue" is not visible"#,
    r#"Verify "Void" is not visible"#,
    r#"Verify "Refund" is not visible"#,
    r#"Verify "STRASSE" is visible"#,
    r#"Verify "Ship Order 0251" is not visible"#,
    r#"Verify the "Archive all" button is visible"#,
    r#"Verify the "Note" field is visible"#,
    r#"Verify the "Ship" button in the row containing "Order 0310" is enabled"#,
    "Verify the dialog is not visible",
    r#"Click "Ship" in the row containing "Order 0150""#,
];

fn page(random: &mut fastrand::Rng, traps: &[&str]) -> String {
    let mut rows: Vec<String> =
        (0..ROWS).map(|it| format!("<tr><td>Order {it:04}<td>open<td><button>Ship</button>")).collect();
    // A row that is like earlier ones is not read for being unusual.
    rows[..3].iter_mut().for_each(|row| row.push_str("<td>"));
    for trap in traps {
        if random.bool() {
            rows[random.usize(60..ROWS - 1)].push_str(trap);
        }
    }
    format!(
        "<!doctype html><meta charset=utf-8><body style=position:relative>\
        <style>.late::after{{content:'Overdue'}} [data-state]::after{{content:attr(data-state)}}</style><table>{}</table>\
        <script>onclick = (event) => event.target.closest('tr').cells[1].textContent = 'sent'</script>",
        rows.concat()
    )
}

fn read(text: &str) -> Sentence {
    let Meaning::Read(mut sentences) = Clause::read(text).remove(0).meaning else { panic!("{text}") };
    sentences.remove(0)
}

async fn perform(driver: &mut Driver, sentence: &Sentence) -> std::mem::Discriminant<Outcome> {
    std::mem::discriminant(&match sentence {
        Sentence::Check(Check::Page(check)) => driver.check(check, Duration::ZERO).await,
        Sentence::Action(Action::Page(action)) => driver.act(action, Duration::ZERO).await,
        other => panic!("{other}"),
    })
}

async fn on(browser: &Browser, site: &Site, interests: Option<Interests>) -> Driver {
    let mut driver = open(browser, None, WAIT, &Storage::default()).await.0.with_interests(interests);
    assert_held(go(&mut driver, &site.origin).await);
    driver
}

#[tokio::test]
async fn every_outcome_is_that_of_a_full_read() {
    let (browser, mut random) = (launch().await, fastrand::Rng::with_seed(3));
    for _ in 0..4 {
        let site = Site::serve(&[("/", &page(&mut random, &TRAPS))]).await;
        let mut sentences = SENTENCES.map(read);
        random.shuffle(&mut sentences);
        let (mut whole, mut abridged) = (on(&browser, &site, None).await, on(&browser, &site, None).await);
        for sentence in &sentences {
            // Each sentence by itself leaves out the most.
            abridged = abridged.with_interests(Some(Interests::of([sentence]).unwrap()));
            assert_eq!(perform(&mut abridged, sentence).await, perform(&mut whole, sentence).await, "{sentence}");
        }
    }
}

#[tokio::test]
async fn rows_of_no_interest_are_left_out_unless_a_sentence_may_be_about_any() {
    let (browser, site) = (launch().await, Site::serve(&[("/", &page(&mut fastrand::Rng::with_seed(1), &[]))]).await);
    let mut driver = on(&browser, &site, Interests::of([&read(SENTENCES[0])])).await;
    assert_held(sees(&mut driver, "Order 0200", Duration::ZERO).await);
    assert!(!sees(&mut driver, "Order 0055", Duration::ZERO).await.is_held());
    for text in ["Verify the table has 3 rows", "Click the last row", r#"Verify "€" is visible"#] {
        assert_eq!(Interests::of([&read(SENTENCES[0]), &read(text)]), None, "{text}");
    }
}
