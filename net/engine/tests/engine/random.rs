use crate::chaos::Chaos;
use fyrox_naia::{Conditions, testkit::BAD_LINK};

fn play(seed: u64, conditions: Conditions, rounds: u32) -> Chaos {
    let mut chaos = Chaos::new(seed, conditions);
    (0..rounds).for_each(|_| chaos.round(15));
    chaos
}

#[test]
fn peers_agree_through_joins_leaves_handovers_level_changes_and_migrations() {
    let tallies: Vec<_> = (1..=4).map(|seed| play(seed, BAD_LINK, 8).tally).collect();
    assert!(
        tallies
            .iter()
            .any(|tally| tally.migrations > 0 && tally.level_changes > 0 && tally.leaves > 0),
        "{tallies:?}"
    );
}

#[test]
fn peers_agree_after_a_dreadful_link() {
    let dreadful = Conditions::CLEAN
        .with_latency_ms(1000)
        .with_loss_percent(25.0)
        .with_duplication_percent(25.0);
    assert!(play(5, dreadful, 4).tally.messages > 20);
}

#[test]
fn same_seed_gives_the_same_run() {
    let reports = |seed| {
        let mut chaos = play(seed, BAD_LINK, 2);
        chaos.kit.run(3.0);
        let reports = chaos
            .kit
            .peers()
            .map(|peer| format!("{:#?}", peer.network.report(&peer.engine.scenes)));
        reports.collect::<String>()
    };
    let first = reports(7);
    first
        .lines()
        .zip(reports(7).lines())
        .for_each(|(a, b)| assert_eq!(a, b));
    assert!(first != reports(8));
}
