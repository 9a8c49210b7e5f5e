//! Prints what scheduling costs and how good its schedules are, as rows of a Markdown table.

mod makespan;
mod overhead;

#[expect(clippy::disallowed_methods, reason = "a benchmark is a program")]
fn main() {
    if !std::env::args().any(|word| word == "--no-header") {
        println!(
            "| Case | Forge | Beside | Its time | Ratio | Target |\n|---|--:|---|--:|--:|--:|"
        );
    }
    overhead::beside_dag_exec();
    overhead::growth();
    makespan::run();
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The last two cells of a row.
fn verdict(ratio: f64, target: Option<f64>) -> String {
    let missed = if target.is_some_and(|most| ratio > most) { " MISSED" } else { "" };
    format!("{ratio:.3}× | {}{missed}", target.map_or(String::new(), |most| format!("{most}×")))
}
