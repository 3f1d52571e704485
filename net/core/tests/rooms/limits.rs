use crate::rig::{Rig, room};
use fyrox_naia_core::rooms::{LobbyLimits, RoomError, RoomFilter, messages::MOST_REQUEST_BYTES};
use std::time::Duration;

fn rig(change: impl FnOnce(&mut LobbyLimits)) -> Rig {
    let mut limits = LobbyLimits::default();
    change(&mut limits);
    Rig::with_limits(limits)
}

#[test]
fn rooms_are_limited_in_all_and_by_address() {
    let mut rig = rig(|it| (it.rooms, it.rooms_per_address) = (3, 2));
    rig.crowded = true;
    assert!(rig.hold(1, 1, room()).is_ok() && rig.hold(2, 2, room()).is_ok());
    assert!(rig.hold(3, 3, room()).is_err());
    rig.crowded = false;
    assert!(rig.hold(4, 4, room()).is_ok() && rig.hold(5, 5, room()).is_err());
    assert_eq!(rig.refusals(), [("rooms", 1), ("rooms_per_address", 1)]);
    // Those that exist go on, and one connection holds one.
    assert!(rig.hold(1, 1, room()).is_ok() && rig.hold(1, 6, room()).is_ok());
    assert_eq!(rig.directory.rooms(), 3);
}

#[test]
fn guessing_stops_for_a_minute_whatever_the_connection() {
    let mut rig = rig(|it| it.guesses_per_minute = 2);
    let code = rig.hold(1, 1, room()).unwrap();
    for _ in 0..2 {
        assert_eq!(rig.find(code), Ok(Some(1)));
        assert_eq!(
            rig.find("22222222".parse().unwrap()),
            Err(RoomError::NoSuchRoom)
        );
        rig.hang_up(200);
    }
    rig.wait(59);
    assert!(matches!(rig.find(code), Err(RoomError::LobbyRefused(_))));
    assert_eq!(rig.refusals(), [("guesses_per_minute", 1)]);
    rig.wait(1);
    assert_eq!(rig.find(code), Ok(Some(1)));
}

#[test]
fn requests_are_limited() {
    let mut rig = rig(|it| it.requests_per_minute = 3);
    let held = [0; 4].map(|_| rig.hold(1, 1, room()).is_ok());
    assert_eq!(held, [true, true, true, false]);
    assert_eq!(rig.refusals(), [("requests_per_minute", 1)]);
    rig.wait(60);
    assert!(rig.hold(1, 1, room()).is_ok());
}

#[test]
fn long_text_is_refused_and_the_rest_is_taken() {
    let mut rig = Rig::new();
    rig.hold(1, 1, room()).unwrap();
    let (mut long, mut many) = (room(), room());
    many.players = 3;
    long.name = "x".repeat(1025);
    many.settings.properties = (0..100)
        .map(|it| (format!("{it}"), String::new()))
        .collect();
    assert!(rig.hold(1, 1, long).is_err() && rig.hold(1, 1, many).is_err());
    assert_eq!(rig.refusals(), [("text_bytes", 2)]);
    let listed = &rig.list(RoomFilter::default())[0];
    assert_eq!(
        (&*listed.name, listed.players, listed.properties.len()),
        ("Ann", 3, 0)
    );
}

#[test]
fn list_of_large_rooms_fits_one_message() {
    let mut rig = rig(|it| it.text_bytes = u32::MAX);
    let mut large = room();
    large.name = "x".repeat(MOST_REQUEST_BYTES - 200);
    (1..9).for_each(|it| _ = rig.hold(it, it, large.clone()).unwrap());
    assert_eq!(rig.list(RoomFilter::default()).len(), 4);
}

#[test]
fn busy_relay_takes_no_new_room() {
    let mut rig = rig(|it| it.total_relayed_bytes_per_second = 1000);
    rig.hold(1, 1, room()).unwrap();
    rig.directory.sweep(1001, |_| true, Duration::ZERO);
    assert!(rig.hold(1, 1, room()).is_ok() && rig.hold(2, 2, room()).is_err());
    assert_eq!(rig.refusals(), [("total_relayed_bytes_per_second", 1)]);
    rig.wait(1);
    assert!(rig.hold(2, 2, room()).is_ok());
}
