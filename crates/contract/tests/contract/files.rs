use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use elenchos_base::{Code, Problem};
use elenchos_contract::{Contract, LoadOptions, TestFile, VariableSources, Viewport, find_tests};

const CHECK: &str = "Verify \"A\" is visible";

struct Folder(tempfile::TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn load(&self) -> Result<TestFile, Vec<Problem>> {
        TestFile::load(&self.path("a_test.md"), &LoadOptions::default())
    }
}

fn load(text: &str) -> Result<TestFile, Vec<Problem>> {
    Folder::with(&[("a_test.md", text)]).load()
}

fn readings(test: &TestFile) -> Vec<Option<String>> {
    test.steps.iter().flat_map(|step| &step.clauses).map(|clause| clause.meaning.reading()).collect()
}

#[test]
fn a_described_value_is_the_variable_of_that_name() {
    let names =
        ["username", "password", "wrongPassword", "first_name", "job_title", "broker_username", "broker_password"];
    let variables = names.map(|name| format!("  {name}: x\n")).concat();
    let typing = |name: &str, field: &str| format!("Type \"{{{{{name}}}}}\" into the {field} field");
    let cases = [
        ("Enter a valid username", Some(typing("username", "username"))),
        ("Enter Valid Password in the Password field", Some(typing("password", "Password"))),
        ("The user enters an incorrect password", Some(typing("wrongPassword", "password"))),
        ("Fill in the \"First name\" field", Some(typing("first_name", "\"First name\""))),
        ("Type a job title into the search bar", Some(typing("job_title", "search"))),
        ("Enter valid credentials", Some([typing("username", "username"), typing("password", "password")].join("; "))),
        ("Log in", Some("Log in as \"{{username}}\" with password \"{{password}}\"".into())),
        ("Login as a Broker", Some("Log in as \"{{broker_username}}\" with password \"{{broker_password}}\"".into())),
        ("Type Password into the \"Topic\" field", Some("Type \"Password\" into the \"Topic\" field".into())),
        ("Type New Title into the Title field", Some("Type \"New Title\" into the Title field".into())),
        ("Enter an invalid username", None),
        ("Enter a wrong password and username", None),
        ("Enter a valid password in the \"Email\" field", None),
        ("Enter Valid Email in the Email field", None),
    ];
    for (text, reading) in cases {
        assert_eq!(readings(&load(&format!("---\nvariables:\n{variables}---\n{text}")).unwrap()), [reading], "{text}");
    }
    let lack = load("Enter a short password").unwrap().obstacles().remove(0).message;
    assert!(lack.contains("define the variable `short_password`"), "{lack}");
}

#[test]
fn settings_come_from_the_frontmatter_and_the_fence() {
    let test = load(
        "---\nurl: localhost:3000\ntags: Smoke, cart, smoke\nwait: 2\nviewport: 390x844\nmax_steps: 9\n\
         local_context: |\n  ## not a step\nvariables:\n  pin: 007\n  key: {value: k, secret: true, syntax: <KEY>}\n---\n\
         # Title\n\n## One\n\n```yaml\noptional: true\nwait: 0.5\nvariables:\n  pin: 1.10\n```\nType <KEY> into \"Key\"\n\
         ## Two\nClick \"A\".  Go back\n",
    )
    .unwrap();
    assert_eq!(test.settings.tags, ["smoke", "cart"]);
    assert_eq!(test.settings.viewport, Some(Viewport { width: 390, height: 844 }));
    assert!(test.notices[0].ends_with("`local_context`, `max_steps`"), "{:?}", test.notices);
    let [one, two] = &test.steps[..] else { panic!("{:?}", test.steps) };
    assert_eq!((one.optional, one.wait, &*one.variables["pin"].value), (true, Duration::from_millis(500), "1.10"));
    assert_eq!((two.optional, two.wait, &*two.variables["pin"].value), (false, Duration::from_secs(2), "007"));
    assert!(one.variables["key"].secret);
    assert_eq!(readings(&test)[0].as_deref(), Some("Type \"{{key}}\" into \"Key\""));
    assert_eq!((two.clauses[1].place.line, two.clauses[1].place.column), (25, 13));
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    let clean = load(
        "---\nvariables:\n  a: \"x: y\"\n---\n## S\nType \"<!-- b -->\" into \"Café name\".\nVerify \"A b\" is visible.\n",
    )
    .unwrap();
    let saved = load(
        "\u{feff}\r\n---  \r\nvariables:\r\n\ta:\u{a0}“x: y”\r\n---\r\n##\tS ##\r\n<!--\r\n## Old\r\nClick \"X\"\r\n-->\r\n\
         ### Part\r\n\t* Type “<!-- b -->” into\r\n<!-- c -->\r\n  **Cafe\u{301} name**\r\n\r\n2. Verify\u{a0}`A\r\n   b` is visible <!-- d -->",
    )
    .unwrap();
    assert_eq!(readings(&saved), readings(&clean));
    assert_eq!(readings(&clean)[0].as_deref(), Some("Type \"<!-- b -->\" into \"Café name\""));
    assert_eq!(
        (&saved.steps[0].heading, &saved.steps[0].variables),
        (&clean.steps[0].heading, &clean.steps[0].variables)
    );
}

