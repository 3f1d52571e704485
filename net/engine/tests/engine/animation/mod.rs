//! Animation looks the same on every screen: states, parameters, clips and signals.
//! This file builds the actor that its tests share.

mod signals;
mod states;

use crate::lab::{self, LAG, at, share};
use fyrox::{
    core::uuid::Uuid,
    scene::{
        Scene,
        animation::{absm::prelude::*, prelude::*},
        base::BaseBuilder,
        graph::Graph,
        pivot::PivotBuilder,
    },
};
use fyrox_naia::{
    Authority, Conditions, Delivery, NetworkIdentity, NetworkManager, ObservedAnimation,
    ObservedTransform, Prediction, Role, Smoothing, Status,
    prelude::*,
    testkit::{BAD_LINK, Kit, KitBuilder},
};

/// Who simulates the actor, which belongs to the first client.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Remote,
    Reliable,
    Extrapolated,
    Predicted,
    Owned,
}

const KINDS: [Kind; 5] = [
    Kind::Remote,
    Kind::Reliable,
    Kind::Extrapolated,
    Kind::Predicted,
    Kind::Owned,
];

/// The length of a clip that does not loop, which no whole number of milliseconds gives.
const SWING_SECONDS: f32 = 5.0 / 6.0;
const FALL_SECONDS: f32 = 3.0;

/// Plays the clip `swing` from its start when its player presses Space.
#[derive(Visit, Reflect, Default, Debug, Clone, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0d4b7c52-91a3-4e6f-b8d0-5a7e3c1f9b24")]
struct Swinger {}

impl ScriptTrait for Swinger {}

impl NetScript for Swinger {
    type Input = bool;

    fn input(&mut self, controls: &Controls, _: &mut NetContext) -> bool {
        controls.pressed(KeyCode::Space)
    }

    fn tick(&mut self, swing: &bool, ctx: &mut NetContext) -> GameResult {
        if *swing {
            let root = ctx.root();
            let player = lab::child(ctx.scene(), root, "Free");
            let player = ctx.graph()[player].cast_mut::<AnimationPlayer>().unwrap();
            let (_, clip) = player.animations_mut().find_by_name_mut("swing").unwrap();
            clip.rewind().set_enabled(true);
        }
        Ok(())
    }
}

fn clip(name: &str, seconds: f32, looped: bool, signals: &[f32]) -> Animation {
    let mut clip = Animation::default();
    clip.set_name(name);
    clip.set_time_slice(0.0..seconds);
    clip.set_loop(looped).set_enabled(false);
    for time in signals {
        clip.add_signal(AnimationSignal::new(Uuid::nil(), &time.to_string(), *time));
    }
    clip
}

/// A player of free clips, and a state machine with a player of its own.
fn actor(graph: &mut Graph, kind: Kind) {
    let mut identity = NetworkIdentity::default();
    let (mut transform, mut observed) =
        (ObservedTransform::default(), ObservedAnimation::default());
    match kind {
        Kind::Remote => {}
        Kind::Reliable => *observed.delivery = Delivery::Reliable,
        Kind::Extrapolated => *transform.smoothing = Smoothing::Extrapolate,
        Kind::Predicted => *identity.prediction = Prediction::Controller,
        Kind::Owned => *identity.authority = Authority::Owner,
    }
    *identity.persistent = true;
    let root = BaseBuilder::new()
        .with_script(identity)
        .with_script(Swinger {})
        .with_script(transform);
    graph.add_node(PivotBuilder::new(root).build_node());
    let mut add_player = |name: &str, clips| {
        let base = BaseBuilder::new()
            .with_name(name)
            .with_script(observed.clone());
        graph.add_node(
            AnimationPlayerBuilder::new(base)
                .with_animations(clips)
                .build_node(),
        )
    };
    let mut free = AnimationContainer::new();
    free.add(clip("walk", 0.5, true, &[0.1, 0.35]));
    free.add(clip(
        "swing",
        SWING_SECONDS,
        false,
        &[0.01, 0.4, SWING_SECONDS],
    ));
    add_player("Free", free);

    let mut clips = AnimationContainer::new();
    let idle = clips.add(clip("idle", 1.0, true, &[]));
    let flinch = clips.add(clip("flinch", 0.5, false, &[0.1]));
    clips.iter_mut().for_each(|clip| _ = clip.set_enabled(true));
    let player = add_player("Driven", clips);
    let mut machine = Machine::new();
    let layer = &mut machine.layers_mut()[0];
    let [idle, down, hurt] =
        [("Idle", idle), ("Down", idle), ("Hurt", flinch)].map(|(name, clip)| {
            let pose = layer.add_node(PoseNode::make_play_animation(clip));
            layer.add_state(State::new(name, pose))
        });
    layer.set_entry_state(idle);
    let rewind = fyrox::generic_animation::machine::state::StateActionWrapper(
        StateAction::RewindAnimation(flinch),
    );
    layer.state_mut(hurt).on_enter_actions.push(rewind);
    layer.add_transition(Transition::new("Fall", idle, down, FALL_SECONDS, "fall"));
    layer.add_transition(Transition::new("Rise", down, idle, 0.0, "rise"));
    layer.add_transition(Transition::new("Flinch", idle, hurt, 0.1, "hurt"));
    let recover = layer.add_transition(Transition::new("Recover", hurt, idle, 0.1, ""));
    let ended = LogicNode::IsAnimationEnded(flinch);
    layer.transition_mut(recover).set_condition(ended);
    for rule in ["fall", "rise", "hurt"] {
        machine.set_parameter(rule, Parameter::Rule(false));
    }
    for weight in ["pace", "limp"] {
        machine.set_parameter(weight, Parameter::Weight(0.0));
    }
    let machine =
        AnimationBlendingStateMachineBuilder::new(BaseBuilder::new().with_name("Machine"))
            .with_machine(machine)
            .with_animation_player(player.transmute());
    graph.add_node(machine.build_node());
}

