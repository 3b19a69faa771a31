//! Go modules and Cargo packages. They have no usual port, so only the source says where they answer.

use super::{Folder, Launch};

pub(super) fn go(folder: Folder) -> Vec<Launch> {
    if !folder.has("go.mod") {
        return Vec::new();
    }
    let program = |package: String| {
        let files =
            folder.list(&package).into_iter().filter(|name| name.ends_with(".go") && !name.ends_with("_test.go"));
        let source: String = files.map(|name| folder.read(&format!("{package}/{name}")) + "\n").collect();
        let is_program = source.lines().any(|line| line.trim() == "package main");
        is_program
            .then(|| Launch::new("go", format!("go run {package}"), "go.mod").with_ports_in(&source, "the source"))
    };
    let commands = folder.list("cmd").into_iter().map(|name| format!("./cmd/{name}"));
    std::iter::once(".".to_owned()).chain(commands).filter_map(program).collect()
}

pub(super) fn cargo(folder: Folder) -> Vec<Launch> {
    if !folder.has("Cargo.toml") {
        return Vec::new();
    }
    let mut programs = Vec::new();
    let members = ["", "crates/"]
        .into_iter()
        .flat_map(|parent| folder.list(parent).into_iter().map(move |name| format!("{parent}{name}/")));
    for package in std::iter::once(String::new()).chain(members) {
        let manifest = folder.read(&format!("{package}Cargo.toml"));
        let Some(name) = package_name(&manifest) else { continue };
        let select = if package.is_empty() { String::new() } else { format!(" -p {name}") };
        let extra = folder.list(&format!("{package}src/bin"));
        let main = if extra.is_empty() { select.clone() } else { format!("{select} --bin {name}") };
        programs.push((main, format!("{package}src/main.rs")));
        programs.extend(extra.iter().map(|entry| match entry.strip_suffix(".rs") {
            Some(name) => (format!("{select} --bin {name}"), format!("{package}src/bin/{entry}")),
            None => (format!("{select} --bin {entry}"), format!("{package}src/bin/{entry}/main.rs")),
        }));
    }
    let launch = |(flags, file): (String, String)| {
        let launch = Launch::new("cargo", format!("cargo run{flags}"), &file).with_ports_in(&folder.read(&file), &file);
        // A first build takes longer than a server may take to answer.
        Launch { build: Some(format!("cargo build{flags}")), ..launch }
    };
    programs.into_iter().filter(|(_, file)| folder.has(file)).map(launch).collect()
}

fn package_name(manifest: &str) -> Option<&str> {
    let mut settings = manifest.split_once("[package]")?.1.lines().filter_map(|line| line.split_once('='));
    settings.find(|(key, _)| key.trim() == "name")?.1.split(['"', '\'']).nth(1)
}
