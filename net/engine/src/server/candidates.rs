//! The players who have offered to take over as host, and which of them can be reached.

use crate::{api::PlayerId, protocol::Successor};
use std::{collections::BTreeMap, time::Duration};

/// Two to name, and two that are ready to replace them.
const WANTED: usize = 4;
/// A player may allow the game through a firewall at any time.
const RETRY_PAUSE: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// To be probed from this time on.
    Due(Duration),
    Probing,
    Reached,
}

struct Candidate {
    successor: Successor,
    reach: Reach,
    /// Whether the present connection has made this offer. It may make only one.
    offered: bool,
    failures: u32,
}

#[derive(Default)]
pub(crate) struct Candidates {
    all: BTreeMap<PlayerId, Candidate>,
    /// Those whose first probe has failed, until that has been logged.
    unreachable: Vec<Successor>,
}

impl Candidates {
    pub(super) fn offer(&mut self, successor: Successor) {
        match self.all.get_mut(&successor.player) {
            Some(known) if known.offered || known.successor == successor => known.offered = true,
            _ => self.insert(successor, Reach::Due(Duration::ZERO), true),
        }
    }

    /// One that the host before this one has reached.
    pub(super) fn inherit(&mut self, successor: Successor) {
        self.insert(successor, Reach::Reached, false);
    }

    fn insert(&mut self, successor: Successor, reach: Reach, offered: bool) {
        let candidate = Candidate {
            successor,
            reach,
            offered,
            failures: 0,
        };
        self.all.insert(candidate.successor.player, candidate);
    }

    /// The player has a new connection, and may have a new socket too.
    pub(super) fn expect_offer(&mut self, player: PlayerId) {
        if let Some(known) = self.all.get_mut(&player) {
            known.offered = false;
        }
    }

    pub(super) fn retain(&mut self, mut keep: impl FnMut(PlayerId) -> bool) {
        self.all.retain(|player, _| keep(*player));
    }

    pub(super) fn get(&self, player: PlayerId) -> Option<&Successor> {
        Some(&self.all.get(&player)?.successor)
    }

    /// The best first.
    pub(super) fn reached(&self) -> Vec<Successor> {
        let reached = self.all.values().filter(|it| it.reach == Reach::Reached);
        let mut reached: Vec<_> = reached.map(|it| it.successor.clone()).collect();
        // Only one with a key can keep the room, and be followed by those who came by its code.
        reached.sort_by_key(|it| (it.key.is_none(), is_on_this_machine(it)));
        reached
    }

    pub(super) fn take_unreachable(&mut self) -> Vec<Successor> {
        std::mem::take(&mut self.unreachable)
    }

    /// The one that has waited longest, unless enough are known or being probed.
    pub(crate) fn begin_probe(&mut self, now: Duration) -> Option<Successor> {
        let taken = |local: bool| {
            let busy = self
                .all
                .values()
                .filter(|it| !matches!(it.reach, Reach::Due(_)));
            busy.filter(|it| is_on_this_machine(&it.successor) == local)
                .count()
        };
        let has_room = [false, true].map(|local| taken(local) < WANTED);
        let due = self.all.values_mut().filter_map(|it| match it.reach {
            Reach::Due(since) if since <= now => Some((since, it)),
            _ => None,
        });
        let (_, next) = due
            .filter(|(_, it)| has_room[usize::from(is_on_this_machine(&it.successor))])
            .min_by_key(|(since, _)| *since)?;
        next.reach = Reach::Probing;
        Some(next.successor.clone())
    }

    pub(crate) fn end_probe(&mut self, probed: &Successor, reached: bool, now: Duration) {
        let Some(known) = self
            .all
            .get_mut(&probed.player)
            .filter(|it| it.successor == *probed)
        else {
            return;
        };
        if reached {
            known.reach = Reach::Reached;
            return;
        }
        // A key gets through a firewall that a port does not.
        if known.successor.key.is_some() && known.successor.place.take().is_some() {
            known.reach = Reach::Due(now);
            return;
        }
        known.reach = Reach::Due(now + RETRY_PAUSE);
        known.failures += 1;
        if known.failures == 1 {
            self.unreachable.push(probed.clone());
        }
    }
}

/// Such a player goes down with the host, and nobody else can reach its loopback, so it comes last.
fn is_on_this_machine(successor: &Successor) -> bool {
    successor
        .place
        .is_some_and(|it| it.address.ip().is_loopback())
}
