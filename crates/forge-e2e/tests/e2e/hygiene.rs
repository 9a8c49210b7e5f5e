//! `forge hygiene`
