//! A match as a series of frames, for spectators and recordings.
//!
//! A [`Writer`] turns a match's state into [`Frame`]s, and a [`World`] plays them. The frames
//! describe their own objects, so that a game which has changed can still read them. Unlike the wire
//! format, they are stored data: `docs/recording-format.md` gives the rules for changing them.

mod blocks;
mod error;
mod frame;
#[doc(hidden)]
pub mod fuzz;
mod lanes;
mod reader;
mod world;
mod writer;

pub use blocks::{Packer, Title};
pub use error::FeedError;
pub use frame::{
    Attachment, Call, ChatLine, Controller, Event, Frame, Header, Kind, MAX_FRAME_BYTES, Part,
    Pause, Placed, Player, Setting, Spawn,
};
pub use reader::{Reader, Source, title_of};
pub use world::{Entry, World};
pub use writer::Writer;
