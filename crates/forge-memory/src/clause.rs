//! Reads a rule for what it asks for and what it speaks against.

use crate::terms::is_among;

const NEGATIONS: &str =
    " never not don't dont avoid no stop without rather cannot shouldn't mustn't ";
const TURNS: &str = " but use prefer always because ";
/// Verbs that make a demand of a negation, as in "don't forget".
const OMISSIONS: &str = " forget forgetting skip skipping omit omitting neglect fail miss ";
/// Words after which code is a place, a purpose or a condition, and no object.
const ASIDES: &str =
    " in inside within under outside from into to on at for of with via when while if ";
const CONDITIONS: &str = " without unless until before after except ";
const CHANGES: &str = " edit editing modify modifying change changing touch touching ";

/// Something that a rule speaks against outright.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ban {
    /// The code in backticks. With none, it is any change to the places.
    pub code: Option<String>,
    /// The globs of the only files that it is about.
    pub places: Vec<String>,
}

/// What a rule speaks against outright. What it allows on a condition is left out.
pub fn bans(rule: &str) -> Vec<Ban> {
    let (clauses, mut found) = (clauses(rule), Vec::new());
    // "In `src/`, never ..." and "..., except in `tests/`" are clauses of their own.
    let is_setting = |clause: &str| {
        has(clause.split(' ').next().unwrap_or_default(), " in inside within under outside except ")
    };
    let settings = clauses.iter().filter(|(clause, is_against)| !is_against && is_setting(clause));
    let setting = Vec::from_iter(settings.flat_map(|(clause, _)| places(clause)));
    for (clause, _) in clauses.iter().filter(|(_, is_against)| *is_against) {
        let own = places(clause);
        let pieces = Vec::from_iter(clause.split('`'));
        let is_excepting = own.iter().any(|place| place.starts_with('!'));
        let is_condition =
            |word: &str| has(word, CONDITIONS) && !(is_excepting && word == "except");
        if pieces.iter().step_by(2).flat_map(|prose| prose.split(' ')).any(is_condition) {
            continue;
        }
        let places = [setting.clone(), own].concat();
        let words = Vec::from_iter(clause.split_whitespace());
        if let [verb, rest @ ..] = &words[..]
            && has(verb, CHANGES)
        {
            // A rule that names more than files, such as a setting in them, is about that.
            let is_filler = |word: &&str| {
                has(
                    word,
                    " the any anything file files folder in inside under within or and by hand directly manually ",
                )
            };
            let named = Option::<Vec<_>>::from_iter(
                rest.iter().filter(|it| !is_filler(it)).map(|it| path(it)),
            );
            if let Some(named) = named.filter(|named| !named.is_empty()) {
                found.push(Ban { code: None, places: named });
                continue;
            }
        }
        let mut is_aside = false;
        for (at, pair) in pieces.chunks(2).enumerate() {
            let [prose, code] = pair else { continue };
            let last = prose.split_whitespace().next_back().unwrap_or_default();
            // "Never push with `--force`" and "avoid calls to `eval`" name the thing itself.
            let is_object = at == 0 && (has(last, " with via of ") || prose.ends_with("calls to "));
            let is_listed = is_aside && !has(prose, " call run write add ");
            is_aside = is_listed || (!is_object && has(if at == 0 { last } else { prose }, ASIDES));
            if !is_aside && !code.trim().is_empty() {
                found.push(Ban { code: Some((*code).to_owned()), places: places.clone() });
            }
        }
    }
    found
}

/// The files that a text names as a place, as globs. One that it excepts starts with `!`.
pub fn places(text: &str) -> Vec<String> {
    let (mut found, mut sign) = (Vec::new(), None);
    let words = Vec::from_iter(text.split_whitespace());
    for (at, word) in words.iter().enumerate() {
        let is_folder = words.get(at + 1).is_some_and(|next| has(next, " folder directory "));
        let folder = || Some(format!("{}/", word.strip_prefix('`')?.strip_suffix('`')?));
        if has(word, " outside except ") {
            sign = Some("!");
        } else if has(word, " in inside within under editing changing ") {
            sign = sign.filter(|_| at > 0 && has(words[at - 1], " except ")).or(Some(""));
        } else if let Some(path) = path(word).or_else(|| folder().filter(|_| is_folder)) {
            found.extend(sign.map(|sign| format!("{sign}{path}")));
        } else if !has(word, " the any a of or and for file files code folder directory ") {
            sign = None;
        }
    }
    found
}

