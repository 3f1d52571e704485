//! A lobby's rooms, and its answer to each request.

use super::{
    code::InviteCode,
    entry::Entry,
    error::RoomError,
    keys::{LobbyKey, MemberKey},
    limits::{Cause, LobbyLimits, PerMinute, Refusals},
    messages::{self, Answer, Edition, Hold, Holding, MOST_ANSWER_BYTES, Quick, Request},
    room::{RoomFilter, RoomSettings},
};
use crate::socket::subscriber;
use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
    net::{IpAddr, SocketAddr},
    time::Duration,
};

const RETURN_TIME: Duration = Duration::from_secs(3);
const MOST_LISTED: usize = 100;
const LIST_COST: u32 = 10;
const MOST_AVOIDED: usize = 16;
/// Each property counts as this much text besides its own, so that many empty ones are bounded too.
const PROPERTY_BYTES: usize = 16;

type Outcome = Result<Answer, RoomError>;

/// One connection to the directory, whose member has proved its key.
pub struct Visitor {
    number: u64,
    key: MemberKey,
    address: SocketAddr,
    requests: PerMinute,
    /// The room that it holds, and the one in which it has a reservation.
    room: Option<InviteCode>,
    reserved: Option<InviteCode>,
}

impl Visitor {
    /// Whether it has gone on asking long after it was refused for that, and should be cut off.
    pub fn is_flooding(&self, limits: &LobbyLimits, now: Duration) -> bool {
        self.requests.get(now) / 2 > limits.requests_per_minute.max(LIST_COST)
    }
}

/// All of a lobby's rooms. Nothing is stored: hosts bring their rooms back after a restart.
pub struct Directory {
    key: LobbyKey,
    limits: LobbyLimits,
    rooms: BTreeMap<InviteCode, Entry>,
    guesses: HashMap<IpAddr, PerMinute>,
    refusals: Refusals,
    visitors: u64,
    relay_is_busy: bool,
    /// Until then, an unknown code may be that of a room which is on its way back.
    patient_until: Duration,
}

impl Directory {
    /// With no rooms.
    pub fn new(key: LobbyKey, limits: LobbyLimits) -> Self {
        Self {
            key,
            limits,
            rooms: BTreeMap::new(),
            guesses: HashMap::new(),
            refusals: Refusals::default(),
            visitors: 0,
            relay_is_busy: false,
            patient_until: Duration::ZERO,
        }
    }

    /// For a lobby that has run before, whose hosts need a moment to bring their rooms back.
    pub fn expect_rooms(&mut self, now: Duration) {
        self.patient_until = now + RETURN_TIME;
    }

    /// A member has connected from this address.
    pub fn visitor(&mut self, key: MemberKey, mut address: SocketAddr) -> Visitor {
        address.set_ip(address.ip().to_canonical());
        self.visitors += 1;
        Visitor {
            number: self.visitors,
            key,
            address,
            requests: PerMinute::default(),
            room: None,
            reserved: None,
        }
    }

    /// Carries out the request in these bytes. `now` counts from any fixed moment.
    pub fn answer(&mut self, visitor: &mut Visitor, request: &[u8], now: Duration) -> Answer {
        let request = messages::decode(request);
        let is_list = matches!(request, Ok(Request::List(..)));
        let cost = if is_list { LIST_COST } else { 1 };
        let outcome = match request {
            _ if visitor.requests.add(cost, now) > self.limits.requests_per_minute => {
                self.refuse(Cause::Requests)
            }
            Ok(Request::Hold(hold)) => self.hold(visitor, hold, now),
            Ok(Request::Find(edition, code)) => self.find(visitor, &edition, code, now),
            Ok(Request::Quick(quick)) => self.quick(visitor, quick, now),
            Ok(Request::List(edition, filter)) => Ok(self.list(&edition, &filter)),
            Err(_) => self.refuse(Cause::Malformed),
        };
        outcome.unwrap_or_else(Answer::Refused)
    }

