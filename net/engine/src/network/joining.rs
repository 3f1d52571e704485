//! Getting a connection: the first time, after losing it, and to a host's successor.

use super::Transport;
use crate::{
    DisconnectReason, Fingerprint, NetError, PlayerId, Settings,
    client::ClientSide,
    protocol::{Handover, Hello},
};
use fyrox_naia_core::{
    pack,
    session::{Client, ClientEvent},
    socket::{ClientSocket, ServerSocket, SocketEvent},
};
use std::time::Duration;

const RETRY_PAUSE: Duration = Duration::from_millis(100);
/// QUIC backs off when unanswered, so an attempt that has heard nothing for this long starts over.
const SILENT_ATTEMPT: Duration = Duration::from_secs(2);
/// Each successor gives those before it this long to answer.
const SUCCESSOR_PATIENCE: Duration = Duration::from_secs(1);
/// A later successor steps down if an earlier one answers within this time, even with players.
const CONTEST_TIME: Duration = Duration::from_secs(3);

/// A host names fewer, unless it is hostile.
const MAX_SUCCESSORS: usize = 4;

#[derive(Clone)]
pub(super) struct Target {
    pub(super) address: String,
    pub(super) pin: Option<Fingerprint>,
}

struct Attempt {
    target: Target,
    socket: Option<Box<dyn ClientSocket>>,
    client: Option<Client>,
    /// When the client was started, or when the next may be.
    since: Duration,
    /// Its answer was final.
    refused: bool,
}

/// A socket that a client holds open, so that it can take over as host at a known address.
pub(super) struct Standby {
    pub(super) socket: Box<dyn ServerSocket>,
    pub(super) fingerprint: Fingerprint,
}

impl Standby {
    pub(super) fn turn_away(&mut self, now: Duration) {
        while let Some((peer, event)) = self.socket.poll(now) {
            if event == SocketEvent::Opened {
                self.socket.close(
                    peer,
                    &DisconnectReason::Unreachable("this player is not hosting".to_owned()),
                    now,
                );
            }
        }
    }
}

pub(super) enum Progress {
    Waiting,
    Joined(Box<ClientSide>, Target),
    TakeOver(Box<Handover>, PlayerId),
    Failed(DisconnectReason),
}

/// Tries every place where the match may be at once, and takes the first that lets it in.
pub(super) struct Joining {
    hello: Vec<u8>,
    attempts: Vec<Attempt>,
    recovery: Option<Recovery>,
}

struct Recovery {
    player: PlayerId,
    cause: DisconnectReason,
    since: Duration,
    /// The successors that come before this one, and its snapshot until it takes over.
    betters: Vec<PlayerId>,
    handover: Option<Box<Handover>>,
}

impl Recovery {
    /// When this peer may take over.
    fn turn(&self) -> Duration {
        self.since + SUCCESSOR_PATIENCE * self.betters.len() as u32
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
        }
    }
}

pub(super) fn hello(
    game: &str,
    settings: &Settings,
    resume: Option<(PlayerId, crate::protocol::Token)>,
) -> Vec<u8> {
    let name = crate::player::plain_text(&settings.name, settings.limits.name_chars as usize);
    Hello {
        game: game.to_owned(),
        name,
        payload: settings.payload.clone(),
        resume,
    }
    .encode()
}

impl Joining {
    pub(super) fn first(
        address: &str,
        game: &str,
        settings: &Settings,
        transport: &mut dyn Transport,
    ) -> Result<Self, NetError> {
        let socket = transport.connect(address, settings.pin, settings)?;
        let target = Target {
            address: address.to_owned(),
            pin: settings.pin,
        };
        Ok(Self {
            hello: hello(game, settings, None),
            attempts: vec![Attempt::new(target, Some(socket))],
            recovery: None,
        })
    }

