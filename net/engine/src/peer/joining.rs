//! Getting a connection: the first time, after losing it, and to a host's successor.

use super::{
    dialer::{Address, Dialer},
    quest::Quest,
    standby::Standby,
};
use crate::{
    api::{NetEvent, PlayerId, Settings, plain_text},
    client::ClientSide,
    protocol::{JoinInfo, RunId, Successor},
    schema::Catalog,
    script::Scripts,
    server::ServerSide,
    snapshot::Snapshot,
};
use fyrox_naia_core::{
    DisconnectReason, pack,
    rooms::{CHANGING_HOSTS, MemberKey},
    session::{Client, ClientEvent},
    socket::ClientSocket,
};
use std::time::Duration;

const RETRY_PAUSE: Duration = Duration::from_millis(100);
/// QUIC backs off when unanswered, so an attempt that has heard nothing for this long starts over.
const SILENT_ATTEMPT: Duration = Duration::from_secs(2);
/// Each successor gives those before it this long to answer.
const SUCCESSOR_PATIENCE: Duration = Duration::from_secs(1);
/// A later successor steps down if an earlier one answers within this time, even with players.
const CONTEST_TIME: Duration = Duration::from_secs(3);
/// A newcomer keeps asking a host that may yet step down for this long.
const LONGEST_PUT_OFF: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub(super) struct Target {
    address: Address,
    /// What the player and the log call it.
    name: String,
    /// The player there, if it is a successor.
    successor: Option<PlayerId>,
    /// The silent host that this successor would replace, and may yet give way to.
    replaces: Option<Box<Target>>,
}

impl Target {
    /// `None` if this peer has no way to reach it.
    fn of(successor: &Successor, dialer: &Dialer) -> Option<Self> {
        let address = dialer.route(successor)?;
        Some(Self {
            name: match &address {
                Address::Plain(address, _) => address.clone(),
                _ => format!("player {}", successor.player),
            },
            address,
            successor: Some(successor.player),
            replaces: None,
        })
    }

    pub(super) fn name(&self) -> &str {
        &self.name
    }

    /// A player comes back to the host itself, since the room may be full or its lobby gone.
    fn resolved(&self, dialer: &Dialer) -> Self {
        let mut target = self.clone();
        if let (Address::Room(_), Some(host)) = (&self.address, dialer.found_host()) {
            target.address = Address::Member(host);
        }
        target
    }
}

struct Attempt {
    target: Target,
    socket: Option<Box<dyn ClientSocket>>,
    client: Option<Client>,
    /// When the client was started, or when the next may be.
    since: Duration,
    /// Its answer was final.
    refused: bool,
    /// When the host first and last said that it cannot let a newcomer in yet.
    put_off: Option<(Duration, Duration)>,
}

pub(super) enum Progress {
    Waiting,
    Joined(Box<ClientSide>, Target),
    TakeOver(Box<Snapshot>, PlayerId),
    /// Nobody has let it in.
    Failed(DisconnectReason),
    /// The match has gone on under a successor, which does not let its old host in.
    Deposed(DisconnectReason),
}

/// Tries every place where the match may be at once, and takes the first that lets it in.
pub(super) struct Joining {
    join_info: JoinInfo,
    attempts: Vec<Attempt>,
    recovery: Option<Recovery>,
    /// The quick match that goes on if this fails.
    quest: Option<Quest>,
}

struct Recovery {
    player: PlayerId,
    cause: DisconnectReason,
    since: Duration,
    /// The successors that come before this one, and its snapshot until it takes over.
    earlier_successors: Vec<Successor>,
    snapshot: Option<Box<Snapshot>>,
    was_host: bool,
    /// When this peer, as host, was first seen to have a player.
    followed_since: Option<Duration>,
}

impl Recovery {
    /// When this peer may take over.
    fn turn(&self) -> Duration {
        self.since + SUCCESSOR_PATIENCE * self.earlier_successors.len() as u32
    }
}

