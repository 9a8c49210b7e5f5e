//! `forge docs-refresh`
