//! What a member's tasks have in common.

use super::{endpoint::RoomEndpoint, lobbies::Lobby, server::Door};
use crate::{network_thread::setup_error, rooms::MemberSetup};
use fyrox_naia_core::{
    rooms::{MemberKey, Pass, RoomError, RoomSecret, Standing},
    socket::{SocketError, lock},
};
use iroh::SecretKey;
use std::{
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};
use tokio::{
    runtime::Handle,
    sync::{OnceCell, watch},
    time::timeout,
};

/// How long a closing endpoint waits for the others to confirm.
const LINGER: Duration = Duration::from_millis(300);

pub(super) struct Shared {
    pub(super) setup: MemberSetup,
    pub(super) runtime: &'static Handle,
    pub(super) lobbies: Vec<Arc<Lobby>>,
    pub(super) door: Arc<Door>,
    key: SecretKey,
    standing: Mutex<Standing>,
    endpoint: OnceCell<RoomEndpoint>,
    /// Each open connection holds a receiver.
    busy: watch::Sender<()>,
}

pub(super) fn new_secret() -> Result<RoomSecret, SocketError> {
    let mut secret = RoomSecret([0; 16]);
    getrandom::fill(&mut secret.0).map_err(setup_error)?;
    Ok(secret)
}

impl Shared {
    pub(super) fn new(setup: MemberSetup, runtime: &'static Handle) -> Result<Self, SocketError> {
        let key = SecretKey::generate();
        let lobbies = setup.link.lobbies().iter();
        let lobbies =
            lobbies.map(|it| Arc::new(Lobby::new(it.clone(), key.clone(), setup.timeout)));
        let busy = watch::Sender::new(());
        Ok(Self {
            lobbies: lobbies.collect(),
            door: Arc::new(Door::new(setup.conditions, busy.clone())),
            standing: Mutex::new(Standing {
                pass: None,
                host: None,
                secret: new_secret()?,
                has_opened: false,
                problem: None,
            }),
            endpoint: OnceCell::new(),
            setup,
            runtime,
            key,
            busy,
        })
    }

    pub(super) fn key(&self) -> MemberKey {
        MemberKey(*self.key.public().as_bytes())
    }

    pub(super) fn standing(&self) -> MutexGuard<'_, Standing> {
        lock(&self.standing)
    }

    /// The member's end waits for whoever holds this.
    pub(super) fn busy(&self) -> watch::Receiver<()> {
        self.busy.subscribe()
    }

    pub(super) fn lobby_of(&self, pass: &Pass) -> Option<&Arc<Lobby>> {
        self.lobbies.iter().find(|it| it.address.id() == pass.lobby)
    }

    /// The lobby of its room, once it has one.
    pub(super) fn own_lobby(&self) -> Option<&Arc<Lobby>> {
        let pass = self.standing().pass?;
        self.lobby_of(&pass)
    }

    /// Takes a pass from this lobby, whatever lobby the pass itself names.
    pub(super) fn settle(&self, lobby: &Lobby, pass: Pass) {
        let lobby = lobby.address.id();
        self.standing().pass = Some(Pass { lobby, ..pass });
    }

    /// Bound on first use, to the relay of the room's lobby.
    pub(super) async fn endpoint(&self) -> Result<&RoomEndpoint, RoomError> {
        let lobby = self.own_lobby().ok_or(RoomError::NoSuchRoom)?;
        let bind = || async {
            let bound = RoomEndpoint::bind(&lobby.address, self.key.clone(), self.setup.timeout);
            let endpoint = (bound.await).map_err(|error| lobby.unreachable(&error.to_string()))?;
            tokio::spawn(self.door.clone().serve(endpoint.iroh.clone()));
            Ok(endpoint)
        };
        self.endpoint.get_or_try_init(bind).await
    }

    /// Lets the connections say goodbye, and then closes the endpoint.
    pub(super) async fn close(&self) {
        self.lobbies.iter().for_each(|lobby| lobby.hang_up());
        let _ = timeout(2 * LINGER, self.busy.closed()).await;
        if let Some(endpoint) = self.endpoint.get() {
            let iroh = endpoint.iroh.clone();
            let _ = timeout(LINGER, tokio::spawn(async move { iroh.close().await })).await;
        }
    }
}
