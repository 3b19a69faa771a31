//! Fetching a browser, passing over one that does not start, and getting one verdict from every kind.
#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use std::io::{BufRead, BufReader, Cursor, Write};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::sync::mpsc;

use axum::Router;
use axum::http::{HeaderMap, StatusCode};
use axum::response::Html;
use axum::routing::get;
use elenchos_ui::web::locate_browser;

use crate::support::shop::assert_results;
use crate::support::{Done, Sandbox, serve_in_background};

/// A browser that notes each of its starts.
fn archive() -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default().unix_permissions(0o755);
    zip.start_file("chrome-headless-shell-linux64/chrome-headless-shell", options).unwrap();
    let real = locate_browser(None, true).unwrap();
    write!(zip, "#!/bin/sh\necho >> \"$0.starts\"\nexec '{}' \"$@\"\n", real.display()).unwrap();
    zip.finish().unwrap().into_inner()
}

#[derive(Clone, Copy)]
enum Delivery {
    CutShort,
    Damaged,
    Whole,
}

/// Its address, and the offset from which each download was asked for.
fn mirror(deliveries: &'static [Delivery]) -> (String, mpsc::Receiver<usize>) {
    let (listener, (sender, offsets)) = (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let (url, whole, mut deliveries) =
        (format!("http://{}", listener.local_addr().unwrap()), archive(), deliveries.iter());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<String> =
                BufReader::new(&stream).lines().map(Result::unwrap).take_while(|it| !it.is_empty()).collect();
            let Some(from) =
                head.iter().find_map(|it| it.strip_prefix("range: bytes=")?.strip_suffix('-')?.parse().ok())
            else {
                write!(stream, "HTTP/1.1 200 OK\r\nconnection: close\r\n\r\n140.0.1.2").unwrap();
                continue;
            };
            assert!(head[0].contains("/140.0.1.2/linux64/chrome-headless-shell-linux64.zip"), "{head:?}");
            sender.send(from).unwrap();
            let mut body = whole[from..].to_vec();
            write!(stream, "HTTP/1.1 206 Partial\r\nconnection: close\r\ncontent-length: {}\r\n\r\n", body.len())
                .unwrap();
            match deliveries.next().unwrap() {
                Delivery::CutShort => body.truncate(50),
                Delivery::Damaged => body[100..110].fill(0),
                Delivery::Whole => {}
            }
            stream.write_all(&body).unwrap();
        }
    });
    (url, offsets)
}

fn install(sandbox: &Sandbox, mirror: &str) -> Done {
    sandbox.command(&["install-browser", "--json"]).env("ELENCHOS_BROWSER_MIRROR", mirror).output().unwrap().into()
}

fn test_with(sandbox: &Sandbox, url: &str, browser: &str) -> Done {
    sandbox.command(&["test", "--json", "--url", url]).env("ELENCHOS_BROWSER", browser).output().unwrap().into()
}

#[test]
fn a_broken_download_is_resumed_or_begun_anew_and_the_browser_is_used() {
    use Delivery::*;
    let (sandbox, (url, offsets)) =
        (Sandbox::new(), mirror(&[Damaged, Damaged, Damaged, CutShort, CutShort, Whole, Whole]));
    assert_eq!(install(&sandbox, &url).expect_code(2).json()["error"]["code"], "BROWSER_DOWNLOAD_FAILED");
    assert!(!sandbox.home.join("browsers/140.0.1.2").exists());
    let program = install(&sandbox, &url).expect_code(0).json()["path"].as_str().unwrap().to_owned();
    install(&sandbox, &url).expect_code(0);
    assert_eq!(Vec::from_iter(offsets.try_iter()), [0, 0, 0, 0, 50, 100]);

    let (site, _server) = serve_in_background(Router::new().route("/", get(Html("Open"))));
    sandbox.test_file("open", r#"Verify "Open" is visible."#);
    test_with(&sandbox, &site, "").expect_code(0);
    assert_eq!(sandbox.read(format!("{program}.starts")), "\n\n\n", "each install starts it, and so does the test");

    sandbox.write(&program, "#!/bin/sh\necho No usable sandbox >&2; exit 1\n");
    test_with(&sandbox, &site, "").expect_code(0);
    test_with(&sandbox, &site, &program).expect_code(2);
    install(&sandbox, &url).expect_code(0);
    test_with(&sandbox, &site, &program).expect_code(0);
}

#[test]
fn a_browser_that_is_too_old_is_refused() {
    let sandbox = Sandbox::new();
    let replies = r#"{"id":1,"result":{"product":"Chrome/99.0.1"}}\0{"id":2,"result":{"product":"Chrome/99.0.1"}}\0"#;
    sandbox.write("old", format!("#!/bin/sh\nhead -c 1 <&3; sleep 1; printf '{replies}' >&4; exec sleep 60\n"));
    std::fs::set_permissions(sandbox.root.join("old"), std::fs::Permissions::from_mode(0o755)).unwrap();
    let (site, _server) = serve_in_background(Router::new().route("/", get(Html("Open"))));
    let done = test_with(sandbox.test_file("open", r#"Verify "Open" is visible."#), &site, "./old").expect_code(2);
    assert!(done.stdout.contains("version 99, and the oldest that works is 120"), "{done}");
}

#[test]
fn a_challenge_and_a_cookie_of_another_site_fare_alike_in_the_shell_and_the_whole_browser() {
    let script = "<p id=out></p><script>const other = location.origin.replace('127.0.0.1', 'localhost') + '/cookie';
        const ask = () => fetch(other, { credentials: 'include' }).then((it) => it.text());
        fetch('/basic').then(async (it) => out.textContent = `${it.status} ${await ask().then(ask)}`)</script>";
    let challenge = (StatusCode::UNAUTHORIZED, [("www-authenticate", "Basic realm=shop")], Html("Sign in first"));
    let cookie = async |asked: HeaderMap| {
        let value = |name| asked.get(name).map_or("none", |it| it.to_str().unwrap()).to_owned();
        let headers = [
            ("set-cookie", "a=1; SameSite=None; Secure".to_owned()),
            ("access-control-allow-origin", value("origin")),
            ("access-control-allow-credentials", "true".to_owned()),
        ];
        (headers, value("cookie"))
    };
    let router =
        Router::new().route("/", get(Html(script))).route("/basic", get(challenge)).route("/cookie", get(cookie));
    let ((site, _server), sandbox) = (serve_in_background(router), Sandbox::new());
    sandbox.test_file("both", r#"Verify "401 a=1" is visible. Go to /basic. Verify "Sign in first" is visible."#);
    for headless in [true, false] {
        let browser = locate_browser(None, headless).unwrap();
        assert_results(&test_with(&sandbox, &site, browser.to_str().unwrap()).expect_code(0).json(), "both PASS");
    }
}
