//! Has a project's code read by several agents at once, for drafts of its spec and architecture.

use forge_core::adoption::inference::{Area, Drafts, Survey};
use forge_core::config::Config;
use forge_dag::{Dag, Fate, Runner};

use crate::effects::{host, tree};
use crate::engine::Run;
use crate::project::Project;
use crate::{Error, Result};

/// The drafts, and the run to finish once they are written. Until then it resumes with what was read.
pub(super) fn infer(project: &Project, config: &Config, areas: &[Area]) -> Result<(Drafts, Run)> {
    const HINT: &str =
        "run `forge adopt` again, or `forge adopt --no-infer` to go on without drafts";
    let run = Run::open(project, "adopt", "drafts", config.cost_cap)?;
    let dag = Dag::new((0..areas.len()).map(|at| (at, []))).expect("no area waits for another");
    let fates = Runner::new(&dag, config.orchestration.max_parallel).run(|task| {
        let area = &areas[*task.key()];
        let request = area.request(&project.root);
        host::narrate(&format!("reading {}", area.name));
        // If the files change before a run resumes, so does the question.
        let answer = run
            .dispatch(&format!("survey {}", request.digest()), &request)
            .inspect_err(|_| task.stop_run())?;
        Ok(answer.data::<Survey>().map_err(|failure| failure.to_string()))
    });
    let fates = fates.map_err(|error| {
        Error::usage(error.to_string(), "lower `orchestration.max_parallel` in the config")
    })?;
    let mut surveys = Vec::new();
    for (area, fate) in areas.iter().zip(fates) {
        match fate {
            Fate::Done(survey) => surveys.push((area, survey)),
            Fate::Failed(error @ (Error::Barred(_) | Error::Start { .. })) => {
                let hint = format!(
                    "{}; or run `forge adopt --no-infer`, which needs no model",
                    error.hint()
                );
                return Err(Error::usage(error.to_string(), hint));
            }
            Fate::Failed(error) => return Err(error),
            _ => {}
        }
    }
    let drafts = Drafts::new(&surveys, &project.root, &tree::list(&project.root)?);
    let failures = surveys.iter().filter_map(|(area, survey)| {
        Some(format!("{} was not read: {}", area.name, survey.as_ref().err()?))
    });
    let failures: Vec<_> = failures.collect();
    if drafts.requirements == 0 {
        let cause = failures
            .first()
            .map_or("no requirement that was reported names a real file", String::as_str);
        run.finish(cause)?;
        return Err(Error::usage(format!("no draft could be inferred: {cause}"), HINT));
    }
    failures.iter().for_each(|failure| host::narrate(failure));
    Ok((drafts, run))
}
