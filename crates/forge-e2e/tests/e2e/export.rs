//! Formats for CI.
