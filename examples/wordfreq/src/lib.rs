//! Ranks the words of a text by frequency.

use std::collections::HashMap;

/// Every distinct word of a text with its count, most frequent first.
pub fn rank(text: &str) -> Vec<(String, usize)> {
    // REQ-001
    let text = text.to_lowercase().replace('’', "'");
    let pieces = text.split(|c: char| !c.is_alphanumeric() && c != '\'');
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for word in pieces.map(|piece| piece.trim_matches('\'')).filter(|word| !word.is_empty()) {
        *counts.entry(word).or_default() += 1;
    }
    // REQ-002
    let mut ranking: Vec<_> = counts.into_iter().map(|(word, n)| (word.to_owned(), n)).collect();
    ranking.sort_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    ranking
}

#[cfg(test)]
mod tests {
    use super::rank;

    fn words(text: &str) -> Vec<String> {
        rank(text).into_iter().map(|(word, _)| word).collect()
    }

    // REQ-001
    #[test]
    fn case_and_punctuation_do_not_matter() {
        assert!(rank("The cat, the hat.").contains(&("the".to_owned(), 2)));
    }

    // REQ-001
    #[test]
    fn only_inner_apostrophes_belong_to_a_word() {
        assert_eq!(words("'don't'"), ["don't"]);
    }

    // REQ-001
    #[test]
    fn a_typographic_apostrophe_is_an_apostrophe() {
        assert_eq!(rank("don’t don't"), [("don't".to_owned(), 2)]);
    }

    // REQ-002
    #[test]
    fn ties_are_alphabetical() {
        assert_eq!(words("b a c c"), ["c", "a", "b"]);
    }
}
