//! Rules on a release's papers.

use super::{Finding, Findings, Subject};
use crate::location::Location;
use crate::markdown::Document;
use crate::prose;
use crate::standing::Standing;

/// The items that make a checklist more than a stub.
const CHECKLIST_ITEMS: usize = 3;

pub(super) fn ticked(subject: Subject<'_>, file: &str) -> Findings {
    let document = subject.document(file)?;
    let boxes: Vec<_> = (0..document.blocks.len())
        .filter(|&at| {
            document.blocks[at].checkbox().is_some()
                || document.blocks[at].text.starts_with(['✅', '❌', '⬜'])
        })
        .collect();
    if boxes.iter().filter(|&&at| prose::weight(document.texts(at..at + 1)) > 1).count()
        < CHECKLIST_ITEMS
    {
        let fix =
            format!("list at least {CHECKLIST_ITEMS} things that you checked, each as `- [x] …`");
        return Ok(vec![Finding::at(
            Location::top(document.file()),
            "the file is not a checklist",
            fix,
        )]);
    }
    let open = boxes
        .into_iter()
        .filter(|&at| Standing::of_entry(document, at..at + 1) != Some(Standing::Done));
    Ok(open
        .map(|at| {
            let item = prose::excerpt(&document.blocks[at].text);
            let fix = "do it and tick it, or delete it if it does not apply";
            Finding::at(document.locate(at, 0), format!("\"{item}\" is not ticked"), fix)
                .about(item)
        })
        .collect())
}

/// The first `1.2`, `v1.2.3` or `1.2.3-rc.1` in a heading, or in a line about the version.
fn version(document: &Document) -> Option<&str> {
    let naming = document.blocks.iter().filter(|block| {
        block.is_heading() || prose::Folded::new(&block.text).has(&["version", "release"])
    });
    let words = naming
        .flat_map(|block| block.text.split(|c: char| !(c.is_alphanumeric() || ".-+".contains(c))));
    words
        .map(|word| word.trim_start_matches(['v', 'V']).trim_end_matches('.'))
        .find(|word| numbers(word).len() > 1)
}

fn numbers(version: &str) -> Vec<u64> {
    version.split(['.', '-', '+']).map_while(|part| part.parse().ok()).collect()
}

pub(super) fn versioned(subject: Subject<'_>, file: &str) -> Findings {
    let document = subject.document(file)?;
    let top = Location::top(document.file());
    let previous = subject.artifacts[file].previous.as_ref().and_then(version);
    Ok(match version(document) {
        None => vec![Finding::at(
            top,
            "no version is named",
            "put it in the title, such as `# Release 1.0.0`",
        )],
        Some(now) if previous == Some(now) => {
            vec![Finding::at(
                top,
                format!("{now} was the last cycle's release"),
                "put this release's version first",
            )]
        }
        Some(now) if previous.is_some_and(|last| numbers(now) < numbers(last)) => {
            vec![Finding::at(
                top,
                format!("{now} comes before the last cycle's release"),
                "give this release a higher version",
            )]
        }
        Some(_) => Vec::new(),
    })
}

pub(super) fn changelog(subject: Subject<'_>, file: &str, notes: &str) -> Findings {
    let changelog = subject.document(file)?;
    let missing = version(subject.document(notes)?).filter(|version| {
        !changelog.texts(0..changelog.blocks.len()).any(|text| text.contains(version))
    });
    let finding = |version| {
        Finding::at(
            Location::top(changelog.file()),
            format!("there is no entry for {version}"),
            "add one",
        )
    };
    Ok(missing.map(finding).into_iter().collect())
}
