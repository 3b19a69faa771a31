//! The files that Kane writes into the checkout as it runs, which are no change to the project.

use std::path::Path;

/// `path` starts at `top`. An `output-` folder is Kane's only beside the test that it is named after.
pub fn is_output(top: &Path, path: &Path) -> bool {
    path.ancestors().any(|folder| {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        let is_beside_test = |stem: &str| top.join(folder).with_file_name(format!("{stem}_test.md")).is_file();
        name == ".testmuai" || name.strip_prefix("output-").is_some_and(is_beside_test)
    })
}
