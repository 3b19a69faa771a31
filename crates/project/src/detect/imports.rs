//! Follows the imports of JavaScript and Python files, as far as they stay in the project.

use std::path::Path;

use elenchos_base::paths::relative_within;

use super::{Folder, code_lines, python};

/// Settings lie near the file that needs them, so the search ends after so many files.
const MOST_FILES: usize = 40;
const JS_ENDINGS: [&str; 8] = ["", ".js", ".mjs", ".cjs", ".ts", ".json", "/index.js", "/index.ts"];

/// Those of `first` that are files, then what they import, the nearest first.
pub(super) fn reached_from(folder: Folder, first: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut files: Vec<String> = first.into_iter().filter(|file| folder.0.join(file).is_file()).collect();
    let mut done = 0;
    while let Some(file) = files.get(done).filter(|_| files.len() < MOST_FILES) {
        let (source, parent) = (folder.read(file), Path::new(file).with_file_name(""));
        let imported =
            if file.ends_with(".py") { of_python(folder, &parent, &source) } else { of_js(folder, &parent, &source) };
        for file in imported {
            if !files.contains(&file) {
                files.push(file);
            }
        }
        done += 1;
    }
    files
}

fn of_js(folder: Folder, parent: &Path, source: &str) -> Vec<String> {
    let quoted = code_lines(source).flat_map(|line| line.split(['"', '\'']).skip(1).step_by(2));
    let file = |name: &str| {
        let path = inside(folder, &parent.join(name))?;
        // TypeScript imports a file by the name of its output.
        let names = JS_ENDINGS.iter().map(|ending| format!("{path}{ending}")).chain([path.replace(".js", ".ts")]);
        names.into_iter().find(|file| folder.0.join(file).is_file())
    };
    quoted.filter(|name| name.starts_with("./") || name.starts_with("../")).filter_map(file).collect()
}

fn of_python(folder: Folder, parent: &Path, source: &str) -> Vec<String> {
    let mut modules = Vec::new();
    for line in code_lines(source) {
        let words: Vec<&str> = line.split([' ', ',', '(', ')']).filter(|word| !word.is_empty()).collect();
        match words[..] {
            ["import", module, ..] => modules.push(module.to_owned()),
            ["from", module, "import", ref names @ ..] => {
                let joint = if module.ends_with('.') { "" } else { "." };
                modules.push(module.to_owned());
                modules.extend(names.iter().map(|name| format!("{module}{joint}{name}")));
            }
            _ => {}
        }
    }
    let file = |module: &String| {
        let name = module.trim_start_matches('.');
        let roots = match module.len() - name.len() {
            0 => vec![Path::new(""), Path::new("src")],
            dots => vec![parent.ancestors().nth(dots - 1)?],
        };
        let mut paths = roots.into_iter().filter_map(|root| inside(folder, &root.join(name.replace('.', "/"))));
        paths.find_map(|path| python::module_file(folder, &path))
    };
    modules.iter().filter_map(file).collect()
}

/// A path of the project in its plain spelling.
fn inside(folder: Folder, path: &Path) -> Option<String> {
    let path = relative_within(folder.0, &folder.0.join(path))?;
    Some(path.to_str().filter(|path| !path.is_empty())?.replace('\\', "/"))
}
