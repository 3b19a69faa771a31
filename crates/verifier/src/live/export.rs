//! A session as a test file.

use std::path::{Component, Path, PathBuf};

use elenchos_base::Problem;
use elenchos_contract::DEFAULT_WAIT;
use elenchos_contract::sentence::{Action, Check, EffectCheck, HttpCall, PageAction, Query, Sentence};
use elenchos_project::AppUrl;

use super::Live;
use crate::script::{confirm_reading, test_text, unexportable};

impl Live {
    /// The text of a test, to be saved at `path`, that does and checks what the session has since its last launch.
    /// Checks that failed are in it, so it fails until the product is fixed.
    pub fn as_test(&self, path: &Path) -> Result<String, Problem> {
        let end = self.script.iter().rposition(|sentence| matches!(sentence, Sentence::Check(_))).ok_or_else(|| {
            unexportable("the session has checked nothing that a test could replay", "check something first")
        })?;
        let sentences: Vec<Sentence> = self.script[..=end].iter().cloned().map(|it| self.portable(it, path)).collect();
        let url = self.application().filter(|_| !self.is_configured).and_then(|application| application.url());
        let url = url.map(|url| format!("url: {}\n", serde_json::json!(url.to_string())));
        let wait =
            (self.longest_wait > DEFAULT_WAIT).then(|| format!("wait: {}\n", self.longest_wait.as_secs_f64().ceil()));
        let target = self.is_desktop().then(|| "target: desktop\n".to_owned());
        let settings: String = target.or(url).into_iter().chain(wait).collect();
        let text = test_text(&settings, "Recorded session", &sentences);
        if self.journal().redactor().scrub(&text) != text {
            return Err(unexportable(
                "a sentence of the session holds a secret",
                "write the test by hand, with a secret variable",
            ));
        }
        confirm_reading(&text, &sentences)?;
        Ok(text)
    }

    /// With no port in it that the next start may not get, and its paths as a test at `test` would write them.
    fn portable(&self, mut sentence: Sentence, test: &Path) -> Sentence {
        let own = self.application().and_then(|application| application.url());
        let on_application = |address: &str| {
            let url = AppUrl::parse(address, true)
                .ok()
                .filter(|url| own.is_some_and(|own| own.url().origin() == url.url().origin()))?;
            let rest = address.split_once("://").map_or(address, |(_, rest)| rest);
            Some(rest.find('/').map_or_else(|| url.url().path(), |start| &rest[start..]).to_owned())
        };
        let from = |folder: &Path, path: &str| relative(folder, &self.session.env.folder.join(path));
        match &mut sentence {
            Sentence::Action(Action::Page(PageAction::GoTo(url)) | Action::Call(HttpCall { url, .. })) => {
                *url = on_application(url).unwrap_or_else(|| url.clone());
            }
            Sentence::Action(Action::Page(PageAction::Upload { paths, .. })) => {
                paths.iter_mut().for_each(|path| *path = from(test.parent().unwrap_or(test), path));
            }
            Sentence::Check(Check::Effect(check)) | Sentence::Action(Action::WaitUntil(Check::Effect(check), _)) => {
                let is_a_file = check.path().is_some();
                if let EffectCheck::File { path, .. }
                | EffectCheck::QueryValue(Query { database: Some(path), .. }, _)
                | EffectCheck::QueryRows(Query { database: Some(path), .. }, _) = check
                    && is_a_file
                {
                    *path = from(&self.project.root, path);
                }
            }
            _ => {}
        }
        sentence
    }
}

fn relative(folder: &Path, path: &Path) -> String {
    let shared = folder.components().zip(path.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    let parts: PathBuf = up.chain(path.components().skip(shared)).collect();
    parts.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
