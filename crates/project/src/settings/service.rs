//! The servers that make up an application, and the placeholders by which they learn their ports.

use std::path::{Component, PathBuf};

use elenchos_base::schema::{list, matching, text};
use elenchos_base::{Json, Problem};
use serde_json::{Value, json};

use super::format::{Format, Usual};
use super::section::{Keys, Section};
use crate::{AppUrl, CommandLine, Environment};

/// The name of the application itself among its services.
pub const APPLICATION_NAME: &str = "application";

section! {
    pub struct Service {
        /// Names its log files. {{port.NAME}} is its port.
        "name" approved pub name: String as FileName,
        /// The command that starts it. Needed unless it is external.
        "start" approved pub start: Option<CommandLine>,
        /// Where it answers. {{port}} stands for a free port.
        "url" approved pub url: Option<AppUrl>,
        /// Added to its environment.
        "env" approved pub env: Environment,
        /// Where it starts, from the project root.
        "cwd" approved pub cwd: PathBuf as InnerFolder,
        /// You or a container run the server, so its listener is not checked.
        "external" approved pub external: bool,
    }
}

impl Service {
    /// Whether its listener may be a process that Elenchos did not start.
    pub fn is_external(&self) -> bool {
        self.external || self.url.as_ref().is_some_and(|url| !url.is_loopback())
    }
}

struct FileName;
struct InnerFolder;

format_of!(String as FileName, schema: matching(r"^\s*[A-Za-z0-9_-]{1,64}\s*$"), read: file_name, write: |it| json!(it));
format_of!(PathBuf as InnerFolder, schema: text(), read: inner_folder, write: Usual::write);
format_of! {
    Vec<Service> as Usual,
    schema: list(Service::schema_requiring(&["url"])),
    read: services,
    write: |services| services.iter().map(Keys::write).collect(),
}

fn services(list: &Json) -> Result<Vec<Service>, Problem> {
    let mut services: Vec<Service> = Vec::new();
    for item in list.items()? {
        let mut service = Service { name: format!("service-{}", services.len() + 1), ..Service::default() };
        Keys::lay_over(&mut service, &item)?;
        let name = &service.name;
        let is_same = |other: &str| other.eq_ignore_ascii_case(name);
        if is_same(APPLICATION_NAME) || services.iter().any(|earlier| is_same(&earlier.name)) {
            return Err(item.problem(format!("the name `{name}` is taken"), "give each service a name of its own"));
        }
        if service.url.is_none() {
            return Err(item.problem(format!("the service `{name}` has no `url`"), "say where it answers"));
        }
        services.push(service);
    }
    Ok(services)
}

fn file_name(json: &Json) -> Result<String, Problem> {
    let name = json.text()?;
    let is_plain = name.len() <= 64 && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_');
    if is_plain { Ok(name) } else { Err(json.must_be("a short name of letters, digits, `-` and `_`")) }
}

/// An absolute path would lead out of the worktree.
fn inner_folder(json: &Json) -> Result<PathBuf, Problem> {
    let path = PathBuf::from(json.text()?);
    if matches!(path.components().next(), Some(Component::RootDir | Component::Prefix(_))) {
        return Err(json.must_be("a relative path from the project root"));
    }
    Ok(path)
}

/// Fills each `{{port}}`, for which `port_of` is given `None`, and each `{{port.NAME}}`. All other text stays.
pub fn fill_ports(text: &str, mut port_of: impl FnMut(Option<&str>) -> Option<u16>) -> String {
    let (mut filled, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("}}") {
        let placeholder = before.rsplit_once("{{").and_then(|(lead, name)| {
            let port = match name.trim().strip_prefix("port")? {
                "" => port_of(None),
                service => port_of(Some(service.strip_prefix('.')?)),
            };
            Some(format!("{lead}{}", port?))
        });
        filled += &placeholder.unwrap_or_else(|| format!("{before}}}}}"));
        rest = after;
    }
    filled + rest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_ports_are_filled() {
        let port_of = |name: Option<&str>| name.map_or(Some(1), |name| (name == "api").then_some(2));
        let text = r#"{"a":{{port}}} {{ port.api }} {{port.db}} {{portal}} {{.Name}} }} {{"#;
        assert_eq!(fill_ports(text, port_of), r#"{"a":1} 2 {{port.db}} {{portal}} {{.Name}} }} {{"#);
    }
}
