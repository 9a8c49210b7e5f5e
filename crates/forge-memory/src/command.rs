//! What a trace keeps of a command. Any typed word may be a secret, so a word is kept only if it is
//! known to be something else: a tool's subcommand or keyword, an option's name or one of the
//! project's paths.

use serde::{Deserialize, Serialize};

use crate::secrets::{self, REDACTED};
use crate::terms::is_among;

/// Stands for a word that was not kept. For a plain one, its [`mark`] follows.
const UNKEPT: &str = "_";
const MAX_ARGUMENTS: usize = 8;

/// Programs that only look, or whose writes a trace has as edits.
const IDLE: &str = " : [ _ awk cat cd cp cut date diff echo env exit export false fd file find forge \
    grep head jq less ls mkdir mv popd printf pushd pwd rg rm sed set sleep sort stat tail tee test \
    touch tr tree true type uniq wc which ";
const IDLE_GIT: &str = " blame branch diff grep log ls-files rev-parse show status ";
/// Programs whose first operand is a subcommand or a target.
const SUITES: &str = " alembic bun bundle cargo composer deno docker dotnet flutter gh git go gradle \
    gradlew helm just kubectl make mix mvn npm npx pip pip3 pnpm poetry prisma rails rake ruff \
    swift terraform uv yarn ";
/// Subcommands after which comes another.
const NESTING: &str = " compose exec mod prisma run ";
const INTERPRETERS: &str = " bash node perl python python3 ruby sh ";
/// Words that many tools take, and that nobody would choose as a secret.
const KEYWORDS: &str = " ./... add all always api app apply auto backend base build bump cache \
    check ci clean collectstatic commit compile config coverage create csv current database db \
    debug deploy destroy dev development diff dist docs down downgrade drop dump e2e exec export \
    false fetch fix fmt format frontend gen generate get go head heads html import init install \
    integration js json latest lib lint list load loaddata local lock log long main major \
    makemigrations master migrate migration migrations minor never new none origin pack package \
    patch plan preview prod production proto prune publish pull push python rebase redo refresh \
    release reload remove reset restart restore revision rollback run rust schema seed serve \
    server setup short show stable staging start status stop sync tag test tests text tidy toml \
    true ts unit up update upgrade validate verify version watch web worker xml yaml ";
const TEST_WORDS: &str = " test tests pytest unittest jest vitest mocha nextest tox rspec phpunit ";
const CHECK_WORDS: &str = " build check clippy eslint lint mypy pyright tsc typecheck vet ";

/// One simple command.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Command {
    /// The program with its subcommand or script, such as `cargo test`.
    pub name: String,
    /// The rest.
    pub arguments: Vec<String>,
}

impl Command {
    /// What is kept of these words, unless they do nothing worth keeping. `is_path` says whether a
    /// word names something in the project.
    pub fn of(words: &[String], is_path: &dyn Fn(&str) -> bool) -> Option<Self> {
        let is_clean =
            |word: &str| !word.contains(char::is_whitespace) && secrets::redact(word) == word;
        let (program, mut rest) = words.split_first().filter(|(program, _)| is_clean(program))?;
        if is_among(program, IDLE) {
            return None;
        }
        let (tool, mut name) = (program.rsplit('/').next()?, program.clone());
        let mut may_nest = is_among(tool, SUITES);
        while let [word, after @ ..] = rest {
            let is_first = name == *program && is_among(tool, INTERPRETERS);
            let is_mode = is_first && matches!(word.as_str(), "-m" | "--test");
            let is_script = is_first && is_clean(word) && is_path(word);
            if !(is_mode || is_script || (may_nest && is_name(word))) {
                break;
            }
            if tool == "git" && is_among(word, IDLE_GIT) {
                return None;
            }
            name.extend([" ", word]);
            (may_nest, rest) = (word == "-m" || is_among(word, NESTING), after);
        }
        let mut arguments: Vec<String> = Vec::new();
        for word in rest.iter().take(MAX_ARGUMENTS) {
            let (option, value) =
                word.split_once('=').map_or((&**word, None), |it| (it.0, Some(it.1)));
            let is_option = match option.strip_prefix("--") {
                Some(long) => long.is_empty() || is_name(long),
                // In a longer one, all but the first letter may be a value.
                None => option.len() == 2 && option.starts_with('-'),
            };
            let operand = |word: &str, option: &str| {
                let is_announced = option.starts_with('-')
                    && (secrets::names_one(option)
                        || is_among(option, " -a -p -P -u --pass --pin --user "));
                let is_count =
                    (1..=2).contains(&word.len()) && word.bytes().all(|it| it.is_ascii_digit());
                match () {
                    () if is_clean(word) && is_path(word) => word.to_owned(),
                    () if is_announced => UNKEPT.into(),
                    () if is_count || is_among(word, KEYWORDS) => word.to_owned(),
                    () if is_name(word) => mark(word),
                    () => UNKEPT.into(),
                }
            };
            arguments.push(match value {
                Some(value) if is_option => format!("{option}={}", operand(value, option)),
                None if is_option => word.clone(),
                _ => operand(
                    word,
                    arguments.last().filter(|it| !it.contains('=')).map_or("", |it| it),
                ),
            });
        }
        Some(Self { name, arguments })
    }

