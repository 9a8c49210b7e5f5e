//! Reads the packages that Cargo, npm, Go and Python manifests declare.

use std::collections::BTreeSet;

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;

use super::{Tree, own_files, pattern};

/// A language's way of packaging.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ecosystem {
    /// `Cargo.toml`
    Cargo,
    /// `package.json`
    Npm,
    /// `go.mod`
    Go,
    /// `pyproject.toml`, `setup.py` or `setup.cfg`
    Python,
    /// `build.gradle` or `pom.xml`, of which only the version is read.
    Jvm,
}

/// What one manifest declares.
#[derive(Debug, Clone)]
pub struct Manifest {
    /// Its file.
    pub path: Utf8PathBuf,
    /// Whose it is.
    pub ecosystem: Ecosystem,
    /// The package's name. A workspace's root may have none.
    pub name: Option<String>,
    /// Its version, if it is written there.
    pub version: Option<String>,
    /// The names of the packages that it needs to run.
    pub dependencies: BTreeSet<String>,
    /// Those that it needs only to be developed.
    pub tools: BTreeSet<String>,
    /// All that it says, for the formats that are data.
    pub data: Value,
}

impl Manifest {
    /// Reads a file that is named like a manifest, or says why it cannot be read.
    pub fn read(tree: &dyn Tree, path: &Utf8Path) -> Option<Result<Self, String>> {
        let read: fn(&mut Self, &str) -> Result<(), String> = match path.file_name()? {
            "Cargo.toml" => Self::cargo,
            "package.json" => Self::npm,
            "go.mod" => Self::go,
            "pyproject.toml" => Self::pyproject,
            "setup.py" | "setup.cfg" => Self::setuptools,
            _ => return None,
        };
        let mut manifest = Self::empty(path);
        Some(read(&mut manifest, &tree.read(path)?).map(|()| manifest))
    }

    /// Every readable manifest of a project's own, the outermost first.
    pub fn all(tree: &dyn Tree) -> Vec<Self> {
        let mut all: Vec<_> =
            own_files(tree).filter_map(|path| Self::read(tree, path)?.ok()).collect();
        all.sort_by_key(|manifest| manifest.path.iter().count());
        let shared = all.iter().find_map(|manifest| manifest.text("/workspace/package/version"));
        for member in
            all.iter_mut().filter(|it| it.data.pointer("/package/version/workspace").is_some())
        {
            member.version.clone_from(&shared);
        }
        all
    }

    /// The Gradle or Maven build at a project's root.
    pub(super) fn jvm(tree: &dyn Tree) -> Option<Self> {
        const FILES: [&str; 4] =
            ["gradle.properties", "build.gradle.kts", "build.gradle", "pom.xml"];
        let stated = pattern(
            r#"(?mi)^\s*version(?:_name)?\s*=?\s*['"]?(\d[\w.+-]*)|(?s:\A(?:.*?</parent>)?.*?<version>(\d[^<]*))"#,
        );
        let read = |file: &str| {
            let text = tree.read(file.into())?;
            let version = stated
                .captures(&text)
                .and_then(|found| Some(found.iter().skip(1).flatten().next()?.as_str().to_owned()));
            Some(Self { ecosystem: Ecosystem::Jvm, version, ..Self::empty(file.into()) })
        };
        FILES.into_iter().filter_map(read).min_by_key(|manifest| manifest.version.is_none())
    }

    /// The folder that it lies in.
    pub fn folder(&self) -> &Utf8Path {
        self.path.parent().unwrap_or("".into())
    }

    /// The text at a JSON pointer into its data.
    pub fn text(&self, pointer: &str) -> Option<String> {
        Some(self.data.pointer(pointer)?.as_str()?.to_owned())
    }

    /// The first Python entry point that it installs as a command, such as `kiln.cli:main`.
    pub fn script(&self) -> Option<&str> {
        let tables = ["/project/scripts", "/tool/poetry/scripts"].into_iter();
        tables
            .filter_map(|pointer| self.data.pointer(pointer)?.as_object())
            .flatten()
            .find_map(|(_, it)| it.as_str())
    }

    fn empty(path: &Utf8Path) -> Self {
        Self {
            path: path.to_owned(),
            ecosystem: Ecosystem::Python,
            name: None,
            version: None,
            dependencies: BTreeSet::new(),
            tools: BTreeSet::new(),
            data: Value::Null,
        }
    }

