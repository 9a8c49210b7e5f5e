//! Reads what a file of Rust, Python or JavaScript imports when it is built or loaded.

use camino::Utf8Path;

use super::code::Code;
use super::language::Language;
use super::lexer::Kind;
use super::substance::test_item_end;
use crate::location::Lines;

/// One import, as it is written.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Import {
    /// From 1.
    pub line: u32,
    /// What it names.
    pub target: Target,
}

/// What an import names.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Target {
    /// A Rust path, as seen from the file's own module.
    Path(Vec<String>),
    /// A Python module, or a name in one.
    Dotted {
        /// How many dots it starts with.
        dots: usize,
        /// What follows them.
        names: Vec<String>,
    },
    /// A JavaScript module.
    Specifier(String),
}

/// A file's imports, less those that cannot make it depend on another when it is loaded: imports of
/// types alone, those inside a Python or JavaScript function, and those of Rust's test code.
pub fn read_imports(path: &Utf8Path, text: &str) -> Vec<Import> {
    let Some(code) = Language::of(path).and_then(|it| Code::new(it, text)) else { return vec![] };
    let found = match code.language {
        Language::Rust => rust(&code),
        Language::Python => python(&code),
        Language::JavaScript => javascript(&code),
        _ => Vec::new(),
    };
    let mut lines = Lines::new(text);
    let import = |(at, target)| Import { line: lines.at(code.start(at)), target };
    found.into_iter().map(import).collect()
}

fn rust(code: &Code) -> Vec<(usize, Target)> {
    let (mut found, mut at) = (Vec::new(), 0);
    // Where each inline module around this position ends.
    let mut modules: Vec<usize> = Vec::new();
    while at < code.all().end {
        modules.retain(|&end| end > at);
        if let Some(end) = test_item_end(code, at) {
            at = end;
            continue;
        }
        if code.text(at) == "mod" && code.sign(at + 2) == b'{' {
            modules.push(code.after(at + 2));
        }
        if code.kind(at) != Kind::Word || code.text(at + 1) != "::" {
            at += 1;
            continue;
        }
        let mut paths = Vec::new();
        let end = use_tree(code, at, Vec::new(), &mut paths);
        for mut path in paths {
            let inner = path.iter().take(modules.len()).take_while(|it| *it == "super").count();
            if inner > 0 {
                path.splice(..inner, ["self".to_owned()]);
            }
            found.push((at, Target::Path(path)));
        }
        at = end;
    }
    found
}

/// Adds each path in `a::{b, c::d}`, and gives the position after it.
fn use_tree(
    code: &Code,
    mut at: usize,
    mut path: Vec<String>,
    paths: &mut Vec<Vec<String>>,
) -> usize {
    const LONGEST: usize = 32;
    while code.kind(at) == Kind::Word && path.len() < LONGEST {
        path.push(code.text(at).to_owned());
        if code.text(at + 1) != "::" {
            paths.push(path);
            return at + 1;
        }
        at += 2;
    }
    if code.sign(at) != b'{' || code.kind(at) != Kind::Open {
        paths.push(path);
        return at;
    }
    code.arguments(at).for_each(|part| _ = use_tree(code, part.start, path.clone(), paths));
    code.after(at)
}

fn python(code: &Code) -> Vec<(usize, Target)> {
    let dotted = |start: usize| -> Vec<String> {
        let words = (start..).step_by(2).take_while(|&at| {
            code.kind(at) == Kind::Word && (at == start || code.before(at, 1) == ".")
        });
        words.map(|at| code.text(at)).take_while(|it| *it != "import").map(Into::into).collect()
    };
    let (mut found, mut skip_to) = (Vec::new(), 0);
    for at in code.all().filter(|&at| code.starts_line(at)) {
        let keyword = code.text(at);
        if at < skip_to || !matches!(keyword, "def" | "async" | "if" | "import" | "from") {
            continue;
        }
        if !matches!(keyword, "import" | "from") {
            let Some(block) = code.block(at) else { continue };
            let is_guard = |it| {
                code.text(it) == "TYPE_CHECKING" && code.before(code.name_start(it), 1) != "not"
                    || code.text(it) == "__name__" && code.text(it + 1) == "=="
            };
            if keyword != "if" || (at..block).any(is_guard) {
                skip_to = code.after(block);
            }
            continue;
        }
        let end = code.statement_end(at);
        let Some(import) = (at..end).find(|&it| code.text(it) == "import") else { continue };
        let first = (at + 1..import).find(|&it| code.kind(it) == Kind::Word).unwrap_or(import);
        let dots = (at + 1..first).map(|it| code.text(it).len()).sum();
        let module = if first < import { dotted(first) } else { Vec::new() };
        let list =
            if code.sign(import + 1) == b'(' { code.inside(import + 1) } else { import + 1..end };
        for name in code.split(list, |it| code.sign(it) == b',') {
            let names = [module.clone(), dotted(name.start)].concat();
            found.push((at, Target::Dotted { dots, names }));
        }
    }
    found
}

fn javascript(code: &Code) -> Vec<(usize, Target)> {
    let is_outermost = |at: usize| code.link(at) >= code.all().end;
    let specifier = |at: usize| match code.text(at) {
        _ if code.receiver(at).is_some() => None,
        "require" if code.sign(at + 1) == b'(' && code.sign(at + 3) == b')' => {
            let around = code.link(at);
            let is_exported = code.before(around, 2) == "exports" && code.before(around, 1) == "=";
            let is_lazy = code.before(at, 1) == "=>" || !(is_outermost(at) || is_exported);
            (!is_lazy).then_some(at + 2)
        }
        "import" if code.is_string(at + 1) => Some(at + 1),
        "import" | "export" if is_outermost(at) && code.text(at + 1) != "type" => {
            let mut clause = code
                .top_level(at + 1..usize::MAX)
                .take(8)
                .take_while(|&it| !matches!(code.text(it), ";" | "=" | "(" | "import" | "export"));
            let from = clause.find(|&it| code.text(it) == "from" && code.is_string(it + 1))?;
            let is_type =
                |name: std::ops::Range<usize>| name.len() > 1 && code.text(name.start) == "type";
            let has_types_alone = code.sign(at + 1) == b'{' && code.arguments(at + 1).all(is_type);
            (!has_types_alone).then_some(from + 1)
        }
        _ => None,
    };
    let found = code.all().filter_map(specifier).filter(|&at| code.kind(at) == Kind::Text);
    found.map(|at| (at, Target::Specifier(code.contents(at).to_owned()))).collect()
}
