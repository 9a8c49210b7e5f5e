//! Writes a scan as Markdown that also reads in a terminal.

use forge_gates::hygiene::{Finding, Mark, Omission, Priority, Quality, Scan, Standing, Status};

use super::{Hygiene, Parked, Reading, Since};
use crate::markup::{block, code, inline, table, word};

/// How many P0 and P1 findings a brief page lists, and how many of any other list.
const URGENT_LISTED: usize = 100;
const LISTED: usize = 20;

/// How many findings a page lists.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// The urgent ones, and the first of the rest.
    Brief,
    /// Every one.
    All,
}

impl Hygiene {
    /// The page.
    pub fn markdown(&self, extent: Extent) -> String {
        let scan = &self.scan;
        let diagram = scan.diagram.as_ref().map(|it| format!("```mermaid\n{it}```\n"));
        let sections = [
            ("Not scored", gaps(scan)),
            ("Since the last scan", self.change.as_ref().map(change)),
            ("Tests", tests(scan)),
            ("Modules", diagram),
            ("Findings", Some(findings(scan, extent))),
            ("A model's reading", self.reading.as_ref().map(reading)),
            ("Tasks", self.tasks.as_ref().map(tasks)),
        ];
        let sections = sections
            .into_iter()
            .filter_map(|(title, text)| Some(format!("\n## {title}\n\n{}", text?)));
        let marks = table(
            ["Category", "Weight", "Score", "P0", "P1", "P2", "P3"],
            scan.categories.iter().map(row),
        );
        format!(
            "{}\n{marks}\n{}{}",
            heading(scan),
            block(self.formula),
            sections.collect::<String>()
        )
    }
}

fn heading(scan: &Scan) -> String {
    let module = scan.module.as_ref().map(|it| format!(" of {}", code(it.as_str())));
    let scored = scan.categories.iter().filter(|it| it.score.is_some()).count();
    format!(
        "# Hygiene{}\n\n**{}**, from {scored} of {} categories. Files: {}. Lines: {}.\n",
        module.unwrap_or_default(),
        scan.score.map_or("No score".into(), |it| format!("Score {it} of 100")),
        scan.categories.len(),
        scan.files,
        scan.lines,
    )
}

fn row(mark: &Mark) -> [String; 7] {
    let unscored = || format!("none: {}", mark.unscored.as_deref().unwrap_or_default());
    // Nothing found by an analyser that did not run is not a count of none.
    let [p0, p1, p2, p3] = mark
        .counts
        .map(|it| if it == 0 && mark.score.is_none() { "-".into() } else { it.to_string() });
    let score = mark.score.map_or_else(unscored, |it| it.to_string());
    [mark.category.to_string(), mark.weight.to_string(), score, p0, p1, p2, p3]
}

fn gaps(scan: &Scan) -> Option<String> {
    let lines = scan.analysers.iter().filter_map(|Status { name, standing }| match standing {
        Standing::Ran => None,
        Standing::Stopped => {
            Some(format!("- {name} stopped at compile errors. Mend its P0 findings first.\n"))
        }
        Standing::Missing { install } => {
            Some(format!("- {name} is not installed:\n  {}\n", code(install)))
        }
        Standing::Unready { cause, fix } | Standing::Failed { cause, fix } => {
            Some(format!("- {name} gave no result: {}\n  Fix: {}\n", inline(cause), inline(fix)))
        }
    });
    let omissions = scan.left_out.iter().map(|Omission { folder, analysers, standing }| {
        let names = Vec::from_iter(analysers.iter().map(ToString::to_string)).join(", ");
        let why = match standing {
            Standing::Missing { install } => format!("it is not installed: {}", code(install)),
            Standing::Unready { cause, fix } | Standing::Failed { cause, fix } => {
                format!("{}\n  Fix: {}", inline(cause), inline(fix))
            }
            Standing::Ran | Standing::Stopped => String::new(),
        };
        format!("- {} is left out by {names}:\n  {why}\n", code(folder.as_str()))
    });
    Some(lines.chain(omissions).collect::<String>()).filter(|it| !it.is_empty())
}

