//! The real editor, in a virtual display and on a scratch copy of `data/`.
#![cfg(target_os = "linux")]

mod authoring;
mod desktop;
mod files;

mod inspectors;
mod levels;
mod packaging;
mod play;
mod released;
mod remote;
mod tutorial;
