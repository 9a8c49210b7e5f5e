//! Parses the changed files with their languages' own tools, where those are installed.

use std::collections::BTreeMap;
use std::process::Command;
use std::time::Duration;

use camino::Utf8PathBuf;
use forge_core::evidence::syntax::{self, Parser};
use forge_gates::check::{CheckRun, Ending};
use forge_gates::compare::{Edit, Version};
use rayon::prelude::*;

use super::Project;
use crate::effects::{files, host, process};
use crate::{Error, Result};

/// A larger change is left to the build and the tests.
const MAX_FILES: usize = 200;
const TIMEOUT: Duration = Duration::from_secs(20);
const PYTHON: &str = "import ast, sys\ntry: ast.parse(open(sys.argv[1], encoding='utf-8').read())\n\
                      except SyntaxError as e: sys.exit(f'line {e.lineno}: SyntaxError: {e.msg}')";

impl Project {
    /// Which of the changed files no longer parse, or `None` if there is none to try.
    pub(super) fn parse(&self, edits: &[Edit]) -> Result<Option<CheckRun>> {
        let subjects: Vec<_> = syntax::subjects(edits).take(MAX_FILES).collect();
        let parsers = subjects.iter().filter_map(|(_, after)| Parser::of(&after.path));
        let programs: BTreeMap<_, _> =
            parsers.filter_map(|parser| Some((parser, self.program(parser)?))).collect();
        let flaw = |version: &Version| match Parser::of(&version.path)
            .and_then(|parser| programs.get_key_value(&parser))
        {
            Some((parser, program)) if syntax::flaw(version).is_none() => {
                ask(*parser, program, version)
            }
            _ => Ok(syntax::flaw(version)),
        };
        let newly_broken = |(edit, after): &(&Edit, &Version)| {
            let Some(found) = flaw(after)? else { return Ok(None) };
            let is_new = match &edit.before {
                Some(before) => flaw(before)?.is_none() || found.contains("merge conflict"),
                None => syntax::condemns_new(&after.path, &found),
            };
            Ok(is_new.then(|| format!("{}: {found}", after.path)))
        };
        let flaws: Vec<_> = subjects.par_iter().map(newly_broken).collect::<Result<_>>()?;
        Ok((!subjects.is_empty())
            .then(|| syntax::run(subjects.len(), flaws.into_iter().flatten().collect())))
    }

    fn program(&self, parser: Parser) -> Option<Utf8PathBuf> {
        match parser {
            Parser::Python => Some(self.root.join(".venv/bin/python"))
                .filter(|own| own.exists())
                .or_else(|| host::find("python3")),
            Parser::Node => host::find("node"),
            Parser::Go => host::find("gofmt"),
            Parser::Bash => host::find("bash"),
        }
    }
}

fn ask(parser: Parser, program: &Utf8PathBuf, version: &Version) -> Result<Option<String>> {
    let scratch = tempfile::tempdir().map_err(Error::io("create", "a temporary folder"))?;
    let attempt = |extension: &str| {
        let name = format!("file.{extension}");
        files::write_cache(
            &Utf8PathBuf::from(scratch.path().to_string_lossy().as_ref()).join(&name),
            &version.text,
        )?;
        let arguments: &[&str] = match parser {
            Parser::Python => &["-I", "-S", "-W", "ignore", "-c", PYTHON],
            Parser::Node => &["--check"],
            Parser::Go => &["-e", "-l"],
            Parser::Bash => &["-O", "extglob", "-n"],
        };
        let mut command = Command::new(program);
        command.current_dir(scratch.path()).args(arguments).arg(&name).env_remove("NODE_OPTIONS");
        let finished = process::run(command, TIMEOUT, (), |(), _| {})?;
        let mut lines = finished.tail.lines();
        let cause = lines.find(|line| {
            line.contains("SyntaxError") || (parser != Parser::Node && line.starts_with(&name))
        });
        let failed = matches!(finished.ending, Ending::Exited(1..));
        Ok(cause
            .filter(|_| failed)
            .map(|line| line.trim_start_matches(&name).trim_start_matches([':', ' ']).to_owned()))
    };
    match version.path.extension().unwrap_or_default() {
        // Its name does not say whether it is a module.
        "js" => attempt("mjs").and_then(|flaw| {
            if flaw.is_none() || attempt("cjs")?.is_none() { Ok(None) } else { Ok(flaw) }
        }),
        extension => attempt(extension),
    }
}
