//! Runs a project's checks, and keeps each result as evidence for the exact tree that it ran on.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::config::Check;
use forge_core::config::detect::Package;
use forge_core::evidence::plan::Pace;
use forge_core::layout::{self, Zone};
use forge_gates::check::{CheckKind, CheckRun, Ending, Verdict};
use forge_gates::diagnostics::Diagnostics;
use forge_gates::digest::Digest;
use forge_gates::report::{self, OutputReader, Report, Scripts};

use super::Project;
use crate::effects::claim::Claim;
use crate::effects::files;
use crate::effects::tree::Snapshot;
use crate::effects::{git, host, platform, process, store};
use crate::{Error, Result};

/// For how many trees each check's evidence is kept.
const TREES_KEPT: usize = 50;
const PACE: &str = "pace.json";

/// When a check is run, rather than answered from evidence.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Running {
    /// Whatever is stored.
    Always,
    /// Unless it passed on this very tree. A failure may have had a cause outside the tree.
    UnlessPassed,
    /// Never: with no evidence, it has no result.
    Never,
}

/// Which files a check's result depends on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// The tree.
    Tree,
    /// The stages' papers too, which a criterion's command may be about.
    WithPapers,
}

impl Project {
    /// A result for each check, all about the tree as it stands.
    pub fn run_checks(
        &self,
        checks: &[Check],
        scope: Scope,
        running: Running,
    ) -> Result<Vec<CheckRun>> {
        let not_run = |check: &Check| CheckRun::not_run(&check.name, check.kind, &check.run);
        if checks.is_empty()
            || (running == Running::Never
                && !checks.iter().any(|check| self.evidence_folder(check).exists()))
        {
            return Ok(checks.iter().map(not_run).collect());
        }
        let counts = |path: &Utf8Path| {
            let judged = layout::is_in_tree(path)
                || (scope == Scope::WithPapers && layout::zone(path) == Zone::Paper);
            judged
                && !checks
                    .iter()
                    .filter_map(|check| check.report.as_ref())
                    .any(|report| path.starts_with(report))
        };
        let _lock = (running != Running::Never).then(|| self.lock_checks()).transpose()?;
        let mut snapshot = Snapshot::take(&self.root, self.store())?;
        let mut tree = snapshot.digest(counts);
        let mut runs: Vec<Option<(Digest, CheckRun)>> = vec![None; checks.len()];
        // A first run often writes a lockfile. That leaves no evidence, so what it touched runs once more.
        for _ in 0..2 {
            for (check, slot) in checks.iter().zip(&mut runs) {
                if slot.as_ref().is_some_and(|(on, _)| *on == tree) {
                    continue;
                }
                // A failure in Forge's own checkout says nothing of the person's.
                let file = |is_private: bool| {
                    self.evidence_folder(check)
                        .join(format!("{tree}{}.json", if is_private { ".base" } else { "" }))
                };
                let (shared, failures) = (file(false), file(self.is_borrowed));
                let stored = || {
                    let found = [&shared, &failures]
                        .into_iter()
                        .filter_map(|file| store::load::<CheckRun>(file));
                    found
                        .min_by_key(CheckRun::verdict)
                        .map(|run| CheckRun { name: check.name.clone(), ..run })
                };
                let reused = match running {
                    Running::Always => None,
                    Running::UnlessPassed => stored().filter(|run| run.verdict() == Verdict::Pass),
                    Running::Never => stored().or_else(|| Some(not_run(check))),
                };
                if let Some(run) = reused {
                    *slot = Some((tree, run));
                    continue;
                }
                let (on, mut run) = (tree, self.run_check(check)?);
                self.note_pace(&run)?;
                let before =
                    std::mem::replace(&mut snapshot, Snapshot::take(&self.root, self.store())?);
                tree = snapshot.digest(counts);
                if on == tree {
                    if run.verdict() == Verdict::Pass {
                        store::save(&shared, &run)?;
                    } else {
                        // The latest failure is the one that stands.
                        if self.is_borrowed
                            && store::load::<CheckRun>(&shared)
                                .is_some_and(|old| old.verdict() != Verdict::Pass)
                        {
                            files::remove(&shared)?;
                        }
                        store::save(&failures, &run)?;
                    }
                    store::prune(&self.evidence_folder(check), TREES_KEPT)?;
                } else if run.is_evidence() {
                    run.ending = Ending::TreeChanged(
                        before
                            .differences(&snapshot)
                            .into_iter()
                            .filter(|path| counts(path))
                            .collect(),
                    );
                }
                // What hung once is not worth a second wait.
                *slot = Some((
                    if matches!(
                        run.ending,
                        Ending::TimedOut(_) | Ending::Watching | Ending::Flooded(_)
                    ) {
                        tree
                    } else {
                        on
                    },
                    run,
                ));
            }
        }
        Ok(runs.into_iter().flatten().map(|(_, run)| run).collect())
    }

    /// Runs a check in a tree that nobody else edits, and keeps no evidence.
    pub fn run_alone(&self, check: &Check) -> Result<CheckRun> {
        self.lock_checks().and_then(|_lock| self.run_check(check))
    }

    /// Two runs of a test suite may share a database or a port.
    fn lock_checks(&self) -> Result<Claim> {
        Claim::queue(&self.store().shared.join("checks.lock"), "another run of the checks")
    }

    /// Runs one of the person's commands that is no check, and gives how it ended and the end of its output.
    pub fn run_line(
        &self,
        line: &str,
        environment: &[(&str, &str)],
        timeout: std::time::Duration,
    ) -> Result<(Ending, String)> {
        let mut command = self.command(line);
        command.envs(environment.iter().copied());
        process::run(command, timeout, (), |(), _| {})
            .map(|finished| (finished.ending, finished.tail))
    }

