//! The bundle as Markdown, which also reads well in a terminal.

use std::fmt::{self, Write};

use forge_gates::check::{CheckKind, Verdict};
use forge_gates::compare::{Note, OnOldCode, Trend};

use super::bundle::{Baseline, Bundle, Origin, Row, Tally};
use crate::markup::{block, code, inline, table, word};

/// How many files, and entries of one list, are shown. JSON has all.
const SHOWN: usize = 25;

/// One entry of a list of findings.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Line<'a> {
    /// The test or check that it starts with.
    pub name: Option<&'a str>,
    /// What is said.
    pub words: String,
}

impl Line<'_> {
    fn markdown(&self) -> String {
        let name = self.name.map(code).unwrap_or_default();
        format!("{name} {}", inline(&self.words)).trim().to_owned()
    }
}

impl Bundle {
    /// The whole report.
    pub fn markdown(&self) -> String {
        format!("## Forge Evidence Bundle\n\n{}{}", self.findings(), self.conclusion())
    }

    /// The verdict, the files, the checks and what the comparison found.
    pub fn findings(&self) -> String {
        let partial = if self.partial { " (partial)" } else { "" };
        let mut text = format!(
            "**Verdict**: {}{partial} | **Size**: {} | **Risk**: {}\n\n**Baseline**: {}\n\n",
            word(&self.verdict),
            word(&self.size),
            word(&self.risk),
            inline(&self.baseline.to_string()),
        );
        text += &self.changed_files();
        let side = |tally: fn(&Row) -> Option<[String; 3]>| {
            table(["Check", "Result", "Command"], self.checks.iter().filter_map(tally))
        };
        if self.checks.iter().any(|row| row.before.is_some()) {
            text += "\n### Baseline (before changes)\n\n";
            text += &side(|row| Some(cells(row, row.before.as_ref()?)));
        }
        if !self.checks.is_empty() {
            text += "\n### After changes\n\n";
            text += &side(|row| {
                let omitted =
                    || Some([inline(&row.name), inline(row.omitted.as_ref()?), String::new()]);
                row.after.as_ref().map(|tally| cells(row, tally)).or_else(omitted)
            });
        }
        for (title, lines) in self.lists() {
            let lines: Vec<_> = lines.iter().map(Line::markdown).collect();
            _ = write!(text, "\n### {title}\n\n{}", list(&lines));
        }
        let found = &self.comparison;
        for row in self.checks.iter().filter(|_| !self.verdict.passes() && !found.only_removes()) {
            let is_news = |after: &&Tally| {
                !after.output.is_empty()
                    && (self.verdict == Trend::Unknown
                        || row.before.as_ref().is_none_or(|before| before.cause != after.cause))
            };
            if let Some(after) = row.after.as_ref().filter(is_news) {
                _ = write!(
                    text,
                    "\n### The end of {}\n\n{}",
                    code(&after.command),
                    block(&after.output)
                );
            }
        }
        text
    }

