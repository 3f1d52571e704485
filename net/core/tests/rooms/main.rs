//! A lobby's directory, on virtual time.

mod codes;
mod holding;
mod limits;
mod quick_match;
mod rig;
