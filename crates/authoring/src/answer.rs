//! Takes what matters out of a model's answer, however it is wrapped.

/// Strips an answer of the thinking that some models put first, and of a code fence and the prose around it.
pub fn unwrapped(answer: &str) -> String {
    let answer = answer.rsplit_once("</think>").map_or(answer, |(_, rest)| rest);
    let lines: Vec<&str> = answer.trim().lines().collect();
    let fence_of = |line: &str| ["```", "~~~"].into_iter().find(|fence| line.trim_start().starts_with(fence));
    // A fence under a heading belongs to that step.
    let mut before_steps = lines.iter().take_while(|line| !line.starts_with("## "));
    let inside = before_steps.position(|line| fence_of(line).is_some()).map(|opening| {
        let rest = &lines[opening + 1..];
        &rest[..rest.iter().rposition(|line| fence_of(line) == fence_of(lines[opening])).unwrap_or(rest.len())]
    });
    inside.unwrap_or(&lines).join("\n").trim().to_owned()
}

/// What follows `marker`, if the answer starts with it.
pub fn marked<'a>(answer: &'a str, marker: &str) -> Option<&'a str> {
    let answer = answer.trim_start_matches(['*', '`', ' ']);
    answer.get(..marker.len()).filter(|start| start.eq_ignore_ascii_case(marker))?;
    Some(answer[marker.len()..].trim_start_matches(['*', '`']).trim())
}

/// The lines of an answer, without list marks.
pub fn sentences(answer: &str) -> impl Iterator<Item = &str> {
    answer
        .lines()
        .map(|line| {
            let line = line.trim();
            let unnumbered = line.trim_start_matches(|it: char| it.is_ascii_digit());
            let unmarked =
                ["- ", "* ", ". ", ") "].iter().find_map(|mark| unnumbered.strip_prefix(mark)).unwrap_or(line);
            unmarked.strip_prefix('`').and_then(|it| it.strip_suffix('`')).unwrap_or(unmarked)
        })
        .filter(|line| !line.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_file_is_found_with_or_without_a_fence() {
        let file = "## A\n```yaml\nwait: 1\n```\nClick \"A\"";
        for answer in [
            file.to_owned(),
            format!("<think>## no</think>Here:\n```markdown\n{file}\n```\nDone!"),
            format!("~~~\r\n{file}"),
        ] {
            assert_eq!(unwrapped(&answer), file);
        }
    }

    #[test]
    fn list_marks_are_dropped() {
        assert_eq!(
            sentences("1. Press Tab\n\n- `Press Enter`\n3 rows").collect::<Vec<_>>(),
            ["Press Tab", "Press Enter", "3 rows"]
        );
    }
}
