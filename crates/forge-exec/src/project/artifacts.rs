//! Loads the documents that gates judge, and lays out their templates.

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::config::Config;
use forge_core::layout::{self, Zone};
use forge_core::pipeline::{self, Stage};
use forge_gates::gate::Artifact;
use forge_gates::markdown::Document;

use super::Project;
use crate::Result;
use crate::effects::files;

impl Project {
    /// A stage's artifact by its name, or any other file by its path.
    pub(crate) fn artifact(&self, name: &str, cycle: u32) -> Result<Artifact> {
        let may_be_adopted = [pipeline::SPEC, pipeline::PLAN].contains(&name);
        self.artifact_of(
            &if may_be_adopted { self.config()? } else { Config::default() },
            name,
            cycle,
        )
    }

    /// The same under a given config, which may name other files for the spec and the plan.
    pub(crate) fn artifact_of(&self, config: &Config, name: &str, cycle: u32) -> Result<Artifact> {
        let adopted = match name {
            pipeline::SPEC => &config.specs,
            pipeline::PLAN => &config.tasks,
            _ => &Default::default(),
        };
        if let Some(first) = adopted.patterns().first() {
            let (text, document) = self.documents(&self.expand(adopted)?)?.unzip();
            return Ok(Artifact { path: first.into(), text, document, ..Artifact::default() });
        }
        let stage = Stage::of_artifact(name);
        let path = stage.map_or(name.into(), |stage| stage.path(name));
        let renewed = stage.filter(|stage| {
            cycle > 1 && stage.artifacts().iter().any(|kind| kind.name == name && kind.per_cycle)
        });
        let previous = renewed
            .map(|stage| self.document(&stage.archived(cycle - 1, name)))
            .transpose()?
            .flatten();
        let (text, document) = self.document(&path)?.unzip();
        let template = stage.map_or("", |stage| stage.template(name));
        // An untouched template defines no requirement and no task, whatever IDs it shows.
        let is_blank = text.as_ref().is_some_and(|text| {
            !template.is_empty() && text.split_whitespace().eq(template.split_whitespace())
        });
        let document = document.filter(|_| !is_blank);
        Ok(Artifact {
            path,
            text,
            document,
            template,
            previous: previous.map(|(_, document)| document),
        })
    }

    /// The files of a document. `X.md` may be split into the Markdown files under `X/`.
    pub(crate) fn parts(&self, path: &Utf8Path) -> Vec<Utf8PathBuf> {
        let whole = self.root.join(path);
        let mut parts = if whole.is_file() { vec![whole.clone()] } else { Vec::new() };
        if whole.is_dir() || (path.starts_with("pipeline") && whole.with_extension("").is_dir()) {
            let folder = if whole.is_dir() { whole } else { whole.with_extension("") };
            let mut split: Vec<_> = files::under(&folder)
                .into_iter()
                .filter(|part| part.extension() == Some("md"))
                .collect();
            split.sort_by_key(|part| part.file_stem() != Some("index"));
            parts.extend(split);
        }
        parts
    }

    /// A document's text and structure.
    pub(crate) fn document(&self, path: &Utf8Path) -> Result<Option<(String, Document)>> {
        let mut found: Option<(String, Document)> = None;
        for part in self.parts(path) {
            let text = files::read(&part)?.unwrap_or_default();
            let (all, document) = found.get_or_insert_default();
            document.append(part.strip_prefix(&self.root).unwrap_or(&part), &text);
            all.push_str(&text);
        }
        Ok(found)
    }

    /// Lays out the templates of the stage's artifacts that do not exist yet, and gives their paths.
    pub(crate) fn lay_out(&self, stage: Stage) -> Result<Vec<Utf8PathBuf>> {
        self.create(self.templates(&self.config()?, stage))
    }

    /// The templates that a stage has under a config, each with its path.
    pub(crate) fn templates(
        &self,
        config: &Config,
        stage: Stage,
    ) -> Vec<(Utf8PathBuf, &'static str)> {
        let wanted = stage.artifacts().iter().filter(|kind| match kind.name.as_str() {
            pipeline::SPEC => config.specs.is_empty(),
            pipeline::PLAN | pipeline::PROGRESS => config.tasks.is_empty(),
            _ => !kind.on_request,
        });
        let templates = wanted.map(|kind| (stage.path(&kind.name), stage.template(&kind.name)));
        templates.filter(|(path, _)| !self.root.join(path).with_extension("").is_dir()).collect()
    }

    /// Writes those of these files that do not exist, and gives their paths.
    pub(crate) fn create<'a>(
        &self,
        wanted: impl IntoIterator<Item = (Utf8PathBuf, &'a str)>,
    ) -> Result<Vec<Utf8PathBuf>> {
        let create = |(path, text)| {
            files::create(&self.root.join(&path), text).map(|made| made.then_some(path)).transpose()
        };
        let created: Vec<Utf8PathBuf> =
            wanted.into_iter().filter_map(create).collect::<Result<_>>()?;
        created
            .iter()
            .filter(|path| matches!(layout::zone(path), Zone::Record | Zone::Setting))
            .for_each(|path| self.vouch(path));
        Ok(created)
    }
}
