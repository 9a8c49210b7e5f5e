//! Compares the working tree with a baseline: runs what that takes on both, and gathers the bundle.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::config::{Check, Config, detect};
use forge_core::evidence::bundle::{self, Baseline, Bundle, Findings, Row};
use forge_core::evidence::plan::{self, Depth, Side, Step};
use forge_core::evidence::state::ObjectId;
use forge_core::layout;
use forge_gates::check::{CheckKind, CheckRun, Verdict};
use forge_gates::compare::{self, CheckPair, Comparison, Edit, Note, Sides, TestKey, definition};
use forge_gates::source;
use rayon::prelude::*;

use super::{Checkout, Project, Running, Scope};
use crate::Result;
use crate::effects::objects::Content;
use crate::effects::worktree::Worktree;
use crate::effects::{files, host, store, tree};

/// For how many comparisons the way back is kept.
const PATCHES_KEPT: usize = 50;

/// How to compare.
#[derive(Debug, Clone, Copy)]
pub struct Manner {
    /// How much of the checks to run.
    pub depth: Depth,
    /// Which stored results to do without.
    pub rerun: Rerun,
}

/// Which stored results are not believed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Rerun {
    /// Any.
    Everything,
    /// Failures that may have had a cause outside the tree.
    Doubtful,
    /// None, and nothing is run that the verdict does not need. For a tree that nobody else edits.
    Nothing,
}

/// One comparison in progress.
struct Trial<'a> {
    project: &'a Project,
    config: &'a Config,
    baseline: &'a Baseline,
    /// Made when something must be looked up or run there, with the reason if nothing can run.
    checkout: Option<(Checkout, Option<String>)>,
    /// The baseline's results that the caller has.
    known: &'a [CheckRun],
    read_old: &'a dyn Fn(&str) -> Option<String>,
    edits: &'a [Edit],
    manner: Manner,
    pairs: Vec<CheckPair>,
    rows: Vec<Row>,
    flaky_tests: BTreeSet<TestKey>,
    flaky_checks: Vec<String>,
    /// The test checks that ran on the change.
    tests: Vec<Check>,
}

impl Project {
    /// Compares the working tree, which `after` holds, with a baseline.
    pub fn compare(&self, baseline: Baseline, after: &ObjectId, manner: Manner) -> Result<Bundle> {
        self.compare_knowing(baseline, after, manner, &[]).map(|(bundle, _)| bundle)
    }

