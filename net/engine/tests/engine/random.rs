use crate::chaos::{BAD, Chaos, DREADFUL};
use fyrox_naia::Conditions;

fn play(seed: u64, link: (Conditions, f32), rounds: u32) -> Chaos {
    let mut chaos = Chaos::new(seed, link);
    (0..rounds).for_each(|_| chaos.round(30));
    chaos
}

#[test]
fn peers_agree_through_joins_leaves_handovers_level_changes_and_migrations() {
    let tally = |seed| std::mem::take(&mut play(seed, BAD, 10).storm.tally);
    let tallies: Vec<_> = (1..=4).map(tally).collect();
    assert!(
        tallies.iter().any(|tally| {
            tally.untimely_migrations > 0 && tally.level_changes > 0 && tally.leaves > 0
        }),
        "{tallies:?}"
    );
}

#[test]
fn peers_agree_after_a_dreadful_link() {
    assert!(play(5, DREADFUL, 4).messages > 20);
}

#[test]
fn same_seed_gives_the_same_run() {
    let reports = |seed| {
        let mut chaos = play(seed, BAD, 2);
        chaos.storm.kit.run(3.0);
        let reports = chaos
            .storm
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
