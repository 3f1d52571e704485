//! The attributes, and what the context offers to keep scripts short.

use crate::lab::*;
use fyrox::scene::Scene;
use fyrox_naia::prelude::*;
use fyrox_naia::{
    ControlEvent, Prediction,
    testkit::{Kit, KitBuilder},
};
use std::f32::consts::PI;

struct Poke(u32);

/// Who sent it, and how often it is still to be sent back.
struct Volley(NetId, u32);

#[net_value]
struct Shout(u32);

#[net_value]
struct Echo(u32);

#[net_input]
struct Look {
    walk: Axis,
    duck: bool,
}

/// It implements neither `Reflect` nor `Visit`.
#[derive(Default, Debug, Clone)]
struct Opaque(f32);

#[net_script("6f1b7c20-52d4-4e19-8a63-0c9d4e7b2a01")]
struct Brief {
    #[net(step = 0.5)]
    coarse: f32,
    #[net(owner)]
    secret: u32,
    #[net(next_host)]
    heirloom: u32,
    #[net(local)]
    yaw: Opaque,
    #[net(local)]
    heard: Vec<String>,
    #[net]
    last: f32,
    #[net]
    shots: u32,
    #[net]
    reload: Timer,
    rolled_back: f32,
}

#[net_script]
impl NetScript for Brief {
    fn input(&mut self, controls: &Controls, _: &mut NetContext) -> Look {
        self.yaw.0 += controls.mouse_motion().x;
        self.rolled_back += controls.mouse_motion().x;
        controls.into()
    }

    fn tick(&mut self, look: &Look, ctx: &mut NetContext) {
        self.last = *look.walk;
        if !look.duck {
            return;
        }
        self.shots += u32::from(ctx.cooldown(&mut self.reload, 0.5));
    }

    fn on_spawn(&mut self, _: &mut NetContext) {
        self.heard.clear();
    }

    fn on_collision(&mut self, collision: &Collision, _: &mut NetContext) {
        self.heard.push(format!("begin {:?}", collision.other));
    }

    fn on_collision_end(&mut self, collision: &Collision, _: &mut NetContext) {
        self.heard.push(format!("end {:?}", collision.other));
    }

    #[on_message]
    fn poked(&mut self, poke: &Poke, ctx: &mut NetContext) {
        self.heard
            .push(format!("poke {} {:?}", poke.0, ctx.sender()));
    }

    #[on_message]
    fn volleyed(&mut self, &Volley(from, left): &Volley, ctx: &mut NetContext) -> GameResult {
        self.heard.push(format!("volley {left}"));
        if left > 0 {
            ctx.send(from, Volley(ctx.id(), left - 1))?;
        }
        Ok(())
    }

    #[on_server(allow_anyone)]
    fn shout(&mut self, shout: Shout, ctx: &mut NetContext) -> GameResult {
        Ok(ctx.call(To::All, Echo(shout.0 + 1))?)
    }

    #[on_clients]
    fn echo(&mut self, echo: Echo, _: &mut NetContext) {
        self.heard.push(format!("echo {}", echo.0));
    }
}

/// The released way of writing a script, with the tag.
#[derive(Visit, Reflect, Default, Debug, Clone, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "6f1b7c20-52d4-4e19-8a63-0c9d4e7b2a02")]
struct Tagged {
    #[reflect(tag = "net.local")]
    yaw: f32,
    #[reflect(tag = "net.local")]
    zoom: InheritableVariable<f32>,
}

impl ScriptTrait for Tagged {}

impl NetScript for Tagged {
    type Input = bool;

    fn input(&mut self, controls: &Controls, _: &mut NetContext) -> bool {
        self.yaw += controls.mouse_motion().x;
        *self.zoom += controls.mouse_motion().x;
        false
    }
}

fn with_scripts(scene: &mut Scene) {
    let root = scene.graph.get_root();
    scene.graph[root].add_script(Brief::default());
    scene.graph[root].add_script(Tagged::default());
}

fn brief_lab(prefab: &str) -> KitBuilder {
    let game = game().script::<Brief>().script::<Tagged>();
    let game = game
        .axis("walk", KeyCode::KeyJ, KeyCode::KeyK)
        .action("duck", KeyCode::KeyL);
    lab_of(game).edit(&format!("data/{prefab}.rgs"), with_scripts)
}

