//! Times Forge's programs beside a peer or a floor, in turns, and prints each ratio.

mod backlog;
mod docs;
mod evidence;
mod fixture;
mod hook;
mod measure;
mod memory;
mod observer;
mod trace;

fn main() {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let groups: &[(&str, fn())] = &[
        ("hook", hook::run),
        ("loop", backlog::run),
        ("evidence", evidence::run),
        ("trace", trace::run),
        ("memory", memory::run),
        ("observer", observer::run),
        ("docs", docs::run),
    ];
    println!("| Case | Forge | Beside | Its time | Ratio | Target |\n|---|--:|---|--:|--:|--:|");
    for (_, run) in groups
        .iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name))
    {
        run();
    }
}
