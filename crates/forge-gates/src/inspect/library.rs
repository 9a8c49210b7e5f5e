//! Whether a library's version and changelog tell the truth about the change to its API.

use std::collections::BTreeSet;

use camino::Utf8Path;

use super::manifest::{Ecosystem, Manifest};
use super::version::{Rise, Version};
use super::{Base, Findings, Site, Tree, failure, locate, own_files, pattern, unknown};
use crate::gate::Finding;
use crate::location::Location;
use crate::markdown::Document;
use crate::{prose, source};

/// A library at one moment.
struct Release<'a> {
    tree: &'a dyn Tree,
    manifest: Manifest,
    version: Version,
}

impl<'a> Release<'a> {
    /// The outermost package. One whose manifest has no version has that of its changelog's first entry.
    fn of(tree: &'a dyn Tree) -> Option<Self> {
        let manifest = Manifest::all(tree)
            .into_iter()
            .find(|it| it.name.is_some() && it.data["private"] != true)
            .or_else(|| Manifest::jvm(tree))?;
        let logged = || {
            changelog(tree)?
                .1
                .blocks
                .iter()
                .filter(|block| block.is_heading())
                .find_map(|block| versions(&block.text).next())
        };
        let version = manifest.version.as_deref().and_then(Version::read).or_else(logged)?;
        Some(Self { tree, manifest, version })
    }

    fn now(site: Site<'a>) -> Result<Self, Box<Finding>> {
        Self::of(site.now).ok_or_else(|| {
            unknown(
                "no package with a version is declared",
                "give the manifest a name and a version, or the changelog an entry",
            )
        })
    }

    fn is_source(&self, path: &Utf8Path) -> bool {
        let endings: &[&str] = match self.manifest.ecosystem {
            Ecosystem::Cargo => &["rs"],
            Ecosystem::Npm => &["js", "mjs", "cjs", "jsx", "ts", "mts", "tsx"],
            Ecosystem::Go => &["go"],
            Ecosystem::Jvm => &["java", "kt"],
            Ecosystem::Python => &["py"],
        };
        let is_tooling = path.iter().any(|part| {
            ["benches", "docs", "scripts", "setup.py", "conftest.py"].contains(&part)
                || part.contains(".config.")
        });
        path.starts_with(self.manifest.folder())
            && path.extension().is_some_and(|ending| endings.contains(&ending))
            && !is_tooling
            && !source::is_test_file(path)
    }

    /// The names that it has gained since an earlier release.
    fn gained(&self, old: &Self) -> Vec<String> {
        let mut names = Vec::from_iter(self.surface().difference(&old.surface()).cloned());
        // A crate may have exported a name from another module before.
        if self.manifest.ecosystem == Ecosystem::Cargo && !names.is_empty() {
            let sources = own_files(old.tree).filter(|path| old.is_source(path));
            let text =
                sources.filter_map(|path| old.tree.read(path)).collect::<Vec<_>>().join("\n");
            let words: BTreeSet<_> =
                text.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
            names.retain(|name| !words.contains(name.as_str()));
        }
        names
    }

    /// The names that it has lost, by their text. Only the compiler can tell that of a crate.
    fn lost(&self, old: &Self) -> Vec<String> {
        let is_crate = self.manifest.ecosystem == Ecosystem::Cargo;
        old.surface().difference(&self.surface()).filter(|_| !is_crate).cloned().collect()
    }

