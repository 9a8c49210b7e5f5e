//! Programs that take sources and a destination: `cp`, `mv`, `ln`, `install` and `rsync`.

use super::Change::{Content, Removal, Unpack};
use super::call::Call;
use super::disk::{file_name, join};
use super::mark::UNKNOWN;
use super::walk::Shell;

/// Records what `cp` writes.
pub fn cp(shell: &mut Shell<'_>, call: &Call) {
    let is_recursive = call.has("-r -R -a --recursive --archive");
    for (source, target) in pairs(shell, call) {
        if is_recursive || !shell.is_folder(source) {
            shell.copy(source, &target);
        }
    }
}

/// Records what `mv` writes and removes.
pub fn mv(shell: &mut Shell<'_>, call: &Call) {
    for (source, target) in pairs(shell, call) {
        shell.rename(source, &target);
    }
}

/// Records the links that `ln` makes.
pub fn ln(shell: &mut Shell<'_>, call: &Call) {
    match call.operands.as_slice() {
        [source] if !call.has("-t --target-directory") => shell.write(file_name(source), Content),
        // `-n` replaces a link to a folder, which a listing cannot tell from the folder.
        [_, link] if call.has("-n -h --no-dereference") && !link.ends_with(['/', '.']) => {
            shell.write(link, Content)
        }
        _ => pairs(shell, call).iter().for_each(|(_, link)| shell.write(link, Content)),
    }
}

/// Records what `install` writes.
pub fn install(shell: &mut Shell<'_>, call: &Call) {
    if call.has("-d --directory") {
        call.operands.iter().for_each(|folder| shell.make_folder(folder));
    } else {
        cp(shell, call);
    }
}

/// Records what `rsync` writes on this machine.
pub fn rsync(shell: &mut Shell<'_>, call: &Call) {
    let is_remote = |path: &str| path.split('/').next().is_some_and(|host| host.contains(':'));
    let Some((destination, sources)) = call.operands.split_last() else { return };
    if call.has("-n --list-only") || is_remote(destination) {
        return;
    }
    let is_recursive = call.has("-r -a --recursive --archive");
    let is_filtered = call.has("-f --filter --exclude --exclude-from --files-from");
    let into_folder =
        sources.len() > 1 || destination.ends_with('/') || shell.is_folder(destination);
    for source in sources {
        let is_folder = shell.is_folder(source);
        let keeps_name = (into_folder || is_folder) && !source.ends_with('/');
        let name = file_name(source).rsplit(':').next().unwrap_or_default();
        let target = if keeps_name { join(destination, name) } else { destination.clone() };
        if is_recursive
            && ((is_folder && is_filtered) || (is_remote(source) && source.ends_with('/')))
        {
            shell.write(&target, Unpack);
        } else if is_recursive || !is_folder {
            shell.copy(source, &target);
        }
    }
}

/// Each source with the path that it gets.
fn pairs<'a>(shell: &mut Shell<'_>, call: &'a Call) -> Vec<(&'a str, String)> {
    let named = call.value("-t --target-directory");
    let last = call.operands.split_last().map(|(last, sources)| (last.as_str(), sources));
    let Some((destination, sources)) = named.map(|folder| (folder, &call.operands[..])).or(last)
    else {
        return Vec::new();
    };
    // An unknown operand may be an option, so it does not show that there are several sources.
    let several = sources.iter().filter(|source| !source.contains(UNKNOWN)).count() > 1;
    let into_folder = named.is_some()
        || several
        || (!call.has("-T --no-target-directory") && shell.is_folder(destination));
    let keeps_parents = call.has("--parents");
    let pair = |source: &'a String| {
        // With a slash after a name that does not exist yet, a folder takes that name itself.
        let goes_inside = into_folder || (destination.ends_with('/') && !shell.is_folder(source));
        let name = if keeps_parents { source.trim_start_matches('/') } else { file_name(source) };
        (
            source.as_str(),
            if goes_inside { join(destination, name) } else { destination.to_owned() },
        )
    };
    let mut pairs: Vec<_> = sources.iter().map(pair).collect();
    if call.has("-n --no-clobber") {
        pairs.retain(|(source, target)| shell.is_folder(source) || !shell.exists(target));
    }
    pairs
}

impl Shell<'_> {
    /// Records that the file or folder `source` is copied to exactly `target`.
    pub fn copy(&mut self, source: &str, target: &str) {
        let mut files = Vec::new();
        let is_complete = self.descend(source, |entry| {
            if !entry.is_folder {
                let below =
                    entry.path.get(source.len()..).unwrap_or_default().trim_start_matches('/');
                files.push(if entry.depth == 0 { target.to_owned() } else { join(target, below) });
            }
            true
        });
        self.write_files(&files, Content);
        if !is_complete {
            self.write(target, Unpack);
        }
    }

    /// Records that the file or folder `source` is moved to exactly `target`.
    pub fn rename(&mut self, source: &str, target: &str) {
        self.copy(source, target);
        self.write(source, Removal);
    }
}