fn change(Since { since, change }: &Since) -> String {
    let mut text = format!("That was at {}.\n", since.strftime("%F %R UTC"));
    if let Some(score) = change.score {
        let (before, after) = (score.before, score.after);
        text +=
            &format!("Over the categories that both scored alike: {before} then, {after} now.\n");
    }
    text.push('\n');
    for (category, shift) in change.compared.iter().filter(|(_, it)| it.before != it.after) {
        text += &format!("- {category}: {} then, {} now\n", shift.before, shift.after);
    }
    for category in &change.not_compared {
        text += &format!("- {category}: not compared, as the same analysers did not score both\n");
    }
    text += &format!("- findings: {} new, {} fixed\n", change.new.len(), change.fixed.len());
    for (title, findings) in [("New", &change.new), ("Fixed", &change.fixed)] {
        if !findings.is_empty() {
            text += &format!("\n{title}:\n\n{}", list(findings, LISTED / 2, "`--json`"));
        }
    }
    text
}

fn tests(scan: &Scan) -> Option<String> {
    let Quality { total, skipped, focused, assert_nothing, only_mocks } = scan.tests;
    let counts = [total, assert_nothing, skipped, focused, only_mocks].map(|it| it.to_string());
    let head = ["Read", "Assert nothing", "Never run", "Run alone", "Only mocks"];
    let mutants = scan.mutants.map(|it| {
        format!("\nThe tests caught {} of {} mutants.\n", it.caught, it.caught + it.missed)
    });
    (total > 0 || mutants.is_some()).then(|| table(head, [counts]) + &mutants.unwrap_or_default())
}

fn findings(scan: &Scan, extent: Extent) -> String {
    let urgent = scan.findings.partition_point(|it| it.priority <= Priority::P1);
    match extent {
        _ if scan.findings.is_empty() => "None, from the analysers that ran.\n".into(),
        Extent::Brief => list(&scan.findings, (urgent + LISTED).min(URGENT_LISTED), "`--all`"),
        Extent::All => list(&scan.findings, usize::MAX, ""),
    }
}

fn list(findings: &[Finding], most: usize, option: &str) -> String {
    let items = findings.iter().take(most).map(|it| item(it, &it.message));
    let rest = findings.get(most).map(|next| {
        format!(
            "- {} more, from {} down. {option} lists them.\n",
            findings.len() - most,
            next.priority
        )
    });
    items.chain(rest).collect()
}

fn item(finding: &Finding, text: &str) -> String {
    let Finding { priority, location, analyser, rule, .. } = finding;
    let (location, rule) = (code(&location.to_string()), inline(rule));
    format!("- {priority} {location} ({analyser}: {rule})\n  {}\n", inline(text))
}

fn reading(reading: &Reading) -> String {
    let summaries = reading.summaries.iter().map(|it| inline(it) + "\n\n");
    let notes = (reading.notes.iter())
        .map(|it| item(&it.finding, &format!("{}: {}", word(&it.verdict), it.advice)));
    let gaps = reading.gaps.iter().map(|it| format!("- **Not read.** {}\n", inline(it)));
    let rest = (reading.left_out > 0).then(|| {
        format!("- The {} least urgent findings were given to no reader.\n", reading.left_out)
    });
    let text: String = summaries.chain(notes).chain(gaps).chain(rest).collect();
    match text.trim_end() {
        "" => "There is no finding to read.\n".into(),
        text => format!(
            "These are a model's opinions. They change no finding and no score.\n\n{text}\n"
        ),
    }
}

fn tasks(Parked { added, known, left_out }: &Parked) -> String {
    if added.is_empty() && known.is_empty() {
        return "There is no P0 or P1 finding to park.\n".into();
    }
    let added = added.iter().map(|id| format!("- Parked `{id}`\n"));
    let known = known.iter().map(|id| format!("- `{id}` was there already\n"));
    let rest = (*left_out > 0).then(|| format!("- {left_out} more wait until these are mended\n"));
    added.chain(known).chain(rest).collect::<String>() + "\n`forge task resume ID` works on one.\n"
}
