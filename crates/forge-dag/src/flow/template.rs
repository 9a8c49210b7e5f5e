//! Text with `{{references}}`. It is split once, when the flow is read, so no value is ever expanded.

use serde_json::Value;

use super::fields::Checked;
use super::path::{Path, Scope};
use super::problem::Problem;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Template(pub Vec<Piece>);

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Piece {
    Text(String),
    Reference(Path),
}

impl Template {
    pub(super) fn literal(text: String) -> Self {
        Self(vec![Piece::Text(text)])
    }

    /// Braces that hold no name, as in `{{"a": 1}}` or `{{.State}}`, are text, and so is `\{{`.
    pub(super) fn parse(mut rest: &str) -> Checked<Self> {
        let (mut pieces, mut problems, mut text) = (Vec::new(), Vec::new(), String::new());
        while let Some(at) = rest.find("{{") {
            let (before, inside) = (&rest[..at], &rest[at + 2..]);
            let is_named =
                inside.trim_start().starts_with(|c: char| c.is_alphanumeric() || c == '_');
            if let Some(before) = before.strip_suffix('\\') {
                text.extend([before, "{{"]);
                rest = inside;
            } else if !is_named {
                text.push_str(&rest[..=at]);
                rest = &rest[at + 1..];
            } else if let Some((path, after)) = inside.split_once("}}") {
                pieces.push(Piece::Text(std::mem::take(&mut text) + before));
                match Path::parse(path) {
                    Ok(path) => pieces.push(Piece::Reference(path)),
                    Err(mut problem) => {
                        problem.hint =
                            problem.hint.map(|hint| hint + r"; for braces as text, write `\{{`");
                        problems.push(problem);
                    }
                }
                rest = after;
            } else {
                let start = rest[at..].lines().next().unwrap_or_default();
                let problem = Problem::new("a `{{` is never closed").quoting(start);
                problems.push(problem.hint(r"add `}}`, or write `\{{` for braces as text"));
                break;
            }
        }
        pieces.push(Piece::Text(text + rest));
        if problems.is_empty() { Ok(Self(pieces)) } else { Err(problems) }
    }

    pub(super) fn references(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().filter_map(|piece| match piece {
            Piece::Reference(path) => Some(path),
            Piece::Text(_) => None,
        })
    }

    /// Whether its own words, not the values put into it, ask for JSON.
    pub(super) fn mentions_json(&self) -> bool {
        let mentions = |text: &str| text.to_ascii_lowercase().contains("json");
        self.0.iter().any(|piece| matches!(piece, Piece::Text(text) if mentions(text)))
    }

    pub(super) fn render(&self, scope: &Scope<'_>) -> Result<String, String> {
        let render = |piece: &Piece| match piece {
            Piece::Text(text) => Ok(text.clone()),
            Piece::Reference(path) => scope.get(path).map(as_data),
        };
        self.0.iter().map(render).collect()
    }
}

/// A value as a prompt shows it: JSON, or fenced if it is text of several lines.
pub(super) fn as_data(value: &Value) -> String {
    match value {
        Value::String(text) if text.contains('\n') => format!("\n{}\n", fenced(text)),
        _ => value.to_string(),
    }
}

/// Text between fences that nothing in it can close.
pub(super) fn fenced(text: &str) -> String {
    let longest = text.split(|char| char != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}\n{}\n{fence}", text.strip_suffix('\n').unwrap_or(text))
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;
    use serde_json::json;

    use super::*;

    fn check(template: &str, value: Value) -> String {
        let scope = Scope([("a-b", &value)].into());
        match Template::parse(template) {
            Ok(template) => template.render(&scope).unwrap_or_else(|error| error),
            Err(problems) => problems.into_iter().map(Problem::in_full).collect(),
        }
    }

    #[test]
    fn values_are_json_and_are_not_expanded() {
        let value = json!({"list": [{"id": "{{a-b}} \"x\""}], "ok": true});
        assert_snapshot!(check("{{ a-b.list[0].id }} {{{a-b.ok}}}", value), @r#""{{a-b}} \"x\"" {true}"#);
    }

    #[test]
    fn long_text_cannot_close_its_fence() {
        assert_eq!(check("A{{a-b}}B", json!("x\n```\ny\n")), "A\n````\nx\n```\ny\n````\nB");
    }

    #[test]
    fn other_braces_are_text() {
        assert_snapshot!(check(r#"{{"a": 1}} {{.State}} \{{a-b}} {{}}"#, json!(1)), @r#"{{"a": 1}} {{.State}} {{a-b}} {{}}"#);
    }

    #[test]
    fn mistakes_are_named() {
        assert_snapshot!(check("{{a-b | upper}}", json!(1)), @r"`a-b | upper` is not a reference; a reference looks like `node.field[0]`; for braces as text, write `\{{`");
        assert_snapshot!(check("{{a-b}", json!(1)), @r"a `{{` is never closed; add `}}`, or write `\{{` for braces as text");
        assert_snapshot!(check("{{a-b.nmae}}", json!({"name": 1})), @"`a-b.nmae` has no value: there is no field `nmae`; did you mean `name`?");
        assert_snapshot!(check("{{a-b[1]}}", json!([0])), @"`a-b[1]` has no value: the list's length is 1");
        assert_snapshot!(check("{{a-b.x}}", json!("x")), @"`a-b.x` has no value: text has no fields");
    }
}
