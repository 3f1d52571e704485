//! Feeds any bytes to the decoders of both ends, and to a directory. Only a panic is a finding.

use super::{
    Directory, LobbyId, LobbyKey, LobbyLimits, MemberKey, RoomFilter, RoomSecret, Ticket,
    messages::{self, Answer, Edition, Hello, Hold, Holding, MOST_ANSWER_BYTES, Quick, Request},
};
use std::time::Duration;

const VISITORS: u8 = 4;

fn lobby_key() -> LobbyKey {
    LobbyKey::new(LobbyId([1; 32]), b"fuzz")
}

/// One good request of each kind, for a fuzzer to change.
pub fn honest_requests() -> Vec<Vec<u8>> {
    let (edition, secret) = (Edition::default(), RoomSecret([2; 16]));
    let filter = RoomFilter::default().with_property("mode", "duel");
    let mut holding = Holding {
        capacity: Some(4),
        successors: Some(vec![MemberKey([1; 32])]),
        handover: Duration::from_secs(20),
        seated: vec![7],
        ..Holding::default()
    };
    holding.settings.visible = true;
    holding.settings.properties = filter.properties.clone();
    let requests = [
        Request::Hold(Hold {
            edition: edition.clone(),
            secret,
            holding,
        }),
        Request::Find(edition.clone(), lobby_key().code(&secret)),
        Request::List(edition.clone(), filter.clone()),
        Request::Quick(Quick {
            edition,
            filter,
            avoid: Vec::new(),
            patient: true,
            or_host: Some(("arena".to_owned(), RoomSecret([3; 16]))),
        }),
    ];
    requests.iter().map(messages::encode).collect()
}

/// Each message comes with a byte that chooses its sender, the time that passes and who leaves.
/// Returns the answers.
pub fn directory(messages: impl IntoIterator<Item = (u8, Vec<u8>)>) -> Vec<Answer> {
    let mut directory = Directory::new(lobby_key(), LobbyLimits::default());
    let mut visitors = Vec::from_iter(
        (0..VISITORS).map(|it| directory.visitor(MemberKey([it; 32]), ([10, 0, 0, it], 1).into())),
    );
    let mut now = Duration::ZERO;
    let answer = |(choice, bytes): (u8, Vec<u8>)| {
        let _ = (messages::decode::<Hello>(&bytes), Answer::decode(&bytes));
        if let Ok(ticket) = messages::decode::<Ticket>(&bytes) {
            RoomSecret([2; 16]).check(&ticket, MemberKey([0; 32]));
        }
        now += Duration::from_secs((choice >> 4).into());
        directory.sweep(0, |_| true, now);
        let visitor = &mut visitors[usize::from(choice % VISITORS)];
        let answer = directory.answer(visitor, &bytes, now);
        let sent = messages::encode(&answer);
        assert!(sent.len() <= MOST_ANSWER_BYTES && Answer::decode(&sent).is_ok());
        if choice & 0b1100 == 0b1100 {
            directory.leave(visitor, now);
        }
        answer
    };
    messages.into_iter().map(answer).collect()
}
