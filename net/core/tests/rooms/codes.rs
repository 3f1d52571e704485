use crate::rig::{Rig, key, room, secret};
use fyrox_naia_core::rooms::{InviteCode, RoomError, RoomFilter, fuzz, messages::Answer};
use std::collections::BTreeSet;

#[test]
fn code_is_read_as_people_type_it() {
    let code: InviteCode = "8625VACD".parse().unwrap();
    for typed in [
        "8625-vacd",
        " 86 25 Va cD\r\n",
        "8625\u{2013}VACD",
        "\u{feff}8625\u{a0}VACD\u{200b}",
        "bgzsuacd",
    ] {
        assert_eq!(typed.parse::<InviteCode>().unwrap(), code, "{typed:?}");
    }
    assert_eq!(format!("{code} {code:#}"), "8625VACD 8625-VACD");
    for (typed, cause) in [
        ("", "0 characters"),
        ("8625VACDX", "9 characters"),
        ("8625VAC0", "no code has '0'"),
        ("8625VACÄ", "no code has 'Ä'"),
    ] {
        let error = typed.parse::<InviteCode>().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn codes_differ_and_have_no_look_alikes() {
    let mut rig = Rig::new();
    let codes = (0..=199).map(|it| rig.hold(it, it, room()).unwrap().to_string());
    let codes = BTreeSet::from_iter(codes);
    assert_eq!(codes.len(), 200);
    let used = BTreeSet::from_iter(codes.iter().flat_map(|code| code.chars()));
    assert_eq!(used.len(), 25);
    assert!("0OQ1IL".chars().all(|it| !used.contains(&it)));
    for pair in ["8B", "5S", "2Z", "6G", "UV"] {
        assert!(!pair.chars().all(|it| used.contains(&it)), "{pair}");
    }
}

#[test]
fn each_refusal_has_its_reason() {
    let mut rig = Rig::new();
    let mut holding = room();
    holding.capacity = None;
    let code = rig.hold(1, 1, holding.clone()).unwrap();
    assert_eq!(rig.find(code), Ok(None));
    holding.capacity = Some(1);
    rig.hold(1, 1, holding.clone()).unwrap();
    assert_eq!(rig.find(code), Err(RoomError::Full));
    holding.settings.open = false;
    rig.hold(1, 1, holding).unwrap();
    assert_eq!(rig.find(code), Err(RoomError::Closed));
    rig.hold(1, 1, room()).unwrap();
    assert_eq!(rig.find(code), Ok(Some(1)));

    for change in [
        |rig: &mut Rig| rig.edition.version = "2".to_owned(),
        |rig: &mut Rig| rig.edition.protocol = 1,
    ] {
        rig.edition = Default::default();
        change(&mut rig);
        assert_eq!(rig.find(code), Err(RoomError::OtherVersion));
        assert_eq!(rig.list(RoomFilter::default()), []);
    }
    rig.edition.game = "another".to_owned();
    assert_eq!(rig.find(code), Err(RoomError::NoSuchRoom));
}

#[test]
fn list_has_the_visible_rooms_that_pass_the_filter_as_plain_text() {
    let mut rig = Rig::new();
    let mut hold = |member, players, change: fn(&mut _)| {
        let mut holding = room();
        holding.players = players;
        (holding.settings.properties).insert("mode".to_owned(), "duel".to_owned());
        change(&mut holding);
        rig.hold(member, member, holding).unwrap()
    };
    let full = hold(1, 4, |_| {});
    let emptier = hold(2, 1, |it| it.name = "two\nlines\u{1b}".to_owned());
    let fuller = hold(3, 2, |_| {});
    let locked = hold(4, 3, |it| it.locked = true);
    hold(5, 1, |it| it.settings.visible = false);
    hold(6, 1, |it| it.level = "desert".to_owned());
    hold(7, 1, |it| it.settings.properties.clear());
    hold(8, 1, |it| it.capacity = None);

    let filter = RoomFilter::default().with_level("arena");
    let rooms = rig.list(filter.with_property("mode", "duel"));
    let codes = Vec::from_iter(rooms.iter().map(|room| room.code));
    assert_eq!(codes, [fuller, emptier, locked, full]);
    assert_eq!(rooms[1].name, "two lines ");
    assert!(rooms[2].locked && (rooms[2].players, rooms[2].capacity) == (3, 4));
    assert_eq!(rig.list(RoomFilter::default()).len(), 6);
}

#[test]
fn ticket_is_for_one_member_and_one_room() {
    let from = "[2001:db8::1]:9".parse().unwrap();
    let ticket = secret(1).ticket(key(1), from);
    assert_eq!(secret(1).check(&ticket, key(1)), Some(from));
    assert_eq!(secret(1).check(&ticket, key(2)), None);
    assert_eq!(secret(2).check(&ticket, key(1)), None);
}

#[test]
fn changed_requests_never_panic() {
    let (honest, mut random) = (fuzz::honest_requests(), fastrand::Rng::with_seed(1));
    let mut kinds = BTreeSet::new();
    for _ in 0..2000 {
        let messages = honest.iter().cycle().take(12).map(|request| {
            let mut bytes = request.clone();
            let at = random.usize(..bytes.len());
            match random.u8(..5) {
                0 => bytes.truncate(at),
                1 => bytes[at] = random.u8(..),
                2 => bytes.insert(at, random.u8(0xc0..0xe0)),
                _ => {}
            }
            (random.u8(..), bytes)
        });
        kinds.extend(fuzz::directory(messages).iter().map(|answer| match answer {
            Answer::Held(..) => "held",
            Answer::Found(..) => "found",
            Answer::Rooms(_) => "rooms",
            Answer::Wait | Answer::Taken => "wait",
            Answer::Refused(_) => "refused",
        }));
    }
    assert_eq!(kinds.len(), 5, "{kinds:?}");
}
