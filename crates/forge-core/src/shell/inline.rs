//! Finds the files that inline code plainly writes. One loose expression grammar serves every language:
//! it knows strings, variables, calls and the joining of paths, and all else has an unknown value.

use std::collections::BTreeMap;

use super::Change::{Content, Removal};
use super::MAX_DEPTH;
use super::call::is_among;
use super::disk::{file_name, join};
use super::mark::unknown;
use super::token::Token::{Name, Sign, Text};
use super::token::{Language, Token, tokens};
use super::walk::Shell;
use super::word::is_name;

/// The longest value that is kept. Anything longer is content, not a path.
const MAX_VALUE: usize = 512;
/// How many tokens after `for` or `def` are searched for the names that it binds.
const MAX_BINDING: usize = 24;

/// Records what `code` writes, given the values of some `variables`.
pub fn read<'a>(
    shell: &mut Shell<'_>,
    code: &'a str,
    language: Language,
    variables: impl IntoIterator<Item = (&'a str, &'a str)>,
) {
    let tokens = tokens(code, language);
    let variables = variables.into_iter().map(|(name, value)| (name, bounded(value))).collect();
    let mut reader = Reader { shell, language, rest: &tokens, variables, depth: 0 };
    while !reader.rest.is_empty() {
        reader.arguments(&[]);
    }
}

struct Reader<'a, 'b> {
    shell: &'a mut Shell<'b>,
    language: Language,
    rest: &'a [Token<'a>],
    variables: BTreeMap<&'a str, String>,
    depth: usize,
}

/// An argument's keyword, which may be empty, and its value.
type Argument<'a> = (&'a str, String);

fn bounded(value: &str) -> String {
    if value.len() > MAX_VALUE { unknown() } else { value.to_owned() }
}