fn heard_by(kit: &Kit, peer: usize, id: NetId) -> Vec<String> {
    kit[peer].script::<Brief>(id).heard.clone()
}

#[test]
fn markers_choose_who_is_sent_a_field() {
    let mut kit = brief_lab("thing").host().clients(2).start();
    let id = kit[2].own("thing");
    kit[0].with_script(id, |it: &mut Brief, _| {
        (it.coarse, it.secret, it.heirloom, it.yaw.0) = (1.3, 2, 3, 4.0)
    });
    kit.run(1.0);
    let fields = |kit: &Kit, peer: usize| {
        let it = kit[peer].script::<Brief>(id);
        (it.coarse, it.secret, it.heirloom, it.yaw.0)
    };
    assert_eq!(fields(&kit, 1), (1.5, 0, 0, 0.0));
    assert_eq!(fields(&kit, 2), (1.5, 2, 0, 0.0));
    migrate(&mut kit);
    assert_eq!(fields(&kit, 1), (1.5, 2, 3, 0.0));
    assert_eq!(kit[1].network.mistakes().count(), 0);
}

#[test]
fn a_rollback_leaves_local_fields_alone() {
    let predicted = identity(|it| *it.prediction = Prediction::Controller);
    let mut kit = brief_lab("thing")
        .edit("data/thing.rgs", predicted)
        .conditions(LAG)
        .clients(1)
        .start();
    let id = kit[1].own("thing");
    kit.run(1.0);
    for step in 0..120 {
        kit[1].control(ControlEvent::Motion(Vector2::x()));
        if step % 20 == 0 {
            kit[0].with(id, |ctx| shift(ctx, Vector3::z()));
        }
        kit.step();
    }
    kit.run(1.0);
    let (brief, tagged) = (kit[1].script::<Brief>(id), kit[1].script::<Tagged>(id));
    assert_eq!(
        (brief.yaw.0, tagged.yaw, *tagged.zoom),
        (120.0, 120.0, 120.0)
    );
    assert!(brief.rolled_back < 100.0, "{}", brief.rolled_back);
}

#[test]
fn an_input_is_read_from_actions_and_a_cooldown_paces_it() {
    let mut kit = brief_lab("thing").clients(1).start();
    let id = kit[1].own("thing");
    kit.run(1.0);
    kit[1].press(KeyCode::KeyJ);
    kit[1].press(KeyCode::KeyL);
    kit.run(2.3);
    let it = kit[0].script::<Brief>(id);
    assert_eq!((it.last, it.shots), (-1.0, 5));
}

#[test]
fn marked_methods_are_handlers() {
    let mut kit = brief_lab("thing").host().clients(2).start();
    let id = kit[1].own("thing");
    kit[2].with(id, |ctx| ctx.call_server(Shout(1))).unwrap();
    kit.run(1.0);
    for peer in 0..3 {
        assert_eq!(heard_by(&kit, peer, id), ["echo 2"]);
    }
}

#[test]
fn a_message_reaches_another_object_on_the_server_alone() {
    let mut kit = brief_lab("thing").clients(2).start();
    let (from, to, sender) = (kit[1].own("thing"), kit[2].own("thing"), kit[1].player());
    let post = share(&mut kit, "post", at(0.0, 0.0, 0.0));
    let mut send = |peer: usize, target: Option<NetId>| {
        kit[peer]
            .with(from, |ctx| ctx.send(target, Poke(7)))
            .unwrap()
    };
    let taken = [
        send(0, Some(to)),
        send(0, Some(post)),
        send(0, None),
        send(1, Some(to)),
    ];
    assert_eq!(taken, [true, false, false, false]);
    assert_eq!(
        heard_by(&kit, 0, to),
        [format!("poke 7 {:?}", Some(sender))]
    );
}

#[test]
fn a_message_can_be_answered_but_not_for_ever() {
    let mut kit = brief_lab("brick").start();
    let a = spawn(&mut kit, "brick", at(20.0, 50.0, 0.0));
    let b = spawn(&mut kit, "brick", at(30.0, 50.0, 0.0));
    kit[0]
        .with_script(a, |_: &mut Brief, ctx| ctx.send(b, Volley(a, 3)))
        .unwrap();
    kit.run(0.1);
    assert_eq!(heard_by(&kit, 0, a), ["volley 2", "volley 0"]);
    assert_eq!(heard_by(&kit, 0, b), ["volley 3", "volley 1"]);
    assert_eq!(kit[0].network.mistakes().count(), 0);
    kit[0]
        .with(a, |ctx| ctx.send(b, Volley(a, u32::MAX)))
        .unwrap();
    kit.run(0.1);
    assert!(
        kit[0]
            .network
            .mistakes()
            .any(|mistake| mistake.contains("keep answering"))
    );
}

