//! How settings that are written for the user should name this program.

use std::io;
use std::path::{Path, PathBuf};

use elenchos_base::paths::Canonical;

const NAME: &str = "elenchos";

/// The bare name if that leads here, so that the settings suit a whole team. Otherwise the full path.
pub fn own_command() -> io::Result<PathBuf> {
    let own = std::env::current_exe()?;
    // npx puts a project's own programs on the PATH for one command only.
    let on_path = which::which(NAME).ok().filter(|found| !found.with_file_name("").ends_with("node_modules/.bin"));
    let is_found = on_path.and_then(|found| Some(leads_to(&found.canonical().ok()?, &own.canonical().ok()?)));
    Ok(if is_found == Some(true) { NAME.into() } else { own })
}

/// npm's launcher starts the binary of a package that lies beside its own, or in it.
fn leads_to(found: &Path, own: &Path) -> bool {
    let package = found.ancestors().find(|it| it.ends_with("node_modules/elenchos-cli"));
    found == own || package.and_then(Path::parent).is_some_and(|packages| own.starts_with(packages))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_its_own_launcher_leads_to_a_binary() {
        let own = Path::new("/lib/node_modules/elenchos-cli-linux-x64/elenchos");
        assert!(leads_to(Path::new("/lib/node_modules/elenchos-cli/launch.mjs"), own));
        assert!(!leads_to(Path::new("/lib/node_modules/elenchos/cli.js"), own));
        assert!(!leads_to(Path::new("/other/node_modules/elenchos-cli/launch.mjs"), own));
    }
}