impl<'a> Reader<'a, '_> {
    fn eat(&mut self, sign: &str) -> bool {
        let is_next = self.rest.first() == Some(&Sign(sign));
        self.rest = &self.rest[usize::from(is_next)..];
        is_next
    }

    /// Reads statements or arguments through the next closing bracket, or up to one of `ends`.
    fn arguments(&mut self, ends: &[Token<'_>]) -> Vec<Argument<'a>> {
        let (mut arguments, mut current) = (Vec::new(), None);
        if self.depth >= MAX_DEPTH {
            self.rest = &[];
        }
        self.depth += 1;
        let mut is_printing = false;
        while let Some(token) = self.rest.first().filter(|token| !ends.contains(token)) {
            if self.eat(")") || self.eat("]") {
                break;
            } else if self.eat(",") {
                arguments.extend(current.take());
            } else if self.eat("\n") || self.eat(";") || self.eat("}") {
                is_printing = false;
            } else if is_printing && self.eat(">") {
                self.eat(">");
                let target = self.whole_expression();
                self.shell.write(&target, Content);
            } else {
                is_printing |=
                    self.language == Language::Awk && matches!(token, Name("print" | "printf"));
                let argument = self.argument();
                // Two things side by side, as in `a if b else c`, make something else of both.
                current = Some(if current.is_some() { ("", unknown()) } else { argument });
            }
        }
        self.depth -= 1;
        arguments.extend(current);
        arguments
    }

    fn argument(&mut self) -> Argument<'a> {
        match self.rest {
            [Name(name), Sign("="), rest @ ..] if !matches!(rest, [Sign("=" | "~" | ">"), ..]) => {
                self.rest = rest;
                let value = self.whole_expression();
                self.variables.insert(name, value.clone());
                return (name, value);
            }
            [Name(name), Sign("+" | "/" | "."), Sign("="), ..] => drop(self.variables.remove(name)),
            [Name("for" | "foreach" | "as" | "def" | "lambda" | "function"), rest @ ..] => {
                let binds = |token: &&Token<'_>| {
                    !matches!(token, Name("in" | "of") | Sign(":" | ")" | "{" | "\n"))
                };
                for token in rest.iter().take(MAX_BINDING).take_while(binds) {
                    if let Name(name) = token {
                        self.variables.remove(name);
                    }
                }
            }
            _ => {}
        }
        ("", self.expression())
    }

    /// An expression's value, which is unknown if its statement goes on.
    fn whole_expression(&mut self) -> String {
        let value = self.expression();
        if matches!(self.rest, [] | [Sign("\n" | ";" | "," | ")" | "}"), ..]) {
            value
        } else {
            unknown()
        }
    }

    fn expression(&mut self) -> String {
        let mut value = self.term();
        loop {
            value =
                bounded(&if self.eat("+") || (self.language == Language::Perl && self.eat(".")) {
                    value + &self.term()
                } else if self.eat("/") {
                    join(&value, &self.term())
                } else {
                    return value;
                });
        }
    }

    /// A string, a variable or a bracket, with the members and calls that follow it.
    fn term(&mut self) -> String {
        let Some((first, rest)) = self.rest.split_first() else { return unknown() };
        self.rest = rest;
        let (mut owner, mut name, mut receiver) = ("", "", unknown());
        let mut value = match *first {
            Text(text, interpolation) => self.string(text, interpolation),
            Name(variable) => {
                name = variable;
                self.variables.get(variable).cloned().unwrap_or_else(unknown)
            }
            Sign("(" | "[") => match self.arguments(&[]).as_slice() {
                [(_, only)] if *first == Sign("(") => only.clone(),
                _ => unknown(),
            },
            Sign(_) => return unknown(),
        };
        let may_omit_brackets = matches!(self.language, Language::Perl | Language::Ruby);
        loop {
            let arguments = match self.rest {
                [Sign("."), Name(member), rest @ ..] if self.language != Language::Perl => {
                    self.rest = rest;
                    (owner, name, receiver) =
                        (name, member, std::mem::replace(&mut value, unknown()));
                    continue;
                }
                [Sign("(" | "["), rest @ ..] => {
                    self.rest = rest;
                    self.arguments(&[])
                }
                [Name(_) | Text(..), ..]
                    if may_omit_brackets && is_among(name, "open write unlink delete rm rm_rf") =>
                {
                    self.arguments(&[
                        Sign(";"),
                        Sign("\n"),
                        Sign("|"),
                        Sign("{"),
                        Name("or"),
                        Name("do"),
                        Name("if"),
                    ])
                }
                _ => return value,
            };
            value = bounded(&self.call(owner, name, &receiver, &arguments).unwrap_or_else(unknown));
            // `require('fs').rm` has the same owner as `fs.rm`.
            name = if name == "require" && value.ends_with("path") {
                "path"
            } else if name == "require" {
                "fs"
            } else {
                ""
            };
        }
    }

    fn string(&self, text: &str, interpolation: Option<&str>) -> String {
        let Some(opening) = interpolation.filter(|_| text.len() <= MAX_VALUE) else {
            return bounded(text);
        };
        let mut pieces = text.split(opening);
        let mut value = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (variable, rest) = if opening == "$" {
                let (name, rest) =
                    piece.split_at(piece.bytes().take_while(|&byte| is_name(byte)).count());
                (self.variables.get(format!("${name}").as_str()), rest)
            } else {
                let (name, rest) = piece.split_once('}').unwrap_or_default();
                (self.variables.get(name), rest)
            };
            value = bounded(&format!("{value}{}{rest}", variable.cloned().unwrap_or_else(unknown)));
        }
        value
    }

    /// Records what the call `owner.name(arguments)` writes, and returns its value if that is a path.
    /// `receiver` is the value of `owner`.
    fn call(
        &mut self,
        owner: &str,
        name: &str,
        receiver: &str,
        arguments: &[Argument<'_>],
    ) -> Option<String> {
        let positional = || {
            arguments
                .iter()
                .filter(|(keyword, _)| keyword.is_empty())
                .map(|(_, value)| value.as_str())
        };
        let argument = |index: usize, keyword: &str| {
            let named = arguments.iter().find(|(name, _)| *name == keyword);
            named.map(|(_, value)| value.as_str()).or_else(|| positional().nth(index))
        };
        let joined = || positional().map(str::to_owned).reduce(|a, b| bounded(&join(&a, &b)));
        let (first, second) = (argument(0, "file"), argument(1, "dst"));
        let is_perl = self.language == Language::Perl;
        let is_library = is_among(owner, "os shutil fs fsp promises File FileUtils IO Bun")
            || name.ends_with("Sync")
            || (is_perl && owner.is_empty());
        let opens_path = owner.is_empty() || is_library || is_among(owner, "io codecs gzip");
        let shell = &mut *self.shell;
        match name.trim_end_matches("Sync") {
            "Path" | "PurePath" | "Pathname" | "str" | "require" => return joined(),
            "join" | "resolve" if is_among(owner, "path File") => return joined(),
            "joinpath" => return Some(join(receiver, first?)),
            "resolve" | "absolute" => return Some(receiver.to_owned()),
            "cwd" | "getcwd" => return shell.variable("PWD"),
            "chdir" => shell.change_folder(first?),
            "open" if is_perl => {
                let target = second?
                    .trim_start()
                    .strip_prefix("+<")
                    .or(second?.trim_start().strip_prefix('>'))?;
                shell.write(
                    positional().nth(2).unwrap_or(target.trim_start_matches('>').trim()),
                    Content,
                );
            }
            "open" if receiver != unknown() && is_writing(argument(0, "mode")?) => {
                shell.write(receiver, Content)
            }
            "open" | "new" if opens_path && is_writing(argument(1, "mode")?) => {
                shell.write(first?, Content)
            }
            "writeFile" | "appendFile" | "createWriteStream" => shell.write(first?, Content),
            "write" | "binwrite" | "touch" | "truncate" if is_library => {
                shell.write(first?, Content)
            }
            "write_text" | "write_bytes" | "touch" => shell.write(receiver, Content),
            "remove" | "unlink" | "delete" | "rm" | "rm_f" | "rm_r" | "rm_rf" | "rmdir"
            | "rmtree"
                if is_library =>
            {
                shell.write(first?, Removal)
            }
            "unlink" | "rmdir" => shell.write(receiver, Removal),
            "rename" | "replace" | "move" | "mv" if is_library => {
                let target = destination(shell, first?, second?);
                shell.rename(first?, &target);
            }
            "rename" if self.language == Language::Python && positional().count() == 1 => {
                shell.rename(receiver, first?)
            }
            "copytree" | "cp" if owner != "FileUtils" && is_library => shell.copy(first?, second?),
            "copy" | "copy2" | "copyfile" | "copyFile" | "cp" | "cp_r" if is_library => {
                let target = destination(shell, first?, second?);
                shell.copy(first?, &target);
            }
            _ => {}
        }
        None
    }
}

/// Whether `mode` opens a file for writing.
fn is_writing(mode: &str) -> bool {
    mode.len() <= 4
        && mode.chars().all(|c| "rwaxbt+".contains(c))
        && mode.contains(['w', 'a', 'x', '+'])
}

fn destination(shell: &mut Shell<'_>, source: &str, target: &str) -> String {
    if shell.is_folder(target) { join(target, file_name(source)) } else { target.to_owned() }
}
