//! A call reaches the script that it is meant for, or its mistake is logged.

use crate::lab::*;
use fyrox::scene::Scene;
use fyrox_naia::{Prediction, prelude::*};

#[test]
fn predicted_spawn_calls_and_asks_before_it_is_confirmed() {
    everywhere(|lab| {
        let mut kit = lab
            .edit("data/shot.rgs", with_actor)
            .edit(
                "data/thing.rgs",
                identity(|it| *it.prediction = Prediction::Controller),
            )
            .clients(1)
            .start();
        kit.run(1.0);
        on(Cue::Spawn, |_, ctx| {
            if ctx.is_local() {
                ctx.call_server(Report)?;
                ctx.request(Ask)?;
            }
            Ok(())
        });
        for cue in [Cue::Report, Cue::Ask, Cue::Answer] {
            on(cue, move |_, ctx| say(ctx, format!("{cue:?}")));
        }
        kit[1].press(KeyCode::Space);
        kit.run(0.3);
        kit[1].release(KeyCode::Space);
        kit.run(3.0);
        assert_eq!(said(&kit[0]), ["Report", "Ask"]);
        assert_eq!(said(&kit[1]), ["Answer"]);
    });
}

fn two_guns(scene: &mut Scene) {
    for name in ["Left", "Right"] {
        let gun = add_node(scene, name, [0.0; 3]);
        scene.graph[gun].add_script(Actor::default());
    }
}

fn gun(ctx: &mut NetContext) -> String {
    let node = ctx.node();
    ctx.graph()[node].name_owned()
}

#[test]
fn call_runs_on_the_script_that_made_it() {
    everywhere(|lab| {
        let mut kit = lab.edit("data/post.rgs", two_guns).clients(1).start();
        let owner = kit[1].player();
        share(&mut kit, "post", at(0.0, 0.0, 0.0).owner(owner));
        on(Cue::Frame, |actor, ctx| {
            actor.private += 1;
            if ctx.is_local() && actor.private == 1 && gun(ctx) == "Right" {
                ctx.call_server(Report)?;
                ctx.request(Ask)?;
            }
            Ok(())
        });
        on(Cue::Report, |_, ctx| {
            ctx.call(To::Owner, Announce)?;
            let gun = gun(ctx);
            say(ctx, format!("Report {gun}"))
        });
        for cue in [Cue::Announce, Cue::Ask, Cue::Answer] {
            on(cue, move |_, ctx| {
                let gun = gun(ctx);
                say(ctx, format!("{cue:?} {gun}"))
            });
        }
        kit.run(3.0);
        assert_eq!(said(&kit[0]), ["Report Right", "Ask Right"]);
        assert_eq!(said(&kit[1]), ["Announce Right", "Answer Right"]);
    });
}

/// A script with this many handlers of `Report`.
macro_rules! handler {
    ($name:ident, $uuid:tt, $times:expr) => {
        #[derive(Visit, Reflect, Default, Debug, Clone, TypeUuidProvider, ComponentProvider)]
        #[type_uuid(id = $uuid)]
        struct $name {}

        impl ScriptTrait for $name {}

        impl NetScript for $name {
            type Input = ();

            fn rpcs(rpcs: &mut Rpcs<Self>) {
                for _ in 0..$times {
                    rpcs.on_server(|_, Report, ctx| say(ctx, stringify!($name)));
                }
            }
        }
    };
}

handler!(Once, "c0ffee00-0000-4000-8000-000000000011", 1);
handler!(Twice, "c0ffee00-0000-4000-8000-000000000012", 2);

#[test]
fn two_handlers_in_one_script_are_a_mistake() {
    let kit = lab_of(game().script::<Twice>())
        .edit("data/post.rgs", with_script::<Twice>)
        .start();
    assert_mistake(&kit[0], &["Report"]);
}

#[test]
fn two_handlers_on_one_object_are_a_mistake() {
    let kit = lab_of(game().script::<Once>())
        .edit("data/post.rgs", with_actor)
        .edit("data/post.rgs", with_script::<Once>)
        .start();
    assert_mistake(&kit[0], &["Report"]);
}

#[test]
fn two_objects_may_handle_one_type() {
    let mut kit = lab_of(game().script::<Once>())
        .edit("data/brick.rgs", with_actor)
        .edit("data/post.rgs", with_script::<Once>)
        .start();
    on(Cue::Report, |_, ctx| say(ctx, "Actor"));
    for name in ["post", "brick"] {
        let id = spawn(&mut kit, name, at(0.0, 0.5, 0.0));
        kit[0].with(id, |ctx| ctx.call_server(Report)).unwrap();
    }
    kit.run(0.1);
    assert_eq!(said(&kit[0]), ["Once", "Actor"]);
    assert_eq!(kit[0].network.mistakes().count(), 0);
}
