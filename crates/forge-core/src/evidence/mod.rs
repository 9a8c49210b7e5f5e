//! Whether a change is proven: which checks to run, the bundle that reports them, whose change it is,
//! and what happens when an agent says that it is done.

pub mod bundle;
pub mod claim;
pub mod conversation;
pub mod markdown;
pub mod plan;
pub mod reflog;
pub mod state;
pub mod stop;
pub mod syntax;
pub mod trespass;
