//! Masks secrets in anything that is stored or returned, in time linear in the text.

mod shapes;
mod spellings;

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Arc, OnceLock, PoisonError, RwLock, RwLockReadGuard};

use aho_corasick::{AhoCorasick, MatchKind};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
pub use spellings::spellings;

pub const REDACTED: &str = "[REDACTED]";

/// Fields that hold our own vocabulary, digests or file names. Masking a secret such as `1234` in them would corrupt a record.
const STRUCTURAL_FIELDS: &[&str] = &[
    "type",
    "event",
    "result",
    "kind",
    "part",
    "listDigest",
    "status",
    "code",
    "id",
    "criteria",
    "from",
    "to",
    "at",
    "sha256",
    "digest",
    "commit",
    "tree",
    "verifier",
    "path",
    "file",
    "authority",
    "importDigests",
];

/// The longest text that one field keeps.
const FIELD_LIMIT: usize = 12_000;

/// A line longer than this is passed on in pieces.
const LINE_LIMIT: usize = 64 * 1024;

/// Of a very long line, at least this much is held back, in case a token has begun in it.
const LONGEST_TOKEN: usize = 2048;

/// The secrets of a run. Clones share them, so one that is learnt late is masked everywhere from then on.
#[derive(Clone, Default)]
pub struct Redactor(Arc<RwLock<Secrets>>);

#[derive(Default)]
struct Secrets {
    spellings: BTreeSet<String>,
    finder: Option<AhoCorasick>,
}

static OF_PROCESS: OnceLock<Redactor> = OnceLock::new();

impl Redactor {
    /// One that learns, from now on, every secret that any other is given. It is for the log, which belongs to no run.
    pub fn of_process() -> Self {
        OF_PROCESS.get_or_init(Self::default).clone()
    }

    pub fn add(&self, secrets: impl IntoIterator<Item = impl AsRef<str>>) {
        self.add_spellings(secrets.into_iter().flat_map(|secret| spellings(secret.as_ref())).collect());
    }

    /// Learns all that `other` knows now.
    pub fn absorb(&self, other: &Self) {
        let spellings = other.secrets().spellings.clone();
        self.add_spellings(spellings);
    }

    fn add_spellings(&self, spellings: BTreeSet<String>) {
        if let Some(of_process) = OF_PROCESS.get().filter(|it| !Arc::ptr_eq(&it.0, &self.0)) {
            of_process.add_spellings(spellings.clone());
        }
        let mut known = self.0.write().unwrap_or_else(PoisonError::into_inner);
        let before = known.spellings.len();
        known.spellings.extend(spellings);
        if known.spellings.len() > before {
            // Case is ignored because a page may show a secret in capitals.
            let mut builder = AhoCorasick::builder();
            builder.match_kind(MatchKind::LeftmostLongest).ascii_case_insensitive(true);
            known.finder = builder.build(&known.spellings).ok();
        }
    }

    pub fn scrub(&self, text: &str) -> String {
        let masked = mask(text.as_bytes(), &self.secrets().find(text.as_bytes()));
        String::from_utf8_lossy(&masked).into_owned()
    }

    /// Masks the secrets that were added, and leaves alone what only looks like one.
    pub fn scrub_known(&self, text: &str) -> String {
        let masked = mask(text.as_bytes(), &self.secrets().find_known(text.as_bytes()));
        String::from_utf8_lossy(&masked).into_owned()
    }

    /// The bytes that [`Self::scrub`] would mask, in order.
    pub fn find(&self, text: &str) -> Vec<Range<usize>> {
        self.secrets().find(text.as_bytes())
    }

    /// The bytes that [`Self::scrub_known`] would mask, in order.
    pub fn find_known(&self, text: &str) -> Vec<Range<usize>> {
        self.secrets().find_known(text.as_bytes())
    }

    /// Scrubs, then shortens, every text in a record.
    pub fn scrub_fields<T: Serialize + DeserializeOwned>(&self, record: &T) -> serde_json::Result<T> {
        let mut value = serde_json::to_value(record)?;
        self.scrub_value(&mut value, "");
        serde_json::from_value(value)
    }

