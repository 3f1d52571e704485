//! The real editor, in a virtual display and on a scratch copy of `data/`.
#![cfg(target_os = "linux")]

mod authoring;
mod desktop;
mod files;
mod glance;
mod inspectors;
mod levels;
mod live;
mod packaging;
mod play;
mod released;
mod remote;
mod tutorial;
