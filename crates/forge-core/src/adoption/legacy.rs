//! What the Python plugin leaves in a project that Forge would not read as it stands.

use camino::Utf8PathBuf;

use crate::config::Config;
use crate::pipeline::Stage;
use crate::stored::FormatError;

/// Where a config is kept as it was, if it had to change.
pub const OLD_CONFIG: &str = ".forge/config.yaml.orig";

/// The folders and files that its early versions named otherwise, with their stages.
const FOLDERS: [(&str, u8); 4] =
    [("04-technical-spec", 4), ("08-deployment", 8), ("09-monitoring", 9), ("11-resolution", 11)];
const FILES: [(&str, &str); 4] = [
    ("deployment-plan.md", "deploy-plan.md"),
    ("slo-definition.md", "observability.md"),
    ("resolution-log.md", "hotfixes.md"),
    ("triage-report.md", "triage.md"),
];

/// Where each of the pipeline's files that has an old name belongs. No file takes another's place.
pub fn moves(files: &[Utf8PathBuf]) -> Vec<(Utf8PathBuf, Utf8PathBuf)> {
    let mut moves: Vec<(Utf8PathBuf, Utf8PathBuf)> = Vec::new();
    for file in files {
        let Some((folder, name)) =
            file.as_str().strip_prefix("pipeline/").and_then(|rest| rest.split_once('/'))
        else {
            continue;
        };
        let renamed = FOLDERS
            .iter()
            .find(|(old, _)| *old == folder)
            .and_then(|&(_, stage)| Stage::new(stage));
        let Some(stage) = renamed.or_else(|| Stage::all().find(|stage| stage.name() == folder))
        else {
            continue;
        };
        let target =
            stage.path(FILES.iter().find(|(old, _)| *old == name).map_or(name, |(_, new)| new));
        if !files.contains(&target) && moves.iter().all(|(_, taken)| *taken != target) {
            moves.push((file.clone(), target));
        }
    }
    moves
}

/// A config that Forge reads, and each change that this took.
///
/// The plugin reads YAML 1.1, in which `yes` is true, and passes over a key or a value that it does
/// not know. So those become `true`, and these become comments.
pub fn config(text: &str) -> Result<(String, Vec<String>), FormatError> {
    match Config::read(text) {
        Ok(_) => return Ok((text.to_owned(), Vec::new())),
        Err(error) => {
            _ = crate::yaml::read::<Option<serde_yaml::Mapping>>(text).map_err(|_| error)?
        }
    }
    let lines: Vec<_> = text.trim_start_matches('\u{feff}').lines().collect();
    let mut changes = Vec::new();
    let mended = mend(&lines, "", &mut changes);
    Config::read(&mended).map(|_| (mended, changes))
}

/// Mends each key of a block, which stands under the lines in `above`.
fn mend(mut lines: &[&str], above: &str, changes: &mut Vec<String>) -> String {
    let indent = |line: &str| {
        Some(line.len() - line.trim_start().len())
            .filter(|_| !line.trim().is_empty() && !line.trim().starts_with('#'))
    };
    let mut mended = String::new();
    while let Some((&first, rest)) = lines.split_first() {
        let is_inner = |line: &&&str| {
            indent(first).is_some()
                && (indent(line).is_none()
                    || indent(line) > indent(first)
                    || line.trim().starts_with("- "))
        };
        let (inner, later) = rest.split_at(rest.iter().take_while(is_inner).count());
        let with = |first: &str| {
            std::iter::once(first)
                .chain(inner.iter().copied())
                .flat_map(|line| [line, "\n"])
                .collect::<String>()
        };
        let fault = |block: &str| Config::read(&format!("{above}{block}")).err();
        let (key, value) =
            first.split(" #").next().and_then(|entry| entry.split_once(':')).unwrap_or_default();
        let truth = Some(plain_truths(value))
            .filter(|plain| plain != value)
            .map(|plain| first.replacen(&format!(":{value}"), &format!(":{plain}"), 1));
        mended += &match (fault(&with(first)), truth.filter(|line| fault(&with(line)).is_none())) {
            (None, _) => with(first),
            // A newer format is refused untouched.
            _ if key == "version" => with(first),
            (_, Some(line)) => {
                changes.push(format!(
                    "`{}: {}` is written as true or false",
                    key.trim(),
                    value.trim()
                ));
                with(&line)
            }
            _ if value.trim().is_empty() && fault(&format!("{first}\n")).is_none() => {
                format!("{first}\n{}", mend(inner, &format!("{above}{first}\n"), changes))
            }
            _ => {
                changes.push(format!(
                    "`{}` becomes a comment, since Forge does not take it",
                    first.trim()
                ));
                with(first).lines().map(|line| format!("# {line}\n")).collect()
            }
        };
        lines = later;
    }
    mended
}

/// Respells the booleans of YAML 1.1 in a value, which may be a map on one line.
fn plain_truths(value: &str) -> String {
    let plain = |part: &str| {
        let word = part.trim_end_matches([',', '}']).trim();
        match word.to_lowercase().as_str() {
            "yes" | "on" => part.replacen(word, "true", 1),
            "no" | "off" => part.replacen(word, "false", 1),
            _ => part.to_owned(),
        }
    };
    value.split_inclusive([':', ',', '}']).map(plain).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_forge_would_refuse_is_changed() {
        let old = "# ours\norchestration:\n  flows_enabled: Yes  # why\n  max_parallel: 0\n  max_total: 9\nadopt:\n  max_files: 9\nautopilot: {verify: on}\n";
        let (text, changes) = config(old).unwrap();
        insta::assert_snapshot!(text + &changes.join("\n"), @"
        # ours
        orchestration:
          flows_enabled: true  # why
        #   max_parallel: 0
          max_total: 9
        # adopt:
        #   max_files: 9
        autopilot: {verify: true}
        `flows_enabled: Yes` is written as true or false
        `max_parallel: 0` becomes a comment, since Forge does not take it
        `adopt:` becomes a comment, since Forge does not take it
        `autopilot: {verify: on}` is written as true or false
        ");
        assert_eq!(config("health: {}\r\n"), Ok(("health: {}\r\n".into(), Vec::new())));
        assert!(config("orchestration: [").is_err() && config("version: 2").is_err());
    }

    #[test]
    fn old_names_move_unless_the_new_one_is_taken() {
        let files = [
            "08-deployment/deployment-plan.md",
            "10-feedback/triage-report.md",
            "10-feedback/triage.md",
            "log/a.md",
        ];
        let found = moves(&files.map(|file| format!("pipeline/{file}").into()));
        assert_eq!(
            found,
            [(
                "pipeline/08-deployment/deployment-plan.md".into(),
                "pipeline/08-deploy/deploy-plan.md".into()
            )]
        );
    }
}
