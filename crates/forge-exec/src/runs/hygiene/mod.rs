//! `hygiene`: runs the analysers that fit and are installed, and sets the result against the last.

mod analysers;

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::guard::Act;
use forge_core::hygiene::{self, Hygiene, Readers, Reading, Record};
use forge_core::pipeline::Stage;
use forge_dag::flow::Report;
use forge_gates::digest::Digest;
use forge_gates::hygiene::{Codebase, Depth, Scan, Source, is_read};
use rayon::prelude::*;

use super::flow::{Driver, Freshness, Ran};
use crate::effects::host::{self, Caller};
use crate::effects::{files, store, tree};
use crate::project::Project;
use crate::{Error, Result};

/// A larger program was not written by hand.
const MAX_SOURCE_BYTES: u64 = 1 << 20;

/// What is asked for.
#[derive(Debug, Clone)]
pub struct Request {
    /// The one folder to judge, in full.
    pub module: Option<Utf8PathBuf>,
    /// Whether to add mutation testing.
    pub depth: Depth,
    /// Whether a model is to read the findings.
    pub read: bool,
    /// Whether the urgent findings are to become tasks.
    pub park: bool,
    /// Who asks.
    pub caller: Caller,
}

/// Scans a project. Only a model's reading can pause.
pub fn scan(project: &Project, request: &Request) -> Result<Ran<Hygiene>> {
    if request.park && project.stage()?.is_some_and(|stage| stage < Stage::BUILD) {
        request.caller.permit(Act::OpenTask)?;
    }
    let module = request.module.as_deref().map(|it| inside(project, it)).transpose()?;
    let module = module.filter(|it| it != "");
    let key = Digest::of(module.as_ref().map_or("", |it| it.as_str())).to_string();
    let codebase = codebase(project, module)?;
    let scan = Scan::of(&codebase, analysers::run(project, &codebase, request.depth)?);

    let kept = project.store().own.join("hygiene").join(format!("{key}.json"));
    let mut hygiene = Hygiene::new(scan.clone(), store::load(&kept).as_ref());
    let mut pause = None;
    if request.read {
        let ran = read(project, &scan, &key[..12])?;
        (hygiene.reading, pause) = (Some(ran.value), ran.pause);
    }
    if request.park {
        let park = |board: &mut _| Ok(hygiene::park(board, &scan, host::now())?);
        hygiene.tasks = Some(project.change_board(park)?);
    }
    // The run that goes on from a pause is to show the same change.
    if pause.is_none() {
        store::save(&kept, &Record { at: host::now(), scan })?;
    }
    Ok(Ran { value: hygiene, pause })
}

fn inside(project: &Project, folder: &Utf8Path) -> Result<Utf8PathBuf> {
    let folder = files::resolve(folder);
    let hint = "give `--module` a folder of the project, as in `--module src`";
    match folder.strip_prefix(&project.root) {
        Ok(relative) if folder.is_dir() => Ok(relative.to_owned()),
        Ok(_) => Err(Error::usage(format!("{folder} is not a folder"), hint)),
        Err(_) => Err(Error::usage(format!("{folder} is outside {}", project.root), hint)),
    }
}

fn codebase(project: &Project, module: Option<Utf8PathBuf>) -> Result<Codebase> {
    let place = module.as_ref().map_or(project.root.clone(), |it| project.root.join(it));
    let size = |path: &Utf8Path| {
        project.root.join(path).symlink_metadata().ok().filter(|it| it.is_file()).map(|it| it.len())
    };
    let mut paths = tree::list(&project.root)?;
    paths.retain(|path| size(path).is_some_and(|it| it <= MAX_SOURCE_BYTES));
    let sources = paths.par_iter().filter(|path| is_read(path)).map(|path| {
        Ok((path.clone(), Source::read(path, project.read(path)?.unwrap_or_default())))
    });
    let sources = sources.collect::<Result<Vec<_>>>()?;
    let codebase = Codebase::new(paths, sources, module);
    if codebase.programs().next().is_none() {
        let hint = "scan a folder with source files that are not ignored, generated or vendored";
        return Err(Error::usage(format!("there is no code to judge in {place}"), hint));
    }
    Ok(codebase)
}

fn read(project: &Project, scan: &Scan, key: &str) -> Result<Ran<Reading>> {
    let readers = Readers::new(scan);
    let Some(flow) = &readers.flow() else {
        return Ok(Ran { value: readers.reading(&Report::default()), pause: None });
    };
    let (config, inputs) = (&project.config()?, &flow.bind([]).expect("it takes no inputs"));
    let (kind, key, freshness) = ("hygiene", key.to_owned(), Freshness::Reuse);
    let driver = Driver { project, config, flow, inputs, kind, name: kind, key, freshness };
    driver.report().map(|Ran { value, pause }| Ran { value: readers.reading(&value), pause })
}
