//! What confined the processes of a run.

use elenchos_host::{GuardMeans, Isolator};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "mode", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum IsolationRecord {
    None {
        /// Why there was no guard, although the settings ask for one.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        reason: Option<String>,
    },
    Guard {
        /// `namespace` or `landlock`.
        means: String,
    },
    Sandbox,
    Container {
        engine: String,
        image: String,
        image_id: String,
    },
}

impl Default for IsolationRecord {
    fn default() -> Self {
        Self::None { reason: None }
    }
}

impl IsolationRecord {
    /// `None` if nothing was to be confined.
    pub fn summary(&self) -> Option<String> {
        match self {
            Self::None { reason } => reason.as_ref().map(|reason| format!("none: there is no guard, since {reason}")),
            Self::Guard { means } => Some(format!("guard ({means})")),
            Self::Sandbox => Some("sandbox (bubblewrap)".to_owned()),
            Self::Container { engine, image, .. } => Some(format!("container ({engine}, {image})")),
        }
    }
}

impl From<GuardMeans> for IsolationRecord {
    fn from(means: GuardMeans) -> Self {
        let means = match means {
            GuardMeans::Namespace => "namespace",
            GuardMeans::Landlock => "landlock",
        };
        Self::Guard { means: means.into() }
    }
}

impl From<&Isolator> for IsolationRecord {
    fn from(isolator: &Isolator) -> Self {
        match isolator {
            Isolator::Sandbox(_) => Self::Sandbox,
            Isolator::Container(it) => Self::Container {
                engine: if it.is_podman { "podman" } else { "docker" }.into(),
                image: it.image.clone(),
                image_id: it.image_id.clone(),
            },
        }
    }
}
