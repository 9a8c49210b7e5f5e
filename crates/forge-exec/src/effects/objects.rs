//! Makes and reads git trees. It uses an index of its own, so the person's is never touched.

use std::collections::BTreeMap;

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::evidence::state::ObjectId;
use forge_gates::compare::{Edit, Version};

use super::history::ScratchIndex;
use super::store::Store;
use super::worktree::{Status, Worktree};
use super::{files, git};
use crate::Result;

/// An untracked file that is larger stays out of git's objects, and a larger file's text is not read.
pub const MAX_FILE_BYTES: u64 = 8 << 20;

/// What a file of a new tree is to hold.
#[derive(Debug, Clone)]
pub enum Content {
    /// What it holds in the working tree, which may be nothing.
    Working,
    /// What it holds in this commit or tree, which may be nothing.
    AsIn(ObjectId),
    /// These bytes, and whether they are a program.
    Bytes(Vec<u8>, bool),
    /// There is no such file.
    Absent,
}

impl Worktree {
    /// The working tree as a git tree, or its commit if nothing differs from that.
    pub fn capture(&self, status: &Status) -> Result<ObjectId> {
        let head = &status.state.head.clone().map_or_else(|| self.empty_tree(), Ok)?;
        let is_huge = |path: &Utf8PathBuf| {
            status.untracked.contains(path)
                && self
                    .root
                    .join(path)
                    .symlink_metadata()
                    .is_ok_and(|found| found.len() > MAX_FILE_BYTES)
        };
        let files = status.state.dirty.keys().filter(|path| !is_huge(path));
        self.compose(head, files.map(|path| (path.clone(), Content::Working)).collect())
    }

    /// A tree that is `base` but for these files.
    pub fn compose(&self, base: &ObjectId, files: Vec<(Utf8PathBuf, Content)>) -> Result<ObjectId> {
        if files.is_empty() {
            return Ok(base.clone());
        }
        let index = ScratchIndex::of(self, base)?;
        let git = |arguments: &[&str]| index.git(arguments);
        let (mut working, mut removed, mut entries) = (String::new(), String::new(), String::new());
        let mut listings = BTreeMap::new();
        for (path, content) in files {
            let path = self.outer(&path);
            let entry = match content {
                Content::Working if self.top.join(&path).join(".git").exists() => {
                    Some(format!("160000 {}", capture_submodule(&self.top.join(&path))?))
                }
                Content::Working => {
                    working.extend([path.as_str(), "\0"]);
                    continue;
                }
                Content::AsIn(tree) => {
                    if !listings.contains_key(&tree) {
                        listings.insert(tree.clone(), self.entries(&tree)?);
                    }
                    listings[&tree].get(&path).cloned()
                }
                Content::Bytes(bytes, is_program) => {
                    let mut hash = git(&["hash-object", "-w", "--stdin", "--path", path.as_str()]);
                    let blob = git::output(git::feed(&mut hash, bytes)?)?;
                    Some(format!("{} {blob}", if is_program { 100755 } else { 100644 }))
                }
                Content::Absent => None,
            };
            match entry {
                Some(entry) => entries.extend([&entry, "\t", path.as_str(), "\0"]),
                None => removed.extend([path.as_str(), "\0"]),
            }
        }
        let updates: [(&[&str], String); 3] = [
            (&["update-index", "-z", "--force-remove", "--stdin"], removed),
            (&["update-index", "-z", "--add", "--remove", "--replace", "--stdin"], working),
            (&["update-index", "-z", "--add", "--replace", "--index-info"], entries),
        ];
        for (arguments, input) in updates.iter().filter(|(_, input)| !input.is_empty()) {
            git::output(git::feed(&mut git(arguments), input)?)?;
        }
        index.tree()
    }

    /// Each file of a tree under the project, as git names it, with its mode, kind and object.
    pub fn entries(&self, tree: &ObjectId) -> Result<BTreeMap<Utf8PathBuf, String>> {
        let listing = git::output(
            git::command(&self.top).args(["ls-tree", "-r", "-z", tree.as_str()]).args(self.scope()),
        )?;
        let entries = listing.split_terminator('\0').filter_map(|line| line.split_once('\t'));
        Ok(entries.map(|(entry, path)| (path.into(), entry.to_owned())).collect())
    }

