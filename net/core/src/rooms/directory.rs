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
    room: Option<InviteCode>,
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
        }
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
    pub fn sweep(&mut self, relayed_bytes_per_second: u64, now: Duration) {
        self.rooms.retain(|_, entry| !entry.has_ended(now));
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

    fn hold(&mut self, visitor: &mut Visitor, hold: Hold, now: Duration) -> Outcome {
        if text_bytes(&hold) > self.limits.text_bytes as usize {
            return self.refuse(Cause::Text);
        }
        let pass = self.key.pass(&hold.secret, visitor.key, visitor.address);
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
        Ok(Answer::Held(pass))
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
