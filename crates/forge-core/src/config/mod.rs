//! A project's settings, from `.forge/config.yaml`.

pub mod detect;
pub mod papers;

use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use forge_gates::check::CheckKind;
use forge_gates::gate::{Criterion, Rule, Section, Severity};
use forge_gates::inspect::Settings;
use forge_gates::risk::Risk;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::IgnoredAny;

use self::papers::Papers;
use crate::autopilot::Autopilot;
use crate::backlog::settings::Written;
use crate::crew::Agents;
use crate::flow::Orchestration;
use crate::glob::Globs;
use crate::pipeline::Stage;
use crate::profile::Profile;
use crate::spend::CostCap;
use crate::stored::{FormatError, Version};
use crate::yaml::{self, Pairs, Shorthand, Span};

/// How long a check may run, unless it says otherwise.
pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);

/// A project's settings.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Config {
    /// The configured checks, in the order in which they run. With none, they are detected.
    pub checks: Vec<Check>,
    /// The files that hold its requirements, if not the pipeline's own.
    pub specs: Papers,
    /// The same for its tasks.
    pub tasks: Papers,
    /// Its kind of product. The state records that, so it is `None` as read from the file.
    pub profile: Option<Profile>,
    /// Where its profile's gate looks, and what that holds it to.
    pub inspection: Settings,
    /// What the project adds to the gates.
    pub criteria: Vec<(Stage, Criterion)>,
    /// How to make another checkout ready to run the checks.
    pub workspace: Workspace,
    /// Paths whose risk the project rates itself.
    pub risk: Ratings,
    /// The most that dispatches may spend.
    pub cost_cap: CostCap,
    /// What graphs of agents may do.
    pub orchestration: Orchestration,
    /// The models and permissions of headless agents.
    pub agents: Agents,
    /// The backlog loop's hats and limits.
    pub backlog: Written,
    /// A command that tells the person when a hands-off run ends or needs them.
    pub notify: Option<String>,
    /// How autopilot works.
    pub autopilot: Autopilot,
}

/// Paths whose risk a project rates itself. The highest rating that matches stands.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Ratings {
    red: Globs,
    yellow: Globs,
    green: Globs,
}

/// A command that Forge runs to judge the project.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Check {
    /// Its name in reports.
    pub name: String,
    /// What it is for.
    pub kind: CheckKind,
    /// The command, for the system's shell, from the project's root.
    pub run: String,
    /// How long it may run.
    pub timeout: Duration,
    /// A report file that it writes, or a folder of them.
    pub report: Option<Utf8PathBuf>,
    /// The files whose change it bears on. With none, every file.
    pub paths: Globs,
    /// A faster command, in which `{files}` stands for the changed files.
    pub quick: Option<String>,
}