    /// The names that it exports, as far as its text shows them.
    fn surface(&self) -> BTreeSet<String> {
        let declaration = pattern(match self.manifest.ecosystem {
            Ecosystem::Cargo => {
                r"(?m)^#\[doc\(hidden\)\]\s+.*|^pub\s+(?:(?:async|unsafe|const)\s+)*(?:fn|struct|enum|trait|type|const|mod)\s+(\w+)"
            }
            Ecosystem::Npm => {
                r"(?m)^export\s+(?:declare\s+|async\s+|abstract\s+)*(?:function\*?|class|const|let|var|interface|type|enum)\s+([\w$]+)|^export\s+(default)\b|^(?:module\.)?exports\.([\w$]+)\s*=|^(?:export(?:\s+type)?|module\.exports\s*=)\s*\{([^}]*)\}"
            }
            Ecosystem::Go => {
                r"(?m)^func\s+(?:\(\w*\s*\*?[A-Z][^)]*\)\s*)?([A-Z]\w*)|^(?:type|var|const)\s+([A-Z]\w*)"
            }
            Ecosystem::Jvm => {
                r"(?m)^(?:(?:public|data|sealed|abstract|open|final|enum|fun)\s+)*(?:class|interface|object|enum|record)\s+(\w+)"
            }
            Ecosystem::Python => {
                r"(?m)^(?:async\s+def|def|class)\s+([^\W_]\w*)|^([A-Z][A-Z0-9_]*)\s*[:=]|^__all__\s*=\s*[\[(]([^\])]*)"
            }
        });
        let is_private = |part: &str| {
            ["internal", "cmd"].contains(&part) || (part.starts_with('_') && part != "__init__.py")
        };
        let root = self.manifest.folder().join("src/lib.rs");
        let is_public = |path: &&Utf8Path| match self.manifest.ecosystem {
            Ecosystem::Cargo => *path == root,
            _ => self.is_source(path) && !path.iter().any(is_private),
        };
        let mut names = BTreeSet::new();
        for path in own_files(self.tree).filter(is_public) {
            let text = self.tree.read(path).unwrap_or_default();
            let lists = declaration
                .captures_iter(&text)
                .filter_map(|found| found.iter().skip(1).flatten().next());
            let entries = lists.flat_map(|list| list.as_str().split(','));
            let name = |entry: &str| {
                Some(
                    entry
                        .split([':', '('])
                        .next()?
                        .split_whitespace()
                        .last()?
                        .trim_matches(['"', '\''])
                        .to_owned(),
                )
            };
            names.extend(entries.filter_map(name));
        }
        names
    }

    /// The last release, if its code or version has changed since.
    fn earlier(&self, base: Option<Base<'a>>) -> Option<(Base<'a>, Self)> {
        let (base, old) = base.and_then(|base| Some((base, Self::of(base.tree)?)))?;
        let has_changed = base.changed.iter().any(|path| self.is_source(path))
            || old.version.to_string() != self.version.to_string();
        has_changed.then_some((base, old))
    }
}

fn changelog(tree: &dyn Tree) -> Option<(&Utf8Path, Document)> {
    let is_one = |path: &&Utf8Path| {
        path.file_stem().is_some_and(|stem| {
            ["changelog", "changes", "history", "news", "releases"]
                .contains(&stem.to_lowercase().as_str())
        }) && (path.extension().is_none() || crate::links::is_document(path))
    };
    let path = own_files(tree).filter(is_one).min_by_key(|path| path.iter().count())?;
    Some((path, Document::new(path, &tree.read(path)?)))
}

fn versions(text: &str) -> impl Iterator<Item = Version> {
    let words = text.split(|c: char| !(c.is_alphanumeric() || ".-+".contains(c)));
    words
        .filter(|word| word.contains('.'))
        .filter_map(|word| Version::read(word.trim_end_matches('.')))
}

pub(super) fn versioned(site: Site<'_>) -> Findings {
    let new = Release::now(site)?;
    let Some((base, old)) = new.earlier(site.base) else { return Ok(Vec::new()) };
    let rise = new.version.rise_from(&old.version);
    let list = |names: Vec<String>| prose::excerpt(&names.join(", "));
    let (needed, cause) = match (list(new.lost(&old)), list(new.gained(&old))) {
        (lost, _) if !lost.is_empty() => (Rise::Major, format!("the API has lost {lost}")),
        (_, gained) if !gained.is_empty() => (Rise::Minor, format!("the API has gained {gained}")),
        _ => (Rise::Patch, "the code has changed".into()),
    };
    let short = |needed, cause: &str| {
        let message = format!(
            "{cause} since {} ({}), and the version is {}",
            old.version, base.name, new.version
        );
        let location = locate(site.now, &new.manifest.path, &new.version.to_string());
        Finding::at(location, message, format!("make it {} or higher", old.version.after(needed)))
            .about("version")
    };
    if rise < needed {
        return Ok(vec![short(needed, &cause)]);
    }
    if new.manifest.ecosystem != Ecosystem::Cargo || rise == Rise::Major {
        return Ok(Vec::new());
    }
    let finding = |output: String| {
        let needed = if output.contains("requires new major") { Rise::Major } else { Rise::Minor };
        Finding { output, ..short(needed, "cargo-semver-checks finds that the API has changed") }
    };
    Ok(semver_checks(site, base, "")?.map(finding).into_iter().collect())
}

