//! Follows a POSIX shell's quoting far enough to say what surrounds a point in a command line.
//!
//! A mistake here can split a value into words or leave it unexpanded. It cannot make the shell
//! parse one, because no value is ever part of the line.

use std::collections::VecDeque;

const SHELLS: [&str; 6] = ["sh", "bash", "dash", "ksh", "zsh", "ash"];
const KEYWORDS: [&str; 12] =
    ["if", "then", "elif", "else", "while", "until", "do", "!", "{", "time", "command", "builtin"];

/// What surrounds a point.
pub(super) enum Context {
    Bare,
    /// Double quotes, or a here-document that expands variables.
    Expanding,
    SingleQuoted,
    Comment,
    /// No expansion would be both whole and inert here.
    Unsafe {
        place: &'static str,
        instead: &'static str,
    },
}

/// What is open at the end of the text read so far.
#[derive(Default)]
pub(super) struct Quoting {
    top: Commands,
    /// Innermost last.
    open: Vec<Frame>,
    ends_in_dollar: bool,
}

enum Frame {
    Substitution(Commands),
    Single,
    DollarSingle,
    Double,
    Backticks,
    Parameter,
    /// With the number of parentheses left to close.
    Arithmetic(usize),
    Comment,
    Document(Document),
}

/// A list of commands: the whole line, or the inside of `$( )`.
#[derive(Default)]
struct Commands {
    /// The present command's finished words, without their quotes.
    words: Vec<String>,
    word: Option<String>,
    subshells: usize,
    /// Within a `case`, a `)` ends a pattern.
    cases: usize,
    is_in_test: bool,
    /// Here-documents that begin after this line.
    documents: VecDeque<Document>,
}

struct Document {
    delimiter: String,
    is_quoted: bool,
    strips_tabs: bool,
    is_code: bool,
}

impl Quoting {
    pub(super) fn read(&mut self, mut rest: &str) {
        self.ends_in_dollar = false;
        while let Some(char) = rest.chars().next() {
            rest = self.step(char, &rest[char.len_utf8()..]);
        }
    }

    /// Notes that a value stands here, and says what surrounds it.
    pub(super) fn place_value(&mut self) -> Context {
        let refuse = |place, instead| Context::Unsafe { place, instead };
        let assign = "assign it to a variable first, and check it before use";
        if matches!(self.open.last(), Some(Frame::Comment)) {
            return Context::Comment;
        }
        if self.ends_in_dollar {
            return refuse("after `$`", r"remove the `$`, or write `\$`");
        }
        let commands = self.commands();
        commands.word.get_or_insert_default().push('_');
        if commands.documents.back().is_some_and(|it| it.delimiter.is_empty()) {
            return refuse("as a here-document's delimiter", "use a fixed word");
        }
        let is_code = self.top.takes_code()
            || self.open.iter().any(|frame| match frame {
                Frame::Substitution(commands) => commands.takes_code(),
                Frame::Document(document) => document.is_code,
                _ => false,
            });
        if is_code {
            let instead = r#"pass it as an argument, as in `sh -c 'echo "$1"' sh {{value}}`"#;
            return refuse("in text that a shell evaluates again", instead);
        }
        let enclosing = self.open.iter().find_map(|frame| match frame {
            Frame::Arithmetic(_) => Some(refuse("in arithmetic", assign)),
            Frame::Parameter => Some(refuse("inside `${ }`", assign)),
            Frame::Backticks => Some(refuse("between backticks", "use `$( )`")),
            Frame::DollarSingle => Some(refuse("inside `$' '`", "close the quotes before it")),
            Frame::Document(Document { is_quoted: true, .. }) => {
                Some(refuse("in a quoted here-document", "remove the delimiter's quotes"))
            }
            _ => None,
        });
        enclosing.unwrap_or(match self.open.last() {
            Some(Frame::Single) => Context::SingleQuoted,
            Some(Frame::Double | Frame::Document(_)) => Context::Expanding,
            _ => Context::Bare,
        })
    }

    fn commands(&mut self) -> &mut Commands {
        let inner = self.open.iter_mut().rev().find_map(|frame| match frame {
            Frame::Substitution(commands) => Some(commands),
            _ => None,
        });
        inner.unwrap_or(&mut self.top)
    }

