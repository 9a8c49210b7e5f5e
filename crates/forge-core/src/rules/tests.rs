//! Rules from their text to what they say and refuse.

use proptest::prelude::*;

use super::*;
use crate::guard::Objection;
use crate::shell;

fn own(name: &str, front: &str) -> Rule {
    Rule::read(
        format!(".forge/rules/{name}.md").as_str().into(),
        &format!("---\n{front}\n---\nBecause {name}.\n"),
    )
}

fn rules(front: &str) -> Rules {
    Rules::new(vec![own("a", front)])
}

/// What was understood of each text, or its problems.
fn check(file: &str, texts: &[&str]) -> String {
    let show = |text: &&str| {
        let rule = Rule::read(file.into(), text);
        let mut parts = vec![rule.scope.to_string()];
        parts.extend(rule.globs.patterns().iter().map(|glob| format!("<{glob}>")));
        parts.extend(rule.stages.iter().map(|stage| format!("stage {stage}")));
        parts.push(format!("{:?}", rule.summary()));
        parts.extend(rule.blocked());
        parts.extend(rule.is_broken_guard().then(|| "ASKS".into()));
        parts
            .extend(rule.problems.iter().map(|it| format!("\n  line {}: {}", it.line, it.message)));
        parts.join(" ").replace(" \n", "\n") + "\n"
    };
    texts.iter().map(show).collect()
}

