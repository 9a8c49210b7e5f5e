//! Reads as much of a Makefile as tells which commands a target runs.

/// The commands that `make TARGET` comes to, one a line, with its prerequisites as calls to `make`.
pub(crate) fn recipe(makefile: &str, target: &str) -> Option<String> {
    let joined = makefile.replace("\r\n", "\n").replace("\\\n", " ");
    let mut lines = joined.lines().skip_while(|line| {
        line.starts_with('\t')
            || line.split_once(':').is_none_or(|(names, rest)| {
                rest.starts_with('=') || names.split_whitespace().all(|name| name != target)
            })
    });
    let needs = lines.next()?.split([':', '#']).nth(1)?.split_whitespace();
    let mut ignored = joined.lines().filter_map(|line| line.strip_prefix(".IGNORE:"));
    let ignores_all = ignored.any(|names| {
        names.trim().is_empty() || names.split_whitespace().any(|name| name == target)
    });
    let step = |line: &str| {
        let (marks, command) = split_marks(line);
        let command = substitute(&joined, command);
        if ignores_all || marks.contains('-') { command + " || true" } else { command }
    };
    let own = lines.take_while(|line| line.starts_with(['\t', '#']) || line.is_empty());
    let steps = own.filter(|line| line.starts_with('\t')).map(step);
    Some(needs.map(|need| format!("make {need}")).chain(steps).collect::<Vec<_>>().join("\n"))
}

/// A recipe's line as what speaks to `make`, such as `@` and `-`, and the command.
pub(crate) fn split_marks(line: &str) -> (&str, &str) {
    line.split_at(line.len() - line.trim_start_matches(['\t', ' ', '@', '-', '+']).len())
}

/// A command with the values of those variables that the Makefile sets once, to plain text.
pub(crate) fn substitute(makefile: &str, command: &str) -> String {
    let settings = || {
        let lines = makefile.lines().filter(|line| !line.starts_with('\t'));
        lines.filter_map(|line| {
            let (name, value) = line.split('#').next()?.split_once('=')?;
            Some((name.trim_end_matches([' ', '\t', ':', '?', '+']), value.trim()))
        })
    };
    let plain = settings().filter(|(name, value)| {
        command.contains(name)
            && !value.contains('$')
            && settings().filter(|(other, _)| other == name).count() == 1
    });
    plain.fold(command.to_owned(), |command, (name, value)| {
        command.replace(&format!("$({name})"), value).replace(&format!("${{{name}}}"), value)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_recipe_is_read_with_its_variables_and_what_it_ignores() {
        let makefile = "PY ?= python3 # any\nlint := x\n\ncheck lint: deps\n\t@$(PY) -m a \\\n-q\n\t-b $(X)\n\nother:\n\tc\n";
        insta::assert_snapshot!(recipe(makefile, "lint").unwrap(), @"
        make deps
        python3 -m a  -q
        b $(X) || true
        ");
        assert_eq!(recipe(&format!("{makefile}.IGNORE:\n"), "other").unwrap(), "c || true");
    }
}
