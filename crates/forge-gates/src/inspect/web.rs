//! A web application's design tokens and the weight of what it sends to browsers.

use camino::Utf8Path;

use super::{Findings, Site, failure, own_files, pattern, unknown};
use crate::gate::Finding;
use crate::location::Location;

const BUDGET_KB: u64 = 1000;
/// Where bundlers put what browsers load.
const BUNDLES: [&str; 7] = [
    ".next/static",
    ".output/public",
    ".svelte-kit/output/client",
    "build/client",
    "dist",
    "build",
    "out",
];
const STYLES: [&str; 4] = ["css", "scss", "sass", "less"];
const COMPONENTS: [&str; 5] = ["jsx", "tsx", "vue", "svelte", "astro"];

pub(super) fn tokens(site: Site<'_>) -> Findings {
    let definition = pattern(r#"(--|\$|@)[\w-]+['"]?\s*:[^;}]*"#);
    let reference = pattern(r"var\(\s*--|:\s*[$@][\w-]|\b(theme|tokens)[.(]");
    let colour = pattern(
        r#"(?i)(?:[:\[,]\s*['"]?|\b(?:fill|stroke|color)=['"]|(?:solid|dashed|px|\s0)\s+)(#(?:[0-9a-f]{8}|[0-9a-f]{6}|[0-9a-f]{3,4})\b|(?:rgb|hsl|oklch)a?\(\s*[\d.][^)]*\))"#,
    );
    let comment = pattern(r"(?s)/\*.*?\*/|(?m:^\s*//[^\n]*)");
    let (mut findings, mut is_defined, mut is_used) = (Vec::new(), false, false);
    for path in own_files(site.now).filter(|path| !is_aside(path)) {
        let name = path.file_name().unwrap_or_default().to_lowercase();
        let ending = path.extension().unwrap_or_default();
        let is_styled = STYLES.contains(&ending) || COMPONENTS.contains(&ending);
        let is_theme = ["theme", "tokens", "tailwind.config", "palette"]
            .iter()
            .any(|word| name.contains(word))
            && (is_styled || ["js", "ts", "mjs", "cjs", "json"].contains(&ending));
        is_defined |= is_theme;
        is_used |= name.starts_with("tailwind.config");
        let Some(text) = is_styled.then(|| site.now.read(path)).flatten() else { continue };
        let text = comment.replace_all(&text, |found: &regex::Captures<'_>| {
            "\n".repeat(found[0].matches('\n').count())
        });
        // Tailwind brings a theme of its own, which its classes use.
        let has_theme = text.contains("tailwindcss") || text.contains("@tailwind");
        is_defined |= has_theme || definition.is_match(&text);
        is_used |= has_theme || reference.is_match(&text);
        for (line, text) in (1..).zip(text.lines()).filter(|_| !is_theme) {
            let rest = definition.replace_all(text, "");
            // A selector such as `a, #add {` holds no colour.
            let Some(found) = colour.captures(&rest).filter(|_| rest.contains([':', '=', '[']))
            else {
                continue;
            };
            let fix = "define it once as a token, such as `--color-accent`, and use that";
            let finding = Finding::at(
                Location { file: path.to_owned(), line },
                format!("{} is a colour, and not a token", &found[1]),
                fix,
            );
            findings.push(finding.about(format!("{path} {}", &found[1])));
        }
    }
    if !is_defined {
        findings.insert(
            0,
            failure(
                "no design token is defined",
                "define the colours as CSS variables, such as `:root { --color-text: #222 }`",
            )
            .about("defined"),
        );
    } else if !is_used {
        findings.insert(
            0,
            failure(
                "no style or component uses a design token",
                "use them, as in `color: var(--color-text)`",
            )
            .about("used"),
        );
    }
    Ok(findings)
}

/// Sketches, served files and minified code are not the product's styles.
fn is_aside(path: &Utf8Path) -> bool {
    path.iter().any(|part| ["pipeline", "docs", "public", "static", "icons"].contains(&part))
        || [".min.", ".test.", ".spec.", ".stories."]
            .iter()
            .any(|mark| path.as_str().contains(mark))
}

pub(super) fn bundle(site: Site<'_>) -> Findings {
    let build = site.build.ok_or_else(|| {
        unknown(
            "no build command is known",
            "name one under `checks:` in the config, such as `build: npm run build`",
        )
    })?;
    site.prepare(build)?;
    let manifests = own_files(site.now).filter(|path| path.file_name() == Some("package.json"));
    let folders: Vec<Vec<_>> = match &site.settings.bundle {
        Some(named) => vec![vec![named.clone()]],
        None => manifests
            .map(|path| BUNDLES.iter().map(|folder| path.with_file_name(folder)).collect())
            .collect(),
    };
    let budget = site.settings.budget_kb.unwrap_or(BUDGET_KB);
    let mut bundles = (folders.iter())
        .filter_map(|candidates| {
            candidates.iter().find_map(|folder| {
                let mut sent = (site.products)(folder);
                sent.retain(|file| matches!(file.path.extension(), Some("js" | "mjs" | "css")));
                Some((
                    folder,
                    sent.iter().map(|file| file.bytes).sum::<u64>().div_ceil(1000),
                    sent.into_iter().max_by_key(|file| file.bytes)?,
                ))
            })
        })
        .peekable();
    bundles.peek().ok_or_else(|| {
        unknown(
            format!("`{build}` left no scripts or styles where bundles usually go"),
            "name the folder under `profile.bundle` in the config",
        )
    })?;
    let over = bundles.filter(|(_, weight, _)| *weight > budget).map(|(folder, weight, largest)| {
        let message = format!("{folder} holds {weight} KB of scripts and styles, and the budget is {budget} KB; the largest is {}", largest.path);
        failure(message, "make it smaller, or have a person raise `profile.budget_kb` in the config").about(folder)
    });
    Ok(over.collect())
}
