//! The commands with which a project checks itself: linters, type checks, unit tests and the build.

use serde_json::Value;

use super::{Folder, node, python, words};

/// Of each group, the first script that can run unattended is taken.
const SCRIPTS: [&[&str]; 4] = [
    &["lint"],
    &["typecheck", "type-check", "check-types", "check:types", "types", "tsc", "check"],
    &["test:ci", "test:run", "test", "test:unit"],
    &["build"],
];
/// A script that has one of these starts a server or a browser of its own, never ends, or would start Elenchos again.
const UNFIT: [&str; 7] = ["playwright test", "cypress", "nodemon", "chokidar", "elenchos", "no test specified", "--ui"];
const WATCH_FLAGS: [&str; 4] = ["--watch", "--watchAll", "--watch=true", "--watchAll=true"];
/// Their sources are not plain TypeScript, so `tsc` alone finds faults that are none.
const OWN_TYPE_CHECKS: [&str; 5] = ["next", "vue", "nuxt", "svelte", "astro"];

pub(crate) fn commands(root: &std::path::Path) -> Vec<String> {
    let folder = Folder(root);
    let mut commands = node::package(folder).map(|package| of_node(folder, &package)).unwrap_or_default();
    commands.extend(of_python(folder));
    let (is_rails, has_specs) = (folder.has("bin/rails"), folder.has("Gemfile") && folder.has("spec/spec_helper.rb"));
    let others = [
        (folder.has("Cargo.toml"), "cargo test --workspace --no-fail-fast"),
        (folder.has("go.mod"), "go vet ./..."),
        (folder.has("go.mod"), "go test ./..."),
        (is_rails && folder.has("test"), "bin/rails test"),
        (has_specs, "bundle exec rspec"),
    ];
    commands.extend(others.into_iter().filter(|(applies, _)| *applies).map(|(_, command)| command.to_owned()));
    commands
}

fn of_node(folder: Folder, package: &Value) -> Vec<String> {
    let members = workspace_members(folder, package);
    let first_fit = |names: &[&str]| {
        let own = names.iter().find_map(|name| script_command(folder, package, name));
        own.or_else(|| names.iter().find_map(|name| command_for_members(folder, package, &members, name)))
    };
    let [lint, types, test, build] = SCRIPTS.map(first_fit);
    let bare_tsc = || {
        let is_in_build = words(package["scripts"]["build"].as_str().unwrap_or_default()).any(|word| word == "tsc");
        let is_plain = !OWN_TYPE_CHECKS.iter().any(|name| node::depends_on(package, name));
        let has_types = folder.has("tsconfig.json") && node::depends_on(package, "typescript");
        (has_types && is_plain && !is_in_build).then(|| format!("{} tsc --noEmit", node::exec_command(folder, package)))
    };
    [lint, types.or_else(bare_tsc), test, build].into_iter().flatten().collect()
}

/// The manifests of a monorepo's packages, where its patterns are plain ones such as `packages/*`.
fn workspace_members(folder: Folder, package: &Value) -> Vec<Value> {
    let of_pnpm = folder.read("pnpm-workspace.yaml");
    let of_pnpm = of_pnpm.lines().filter_map(|line| Some(line.trim().strip_prefix("- ")?.trim_matches(['"', '\''])));
    let patterns = package["workspaces"].as_array().into_iter().flatten().filter_map(Value::as_str).chain(of_pnpm);
    let places = patterns.flat_map(|pattern| match pattern.split_once("/*") {
        Some((parent, _)) => folder.list(parent).iter().map(|name| format!("{parent}/{name}")).collect(),
        None => vec![pattern.to_owned()],
    });
    places.filter_map(|place| serde_json::from_str(&folder.read(&format!("{place}/package.json"))).ok()).collect()
}

fn command_for_members(folder: Folder, package: &Value, members: &[Value], name: &str) -> Option<String> {
    let scripts: Vec<&str> = members.iter().filter_map(|member| member["scripts"][name].as_str()).collect();
    let is_unfit = |text: &&str| UNFIT.iter().chain(&WATCH_FLAGS).any(|word| text.contains(word));
    if scripts.is_empty() || scripts.iter().any(is_unfit) || package["scripts"][name].is_string() {
        return None;
    }
    Some(match node::package_manager(folder, package) {
        "pnpm" => format!("pnpm --recursive --no-bail run {name}"),
        _ => format!("npm run {name} --workspaces --if-present"),
    })
}

