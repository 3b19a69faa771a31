//! Checks against a file that is part of the test: a picture, or a command's output.

use std::path::{Path, PathBuf};
use std::time::Instant;

use elenchos_base::text;
use elenchos_contract::sentence::{Stream, Target};
use elenchos_evidence::Outcome;
use elenchos_probes::pictures;

use super::{SentenceContext, Session};

impl Session {
    pub(super) fn within_bounds(&mut self, file: &Path) -> Result<PathBuf, Outcome> {
        match self.env.bounds {
            Some(_) => self.env.locate(file).map_err(|problem| self.refuse(problem)),
            None => Ok(file.to_owned()),
        }
    }

    pub(super) async fn looks_like(
        &mut self,
        target: Option<&Target>,
        name: &str,
        context: SentenceContext<'_>,
    ) -> Result<String, Outcome> {
        let (file, may_write) =
            (self.within_bounds(&context.folder.join(name))?, self.env.verifier.options.update_pictures);
        let expected = match std::fs::read(&file) {
            Ok(bytes) => Some(bytes),
            Err(_) if may_write => None,
            Err(error) => {
                return Err(Outcome::undecided(format!(
                    "the picture {} cannot be read ({error}); `elenchos test --update-pictures` takes it",
                    file.display()
                )));
            }
        };
        let (began, redactor) = (Instant::now(), self.env.journal.redactor().clone());
        loop {
            let is_last = began.elapsed() >= context.wait;
            let taken = match self.page(context.wait).await?.portrait(target, &redactor, context.wait).await {
                Err(Outcome::Violated { .. }) if !is_last => continue,
                taken => taken?,
            };
            match expected.as_ref().map(|expected| pictures::compare(expected, &taken)) {
                Some(Ok(None)) => return Ok(format!("the same as \"{name}\"")),
                Some(Ok(Some(_))) if !is_last => {}
                Some(Ok(Some(difference))) if !may_write => {
                    self.state.unsaved_difference = Some(difference.side_by_side);
                    let subject = target.map_or_else(|| "the page".to_owned(), ToString::to_string);
                    return Err(Outcome::violated(format!("{subject} to look like \"{name}\""), difference.summary));
                }
                Some(Err(error)) if !may_write => {
                    return Err(Outcome::undecided(format!("{} is no PNG picture: {error}", file.display())));
                }
                _ => {
                    let written = std::fs::create_dir_all(file.parent().unwrap_or(&file))
                        .and_then(|()| std::fs::write(&file, taken));
                    written
                        .map_err(|error| Outcome::fault(format!("{} cannot be written: {error}", file.display())))?;
                    self.state.notes.push(format!(
                        "{} was taken again, so nothing was compared; look at it before you keep it",
                        file.display()
                    ));
                    return Ok("a new picture".to_owned());
                }
            }
        }
    }

    /// The file is beside the test, or else in the project's root.
    pub(super) fn is_same_as(&mut self, stream: Stream, name: &str, folder: &Path) -> Result<String, Outcome> {
        let file = Some(folder.join(name)).filter(|it| it.is_file()).unwrap_or_else(|| self.env.folder.join(name));
        let expected = text::read(&self.within_bounds(&file)?, &format!("file {name}"))
            .map_err(|problem| Outcome::undecided(problem.message))?;
        if self.state.effects.is_written_since_command(&file) {
            return Err(Outcome::undecided(format!(
                "\"{name}\" was written while the command ran, so it no longer says what you expect; \
                 restore it, and keep the command from writing there"
            )));
        }
        self.state.effects.output(stream)?.check_same_as(&stream.to_string(), name, &expected.text).into_result()
    }
}