    /// `None` if the match cannot be found again after a connection that ended for this cause.
    pub(super) fn again(
        lost: &mut ClientSide,
        server: Target,
        cause: &DisconnectReason,
        game: &str,
        settings: &Settings,
        now: Duration,
    ) -> Option<Self> {
        let server_may_live = matches!(cause, DisconnectReason::TimedOut);
        (server_may_live || matches!(cause, DisconnectReason::ServerClosed)).then_some(())?;
        let successors = if settings.host_migration {
            &lost.successors[..]
        } else {
            &[]
        };
        let rank = successors
            .iter()
            .position(|successor| successor.player == lost.player);
        let handover = rank.and(lost.handover.take());
        let others = successors
            .iter()
            .filter(|successor| successor.player != lost.player)
            .take(MAX_SUCCESSORS);
        let betters = successors
            .iter()
            .take(rank.unwrap_or(0).min(MAX_SUCCESSORS));
        // Later ones too: if this peer is late itself, the match has gone on under one of them.
        let targets = others.map(|successor| Target {
            address: successor.address.to_string(),
            pin: Some(successor.fingerprint),
        });
        let attempts: Vec<_> = server_may_live
            .then_some(server)
            .into_iter()
            .chain(targets)
            .map(|target| Attempt::new(target, None))
            .collect();
        (handover.is_some() || (!attempts.is_empty() && !settings.rejoin_time.is_zero()))
            .then_some(())?;
        let recovery = Recovery {
            player: lost.player,
            cause: cause.clone(),
            since: now,
            betters: betters.map(|successor| successor.player).collect(),
            handover,
        };
        Some(Self {
            hello: hello(game, settings, Some((lost.player, lost.welcome.token))),
            attempts,
            recovery: Some(recovery),
        })
    }

    pub(super) fn betters(&self) -> Vec<PlayerId> {
        self.recovery
            .as_ref()
            .map(|recovery| recovery.betters.clone())
            .unwrap_or_default()
    }

    pub(super) fn is_recovery(&self) -> bool {
        self.recovery.is_some()
    }

    /// Whether a peer that has taken over can stop looking for a better claim. While it is alone it
    /// cannot tell a dead host from its own dead link, so it keeps looking.
    pub(super) fn is_settled(&self, has_players: bool, now: Duration) -> bool {
        let contested = |recovery: &Recovery| {
            !recovery.betters.is_empty() && now < recovery.turn() + CONTEST_TIME
        };
        self.attempts.is_empty() || (has_players && !self.recovery.as_ref().is_some_and(contested))
    }

    pub(super) fn poll(
        &mut self,
        transport: &mut dyn Transport,
        settings: &Settings,
        now: Duration,
    ) -> Progress {
        let mut refusal = None;
        for attempt in &mut self.attempts {
            match attempt.poll(
                &self.hello,
                self.recovery.is_some(),
                transport,
                settings,
                now,
            ) {
                Some(Ok(client)) => return Progress::Joined(client, attempt.target.clone()),
                Some(Err(reason)) => refusal = Some(reason),
                None => {}
            }
        }
        self.attempts.retain(|attempt| !attempt.refused);
        let Some(recovery) = &mut self.recovery else {
            return refusal.map_or(Progress::Waiting, Progress::Failed);
        };
        let my_turn = now >= recovery.turn();
        match (recovery.handover.take_if(|_| my_turn), refusal) {
            (Some(handover), _) => Progress::TakeOver(handover, recovery.player),
            (None, Some(reason)) if recovery.handover.is_none() => Progress::Failed(reason),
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
        hello: &[u8],
        retry: bool,
        transport: &mut dyn Transport,
        settings: &Settings,
        now: Duration,
    ) -> Option<Result<Box<ClientSide>, DisconnectReason>> {
        if self.client.is_none() && now >= self.since {
            self.since = now + RETRY_PAUSE;
            let socket = self.socket.take().or_else(|| {
                transport
                    .connect(&self.target.address, self.target.pin, settings)
                    .ok()
            })?;
            let config = settings.client_config();
            (self.client, self.since) =
                (Some(Client::new(socket, config, hello.to_vec(), now)), now);
        }
        let client = self.client.as_mut()?;
        client.receive(now);
        let reason = match client.poll_event() {
            Some(ClientEvent::Connected { player, welcome }) => {
                match pack::decode(&welcome, &settings.limits) {
                    Ok(welcome) => {
                        return Some(Ok(Box::new(ClientSide::new(
                            self.client.take()?,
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
        self.refused = !(retry && passing);
        self.refused.then_some(Err(reason))
    }
}
