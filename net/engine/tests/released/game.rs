//! Frozen with release 0.1.0: never edit this file. If it fails, a change has broken that release.
//!
//! The game: one script that implements every callback, and notes each.

use fyrox_naia::{Delivery, prelude::*};
use std::{cell::RefCell, collections::HashMap};

pub(crate) fn game() -> Game {
    Game::new("released")
        .script::<Actor>()
        .value::<HashMap<String, f32>>()
        .level("field", "data/field.rgs")
        .level(String::from("annex"), String::from("data/annex.rgs"))
}

thread_local! {
    static HEARD: RefCell<Vec<(Option<PlayerId>, NetId, String)>> = RefCell::default();
}

fn note(ctx: &NetContext, what: impl Into<String>) {
    let entry = (ctx.local_player(), ctx.id(), what.into());
    HEARD.with_borrow_mut(|heard| heard.push(entry));
}

/// How often an object noted this on a player's machine, or for `None` on a dedicated server.
pub(crate) fn heard(player: Option<PlayerId>, id: NetId, what: &str) -> usize {
    let wanted = (player, id, what.to_owned());
    HEARD.with_borrow(|heard| heard.iter().filter(|entry| **entry == wanted).count())
}

#[derive(Visit, Reflect, Default, Debug, Clone, PartialEq)]
pub(crate) struct Ammo {
    pub(crate) shells: u8,
    pub(crate) aim: Vector2<f32>,
}

#[derive(Visit, Reflect, Default, Debug, Clone, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "6c1d3f52-90ab-4c7e-8d15-3b2a7e0f4c01")]
#[visit(optional)]
pub(crate) struct Actor {
    /// In metres per second. An actor with none does not steer.
    pub(crate) speed: InheritableVariable<f32>,
    pub(crate) parcel: Prefab,
    pub(crate) puff: Prefab,

    #[reflect(tag = "net")]
    pub(crate) score: u32,
    #[reflect(tag = "net.owner")]
    pub(crate) secret: String,
    #[reflect(tag = "net.next_host")]
    pub(crate) plan: Vec<u32>,
    #[reflect(tag = "net", step = 0.5)]
    pub(crate) fuel: f32,
    #[reflect(tag = "net")]
    pub(crate) ammo: Ammo,
    #[reflect(tag = "net")]
    pub(crate) tint: Color,
    #[reflect(tag = "net")]
    pub(crate) stock: HashMap<String, f32>,
    #[reflect(tag = "net")]
    pub(crate) target: NetRef,
    #[reflect(tag = "net")]
    pub(crate) reload: Timer,
    #[reflect(tag = "net")]
    pub(crate) winner: Option<PlayerId>,

    /// Picked in the parcel's `ObservedFields`.
    pub(crate) weight: f32,

    pub(crate) saved_id: NetId,
    pub(crate) saved_player: PlayerId,
    pub(crate) saved_ref: NetRef,
    pub(crate) saved_timer: Timer,

    #[reflect(hidden)]
    #[visit(skip)]
    pub(crate) bytes: Vec<u8>,
    #[reflect(hidden)]
    #[visit(skip)]
    pub(crate) hidden_from: Option<PlayerId>,
}

impl ScriptTrait for Actor {}

impl Actor {
    fn told(&mut self, text: String, ctx: &mut NetContext) -> GameResult {
        note(
            ctx,
            format!("told {text} by {:?}", ctx.sender().map(|it| it.0)),
        );
        Ok(())
    }

    fn shown(&mut self, number: u16, ctx: &mut NetContext) -> GameResult {
        note(ctx, format!("shown {number}"));
        Ok(())
    }

    fn flashed(&mut self, on: bool, ctx: &mut NetContext) -> GameResult {
        note(ctx, format!("flashed {on}"));
        Ok(())
    }

    fn halve(&mut self, number: i32, _: &mut NetContext) -> Result<i32, String> {
        if number % 2 != 0 {
            return Err("odd".to_owned());
        }
        Ok(number / 2)
    }

    fn halved(&mut self, n: i32, half: Result<i32, String>, ctx: &mut NetContext) -> GameResult {
        note(ctx, format!("half of {n} is {half:?}"));
        Ok(())
    }
}

impl NetScript for Actor {
    type Input = f32;

    const STATE_DELIVERY: Delivery = Delivery::Reliable;

    fn rpcs(rpcs: &mut Rpcs<Self>) {
        rpcs.on_server(Self::told).allow_anyone();
        rpcs.on_clients(Self::shown);
        rpcs.on_clients(Self::flashed).unreliable().at_once();
        rpcs.request(Self::halve, Self::halved).allow_anyone();
    }

