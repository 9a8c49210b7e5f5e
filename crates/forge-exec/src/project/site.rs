//! Gives an inspection the project's files, those of its base, and the means to run commands.

use std::cell::RefCell;
use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::config::{Check, Config};
use forge_core::evidence::state::ObjectId;
use forge_core::pipeline::Stage;
use forge_core::profile::{self, Detected};
use forge_core::{layout, yaml};
use forge_gates::check::{CheckKind, CheckRun};
use forge_gates::gate::Finding;
use forge_gates::inspect::{Base, Baseline, Inspection, Product, Site, Tree};
use forge_gates::markdown::Document;
use forge_gates::spec::Spec;

use super::{Project, Running, Scope};
use crate::effects::{files, git, host, platform, tree};
use crate::{Error, Result};

/// A project's files as they stand, or at a commit.
struct Files<'a> {
    project: &'a Project,
    commit: Option<ObjectId>,
    paths: Vec<Utf8PathBuf>,
}

impl Tree for Files<'_> {
    fn paths(&self) -> &[Utf8PathBuf] {
        &self.paths
    }

    fn read(&self, path: &Utf8Path) -> Option<String> {
        let Some(commit) = &self.commit else { return self.project.read(path).ok()? };
        let blob = git::bytes(git::command(&self.project.root).args([
            "cat-file",
            "blob",
            &format!("{commit}:./{path}"),
        ]));
        Some(files::decode(&blob.ok()?).into_owned())
    }
}

/// Carries inspections out. It runs each command once.
pub(crate) struct Inspector<'a> {
    project: &'a Project,
    running: Running,
    runs: RefCell<BTreeMap<String, CheckRun>>,
    /// What went wrong outside the project while an inspection was at work.
    trouble: RefCell<Option<Error>>,
}

impl<'a> Inspector<'a> {
    pub fn new(project: &'a Project, running: Running) -> Self {
        // What a build leaves in ignored folders is no part of stored evidence.
        let running = if running == Running::Never { running } else { Running::Always };
        Self { project, running, runs: RefCell::default(), trouble: RefCell::default() }
    }

    /// What stands against an inspection, which compares the project with `baseline`.
    pub fn inspect(
        &self,
        inspection: Inspection,
        baseline: Option<Baseline>,
        config: &Config,
        spec: (&Spec, Option<&Document>),
    ) -> Result<Vec<Finding>> {
        let project = self.project;
        let now = project.files_now()?;
        let named = config.inspection.base.as_deref();
        let found = baseline.map(|baseline| project.base(baseline, named)).transpose()?.flatten();
        let then =
            found.as_ref().map(|(_, commit)| project.files_at(commit, &now.paths)).transpose()?;
        let export = |paths: &[&Utf8Path]| {
            then.as_ref().map(|(files, _)| self.export(files, paths)).unwrap_or_default()
        };
        let base = found.as_ref().zip(then.as_ref());
        let checks = if config.checks.is_empty() {
            project.detect(&now.paths)
        } else {
            config.checks.clone()
        };
        let build = checks.iter().find(|check| check.kind == CheckKind::Build);
        let findings = inspection.judge(Site {
            now: &now,
            base: base.map(|((name, commit), (tree, changed))| Base {
                name,
                commit: commit.as_str(),
                tree,
                changed,
                export: &export,
            }),
            settings: &config.inspection,
            spec: spec.0,
            spec_document: spec.1,
            build: build.map(|check| check.run.as_str()),
            run: &|command| {
                self.run(
                    build
                        .filter(|check| check.run == command)
                        .cloned()
                        .unwrap_or_else(|| Check::new("the profile's command", command)),
                )
            },
            has_tool: &|tool| host::find(tool).is_some(),
            products: &|path| project.products(path),
            yaml: &|text| yaml::read(text).map_err(|error| error.to_string()),
        });
        self.trouble.take().map_or(Ok(findings), Err)
    }

    fn run(&self, check: Check) -> CheckRun {
        let run = || {
            let ran =
                self.project.run_checks(std::slice::from_ref(&check), Scope::Tree, self.running);
            let ran = ran.map_err(|error| self.trouble.replace(Some(error))).ok();
            ran.and_then(|mut runs| runs.pop())
                .unwrap_or_else(|| CheckRun::not_run(&check.name, check.kind, &check.run))
        };
        self.runs.borrow_mut().entry(check.run.clone()).or_insert_with(run).clone()
    }

