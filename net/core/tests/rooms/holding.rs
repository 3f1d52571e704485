use crate::rig::{Rig, key, room};
use fyrox_naia_core::rooms::{InviteCode, RoomError, messages::Holding};
use std::time::Duration;

/// Member 1 hosts, and 2 and 3 are its successors.
fn with_successors() -> (Rig, InviteCode) {
    let mut rig = Rig::new();
    let successors = Some(vec![key(2), key(3)]);
    let code = rig
        .hold(
            1,
            1,
            Holding {
                successors,
                ..room()
            },
        )
        .unwrap();
    (rig, code)
}

fn unsettled() -> Holding {
    Holding {
        successors: None,
        ..room()
    }
}

fn settled() -> Holding {
    Holding {
        generation: 1,
        ..room()
    }
}

#[test]
fn room_with_no_successor_ends_with_its_host() {
    let mut rig = Rig::new();
    let code = rig.hold(1, 1, room()).unwrap();
    rig.hang_up(1);
    assert_eq!(rig.find(code), Err(RoomError::NoSuchRoom));
    assert_eq!(rig.directory.rooms(), 0);
}

#[test]
fn room_waits_for_a_successor_but_not_for_ever() {
    let (mut rig, code) = with_successors();
    rig.hang_up(1);
    rig.wait(19);
    assert_eq!(rig.find(code), Ok(None));
    assert_eq!(rig.hold(3, 1, unsettled()), Ok(code));
    assert_eq!(rig.find(code), Ok(Some(3)));
    rig.hang_up(3);
    rig.wait(20);
    assert_eq!(rig.find(code), Err(RoomError::NoSuchRoom));
}

#[test]
fn one_who_knows_the_secret_but_is_no_successor_changes_nothing() {
    let (mut rig, code) = with_successors();
    assert!(rig.hold(9, 1, settled()).is_err());
    rig.hang_up(9);
    assert_eq!(rig.find(code), Ok(Some(1)));
    rig.hang_up(1);
    assert!(rig.hold(9, 1, settled()).is_err());
    assert_eq!(rig.refusals(), [("not_host", 2)]);
}

#[test]
fn successor_wins_a_living_hosts_room_only_once_it_has_settled() {
    let (mut rig, code) = with_successors();
    assert!(rig.hold(2, 1, unsettled()).is_err());
    assert_eq!(rig.find(code), Ok(Some(1)));
    assert_eq!(rig.hold(2, 1, settled()), Ok(code));
    assert!(rig.hold(1, 1, room()).is_err());
    // The old host's going must not vacate what is no longer its own.
    rig.hang_up(1);
    assert_eq!(rig.find(code), Ok(Some(2)));
}

#[test]
fn host_gets_its_room_back_from_a_successor_that_steps_down() {
    let (mut rig, code) = with_successors();
    rig.hang_up(1);
    rig.hold(2, 1, unsettled()).unwrap();
    rig.hang_up(2);
    assert_eq!(rig.hold(1, 1, room()), Ok(code));
}

#[test]
fn room_has_the_same_code_after_a_restart() {
    let ((_, code), mut restarted) = (with_successors(), Rig::new());
    assert_eq!(restarted.hold(2, 1, settled()), Ok(code));
}

#[test]
fn room_waits_for_no_successor_that_has_left_the_relay() {
    let (mut rig, code) = with_successors();
    rig.directory.sweep(0, |_| false, Duration::ZERO);
    rig.hang_up(1);
    rig.directory.sweep(0, |it| *it == key(3), Duration::ZERO);
    assert_eq!(rig.find(code), Ok(None));
    rig.directory.sweep(0, |_| false, Duration::ZERO);
    assert_eq!(rig.find(code), Err(RoomError::NoSuchRoom));
}

#[test]
fn no_code_is_called_wrong_just_after_a_restart() {
    let ((_, code), mut restarted) = (with_successors(), Rig::new());
    restarted.directory.expect_rooms(Duration::ZERO);
    assert_eq!(restarted.find(code), Ok(None));
    restarted.wait(3);
    assert_eq!(restarted.find(code), Err(RoomError::NoSuchRoom));
}