    /// The visitor's connection has ended. Its room waits for a successor, if it has any.
    pub fn leave(&mut self, visitor: &mut Visitor, now: Duration) {
        let reserved = visitor.reserved.take();
        if let Some(entry) = reserved.and_then(|code| self.rooms.get_mut(&code)) {
            entry.cancel(visitor.key);
        }
        let Some(code) = visitor.room.take() else {
            return;
        };
        if let Some(entry) = self.rooms.get_mut(&code) {
            entry.vacate(visitor.number, now);
            if entry.has_ended(now) {
                self.rooms.remove(&code);
            }
        }
    }

    /// Forgets what has run out, and takes note of the relay's load. Call it once a second.
    /// `is_online` says whether a member is connected to the relay.
    pub fn sweep(
        &mut self,
        relayed_bytes_per_second: u64,
        is_online: impl Fn(&MemberKey) -> bool,
        now: Duration,
    ) {
        (self.rooms).retain(|_, entry| !entry.has_ended(now) && !entry.is_deserted(&is_online));
        self.guesses.retain(|_, guesses| guesses.get(now) > 0);
        self.relay_is_busy =
            relayed_bytes_per_second > self.limits.total_relayed_bytes_per_second.into();
    }

    /// How many rooms there are.
    pub fn rooms(&self) -> usize {
        self.rooms.len()
    }

    /// The places taken in all rooms, as their hosts say.
    pub fn players(&self) -> u64 {
        self.rooms.values().map(|it| u64::from(it.players())).sum()
    }

    /// The refusals so far. The rest of a lobby counts its own here too.
    pub fn refusals(&mut self) -> &mut Refusals {
        &mut self.refusals
    }

    fn refuse<T>(&mut self, cause: Cause) -> Result<T, RoomError> {
        Err(self.refusals.count(cause))
    }

    fn hold(&mut self, visitor: &mut Visitor, mut hold: Hold, now: Duration) -> Outcome {
        let pass = self.key.pass(&hold.secret, visitor.key, visitor.address);
        let trimmed = self.trim(&mut hold, pass.code)?;
        if visitor.room != Some(pass.code) {
            self.leave(visitor, now);
        }
        let from = subscriber(visitor.address);
        match self.rooms.get(&pass.code) {
            None => self.check_space(from)?,
            Some(entry) if *entry.secret() != hold.secret => return Ok(Answer::Taken),
            Some(entry) if entry.yields_to(visitor.key, hold.holding.generation) => {}
            Some(_) => return self.refuse(Cause::NotHost),
        }
        let entry = self.rooms.entry(pass.code);
        let entry = entry.or_insert_with(|| Entry::new(&hold, visitor.key, from, now));
        entry.hold(visitor.key, visitor.number, hold.holding);
        visitor.room = Some(pass.code);
        Ok(Answer::Held(pass, trimmed))
    }

    /// Puts the room's last texts in place of ones that are too long, so that its players, its flags
    /// and its host stay up to date. Returns the refusal of those texts.
    fn trim(&mut self, hold: &mut Hold, code: InviteCode) -> Result<Option<RoomError>, RoomError> {
        let fits = |hold: &Hold| text_bytes(hold) <= self.limits.text_bytes as usize;
        if fits(hold) {
            return Ok(None);
        }
        let last = self.rooms.get(&code).map(|entry| entry.holding().clone());
        let last = last.unwrap_or_default();
        hold.holding.settings.properties = last.settings.properties;
        if !fits(hold) {
            (hold.holding.name, hold.holding.level) = (last.name, last.level);
        }
        let (fits, refusal) = (fits(hold), self.refusals.count(Cause::Text));
        if fits {
            Ok(Some(refusal))
        } else {
            Err(refusal)
        }
    }

    fn check_space(&mut self, from: IpAddr) -> Result<(), RoomError> {
        let from_there = self.rooms.values().filter(|it| it.made_from() == from);
        if self.rooms.len() >= self.limits.rooms as usize {
            self.refuse(Cause::Rooms)
        } else if !from.is_loopback()
            && from_there.count() >= self.limits.rooms_per_address as usize
        {
            self.refuse(Cause::RoomsPerAddress)
        } else if self.relay_is_busy {
            self.refuse(Cause::RelayBusy)
        } else {
            Ok(())
        }
    }

