//! How the longest frame of a level change and of a mass despawn grows with the objects. A server and a client play
//! in one process on virtual time, and the time is that of both. Prints one JSON object per line.

mod processes;

use fyrox::graph::SceneGraph;
use fyrox_naia::{prelude::*, testkit::Kit};
use game::swarm::Swarm;
use processes::{Outcome, print};
use std::time::{Duration, Instant};

/// Each with its level and what fills that: objects without a script, and objects with one.
const CASES: [(&str, &str); 2] = [
    ("marker", "data/load/resting_10000.rgs"),
    ("drone", "data/load/moving_200.rgs"),
];

fn start(level: &str, count: u32) -> Kit {
    let builder = Kit::builder(game::game()).root(concat!(env!("CARGO_MANIFEST_DIR"), "/.."));
    let builder = builder.edit(level, move |scene| {
        let nodes = scene.graph.linear_iter_mut();
        let swarms = nodes.filter_map(|node| node.try_get_script_mut::<Swarm>());
        swarms.for_each(|swarm| *swarm.count = count);
    });
    // With no limit to speak of, all comes as fast as it can.
    let builder = builder.settings(|settings| settings.budget_bytes_per_second = 100_000_000);
    builder.level(level).clients(1).start()
}

/// The milliseconds of the longest frame until `done`. How many frames there are depends on the link.
fn longest_frame(kit: &mut Kit, done: impl Fn(&Kit) -> bool) -> f64 {
    let (mut longest, mut began) = (Duration::ZERO, Instant::now());
    kit.run_until(60.0, "the client has caught up", |kit| {
        longest = longest.max(began.elapsed());
        began = Instant::now();
        done(kit)
    });
    longest.as_secs_f64() * 1e3
}

/// The longest frame of a level change, and of despawning all that it brought.
fn measure(prefab: &str, level: &str, count: u32) -> Outcome<[f64; 2]> {
    let mut kit = start(level, count);
    let last = |kit: &Kit| kit[0].objects(prefab).pop().ok_or("nothing was spawned");
    let old = last(&kit)?;
    kit.run_until(60.0, "the client has all", |kit| kit[1].has(old));

    kit[0].with(None, |ctx| ctx.change_level(level))?;
    let changed = longest_frame(&mut kit, |kit| kit[1].has(NetId(old.0 + count)));
    kit.run(1.0);
    let (ids, newest) = (kit[1].objects(prefab), last(&kit)?);
    if ids.len() != count as usize {
        return Err(format!("the client has {} of {count} objects", ids.len()).into());
    }
    for id in ids {
        kit[0].with(id, |ctx| ctx.despawn());
    }
    Ok([changed, longest_frame(&mut kit, |kit| !kit[1].has(newest))])
}

fn main() -> Outcome {
    for (prefab, level) in CASES {
        let (small, large) = (
            measure(prefab, level, 2000)?,
            measure(prefab, level, 20_000)?,
        );
        for (index, what) in ["level_change", "despawn"].into_iter().enumerate() {
            print(&format!("{what}_ms_20000_{prefab}s"), large[index], "ms");
            print(
                &format!("{what}_growth_10x_{prefab}s"),
                large[index] / small[index],
                "x",
            );
        }
    }
    Ok(())
}
