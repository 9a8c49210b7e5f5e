//! Tells the lines that do something from those that only declare or describe.

use camino::Utf8Path;

use super::code::Code;
use super::language::Language;
use super::lexer::Kind;
use crate::location::Lines;

/// The lines that hold code other than imports, parameter lists, comments and text, in order.
/// None if the language is not known.
pub fn working_lines(path: &Utf8Path, text: &str) -> Option<Vec<u32>> {
    const LONGEST_HEADER: usize = 128;
    let code = Code::new(Language::of(path)?, text)?;
    let (mut lines, mut found, mut at) = (Lines::new(text), Vec::new(), 0);
    while at < code.all().end {
        let is_import = matches!(code.text(at), "import" | "from" | "use") && code.starts_line(at);
        let mut header = code.top_level(at..usize::MAX).take(LONGEST_HEADER);
        let is_function = matches!(code.text(at), "def" | "fn" | "function");
        let parameters = is_function.then(|| header.find(|&it| code.sign(it) == b'(')).flatten();
        if code.kind(at) == Kind::Word && !is_import {
            found.push(lines.at(code.start(at)));
        }
        at = if is_import {
            code.statement_end(at)
        } else {
            parameters.map_or(at + 1, |it| code.after(it))
        };
    }
    found.dedup();
    Some(found)
}