    /// Reads one character, and returns what is left of the text after it.
    fn step<'a>(&mut self, char: char, rest: &'a str) -> &'a str {
        match (self.open.last_mut(), char) {
            (Some(Frame::Single | Frame::DollarSingle), '\'')
            | (Some(Frame::Double), '"')
            | (Some(Frame::Backticks), '`')
            | (Some(Frame::Parameter), '}')
            | (Some(Frame::Arithmetic(1)), ')') => _ = self.open.pop(),
            (Some(Frame::Comment), '\n') => {
                self.open.pop();
                return self.unquoted(char, rest);
            }
            (Some(Frame::Document(_)), '\n') => return self.start_line(rest),
            (Some(Frame::Comment | Frame::Document(Document { is_quoted: true, .. })), _) => {}
            (Some(Frame::Single), _) => self.commands().word.get_or_insert_default().push(char),
            (_, '\\') => return rest.strip_prefix(|_| true).unwrap_or(rest),
            (Some(Frame::Backticks | Frame::DollarSingle), _) => {}
            (_, '`') => self.enter(Frame::Backticks),
            (_, '$') => return self.dollar(rest),
            (Some(Frame::Arithmetic(depth)), '(') => *depth += 1,
            (Some(Frame::Arithmetic(depth)), ')') => *depth -= 1,
            (Some(Frame::Double), _) => self.commands().word.get_or_insert_default().push(char),
            (Some(Frame::Parameter), '"') => self.enter(Frame::Double),
            (None | Some(Frame::Substitution(_)), _) => return self.unquoted(char, rest),
            _ => {}
        }
        rest
    }

    fn enter(&mut self, frame: Frame) {
        self.commands().word.get_or_insert_default();
        self.open.push(frame);
    }

    fn dollar<'a>(&mut self, rest: &'a str) -> &'a str {
        let is_unquoted = matches!(self.open.last(), None | Some(Frame::Substitution(_)));
        let (frame, length) = match rest.as_bytes() {
            [b'(', b'(', ..] => (Frame::Arithmetic(2), 2),
            [b'(', ..] => (Frame::Substitution(Commands::default()), 1),
            [b'{', ..] => (Frame::Parameter, 1),
            [b'\'', ..] if is_unquoted => (Frame::DollarSingle, 1),
            _ => {
                self.ends_in_dollar = rest.is_empty();
                self.commands().word.get_or_insert_default().push('$');
                return rest.strip_prefix('$').unwrap_or(rest);
            }
        };
        self.enter(frame);
        &rest[length..]
    }

    fn unquoted<'a>(&mut self, char: char, rest: &'a str) -> &'a str {
        let commands = self.commands();
        if " \t\n;&|()<>".contains(char) {
            commands.end_word();
        }
        match char {
            '\'' => self.enter(Frame::Single),
            '"' => self.enter(Frame::Double),
            '#' if commands.word.is_none() => self.open.push(Frame::Comment),
            '(' if rest.starts_with('(') => self.enter(Frame::Arithmetic(1)),
            '(' => {
                commands.subshells += 1;
                commands.end_command();
            }
            ')' if commands.subshells + commands.cases == 0 => _ = self.open.pop(),
            ')' => {
                commands.subshells = commands.subshells.saturating_sub(1);
                commands.end_command();
            }
            '<' if rest.starts_with("<<") => return &rest[2..],
            '<' if rest.starts_with('<') => return commands.announce_document(&rest[1..]),
            '<' | '>' => return rest.strip_prefix('&').unwrap_or(rest),
            ';' | '&' | '|' => commands.end_command(),
            '\n' => {
                commands.end_command();
                return self.start_line(rest);
            }
            ' ' | '\t' => {}
            _ => commands.word.get_or_insert_default().push(char),
        }
        rest
    }

    /// Enters the here-document that is due, and leaves each one whose last line comes next.
    fn start_line<'a>(&mut self, mut rest: &'a str) -> &'a str {
        loop {
            if let Some(Frame::Document(document)) = self.open.last() {
                let Some((line, after)) = rest.split_once('\n') else { return rest };
                let line = if document.strips_tabs { line.trim_start_matches('\t') } else { line };
                if line != document.delimiter {
                    return rest;
                }
                self.open.pop();
                self.commands().word = None;
                rest = after;
            }
            let Some(document) = self.commands().documents.pop_front() else { return rest };
            self.open.push(Frame::Document(document));
        }
    }
}

impl Commands {
    fn end_word(&mut self) {
        let Some(word) = self.word.take() else { return };
        match (self.words.is_empty(), word.as_str()) {
            (true, word) if KEYWORDS.contains(&word) => return,
            (true, word) if word.contains('=') => return,
            (true, "case") => self.cases += 1,
            (true, "esac") => self.cases = self.cases.saturating_sub(1),
            (true, "[[") => self.is_in_test = true,
            (_, "]]") => self.is_in_test = false,
            _ => {}
        }
        self.words.push(word);
    }

    fn end_command(&mut self) {
        self.words.clear();
    }

    /// The words after a shell's name, if the command has one.
    fn shell_arguments(&self) -> Option<&[String]> {
        let is_shell = |word: &String| SHELLS.contains(&word.rsplit('/').next().unwrap_or(word));
        self.words.iter().position(is_shell).map(|at| &self.words[at + 1..])
    }

    /// Whether the present word will be evaluated. Bash evaluates operands of `[[ ]]` as arithmetic.
    fn takes_code(&self) -> bool {
        let is_script_flag =
            |word: &String| word.starts_with('-') && !word.starts_with("--") && word.contains('c');
        self.is_in_test
            || self.words.first().is_some_and(|it| ["eval", "trap", "let"].contains(&it.as_str()))
            || self.shell_arguments().and_then(<[_]>::last).is_some_and(is_script_flag)
    }

    /// Reads what follows `<<`.
    fn announce_document<'a>(&mut self, rest: &'a str) -> &'a str {
        let strips_tabs = rest.starts_with('-');
        let rest = rest[usize::from(strips_tabs)..].trim_start_matches([' ', '\t']);
        let mut is_inside = false;
        let end = rest.find(|char| {
            is_inside ^= char == '\'' || char == '"';
            !is_inside && " \t\n;&|()<>".contains(char)
        });
        let (word, rest) = rest.split_at(end.unwrap_or(rest.len()));
        let delimiter = word.replace(['\'', '"', '\\'], "");
        let is_code =
            self.shell_arguments().is_some_and(|it| it.iter().all(|w| w.starts_with('-')));
        let is_quoted = delimiter != word;
        self.documents.push_back(Document { delimiter, is_quoted, strips_tabs, is_code });
        rest
    }
}
