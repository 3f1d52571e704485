//! Async work that scripts start, and state that belongs to the match.

use crate::lab::*;
use fyrox_naia::{
    Authority, Interest, NetError, Prediction, Status,
    prelude::*,
    testkit::{Kit, KitBuilder},
};
use std::{
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering},
    },
    time::Duration,
};

/// How often some work has run.
#[derive(Clone, Default)]
struct Runs(Arc<AtomicU32>);

impl Runs {
    fn count(&self) -> u32 {
        self.0.load(Ordering::SeqCst)
    }

    fn work(&self) -> impl Future<Output = TaskResult> + use<> {
        let runs = self.clone();
        async move {
            tokio::time::sleep(Duration::from_millis(1)).await;
            runs.0.fetch_add(1, Ordering::SeqCst);
            Ok(())
        }
    }

    fn start(&self, ctx: &mut NetContext) -> GameResult {
        Ok(ctx.start_task(self.work(), |_: &mut Actor, _, ctx| say(ctx, "done"))?)
    }

    fn start_on(cue: Cue) -> Self {
        let runs = Self::default();
        let counted = runs.clone();
        on(cue, move |_, ctx| counted.start(ctx));
        runs
    }
}

fn with_actors(lab: KitBuilder) -> KitBuilder {
    lab.edit("data/thing.rgs", with_actor)
        .edit("data/brick.rgs", with_actor)
}

fn tell(
    kit: &mut Kit,
    id: NetId,
    work: impl Future<Output = TaskResult<&'static str>> + Send + 'static,
) {
    let done = |_: &mut Actor, result: Result<&str, NetError>, ctx: &mut NetContext| {
        say(ctx, result.map_or_else(|it| it.to_string(), str::to_owned))
    };
    kit[0].with(id, |ctx| ctx.start_task(work, done)).unwrap();
}

#[test]
fn result_comes_in_the_next_tick_and_can_change_the_match() {
    let mut kit = with_actors(lab()).clients(1).start();
    let id = share(&mut kit, "brick", at(0.0, 0.5, 0.0));
    on(Cue::Report, |_, ctx| {
        let started = ctx.tick().0;
        ctx.start_task(async { Ok(7) }, move |actor: &mut Actor, number, ctx| {
            actor.number = number?;
            say(
                ctx,
                format!("{} {:?}", ctx.tick().0 - started, ctx.sender()),
            )
        })?;
        Ok(())
    });
    let player = kit[1].player();
    kit[0].with(id, |ctx| ctx.set_owner(player));
    kit.run(0.5);
    kit[1].with(id, |ctx| ctx.call_server(Report)).unwrap();
    kit.run(1.0);
    assert_eq!(said(&kit[0]), [format!("1 {:?}", Some(player))]);
    assert_eq!(kit[1].script::<Actor>(id).number, 7);
}

#[test]
fn predicted_tick_starts_work_once_and_on_the_server() {
    everywhere(|lab| {
        let predicted = identity(|it| *it.prediction = Prediction::Controller);
        let lab = with_actors(lab).edit("data/thing.rgs", predicted);
        let mut kit = lab.clients(1).start();
        let (runs, thing) = (Runs::start_on(Cue::Act), kit[1].own("thing"));
        kit[1].press(KeyCode::KeyE);
        // Corrections, so that the client replays the press.
        for _ in 0..60 {
            kit[0].with(thing, |ctx| shift(ctx, Vector3::z() * 0.1));
            kit.step();
        }
        kit.run(1.0);
        assert!(kit[1].network.stats().replayed_ticks > 0);
        assert_eq!(runs.count(), 1);
        assert_eq!([said(&kit[0]).len(), said(&kit[1]).len()], [1, 0]);
    });
}

#[test]
fn shared_callback_starts_work_on_the_server_alone() {
    let mut kit = with_actors(lab()).clients(2).start();
    let runs = Runs::start_on(Cue::Spawn);
    share(&mut kit, "brick", at(0.0, 0.5, 0.0));
    kit.run(0.5);
    assert_eq!(runs.count(), 1);
}

