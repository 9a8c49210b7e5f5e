//! Tries, before the person leaves, what would otherwise stop the loop in the night.

use std::time::Duration;

use forge_core::crew::grant;
use forge_core::dispatch::Payer;
use forge_gates::check::{CheckKind, CheckRun, Ending, Verdict};
use serde::Deserialize;

use super::shift::Shift;
use crate::effects::history::Rejection;
use crate::effects::{executor, files, git, host, process};
use crate::{Error, Result};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Settings {
    permissions: Permissions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Permissions {
    allow: Vec<String>,
    ask: Vec<String>,
    deny: Vec<String>,
}

impl Shift<'_> {
    /// The login, the permissions, git's hooks and signing, and the remote.
    pub(super) fn try_the_way(&self) -> Result<()> {
        let project = self.crew.project;
        if executor::payer(&project.root)? == Payer::Nobody {
            return Err(Error::usage("Claude Code is not logged in", "run `claude auth login`"));
        }
        let own = ["settings.json", "settings.local.json"]
            .map(|name| project.root.join(".claude").join(name));
        let texts = own
            .into_iter()
            .chain([host::client_home().join("settings.json")])
            .filter_map(|file| files::read(&file).ok()?);
        let (mut refused, mut allowed) = (Vec::new(), Vec::new());
        for Settings { permissions } in texts.filter_map(|text| serde_json::from_str(&text).ok()) {
            refused.extend(permissions.deny.into_iter().chain(permissions.ask));
            allowed.extend(permissions.allow);
        }
        if let Some(problem) = grant::obstacle(&self.crew.grant()?, &refused, &allowed) {
            return Err(Error::usage(
                problem,
                "change that rule, or allow edits with `forge run --grant edits,checks`",
            ));
        }
        let (worktree, head) = (self.workshop.project().worktree()?, self.workshop.head()?);
        let made = worktree.commit(&head, &self.settings.subject("builder", 0))?;
        self.workshop.reset(&head)?;
        match made {
            Err(Rejection::Setup(said)) => {
                return Err(Error::usage(
                    format!("git cannot commit with nobody there: {said}"),
                    "see that `git commit` works here without a prompt",
                ));
            }
            Err(Rejection::Hook(said)) => {
                let hint = "make the hook pass on the last commit; if it wants another kind of message, set `loop.subject`, such as `chore: {hat} {n}`";
                return Err(Error::usage(
                    format!("a git hook rejects a commit that changes nothing: {said}"),
                    hint,
                ));
            }
            Ok(_) => {}
        }
        match self.push(&["--dry-run"])? {
            Some(Err(said)) => Err(Error::usage(
                format!("git cannot push with nobody there: {said}"),
                "see that `git push` works without a prompt, or set `loop.push: false`",
            )),
            _ => Ok(()),
        }
    }

    /// The checks on the branch as it stands. One that gives no result now would give none all night.
    pub(super) fn try_the_checks(&self) -> Result<Vec<CheckRun>> {
        let project = self.workshop.project();
        let run = |check| {
            let run = project.run_alone(&check)?;
            // A suite that has no test yet will get some.
            match run
                .shortfall()
                .filter(|it| it.verdict == Verdict::Unknown && run.ending != Ending::Exited(0))
            {
                Some(it) => Err(Error::usage(
                    format!("in the loop's worktree `{}` {}", run.command, it.cause),
                    format!(
                        "{}; `workspace.copy` and `workspace.setup` prepare the worktree",
                        it.fix
                    ),
                )),
                None => Ok(run),
            }
        };
        let checks = project.checks(&project.config()?)?;
        if !checks.iter().any(|check| check.kind == CheckKind::Test) {
            host::narrate(
                "there is no test command, so nothing is kept until a task adds tests that Forge finds; `checks.test` in .forge/config.yaml names one",
            );
        }
        checks.into_iter().map(run).collect()
    }

    /// Pushes the branch, if it is to be pushed and there is a remote, under a name that is this run's alone.
    /// Gives that name, or what git said against it.
    pub(super) fn push(
        &self,
        options: &[&str],
    ) -> Result<Option<std::result::Result<String, String>>> {
        if !self.settings.push {
            return Ok(None);
        }
        let root = &self.workshop.project().root;
        let remotes = git::run(root, &["remote"])?;
        let Some(remote) = remotes.lines().min_by_key(|name| *name != "origin") else {
            options
                .iter()
                .for_each(|_| host::narrate("there is no remote, so nothing will be pushed"));
            return Ok(None);
        };
        let branch = format!("{}-{}", super::BRANCH, self.crew.run.head().id);
        // A pre-push hook should see the branch's files, but a remote's relative path starts at the project.
        let is_relative =
            git::run(root, &["remote", "get-url", "--push", remote])?.starts_with('.');
        let mut command = git::command(if is_relative { &self.crew.project.root } else { root });
        command
            .env("GIT_TERMINAL_PROMPT", "0")
            .args(["push", "--quiet", "--no-follow-tags"])
            .args(options)
            .args([remote, &format!("refs/heads/{}:refs/heads/{branch}", super::BRANCH)]);
        let finished = process::run(command, Duration::from_mins(20), (), |(), _| {})?;
        Ok(Some(if finished.ending == Ending::Exited(0) {
            Ok(format!("{remote}/{branch}"))
        } else {
            Err(finished.tail.trim().to_owned())
        }))
    }
}
