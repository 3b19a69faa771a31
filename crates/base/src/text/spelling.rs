//! Guesses at what a misspelt word was meant to be.

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let fold = |text: &str| text.chars().take(64).filter(|c| !"_- ".contains(*c)).collect::<String>().to_lowercase();
    let word = fold(word);
    let scored = candidates.into_iter().filter_map(|candidate| {
        let folded = fold(candidate);
        let distance = strsim::osa_distance(&word, &folded);
        let shortened = word.len() >= 5 && folded.contains(&word);
        (shortened || distance <= (word.len() / 3).max(1)).then_some((distance, candidate))
    });
    scored.min_by_key(|(distance, _)| *distance).map(|(_, candidate)| candidate)
}

/// What to tell someone who wrote a key that is not one of `known`.
pub fn unknown_key_hint(key: &str, known: &[&str]) -> String {
    match nearest(key, known.iter().copied()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("remove it; the keys here are {}", known.join(", ")),
    }
}