/// The report of cargo-semver-checks, if it finds a change that the version does not permit.
fn semver_checks(
    site: Site<'_>,
    base: Base<'_>,
    options: &str,
) -> Result<Option<String>, Box<Finding>> {
    site.needs("cargo-semver-checks", "cargo install cargo-semver-checks --locked")?;
    let command =
        format!("cargo semver-checks --baseline-rev {} --color never{options}", base.commit);
    match site.outcome(&command)? {
        (0, _) => Ok(None),
        (_, output) if output.contains("semver requires new") => Ok(Some(output)),
        (_, output) => Err(Box::new(Finding {
            output,
            ..*unknown(
                "cargo-semver-checks could not compare the versions",
                format!("run `{command}`"),
            )
        })),
    }
}

/// The names that such a report finds only in the base, whose copy it keeps under `semver-checks`.
fn reported_lost(report: &str) -> Vec<String> {
    let line = pattern(
        r"(?m)^ +(?:\w+ )*?(?:\w+::)*(\w+)(?: of \w+ \w+)?(?:, previously)? in file .*semver-checks",
    );
    let names: BTreeSet<_> = line.captures_iter(report).map(|found| found[1].to_owned()).collect();
    names.into_iter().collect()
}

pub(super) fn logged(site: Site<'_>) -> Findings {
    let new = Release::now(site)?;
    let version = new.version.to_string();
    let (path, log) = changelog(site.now).ok_or_else(|| {
        failure(
            "there is no changelog",
            format!("write CHANGELOG.md, with a heading for {version}"),
        )
    })?;
    let is_entry = |&at: &usize| {
        log.blocks[at].is_heading()
            && versions(&log.blocks[at].text).any(|named| named.to_string() == version)
    };
    let Some(at) = (0..log.blocks.len()).find(is_entry) else {
        return Ok(vec![
            Finding::at(
                Location::top(path),
                format!("there is no entry for {version}"),
                "add a heading for it, and what changed",
            )
            .about("entry"),
        ]);
    };
    let body = log.extent(at).skip(1).map(|at| &log.blocks[at]);
    if prose::weight(body.filter(|block| !block.is_heading()).map(|block| block.text.as_str())) < 2
    {
        return Ok(vec![
            Finding::at(
                log.locate(at, 0),
                format!("the entry for {version} says nothing"),
                "say what changed",
            )
            .about("entry"),
        ]);
    }
    let entry = log.texts(log.extent(at)).collect::<Vec<_>>().join("\n");
    let warns = prose::Folded::new(&entry).has(&["breaking", "incompatible"]);
    let lost = match new.earlier(site.base).filter(|_| !warns) {
        // After a major rise the tool looks for nothing, unless it is told that the rise is less.
        Some((base, old))
            if new.manifest.ecosystem == Ecosystem::Cargo
                && new.version.rise_from(&old.version) == Rise::Major =>
        {
            reported_lost(&semver_checks(site, base, " --release-type minor")?.unwrap_or_default())
        }
        Some((_, old)) => new.lost(&old),
        None => Vec::new(),
    };
    let untold = lost.iter().filter(|name| !entry.contains(*name));
    let finding = |name| {
        Finding::at(
            log.locate(at, 0),
            format!("{name} is gone, and the entry for {version} does not say so"),
            "name it, and what to use in its place",
        )
        .about(name)
    };
    Ok(untold.map(finding).collect())
}