    fn scrub_value(&self, value: &mut Value, field: &str) {
        match value {
            Value::String(_) if STRUCTURAL_FIELDS.contains(&field) => {}
            Value::String(text) => *text = clip(&self.scrub(text), FIELD_LIMIT),
            Value::Array(items) => items.iter_mut().for_each(|item| self.scrub_value(item, field)),
            Value::Object(fields) => fields.iter_mut().for_each(|(field, item)| self.scrub_value(item, field)),
            _ => {}
        }
    }

    /// Scrubs data of any shape, such as the rows of a query: no name makes a field safe, and nothing is shortened.
    pub fn scrub_data(&self, data: Value) -> Value {
        match data {
            Value::String(text) => self.scrub(&text).into(),
            Value::Array(items) => items.into_iter().map(|item| self.scrub_data(item)).collect(),
            Value::Object(fields) => Value::Object(
                fields.into_iter().map(|(name, item)| (self.scrub(&name), self.scrub_data(item))).collect(),
            ),
            other => other,
        }
    }

    /// For output that arrives in pieces, where a secret may be split between two.
    pub fn stream(&self) -> StreamRedactor {
        StreamRedactor { redactor: self.clone(), held: Vec::new() }
    }

    fn secrets(&self) -> RwLockReadGuard<'_, Secrets> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Secrets {
    fn find_known(&self, text: &[u8]) -> Vec<Range<usize>> {
        match &self.finder {
            Some(finder) => finder.find_iter(text).map(|found| found.range()).collect(),
            None if self.spellings.is_empty() => Vec::new(),
            // Too many secrets to search for: show nothing rather than any of them.
            None => std::iter::once(0..text.len()).collect(),
        }
    }

    /// In order, and with none overlapping another.
    fn find(&self, text: &[u8]) -> Vec<Range<usize>> {
        let mut found = self.find_known(text);
        found.extend(shapes::find(text));
        found.sort_by_key(|secret| secret.start);
        found.dedup_by(|later, kept| {
            let overlaps = later.start < kept.end;
            kept.end = if overlaps { kept.end.max(later.end) } else { kept.end };
            overlaps
        });
        found
    }
}

fn mask(text: &[u8], secrets: &[Range<usize>]) -> Vec<u8> {
    let mut masked = Vec::with_capacity(text.len());
    let mut done = 0;
    for secret in secrets {
        masked.extend_from_slice(&text[done..secret.start]);
        masked.extend_from_slice(REDACTED.as_bytes());
        done = secret.end;
    }
    masked.extend_from_slice(&text[done..]);
    masked
}

/// Scrubs a stream, holding back an unfinished line until the rest of it arrives.
pub struct StreamRedactor {
    redactor: Redactor,
    held: Vec<u8>,
}

impl StreamRedactor {
    /// Takes the next piece and returns what is now safe to pass on.
    pub fn push(&mut self, piece: &[u8]) -> Vec<u8> {
        let lines_end = piece.iter().rposition(|byte| *byte == b'\n').map(|at| self.held.len() + at + 1);
        self.held.extend_from_slice(piece);
        let secrets = self.redactor.secrets();
        let longest = secrets.finder.as_ref().map_or(0, AhoCorasick::max_pattern_len).max(LONGEST_TOKEN);
        let mut cut = match lines_end {
            Some(end) => end,
            None if self.held.len() > LINE_LIMIT + 2 * longest => self.held.len() - longest,
            None => return Vec::new(),
        };
        let mut found = secrets.find(&self.held);
        found.retain(|secret| secret.start < cut);
        // A private key runs over many lines, and its end may be still to come.
        if let Some(open) = found.pop_if(|secret| secret.end == self.held.len() && secret.len() < LINE_LIMIT) {
            cut = open.start;
        }
        cut = found.last().map_or(cut, |secret| secret.end.max(cut));
        let safe = mask(&self.held[..cut], &found);
        self.held.drain(..cut);
        safe
    }

    /// What is being held back, scrubbed as it stands.
    pub fn unfinished(&self) -> Vec<u8> {
        mask(&self.held, &self.redactor.secrets().find(&self.held))
    }
}

