//! The parts of one peer's match, and the scene that it is played in.

use super::{
    attachments::Attachments,
    chat_log::ChatLog,
    clock::Clock,
    contacts::Contacts,
    level::Level,
    lifetimes::Lifetimes,
    local_peer::LocalPeer,
    match_state::MatchState,
    messages::{Letter, Orders, Outbox, ServerCalls},
    objects::Objects,
    players::Players,
    random::Random,
    rewind::Rewind,
    shelves::Shelves,
    sight::Sight,
    targets::Targets,
    tasks::Tasks,
    transfers::Transfers,
};
use crate::{
    api::PlayerId,
    event_log::EventLog,
    physics::Physics,
    schema::Catalog,
    view::{Effects, Smoothing},
};
use fyrox::{gui::UserInterface, scene::Scene};
use std::sync::Arc;

/// Totals for [`Stats`](crate::Stats).
#[derive(Clone, Default)]
pub(crate) struct Counters {
    pub(crate) dropped_inputs: u64,
    pub(crate) dropped_states: u64,
    pub(crate) dropped_rpcs: u64,
    pub(crate) clipped_rewinds: u64,
    pub(crate) effects: u64,
    pub(crate) rollbacks: u64,
    pub(crate) replayed_ticks: u64,
    pub(crate) last_correction_m: f32,
}

/// The parts are open to each other's users, so that two can be borrowed at once. Their data is not.
pub(crate) struct Sim {
    pub(crate) catalog: Arc<Catalog>,
    pub(crate) local: LocalPeer,
    pub(crate) clock: Clock,
    pub(crate) random: Random,
    pub(crate) level: Level,
    pub(crate) players: Players,
    pub(crate) objects: Objects,
    pub(crate) shelves: Shelves,
    pub(crate) attachments: Attachments,
    pub(crate) lifetimes: Lifetimes,
    pub(crate) physics: Physics,
    pub(crate) contacts: Contacts,
    pub(crate) rewind: Rewind,
    pub(crate) targets: Targets,
    pub(crate) sight: Sight,
    pub(crate) smoothing: Smoothing,
    pub(crate) transfers: Transfers,
    pub(crate) effects: Effects,
    pub(crate) outbox: Outbox,
    pub(crate) calls: ServerCalls,
    /// Those that wait for a callback to end.
    pub(crate) letters: Vec<Letter>,
    pub(crate) orders: Orders,
    pub(crate) match_state: MatchState,
    pub(crate) tasks: Tasks,
    pub(crate) chat: ChatLog,
    pub(crate) counters: Counters,
    pub(crate) log: EventLog,
}

impl Sim {
    /// A match with no level yet.
    pub(crate) fn new(catalog: Arc<Catalog>, local: LocalPeer) -> Self {
        Self {
            catalog,
            local,
            clock: Clock::new(1),
            random: Random::new(0),
            level: Level::default(),
            players: Players::default(),
            objects: Objects::new(),
            shelves: Shelves::default(),
            attachments: Attachments::default(),
            lifetimes: Lifetimes::default(),
            physics: Physics::default(),
            contacts: Contacts::default(),
            rewind: Rewind::default(),
            targets: Targets::default(),
            sight: Sight::default(),
            smoothing: Smoothing::default(),
            transfers: Transfers::default(),
            effects: Effects::default(),
            outbox: Outbox::default(),
            calls: ServerCalls::default(),
            letters: Vec::new(),
            orders: Orders::default(),
            match_state: MatchState::default(),
            tasks: Tasks::default(),
            chat: ChatLog::default(),
            counters: Counters::default(),
            log: EventLog::default(),
        }
    }

    /// Takes the two things that stay the same for a whole match.
    pub(crate) fn begin_match(&mut self, tick_rate: u32, seed: u64) {
        (self.clock, self.random) = (Clock::new(tick_rate), Random::new(seed));
    }

    /// Whether this peer gives a player's input: its own player's, and on a server the computer's.
    pub(crate) fn is_played_here(&self, player: PlayerId) -> bool {
        Some(player) == self.local.player()
            || (self.local.is_server() && self.players.is_computer(player))
    }

    /// Makes way for another match, or another connection to this one. The log, the counters, the chat and
    /// the tasks that are running stay.
    pub(crate) fn restart(&mut self, local: LocalPeer) {
        let old = std::mem::replace(self, Self::new(self.catalog.clone(), local));
        (self.log, self.counters) = (old.log, old.counters);
        self.tasks = old.tasks;
        self.tasks.forget_all();
        self.chat = old.chat;
    }
}

/// The match together with the scene that it is played in.
pub(crate) struct Stage<'a> {
    pub(crate) sim: &'a mut Sim,
    pub(crate) scene: &'a mut Scene,
    pub(crate) hud: Option<&'a mut UserInterface>,
}

impl Stage<'_> {
    pub(crate) fn reborrow(&mut self) -> Stage<'_> {
        Stage {
            sim: self.sim,
            scene: self.scene,
            hud: self.hud.as_deref_mut(),
        }
    }
}
