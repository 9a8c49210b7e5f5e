//! Builds a small web site. One step fails, and only what needs it is dropped.

use std::error::Error;
use std::num::NonZeroUsize;

use forge_dag::{Dag, Fate, Runner, Task};

const POSTS: [&str; 3] = ["Sourdough", "Rye", "Focaccia"];

fn main() -> Result<(), Box<dyn Error>> {
    let dag = Dag::new([
        ("posts", vec![]),
        ("style", vec![]),
        ("index", vec!["posts", "style"]),
        ("feed", vec!["posts"]),
        ("announce", vec!["feed", "index"]),
    ])?;
    for (number, wave) in (1..).zip(dag.waves()) {
        println!("wave {number}: {:?}", wave.iter().map(|&node| dag[node]).collect::<Vec<_>>());
    }
    let fates = Runner::new(&dag, NonZeroUsize::try_from(2)?)
        .weights(|node| if dag[node] == "posts" { 900 } else { 50 })
        .run(build)?;
    for (node, fate) in dag.nodes().zip(fates) {
        let said = match fate {
            Fate::Done(text) => text,
            Fate::Failed(error) => format!("failed: {error}"),
            Fate::Dropped { because } => format!("dropped: it needs {}", dag[because]),
            Fate::Refused(_) | Fate::NotStarted => "not run".into(),
        };
        println!("{:>8}  {said}", dag[node]);
    }
    Ok(())
}

fn build(task: Task<'_, &str, String>) -> Result<String, &'static str> {
    match *task.key() {
        "posts" => Ok(POSTS.map(|title| format!("<li>{title}")).concat()),
        "style" => Ok("<style>li{margin:1em}</style>".into()),
        "feed" => Err("the site has no base URL"),
        _ => Ok(task.inputs().map(|(_, text)| text.as_str()).collect()),
    }
}