    /// Whether it runs tests.
    pub fn is_test(&self) -> bool {
        self.has_word(TEST_WORDS)
    }

    /// Whether it tests, builds or lints.
    pub fn is_check(&self) -> bool {
        self.is_test() || self.has_word(CHECK_WORDS)
    }

    fn has_word(&self, words: &str) -> bool {
        self.name.split(|c: char| !c.is_alphanumeric()).any(|word| is_among(word, words))
    }
}

/// One byte of a word's digest: too little to find the word by, and enough to tell that it recurs.
pub(crate) fn mark(word: &str) -> String {
    format!("{UNKEPT}{}", &crate::short_digest(word)[..2])
}

/// Whether an argument stands for a word that was not kept, and if so whether it has a mark.
pub(crate) fn unkept(argument: &str) -> Option<bool> {
    let rest = argument.strip_prefix(UNKEPT)?;
    let is_mark = rest.len() == 2 && rest.bytes().all(|byte| byte.is_ascii_hexdigit());
    (rest.is_empty() || is_mark).then_some(is_mark)
}

/// A line of output without the words of the command line that were not kept, since a program may
/// print what it was given.
pub fn without_echoes(line: &str, typed: &str, kept: &[Command]) -> String {
    let is_kept = |word: &str| {
        let mut known = kept.iter().flat_map(|it| it.arguments.iter().chain([&it.name]));
        known.any(|known| known.contains(word))
    };
    let words = typed.split(|c: char| c.is_whitespace() || "\"'=:;@&|()".contains(c));
    let unkept = words.filter(|word| word.len() >= 4 && !is_kept(word));
    secrets::redact(&unkept.fold(line.to_owned(), |line, word| line.replace(word, REDACTED)))
}

pub(crate) fn is_name(word: &str) -> bool {
    word.len() <= 24
        && word.starts_with(|c: char| c.is_ascii_lowercase())
        && word.chars().all(|c| c.is_ascii_lowercase() || matches!(c, '-' | ':' | '_'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(line: &str) -> Option<Command> {
        let words = Vec::from_iter(line.split(' ').map(str::to_owned));
        Command::of(&words, &|word| word.starts_with("src/"))
    }

    #[test]
    fn only_words_that_are_known_to_be_harmless_are_kept() {
        let lines = [
            "cargo test --workspace login src/a.rs",
            "npm run db:migrate -- --token=swordfish",
            "python3 -m pytest -q",
            "sh src/gen.sh swordfish",
            "mysql -pswordfish -u root",
            "alembic upgrade head",
            "go test -p head --count=1 --password=test ./...",
            "git status",
            "ghp_madeUpForThisTest",
        ];
        let kept = lines.map(|line| {
            read(line).map_or("-".into(), |it| format!("{} | {}", it.name, it.arguments.join(" ")))
        });
        insta::assert_snapshot!(kept.join("\n"), @"
        cargo test | --workspace _0b src/a.rs
        npm run db:migrate | -- --token=_
        python3 -m pytest | -q
        sh src/gen.sh | _59
        mysql | _ -u _
        alembic upgrade | head
        go test | -p _ --count=1 --password=_ ./...
        -
        -
        ");
    }

    #[test]
    fn a_typed_word_does_not_come_back_through_an_error() {
        let kept = [read("make test").unwrap()];
        let line = without_echoes(
            "error: test login swordfish refused",
            "PIN='swordfish' make test",
            &kept,
        );
        assert_eq!(line, "error: test login <redacted> refused");
    }
}