#[test]
fn each_mistake_is_named_with_its_line() {
    for (text, line, said) in [
        ("---\nurl: a\n## S\n", 1, "frontmatter is never closed"),
        ("## S\n```yaml\nwait: 1\n", 2, "fence is never closed"),
        ("## S\n<!-- a\n## T\n", 2, "comment is never closed"),
        ("---\nwait: 1\nurl: a: b\n---\n", 3, "not valid YAML"),
        ("---\nwait: 1\nwait: 2\n---\n", 3, "given twice"),
        ("---\ntgas: a\n---\n", 2, "did you mean `tags`?"),
        ("---\naccess_key: a\n---\n", 2, "credential"),
        ("---\ntags: []\n---\n", 2, "none empty"),
        ("---\ntags: a,,b\n---\n", 2, "none empty"),
        ("---\nwait: -1\n---\n", 2, "seconds"),
        ("---\nvariables:\n  a: {secret: true}\n---\n", 3, "has no value"),
        ("## S\n```yaml\nurl: a\n```\n", 3, "cannot be set for one step"),
        ("## S\n```yaml\noptional: maybe\n```\n", 3, "true or false"),
        ("## S\nGo back\n```yaml\noptional: true\n```\n", 3, "code block"),
        ("## S\nGo back\n@import b.md\n", 3, "nothing else"),
        ("## S\n```yaml\nwait: 1\n```\n@import b.md\n", 5, "cannot set `wait`"),
        ("## S\n@import b.md\n", 2, "does not exist"),
        ("## S\n@import ./a_test.md\n", 2, "cycle"),
        ("@import b.md\n## S\n", 1, "outside any step"),
    ] {
        let problems = load(text).unwrap_err();
        let [problem] = &problems[..] else { panic!("{text}: {problems:?}") };
        assert!(format!("{problem} {}", problem.hint).contains(said), "{text}: {problem:?}");
        assert_eq!(problem.place.as_ref().unwrap().line, line, "{text}");
    }
    let mobile = load("---\ntarget: emulator\napp: a.apk\n---\n").unwrap().obstacles();
    assert_eq!((mobile[0].code.clone(), mobile[0].place.as_ref().unwrap().line), (Code::NeedsKane, 2));
    assert_eq!(load("---\nx: 1\nheadless: 2\n---\n## S\n@import b.md\n").unwrap_err().len(), 3);
}

#[test]
fn imports_are_spliced_with_their_defaults_and_digested() {
    let folder = Folder::with(&[
        (
            "a_test.md",
            "---\nvariables: {a: root}\n---\n## In AC-1\n```yaml\noptional: true\n```\n@import parts/b.md\n## End\n",
        ),
        (
            "parts/b.md",
            "---\nvariables: {a: {value: part, secret: true}, b: part}\n---\n## Deeper\n@import ../c_test.md\n",
        ),
        ("c_test.md", "## Leaf\nGo back\n"),
    ]);
    let test = folder.load().unwrap();
    let [leaf, end] = &test.steps[..] else { panic!("{:?}", test.steps) };
    assert_eq!(leaf.imported_by, ["In AC-1", "Deeper"]);
    assert!(leaf.optional && leaf.names("ac-1") && !end.optional && !end.names("AC-1"));
    assert_eq!((&*leaf.variables["a"].value, leaf.variables["a"].secret), ("root", true));
    assert_eq!((&*end.variables["b"].value, test.sources.len()), ("part", 3));
    folder.write("c_test.md", "## Leaf\nGo forward\n");
    assert_ne!(folder.load().unwrap().digest(), test.digest());
    assert_eq!(
        TestFile::load(&folder.path("parts/b.md"), &LoadOptions::default()).unwrap_err()[0].code,
        Code::NotATest
    );
}