    fn find(
        &mut self,
        visitor: &Visitor,
        edition: &Edition,
        code: InviteCode,
        now: Duration,
    ) -> Outcome {
        let guesses = self.guesses.entry(subscriber(visitor.address)).or_default();
        // Even a right code is refused now, or guessing could go on.
        if guesses.get(now) >= self.limits.guesses_per_minute.max(1) {
            return self.refuse(Cause::Guesses);
        }
        let entry = self.rooms.get(&code);
        let Some(entry) = entry.filter(|it| it.edition().game == edition.game) else {
            if now < self.patient_until {
                return Ok(Answer::Wait);
            }
            guesses.add(1, now);
            return Err(RoomError::NoSuchRoom);
        };
        match entry.capacity() {
            _ if entry.edition() != edition => Err(RoomError::OtherVersion),
            None => Ok(Answer::Wait),
            Some(_) if !entry.is_open() => Err(RoomError::Closed),
            Some(capacity) if entry.players() >= capacity => Err(RoomError::Full),
            Some(_) => {
                let pass = self.key.pass(entry.secret(), visitor.key, visitor.address);
                Ok(Answer::Found(entry.host(), pass))
            }
        }
    }

    /// The fullest room comes first, so that matches fill up one by one.
    fn quick(&mut self, visitor: &mut Visitor, mut quick: Quick, now: Duration) -> Outcome {
        quick.avoid.truncate(MOST_AVOIDED);
        // One connection has one room or one reservation.
        self.leave(visitor, now);
        let suits = |code: &InviteCode, entry: &Entry| {
            entry.is_shown_to(&quick.edition, &quick.filter)
                && entry.takes_strangers()
                && entry.host() != visitor.key
                && !quick.avoid.contains(code)
        };
        let suitable = self.rooms.iter_mut().filter(|(code, it)| suits(code, it));
        let with_space = suitable.filter_map(|(_, it)| Some((it.crowd(visitor.key, now)?, it)));
        if let Some((_, entry)) = with_space.max_by_key(|(crowd, _)| *crowd) {
            entry.reserve(visitor.key, now);
            let pass = self.key.pass(entry.secret(), visitor.key, visitor.address);
            visitor.reserved = Some(pass.code);
            return Ok(Answer::Found(entry.host(), pass));
        }
        let is_coming = |(code, it): (&InviteCode, &Entry)| it.is_starting(now) && suits(code, it);
        if quick.patient && self.rooms.iter().any(is_coming) {
            return Ok(Answer::Wait);
        }
        let (level, secret) = quick.or_host.ok_or(RoomError::NoSuchRoom)?;
        let holding = Holding {
            level,
            settings: RoomSettings {
                open: true,
                visible: true,
                properties: quick.filter.properties,
            },
            ..Holding::default()
        };
        let hold = Hold {
            edition: quick.edition,
            secret,
            holding,
        };
        // Without its properties, no other seeker would find it.
        if text_bytes(&hold) > self.limits.text_bytes as usize {
            return self.refuse(Cause::Text);
        }
        self.hold(visitor, hold, now)
    }

    fn list(&self, edition: &Edition, filter: &RoomFilter) -> Answer {
        let is_listed = |it: &Entry| it.capacity().is_some() && it.is_shown_to(edition, filter);
        let mut entries = Vec::from_iter(self.rooms.iter().filter(|(_, it)| is_listed(it)));
        entries.sort_by_key(|(_, it)| {
            let has_space = it.is_open() && Some(it.players()) < it.capacity();
            Reverse((has_space, it.takes_strangers(), it.players()))
        });
        let mut bytes = messages::encode(&Answer::Rooms(Vec::new())).len() + size_of::<u16>();
        let rooms = entries.iter().map(|(code, it)| it.describe(**code));
        let fitting = rooms.take(MOST_LISTED).take_while(|room| {
            bytes += messages::encode(room).len();
            bytes <= MOST_ANSWER_BYTES
        });
        Answer::Rooms(fitting.collect())
    }
}

fn text_bytes(hold: &Hold) -> usize {
    let (edition, holding) = (&hold.edition, &hold.holding);
    let own = [
        &edition.game,
        &edition.version,
        &holding.name,
        &holding.level,
    ];
    let properties = holding.settings.properties.iter();
    let properties = properties.map(|(name, value)| PROPERTY_BYTES + name.len() + value.len());
    own.map(String::len).into_iter().chain(properties).sum()
}
