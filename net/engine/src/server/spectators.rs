//! Those who only watch. They have no seat, and the core shows them no object: they are sent a feed.

use super::tap::ServerTap;
use crate::{
    api::{Player, PlayerId, Settings},
    protocol::{Down, Successor, encode},
    sim::Sim,
};
use fyrox_naia_core::{
    DisconnectReason,
    feed::{Frame, World},
    session::{Haste, Message, Server},
};
use std::{
    collections::{BTreeMap, VecDeque},
    time::Duration,
};

/// Far from the players' ids, which games may turn into teams and colours.
const FIRST_ID: u32 = 1_000_000_001;
const LONGEST_DELAY: Duration = Duration::from_secs(600);
/// A frame goes in pieces of at most this, or of half of `message_bytes`.
const PIECE_BYTES: usize = 16 * 1024;

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Connecting,
    /// It has yet to be sent a key frame.
    Connected,
    Watching,
}

pub(super) struct Spectators {
    most: u32,
    delay: Duration,
    sees_all: bool,
    present: BTreeMap<PlayerId, (Player, Phase)>,
    next_id: u32,
    /// `None` while nobody watches, unless a newcomer would need the past.
    tap: Option<ServerTap>,
    /// The frames that wait out the delay, each with when it is due.
    held: VecDeque<(Duration, Frame)>,
    /// As the frames that have been sent leave it.
    shown: World,
    /// The successors that all who are connected know.
    told: Option<Vec<Successor>>,
}

impl Spectators {
    pub(super) fn new(settings: &Settings) -> Self {
        let mut spectators = Self {
            most: settings.spectators,
            delay: settings.spectator_delay.min(LONGEST_DELAY),
            sees_all: settings.spectators_see_all,
            present: BTreeMap::new(),
            next_id: FIRST_ID,
            tap: None,
            held: VecDeque::new(),
            shown: World::default(),
            told: None,
        };
        spectators.start_or_stop();
        spectators
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &Player> {
        self.present.values().map(|(spectator, _)| spectator)
    }

    pub(super) fn check_room(&self) -> Result<(), DisconnectReason> {
        Err(DisconnectReason::Refused(match self.most {
            most if self.present.len() < most as usize => return Ok(()),
            0 => "this game takes no spectators".to_owned(),
            most => format!("the game has no room for more spectators than {most}"),
        }))
    }

    pub(super) fn take_id(&mut self) -> PlayerId {
        let next = self.next_id.wrapping_add(1).max(FIRST_ID);
        PlayerId(std::mem::replace(&mut self.next_id, next))
    }

    pub(super) fn add(&mut self, spectator: Player) {
        self.present
            .insert(spectator.id, (spectator, Phase::Connecting));
    }

    /// A connection is up. Returns whether it is a spectator's.
    pub(super) fn connect(&mut self, sim: &mut Sim, id: PlayerId) -> bool {
        let Some((spectator, phase)) = self.present.get_mut(&id) else {
            return false;
        };
        sim.log
            .event(format!("spectator {id} {:?} joined", spectator.name));
        (*phase, self.told) = (Phase::Connected, None);
        self.start_or_stop();
        true
    }

    /// A connection has ended. Returns whether it was a spectator's.
    pub(super) fn lose(&mut self, sim: &mut Sim, id: PlayerId, why: &DisconnectReason) -> bool {
        let Some((Player { name, .. }, _)) = self.present.remove(&id) else {
            return false;
        };
        sim.log
            .event(format!("spectator {id} {name:?} is gone: {why}"));
        self.start_or_stop();
        true
    }

    pub(super) fn tap(&mut self) -> Option<&mut ServerTap> {
        self.tap.as_mut()
    }

    /// Sends the frames that are due, and the successors if they are news.
    pub(super) fn update(
        &mut self,
        core: &mut Server,
        sim: &mut Sim,
        successors: Option<&[Successor]>,
        now: Duration,
    ) {
        let Some(tap) = &mut self.tap else {
            return;
        };
        let frames = tap.take_frames().into_iter();
        self.held
            .extend(frames.map(|frame| (now + self.delay, frame)));
        while let Some((_, frame)) = self.held.pop_front_if(|(due, _)| *due <= now) {
            // The tap's own world has taken it.
            let _ = self.shown.apply(&frame);
            self.send(core, sim, Phase::Watching, &frame);
        }
        if self.shown.setting().is_some() && !self.those(Phase::Connected).is_empty() {
            self.send(core, sim, Phase::Connected, &self.shown.key());
            for id in self.those(Phase::Connected) {
                self.present
                    .entry(id)
                    .and_modify(|it| it.1 = Phase::Watching);
            }
        }
        if let Some(named) = successors.filter(|_| successors != self.told.as_deref()) {
            let mut connected = [Phase::Connected, Phase::Watching]
                .map(|it| self.those(it))
                .concat();
            connected.sort_unstable();
            tell(core, &connected, &Down::Successors(named.to_vec()));
            self.told = Some(named.to_vec());
        }
    }

    fn start_or_stop(&mut self) {
        if !self.present.is_empty() || (self.most > 0 && !self.delay.is_zero()) {
            self.tap
                .get_or_insert_with(|| ServerTap::new(self.sees_all));
        } else {
            (self.tap, self.shown) = (None, World::default());
        }
    }

    /// In the order of their ids.
    fn those(&self, phase: Phase) -> Vec<PlayerId> {
        let found = self.present.iter().filter(|(_, (_, it))| *it == phase);
        found.map(|(id, _)| *id).collect()
    }

    fn send(&self, core: &mut Server, sim: &Sim, phase: Phase, frame: &Frame) {
        let spectators = self.those(phase);
        if spectators.is_empty() {
            return;
        }
        let Ok(bytes) = frame.encode() else {
            let cause = DisconnectReason::OverLimit("the match is too large to watch".to_owned());
            return (spectators.iter()).for_each(|id| core.disconnect(id.core(), cause.clone()));
        };
        let size = (sim.local.limits().message_bytes as usize / 2).clamp(1, PIECE_BYTES);
        let mut pieces = bytes.chunks(size).peekable();
        while let Some(piece) = pieces.next() {
            let is_last = pieces.peek().is_none();
            tell(
                core,
                &spectators,
                &Down::Feed(piece.to_vec().into(), is_last),
            );
        }
    }
}

fn tell(core: &mut Server, spectators: &[PlayerId], message: &Down) {
    let message = Message {
        object: None,
        reliable: true,
        bytes: encode(message),
    };
    let addressed =
        |id: fyrox_naia_core::PlayerId| spectators.binary_search(&PlayerId(id.0)).is_ok();
    if let Err(error) = core.send_to_each(addressed, &message, Haste::Now) {
        let cause = DisconnectReason::OverLimit(error.to_string());
        (spectators.iter()).for_each(|id| core.disconnect(id.core(), cause.clone()));
    }
}
