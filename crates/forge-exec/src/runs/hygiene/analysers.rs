//! Finds each analyser and runs it: among the project's files if it only reads, else on a copy.

use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use forge_gates::check::Ending;
use forge_gates::hygiene::{
    Analyser, Call, Category, Codebase, Depth, Ground, Outcome, Place, Report, Standing, Yield,
};
use forge_gates::prose::excerpt;

use crate::effects::claim::Claim;
use crate::effects::{files, host, process, tree};
use crate::project::{Checkout, Project};
use crate::{Error, Result};

const TIMEOUT: Duration = Duration::from_secs(30 * 60);
const MUTATION_TIMEOUT: Duration = Duration::from_secs(4 * 60 * 60);
/// Where a project keeps tools of its own. They come before those on PATH.
const LOCAL_TOOLS: [&str; 3] = ["node_modules/.bin", ".venv/bin", "venv/bin"];

/// What came of each analyser that fits.
pub(super) fn run(project: &Project, codebase: &Codebase, depth: Depth) -> Result<Vec<Outcome>> {
    let home = files::resolve(&project.annex().join("hygiene"));
    let _only = Claim::queue(&home.join("scan.lock"), "another hygiene scan")?;
    let bench = Bench { project, codebase, scratch: home.join("scratch"), home };
    Analyser::programs(depth).filter_map(|it| bench.analyse(it).transpose()).collect()
}

struct Bench<'a> {
    project: &'a Project,
    codebase: &'a Codebase,
    home: Utf8PathBuf,
    /// Emptied before each run, so that no report outlives the run that wrote it.
    scratch: Utf8PathBuf,
}

