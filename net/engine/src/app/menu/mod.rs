//! The stock menu. It follows the network's typed events, as a game's own menu would, and finds the
//! widgets of `menu.ui` by name.

mod connect;
mod controls;
mod focus;
mod found;
mod games;
mod invite;
mod notices;
mod pages;
mod recordings;
mod rooms;
mod settings;
mod waiting;
pub(super) mod widgets;

pub(super) use pages::{Menu, MenuSetup};
