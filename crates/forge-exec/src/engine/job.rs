//! Commands that outlast the shell call that asks for them.
//!
//! Claude Code's Bash tool gives up on a command after two minutes. So a long command runs apart from
//! it, and the call only attends: it passes the narration on, and the output if that comes in time.
//! A job also carries what a person typed after a slash command, which no shell may see.

use std::io::Write;
use std::time::{Duration, Instant};

use camino::{Utf8Path, Utf8PathBuf};
use forge_gates::digest::Digest;
use serde::{Deserialize, Serialize};

use crate::effects::claim::Claim;
use crate::effects::marker::Marker;
use crate::effects::{files, host, platform, store};
use crate::project::Project;
use crate::{Error, Result};

/// How long one call attends, and how long a job has to show that it started.
const PATIENCE: Duration = Duration::from_secs(100);
const START: Duration = Duration::from_secs(20);
const JOBS_KEPT: usize = 50;

const ORDER: &str = "order.json";
const LIFE: &str = "life";
const STARTED: &str = "started";
const NARRATION: &str = "narration";
const HEARD: &str = "heard.json";
const RESULT: &str = "result.json";

/// A command to be run apart.
#[derive(Debug, Clone)]
pub struct Job {
    folder: Utf8PathBuf,
}

/// What a job is to run.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Order {
    /// The arguments of `forge`.
    pub arguments: Vec<String>,
    /// The folder that they are meant from.
    pub folder: Utf8PathBuf,
    /// Whether a person asked for it.
    pub by_person: bool,
}

/// What a job printed, and its exit status.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "these are a process's own")]
pub struct Printed {
    pub stdout: String,
    pub stderr: String,
    pub status: u8,
}

impl Order {
    /// Puts what came on stdin, which does not reach a job, in a file that takes the place of `-`.
    pub fn carry(&mut self, project: &Project, input: &str) -> Result<()> {
        let folder = project.store().own.join("job-inputs");
        let file = folder.join(Digest::of(input).to_string());
        self.arguments.iter_mut().filter(|word| *word == "-").for_each(|it| *it = file.to_string());
        files::write_cache(&file, input)?;
        store::prune(&folder, JOBS_KEPT)
    }
}

impl Job {
    /// The job for an order: the one that is under way, or else a new one. Output that nobody came for
    /// may be about other files, so it is not given in answer to a new order.
    pub fn file(project: &Project, order: &Order) -> Result<Self> {
        let token =
            Digest::of(serde_json::to_vec(order).expect("an order is valid JSON")).to_string();
        let job = Self { folder: Self::home(project).join(&token[..8]) };
        if job.folder.join(RESULT).exists() {
            files::remove(&job.folder)?;
        }
        if job.order().is_none() {
            store::save(&job.folder.join(ORDER), order)?;
            store::prune(&Self::home(project), JOBS_KEPT)?;
        }
        Ok(job)
    }

    /// The jobs that have not been reported yet.
    pub fn all(project: &Project) -> Vec<Self> {
        let names = files::list(&Self::home(project)).unwrap_or_default();
        names.into_iter().map(|name| Self { folder: Self::home(project).join(name) }).collect()
    }

    /// The job in a folder, for the process that runs it.
    pub fn at(folder: &Utf8Path) -> Self {
        Self { folder: folder.to_owned() }
    }

    fn home(project: &Project) -> Utf8PathBuf {
        project.store().own.join("jobs")
    }

    /// What `forge continue` knows it by.
    pub fn token(&self) -> &str {
        self.folder.file_name().unwrap_or_default()
    }

    /// What it is to run.
    pub fn order(&self) -> Option<Order> {
        store::load(&self.folder.join(ORDER))
    }

    /// Whether it has been started.
    pub fn has_started(&self) -> bool {
        self.folder.join(STARTED).exists()
    }

    /// Starts it unless it is running, and passes its narration on. Gives `None` if it is still at work
    /// when the caller's time is nearly up. Once its output has been given, the job is gone.
    pub fn attend(&self) -> Result<Option<Printed>> {
        let began = Instant::now();
        let patience =
            host::variable("BASH_DEFAULT_TIMEOUT_MS").and_then(|millis| millis.parse().ok());
        let patience = patience.map_or(PATIENCE, |millis| Duration::from_millis(millis) * 5 / 6);
        let result = || store::load::<Printed>(&self.folder.join(RESULT));
        if !self.is_alive()? && result().is_none() {
            self.start()?;
        }
        loop {
            // In this order, so that a job which starts or ends meanwhile is not taken for dead, and
            // all that it narrated comes before its output.
            let is_due = self.has_started() || began.elapsed() > START;
            let is_alive = self.is_alive()?;
            let printed = result();
            self.relay()?;
            match printed {
                Some(printed) => return files::remove(&self.folder).map(|()| Some(printed)),
                None if self.order().is_none() => {
                    let hint = "to see it too, give the command again";
                    return Err(Error::usage("another call has taken the command's output", hint));
                }
                None if is_due && !is_alive => {
                    let hint = format!("run `forge continue {}` to take it up again", self.token());
                    return Err(Error::usage("the command was ended before it had finished", hint));
                }
                None if began.elapsed() > patience => return Ok(None),
                None => std::thread::sleep(
                    (began.elapsed() / 10)
                        .clamp(Duration::from_millis(5), Duration::from_millis(200)),
                ),
            }
        }
    }

    /// Runs it in this process.
    pub fn perform(&self, work: impl FnOnce(Order) -> Printed) -> Result<()> {
        let _life = Claim::wait(&self.folder.join(LIFE))?;
        let Some(order) = self.order().filter(|_| !self.folder.join(RESULT).exists()) else {
            return Ok(());
        };
        files::write_cache(&self.folder.join(STARTED), "")?;
        store::save(&self.folder.join(RESULT), &work(order))
    }

    fn is_alive(&self) -> Result<bool> {
        Ok(self.has_started() && Claim::take(&self.folder.join(LIFE))?.is_none())
    }

    fn start(&self) -> Result<()> {
        files::remove(&self.folder.join(STARTED))?;
        let mut command = platform::detached(&host::sibling("forge"), &self.folder.join(NARRATION));
        Marker::background().put_on(command.arg("job").arg(&self.folder));
        platform::launch(command).map_err(|cause| Error::Start { program: "sh".into(), cause })
    }

    fn relay(&self) -> Result<()> {
        let narration = std::fs::read(self.folder.join(NARRATION)).unwrap_or_default();
        let heard = store::load(&self.folder.join(HEARD)).unwrap_or(0);
        let Some(news) = narration.get(heard..).filter(|news| !news.is_empty()) else {
            return Ok(());
        };
        _ = std::io::stderr().write_all(news);
        store::save(&self.folder.join(HEARD), &narration.len())
    }
}
