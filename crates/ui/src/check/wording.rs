//! What a page's own words say of its state. They only ever make a check wait, or doubt a message that has gone.

/// A line that stands in for content which is still to come.
pub fn is_loading(line: &str) -> bool {
    let line = line.to_lowercase();
    let is_about_something = line.starts_with("loading ") && line.ends_with("...") && line.split(' ').count() <= 4;
    is_about_something || matches!(line.trim_end_matches(['.', ' ']), "loading" | "please wait")
}

/// `Saving...`, and any other short line that trails off after such a word.
pub fn is_working(line: &str) -> bool {
    let trails_off = line.ends_with("...") && line.split(' ').count() <= 4;
    is_loading(line) || (trails_off && words(line).next().is_some_and(|it| it.ends_with("ing")) && !is_alarming(line))
}

/// Whether the text names work that is going on, as `Uploading 3 files` does and `Uploading finished` does not.
pub fn names_work(text: &str) -> bool {
    const WORK: &str = "loading saving storing sending submitting processing searching fetching uploading downloading \
                        thinking generating working waiting updating deleting removing creating adding importing \
                        exporting syncing connecting checking signing running redirecting refreshing";
    let is_result = |word: String| word.ends_with("ed") || ["complete", "done", "successful"].contains(&&*word);
    let is_work = words(text).next().is_some_and(|first| WORK.split(' ').any(|it| it == first));
    is_working(text) || (is_work && !is_alarming(text) && !words(text).any(is_result))
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|it: char| !it.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_lowercase)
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
