//! Whole scans of small projects.
