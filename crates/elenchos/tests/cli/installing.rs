//! The release archive, the npm packages and the wheel, and a machine on which the browser can have no sandbox.
#![cfg(target_os = "linux")]

use std::env::consts::ARCH;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use crate::support::shop::in_repository;
use crate::support::{BINARY, Done, Sandbox};

const VERSION: &str = env!("CARGO_PKG_VERSION");

fn write_script(sandbox: &Sandbox, path: &str, script: &str) {
    sandbox.write(path, format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(sandbox.root.join(path), Permissions::from_mode(0o700)).unwrap();
}

/// Packs a script that does `first` and then becomes the binary, which itself would take too long to compress.
fn package_stand_in(sandbox: &Sandbox, first: &str) -> String {
    write_script(sandbox, "stand-in", &format!("{first}\nexec '{BINARY}' \"$@\""));
    let mut package = sandbox.program(in_repository("scripts/package").to_str().unwrap());
    package.env("ELENCHOS_BINARY", "stand-in").env("CARGO_TARGET_DIR", "built here");
    Done::from(package.output().unwrap()).expect_code(0).stdout
}

/// In the script, `$REPOSITORY` is the checkout, and npm is offline with an empty cache.
fn shell(sandbox: &Sandbox, script: &str) -> Done {
    let mut shell = sandbox.program("bash");
    shell.args(["-ec", script]).env("REPOSITORY", in_repository(""));
    shell.env("npm_config_cache", sandbox.home.join("npm")).env("npm_config_offline", "true");
    shell.env("npm_config_audit", "false").env("npm_config_update_notifier", "false");
    shell.output().unwrap().into()
}

#[test]
fn the_archive_has_all_that_it_should() {
    let sandbox = Sandbox::new();
    let said = package_stand_in(&sandbox, "");
    let archive = said.lines().last().unwrap();
    assert!(archive.starts_with(sandbox.root.join("built here/dist").to_str().unwrap()), "{said}");

    let script = r#"(cd "${0%/*}" && sha256sum --check "$0.sha256") && tar -xvvzf "$0" --strip-components=1"#;
    let listing =
        Done::from(sandbox.program("sh").args(["-c", script, archive]).output().unwrap()).expect_code(0).stdout;
    assert!(listing.lines().any(|line| line.starts_with("-rwxr-xr-x 0/0") && line.ends_with("/elenchos")), "{listing}");
    for file in ["README.md", "LICENSE", "docs/installing.md", "schemas/run.schema.json", "completions/_elenchos"] {
        assert!(!sandbox.read(file).is_empty(), "{file}");
    }
    assert!(sandbox.read("man/man1/elenchos-context-sync-add.1").contains("elenchos context sync add origin"));
    assert!(!listing.contains("demo-agent"), "{listing}");

    let script = "source completions/elenchos.bash; COMP_WORDS=(elenchos de); COMP_CWORD=1
        _elenchos elenchos de elenchos; echo ${COMPREPLY[*]}";
    let offered = Done::from(sandbox.program("bash").args(["-c", script]).output().unwrap()).expect_code(0).stdout;
    assert_eq!(offered, "demo design\n");
}

#[test]
fn the_npm_packages_install_offline_and_the_launcher_passes_everything_on() {
    let sandbox = Sandbox::new();
    let probes = r#"case $1 in
        repeat) printf '[%s]' "$@"; cat; echo aside >&2; exit 7 ;;
        signal) trap 'exit 9' "$2"; kill -s "$2" $PPID; for _ in $(seq 100); do sleep 0.1; done; exit 0 ;;
        die) kill -s TERM $$ ;;
    esac"#;
    package_stand_in(&sandbox, probes);
    sandbox.write("package.json", "{}");
    let install = r#"npm install --global --prefix "$PWD/global" ./built*/dist/*.tgz >&2
        npm install --save-dev ./built*/dist/*.tgz >&2
        npm ci >&2
        global/bin/elenchos --version
        npx --no -- elenchos --version"#;
    assert_eq!(shell(&sandbox, install).expect_code(0).stdout, format!("elenchos {VERSION}\n").repeat(2));

    let repeated = shell(&sandbox, "echo typed | global/bin/elenchos repeat 'a b' '' '$HOME'").expect_code(7);
    assert_eq!([repeated.stdout, repeated.stderr], ["[repeat][a b][][$HOME]typed\n", "aside\n"]);
    for signal in ["INT", "TERM", "HUP"] {
        shell(&sandbox, &format!("global/bin/elenchos signal {signal}")).expect_code(9);
    }
    let killed = shell(&sandbox, "exec global/bin/elenchos die");
    assert_eq!(killed.code, None, "{killed}");

    let refusal = |script: &str| shell(&sandbox, script).expect_code(2).stderr;
    sandbox.write("other.cjs", "Object.defineProperty(process, 'arch', { value: 's390x' });");
    assert!(refusal("node --require ./other.cjs global/bin/elenchos").contains("no binary for linux-s390x"));
    let name = format!("elenchos-cli-linux-{}", if ARCH == "x86_64" { "x64" } else { "arm64" });
    sandbox.write(format!("node_modules/{name}/package.json"), r#"{"version": "0.0.1"}"#);
    assert!(refusal("node_modules/.bin/elenchos").contains("is version 0.0.1"));
    fs::remove_dir_all(sandbox.root.join("node_modules").join(&name)).unwrap();
    assert!(refusal("node_modules/.bin/elenchos").contains(&format!("install the file {name}-{VERSION}.tgz")));
}

#[test]
fn a_build_must_be_static_and_only_then_is_its_wheel_for_every_linux() {
    let sandbox = Sandbox::new();
    let source = format!("int main(int count, char **words) {{ return execv(\"{BINARY}\", words); }}");
    sandbox.write("stand-in.c", format!("#include <unistd.h>\n{source}\n"));
    // In place of a release build, this links the stand-in as the flags ask, unless they are overridden.
    let cargo = r#"case ${CARGO_ENCODED_RUSTFLAGS:-$RUSTFLAGS} in *+crt-static*) static=-static ;; esac
        folder=$CARGO_TARGET_DIR/${CARGO_BUILD_TARGET:?}/release
        mkdir -p "$folder" && cc $static -o "$folder/elenchos" "$CARGO_TARGET_DIR/stand-in.c""#;
    write_script(&sandbox, "tools/cargo", cargo);
    let package = |variables: &str| {
        let start = r#"unset ELENCHOS_BINARY CARGO_ENCODED_RUSTFLAGS; PATH=$PWD/tools:$PATH CARGO_TARGET_DIR=$PWD"#;
        shell(&sandbox, &format!(r#"{start} {variables} "$REPOSITORY/scripts/package""#))
    };

    let refused = package("CARGO_BUILD_TARGET=chosen CARGO_ENCODED_RUSTFLAGS=-Copt-level=1").expect_code(2);
    assert!(refused.stderr.contains("not static") && !sandbox.root.join("dist").exists(), "{refused}");
    let dynamic = package("ELENCHOS_BINARY=chosen/release/elenchos").expect_code(0);
    assert!(dynamic.stdout.contains(&format!("-py3-none-linux_{ARCH}.whl\n")), "{dynamic}");
    let built = package("").expect_code(0);
    assert!(built.stdout.contains(&format!("-py3-none-manylinux2014_{ARCH}.musllinux_1_1_{ARCH}.whl\n")), "{built}");

    let install = r#"(cd dist && sha256sum --check --quiet *.sha256)
        "$REPOSITORY/target/python/bin/pip" --isolated install --no-index --disable-pip-version-check \
            --prefix python dist/*manylinux*.whl >&2
        cmp python/bin/elenchos ./*-linux-*/release/elenchos
        python/bin/elenchos --version"#;
    assert_eq!(shell(&sandbox, install).expect_code(0).stdout, format!("elenchos {VERSION}\n"));
}

#[test]
fn a_browser_that_is_denied_its_sandbox_starts_only_by_consent() {
    let sandbox = Sandbox::new();
    sandbox.write("index.html", "Open").write("open_test.md", "## Open\nGo to /. Verify \"Open\" is visible.\n");
    let test = |consent: &str| {
        let mut user = sandbox.program("bwrap");
        user.args(["--unshare-user", "--disable-userns", "--uid", "1000", "--dev-bind", "/", "/", BINARY, "test"]);
        user.args(["--start", &format!("'{BINARY}' serve --port {{{{port}}}}"), "--url", "http://127.0.0.1:{{port}}"]);
        Done::from(user.env("ELENCHOS_ALLOW_UNSANDBOXED_BROWSER", consent).output().unwrap())
    };
    let refused = test("0").expect_code(2);
    assert!(refused.to_string().contains("ELENCHOS_ALLOW_UNSANDBOXED_BROWSER=1"), "{refused}");
    test("1").expect_code(0);
}
