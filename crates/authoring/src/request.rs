//! What is remembered of a request for a test, so that the user can answer a question or refine the result.

use std::fs;
use std::path::PathBuf;

use elenchos_base::paths::{create_private_folder, write_atomically};
use elenchos_base::{Code, Problem};
use elenchos_evidence::storage_problem;
use serde::{Deserialize, Serialize};

const FORMAT_VERSION: u32 = 1;

/// A stored format: add to it, and rename nothing.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    format_version: u32,
    pub id: String,
    pub task_id: String,
    /// The model's questions and the user's remarks, in order.
    pub remarks: Vec<String>,
    /// The test that is being refined.
    pub test: Option<String>,
}

impl Request {
    pub fn new(task_id: &str) -> Self {
        let id = format!("req-{}", std::iter::repeat_with(fastrand::lowercase).take(10).collect::<String>());
        Self { format_version: FORMAT_VERSION, id, task_id: task_id.to_owned(), remarks: Vec::new(), test: None }
    }
}

pub struct RequestStore {
    pub folder: PathBuf,
}

impl RequestStore {
    pub fn load(&self, id: &str, task_id: &str) -> Result<Request, Problem> {
        let is_a_name = id.chars().all(|it| it.is_ascii_alphanumeric() || it == '-');
        let bytes = fs::read(self.folder.join(format!("{id}.json"))).ok().filter(|_| is_a_name);
        let request = bytes.and_then(|bytes| serde_json::from_slice::<Request>(&bytes).ok());
        request.filter(|it| it.task_id == task_id && it.format_version <= FORMAT_VERSION).ok_or_else(|| {
            let message = format!("this project has no request `{id}` for the task {task_id}");
            Problem::new(
                Code::RequestNotFound,
                message,
                "use the id that `elenchos author` printed, or leave --request-id out",
            )
        })
    }

    pub fn save(&self, request: &Request) -> Result<(), Problem> {
        let path = self.folder.join(format!("{}.json", request.id));
        let json = serde_json::to_string_pretty(request).map_err(|error| storage_problem(&path, error))?;
        create_private_folder(&self.folder)
            .and_then(|()| fs::write(self.folder.join(".gitignore"), "*\n"))
            .and_then(|()| write_atomically(&path, json))
            .map_err(|error| storage_problem(&path, error))
    }
}
