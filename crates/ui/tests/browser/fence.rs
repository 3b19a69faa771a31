use elenchos_contract::sentence::{DialogAnswer, TabChoice};
use elenchos_host::UrlPrefix;

use super::*;

async fn fenced(browser: &Browser, allowed: &[&str], storage: &Storage) -> (Driver, Stores) {
    let fence = Fence::new(allowed.iter().map(|url| UrlPrefix::new(url.parse().unwrap()).unwrap()));
    open(browser, Some(fence), Duration::from_secs(30), storage).await
}

#[track_caller]
fn assert_out_of_scope(outcome: Outcome, what: &str) {
    assert!(matches!(&outcome, Outcome::Undecided { is_out_of_scope: true, .. }), "{what}: {outcome:?}");
}

#[tokio::test]
async fn no_navigation_leaves_the_fence() {
    let other = Site::serve(&[("/", "Elsewhere")]).await;
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("note.txt"), "Private").unwrap();
    let (away, file) = (&other.origin, format!("file://{}/note.txt", folder.path().display()));
    let page = format!(
        r#"<h1>Home</h1> <a href="{away}">Link</a> <a href="/to?{away}">Redirect</a> <a href="{file}">File</a>
        <button onclick="location = '{away}'">Script</button> <form action="{away}" method="post"><button>Form</button></form>
        <button onclick="window.open('{away}')">Popup</button> <a href="/to?{away}" target="_blank">Detour</a>
        <a href="/to?{away}" download>Download</a>
        <button onclick="fetch('/').then(() => location = '{away}')">Later</button>
        <button onclick="confirm('Sure?') && (location = '{away}')">Ask</button>
        <a href="/next" target="_blank">Next</a> <script>localStorage.seen = 1</script>"#
    );
    let site = Site::serve(&[("/", &page), ("/next", &format!(r#"<a href="{away}">Onward</a>"#))]).await;
    let browser = launch().await;
    // Bringing storage along holds requests too, and must not leave the fence down.
    let (mut first, stores) = fenced(&browser, &[&site.origin], &Storage::default()).await;
    assert_held(go(&mut first, &site.origin).await);
    assert_held(sees(&mut first, "Home", WAIT).await);
    let storage = stores.export().await.unwrap();
    let (mut driver, _) = fenced(&browser, &[&site.origin], &storage).await;
    assert_held(go(&mut driver, &site.origin).await);

    for name in ["Link", "Redirect", "File", "Script", "Form"] {
        assert_out_of_scope(click(&mut driver, name).await, name);
        assert_held(sees(&mut driver, "Home", WAIT).await);
    }
    let redirect = format!("{}/to?{away}", site.origin);
    for url in [away, &redirect, &file, &format!("view-source:{file}"), "data:text/html,a", "javascript:1"] {
        assert_out_of_scope(go(&mut driver, url).await, url);
    }
    // These begin after the click is over, so a later sentence may be the one that answers for them.
    for name in ["Later", "Download"] {
        let (mut outcome, began) = (click(&mut driver, name).await, std::time::Instant::now());
        while outcome.is_held() && began.elapsed() < WAIT {
            outcome = sees(&mut driver, "Home", WAIT).await;
        }
        assert_out_of_scope(outcome, name);
    }
    assert_held(click(&mut driver, "Ask").await);
    assert_out_of_scope(driver.act(&PageAction::Dialog(DialogAnswer::Accept), WAIT).await, "Ask");
    for name in ["Popup", "Detour"] {
        assert_out_of_scope(click(&mut driver, name).await, name);
        assert_held(sees(&mut driver, "Home", WAIT).await);
    }
    assert_held(click(&mut driver, "Next").await);
    assert_held(driver.act(&PageAction::SwitchTab(TabChoice::New), WAIT).await);
    assert_out_of_scope(click(&mut driver, "Onward").await, "Onward");
    assert_eq!(other.asked(), [""; 0]);
    browser.close().await;
}

#[tokio::test]
async fn assets_load_from_anywhere_and_data_only_from_inside() {
    let other =
        Site::serve(&[("/lib.js", "document.write('Library')"), ("/api/menu", "Tea"), ("/admin", "Private")]).await;
    // By another name, so that its frames get a process of their own.
    let away = other.origin.replace("127.0.0.1", "localhost");
    let ask = format!("fetch('{away}/admin').then(() => 'read', () => 'refused')");
    let page = format!(
        r#"<p><script src="{away}/lib.js"></script></p> <iframe src="{away}/admin"></iframe> <script>
        const show = (text) => document.body.append(Object.assign(document.createElement('p'), {{ textContent: text }}));
        fetch('{away}/api/menu').then((reply) => reply.text()).then(show);
        {ask}.then((how) => show('Page ' + how));
        new Worker('/worker.js').onmessage = (event) => show('Worker ' + event.data);
        new SharedWorker('/shared.js').port.onmessage = (event) => show('Shared ' + event.data);
        navigator.serviceWorker.onmessage = (event) => show('Service ' + event.data);
        navigator.serviceWorker.register('/service.js');
        navigator.serviceWorker.ready.then((it) => it.active.postMessage(1));
        </script>"#
    );
    let site = Site::serve(&[
        ("/", &page),
        ("/plain", "Plain"),
        ("/worker.js", &format!("{ask}.then((how) => postMessage(how))")),
        ("/shared.js", &format!("onconnect = (event) => {ask}.then((how) => event.ports[0].postMessage(how))")),
        ("/service.js", &format!("onmessage = (event) => {ask}.then((how) => event.source.postMessage(how))")),
    ])
    .await;
    let browser = launch().await;
    let (mut driver, _) = fenced(&browser, &[&site.origin, &format!("{away}/api")], &Storage::default()).await;
    assert_held(go(&mut driver, &format!("{}/plain", site.origin)).await);
    assert!(matches!(sees(&mut driver, "Private", Duration::ZERO).await, Outcome::Violated { .. }));
    assert_held(go(&mut driver, &site.origin).await);
    for text in ["Library", "Tea", "Page refused", "Worker refused", "Shared refused", "Service refused"] {
        assert_held(sees(&mut driver, text, WAIT).await);
    }
    assert_out_of_scope(sees(&mut driver, "Private", Duration::ZERO).await, "a check that may have needed it");
    let absent = PageCheck::Text { text: "Private".to_owned(), scope: None, presence: Presence::NotVisible };
    assert_out_of_scope(driver.check(&absent, WAIT).await, "an absence that the fence may have caused");
    assert_eq!(other.asked(), ["/lib.js", "/api/menu"]);

    let (mut free, _) = open(&browser, None, Duration::from_secs(30), &Storage::default()).await;
    assert_held(go(&mut free, &site.origin).await);
    for text in ["Private", "Page read", "Worker read", "Shared read", "Service read"] {
        assert_held(sees(&mut free, text, WAIT).await);
    }
    assert_eq!(free.take_notes(), [""; 0], "no request is left to be taken for a long poll");
    browser.close().await;
}
