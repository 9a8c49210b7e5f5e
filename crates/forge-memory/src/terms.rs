//! Turns text into the terms that it is compared by.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use rust_stemmers::{Algorithm, Stemmer};

/// Words that say nothing of a subject. The hook cannot afford to build a set, so this is searched
/// as it stands.
const EMPTY: &str = " a about after again all also although always am an and another any are as at \
    avoid be because been before being both but by can cannot could did do does doesn doing don \
    dont each either else even ever every few for from had has have here how i if in inside instead \
    into is isn it its itself just let ll may me might more most must my never no nor not now of \
    off on once one only onto or other otherwise our out over own please rather re s same several \
    shall should since so some something still such t than that the their them then there these \
    they this those though through to too up us use used uses using ve very via was we were what \
    when whenever where whether which while who why will with within without won would you your ";

/// Words of nearly any programming task. With few lessons, their rarity among those would mislead.
const COMMON: &str = "add answer api app application argument break bug build call case change \
    check class client code command config create current data default delete depend directory \
    edit empty end error exist fail failure feature field file find first fix folder found function \
    get give go handle id implement input item keep large last line list load look main make \
    message method missing module move name need new number object old open output page pass path \
    problem production project put read record remove report request response result return run \
    script send server service set show source start state step string support take task tell test \
    text thing time try turn two type update user value version wait want way work write";

/// Other spellings of one thing.
const ALIASES: [(&str, &str); 24] = [
    ("async", "asynchronous"),
    ("auth", "authentication"),
    ("cert", "certificate"),
    ("configuration", "config"),
    ("db", "database"),
    ("dep", "dependency"),
    ("deps", "dependency"),
    ("dir", "directory"),
    ("docs", "documentation"),
    ("env", "environment"),
    ("golang", "go"),
    ("indices", "index"),
    ("js", "javascript"),
    ("k8s", "kubernetes"),
    ("mac", "macos"),
    ("nodejs", "node"),
    ("pg", "postgres"),
    ("postgresql", "postgres"),
    ("py", "python"),
    ("regexp", "regex"),
    ("repo", "repository"),
    ("rs", "rust"),
    ("ssl", "tls"),
    ("ts", "typescript"),
];

/// A word of a text, as terms.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Word {
    /// All of it.
    pub whole: String,
    /// The parts of a name such as `useEffect`.
    pub parts: Vec<String>,
}

impl Word {
    /// Itself, and then its parts.
    pub fn terms(&self) -> impl Iterator<Item = &String> {
        [&self.whole].into_iter().chain(&self.parts)
    }
}

/// The terms of a text, in order.
pub fn terms(text: &str) -> Vec<String> {
    words(text).into_iter().flat_map(|word| [word.whole].into_iter().chain(word.parts)).collect()
}

/// The words of a text that say something, in order. Scripts with no spaces between words give each
/// pair of letters.
pub fn words(text: &str) -> Vec<Word> {
    let stemmer = Stemmer::create(Algorithm::English);
    let mut found = Vec::new();
    let runs = text.split(|c: char| !c.is_alphanumeric()).filter(|run| !run.is_empty());
    for run in runs {
        let letters: Vec<char> = run.chars().collect();
        for piece in letters.chunk_by(|a, b| is_unspaced(*a) == is_unspaced(*b)) {
            if is_unspaced(piece[0]) {
                let pairs = piece.windows(2.min(piece.len())).map(String::from_iter);
                found.extend(pairs.map(|whole| Word { whole, parts: Vec::new() }));
                continue;
            }
            let humps = piece.chunk_by(|a, b| !(a.is_lowercase() && b.is_uppercase()));
            let parts = humps.filter(|part| part.len() > 2 && part.len() < piece.len());
            let parts = parts.filter_map(|part| term(part, &stemmer)).collect();
            found.extend(term(piece, &stemmer).map(|whole| Word { whole, parts }));
        }
    }
    found
}

/// The same, each once.
pub fn set(text: &str) -> BTreeSet<String> {
    terms(text).into_iter().collect()
}

/// Whether a term turns up in nearly any programming task.
pub fn is_common(term: &str) -> bool {
    static STEMS: LazyLock<BTreeSet<String>> = LazyLock::new(|| set(COMMON));
    STEMS.contains(term) || (term.len() < 3 && term.bytes().all(|byte| byte.is_ascii_digit()))
}

/// The share of two sets that they have in common. Two empty sets share nothing.
pub fn overlap<T: Ord>(a: &BTreeSet<T>, b: &BTreeSet<T>) -> f32 {
    let shared = a.intersection(b).count();
    shared as f32 / (a.len() + b.len() - shared).max(1) as f32
}

/// Whether a list of words, with a space at each end, has this one.
pub(crate) fn is_among(word: &str, words: &str) -> bool {
    !word.contains(' ') && words.contains(&[" ", word, " "].concat())
}

fn term(letters: &[char], stemmer: &Stemmer) -> Option<String> {
    let word = String::from_iter(letters).to_lowercase();
    if is_among(&word, EMPTY) {
        return None;
    }
    let word = ALIASES.iter().find(|(alias, _)| *alias == word).map_or(&*word, |(_, usual)| usual);
    Some(stemmer.stem(word).into_owned())
}

fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_stemmed_and_names_are_split() {
        let text = "Running the DB migrations in useEffect, ERR_REQUIRE_ESM 数据库index";
        insta::assert_snapshot!(terms(text).join(" "), @"run databas migrat useeffect effect err requir esm 数据 据库 index");
    }
}
