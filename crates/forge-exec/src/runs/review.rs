//! `review`: puts a diff before the reviewers, and merges what they find.

use camino::Utf8Path;
use forge_core::layout;
use forge_core::review::{Panel, Review};
use forge_dag::flow::Report;
use forge_gates::digest::Digest;

use super::flow::{Driver, Freshness, Ran};
use super::verify;
use crate::effects::objects::Content;
use crate::effects::{files, host};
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
    driver.report().map(|Ran { value, pause }| Ran { value: panel.review(&value), pause })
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
