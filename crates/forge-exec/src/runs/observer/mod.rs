//! `watch`: the Observer, a process that sleeps until the project's files change and then has them
//! looked at. Each look is a process of its own, so the sleeper stays small.

mod look;

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use camino::Utf8PathBuf;
use forge_core::observer::Notebook;
use serde::{Deserialize, Serialize};

pub use self::look::{Asking, look};
use super::background::{self, Excuse};
use crate::effects::claim::Claim;
use crate::effects::files::{self, Part};
use crate::effects::marker::Marker;
use crate::effects::watcher::Watcher;
use crate::effects::{host, platform, store};
use crate::project::Project;
use crate::{Error, Result};

/// How long it sleeps at most, should the system fail to report that the project has gone.
const HEARTBEAT: Duration = Duration::from_mins(1);
/// After a look it rests this many times as long, so that busy work costs a tenth of a core at most.
const REST: u32 = 10;
const START: Duration = Duration::from_secs(30);

const WISH: &str = "wish.json";
const NOTEBOOK: &str = "notebook.json";
const LIFE: &str = "life";
const LOG: &str = "log";

/// A checkout's Observer, running or not.
#[derive(Debug, Clone, Copy)]
pub struct Observer<'a> {
    project: &'a Project,
}

/// That a person wants it to run. This outlasts the process, which the next conversation starts again.
#[derive(Debug, Serialize, Deserialize)]
struct Wish {
    /// The mark on its processes.
    marker: String,
    asking: Asking,
}

/// How it stands.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Standing {
    /// Whether it has been turned on.
    pub wanted: bool,
    /// Whether its process is alive.
    pub running: bool,
    /// How many notes the next conversations will be shown.
    pub waiting: usize,
}

/// What came of asking it to run.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Start {
    /// It runs now.
    Started,
    /// It was running already.
    Running,
    /// Nothing was started.
    Excused(Excuse),
}

impl<'a> Observer<'a> {
    /// A project's.
    pub fn of(project: &'a Project) -> Self {
        Self { project }
    }

