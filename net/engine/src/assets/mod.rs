//! How the files under `data/` are read: as people's tools save them, never written to by a running
//! game, and with damage reported instead of crashing Fyrox. All access goes through Fyrox's
//! `ResourceIo`.

mod failure;
mod hierarchy;
mod io;
mod metadata;
mod outline;
mod path;
mod references;
mod reread;

pub(crate) use failure::{describe_failure, load_error};
pub(crate) use io::{files, guard, guard_for_play};
pub(crate) use metadata::{MetadataProblem, metadata_problems};
pub(crate) use path::asset_path;
pub(crate) use reread::reread;
