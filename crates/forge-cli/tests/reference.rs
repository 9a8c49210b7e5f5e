//! The command reference is the program's own help. `UPDATE_DOCS=1` rewrites it.

use std::process::Command;

fn help(command: &[&str]) -> String {
    let output = Command::new(env!("CARGO_BIN_EXE_forge"))
        .env_clear()
        .args(command)
        .arg("-h")
        .output()
        .unwrap();
    String::from_utf8(output.stdout)
        .unwrap()
        .lines()
        .map(|line| format!("{}\n", line.trim_end()))
        .collect()
}

fn section(command: &[&str]) -> String {
    let help = help(command);
    let listed = help
        .split("Commands:\n")
        .nth(1)
        .unwrap_or_default()
        .lines()
        .take_while(|line| !line.is_empty());
    let names = listed
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next());
    let children: String = names
        .filter(|name| *name != "help")
        .map(|name| section(&[command, &[name]].concat()))
        .collect();
    let is_global = |line: &&str| {
        !command.is_empty()
            && ["-C <DIR>", "--json", "-h, --help"].iter().any(|flag| line.trim().starts_with(flag))
    };
    let own = help.lines().filter(|line| !is_global(line)).collect::<Vec<_>>().join("\n");
    format!(
        "\n## {}\n\n```text\n{}\n```\n{children}",
        [&["forge"], command].concat().join(" "),
        own.trim_end().trim_end_matches("Options:").trim_end()
    )
}

#[test]
fn the_reference_is_up_to_date() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/commands.md");
    let text = format!(
        "# Commands\n\nGenerated from the program's help. Every command takes `-C DIR` and `--json`.\n{}",
        section(&[])
    );
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(file, &text).unwrap();
    }
    assert!(
        std::fs::read_to_string(file).unwrap() == text,
        "run `UPDATE_DOCS=1 cargo test -p forge-cli`"
    );
}
