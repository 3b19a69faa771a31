//! The differences that nobody makes on purpose.

use elenchos_evidence::{FindingKind, Severity};
use elenchos_ui::{Layout, MoveKind, Sketch, SketchLine};

use super::{Difference, Readings};
use crate::explore::reading::{Ending, Reading, texts_of};

/// What a program prints in place of a value that it does not have.
const BAD_VALUES: [&str; 4] = ["NaN", "undefined", "[object Object]", "Invalid Date"];
const DISMISSALS: [&str; 9] = ["accept", "agree", "i agree", "allow", "ok", "got it", "dismiss", "reject", "decline"];
/// A shorter line is a label with its value.
const WORDS_OF_PROSE: usize = 5;
/// In pixels. Less is a matter of rounding.
const NOTICEABLE_OVERFLOW: f64 = 4.0;

pub(super) fn broke(kind: FindingKind, message: String) -> Difference {
    Difference::new(Severity::Broke, kind, message)
}

impl Readings<'_> {
    pub(super) fn broke(&self) -> Vec<Difference> {
        if self.record.visit.moves.is_empty() && self.is_now(Reading::is_missing) {
            return Vec::from_iter(self.dead_link());
        }
        if let Some(cause) = self.crash().or_else(|| self.lock_out()) {
            return vec![cause];
        }
        let mut found = self.errors();
        // An error is the likely cause of these.
        if found.is_empty() {
            found.extend(
                self.refused_move()
                    .or_else(|| self.blank_page())
                    .or_else(|| self.stuck_page())
                    .or_else(|| self.lost_form())
                    .or_else(|| self.dead_control())
                    .or_else(|| self.dead_request()),
            );
        }
        if self.is_now(|it| it.is_a_page() && it.status.is_none()) {
            found.extend(self.bad_values().into_iter().chain(self.dead_files()).chain(self.layout()));
        }
        found
    }

    fn dead_link(&self) -> Option<Difference> {
        let (address, knowledge) = (self.address(), self.knowledge);
        let was_missing = !self.was(|it| !it.is_missing());
        let message = match knowledge.links.get(address) {
            Some(_) if was_missing && knowledge.old_links.contains(address) => return None,
            Some((page, link)) => format!("{link} on {page} leads to {address}, which is not found"),
            None if !was_missing && knowledge.start_page == address => format!("{address} is no longer found"),
            None => return None,
        };
        Some(Difference { subject: address.to_owned(), ..broke(FindingKind::DeadLink, message) })
    }

    fn crash(&self) -> Option<Difference> {
        let Ending::Crashed(why) = &self.new[0].ending else { return None };
        self.has_come_to(|it| matches!(it.ending, Ending::Crashed(_))).then(|| broke(FindingKind::Crash, why.clone()))
    }

    /// A page that is still offered to the signed-in user no longer lets them in.
    fn lock_out(&self) -> Option<Difference> {
        let address = self.address();
        let (page, link) = self.knowledge.links.get(address).filter(|_| self.knowledge.is_signed_in)?;
        // A page may gain a password field of its own.
        let is_turned_away = |it: &Reading| it.is_shut_out() && (it.status.is_some() || it.sketch.url != address);
        let was_let_in = self.was(|it| it.is_a_page() && it.status.is_none() && !it.is_shut_out());
        (self.record.visit.moves.is_empty() && was_let_in && self.is_now(is_turned_away)).then(|| {
            let message = format!("{link} on {page} leads to {address}, which now shuts the signed-in user out");
            Difference { subject: address.to_owned(), ..broke(FindingKind::SignIn, message) }
        })
    }

    /// The base has no such page or control, so there is nothing to compare with.
    fn is_new_ground(&self) -> bool {
        !self.was(|it| it.is_reached() && !it.is_missing())
    }

    fn errors(&self) -> Vec<Difference> {
        let (address, knowledge) = (self.address(), self.knowledge);
        // A guessed route may need what only its caller gives it, as a webhook does.
        let is_offered = knowledge.links.contains_key(address) || knowledge.start_page == address;
        if self.record.visit.moves.is_empty() && self.is_new_ground() && !is_offered {
            return Vec::new();
        }
        // An error that a timer raises may come before a move in one reading, and after it in the next.
        let pages = knowledge.old_errors.iter().filter(|(page, _)| *page == address || self.is_new_ground());
        let is_old = |digest: &str| pages.clone().any(|(_, digests)| digests.contains(digest));
        let has = |reading: &Reading, digest: &str| reading.errors.iter().any(|(_, it)| it.digest == digest);
        let fresh =
            self.new[0].errors.iter().filter(|(_, it)| !is_old(&it.digest) && self.is_now(|new| has(new, &it.digest)));
        fresh
            .map(|(kind, it)| {
                let message = format!("{}\n{}", it.name, it.detail).trim_end().to_owned();
                Difference { subject: it.digest.clone(), ..broke(*kind, message) }
            })
            .collect()
    }

    fn blank_page(&self) -> Option<Difference> {
        let had_main_part = self.was(|it| it.sketch.has_main_part && !it.sketch.is_only_frame);
        let is_blank =
            |it: &Reading| is_at_rest(it) && (it.sketch.is_blank || (had_main_part && it.sketch.is_only_frame));
        let was_full = self.was(|it| it.is_a_page() && !it.sketch.is_blank && !it.is_missing());
        // An application that draws its pages itself may answer any address with an empty one.
        let is_newly_linked = self.record.visit.is_plain()
            && self.knowledge.links.contains_key(self.address())
            && !self.knowledge.old_links.contains(self.address());
        let message = || format!("the page {} is blank", self.new[0].sketch.url);
        (self.is_now(is_blank) && (was_full || is_newly_linked)).then(|| broke(FindingKind::BlankPage, message()))
    }

    fn stuck_page(&self) -> Option<Difference> {
        let (new, sign) = (self.new[0], self.new[0].sketch.sign_of_work.as_ref()?);
        let was_loaded = |it: &Reading| {
            it.is_a_page() && it.sketch.sign_of_work.is_none() && it.sketch.lines.len() > new.sketch.lines.len()
        };
        (self.was(was_loaded) && self.is_now(|it| is_at_rest(it) && it.sketch.sign_of_work.is_some()))
            .then(|| broke(FindingKind::BlankPage, format!("the page {} stays at \"{sign}\"", new.sketch.url)))
    }

    /// Without its handler or its method, a form only reloads its page, with the values in the address.
    fn lost_form(&self) -> Option<Difference> {
        let last = self.record.visit.moves.last().filter(|last| last.kind == MoveKind::Send)?;
        let writes = |it: &Reading| it.requests.iter().any(|line| !line.starts_with("GET "));
        let words = |it: &Sketch| Vec::from_iter(texts_of(it).filter(|line| line.starts_with('"')));
        let only_reloads = |it: &Reading| {
            let path = it.sketch.url.split_once('?').map(|(path, _)| path);
            it.before.as_ref().is_some_and(|before| {
                before.url.split('?').next() == path && self.hunks(it, &words(before), &words(&it.sketch)).is_empty()
            })
        };
        let message = format!("{} no longer sends its form, and only reloads the page", last.control);
        (self.was(writes) && self.is_now(|it| it.is_reached() && !writes(it) && only_reloads(it)))
            .then(|| broke(FindingKind::FormNotSent, message).at(self.address().split('?').next().unwrap_or_default()))
    }

    /// A notice with a button that puts it away may lie over the page, as a dialog may.
    fn has_new_notice(&self) -> bool {
        let dismisses = |line: &&SketchLine| {
            let name = line.text.split('"').nth(1).unwrap_or_default().to_lowercase();
            line.is_control && DISMISSALS.iter().any(|word| name == *word || name.starts_with(&format!("{word} ")))
        };
        let is_new = |line: &SketchLine| self.was(|old| old.sketch.lines.iter().all(|it| it.text != line.text));
        self.new[0].sketch.lines.iter().filter(dismisses).any(is_new)
    }

    fn dead_control(&self) -> Option<Difference> {
        let last = self.record.visit.moves.last().filter(|_| self.was(Reading::is_reached))?;
        let (control, is_form) = (&last.control, last.kind == MoveKind::Send);
        // A form in which nothing was typed may rightly have nothing to send.
        let was_typed_into = is_form && self.is_now(|it| it.steps.iter().any(|step| step.starts_with("Type ")));
        let is_asking =
            !self.is_now(|it| !it.sketch.has_dialog) && self.was(|it| it.before.iter().all(|it| !it.has_dialog));
        let found = match &self.new[0].ending {
            Ending::Blocked(why) if self.is_now(|it| matches!(it.ending, Ending::Blocked(_))) => {
                match why.split_once("covered by ") {
                    Some((_, cover)) => {
                        return Some(covered(control, cover)).filter(|_| !is_asking && !self.has_new_notice());
                    }
                    None if why.contains("disabled")
                        && was_typed_into
                        && self.was(sends)
                        && self.is_silent_about_the_form() =>
                    {
                        broke(FindingKind::FormNotSent, format!("{control} stays disabled when its form is filled in"))
                    }
                    None => return None,
                }
            }
            _ if !(self.has_lost_effect(None) || (self.began_alike() && self.has_lost_effect(Some(control)))) => {
                return None;
            }
            _ if is_form && self.was(sends) => {
                broke(FindingKind::FormNotSent, format!("{control} no longer sends its form"))
            }
            _ => broke(FindingKind::DeadControl, format!("{control} now does nothing")),
        };
        Some(if last.is_shared { found } else { found.at(self.address()) })
    }

    /// A form that says what it lacks may have been made stricter on purpose.
    fn is_silent_about_the_form(&self) -> bool {
        let [old, new] = [self.old[0], self.new[0]].map(|it| it.before.iter().flat_map(|it| &it.lines));
        let [old, new] =
            [old, new].map(|lines| lines.filter(|it| !it.is_control).map(|it| it.text.clone()).collect::<Vec<_>>());
        self.hunks(self.new[0], &old, &new).iter().all(|hunk| hunk.came.is_empty())
    }

    /// Whether both versions read the same before the last control was used.
    fn began_alike(&self) -> bool {
        let [old, new] = [self.old[0], self.new[0]].map(|it| Vec::from_iter(it.before.iter().flat_map(texts_of)));
        self.hunks(self.new[0], &old, &new).is_empty()
    }

    fn has_lost_effect(&self, apart_from: Option<&str>) -> bool {
        self.was(|it| self.has_effect(it, apart_from))
            && self.is_now(|it| it.is_reached() && it.sketch.is_calm && !self.has_effect(it, apart_from))
    }

    /// Whether the last control did anything that can be seen from outside, apart from the state of a control. A
    /// checkbox is ticked by the browser, whatever has become of its handler.
    fn has_effect(&self, reading: &Reading, apart_from: Option<&str>) -> bool {
        let counts =
            |line: &String| apart_from.is_none_or(|control| !line.starts_with(control) && !line.contains("\" option"));
        let (Some(before), after) = (&reading.before, &reading.sketch) else { return true };
        let [old, new] = [before, after].map(|sketch| Vec::from_iter(texts_of(sketch).filter(counts)));
        let is_new_flash = |flash: &String| !before.flashes.contains(flash) && !new.iter().any(|it| it.contains(flash));
        before.url != after.url
            || before.rest != after.rest
            || !reading.requests.is_empty()
            || !reading.notices.is_empty()
            || after.flashes.iter().any(is_new_flash)
            || !self.hunks(reading, &old, &new).is_empty()
    }

    fn bad_values(&self) -> Vec<Difference> {
        // Our sample may be what a new form cannot work with.
        if self.is_new_ground() && self.record.visit.moves.iter().any(|it| it.kind == MoveKind::Send) {
            return Vec::new();
        }
        let is_bad = |line: &&SketchLine| {
            !line.is_code && bad_value_in(&line.text).is_some_and(|it| !self.is_written(&line.text, it))
        };
        let count = |reading: &Reading| reading.sketch.lines.iter().filter(is_bad).count();
        let most_before = self.old.iter().map(|it| count(it)).max().unwrap_or_default();
        let is_new = |line: &&SketchLine| self.was(|old| old.sketch.lines.iter().all(|it| it.text != line.text));
        let first = self.new[0]
            .sketch
            .lines
            .iter()
            .filter(is_bad)
            .find(is_new)
            .filter(|_| self.is_now(|it| count(it) > most_before));
        let shown = |line: &SketchLine| if line.is_control { line.text.clone() } else { format!("\"{}\"", line.text) };
        Vec::from_iter(first.map(|line| broke(FindingKind::BadValue, format!("the page shows {}", shown(line)))))
    }

    /// Whether the change spells the word out among its neighbours, as prose about programming would.
    fn is_written(&self, line: &str, value: &str) -> bool {
        let words: Vec<&str> = line.split(' ').collect();
        let mut runs = words.windows(3).map(|run| run.join(" ")).filter(|run| run.contains(value));
        words.len() >= WORDS_OF_PROSE && runs.any(|run| self.changed.iter().any(|file| file.text.contains(&run)))
    }

    fn dead_files(&self) -> Vec<Difference> {
        let dead = self.new[0].dead_files.iter().filter(|file| self.has_come_to(|it| it.dead_files.contains(file)));
        dead.map(|file| broke(FindingKind::DeadFile, format!("{file} is not found"))).collect()
    }

    fn layout(&self) -> Vec<Difference> {
        let Some(layout) = &self.new[0].layout else { return Vec::new() };
        let is_now = |holds: &dyn Fn(&Layout) -> bool| self.is_now(|it| it.layout.as_ref().is_some_and(holds));
        let was = |holds: &dyn Fn(&Layout) -> bool| self.was(|it| it.layout.as_ref().is_some_and(holds));
        let mut found = Vec::new();
        for picture in &layout.broken_pictures {
            let has_it = |it: &Layout| it.broken_pictures.contains(picture);
            // Another site's picture may fail for want of a network.
            let is_ours = !picture.starts_with("http");
            if is_ours && is_now(&has_it) && was(&|it| !has_it(it)) {
                found.push(broke(FindingKind::DeadPicture, format!("the picture {picture} does not load")));
            }
        }
        let is_covered = |layout: &Layout, control: &str| layout.covered.iter().any(|(it, _)| it == control);
        let newly = layout
            .covered
            .iter()
            .filter(|(it, _)| is_now(&|now| is_covered(now, it)) && was(&|old| old.reachable.contains(it)));
        found.extend(newly.filter(|_| !self.has_new_notice()).map(|(control, cover)| covered(control, cover)));
        let fitted = !self.is_new_ground() && was(&|it| it.overflow <= 1.0);
        if self.record.visit.is_on_phone && fitted && is_now(&|it| it.overflow >= NOTICEABLE_OVERFLOW) {
            let message = format!("the page now scrolls sideways on a phone, by {} px", layout.overflow);
            found.push(
                Difference { subject: "overflow".into(), ..broke(FindingKind::Overflow, message) }.at(self.address()),
            );
        }
        found
    }
}

/// One thing that lies over many controls is one finding.
fn covered(control: &str, cover: &str) -> Difference {
    Difference {
        subject: cover.to_owned(),
        ..broke(FindingKind::CoveredControl, format!("{control} is now covered by {cover}"))
    }
}

/// Whether nothing is still to come that could fill the page.
fn is_at_rest(reading: &Reading) -> bool {
    reading.is_a_page() && reading.sketch.is_calm && reading.held.is_empty()
}

fn sends(reading: &Reading) -> bool {
    !reading.requests.is_empty()
}

fn bad_value_in(text: &str) -> Option<&'static str> {
    let is_whole = |value: &&str| {
        text.match_indices(*value).any(|(at, _)| {
            let is_word = |beside: Option<char>| beside.is_some_and(char::is_alphabetic);
            !is_word(text[..at].chars().next_back())
                && (*value == "NaN" || !is_word(text[at + value.len()..].chars().next()))
        })
    };
    BAD_VALUES.into_iter().find(is_whole)
}
