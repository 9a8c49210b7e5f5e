//! Tells knip where a package starts. It takes that from `package.json`, which names built files,
//! and where it cannot trace those to their sources it calls the whole public interface unused.

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::{Map, Value, json};

use super::Codebase;
use super::codebase::{JAVASCRIPT, folder_of, tidy};

const SETTINGS: [&str; 8] = [
    "knip.json",
    "knip.jsonc",
    ".knip.json",
    ".knip.jsonc",
    "knip.ts",
    "knip.js",
    "knip.config.ts",
    "knip.config.js",
];
/// What knip takes for entry points until it is given others.
const USUAL: &str = "{,src/}{index,cli,main}.{js,mjs,cjs,jsx,ts,tsx,mts,cts}";

/// Settings for knip at a root, unless the project has its own or needs none.
pub(super) fn settings(codebase: &Codebase, root: &Utf8Path) -> Option<String> {
    let fields = |path: &Utf8Path| serde_json::from_str::<Value>(codebase.text(path)).ok();
    let has_own = SETTINGS.iter().any(|name| codebase.files.contains(&root.join(name)))
        || fields(&root.join("package.json"))?.get("knip").is_some();
    let manifests = codebase.sources.keys().filter(|it| it.ends_with("package.json") && !has_own);
    let workspaces = manifests.filter_map(|manifest| {
        let (package, fields) = (folder_of(manifest), fields(manifest)?);
        let built = ["main", "module", "exports", "bin"].iter().flat_map(|it| texts(&fields[it]));
        let mut entries: Vec<_> = built.filter_map(|it| source(codebase, package, it)).collect();
        entries.first()?;
        entries.push(USUAL.into());
        let name = package.strip_prefix(root).ok()?.as_str();
        Some((if name.is_empty() { "." } else { name }.to_owned(), json!({ "entry": entries })))
    });
    let workspaces: Map<_, _> = workspaces.collect();
    (!workspaces.is_empty()).then(|| json!({ "workspaces": workspaces }).to_string())
}

fn texts(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(values) => values.iter().flat_map(texts).collect(),
        Value::Object(values) => values.values().flat_map(texts).collect(),
        _ => Vec::new(),
    }
}

/// `source/a.ts` for `dist/esm/a.js`, from the package's folder.
fn source(codebase: &Codebase, package: &Utf8Path, built: &str) -> Option<String> {
    let built = tidy(built.as_ref()).filter(|it| !codebase.files.contains(&package.join(it)))?;
    let tails =
        (1..built.iter().count()).map(|skipped| Utf8PathBuf::from_iter(built.iter().skip(skipped)));
    let stems =
        tails.flat_map(|tail| ["src", "source", "lib", ""].map(|it| Utf8Path::new(it).join(&tail)));
    let mut files = stems.flat_map(|stem| JAVASCRIPT.iter().map(move |it| stem.with_extension(it)));
    files.find(|it| codebase.sources.contains_key(&package.join(it))).map(Into::into)
}
