//! A scratch home with a project in it, and the commands that run there.

use std::fs;
use std::io::Write;
use std::process::{Command, Output, Stdio};

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;

/// The root of Forge's own source.
pub fn workspace() -> &'static Utf8Path {
    Utf8Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

/// Where `scripts/tools` installs Claude Code and the test runners.
pub fn tools() -> Utf8PathBuf {
    let tools = workspace().join("target/tools");
    assert!(
        tools.join("bin/claude").exists(),
        "Claude Code is not installed for the tests: run scripts/test"
    );
    tools
}

/// One of Forge's programs, built with the running test or benchmark.
pub fn program(name: &str) -> Utf8PathBuf {
    let running = Utf8PathBuf::try_from(std::env::current_exe().unwrap()).unwrap();
    let program = running.ancestors().nth(2).unwrap().join(name);
    assert!(program.exists(), "{program} is not built: run scripts/test");
    program
}

/// A scratch home and a git repository, removed when this is dropped. Both paths hold a space.
pub struct Sandbox {
    /// The home folder.
    pub home: Utf8PathBuf,
    /// The project's root.
    pub root: Utf8PathBuf,
    /// The folders on PATH, in order.
    pub path: Vec<Utf8PathBuf>,
    _scratch: tempfile::TempDir,
}

/// What a command did.
#[derive(Debug)]
pub struct Ran {
    /// Its exit status, or `None` after a signal.
    pub code: Option<i32>,
    /// What it printed.
    pub stdout: String,
    /// What it narrated.
    pub stderr: String,
}

impl Sandbox {
    /// An empty repository.
    pub fn empty() -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let base = Utf8PathBuf::try_from(scratch.path().canonicalize().unwrap()).unwrap();
        let own = [
            program("forge").parent().unwrap().to_owned(),
            tools().join("bin"),
            tools().join("venv/bin"),
            tools().join("node_modules/.bin"),
        ];
        let inherited = std::env::var("PATH").unwrap();
        let path = own.into_iter().chain(inherited.split(':').map(Utf8PathBuf::from)).collect();
        let sandbox = Self {
            home: base.join("the home"),
            root: base.join("the project"),
            path,
            _scratch: scratch,
        };
        fs::create_dir(&sandbox.root).unwrap();
        sandbox.write(
            sandbox.home.join(".gitconfig"),
            "[user]\nname = tester\nemail = tester@example.com\n[init]\ndefaultBranch = main\n",
        );
        sandbox.sh("git init --quiet");
        sandbox
    }

    /// A repository after `forge init`.
    pub fn initialised() -> Self {
        let sandbox = Self::empty();
        sandbox.forge(&["init"]).exits(0);
        sandbox
    }

    /// A repository whose one commit is the released example.
    pub fn example() -> Self {
        let sandbox = Self::empty();
        for file in Self::example_files() {
            sandbox.write(&file, &Self::example_text(&file));
        }
        sandbox.commit();
        sandbox
    }

    /// The example's files.
    pub fn example_files() -> Vec<String> {
        let mut list = Command::new("git");
        list.args(["ls-files", "--cached", "--others", "--exclude-standard"])
            .current_dir(workspace().join("examples/wordfreq"));
        Ran::from(list.output().unwrap()).exits(0).stdout.lines().map(str::to_owned).collect()
    }

    /// The text of one of them.
    pub fn example_text(file: &str) -> String {
        fs::read_to_string(workspace().join("examples/wordfreq").join(file)).unwrap()
    }

    /// A command in the project, with nothing of this machine's environment but its toolchains.
    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.root).env_clear().envs(self.environment()).stdin(Stdio::null());
        command
    }

    pub(crate) fn environment(&self) -> Vec<(&'static str, String)> {
        let real = |name: &str, folder: &str| {
            std::env::var(name)
                .unwrap_or_else(|_| format!("{}/{folder}", std::env::var("HOME").unwrap()))
        };
        vec![
            ("PATH", self.path.iter().map(|folder| folder.as_str()).collect::<Vec<_>>().join(":")),
            ("HOME", self.home.to_string()),
            ("CARGO_HOME", real("CARGO_HOME", ".cargo")),
            ("RUSTUP_HOME", real("RUSTUP_HOME", ".rustup")),
            ("GOCACHE", tools().join("go-cache").into_string()),
            ("FORGE_CLAUDE", tools().join("bin/claude").into_string()),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1".into()),
            ("DISABLE_AUTOUPDATER", "1".into()),
        ]
    }

    /// Runs `forge` as a person would.
    pub fn forge(&self, arguments: &[&str]) -> Ran {
        self.command(program("forge")).args(arguments).output().unwrap().into()
    }

    /// Runs a shell command that must succeed.
    #[track_caller]
    pub fn sh(&self, line: &str) -> Ran {
        Ran::from(self.command("sh").args(["-c", line]).output().unwrap()).exits(0)
    }

    /// Commits everything.
    pub fn commit(&self) {
        self.sh("git add --all && git commit --quiet --allow-empty --message work");
    }

    /// Gives the hook a payload, as the client would in an attended conversation, and gives its reply.
    pub fn hook(&self, mut payload: Value) -> Value {
        let fields = payload.as_object_mut().unwrap();
        fields.entry("cwd").or_insert(self.root.as_str().into());
        fields.entry("session_id").or_insert("one".into());
        let mut command = self.command(program("forge-hook"));
        command
            .env("CLAUDE_PROJECT_DIR", &self.root)
            .env("CLAUDECODE", "1")
            .env("CLAUDE_CODE_SESSION_ATTENDED", "1");
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        // The pipe stays open, as the client's sometimes does.
        let mut input = child.stdin.take().unwrap();
        input.write_all(payload.to_string().as_bytes()).unwrap();
        let ran = Ran::from(child.wait_with_output().unwrap()).exits(0);
        if ran.stdout.is_empty() { Value::Null } else { ran.json() }
    }

    /// Writes a file, given from the root or in full.
    pub fn write(&self, file: impl AsRef<Utf8Path>, text: &str) -> &Self {
        let path = self.root.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
        self
    }

    /// Reads a file.
    pub fn read(&self, file: impl AsRef<Utf8Path>) -> String {
        fs::read_to_string(self.root.join(file)).unwrap()
    }

    /// Replaces the first occurrence of a text that must be there.
    #[track_caller]
    pub fn edit(&self, file: &str, old: &str, new: &str) -> &Self {
        let text = self.read(file);
        assert!(text.contains(old), "{file} has no {old:?}");
        self.write(file, &text.replacen(old, new, 1))
    }

    /// Whether a file exists.
    pub fn has(&self, file: impl AsRef<Utf8Path>) -> bool {
        self.root.join(file).exists()
    }

    /// The stage that `forge status` gives.
    pub fn stage(&self) -> u64 {
        self.forge(&["status", "--json"]).exits(0).json()["stage"].as_u64().unwrap()
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Ran {
    /// Asserts its exit status.
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that it printed a text on either stream.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.mentions(text), "no {text:?} in:\n{}{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that it did not.
    #[track_caller]
    pub fn omits(self, text: &str) -> Self {
        assert!(!self.mentions(text), "{text:?} in:\n{}{}", self.stdout, self.stderr);
        self
    }

    fn mentions(&self, text: &str) -> bool {
        self.stdout.contains(text) || self.stderr.contains(text)
    }

    /// Its stdout, as JSON.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}: {}{}", self.stdout, self.stderr))
    }
}
