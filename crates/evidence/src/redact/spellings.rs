//! The ways in which a known secret may show up in a log, a page or a request.

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use serde_json::Value;

/// A shorter piece of a secret would also match text that has nothing to do with it.
const SHORTEST_PIECE: usize = 5;

pub fn spellings(secret: &str) -> Vec<String> {
    let secret = secret.trim();
    if secret.is_empty() {
        return Vec::new();
    }
    let as_json = Value::from(secret).to_string();
    let as_html = secret.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
    let mut all = vec![secret.to_owned(), as_json[1..as_json.len() - 1].to_owned(), as_html];
    // Encoders differ in which marks they leave alone.
    for kept in
        ["", "-._", "-._~", "-._*", "-._~/", "-._~!*'()", "-._~!*'()/:@$,;=&+?#", "-._~!*()/:@$,;=&+?[]{}|^`\\%"]
    {
        let encoded = percent_encoded(secret, kept);
        all.extend([encoded.replace("%20", "+"), encoded]);
    }
    // Streams are scrubbed line by line.
    let pieces = secret.lines().map(|line| line.trim().to_owned()).chain(in_base64(secret));
    all.extend(pieces.filter(|piece| piece.len() >= SHORTEST_PIECE));
    all
}

fn percent_encoded(text: &str, kept: &str) -> String {
    let spell = |byte: u8| match char::from(byte) {
        plain if plain.is_ascii_alphanumeric() || kept.contains(plain) => plain.to_string(),
        _ => format!("%{byte:02X}"),
    };
    text.bytes().map(spell).collect()
}

/// Inside a longer text, such as `user:password`, a secret can start at any of three places in a group. The
/// characters at its ends then depend on its neighbours, so only those between are certain.
fn in_base64(secret: &str) -> impl Iterator<Item = String> {
    let forms = (0..3).flat_map(move |offset: usize| {
        let encoded = BASE64_STANDARD_NO_PAD.encode([&[0; 2][..offset], secret.as_bytes()].concat());
        let (start, certain_end) = ((offset * 8).div_ceil(6), (offset + secret.len()) * 8 / 6);
        [encoded[start..].to_owned(), encoded[start.min(certain_end)..certain_end].to_owned()]
    });
    forms.flat_map(|form| [form.replace('+', "-").replace('/', "_"), percent_encoded(&form, ""), form])
}
