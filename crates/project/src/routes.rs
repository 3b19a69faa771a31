//! The addresses that a project's files declare. They are guesses, and one that leads nowhere costs only a visit.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use elenchos_base::text;
use regex::Regex;

const MOST_ROUTES: usize = 300;
const MOST_SOURCES: usize = 400;

/// One of these is in the path of nearly every file that declares routes.
const SOURCE_WORDS: [&str; 8] = ["route", "urls", "app", "main", "server", "index", "view", "controller"];
const SOURCE_EXTENSIONS: [&str; 10] = ["js", "jsx", "mjs", "cjs", "ts", "tsx", "py", "rb", "go", "php"];
const OTHER_FOLDERS: [&str; 9] =
    ["node_modules", "test", "tests", "e2e", "templates", "dist", "build", "coverage", "vendor"];

/// As Express, Flask, FastAPI, Go, Laravel, Rails and the routers of React, Vue and Angular write them.
static DECLARED: LazyLock<Option<Regex>> = LazyLock::new(|| {
    let beginnings = r#"(?:\b(?:app|router|server|bp|blueprint|r|mux|http)\.(?:get|route|GET|Get|HandleFunc)\(|Route::get\(|^\s*get |\bpath\s*[=:]\s*\{?)"#;
    Regex::new(&format!(r#"(?m){beginnings}\s*["'`](?:GET )?(/[^"'`\s]*)["'`]"#)).ok()
});
/// Django's `path("notes/", …)`, with the module if it is an `include`.
static OF_DJANGO: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"\bpath\(\s*["']([^"']*)["']\s*,\s*(?:include\(\s*\(?\s*["']([\w.]+)["'])?"#).ok());

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Route {
    /// It begins with a slash, and has no parameter.
    pub address: String,
    /// From the project's root.
    pub file: PathBuf,
}

/// `files` are the project's own, and start at `root`.
pub fn routes_in(root: &Path, files: &[PathBuf]) -> Vec<Route> {
    let is_other = |file: &&PathBuf| file.iter().any(|part| OTHER_FOLDERS.iter().any(|it| part == *it));
    let files: Vec<&PathBuf> = files.iter().filter(|file| !is_other(file)).collect();
    let read = |file: &&PathBuf| Some((PathBuf::clone(file), text::read(&root.join(file), "file").ok()?.text));
    let sources = files.iter().filter(|file| may_declare_routes(file)).take(MOST_SOURCES).filter_map(read).collect();
    let by_name =
        files.iter().filter_map(|file| Some(Route { address: address_of(file)?, file: PathBuf::clone(file) }));
    let mut seen = HashSet::new();
    let is_a_page = |route: &Route| {
        let has_parameter = route.address.contains([':', '<', '{', '[', '*', '$', '(', '\\']);
        !has_parameter && !route.address.starts_with("//") && !route.address.split('/').any(|part| part == "api")
    };
    let all = by_name.chain(declared_in(&sources)).filter(is_a_page);
    all.filter(|route| seen.insert(route.address.clone())).take(MOST_ROUTES).collect()
}

fn may_declare_routes(file: &Path) -> bool {
    let name = file.to_string_lossy().to_lowercase();
    SOURCE_EXTENSIONS.iter().any(|it| file.extension().is_some_and(|own| own == *it))
        && SOURCE_WORDS.iter().any(|word| name.contains(word))
}

/// For a static site, and for Next.js, Nuxt, Astro and SvelteKit.
fn address_of(file: &Path) -> Option<String> {
    let parts: Vec<&str> = file.iter().map(|part| part.to_str()).collect::<Option<_>>()?;
    let parts = parts.strip_prefix(&["src"]).unwrap_or(&parts);
    let (name, folders) = parts.split_last()?;
    let (stem, extension) = name.rsplit_once('.')?;
    let is_component = ["js", "jsx", "ts", "tsx", "vue", "astro", "mdx", "svelte"].contains(&extension);
    let (folders, last) = match (folders, stem) {
        (["public" | "www" | "site", rest @ ..] | rest, _) if extension == "html" => {
            (rest, if stem == "index" { "" } else { *name })
        }
        (["app", rest @ ..], "page") | (["routes", rest @ ..], "+page") if is_component => (rest, ""),
        (["pages", rest @ ..], "index") if is_component => (rest, ""),
        // A name in capitals is that of a component, which a router gives an address.
        (["pages", rest @ ..], _) if is_component && stem.starts_with(char::is_lowercase) => (rest, stem),
        _ => return None,
    };
    let segments = folders.iter().copied().filter(|part| !part.starts_with(['(', '@']));
    let path = segments.chain(Some(last).filter(|last| !last.is_empty())).collect::<Vec<_>>().join("/");
    Some(format!("/{path}{}", if extension == "html" && last.is_empty() && !path.is_empty() { "/" } else { "" }))
}

fn declared_in(sources: &BTreeMap<PathBuf, String>) -> Vec<Route> {
    let (Some(declared), Some(of_django)) = (&*DECLARED, &*OF_DJANGO) else { return Vec::new() };
    let includes = sources.values().flat_map(|text| of_django.captures_iter(text));
    let prefixes: Vec<(PathBuf, String)> = includes
        .filter_map(|it| Some((format!("{}.py", it.get(2)?.as_str().replace('.', "/")).into(), it[1].to_owned())))
        .collect();
    let mut routes = Vec::new();
    for (file, text) in sources {
        let prefix = prefixes.iter().find(|(module, _)| file.ends_with(module)).map_or("", |(_, prefix)| prefix);
        let paths = of_django.captures_iter(text).filter(|it| file.ends_with("urls.py") && it.get(2).is_none());
        let addresses = paths.map(|it| format!("/{prefix}{}", &it[1]));
        let addresses = addresses.chain(declared.captures_iter(text).map(|it| it[1].to_owned()));
        routes.extend(addresses.map(|address| Route { address, file: file.clone() }));
    }
    routes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn routes_come_from_the_names_of_files_and_from_what_they_declare() {
        let root = tempfile::tempdir().unwrap();
        let files = [
            ("src/app/(shop)/cart/page.tsx", ""),
            ("src/app/items/[id]/page.tsx", ""),
            ("pages/about.vue", ""),
            ("src/pages/Home.jsx", ""),
            ("src/routes/help/+page.svelte", ""),
            ("public/terms/index.html", ""),
            ("notes/templates/list.html", ""),
            ("site/urls.py", "path('notes/', include('notes.urls')), path('admin/', admin.site.urls)"),
            ("notes/urls.py", "path('new/', views.new), path('<int:id>/', views.one)"),
            (
                "server.js",
                "app.get('/orders', a); app.post('/pay', b); app.get('/api/orders', c); app.get('/o/:id', d)",
            ),
            ("src/App.jsx", "<Route path=\"/settings\" element={<Settings />} />"),
        ];
        for (name, text) in files {
            std::fs::create_dir_all(root.path().join(name).parent().unwrap()).unwrap();
            std::fs::write(root.path().join(name), text).unwrap();
        }
        let routes = routes_in(root.path(), &files.map(|(name, _)| PathBuf::from(name)));
        let addresses = Vec::from_iter(routes.iter().map(|route| route.address.as_str())).join(" ");
        assert_eq!(addresses, "/cart /about /help /terms/ /notes/new/ /orders /admin/ /settings");
    }
}
