//! Keeping successors ready to take over as host.
//!
//! A client that could host holds a socket open and says so. The host names the first two that it
//! has reached as its successors to everyone, and sends those two a snapshot of the whole match
//! twice a second.

use super::{candidates::Candidates, roster::Roster};
use crate::{
    api::{PlayerId, Settings},
    protocol::{Down, JoinInfo, Place, Successor},
    sim::Stage,
    snapshot::{Rules, Snapshot},
};
use fyrox_naia_core::{
    DisconnectReason, parts,
    rooms::{CHANGING_HOSTS, MemberKey},
    session::Server,
};
use fyrox_naia_io::quic::Fingerprint;
use std::{collections::BTreeMap, net::SocketAddr, time::Duration};

/// Two, so that the match survives losing the host and its first successor together.
const SUCCESSORS: usize = 2;
/// The most play that a migration loses, besides the snapshot's time on the way.
const INTERVAL: Duration = Duration::from_millis(500);
/// Snapshots take at most this share of a successor's bandwidth budget, so large ones come less often.
const BUDGET_SHARE: f64 = 0.5;
/// On a slow link they take this share, and one that would wait this many seconds for it is left out.
const LINK_SHARE: f64 = 0.15;
const MOST_BACKLOG: f64 = 0.1;
/// How long a new host counts on the old one's candidates before they have joined it. So it names
/// them in the order that everyone knows, whoever comes first.
const ARRIVAL_TIME: Duration = Duration::from_secs(5);
/// A longer silence between a newcomer's requests may mean that this host's link was cut again.
const KNOCK_GAP: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(super) struct Succession {
    rules: Rules,
    budget_bytes_per_second: u32,
    candidates: Candidates,
    /// Until then, a candidate need not be connected.
    arrivals_until: Option<Duration>,
    named: Vec<Successor>,
    /// Successors that have fallen silent or never came, and when. They may have taken this host for dead.
    silent: Vec<(Successor, Duration)>,
    /// Since the silent successors were last taken.
    has_stalled: bool,
    timeout: Duration,
    rejoin_time: Duration,
    /// The players who know the named successors.
    told: Vec<PlayerId>,
    /// When the next snapshot is wanted, and when the budget allows it.
    due: Duration,
    affordable: Duration,
    /// What each successor has been sent over its present connection, and when that link allows more.
    senders: BTreeMap<PlayerId, (parts::Sender, Duration)>,
    /// The last snapshot did not fit a message, so nobody can take over.
    too_large: bool,
    /// While this host may yet step down, the successors that rank before it. Its players keep the old
    /// host's successors until then.
    earlier_successors: Option<Vec<Successor>>,
    /// From when this host may step down until it has named successors of its own.
    unsettled: bool,
    /// The first and the last time of an unbroken run of newcomers' requests while it was unsettled.
    knocks: Option<(Duration, Duration)>,
}

impl Succession {
    pub(super) fn new(settings: &Settings, send_rate: u32) -> Self {
        Self {
            rules: Rules::new(settings, send_rate),
            budget_bytes_per_second: settings.budget_bytes_per_second,
            timeout: settings.timeout,
            rejoin_time: settings.rejoin_time,
            ..Self::default()
        }
    }

    /// The address is the one that the player connects from, never one that it names.
    pub(super) fn enlist(
        &mut self,
        core: &Server,
        player: PlayerId,
        socket: Option<(u16, Fingerprint)>,
        key: Option<MemberKey>,
    ) {
        let from = core.peer_addr(player.core());
        let place = from.zip(socket).map(|(from, (port, fingerprint))| Place {
            address: SocketAddr::new(from.ip().to_canonical(), port),
            fingerprint,
        });
        if place.is_some() || key.is_some() {
            self.candidates.offer(Successor { player, place, key });
        }
    }

    /// `None` while this host may yet step down.
    pub(super) fn named(&self) -> Option<&[Successor]> {
        (!self.unsettled).then_some(&self.named)
    }

    /// Takes the candidates of the host that has gone.
    pub(super) fn inherit(&mut self, snapshot: &Snapshot, own: Option<PlayerId>, now: Duration) {
        self.arrivals_until = Some(now + ARRIVAL_TIME);
        for candidate in snapshot.candidates() {
            if Some(candidate.player) != own {
                self.candidates.inherit(candidate.clone());
            }
        }
    }

    pub(super) fn takes_browsers(&self) -> bool {
        self.rules.takes_browsers()
    }

    pub(super) fn candidates(&mut self) -> &mut Candidates {
        &mut self.candidates
    }