#[test]
fn cursors_rules_are_read_as_people_write_them() {
    insta::assert_snapshot!(check(".cursor/rules/web/a.mdc", &[
        "---\ndescription:\nglobs: *.rs, src/**\nalwaysApply: false\n---\n# Rust\n",
        "\u{feff}---\r\ndescription: Style: short\r\nglobs: [\"*.md\", '*.{ts,tsx}']\r\n---\r\nText\r\n",
        "\n--- \ndescription: >\n  Two\n  lines\nglobs:\n- a/*  # old\n- \"b\"\ntags: [x]\n---\n",
        "---\nglobs: \"*.js\", \"*.jsx,*.mjs\"\n---\nText",
        "---\nglobs: [\n  \"a\",\n  \"b\",\n]\nalwaysApply: True\n---\nText",
        "---\ndescription: \"When \\\"shipping\\\"\"\nglobs: []\nalwaysApply: false\n---\nText",
        "---\nglobs: secrets/\nenforce: true\nforbid: x\n---\nText",
        "No front matter.",
    ]), @r#"
    glob <*.rs> <src/**> "Rust"
    glob <*.md> <*.{ts,tsx}> "Style: short"
    glob <a/*> <b> "Two lines"
    glob <*.js> <*.jsx> <*.mjs> "Text"
    always <a> <b> "Text"
    manual "When \"shipping\""
    glob <secrets/> "Text"
    manual "No front matter."
    "#);
}

#[test]
fn own_rules_are_read_with_every_problem() {
    insta::assert_snapshot!(check(".forge/rules/a.md", &[
        "Only text.",
        "---\nstage: build, 7\n---\nText",
        "---\nglobs: 'gen/'\n  enforce: yes # really\n---\nText",
        "---\nglobs: *.rs\nenforce: true\nforbid: #\\[allow\n---\nText",
        "---\nforbid: [a-z]+_key[0-9]\nforbid-command: [git push -f, 'rm -r']\n---\nText",
        "---\nforbid:\n  - \"\\bx\\\\.y\"\n  - '# noqa'\n  - a{1,2}, b\n---\nText",
        "---\nenforce: false\nforbid: x\n---\nText",
        "---\nscope: globb\npriority: high\nstages: 13\nowner: me\n---\nText",
        "---\nglobs: gen/\nenfroce: true\n---\nText",
        "---\nforbid: console.log(\nforbid: x\n---\nText",
        "---\nforbid: .unwrap()\nforbid_command: curl | sh\n---\nText",
        "---\nforbid: # noqa\n---\nText",
        "---\nforbid: x*\n---\nText",
        "---\nenforce: true\n---\nText",
        "---\nscope: glob\n---\nText",
        "---\nglobs: gen/\nenforce: true\n\nText",
        "# Title\n---\nglobs: gen/\nenforce: true\n---\nText",
        "---\nglobs: gen/\nenforce = true\n---\nText",
        "",
    ]), @r#"
    always "Only text."
    stage stage 6 stage 7 "Text"
    glob <gen/> "Text" any change to gen/
    glob <*.rs> "Text" adding `#\[allow` to *.rs
    always "Text" adding `[a-z]+_key[0-9]` to any file, and running `git push -f` or `rm -r`
    always "Text" adding `\bx\.y` or `# noqa` or `a{1,2}, b` to any file
    always "Text"
    manual "Text"
      line 2: `globb` is not a scope; did you mean `glob`?
      line 3: `high` is not a whole number
      line 4: `13` is not a stage; give a number from 1 to 12, or a name such as `srs` or `build`
      line 5: `owner` is not a key; use one of `scope`, `description`, `stages`, `globs`, `priority`, `enforce`, `severity`, `forbid`, `forbid_command`
    glob <gen/> "Text" ASKS
      line 3: `enfroce` is not a key; did you mean `enforce`?
    manual "Text" ASKS
      line 2: `console.log(` is read as a regular expression, and is not one: unclosed group; for the text itself write `console\.log\(`
      line 3: `forbid` is given on line 2 too; make them one
    manual "Text" ASKS
      line 2: `.unwrap()` is read as a regular expression, and its `()` stands for nothing; for the text itself write `\.unwrap\(\)`
      line 3: `curl | sh` spans more than one program, and each is judged alone; name one of them
    manual "Text" ASKS
      line 2: `forbid` has no pattern; one that holds `# ` needs quotes
    manual "Text" ASKS
      line 2: `x*` is read as a regular expression, and matches even an empty text; for the text itself write `x\*`
    always "Text" ASKS
      line 2: there is nothing to enforce; add `globs`, `forbid` or `forbid_command`
    glob "Text"
      line 2: its scope needs `globs`, such as `globs: src/**`
    glob <gen/> "Text" ASKS
      line 1: the front matter never ends; add a line `---`
    manual "Title" ASKS
      line 4: `enforce` stands outside the front matter; start the file with a line `---`, the keys, and another `---`
    glob <gen/> "Text" ASKS
      line 3: this line is not `key: value`
    always ""
      line 1: the rule says nothing; write what to do, and why, after the front matter
    "#);
}

#[test]
fn line_ends_and_curled_quotes_change_nothing() {
    let read = |text: &str| Rule::read(".forge/rules/a.md".into(), text);
    let plain = "---\nglobs: ['a', \"b\"]\nforbid: 'x y'\n---\nOne\nTwo\n";
    assert_eq!(read(&plain.replace('\n', "\r")), read(plain));
    assert_eq!(read("---\nglobs: [‘a’, “b”]\nforbid: ‘x y’\n---\nOne\nTwo"), read(plain));
}

fn decision(objection: Option<Objection>) -> &'static str {
    match objection {
        None => "pass",
        Some(Objection::Deny(_)) => "deny",
        Some(_) => "ask",
    }
}

fn run(rules: &Rules, line: &str) -> &'static str {
    let context = shell::Context { cwd: "/app".into(), variable: &|_| None, list: &|_| None };
    decision(rules.judge_commands(&shell::read(line, context)))
}

#[test]
fn a_command_is_told_from_its_look_alikes() {
    let cases: [(&str, &[&str], &[&str]); 8] = [
        (
            "git push --force",
            &[
                "cd a && /usr/bin/git -C b push origin main --force",
                "sudo sh -c 'git  push --force'",
                "ssh host 'git push --force'",
            ],
            &[
                "git push --force-with-lease",
                "git stash push --force",
                "git push; rm --force a",
                "git commit -m 'no git push --force'",
                "grep -r 'git push --force' .",
                "echo git push --force",
            ],
        ),
        ("rm -rf", &["rm -fr a", "rm -r -f a", "find . | xargs rm -Rrf"], &["rm -r a", "rm -f a"]),
        ("npm install", &["npm --prefix web install x"], &["pnpm install", "npm run install"]),
        ("git add .", &["git add -v ."], &["git add a", "git add .gitignore"]),
        (
            "--no-verify",
            &["git commit -m x --no-verify"],
            &["rg -- --no-verify", "git commit -m --no-verify"],
        ),
        ("sudo", &["A=1 sudo -u a ls"], &["timeout 5 grep sudo log", "man sudo"]),
        ("npm (i|install)", &["npm i", "npm install x"], &["npm init", "pnpm i", "echo npm i"]),
        ("(?i)drop table", &["psql -c 'DROP TABLE a'"], &["grep 'drop table' a.sql"]),
    ];
    for (pattern, denied, passed) in cases {
        let rules = rules(&format!("forbid_command: {pattern}"));
        denied.iter().for_each(|line| assert_eq!(run(&rules, line), "deny", "{pattern}: {line}"));
        passed.iter().for_each(|line| assert_eq!(run(&rules, line), "pass", "{pattern}: {line}"));
    }
}

#[test]
fn only_what_is_newly_written_is_forbidden() {
    let rules = rules("globs: src/\nforbid: ['^print\\(', 'key-\\d+']");
    let file = "print(1)\nlog.print(2)\nkey-1\n";
    let judge = |writing| decision(rules.judge_writing("src/a.py".into(), writing, || file.into()));
    assert_eq!(judge(Writing::Whole("key-1\r\nprint(3)\r\n")), "pass");
    assert_eq!(judge(Writing::Edit { old: "print(1)", new: "print(1, 2)" }), "pass");
    assert_eq!(judge(Writing::Edit { old: "print(2)", new: "print(2); print(3)" }), "pass");
    assert_eq!(judge(Writing::Edit { old: "log.print", new: "print(0)" }), "deny");
    assert_eq!(judge(Writing::Edit { old: "key-1", new: "key-2" }), "deny");
    assert_eq!(judge(Writing::Addition("print(1)\n")), "deny");
    assert_eq!(rules.judge_writing("a.py".into(), Writing::Addition("key-1"), String::new), None);
    assert_eq!(rules.judge_path("src/a.py".into()), None);

    let notebook = r#"{"cells": [{"id": "a", "source": ["x\n", "key-1"]}, {"source": "y"}]}"#;
    let cell = |id| {
        let writing = Writing::Cell { id, source: "key-1 + 1" };
        decision(rules.judge_writing("src/a.ipynb".into(), writing, || notebook.into()))
    };
    assert_eq!([cell("a"), cell("cell-0"), cell("cell-1")], ["pass", "pass", "deny"]);
}

#[test]
fn a_breach_names_the_rule_its_reason_and_the_new_line() {
    let rules = Rules::new(vec![
        own("generated", "description: Made by protoc\nglobs: gen/\nenforce: true"),
        own("tidy", "forbid: TODO"),
    ]);
    let breach = |path: &str, before, after| rules.breach(path.into(), before, after);
    insta::assert_snapshot!(breach("gen/a.go", "a", "").unwrap(), @r#"This project's rule `generated` protects gen/a.go from any change. It says: "Made by protoc. Because generated." Do the task within the rule, or tell the person that it cannot be done."#);
    insta::assert_snapshot!(breach("a.go", "TODO old\n", "a\nTODO new\nTODO old\n").unwrap(), @r#"This project's rule `tidy` forbids adding `TODO` to a.go:2. It says: "Because tidy." Do the task within the rule, or tell the person that it cannot be done."#);
    assert_eq!(breach("gen/a.go", "a", "a"), None);
    assert_eq!(breach("a.go", "TODO", "a\nTODO"), None);
    assert_eq!(breach(".forge/rules/tidy.md", "", "forbid: TODO"), None);
    assert_eq!(
        rules.clone().abridged().breach("gen/a.go".into(), "a", ""),
        breach("gen/a.go", "a", "")
    );
}

#[test]
fn a_broken_guard_asks_about_what_it_might_have_refused() {
    let outcomes = |rules: Rules| {
        let path = |path: &str| decision(rules.judge_path(path.into()));
        [path("gen/a"), path("src/a"), run(&rules, "ls"), run(&rules, "forge rules validate")]
    };
    assert_eq!(outcomes(rules("globs: gen/\nenforce: ture")), ["ask", "pass", "pass", "pass"]);
    assert_eq!(outcomes(rules("globs: gen/{a\nenforce: true")), ["ask", "ask", "pass", "pass"]);
    assert_eq!(outcomes(rules("forbid_command: a(")), ["pass", "pass", "ask", "pass"]);
    assert_eq!(outcomes(rules("globs: gen/\npriority: high")), ["pass"; 4]);
    let unreadable = Rule::unreadable(".forge/rules/a.md".into(), "no access".into());
    assert_eq!(outcomes(Rules::new(vec![unreadable])), ["ask", "ask", "ask", "pass"]);
}

#[test]
fn a_rule_with_stages_holds_in_those_or_when_the_stage_is_unknown() {
    let frozen = rules("stages: 12\nglobs: src/\nenforce: true");
    let judge = |rules: Rules| decision(rules.judge_path("src/a".into()));
    let at = |stage| judge(frozen.clone().at(stage));
    assert_eq!([at(Some(Stage::LAST)), at(Some(Stage::BUILD)), at(None)], ["deny", "pass", "pass"]);
    assert_eq!(judge(frozen), "deny");
}

#[test]
fn each_scope_has_its_moment() {
    let rules = Rules::new(vec![
        own("plain", "scope: always"),
        own("first", "priority: 5\nseverity: warning\nforbid_command: sudo"),
        own("building", "stages: 6"),
        own("shipping", "stages: 12"),
        own("sql", "globs: '*.sql'"),
        own("deploy", "scope: manual"),
        Rule::read(".cursor/rules/api.mdc".into(), "---\ndescription: For endpoints\n---\nText"),
    ]);
    insta::assert_snapshot!(rules.standing(Some(Stage::BUILD)), @r#"
    [Forge] This project's rules:

    ## first (warning)
    Because first.
    Forge refuses running `sudo`.

    ## building
    Because building.

    ## plain
    Because plain.

    - For endpoints (where it bears, read `forge rules show api`)
    "#);
    let names = |found: Vec<&Rule>| Vec::from_iter(found.iter().map(|rule| rule.name())).join(" ");
    assert_eq!(names(rules.for_path("db/a.sql".into()).collect()), "sql");
    assert_eq!(names(rules.mentioned("(@api.mdc) then @Deploy.").collect()), "api deploy");
    assert_eq!(names(rules.mentioned("me@deploy @deploy-x @sql/a deploy").collect()), "");
    assert_eq!(Rules::default().standing(None), "");
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(7), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn the_text_keeps_to_its_budget_and_cuts_no_rule(
        sizes in proptest::collection::vec(1..900usize, 1..40), bytes in 100..7000usize,
    ) {
        let rule = |(at, size): (usize, &usize)| {
            Rule::read(format!(".forge/rules/r{at}.md").as_str().into(), &format!("A\n<{}>", "長".repeat(*size)))
        };
        let text = Rules::new(sizes.iter().enumerate().map(rule).collect()).standing_within(None, bytes);
        let left_out = text.split("names ").nth(1).map_or(0, |rest| rest.split(' ').next().unwrap().parse().unwrap());
        prop_assert!(text.len() <= bytes);
        prop_assert_eq!(text.matches('>').count() + text.matches("rules show").count() + left_out, sizes.len());
    }

    #[test]
    fn the_literals_never_hide_a_match(
        source in r"(\(\?i\))?(([abKé]{1,3}|\\b|\\w|\.|\[ab\]|\((a|K)\|(bé|\\w)\))[?*+]?\|?){1,4}",
        text in "[abABkKéÉ\u{212a} \n]{0,10}",
    ) {
        if let Ok(pattern) = source.parse::<Pattern>() && pattern.gained("", &text).is_some() {
            prop_assert!(pattern.may_match(&text.to_ascii_lowercase()));
        }
    }

    #[test]
    fn a_draft_is_read_back_as_it_was_given(
        texts in proptest::collection::vec(r#"[a-c#'",:\[\\ -]{0,6}[a-c][a-c#'",:\] -]{0,6}"#, 1..4),
    ) {
        let forbid = Vec::from_iter(texts.iter().map(|text| regex::escape(text)));
        let description = Some(texts[0].clone());
        let draft = Draft { name: "a".into(), text: "---\nWhy".into(), description, forbid, ..Draft::default() };
        let (rule, _) = draft.write().unwrap();
        prop_assert_eq!(Vec::from_iter(rule.forbid.iter().map(Pattern::to_string)), draft.forbid);
        prop_assert_eq!((&rule.description, &rule.body), (&texts[0], &draft.text));
    }

    #[test]
    fn any_text_is_read_and_cursors_never_block(
        lines in proptest::collection::vec(r#"---|( |- )?(globs|forbid|enforce|description)?:? ?(true|[é\[\]"'\\#,{ *]{0,6})"#, 0..8),
    ) {
        let text = format!("---\n{}", lines.join("\n"));
        let rule = Rule::read(".forge/rules/a.md".into(), &text);
        prop_assert!(rule.problems.iter().all(|problem| problem.line <= lines.len() + 1));
        prop_assert!(!Rule::read(".cursor/rules/a.mdc".into(), &text).enforce);
    }
}
