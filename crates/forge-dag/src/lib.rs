//! Dependency graphs with a stable order, and errors that name the cycle.
//!
//! ```
//! use forge_dag::Dag;
//!
//! let dag = Dag::new([("test", vec!["build"]), ("build", vec![])]).unwrap();
//! assert_eq!(dag.order().map(|node| dag[node]).collect::<Vec<_>>(), ["build", "test"]);
//! ```

mod graph;
mod money;

pub use graph::{Dag, GraphError, NodeId};
pub use money::Money;
