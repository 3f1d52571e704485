//! What rollbacks cost in a full match.

use super::{field::kit, print, quantile};
use game::outpost::Soldier;

const PLAYERS: usize = 8;
const SECONDS: u32 = 75;

/// The worst of many thousand timings would be the system's worst interruption. So the same seeded
/// match is played twice, and each rollback counts with the lesser of its two times.
pub(crate) fn rollbacks() {
    let (first, second) = (play(), play());
    assert_eq!(first.len(), second.len(), "the two matches differ");
    let times: Vec<_> = first.iter().zip(second).map(|(a, b)| a.min(b)).collect();
    for (name, share) in [
        ("rollback_ms", 1.0),
        ("rollback_p99_ms", 0.99),
        ("rollback_p50_ms", 0.5),
    ] {
        print(name, true, quantile(times.clone(), share), "ms");
    }
}

/// Eight bots play the first 75 seconds of Outpost. Returns the milliseconds of each client's every rollback.
fn play() -> Vec<f32> {
    let builder = kit("outpost").clients(PLAYERS).bots();
    let mut kit = builder.settings(|it| it.presents = false).start();
    let (mut times, mut replayed) = (Vec::new(), [0; PLAYERS]);
    for (client, before) in (1..).zip(&mut replayed) {
        kit[client].network.take_tick_times();
        *before = kit[client].network.stats().replayed_ticks;
    }
    for _ in 0..SECONDS * 60 {
        kit.step();
        for (client, before) in (1..).zip(&mut replayed) {
            let network = &mut kit[client].network;
            let (ticks, now) = (network.take_tick_times(), network.stats().replayed_ticks);
            if std::mem::replace(before, now) < now {
                let longest = ticks.iter().map(|it| it.rollback).max();
                times.extend(longest.map(|it| it.as_secs_f32() * 1000.0));
            }
        }
    }
    let points: u32 = kit[0].with(None, |ctx| {
        ctx.all().map(|(_, it): (_, &Soldier)| it.points).sum()
    });
    assert!(points >= 12, "the squad has hardly fought");
    times
}
