//! `repair`: settles damaged state and receipts by judging again.

use camino::Utf8PathBuf;
use forge_core::pipeline::acceptance::Acceptance;
use forge_core::pipeline::repair::Salvage;
use forge_core::pipeline::{Position, Review};
use forge_core::stored::FormatError;
use forge_core::{layout, stored};
use forge_gates::digest::Digest;

use super::court::Court;
use crate::effects::files;
use crate::effects::host::Caller;
use crate::project::{Project, Running};
use crate::{Error, Result};

/// What `repair` did.
#[derive(Debug)]
pub struct Repaired {
    /// The files that it rewrote because they could not be read.
    pub rewritten: Vec<Utf8PathBuf>,
    /// Where their old texts are kept.
    pub copies: Utf8PathBuf,
    /// The gates that it judged again.
    pub reviews: Vec<Review>,
    /// Where the project now stands.
    pub position: Position,
}

/// Repairs what needs it. Nothing is discarded: the damaged files are copied to the store first.
pub fn repair(project: &Project, caller: Caller) -> Result<Repaired> {
    let _lock = project.lock()?;
    let stamp = project.stamp(caller);
    let (state, receipts) = (project.read(layout::STATE)?, project.receipt_texts()?);
    if state.is_none() && receipts.is_empty() {
        return Err(Error::NoPipeline);
    }
    let salvage = Salvage::new(&state.unwrap_or_default(), &receipts, &stamp)
        .map_err(Error::format("pipeline/"))?;
    let accepted = match project.acceptances() {
        Err(Error::Format {
            cause: FormatError::Conflict(_) | FormatError::Invalid(_), ..
        }) => project.read(layout::ACCEPTED)?,
        other => other.map(|_| None)?,
    };
    let mut rewritten: Vec<_> =
        salvage.receipts_damaged.iter().map(|stage| stage.path(layout::RECEIPT)).collect();
    rewritten.extend(salvage.state_damaged.then(|| layout::STATE.into()));
    rewritten.extend(accepted.is_some().then(|| layout::ACCEPTED.into()));
    let texts = rewritten
        .iter()
        .map(|file| Ok(project.read(file)?.unwrap_or_default()))
        .collect::<Result<Vec<_>>>()?;
    let copies = project.store().shared.join("repaired").join(format!(
        "{}-{:.8}",
        stamp.date(),
        Digest::of_parts(&texts).to_string()
    ));
    rewritten
        .iter()
        .zip(&texts)
        .try_for_each(|(file, text)| files::write(&copies.join(file), text))?;

    if let Some(text) = accepted {
        let readable =
            text.split_inclusive('\n').filter(|line| stored::from_json::<Acceptance>(line).is_ok());
        project.write_record(layout::ACCEPTED.into(), &readable.collect::<String>())?;
    }
    let mut reviews = Vec::new();
    if salvage.is_needed() {
        let gates = Court::with(project, salvage.pipeline.clone(), Running::UnlessPassed)?
            .judge(salvage.in_doubt())?;
        let change = salvage.settle(&gates, &stamp);
        let settled = salvage.pipeline.after(&change);
        let lost =
            salvage.receipts_damaged.iter().filter(|stage| !settled.receipts.contains_key(stage));
        for receipt in lost.map(|stage| stage.path(layout::RECEIPT)) {
            files::remove(&project.root.join(&receipt))?;
            project.vouch(&receipt);
        }
        project.apply(&change)?;
        project.audit(
            "repair",
            serde_json::json!({ "files": rewritten, "stage": change.state.stage, "by": stamp.by }),
        );
        reviews.extend(gates.iter().map(|gate| settled.review(gate)));
    }
    Ok(Repaired { rewritten, copies, reviews, position: project.pipeline()?.position() })
}
