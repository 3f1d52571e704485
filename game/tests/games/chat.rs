//! Chat and pings in the games.

use crate::{
    senses::shown,
    table::{for_two, tap},
};
use fyrox_naia::{Conditions, prelude::*};

#[test]
fn every_game_has_chat() {
    for level in ["tanks", "outpost", "bumpers", "asteroids", "board"] {
        let mut kit = for_two(level, true, Conditions::CLEAN).start();
        kit.run(0.5);
        tap(&mut kit, 1, KeyCode::KeyT);
        kit[1].type_text("good luck");
        tap(&mut kit, 1, KeyCode::Enter);
        kit.run(0.5);
        let heard: Vec<_> = kit[0].network.chat().map(|line| &line.text).collect();
        assert_eq!(heard, ["good luck"], "{level}");
    }
}

#[test]
fn scoreboards_show_each_ping_but_the_hosts() {
    for level in ["tanks", "outpost", "bumpers"] {
        let mut kit = for_two(level, true, Conditions::CLEAN.with_latency_ms(100)).start();
        kit.run(4.0);
        let ping = kit[0].network.players().last().unwrap().ping_ms;
        assert!(ping > 90);
        for peer in 0..2 {
            let pings = ["Ping0", "Ping1"].map(|widget| shown(&kit, peer, widget));
            assert_eq!(pings, ["", &format!("{ping} ms")], "{level}");
        }
    }
}