fn stage(kind: Kind) -> KitBuilder {
    println!("{kind:?}");
    let no_players = || lab::root(|manager: &mut NetworkManager| *manager.player_prefab = None);
    // It writes the lab's files, and enters their folder.
    drop(lab::lab());
    Kit::builder(lab::game().script::<Swinger>())
        .edit("data/post.rgs", move |scene: &mut Scene| {
            scene.graph = Graph::default();
            actor(&mut scene.graph, kind);
        })
        .edit("data/lab.rgs", no_players())
        .edit("data/annex.rgs", no_players())
}

/// A host, the actor's owner and an onlooker.
fn start(kind: Kind, conditions: Conditions) -> (Kit, NetId) {
    let mut kit = stage(kind).conditions(conditions).host().clients(2).start();
    let owner = kit[1].player();
    let id = share(&mut kit, "post", at(0.0, 0.0, 0.0).owner(owner));
    kit.run(1.0);
    (kit, id)
}

fn with_node<R>(kit: &mut Kit, peer: usize, name: &str, run: impl FnOnce(&mut Node) -> R) -> R {
    let scene = kit[peer].network.scene();
    let graph = &mut kit[peer].engine.scenes[scene].graph;
    let node = graph.find_by_name_from_root(name).unwrap().0;
    run(&mut graph[node])
}

fn with_machine<R>(kit: &mut Kit, peer: usize, run: impl FnOnce(&mut Machine) -> R) -> R {
    with_node(kit, peer, "Machine", |node| {
        run(node
            .cast_mut::<AnimationBlendingStateMachine>()
            .unwrap()
            .machine_mut())
    })
}

fn with_clip<R>(
    kit: &mut Kit,
    peer: usize,
    name: &str,
    run: impl FnOnce(&mut Animation) -> R,
) -> R {
    let player = if name == "flinch" { "Driven" } else { "Free" };
    with_node(kit, peer, player, |node| {
        let clips = node.cast_mut::<AnimationPlayer>().unwrap().animations_mut();
        run(clips.find_by_name_mut(name).unwrap().1)
    })
}

fn set(kit: &mut Kit, peer: usize, name: &str, value: Parameter) {
    with_machine(kit, peer, |machine| _ = machine.set_parameter(name, value));
}

fn get(kit: &mut Kit, peer: usize, name: &str) -> Parameter {
    with_machine(kit, peer, |machine| {
        *machine.parameters().get(name).unwrap()
    })
}

/// Sets a rule for one tick.
fn trigger(kit: &mut Kit, peer: usize, rule: &str) {
    set(kit, peer, rule, Parameter::Rule(true));
    kit.step();
    set(kit, peer, rule, Parameter::Rule(false));
}

/// The name of the active state, or of the transition and how far it has got.
fn state(kit: &mut Kit, peer: usize) -> (String, f32) {
    with_machine(kit, peer, |machine| {
        let layer = &machine.layers()[0];
        match layer.transitions().try_borrow(layer.active_transition()) {
            Ok(transition) => (transition.name().to_owned(), transition.blend_factor()),
            Err(_) => (layer.state(layer.active_state()).name.clone(), 0.0),
        }
    })
}

fn states_entered(kit: &mut Kit, peer: usize) -> Vec<String> {
    with_machine(kit, peer, |machine| {
        let layer = &mut machine.layers_mut()[0];
        let mut entered = Vec::new();
        while let Some(event) = layer.pop_event() {
            if let Event::StateEnter(state) = event {
                entered.push(layer.state(state).name.clone());
            }
        }
        entered
    })
}

fn signals(kit: &mut Kit, peer: usize, clip: &str) -> Vec<String> {
    let events = with_clip(kit, peer, clip, Animation::take_events);
    events.into_iter().map(|event| event.name).collect()
}

/// The peer whose word counts for the actor.
fn author(kind: Kind) -> usize {
    usize::from(kind == Kind::Owned)
}

fn migrate(kit: &mut Kit) {
    kit[0].leave();
    kit.run_until(5.0, "the migration", |kit| {
        kit.peers()
            .any(|peer| peer.network.role() == Some(Role::Host))
            && kit
                .peers()
                .skip(1)
                .all(|peer| peer.status() == Status::Playing)
    });
    kit.run(1.0);
}
