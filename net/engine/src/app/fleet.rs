//! A server in an Agones fleet, where a process is one match.

use super::{Outcome, options::Operation, output};
use crate::{api::Status, peer::Network, server::capacity};
use fyrox_naia_io::agones::Agones;
use std::time::Duration;

pub(super) struct Fleet {
    agones: Agones,
    join_wait: Duration,
    /// The first level has loaded, and players can join.
    is_ready: bool,
    had_players: bool,
}

impl Fleet {
    pub(super) fn join(options: &Operation) -> Outcome<Self> {
        Ok(Self {
            agones: Agones::from_env().map_err(|error| error.to_string())?,
            join_wait: options.join_wait,
            is_ready: false,
            had_players: false,
        })
    }

    pub(super) fn update(&mut self, network: &Network, has_ticked: bool) {
        self.is_ready |= network.status().is_in_match();
        if !self.is_ready {
            return;
        }
        if has_ticked || network.status() == Status::Loading {
            self.agones.beat();
        }
        // A place that is kept for a lost player is not free.
        let taken = network.players().count() as u32;
        self.had_players |= taken > 0;
        self.agones.set_places(taken, capacity(network.sim()));
        if let Some(error) = self.agones.poll_error() {
            output::log(&format!("warning: {error}"));
        }
    }

    /// Whether nobody is left or can come back, or nobody came. Agones keeps an allocated server
    /// until it leaves by itself.
    pub(super) fn match_is_over(&self, network: &Network) -> bool {
        if self.had_players {
            return network.players().all(|player| player.computer);
        }
        let nobody_came = self
            .agones
            .allocated_for()
            .is_some_and(|time| time >= self.join_wait);
        if nobody_came {
            let seconds = self.join_wait.as_secs_f32();
            output::log(&format!(
                "stopping: nobody joined within {seconds} s of the allocation"
            ));
        }
        nobody_came
    }

    /// A server that never started only exits, which Agones counts as unhealthy.
    pub(super) fn leave(self) {
        if self.is_ready
            && let Err(error) = self.agones.shutdown()
        {
            output::log(&format!("warning: {error}"));
        }
    }
}
