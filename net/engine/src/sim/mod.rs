//! The match as it stands on one peer, and what every role does to it alike.
//!
//! [`Sim`] is made of parts that each own their data. What takes several parts is a function of the
//! [`Stage`], in [`lifecycle`], [`authority`], [`motion`], [`carrying`] or [`picture`]. Nothing here
//! calls a script.

mod attachments;
pub(crate) mod authority;
mod bans;
mod bare;
pub(crate) mod carrying;
pub(crate) mod casting;
pub(crate) mod characters;
mod chat_log;
mod clock;
mod collider_history;
mod contacts;
mod data_files;
mod level;
pub(crate) mod lifecycle;
mod lifetimes;
mod local_peer;
mod manifest;
mod match_state;
mod messages;
pub(crate) mod motion;
mod object;
mod objects;
mod observed;
pub(crate) mod picture;
pub(crate) mod playback;
mod players;
mod random;
pub(crate) mod rewind;
mod room;
mod shelves;
mod sight;
mod spawn_points;
mod stage;
mod targets;
pub(crate) mod tasks;
mod transfers;
mod vantage;

pub(crate) use bans::Bans;
pub(crate) use bare::is_looks;
pub(crate) use chat_log::{ChatLog, Speech};
pub(crate) use clock::Clock;
pub(crate) use contacts::{Contact, Edge, collider_handle, collider_id};
pub(crate) use level::Level;
pub(crate) use local_peer::LocalPeer;
pub(crate) use match_state::SavedState;
pub(crate) use messages::{Caller, Letter, Order, Request, ServerCall};
pub(crate) use object::{Home, Mode, Object};
pub(crate) use objects::Group;
pub(crate) use room::{RoomClaim, RoomState};
pub(crate) use stage::{Counters, Sim, Stage};
