//! `doctor`: examines the installation and the project, and names each fix.

use forge_core::rules::Rules;
use forge_gates::check::{CheckKind, Verdict};
use serde::{Deserialize, Serialize};

use super::court::Court;
use super::install;
use crate::effects::git::Repository;
use crate::effects::{files, host};
use crate::project::{Project, Running};
use crate::{Error, Result};

/// How something is, from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Condition {
    /// It works.
    Healthy,
    /// It works, and something is worth knowing.
    Note,
    /// Forge works, and the pipeline cannot move until something is done.
    Wedged,
    /// Forge cannot do its job.
    Broken,
}

/// One thing that was examined.
#[derive(Debug, Clone, Serialize)]
pub struct Symptom {
    /// What.
    pub subject: &'static str,
    /// How it is.
    pub condition: Condition,
    /// What was seen.
    pub message: String,
    /// What to do.
    pub fix: Option<String>,
}

#[derive(Default)]
struct Chart(Vec<Symptom>);

impl Chart {
    fn well(&mut self, subject: &'static str, message: impl Into<String>) {
        self.0.push(Symptom {
            subject,
            condition: Condition::Healthy,
            message: message.into(),
            fix: None,
        });
    }

    fn ill(
        &mut self,
        subject: &'static str,
        condition: Condition,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) {
        self.0.push(Symptom { subject, condition, message: message.into(), fix: Some(fix.into()) });
    }

    fn sound<T>(&mut self, subject: &'static str, result: Result<T>) -> Option<T> {
        result
            .map_err(|error| self.ill(subject, Condition::Broken, error.to_string(), error.hint()))
            .ok()
    }
}

/// Examines everything. None of the project's commands is run.
pub fn doctor(project: Option<&Project>) -> Vec<Symptom> {
    let mut chart = Chart::default();
    installation(&mut chart, project);
    match project {
        Some(project) => {
            _ = examine(&mut chart, project);
            chart.sound("memory", project.memory().examine());
        }
        None => chart.ill(
            "project",
            Condition::Note,
            "this folder is not in a Forge project",
            "run `forge init` to make it one",
        ),
    }
    chart.0
}

/// The worst that was found. A note is no illness.
pub fn overall(symptoms: &[Symptom]) -> Condition {
    symptoms
        .iter()
        .map(|symptom| symptom.condition)
        .filter(|&condition| condition != Condition::Note)
        .max()
        .unwrap_or(Condition::Healthy)
}