#[test]
fn players_callback_and_owners_tick_start_work_on_that_machine() {
    let owner_decides = identity(|it| *it.authority = Authority::Owner);
    let lab = with_actors(lab()).edit("data/thing.rgs", owner_decides);
    let mut kit = lab.conditions(LAG).clients(1).start();
    kit.run(1.0);
    let runs = [Cue::Act, Cue::Announce].map(Runs::start_on);
    let thing = kit[1].own("thing");
    kit[0]
        .with(thing, |ctx| ctx.call(To::All, Announce))
        .unwrap();
    act(&mut kit, 1);
    assert_eq!(runs.map(|runs| runs.count()), [1, 1]);
    assert_eq!([said(&kit[0]).len(), said(&kit[1]).len()], [0, 2]);
}

#[test]
fn errors_and_panics_are_results_in_the_order_of_starting() {
    let mut kit = with_actors(lab()).start();
    let id = spawn(&mut kit, "brick", at(0.0, 0.5, 0.0));
    tell(&mut kit, id, async {
        tokio::time::sleep(Duration::from_millis(20)).await;
        Ok("slow")
    });
    tell(&mut kit, id, async { Err("no database".into()) });
    tell(&mut kit, id, async { panic!("row {}", 2 + 2) });
    tell(&mut kit, id, async { Ok("quick") });
    kit.step();
    assert_eq!(
        said(&kit[0]),
        [
            "slow",
            "a task failed: no database",
            "a task failed: it panicked: row 4",
            "quick"
        ]
    );
}

#[test]
fn work_outlives_its_object_and_its_failure_is_logged() {
    let mut kit = with_actors(lab()).start();
    let (id, runs) = (spawn(&mut kit, "brick", at(0.0, 0.5, 0.0)), Runs::default());
    kit[0].delay_tasks(1.0);
    kit[0].with(id, |ctx| runs.start(ctx)).unwrap();
    tell(&mut kit, id, async { Err("disk full".into()) });
    kit[0].with(id, |ctx| ctx.despawn());
    kit.run(0.5);
    assert_eq!(runs.count(), 0);
    kit.run(1.0);
    assert_eq!((runs.count(), said(&kit[0]).len()), (1, 0));
    assert_mistake(&kit[0], &["a task failed: disk full"]);
}

#[test]
fn object_that_comes_back_into_interest_gets_no_old_result() {
    let near = identity(|it| (*it.interest, *it.interest_radius) = (Interest::Radius, 20.0));
    let mut kit = with_actors(lab())
        .edit("data/brick.rgs", near)
        .clients(1)
        .start();
    let here = kit[0].pose(kit[1].own("thing")).position + Vector3::x() * 5.0;
    let (id, runs) = (share(&mut kit, "brick", Spawn::at(here)), Runs::default());
    kit[1].delay_tasks(5.0);
    kit[1].with(id, |ctx| runs.start(ctx)).unwrap();
    for (place, seen) in [(here + Vector3::x() * 200.0, false), (here, true)] {
        kit[0].with(id, |ctx| ctx.teleport(place));
        kit.run_until(2.0, "interest changes", |kit| kit[1].has(id) == seen);
    }
    kit.run(5.0);
    assert_eq!((runs.count(), said(&kit[1]).len()), (1, 0));
}

#[test]
fn only_a_persistent_object_gets_its_result_in_the_next_level() {
    let persistent = identity(|it| *it.persistent = true);
    let lab = with_actors(lab()).edit("data/thing.rgs", persistent);
    let mut kit = lab.clients(1).start();
    let brick = spawn(&mut kit, "brick", at(0.0, 0.5, 0.0));
    let thing = kit[1].own("thing");
    tell(&mut kit, brick, async { Ok("brick") });
    tell(&mut kit, thing, async { Ok("thing") });
    kit[0].delay_tasks(1.0);
    kit[1].delay_loading(2.0);
    kit[0].with(None, |ctx| ctx.change_level("annex")).unwrap();
    kit.run(1.5);
    assert_eq!(said(&kit[0]), [""; 0], "play is waiting");
    kit.run(1.5);
    assert_eq!(said(&kit[0]), ["thing"]);
}

#[test]
fn work_stays_with_a_host_that_leaves() {
    let mut kit = with_actors(lab()).host().clients(2).start();
    let (id, runs) = (share(&mut kit, "brick", at(0.0, 0.5, 0.0)), Runs::default());
    kit[0].delay_tasks(2.5);
    kit[0].with(id, |ctx| runs.start(ctx)).unwrap();
    migrate(&mut kit);
    assert_eq!(runs.count(), 1);
    assert!(kit.peers().all(|peer| said(peer).is_empty()));
}

