//! `review`: puts a diff before the reviewers, and merges what they find.

use camino::Utf8Path;
use forge_core::layout;
use forge_core::review::{Panel, Review, Severity};
use forge_dag::flow::Report;
use forge_gates::digest::Digest;

use super::flow::{Driver, Freshness, Ran};
use super::verify;
use crate::effects::objects::Content;
use crate::effects::{files, git, host};
use crate::memory::Finding;
use crate::project::Project;
use crate::{Error, Result};

/// What to review.
#[derive(Debug, Clone, Copy)]
pub enum Subject<'a> {
    /// The change that `verify` would judge.
    Change {
        /// The revision to compare with.
        base: Option<&'a str>,
        /// The conversation that asks.
        conversation: Option<&'a str>,
    },
    /// The diff in a file.
    File(&'a Utf8Path),
    /// The diff on stdin.
    Stdin,
}

/// Reviews a diff, or goes on with its review.
pub fn review(
    project: &Project,
    subject: Subject<'_>,
    freshness: Freshness,
) -> Result<Ran<Review>> {
    let diff = diff(project, subject)?;
    let panel = Panel::new(&diff).map_err(|error| {
        let hint = "review some folders at a time, as in `git diff HEAD -- src | forge review -`";
        Error::usage(error.to_string(), hint)
    })?;
    let Some(flow) = &panel.flow(&project.rules()?) else {
        return Ok(Ran { value: panel.review(&Report::default()), pause: None });
    };
    let (config, inputs) = (&project.config()?, &flow.bind([]).expect("it takes no inputs"));
    let key = Digest::of(&diff).to_string()[..12].to_owned();
    let driver =
        Driver { project, config, flow, inputs, kind: "review", name: "review", key, freshness };
    let Ran { value, pause } = driver.report()?;
    let review = panel.review(&value);
    // A diff from elsewhere may be of any project.
    if matches!(subject, Subject::Change { .. }) && Project::around(&project.root).is_some() {
        remember(project, &review)?;
    }
    Ok(Ran { value: review, pause })
}

/// Notes the findings that matter. All reviews on one commit are of one piece of work.
fn remember(project: &Project, review: &Review) -> Result<()> {
    let grave = review.findings.iter().filter(|it| it.severity <= Severity::Medium);
    let findings = grave.map(|it| Finding { title: it.title.clone(), detail: it.detail.clone() });
    let commit = git::commit(&project.root, "HEAD")?;
    project.memory().record_findings(&commit.to_string(), &Vec::from_iter(findings));
    Ok(())
}

fn diff(project: &Project, subject: Subject<'_>) -> Result<String> {
    match subject {
        Subject::Stdin => host::input(),
        Subject::File(file) => files::read(file)?.ok_or_else(|| {
            let hint =
                "name a file that holds a diff, or a revision as in `forge review --base main`";
            Error::usage(format!("there is no file {file}"), hint)
        }),
        Subject::Change { base, conversation } => {
            let worktree = project.worktree()?;
            let (baseline, after) = verify::change(project, base, conversation)?;
            let records = worktree.changed(&baseline.tree, &after)?.into_iter();
            let records = records.filter(|path| !layout::is_in_tree(path));
            let as_before = records.map(|path| (path, Content::AsIn(baseline.tree.clone())));
            worktree.readable_patch(
                &baseline.tree,
                &worktree.compose(&after, as_before.collect())?,
                &[],
            )
        }
    }
}
