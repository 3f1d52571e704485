//! Tells everyone each player's round trip, when it has changed enough to matter.

use super::roster::Roster;
use crate::{protocol::Down, sim::Sim};
use fyrox_naia_core::session::Server;
use std::{cmp::Reverse, time::Duration};

const PERIOD: Duration = Duration::from_secs(1);
/// A change is news if it is over both of these: milliseconds, and one part in so many.
const LEAST_CHANGE_MS: u32 = 5;
const LEAST_CHANGE_PARTS: u32 = 10;
/// Keeps a message small however many play. The largest changes go first.
const MOST_AT_ONCE: usize = 16;

#[derive(Default)]
pub(super) struct Pings {
    next: Duration,
}

impl Pings {
    pub(super) fn update(
        &mut self,
        core: &mut Server,
        roster: &Roster,
        sim: &mut Sim,
        now: Duration,
    ) {
        if now < self.next {
            return;
        }
        self.next = now + PERIOD;
        let mut news = Vec::new();
        for id in roster.online() {
            let (Some(player), Some(link)) = (sim.players.get(id), core.stats(id.core())) else {
                continue;
            };
            let ping_ms = u32::try_from(link.rtt.as_millis()).unwrap_or(u32::MAX);
            let change = ping_ms.abs_diff(player.ping_ms);
            let is_first = player.ping_ms == 0 && change > 0;
            if is_first || change > LEAST_CHANGE_MS.max(player.ping_ms / LEAST_CHANGE_PARTS) {
                news.push((Reverse(change), id, ping_ms));
            }
        }
        news.sort_unstable();
        news.truncate(MOST_AT_ONCE);
        let pings: Vec<_> = news.into_iter().map(|(_, id, ms)| (id, ms)).collect();
        if !pings.is_empty() {
            sim.players.set_pings(&pings);
            roster.broadcast_with_update(core, &Down::Pings(pings));
        }
    }
}
