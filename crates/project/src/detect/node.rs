//! Projects with a `package.json`.

use serde_json::Value;

use super::scripts::Script;
use super::{Folder, Launch, PortChoice, imports, ports};

const SCRIPTS: [&str; 5] = ["dev", "start", "preview", "serve", "demo"];
const ENTRIES: [&str; 4] = ["server", "index", "app", "main"];
const EXTENSIONS: [&str; 5] = ["js", "mjs", "cjs", "ts", "mts"];

/// A dependency and the project type that it shows. Those that are built on Vite come before it.
const FRAMEWORKS: [(&str, &str); 9] = [
    ("next", "next"),
    ("astro", "astro"),
    ("@sveltejs/kit", "sveltekit"),
    ("nuxt", "nuxt"),
    ("@angular/cli", "angular"),
    ("vite", "vite"),
    ("express", "express"),
    ("fastify", "fastify"),
    ("koa", "koa"),
];

/// How a server is told its port.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Told {
    /// By `--port`. Of several, the last counts.
    LastFlag,
    /// By `--port`, which it must not be given twice.
    OnlyFlag,
    /// By `PORT`, unless the script names a port.
    Variable,
}

/// A program in a script, the port that it takes unless told otherwise, and how it is told.
const SERVERS: [(&str, u16, Told); 10] = [
    ("next", 3000, Told::LastFlag),
    ("astro", 4321, Told::OnlyFlag),
    ("nuxt", 3000, Told::LastFlag),
    ("nuxi", 3000, Told::LastFlag),
    ("ng", 4200, Told::OnlyFlag),
    ("vite", 5173, Told::LastFlag),
    ("react-scripts", 3000, Told::Variable),
    ("http-server", 8080, Told::OnlyFlag),
    ("parcel", 1234, Told::LastFlag),
    ("serve", 3000, Told::Variable),
];
const VITE_PREVIEW_PORT: u16 = 4173;

const LOCK_FILES: [(&str, &str); 5] = [
    ("pnpm-lock.yaml", "pnpm"),
    ("yarn.lock", "yarn"),
    ("bun.lock", "bun"),
    ("bun.lockb", "bun"),
    ("package-lock.json", "npm"),
];

pub(super) fn package(folder: Folder) -> Option<Value> {
    serde_json::from_str(&folder.read("package.json")).ok()
}

pub(super) fn depends_on(package: &Value, name: &str) -> bool {
    ["dependencies", "devDependencies"].iter().any(|list| package[list].get(name).is_some())
}

pub(super) fn launches(folder: Folder) -> Vec<Launch> {
    let Some(package) = package(folder) else { return Vec::new() };
    let project_type = FRAMEWORKS.iter().find(|(name, _)| depends_on(&package, name)).map_or("node", |(_, kind)| kind);
    let (manager, scripts) = (package_manager(folder, &package), &package["scripts"]);
    let scripted = SCRIPTS.iter().filter_map(|name| {
        let script = Script(scripts[name].as_str()?);
        let builds_first = scripts[format!("pre{name}")].as_str().is_some_and(|before| before.contains("build"));
        let needs_build = script.serves_a_build() && scripts["build"].is_string() && !builds_first;
        let launch = Launch::new(project_type, format!("{manager} run {name}"), format!("package.json: {}", script.0));
        let launch = Launch { build: needs_build.then(|| format!("{manager} run build")), ..launch };
        Some(with_ports(launch, folder, script, manager))
    });
    let launches: Vec<Launch> = scripted.collect();
    if !launches.is_empty() {
        return launches;
    }
    let runtime = if manager == "bun" { "bun" } else { "node" };
    let servers = entry_files().filter(|file| !file.ends_with("ts") && folder.read(file).contains(".listen("));
    let launch = |file: String| {
        with_ports(Launch::new(project_type, format!("{runtime} {file}"), &file), folder, Script(&file), manager)
    };
    servers.map(launch).collect()
}

/// The words that run a dependency's program, and never download one.
pub(super) fn exec_command(folder: Folder, package: &Value) -> &'static str {
    match package_manager(folder, package) {
        "pnpm" => "pnpm exec",
        "yarn" => "yarn run",
        "bun" => "bun run",
        _ => "npx --no-install",
    }
}

/// In a workspace, the lock file lies above the package.
pub(super) fn package_manager(folder: Folder, package: &Value) -> &'static str {
    let declared = package["packageManager"].as_str().and_then(|name| name.split('@').next());
    let by_lock_file = || {
        let top = crate::project::git_root(folder.0).unwrap_or(folder.0);
        let mut folders = folder.0.ancestors().take_while(|folder| folder.starts_with(top));
        folders.find_map(|folder| LOCK_FILES.iter().find(|(file, _)| folder.join(file).exists()))
    };
    LOCK_FILES.iter().find(|(_, name)| Some(*name) == declared).or_else(by_lock_file).map_or("npm", |(_, name)| name)
}