impl Attempt {
    fn new(target: Target, socket: Option<Box<dyn ClientSocket>>) -> Self {
        Self {
            target,
            socket,
            client: None,
            since: Duration::ZERO,
            refused: false,
            put_off: None,
        }
    }

    fn is_answered(&self) -> bool {
        let client = self.client.as_ref();
        client.is_some_and(|client| client.stats().bytes_in > 0)
    }
}

/// What a newcomer says.
pub(crate) fn join_info(game: &Catalog, key: Option<MemberKey>, settings: &Settings) -> JoinInfo {
    JoinInfo {
        game: game.name.clone(),
        version: game.version.clone(),
        key,
        name: plain_text(&settings.name, settings.limits.name_chars as usize),
        payload: settings.payload.clone(),
        resume: None,
        copy_of: None,
        lost_run: None,
        spectates: false,
    }
}

impl Joining {
    /// Without a `socket`, it dials when it is first polled.
    pub(super) fn first(
        address: Address,
        socket: Option<Box<dyn ClientSocket>>,
        join_info: JoinInfo,
        quest: Option<Quest>,
    ) -> Self {
        let target = Target {
            name: match &address {
                Address::Plain(address, _) => address.clone(),
                Address::Room(code) => code.to_string(),
                Address::Member(_) => "a player".to_owned(),
            },
            address,
            successor: None,
            replaces: None,
        };
        Self {
            join_info,
            attempts: vec![Attempt::new(target, socket)],
            recovery: None,
            quest,
        }
    }

    /// `None` if the match cannot be found again after a connection that ended for this cause.
    pub(super) fn again(
        (lost, mut server): (&ClientSide, Target),
        standby: &Standby,
        cause: &DisconnectReason,
        game: &Catalog,
        dialer: &Dialer,
        settings: &Settings,
        now: Duration,
    ) -> Option<Self> {
        let server_may_live = matches!(cause, DisconnectReason::TimedOut);
        if !server_may_live && *cause != DisconnectReason::ServerClosed {
            return None;
        }
        let player = lost.player();
        let successors = if settings.host_migration {
            standby.successors()
        } else {
            &[]
        };
        let rank = successors
            .iter()
            .position(|successor| successor.player == player);
        let snapshot = rank.and_then(|_| standby.snapshot()).map(Box::new);
        // Later ones too: if this peer is late itself, the match has gone on under one of them.
        let others = successors
            .iter()
            .filter(|successor| successor.player != player);
        let mut targets: Vec<_> = others.filter_map(|it| Target::of(it, dialer)).collect();
        // A host that is still listed as a successor had not settled, and may have stepped down.
        let unsettled = successors
            .iter()
            .any(|it| Some(it.player) == server.successor);
        let replaced = server.replaces.take().filter(|_| unsettled);
        // A second attempt at one host would oust the first.
        let is_new = |host: &Target| {
            !targets
                .iter()
                .any(|it| it.address.is_same_place(&host.address))
        };
        let replaced = replaced.filter(|host| is_new(host));
        targets.extend(replaced.map(|host| *host));
        if server_may_live {
            for target in &mut targets {
                target.replaces = Some(Box::new(server.clone()));
            }
            // A new host may still be listed as a successor.
            targets.retain(|target| !target.address.is_same_place(&server.address));
            targets.insert(0, server);
        }
        if snapshot.is_none() && (targets.is_empty() || settings.rejoin_time.is_zero()) {
            return None;
        }
        let (welcome, earlier) = (lost.welcome(), &successors[..rank.unwrap_or(0)]);
        Some(Self {
            join_info: JoinInfo {
                resume: Some((player, welcome.token)),
                copy_of: snapshot.is_some().then_some(welcome.seed),
                lost_run: successors.is_empty().then_some(welcome.run),
                spectates: welcome.spectates,
                ..join_info(game, dialer.key(), settings)
            },
            attempts: targets
                .into_iter()
                .map(|target| Attempt::new(target, None))
                .collect(),
            recovery: Some(Recovery {
                player,
                cause: cause.clone(),
                since: now,
                earlier_successors: earlier.to_vec(),
                snapshot,
                was_host: false,
                followed_since: None,
            }),
            quest: None,
        })
    }

