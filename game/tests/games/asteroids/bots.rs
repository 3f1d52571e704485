use super::*;
use crate::table::{assert_no_mistakes, for_two};
use fyrox_naia::testkit::BAD_LINK;

#[test]
fn finish_a_round_on_a_bad_link_and_agree_on_the_scores() {
    for host in [false, true] {
        let mut kit = for_two("asteroids", host, BAD_LINK).bots().start();
        kit.run_until(10.0, "the round", |kit| {
            referee(kit, 0).phase == Phase::Playing
        });
        kit.run_until(400.0, "a winner", |kit| {
            referee(kit, 0).phase == Phase::Winner
        });
        kit.run(2.0);
        let result = referee(&kit, 0);
        println!(
            "host: {host}, tick {}: {:?}",
            kit[0].report().tick.0,
            result.scores
        );
        assert_eq!(result.scores.len(), 2);
        assert!(
            result
                .scores
                .iter()
                .all(|score| score.points > 0 && score.lives == 0)
        );
        for peer in 1..kit.len() {
            assert_eq!(
                (&referee(&kit, peer).scores, &referee(&kit, peer).winners),
                (&result.scores, &result.winners)
            );
        }
        kit.assert_agree();
        kit.run_until(12.0, "the next round", |kit| {
            referee(kit, 0).phase == Phase::Playing
        });
        assert_no_mistakes(&kit);
    }
}