/// How to make another checkout ready to run the checks.
#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Workspace {
    /// Files that git ignores and the checks need. The default is `.env` and its like.
    #[schemars(with = "Option<Vec<String>>")]
    pub copy: Option<Vec<Utf8PathBuf>>,
    /// A command that installs the dependencies. The default is to borrow the project's.
    pub setup: Option<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct File {
    /// The format's version.
    #[schemars(with = "u32", range(min = 1, max = 1))]
    version: Version,
    /// The commands that Forge runs itself to judge the project, by name.
    checks: Option<Pairs<Shorthand<CheckEntry>>>,
    /// What the project adds to the gates.
    criteria: Option<Vec<CriterionEntry>>,
    /// The files that hold its requirements, if not the pipeline's own.
    #[schemars(with = "Option<Globs>")]
    specs: Papers,
    /// The files that hold its tasks, if not the pipeline's own.
    #[schemars(with = "Option<Globs>")]
    tasks: Papers,
    /// Where its profile's gate looks, and what that holds it to.
    profile: Option<Settings>,
    /// How to make another checkout ready to run the checks.
    workspace: Option<Workspace>,
    /// Paths whose risk the project rates itself.
    risk: Option<Ratings>,
    /// What graphs of agents may do.
    orchestration: Option<Orchestration>,
    /// The models and permissions of headless agents.
    agents: Option<Agents>,
    /// The backlog loop's hats and limits.
    r#loop: Option<Written>,
    /// A command that tells you when a hands-off run ends or needs you.
    notify: Option<String>,
    /// How autopilot works.
    autopilot: Option<Autopilot>,
    /// The most that headless agents may spend, in dollars.
    cost_cap: Option<CostCap>,
    /// Allowed, and not read.
    #[schemars(with = "serde_json::Value")]
    health: IgnoredAny,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CheckEntry {
    /// A command for `sh`, from the project's root.
    run: String,
    /// What it is for. By default, a word in its name says.
    kind: Option<CheckKind>,
    /// How long it may run.
    timeout: Option<Span>,
    /// A JUnit XML, TAP or Jest JSON file that it writes, or a folder of them.
    #[schemars(with = "Option<String>")]
    report: Option<Utf8PathBuf>,
    /// The files whose change it bears on.
    #[serde(default)]
    paths: Globs,
    /// A faster command, in which `{files}` stands for the changed files.
    quick: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CriterionEntry {
    /// Its name.
    id: String,
    /// The stage whose gate it joins.
    stage: Stage,
    /// Its line in briefs.
    description: Option<String>,
    /// Whether it can hold the gate shut.
    #[serde(default)]
    severity: Severity,
    /// A command that must exit 0.
    run: Option<String>,
    /// An artifact's name or a path, which must be written out.
    file: Option<String>,
    /// With `file`: a regular expression that must match.
    contains: Option<String>,
    /// With `file`: headings that must have content.
    sections: Option<Vec<String>>,
}

impl Config {
    /// Reads the file's text. An unknown key is an error.
    pub fn read(text: &str) -> Result<Self, FormatError> {
        let file = yaml::read::<Option<File>>(text)?.unwrap_or_default();
        let entries = file.checks.map_or(Vec::new(), |pairs| pairs.0);
        let mut checks = entries
            .into_iter()
            .map(|(name, entry)| entry.0.check(name))
            .collect::<Result<Vec<_>, _>>()?;
        checks.sort_by_key(|check| check.kind);
        let mut criteria: Vec<(Stage, Criterion)> = Vec::new();
        for entry in file.criteria.unwrap_or_default() {
            let is_taken = |other: &Criterion| other.id.eq_ignore_ascii_case(&entry.id);
            if criteria.iter().map(|(_, other)| other).chain(entry.stage.criteria()).any(is_taken) {
                return Err(FormatError::Invalid(format!(
                    "criteria: the ID `{}` is taken",
                    entry.id
                )));
            }
            criteria.push((entry.stage, entry.criterion()?));
        }
        Ok(Self {
            checks,
            criteria,
            specs: file.specs,
            tasks: file.tasks,
            profile: None,
            inspection: file.profile.unwrap_or_default(),
            workspace: file.workspace.unwrap_or_default(),
            risk: file.risk.unwrap_or_default(),
            cost_cap: file.cost_cap.unwrap_or_default(),
            orchestration: file.orchestration.unwrap_or_default(),
            agents: file.agents.unwrap_or_default(),
            backlog: file.r#loop.unwrap_or_default(),
            notify: file.notify,
            autopilot: file.autopilot.unwrap_or_default(),
        })
    }

    /// A stage's criteria: Forge's and its profile's, unless that skips the stage, then the project's.
    pub fn criteria_of(&self, stage: Stage) -> impl Iterator<Item = &Criterion> {
        let own = self.criteria.iter().filter(move |(at, _)| *at == stage);
        let usual = match self.profile {
            Some(profile) if profile.skips().contains(&stage) => [&[][..]; 2],
            profile => [stage.criteria(), profile.map_or(&[], |profile| profile.criteria(stage))],
        };
        usual.into_iter().flatten().chain(own.map(|(_, criterion)| criterion))
    }

    /// Whether a stage is skipped, since nothing is asked of it.
    pub fn skips(&self, stage: Stage) -> bool {
        self.profile.is_some() && self.criteria_of(stage).next().is_none()
    }
}

/// The text of a new project's config.
pub fn starter(checks: &[Check]) -> String {
    let mut text =
        String::from("version: 1\n\n# The commands that Forge runs itself to judge the project.\n");
    if checks.is_empty() {
        text.push_str(
            "# While none is named here, it uses the usual ones for the files that it finds.\n",
        );
        text.push_str(
            "# checks:\n#   lint: make lint\n#   test:\n#     run: make test\n#     timeout: 10m\n",
        );
    } else {
        text.push_str("checks:\n");
    }
    for Check { name, run, report, .. } in checks {
        let run = yaml::write(run);
        text.push_str(&match report {
            None => format!("  {name}: {run}"),
            Some(report) => format!("  {name}:\n    run: {run}    report: {report}\n"),
        });
    }
    text
}

impl Check {
    /// A check with default settings. The first word of its name gives its kind.
    pub fn new(name: impl Into<String>, run: impl Into<String>) -> Self {
        let name = name.into();
        // A smoke test is a script, and names no tests.
        let words = name.to_lowercase();
        let words = words.find("smoke").map_or(&words[..], |at| &words[at..]);
        let kind = words.split(|c: char| !c.is_alphanumeric()).find_map(|word| match word {
            "build" | "compile" => Some(CheckKind::Build),
            "types" | "type" | "typecheck" => Some(CheckKind::Types),
            "lint" | "format" | "fmt" => Some(CheckKind::Lint),
            "test" | "tests" | "unit" | "integration" | "e2e" => Some(CheckKind::Test),
            "smoke" => Some(CheckKind::Smoke),
            _ => None,
        });
        Self {
            name,
            kind: kind.unwrap_or(CheckKind::Other),
            run: run.into(),
            timeout: DEFAULT_TIMEOUT,
            report: None,
            paths: Globs::default(),
            quick: None,
        }
    }
}

impl Ratings {
    /// What the project says of a path, if anything.
    pub fn of(&self, path: &Utf8Path) -> Option<Risk> {
        let ratings =
            [(&self.red, Risk::Red), (&self.yellow, Risk::Yellow), (&self.green, Risk::Green)];
        ratings.into_iter().find(|(globs, _)| globs.matches(path)).map(|(_, risk)| risk)
    }
}

impl From<String> for CheckEntry {
    fn from(run: String) -> Self {
        Self { run, kind: None, timeout: None, report: None, paths: Globs::default(), quick: None }
    }
}

impl CheckEntry {
    fn check(self, name: String) -> Result<Check, FormatError> {
        if self.run.trim().is_empty() {
            return Err(FormatError::Invalid(format!("checks.{name}: the command is empty")));
        }
        let usual = Check::new(name, self.run);
        Ok(Check {
            kind: self.kind.or(self.report.as_ref().map(|_| CheckKind::Test)).unwrap_or(usual.kind),
            timeout: self.timeout.map_or(usual.timeout, |span| span.0),
            report: self.report,
            paths: self.paths,
            quick: self.quick.filter(|quick| !quick.trim().is_empty()),
            ..usual
        })
    }
}

impl CriterionEntry {
    fn criterion(self) -> Result<Criterion, FormatError> {
        let section = |name| Section { name, or: Vec::new(), may_be_empty: false };
        let (usual, rule) = match (self.run, self.file, self.contains, self.sections) {
            (Some(run), None, None, None) => (format!("`{run}` succeeds"), Rule::Command { run }),
            (None, Some(file), Some(pattern), None) => {
                (format!("{file} matches `{pattern}`"), Rule::Contains { file, pattern })
            }
            (None, Some(file), None, sections) => {
                let sections = sections.unwrap_or_default().into_iter().map(section).collect();
                (format!("{file} is written out"), Rule::Written { file, sections })
            }
            _ => {
                let message =
                    "give either `run`, or `file` with at most one of `contains` and `sections`";
                return Err(FormatError::Invalid(format!("criteria: {}: {message}", self.id)));
            }
        };
        Ok(Criterion {
            id: self.id,
            description: self.description.unwrap_or(usual),
            severity: self.severity,
            rule,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(text: &str) -> String {
        match Config::read(text) {
            Ok(config) => {
                let checks = config
                    .checks
                    .iter()
                    .map(|c| format!("{} {:?} `{}` {:?}\n", c.name, c.kind, c.run, c.timeout));
                checks
                    .chain(
                        config
                            .criteria
                            .iter()
                            .map(|(stage, c)| format!("{stage} {} {:?}\n", c.id, c.rule)),
                    )
                    .collect()
            }
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn checks_are_strings_or_maps_and_run_by_kind() {
        insta::assert_snapshot!(check("\u{feff}checks:\r\n  unit: {run: make test, timeout: 90}\r\n  audit:\u{a0}true\r\n  lint: {run: ruff check, timeout: 2m}\r\n"), @"
        lint Lint `ruff check` 120s
        unit Test `make test` 90s
        audit Other `true` 600s
        ");
    }

    #[test]
    fn a_project_adds_criteria() {
        insta::assert_snapshot!(check("criteria:\n- {id: A, stage: 7, run: cargo audit}\n- {id: B, stage: srs, file: srs.md, contains: GDPR}\n"), @r#"
        7 A Command { run: "cargo audit" }
        1 B Contains { file: "srs.md", pattern: "GDPR" }
        "#);
    }

    #[test]
    fn mistakes_are_named() {
        let texts = [
            "chekcs: {}",
            "checks:\n  test: {run: a, timout: 1m}",
            "checks:\n  test: a\n  test: b",
            "checks:\n\ttest: a",
            "checks:\n  test: {run: a, timeout: soon}",
            "checks: [",
            "```yaml\nchecks: {}\n```",
            "version: 2",
            "criteria: [{id: A, stage: 13, run: a}]",
            "criteria: [{id: G1-001, stage: 1, run: a}]",
            "criteria: [{id: A, stage: 1}]",
        ];
        insta::assert_snapshot!(texts.map(check).join("\n"), @"
        unknown field `chekcs`, expected one of `version`, `checks`, `criteria`, `specs`, `tasks`, `profile`, `workspace`, `risk`, `orchestration`, `agents`, `loop`, `notify`, `autopilot`, `cost_cap`, `health`; did you mean `checks`?
        checks.test: unknown field `timout`, expected one of `run`, `kind`, `timeout`, `report`, `paths`, `quick` at line 2 column 18; did you mean `timeout`?
        checks: `test` is given twice at line 3 column 3
        found character that cannot start any token at line 2 column 1, while scanning for the next token; YAML is indented with spaces, not tabs
        checks.test: `soon` is not a length of time, such as `90s` or `10m` at line 2 column 9
        did not find expected node content at line 2 column 1, while parsing a flow node
        it starts with a Markdown fence; remove the lines of backticks
        its format is version 2, and this Forge reads version 1
        criteria[0].stage: `13` is not a stage; give a number from 1 to 12, or a name such as `srs` or `build` at line 1 column 27
        criteria: the ID `G1-001` is taken
        criteria: A: give either `run`, or `file` with at most one of `contains` and `sections`
        ");
    }

    #[test]
    fn a_starter_reads_back_as_its_checks() {
        let checks = vec![
            Check::new("lint", "a: #b"),
            Check { report: Some("out".into()), ..Check::new("test", "mvn test") },
        ];
        assert_eq!(Config::read(&starter(&checks)).map(|config| config.checks), Ok(checks));
        assert_eq!(Config::read(&starter(&[])), Ok(Config::default()));
        assert_eq!(Config::read("# nothing yet\n"), Ok(Config::default()));
    }
}
