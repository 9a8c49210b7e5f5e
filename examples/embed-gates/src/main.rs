//! Says which requirements a test run proves: `embed-gates SPEC JUNIT_XML SOURCE...`
//!
//! The library touches no file, so the reading is all here.

use std::error::Error;
use std::fs::read_to_string;
use std::process::ExitCode;

use forge_gates::camino::Utf8PathBuf;
use forge_gates::links::FileLinks;
use forge_gates::markdown::Document;
use forge_gates::spec::Spec;
use forge_gates::trace::{Sources, Status, Trace};

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let arguments: Vec<Utf8PathBuf> = std::env::args().skip(1).map(Into::into).collect();
    let [spec, results, paths @ ..] = &arguments[..] else {
        return Err("usage: embed-gates SPEC JUNIT_XML SOURCE...".into());
    };
    let spec = Spec::read(&Document::new(spec, &read_to_string(spec)?));
    let report = forge_gates::report::read_file(&read_to_string(results)?)?;
    let mut files = Vec::new();
    for path in paths {
        files.extend(FileLinks::scan(path, &read_to_string(path)?, &spec.catalog));
    }
    let trace = Trace::new(Sources {
        spec: &spec,
        plan: &Default::default(),
        documents: &[],
        paths,
        files: &files,
        commits: &[],
        results: Some(&report.tests),
        history: &Default::default(),
    });
    for requirement in &trace.requirements {
        println!("{} {}: {}", requirement.id, requirement.title, requirement.status.as_str());
        for test in &requirement.tests {
            println!("  {} {}", test.name, test.status.describe());
        }
    }
    let is_proven = trace.requirements.iter().all(|it| it.status >= Status::Proven);
    Ok(if is_proven { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
