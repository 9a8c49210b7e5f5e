//! What the stores ask of an app: an identifier, and a version above the last.

use camino::{Utf8Path, Utf8PathBuf};

use super::version::{Rise, Version};
use super::{Findings, Site, Tree, locate, own_files, pattern, unknown};
use crate::gate::Finding;

/// What one file declares of an app: each field's name there, and its value if it has one.
struct App {
    path: Utf8PathBuf,
    identifiers: Vec<Field>,
    version: Field,
    build: Option<Field>,
}

type Field = (&'static str, Option<String>);

fn apps(tree: &dyn Tree) -> Vec<App> {
    own_files(tree).filter_map(|path| app(tree, path)).collect()
}

/// The first value that a pattern captures, unless it is that of a test target.
fn value(text: &str, source: &str) -> Option<String> {
    let pattern = pattern(source);
    let mut found = pattern
        .captures_iter(text)
        .map(|found| found[1].trim().trim_matches(['"', '\'']).to_owned());
    found.find(|value| !value.is_empty() && !value.ends_with("Tests"))
}

fn app(tree: &dyn Tree, path: &Utf8Path) -> Option<App> {
    let name = path.file_name()?;
    let known = [
        "build.gradle",
        "build.gradle.kts",
        "Info.plist",
        "project.pbxproj",
        "pubspec.yaml",
        "app.json",
    ];
    let text = known.contains(&name).then(|| tree.read(path))??;
    let (identifiers, version, build) = match name {
        "pubspec.yaml" => {
            let version = value(&text, r"(?m)^version:([^#\n]*)");
            let build = version.as_ref().and_then(|version| {
                Some(("build number", Some(version.split_once('+')?.1.to_owned())))
            });
            let is_app = tree.paths().contains(&path.with_file_name("lib/main.dart"))
                || path.parent() == Some("".into());
            is_app.then(|| {
                (vec![("name", value(&text, r"(?m)^name:([^#\n]*)"))], ("version", version), build)
            })?
        }
        "app.json" => {
            let data: serde_json::Value = serde_json::from_str(&text).ok()?;
            let expo = data.get("expo")?;
            let field = |name, pointer| {
                (
                    name,
                    expo.pointer(pointer)
                        .map(|it: &serde_json::Value| it.to_string().replace('"', "")),
                )
            };
            let builds = [
                field("android.versionCode", "/android/versionCode"),
                field("ios.buildNumber", "/ios/buildNumber"),
            ];
            let identifiers = [
                field("ios.bundleIdentifier", "/ios/bundleIdentifier"),
                field("android.package", "/android/package"),
            ];
            let is_targeted = |(name, _): &Field| {
                expo["platforms"].as_array().is_none_or(|all| {
                    all.iter().filter_map(|it| it.as_str()).any(|it| name.starts_with(it))
                })
            };
            (
                identifiers.into_iter().filter(is_targeted).collect(),
                field("version", "/version"),
                builds.into_iter().find(|(_, it)| it.is_some()),
            )
        }
        "Info.plist" => {
            let field = |key| (key, value(&text, &format!(r"<key>{key}</key>\s*<string>([^<]*)")));
            // Xcode now generates these keys from the project's settings, and leaves the rest here.
            let is_generated = !text.contains("CFBundle")
                && tree.paths().iter().any(|it| it.ends_with("project.pbxproj"));
            let is_other = text.contains("<string>BNDL<") || text.contains("<string>FMWK<");
            (!is_generated && !is_other).then(|| {
                (
                    vec![field("CFBundleIdentifier")],
                    field("CFBundleShortVersionString"),
                    Some(field("CFBundleVersion")),
                )
            })?
        }
        "project.pbxproj" => {
            let field = |key| (key, value(&text, &format!(r"\b{key} = ([^;]*);")));
            // The settings of Flutter's test target come first, and never change.
            let is_own = text.contains("MARKETING_VERSION") && !text.contains("FLUTTER_BUILD");
            is_own.then(|| {
                (
                    vec![field("PRODUCT_BUNDLE_IDENTIFIER")],
                    field("MARKETING_VERSION"),
                    Some(field("CURRENT_PROJECT_VERSION")),
                )
            })?
        }
        _ => {
            let field = |key| {
                (
                    key,
                    value(
                        &text,
                        &format!(r#"(?m)(?:^|[{{;])\s*{key}\b[ \t=(]*("[^"]*"|'[^']*'|[\w.]+)"#),
                    ),
                )
            };
            let is_app = pattern(r"(?m)^\s*applicationId\b|android\.?[aA]pplication\b")
                .is_match(&text)
                && !text.contains("apply false");
            is_app.then(|| {
                (vec![field("applicationId")], field("versionName"), Some(field("versionCode")))
            })?
        }
    };
    Some(App { path: path.to_owned(), identifiers, version, build })
}

fn found(site: Site<'_>) -> Result<Vec<App>, Box<Finding>> {
    Some(apps(site.now)).filter(|apps| !apps.is_empty()).ok_or_else(|| {
        unknown(
            "no app is declared",
            "add its build.gradle, Info.plist, pubspec.yaml or Expo app.json",
        )
    })
}

pub(super) fn identified(site: Site<'_>) -> Findings {
    let mut findings = Vec::new();
    for App { path, identifiers, version, build } in found(site)? {
        for (name, value) in identifiers.into_iter().chain([version]).chain(build) {
            let fault = match value {
                None => format!("{name} is missing"),
                Some(value) if value.starts_with("com.example.") => {
                    format!("{name} is the placeholder {value}")
                }
                Some(_) => continue,
            };
            findings.push(
                Finding::at(locate(site.now, &path, name), fault, "give the app its own")
                    .about(format!("{path} {name}")),
            );
        }
    }
    Ok(findings)
}

pub(super) fn risen(site: Site<'_>) -> Findings {
    let now = found(site)?;
    let Some(base) =
        site.base.filter(|base| base.changed.iter().any(|path| !crate::links::is_document(path)))
    else {
        return Ok(Vec::new());
    };
    let (mut findings, mut compared, earlier) = (Vec::new(), false, apps(base.tree));
    for (new, old) in
        now.iter().filter_map(|new| Some((new, earlier.iter().find(|old| old.path == new.path)?)))
    {
        // A value such as `flutter.versionCode` is set in another file, and judged there.
        let pair = |new: &Field, old: &Field| {
            Some((new.0, Version::read(new.1.as_ref()?)?, Version::read(old.1.as_ref()?)?))
        };
        let build =
            new.build.as_ref().zip(old.build.as_ref()).and_then(|(new, old)| pair(new, old));
        let version = pair(&new.version, &old.version);
        let rose = |(_, new, old): &(_, Version, Version)| new.rise_from(old) != Rise::None;
        let fell = |(_, new, old): &(_, Version, Version)| old.rise_from(new) != Rise::None;
        // Apple counts builds anew for each version. Google Play never does.
        let counts_anew = matches!(new.path.extension(), Some("plist" | "pbxproj"))
            && version.as_ref().is_some_and(rose);
        compared |= build.is_some() || version.is_some();
        let stuck = version
            .clone()
            .filter(fell)
            .or(build.filter(|_| !counts_anew).or(version).filter(|it| !rose(it)));
        findings.extend(stuck.map(|(name, is, was)| {
            let message = format!("{name} is {is}, and was {was} at {}", base.name);
            Finding::at(locate(site.now, &new.path, name), message, "raise it").about(&new.path)
        }));
    }
    if !compared && !earlier.is_empty() {
        return Err(unknown(
            "no app states its version as a plain number, here and at the base",
            "write it in the app's own build file",
        ));
    }
    Ok(findings)
}
