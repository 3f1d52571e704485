//! A server and its clients over the in-memory network, on virtual time.

mod budget;
mod crowds;
mod decoders;
mod events;
mod flights;
mod inputs;
mod interest;
mod joining;
mod lanes;
mod large_matches;
mod limits;
mod long_run;
mod overload;
mod pack;
mod parts;
mod quantise;
mod quiet;
mod random_match;
mod rig;
mod slots;
mod slow_link;
mod slow_links;
mod stalls;
mod timeline;
