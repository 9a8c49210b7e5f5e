//! Files in, a scan out.

mod calls;
mod modules;
mod output;
mod quality;
mod scoring;

use super::*;

fn codebase_in(module: Option<&str>, files: &[(&str, &str)]) -> Codebase {
    let read = files.iter().filter(|(path, _)| is_read(path.as_ref()));
    let sources = read.map(|&(path, text)| (path.into(), Source::read(path.into(), text.into())));
    Codebase::new(files.iter().map(|it| it.0.into()).collect(), sources, module.map(Into::into))
}

fn codebase(files: &[(&str, &str)]) -> Codebase {
    codebase_in(None, files)
}

fn render(findings: &[Finding]) -> String {
    let line = |Finding { priority, category, location, rule, message, .. }: &Finding| {
        format!("{priority} {category} {location} {rule}: {message}\n")
    };
    findings.iter().map(line).collect()
}
