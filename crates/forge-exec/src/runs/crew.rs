//! A run's headless agents: who pays for them, what they may do, and what happens when one gives no answer.

use std::num::NonZeroUsize;
use std::sync::Mutex;

use camino::Utf8PathBuf;
use forge_core::config::Config;
use forge_core::crew::grant::{self, Leave, Saved};
use forge_core::crew::is_maker;
use forge_core::crew::{self, Role};
use forge_core::dispatch::{Account, Agent, Answer, Denial, Grant, Request, Tools};
use forge_core::guard::Act;
use forge_core::journal::Pause;
use forge_core::task::building;
use forge_dag::{Dag, Fate, Runner};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use crate::effects::host::{self, Caller};
use crate::effects::{executor, store};
use crate::engine::Run;
use crate::project::Project;
use crate::{Error, Result};

/// A run, with what it needs to put questions to roles.
#[derive(Debug)]
pub struct Crew<'a> {
    /// The project.
    pub project: &'a Project,
    /// Its settings.
    pub config: Config,
    /// The run.
    pub run: Run,
    /// What the project's rules say to every agent.
    rules: String,
    /// Settled, and shown, when the first agent that needs it starts.
    grant: Mutex<Option<Grant>>,
    has_named_payer: Mutex<bool>,
    /// The checkout in which the latest builder worked.
    site: Mutex<Utf8PathBuf>,
}

fn grant_file(project: &Project) -> Utf8PathBuf {
    project.store().shared.join("grant.json")
}

/// Saves what a person allows headless agents in this repository: these kinds in place of the earlier
/// ones, and these rules as well as the earlier ones.
pub fn allow(project: &Project, caller: Caller, leaves: &[Leave], rules: &[String]) -> Result<()> {
    if leaves.is_empty() && rules.is_empty() {
        return Ok(());
    }
    caller.permit(Act::Grant)?;
    let mut saved: Saved = store::load(&grant_file(project)).unwrap_or_default();
    if !leaves.is_empty() {
        saved = Saved { leaves: leaves.to_vec(), rules: Vec::new() };
    }
    saved.rules.extend_from_slice(rules);
    project.audit("grant", &saved);
    store::save(&grant_file(project), &saved)
}

impl<'a> Crew<'a> {
    /// Resumes or starts the run of a kind and key.
    pub fn open(project: &'a Project, kind: &str, key: &str) -> Result<Self> {
        let config = project.config()?;
        let rules = project.rules()?.standing(project.stage()?);
        let run = Run::open(project, kind, key, config.cost_cap)?;
        Ok(Self {
            project,
            config,
            run,
            rules,
            grant: None.into(),
            has_named_payer: false.into(),
            site: project.root.clone().into(),
        })
    }

