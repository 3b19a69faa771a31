"""Three applications from the registries, and the changes that are made to them, one at a time."""

import json
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass

from bench.rig import ROOT, BenchError, Place, Rig

PYTHON = str(ROOT / "target/python/bin/python")
SIGN_IN = """## Sign in
Go to /admin/. Log in as "clerk" with password "sample-pass". Verify "Site administration" is visible.
"""
DJANGO_SETTINGS = """
TEMPLATES[0]["DIRS"] = [BASE_DIR / "templates"]
STATICFILES_DIRS = [BASE_DIR / "static"]
"""


@dataclass(frozen=True)
class Edit:
    name: str
    file: str
    old: str
    new: str
    is_harmless: bool = False

    def apply(self, place: Place) -> None:
        text = (place.folder / self.file).read_text()
        if self.old not in text:
            raise BenchError(f"{self.file} does not hold {self.old}")
        place.write(self.file, text.replace(self.old, self.new))


def harmless(name: str, file: str, old: str, new: str) -> Edit:
    return Edit(name, file, old, new, is_harmless=True)


def commit(place: Place) -> None:
    for words in (["init"], ["add", "."], ["commit", "--message", "Start"]):
        place.run("git", "-c", "user.name=Bench", "-c", "user.email=bench@localhost", *words)


def todomvc(rig: Rig) -> Place:
    place = rig.new_project()
    shutil.copytree(ROOT / "node_modules/todomvc/examples/vue", place.folder, dirs_exist_ok=True)
    commit(place)
    return place


def dashboard(rig: Rig) -> Place:
    place = rig.new_project()
    package = ROOT / "target/applications/node_modules/startbootstrap-sb-admin-2"
    left_out = shutil.ignore_patterns("package.json", "node_modules", "scss", "less", "svgs")
    shutil.copytree(package, place.folder, dirs_exist_ok=True, ignore=left_out)
    for page in place.folder.glob("*.html"):
        # Nothing may be asked of the internet.
        page.write_text(re.sub(r'(src|href)="https://(fonts|source)[^"]*"', "", page.read_text()))
    stylesheet = place.folder / "css/sb-admin-2.min.css"
    stylesheet.write_text(re.sub(r"url\(https://[^)]*\)", "none", stylesheet.read_text()))
    commit(place)
    return place


def django_admin(rig: Rig) -> Place:
    place = rig.new_project()
    place.run(PYTHON, "-m", "django", "startproject", "site_of_admin", ".")
    (admin,) = ROOT.glob("target/python/lib/*/site-packages/django/contrib/admin")
    for folder in ("templates", "static"):
        shutil.copytree(admin / folder, place.folder / folder)
    with (place.folder / "site_of_admin/settings.py").open("a") as file:
        file.write(DJANGO_SETTINGS)
    place.environment["DJANGO_SUPERUSER_PASSWORD"] = "sample-pass"
    place.run(PYTHON, "manage.py", "migrate")
    place.run(PYTHON, "manage.py", "createsuperuser", "--noinput", "--username", "clerk", "--email", "c@example.test")
    del place.environment["DJANGO_SUPERUSER_PASSWORD"]
    start = [PYTHON, "manage.py", "runserver", "--noreload", "{{port}}"]
    application = {"start": start, "url": "http://127.0.0.1:{{port}}/admin/"}
    verification = {"setupTest": "sign_in_test.md", "checks": []}
    settings = {"application": application, "verification": verification, "workspace": {"carry": ["db.sqlite3"]}}
    place.write("elenchos.json", json.dumps(settings))
    place.write("sign_in_test.md", SIGN_IN)
    place.write(".gitignore", "db.sqlite3\n__pycache__\n")
    commit(place)
    return place


ADMIN = "templates/admin/"
TODOMVC = [
    Edit("TodoMVC: adding throws", "js/app.js", "this.todos.push(", "this.items.push("),
    Edit("TodoMVC: Enter does nothing", "index.html", "keyup:addTodo | key enter", "keyup:addTodo | key esc"),
    Edit("TodoMVC: the count is NaN", "js/app.js", "(filters.active).length", "(filters.active).size - 0"),
    Edit("TodoMVC: a title is an object", "js/app.js", "title: value,", "title: String({ value: value }),"),
    Edit("TodoMVC: a script is misnamed", "index.html", "js/routes.js", "js/router.js"),
    Edit("TodoMVC: Clear completed is unbound", "index.html", ' v-on="click:removeCompleted"', ""),
    harmless("TodoMVC: a function is renamed", "js/app.js", "beforeEditCache", "titleBeforeEdit"),
    harmless("TodoMVC: push becomes concat", "js/app.js", "this.todos.push({", "this.todos = this.todos.concat({"),
    harmless("TodoMVC: an attribute is added", "index.html", "<h1>", '<h1 data-role="title">'),
]
DASHBOARD = [
    Edit("SB Admin: a link is misspelt", "index.html", 'href="charts.html"', 'href="chart.html"'),
    Edit("SB Admin: a picture is renamed", "index.html", "undraw_posting_photo", "posting_photo"),
    Edit("SB Admin: a chart throws", "js/demo/chart-bar-demo.js", "new Chart(ctx", "new Charts(ctx"),
    Edit("SB Admin: a card no longer folds", "cards.html", 'py-3" data-toggle="collapse"', 'py-3"'),
    Edit("SB Admin: too wide for a phone", "login.html", '"container"', '"container" style="min-width: 700px"'),
    Edit("SB Admin: a clear layer", "buttons.html", "</body>", '<div style="position: fixed; inset: 0"></div></body>'),
    Edit("SB Admin: a page is hidden", "register.html", '<div class="container">', '<div class="container d-none">'),
    harmless("SB Admin: comments are reworded", "index.html", "Card Example -->", "card -->"),
    harmless("SB Admin: the unminified script", "tables.html", "sb-admin-2.min.js", "sb-admin-2.js"),
    harmless("SB Admin: a variable is renamed", "js/demo/chart-pie-demo.js", "ctx", "canvas"),
]
DJANGO = [
    Edit("Django: a template fails", ADMIN + "pagination.html", "{% load i18n %}", "{% load i18n missing %}"),
    Edit("Django: search is not sent", ADMIN + "search_form.html", '<input type="submit"', '<input type="button"'),
    Edit("Django: saving is prevented", ADMIN + "change_form.html", " novalidate>", ' onsubmit="return false">'),
    Edit("Django: the theme is stuck", "static/admin/js/theme.js", '"click", cycleTheme', '"dblclick", cycleTheme'),
    Edit("Django: a stylesheet is lost", ADMIN + "change_list.html", "css/changelists.css", "css/changelist.css"),
    Edit("Django: a script throws", "static/admin/js/nav_sidebar.js", "main.classList.toggle", "main.classes.toggle"),
    Edit("Django: signing in fails", ADMIN + "login.html", "{% csrf_token %}", ""),
    harmless(
        "Django: an unused default", ADMIN + "base_site.html", "default:_('Django site admin')", "default:'Admin'"
    ),
    harmless("Django: a function is renamed", "static/admin/js/theme.js", "cycleTheme", "nextTheme"),
    harmless("Django: a class is added", ADMIN + "submit_line.html", '"submit-row"', '"submit-row actions-row"'),
    harmless("Django: a comment goes", ADMIN + "search_form.html", "<!-- DIV needed for valid HTML -->", ""),
]
APPLICATIONS: list[tuple[Callable[[Rig], Place], list[Edit]]] = [
    (todomvc, TODOMVC),
    (dashboard, DASHBOARD),
    (django_admin, DJANGO),
]
