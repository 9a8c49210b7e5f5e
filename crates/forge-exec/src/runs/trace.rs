//! `trace`: follows each requirement to its tasks, code and tests.

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::pipeline::{self, Stage};
use forge_gates::check::CheckKind;
use forge_gates::markdown::Document;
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

/// Traces a project.
pub fn trace(project: &Project, request: &Request) -> Result<Trace> {
    let config = project.config()?;
    let read = |named: Option<&Utf8Path>, usual: &str| match named {
        Some(path) => {
            let missing = || Error::io("read", path)(std::io::ErrorKind::NotFound.into());
            Ok(Some(
                project
                    .document(path.strip_prefix(&project.root).unwrap_or(path))?
                    .ok_or_else(missing)?
                    .1,
            ))
        }
        None => project.artifact(usual, 1).map(|artifact| artifact.document),
    };
    let documents = || -> Result<[Option<Document>; 3]> {
        let progress = if request.tasks.is_some() { None } else { read(None, pipeline::PROGRESS)? };
        let (spec, plan) = rayon::join(
            || read(request.spec.as_deref(), pipeline::SPEC),
            || read(request.tasks.as_deref(), pipeline::PLAN),
        );
        Ok([spec?, plan?, progress])
    };
    let work = || -> Result<_> {
        let [spec, plan, progress] = documents()?;
        if spec.is_none() && plan.is_none() {
            return Err(Error::usage(
                "there is no spec to trace",
                "name one with `--spec FILE`, or write the pipeline's: `forge brief 1` says how",
            ));
        }
        Ok((read_work(spec.as_ref(), plan.as_ref(), progress.as_ref()), plan))
    };
    let (paths, work) = rayon::join(|| tree::list(&project.root), work);
    let (paths, ((spec, plan), plan_document)) = (paths?, work?);

    // The pipeline's past and its other documents speak of its own spec only.
    let is_own = spec.file.starts_with(Stage::FIRST.path(""));
    let past = || -> Result<_> {
        let pipeline =
            (is_own && project.state()?.is_some()).then(|| project.pipeline()).transpose()?;
        let kinds = Stage::all().filter(|_| is_own).flat_map(Stage::artifacts);
        let others =
            kinds.filter(|kind| ![pipeline::SPEC, pipeline::PLAN].contains(&kind.name.as_str()));
        let others = others
            .filter_map(|kind| read(None, &kind.name).transpose())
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
    Ok(trace)
}