    /// The files that differ between two trees, with their texts.
    pub fn edits(&self, before: &ObjectId, after: &ObjectId) -> Result<Vec<Edit>> {
        let mut command = git::command(&self.top);
        command.args([
            "diff-tree",
            "-r",
            "-z",
            "--raw",
            "--find-renames",
            before.as_str(),
            after.as_str(),
        ]);
        let listing = git::output(command.args(self.scope()))?;
        let (mut fields, mut sides) = (listing.split_terminator('\0'), Vec::new());
        while let (Some(header), Some(old)) = (fields.next(), fields.next()) {
            let [_, _, was, is, action] = header.split(' ').collect::<Vec<_>>()[..] else {
                continue;
            };
            let new = if action.starts_with('R') { fields.next().unwrap_or(old) } else { old };
            sides.push(
                [(old, was, action != "A"), (new, is, action != "D")]
                    .map(|(path, blob, exists)| exists.then_some((path, blob))),
            );
        }
        let texts =
            self.texts(sides.iter().flatten().flatten().map(|(_, blob)| *blob).collect())?;
        let version = |side: Option<(&str, &str)>| {
            let (path, blob) = side?;
            // What is no text differs as its name does.
            Some(Version {
                path: self.inner(path)?.to_owned(),
                text: texts.get(blob).map_or(blob.to_owned(), String::clone),
            })
        };
        Ok(sides
            .into_iter()
            .map(|[old, new]| Edit { before: version(old), after: version(new) })
            .collect())
    }

    /// The texts of those of these blobs that are text, and not too large.
    fn texts<'a>(&self, blobs: Vec<&'a str>) -> Result<BTreeMap<&'a str, String>> {
        let ask = |mode: &str, blobs: &[&str]| {
            let input: String = blobs.iter().flat_map(|blob| [blob, "\n"]).collect();
            git::bytes(git::feed(git::command(&self.top).args(["cat-file", mode]), input)?)
        };
        let sizes = ask("--batch-check=%(objectsize)", &blobs)?;
        let sizes = String::from_utf8_lossy(&sizes);
        let sized = blobs
            .into_iter()
            .zip(sizes.lines())
            .filter_map(|(blob, size)| Some((blob, size.parse::<usize>().ok()?)));
        let (wanted, sizes): (Vec<_>, Vec<_>) =
            sized.filter(|(_, size)| *size as u64 <= MAX_FILE_BYTES).unzip();
        let all = ask("--batch=", &wanted)?;
        let mut rest = &all[..];
        let mut next = |size: usize| {
            // Each stands between an empty header line and a line end.
            let text = files::decode(rest.split_off(..size + 2)?.get(1..=size).unwrap_or_default());
            Some(text.replace("\r\n", "\n")).filter(|text| !text.contains('\0'))
        };
        Ok(wanted
            .into_iter()
            .zip(sizes)
            .filter_map(|(blob, size)| Some((blob, next(size)?)))
            .collect())
    }

    /// A patch that turns one tree into another.
    pub fn patch(&self, from: &ObjectId, to: &ObjectId, except: &[&Utf8Path]) -> Result<Vec<u8>> {
        git::bytes(&mut self.diff(&["--binary"], [from, to], except))
    }

    /// The same to be read rather than applied: from the project's root, with renames found and binary files only named.
    pub fn readable_patch(
        &self,
        from: &ObjectId,
        to: &ObjectId,
        except: &[&Utf8Path],
    ) -> Result<String> {
        let relative = format!("--relative={}", self.outer("".into()));
        git::output(&mut self.diff(&["--find-renames", &relative], [from, to], except))
            .map(|diff| if diff.is_empty() { diff } else { diff + "\n" })
    }

    fn diff(
        &self,
        options: &[&str],
        trees: [&ObjectId; 2],
        except: &[&Utf8Path],
    ) -> std::process::Command {
        let mut command = git::command(&self.top);
        command
            .args([
                "-c",
                "core.quotePath=false",
                "diff-tree",
                "-r",
                "--patch",
                "--ignore-submodules",
            ])
            .args(options)
            .args(trees.map(ObjectId::as_str))
            .args(self.scope());
        command.args(except.iter().map(|path| format!(":(exclude,literal){}", self.outer(path))));
        command
    }
}

/// What stands for a submodule in a tree. With uncommitted work that is a tree of its own, not a commit.
fn capture_submodule(root: &Utf8Path) -> Result<ObjectId> {
    let inner = Worktree::of(root, &Store::of(root))?;
    inner.capture(&inner.status()?)
}
