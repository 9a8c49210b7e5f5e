//! `docs-refresh --scan-only` over 10,000 source files and 600 docs, beside ripgrep finding one name.

use std::fmt::Write;

use forge_e2e::{Sandbox, program};

use crate::fixture;
use crate::measure::{Case, compare};

const ROUNDS: usize = 30;
const DOCS: usize = 600;
const DOC_BYTES: usize = 6000;
/// One doc in this many names a function and a file that have gone.
const STALE: usize = 20;

pub fn run() {
    let project = documented();
    let scan = || {
        Case::new(project.command(program("forge")), &["docs-refresh", "--scan-only"])
            .printing("30 to update")
    };
    let rg = || {
        Case::new(project.command("rg"), &["-n", "-w", "retired_step_20", "."])
            .printing("page20.md")
    };
    compare("`docs-refresh --scan-only`", scan(), ("rg -w NAME", &mut rg()), ROUNDS, Some(3.0));
}

fn documented() -> Sandbox {
    let project = fixture::built();
    for number in 0..DOCS {
        let (next, part) = ((number + 1) % DOCS, number * 15 + 3);
        let mut text = format!("# Page {number}\n\n```sh\nmake test\n```\n");
        for section in 0.. {
            if text.len() >= DOC_BYTES {
                break;
            }
            writeln!(
                text,
                "\n## Step {section}\n\nReport {number} answers request kind {section} with its stored total, and with status 404 for a key that the\n\
                 store does not know. The total is read once for each request, so two requests that arrive together\n\
                 may see different values, and a caller that needs both must ask for them in one batch.\n\n\
                 - `handle_{section}` is in `area{}/src/part{part}.rs`.\n- See [the next page](../area{}/page{next}.md#step-{}).",
                part / 50,
                next / 30,
                section % 5
            )
            .unwrap();
        }
        if number % STALE == 0 {
            writeln!(text, "\nStart with `retired_step_{number}`, in `steps/step{number}.py`.")
                .unwrap();
            project.write(
                format!("steps/step{number}.py"),
                &format!("def retired_step_{number}():\n    pass\n"),
            );
        }
        project.write(format!("docs/area{}/page{number}.md", number / 30), &text);
    }
    project.write("Makefile", "test:\n\ttrue\n").commit();
    project.sh("rm -r steps").exits(0);
    project.commit();
    project
}
