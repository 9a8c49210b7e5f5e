//! `forge dream`

use forge_exec::Result;
use forge_exec::runs::dream::{Dreamt, dream};
use serde_json::json;

use crate::cli::Context;
use crate::output::Output;

pub fn run(context: &Context) -> Result<Output> {
    let Dreamt { dream, digest, file } = dream(&context.project()?)?;
    let mut data = json!(dream);
    data["file"] = file.as_str().into();
    Ok(Output::new(context.format, &data, || format!("{digest}\nKept in {file}.\n")))
}