    /// The same, given results of the baseline. It also gives the results that hold for the change.
    pub fn compare_knowing(
        &self,
        baseline: Baseline,
        after: &ObjectId,
        manner: Manner,
        known: &[CheckRun],
    ) -> Result<(Bundle, Vec<CheckRun>)> {
        let (worktree, config) = (self.worktree()?, self.config()?);
        let (edits, records): (Vec<_>, Vec<_>) = worktree
            .edits(&baseline.tree, after)?
            .into_iter()
            .partition(|edit| layout::is_in_tree(edit.path()));
        let all = || edits.iter().chain(&records);
        let read_old = |file: &str| {
            let file = file.trim_start_matches("./");
            match all().filter_map(|edit| edit.before.as_ref()).find(|before| before.path == file) {
                Some(before) => Some(before.text.clone()),
                None => all().all(|edit| edit.path() != file).then(|| self.read(file).ok())??,
            }
        };
        let present = tree::list(&self.root)?;
        let changed: BTreeSet<_> = all().map(|edit| edit.path().as_str()).collect();
        let mut former: Vec<_> =
            present.iter().filter(|path| !changed.contains(path.as_str())).cloned().collect();
        former.extend(all().filter_map(|edit| Some(edit.before.as_ref()?.path.clone())));
        former.sort_by(|a, b| a.as_str().cmp(b.as_str()));
        former.dedup();
        let paths = [former, present];
        // A config that was broken on the baseline named no checks there.
        let old_config = if all().flat_map(|edit| edit.paths()).any(|path| path == layout::CONFIG) {
            Config::read(&read_old(layout::CONFIG).unwrap_or_default()).unwrap_or_default()
        } else {
            config.clone()
        };
        let survey = detect::Survey {
            files: &paths[0],
            read: &read_old,
            has_tool: &|tool| host::find(tool).is_some(),
        };
        let old = if old_config.checks.is_empty() {
            detect::checks(survey)
        } else {
            old_config.checks.clone()
        };
        let new =
            if config.checks.is_empty() { self.detect(&paths[1]) } else { config.checks.clone() };
        let then = Side { checks: &old, configured: !old_config.checks.is_empty() };
        let now = Side { checks: &new, configured: !config.checks.is_empty() };
        let steps = plan::steps(then, now, &edits, manner.depth, &self.pace());
        let partial = steps.iter().any(|step| step.is_partial(&new));

        let mut trial = Trial {
            project: self,
            config: &config,
            baseline: &baseline,
            checkout: None,
            known,
            read_old: &read_old,
            edits: &edits,
            manner,
            pairs: Vec::new(),
            rows: Vec::new(),
            flaky_tests: BTreeSet::new(),
            flaky_checks: Vec::new(),
            tests: Vec::new(),
        };
        self.parse(&edits)?
            .into_iter()
            .for_each(|run| trial.record(CheckPair { after: Some(run), ..CheckPair::default() }));
        steps.into_iter().try_for_each(|step| trial.take(step))?;
        let accepted =
            self.acceptances()?.iter().flat_map(|acceptance| acceptance.removals()).collect();
        let mut comparison = compare::compare(Sides {
            edits: &edits,
            paths: [&paths[0], &paths[1]],
            checks: &trial.pairs,
            flaky: &trial.flaky_tests,
            accepted: &accepted,
            partial,
        });
        comparison.flaky.append(&mut trial.flaky_checks);
        comparison
            .unknowns
            .extend(trial.checkout.as_ref().and_then(|(_, failure)| failure.clone()));
        comparison
            .review
            .extend(plan::novelty(then, now).map(|message| Note { location: None, message }));
        let explains = manner.rerun != Rerun::Nothing;
        if explains && comparison.trend().passes() && manner.depth == Depth::Full {
            trial.try_new_tests(&worktree, after, &mut comparison)?;
        }
        let records: Vec<_> = records.iter().flat_map(Edit::paths).collect();
        let rollback = (explains && !edits.is_empty())
            .then(|| self.way_back(&worktree, after, &baseline.tree, &records))
            .transpose()?
            .flatten();
        let unnamed = if explains { self.unnamed(&edits, &paths[1]) } else { Vec::new() };
        let Trial { rows, pairs, .. } = trial;
        let mut runs: Vec<_> = pairs.into_iter().filter_map(|pair| pair.after).collect();
        let unaffected: Vec<_> = known
            .iter()
            .filter(|old| {
                runs.iter().all(|run| run.command != old.command) && old.kind != CheckKind::Syntax
            })
            .cloned()
            .collect();
        runs.extend(unaffected);
        let bundle = Bundle::new(Findings {
            baseline,
            edits: &edits,
            ratings: &config.risk,
            checks: rows,
            comparison,
            unnamed,
            partial,
            rollback,
        });
        self.shelve(after, &bundle)?;
        Ok((bundle, runs))
    }

    /// A command that undoes the change. The patch holds both sides, so using it loses nothing.
    fn way_back(
        &self,
        worktree: &Worktree,
        from: &ObjectId,
        to: &ObjectId,
        except: &[&Utf8Path],
    ) -> Result<Option<String>> {
        let patch = worktree.patch(from, to, except)?;
        if patch.is_empty() {
            return Ok(None);
        }
        let folder = self.store().shared.join("rollback");
        let file = folder.join(format!("{from:.8}-{to:.8}.patch"));
        files::write_cache(&file, patch)?;
        store::prune(&folder, PATCHES_KEPT)?;
        let file = file.strip_prefix(&worktree.top).unwrap_or(&file);
        Ok(shlex::try_join([
            "git",
            "-C",
            worktree.top.as_str(),
            "apply",
            "--whitespace=nowarn",
            file.as_str(),
        ])
        .ok())
    }

