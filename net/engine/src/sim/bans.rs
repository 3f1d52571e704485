//! The addresses from which nobody may join this match.

use super::stage::Sim;
use fyrox_naia_core::socket::subscriber;
use serde::{Deserialize, Serialize};
use std::{
    collections::BTreeMap,
    net::{IpAddr, SocketAddr},
};

/// Each with the reason that is shown. An IPv6 address stands for its whole /64.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Bans(BTreeMap<IpAddr, String>);

impl Bans {
    /// They are match state, and so pass to the next host.
    pub(crate) fn of(sim: &mut Sim) -> &mut Self {
        sim.match_state.get(sim.local.limits(), &mut sim.log)
    }

    pub(crate) fn add(&mut self, address: SocketAddr, reason: String) {
        self.0.insert(subscriber(address), reason);
    }

    /// Returns whether it was banned.
    pub(crate) fn remove(&mut self, address: IpAddr) -> bool {
        self.0.remove(&subscriber((address, 0).into())).is_some()
    }

    pub(crate) fn reason(&self, address: SocketAddr) -> Option<&str> {
        self.0.get(&subscriber(address)).map(String::as_str)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&IpAddr, &String)> {
        self.0.iter()
    }
}
