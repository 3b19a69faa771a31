use std::fs;

use super::*;

fn folder_with(files: &[(&str, &str)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

fn detect(files: &[(&str, &str)]) -> Detection {
    Detection::of(folder_with(files).path(), "elenchos")
}

/// `type: command @ports; …`
fn summary(files: &[(&str, &str)]) -> String {
    let detection = detect(files);
    let line = |start: &Candidate| {
        let urls = detection.urls(Some(&CommandLine::parse(&start.value).unwrap()));
        urls.iter().fold(start.value.clone(), |line, url| line + &url.value.replace("http://localhost:", " @"))
    };
    format!("{}: {}", detection.project_type, detection.starts().iter().map(line).collect::<Vec<_>>().join("; "))
}

fn node(dependency: &str, scripts: &str, other: (&str, &str)) -> String {
    let package =
        format!(r#"{{"devDependencies": {{"{dependency}": "1", "typescript": "5"}}, "scripts": {{{scripts}}}}}"#);
    summary(&[("package.json", &package), other])
}

#[test]
fn node_projects() {
    let vite = r#""dev": "vite", "build": "vite build", "preview": "vite preview""#;
    assert_eq!(
        node("vite", vite, ("index.html", "")),
        "vite: npm run dev -- --port {{port}} @{{port}}; npm run preview -- --port {{port}} @{{port}}"
    );
    assert_eq!(node("express", r#""start": "node www""#, ("bun.lock", "")), "express: bun run start @3000");
    let server = ("server.js", "const port = process.env.PORT || 8123;\nsetTimeout(f, 5000);\napp.listen(port);");
    assert_eq!(node("koa", "", server), "koa: node server.js @{{port}}");
    assert_eq!(node("koa", r#""start": "PORT=4000 node server.js""#, server), "koa: npm run start @4000");
    assert_eq!(node("koa", "", ("server.js", "const PORT = 8123;\napp.listen(PORT);")), "koa: node server.js @8123");
    assert_eq!(node("left-pad", r#""start": "node a.js""#, ("a.js", "")), "node: npm run start");
    assert_eq!(node("left-pad", "", ("index.html", "")), "static: elenchos serve . --port {{port}} @{{port}}");
    let files = [
        ("package.json", r#"{"scripts": {"dev": "tsx watch src/index.ts"}}"#),
        ("src/index.ts", "import { config } from './config.js';\napp.listen(config.port);"),
        ("src/config.ts", "const { PORT } = process.env;"),
    ];
    assert_eq!(summary(&files), "node: npm run dev @{{port}}");
}

#[test]
fn a_script_gets_a_port_only_where_that_reaches_its_server() {
    let free = "npm run dev -- --port {{port}} @{{port}}";
    for (script, other, expected) in [
        ("next dev -p 3100", "a", free),
        ("prisma generate && NODE_OPTIONS=--inspect next dev --turbopack", "a", free),
        ("dotenv -e .env.local -- next dev", "a", free),
        ("cross-env A=1 nuxt dev", "a", free),
        ("ng serve", "a", free),
        ("next dev", "pnpm-lock.yaml", "pnpm run dev --port {{port}} @{{port}}"),
        ("astro dev", "yarn.lock", "yarn run dev --port {{port}} @{{port}}"),
        ("bunx --bun vite", "bun.lock", "bun run dev --port {{port}} @{{port}}"),
        ("react-scripts start", "a", "npm run dev @{{port}}"),
        ("PORT=4000 react-scripts start", "a", "npm run dev @4000"),
        ("serve -l 4000", "a", "npm run dev @4000"),
        ("astro dev --port 4000", "a", "npm run dev @4000"),
        ("vite & node api.js", "a", "npm run dev @5173"),
        ("concurrently vite npm:api", "vite.config.ts", "npm run dev @4000"),
    ] {
        let config = "export default { server: { port: 4000, proxy: { port: 9000 } } }";
        assert_eq!(node("x", &format!(r#""dev": "{script}""#), (other, config)), format!("node: {expected}"));
    }
}

#[test]
fn other_projects() {
    for (files, expected) in [
        (
            &[("manage.py", "import django"), ("uv.lock", "")][..],
            "django: uv run python manage.py runserver --noreload {{port}} @{{port}}",
        ),
        (
            &[("shop/__init__.py", "def create_app():\n  app = Flask(__name__)"), (".venv/bin/python", "")],
            "flask: .venv/bin/python -m flask --app shop run --port {{port}} @{{port}}",
        ),
        (
            &[("app/main.py", "api: FastAPI = FastAPI()"), ("poetry.lock", "")],
            "fastapi: poetry run python -m uvicorn app.main:api --port {{port}} @{{port}}",
        ),
        (&[("bin/rails", ""), ("public/index.html", "")], "rails: bin/rails server --port {{port}} @{{port}}"),
        (
            &[("go.mod", ""), ("cmd/web/main.go", "package main\nr.Run(\":8090\")"), ("lib.go", "package lib")],
            "go: go run ./cmd/web @8090",
        ),
        (
            &[
                ("Cargo.toml", "[package]\nname = \"a\""),
                ("src/main.rs", "bind(\"127.0.0.1:7878\")"),
                ("src/bin/b.rs", ""),
            ],
            "cargo: cargo run --bin a @7878; cargo run --bin b",
        ),
        (&[("go.mod", ""), ("main.go", "package main\nport := os.Getenv(\"PORT\")")], "go: go run . @{{port}}"),
        (
            &[("Cargo.toml", "[package]\nname = \"a\""), ("src/main.rs", "std::env::var(\"PORT\")")],
            "cargo: cargo run @{{port}}",
        ),
        (&[("public/index.html", "")], "static: elenchos serve public --port {{port}} @{{port}}"),
        (&[("package.json", "{")], "node: "),
        (&[], "unknown: "),
    ] {
        assert_eq!(summary(files), expected);
    }
}

#[test]
fn a_command_of_the_users_own_gets_only_the_port_that_it_names() {
    let detection = detect(&[("package.json", r#"{"scripts": {"start": "vite"}}"#)]);
    let url = |start| detection.urls(Some(&CommandLine::parse(start).unwrap())).pop().map(|url| url.value);
    assert_eq!(url("npm start").as_deref(), Some("http://localhost:5173"));
    assert_eq!(url("npm start -- --port=9000").as_deref(), Some("http://localhost:9000"));
    assert_eq!(url("./serve.sh"), None);
    assert_eq!(url("./serve.sh {{port}}").as_deref(), Some("http://localhost:{{port}}"));
    let completed = |start| detection.with_free_port(CommandLine::parse(start).unwrap()).to_string();
    assert_eq!(completed("npm start"), "npm start -- --port {{port}}");
    assert_eq!(completed("npm start -- --port=9000"), "npm start -- --port=9000");
}

/// With the first way to start it. Git ignores the files that have `local` or `.key` in their names, and `.env`.
fn upkeep_of(files: &[(&str, &str)]) -> upkeep::Upkeep {
    let folder = folder_with(files);
    let detection = Detection::of(folder.path(), "elenchos");
    let start = detection.starts().first().map(|start| CommandLine::parse(&start.value).unwrap());
    let is_ignored = |name: &str| name == ".env" || name.contains("local") || name.ends_with(".key");
    let tracked: Vec<_> = files.iter().filter(|(name, _)| !is_ignored(name)).map(|(name, _)| name.into()).collect();
    upkeep::Upkeep::of(folder.path(), &detection, start.as_ref(), &Default::default(), &tracked)
}

/// The commands of `prepare`, or else `not` and the file that is to blame.
fn prepared(files: &[(&str, &str)]) -> String {
    let upkeep = upkeep_of(files);
    match upkeep.withheld {
        Some(withheld) => {
            assert!(!upkeep.prepare.contains(&withheld.command));
            format!("not {}", withheld.reason.split(' ').next().unwrap())
        }
        None => upkeep.prepare.join("; "),
    }
}

const CARRIED: (&str, &str) = (".env", "DATABASE_URL=postgres://me@localhost/shop");
const NOTHING: (&str, &str) = ("README", "");

#[test]
fn django_is_migrated_unless_its_settings_fix_the_database() {
    let manage = ("manage.py", "import django\nos.environ.setdefault('DJANGO_SETTINGS_MODULE', 'shop.settings')");
    let is_migrated = |engine: &str, name: &str, rest: &str, other| {
        let default = format!("{{\n'ENGINE': 'django.db.backends.{engine}',\n'NAME': {name}}}");
        let validator = "'NAME': 'django.contrib.auth.password_validation.MinimumLengthValidator',";
        let settings = format!("DATABASES = {{\n    'default': {default}\n}}\n{validator}\n{rest}");
        let files = [manage, ("shop/settings.py", &settings), ("uv.lock", ""), other];
        prepared(&files) == "uv run python manage.py migrate --noinput"
    };
    let (own, by_url) = ("BASE_DIR / 'db.sqlite3'", "DATABASES['default'] = dj_database_url.config()");
    assert!(is_migrated("sqlite3", own, "", NOTHING));
    assert!(is_migrated("sqlite3", own, by_url, CARRIED));
    assert!(is_migrated("postgresql", "'shop'", &format!("from dotenv import load_dotenv\n{by_url}"), CARRIED));
    assert!(!is_migrated("postgresql", "'shop'", by_url, CARRIED), "nothing loads the file");
    assert!(!is_migrated("postgresql", "'shop'", "from dotenv import load_dotenv", CARRIED));
    assert!(!is_migrated("mysql", "os.getenv('DB_NAME', 'shop')", "", NOTHING));
    assert!(is_migrated("mysql", "os.getenv('DB_NAME', 'shop')", "import dotenv", (".env", "DB_NAME=shop")));
    for elsewhere in ["'/srv/shop.db'", "DATA / 'db.sqlite3'", "Path.home() / 'db.sqlite3'"] {
        assert!(!is_migrated("sqlite3", elsewhere, "", NOTHING), "{elsewhere}");
    }
    assert!(!is_migrated("sqlite3", own, "dj_database_url.config(default='postgres:///shop')", NOTHING));
    let local = ("shop/local.py", "DATABASES = {'default': {'ENGINE': 'django.db.backends.mysql', 'NAME': 'shop'}}");
    assert!(!is_migrated("sqlite3", own, "from .local import *", local));
    assert!(upkeep_of(&[manage]).withheld.is_some());
}

#[test]
fn rails_and_alembic_are_migrated_unless_their_settings_fix_the_database() {
    let rails =
        |text, other| prepared(&[("bin/rails", ""), ("config/database.yml", text), ("Gemfile", "gem 'dotenv'"), other]);
    let migrate = "bin/rails db:migrate SCHEMA=tmp/schema.rb";
    let sqlite =
        "development:\n  adapter: sqlite3\n  database: db/a.sqlite3\nproduction:\n  adapter: mysql2\n  database: a";
    let server = "default: &default\n  adapter: postgresql\ndevelopment:\n  <<: *default\n  database: shop";
    assert_eq!(rails(sqlite, NOTHING), migrate);
    assert_eq!(rails(server, NOTHING), "not config/database.yml");
    assert_eq!(rails(server, CARRIED), migrate);
    let two = "development:\n  primary:\n    adapter: mysql2\n    database: a\n  queue:\n    database: b";
    assert_eq!(rails(two, CARRIED), "not config/database.yml");

    let alembic = |url: &str, script, other| {
        let settings = format!("[alembic]\nscript_location = %(here)s/db\nsqlalchemy.url = {url}");
        prepared(&[("alembic.ini", &settings), ("db/env.py", script), ("uv.lock", ""), other])
    };
    let (upgrade, unused) = ("uv run python -m alembic upgrade head", "driver://user:pass@localhost/dbname");
    assert_eq!(alembic("sqlite:///./shop.db", "", NOTHING), upgrade);
    assert_eq!(alembic(unused, "url = os.environ['DATABASE_URL'].replace('postgres://', 'a')", CARRIED), upgrade);
    assert_eq!(alembic("sqlite:////srv/shop.db", "", NOTHING), "not alembic.ini");
    assert_eq!(alembic("postgresql+psycopg://localhost/shop", "", CARRIED), "not alembic.ini");
    assert_eq!(
        alembic(unused, "from app.db import URL", ("app/db.py", "URL = 'mysql://localhost/a'")),
        "not app/db.py"
    );

    let flask = [("app.py", "app = Flask(__name__)"), ("migrations/env.py", "current_app"), ("uv.lock", "")];
    assert_eq!(prepared(&flask), "uv run python -m flask --app app db upgrade");
}

#[test]
fn packages_are_migrated_without_questions_unless_their_source_fixes_the_database() {
    let with = |scripts: &str, files: &[(&str, &str)]| {
        prepared(&[&[("package.json", &*format!(r#"{{"scripts": {{{scripts}}}}}"#))], files].concat())
    };
    let schema =
        ("prisma/schema.prisma", "datasource db {\n provider = \"postgresql\"\n url = env(\"DATABASE_URL\")\n}");
    let history = ("prisma/migrations/0/migration.sql", "");
    let deploy = "npx --no-install prisma migrate deploy";
    assert_eq!(with(r#""migrate": "prisma migrate dev""#, &[schema, history, CARRIED]), deploy);
    assert_eq!(with(r#""db:migrate": "prisma migrate deploy""#, &[schema, history]), "npm run db:migrate");
    assert_eq!(
        with(r#""db:migrate": "prisma migrate deploy""#, &[schema, history, (".env.local", CARRIED.1)]),
        "node --env-file=.env.local node_modules/prisma/build/index.js migrate deploy"
    );
    let fixed = (schema.0, "datasource db {\n url = \"mysql://localhost/shop\"\n}");
    assert_eq!(with(r#""migrate": "prisma migrate deploy""#, &[fixed]), "not prisma/schema.prisma");
    let client = (schema.0, "generator client {}");
    assert_eq!(with("", &[client, ("pnpm-lock.yaml", "")]), "pnpm exec prisma generate; pnpm exec prisma db push");

    let drizzle = ("drizzle.config.ts", "dialect: 'postgresql', out: './db',\nurl: process.env.DATABASE_URL!");
    assert_eq!(with("", &[drizzle, ("db/0.sql", ""), CARRIED]), "npx --no-install drizzle-kit migrate");
    assert_eq!(with("", &[drizzle, ("yarn.lock", "")]), "yarn run drizzle-kit push");
    assert_eq!(with("", &[(drizzle.0, "dialect: 'mysql',\ndatabase: 'shop',")]), "not drizzle.config.ts");

    let (script, program) = (r#""migrate": "node db/up.js""#, ("db/up.js", "const pool = require('./pool');"));
    assert_eq!(with(script, &[program, ("db/pool.js", "new pg.Pool(process.env.DATABASE_URL)")]), "npm run migrate");
    assert_eq!(with(script, &[program, ("db/pool.js", "new pg.Pool({ database: 'shop' })")]), "not db/pool.js");
    assert_eq!(with(r#""migrate": "psql postgres://localhost/shop -f up.sql""#, &[]), "not package.json");
    assert_eq!(with(r#""migrate": "knex migrate:latest --env production""#, &[]), "");
}

#[test]
fn a_worktree_gets_the_build_and_the_ignored_files_that_the_application_needs() {
    let package = |start: &str| format!(r#"{{"scripts": {{"build": "x", "start": "{start}"}}}}"#);
    for (start, prepare) in [
        ("next start", "npm run build"),
        ("node ./dist/main.js", "npm run build"),
        ("next build && next start", ""),
        ("next dev", ""),
    ] {
        assert_eq!(prepared(&[("package.json", &package(start))]), prepare);
    }
    let carried = |files: &[(&str, &str)]| upkeep_of(files).carry.map(|patterns| patterns.join(" "));
    assert_eq!(carried(&[("bin/rails", ""), ("config/database.yml", "")]), None);
    let rails = carried(&[("bin/rails", ""), ("config/master.key", "")]);
    assert_eq!(rails.unwrap(), ".env* node_modules .venv venv ./config/master.key");
    let django = [("manage.py", "django"), ("shop/settings.py", "from .local import *"), ("shop/local.py", "")];
    assert!(carried(&django).unwrap().ends_with("venv ./shop/local.py"));
}

#[test]
fn the_applications_own_address_follows_its_port() {
    let env = "AUTH_URL=http://localhost:3000/auth\nAPI=http://localhost:4000\nHOOK=http://localhost:3000/?key=k";
    let upkeep = upkeep_of(&[("package.json", r#"{"scripts": {"dev": "next dev"}}"#), (".env.local", env)]);
    assert_eq!(upkeep.own_addresses, [("AUTH_URL".into(), "http://localhost:{{port}}/auth".into())]);
}

#[test]
fn a_projects_own_checks_are_found_and_none_watches() {
    let found = |files: &[(&str, &str)]| checks::commands(folder_with(files).path()).join("; ");
    for (scripts, expected) in [
        (
            r#""build": "x", "test": "vitest", "lint": "x", "typecheck": "x""#,
            "npm run lint; npm run typecheck; npm run test; npm run build",
        ),
        (r#""test": "echo \"Error: no test specified\" && exit 1", "dev": "vite""#, ""),
        (r#""test": "jest --watchAll --ci""#, "npx --no-install jest --ci"),
        (r#""test": "vitest watch""#, "npx --no-install vitest"),
        (r#""test": "node --test --watch""#, "node --test"),
        (r#""test": "tsc && jest --watch", "test:unit": "jest""#, "npm run test:unit"),
        (r#""test": "playwright test", "check": "elenchos verify t.json""#, ""),
    ] {
        assert_eq!(found(&[("package.json", &format!(r#"{{"scripts": {{{scripts}}}}}"#))]), expected);
    }
    let typed = ("package.json", r#"{"devDependencies": {"typescript": "5"}}"#);
    let unit = "class A(unittest.TestCase): pass";
    for (files, expected) in [
        (&[typed, ("tsconfig.json", "{}"), ("pnpm-lock.yaml", "")][..], "pnpm exec tsc --noEmit"),
        (&[("manage.py", "django"), ("uv.lock", "")], "uv run python manage.py test --noinput"),
        (&[("tests/test_a.py", unit), ("uv.lock", "")], "uv run python -m unittest discover -s tests"),
        (
            &[("tests/unit/test_a.py", ""), ("uv.lock", ""), ("pyproject.toml", "[tool.ruff]")],
            "uv run python -m ruff check .; uv run python -m pytest --continue-on-collection-errors",
        ),
        (&[("app.py", ""), ("requirements.txt", "pytest")], ""),
        (&[("Cargo.toml", "")], "cargo test --workspace --no-fail-fast"),
        (&[("go.mod", "")], "go vet ./...; go test ./..."),
        (&[("bin/rails", ""), ("test/a_test.rb", "")], "bin/rails test"),
    ] {
        assert_eq!(found(files), expected);
    }
}