/// `None` for a project that is no package.
pub(super) fn install_command(folder: Folder) -> Option<&'static str> {
    let package = package(folder)?;
    let top = crate::project::git_root(folder.0).unwrap_or(folder.0);
    let has = |file: &str| folder.0.ancestors().take_while(|it| it.starts_with(top)).any(|it| it.join(file).exists());
    let is_locked = has("npm-shrinkwrap.json") || LOCK_FILES.iter().any(|(file, _)| has(file));
    Some(match (package_manager(folder, &package), is_locked) {
        ("pnpm", true) => "pnpm install --frozen-lockfile",
        ("yarn", true) if has(".yarnrc.yml") => "yarn install --immutable",
        ("yarn", true) => "yarn install --frozen-lockfile",
        ("bun", true) => "bun install --frozen-lockfile",
        (_, true) => "npm ci",
        ("pnpm", false) => "pnpm install",
        ("yarn", false) => "yarn install",
        ("bun", false) => "bun install",
        (_, false) => "npm install --no-package-lock",
    })
}

fn entry_files() -> impl Iterator<Item = String> {
    let stems = ["", "src/"].into_iter().flat_map(|folder| ENTRIES.map(|name| format!("{folder}{name}")));
    stems.flat_map(|stem| EXTENSIONS.map(|extension| format!("{stem}.{extension}")))
}

/// Adds the ports that `script` may open, and the way to give it another.
fn with_ports(launch: Launch, folder: Folder, script: Script, manager: &str) -> Launch {
    let last = script.last_words();
    let Some(&(server, default, told)) = SERVERS.iter().find(|(server, ..)| last.contains(server)) else {
        return of_own_server(launch, folder, script);
    };
    let named = ports::in_command(script.0);
    let launch = match named {
        Some(port) => launch.on([port], "the script"),
        None => as_configured(launch, folder, (server, default), server == "vite" && last.contains(&"preview")),
    };
    let has_flag = last.iter().any(|word| matches!(word.split('=').next(), Some("--port" | "-p" | "-l" | "--listen")));
    let is_last_program = script.program().is_some_and(|program| program == server);
    match told {
        Told::Variable if is_last_program && named.is_none() && !has_flag => {
            Launch { port_choice: PortChoice::Variable(server.into()), ..launch }
        }
        Told::LastFlag | Told::OnlyFlag if is_last_program && (told == Told::LastFlag || !has_flag) => {
            // Only npm takes the options after a script's name for its own.
            launch.with_port_after(if manager == "npm" { "-- --port" } else { "--port" })
        }
        _ => launch,
    }
}

fn as_configured(launch: Launch, folder: Folder, (server, default): (&str, u16), previews: bool) -> Launch {
    for file in EXTENSIONS.map(|extension| format!("{server}.config.{extension}")) {
        let ports = ports::in_source(block(&folder.read(&file), if previews { "preview:" } else { "server:" }));
        if !ports.is_empty() {
            return launch.on(ports, &file);
        }
    }
    launch.on([if previews { VITE_PREVIEW_PORT } else { default }], &format!("the default of {server}"))
}

/// For a server that the project has written itself.
fn of_own_server(launch: Launch, folder: Folder, script: Script) -> Launch {
    if let Some(port) = ports::in_command(script.0) {
        return launch.on([port], "the script");
    }
    let mut entries = script.last_words().into_iter().map(str::to_owned).chain(entry_files());
    let found = entries.find_map(|entry| {
        // What a server imports may read `PORT` for it, but a number there is as likely the port of a database.
        let is_spelt_out = !ports::in_source(&folder.read(&entry)).is_empty();
        let reads_port = |file: &String| ports::is_from_variable(&folder.read(file));
        if is_spelt_out { Some(entry) } else { imports::reached_from(folder, [entry]).into_iter().find(reads_port) }
    });
    match found {
        Some(file) => launch.with_ports_in(&folder.read(&file), &file),
        None if matches!(launch.project_type, "express" | "fastify" | "koa") => {
            let evidence = format!("usual for {}", launch.project_type);
            launch.on([3000], &evidence)
        }
        None => launch,
    }
}

/// What follows `key` in a configuration file, up to the next brace that opens or closes something inside it.
fn block<'a>(text: &'a str, key: &str) -> &'a str {
    text.split_once(key).and_then(|(_, rest)| rest.split(['{', '}']).nth(1)).unwrap_or_default()
}