    /// For a host that may have been given up: asks its silent successors whether the match with this
    /// seed has gone on under one of them. They have given its player up, so it asks as a newcomer.
    pub(super) fn after_successors(
        silent: &[Successor],
        seed: u64,
        game: &Catalog,
        dialer: &Dialer,
        settings: &Settings,
        now: Duration,
    ) -> Self {
        Self {
            join_info: JoinInfo {
                copy_of: Some(seed),
                ..join_info(game, dialer.key(), settings)
            },
            attempts: silent
                .iter()
                .filter_map(|it| Some(Attempt::new(Target::of(it, dialer)?, None)))
                .collect(),
            recovery: Some(Recovery {
                player: PlayerId::default(),
                cause: DisconnectReason::TimedOut,
                since: now,
                earlier_successors: Vec::new(),
                snapshot: None,
                was_host: true,
                followed_since: None,
            }),
            quest: None,
        }
    }

    pub(super) fn earlier_successors(&self) -> Vec<Successor> {
        self.recovery
            .as_ref()
            .map(|recovery| recovery.earlier_successors.clone())
            .unwrap_or_default()
    }

    pub(super) fn take_quest(&mut self) -> Option<Quest> {
        self.quest.take()
    }

    /// See [`JoinInfo::lost_run`].
    pub(super) fn lost_run(&self) -> Option<RunId> {
        self.join_info.lost_run
    }

    pub(super) fn phase(&self) -> Option<NetEvent> {
        Some(match &self.recovery {
            Some(recovery) => NetEvent::Reconnecting {
                cause: recovery.cause.clone(),
            },
            None => NetEvent::Connecting {
                address: self.attempts.first()?.target.name.clone(),
            },
        })
    }

    /// Tells the server, which might otherwise seat a player who has gone.
    pub(super) fn give_up(&mut self, reason: &DisconnectReason) {
        for client in self.attempts.iter_mut().flat_map(|it| &mut it.client) {
            client.disconnect(reason.clone());
        }
    }

    pub(super) fn spectates(&self) -> bool {
        self.join_info.spectates
    }

    pub(super) fn is_recovery(&self) -> bool {
        self.recovery.is_some()
    }

    /// Whether a peer that has taken over can stop looking for a better claim. While it is alone it
    /// cannot tell a dead host from its own dead link, so it keeps looking. Newcomers who have asked
    /// for a while show that the link works, and that any rival has had time to answer.
    pub(super) fn can_stop(&mut self, server: &ServerSide, now: Duration) -> bool {
        let Some(recovery) = self.recovery.as_mut().filter(|_| !self.attempts.is_empty()) else {
            return true;
        };
        // On a slow machine a handshake can outlast the contest.
        let mut answering = self.attempts.iter().filter(|it| it.is_answered());
        if !server.has_players() {
            return server.knocked_for() >= CONTEST_TIME && answering.next().is_none();
        }
        // A successor that has not come here may be hosting the others, by a newer list than this one's.
        let mut successors = self.attempts.iter().filter_map(|it| it.target.successor);
        let followed_since = *recovery.followed_since.get_or_insert(now);
        let is_in_doubt = recovery.was_host || successors.any(|it| server.is_away(it));
        if is_in_doubt && now < followed_since + CONTEST_TIME {
            return false;
        }
        let earlier = &recovery.earlier_successors;
        let is_earlier = |it: &Attempt| {
            earlier
                .iter()
                .any(|one| Some(one.player) == it.target.successor)
        };
        earlier.is_empty() || (now >= recovery.turn() + CONTEST_TIME && !answering.any(is_earlier))
    }

