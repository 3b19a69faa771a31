//! What differs from one reading of a page to the next, such as a clock or a random tip, and so says nothing of a change.

use std::collections::{HashMap, HashSet};

use similar::{Algorithm, DiffTag, capture_diff_slices};

const MASK: &str = "…";
const MOST_PATTERNS: usize = 200;
/// In lines.
const LONGEST_SHUFFLE: usize = 100;
/// In bytes. A line this long that comes and goes on one page is the same thing on another.
const DISTINCTIVE: usize = 12;

#[derive(Default)]
pub(super) struct Noise {
    pages: HashMap<String, OfPage>,
    everywhere: HashSet<String>,
}

#[derive(Default)]
struct OfPage {
    lines: HashSet<String>,
    /// The words of a line in which only figures vary, with [`MASK`] in their places.
    patterns: HashSet<Vec<String>>,
}

/// One place at which two lists of lines differ.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Hunk {
    pub went: Vec<String>,
    pub came: Vec<String>,
}

impl Noise {
    /// `first` and `second` are of one version of `page`.
    pub fn learn(&mut self, page: &str, first: &[String], second: &[String]) {
        let known = self.pages.entry(page.to_owned()).or_default();
        let mut found = hunks(first, second);
        // Among lines that are shuffled, some stay in their places by chance.
        if found.iter().flat_map(|it| &it.went).any(|line| found.iter().any(|it| it.came.contains(line))) {
            let start = first.iter().zip(second).take_while(|(a, b)| a == b).count();
            let end = first[start..].iter().rev().zip(second[start..].iter().rev()).take_while(|(a, b)| a == b).count();
            let span = &first[start..first.len() - end];
            known
                .lines
                .extend(span.iter().filter(|line| second.contains(line) && span.len() <= LONGEST_SHUFFLE).cloned());
            found.retain(|it| it.went.iter().chain(&it.came).any(|line| !known.lines.contains(line)));
        }
        for Hunk { went, came } in found {
            let patterns: Option<Vec<_>> = went.iter().zip(&came).map(|(a, b)| pattern_of(a, b)).collect();
            if let Some(patterns) =
                patterns.filter(|_| went.len() == came.len() && known.patterns.len() < MOST_PATTERNS)
            {
                known.patterns.extend(patterns);
                continue;
            }
            self.everywhere.extend(went.iter().chain(&came).filter(|line| line.len() >= DISTINCTIVE).cloned());
            known.lines.extend(went.into_iter().chain(came));
        }
    }

    /// Where `old` and `new` differ by more than noise.
    pub fn differences(&self, page: &str, old: &[String], new: &[String]) -> Vec<Hunk> {
        let masked = |lines: &[String]| lines.iter().map(|line| self.masked(page, line)).collect::<Vec<_>>();
        let without_noise = |Hunk { mut went, mut came }: Hunk| {
            let [old_noise, new_noise] =
                [&mut went, &mut came].map(|it| it.extract_if(.., |line| line == MASK).count());
            // What stands in the place of noise is a turn of it that has not been seen.
            went.drain(..new_noise.saturating_sub(old_noise).min(went.len()));
            came.drain(..old_noise.saturating_sub(new_noise).min(came.len()));
            Hunk { went, came }
        };
        hunks(&masked(old), &masked(new)).into_iter().map(without_noise).filter(|it| *it != Hunk::default()).collect()
    }

    fn masked(&self, page: &str, line: &str) -> String {
        let known = self.pages.get(page);
        if self.everywhere.contains(line) || known.is_some_and(|it| it.lines.contains(line)) {
            return MASK.to_owned();
        }
        let words: Vec<&str> = line.split(' ').collect();
        let fits = |pattern: &&Vec<String>| {
            pattern.len() == words.len() && pattern.iter().zip(&words).all(|(it, word)| it == MASK || it == word)
        };
        let fitting = known.into_iter().flat_map(|it| &it.patterns).filter(fits);
        // An hour may turn in one pair of readings, and only the seconds in another.
        let loosest = fitting.max_by_key(|pattern| (pattern.iter().filter(|it| *it == MASK).count(), *pattern));
        loosest.map_or_else(|| line.to_owned(), |pattern| pattern.join(" "))
    }
}

fn pattern_of(first: &str, second: &str) -> Option<Vec<String>> {
    let [first, second] = [first, second].map(|line| line.split(' ').collect::<Vec<_>>());
    let is_figure = |word: &str| word.contains(|it: char| it.is_ascii_digit());
    let word = |(a, b): (&&str, &&str)| match a == b {
        true => Some((*a).to_owned()),
        false => (is_figure(a) && is_figure(b)).then(|| MASK.to_owned()),
    };
    let pattern: Vec<String> = first.iter().zip(&second).map(word).collect::<Option<_>>()?;
    (first.len() == second.len() && pattern.iter().any(|word| word != MASK)).then_some(pattern)
}

fn hunks(old: &[String], new: &[String]) -> Vec<Hunk> {
    let parts = capture_diff_slices(Algorithm::Myers, old, new);
    let runs = parts.split(|part| part.tag() == DiffTag::Equal).filter(|run| !run.is_empty());
    runs.map(|run| Hunk {
        went: run.iter().flat_map(|part| old[part.old_range()].to_vec()).collect(),
        came: run.iter().flat_map(|part| new[part.new_range()].to_vec()).collect(),
    })
    .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Lines are separated by `|`. The first two readings are of the base, and the others of the change.
    fn found(readings: [&str; 4]) -> String {
        let [a, b, c, d] = readings.map(|it| it.split('|').map(str::to_owned).collect::<Vec<_>>());
        let mut noise = Noise::default();
        noise.learn("/", &a, &b);
        noise.learn("/", &c, &d);
        let hunks = noise.differences("/", &a, &c);
        Vec::from_iter(hunks.iter().map(|it| format!("{} > {}", it.went.join("|"), it.came.join("|")))).join(", ")
    }

    #[test]
    fn clocks_ids_and_rotating_lines_are_no_difference() {
        assert_eq!(found(["Shop|At 9:01", "Shop|At 9:02", "Shop|At 9:07", "Shop|At 9:07"]), "");
        assert_eq!(found(["Shop|Try tea|End", "Shop|Buy milk|End", "Shop|Eat jam|End", "Shop|Eat jam|End"]), "");
        assert_eq!(found(["Id kq|A", "Id kq|A", "Id zb|A", "Id x7|A"]), "");
        assert_eq!(found(["A|B|C", "C|A|B", "B|C|A", "A|C|B"]), "");
    }

    #[test]
    fn a_change_beside_noise_or_in_its_line_is_found() {
        assert_eq!(found(["At 9:01|$5", "At 9:02|$5", "At 9:03|$6", "At 9:04|$6"]), "$5 > $6");
        assert_eq!(found(["$5 at 9:01", "$5 at 9:02", "$6 at 9:03", "$6 at 9:04"]), "$5 at … > $6 at …");
        assert_eq!(found(["41|7", "83|7", "12|8", "95|8"]), "7 > 8");
    }
}
