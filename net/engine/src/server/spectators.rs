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
/// One whose frames wait this many seconds longer than they did is sent none, until it can have a key frame.
const MOST_FALL: f64 = 1.0;

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Connecting,
    /// It needs a key frame.
    Connected,
    /// With the shortest backlog since its key frame, in seconds.
    Watching(f64),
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
            let watching = self.those(|_, phase| matches!(phase, Phase::Watching(_)));
            send(core, sim, &watching, &frame);
        }
        let ready = self.those(|id, it| it == Phase::Connected && core.backlog(id.core()) == 0.0);
        let is_keyed = self.shown.setting().is_some() && !ready.is_empty();
        if is_keyed {
            send(core, sim, &ready, &self.shown.key());
        }
        for (id, (_, phase)) in &mut self.present {
            let backlog = core.backlog(id.core());
            *phase = match *phase {
                Phase::Watching(least) if backlog > least + MOST_FALL => Phase::Connected,
                Phase::Watching(least) => Phase::Watching(least.min(backlog)),
                _ if is_keyed && ready.contains(id) => Phase::Watching(f64::INFINITY),
                other => other,
            };
        }
        if let Some(named) = successors.filter(|_| successors != self.told.as_deref()) {
            let connected = self.those(|_, phase| phase != Phase::Connecting);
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
    fn those(&self, wanted: impl Fn(PlayerId, Phase) -> bool) -> Vec<PlayerId> {
        let found = self.present.iter().filter(|(id, it)| wanted(**id, it.1));
        found.map(|(id, _)| *id).collect()
    }
}

fn send(core: &mut Server, sim: &Sim, spectators: &[PlayerId], frame: &Frame) {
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
            spectators,
            &Down::Feed(piece.to_vec().into(), is_last),
        );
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
