//! The example games, played through the test kit on the real data.

mod asteroids;
mod board;
mod bumpers;
mod chat;
mod computer;
mod hints;
mod inspector;
mod new_host;
mod outpost;
mod recordings;
mod senses;
mod sounds;
mod table;
mod tanks;
