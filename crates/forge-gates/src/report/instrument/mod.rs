//! Rewrites a project's test command, as little as it can, so that the run names every test.

mod call;
mod runners;
mod shell;

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};

use call::{Call, is_keyword};
use runners::ReportFiles;
use shell::{Command, Edits, quote};

use crate::makefile;

/// A test command, ready for `sh -c`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Invocation {
    /// The command, which fails whenever the original would have.
    pub command: String,
    /// What to add to its environment.
    pub env: Vec<Setting>,
    /// A file to write first, and its text: the Makefile with its runners rewritten.
    pub file: Option<(Utf8PathBuf, String)>,
}

/// What a command may call by name in the folder where it starts.
#[derive(Debug, Clone, Default)]
pub struct Scripts {
    /// The scripts of its `package.json`.
    pub package: BTreeMap<String, String>,
    /// The text of its `Makefile`.
    pub makefile: String,
}

/// An addition to an environment variable.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Setting {
    /// The variable.
    pub name: String,
    /// What to append, after a space, to any value that it has.
    pub value: String,
}

/// Makes `command` run every test afresh and report each one, in its output or in `report_dir`.
///
/// `report_dir` is an empty, absolute folder; every file that the run leaves there is for
/// [`read_file`](super::read_file).
/// A command with no known runner is left as it is, and reached only through the environment.
///
/// ```
/// use forge_gates::report::instrument;
///
/// let run = instrument("cd api && go test ./...", &Default::default(), "/reports".into());
/// assert_eq!(run.command, "cd api && go test -json -count=1 ./...");
/// ```
pub fn instrument(command: &str, scripts: &Scripts, report_dir: &Utf8Path) -> Invocation {
    let files = ReportFiles { folder: report_dir, taken: 0 };
    let mut rewriter = Rewriter {
        scripts,
        files,
        expanding: Vec::new(),
        has_moved: false,
        has_wrapper: false,
        makefile: None,
    };
    let rewritten = rewriter.line(command);
    let mut env = Vec::new();
    if rewriter.has_wrapper || rewritten.is_none() {
        // `-json` and `-v` would also reach `go list` and `go build`; the `test.` forms do not.
        // Node gets nothing: a reporter here would clash with one on its command line, and both
        // of its default formats can be read.
        let junit = rewriter.files.next("pytest.xml");
        env = [
            ("GOFLAGS", "-test.v -test.count=1".to_owned()),
            ("PYTEST_ADDOPTS", format!("--junitxml={junit}")),
        ]
        .map(|(name, value)| Setting { name: name.to_owned(), value })
        .into();
    }
    Invocation {
        command: rewritten.unwrap_or_else(|| command.to_owned()),
        env,
        file: rewriter.makefile,
    }
}

struct Rewriter<'a> {
    scripts: &'a Scripts,
    files: ReportFiles<'a>,
    /// The scripts being rewritten, since one may call itself.
    expanding: Vec<String>,
    /// After a `cd`, `scripts` may belong to another package.
    has_moved: bool,
    /// Whether something that could start a runner was out of sight.
    has_wrapper: bool,
    makefile: Option<(Utf8PathBuf, String)>,
}

