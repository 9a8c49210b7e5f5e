//! What a project remembers.