#[test]
fn tasks_are_bounded_and_a_place_is_freed_when_one_ends() {
    let (mut kit, runs) = (lab().start(), Runs::default());
    let start = |kit: &mut Kit| kit[0].with(None, |ctx| ctx.start_detached(runs.work()));
    for _ in 0..1024 {
        start(&mut kit).unwrap();
    }
    assert!(matches!(start(&mut kit), Err(NetError::OverLimit(_))));
    kit.step();
    assert_eq!(runs.count(), 1024);
    start(&mut kit).unwrap();
}

#[test]
fn callback_for_a_script_that_is_not_there_is_an_error() {
    let (mut kit, runs) = (lab().start(), Runs::default());
    let error = kit[0].with(None, |ctx| runs.start(ctx)).unwrap_err();
    assert!(error.to_string().contains("Actor"), "{error}");
    kit.step();
    assert_eq!(runs.count(), 0);
}

#[test]
fn finishing_waits_for_work_and_stops_what_never_ends() {
    let (mut kit, runs) = (lab().start(), Runs::default());
    let (sender, receiver) = std::sync::mpsc::channel::<()>();
    let endless = async move {
        let _held = sender;
        std::future::pending().await
    };
    kit[0]
        .with(None, |ctx| ctx.start_detached(runs.work()))
        .unwrap();
    assert_eq!(kit[0].network.finish_tasks(Duration::MAX), 0);
    assert_eq!(runs.count(), 1);
    kit[0]
        .with(None, |ctx| ctx.start_detached(endless))
        .unwrap();
    kit[0].leave();
    assert_eq!(kit[0].network.finish_tasks(Duration::from_millis(20)), 1);
    assert!(receiver.recv().is_err(), "the work was dropped");
    assert_mistake(&kit[0], &["stopped before it finished"]);
}

fn wins(kit: &mut Kit, peer: usize) -> Option<Vec<u32>> {
    kit[peer].with(None, |ctx| ctx.match_state::<Vec<u32>>().cloned())
}

#[test]
fn match_state_outlives_levels_and_hosts_but_not_the_match() {
    let mut kit = lab().host().clients(3).start();
    kit[0].with(None, |ctx| {
        ctx.match_state::<Vec<u32>>().unwrap().push(3);
        *ctx.match_state::<String>().unwrap() = "red".to_owned();
        ctx.change_level("annex").unwrap();
    });
    kit.run(1.0);
    assert_eq!(kit[0].network.level(), Some("annex"));
    assert_eq!(
        [0, 1].map(|peer| wins(&mut kit, peer)),
        [Some(vec![3]), None]
    );
    migrate(&mut kit);
    kit[1].with(None, |ctx| ctx.match_state::<Vec<u32>>().unwrap().push(4));
    kit.run(3.0);
    // The second host never asks for the string, and must still pass it on.
    migrate(&mut kit);
    assert_eq!(wins(&mut kit, 2), Some(vec![3, 4]));
    let team = kit[2].with(None, |ctx| ctx.match_state::<String>().cloned());
    assert_eq!(team.as_deref(), Some("red"));
    kit[2].network.play_alone("lab").unwrap();
    kit.run_until(1.0, "a new match", |kit| kit[2].status() == Status::Playing);
    assert_eq!(wins(&mut kit, 2), Some(vec![]));
}

#[test]
fn match_state_keeps_any_float_and_what_cannot_travel_is_named() {
    #[derive(Default, serde::Serialize, serde::Deserialize)]
    struct Lopsided {
        #[serde(skip_serializing)]
        _unsent: u32,
    }
    let mut kit = lab().host().clients(1).start();
    kit[0].with(None, |ctx| {
        *ctx.match_state::<f32>().unwrap() = f32::INFINITY;
        ctx.match_state::<Lopsided>();
    });
    migrate(&mut kit);
    let value = kit[1].with(None, |ctx| ctx.match_state::<f32>().copied());
    assert_eq!(value, Some(f32::INFINITY));
    kit[1].with(None, |ctx| _ = ctx.match_state::<Lopsided>());
    assert_mistake(&kit[1], &["Lopsided was lost"]);
}