    fn export(&self, then: &Files<'_>, paths: &[&Utf8Path]) -> String {
        let bases = self.project.store().own.join("bases");
        let folder = bases.join(then.commit.as_ref().map_or("", ObjectId::as_str));
        let write = |path: &&Utf8Path| {
            files::write_cache(&folder.join(path), then.read(path).unwrap_or_default())
        };
        let written =
            paths.iter().try_for_each(write).and_then(|()| crate::effects::store::prune(&bases, 4));
        _ = written.map_err(|error| self.trouble.replace(Some(error)));
        shlex::try_quote(folder.as_str()).unwrap_or_default().into_owned()
    }
}

impl Project {
    /// The profile that its files show.
    pub fn detect_profile(&self) -> Result<Option<Detected>> {
        Ok(profile::detect(&self.files_now()?))
    }

    fn files_now(&self) -> Result<Files<'_>> {
        let mut paths = tree::list(&self.root)?;
        paths.retain(|path| self.root.join(path).exists());
        if self.is_local() {
            paths.extend(Stage::all().flat_map(|stage| self.files_under(&stage.path(""))));
        }
        Ok(Files { project: self, commit: None, paths })
    }

    /// Its files at a commit, and those of the tree that differ now.
    fn files_at(
        &self,
        commit: &ObjectId,
        now: &[Utf8PathBuf],
    ) -> Result<(Files<'_>, Vec<Utf8PathBuf>)> {
        let list = |arguments: &[&str]| -> Result<Vec<Utf8PathBuf>> {
            Ok(git::run(&self.root, arguments)?
                .split_terminator('\0')
                .map(Utf8PathBuf::from)
                .collect())
        };
        let mut paths = list(&["ls-tree", "-r", "-z", "--name-only", commit.as_str()])?;
        paths.sort();
        let mut changed = list(&[
            "diff",
            "-z",
            "--name-only",
            "--no-renames",
            "--relative",
            commit.as_str(),
            "--",
        ])?;
        changed.extend(now.iter().filter(|path| paths.binary_search(path).is_err()).cloned());
        changed.retain(|path| layout::is_in_tree(path) && path.file_name() != Some(".gitignore"));
        Ok((Files { project: self, commit: Some(commit.clone()), paths }, changed))
    }

    /// The commit to compare with, and what to call it. With no commit at all there is none.
    fn base(&self, baseline: Baseline, named: Option<&str>) -> Result<Option<(String, ObjectId)>> {
        let root = &self.root;
        let Ok(head) = git::commit(root, "HEAD") else { return Ok(None) };
        // Forge's own checkout has the objects and none of the names.
        if let Some(name) = named.filter(|_| !self.is_borrowed) {
            return Ok(Some((name.to_owned(), git::fork_point(root, name)?)));
        }
        let fork = git::default_branch(root)?.filter(|(_, commit)| *commit != head);
        let ask =
            |arguments: &[&str]| git::run(root, arguments).ok().filter(|answer| !answer.is_empty());
        let tag = || {
            ask(&["describe", "--tags", "--abbrev=0", "--match=*[0-9].[0-9]*", "--match=v[0-9]*"])
        };
        let tag = || tag().and_then(|tag| Some((tag.clone(), git::commit(root, &tag).ok()?)));
        let logged = |what: &str, file: &str, filter: &str| {
            let hash =
                ask(&["log", "-1", "--no-show-signature", "--format=%H", filter, "--", file])?;
            Some((format!("{what}, {hash:.10}"), ObjectId::new(&hash)))
        };
        let release = || {
            tag().or_else(|| {
                logged(
                    "the last release",
                    Stage::LAST.path(layout::RECEIPT).as_str(),
                    r#"-G"cycle""#,
                )
            })
        };
        let found = match baseline {
            // What this branch has released itself is newer than where it began.
            Baseline::Contract => match (fork, release()) {
                (Some(fork), Some(release))
                    if git::run(
                        root,
                        &["merge-base", "--is-ancestor", fork.1.as_str(), release.1.as_str()],
                    )
                    .is_ok()
                        && fork.1 != release.1 =>
                {
                    Some(release)
                }
                (fork, release) => fork.or(release),
            },
            Baseline::Release => release().or(fork),
        };
        Ok(found
            .or_else(|| logged("the pipeline's start", layout::STATE, "--diff-filter=A"))
            .or(Some(("HEAD".into(), head))))
    }

    fn products(&self, path: &Utf8Path) -> Vec<Product> {
        let product = |path: Utf8PathBuf| {
            let metadata = self.root.join(&path).metadata().ok()?;
            Some(Product {
                path,
                bytes: metadata.len(),
                changed: platform::change_marks(&metadata).0,
            })
        };
        self.files_under(path).into_iter().filter_map(product).collect()
    }
}
