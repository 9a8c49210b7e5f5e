//! Sends each format that was asked for to its file, or to stdout in place of the usual text.

use camino::Utf8PathBuf;
use forge_exec::effects::files;
use forge_exec::project::Project;
use forge_exec::runs::report::Destination;
use forge_exec::{Error, Result};

use crate::cli::Context;
use crate::output::{Format, Output};

/// Formats, each with its file or with none for stdout.
pub struct Exports<F>(Vec<(F, Option<Destination>)>);

impl<F: Copy> Exports<F> {
    /// Those of the formats that have a file named, where `-` is stdout. Each comes with how its text
    /// opens. The files are checked here, before any long work.
    pub fn new(
        context: &Context,
        project: &Project,
        named: impl IntoIterator<Item = (F, &'static str, Option<Utf8PathBuf>)>,
    ) -> Result<Self> {
        let mut exports = Self(Vec::new());
        let real = |file: &Option<Destination>| file.as_ref().map(|it| files::resolve(it.path()));
        for (format, opening, name) in named {
            let Some(name) = name else { continue };
            let file = (name != "-")
                .then(|| Destination::named(project, context.folder.join(&name), opening));
            let file = file.transpose()?;
            let is_taken = (file.is_none() && context.format == Format::Json)
                || exports.0.iter().any(|(_, other)| real(other) == real(&file));
            if is_taken {
                let place = if file.is_none() { "stdout" } else { name.as_str() };
                return Err(Error::Usage {
                    problem: format!("two formats would both go to {place}"),
                    hint: "name a file of its own after each format's option".into(),
                });
            }
            exports.0.push((format, file));
        }
        Ok(exports)
    }

    /// One format, to one file.
    pub fn to(format: F, file: Destination) -> Self {
        Self(vec![(format, Some(file))])
    }

    pub fn files(&self) -> impl Iterator<Item = &Destination> {
        self.0.iter().filter_map(|(_, file)| file.as_ref())
    }

    /// Writes them all, and gives what the command is to print.
    pub fn write(&self, mut output: Output, render: impl Fn(F) -> String) -> Result<Output> {
        for (format, file) in &self.0 {
            match file {
                Some(file) => file.write(&render(*format))?,
                None => output.stdout = render(*format),
            }
        }
        Ok(output)
    }
}