    /// A player has a new connection. Returns the successors for its welcome, since this host may go
    /// before it sends anything else.
    pub(super) fn welcome(&mut self, player: PlayerId) -> Option<Vec<Successor>> {
        self.candidates.expect_offer(player);
        self.senders.remove(&player);
        self.told.retain(|told| *told != player);
        self.silent.retain(|(silent, _)| silent.player != player);
        // The player's token must reach the successors at once, or it could not claim its place there.
        self.due = Duration::ZERO;
        self.named().map(<[_]>::to_vec)
    }

    /// A player's connection has ended.
    pub(super) fn lose(&mut self, player: PlayerId, reason: &DisconnectReason, now: Duration) {
        self.candidates.retain(|candidate| candidate != player);
        self.forget_silent(now);
        let named = self.named.iter().find(|named| named.player == player);
        if let (Some(named), DisconnectReason::TimedOut) = (named, reason) {
            self.silent.push((named.clone(), now));
        }
    }

    /// This host has not run for `time`. After a timeout's length, its successors may have gone on
    /// without it, and a player who is still here may only have been stalled too.
    pub(super) fn resume_after(&mut self, time: Duration) {
        if time >= self.timeout && !self.named.is_empty() && !self.unsettled {
            self.has_stalled = true;
            // At once, so that its players keep the list that leads to the new host.
            self.set_earlier_successors(Some(Vec::new()));
        }
    }

    /// The successors that may have gone on without this host, each once.
    pub(super) fn take_silent(&mut self, is_alone: bool, now: Duration) -> Vec<Successor> {
        self.forget_silent(now);
        if !std::mem::take(&mut self.has_stalled) && (!is_alone || self.silent.is_empty()) {
            return Vec::new();
        }
        // One that is still named may be connected only by an attempt that it has given up.
        let mut asked = self.named.clone();
        for (silent, _) in self.silent.drain(..) {
            asked.retain(|named| named.player != silent.player);
            asked.push(silent);
        }
        asked
    }

    fn forget_silent(&mut self, now: Duration) {
        self.silent
            .retain(|(_, since)| now < since.saturating_add(self.rejoin_time));
    }

    pub(super) fn set_earlier_successors(&mut self, earlier: Option<Vec<Successor>>) {
        self.unsettled |= earlier.is_some();
        self.earlier_successors = earlier;
    }

    /// Those to whom this host may yet give way.
    pub(super) fn earlier_successors(&self) -> Vec<Successor> {
        self.earlier_successors.clone().unwrap_or_default()
    }

