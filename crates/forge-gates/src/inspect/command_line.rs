//! Tries a command-line program as a new user would.

use super::manifest::{Ecosystem, Manifest};
use super::{Findings, Site, failure, own_files, quoted, unknown};
use crate::gate::Finding;
use crate::prose;

const UNKNOWN_OPTION: &str = "--no-such-option";
/// The distinct words that make output a help text.
const HELP_WORDS: usize = 3;
/// What runtimes print when a program crashes.
const CRASHES: [&str; 4] =
    ["Traceback (most recent call last)", "panicked at", "goroutine 1 [", "\n    at "];

pub(super) fn help(site: Site<'_>) -> Findings {
    let command = format!("{} --help", program(site)?);
    let (status, output) = site.outcome(&command)?;
    let fault = match status {
        0 if is_help(&output) => return Ok(Vec::new()),
        0 => "prints no help".into(),
        _ => format!("exited with status {status}"),
    };
    Ok(vec![
        Finding {
            output,
            ..failure(format!("`{command}` {fault}"), "have it say how it is used, and exit with 0")
        }
        .about("help"),
    ])
}

/// A program that ignores its arguments prints something too, so help names its usage or an option.
fn is_help(output: &str) -> bool {
    let shows_use = super::pattern(r"(?i)\b(usage|options|commands|flags)\b|(^|[\s\[])--?[a-z]")
        .is_match(output);
    // A line of usage is help, however short the names in it are.
    let has_synopsis = super::pattern(r"(?im)^\s*usage:\s*\S").is_match(output);
    has_synopsis || (shows_use && prose::weight([output]) >= HELP_WORDS)
}

pub(super) fn misuse(site: Site<'_>) -> Findings {
    let program = program(site)?;
    // A program that does not build or start fails whatever it is given.
    if site.outcome(&format!("{program} --help"))?.0 != 0 {
        return Err(unknown(
            format!("`{program} --help` fails too, so a refusal shows nothing"),
            "make that succeed first",
        ));
    }
    let command = format!("{program} {UNKNOWN_OPTION}");
    let (status, output) = site.outcome(&command)?;
    let fault = match status {
        0 => "exited with status 0",
        _ if CRASHES.iter().any(|crash| output.contains(crash)) => "crashed",
        _ if output.trim().is_empty() => "failed without saying why",
        _ => return Ok(Vec::new()),
    };
    Ok(vec![
        Finding {
            output,
            ..failure(
                format!("`{command}` {fault}"),
                "have it name the unknown option, and exit with 2",
            )
        }
        .about("misuse"),
    ])
}

/// The project's own Python, if it has one.
pub(super) fn python(site: Site<'_>) -> &'static str {
    let own = [".venv/bin/python", "venv/bin/python"];
    own.into_iter().find(|path| !(site.products)(path.as_ref()).is_empty()).unwrap_or("python3")
}

/// The command that starts the program, which is built first where that command does not build it.
fn program(site: Site<'_>) -> Result<String, Box<Finding>> {
    let build = || site.build.map_or(Ok(()), |build| site.prepare(build).map(drop));
    if let Some(named) = &site.settings.program {
        return build().map(|()| named.clone());
    }
    for manifest in Manifest::all(site.now) {
        let folder = manifest.folder();
        let mut inside = own_files(site.now).filter_map(|path| path.strip_prefix(folder).ok());
        let python = || {
            format!(
                "PYTHONPATH={} {}",
                quoted(&format!("{}:{}", folder.join("src"), folder.join("."))),
                python(site)
            )
        };
        let found = match manifest.ecosystem {
            Ecosystem::Cargo => {
                let own = || {
                    inside.find_map(|path| match path.parent()?.as_str() {
                        "src" if path.file_name() == Some("main.rs") => manifest.name.clone(),
                        "src/bin" => path.file_stem().map(str::to_owned),
                        _ => None,
                    })
                };
                let name = manifest
                    .text("/package/default-run")
                    .or_else(|| manifest.text("/bin/0/name"))
                    .or_else(own);
                name.map(|name| {
                    format!(
                        "cargo run --quiet --manifest-path {} --bin {} --",
                        quoted(manifest.path.as_str()),
                        quoted(&name)
                    )
                })
            }
            Ecosystem::Npm => {
                let bin = &manifest.data["bin"];
                let file = bin.as_str().or_else(|| bin.as_object()?.values().next()?.as_str());
                file.map(|file| {
                    build().map(|()| format!("node {}", quoted(folder.join(file).as_str())))
                })
                .transpose()?
            }
            Ecosystem::Jvm => None,
            Ecosystem::Go => {
                let mains = inside
                    .filter(|path| path.file_name() == Some("main.go"))
                    .filter_map(|path| path.parent());
                let main = mains.min_by_key(|main| (main.iter().count(), !main.starts_with("cmd")));
                main.map(|main| {
                    format!(
                        "go -C {} run {}",
                        quoted(folder.join(".").as_str()),
                        quoted(&format!("./{main}"))
                    )
                })
            }
            Ecosystem::Python => {
                match manifest.script().and_then(|script| script.split_once(':')) {
                    Some((module, call)) => Some(format!(
                        "{} -c {}",
                        python(),
                        quoted(&format!("import sys, {module}; sys.exit({module}.{call}())"))
                    )),
                    None => inside
                        .find_map(|path| {
                            path.parent()?
                                .file_name()
                                .filter(|_| path.file_name() == Some("__main__.py"))
                        })
                        .map(|package| format!("{} -m {}", python(), quoted(package))),
                }
            }
        };
        if let Some(command) = found {
            return Ok(command);
        }
    }
    Err(unknown(
        "no manifest declares a program",
        "name the command that starts it under `profile.program` in the config",
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_line_of_usage_is_help() {
        assert!(
            ["Usage: c <file>", "usage: x [-h]\n", "Usage:\n  c FILE"].into_iter().all(is_help)
        );
        assert!(!["", "usage", "Usage:\n", "the kiln is firing now"].into_iter().any(is_help));
    }
}
