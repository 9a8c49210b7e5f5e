//! Measures and searches plain text: how much it says, and which words it uses.

use std::collections::BTreeSet;

/// The runs of letters and digits in a text.
pub(crate) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// How much texts say: their distinct words, less IDs. Repeating a word adds nothing.
pub(crate) fn weight<'a>(texts: impl IntoIterator<Item = &'a str>) -> usize {
    let mut seen = BTreeSet::new();
    for text in texts {
        for word in words(&crate::id::without_ids(text)) {
            if word.chars().any(is_unspaced) {
                let letters: Vec<char> = word.chars().collect();
                seen.extend(letters.chunks(2).map(String::from_iter));
            } else if word.chars().nth(1).is_some() {
                seen.insert(word.to_lowercase());
            }
        }
    }
    seen.len()
}

/// The same for an outcome such as `add(2, 3) gives 5`, in which single letters and digits count too.
pub(crate) fn outcome_weight(text: &str) -> usize {
    let text = crate::id::without_ids(text);
    let symbols: BTreeSet<_> = words(&text).filter(|word| word.len() == 1).collect();
    weight([text.as_ref()]) + symbols.len()
}

/// Whether a letter belongs to a script that puts no spaces between words.
pub(crate) fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{0E00}'..='\u{0EFF}' | '\u{3040}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}')
}

/// Lower case with single spaces between words and at both ends, ready for [`Folded::has`].
pub(crate) struct Folded(String);

impl Folded {
    pub(crate) fn new(text: &str) -> Self {
        let mut folded = String::with_capacity(text.len() + 2);
        folded.push(' ');
        for word in words(text) {
            folded.extend(word.chars().flat_map(char::to_lowercase));
            folded.push(' ');
        }
        Self(folded)
    }

    /// Whether any phrase occurs as whole words. A phrase that ends in `*` may stop mid-word.
    pub(crate) fn has(&self, phrases: &[impl AsRef<str>]) -> bool {
        phrases.iter().any(|phrase| self.find(phrase.as_ref()).is_some())
    }

    /// Whether the text opens with any of the phrases.
    pub(crate) fn opens_with(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.find(phrase) == Some(1))
    }

    /// Whether the text is exactly one of the phrases.
    pub(crate) fn is(&self, phrases: &[&str]) -> bool {
        phrases.contains(&self.as_str())
    }

    pub(crate) fn as_str(&self) -> &str {
        self.0.trim()
    }

    /// Where a phrase first occurs.
    pub(crate) fn find(&self, phrase: &str) -> Option<usize> {
        let stem = phrase.trim_end_matches('*');
        if !self.0.contains(stem) {
            return None;
        }
        let unspaced = stem.chars().any(is_unspaced);
        self.0.match_indices(stem).map(|(at, _)| at).find(|&at| {
            let ends = stem.len() < phrase.len() || self.0[at + stem.len()..].starts_with(' ');
            unspaced || (self.0[..at].ends_with(' ') && ends)
        })
    }
}

/// What follows the first of `labels` that is used as one, as in `Done when: it builds`. A label
/// stands before a colon or opens a line. The value runs to the end of the text.
pub(crate) fn field<'a>(text: &'a str, labels: &[&str]) -> Option<&'a str> {
    let bytes = text.as_bytes();
    let ends_label = |at: usize| {
        let rest = text[at..].trim_start_matches([' ', '\n']);
        rest.strip_prefix([':', '：']).map(str::trim_start)
    };
    text.char_indices().find_map(|(at, first)| {
        if !first.is_alphabetic() || (at > 0 && bytes[at - 1].is_ascii_alphanumeric()) {
            return None;
        }
        labels.iter().find_map(|label| {
            let end = at + label.len();
            let same = |(a, b): (&u8, u8)| {
                a.eq_ignore_ascii_case(&b) || (b == b' ' && matches!(a, b'\n' | b'-'))
            };
            if !bytes.get(at..end)?.iter().zip(label.bytes()).all(same) {
                return None;
            }
            let opens = at == 0 || bytes[at - 1] == b'\n';
            let whole = !text[end..].starts_with(char::is_alphanumeric);
            ends_label(end).or_else(|| (opens && whole).then(|| text[end..].trim_start()))
        })
    })
}

/// Whether a text declares that there is nothing to say. "No export works" does not.
pub(crate) fn reports_nothing(text: &str) -> bool {
    const TOPICS: [&str; 22] = [
        "feedback", "incident", "fix", "hotfix", "issue", "finding", "bug", "defect", "item",
        "risk", "alert", "data", "state", "deploy", "action", "backlog", "change", "report",
        "users", "work", "ui", "p0",
    ];
    let folded = Folded::new(text);
    let words: Vec<_> = folded.as_str().split(' ').collect();
    let denies_topic = words
        .iter()
        .enumerate()
        .filter(|(_, word)| matches!(**word, "no" | "zero"))
        .any(|(at, _)| {
            let noun = words[at + 1..].iter().find(|word| {
                !matches!(
                    **word,
                    "open" | "known" | "new" | "user" | "persistent" | "further" | "outstanding"
                )
            });
            noun.is_some_and(|noun| TOPICS.iter().any(|topic| noun.starts_with(topic)))
        });
    denies_topic
        || folded.opens_with(&["none", "n a", "not applicable"])
        || folded.is(&["nothing"])
        || folded.has(&[
            "nothing to",
            "nothing was",
            "nothing has",
            "nothing is stored",
            "nothing is left",
            "nothing went",
            "not deployed",
        ])
}

/// Whether a text admits that the work it stands for has not been done.
pub(crate) fn is_admission(text: &str) -> bool {
    let folded = Folded::new(text);
    let skipped =
        folded.opens_with(&["no"]) && folded.has(&["was performed", "was done", "was carried out"]);
    skipped
        || folded.has(&[
            "to be defined",
            "to be written",
            "to be determined",
            "will be written",
            "fill in this",
            "fill this in",
            "did not measure",
            "didn t measure",
        ])
}

/// The first line of a text, cut to a length that suits a message.
pub fn excerpt(text: &str) -> String {
    let line = text.lines().next().unwrap_or_default().trim();
    match line.char_indices().nth(80) {
        Some((cut, _)) => format!("{}…", &line[..cut]),
        None => line.to_owned(),
    }
}

/// The candidate closest to a misspelled name, if any is close.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    candidates
        .into_iter()
        .map(|other| (strsim::damerau_levenshtein(&name, &other.to_lowercase()), other))
        .filter(|(distance, _)| *distance <= (name.chars().count() / 3).max(1))
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, other)| other)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_and_repeats_weigh_nothing() {
        assert_eq!(weight(["REQ-001, REQ-002 REQ-003"]), 0);
        assert_eq!(weight(["text text Text", "text"]), 1);
        assert_eq!(weight(["タスクを作成する"]), 4);
    }

    #[test]
    fn phrases_match_whole_words_unless_starred() {
        let heading = Folded::new("4. Non-Functional Requirements");
        assert!(heading.has(&["non functional"]) && heading.has(&["require*"]));
        assert!(!heading.has(&["require", "unction*"]));
    }

    #[test]
    fn a_label_needs_a_colon_or_the_start_of_a_line() {
        let done = |text| field(text, &["done when"]);
        assert_eq!(done("Build it. Done\nwhen: it runs"), Some("it runs"));
        assert_eq!(done("Build it.\nDone-when it runs"), Some("it runs"));
        assert_eq!(done("We are done when we like"), None);
    }
}
