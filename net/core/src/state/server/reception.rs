//! Reads all the packets that have come since the last step. One client's packets change nothing of
//! another's, so threads can share them.

use super::settings::Settings;
use super::store::ObjectStore;
use super::viewer::{Dropped, Viewer};
use crate::ids::PlayerId;
use crate::state::Message;
use crate::state::codec::{Decoded, Fault};
use crate::workers::{self, ONE_JOB};
use std::collections::BTreeMap;
use std::time::Duration;

type Packet = (PlayerId, Vec<u8>);

/// What came of one player's packets.
pub(crate) struct Heard {
    pub(crate) player: PlayerId,
    pub(crate) messages: Vec<Message>,
    /// The packets after it were not read.
    pub(crate) fault: Option<Fault>,
}

struct Job<'a> {
    viewer: &'a mut Viewer,
    packets: &'a [Packet],
    heard: Heard,
    dropped: Dropped,
}

pub(super) struct Reception<'a> {
    pub(super) store: &'a ObjectStore,
    pub(super) settings: &'a Settings,
    pub(super) now: Duration,
    /// The server's, in ticks.
    pub(super) time: f64,
}

impl Reception<'_> {
    /// `packets` is in the order of the players' ids.
    pub(super) fn read(
        &self,
        viewers: &mut BTreeMap<PlayerId, Viewer>,
        packets: &[Packet],
        dropped: &mut Dropped,
    ) -> Vec<Heard> {
        let (mut viewers, mut jobs) = (viewers.iter_mut().peekable(), Vec::new());
        for packets in packets.chunk_by(|a, b| a.0 == b.0) {
            let player = packets[0].0;
            while viewers.next_if(|(id, _)| **id < player).is_some() {}
            let viewer = viewers.next_if(|(id, _)| **id == player);
            jobs.extend(viewer.map(|(_, viewer)| Job {
                viewer,
                packets,
                heard: Heard {
                    player,
                    messages: Vec::new(),
                    fault: None,
                },
                dropped: Dropped::default(),
            }));
        }
        workers::share(self.settings.workers, jobs.chunks_mut(ONE_JOB), |jobs| {
            for job in jobs {
                job.heard.fault = self.run(job).err();
            }
        });
        for job in &jobs {
            dropped.over_rate += job.dropped.over_rate;
            dropped.unseen_object += job.dropped.unseen_object;
        }
        jobs.into_iter().map(|job| job.heard).collect()
    }

    fn run(&self, job: &mut Job) -> Decoded<()> {
        let (viewer, dropped) = (&mut *job.viewer, &mut job.dropped);
        for (_, packet) in job.packets {
            for message in viewer.receive(packet, self.settings, dropped, self.now, self.time)? {
                let has = |id| (self.store.place(id)).is_some_and(|it| viewer.visibility.has(it));
                match message.object.is_none_or(has) {
                    true => job.heard.messages.push(message),
                    false => dropped.unseen_object += 1,
                }
            }
        }
        Ok(())
    }
}