    fn input(&mut self, controls: &Controls, _: &mut NetContext) -> f32 {
        controls.axis(KeyCode::KeyS, KeyCode::KeyW)
    }

    fn bot(&mut self, _: &mut NetContext) -> f32 {
        -1.0
    }

    fn tick(&mut self, forward: &f32, ctx: &mut NetContext) -> GameResult {
        if *self.speed > 0.0 {
            ctx.set_velocity(Vector3::z() * forward.clamp(-1.0, 1.0) * *self.speed);
        }
        Ok(())
    }

    fn frame(&mut self, controls: &Controls, ctx: &mut NetContext) -> GameResult {
        if controls.clicked("Go") {
            let keys = [
                controls.down(KeyCode::KeyE),
                controls.pressed(KeyCode::KeyE),
            ];
            let left = MouseButton::Left;
            let buttons = [controls.button_down(left), controls.button_pressed(left)];
            let mouse = [
                controls.mouse_motion(),
                controls.cursor(),
                controls.window_size(),
            ];
            note(
                ctx,
                format!("{keys:?} {buttons:?} {:?}", mouse.map(|it| it.x)),
            );
        }
        Ok(())
    }

    fn on_spawn(&mut self, ctx: &mut NetContext) -> GameResult {
        note(ctx, format!("spawn {:?}", ctx.spawn_data::<u8>()));
        Ok(())
    }

    fn on_despawn(&mut self, ctx: &mut NetContext) -> GameResult {
        note(ctx, "despawn");
        Ok(())
    }

    fn on_change(&mut self, change: &Change, ctx: &mut NetContext) -> GameResult {
        if let Some((old, new)) = change.of::<u32>("score") {
            note(ctx, format!("{} from {old} to {new}", change.field()));
        }
        Ok(())
    }

    fn on_collision(&mut self, collision: &Collision, ctx: &mut NetContext) -> GameResult {
        let collider: Handle<Node> = collision.collider;
        let name = ctx.graph()[collider].name_owned();
        let (scenery, forward) = (collision.other.is_none(), collision.velocity.z > 1.0);
        note(
            ctx,
            format!("hit {name}, scenery {scenery}, forward {forward}"),
        );
        Ok(())
    }

    fn on_owner_changed(&mut self, previous: Option<PlayerId>, ctx: &mut NetContext) -> GameResult {
        note(ctx, format!("owner was {:?}", previous.map(|it| it.0)));
        Ok(())
    }

    fn admit(&mut self, player: &Player, _: &mut NetContext) -> Result<(), String> {
        player.payload::<String>().map_or(Ok(()), Err)
    }

    fn on_player_joined(&mut self, player: &Player, ctx: &mut NetContext) -> GameResult {
        note(ctx, format!("{} joined", player.name));
        Ok(())
    }

    fn on_player_left(&mut self, player: &Player, ctx: &mut NetContext) -> GameResult {
        note(ctx, format!("{} left", player.name));
        Ok(())
    }

    fn grant_ownership(&mut self, to: PlayerId, ctx: &mut NetContext) -> Option<bool> {
        note(ctx, format!("{to} asks"));
        None
    }

    fn validate(&mut self, claim: &Claim, ctx: &mut NetContext) -> bool {
        let Claim {
            from, to, seconds, ..
        } = *claim;
        let allowed = (to.position - from.position).norm() < 20.0 + seconds;
        note(ctx, format!("claim allowed {allowed}"));
        allowed
    }

    fn visible_to(&mut self, player: PlayerId, _: &mut NetContext) -> bool {
        self.hidden_from != Some(player)
    }

    fn on_host_migrated(&mut self, ctx: &mut NetContext) -> GameResult {
        note(ctx, format!("migrated with {:?}", self.plan));
        Ok(())
    }

    fn write_state(&self) -> Option<Vec<u8>> {
        Some(self.bytes.clone())
    }

    fn read_state(&mut self, bytes: &[u8]) -> GameResult {
        self.bytes = bytes.to_vec();
        Ok(())
    }
}

/// A script may leave out everything but its input's type.
#[derive(Visit, Reflect, Default, Debug, Clone, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "6c1d3f52-90ab-4c7e-8d15-3b2a7e0f4c02")]
pub(crate) struct Idle {}

impl ScriptTrait for Idle {}

impl NetScript for Idle {
    type Input = ();
}
