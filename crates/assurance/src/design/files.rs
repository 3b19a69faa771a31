//! The files that design writes into the project. It replaces or removes only what it wrote, and never a person's edit.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use elenchos_contract::DESIGN_FOLDER;
use serde_json::json;

use super::nodes::tests_of;
use super::{Target, criteria};
use crate::graph::{Cid, Relation, Test};
use crate::sources::slug_of_words;
use crate::store::{Store, Writer, unwritable, write_durably};
use crate::stream::{Stop, Stream};
use crate::sync::{blob_of, safe_path};

/// Where the values go that a source leaves out.
pub fn variables_path() -> String {
    format!("{DESIGN_FOLDER}/variables/assurance.json")
}

/// `earlier` is the test that it replaces, whose place it takes unless that file has been edited.
pub fn test_path(store: &Store, title: &str, earlier: Option<&Test>, taken: &HashSet<String>) -> Option<String> {
    let is_free =
        |path: &String| safe_path(store, path).is_some_and(|it| !it.exists() || blob_of(store, &it).is_some());
    let stem = slug_of_words(title).unwrap_or_else(|| "scenario".into());
    let numbered = (1..1000).map(|number| if number == 1 { stem.clone() } else { format!("{stem}-{number}") });
    let new = numbered.map(|name| format!("{DESIGN_FOLDER}/tests/{name}_test.md")).filter(|it| !taken.contains(it));
    earlier.map(|test| test.path.clone()).into_iter().chain(new).find(is_free)
}

pub fn remove_test(store: &Store, test: &Test, stream: &Stream) -> Result<(), Stop> {
    match safe_path(store, &test.path).filter(|path| path.is_file()) {
        Some(path) if blob_of(store, &path).is_some() => fs::remove_file(&path).map_err(|it| unwritable(&path, it)),
        Some(_) => {
            stream.warn(format!("{} was edited and is kept, but is no longer a designed test", test.path));
            Ok(())
        }
        None => Ok(()),
    }
}

/// Writes the use-case's task, and returns its path. With no test there is no task, and an earlier one goes.
pub fn write_task(writer: &Writer, root: &Path, target: &Target, stream: &Stream) -> Result<Option<String>, Stop> {
    let graph = writer.graph();
    let tests: Vec<&Test> = tests_of(graph, &target.id).map(|(_, test)| test).collect();
    let mut promises = criteria::promises(graph, target);
    let mut seen = HashSet::new();
    promises.retain(|it| seen.insert(it.id.clone()));
    let (checked, unchecked): (Vec<_>, Vec<_>) =
        promises.iter().partition(|it| graph.linking(&it.id, Relation::Verifies).next().is_some());
    let stem = format!("{DESIGN_FOLDER}/tasks/{}", target.id);
    let (path, all_path) = (format!("{stem}.json"), format!("{stem}_test.md"));
    let mut description = target.use_case.summary.clone();
    if !unchecked.is_empty() {
        description += "\n\nAlso required, though no test checks it:";
        description.extend(unchecked.iter().map(|it| format!("\n- {}", it.text)));
    }
    let describe = |it: &criteria::Promise| match &it.steps[..] {
        [] => it.text.clone(),
        steps => format!("After: {}. Then: {}", steps.join("; "), it.text),
    };
    let task = json!({
        "id": target.id,
        "title": target.use_case.title,
        "description": description,
        "acceptanceCriteria": checked.iter().map(|it| json!({ "id": it.id, "description": describe(it) })).collect::<Vec<_>>(),
        "verification": { "testFile": if let [only] = tests[..] { &only.path } else { &all_path } },
    });
    let import = |(at, test): (usize, &&Test)| {
        let afresh = if at == 0 { "" } else { "\n## Between scenarios\nStart afresh\n" };
        format!("{afresh}\n## Scenario {}\n@import ../../{}\n", at + 1, test.path)
    };
    let all = format!("# Every test of {}\n{}", target.id, tests.iter().enumerate().map(import).collect::<String>());
    let has_task = !checked.is_empty();
    replace(writer, root, &all_path, (has_task && tests.len() > 1).then_some(all), stream)?;
    replace(writer, root, &path, has_task.then(|| format!("{task:#}\n")), stream)?;
    Ok(has_task.then_some(path))
}

/// The store keeps a copy, by which the file is known to be unedited next time.
fn replace(writer: &Writer, root: &Path, name: &str, text: Option<String>, stream: &Stream) -> Result<(), Stop> {
    let path = root.join(name);
    let cid: Option<Cid> = text.as_ref().map(|text| writer.put_blob(text.as_bytes())).transpose()?;
    match text {
        _ if path.exists() && blob_of(writer, &path).is_none() => {
            stream.warn(format!("{name} was edited, and was left as it is; delete it to have it written again"));
            Ok(())
        }
        Some(text) if blob_of(writer, &path) != cid => write_durably(&path, text),
        None if path.exists() => fs::remove_file(&path).map_err(|error| unwritable(&path, error)),
        _ => Ok(()),
    }
}
