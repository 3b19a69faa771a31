//! A test file as its own task: the headings of the steps that check something are the criteria.

use super::{Criterion, Task};
use crate::{Step, TEST_SUFFIX, TestFile};

impl Task {
    /// Also tells each of those steps which criterion it is.
    pub(crate) fn of_test(test: &mut TestFile) -> Self {
        let checking = test.checking_steps();
        let is_criterion = |step: &Step| checking.iter().any(|it| std::ptr::eq(*it, step));
        let marked: Vec<usize> = (0..test.steps.len()).filter(|index| is_criterion(&test.steps[*index])).collect();
        let mut criteria: Vec<Criterion> = Vec::new();
        for index in marked {
            // An imported fragment is one step to the reader of this file.
            let step = &test.steps[index];
            let (description, named) = without_id(step.imported_by.first().unwrap_or(&step.heading));
            let is_free = |id: &String| !test.steps.iter().any(|step| step.names(id));
            let earlier = criteria.iter().find(|it| it.description == description || Some(&*it.id) == named);
            let id = earlier
                .map(|it| it.id.clone())
                .or(named.map(str::to_owned))
                .unwrap_or_else(|| (1..).map(|number| format!("AC-{number}")).find(is_free).unwrap_or_default());
            if earlier.is_none() {
                criteria.push(Criterion { id: id.clone(), description: description.to_owned() });
            }
            test.steps[index].criterion = Some(id);
        }
        let name = test.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let id = Some(name.trim_end_matches(TEST_SUFFIX)).filter(|it| !it.is_empty()).unwrap_or("test").to_owned();
        Self {
            title: test.title.clone().unwrap_or_else(|| format!("Make {name} pass")),
            id,
            acceptance_criteria: criteria,
            source: std::path::absolute(&test.path).unwrap_or_else(|_| test.path.clone()),
            sha256: test.sources.first().map(|source| source.sha256.clone()).unwrap_or_default(),
            ..Self::default()
        }
    }
}

/// Splits `Save a note (AC-1)`.
fn without_id(heading: &str) -> (&str, Option<&str>) {
    let is_id = |id: &str| id.contains('-') && id.ends_with(|it: char| it.is_ascii_digit()) && !id.contains(' ');
    let split = heading.strip_suffix(')').and_then(|it| it.rsplit_once(" (")).filter(|(_, id)| is_id(id));
    split.map_or((heading, None), |(description, id)| (description, Some(id)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_step_that_checks_is_a_criterion_and_keeps_an_id_that_it_names() {
        let text = "# Notes last\n\n## Open\nGo to /.\n\n## It is empty\nVerify \"None\" is visible.\n\n\
                    ## It is kept (AC-1)\nVerify \"Tea\" is visible.\n";
        let folder = tempfile::tempdir().unwrap();
        let mut test = TestFile::of_draft(&folder.path().join("notes_test.md"), text, &Default::default()).unwrap();
        let task = Task::of_test(&mut test);
        assert_eq!([task.id, task.title], ["notes", "Notes last"]);
        let criteria = task.acceptance_criteria.iter().map(|it| format!("{} {}", it.id, it.description));
        assert_eq!(Vec::from_iter(criteria), ["AC-2 It is empty", "AC-1 It is kept"]);
        assert_eq!(Vec::from_iter(test.steps.iter().map(|step| step.names("AC-2"))), [false, true, false]);
    }
}
