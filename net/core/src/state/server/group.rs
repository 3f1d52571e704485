//! Clients whose packets are written together, sharing what they can.
//!
//! Groups share nothing with each other, so each can have a thread. Who is in which depends on the
//! clients alone, so the packets are the same for any number of threads.

use super::settings::Settings;
use super::store::{ObjectStore, SEND_PHASES};
use super::viewer::{Scratch, Viewer};
use super::visibility::PatchCache;
use crate::ids::{PlayerId, Tick};
use crate::state::codec::cursor::{Cursor, Put};
use crate::workers::{self, ONE_JOB};
use std::time::Duration;

const GROUP_SIZE: usize = 32;

/// What all groups read.
pub(super) struct Round<'a> {
    pub(super) store: &'a ObjectStore,
    pub(super) settings: &'a Settings,
    pub(super) tick: Tick,
    pub(super) now: Duration,
    /// Which send phases get an update, and how many clients they have in all.
    pub(super) due: [bool; SEND_PHASES],
    pub(super) updated: usize,
    pub(super) clients: usize,
}

#[derive(Default)]
struct Group {
    scratch: Scratch,
    /// Each after its length, and whom each is for.
    packets: Vec<u8>,
    receivers: Vec<PlayerId>,
}

impl Group {
    fn write(&mut self, viewers: &mut [&mut Viewer], round: &Round) {
        self.scratch.frames.begin_tick(round.updated);
        let mut patches = PatchCache::new();
        for viewer in viewers {
            let (player, is_update) = (viewer.visibility.player, round.due[viewer.phase]);
            let Viewer {
                visibility,
                channel,
                phase,
                crowd,
                ..
            } = viewer;
            if is_update {
                crowd.begin_update(round.clients);
                visibility.update(round.store, *phase, crowd.is_brief(), channel, &mut patches);
            }
            visibility.post(round.store, round.tick, channel, round.now);
            if !viewer.connected || viewer.has_overflowed(round.settings) {
                continue;
            }
            let emit = &mut |packet: &[u8]| {
                self.packets.blob(packet);
                self.receivers.push(player);
            };
            if is_update {
                viewer.send_update(round, &mut self.scratch, emit);
            } else {
                viewer.send_events(round.now, emit);
            }
        }
    }
}

#[derive(Default)]
pub(super) struct Groups(Vec<Group>);

impl Groups {
    /// Ends the tick for every client, and passes the packets to `emit`.
    pub(super) fn write(
        &mut self,
        mut viewers: Vec<&mut Viewer>,
        round: &Round,
        mut emit: impl FnMut(PlayerId, &[u8]),
    ) {
        let size = match viewers.len() {
            ..=ONE_JOB => ONE_JOB,
            _ => GROUP_SIZE,
        };
        let count = viewers.len().div_ceil(size);
        self.0.resize_with(count, Group::default);
        if count > 1 {
            // Like round trips give like baselines, and so chunks to share.
            viewers.sort_by_cached_key(|viewer| (viewer.phase, viewer.channel.round_trip()));
        }
        let jobs = self.0.iter_mut().zip(viewers.chunks_mut(size));
        workers::share(round.settings.workers, jobs, |(group, its)| {
            group.write(its, round)
        });

        for group in &mut self.0 {
            let mut packets = Cursor(&group.packets);
            for player in group.receivers.drain(..) {
                emit(player, packets.blob().unwrap_or_default());
            }
            // A burst, as of a join, does not keep its memory.
            group
                .packets
                .shrink_to(4 * group.packets.len().max(16 * 1024));
            group.packets.clear();
        }
    }
}
