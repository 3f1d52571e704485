//! Asking a lobby, over a connection that is opened when it is needed.

use super::session::Session;
use crate::rooms::LobbyAddress;
use fyrox_naia_core::{
    rooms::{
        RoomError,
        messages::{self, Answer, MOST_REQUEST_BYTES, Request},
    },
    socket::lock,
};
use iroh::SecretKey;
use std::{
    io::{self, ErrorKind},
    sync::{Arc, Mutex},
    time::Duration,
};
use tokio::{task::JoinSet, time::timeout};

/// For connecting and one answer: four round trips, and TCP's wait for a lost packet or two.
const PATIENCE: Duration = Duration::from_secs(5);

pub(super) type Outcome = Result<Answer, RoomError>;

pub(super) struct Lobby {
    pub(super) address: LobbyAddress,
    key: SecretKey,
    patience: Duration,
    /// Taken out while it is in use, so that a cancelled request takes it along.
    session: Mutex<Option<Session>>,
}

impl Lobby {
    /// It gives up a little before its caller's `timeout`, which would not name the lobby as the cause.
    pub(super) fn new(address: LobbyAddress, key: SecretKey, timeout: Duration) -> Self {
        Self {
            address,
            key,
            patience: PATIENCE.min(timeout.mul_f32(0.8)),
            session: Mutex::default(),
        }
    }

    /// A refusal is an `Err`.
    pub(super) async fn ask(&self, request: &Request) -> Outcome {
        if messages::encode(request).len() > MOST_REQUEST_BYTES {
            let cause = format!("a request is at most {MOST_REQUEST_BYTES} bytes");
            return Err(RoomError::LobbyRefused(cause));
        }
        let answer = timeout(self.patience, self.exchange(request)).await;
        match answer.unwrap_or_else(|_| Err(ErrorKind::TimedOut.into())) {
            Ok(Answer::Refused(error)) => Err(error),
            Ok(answer) => Ok(answer),
            Err(error) => Err(self.unreachable(&describe(&error))),
        }
    }

    async fn exchange(&self, request: &Request) -> io::Result<Answer> {
        let kept = lock(&self.session).take();
        if let Some(mut session) = kept
            && let Ok(answer) = session.ask(request).await
        {
            *lock(&self.session) = Some(session);
            return Ok(answer);
        }
        let mut session = Session::open(&self.address, &self.key).await?;
        let answer = session.ask(request).await?;
        *lock(&self.session) = Some(session);
        Ok(answer)
    }

    /// The lobby takes this as giving up a room.
    pub(super) fn hang_up(&self) {
        lock(&self.session).take();
    }

    pub(super) fn unreachable(&self, cause: &str) -> RoomError {
        RoomError::LobbyUnreachable(format!("{}: {cause}", self.address.place()))
    }

    /// For an answer that does not go with its request.
    pub(super) fn nonsense(&self) -> RoomError {
        self.unreachable("its answer makes no sense")
    }
}

fn describe(error: &io::Error) -> String {
    match error.kind() {
        ErrorKind::TimedOut => "it does not answer".to_owned(),
        ErrorKind::ConnectionRefused => "nothing listens there".to_owned(),
        ErrorKind::UnexpectedEof | ErrorKind::ConnectionReset | ErrorKind::BrokenPipe => {
            "it hung up, and may have too many connections".to_owned()
        }
        _ => error.to_string(),
    }
}

/// Asks all at once. The answers come as they are ready, each with its lobby.
pub(super) fn ask_each<'a>(
    lobbies: impl IntoIterator<Item = &'a Arc<Lobby>>,
    request: &Request,
) -> JoinSet<(Arc<Lobby>, Outcome)> {
    let ask = |lobby: &Arc<Lobby>| {
        let (lobby, request) = (lobby.clone(), request.clone());
        async move {
            let outcome = lobby.ask(&request).await;
            (lobby, outcome)
        }
    };
    lobbies.into_iter().map(ask).collect()
}