#[test]
fn what_would_blow_up_is_refused() {
    let chain = |length: usize, copies: usize| {
        let folder =
            Folder::with(&[("a_test.md", "## S\n@import 1.md\n"), (&format!("{length}.md"), "## S\nGo back\n")]);
        for n in 1..length {
            folder.write(&format!("{n}.md"), &format!("## S\n@import {}.md\n", n + 1).repeat(copies));
        }
        folder.load().map(|test| test.steps.len()).map_err(|problems| problems[0].message.clone())
    };
    assert_eq!(chain(32, 1), Ok(1));
    assert!(chain(33, 1).unwrap_err().contains("32 deep"));
    assert!(chain(30, 2).unwrap_err().contains("more than 5000 steps"));

    let aliases: String = (1..30).map(|n| format!("  - &a{n} [*a{m}, *a{m}, *a{m}]\n", m = n - 1)).collect();
    let problems = load(&format!("---\nsession_context:\n  - &a0 x\n{aliases}---\n")).unwrap_err();
    assert!(problems[0].message.contains("aliases"), "{problems:?}");
}

#[test]
fn obstacles_are_found_before_a_run() {
    let head = "---\nvariables:\n  mail: {{name}}@example.com\n  name: u{{random.number}}\n  loop: a{{loop}}\n---\n";
    for (body, expected) in [
        ("1. Go back", &[Code::NothingChecked][..]),
        ("## S\nGo back. Wait until \"A\" is visible. Store the URL as u", &[Code::NothingChecked]),
        (&format!("## S\n```yaml\noptional: true\n```\n{CHECK}"), &[Code::NothingChecked]),
        ("## S\nVerify {{name}} contains \"u\"", &[Code::NothingChecked]),
        ("## S\nDance. Verify {{u}} is 1. Store the URL as u", &[Code::ClauseUnread, Code::VariableUndefined]),
        ("## S\nVerify \"{{loop}}\" is visible", &[Code::VariableUndefined]),
        ("## S\nVerify \"{{random.colour}}\" is visible", &[Code::VariableUndefined]),
        ("## S\nCall GET /a and save the response as r\n## T\nVerify {{r.response_body.to}} is {{mail}}", &[]),
    ] {
        let obstacles = load(&format!("{head}{body}")).unwrap().obstacles();
        assert_eq!(obstacles.into_iter().map(|problem| problem.code).collect::<Vec<_>>(), expected, "{body}");
    }
    let step = &load(&format!("{head}## S")).unwrap().steps[0];
    let filled = elenchos_contract::expand_variables(&step.variables, "{{mail}}", &mut |name| {
        (name == "random.number").then(|| "{{7}}".into())
    });
    assert_eq!(filled.unwrap(), "u{{7}}@example.com");
}

#[test]
fn a_criterion_is_named_only_by_its_whole_id() {
    let names = |heading: &str| load(&format!("## {heading}")).unwrap().steps[0].names("AC-1");
    assert!(["AC-1", "Step @verifies ac-2,ac-1", "Save (AC-1).", "AC-10 AC-1: save"].into_iter().all(names));
    assert!(!["AC-10", "AC-1.2", "AC-1-b", "MAC-1", "X-AC-1", "AC-1_2"].into_iter().any(names));
}

