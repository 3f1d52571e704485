//! Starting a match of two players, in each of the ways that one can be served.

use fyrox_naia::{
    Conditions, Status,
    prelude::*,
    testkit::{Kit, KitBuilder},
};

/// Two players: two clients of a dedicated server, or a host and a client.
pub(crate) fn for_two(level: &str, host: bool, conditions: Conditions) -> KitBuilder {
    let builder = Kit::builder(game::game())
        .root(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
        .level(level);
    let builder = builder.conditions(conditions).seed(7);
    if host {
        builder.host().clients(1)
    } else {
        builder.clients(2)
    }
}

/// Runs a test with a dedicated server and with a host. It is given the two players' peers.
pub(crate) fn on_both(level: &str, conditions: Conditions, test: impl Fn(&mut Kit, [usize; 2])) {
    for host in [false, true] {
        println!("host: {host}");
        let mut kit = for_two(level, host, conditions).start();
        kit.run(1.0);
        let last = kit.len() - 1;
        test(&mut kit, [last - 1, last]);
        assert_no_mistakes(&kit);
    }
}

pub(crate) fn assert_no_mistakes(kit: &Kit) {
    for peer in 0..kit.len() {
        assert_eq!(
            kit[peer].network.mistakes().collect::<Vec<_>>(),
            [""; 0],
            "peer {peer}"
        );
    }
}

/// Adds a player, and waits until it has the world.
pub(crate) fn join(kit: &mut Kit) -> usize {
    let peer = kit.join();
    kit.run_until(10.0, "the join", |kit| {
        kit[peer].status() == Status::Playing
    });
    kit.run(0.7);
    peer
}

/// Presses a key for one tick.
pub(crate) fn tap(kit: &mut Kit, peer: usize, key: KeyCode) {
    kit[peer].press(key);
    kit[peer].release(key);
    kit.step();
}
