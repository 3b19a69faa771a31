//! Django, Flask and FastAPI.

use super::{Folder, Launch};

/// The usual folders of a virtual environment.
pub(super) const ENVIRONMENTS: [&str; 3] = [".venv", "venv", "env"];
const MODULES: [&str; 7] = ["app.py", "main.py", "server.py", "api.py", "wsgi.py", "asgi.py", "__init__.py"];

pub(super) fn launches(folder: Folder) -> Vec<Launch> {
    let python = interpreter(folder);
    if folder.read("manage.py").contains("django") {
        let launch = Launch::new("django", format!("{python} manage.py runserver --noreload"), "manage.py");
        return vec![launch.on([8000], "the default of django").with_port_after("")];
    }
    let prefixes = std::iter::once(String::new()).chain(folder.list(".").into_iter().map(|name| name + "/"));
    let files = prefixes.flat_map(|prefix| MODULES.map(|name| format!("{prefix}{name}")));
    files.filter_map(|file| launch(&python, &file, &folder.read(&file))).collect()
}

/// The file that holds Django's settings.
pub(super) fn django_settings(folder: Folder) -> Option<String> {
    let manage = folder.read("manage.py");
    let named = manage.split_once("DJANGO_SETTINGS_MODULE").and_then(|(_, rest)| rest.split(['"', '\'']).nth(2));
    let usual = folder.list(".").into_iter().map(|name| format!("{name}/settings"));
    let mut modules = named.map(|module| module.replace('.', "/")).into_iter().chain(usual);
    modules.find_map(|module| module_file(folder, &module))
}

/// `module` is written with slashes.
pub(super) fn module_file(folder: Folder, module: &str) -> Option<String> {
    [format!("{module}.py"), format!("{module}/__init__.py")].into_iter().find(|file| folder.has(file))
}

fn launch(python: &str, file: &str, source: &str) -> Option<Launch> {
    let module = file.trim_end_matches(".py").trim_end_matches("/__init__").replace('/', ".");
    let (project_type, arguments, port) = if let Some(name) = assigned(source, "FastAPI(") {
        ("fastapi", format!("uvicorn {module}:{name}"), 8000)
    } else if assigned(source, "Flask(").is_some() || (source.contains("Flask(") && source.contains("def create_app")) {
        ("flask", format!("flask --app {module} run"), 5000)
    } else {
        return None;
    };
    let launch = Launch::new(project_type, format!("{python} -m {arguments}"), file);
    Some(launch.on([port], &format!("the default of {project_type}")).with_port_after("--port"))
}

/// The module-level name that holds what `constructor` makes.
fn assigned<'a>(source: &'a str, constructor: &str) -> Option<&'a str> {
    source.lines().filter_map(|line| line.split_once('=')).find_map(|(left, right)| {
        let name = left.split(':').next()?.trim_end();
        let is_name = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
        (is_name && right.contains(constructor)).then_some(name)
    })
}

pub(super) fn interpreter(folder: Folder) -> String {
    let managers = [("uv.lock", "uv"), ("poetry.lock", "poetry"), ("Pipfile", "pipenv")];
    if let Some((_, manager)) = managers.iter().find(|(file, _)| folder.has(file)) {
        return format!("{manager} run python");
    }
    let mut own =
        ENVIRONMENTS.iter().flat_map(|name| ["bin/python", "Scripts/python.exe"].map(|it| format!("{name}/{it}")));
    own.find(|path| folder.has(path)).unwrap_or_else(|| if cfg!(windows) { "python" } else { "python3" }.into())
}
