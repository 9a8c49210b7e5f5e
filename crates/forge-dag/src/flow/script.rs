//! A `run:` line. Values reach the shell only in environment variables, so it never parses one.

use std::collections::BTreeMap;

use serde_json::Value;

use super::fields::Checked;
use super::job::Command;
use super::path::{Path, Scope};
use super::problem::Problem;
use super::quoting::{Context, Quoting};
use super::template::{Piece, Template};

/// Linux starts no program that has a variable of over 128 KiB.
const MAX_VALUE_BYTES: usize = 120_000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Script {
    line: String,
    /// Each variable that the line reads.
    values: Vec<(String, Path)>,
}

impl Script {
    /// Rewrites each reference as an expansion that yields its value whole, within the quotes around it.
    pub(super) fn parse(text: &str) -> Checked<Self> {
        let mut script = Self { line: String::new(), values: Vec::new() };
        let (mut quoting, mut problems) = (Quoting::default(), Vec::new());
        for piece in Template::parse(text)?.0 {
            let path = match piece {
                Piece::Text(text) => {
                    quoting.read(&text);
                    script.line.push_str(&text);
                    continue;
                }
                Piece::Reference(path) => path,
            };
            let name = format!("FLOW_VALUE_{}", script.values.len() + 1);
            match quoting.place_value() {
                Context::Bare => script.line.push_str(&format!("\"${{{name}}}\"")),
                Context::Expanding => script.line.push_str(&format!("${{{name}}}")),
                Context::SingleQuoted => script.line.push_str(&format!("'\"${{{name}}}\"'")),
                Context::Comment => continue,
                Context::Unsafe { place, instead } => problems.push(
                    Problem::new(format!(
                        "`{{{{{}}}}}` cannot be passed as data {place}",
                        path.text
                    ))
                    .quoting(&path.text)
                    .hint(instead),
                ),
            }
            script.values.push((name, path));
        }
        if problems.is_empty() { Ok(script) } else { Err(problems) }
    }

    pub(super) fn references(&self) -> impl Iterator<Item = &Path> {
        self.values.iter().map(|(_, path)| path)
    }

    /// Text is passed as it is, null as nothing, and the rest as JSON.
    pub(super) fn render(&self, scope: &Scope<'_>) -> Result<Command, String> {
        let mut env = BTreeMap::new();
        for (name, path) in &self.values {
            let text = match scope.get(path)? {
                Value::String(text) => text.clone(),
                Value::Null => String::new(),
                other => other.to_string(),
            };
            if text.len() > MAX_VALUE_BYTES || text.contains('\0') {
                return Err(format!(
                    "`{}` cannot be passed to a command: it has a NUL or over {MAX_VALUE_BYTES} bytes",
                    path.text
                ));
            }
            env.insert(name.clone(), text);
        }
        Ok(Command { line: self.line.clone(), env })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn render(line: &str, value: &str) -> Result<Command, String> {
        Script::parse(line).unwrap().render(&Scope([("v", &value.into())].into()))
    }

    #[cfg(unix)]
    #[expect(clippy::disallowed_types, reason = "only a real shell can say what it parses")]
    fn printed(line: &str, value: &str) -> String {
        let Command { line, env } = render(line, value).unwrap();
        let output = std::process::Command::new("/bin/sh").args(["-c", &line]).envs(env).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    }

    /// Each prints the value between angle brackets.
    #[cfg(unix)]
    const LINES: &[&str] = &[
        "printf '<%s>' {{v}}",
        r#"printf %s "<{{v}}>""#,
        "printf %s '<{{v}}>'",
        r#"printf %s \<{{v}}\> # it's {{v}}"#,
        r#"x="it's" y='"' z=\' w=a#b; printf '<%s>' {{v}}"#,
        r#"printf %s "$(printf %s '<{{v}}>')""#,
        r#"printf %s "$( (true); printf '<%s>' {{v}})""#,
        r#"printf %s "$(true)$((1 << 0 > 1 ? 0 : 0))<{{v}}>" | tail -c +2"#,
        r#"printf %s "$(case a in (b) ;; a) printf '<%s>' {{v}};; esac)""#,
        r#"printf %s "${UNSET:-}`true`<{{v}}>""#,
        "printf %s \"$(cat <<END\n<{{v}}>\nEND\n)\"",
        ": <<-'A' <<B\n\tit's\n\tA\n\"\nB\nprintf '<%s>' {{v}}",
        r#"sh -c 'printf "<%s>" "$1"' sh {{v}}"#,
        "eval true; v={{v}}\nprintf '<%s>' \"$v\"",
    ];

    #[cfg(unix)]
    proptest! {
        #![proptest_config(ProptestConfig { cases: 24, ..crate::seeded() })]

        #[test]
        fn the_shell_sees_a_value_as_data_in_any_quoting(
            value in r#"(\$\(echo x\)|`echo x`|\$HOME|\{\{v\}\}|\nEND\n|['"\\ *;|&#\n é)]){0,12}"#
        ) {
            for line in LINES {
                prop_assert_eq!(printed(line, &value), format!("<{value}>"), "{}", line);
            }
        }
    }

    #[test]
    fn places_where_a_value_would_be_code_or_be_lost_are_refused() {
        for line in [
            "eval echo {{v}}",
            r#"eval "$(echo {{v}})""#,
            "X=1 sudo /bin/bash -lc 'echo {{v}}'",
            "sh <<END\necho {{v}}\nEND",
            "trap 'rm {{v}}' EXIT",
            "echo $(( {{v}} + 1 ))",
            "(( {{v}} ))",
            "if [[ 1 && {{v}} -eq 1 ]]; then :; fi",
            "echo `echo {{v}}`",
            "echo ${X:-{{v}}}",
            "echo ${{v}}",
            "echo $'{{v}}'",
            "cat <<'END'\n{{v}}\nEND",
            "cat <<{{v}}",
        ] {
            let problems = Script::parse(line).expect_err(line);
            assert!(problems[0].message.starts_with("`{{v}}` cannot be passed as data"), "{line}");
        }
    }

    #[test]
    fn a_value_that_no_variable_can_hold_fails_the_node() {
        assert!(render("echo {{v}}", "a\0b").is_err());
        assert!(render("echo {{v}}", &"a".repeat(MAX_VALUE_BYTES + 1)).is_err());
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_line_changes_with_its_value(line in r#"(\{\{v\}\}|<<|case |esac|[$(){}'"`\\#\n é-]){0,24}"#) {
            if Script::parse(&line).is_ok_and(|it| it.references().all(|path| path.text == "v")) {
                prop_assert_eq!(render(&line, "a").unwrap().line, render(&line, "'$(").unwrap().line);
            }
        }
    }
}
