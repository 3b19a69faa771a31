//! Asks a model until its answer is accepted, a bounded number of times.

use elenchos_agents::Model;
use elenchos_base::Problem;
use elenchos_evidence::{Redactor, clip};

use crate::{answer, prompt};

pub const MOST_ANSWERS: usize = 3;
/// How much of a refused answer, and of the reasons, goes back to the model, in characters.
const ECHO_LIMIT: usize = 8000;

#[derive(Clone, Copy)]
pub struct Dialogue<'a> {
    pub model: &'a dyn Model,
    pub redactor: &'a Redactor,
    /// Is told, in a line, of each step of the work.
    pub progress: &'a (dyn Fn(&str) + Sync),
}

impl Dialogue<'_> {
    /// The inner error says why the last answer was refused; the outer one, that the model gave none.
    pub async fn settle<T>(
        self,
        first: &str,
        mut accept: impl AsyncFnMut(&str) -> Result<T, String>,
    ) -> Result<Result<T, String>, Problem> {
        let (mut prompt, mut objections) = (first.to_owned(), String::new());
        for number in 1..=MOST_ANSWERS {
            let retry = if number > 1 { format!(" again ({number} of {MOST_ANSWERS})") } else { String::new() };
            (self.progress)(&format!("asking {}{retry}", self.model.name()));
            let answer = self.model.answer(&self.redactor.scrub(&prompt)).await;
            let answer =
                answer.map_err(|problem| Problem { message: self.redactor.scrub(&problem.message), ..problem })?;
            let answer = self.redactor.scrub(&answer::unwrapped(&answer));
            match accept(&answer).await {
                Ok(accepted) => return Ok(Ok(accepted)),
                Err(why) => objections = clip(&self.redactor.scrub(&why), ECHO_LIMIT),
            }
            (self.progress)(&format!("refused: {}", clip(objections.lines().next().unwrap_or_default(), 200)));
            prompt = prompt::again(first, &clip(&answer, ECHO_LIMIT), &objections);
        }
        Ok(Err(objections))
    }
}
