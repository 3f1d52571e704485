//! Keeps a lobby's view of the match in step with the match.

use super::state::{Opening, Serving, State};
use crate::{
    api::{NetError, Settings, plain_text},
    protocol::{Successor, VERSION},
    schema::Catalog,
    server::capacity,
    sim::{RoomClaim, RoomState, Sim},
};
use fyrox_naia_core::{
    rooms::{
        InviteCode, Member, MemberKey, RoomError,
        messages::{Edition, Holding, MOST_SEATED},
    },
    socket::ServerSocket,
};
use fyrox_naia_io::rooms::{self, MemberSetup};
use std::time::Duration;

const UPDATE_PERIOD: Duration = Duration::from_millis(100);
/// For a successor to load and claim the room, once it has given its host up.
const TAKE_OVER_TIME: Duration = Duration::from_secs(10);

/// A member of the lobbies in `settings`, if there are any. It has contacted nobody yet.
pub(super) fn new_member(
    game: &Catalog,
    settings: &Settings,
) -> Result<Option<Box<dyn Member>>, NetError> {
    let Some(link) = &settings.lobby else {
        return Ok(None);
    };
    Ok(Some(rooms::member(MemberSetup {
        link: link.parse()?,
        edition: Edition {
            game: game.name.clone(),
            version: game.version.clone(),
            protocol: VERSION,
        },
        conditions: settings.conditions,
        timeout: settings.timeout,
    })?))
}

pub(super) struct Membership {
    member: Box<dyn Member>,
    next_update: Duration,
    code: Option<InviteCode>,
    problem: Option<RoomError>,
}

impl Membership {
    pub(super) fn new(game: &Catalog, settings: &Settings) -> Result<Option<Self>, NetError> {
        Ok(new_member(game, settings)?.map(|member| Self {
            member,
            next_update: Duration::ZERO,
            code: None,
            problem: None,
        }))
    }

    pub(super) fn member(&mut self) -> &mut dyn Member {
        &mut *self.member
    }

    pub(super) fn key(&self) -> MemberKey {
        self.member.key()
    }

    pub(super) fn is_in_room(&self) -> bool {
        self.member.standing().pass.is_some()
    }

    pub(super) fn found_host(&self) -> Option<MemberKey> {
        self.member.standing().host
    }

    pub(super) fn code(&self) -> Option<InviteCode> {
        self.code
    }

    pub(super) fn problem(&self) -> Option<&RoomError> {
        self.problem.as_ref()
    }

    /// Adds the room's guests to a server's socket. A successor's `sim` has the room to carry on.
    pub(super) fn listen(
        &mut self,
        plain: Box<dyn ServerSocket>,
        sim: &mut Sim,
    ) -> Box<dyn ServerSocket> {
        let inherited = RoomState::of(sim).claim.map(|claim| claim.secret);
        self.member.listen(inherited, plain)
    }

    pub(super) fn update(
        &mut self,
        state: &State,
        sim: &mut Sim,
        successors: &[Successor],
        settings: &Settings,
        now: Duration,
    ) {
        if now < self.next_update {
            return;
        }
        self.next_update = now + UPDATE_PERIOD;
        let standing = self.member.standing();
        let mut is_joinable = standing.has_opened;
        match state {
            State::Opening(opening) if opening.snapshot.is_none() => {
                self.member
                    .hold(Some(while_loading(opening, sim, settings)));
            }
            State::Serving(serving) => {
                RoomState::of(sim).claim = standing.pass.map(|pass| RoomClaim {
                    lobby: pass.lobby,
                    code: pass.code,
                    secret: standing.secret,
                });
                self.member.hold(Some(holding(serving, sim, settings)));
                if serving.rivals.is_none() {
                    self.member.keep_in_touch(&[]);
                }
            }
            State::Connected(_) if standing.pass.is_some() => {
                self.member.hold(None);
                let mut others = keys(successors);
                others.retain(|key| settings.host_migration && *key != self.member.key());
                self.member.keep_in_touch(&others);
                is_joinable = true;
            }
            _ => return,
        }
        self.code = standing.pass.filter(|_| is_joinable).map(|pass| pass.code);
        self.note(standing.problem, sim);
    }

    /// Logs each change once, and none between two ways of being unreachable.
    fn note(&mut self, problem: Option<RoomError>, sim: &mut Sim) {
        use RoomError::LobbyUnreachable;
        match (&self.problem, &problem) {
            (Some(LobbyUnreachable(_)), Some(LobbyUnreachable(_))) => {}
            (old, Some(new)) if old.as_ref() != Some(new) => sim.log.event(format!(
                "warning: {new}; the match goes on, and the lobby will be asked again"
            )),
            (Some(_), None) => sim.log.event("the lobby has the room".to_owned()),
            _ => {}
        }
        self.problem = problem;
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
