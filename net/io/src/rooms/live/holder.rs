//! Keeps a host's room at its lobby, and brings it back when the lobby restarts.

use super::{lobbies::Lobby, search::change_secret, shared::Shared};
use fyrox_naia_core::rooms::{
    RoomError,
    messages::{self, Answer, HEARTBEAT, Hold, Holding, MOST_REQUEST_BYTES, Request},
};
use std::{sync::Arc, time::Duration};
use tokio::{sync::watch, time::sleep};

/// Between two changes, which keeps within the lobby's limit on requests.
const LEAST_PAUSE: Duration = Duration::from_millis(100);
/// For a lobby that did not answer. A room that waits for its successor does not wait long.
const RETRY_PAUSE: Duration = Duration::from_secs(1);
/// The rest of a request must fit too.
const MOST_PROPERTY_BYTES: usize = MOST_REQUEST_BYTES / 2;
/// In heartbeats. With UDP blocked, iroh needs two to settle on the relay.
const RELAY_PATIENCE: u32 = 4;

/// An `Ok` has the refusal of the room's texts, if the lobby has taken only the rest.
type Held = Result<Option<RoomError>, RoomError>;

/// Runs until it is dropped.
pub(super) async fn hold(shared: Arc<Shared>, mut wanted: watch::Receiver<Holding>) {
    let mut beats_offline = 0;
    loop {
        let endpoint = match shared.own_lobby() {
            Some(_) => Some(shared.endpoint().await),
            None => None,
        };
        let endpoint = endpoint.transpose();
        let is_online = matches!(endpoint, Ok(Some(endpoint)) if endpoint.is_online());
        let mut holding = wanted.borrow_and_update().clone();
        holding.capacity.take_if(|_| !is_online);
        let is_ready = holding.capacity.is_some();
        let held = hold_anywhere(&shared, holding).await;
        let is_open = is_ready && held.is_ok();
        let pause = if held.is_ok() { HEARTBEAT } else { RETRY_PAUSE };
        if is_online {
            beats_offline = 0;
        }
        let problem = match (held, &endpoint, shared.own_lobby()) {
            (Err(error) | Ok(Some(error)), ..) => Some(error),
            (_, Err(error), _) => Some(error.clone()),
            (_, _, Some(lobby)) if beats_offline >= RELAY_PATIENCE => {
                Some(lobby.unreachable("its relay does not answer"))
            }
            _ => None,
        };
        let is_new = matches!(endpoint, Ok(None)) && shared.own_lobby().is_some();
        {
            let mut standing = shared.standing();
            standing.has_opened |= is_open;
            standing.problem = problem;
        }
        if is_new {
            continue;
        }
        let offline = endpoint.ok().flatten().filter(|_| !is_online);
        let comes_online = async {
            match offline {
                Some(endpoint) => endpoint.iroh.online().await,
                None => std::future::pending().await,
            }
        };
        sleep(LEAST_PAUSE).await;
        tokio::select! {
            Ok(()) = wanted.changed() => {}
            () = comes_online => {}
            () = sleep(pause) => if let Some(endpoint) = offline {
                beats_offline += 1;
                if beats_offline > 1 {
                    endpoint.look_for_relay().await;
                }
            }
        }
    }
}

/// A new room goes to the first lobby that takes it, and stays there.
async fn hold_anywhere(shared: &Shared, holding: Holding) -> Held {
    if let Some(lobby) = shared.own_lobby() {
        return hold_at(shared, lobby, holding).await;
    }
    let mut first_failure = None;
    for lobby in &shared.lobbies {
        match hold_at(shared, lobby, holding.clone()).await {
            Ok(trimmed) => return Ok(trimmed),
            Err(error) => first_failure = first_failure.or(Some(error)),
        }
    }
    Err(first_failure.unwrap_or(RoomError::NoSuchRoom))
}

async fn hold_at(shared: &Shared, lobby: &Lobby, mut holding: Holding) -> Held {
    let properties = &mut holding.settings.properties;
    let unsent = (messages::encode(properties).len() > MOST_PROPERTY_BYTES).then(|| {
        properties.clear();
        let cause =
            format!("the room's properties are too long, at over {MOST_PROPERTY_BYTES} bytes");
        RoomError::LobbyRefused(cause)
    });
    let secret = shared.standing().secret;
    let edition = shared.setup.edition.clone();
    let request = Request::Hold(Hold {
        edition,
        secret,
        holding,
    });
    match lobby.ask(&request).await? {
        Answer::Held(pass, trimmed) => {
            shared.door.set_room(secret);
            shared.settle(lobby, pass);
            Ok(unsent.or(trimmed))
        }
        Answer::Taken => {
            if shared.own_lobby().is_none() {
                change_secret(shared, lobby)?;
            }
            let cause = "another room has the same code";
            Err(RoomError::LobbyRefused(cause.to_owned()))
        }
        _ => Err(lobby.nonsense()),
    }
}