    /// The changed source files that no test file names.
    pub(crate) fn unnamed<'a>(
        &self,
        edits: &'a [Edit],
        paths: &[Utf8PathBuf],
    ) -> Vec<&'a Utf8Path> {
        let tests: Vec<_> = paths
            .iter()
            .filter(|path| source::is_test_file(path) && source::is_program(path))
            .collect();
        let sought =
            edits.iter().filter_map(|edit| Some((edit.path(), bundle::name_in_tests(edit)?)));
        let sought: Vec<_> = sought
            .filter(|(_, name)| !tests.iter().any(|test| test.as_str().contains(name)))
            .collect();
        let named = |test: &&Utf8PathBuf| {
            let text = self.read(test).ok().flatten().unwrap_or_default();
            sought.iter().filter(move |(_, name)| text.contains(name)).map(|(path, _)| *path)
        };
        let found: BTreeSet<_> = if sought.is_empty() {
            BTreeSet::new()
        } else {
            tests.par_iter().flat_map_iter(named).collect()
        };
        sought.iter().map(|(path, _)| *path).filter(|path| !found.contains(path)).collect()
    }

    fn run_one(&self, check: &Check, running: Running) -> Result<CheckRun> {
        Ok(self.run_checks(std::slice::from_ref(check), Scope::Tree, running)?.remove(0))
    }
}

