//! The files of the Claude Code plugin, and of the marketplace that holds it.

use camino::Utf8PathBuf;
use forge_core::hook::slash::{Action, Slash};
use forge_core::hook::{GUARDED_TOOLS, OPAQUE_TOOLS};
use serde_json::json;

const DESCRIPTION: &str = "Makes Claude Code prove its work";
/// What a typed command lets the model run without asking. None of them can override a gate.
const GRANTED: [&str; 11] = [
    "status",
    "brief",
    "gate",
    "advance",
    "trace",
    "check",
    "verify",
    "continue",
    "why",
    "note",
    "rules show",
];

/// Each file of the plugin that `install` makes, by its path in the marketplace.
pub fn files() -> Vec<(Utf8PathBuf, String)> {
    let program = format!("${{CLAUDE_PLUGIN_ROOT}}/bin/forge-hook{}", std::env::consts::EXE_SUFFIX);
    marketplace("forge", &program, &[])
}

/// A marketplace whose one plugin lies in `folder`, and runs this program as its hook.
pub fn marketplace(folder: &str, program: &str, arguments: &[&str]) -> Vec<(Utf8PathBuf, String)> {
    let author = json!({ "name": "The Forge contributors" });
    let marketplace = json!({ "name": "forge", "description": DESCRIPTION, "owner": author, "plugins": [{ "name": "forge", "source": format!("./{folder}") }] });
    let manifest = json!({ "name": "forge", "version": env!("CARGO_PKG_VERSION"), "description": DESCRIPTION, "author": author });
    let json = [
        (".claude-plugin/marketplace.json".into(), marketplace),
        (format!("{folder}/.claude-plugin/plugin.json"), manifest),
        (format!("{folder}/hooks/hooks.json"), hooks(program, arguments)),
    ];
    let skills =
        Slash::all().map(|it| (format!("{folder}/skills/{}/SKILL.md", it.name), skill(it)));
    let texts = json.into_iter().map(|(path, value)| (path, format!("{value:#}\n")));
    texts.chain(skills).map(|(path, text)| (path.into(), text)).collect()
}

fn hooks(program: &str, arguments: &[&str]) -> serde_json::Value {
    // With `args` the client starts the program itself, with no shell in between.
    let hook = |seconds: u32| json!({ "type": "command", "command": program, "args": arguments, "timeout": seconds });
    let mut guard = hook(30);
    guard["onFailure"] = "block".into();
    let returned = json!([{ "matcher": format!("^({OPAQUE_TOOLS}|Skill)$"), "hooks": [hook(30)] }]);
    json!({ "hooks": {
        "SessionStart": [{ "hooks": [hook(30)] }],
        "SubagentStart": [{ "hooks": [hook(30)] }],
        "UserPromptSubmit": [{ "hooks": [hook(30)] }],
        "UserPromptExpansion": [{ "matcher": "^forge:", "hooks": [hook(120)] }],
        "PreToolUse": [{ "matcher": GUARDED_TOOLS.join("|"), "hooks": [guard] }, { "matcher": "^mcp__", "hooks": [hook(30)] }],
        "PostToolUse": returned,
        "PostToolUseFailure": returned,
        "Stop": [{ "hooks": [hook(60)] }],
    } })
}

/// A skill is hidden from the model, so it costs nothing until it is typed. The hook does its work.
fn skill(slash: Slash) -> String {
    let (body, granted) = match slash.action {
        Action::Work(_) | Action::Resume | Action::Delegate => {
            (include_str!("../plugin/work.md"), &GRANTED[..])
        }
        _ => (include_str!("../plugin/report.md"), &[][..]),
    };
    let rules = granted.iter().flat_map(|command| {
        ["forge", "${CLAUDE_PLUGIN_ROOT}/bin/forge"]
            .map(|forge| format!("Bash({forge} {command} *)"))
    });
    let front = json!({
        "name": slash.name,
        "description": slash.description,
        "argument-hint": slash.arguments,
        "disable-model-invocation": true,
        "allowed-tools": rules.collect::<Vec<_>>(),
    });
    format!("---\n{}---\n{body}", forge_core::yaml::write(&front))
}
