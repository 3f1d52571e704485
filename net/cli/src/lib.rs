//! Makes new fyrox-naia projects, and packages them.
//!
//! This library serves the `fyrox-naia` command and the editor's panel, and is not kept compatible
//! between releases.

#![warn(missing_docs)]

mod archive;
mod build;
mod files;
mod new;
mod package;
mod project;
mod target;
mod tool;
mod web;

pub use new::new_project;
pub use package::{Order, package};
pub use target::Target;
pub use tool::{Monitor, Progress, cargo};

/// The error is one line for the user, which names the cause.
pub type Outcome<T = ()> = Result<T, String>;