    /// How long each check last took here.
    pub fn pace(&self) -> Pace {
        store::load(&self.store().own.join(PACE)).unwrap_or_default()
    }

    fn note_pace(&self, run: &CheckRun) -> Result<()> {
        let mut pace = self.pace();
        if pace.note(run) { store::save(&self.store().own.join(PACE), &pace) } else { Ok(()) }
    }

    fn evidence_folder(&self, check: &Check) -> Utf8PathBuf {
        let what = format!("{:?} {:?}", check.kind, check.report);
        self.store().shared.join("evidence").join(Digest::of_parts([&check.run, &what]).to_string())
    }

    /// A command line of the project's, ready to run at its root.
    pub(crate) fn command(&self, line: &str) -> std::process::Command {
        let mut command = platform::shell(line);
        command.current_dir(&self.root).env("NO_COLOR", "1").envs(self.environment.iter().cloned());
        // Python would take an edit of the same size in the same second for no edit.
        command.env("PYTHONDONTWRITEBYTECODE", "1");
        git::LOCATING_VARIABLES.iter().for_each(|name| _ = command.env_remove(name));
        command
    }

    /// Pipx, uv and Homebrew give pytest a Python of its own. Where `python3` has no pytest, that one is used.
    fn run_check(&self, check: &Check) -> Result<CheckRun> {
        let place = if self.is_borrowed { " on the old code" } else { "" };
        host::narrate(&format!("running {}{place}: {}", check.name, check.run));
        let run = self.attempt(check)?;
        let lacks_pytest =
            run.tests.is_empty() && run.output.trim_end().ends_with(": No module named pytest");
        let other = || {
            let folder = files::resolve(&host::find("pytest")?).parent()?.to_owned();
            let path = format!("{folder}:{}", host::variable("PATH")?);
            let environment = [self.environment.clone(), vec![("PATH".into(), path)]].concat();
            folder
                .with_file_name("pyvenv.cfg")
                .exists()
                .then(|| Self { environment, ..self.clone() })
        };
        match (lacks_pytest && check.run.starts_with("python3 ")).then(other).flatten() {
            Some(project) => project.attempt(check),
            None => Ok(run),
        }
    }

    fn attempt(&self, check: &Check) -> Result<CheckRun> {
        let scratch = tempfile::Builder::new()
            .prefix("forge-report-")
            .tempdir()
            .map_err(Error::io("create", "a temporary folder"))?;
        let reports = Utf8PathBuf::from(scratch.path().to_string_lossy().as_ref());
        let mut command = self.command(&check.run);
        if check.kind == CheckKind::Test {
            // A check that names its own report is run as it is written.
            if check.report.is_none() {
                let scripts = Scripts {
                    package: Package::read(&self.read("package.json")?.unwrap_or_default()).scripts,
                    makefile: self.read("Makefile")?.unwrap_or_default(),
                };
                let invocation = report::instrument(&check.run, &scripts, &reports);
                invocation
                    .file
                    .iter()
                    .try_for_each(|(file, text)| files::write_cache(file, text))?;
                command = self.command(&invocation.command);
                for setting in invocation.env {
                    let earlier =
                        host::variable(&setting.name).map(|value| value + " ").unwrap_or_default();
                    command.env(setting.name, earlier + &setting.value);
                }
            }
            // Runners then neither watch nor rewrite their snapshots.
            command.env("CI", "true");
        }
        let own_reports = || -> BTreeMap<_, _> {
            let found =
                check.report.iter().flat_map(|report| files::under(&self.root.join(report)));
            found
                .filter_map(|file| Some((platform::change_marks(&file.metadata().ok()?), file)))
                .map(|(marks, file)| (file, marks))
                .collect()
        };
        let stale = own_reports();
        let read: fn(&mut (OutputReader, Diagnostics), &str) = match check.kind {
            CheckKind::Test => |(tests, _), line| tests.line(line),
            _ => |(_, diagnostics), line| diagnostics.line(line),
        };
        let finished = process::run(command, check.timeout, Default::default(), read)?;
        let (printed, diagnostics) = finished.reader;
        let written = own_reports()
            .into_iter()
            .filter(|(file, marks)| stale.get(file) != Some(marks))
            .map(|(file, _)| file);
        let written: Vec<_> = written.chain(files::under(&reports)).collect();
        let mut report = if check.report.is_some() { Report::default() } else { printed.finish() };
        for file in &written {
            match report::read_file(&files::read(file)?.unwrap_or_default()) {
                Ok(found) => report.merge(found),
                // A folder of reports holds logs too.
                Err(report::ReportError::Unrecognised) => {}
                Err(error) => report
                    .problems
                    .push(format!("{}: {error}", file.file_name().unwrap_or_default())),
            }
        }
        if let Some(expected) = check.report.as_ref().filter(|_| written.is_empty()) {
            report.problems.push(format!("this run did not write {expected}"));
        }
        for file in report.tests.iter_mut().filter_map(|test| test.file.as_mut()) {
            *file = file.strip_prefix(&self.root).unwrap_or(file).to_owned();
        }
        Ok(CheckRun {
            ending: finished.ending,
            tests: report.tests,
            problems: report.problems,
            output: finished.tail,
            diagnostics,
            millis: finished.elapsed.as_millis() as u64,
            ..CheckRun::not_run(&check.name, check.kind, &check.run)
        })
    }
}