impl Rewriter<'_> {
    /// The rewritten line, or `None` if it has no known runner.
    fn line(&mut self, line: &str) -> Option<String> {
        let commands = shell::parse(line)?;
        let runners: Vec<Option<String>> =
            commands.iter().map(|command| self.command(Call::new(line, command)?)).collect();
        runners.iter().flatten().next()?;
        let mut edits = Edits::default();
        let mut first = 0;
        while first < commands.len() {
            let chain = first..first + chain_length(&commands, &runners, first);
            let texts: Vec<&str> =
                runners[chain.clone()].iter().flatten().map(|it| &**it).collect();
            let span = commands[first].span.start..commands[chain.end - 1].span.end;
            match texts[..] {
                [] => {}
                [only] => edits.replace(span, only),
                // One runner's failure must not keep the next from running.
                _ => {
                    let each: String =
                        texts.iter().flat_map(|text| [text, " || forge_status=$?; "]).collect();
                    edits.replace(span, format!("( forge_status=0; {each}exit $forge_status )"));
                }
            }
            first = chain.end;
        }
        Some(edits.apply(line, 0..line.len()))
    }

    fn command(&mut self, mut call: Call) -> Option<String> {
        let is_runner = match call.program() {
            "npm" | "pnpm" | "yarn" => self.package_script(&mut call),
            "make" | "gmake" => self.make(&mut call),
            _ => runners::instrument(&mut call, &mut self.files),
        };
        if is_runner {
            return Some(call.render());
        }
        self.has_moved |= matches!(call.program(), "cd" | "pushd");
        self.has_wrapper |= call.path().contains('/')
            || regex!(
                r"^(?:g?make|just|task|mage|tox|nox|gotestsum|(?:ba|da|z)?sh|.*\.(?:sh|py))$"
            )
            .is_match(call.program());
        None
    }

    /// Has `make` read a copy of the Makefile, if a recipe there starts a known runner.
    fn make(&mut self, call: &mut Call) -> bool {
        let text = &self.scripts.makefile;
        let elsewhere = regex!("^(?:-[Cf]|--(?:directory|file|makefile))");
        // A Makefile that looks for files beside itself must stay where it is.
        if self.has_moved
            || call.args().any(|arg| elsewhere.is_match(arg))
            || text.contains("MAKEFILE_LIST")
            || self.expanding.iter().any(|outer| outer == "Makefile")
        {
            return false;
        }
        if self.makefile.is_none() {
            self.expanding.push("Makefile".into());
            let (mut copy, mut continues) = (String::new(), false);
            for line in text.lines() {
                let is_whole =
                    !std::mem::replace(&mut continues, line.ends_with('\\')) && !continues;
                let rewritten =
                    (is_whole && line.starts_with('\t')).then(|| self.recipe_line(line));
                copy.extend([rewritten.flatten().as_deref().unwrap_or(line), "\n"]);
            }
            self.expanding.pop();
            let is_changed = !copy.lines().eq(text.lines());
            self.makefile = is_changed.then(|| (self.files.folder.join("Makefile"), copy));
        }
        let Some((file, _)) = &self.makefile else { return false };
        call.prepend(&format!("-f {}", quote(file.as_str())));
        // Other recipes may hold runners that were not recognised.
        self.has_wrapper = true;
        true
    }

    fn recipe_line(&mut self, line: &str) -> Option<String> {
        let (marks, command) = makefile::split_marks(line);
        let plain = makefile::substitute(&self.scripts.makefile, command);
        let rewritten = self.line(&plain);
        // Each line has a shell of its own.
        self.has_moved = false;
        let rewritten = rewritten?;
        let dollars = |text: &str| text.matches('$').count();
        // Variables stay where they can, since the person may set them otherwise.
        let command = match rewritten.strip_prefix(&plain) {
            Some(added) if !added.contains('$') => format!("{command}{added}"),
            _ if dollars(&plain) == 0 => rewritten.replace('$', "$$"),
            _ if dollars(&plain) == dollars(&rewritten) => rewritten,
            _ => return None,
        };
        Some(format!("{marks}{command}"))
    }

    /// Edits `npm test` and the like if the script starts a known runner, and says whether it does.
    fn package_script(&mut self, call: &mut Call) -> bool {
        let manager = call.program();
        let args: Vec<&str> = call.args().collect();
        let is_quiet = |arg: &str| matches!(arg, "-s" | "--silent" | "--if-present");
        let mut words = args.iter().enumerate().filter(|(_, arg)| !is_quiet(arg));
        let script = words.find(|(_, arg)| !matches!(**arg, "run" | "run-script"));
        let Some((at, name)) = script else { return false };
        let name = if manager == "npm" && *name == "t" { "test" } else { name };
        let Some(script) = self.scripts.package.get(name).filter(|_| !self.has_moved) else {
            // pnpm and yarn run a package's binary when no script has that name.
            call.descend(at);
            let is_binary = manager != "npm" && runners::instrument(call, &mut self.files);
            self.has_wrapper |= !is_binary && name.contains("test");
            return is_binary;
        };
        let own = args.iter().take_while(|arg| **arg != "--").count();
        let elsewhere = regex!("^(?:-w|-C|--workspace|--prefix)");
        if (manager == "npm" && args[..own].iter().any(|arg| elsewhere.is_match(arg)))
            || self.expanding.iter().any(|outer| outer == name)
        {
            return false;
        }
        // npm keeps the options before `--` for itself, and pnpm passes on even the `--`.
        let is_passed = |index: usize| match manager {
            "npm" => index > own || !args[index].starts_with('-'),
            "yarn" => index != own || own > at + 1,
            _ => true,
        };
        let passed = call.source_of(|index| index > at && is_passed(index));
        let original = format!("{script}{passed}");
        self.expanding.push(name.to_owned());
        let rewritten = self.line(&original);
        self.expanding.pop();
        // A script's `cd` ends with it.
        self.has_moved = false;
        let Some(rewritten) = rewritten else { return false };

        // Flags for the script's last command go as arguments. Any other change needs the manager
        // to run our text in place of the script, between the script's own hooks.
        let added = rewritten.strip_prefix(&original);
        match added.filter(|added| added.is_empty() || added.starts_with(' ')) {
            Some("") => {}
            Some(added) if manager == "npm" && own == args.len() => {
                call.extend(&format!(" --{added}"))
            }
            Some(added) => {
                // `pnpm test` rejects options that `pnpm run test` passes on.
                if manager == "pnpm" && !args[..at].iter().any(|arg| arg.starts_with("run")) {
                    call.prepend("run");
                }
                call.extend(added);
            }
            None => {
                let hook = |when| {
                    let hook = format!("{when}{name}");
                    self.scripts
                        .package
                        .contains_key(&hook)
                        .then(|| format!("{manager} run {}", quote(&hook)))
                };
                let body = match (hook("pre"), hook("post")) {
                    (None, None) => rewritten,
                    (pre, post) => {
                        let steps = [pre, Some(format!("sh -c {}", quote(&rewritten))), post];
                        steps.into_iter().flatten().collect::<Vec<_>>().join(" && ")
                    }
                };
                let exec = match manager {
                    "npm" => "exec -c",
                    "pnpm" => "exec sh -c",
                    _ => "exec -- sh -c",
                };
                call.remove_where(|_, _| true);
                call.extend(&format!(" {exec} {}", quote(&body)));
            }
        }
        true
    }
}

/// How many commands from `first` on are runners joined by `&&`, and can be regrouped without
/// changing what the operators around them mean. At least one.
fn chain_length(commands: &[Command], runners: &[Option<String>], first: usize) -> usize {
    let is_link = |at: usize| {
        runners.get(at).is_some_and(Option::is_some)
            && commands[at].then != "|"
            && !commands[at].words.first().is_some_and(|word| is_keyword(&word.text))
    };
    if !is_link(first) || (first > 0 && commands[first - 1].then.starts_with('|')) {
        return 1;
    }
    1 + (first..commands.len())
        .take_while(|&at| commands[at].then == "&&" && is_link(at + 1))
        .count()
}
