//! Takes out of a text what is not a reviewer's to see: secrets, and where things lie on this machine.

use camino::Utf8Path;
use forge_gates::compare::Regression;
use forge_memory::secrets::{self, REDACTED};

use crate::evidence::bundle::{Bundle, Origin};
use crate::markup::printable;

/// What is known to be private.
#[derive(Debug, Clone, Default)]
pub struct Discretion {
    /// Folders with what stands for them, the longest first.
    folders: Vec<(String, &'static str)>,
    /// The longest first.
    secrets: Vec<String>,
}

impl Discretion {
    /// For these folders, each with what stands for it, and this environment.
    pub fn new<'a>(
        folders: impl IntoIterator<Item = (&'a Utf8Path, &'static str)>,
        variables: impl IntoIterator<Item = (String, String)>,
    ) -> Self {
        let mut folders: Vec<_> = (folders.into_iter())
            .filter(|(folder, _)| folder.parent().is_some())
            .map(|(folder, alias)| (folder.as_str().trim_end_matches('/').to_owned(), alias))
            .collect();
        folders.sort_by_key(|(folder, _)| std::cmp::Reverse(folder.len()));
        let is_secret = |(name, value): &(String, String)| {
            let is_word = value.len() < 12 && value.bytes().all(|it| it.is_ascii_lowercase());
            let is_folder = matches!(name.as_str(), "PWD" | "OLDPWD");
            secrets::names_one(name) && value.len() >= 8 && !is_word && !is_folder
        };
        let mut secrets: Vec<_> = variables.into_iter().filter(is_secret).map(|it| it.1).collect();
        // Output is cut into lines, so a key may show only in part.
        let lines = secrets.iter().flat_map(|it| it.lines()).filter(|line| line.len() >= 16);
        secrets.extend(lines.map(str::to_owned).collect::<Vec<_>>());
        secrets.sort_by(|a, b| b.len().cmp(&a.len()).then(a.cmp(b)));
        secrets.dedup();
        Self { folders, secrets }
    }

    /// A name, a title or a message, less what is surely private.
    pub fn text(&self, text: &str) -> String {
        let mut text = printable(text);
        for secret in &self.secrets {
            if text.contains(secret) {
                text = text.replace(secret, REDACTED);
            }
        }
        for (folder, alias) in &self.folders {
            if text.contains(folder) {
                text = replace_folder(&text, folder, alias);
            }
        }
        secrets::redact_issued(&text)
    }

    /// A command, what one printed or what somebody typed, less whatever looks private too.
    pub fn output(&self, text: &str) -> String {
        secrets::redact(&self.text(text))
    }

    /// A message, whose code spans are names or commands and whose other words may quote output.
    pub fn message(&self, text: &str) -> String {
        let is_name = |at: usize, piece: &str| at % 2 == 1 && !piece.contains([' ', '=', '@']);
        let text = self.text(text);
        let pieces = text.split('`').enumerate();
        let clean = |(at, piece): (usize, &str)| {
            if is_name(at, piece) { piece.to_owned() } else { secrets::redact(piece) }
        };
        pieces.map(clean).collect::<Vec<_>>().join("`")
    }

    /// A bundle for other people. Its way back works only here, and goes.
    pub fn bundle(&self, bundle: &Bundle) -> Bundle {
        let mut bundle = Bundle { rollback: None, ..bundle.clone() };
        let Bundle { comparison: found, checks, raise, baseline, .. } = &mut bundle;
        let (mut texts, mut messages, mut outputs) = (Vec::new(), Vec::new(), Vec::new());
        for Regression { name, message, .. } in
            found.regressions.iter_mut().chain(&mut found.accepted)
        {
            texts.push(name);
            messages.push(message);
        }
        texts.extend(raise.iter_mut().chain(&mut found.fixed).chain(&mut found.flaky));
        texts.extend(&mut found.still_failing);
        texts.extend(found.new_tests.iter_mut().map(|test| &mut test.name));
        if let Origin::Named(name) | Origin::MergeBase(name) = &mut baseline.origin {
            texts.push(name);
        }
        messages.extend(&mut found.unknowns);
        messages.extend(found.review.iter_mut().map(|note| &mut note.message));
        for tally in checks.iter_mut().flat_map(|row| row.before.iter_mut().chain(&mut row.after)) {
            messages.extend(&mut tally.cause);
            outputs.extend([&mut tally.command, &mut tally.output]);
        }
        texts.into_iter().for_each(|it| *it = self.text(it));
        messages.into_iter().for_each(|it| *it = self.message(it));
        outputs.into_iter().for_each(|it| *it = self.output(it));
        bundle
    }
}

/// Only whole paths count: with a home of `/root`, `src/root/a` and `/rooted` stay.
fn replace_folder(text: &str, folder: &str, alias: &str) -> String {
    let is_inner = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-');
    let (mut clean, mut copied) = (String::new(), 0);
    // A folder of several parts is no part of another path, whatever stands before it, as in `-I/home/a`.
    let is_plain = folder.matches(['/', '\\']).count() > 1;
    for (at, _) in text.match_indices(folder) {
        let end = at + folder.len();
        if (is_plain || !text[..at].ends_with(is_inner)) && !text[end..].starts_with(is_inner) {
            clean.extend([&text[copied..at], alias]);
            copied = end;
        }
    }
    clean + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn discretion() -> Discretion {
        let variables = [
            ("DB_PASSWORD", "correct horse"),
            ("AUTH", "disabled"),
            ("PWD", "/work/app/src"),
            ("SIGNING_KEY", "first line of the key\nsecond line of the key"),
        ];
        Discretion::new(
            [("/root".into(), "~"), ("/root/my app".into(), "."), ("/".into(), "..")],
            variables.map(|(name, value)| (name.to_owned(), value.to_owned())),
        )
    }

    #[test]
    fn folders_and_secrets_go_and_names_stay() {
        let texts = [
            "/root/my app/a.py, file:///root/.cargo/b.rs, src/root/c.rs, /rooted, /work/app/src",
            "TestSha256DigestsMatch got correct\u{1b} horse, as auth is disabled",
            "sk-learn-pipeline with ghp_abcDEF123456789 and second line of the key",
        ];
        insta::assert_snapshot!(texts.map(|it| discretion().text(it)).join("\n"), @"
        ./a.py, file://~/.cargo/b.rs, src/root/c.rs, /rooted, /work/app/src
        TestSha256DigestsMatch got <redacted>, as auth is disabled
        sk-learn-pipeline with <redacted> and <redacted>
        ");
    }

    #[test]
    fn output_loses_what_only_looks_secret() {
        let text =
            "`TestSha256DigestsMatch` fails: a1b2c3d4e5f6a7b8c9 in `API_TOKEN=opensesame make`";
        insta::assert_snapshot!(discretion().message(text), @"`TestSha256DigestsMatch` fails: <redacted> in `API_TOKEN=<redacted> make`");
        assert_eq!(discretion().output("postgres://a:b@db/c"), "postgres://<redacted>@db/c");
    }
}