impl Bench<'_> {
    fn analyse(&self, analyser: Analyser) -> Result<Option<Outcome>> {
        let exists = |path: &Utf8Path| self.project.root.join(path).exists();
        let (mut all, mut left_out) = (None, Vec::new());
        for call in analyser.calls(self.codebase, &self.scratch, &exists) {
            let program = self.find(analyser, &call.folder);
            let found = match (program, analyser.obstacle(self.codebase, &call, &exists)) {
                (None, _) => Err(analyser.missing(self.codebase, &call.folder)),
                (_, Some(obstacle)) => Err(obstacle),
                (Some(program), None) => match self.carry_out(analyser, &program, &call) {
                    Err(Error::Interrupted) => return Err(Error::Interrupted),
                    Err(error) => {
                        let cause = match call.folder.as_str() {
                            "" => error.to_string(),
                            folder => format!("in {folder}: {error}"),
                        };
                        Err(Standing::Failed { cause, fix: error.hint() })
                    }
                    Ok(found) => Ok(found),
                },
            };
            match found {
                Ok(found) => all.get_or_insert_with(Yield::default).absorb(found),
                Err(standing) if self.codebase.is_showcase(&call.folder) => {
                    left_out.push((call.folder, standing))
                }
                Err(standing) => return Ok(Some((analyser, Err(standing)))),
            }
        }
        Ok(match all {
            Some(found) => Some((analyser, Ok(Yield { left_out, ..found }))),
            None => left_out.into_iter().next().map(|(_, standing)| (analyser, Err(standing))),
        })
    }

    fn find(&self, analyser: Analyser, folder: &Utf8Path) -> Option<Utf8PathBuf> {
        let name = analyser.program();
        let tools = folder.ancestors().flat_map(|it| LOCAL_TOOLS.map(|tools| it.join(tools)));
        let mut local = tools.map(|it| self.project.root.join(it).join(&name));
        local.find_map(|it| host::find(it.as_str())).or_else(|| host::find(&name))
    }

    fn carry_out(&self, analyser: Analyser, program: &Utf8Path, call: &Call) -> Result<Yield> {
        let copy = (call.ground == Ground::Copy).then(|| self.copy()).transpose()?;
        let site = copy.as_ref().map_or(self.project, |it| &it.project);
        let folder = site.root.join(&call.folder);
        let printed = self.scratch.join("stdout");
        let report = match &call.report {
            Report::Printed => printed.clone(),
            Report::File(path) | Report::Beside(path) => folder.join(path),
        };
        files::remove(&self.scratch)?;
        files::remove(&report)?;
        files::write_cache(&printed, "")?;
        call.settings.iter().try_for_each(|(file, text)| files::write_cache(file, text))?;

        let quote =
            |words: &mut dyn Iterator<Item = &str>| shlex::try_join(words).unwrap_or_default();
        let arguments = call.arguments.iter().map(String::as_str);
        let line = quote(&mut [program.as_str()].into_iter().chain(arguments));
        let mut command = site.command(&match call.report {
            Report::Printed => format!("{line} > {}", quote(&mut [printed.as_str()].into_iter())),
            _ => line.clone(),
        });
        command.current_dir(&folder).envs(Call::ENVIRONMENT);
        if copy.is_none() {
            command.env("CARGO_TARGET_DIR", self.home.join("clippy"));
        }
        let within = if call.folder == "" { String::new() } else { format!(" in {}", call.folder) };
        let on = if copy.is_some() { ", on a copy" } else { "" };
        host::narrate(&format!("running {analyser}{within}{on}"));
        let is_mutation = analyser.categories() == [Category::Mutation];
        let timeout = if is_mutation { MUTATION_TIMEOUT } else { TIMEOUT };
        let finished = process::run(command, timeout, (), |(), _| {})?;

        let place = Place { codebase: self.codebase, root: &site.root, folder: &call.folder };
        let found = match finished.ending {
            Ending::Exited(status) => analyser.read(place, status, &reports(&report)?),
            Ending::TimedOut(seconds) => {
                Err(format!("it was stopped after {} minutes", seconds / 60))
            }
            _ => Err("it was ended before it had finished".into()),
        };
        found.or_else(|cause| {
            let log = self.home.join("logs").join(&call.folder).join(format!("{analyser}.log"));
            files::write_cache(&log, format!("$ cd {folder}\n$ {line}\n{}", finished.tail))?;
            let said = finished.tail.lines().find(|line| line.to_lowercase().contains("error"));
            let said = said.map(|line| format!(" ({})", excerpt(line))).unwrap_or_default();
            let fix = analyser.remedy(&finished.tail).map(str::to_owned);
            Err(Error::usage(
                cause + &said,
                fix.unwrap_or(format!("see its command and output in `{log}`")),
            ))
        })
    }

    /// The files as they stand, committed or not, with the project's installed dependencies.
    fn copy(&self) -> Result<Checkout> {
        let worktree = self.project.worktree()?;
        let status = worktree.status()?;
        let head = status.state.head.clone().ok_or(Error::NoCommit)?;
        let mut copy = self.project.check_out_in(&self.home, &head, &worktree.capture(&status)?)?;
        // A change made through a link would land outside the copy.
        let root = copy.project.root.clone();
        for link in tree::list(&root)?.iter().map(|it| root.join(it)).filter(|it| it.is_symlink()) {
            if !files::resolve(&link).starts_with(&self.home) {
                files::remove(&link)?;
            }
        }
        match copy.prepare(self.project, &self.project.config()?.workspace)? {
            Some(fault) => Err(Error::usage(fault, "mend `workspace.setup` in the config")),
            None => Ok(copy),
        }
    }
}

/// The report in a file, or those in a folder.
fn reports(path: &Utf8Path) -> Result<Vec<(Utf8PathBuf, String)>> {
    let found = files::under(path).into_iter();
    let found = found.filter(|it| it == path || it.extension() == Some("meta"));
    let read = |file: Utf8PathBuf| {
        let text = files::read(&file)?.unwrap_or_default();
        Ok((file.strip_prefix(path).unwrap_or(&file).to_owned(), text))
    };
    found.map(read).collect()
}
