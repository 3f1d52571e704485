//! A server and its clients over the in-memory network, on virtual time.

mod budget;
mod decoders;
mod events;
mod inputs;
mod interest;
mod joining;
mod lanes;
mod large_matches;
mod limits;
mod long_run;
mod overload;
mod pack;
mod quantise;
mod random_match;
mod rig;
mod slots;
mod stalls;
mod timeline;