    pub(super) fn poll(
        &mut self,
        dialer: &mut Dialer,
        scripts: &Scripts,
        settings: &Settings,
        now: Duration,
    ) -> Progress {
        let mut refusal = None;
        for attempt in &mut self.attempts {
            match attempt.poll(
                &self.join_info,
                self.recovery.is_some(),
                dialer,
                scripts,
                settings,
                now,
            ) {
                Some(Ok(client)) => {
                    return Progress::Joined(client, attempt.target.resolved(dialer));
                }
                Some(Err(reason)) => refusal = Some(reason),
                None => {}
            }
        }
        self.attempts.retain(|attempt| !attempt.refused);
        let Some(recovery) = &mut self.recovery else {
            return refusal.map_or(Progress::Waiting, Progress::Failed);
        };
        let my_turn = now >= recovery.turn();
        match (recovery.snapshot.take_if(|_| my_turn), refusal) {
            (Some(snapshot), _) => Progress::TakeOver(snapshot, recovery.player),
            (None, Some(reason)) if recovery.was_host => Progress::Deposed(reason),
            (None, Some(reason)) if recovery.snapshot.is_none() => Progress::Failed(reason),
            _ if my_turn && now >= recovery.since.saturating_add(settings.rejoin_time) => {
                Progress::Failed(recovery.cause.clone())
            }
            _ => Progress::Waiting,
        }
    }
}

impl Attempt {
    /// An `Err` is final. With `retry`, failing to get through is not.
    fn poll(
        &mut self,
        join_info: &JoinInfo,
        retry: bool,
        dialer: &mut Dialer,
        scripts: &Scripts,
        settings: &Settings,
        now: Duration,
    ) -> Option<Result<Box<ClientSide>, DisconnectReason>> {
        if self.client.is_none() && now >= self.since {
            self.since = now + RETRY_PAUSE;
            let dial = || dialer.connect(&self.target.address, settings).ok();
            let socket = self.socket.take().or_else(dial)?;
            let config = settings.client_config();
            (self.client, self.since) = (
                Some(Client::new(socket, config, join_info.encode(), now)),
                now,
            );
        }
        // A host that has just put it off is there, so silence may only be a lost refusal.
        let is_there = (self.put_off).is_some_and(|(_, last)| self.since < last + SILENT_ATTEMPT);
        let client = self.client.as_mut()?;
        client.receive(now);
        let reason = match client.poll_event() {
            Some(ClientEvent::Connected { player, welcome }) => {
                match pack::decode(&welcome, &settings.limits) {
                    Ok(welcome) => {
                        return Some(Ok(Box::new(ClientSide::new(
                            self.client.take()?,
                            scripts,
                            PlayerId(player.0),
                            welcome,
                        ))));
                    }
                    Err(error) => DisconnectReason::Malformed(error.to_string()),
                }
            }
            Some(ClientEvent::Disconnected { reason }) => reason,
            _ if retry && now >= self.since + SILENT_ATTEMPT && client.stats().bytes_in == 0 => {
                DisconnectReason::TimedOut
            }
            _ => {
                client.flush(now);
                return None;
            }
        };
        (self.client, self.since) = (None, now + RETRY_PAUSE);
        let passing = matches!(
            reason,
            DisconnectReason::TimedOut
                | DisconnectReason::Unreachable(_)
                | DisconnectReason::ServerClosed
        );
        let mut is_put_off = is_there && passing;
        if reason == DisconnectReason::Unreachable(CHANGING_HOSTS.to_owned()) {
            let first = self.put_off.map_or(now, |(first, _)| first);
            (self.put_off, is_put_off) = (Some((first, now)), now < first + LONGEST_PUT_OFF);
        }
        self.refused = !(is_put_off || retry && passing);
        self.refused.then_some(Err(reason))
    }
}