#[test]
fn a_message_to_a_new_object_comes_after_its_spawn() {
    let mut kit = brief_lab("brick").start();
    let brick = prefab(&kit, "brick");
    let id = kit[0].with(None, |ctx| {
        let id = ctx.spawn(&brick, at(20.0, 50.0, 0.0)).unwrap();
        assert!(ctx.send(id, Poke(1)).unwrap());
        id
    });
    kit.run(0.1);
    assert_eq!(heard_by(&kit, 0, id).len(), 1, "`on_spawn` has wiped it");
}

#[test]
fn contacts_end_with_their_level() {
    let mut kit = brief_lab("brick")
        .edit(
            "data/brick.rgs",
            identity(|identity| *identity.persistent = true),
        )
        .start();
    let id = spawn(&mut kit, "brick", at(20.0, 0.6, 0.0));
    kit.run(2.0);
    let level = kit[0].network.level().unwrap().to_owned();
    kit[0].with(None, |ctx| ctx.change_level(&level)).unwrap();
    kit.run(3.0);
    assert_eq!(
        heard_by(&kit, 0, id),
        ["begin None", "end None", "begin None"]
    );
}

#[test]
fn the_single_script_and_all_of_a_type_can_be_changed() {
    let mut kit = brief_lab("thing").clients(2).start();
    let secrets = kit[0].with(None, |ctx| {
        ctx.modify_all(|it: &mut Brief, _| it.secret += 1);
        ctx.modify_single(|it: &mut Brief, _| it.secret += 10);
        assert_eq!(ctx.single::<Brief>().map(|it| it.secret), Some(11));
        ctx.all::<Brief>()
            .map(|(_, it)| it.secret)
            .collect::<Vec<_>>()
    });
    assert_eq!(secrets, [11, 1]);
}

#[test]
fn a_contact_ends_when_the_other_leaves_or_goes() {
    for despawns in [false, true] {
        let mut kit = brief_lab("brick").start();
        let lower = spawn(&mut kit, "brick", at(20.0, 0.5, 0.0));
        let upper = spawn(&mut kit, "brick", at(20.0, 1.6, 0.0));
        kit.run(5.0);
        kit[0].with(upper, |ctx| {
            if despawns {
                ctx.despawn();
            } else {
                ctx.teleport(Vector3::new(30.0, 0.5, 0.0))
            }
        });
        kit.run(1.0);
        let other = format!("{:?}", Some(upper));
        assert_eq!(
            heard_by(&kit, 0, lower),
            [
                "begin None".to_owned(),
                format!("begin {other}"),
                format!("end {other}")
            ]
        );
    }
}

#[test]
fn a_node_turns_within_limits_or_round_and_round() {
    let mut kit = lab().clients(1).start();
    let id = kit[1].own("thing");
    let turret = kit[0].with(id, |ctx| {
        let root = ctx.root();
        child(ctx.scene(), root, "Turret")
    });
    let mut heading = |radians: f32, limits: Option<std::ops::RangeInclusive<f32>>| {
        kit[0].with(id, |ctx| {
            for _ in 0..10 {
                match limits.clone() {
                    Some(limits) => ctx.turn(turret, Vector3::y(), radians / 10.0, limits),
                    None => ctx.turn(turret, Vector3::y(), radians / 10.0, ..),
                }
                .unwrap();
            }
            let forward = **ctx.graph()[turret].local_transform().rotation() * Vector3::z();
            forward.x.atan2(forward.z)
        })
    };
    assert!((heading(2.0, Some(-1.0..=0.5)) - 0.5).abs() < 1e-4);
    assert!((heading(-9.0, Some(-3.0..=0.5)) + 3.0).abs() < 1e-4);
    assert!((heading(-1.0, None) - (2.0 * PI - 4.0)).abs() < 1e-4);
    assert!((heading(f32::NAN, None) - (2.0 * PI - 4.0)).abs() < 1e-4);
}