/// A word as a glob, if it has the form of a path.
fn path(word: &str) -> Option<String> {
    let is_quoted = word.starts_with('`');
    let bare = word.trim_end_matches([',', ';', '.', ':']).trim_matches('`');
    let bare = bare.strip_prefix("./").unwrap_or(bare);
    let is_plain = bare.chars().all(|c| c.is_alphanumeric() || "/*._-{},@".contains(c));
    let extension = bare.rsplit_once('.').filter(|(_, it)| (1..=4).contains(&it.len()));
    let is_path = bare.ends_with('/')
        || bare.contains('*')
        || (is_quoted && (bare.contains('/') || extension.is_some()));
    (is_plain && is_path && bare.len() > 1).then(|| match extension {
        Some(("", name)) if name != "env" => format!("*.{name}"),
        _ => bare.to_owned(),
    })
}

fn has(text: &str, words: &str) -> bool {
    text.split([' ', ',', '.', ';']).any(|it| is_among(&it.to_lowercase(), words))
}

/// The clauses of a rule, each with whether it names something to be avoided.
pub(crate) fn clauses(rule: &str) -> Vec<(String, bool)> {
    let mut clauses = vec![(String::new(), false)];
    let (mut is_quoted, mut previous) = (false, String::new());
    let mut words = rule.split(' ').peekable();
    while let Some(word) = words.next() {
        let bare =
            word.trim_matches(|c: char| !c.is_alphanumeric()).to_lowercase().replace('’', "'");
        let is_prose = !is_quoted && !word.starts_with(['`', '-']);
        let follows_negation = is_among(&previous, NEGATIONS);
        let is_against = clauses.last().is_some_and(|(_, is_against)| *is_against);
        let is_contrast =
            matches!(&*bare, "without" | "rather") || (&*previous, &*bare) == ("instead", "of");
        let is_omission = (follows_negation || previous == "ever") && is_among(&bare, OMISSIONS);
        let is_negation = is_prose && is_among(&bare, NEGATIONS);
        if is_prose && is_against && (is_contrast || is_omission) {
            // Two negations ask for what follows. "Without" stays, as the condition of its clause.
            if let Some((clause, _)) = clauses.last_mut().filter(|_| bare == "without") {
                clause.push_str("without ");
            }
            clauses.push((String::new(), false));
        } else if is_negation || (is_prose && is_contrast) {
            clauses.push((String::new(), true));
        } else if is_prose && is_among(&bare, TURNS) && !follows_negation {
            clauses.push((String::new(), false));
        } else if let Some((clause, _)) = clauses.last_mut() {
            clause.extend([word, " "]);
        }
        is_quoted ^= word.matches('`').count() % 2 == 1;
        let is_label = is_negation && word.ends_with(':');
        // A list of places goes on past its commas.
        let is_listing = word.ends_with(',')
            && path(word).is_some()
            && words.peek().is_some_and(|next| path(next).is_some() || *next == "or");
        if !is_quoted && !is_label && !is_listing && word.ends_with([',', ';', '.', ':']) {
            clauses.push((String::new(), false));
        }
        previous = bare;
    }
    clauses
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(rule: &str) -> String {
        let show = |Ban { code, places }| {
            [vec![code.unwrap_or("LOCK".into())], places].concat().join(" @")
        };
        Vec::from_iter(bans(rule).into_iter().map(show)).join("|")
    }

    #[test]
    fn what_a_rule_requires_or_allows_on_a_condition_is_not_banned() {
        for (rule, expected) in [
            ("Never commit without running `npm test`", ""),
            ("Do not forget to run `cargo fmt`", ""),
            ("Never skip `cargo test`", ""),
            ("Never run `git push` without `npm test`", ""),
            ("Don't deploy before running `make check`", ""),
            ("Never use `eval` except when `DEBUG` is set", ""),
            ("Never use `npm` instead of `pnpm`", "npm"),
            ("Never push with `--force`", "--force"),
            ("Avoid: Use `eval`", "eval"),
            ("Never change the port in `config/`", ""),
        ] {
            assert_eq!(check(rule), expected, "{rule}");
        }
    }

    #[test]
    fn a_place_narrows_a_ban() {
        for (rule, expected) in [
            ("Never use `print` in `src/` or `lib/`", "print @src/ @lib/"),
            ("Never use `print` in `a/`, `b/`, or `c/`.", "print @a/ @b/ @c/"),
            ("Never use `print` in src/", "print @src/"),
            ("In `./src/api`, never call `print`", "print @src/api"),
            ("No `any` in `.ts` files", "any @*.ts"),
            ("Avoid `sleep` inside the `tests` folder", "sleep @tests/"),
            ("Never call `unwrap` outside `tests/`", "unwrap @!tests/"),
            ("Never call `dbg` in `src/` except in `src/bin/`", "dbg @src/ @!src/bin/"),
            ("Never call `dbg`, except in `tests/`", "dbg @!tests/"),
            ("Never call `exit` in `main`", "exit"),
            ("Never edit files under `vendor/`", "LOCK @vendor/"),
            ("Don't touch `schema.gen.ts` by hand.", "LOCK @schema.gen.ts"),
        ] {
            assert_eq!(check(rule), expected, "{rule}");
        }
    }
}
