//! The names of the databases that Elenchos makes.

use std::fmt;

use serde::{Deserialize, Serialize};

/// `<original>_elenchos_<16 hex digits>`. Only such a name is ever dropped, and it needs no escaping anywhere.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Throwaway(String);

impl Throwaway {
    pub fn after(original: &str) -> Self {
        // Servers take 63 bytes, and test runners add a few of their own.
        let stem =
            original.chars().take(28).map(|it| if it.is_ascii_alphanumeric() { it.to_ascii_lowercase() } else { '_' });
        Self(format!("{}_elenchos_{:016x}", String::from_iter(stem), fastrand::u64(..)))
    }
}

impl TryFrom<String> for Throwaway {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        if pattern!(r"^[a-z0-9_]*_elenchos_[0-9a-f]{16}$").is_match(&name) {
            Ok(Self(name))
        } else {
            Err("not a copy's name")
        }
    }
}

impl fmt::Display for Throwaway {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
