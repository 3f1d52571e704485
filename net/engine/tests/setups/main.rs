//! Scenarios for every callback and every operation of the context, each checked in every set-up.

mod animation;
mod attachment;
mod calls;
mod casts;
mod characters;
mod check;
mod effects;
mod fields;
mod lab;
mod motion;
mod objects;
mod ownership;
mod players;
mod time;
