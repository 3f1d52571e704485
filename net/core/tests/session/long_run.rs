//! Over four and a half hours of play, across many wraps of every short counter.

use crate::rig::*;
use fyrox_naia_core::session::*;
use fyrox_naia_core::{NetId, PlayerId};

const PLAYER: PlayerId = PlayerId(0);
const TICKS: u32 = 1_000_000;
/// Fills a packet by itself.
const FILLER: [u8; 340] = [0; 340];

#[test]
fn a_million_ticks_lose_no_event_and_keep_inputs_on_time() {
    let mut rig = Rig::new(ServerConfig {
        budget_bytes_per_s: 2 << 20,
        ..ServerConfig::default()
    });
    rig.join(link(150, 0, 5.0));
    rig.spawn(NetId(1), &[0]);
    rig.players[0].sends_input = true;
    let (mut sent, mut down, mut up, mut filled, mut missed) = (0u32, 0u32, 0u32, 0, 0);
    for step in 0..TICKS + 120 {
        rig.players[0].clock_speed = if step < TICKS / 2 { 1.0002 } else { 0.9998 };
        if step < TICKS {
            let numbered = message(None, true, &sent.to_le_bytes());
            rig.server.send(PLAYER, numbered.clone()).unwrap();
            rig.players[0].client.send(numbered).unwrap();
            sent += 1;
            for _ in 0..if step % 1000 == 0 { 100 } else { 4 } {
                rig.server
                    .send(PLAYER, message(None, false, &FILLER))
                    .unwrap();
            }
        }
        rig.step(|server, tick| {
            server.set_lanes(NetId(1), &[tick.0 as i32]);
            missed += u32::from(
                server
                    .input(PLAYER)
                    .is_none_or(|input| input.bytes != tick.0.to_le_bytes()),
            );
        });
        for event in rig.players[0].events.drain(..) {
            match event {
                ClientEvent::Message { message, .. } if message.reliable => {
                    count_in_order(&mut down, &message)
                }
                ClientEvent::Disconnected { reason } => panic!("{reason} at step {step}"),
                _ => filled += 1,
            }
        }
        for event in rig.events.drain(..) {
            if let ServerEvent::Message { message, .. } = event {
                count_in_order(&mut up, &message);
            }
        }
    }
    let stats = rig.server.stats(PLAYER).unwrap();
    println!("{missed} inputs missed, {filled} fillers arrived, {stats:?}");
    assert_eq!((down, up), (TICKS, TICKS));
    assert!(filled > TICKS * 38 / 10);
    assert!(missed < TICKS / 200 && stats.input_wait_ticks < 4.0);
    assert!((0.01..0.1).contains(&stats.loss));
    let player = &rig.players[0];
    let behind = f64::from(rig.server.tick().0) - player.client.view_time(player.now);
    assert!((4.0..14.0).contains(&behind), "{behind}");
}

fn count_in_order(count: &mut u32, message: &Message) {
    assert_eq!(message.bytes, count.to_le_bytes());
    *count += 1;
}
