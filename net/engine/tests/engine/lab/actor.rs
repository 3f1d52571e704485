//! A script that does, in each callback, what the test has told it to.

use fyrox::scene::Scene;
use fyrox_naia::{
    prelude::*,
    testkit::{Kit, Peer},
};
use serde::{Deserialize, Serialize};
use std::{cell::RefCell, collections::HashMap, rc::Rc};

/// A callback of the [`Actor`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Cue {
    Input,
    Tick,
    /// The first tick of a press of E.
    Act,
    Frame,
    Spawn,
    Despawn,
    Change,
    Owner,
    Collision,
    /// The handlers of [`Report`], [`Announce`] and [`Ask`], and the answer to the last.
    Report,
    Announce,
    Ask,
    Answer,
}

type Reaction = Rc<dyn Fn(&mut Actor, &mut NetContext) -> GameResult>;

thread_local! {
    static REACTIONS: RefCell<HashMap<Cue, Reaction>> = RefCell::default();
    static SAID: RefCell<Vec<(Option<PlayerId>, String)>> = RefCell::default();
}

/// From now on, every actor on every peer does this on that cue.
pub(crate) fn on(cue: Cue, reaction: impl Fn(&mut Actor, &mut NetContext) -> GameResult + 'static) {
    REACTIONS.with_borrow_mut(|reactions| reactions.insert(cue, Rc::new(reaction)));
}

pub(crate) fn say(ctx: &NetContext, line: impl ToString) -> GameResult {
    SAID.with_borrow_mut(|said| said.push((ctx.local_player(), line.to_string())));
    Ok(())
}

/// What a peer's actors have said, in order.
pub(crate) fn said(peer: &Peer) -> Vec<String> {
    SAID.with_borrow(|said| {
        let own = said
            .iter()
            .filter(|(who, _)| *who == peer.network.local_player());
        own.map(|(_, line)| line.clone()).collect()
    })
}

pub(super) fn forget_cues() {
    REACTIONS.take();
    SAID.take();
}

/// Puts a script on a prefab's root.
pub(crate) fn with_script<T: NetScript>(scene: &mut Scene) {
    let root = scene.graph.get_root();
    scene.graph[root].add_script(T::default());
}

pub(crate) fn with_actor(scene: &mut Scene) {
    with_script::<Actor>(scene);
}

/// Gives [`Cue::Act`] to the actors that a peer controls, and waits for what follows.
pub(crate) fn act(kit: &mut Kit, peer: usize) {
    kit[peer].press(KeyCode::KeyE);
    kit.run(0.2);
    kit[peer].release(KeyCode::KeyE);
    kit.run(1.0);
}

/// A call to the server.
#[derive(Serialize, Deserialize)]
pub(crate) struct Report;

/// A call to clients.
#[derive(Serialize, Deserialize)]
pub(crate) struct Announce;

/// A request.
#[derive(Serialize, Deserialize)]
pub(crate) struct Ask;

#[derive(Visit, Reflect, Default, Debug, Clone, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "c0ffee00-0000-4000-8000-000000000010")]
#[visit(optional)]
pub(crate) struct Actor {
    #[reflect(tag = "net")]
    pub(crate) number: i32,
    #[reflect(tag = "net")]
    pub(crate) friend: NetRef,
    #[reflect(tag = "net")]
    pub(crate) timer: Timer,
    pub(crate) private: u32,
    pub(crate) part: InheritableVariable<Handle<Node>>,
    /// The collider of the last collision.
    pub(crate) touched: Handle<Node>,
    /// Given each change.
    #[reflect(hidden)]
    #[visit(skip)]
    pub(crate) read_change: Option<fn(&Change)>,
    was_acting: bool,
}

impl Actor {
    fn react(&mut self, cue: Cue, ctx: &mut NetContext) -> GameResult {
        let reaction = REACTIONS.with_borrow(|reactions| reactions.get(&cue).cloned());
        reaction.map_or(Ok(()), |reaction| reaction(self, ctx))
    }
}

impl ScriptTrait for Actor {}

impl NetScript for Actor {
    type Input = bool;

    fn rpcs(rpcs: &mut Rpcs<Self>) {
        rpcs.on_server(|actor, Report, ctx| actor.react(Cue::Report, ctx));
        rpcs.on_clients(|actor, Announce, ctx| actor.react(Cue::Announce, ctx));
        rpcs.request(
            |actor, Ask, ctx| {
                actor
                    .react(Cue::Ask, ctx)
                    .map_err(|error| error.to_string())
            },
            |actor, Ask, _, ctx| actor.react(Cue::Answer, ctx),
        );
    }

    fn input(&mut self, controls: &Controls, ctx: &mut NetContext) -> bool {
        self.react(Cue::Input, ctx).unwrap();
        controls.down(KeyCode::KeyE)
    }

    fn tick(&mut self, acting: &bool, ctx: &mut NetContext) -> GameResult {
        let was_acting = std::mem::replace(&mut self.was_acting, *acting);
        if *acting && !was_acting {
            self.react(Cue::Act, ctx)?;
        }
        self.react(Cue::Tick, ctx)
    }

    fn frame(&mut self, _: &Controls, ctx: &mut NetContext) -> GameResult {
        self.react(Cue::Frame, ctx)
    }

    fn on_spawn(&mut self, ctx: &mut NetContext) -> GameResult {
        self.react(Cue::Spawn, ctx)
    }

    fn on_despawn(&mut self, ctx: &mut NetContext) -> GameResult {
        self.react(Cue::Despawn, ctx)
    }

    fn on_change(&mut self, change: &Change, ctx: &mut NetContext) -> GameResult {
        if let Some(read) = self.read_change {
            read(change);
        }
        self.react(Cue::Change, ctx)
    }

    fn on_owner_changed(&mut self, _: Option<PlayerId>, ctx: &mut NetContext) -> GameResult {
        self.react(Cue::Owner, ctx)
    }

    fn on_collision(&mut self, collision: &Collision, ctx: &mut NetContext) -> GameResult {
        self.touched = collision.collider;
        self.react(Cue::Collision, ctx)
    }
}