    /// A fresh request to a role, of these named parts. Its grant is filled in when it is dispatched.
    pub fn request<'p>(
        &'p self,
        role: Role,
        parts: impl IntoIterator<Item = (&'p str, &'p str)>,
    ) -> Request {
        let prompt =
            crew::prompt(parts.into_iter().chain([("project-rules", self.rules.as_str())]));
        self.config.agents.request(role, &self.project.root, prompt)
    }

    /// Puts a request once, and tells the person of it unless it is only replayed.
    pub fn dispatch(&self, key: &str, request: &Request) -> Result<Answer> {
        if is_maker(&request.role) {
            self.site.lock().expect("a copy does not panic").clone_from(&request.folder);
        }
        if self.has_done(key) {
            return self.run.dispatch(key, request);
        }
        let mut has_named_payer = self.has_named_payer.lock().expect("narration does not panic");
        if request.agent == Agent::Claude && !std::mem::replace(&mut *has_named_payer, true) {
            host::narrate(&executor::payer(&self.project.root)?.to_string());
        }
        drop(has_named_payer);
        let tools = match &request.tools {
            Tools::Edit(_) => Tools::Edit(self.grant()?),
            Tools::Inspect(_) => Tools::Inspect(grant::without_edits(&self.grant()?)),
            other => other.clone(),
        };
        let who = match &request.agent {
            Agent::Claude => request.model.as_deref().unwrap_or("the default model"),
            Agent::Command(line) => line,
        };
        host::narrate(&format!(
            "{} is at work, on {who} ({} so far)",
            request.role,
            self.run.spent()?
        ));
        let notice = tools.grant().map(grant::notice).unwrap_or_default();
        let prompt = request.prompt.clone() + &notice;
        let is_witnessed = !is_maker(&request.role);
        self.run.dispatch(key, &Request { tools, prompt, is_witnessed, ..request.clone() })
    }

    /// Asks for data, and once more if none comes. Then the run pauses: silence is never an answer.
    pub fn ask<T: DeserializeOwned + JsonSchema>(
        &self,
        key: &str,
        request: Request,
    ) -> Result<(T, Account)> {
        let request = Request { schema: Some(crew::schema_of::<T>()), ..request };
        self.insist(key, request, Answer::data)
    }

    /// The same for a reply that `read` makes sense of.
    pub fn insist<T>(
        &self,
        key: &str,
        mut request: Request,
        read: impl Fn(&Answer) -> std::result::Result<T, forge_core::dispatch::Failure>,
    ) -> Result<(T, Account)> {
        let mut attempt = 0;
        loop {
            attempt += 1;
            let key = format!("{key}/{attempt}");
            let answer = self.dispatch(&key, &request)?;
            match read(&answer) {
                Ok(value) => return Ok((value, answer.account)),
                Err(_) if !answer.account.missing_rules().is_empty() => {
                    self.halt_on_denial(&key, &request.role, &answer.account.denials)?
                }
                Err(failure) if attempt % 2 == 0 => {
                    let problem = format!(
                        "the {} gave no answer, so its part has not been done: {failure}",
                        request.role
                    );
                    self.halt(
                        &key,
                        Pause::Blocked {
                            problem,
                            hint: "run the command again to ask it again".into(),
                        },
                    )?;
                }
                Err(_) => {}
            }
            request.session = None;
        }
    }

    /// Does some work for each item, all at once.
    pub fn each<I: Sync, T: Send + Sync>(
        &self,
        items: &[I],
        work: impl Fn(&I) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let dag =
            Dag::new((0..items.len()).map(|at| (at, []))).expect("the items depend on nothing");
        let width = self
            .config
            .orchestration
            .max_parallel
            .min(NonZeroUsize::new(items.len()).unwrap_or(NonZeroUsize::MIN));
        let fates = Runner::new(&dag, width).run(|task| work(&items[*task.key()]));
        let fates = fates.map_err(|cause| Error::Start {
            program: "a thread".into(),
            cause: std::io::Error::other(cause),
        })?;
        let result = |fate| match fate {
            Fate::Done(value) => Ok(value),
            Fate::Failed(error) => Err(error),
            _ => Err(Error::Interrupted),
        };
        fates.into_iter().map(result).collect()
    }

    /// Pauses the run the first time that it gets here. When it is run again, it goes on.
    pub fn halt(&self, key: &str, pause: Pause) -> Result<()> {
        let key = format!("{key}/halt");
        let is_first = !self.has_done(&key);
        self.run.step(&key, || Ok(()))?;
        if is_first { Err(self.run.pause(pause)) } else { Ok(()) }
    }

    /// Pauses because an agent was refused something, and says what would allow it.
    pub fn halt_on_denial(&self, key: &str, role: &str, denials: &[Denial]) -> Result<()> {
        let (refusals, rules) = building::explain(denials);
        let command = if self.run.head().kind == "task" { "do" } else { &self.run.head().kind };
        let words =
            ["forge", command].into_iter().chain(rules.iter().flat_map(|rule| ["--allow", rule]));
        let hint = match shlex::try_join(words) {
            Ok(line) if !rules.is_empty() => {
                format!("a person allows that, and goes on, with `{line}`")
            }
            _ => "change that rule, then run the command again".into(),
        };
        self.halt(
            key,
            Pause::Blocked { problem: format!("the {role} lacks a permission. {refusals}"), hint },
        )
    }

    /// The project in the checkout where the latest builder worked.
    pub(super) fn site(&self) -> Project {
        Project::at(&self.site.lock().expect("a copy does not panic"))
    }

    /// Whether a step has ended.
    pub fn has_done(&self, key: &str) -> bool {
        self.run.recorded(key).is_some_and(|step| step.done.is_some())
    }

    /// What agents may do. The first time it is shown, and a person who has saved nothing is asked.
    pub fn grant(&self) -> Result<Grant> {
        let mut settled = self.grant.lock().expect("asking does not panic");
        if let Some(grant) = &*settled {
            return Ok(grant.clone());
        }
        let (checks, configured) =
            (self.project.checks(&self.config)?, self.config.agents.grant.as_ref());
        let of = |saved: &Saved| {
            saved.grant(configured, &checks, |file| self.project.root.join(file).exists())
        };
        let saved = match store::load(&grant_file(self.project)) {
            None if host::is_attended() => self.offer(&of)?,
            saved => saved.unwrap_or_default(),
        };
        let grant = of(&saved);
        host::narrate(&format!(
            "besides what your own settings allow, headless agents may use: {}",
            grant::describe(&grant)
        ));
        Ok(settled.insert(grant).clone())
    }

    /// Adds allow rules to the grant, with those for the checks and package managers that the project
    /// has gained since it was settled. Nobody is asked.
    pub fn widen_grant(&self, rules: &[String]) -> Result<()> {
        let mut saved: Saved = store::load(&grant_file(self.project)).unwrap_or_default();
        saved.rules.extend_from_slice(rules);
        let (settled, checks) = (self.grant()?, self.project.checks(&self.config)?);
        let wider =
            saved.grant(Some(&settled), &checks, |file| self.project.root.join(file).exists());
        *self.grant.lock().expect("asking does not panic") = Some(wider);
        Ok(())
    }

    fn offer(&self, of: &dyn Fn(&Saved) -> Grant) -> Result<Saved> {
        let choices = [&[][..], &[Leave::Packages], &[Leave::Sandbox]].map(|more| Saved {
            leaves: [&Saved::default().leaves, more].concat(),
            rules: Vec::new(),
        });
        let question = format!(
            "A headless builder is about to start. What may it do in this repository?\n  1. Edit files, and run the checks and the product: {}\n  \
             2. That, and use the package manager\n  3. That of 1, and run any command inside Claude Code's sandbox\n\
             Type a number to save it, or press Enter for 1, this time only.",
            grant::describe(&of(&choices[0]))
        );
        loop {
            let answer = host::ask(&question)?;
            match answer
                .parse::<usize>()
                .ok()
                .and_then(|number| choices.get(number.checked_sub(1)?))
            {
                Some(choice) => {
                    return allow(self.project, Caller::Person, &choice.leaves, &[])
                        .map(|()| choice.clone());
                }
                None if answer.is_empty() => return Ok(Saved::default()),
                None => {}
            }
        }
    }
}