    /// What the comparison found, as lists with their titles. None is empty.
    pub fn lists(&self) -> Vec<(&'static str, Vec<Line<'_>>)> {
        fn named(names: &[String]) -> Vec<Line<'_>> {
            names.iter().map(|name| Line { name: Some(name), words: String::new() }).collect()
        }
        fn worded<T>(items: &[T], words: fn(&T) -> String) -> Vec<Line<'static>> {
            items.iter().map(|it| Line { name: None, words: words(it) }).collect()
        }
        let found = &self.comparison;
        let note = |note: &Note| {
            note.location.iter().map(|at| format!("{at}: ")).collect::<String>() + &note.message
        };
        let new_tests = (found.new_tests.iter())
            .map(|test| Line { name: Some(&test.name), words: proof(test.on_old_code).into() });
        let mut lists = vec![
            ("Regressions", worded(&found.regressions, ToString::to_string)),
            ("Not judged", worded(&found.unknowns, String::clone)),
            ("For review", worded(&found.review, note)),
            ("Flaky: failed, then passed", named(&found.flaky)),
            ("Already failing on the baseline", named(&found.still_failing)),
            ("Removals that a person accepted", worded(&found.accepted, ToString::to_string)),
            ("Fixed", named(&found.fixed)),
            ("New and changed tests", new_tests.collect()),
        ];
        lists.retain(|(_, lines)| !lines.is_empty());
        lists
    }

    /// The confidence, what would raise it, and the way back.
    pub fn conclusion(&self) -> String {
        let mut text = format!("\n**Confidence**: {}", word(&self.confidence));
        if !self.raise.is_empty() {
            _ = write!(
                text,
                ". To raise it:\n\n{}",
                list(&self.raise.iter().map(|it| inline(it)).collect::<Vec<_>>()).trim_end()
            );
        }
        self.rollback
            .iter()
            .for_each(|command| _ = write!(text, "\n\n**Rollback**: {}", code(command)));
        text + "\n"
    }

    fn changed_files(&self) -> String {
        if self.files.is_empty() {
            return "No file differs from the baseline. `--base REV` names an earlier one.\n"
                .into();
        }
        let mut files: Vec<_> = self.files.iter().collect();
        files.sort_by_key(|file| std::cmp::Reverse(file.risk));
        let rows = files.iter().take(SHOWN).map(|file| {
            [
                code(file.path.as_str()),
                file.lines.to_string(),
                word(&file.risk),
                inline(&file.reason),
            ]
        });
        let more = if files.len() > SHOWN {
            format!("\nAnd {} more.\n", files.len() - SHOWN)
        } else {
            String::new()
        };
        table(["File", "Lines", "Risk", "Why"], rows) + &more
    }
}

/// The first few names, and how many more there are.
pub(super) fn some_of(names: &[&str]) -> String {
    const FEW: usize = 4;
    let more =
        if names.len() > FEW { format!(" and {} more", names.len() - FEW) } else { String::new() };
    names[..names.len().min(FEW)].join(", ") + &more
}

fn list(lines: &[String]) -> String {
    let more = (lines.len() > SHOWN).then(|| format!("and {} more", lines.len() - SHOWN));
    lines.iter().take(SHOWN).chain(&more).map(|line| format!("- {line}\n")).collect()
}

fn proof(on_old_code: OnOldCode) -> &'static str {
    match on_old_code {
        OnOldCode::Fails => "proves the change: it fails on the old code",
        OnOldCode::DoesNotLoad => "needs the change: its suite does not load on the old code",
        OnOldCode::Passes => "does not prove the change: it passes on the old code too",
        OnOldCode::NotTried => "passes; it was not tried on the old code",
    }
}

fn cells(row: &Row, tally: &Tally) -> [String; 3] {
    let mark = if tally.verdict == Verdict::Pass {
        "pass".into()
    } else {
        word(&tally.verdict).to_uppercase()
    };
    let result = tally.words().map_or(mark.clone(), |words| inline(&format!("{mark}: {words}")));
    let command =
        if row.kind == CheckKind::Syntax { inline(&tally.command) } else { code(&tally.command) };
    [inline(&row.name), result, command]
}

impl Tally {
    /// Its counts, or else why it is not a pass.
    pub fn words(&self) -> Option<String> {
        let plural =
            |count, noun: &str| (count, format!("{noun}{}", if count == 1 { "" } else { "s" }));
        let counts = [
            (self.passed, "passed".into()),
            (self.failed, "failed".into()),
            (self.skipped, "skipped".into()),
            plural(self.errors, "error"),
            plural(self.warnings, "warning"),
        ];
        let counts: Vec<_> = counts
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!("{count} {what}"))
            .collect();
        let cause =
            self.cause.clone().filter(|_| counts.is_empty() || self.verdict == Verdict::Unknown);
        cause.or_else(|| (!counts.is_empty()).then(|| counts.join(", ")))
    }
}

impl fmt::Display for Baseline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.origin {
            Origin::Named(name) => write!(f, "`{name}`"),
            Origin::Task => write!(f, "the tree where the task began"),
            Origin::Conversation => {
                write!(f, "the tree where the conversation's unverified work began")
            }
            Origin::MergeBase(branch) => write!(f, "the merge-base with `{branch}`"),
            Origin::Head => write!(f, "the latest commit"),
        }?;
        let loose = if self.tree == self.commit { "" } else { " with uncommitted work" };
        write!(f, " ({:.10}{loose})", self.commit)
    }
}
