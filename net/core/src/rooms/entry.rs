//! One room in a lobby's directory.

use super::{
    code::InviteCode,
    keys::{MemberKey, RoomSecret},
    messages::{Edition, Hold, Holding, MOST_SEATED},
    room::{Room, RoomFilter},
};
use std::{collections::BTreeMap, net::IpAddr, time::Duration};

/// How long a quick match's place is kept for it.
const RESERVATION: Duration = Duration::from_secs(15);
/// How long quick matches wait for a new room's host to load.
const LONGEST_START: Duration = Duration::from_secs(15);
const LONGEST_HANDOVER: Duration = Duration::from_secs(120);
const MOST_HEIRS: usize = 8;
const MOST_RESERVATIONS: usize = 256;

enum Tenure {
    /// By the visitor with this number.
    Held(u64),
    VacantUntil(Duration),
}

pub(super) struct Entry {
    edition: Edition,
    secret: RoomSecret,
    holding: Holding,
    made_from: IpAddr,
    made_at: Duration,
    host: MemberKey,
    tenure: Tenure,
    /// Who may take it over, besides the host.
    heirs: Vec<MemberKey>,
    /// When each runs out, by the member's tag.
    reservations: BTreeMap<u32, Duration>,
}

impl Entry {
    pub(super) fn new(hold: &Hold, host: MemberKey, from: IpAddr, now: Duration) -> Self {
        Self {
            edition: hold.edition.clone(),
            secret: hold.secret,
            holding: Holding::default(),
            made_from: from,
            made_at: now,
            host,
            tenure: Tenure::VacantUntil(now),
            heirs: Vec::new(),
            reservations: BTreeMap::new(),
        }
    }

    pub(super) fn edition(&self) -> &Edition {
        &self.edition
    }

    pub(super) fn secret(&self) -> &RoomSecret {
        &self.secret
    }

    pub(super) fn host(&self) -> MemberKey {
        self.host
    }

    pub(super) fn made_from(&self) -> IpAddr {
        self.made_from
    }

    /// A successor that is only cut off from a living host must not take the room from it.
    pub(super) fn yields_to(&self, member: MemberKey, generation: u32) -> bool {
        let is_won = !self.is_held() || generation > self.holding.generation;
        member == self.host || (is_won && self.heirs.contains(&member))
    }

    pub(super) fn hold(&mut self, host: MemberKey, visitor: u64, mut holding: Holding) {
        match holding.successors.take() {
            Some(successors) => self.heirs = successors,
            // The host before may turn out to be alive.
            None if !self.heirs.contains(&self.host) && host != self.host => {
                self.heirs.insert(0, self.host);
            }
            None => {}
        }
        self.heirs.truncate(MOST_HEIRS);
        self.heirs.shrink_to_fit();
        for tag in std::mem::take(&mut holding.seated).iter().take(MOST_SEATED) {
            self.reservations.remove(tag);
        }
        (self.host, self.tenure, self.holding) = (host, Tenure::Held(visitor), holding);
    }

    pub(super) fn vacate(&mut self, visitor: u64, now: Duration) {
        if matches!(self.tenure, Tenure::Held(holder) if holder == visitor) {
            let wait = match self.heirs.is_empty() {
                true => Duration::ZERO,
                false => self.holding.handover.min(LONGEST_HANDOVER),
            };
            self.tenure = Tenure::VacantUntil(now + wait);
        }
    }

    /// Whether it waits for a successor though none is left.
    pub(super) fn is_deserted(&self, is_online: impl Fn(&MemberKey) -> bool) -> bool {
        !self.is_held() && !self.heirs.iter().any(is_online)
    }

    pub(super) fn holding(&self) -> &Holding {
        &self.holding
    }

    pub(super) fn cancel(&mut self, member: MemberKey) {
        self.reservations.remove(&member.tag());
    }

    pub(super) fn has_ended(&self, now: Duration) -> bool {
        matches!(self.tenure, Tenure::VacantUntil(until) if now >= until)
    }

    fn is_held(&self) -> bool {
        matches!(self.tenure, Tenure::Held(_))
    }

    /// `None` while it has no host that could let anyone in.
    pub(super) fn capacity(&self) -> Option<u32> {
        self.holding.capacity.filter(|_| self.is_held())
    }

    pub(super) fn players(&self) -> u32 {
        self.holding.players
    }

    pub(super) fn is_open(&self) -> bool {
        self.holding.settings.open
    }

    pub(super) fn is_shown_to(&self, edition: &Edition, filter: &RoomFilter) -> bool {
        let Holding {
            level, settings, ..
        } = &self.holding;
        settings.visible && self.edition == *edition && filter.takes(level, settings)
    }

    pub(super) fn takes_strangers(&self) -> bool {
        self.is_open() && !self.holding.locked
    }

    pub(super) fn is_starting(&self, now: Duration) -> bool {
        self.is_held() && self.holding.capacity.is_none() && now < self.made_at + LONGEST_START
    }

    /// The places that are taken or reserved for others, if one is left for this member.
    pub(super) fn crowd(&self, member: MemberKey, now: Duration) -> Option<u32> {
        let counts = |(tag, until): &(&u32, &Duration)| **tag != member.tag() && now < **until;
        let reserved = self.reservations.iter().filter(counts).count();
        let crowd = self.players().saturating_add(reserved as u32);
        (reserved < MOST_RESERVATIONS && crowd < self.capacity()?).then_some(crowd)
    }

    pub(super) fn reserve(&mut self, member: MemberKey, now: Duration) {
        self.reservations.retain(|_, until| now < *until);
        self.reservations.insert(member.tag(), now + RESERVATION);
    }

    pub(super) fn describe(&self, code: InviteCode) -> Room {
        let holding = &self.holding;
        Room {
            code,
            name: holding.name.clone(),
            level: holding.level.clone(),
            players: holding.players,
            capacity: holding.capacity.unwrap_or(0),
            locked: holding.locked,
            open: holding.settings.open,
            properties: holding.settings.properties.clone(),
        }
    }
}
