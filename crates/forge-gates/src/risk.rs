//! Rates how much harm a change to a file could do, and how large a change is.

use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use crate::compare::Edit;
use crate::{links, source};

/// How much harm a change could do.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Risk {
    /// It adds, or touches nothing that runs in the product.
    Green,
    /// It alters existing logic.
    Yellow,
    /// A mistake there costs money, data, security or other people's programs.
    Red,
}

/// How much ceremony a change deserves.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Size {
    /// Up to 2 files and 20 lines.
    Small,
    /// Up to 10 files and 400 lines.
    Medium,
    /// More, or any red file.
    Large,
}

/// The words in a path that make it red, by what they are about.
const RED: [(&str, &[&str]); 6] = [
    (
        "authentication",
        &[
            "auth",
            "authn",
            "authz",
            "authentication",
            "authenticate",
            "authorization",
            "login",
            "oauth",
            "oidc",
            "sso",
            "jwt",
            "password",
            "passwords",
            "credential",
            "credentials",
            "permission",
            "permissions",
            "rbac",
            "acl",
        ],
    ),
    (
        "cryptography",
        &[
            "crypto",
            "crypt",
            "cryptography",
            "cipher",
            "encrypt",
            "encryption",
            "decrypt",
            "hmac",
            "signing",
            "tls",
            "secret",
            "secrets",
        ],
    ),
    (
        "payments",
        &[
            "payment", "payments", "billing", "invoice", "invoices", "refund", "refunds", "stripe",
            "payout", "payouts",
        ],
    ),
    ("webhooks", &["webhook", "webhooks"]),
    ("a schema migration", &["migration", "migrations", "migrate", "alembic"]),
    ("the public API", &["openapi", "swagger", "proto", "graphql"]),
];
/// Calls and statements that destroy data.
const DESTRUCTIVE: [&str; 9] = [
    "drop table",
    "drop column",
    "drop database",
    "delete from",
    "truncate table",
    "rm -rf",
    "rmtree(",
    "remove_dir_all(",
    "os.removeall(",
];
const ENTRY_POINTS: [&str; 4] = ["lib.rs", "index.ts", "index.js", "__init__.py"];
const SETTINGS: [&str; 14] = [
    "cfg", "css", "csv", "ini", "json", "less", "lock", "mod", "sass", "scss", "snap", "sum",
    "toml", "yaml",
];

impl Risk {
    /// What makes a file red by its path alone. A test or a document never is.
    pub fn red_subject(path: &Utf8Path) -> Option<&'static str> {
        if source::is_test_file(path) || links::is_document(path) {
            return None;
        }
        // `PaymentService` holds the word "payment", and `author` does not hold "auth".
        let mut spaced = String::new();
        for c in path.as_str().chars() {
            spaced
                .extend((c.is_uppercase() && spaced.ends_with(char::is_lowercase)).then_some(' '));
            spaced.push(c);
        }
        Self::red_topic(&spaced)
    }

    /// What makes work red, going by the words that describe it.
    pub fn red_topic(text: &str) -> Option<&'static str> {
        let words = crate::prose::Folded::new(text);
        RED.iter().find(|(_, marks)| words.has(marks)).map(|(subject, _)| *subject)
    }

    /// The risk of an edit, and its reason.
    pub fn of(edit: &Edit) -> (Self, String) {
        let path = edit.path();
        let (before, after) = (edit.text_before(), edit.text_after());
        let is_setting = path
            .extension()
            .is_none_or(|extension| SETTINGS.contains(&extension) || extension == "yml")
            && !after.starts_with("#!");
        let gains = |mark: &&&str| {
            after.to_lowercase().matches(**mark).count()
                > before.to_lowercase().matches(**mark).count()
        };
        let is_export =
            |line: &&str| ["pub ", "export ", "from ."].iter().any(|start| line.starts_with(start));
        let signature =
            |line: &'_ str| line.split(['{', '=']).next().unwrap_or_default().trim_end().to_owned();
        let narrows =
            || before.lines().filter(is_export).any(|line| !after.contains(&signature(line)));
        let (risk, reason) = match Self::red_subject(path)
            .or_else(|| Self::red_subject(&edit.before.as_ref()?.path))
        {
            Some(subject) => return (Self::Red, format!("its path is about {subject}")),
            None if links::is_document(path) => (Self::Green, "a document"),
            None if source::is_test_file(path) && edit.after.is_none() => {
                (Self::Yellow, "tests are deleted")
            }
            None if source::is_test_file(path) => (Self::Green, "tests"),
            None if is_setting => (Self::Green, "settings, styles or data"),
            None if DESTRUCTIVE.iter().any(|mark| gains(&mark)) => {
                (Self::Red, "it gains code that deletes data")
            }
            None if ENTRY_POINTS.contains(&path.file_name().unwrap_or_default()) && narrows() => {
                (Self::Red, "a public item is changed or removed")
            }
            None if edit.before.is_none() => (Self::Green, "a new file"),
            None if edit.after.is_none() => (Self::Yellow, "existing logic is deleted"),
            None if before == after => (Self::Yellow, "existing logic is moved"),
            None => (Self::Yellow, "existing logic is changed"),
        };
        (risk, reason.to_owned())
    }
}

impl Size {
    /// The size of a change to this many files and lines, at this risk.
    pub fn of(files: usize, lines: usize, risk: Risk) -> Self {
        match (files, lines) {
            _ if risk == Risk::Red => Self::Large,
            (..=2, ..=20) => Self::Small,
            (..=10, ..=400) => Self::Medium,
            _ => Self::Large,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn risk_follows_the_path_and_the_change() {
        let edits = [
            ("src/PaymentService.ts", Some("a"), Some("b")),
            ("src/payments.test.ts", Some("a"), Some("b")),
            ("docs/auth.md", Some("a"), Some("b")),
            ("src/author.py", Some("a"), Some("b")),
            ("db/migrations/002.sql", None, Some("b")),
            ("src/tidy.py", Some("a"), Some("shutil.rmtree(folder)")),
            ("src/lib.rs", Some("pub fn a() { 1 }"), Some("pub fn a() { 2 }\npub fn b() {}")),
            ("src/lib.rs", Some("pub fn a() {"), Some("pub fn a(x: u8) {")),
            ("src/new.rs", None, Some("b")),
            ("Cargo.toml", Some("a"), Some("b")),
            ("tests/test_a.py", Some("a"), None),
        ];
        let rate = |(path, before, after)| {
            format!("{path} {:?}\n", Risk::of(&Edit::new(path, before, after)))
        };
        insta::assert_snapshot!(edits.map(rate).concat(), @r#"
        src/PaymentService.ts (Red, "its path is about payments")
        src/payments.test.ts (Green, "tests")
        docs/auth.md (Green, "a document")
        src/author.py (Yellow, "existing logic is changed")
        db/migrations/002.sql (Red, "its path is about a schema migration")
        src/tidy.py (Red, "it gains code that deletes data")
        src/lib.rs (Yellow, "existing logic is changed")
        src/lib.rs (Red, "a public item is changed or removed")
        src/new.rs (Green, "a new file")
        Cargo.toml (Green, "settings, styles or data")
        tests/test_a.py (Yellow, "tests are deleted")
        "#);
    }
}