fn installation(chart: &mut Chart, project: Option<&Project>) {
    if host::find("git").is_none() {
        chart.ill("git", Condition::Broken, "git is not on PATH", "install git");
    }
    if let Some(other) = host::foreign_forge() {
        let fix = format!(
            "Forge's messages name {} instead; put its folder first on PATH to use the short name",
            host::sibling("forge")
        );
        chart.ill(
            "PATH",
            Condition::Note,
            format!("another program named forge comes first: {other}"),
            fix,
        );
    }
    match install::ask_client(&["--version"]) {
        Ok(version) => chart.well("client", version.trim()),
        Err(error @ Error::Start { .. }) => {
            return chart.ill("client", Condition::Note, error.to_string(), error.hint());
        }
        Err(error) => {
            return chart.ill("client", Condition::Broken, error.to_string(), error.hint());
        }
    }
    const REINSTALL: &str = "run `forge install`";
    match chart.sound("plugin", install::listing()) {
        None => {}
        Some(None) => chart.ill(
            "plugin",
            Condition::Note,
            "not installed, so nothing guards an agent's writes",
            REINSTALL,
        ),
        Some(Some(plugin)) if !plugin.errors.is_empty() => {
            chart.ill("plugin", Condition::Broken, plugin.errors.join("; "), REINSTALL)
        }
        Some(Some(plugin)) if !plugin.enabled => {
            chart.ill("plugin", Condition::Broken, "it is disabled", REINSTALL)
        }
        Some(Some(_)) if !install::outdated().is_empty() => {
            chart.ill(
                "plugin",
                Condition::Broken,
                "its programs are missing, or from another build of Forge",
                REINSTALL,
            );
        }
        Some(Some(_)) => chart.well("plugin", format!("installed from {}", install::marketplace())),
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Settings {
        disable_all_hooks: bool,
    }
    let own = project.into_iter().flat_map(|project| {
        ["settings.local.json", "settings.json"].map(|name| project.root.join(".claude").join(name))
    });
    let read = |file: camino::Utf8PathBuf| {
        Some((serde_json::from_str::<Settings>(&files::read(&file).ok()??).ok()?, file))
    };
    if let Some((Settings { disable_all_hooks: true }, file)) =
        own.chain([host::client_home().join("settings.json")]).find_map(read)
    {
        chart.ill(
            "hooks",
            Condition::Broken,
            format!("{file} turns all hooks off"),
            "remove `disableAllHooks` from it",
        );
    }
}

fn examine_rules(chart: &mut Chart, rules: &Rules) {
    for rule in rules.iter() {
        if let Some(problem) = rule.problems.first() {
            let condition =
                if rule.is_broken_guard() { Condition::Broken } else { Condition::Note };
            let fix = "correct the file; `forge rules validate` lists every problem";
            chart.ill("rules", condition, rule.locate(problem), fix);
        }
    }
    if let (total @ 1.., None) = (rules.iter().count(), rules.problems().next()) {
        let enforced = rules.iter().filter(|rule| rule.enforce).count();
        chart.well("rules", format!("{total} read, {enforced} enforced"));
    }
}

fn examine(chart: &mut Chart, project: &Project) -> Option<()> {
    if Repository::around(&project.root).is_none() {
        chart.ill(
            "git",
            Condition::Note,
            "the project is not in a git repository",
            "run `git init`",
        );
    }
    let checks = chart.sound("config", project.config().and_then(|config| project.checks(&config)));
    match &checks {
        Some(checks) if checks.iter().any(|check| check.kind == CheckKind::Test) => {
            chart.well(
                "checks",
                checks.iter().map(|check| check.name.as_str()).collect::<Vec<_>>().join(", "),
            );
        }
        Some(_) => chart.ill(
            "checks",
            Condition::Note,
            "no test command is known yet",
            "stage 6 needs one: add tests, or name it under `checks:`",
        ),
        None => {}
    }
    if let Some(rules) = chart.sound("rules", project.rules()) {
        examine_rules(chart, &rules);
    }
    chart.sound("state", project.state())??;
    let pipeline = chart.sound("receipts", project.pipeline())?;
    checks?;
    let position = pipeline.position();
    let mut court = chart.sound("records", Court::with(project, pipeline, Running::Never))?;
    if position.claimed > position.stage {
        let message = format!(
            "the state says stage {}, and stage {} has no receipt",
            position.claimed, position.stage
        );
        chart.ill("state", Condition::Wedged, message, "run `forge repair`");
    }
    // A gate that nobody has tried yet is work in progress, not a wedge.
    let tried = project.attempts().is_some_and(|attempts| attempts.is_at(position));
    let found = chart.0.len();
    for gate in chart.sound("gates", court.judge(position.stage.and_earlier()))? {
        let review = court.pipeline.review(&gate);
        let working = gate.stage == position.stage && !position.released;
        let mut findings = review
            .failures
            .iter()
            .flat_map(|judged| judged.findings.iter().map(move |finding| (judged, finding)));
        if let Some((judged, finding)) =
            findings.find(|(_, finding)| finding.verdict == Verdict::Fail)
        {
            let condition = if working && !tried { Condition::Note } else { Condition::Wedged };
            chart.ill(
                "gates",
                condition,
                format!("stage {}, {} {finding}", gate.stage, judged.id),
                format!("{}; `forge gate {}` shows all", finding.fix, gate.stage),
            );
        }
    }
    if chart.0.len() == found {
        chart.well("gates", format!("nothing is known to fail up to stage {}", position.stage));
    }
    Some(())
}
