//! A directory, and members who ask it things.

use fyrox_naia_core::rooms::{
    Directory, InviteCode, LobbyId, LobbyKey, LobbyLimits, MemberKey, Room, RoomError, RoomFilter,
    RoomSecret, Visitor,
    messages::{self, Answer, Edition, Hold, Holding, Request},
};
use std::{collections::BTreeMap, time::Duration};

/// Member `n` has the key of `n`s, and is at 10.0.0.`n` unless `crowded` puts all at one address.
pub(crate) struct Rig {
    pub(crate) directory: Directory,
    pub(crate) edition: Edition,
    pub(crate) crowded: bool,
    now: Duration,
    visitors: BTreeMap<u8, Visitor>,
}

pub(crate) fn key(member: u8) -> MemberKey {
    MemberKey([member; 32])
}

pub(crate) fn secret(room: u8) -> RoomSecret {
    RoomSecret([room; 16])
}

/// A visible room of four, with its host in it.
pub(crate) fn room() -> Holding {
    let mut holding = Holding {
        name: "Ann".to_owned(),
        level: "arena".to_owned(),
        players: 1,
        capacity: Some(4),
        successors: Some(Vec::new()),
        handover: Duration::from_secs(20),
        ..Holding::default()
    };
    holding.settings.visible = true;
    holding
}

impl Rig {
    pub(crate) fn new() -> Self {
        Self::with_limits(LobbyLimits::default())
    }

    pub(crate) fn with_limits(limits: LobbyLimits) -> Self {
        Self {
            directory: Directory::new(LobbyKey::new(LobbyId([7; 32]), b"secret"), limits),
            edition: Edition::default(),
            crowded: false,
            now: Duration::ZERO,
            visitors: BTreeMap::new(),
        }
    }

    pub(crate) fn wait(&mut self, seconds: u64) {
        self.now += Duration::from_secs(seconds);
        self.directory.sweep(0, |_| true, self.now);
    }

    pub(crate) fn ask(&mut self, member: u8, request: &Request) -> Answer {
        let from = ([10, 0, 0, if self.crowded { 1 } else { member }], 9).into();
        let visitor = self.visitors.entry(member);
        let visitor = visitor.or_insert_with(|| self.directory.visitor(key(member), from));
        let answer = (self.directory).answer(visitor, &messages::encode(request), self.now);
        Answer::decode(&messages::encode(&answer)).unwrap()
    }

    pub(crate) fn hang_up(&mut self, member: u8) {
        let mut visitor = self.visitors.remove(&member).unwrap();
        self.directory.leave(&mut visitor, self.now);
    }

    pub(crate) fn hold(
        &mut self,
        member: u8,
        room: u8,
        holding: Holding,
    ) -> Result<InviteCode, RoomError> {
        let hold = Hold {
            edition: self.edition.clone(),
            secret: secret(room),
            holding,
        };
        match self.ask(member, &Request::Hold(hold)) {
            Answer::Held(pass, None) => Ok(pass.code),
            Answer::Held(_, Some(error)) | Answer::Refused(error) => Err(error),
            other => panic!("{other:?}"),
        }
    }

    /// The host, or `None` for a wait.
    pub(crate) fn find(&mut self, code: InviteCode) -> Result<Option<u8>, RoomError> {
        match self.ask(200, &Request::Find(self.edition.clone(), code)) {
            Answer::Found(host, _) => Ok(Some(host.0[0])),
            Answer::Wait => Ok(None),
            Answer::Refused(error) => Err(error),
            other => panic!("{other:?}"),
        }
    }

    pub(crate) fn list(&mut self, filter: RoomFilter) -> Vec<Room> {
        match self.ask(201, &Request::List(self.edition.clone(), filter)) {
            Answer::Rooms(rooms) => rooms,
            other => panic!("{other:?}"),
        }
    }

    /// The causes that have been counted, with their counts.
    pub(crate) fn refusals(&mut self) -> Vec<(&'static str, u64)> {
        let all = self.directory.refusals().iter();
        all.filter(|(_, count)| *count > 0).collect()
    }
}
