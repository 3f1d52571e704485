//! A page serves nothing.

use super::{Outcome, options::Options};
use crate::{
    api::{Settings, TickTimes},
    peer::Network,
};

pub(super) struct Services;

impl Services {
    pub(super) fn new(_: &Options) -> Outcome<Self> {
        Ok(Self)
    }

    pub(super) fn open_web(&mut self, _: &Options, _: &mut Settings) -> Outcome {
        Ok(())
    }

    pub(super) fn print_addresses(&mut self, _: &Network) {}

    pub(super) fn update(&mut self, _: &Network, _: &[TickTimes]) {}

    pub(super) fn match_is_over(&self, _: &Network) -> bool {
        false
    }

    pub(super) fn stop(&mut self) {}
}
