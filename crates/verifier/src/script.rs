//! Sentences as the text of a test file.

use elenchos_base::{Code, Problem};
use elenchos_contract::sentence::Sentence;
use elenchos_contract::{LoadOptions, TestFile};
use elenchos_evidence::storage_problem;
use elenchos_host::scratch::Scratch;

/// Each run of actions is a step, with the checks that follow it. `settings` are the lines of the frontmatter.
pub fn test_text(settings: &str, title: &str, sentences: &[Sentence]) -> String {
    let mut text = if settings.is_empty() { String::new() } else { format!("---\n{settings}---\n") };
    text += &format!("# {title}\n");
    let is_one_step = |a: &Sentence, b: &Sentence| matches!((a, b), (Sentence::Action(_), _) | (_, Sentence::Check(_)));
    for (index, step) in sentences.chunk_by(is_one_step).enumerate() {
        text += &format!("\n## Step {}\n\n", index + 1);
        text.extend(step.iter().map(|sentence| format!("- {sentence}\n")));
    }
    text
}

/// Markdown gives some texts a meaning of its own, and a test that says something else must not be written.
pub(crate) fn confirm_reading(text: &str, sentences: &[Sentence]) -> Result<(), Problem> {
    let folder = Scratch::new().map_err(|error| storage_problem(&std::env::temp_dir(), error))?;
    let path = folder.path().join("session_test.md");
    std::fs::write(&path, text).map_err(|error| storage_problem(&path, error))?;
    let test = TestFile::load(&path, &LoadOptions::default()).ok();
    let mut read = test.iter().flat_map(crate::plan::all_sentences).map(|(_, sentence)| sentence.to_string());
    match sentences.iter().map(Sentence::to_string).find(|meant| read.next().as_ref() != Some(meant)) {
        Some(meant) => {
            Err(unexportable(&format!("`{meant}` would read differently in a file"), "write the test by hand"))
        }
        None => Ok(()),
    }
}

pub(crate) fn unexportable(why: &str, hint: &str) -> Problem {
    Problem::new(Code::ExportRefused, why, format!("{hint}, or export nothing"))
}