impl Trial<'_> {
    fn take(&mut self, step: Step) -> Result<()> {
        let omit = |check: Check, why: &str| Row {
            name: check.name,
            kind: check.kind,
            before: None,
            after: None,
            omitted: Some(why.into()),
        };
        match step {
            Step::Unaffected(check) => {
                self.rows.push(omit(check, "not run: none of its paths changed"))
            }
            Step::Slow(check) => self.rows.push(omit(check, "not run: slow")),
            Step::Gone(check) => {
                self.pairs.push(CheckPair {
                    before: Some(CheckRun::not_run(&check.name, check.kind, &check.run)),
                    ..CheckPair::default()
                });
                self.rows.push(omit(check, "no longer a check"));
            }
            Step::Compare { check, earlier, commands } => {
                let running = if self.manner.rerun == Rerun::Everything {
                    Running::Always
                } else {
                    Running::UnlessPassed
                };
                let after = self.after(&check, running)?;
                let before = self.before(&earlier, &after)?;
                let after = self.confirm(&check, before.as_ref(), after)?;
                let definitions = commands.map(|[old, new]| {
                    [
                        definition::expand(&old, self.read_old),
                        definition::expand(&new, &|file| self.project.read(file).ok()?),
                    ]
                });
                self.record(CheckPair { before, after: Some(after), definitions });
                self.tests.extend(Some(check).filter(|check| check.kind == CheckKind::Test));
            }
        }
        Ok(())
    }

    fn record(&mut self, pair: CheckPair) {
        self.rows.extend(pair.after.as_ref().map(|after| Row {
            name: after.name.clone(),
            kind: after.kind,
            before: pair.before.as_ref().map(Into::into),
            after: Some(after.into()),
            omitted: None,
        }));
        self.pairs.push(pair);
    }

    fn after(&self, check: &Check, running: Running) -> Result<CheckRun> {
        if self.manner.rerun == Rerun::Nothing {
            self.project.run_alone(check)
        } else {
            self.project.run_one(check, running)
        }
    }

    fn checkout(&mut self) -> Result<&(Checkout, Option<String>)> {
        let made = match self.checkout.take() {
            Some(made) => made,
            None => {
                let mut checkout =
                    self.project.check_out(&self.baseline.commit, &self.baseline.tree)?;
                let failure = checkout.prepare(self.project, &self.config.workspace)?;
                (checkout, failure)
            }
        };
        Ok(self.checkout.insert(made))
    }

    /// The baseline's result: from evidence if there is some, and by running it only if it is needed.
    fn before(&mut self, candidates: &[Check], after: &CheckRun) -> Result<Option<CheckRun>> {
        let (is_needed, rerun) =
            (plan::needs_baseline(after, self.edits, self.manner.depth), self.manner.rerun);
        let mut found = None;
        for check in candidates {
            // With nothing changed, the run that has just been made is the baseline's too.
            let mut known = self.known.iter().chain(Some(after).filter(|_| self.edits.is_empty()));
            let run = match known.find(|run| run.command == check.run) {
                Some(run) => run.clone(),
                None => {
                    let (Checkout { project: old, .. }, failure) = self.checkout()?;
                    match old.run_one(check, Running::Never)? {
                        stored if rerun == Rerun::Nothing && stored.is_evidence() => stored,
                        stored if rerun == Rerun::Doubtful && plan::still_holds(&stored, after) => {
                            stored
                        }
                        _ if is_needed && failure.is_none() => {
                            old.run_one(check, Running::Always)?
                        }
                        _ => break,
                    }
                }
            };
            if run.verdict() != Verdict::Unknown {
                return Ok(Some(run));
            }
            found = found.or(Some(run));
        }
        Ok(found)
    }

    /// Runs a check with a new failure once more. What fails only once of the two times is flaky.
    fn confirm(
        &mut self,
        check: &Check,
        before: Option<&CheckRun>,
        first: CheckRun,
    ) -> Result<CheckRun> {
        if !plan::deserves_second_run(before, &first) {
            return Ok(first);
        }
        let second = self.after(check, Running::Always)?;
        self.flaky_tests.extend(plan::recovered(&first, &second));
        if second.verdict() != Verdict::Pass {
            return Ok(first);
        }
        self.flaky_checks.extend(plan::failures(&first).is_empty().then(|| check.name.clone()));
        Ok(second)
    }

    /// Red before green: runs the new tests against the old code.
    fn try_new_tests(
        &mut self,
        worktree: &Worktree,
        after: &ObjectId,
        comparison: &mut Comparison,
    ) -> Result<()> {
        let graft = |edit: &Edit| match edit.with_new_tests() {
            _ if source::is_test_file(edit.path()) => {
                edit.paths().map(|path| (path.to_owned(), Content::AsIn(after.clone()))).collect()
            }
            text => Vec::from_iter(
                text.map(|text| (edit.path().to_owned(), Content::Bytes(text.into_bytes(), false))),
            ),
        };
        let grafts: Vec<_> = self.edits.iter().flat_map(graft).collect();
        let is_grafted = |file: &Utf8PathBuf| grafts.iter().any(|(path, _)| path == file);
        let mut separable: Vec<_> = comparison
            .new_tests
            .iter_mut()
            .filter(|test| test.location.as_ref().is_some_and(|at| is_grafted(&at.file)))
            .collect();
        if separable.is_empty()
            || !self
                .edits
                .iter()
                .any(|edit| layout::is_source(edit.path()) && !source::is_test_file(edit.path()))
        {
            return Ok(());
        }
        let pace = self.project.pace();
        let files = || {
            separable
                .iter()
                .filter_map(|test| Some(test.location.as_ref()?.file.as_path()))
                .collect::<BTreeSet<_>>()
        };
        let affordable = |check: &Check| {
            if pace.is_slow(check) {
                plan::narrowed(check, files().into_iter())
            } else {
                Some(check.clone())
            }
        };
        let checks: Vec<_> = self.tests.iter().filter_map(affordable).collect();
        let (grafted, rerun) = (worktree.compose(&self.baseline.tree, grafts)?, self.manner.rerun);
        let (checkout, _) = self.checkout()?;
        checkout.switch(&grafted)?;
        let run = |check: &Check| {
            let stored = checkout.project.run_one(check, Running::Never)?;
            if stored.is_evidence() && rerun != Rerun::Everything {
                Ok(stored)
            } else {
                checkout.project.run_one(check, Running::Always)
            }
        };
        let runs = checks.iter().map(run).collect::<Result<Vec<_>>>()?;
        separable.iter_mut().for_each(|test| test.try_on(&runs));
        Ok(())
    }
}
