//! The check itself: that it finds what differs, covers what it says, and is documented as it is.

use crate::lab::*;
use fyrox_naia::testkit::setups::{DIFFERENCES, Sample, Setup};
use std::{
    collections::BTreeSet,
    panic::{AssertUnwindSafe, catch_unwind},
};

/// The message with which a scenario fails in one set-up.
fn failure(setup: &str, hooks: &[(Callback, Act)], play: impl Fn(&mut Run)) -> String {
    let scenario = scenario(&["ball"]).sample(setup.parse().unwrap());
    for (callback, act) in hooks {
        hook(*callback, *act);
    }
    let panic = catch_unwind(AssertUnwindSafe(|| scenario.check(play))).unwrap_err();
    panic.downcast_ref::<String>().unwrap().clone()
}

fn count(run: &mut Run) {
    on_server(run, |actor, _| {
        *actor.count += 1;
        Ok(())
    });
    run.rest();
}

#[test]
fn finds_a_field_that_is_not_observed_and_names_the_setup() {
    let reveal: Act = |actor, ctx| {
        let what = format!("knows {}", actor.last_quiet_call);
        note(actor, ctx, Callback::Change, &what);
        Ok(())
    };
    let message = failure(
        "machine=host seed=5",
        &[(Callback::Change, reveal)],
        |run| {
            on_server(run, |actor, _| {
                actor.last_quiet_call = 4;
                Ok(())
            });
            count(run);
        },
    );
    let setup: Setup = "machine=host seed=5".parse().unwrap();
    assert!(
        message.contains(&format!("FYROX_NAIA_SETUPS='{setup}'")),
        "{message}"
    );
    assert!(
        message.contains("another client (peer 1) heard"),
        "{message}"
    );
    assert!(
        message.contains("knows 0") && message.contains("knows 4"),
        "{message}"
    );
}

#[test]
fn finds_an_effect_that_only_a_host_plays() {
    let puff: Act = |actor, ctx| {
        if ctx.is_server() {
            ctx.local_effect(&actor.puff, ctx.pose())?;
        }
        Ok(())
    };
    let message = failure("machine=host", &[(Callback::Change, puff)], count);
    assert!(message.contains("played 0 effects, and not 1"), "{message}");
}

#[test]
fn finds_a_script_that_takes_local_space_for_the_worlds() {
    let message = failure("origin=in-group", &[], |run| {
        on_server(run, |_, ctx| {
            let root = ctx.root();
            ctx.graph()[root].local_transform_mut().offset(Vector3::y());
            Ok(())
        });
        run.rest();
    });
    assert!(message.contains("subject: pose is at"), "{message}");
}

#[test]
fn finds_what_a_new_host_has_lost() {
    let message = failure("machine=host history=one-migration seed=2", &[], |run| {
        on_server(run, |actor, _| {
            actor.last_quiet_call += 1;
            Ok(())
        });
        for _ in 0..20 {
            on_server(run, |actor, _| {
                *actor.count = actor.last_quiet_call;
                Ok(())
            });
            run.rest();
        }
    });
    assert!(message.contains("counts from 1 to 0"), "{message}");
}

#[test]
fn a_sample_of_pairs_has_every_pair() {
    let scenario = scenario(&["ball", "disc"]).sample(Sample::Pairs { seed: 3 });
    let (played, mut pairs) = (scenario.check(|_| {}), BTreeSet::new());
    for setup in &played {
        assert_eq!(setup.to_string().parse(), Ok(*setup));
        let text = setup.to_string();
        let words = Vec::from_iter(text.split(' ').filter(|word| !word.starts_with("seed")));
        for (index, a) in words.iter().enumerate() {
            pairs.extend(words[..index].iter().map(|b| format!("{b} {a}")));
        }
    }
    let values = [4, 4, 2, 3, 2, 3, 7, 3, 3, 2];
    let all: usize = (0..values.len())
        .map(|a| values[a] * values[..a].iter().sum::<usize>())
        .sum();
    // Play alone has no bad or slow link and five histories fewer, and a dedicated server two fewer.
    assert_eq!(pairs.len(), all - 9);
    assert!(played.len() < 45, "{}", played.len());
}

#[test]
fn a_sample_that_cannot_be_read_says_why() {
    let error = |text: &str| text.parse::<Sample>().unwrap_err();
    assert_eq!(
        error("link=good"),
        "`link` is one of clean, bad, slow, not `good`"
    );
    assert_eq!(
        error("random=many"),
        "`random` is a whole number, not `many`"
    );
    assert!(error("lnik=bad").starts_with("`lnik` is not one of machine, "));
    assert!(error("machine=alone link=bad").contains("cannot be played"));
    assert_eq!(
        " random=5  seed=2 ".parse(),
        Ok(Sample::Random { count: 5, seed: 2 })
    );
}

#[test]
fn the_manual_lists_the_differences_and_no_others() {
    let manual = include_str!("../../../../docs/testing.md");
    let table = manual
        .lines()
        .skip_while(|line| !line.starts_with("| Difference |"));
    let rows: Vec<_> = table
        .skip(2)
        .take_while(|line| line.starts_with('|'))
        .collect();
    let listed: Vec<_> = DIFFERENCES
        .iter()
        .map(|entry| format!("| {} | {} | {} |", entry.name, entry.what, entry.why))
        .collect();
    assert_eq!(rows, listed);
}

#[test]
#[should_panic(expected = "there is no `parsel` to watch")]
fn a_watch_of_nothing_is_refused() {
    scenario(&["ball"]).watch("data/parsel.rgs").check(|_| {});
}
