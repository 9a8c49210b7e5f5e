//! `forge report`
