//! Frozen with release 0.1.0: never edit this file. If it fails, a change has broken that release.
//!
//! A game written against release 0.1.0, with the files that it saved in `project/`. It uses every
//! public item, and must go on compiling, loading whole and playing. A later release gets a folder
//! of its own. The `released` modules of the editor's and the executor's tests are the other parts.

// The lints of later compilers, and deprecations, must not force an edit.
#![allow(clippy::all, deprecated)]

mod files;
mod game;
mod play;
mod saved;
mod signatures;
mod sockets;
mod traits;
mod values;

use fyrox_naia::testkit::{Kit, KitBuilder};
use std::{env, path::PathBuf};

fn project() -> PathBuf {
    PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("run by cargo"))
        .join("tests/released/project")
}

fn builder() -> KitBuilder {
    Kit::builder(game::game()).root(project())
}
