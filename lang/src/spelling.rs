//! Guesses at the word that was meant.

/// Longer words are not compared, since that takes the product of their lengths.
const MAX_WORD_BYTES: usize = 100;

/// The candidates that `word` may be a slip for, likeliest first. Equals keep their order.
pub fn near<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let folded = word.to_lowercase();
    let allowance = (word.chars().count() / 3).min(3);
    let is_comparable = |other: &&str| {
        *other != word && word.len() <= MAX_WORD_BYTES && other.len() <= MAX_WORD_BYTES
    };
    let mut found: Vec<_> = (candidates.into_iter().filter(is_comparable))
        .map(|other| (strsim::osa_distance(&folded, &other.to_lowercase()), other))
        .filter(|&(distance, _)| distance <= allowance)
        .collect();
    found.sort_by_key(|&(distance, other)| (distance, strsim::osa_distance(word, other)));
    let mut seen = hashbrown::HashSet::new();
    found.into_iter().map(|(_, other)| other).filter(|other| seen.insert(*other)).collect()
}

/// A hint that names the likeliest candidate.
pub fn suggestion<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    near(word, candidates).first().map(|meant| format!("did you mean `{meant}`?"))
}