/// Most runners stop watching when `CI` is set. One that is told to watch is run without that word.
fn script_command(folder: Folder, package: &Value, name: &str) -> Option<String> {
    let text = package["scripts"][name].as_str().filter(|text| !text.trim().is_empty())?;
    let is_fit = |text: &str| !UNFIT.iter().any(|word| text.contains(word));
    if !is_fit(text) {
        // Of `vitest run && playwright test`, the first half can be had.
        let (first, _) = text.split_once("&&").filter(|(first, _)| is_fit(first))?;
        let is_plain = !first.contains(['"', '\'', ';', '|']) && !["echo", "cd"].contains(&words(first).next()?);
        return is_plain.then(|| format!("npm exec --no --call \"{}\"", first.trim()));
    }
    let all: Vec<&str> = text.split_whitespace().collect();
    let manager = node::package_manager(folder, package);
    let is_watch = |at: usize| match (all[0], all[at]) {
        ("vitest", "watch" | "dev") => at == 1,
        ("vitest" | "tsc" | "mocha" | "ava" | "rollup" | "webpack", "-w") => true,
        (_, word) => WATCH_FLAGS.contains(&word),
    };
    let kept: Vec<&str> = (0..all.len()).filter(|at| !is_watch(*at)).map(|at| all[at]).collect();
    match kept[..] {
        ["ng", "test"] => Some(format!("{} ng test --watch=false", node::exec_command(folder, package))),
        _ if kept.len() == all.len() => Some(format!("{manager} run {name}")),
        _ if text.contains(['&', '|', ';', '$', '*', '>']) || all[0].contains('=') => None,
        ["node" | "bun", ..] => Some(kept.join(" ")),
        _ => Some(format!("{} {}", node::exec_command(folder, package), kept.join(" "))),
    }
}

fn of_python(folder: Folder) -> Vec<String> {
    let names = folder.list(".");
    let manifests = names.iter().filter(|name| {
        ["pyproject.toml", "setup.cfg", "tox.ini", "Pipfile"].contains(&name.as_str())
            || name.starts_with("requirements")
    });
    let declared: String = manifests.map(|name| folder.read(name)).collect();
    let has_pytest = declared.contains("pytest") || folder.has("pytest.ini") || folder.has("conftest.py");
    let places =
        [".".to_owned()].into_iter().chain(names.iter().flat_map(|name| [name.clone(), format!("{name}/tests")]));
    let places = places.chain(folder.list("tests").into_iter().map(|name| format!("tests/{name}")));
    let is_test = |name: &String| name.ends_with("_test.py") || (name.starts_with("test") && name.ends_with(".py"));
    let mut tests = places.filter_map(|place| Some((folder.list(&place).into_iter().find(is_test)?, place)));

    let pytest = "-m pytest --continue-on-collection-errors".to_owned();
    let runner = match tests.next() {
        _ if folder.read("manage.py").contains("django") && !has_pytest => Some("manage.py test --noinput".to_owned()),
        Some((file, place)) if !has_pytest && folder.read(&format!("{place}/{file}")).contains("TestCase") => {
            let is_found_from_root = place == "." || folder.has(&format!("{place}/__init__.py"));
            Some(if is_found_from_root { "-m unittest".to_owned() } else { format!("-m unittest discover -s {place}") })
        }
        found => found.map(|_| pytest),
    };
    let has_ruff = declared.contains("[tool.ruff") || folder.has("ruff.toml") || folder.has(".ruff.toml");
    let has_mypy = declared.contains("[tool.mypy]") || declared.contains("[mypy]") || folder.has("mypy.ini");
    let linters = [has_ruff.then(|| "-m ruff check .".to_owned()), has_mypy.then(|| "-m mypy .".to_owned())];
    let python = python::interpreter(folder);
    linters.into_iter().chain([runner]).flatten().map(|arguments| format!("{python} {arguments}")).collect()
}