    fn keys(&self, pointer: &str) -> impl Iterator<Item = &String> {
        self.data
            .pointer(pointer)
            .and_then(Value::as_object)
            .into_iter()
            .flat_map(|table| table.keys())
    }

    fn cargo(&mut self, text: &str) -> Result<(), String> {
        (self.ecosystem, self.data) = (Ecosystem::Cargo, toml(text)?);
        (self.name, self.version) = (self.text("/package/name"), self.text("/package/version"));
        let targets =
            self.data["target"].as_object().into_iter().flat_map(|targets| targets.values());
        let sections: Vec<_> = targets.chain([&self.data]).collect();
        let names = |kinds: &[&str]| {
            let tables = sections
                .iter()
                .flat_map(|section| kinds.iter().filter_map(|kind| section[kind].as_object()));
            tables
                .flatten()
                .map(|(key, entry)| entry["package"].as_str().unwrap_or(key).to_owned())
                .collect()
        };
        self.dependencies = names(&["dependencies", "build-dependencies"]);
        self.tools = names(&["dev-dependencies"]);
        Ok(())
    }

    fn npm(&mut self, text: &str) -> Result<(), String> {
        self.ecosystem = Ecosystem::Npm;
        self.data = serde_json::from_str(text).map_err(|error| error.to_string())?;
        (self.name, self.version) = (self.text("/name"), self.text("/version"));
        self.dependencies =
            self.keys("/dependencies").chain(self.keys("/optionalDependencies")).cloned().collect();
        self.tools = self.keys("/devDependencies").cloned().collect();
        Ok(())
    }

    fn go(&mut self, text: &str) -> Result<(), String> {
        self.ecosystem = Ecosystem::Go;
        for line in
            text.lines().filter(|line| !line.contains("=>") && !line.contains("// indirect"))
        {
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                ["module", name, ..] => self.name = Some(name.trim_matches('"').to_owned()),
                ["require", name, version, ..] | [name, version, ..]
                    if version.starts_with('v') && name.contains(['.', '/']) =>
                {
                    self.dependencies.insert(name.to_owned());
                }
                ["require", name, _, ..] => _ = self.dependencies.insert(name.to_owned()),
                _ => {}
            }
        }
        Ok(())
    }

    fn pyproject(&mut self, text: &str) -> Result<(), String> {
        self.data = toml(text)?;
        let field = |name| {
            self.text(&format!("/project/{name}"))
                .or_else(|| self.text(&format!("/tool/poetry/{name}")))
        };
        (self.name, self.version) =
            (field("name").map(|name| python_name(&name)), field("version"));
        let listed = self.data["project"]["dependencies"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str);
        self.dependencies = listed
            .chain(self.keys("/tool/poetry/dependencies").map(String::as_str))
            .map(python_name)
            .collect();
        Ok(())
    }

    /// `setup.py` is a program, so only what it states plainly is known.
    fn setuptools(&mut self, text: &str) -> Result<(), String> {
        let first = |source: &str| {
            Some(pattern(source).captures(text)?.iter().skip(1).flatten().next()?.as_str())
        };
        self.name =
            first(r#"\bname\s*=\s*['"]([\w.-]+)|(?m)^name\s*=\s*([\w.-]+)\s*$"#).map(python_name);
        self.version = first(r#"\bversion\s*=\s*['"]?(\d[\w.+-]*)"#).map(str::to_owned);
        let listed =
            first(r"install_requires\s*=\s*(?:\[((?:[^\[\]]|\[[^\]]*\])*)\]|((?:\s*\n[ \t]+.+)+))")
                .unwrap_or_default();
        let names = listed
            .split([',', '\n'])
            .map(|entry| python_name(entry.trim_start_matches([' ', '\t', '"', '\''])));
        self.dependencies = names.filter(|name| !name.is_empty()).collect();
        let script = first(r"(?s)console_scripts.*?=\s*([\w.]+:\w+)");
        self.data = serde_json::json!({ "project": { "scripts": { "main": script } } });
        Ok(())
    }
}

/// The name in a Python requirement such as `Scikit_Learn>=1`, as an index compares it.
pub fn python_name(requirement: &str) -> String {
    let name =
        requirement.trim().split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)).next();
    name.unwrap_or_default().to_lowercase().replace(['_', '.'], "-")
}

fn toml(text: &str) -> Result<Value, String> {
    toml::from_str(text).map_err(|error| error.message().to_owned())
}
