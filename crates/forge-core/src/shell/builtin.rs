//! Commands that change the shell's own state, or print something that a later path may be made of.

use std::mem;
use std::rc::Rc;

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};

use super::call::Call;
use super::disk::file_name;
use super::mark::{self, STAR, UNKNOWN};
use super::walk::{Shell, Stream};
use super::word::unescape;

/// The deepest `pushd` that is followed, since each subshell may copy the stack.
const MAX_STACK: usize = 32;

/// Whether the arguments of `program` are assignments.
pub fn declares(program: &str) -> bool {
    matches!(program, "export" | "local" | "declare" | "typeset" | "readonly")
}

impl Shell<'_> {
    /// Moves to `folder`. As in Bash, `..` undoes the part before it even if that is a link.
    pub fn change_folder(&mut self, folder: &str) {
        let target = self.resolve(folder).map(|path| {
            let mut logical = Utf8PathBuf::new();
            for part in path.components() {
                if part == Utf8Component::ParentDir {
                    logical.pop();
                } else {
                    logical.push(part)
                }
            }
            Rc::from(logical.as_path())
        });
        self.scope.previous = mem::replace(&mut self.scope.cwd, target);
    }

    /// Follows a program that writes no file, and returns what it prints.
    pub fn builtin(&mut self, program: &str, arguments: &[String], input: Stream) -> Stream {
        let call = |grammar| Call::parse(arguments, grammar);
        match program {
            "cd" => self.cd(&call("").operands),
            "pushd" => {
                let is_followed = arguments.len() == 1 && self.scope.stack.len() < MAX_STACK;
                if is_followed {
                    Rc::make_mut(&mut self.scope.stack).push(self.scope.cwd.clone());
                    self.cd(arguments);
                } else {
                    (self.scope.cwd, self.scope.stack) = (None, Rc::default());
                }
            }
            "popd" => self.scope.cwd = Rc::make_mut(&mut self.scope.stack).pop().flatten(),
            "mkdir" => {
                call("-m --mode").operands.iter().for_each(|folder| self.make_folder(folder))
            }
            "read" | "mapfile" | "readarray" | "getopts" | "unset" => {
                arguments.iter().for_each(|name| self.set(name, &mark::unknown()));
            }
            "shift" => self.scope.arguments = None,
            "set" if call("-o").separator.is_some() => {
                self.scope.arguments = Some(call("-o").operands.into())
            }
            "set" => {}
            _ if declares(program) => arguments.iter().for_each(|argument| self.assign(argument)),
            "cat" if arguments.iter().all(|argument| argument == "-") => return input,
            _ => return self.printed(program, arguments).map_or(Stream::Unknown, Stream::Text),
        }
        Stream::Text(String::new())
    }

    fn cd(&mut self, operands: &[String]) {
        let folder = match self.glob(operands).as_slice() {
            [] => self.variable("HOME"),
            [back] if back == "-" => self.variable("OLDPWD"),
            [folder] => Some(folder.clone()),
            _ => None,
        };
        self.change_folder(&folder.unwrap_or_else(mark::unknown));
    }

    fn printed(&mut self, program: &str, arguments: &[String]) -> Option<String> {
        let line = match (program, arguments) {
            ("pwd", _) => self.variable("PWD")?,
            ("echo", [flag, rest @ ..]) if flag == "-e" => unescape(&rest.join(" ")),
            ("echo", [flag, rest @ ..]) if flag == "-n" => return Some(rest.join(" ")),
            ("echo", _) => arguments.join(" "),
            ("printf", [flag, name, ..]) if flag == "-v" => {
                self.set(name, &mark::unknown());
                return None;
            }
            ("printf", [format, values @ ..]) => return self.printf(format, values),
            ("basename", [path, suffix @ ..]) if !path.starts_with('-') => {
                let name = file_name(path);
                suffix
                    .first()
                    .and_then(|suffix| name.strip_suffix(suffix))
                    .unwrap_or(name)
                    .to_owned()
            }
            ("dirname", [path]) if !path.contains(UNKNOWN) => {
                match Utf8Path::new(path).parent()?.as_str() {
                    "" => ".".to_owned(),
                    folder => folder.to_owned(),
                }
            }
            // Only globs for one kind of file, since `ls` prints the contents of a folder instead of its name.
            ("ls", [_, ..])
                if arguments.iter().all(|glob| {
                    glob.rsplit_once(STAR).is_some_and(|(_, end)| end.starts_with('.'))
                }) =>
            {
                arguments.join("\n")
            }
            ("realpath", [path]) => self.resolve(path)?.into_string(),
            _ => return None,
        };
        Some(line + "\n")
    }

    fn printf(&mut self, format: &str, values: &[String]) -> Option<String> {
        let format = unescape(format);
        if format.matches('%').count() != format.matches("%s").count() {
            return None;
        }
        let (mut text, mut values) = (String::new(), values.iter());
        while self.budget.afford_repeat(format.len() + 1) {
            let mut pieces = format.split("%s");
            text.extend(pieces.next());
            for piece in pieces {
                text.extend([values.next().map_or("", String::as_str), piece]);
            }
            if values.len() == 0 || !format.contains('%') {
                return Some(text);
            }
        }
        None
    }
}
