//! `trace`: follows each requirement to its tasks, code and tests.

use std::sync::OnceLock;

use camino::Utf8PathBuf;
use forge_core::config::Config;
use forge_core::layout;
use forge_core::pipeline::{self, Stage};
use forge_gates::check::CheckKind;
use forge_gates::discovery::{self, Found, Role};
use forge_gates::markdown::Document;
use forge_gates::plan::Plan;
use forge_gates::spec::Spec;
use forge_gates::trace::{Sources, Trace};

use super::court::{read_work, test_results};
use crate::effects::{host, tree};
use crate::project::{Project, Running, Scope};
use crate::{Error, Result};

/// What to trace.
#[derive(Debug, Clone, Default)]
pub struct Request {
    /// A spec other than the pipeline's.
    pub spec: Option<Utf8PathBuf>,
    /// A task list other than the pipeline's.
    pub tasks: Option<Utf8PathBuf>,
    /// Whether to run the tests, rather than use only what is known of this tree.
    pub run: bool,
}

/// The documents that a trace starts from, and what they define.
struct Work {
    spec: Spec,
    plan: Plan,
    plan_document: Option<Document>,
    /// Whether the spec is the one that the gates judge.
    is_own: bool,
}

impl Work {
    /// Reads what is named, or else the pipeline's documents, or else whatever `discover` finds.
    fn read(
        project: &Project,
        config: &Config,
        request: &Request,
        discover: impl FnOnce() -> Vec<Found>,
    ) -> Result<Option<Self>> {
        let inside =
            |path: &Utf8PathBuf| path.strip_prefix(&project.root).unwrap_or(path).to_owned();
        let (named_spec, named_plan) =
            (request.spec.as_ref().map(inside), request.tasks.as_ref().map(inside));
        let read = |named: &Option<Utf8PathBuf>, usual: &str| match named {
            Some(path) => {
                let missing = || project.no_document(path);
                Ok(Some(project.documents(std::slice::from_ref(path))?.ok_or_else(missing)?.1))
            }
            None => project.artifact_of(config, usual, 1).map(|artifact| artifact.document),
        };
        let (spec, plan) =
            rayon::join(|| read(&named_spec, pipeline::SPEC), || read(&named_plan, pipeline::PLAN));
        let (mut spec, mut plan) = (spec?, plan?);
        for (key, papers, document) in
            [("specs", &config.specs, &spec), ("tasks", &config.tasks, &plan)]
        {
            if document.is_none() && !papers.is_empty() {
                host::narrate(&format!(
                    "no file matches `{key}: {}` in {}",
                    papers.patterns().join(", "),
                    layout::CONFIG
                ));
            }
        }
        let has_own_plan = plan.is_some() && named_plan.is_none();
        let progress = if has_own_plan { read(&None, pipeline::PROGRESS)? } else { None };
        let is_own = spec.is_some()
            && named_spec.as_ref().is_none_or(|path| path.starts_with(Stage::FIRST.path("")));
        if !is_own && (spec.is_none() || plan.is_none()) {
            let found = discover();
            // A file that is named goes with the others of its feature.
            let named = named_spec.as_ref().or(named_plan.as_ref());
            let gather = |known: Option<Document>, role| -> Result<_> {
                let wanted = found.iter().filter(|found| {
                    found.role == role
                        && named.is_none_or(|path| discovery::go_together(path, &found.path))
                });
                let paths: Vec<_> =
                    wanted.filter(|_| known.is_none()).map(|found| found.path.clone()).collect();
                Ok(known.or(project.documents(&paths)?.map(|(_, document)| document)))
            };
            let both = rayon::join(|| gather(spec, Role::Spec), || gather(plan, Role::Tasks));
            (spec, plan) = (both.0?, both.1?);
        }
        if spec.is_none() && plan.is_none() {
            return Ok(None);
        }
        let (spec, tasks) = read_work(spec.as_ref(), plan.as_ref(), progress.as_ref());
        if spec.requirements.is_empty() && spec.file != "" {
            host::narrate(&format!(
                "{} defines no requirement: no heading, list item or row there starts with an ID such as FR-1",
                spec.file
            ));
        }
        Ok(Some(Self { spec, plan: tasks, plan_document: plan, is_own }))
    }
}

/// Traces a project.
pub fn trace(project: &Project, request: &Request) -> Result<Trace> {
    find(project, request)?.ok_or_else(|| {
        Error::usage(
            "there is no spec to trace: no file here is named like one, or like a task list",
            "name one with `--spec FILE` or `--tasks FILE`, or have drafts written with `forge adopt`",
        )
    })
}

/// The same, or `None` if it has no spec and no task list.
pub(super) fn find(project: &Project, request: &Request) -> Result<Option<Trace>> {
    let config = project.config()?;
    // The documents are read while git lists the files, unless they must be found among those.
    let listing = OnceLock::new();
    let work = std::thread::scope(|scope| {
        let list = || listing.get_or_init(|| tree::list(&project.root));
        scope.spawn(list);
        Work::read(project, &config, request, || {
            project.discover(list().as_deref().unwrap_or_default())
        })
    });
    let paths = listing.into_inner().expect("the listing has ended")?;
    let Some(Work { spec, plan, plan_document, is_own }) = work? else { return Ok(None) };

    // The pipeline's past and its other documents speak of its own spec only.
    let past = || -> Result<_> {
        let pipeline =
            (is_own && project.state()?.is_some()).then(|| project.pipeline()).transpose()?;
        let kinds = Stage::all().filter(|_| is_own).flat_map(Stage::artifacts);
        let others =
            kinds.filter(|kind| ![pipeline::SPEC, pipeline::PLAN].contains(&kind.name.as_str()));
        let others = others
            .filter_map(|kind| {
                project.artifact(&kind.name, 1).map(|found| found.document).transpose()
            })
            .collect::<Result<Vec<_>>>()?;
        let history = if is_own { project.history(pipeline.as_ref())? } else { Default::default() };
        Ok((history, others, project.commits(&spec, &plan)?))
    };
    let checks = if config.checks.is_empty() { project.detect(&paths) } else { config.checks };
    let tests: Vec<_> = checks.into_iter().filter(|check| check.kind == CheckKind::Test).collect();
    if request.run && tests.is_empty() {
        return Err(Error::usage(
            "no test command is known",
            "name one under `checks:` in .forge/config.yaml, such as `test: make test`",
        ));
    }
    let runs = project.run_checks(
        &tests,
        Scope::Tree,
        if request.run { Running::UnlessPassed } else { Running::Never },
    )?;
    for (run, shortfall) in
        runs.iter().filter(|_| request.run).filter_map(|run| Some((run, run.shortfall()?)))
    {
        host::narrate(&format!("`{}` {}; {}", run.command, shortfall.cause, shortfall.fix));
    }
    let (past, files) = rayon::join(past, || project.scan(&paths, &spec.catalog));
    let (history, others, commits) = past?;
    let trace = Trace::new(Sources {
        spec: &spec,
        plan: &plan,
        documents: &others.iter().chain(&plan_document).collect::<Vec<_>>(),
        paths: &paths,
        files: &files,
        commits: &commits,
        results: test_results(&runs).as_deref(),
        history: &history,
    });
    if is_own && request.run {
        project.remember(trace.proofs(&spec))?;
    }
    // Freeing a large trace's inputs would take as long as finding them.
    std::thread::spawn(move || drop((files, paths, plan_document, others)));
    Ok(Some(trace))
}