    /// Why the peer that asks cannot be let in at present. It will ask again.
    pub(super) fn puts_off(&mut self, info: &JoinInfo, now: Duration) -> Option<&'static str> {
        if self.defers_to(info) {
            return Some("this player would rather join you");
        }
        // A newcomer knows of no other host, so it would be stranded if this one stepped down.
        if !self.unsettled || info.resume.is_some() || info.copy_of.is_some() {
            return None;
        }
        let run = self.knocks.filter(|(_, last)| now < *last + KNOCK_GAP);
        self.knocks = Some((run.map_or(now, |(first, _)| first), now));
        Some(CHANGING_HOSTS)
    }

    /// For how long newcomers have been asking to be let in, which shows that this host's link works.
    pub(super) fn knocked_for(&self) -> Duration {
        self.knocks
            .map_or(Duration::ZERO, |(first, last)| last - first)
    }

    /// Whether this host is trying to join the peer that asks to join it. If each let the other in,
    /// both would step down. A successor gives way to earlier ones, and to the host that it replaced.
    fn defers_to(&self, info: &JoinInfo) -> bool {
        match (&self.earlier_successors, info.resume) {
            (Some(earlier), Some((player, _))) => earlier.iter().any(|it| it.player == player),
            (Some(_), None) => info.copy_of.is_some(),
            (None, _) => false,
        }
    }

    /// Names the successors to those who do not know them, and sends a snapshot if one is due.
    pub(super) fn update(
        &mut self,
        core: &mut Server,
        stage: &mut Stage,
        roster: &Roster,
        next_level: Option<&String>,
        now: Duration,
    ) {
        if self.earlier_successors.is_some() {
            return;
        }
        (self.unsettled, self.knocks) = (false, None);
        for Successor { player, place, .. } in self.candidates.take_unreachable() {
            stage.sim.log.event(match place {
                Some(Place { address, .. }) => format!(
                    "player {player} cannot be reached at {address} to take over as host; a firewall may be in the way"
                ),
                None => format!("player {player} cannot be reached through the lobby to take over as host"),
            });
        }
        let online: Vec<_> = roster.online().collect();
        let mut chosen = self.choose(roster, &online, now);
        let named = if self.too_large {
            Vec::new()
        } else {
            chosen.clone()
        };
        let untold = self.name(named, online.clone());
        // A new successor needs a snapshot at once.
        if !untold.is_empty() {
            self.due = now;
        }
        // Along with an update, a snapshot can leave out what that has.
        let is_in_step = |it: &Successor| core.is_in_step(it.player.core());
        let early = match chosen.iter().any(is_in_step) {
            true => Duration::from_secs(1).mul_f32(0.9) / core.send_rate(),
            false => Duration::ZERO,
        };
        if !chosen.is_empty() && now + early >= self.due && now >= self.affordable {
            let (players, next_player) = roster.save(stage.sim);
            let snapshot = Snapshot::take(
                stage,
                self.rules.clone(),
                players,
                next_player,
                self.candidates.reached(),
                next_level.cloned(),
            );
            chosen.retain(|it| online.binary_search(&it.player).is_ok());
            self.send(core, stage, roster, (&snapshot, &chosen), now);
        }
        for player in untold {
            roster.tell(core, player, &Down::Successors(self.named.clone()));
        }
    }

    fn choose(&mut self, roster: &Roster, online: &[PlayerId], now: Duration) -> Vec<Successor> {
        let is_online = |player: PlayerId| online.binary_search(&player).is_ok();
        if self.arrivals_until.take_if(|until| now >= *until).is_some() {
            let mut absent = self.candidates.reached();
            absent.retain(|it| !is_online(it.player) && roster.is_seated(it.player));
            self.silent
                .extend(absent.into_iter().take(SUCCESSORS).map(|it| (it, now)));
        }
        let arriving = self.arrivals_until.is_some();
        self.candidates
            .retain(|player| is_online(player) || (arriving && roster.is_seated(player)));
        let mut chosen = self.candidates.reached();
        chosen.truncate(SUCCESSORS);
        // Nobody needs to reach the only other player.
        if let (true, [only]) = (chosen.is_empty(), online) {
            chosen.extend(self.candidates.get(*only).cloned());
        }
        chosen
    }

    /// Returns those of `players` who have yet to be told of these successors.
    fn name(&mut self, named: Vec<Successor>, mut players: Vec<PlayerId>) -> Vec<PlayerId> {
        let told = std::mem::replace(&mut self.told, players.clone());
        if named == self.named {
            players.retain(|player| told.binary_search(player).is_err());
        }
        self.named = named;
        players
    }

    /// Sends the snapshot, if it fits a message. The next must wait until this one is paid for.
    fn send(
        &mut self,
        core: &mut Server,
        stage: &mut Stage,
        roster: &Roster,
        (snapshot, successors): (&Snapshot, &[Successor]),
        now: Duration,
    ) {
        let bytes_per_second = f64::from(self.budget_bytes_per_second.max(1)) * BUDGET_SHARE;
        let whole = snapshot.to_parts(|_| false);
        self.due = now + INTERVAL;
        self.too_large = stage.sim.local.check_size(parts::size(&whole)).is_err();
        if self.too_large {
            self.affordable =
                now + Duration::from_secs_f64(parts::size(&whole) as f64 / bytes_per_second);
            return stage.sim.log.mistake(
                "the match is too large for host migration; raise `message_bytes`".to_owned(),
            );
        }
        (self.senders).retain(|player, _| successors.iter().any(|it| it.player == *player));
        for Successor { player, .. } in successors {
            let (sender, free_at) = self.senders.entry(*player).or_default();
            let link_rate = core.link_rate(player.core());
            let is_busy = now < *free_at || core.backlog(player.core()) > MOST_BACKLOG;
            if link_rate.is_some() && is_busy && !free_at.is_zero() {
                continue;
            }
            let parts = match core.is_in_step(player.core()) {
                true => snapshot.to_parts(|id| core.has_shown(player.core(), id.core())),
                false => whole.clone(),
            };
            let changes = sender.write(parts);
            let seconds = link_rate.map_or(0.0, |rate| changes.len() as f64 / (rate * LINK_SHARE));
            *free_at = now + Duration::from_secs_f64(seconds);
            let paid = now + Duration::from_secs_f64(changes.len() as f64 / bytes_per_second);
            self.affordable = self.affordable.max(paid);
            roster.tell(core, *player, &Down::Snapshot(changes.into()));
        }
    }
}
