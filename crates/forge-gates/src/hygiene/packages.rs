//! JavaScript's packages: which are installed together, and by what command.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;

use super::codebase::folder_of;
use super::{Codebase, Source};

const PNPM_WORKSPACE: &str = "pnpm-workspace.yaml";
/// The files that tell a manager.
const SIGNS: [(&str, &str); 5] = [
    ("pnpm-lock.yaml", "pnpm"),
    (PNPM_WORKSPACE, "pnpm"),
    ("yarn.lock", "yarn"),
    ("bun.lock", "bun"),
    ("bun.lockb", "bun"),
];

/// A project's `package.json` files.
#[derive(Debug, Default)]
pub(super) struct Packages {
    /// By folder.
    manifests: BTreeMap<Utf8PathBuf, Value>,
    /// The folders that have an install of their own: the outermost, and those that need packages
    /// and are in no workspace.
    pub roots: BTreeSet<Utf8PathBuf>,
}

impl Packages {
    pub fn of(sources: &BTreeMap<Utf8PathBuf, Source>) -> Self {
        let manifests = sources.iter().filter(|(path, _)| path.ends_with("package.json"));
        let manifests = BTreeMap::from_iter(manifests.map(|(path, source)| {
            (folder_of(path).to_owned(), serde_json::from_str(&source.text).unwrap_or_default())
        }));
        let is_member = |folder: &Utf8Path, top: &Utf8Path| {
            let pnpm = sources.get(&top.join(PNPM_WORKSPACE)).map_or("", |it| &it.text);
            let patterns = patterns(&manifests[top], pnpm);
            let path = Vec::from_iter(folder.iter().skip(top.iter().count()));
            let fits = |pattern: &str| {
                matches(
                    &Vec::from_iter(pattern.split('/').filter(|it| !matches!(*it, "" | "."))),
                    &path,
                )
            };
            patterns.iter().any(|it| fits(it))
                && !patterns.iter().any(|it| it.strip_prefix('!').is_some_and(fits))
        };
        let is_root = |(folder, fields): &(&Utf8PathBuf, &Value)| {
            let mut above =
                folder.ancestors().skip(1).filter(|it| manifests.contains_key(*it)).peekable();
            above.peek().is_none()
                || needs(fields).next().is_some() && !above.any(|top| is_member(folder, top))
        };
        let roots = manifests.iter().filter(is_root).map(|it| it.0.clone()).collect();
        Self { manifests, roots }
    }

    /// The folder of the install that serves a path.
    pub fn root<'a>(&self, path: &'a Utf8Path) -> Option<&'a Utf8Path> {
        path.ancestors().find(|it| self.roots.contains(*it))
    }

    /// The manifest that serves a folder, if its packages are not installed.
    pub fn lacking(
        &self,
        folder: &Utf8Path,
        exists: &dyn Fn(&Utf8Path) -> bool,
    ) -> Option<Utf8PathBuf> {
        let package = folder.ancestors().find(|it| self.manifests.contains_key(*it))?;
        let root = self.root(package)?;
        let mut own = folder.ancestors().take_while(|it| it.starts_with(root));
        let is_installed =
            own.any(|it| exists(&it.join("node_modules")) || exists(&it.join(".pnp.cjs")));
        let is_above =
            |name| root.ancestors().any(|it| exists(&it.join("node_modules").join(name)));
        (!is_installed && !needs(&self.manifests[package]).all(is_above))
            .then(|| package.join("package.json"))
    }

    /// Whether the project itself makes a package. An import of it leads nowhere until it is built.
    pub fn is_own(&self, name: &str) -> bool {
        self.manifests.values().any(|it| it["name"] == name)
    }

    /// Whether a script of a manifest names a package, as `node -e` may.
    pub fn is_scripted(&self, manifest: &Utf8Path, name: &str) -> bool {
        let scripts =
            self.manifests.get(folder_of(manifest)).and_then(|it| it["scripts"].as_object());
        let scripts = scripts.into_iter().flatten().filter_map(|it| it.1.as_str());
        let mut words =
            scripts.flat_map(|it| it.split(|c: char| !c.is_alphanumeric() && !"@/._-".contains(c)));
        words.any(|it| {
            it.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        })
    }
}

/// The command, from the project's root, that installs the packages that serve a folder or adds one
/// for development.
pub(super) fn install(codebase: &Codebase, folder: &Utf8Path, package: Option<&str>) -> String {
    let root = codebase.packages.root(folder).unwrap_or(folder);
    let has = |folder: &Utf8Path, name| codebase.files.contains(&folder.join(name));
    let declared =
        codebase.packages.manifests.get(root).and_then(|it| it["packageManager"].as_str());
    let manager = SIGNS.iter().find(|(sign, name)| match declared {
        Some(declared) => declared.starts_with(name),
        None => has(root, *sign),
    });
    let manager = manager.map_or("npm", |it| it.1);
    let reach = match root.ancestors().position(|it| manager == "pnpm" && has(it, PNPM_WORKSPACE)) {
        Some(0) if package.is_some() => " --workspace-root",
        Some(1..) => " --ignore-workspace",
        _ => "",
    };
    let command = match (manager, package) {
        (_, None) => format!("{manager} install{reach}"),
        ("npm", Some(package)) => format!("npm install --save-dev {package}"),
        ("pnpm", Some(package)) => format!("pnpm add --save-dev{reach} {package}"),
        (_, Some(package)) => format!("{manager} add --dev {package}"),
    };
    match shlex::try_quote(root.as_str()) {
        Ok(place) if root != "" => format!("cd {place} && {command}"),
        _ => command,
    }
}

fn needs(manifest: &Value) -> impl Iterator<Item = &String> {
    let lists = ["dependencies", "devDependencies"].map(|it| manifest[it].as_object());
    lists.into_iter().flatten().flat_map(|it| it.keys())
}

/// The patterns of a workspace's members, from its manifest and pnpm's file.
fn patterns<'a>(manifest: &'a Value, pnpm: &'a str) -> Vec<&'a str> {
    let listed =
        manifest["workspaces"].as_array().or(manifest["workspaces"]["packages"].as_array());
    let mut lines = pnpm.lines().skip_while(|it| !it.starts_with("packages:"));
    let first = lines.next().and_then(|it| it.strip_prefix("packages:"));
    let lines =
        first.into_iter().chain(lines.take_while(|it| !it.starts_with(char::is_alphabetic)));
    let items = lines.filter_map(|it| it.split('#').next()).flat_map(|it| it.split(','));
    let items =
        items.map(|it| it.trim_start_matches([' ', '-']).trim_matches([' ', '[', ']', '"', '\'']));
    listed
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
        .chain(items)
        .filter(|it| !it.is_empty())
        .collect()
}

/// Whether the parts of a path fit those of a pattern, in which `**` is any folders and `*` any letters.
fn matches(pattern: &[&str], path: &[&str]) -> bool {
    match (pattern, path) {
        ([], _) => path.is_empty(),
        (["**", rest @ ..], _) => (0..=path.len()).any(|at| matches(rest, &path[at..])),
        (_, []) => false,
        ([first, rest @ ..], [name, below @ ..]) => {
            let fits = match first.split_once('*').zip(first.rsplit_once('*')) {
                Some(((head, _), (_, tail))) => name.starts_with(head) && name.ends_with(tail),
                None => first == name,
            };
            fits && matches(rest, below)
        }
    }
}
