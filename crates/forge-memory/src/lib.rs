//! What a Forge project remembers. Text and time arrive as arguments.

pub mod journal;
