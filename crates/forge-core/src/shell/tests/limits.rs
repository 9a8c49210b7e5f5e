//! Broken, huge and endless command lines: the reader returns, and still sees what is plain.

use std::cell::Cell;

use camino::Utf8Path;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::super::{Context, read};
use super::{check, effects, writes};

#[test]
fn broken_syntax_keeps_what_is_plain() {
    check(
        "broken_syntax",
        writes,
        r#"
$ touch a; echo "open > b
$ ) fi ;; done } touch a; && | touch b; echo >
$ if touch a; then echo $(touch b
$ cat > a <<EOF
touch b
"#,
    );
}

#[test]
fn a_huge_heredoc_is_passed_over() {
    let body = "don't > write (this) $HOME\n".repeat(40_000);
    for delimiter in ["EOF", "'EOF'"] {
        let command = format!("f=b; cat > a <<{delimiter}\n{body}EOF\ntouch $f");
        assert_eq!(writes(&effects(&command)), "+a +b");
    }
}

#[test]
fn endless_work_is_cut_short() {
    let endless = [
        "f() { f; f; }; f".to_owned(),
        "a='eval \"$a\"; eval \"$a\"'; eval \"$a\"".to_owned(),
        format!("a=x; {}", "a=$a$a; ".repeat(200)),
        format!("echo {}", "{a,b}".repeat(200)),
        format!("{} : {}", "for i in {1..999999}; do ".repeat(9), "; done".repeat(9)),
        format!("{} true", "env ".repeat(5_000)),
        format!("rm {}b", "*a".repeat(400)),
    ];
    for command in endless {
        assert_eq!(writes(&effects(&format!("{command}; touch after"))), "+after", "{command:.40}");
    }
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    for opening in ["(", "$(", "\"$(", "${a:-", "{ ", "if ", "f() ", "a=(", "<(", "$((", "eval "] {
        let command = format!("touch before; {}", opening.repeat(20_000));
        assert_eq!(writes(&effects(&command)), "+before", "{opening}");
    }
    let recursive = format!("f() {{ {} f {}; }}; f", "echo \"$(".repeat(20), ")\"".repeat(20));
    for command in [recursive, format!("python -c '{}'", "f(".repeat(20_000))] {
        assert_eq!(writes(&effects(&format!("{command}; touch after"))), "+after");
    }
}

#[test]
fn only_writers_list_folders_and_only_so_many() {
    let listings = |command: &str| {
        let count = Cell::new(0);
        let list = |_: &Utf8Path| {
            count.set(count.get() + 1);
            Some(vec!["a".to_owned(), "b".to_owned()])
        };
        let effects =
            read(command, Context { cwd: "/app".into(), variable: &|_| None, list: &list });
        (count.get(), writes(&effects))
    };
    let reading = "ls */*; find . -name a | xargs grep b; find . -exec cat {} +";
    assert_eq!(listings(reading), (0, "nothing".to_owned()));
    let (count, written) = listings("cp -rT a copy");
    assert!(count < 1_100, "{count}");
    assert_eq!(written, "*copy");
    assert!(listings(&format!("touch {}x", "*/".repeat(40))).0 < 5_000);
}

/// Pieces that steer random text into every part of the reader, separated by `¦`.
const FRAGMENTS: &str = " ¦ ¦ ¦\n¦;¦;;¦&¦|¦(¦)¦((¦))¦{¦}¦,¦..¦[¦]¦[[ ¦'¦\"¦`¦\\¦$¦$(¦${¦$'¦%¦#¦*¦?¦~¦=¦\
    >¦<¦<<¦<<<¦>&¦/¦.¦-¦--¦+¦a¦1¦é¦\u{fdd0}¦\u{fdd5}¦src¦a=¦$a¦$@¦if ¦for a in ¦do ¦done¦case ¦in ¦\
    f() ¦f ¦cd ¦pushd ¦popd¦eval ¦sh -c ¦xargs -I ¦find ¦-exec ¦-o ¦cp -r ¦mv ¦rsync -a ¦sed -i ¦\
    tar ¦ed ¦awk ¦perl -e ¦python -c ¦node -e ¦open(¦git ¦checkout ¦patch ¦printf ¦echo ¦rm ";

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 4_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_gives_absolute_paths(
        pieces in prop::collection::vec(prop::sample::select(Vec::from_iter(FRAGMENTS.split('¦'))), 0..40),
        noise in any::<String>(),
    ) {
        let text = pieces.concat();
        let as_code = format!("{} <<'END'\n{text}", ["python", "node", "perl", "ed a"][pieces.len() % 4]);
        for command in [text, as_code, noise] {
            for write in effects(&command).writes {
                prop_assert!(write.path.has_root(), "{command:?} gave {write:?}");
            }
        }
    }
}
