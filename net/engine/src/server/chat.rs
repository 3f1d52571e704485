//! Passes chat on to everyone, within each player's allowance.

use super::roster::Roster;
use crate::{
    api::{ChatLine, PlayerId},
    protocol::{Down, encode},
    sim::{ChatLog, Sim, Speech},
};
use fyrox_naia_core::session::Server;
use std::{collections::BTreeMap, time::Duration};

/// The lines that a player who has been quiet may send at once.
const BURST: u32 = 5;
const TOO_FAST: &str = "Not sent: you are writing too fast";

#[derive(Default)]
struct Allowance {
    /// When it will be whole again. Each line puts that off by one interval.
    whole_at: Duration,
    /// A flood gets one answer, not one for each line.
    warned: bool,
}

#[derive(Default)]
pub(super) struct ChatRelay {
    /// Only of those who have spoken lately.
    allowances: BTreeMap<PlayerId, Allowance>,
    /// What players have said in this tick.
    heard: Vec<(PlayerId, String)>,
}

impl ChatRelay {
    pub(super) fn hear(&mut self, player: PlayerId, text: String) {
        self.heard.push((player, text));
    }

    /// Sends a player who has just connected what was said before.
    pub(super) fn catch_up(core: &mut Server, roster: &Roster, sim: &Sim, player: PlayerId) {
        for line in sim.chat.public_since(0) {
            roster.tell(core, player, &Down::Chat(line.clone()));
        }
    }

    pub(super) fn update(
        &mut self,
        core: &mut Server,
        roster: &Roster,
        sim: &mut Sim,
        now: Duration,
    ) {
        self.allowances.retain(|_, it| it.whole_at > now);
        for speech in sim.chat.take_unsent() {
            match speech {
                Speech::Player(text) => self
                    .heard
                    .extend(sim.local.player().map(|host| (host, text))),
                Speech::Server(text) => publish(core, roster, sim, ChatLine::from_server(text)),
            }
        }
        for (id, text) in std::mem::take(&mut self.heard) {
            let (Some(chat), Some(player)) = (sim.level.chat(), sim.players.get(id)) else {
                continue;
            };
            let interval = Duration::from_secs(60) / (*chat.lines_per_minute).max(1);
            let allowance = self.allowances.entry(id).or_default();
            if allowance.whole_at <= now + interval * (BURST - 1) {
                allowance.whole_at = allowance.whole_at.max(now) + interval;
                allowance.warned = false;
                let text = ChatLog::clean(&text, *chat.max_chars as usize);
                let line = ChatLine {
                    from: Some(id),
                    name: player.name.clone(),
                    text,
                };
                publish(core, roster, sim, line);
            } else if !std::mem::replace(&mut allowance.warned, true) {
                let warning = ChatLine::from_server(TOO_FAST.to_owned());
                if Some(id) == sim.local.player() {
                    sim.chat.push(warning, false);
                } else {
                    roster.tell(core, id, &Down::ChatNotice(warning.text));
                }
            }
        }
    }
}

fn publish(core: &mut Server, roster: &Roster, sim: &mut Sim, line: ChatLine) {
    let message = Down::Chat(line.clone());
    // A message over the limit would disconnect everyone.
    if line.text.is_empty() || sim.local.check_size(encode(&message).len()).is_err() {
        return;
    }
    roster.broadcast(core, &message);
    sim.log.event(match line.from {
        Some(id) => format!("player {id} {:?} says {:?}", line.name, line.text),
        None => format!("the server says {:?}", line.text),
    });
    sim.chat.push(line, true);
}