    /// Turns it on, and waits until it watches.
    pub fn start(self, asking: Asking) -> Result<Start> {
        if let Err(excuse) = background::is_allowed() {
            self.end();
            return Ok(Start::Excused(excuse));
        }
        let head = self.project.worktree()?.status()?.state.head;
        let _turn = Claim::wait(&self.file("start.lock"))?;
        let (known, is_running) = (self.wish(), self.is_running()?);
        if known.is_none() {
            self.change(|book| *book = Notebook::starting(head, host::now()))?;
        }
        let marker = known.map_or_else(|| Marker::fresh().0, |wish| wish.marker);
        let wish = Wish { marker, asking };
        store::save(&self.file(WISH), &wish)?;
        if is_running {
            return Ok(Start::Running);
        }
        self.launch(&wish)?;
        let began = Instant::now();
        while !self.is_running()? {
            if let Some(trouble) = self.trouble().or((began.elapsed() > START).then(String::new)) {
                self.stop()?;
                let problem = format!("the Observer did not start: {trouble}");
                return Err(Error::usage(problem, "`forge watch --once` looks without it"));
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(Start::Started)
    }

    /// Turns it off, and says whether it was on.
    pub fn stop(self) -> Result<bool> {
        let was_on = self.end();
        files::remove(&self.file(WISH)).map(|()| was_on)
    }

    /// How it stands. One that was never turned on costs a single look for a file.
    pub fn standing(self) -> Result<Standing> {
        if self.wish().is_none() {
            return Ok(Standing::default());
        }
        let waiting = self.notebook().waiting().count();
        Ok(Standing { wanted: true, running: self.is_running()?, waiting })
    }

    /// What it has noted.
    pub fn notebook(self) -> Notebook {
        store::load(&self.file(NOTEBOOK)).unwrap_or_default()
    }

    /// The error that ended it or its latest look, if there was one.
    pub fn trouble(self) -> Option<String> {
        let log = files::read_part(&self.file(LOG), Part::Last(2048)).ok()??;
        Some(log.rsplit_once("error: ")?.1.trim().replace("\nhint:", ";"))
    }

    /// For a conversation that starts: runs it if it should be running, and gives its news.
    pub fn greet(self) -> Result<Option<String>> {
        let Some(wish) = self.wish() else { return Ok(None) };
        // The files may have changed since the latest look.
        if self.notebook().waiting().next().is_some() {
            self.have_a_look(Asking::Never)?;
        }
        match (background::is_allowed(), self.is_running()?) {
            (Err(Excuse::TurnedOff), true) => _ = self.end(),
            (Ok(()), false) => self.launch(&wish)?,
            _ => {}
        }
        self.change(Notebook::tell)
    }

    /// Is the Observer, until it is turned off or its project is gone.
    pub fn serve(self) -> Result<()> {
        let mut watcher = Watcher::start(&self.project.root)?;
        let Some(_life) = self.claim_life()? else { return Ok(()) };
        let mut has_changed = true;
        while let Some(wish) = self.wish().filter(|_| self.is_project_there()) {
            if has_changed || self.notebook().due.is_some_and(|due| due <= host::now()) {
                let began = Instant::now();
                self.have_a_look(wish.asking)?;
                std::thread::sleep((began.elapsed() * REST).min(HEARTBEAT));
            }
            has_changed = watcher.wait(HEARTBEAT)?;
        }
        Ok(())
    }

    fn have_a_look(self, asking: Asking) -> Result<()> {
        let log =
            std::fs::File::create(self.file(LOG)).map_err(Error::io("write", self.file(LOG)))?;
        let program = host::sibling("forge");
        let mut command = Command::new(&program);
        command.args(["-C", self.project.root.as_str(), "watch", "look"]);
        command.args((asking == Asking::Never).then_some("--no-model"));
        // A look that fails says why in the log, and the next change gets another.
        let status = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log).status();
        status.map(drop).map_err(Error::io("run", program))
    }

    fn launch(self, wish: &Wish) -> Result<()> {
        files::write_cache(&self.file(LOG), "")?;
        let mut command = platform::detached(&host::sibling("forge"), &self.file(LOG));
        // It must not keep the project's folder in use.
        command
            .args(["-C", self.project.root.as_str(), "watch", "serve"])
            .current_dir(host::home());
        Marker(wish.marker.clone()).put_on(&mut command);
        Marker::background().put_on(&mut command);
        platform::launch(command).map_err(|cause| Error::Start { program: "sh".into(), cause })
    }

    /// Ends its processes, and says whether it was on.
    fn end(self) -> bool {
        self.wish().map(|wish| Marker(wish.marker).sweep()).is_some()
    }

    fn is_project_there(self) -> bool {
        Project::around(&self.project.root).is_some_and(|found| found.root == self.project.root)
    }

    fn is_running(self) -> Result<bool> {
        let _lock = self.lock()?;
        Ok(Claim::take(&self.file(LIFE))?.is_none())
    }

    fn claim_life(self) -> Result<Option<Claim>> {
        let _lock = self.lock()?;
        Claim::take(&self.file(LIFE))
    }

    fn change<T>(self, change: impl FnOnce(&mut Notebook) -> T) -> Result<T> {
        let _lock = self.lock()?;
        let known = self.notebook();
        let mut notebook = known.clone();
        let value = change(&mut notebook);
        if notebook != known {
            store::save(&self.file(NOTEBOOK), &notebook)?;
        }
        Ok(value)
    }

    /// Its life is only tried under this, so that a glance never passes for an Observer.
    fn lock(self) -> Result<Claim> {
        Claim::wait(&self.file("lock"))
    }

    fn wish(self) -> Option<Wish> {
        store::load(&self.file(WISH))
    }

    fn file(self, name: &str) -> Utf8PathBuf {
        self.project.store().own.join("observer").join(name)
    }
}