#[test]
fn outside_variables_have_their_precedence() {
    let folder = Folder::with(&[
        ("home/.testmuai/kaneai/variables/a.json", r#"{"a": {"value": "1"}, "b": {"value": "1"}, "none": {}}"#),
        (".testmuai/variables/a.json", r#"{"b": "0", "c": "0"}"#),
        (".testmuai/variables/b.json", r#"{"b": "2", "c": "2"}"#),
        (".testmuai/variables/broken.json", "{"),
        ("file.json", r#"{"c": 3, "d": 3}"#),
        ("a_test.md", "---\nvariables: {e: 5}\n---\n## S\n"),
    ]);
    let mut options = LoadOptions::default();
    let warnings = options.add_variables(&VariableSources {
        home: Some(&folder.path("home")),
        working_directory: Some(&folder.path("")),
        file: Some(&folder.path("file.json")),
        json: Some(r#"{"d": 4, "e": 4}"#),
    });
    assert_eq!(warnings.unwrap().len(), 1);
    let test = TestFile::load(&folder.path("a_test.md"), &options).unwrap();
    assert_eq!(test.steps[0].variables.values().map(|variable| &*variable.value).collect::<String>(), "12345");
}

#[test]
fn a_contract_stays_inside_the_repository_and_knows_what_it_cannot_prove() {
    let test = format!("## AC-001\n{CHECK}\n## AC-002\nGo back\n## AC-0030\n{CHECK}");
    let task = r#"{"id": "t", "title": "T", "criteria": ["a", "b", "c"]}"#;
    let folder = Folder::with(&[
        ("repo/task.json", task),
        ("repo/a_test.md", &test),
        ("repo/leaves_test.md", "## S\n@import ../b_test.md"),
        ("task.json", task),
        ("b_test.md", &test),
    ]);
    let repo = folder.path("repo");
    let seal = |task: &str, test: Option<&str>| {
        Contract::seal(&folder.path(task), test.map(AsRef::as_ref), &repo, &repo, &LoadOptions::default())
    };
    let contract = seal("repo/task.json", Some("a_test.md")).unwrap();
    assert_eq!(contract.uncovered().iter().map(|criterion| &criterion.id).collect::<Vec<_>>(), ["AC-002", "AC-003"]);
    assert_eq!(contract.test_hash(), elenchos_base::sha256_hex(&test));
    assert!(contract.sources.iter().all(|source| source.matches(&source.path)));
    assert_eq!(seal("repo/task.json", None).unwrap_err()[0].code, Code::NoTestFile);
    for (task, test) in
        [("task.json", "a_test.md"), ("repo/task.json", "../b_test.md"), ("repo/task.json", "leaves_test.md")]
    {
        assert_eq!(seal(task, Some(test)).unwrap_err()[0].code, Code::OutsideRepository);
    }
}

#[test]
fn folders_give_their_tests_sorted_and_once() {
    let names =
        ["b_test.md", "a/z_test.md", "a/part.md", "node_modules/x_test.md", ".git/x_test.md", "output-b/x_test.md"];
    let folder = Folder::with(&names.map(|name| (name, "")));
    let found = find_tests(&[folder.path(""), folder.path("b_test.md")]).unwrap();
    assert_eq!(found, [folder.path("a/z_test.md"), folder.path("b_test.md")]);
    assert_eq!(find_tests(&[Folder::with(&[]).path("")]).unwrap_err().code, Code::NoTests);
}

#[test]
fn tests_that_are_loaded_together_each_get_the_phrases_of_their_own_folder() {
    let folder = Folder::with(&[
        ("a/shop_phrases.md", "## Pay up\nClick \"A\""),
        ("b/shop_phrases.md", "## Pay up\nClick \"B\""),
        ("c/shop_phrases.md", "## Pay up\nPay up"),
    ]);
    let names = ["a/1_test.md", "b/1_test.md", "c/1_test.md", "a/2_test.md", "c/2_test.md"];
    names.iter().for_each(|name| folder.write(name, "## Pay\nPay up"));
    let loaded = TestFile::load_all(&names.map(|name| folder.path(name)), &LoadOptions::default());
    let read: Vec<_> = loaded.iter().map(|it| readings(it.as_ref().ok()?).remove(0)).collect();
    let (a, b) = (Some("Click \"A\""), Some("Click \"B\""));
    assert_eq!(Vec::from_iter(read.iter().map(Option::as_deref)), [a, b, None, a, None]);
    assert_eq!(loaded[3].as_ref().unwrap().sources.len(), 2, "the file of phrases is sealed with each test");
}
