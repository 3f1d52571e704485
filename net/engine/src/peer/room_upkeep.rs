//! Keeps a lobby's view of the match in step with the match.

use super::{
    membership::Membership,
    state::{Opening, Serving, State},
};
use crate::{
    api::{Settings, plain_text},
    protocol::Successor,
    server::capacity,
    sim::{RoomState, Sim},
};
use fyrox_naia_core::rooms::{
    MemberKey,
    messages::{Holding, MOST_SEATED},
};
use std::time::Duration;

/// For a successor to load and claim the room, once it has given its host up.
const TAKE_OVER_TIME: Duration = Duration::from_secs(10);

/// `successors` are those that this peer knows as a client.
pub(super) fn update(
    membership: &mut Membership,
    state: &State,
    sim: &mut Sim,
    successors: &[Successor],
    settings: &Settings,
) {
    match state {
        State::Opening(opening) if opening.snapshot.is_none() => {
            membership.hold(while_loading(opening, sim, settings), &mut sim.log);
        }
        State::Serving(serving) => {
            RoomState::of(sim).claim =
                membership.hold(holding(serving, sim, settings), &mut sim.log);
            if serving.rivals.is_none() {
                membership.member().keep_in_touch(&[]);
            }
        }
        State::Connected(_) if settings.host_migration => membership.follow(keys(successors)),
        State::Connected(_) => membership.follow(Vec::new()),
        _ => {}
    }
}

fn keys(successors: &[Successor]) -> Vec<MemberKey> {
    successors.iter().filter_map(|it| it.key).collect()
}

/// So that the lobby is reached while the level loads, and quick matches wait for this room.
fn while_loading(opening: &Opening, sim: &Sim, settings: &Settings) -> Holding {
    let settings = opening.settings.as_ref().unwrap_or(settings);
    Holding {
        level: sim.catalog.level_name(&opening.level).to_owned(),
        locked: settings.has_password(),
        settings: settings.room.clone(),
        ..Holding::default()
    }
}

fn holding(serving: &Serving, sim: &mut Sim, settings: &Settings) -> Holding {
    let successors = serving.server.successors().map(keys);
    let tags = sim.players.iter().filter_map(|it| Some(it.key?.tag()));
    let mut seated = Vec::from_iter(tags);
    seated.drain(..seated.len().saturating_sub(MOST_SEATED));
    let room = RoomState::of(sim);
    Holding {
        settings: room.settings.clone(),
        // Until it has settled, it must not oust a host that is still there.
        generation: room.generation.saturating_sub(successors.is_none().into()),
        name: plain_text(&settings.name, settings.limits.name_chars as usize),
        level: sim.catalog.level_name(sim.level.path()).to_owned(),
        players: sim.players.iter().len() as u32,
        capacity: Some(capacity(sim)),
        locked: serving.has_password,
        successors,
        handover: settings.timeout.saturating_add(TAKE_OVER_TIME),
        seated,
    }
}
