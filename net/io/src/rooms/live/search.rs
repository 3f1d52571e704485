//! Looking for rooms in all the lobbies of a link, which know nothing of each other.

use super::{
    lobbies::{Lobby, Outcome, ask_each},
    shared::{Shared, new_secret},
};
use fyrox_naia_core::rooms::{
    InviteCode, MemberKey, QuickMatch, RoomError,
    messages::{Answer, Quick, Request},
};
use std::time::Duration;
use tokio::time::{Instant, sleep};

/// How often, and for how long, a quick match asks about rooms whose hosts are loading.
const WAIT_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// The room's host, or `None` if it has none just now. The member gets its pass.
pub(super) async fn find(
    shared: &Shared,
    code: InviteCode,
) -> Result<Option<MemberKey>, RoomError> {
    let request = Request::Find(shared.setup.edition.clone(), code);
    let asked: Vec<_> = match shared.own_lobby() {
        Some(own) => vec![own],
        // With one lobby, any code is put to it, so that a dead lobby is not taken for a wrong code.
        None if shared.lobbies.len() == 1 => shared.lobbies.iter().collect(),
        None => (shared.lobbies.iter())
            .filter(|it| it.address.id().may_have(code))
            .collect(),
    };
    let mut answers = ask_each(asked, &request);
    let mut refusal = RoomError::NoSuchRoom;
    while let Some(Ok((lobby, outcome))) = answers.join_next().await {
        match outcome {
            Ok(Answer::Found(host, pass)) => {
                shared.settle(&lobby, pass);
                shared.standing().host = Some(host);
                return Ok(Some(host));
            }
            Ok(Answer::Wait) => return Ok(None),
            Ok(_) => refusal = lobby.nonsense(),
            Err(RoomError::NoSuchRoom) => {}
            Err(error) => refusal = error,
        }
    }
    Err(refusal)
}

/// Takes a place in any lobby's room, or else makes a room in the first lobby that allows it.
pub(super) async fn quick_match(
    shared: &Shared,
    level: String,
    mut quick: Quick,
) -> Result<QuickMatch, RoomError> {
    let mut lobbies = Vec::from_iter(&shared.lobbies);
    let mut first_failure = None;
    let began = Instant::now();
    while !lobbies.is_empty() {
        quick.patient = began.elapsed() < LONGEST_WAIT;
        // The first lobby comes last, since only it is asked to make a room.
        for index in (1..lobbies.len()).rev().chain([0]) {
            let lobby = lobbies[index];
            quick.or_host = (index == 0).then(|| (level.clone(), shared.standing().secret));
            match take(
                shared,
                lobby,
                lobby.ask(&Request::Quick(quick.clone())).await,
            ) {
                Ok(Some(found)) => return Ok(found),
                Ok(None) => break,
                Err(RoomError::NoSuchRoom) if index > 0 => {}
                Err(error) => {
                    first_failure.get_or_insert(error);
                    lobbies.remove(index);
                }
            }
        }
        sleep(WAIT_PAUSE).await;
    }
    Err(first_failure.unwrap_or(RoomError::NoSuchRoom))
}

/// `None` if the lobby is to be asked again.
fn take(shared: &Shared, lobby: &Lobby, outcome: Outcome) -> Result<Option<QuickMatch>, RoomError> {
    let (pass, found) = match outcome? {
        Answer::Found(_, pass) => (pass, QuickMatch::Join(pass.code)),
        Answer::Held(pass, _) => (pass, QuickMatch::Host),
        Answer::Wait => return Ok(None),
        Answer::Taken => return change_secret(shared, lobby).map(|()| None),
        _ => return Err(lobby.nonsense()),
    };
    shared.settle(lobby, pass);
    Ok(Some(found))
}

/// For a new room whose code would be another's.
pub(super) fn change_secret(shared: &Shared, lobby: &Lobby) -> Result<(), RoomError> {
    let secret = new_secret().map_err(|error| lobby.unreachable(&error.to_string()))?;
    shared.standing().secret = secret;
    Ok(())
}