/// Keeps the start and the end of a text that has more than `limit` characters. Scrub first: a cut hides a secret
/// from the search.
pub fn clip(text: &str, limit: usize) -> String {
    let length = text.chars().count();
    if length <= limit {
        return text.to_owned();
    }
    let (head, tail) = (limit - limit / 4, limit / 4);
    let start: String = text.chars().take(head).collect();
    let end: String = text.chars().skip(length - tail).collect();
    format!("{start} … {end}")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn knowing(secret: &str) -> Redactor {
        let redactor = Redactor::default();
        redactor.add([secret]);
        redactor
    }

    #[test]
    fn a_secret_is_masked_in_capitals_and_inside_json() {
        assert_eq!(knowing("a\"b-c").scrub(r#"A"B-C {"k":"a\"b-c"}"#), r#"[REDACTED] {"k":"[REDACTED]"}"#);
    }

    #[test]
    fn a_secret_is_masked_when_it_is_encoded() {
        use base64::prelude::*;
        let secret = "p@ss w/ö+rd?>>!";
        let redactor = knowing(secret);
        for encoded in
            ["p%40ss%20w%2F%C3%B6%2Brd%3F%3E%3E!", "p%40ss+w%2f%c3%b6%2brd%3f%3e%3e%21", "p@ss w/ö+rd?&gt;&gt;!"]
        {
            assert_eq!(redactor.scrub(encoded), REDACTED);
        }
        for before in ["", "a", "ab", "ada:"] {
            for engine in [BASE64_STANDARD, BASE64_URL_SAFE] {
                let scrubbed = redactor.scrub(&engine.encode(format!("{before}{secret}\n")));
                assert!(scrubbed.replace(REDACTED, "").len() <= before.len() * 4 / 3 + 6, "{scrubbed}");
            }
        }
    }

    #[test]
    fn undeclared_secrets_are_known_by_their_shape() {
        let redactor = Redactor::default();
        let long = "a1B2".repeat(9);
        let cases = [
            (format!("key ghp_{long}."), "key [REDACTED]."),
            (format!("sk-{long} eyJ{long}.{long}.{long}"), "[REDACTED] [REDACTED]"),
            (format!("Authorization: Bearer {long}"), "Authorization: Bearer [REDACTED]"),
            (
                "redis://:hunter@localhost/?access_token=abcdef&x=1".into(),
                "redis://:[REDACTED]@localhost/?access_token=[REDACTED]&x=1",
            ),
            (r#"{"password": "open sesame"}"#.into(), r#"{"password": "[REDACTED]"}"#),
        ];
        for (text, expected) in cases {
            assert_eq!(redactor.scrub(&text), expected);
        }
        let harmless = format!("task-{long}, Password: required, token={{{{token}}}}, http://localhost:3000/@ada");
        assert_eq!(redactor.scrub(&harmless), harmless);
    }

    #[test]
    fn a_private_key_is_masked_as_it_streams_by() {
        let mut stream = Redactor::default().stream();
        let kind = "RSA PRIVATE KEY";
        let text = format!("a\n-----BEGIN {kind}-----\nMIIE\nvQIB\n-----END {kind}-----\nb\n");
        let passed: Vec<u8> = text.split_inclusive('\n').flat_map(|line| stream.push(line.as_bytes())).collect();
        assert_eq!(String::from_utf8(passed).unwrap(), "a\n[REDACTED]\nb\n");
    }

    #[test]
    fn a_blank_secret_masks_nothing() {
        assert_eq!(knowing(" ").scrub("a b"), "a b");
    }

    #[test]
    fn clipping_keeps_both_ends() {
        assert_eq!(clip("àbcdefghij", 4), "àbc … j");
    }

    proptest! {
        #[test]
        fn a_stream_gives_the_same_text_however_it_is_cut(
            parts in prop::collection::vec(prop::sample::select(vec!["s3cret", "s3", "\n", " x", "LONG"]), 0..12),
            size in 1usize..5000,
        ) {
            let text = parts.concat().replace("LONG", &"y".repeat(LINE_LIMIT + 9));
            let redactor = knowing("s3cret");
            let mut stream = redactor.stream();
            let size = if text.len() < 100 { size % 7 + 1 } else { size + 500 };
            let mut passed: Vec<u8> = text.as_bytes().chunks(size).flat_map(|piece| stream.push(piece)).collect();
            passed.extend(stream.unfinished());
            prop_assert_eq!(String::from_utf8(passed).unwrap(), text.replace("s3cret", REDACTED));
        }
    }
}
