//! The library's behaviour, played with the test kit in a small game of its own.

mod attachment;
mod authority;
mod bodies;
mod chaos;
mod fields;
mod input;
mod interest;
mod lab;
mod levels;
mod migration;
mod mistakes;
mod motion;
mod physics;
mod players;
mod prediction;
mod random;
mod rewind;
mod rpcs;
