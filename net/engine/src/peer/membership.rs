//! A peer's part in its match's room.

use crate::{
    api::{NetError, Settings},
    event_log::EventLog,
    protocol::VERSION,
    schema::Catalog,
    sim::{RoomClaim, RoomState, Sim},
};
use fyrox_naia_core::{
    rooms::{
        InviteCode, Member, MemberKey, RoomError,
        messages::{Edition, Holding},
    },
    socket::ServerSocket,
};
use fyrox_naia_io::rooms::{self, MemberSetup};
use std::time::Duration;

const UPDATE_PERIOD: Duration = Duration::from_millis(100);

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
    /// Whether the lobby sends newcomers to this peer.
    is_open: bool,
    problem: Option<RoomError>,
}

impl Membership {
    pub(super) fn new(game: &Catalog, settings: &Settings) -> Result<Option<Self>, NetError> {
        Ok(new_member(game, settings)?.map(|member| Self {
            member,
            next_update: Duration::ZERO,
            code: None,
            is_open: false,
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

    #[cfg(not(target_arch = "wasm32"))]
    pub(super) fn is_open(&self) -> bool {
        self.is_open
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

    /// True a few times in a second.
    pub(super) fn is_due(&mut self, now: Duration) -> bool {
        let is_due = now >= self.next_update;
        if is_due {
            self.next_update = now + UPDATE_PERIOD;
        }
        is_due
    }

    /// As the room's host. Returns what a successor needs to take the room over.
    pub(super) fn hold(&mut self, holding: Holding, log: &mut EventLog) -> Option<RoomClaim> {
        self.member.hold(Some(holding));
        let standing = self.member.standing();
        self.note(standing.problem, log);
        let pass = standing.pass?;
        if standing.has_opened {
            (self.code, self.is_open) = (Some(pass.code), true);
        }
        Some(RoomClaim {
            lobby: pass.lobby,
            code: pass.code,
            secret: standing.secret,
        })
    }

    /// As a guest, who may have to turn to these successors.
    pub(super) fn follow(&mut self, mut successors: Vec<MemberKey>) {
        self.member.hold(None);
        self.code = self.member.standing().pass.map(|pass| pass.code);
        (self.is_open, self.problem) = (false, None);
        successors.retain(|key| self.code.is_some() && *key != self.member.key());
        self.member.keep_in_touch(&successors);
    }

    /// Logs each change once, and none between two ways of being unreachable.
    fn note(&mut self, problem: Option<RoomError>, log: &mut EventLog) {
        use RoomError::LobbyUnreachable;
        match (&self.problem, &problem) {
            (Some(LobbyUnreachable(_)), Some(LobbyUnreachable(_))) => {}
            (old, Some(new)) if old.as_ref() != Some(new) => log.event(format!(
                "warning: {new}; the match goes on, and the lobby will be asked again"
            )),
            (Some(_), None) => log.event("the lobby has the room".to_owned()),
            _ => {}
        }
        self.problem = problem;
    }
}
