//! What a page's own words say of its state. They only ever make a check wait, or doubt a message that has gone.

/// A line that stands in for content which is still to come.
pub fn is_loading(line: &str) -> bool {
    let line = line.to_lowercase();
    let is_about_something = line.starts_with("loading ") && line.ends_with("...") && line.split(' ').count() <= 4;
    is_about_something || matches!(line.trim_end_matches(['.', ' ']), "loading" | "please wait")
}

/// `Saving...`, and any other short line that says that work is going on.
pub fn is_working(line: &str) -> bool {
    is_loading(line) || (line.ends_with("...") && line.split(' ').count() <= 4 && names_work(line))
}

/// Whether the text begins with a word such as `Uploading`.
pub fn names_work(text: &str) -> bool {
    let first = text.split(|it: char| !it.is_alphabetic()).find(|word| !word.is_empty()).unwrap_or_default();
    let first = first.to_lowercase();
    (first.len() > 5 && first.ends_with("ing") && !matches!(&*first, "warning" | "nothing" | "something" | "missing"))
        || is_loading(text)
}

/// Whether the text says that something went wrong.
pub fn is_alarming(text: &str) -> bool {
    const STEMS: &str = "error|fail|could not|couldn't|cannot|can't|unable|invalid|denied|declined|reject|refused|\
                         wrong|sorry|oops|problem|not saved|unsaved|try again|timed out|expired|conflict|forbidden|\
                         unauthori|exception|disconnected|offline";
    let text = text.to_lowercase();
    STEMS.split('|').any(|stem| text.contains(stem))
}

/// Whether the text says that the page is about to go to another.
pub fn announces_a_move(text: &str) -> bool {
    let text = text.to_lowercase();
    ["redirect", "you will be taken", "taking you"].iter().any(|it| text.contains(it))
}
