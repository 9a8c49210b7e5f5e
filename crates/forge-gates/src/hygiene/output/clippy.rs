//! Reads `cargo clippy --message-format json`.

use std::collections::BTreeSet;

use camino::Utf8PathBuf;
use serde::Deserialize;

use super::{Place, Yield};
use crate::hygiene::{Analyser, Category, Finding, Priority};
use crate::location::Location;

/// Clippy's `correctness` group and rustc's likes of it. A message does not name its group.
const OUTRIGHT_WRONG: &str = "
    arithmetic_overflow invalid_reference_casting mutable_transmutes overflowing_literals
    unconditional_panic unconditional_recursion
    absurd_extreme_comparisons almost_swapped approx_constant async_yields_async bad_bit_mask
    cast_slice_different_sizes char_indices_as_byte_indices deprecated_semver
    derive_ord_xor_partial_ord derived_hash_with_manual_eq eager_transmute
    enum_clike_unportable_variant eq_op erasing_op if_let_mutex ifs_same_cond
    impl_hash_borrow_with_str_and_bytes impossible_comparisons ineffective_bit_mask
    infinite_iter inherent_to_string_shadow_display inline_fn_without_body invalid_regex
    inverted_saturating_sub invisible_characters iter_next_loop iter_skip_zero
    iterator_step_by_zero let_underscore_lock lint_groups_priority match_str_case_mismatch
    mem_replace_with_uninit min_max mistyped_literal_suffixes modulo_one mut_from_ref
    never_loop non_octal_unix_permissions nonsensical_open_options not_unsafe_ptr_arg_deref
    option_env_unwrap out_of_bounds_indexing overly_complex_bool_expr panicking_overflow_checks
    panicking_unwrap possible_missing_comma read_line_without_trim recursive_format_impl
    redundant_comparisons reversed_empty_ranges self_assignment serde_api_misuse
    size_of_in_element_count suspicious_splitn transmute_null_to_fn transmuting_null
    uninit_assumed_init uninit_vec unit_cmp unit_hash unit_return_expecting_ord
    unsound_collection_transmute unused_io_amount useless_attribute vec_resize_to_zero
    while_immutable_condition wrong_transmute zst_offset";

#[derive(Deserialize)]
#[serde(tag = "reason", rename_all = "kebab-case")]
enum Line {
    CompilerMessage(Said),
    BuildFinished { success: bool },
}

#[derive(Deserialize)]
struct Said {
    manifest_path: Utf8PathBuf,
    target: Target,
    message: Message,
}

#[derive(Deserialize)]
struct Target {
    src_path: Utf8PathBuf,
}

#[derive(Deserialize)]
struct Message {
    level: String,
    message: String,
    code: Option<Code>,
    spans: Vec<Span>,
}

#[derive(Deserialize)]
struct Code {
    code: String,
}

#[derive(Deserialize)]
struct Span {
    file_name: Utf8PathBuf,
    line_start: u32,
    is_primary: bool,
    expansion: Option<Box<Expansion>>,
}

#[derive(Deserialize)]
struct Expansion {
    span: Span,
}

pub(super) fn read(place: Place<'_>, text: &str) -> Result<Yield, String> {
    let (mut said, mut is_built) = (Vec::new(), None);
    for line in text.lines().filter_map(|line| serde_json::from_str(line).ok()) {
        match line {
            Line::CompilerMessage(it) => said.push(it),
            Line::BuildFinished { success } => is_built = Some(success),
        }
    }
    let is_built = is_built.ok_or("cargo did not start the build")?;
    // A benchmark that needs a nightly compiler is not broken.
    let nightly: BTreeSet<_> =
        said.iter().filter(|it| it.rule() == "E0554").map(|it| &it.target.src_path).collect();
    let mut findings = Vec::new();
    for said in said.iter().filter(|it| !nightly.contains(&it.target.src_path)) {
        let rule = said.rule();
        let kind = match said.message.level.as_str() {
            "error" => (Priority::P0, Category::Correctness),

            "warning" => warning(rule),
            _ => continue,
        };
        let finding = |it| Finding::new(Analyser::Clippy, kind, it, rule, &said.message.message);
        findings.extend(said.location(place).map(finding));
    }
    let is_stopped = findings.iter().any(|it| it.priority == Priority::P0);
    let is_aside = |path: &&Utf8PathBuf| path.iter().any(|it| matches!(it, "benches" | "examples"));
    if !is_built && !is_stopped && (nightly.is_empty() || !nightly.iter().all(is_aside)) {
        let error = said.iter().find(|it| it.message.level == "error");
        return Err(error.map_or("the build failed".into(), |it| it.message.message.clone()));
    }
    Ok(Yield { is_stopped, ..findings.into() })
}

fn warning(rule: &str) -> (Priority, Category) {
    let name = rule.trim_start_matches("clippy::");
    match rule {
        _ if OUTRIGHT_WRONG.split_whitespace().any(|it| it == name) => {
            (Priority::P1, Category::Correctness)
        }
        "dead_code" | "unreachable_code" | "unreachable_patterns" | "unused_macros" => {
            (Priority::P2, Category::DeadCode)
        }
        "unused_imports" | "unused_variables" | "unused_assignments" => {
            (Priority::P3, Category::DeadCode)
        }
        "unused_must_use" | "deprecated" => (Priority::P2, Category::Lint),
        _ => (Priority::P3, Category::Lint),
    }
}

impl Said {
    fn rule(&self) -> &str {
        self.message.code.as_ref().map_or(&self.message.level, |it| &it.code)
    }

    /// Paths start at the workspace, which is at or above the package. A place in another crate's
    /// macro gives way to the place that uses it.
    fn location(&self, place: Place<'_>) -> Option<Location> {
        let primary = self.message.spans.iter().find(|span| span.is_primary);
        std::iter::successors(primary, |span| Some(&span.expansion.as_ref()?.span)).find_map(
            |span| {
                let mut above = self.manifest_path.ancestors().skip(1);
                above.find_map(|it| place.at(it.join(&span.file_name), span.line_start))
            },
        )
    }
}
