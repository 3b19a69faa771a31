//! Turns an agent's output into a transcript, and into short redacted lines about what it is doing.

use elenchos_base::text::single_spaced;
use elenchos_evidence::{Redactor, StreamRedactor};
use elenchos_host::Stream;
use elenchos_project::AgentKind;

use crate::transcript::Transcript;

/// The most bytes in one event. A longer line is skipped.
const LONGEST_EVENT: usize = 16 * 1024 * 1024;
/// The most characters in one line of activity.
const LONGEST_ACTIVITY: usize = 160;
/// The most lines of activity in one call, so that a flood of output cannot fill the journal.
const MOST_ACTIVITIES: usize = 1000;

pub(crate) struct Listener {
    pub transcript: Transcript,
    kind: Option<AgentKind>,
    redactor: Redactor,
    /// The working folder with its separator, which is left out of the paths that are shown.
    folder: String,
    lines: [Lines; 2],
    /// For output that is not events. A secret may span lines, so it is redacted before it is split.
    prose: [(StreamRedactor, Lines); 2],
    shown: usize,
}

impl Listener {
    pub(crate) fn new(kind: Option<AgentKind>, redactor: &Redactor, folder: &std::path::Path) -> Self {
        Self {
            transcript: Transcript::default(),
            kind,
            redactor: redactor.clone(),
            folder: folder.join("").to_string_lossy().into_owned(),
            lines: Default::default(),
            prose: [(); 2].map(|()| (redactor.stream(), Lines::default())),
            shown: 0,
        }
    }

    /// The lines to show for this piece of output.
    pub(crate) fn hear(&mut self, stream: Stream, bytes: &[u8]) -> Vec<String> {
        let index = usize::from(stream == Stream::Stderr);
        if let Some(kind) = self.kind {
            for line in self.lines[index].push(bytes) {
                match stream {
                    Stream::Stdout if line.starts_with(['{', '[']) => _ = self.transcript.read(kind, &line),
                    Stream::Stdout => {}
                    Stream::Stderr => self.transcript.read_stderr(kind, &line),
                }
            }
        } else if self.shown < MOST_ACTIVITIES {
            let (redactor, lines) = &mut self.prose[index];
            self.transcript.activity.extend(lines.push(&redactor.push(bytes)));
        }
        let activity = std::mem::take(&mut self.transcript.activity);
        let lines = activity
            .iter()
            .map(|text| scrubbed_line(&self.redactor, &text.replace(&self.folder, ""), LONGEST_ACTIVITY));
        let lines: Vec<String> = lines.filter(|line| !line.is_empty()).take(MOST_ACTIVITIES - self.shown).collect();
        self.shown += lines.len();
        lines
    }

    /// Reads what only the whole output shows: one document over many lines, perhaps after some noise.
    pub(crate) fn finish(&mut self, stdout: &str, stderr: &str) -> Transcript {
        self.hear(Stream::Stdout, b"\n");
        self.hear(Stream::Stderr, b"\n");
        let mut transcript = std::mem::take(&mut self.transcript);
        if let Some(kind) = self.kind.filter(|_| !transcript.has_events) {
            for output in [stdout, stderr].map(|it| format!("\n{}", it.replace('\r', ""))) {
                if let Some(start) = output.rfind("\n{\n") {
                    transcript.read(kind, &output[start..]);
                }
            }
        }
        transcript
    }
}

/// Redacts first, since a secret that was cut or rewrapped is no longer recognised.
pub(crate) fn scrubbed_line(redactor: &Redactor, text: &str, limit: usize) -> String {
    let line = single_spaced(&redactor.scrub(text));
    match line.char_indices().nth(limit) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}

#[derive(Default)]
struct Lines {
    pending: Vec<u8>,
    is_too_long: bool,
}

impl Lines {
    fn push(&mut self, bytes: &[u8]) -> Vec<String> {
        let mut lines = Vec::new();
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.is_too_long |= self.pending.len() + piece.len() > LONGEST_EVENT;
            if !self.is_too_long {
                self.pending.extend_from_slice(piece);
            }
            if piece.ends_with(b"\n") {
                let Self { pending, is_too_long } = std::mem::take(self);
                lines.extend((!is_too_long).then(|| String::from_utf8_lossy(&pending).trim_end().to_owned()));
            }
        }
        lines
    }
}
