//! Finds the program that a command really starts, and edits that program's arguments.

use super::shell::{Command, Edits, Word};

/// Words that only start the program after them, each with its options that take a value.
const LAUNCHERS: &[(&[&str], &[&str])] = &[
    (
        &[
            "env",
            "exec",
            "time",
            "timeout",
            "nice",
            "xvfb-run",
            "cross-env",
            "dotenv",
            "{",
            "!",
            "if",
            "then",
            "else",
            "do",
        ],
        &["-u", "-s", "-k", "-e"],
    ),
    (&["npx", "bunx", "npm exec", "pnpm exec", "yarn exec"], &["-p", "--package"]),
    (&["c8", "nyc"], &["-r", "--reporter"]),
    (
        &["uv run", "uvx", "poetry run", "pipenv run", "pdm run", "hatch run", "pixi run"],
        &[
            "-p",
            "-e",
            "--python",
            "--with",
            "--extra",
            "--group",
            "--project",
            "--directory",
            "--package",
            "--env-file",
        ],
    ),
    (&["python", "coverage run"], &["-W", "-X", "--source", "--rcfile"]),
];

/// One command, seen from the program that it starts.
pub struct Call<'a> {
    line: &'a str,
    command: &'a Command<'a>,
    /// Which word is the program.
    program: usize,
    edits: Edits,
}

impl<'a> Call<'a> {
    /// `None` if the command starts no program.
    pub fn new(line: &'a str, command: &'a Command<'a>) -> Option<Self> {
        let words = &command.words;
        let mut valued: Option<&[&str]> = None;
        let mut program = 0;
        loop {
            let word = words.get(program)?.text.as_str();
            let next = words.get(program + 1).map_or("", |next| &next.text);
            let (one, two) = (name(word), format!("{} {next}", name(word)));
            let launcher = LAUNCHERS.iter().find_map(|&(names, options)| {
                let found = names.iter().find(|&&name| name == one || name == two)?;
                Some((found.split(' ').count(), options))
            });
            program += match (launcher, valued) {
                _ if regex!(r"^\w+=").is_match(word) => 1,
                (_, Some(options)) if options.contains(&word) => 2,
                (_, Some(_)) if regex!(r"^(?:-|[\d.]+[smh]?$)").is_match(word) => 1,
                (Some((length, options)), _) => {
                    valued = Some(options);
                    length
                }
                _ => return Some(Self { line, command, program, edits: Edits::default() }),
            };
        }
    }

    /// The program as written.
    pub fn path(&self) -> &'a str {
        &self.command.words[self.program].text
    }

    pub fn program(&self) -> &'a str {
        name(self.path())
    }

    /// Treats the argument at `index` as the program: a subcommand, or a script given to `node`.
    pub fn descend(&mut self, index: usize) {
        self.program += 1 + index;
    }

    pub fn args(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.arguments().iter().map(|word| word.text.as_str())
    }

    pub fn is_piped(&self) -> bool {
        self.command.then == "|"
    }

    pub fn has(&self, flags: &[&str]) -> bool {
        self.args().any(|arg| flags.contains(&flag(arg)))
    }

    /// The values of every `--flag value` and `--flag=value`, as written for the shell.
    pub fn values(&self, flags: &[&str]) -> Vec<&'a str> {
        let words = self.arguments();
        let value = |(index, word): (usize, &Word)| match self.source(word).split_once('=') {
            Some((name, value)) if flags.contains(&name) => Some(value),
            None if flags.contains(&&*word.text) => words.get(index + 1).map(|it| self.source(it)),
            _ => None,
        };
        words.iter().enumerate().filter_map(value).collect()
    }

    /// Removes flags that stand alone or carry their value after `=`.
    pub fn remove(&mut self, flags: &[&str]) {
        self.remove_where(|_, arg| flags.contains(&flag(arg)));
    }

    /// Removes flags together with their values.
    pub fn remove_valued(&mut self, flags: &[&str]) {
        self.remove_where(|before, arg| flags.contains(&flag(arg)) || flags.contains(&before));
    }

    /// Removes each argument that `unwanted` picks, given the word before it too.
    pub fn remove_where(&mut self, unwanted: impl Fn(&str, &str) -> bool) {
        for pair in self.command.words[self.program..].windows(2) {
            if unwanted(&pair[0].text, &pair[1].text) {
                let start = self.line[..pair[1].span.start].trim_end_matches([' ', '\t']).len();
                self.edits.replace(start.max(pair[0].span.end)..pair[1].span.end, "");
            }
        }
    }

    /// Adds `flags` ahead of the other arguments.
    pub fn prepend(&mut self, flags: &str) {
        self.edits.insert(self.command.words[self.program].span.end, format!(" {flags}"));
    }

    /// Adds `flags` after the other options, where they overrule them.
    pub fn append(&mut self, flags: &str) {
        let options = self.args().take_while(|&arg| arg != "--").count();
        self.edits.insert(self.command.words[self.program + options].span.end, format!(" {flags}"));
    }

    /// Runs `after` once the command has ended, and keeps the command's exit status.
    pub fn follow_with(&mut self, after: &str) {
        let first = self.command.words.iter().find(|word| !is_keyword(&word.text));
        if let Some((first, last)) = first.zip(self.command.words.last()) {
            self.edits.insert(first.span.start, "( ");
            let tail = format!("; forge_status=$?; {after}; exit $forge_status )");
            self.edits.insert(last.span.end, tail);
        }
    }

    /// The arguments whose index is `wanted`, as written, each after a space.
    pub fn source_of(&self, wanted: impl Fn(usize) -> bool) -> String {
        let words = self.arguments().iter().enumerate().filter(|&(index, _)| wanted(index));
        words.flat_map(|(_, word)| [" ", self.source(word)]).collect()
    }

    /// The command with its edits.
    pub fn render(self) -> String {
        self.edits.apply(self.line, self.command.span.clone())
    }

    /// Adds `text` after the last argument.
    pub fn extend(&mut self, text: &str) {
        self.edits.insert(self.command.words.last().map_or(0, |word| word.span.end), text);
    }

    fn arguments(&self) -> &'a [Word] {
        &self.command.words[self.program + 1..]
    }

    fn source(&self, word: &Word) -> &'a str {
        &self.line[word.span.clone()]
    }
}

/// Whether the shell reads this first word as grammar.
pub fn is_keyword(word: &str) -> bool {
    matches!(word, "{" | "!" | "if" | "then" | "else" | "do")
}

/// A program's name without its folder, version or script extension.
pub fn name(path: &str) -> &str {
    let file = path.rsplit('/').next().unwrap_or(path);
    let suffix = regex!(r"(?:@.*|\.[cm]?js|\.exe|[23](?:\.\d+)?)$").find(file);
    &file[..suffix.map_or(file.len(), |suffix| suffix.start())]
}

fn flag(arg: &str) -> &str {
    arg.split('=').next().unwrap_or(arg)
}
