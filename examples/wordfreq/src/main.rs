//! `wordfreq [--top N] [FILE]`

use std::io::Write;
use std::process::ExitCode;

struct Options {
    top: usize,
    file: Option<String>,
}

fn main() -> ExitCode {
    let options = match parse(std::env::args().skip(1)) {
        Ok(options) => options,
        Err(problem) => return fail(2, &format!("{problem}; usage: wordfreq [--top N] [FILE]")),
    };
    // REQ-004
    let (name, text) = match &options.file {
        Some(file) => (file.as_str(), std::fs::read_to_string(file)),
        None => ("standard input", std::io::read_to_string(std::io::stdin())),
    };
    let ranking = match text {
        Ok(text) => wordfreq::rank(&text),
        Err(cause) => return fail(1, &format!("cannot read {name}: {cause}")),
    };
    // REQ-003
    for (word, count) in ranking.iter().take(options.top) {
        if writeln!(std::io::stdout(), "{count}\t{word}").is_err() {
            break;
        }
    }
    ExitCode::SUCCESS
}

fn parse(mut arguments: impl Iterator<Item = String>) -> Result<Options, String> {
    let mut options = Options { top: 10, file: None };
    while let Some(argument) = arguments.next() {
        if argument == "--top" {
            let number = arguments.next().and_then(|number| number.parse().ok());
            options.top = number.ok_or("--top needs a whole number")?;
        } else if argument.starts_with('-') || options.file.is_some() {
            return Err(format!("unexpected argument {argument}"));
        } else {
            options.file = Some(argument);
        }
    }
    Ok(options)
}

fn fail(status: u8, message: &str) -> ExitCode {
    eprintln!("wordfreq: {message}");
    ExitCode::from(status)
}
