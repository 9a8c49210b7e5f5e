//! Drives the real Claude Code, headless or in a terminal.

use std::io::{Read, Write};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use pty_process::blocking::{Command, Pty};
use serde_json::{Value, json};

use crate::{Model, Ran, Request, Sandbox, ToolResult, Turn, program, tools};

const KEY: &str = "sk-made-up-for-the-scripted-model";
/// Every tool that the tests use is allowed, so that only Forge can stop a call.
const PERMISSIONS: [&str; 4] = [
    "--permission-mode",
    "acceptEdits",
    "--allowedTools",
    "Bash,Read,Write,Edit,NotebookEdit,Grep,Glob,Agent",
];

/// A headless run of the client.
#[derive(Debug)]
pub struct Conversation {
    /// The client's final result.
    pub result: Value,
    /// What the model was asked.
    pub requests: Vec<Request>,
}

/// The client in a pseudo-terminal, where what is typed counts as a person's.
pub struct Terminal {
    pty: Arc<Pty>,
    child: std::process::Child,
    output: mpsc::Receiver<Vec<u8>>,
    unread: Vec<u8>,
}

impl Sandbox {
    /// Installs the plugin into this home.
    pub fn with_plugin(self) -> Self {
        self.forge(&["install"]).exits(0);
        self
    }

    /// What points a client at a scripted model.
    pub fn model_environment(model: &Model) -> [(&'static str, String); 3] {
        [
            ("ANTHROPIC_API_KEY", KEY.into()),
            ("ANTHROPIC_BASE_URL", model.url()),
            ("CLAUDE_CODE_MAX_RETRIES", "0".into()),
        ]
    }

    /// One of Forge's programs, whose dispatches go to a scripted model.
    pub fn against(&self, model: &Model, name: &str) -> std::process::Command {
        let mut command = self.command(program(name));
        command.envs(Self::model_environment(model));
        command
    }

    /// Runs `forge` as a person would, with its dispatches going to a scripted model.
    pub fn forge_against(&self, model: &Model, arguments: &[&str]) -> Ran {
        self.against(model, "forge").args(arguments).output().unwrap().into()
    }

    /// The command lines of the live processes that work in the project. Only Linux shows them.
    pub fn processes(&self) -> Vec<String> {
        let all =
            std::fs::read_dir("/proc").into_iter().flatten().flatten().map(|entry| entry.path());
        all.filter(|process| {
            process.join("cwd").read_link().is_ok_and(|cwd| cwd.starts_with(&self.root))
        })
        .filter_map(|process| std::fs::read_to_string(process.join("cmdline")).ok())
        .map(|line| line.replace('\0', " ").trim_end().to_owned())
        .collect()
    }

    /// The IDs of the processes that are the project's Observer. Only Linux shows them.
    pub fn observers(&self) -> Vec<String> {
        let is_observer = |entry: &std::fs::DirEntry| {
            let line = std::fs::read_to_string(entry.path().join("cmdline")).unwrap_or_default();
            line.ends_with(&format!("{}\0watch\0serve\0", self.root))
        };
        let all = std::fs::read_dir("/proc").unwrap().flatten();
        all.filter(is_observer).map(|entry| entry.file_name().into_string().unwrap()).collect()
    }

    /// Sends a prompt, and lets the model take these turns.
    pub fn converse(&self, prompt: &str, turns: Vec<Turn>) -> Conversation {
        self.converse_with(&Model::scripted(turns), prompt, &PERMISSIONS)
    }

    /// The same with any model and options. With no options, every tool is allowed.
    pub fn converse_with(&self, model: &Model, prompt: &str, options: &[&str]) -> Conversation {
        let mut command = self.command(tools().join("bin/claude"));
        command.envs(Self::model_environment(model)).args([
            "-p",
            prompt,
            "--output-format",
            "json",
        ]);
        command.args(if options.is_empty() { &PERMISSIONS } else { options });
        Conversation {
            result: Ran::from(command.output().unwrap()).json(),
            requests: model.requests(),
        }
    }

    /// Starts the client's own interface.
    pub fn terminal(&self, model: &Model) -> Terminal {
        let settings = self.home.join(".claude.json");
        let mut known: Value = if self.has(&settings) {
            serde_json::from_str(&self.read(&settings)).unwrap()
        } else {
            json!({})
        };
        known["hasCompletedOnboarding"] = true.into();
        known["customApiKeyResponses"] = json!({ "approved": [KEY[KEY.len() - 20..]] });
        known["projects"] = json!({ self.root.as_str(): { "hasTrustDialogAccepted": true } });
        self.write(settings, &known.to_string());

        let (pty, pts) = pty_process::blocking::open().unwrap();
        pty.resize(pty_process::Size::new(50, 200)).unwrap();
        let command = Command::new(tools().join("bin/claude"))
            .current_dir(&self.root)
            .env_clear()
            .envs(self.environment());
        let child = command
            .envs(Self::model_environment(model))
            .env("TERM", "xterm")
            .args(PERMISSIONS)
            .spawn(pts)
            .unwrap();
        let (pty, (sender, output)) = (Arc::new(pty), mpsc::channel());
        let screen = pty.clone();
        std::thread::spawn(move || {
            let mut chunk = [0; 4096];
            while let Ok(size @ 1..) = (&*screen).read(&mut chunk) {
                _ = sender.send(chunk[..size].to_vec());
            }
        });
        let mut terminal = Terminal { pty, child, output, unread: Vec::new() };
        terminal.expect("accept edits on");
        terminal
    }
}

impl Conversation {
    /// Everything said to the model.
    pub fn text(&self) -> String {
        self.requests.last().map(Request::text).unwrap_or_default()
    }

    /// The result of each of its tool calls.
    pub fn results(&self) -> Vec<ToolResult> {
        self.requests.last().map(Request::results).unwrap_or_default()
    }
}

impl Terminal {
    /// Types a line, and presses Enter once it shows.
    pub fn enter(&mut self, line: &str) -> &mut Self {
        write!(&*self.pty, "\x1b[200~{line} \x1b[201~").unwrap();
        self.expect(line);
        write!(&*self.pty, "\r").unwrap();
        self
    }

    /// Waits until a text is drawn. Spaces do not count, since the client draws them as cursor moves.
    #[track_caller]
    pub fn expect(&mut self, text: &str) -> &mut Self {
        let invisible = regex::Regex::new(r"\x1b\[[0-9;?<>]*[A-Za-z]|\s").unwrap();
        let wanted = invisible.replace_all(text, "");
        loop {
            let drawn =
                invisible.replace_all(&String::from_utf8_lossy(&self.unread), "").into_owned();
            if let Some((_, rest)) = drawn.split_once(wanted.as_ref()) {
                self.unread = rest.into();
                return self;
            }
            let more = self.output.recv_timeout(Duration::from_secs(60));
            self.unread.extend(more.unwrap_or_else(|_| panic!("no {text:?} in: {drawn}")));
        }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
