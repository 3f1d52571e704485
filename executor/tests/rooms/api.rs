//! Rooms through the library's own calls. The test kit gives the engines, and is kept to real time.

use crate::{
    internet::start_lobby,
    program::{checkout, poll},
};
use fyrox::asset::{io::FsResourceIo, manager::ResourceManager};
use fyrox_naia::{
    DisconnectReason, NetPath, Network, Role, RoomError, RoomFilter, Status, testkit::Kit,
};
use std::{sync::Arc, time::Duration};

#[track_caller]
fn until<T>(kit: &mut Kit, mut condition: impl FnMut(&mut Kit) -> Option<T>) -> T {
    let found = poll(|| {
        kit.step_by(Duration::from_millis(20));
        condition(kit)
    });
    found.unwrap_or_else(|| panic!("{:?}", Vec::from_iter(kit.peers().map(|it| it.status()))))
}

/// Waits until a peer plays or has failed to.
fn outcome(kit: &mut Kit, peer: usize) -> Result<Role, DisconnectReason> {
    until(kit, |kit| match kit[peer].status() {
        Status::Playing => kit[peer].network.role().map(Ok),
        Status::Ended(reason) => Some(Err(reason)),
        _ => None,
    })
}

pub(crate) fn game_carries_its_link_and_decides_about_its_room() {
    let lobby = start_lobby("");
    let resources = ResourceManager::new(Arc::new(FsResourceIo), Default::default());
    let link = Network::new(game::game().lobby(&lobby.link), resources)
        .settings
        .lobby;
    let builder = Kit::builder(game::game()).root(checkout()).level("board");
    let builder = builder.settings(|it| (it.lobby, it.timeout) = (link, Duration::from_secs(60)));
    let mut kit = builder.host().clients(3).start();
    let newer = kit.join_as(game::game().version("2"), |_| {});
    let refusal = outcome(&mut kit, newer).unwrap_err();
    assert!(refusal.to_string().contains("version \"2\""), "{refusal}");
    (0..4).rev().for_each(|peer| kit[peer].leave());

    let duel = RoomFilter::default().with_property("mode", "duel");
    let mut quick = |peer: usize, filter: &RoomFilter| {
        kit[peer]
            .network
            .quick_match("board", filter.clone())
            .unwrap();
        outcome(&mut kit, peer).unwrap()
    };
    assert_eq!(quick(0, &RoomFilter::default()), Role::Host);
    assert_eq!(quick(1, &duel), Role::Host);
    assert_eq!(quick(2, &duel), Role::Client);
    let code = until(&mut kit, |kit| kit[2].network.invite_code());
    assert_eq!(until(&mut kit, |kit| kit[1].network.invite_code()), code);
    until(&mut kit, |kit| {
        (kit[1].network.stats().path == Some(NetPath::Direct)).then_some(())
    });
    kit[newer].network.join(&code.to_string()).unwrap();
    assert_eq!(
        outcome(&mut kit, newer),
        Err(RoomError::OtherVersion.into())
    );

    kit[1].with(None, |ctx| {
        let room = ctx.room().unwrap();
        room.open = false;
        room.properties.insert("round".to_owned(), "2".to_owned());
    });
    let browser = kit[3].network.browse_rooms(&duel).unwrap();
    let listed = |host: &str| {
        let [room] = <[_; 1]>::try_from(browser.rooms()?.unwrap()).ok()?;
        Some(room).filter(|room| !room.open && room.name == host)
    };
    let room = until(&mut kit, |_| listed("Peer 1"));
    assert_eq!((room.code, room.players, &*room.level), (code, 2, "board"));

    let end = kit.now() + Duration::from_secs(2);
    until(&mut kit, |kit| (kit.now() > end).then_some(()));
    kit[1].leave();
    let room = until(&mut kit, |_| listed("Peer 2"));
    assert_eq!((room.code, &*room.properties["round"]), (code, "2"));
    kit[3].network.join(&format!("{code:#}")).unwrap();
    assert_eq!(outcome(&mut kit, 3), Err(RoomError::Closed.into()));

    let room = kit[2].network.room().unwrap();
    room.properties
        .insert("story".to_owned(), "long".repeat(500));
    let problem = until(&mut kit, |kit| kit[2].network.room_problem().cloned());
    assert!(problem.to_string().contains("too long"), "{problem}");
    // All but the texts still counts.
    kit[2].network.room().unwrap().open = true;
    until(&mut kit, |_| {
        browser.rooms()?.unwrap().into_iter().find(|room| room.open)
    });
    kit[3].network.join(&code.to_string()).unwrap();
    assert_eq!(outcome(&mut kit, 3), Ok(Role::Client));
}
