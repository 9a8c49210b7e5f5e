//! The project's files, and arithmetic on paths as docs write them.

use std::collections::{BTreeMap, BTreeSet};

/// What the settings of tools that make a site of docs are called, up to their endings.
const SITE_SETTINGS: [&str; 16] = [
    "mkdocs",
    "zensical.toml",
    "docusaurus.config.",
    "astro.config.",
    "book.toml",
    "conf.py",
    "_config.y",
    "hugo.",
    "docs.json",
    "mint.json",
    "_sidebar.md",
    "_quarto.y",
    "next.config.",
    "nuxt.config.",
    "rspress.config.",
    ".gitbook.y",
];

/// The files that git does not ignore.
#[derive(Debug, Default)]
pub struct Tree<'a> {
    /// Each file and folder, by its last part.
    named: BTreeMap<&'a str, Vec<&'a str>>,
    /// The folders from which a site is made.
    sites: BTreeSet<&'a str>,
    /// The project's folder on this machine.
    pub(super) root: &'a str,
    /// `host/owner/name` of the repository that it was cloned from.
    pub(super) remote: Option<String>,
}

impl<'a> Tree<'a> {
    /// That of a project's folder with these files, which was cloned from an address.
    pub fn new(
        root: &'a str,
        files: impl IntoIterator<Item = &'a str>,
        remote: Option<&str>,
    ) -> Self {
        let remote = remote.map(|url| {
            let url = url.rsplit(['@']).next().unwrap_or(url).rsplit("://").next().unwrap_or(url);
            url.trim_end_matches('/').trim_end_matches(".git").replace(':', "/").to_lowercase()
        });
        let (mut tree, mut folders) = (Self { root, remote, ..Self::default() }, BTreeSet::new());
        let mut last = "";
        for file in files {
            let (folder, own) = (parent(file), name(file));
            tree.named.entry(own).or_default().push(file);
            if SITE_SETTINGS.iter().any(|it| own.starts_with(it)) {
                tree.sites.insert(folder);
            }
            if std::mem::replace(&mut last, folder) != folder {
                folders.extend(ancestors(folder).filter(|it| !it.is_empty()));
            }
        }
        for folder in folders {
            tree.named.entry(name(folder)).or_default().push(folder);
            if matches!(name(folder), ".vitepress" | ".vuepress") {
                tree.sites.insert(parent(folder));
            }
        }
        tree.named.values_mut().for_each(|paths| paths.sort_unstable());
        tree
    }

    /// Whether there is such a file or folder.
    pub(super) fn has(&self, path: &str) -> bool {
        path.is_empty() || self.called(name(path)).binary_search(&path).is_ok()
    }

    /// The files and folders of a name.
    pub(super) fn called(&self, name: &str) -> &[&'a str] {
        self.named.get(name).map_or(&[], Vec::as_slice)
    }

    /// One whose path ends in these parts.
    pub(super) fn ending(&self, tail: &str) -> Option<&'a str> {
        self.called(name(tail)).iter().copied().find(|path| ends_with(path, tail))
    }

    /// The one file of the same name, unless that is a name which every folder has.
    pub(super) fn namesake(&self, path: &str) -> Option<&'a str> {
        let only = |tail: &str| {
            let mut found = self.called(name(path)).iter().filter(|it| ends_with(it, tail));
            found.next().copied().filter(|_| found.next().is_none())
        };
        let is_telling = |it: &&str| extension(it).is_some() && !super::names::is_common(it);
        only(&format!("{}/{}", name(parent(path)), name(path)))
            .or_else(|| only(name(path)).filter(is_telling))
    }

    /// A file whose folders differ from a path's only in case.
    pub(super) fn in_other_case(&self, path: &str) -> Option<&'a str> {
        self.called(name(path)).iter().copied().find(|it| it.eq_ignore_ascii_case(path))
    }

    /// Whether a doc may be shown on a site, which has its own ways with links.
    pub(super) fn is_in_site(&self, file: &str) -> bool {
        // A site's settings often lie beside its docs, or in a folder of their own.
        let is_content =
            |part| matches!(part, "docs" | "doc" | "content" | "pages" | "website" | "site");
        (!self.sites.is_empty() && parent(file).split('/').any(is_content))
            || file.ends_with(".mdx")
            || parent(file).split('/').any(|part| part == "content")
            || ancestors(parent(file)).any(|it| !it.is_empty() && self.sites.contains(it))
    }
}

pub(super) fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |it| it.0)
}

pub(super) fn name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |it| it.1)
}

/// What follows the last dot of a file's name, if that is like an extension.
pub(super) fn extension(path: &str) -> Option<&str> {
    let (_, ending) = name(path).rsplit_once('.')?;
    let is_word = ending.bytes().all(|it| it.is_ascii_alphanumeric());
    (is_word && ending.len() <= 8 && ending.starts_with(char::is_alphabetic)).then_some(ending)
}

pub(super) fn ends_with(path: &str, tail: &str) -> bool {
    path.strip_suffix(tail).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
}

/// A folder and those above it, down to the root, which is empty.
pub(super) fn ancestors(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |it| (!it.is_empty()).then(|| parent(it)))
}

/// Where a path leads from a folder, unless that is out of the project.
pub(super) fn join(folder: &str, path: &str) -> Option<String> {
    let mut joined = folder.to_owned();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." if joined.is_empty() => return None,
            ".." => joined.truncate(parent(&joined).len()),
            _ => joined.extend([if joined.is_empty() { "" } else { "/" }, part]),
        }
    }
    Some(joined)
}

/// The path that leads from a folder to a file.
pub(super) fn relative(folder: &str, file: &str) -> String {
    let parts = |path| Vec::from_iter(str::split(path, '/').filter(|it| !it.is_empty()));
    let (from, to) = (parts(folder), parts(file));
    let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
    let path = [&vec![".."; from.len() - shared], &to[shared..]].concat().join("/");
    if path.is_empty() { ".".into() } else { path }
}
