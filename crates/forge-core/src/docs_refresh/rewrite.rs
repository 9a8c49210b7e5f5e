//! What a model is asked about one doc, and whether its answer may be proposed.

use std::collections::BTreeMap;

use camino::Utf8Path;
use forge_gates::docs::{Action, Entry, Genre, Kind, SWITCH, Scan};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::crew::{self, Agents, Role};
use crate::dispatch::{Request, Tools};
use crate::markup::word;

/// How many docs a model is asked about in one run.
pub const MOST_DOCS: usize = 20;
/// The longest doc that it is shown.
pub const MOST_BYTES: usize = 100_000;

/// The editor's reply.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Reply {
    /// The replacements, which must not overlap. None, if the document is best left as it is.
    pub edits: Vec<Replacement>,
    /// Whether the whole file should go. Only for one whose action is `delete`.
    #[serde(default)]
    pub delete: bool,
}

/// One replacement.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Replacement {
    /// Text that the document has exactly once, copied exactly.
    pub old: String,
    /// What takes its place, which may be nothing.
    pub new: String,
}

/// Whether a model may rewrite a doc. Rules and lessons have a syntax that Forge acts on.
pub fn is_open(entry: &Entry) -> bool {
    !matches!(entry.genre, Genre::Lessons | Genre::Rule)
}

/// The question about one doc. The editor only reads, and runs on the builder's model.
pub fn request(agents: &Agents, root: &Utf8Path, entry: &Entry, text: &str) -> Request {
    let findings = String::from_iter(
        entry.findings.iter().map(|it| format!("- line {}: {}\n", it.line, it.message)),
    );
    let (action, text) = (word(&entry.action), text.replace("\r\n", "\n"));
    let parts = [
        ("file", entry.file.as_str()),
        ("action", &action),
        ("findings", &findings),
        ("document", &text),
    ];
    Request {
        system: include_str!("editor.md").into(),
        schema: Some(crew::schema_of::<Reply>()),
        model: agents.request(Role::Builder, root, String::new()).model,
        ..Request::new("editor", Tools::Read, root, crew::prompt(parts))
    }
}

impl Reply {
    /// The doc as it would be, or `None` if it is to go. Fails with the reason why it may not.
    pub fn carry_out(&self, entry: &Entry, text: &str) -> Result<Option<String>, String> {
        if self.delete {
            let refusal = || "it would delete a doc that is still of use".to_owned();
            return (entry.action == Action::Delete).then_some(None).ok_or_else(refusal);
        }
        let ended = |part: &str| match text.contains("\r\n") {
            true => part.replace("\r\n", "\n").replace('\n', "\r\n"),
            false => part.to_owned(),
        };
        let mut edited = text.to_owned();
        for Replacement { old, new } in &self.edits {
            let old = ended(old);
            if old.is_empty() || edited.matches(&old).count() != 1 {
                return Err("it quotes text that the doc does not have exactly once".into());
            }
            edited = edited.replacen(&old, &ended(new), 1);
        }
        let may_shrink =
            entry.action != Action::Update || entry.findings.iter().any(|it| !it.kind.is_stale());
        let allowance = 500 * entry.findings.len();
        match () {
            () if edited == text => Err("it changes nothing".into()),
            () if edited.matches(SWITCH[0]).count() > text.matches(SWITCH[0]).count() => {
                Err("it turns the scan off".into())
            }
            () if edited.trim().is_empty()
                || (!may_shrink && edited.len() + allowance < text.len() / 2) =>
            {
                Err("it drops most of the doc".into())
            }
            () => Ok(Some(edited)),
        }
    }
}

/// What stands against a rewrite of one doc, going by the scans without it and with it.
pub fn objection(entry: &Entry, [before, after]: [&Scan; 2], is_shorter: bool) -> Option<String> {
    let mut known = BTreeMap::<_, usize>::new();
    let all = |scan| {
        Scan::pressing(scan).flat_map(|it| it.findings.iter().map(move |found| (&it.file, found)))
    };
    all(before).for_each(|(file, it)| *known.entry((file, it.kind, &it.subject)).or_default() += 1);
    for (file, finding) in all(after) {
        match known.get_mut(&(file, finding.kind, &finding.subject)).filter(|it| **it > 0) {
            Some(left) => *left -= 1,
            None => {
                return Some(format!(
                    "with it, {file}:{} has a new fault: {}",
                    finding.line, finding.message
                ));
            }
        }
    }
    if after.files.iter().any(|it| it.file == entry.file && it.genre != entry.genre) {
        return Some("it turns the scan off".into());
    }
    let is_mended = entry.findings.iter().any(|it| {
        known.get(&(&entry.file, it.kind, &it.subject)).is_some_and(|left| *left > 0)
            || (it.kind == Kind::Bloat && is_shorter)
    });
    (!is_mended).then(|| "it mends nothing that was found".into())
}

#[cfg(test)]
mod tests {
    use forge_gates::docs::Finding;

    use super::*;

    fn entry(file: &str, subjects: &[&str]) -> Entry {
        let finding = |it: &&str| Finding {
            kind: Kind::Path,
            ..Finding::duplicate(1, it, format!("{it} is gone"))
        };
        let findings = subjects.iter().map(finding).collect();
        Entry {
            file: file.into(),
            genre: Genre::Guide,
            action: Action::Update,
            reason: String::new(),
            is_redundant: false,
            findings,
        }
    }

    #[test]
    fn edits_must_fit_and_keep_the_doc() {
        let filler = "word ".repeat(400);
        let text = format!("one\r\ntwo\r\n{filler}");
        let check = |old: &str, new: &str, delete| {
            let reply =
                Reply { edits: vec![Replacement { old: old.into(), new: new.into() }], delete };
            let done = reply.carry_out(&entry("a.md", &["x"]), &text);
            format!("{:?}\n", done.map(|it| it.map(|text| text.replace(&filler, "…"))))
        };
        let cases = [
            check("one\ntwo", "1\n2", false),
            check("word", "", false),
            check("", "x", false),
            check("one", "one", false),
            check("one", "<!-- docs-refresh: off -->", false),
            check(&filler, "", false),
            check("one", "1", true),
        ];
        insta::assert_snapshot!(cases.concat(), @r#"
        Ok(Some("1\r\n2\r\n…"))
        Err("it quotes text that the doc does not have exactly once")
        Err("it quotes text that the doc does not have exactly once")
        Err("it changes nothing")
        Err("it turns the scan off")
        Err("it drops most of the doc")
        Err("it would delete a doc that is still of use")
        "#);
    }

    #[test]
    fn a_rewrite_must_mend_something_and_break_nothing() {
        let scan =
            |a: &[&str], b: &[&str]| Scan { files: vec![entry("a.md", a), entry("b.md", b)] };
        let before = scan(&["x", "y"], &[]);
        let check = |after| format!("{:?}\n", objection(&before.files[0], [&before, &after], true));
        let cases =
            [scan(&["y"], &[]), scan(&["x", "y"], &[]), scan(&["y", "y"], &[]), scan(&[], &["z"])];
        insta::assert_snapshot!(cases.map(check).concat(), @r#"
        None
        Some("it mends nothing that was found")
        Some("with it, a.md:1 has a new fault: y is gone")
        Some("with it, b.md:1 has a new fault: z is gone")
        "#);
    }
}
