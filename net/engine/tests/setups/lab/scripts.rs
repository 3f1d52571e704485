use super::{Callback, note};
use fyrox_naia::prelude::*;
use serde::{Deserialize, Serialize};
use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
};

/// In metres per second.
pub(crate) const SPEED: f32 = 12.0;

/// Something that a scenario has the subject do.
pub(crate) type Act = fn(&mut Actor, &mut NetContext) -> GameResult;

// A scenario's code stands in for a game's, so every peer has it.
thread_local! {
    static HOOKS: RefCell<Vec<(Callback, Act)>> = RefCell::default();
    /// An order's number is its index plus one.
    static ORDERS: RefCell<Vec<Act>> = RefCell::default();
    static ASKED_BY_INPUT: Cell<u32> = Cell::default();
}

/// The subject does this in each such callback, after its usual note.
pub(crate) fn hook(callback: Callback, act: Act) {
    HOOKS.with_borrow_mut(|hooks| hooks.push((callback, act)));
}

pub(super) fn forget_hooks() {
    HOOKS.take();
}

pub(super) fn give_order(act: Act) -> u32 {
    ORDERS.with_borrow_mut(|orders| {
        orders.push(act);
        orders.len() as u32
    })
}

pub(crate) fn ask_by_input(order: u32) {
    ASKED_BY_INPUT.set(order);
}

macro_rules! calls {
    ($($(#[$doc:meta])* $name:ident($argument:ty);)*) => {$(
        $(#[$doc])*
        #[derive(Serialize, Deserialize)]
        pub(crate) struct $name(pub(crate) $argument);
    )*};
}

calls! {
    /// To the server, which performs the order with this number.
    Perform(u32);
    ToServer(u32);
    /// To the server, from any player.
    FromAnyone(u32);
    ToAll(u32);
    /// To all, at once.
    Urgent(u32);
    ToPlayer(u32);
    /// To any clients, who keep the number and note nothing.
    Quiet(u32);
    /// A request, which is refused for an odd number.
    Halve(u32);
    /// The same, whose answer goes to where `tick` runs.
    HalveInTick(u32);
    /// From a [`Limb`] to the same limb on the clients.
    Twitch(u32);
    /// A message to a [`Prop`].
    Load(u32);
}

/// The subject's script.
#[derive(Visit, Reflect, Default, Debug, Clone, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "5e7a9500-0000-4000-8000-000000000001")]
#[visit(optional)]
pub(crate) struct Actor {
    #[reflect(tag = "net")]
    pub(crate) count: InheritableVariable<u32>,
    #[reflect(tag = "net")]
    pub(crate) level: f32,
    #[reflect(tag = "net")]
    pub(crate) friend: NetRef,
    #[reflect(tag = "net")]
    #[visit(skip)]
    pub(crate) stock: HashMap<String, u32>,
    #[reflect(tag = "net.owner")]
    pub(crate) secret: u32,
    #[reflect(tag = "net.owner")]
    pub(crate) timer: Timer,
    /// Where it walks to.
    #[reflect(tag = "net.owner")]
    pub(crate) goal: Option<Vector3<f32>>,
    /// The last order that `tick` performed. A key is held until then, so a late input loses nothing.
    #[reflect(tag = "net.owner")]
    done: u32,
    /// The players that the server's callbacks have told of, and how many hosts there have been.
    #[reflect(tag = "net.next_host")]
    pub(crate) joined: Vec<PlayerId>,
    #[reflect(tag = "net.next_host")]
    pub(crate) left: Vec<PlayerId>,
    #[reflect(tag = "net.next_host")]
    pub(crate) migrations: u32,
    #[reflect(tag = "net.next_host")]
    pub(crate) refuses_owners: bool,
    /// Travels through `write_state`.
    #[visit(skip)]
    pub(crate) bytes: Vec<u8>,
    #[reflect(tag = "net.local")]
    pub(crate) last_quiet_call: u32,
    #[reflect(tag = "net.local")]
    pub(crate) taps: u32,
    pub(crate) hand: Handle<Node>,
    pub(crate) parcel: Prefab,
    pub(crate) dummy: Prefab,
    pub(crate) shot: Prefab,
    pub(crate) puff: Prefab,
}

impl Actor {
    fn hear(&mut self, ctx: &mut NetContext, callback: Callback, what: &str) -> GameResult {
        note(self, ctx, callback, what);
        self.run_hooks(ctx, callback)
    }

    fn run_hooks(&mut self, ctx: &mut NetContext, callback: Callback) -> GameResult {
        let hooks = HOOKS.with_borrow(Vec::clone);
        let mut due = hooks.iter().filter(|(when, _)| *when == callback);
        due.try_for_each(|(_, act)| act(self, ctx))
    }

    fn perform(&mut self, order: u32, ctx: &mut NetContext) -> GameResult {
        ORDERS.with_borrow(|orders| orders[order as usize - 1])(self, ctx)
    }

    fn walk(&mut self, ctx: &mut NetContext) {
        let Some(goal) = self.goal else { return };
        let way = goal - ctx.pose().position;
        if way.norm() < 0.003 && ctx.velocity().norm() < 0.01 {
            self.goal = None;
            ctx.set_velocity(Vector3::zeros());
        } else {
            // It slows down at the end, so that what it pulls does not push it on.
            ctx.set_velocity((way * 0.6 / ctx.dt()).cap_magnitude(SPEED));
        }
    }
}

impl ScriptTrait for Actor {}

impl NetScript for Actor {
    /// The number of an order, or zero.
    type Input = u32;

    fn rpcs(rpcs: &mut Rpcs<Self>) {
        rpcs.on_server(|actor, Perform(order), ctx| actor.perform(order, ctx));
        rpcs.on_server(|actor, ToServer(n), ctx| {
            let what = format!("is told {n} by {:?}", ctx.sender());
            actor.hear(ctx, Callback::Server, &what)
        });
        rpcs.on_server(|actor, FromAnyone(n), ctx| {
            let what = format!("overhears {n} from {:?}", ctx.sender());
            actor.hear(ctx, Callback::Server, &what)
        })
        .allow_anyone();
        rpcs.on_clients(|actor, ToAll(n), ctx| {
            actor.hear(ctx, Callback::Clients, &format!("hears {n}"))
        });
        rpcs.on_clients(|actor, Urgent(n), ctx| {
            actor.hear(ctx, Callback::Clients, &format!("hears {n} at once"))
        })
        .at_once();
        rpcs.on_clients(|actor, ToPlayer(n), ctx| {
            actor.hear(ctx, Callback::Player, &format!("alone hears {n}"))
        });
        rpcs.on_clients(|actor, Quiet(n), _| {
            actor.last_quiet_call = n;
            Ok(())
        });
        rpcs.request(
            |actor, Halve(n), ctx| halve(actor, n, ctx),
            |actor, Halve(n), answer, ctx| {
                actor.hear(ctx, Callback::Player, &format!("half of {n} is {answer:?}"))
            },
        );
        rpcs.request(
            |actor, HalveInTick(n), ctx| halve(actor, n, ctx),
            |actor, HalveInTick(n), answer, ctx| {
                actor.hear(ctx, Callback::Tick, &format!("half of {n} is {answer:?}"))
            },
        );
    }

    fn input(&mut self, controls: &Controls, ctx: &mut NetContext) -> u32 {
        if controls.pressed(KeyCode::KeyE) {
            self.hear(ctx, Callback::Input, "feels a tap").unwrap();
        }
        ASKED_BY_INPUT.get() * u32::from(controls.down(KeyCode::Space))
    }

    fn bot(&mut self, _: &mut NetContext) -> u32 {
        ASKED_BY_INPUT.get()
    }

    fn tick(&mut self, order: &u32, ctx: &mut NetContext) -> GameResult {
        // A neighbour has its input, but not what only its owner is sent.
        if *order > self.done && (ctx.is_server() || ctx.is_local()) {
            self.done = *order;
            self.perform(*order, ctx)?;
        }
        self.walk(ctx);
        self.run_hooks(ctx, Callback::Tick)
    }

    fn frame(&mut self, _: &Controls, ctx: &mut NetContext) -> GameResult {
        self.run_hooks(ctx, Callback::Frame)
    }

    fn on_spawn(&mut self, ctx: &mut NetContext) -> GameResult {
        self.run_hooks(ctx, Callback::Spawn)
    }

    fn on_despawn(&mut self, ctx: &mut NetContext) -> GameResult {
        self.run_hooks(ctx, Callback::Despawn)
    }

    fn on_collision(&mut self, _: &Collision, ctx: &mut NetContext) -> GameResult {
        self.run_hooks(ctx, Callback::Collision)
    }

    fn on_change(&mut self, change: &Change, ctx: &mut NetContext) -> GameResult {
        let what = match change.field() {
            "count" => {
                let (old, new) = change.of::<u32>("count").unwrap();
                format!("counts from {old} to {new}")
            }
            "friend" => format!("befriends {:?}", self.friend.get(ctx)),
            field @ ("level" | "stock") => format!("changes {field}"),
            _ => return Ok(()),
        };
        self.hear(ctx, Callback::Change, &what)
    }

    fn admit(&mut self, player: &Player, _: &mut NetContext) -> Result<(), String> {
        match player.payload::<String>().as_deref() {
            Some("rude") => Err("mind your manners".to_owned()),
            _ => Ok(()),
        }
    }

    fn on_player_joined(&mut self, player: &Player, _: &mut NetContext) -> GameResult {
        self.joined.push(player.id);
        Ok(())
    }

    fn on_player_left(&mut self, player: &Player, _: &mut NetContext) -> GameResult {
        self.left.push(player.id);
        Ok(())
    }

    fn on_host_migrated(&mut self, _: &mut NetContext) -> GameResult {
        self.migrations += 1;
        Ok(())
    }

    fn grant_ownership(&mut self, to: PlayerId, ctx: &mut NetContext) -> Option<bool> {
        note(
            self,
            ctx,
            Callback::Server,
            &format!("is asked for by {to:?}"),
        );
        self.refuses_owners.then_some(false)
    }

    fn validate(&mut self, claim: &Claim, _: &mut NetContext) -> bool {
        claim.to.position.y < 100.0
    }

    fn write_state(&self) -> Option<Vec<u8>> {
        Some(self.bytes.clone())
    }

    fn read_state(&mut self, bytes: &[u8]) -> GameResult {
        self.bytes = bytes.to_vec();
        Ok(())
    }
}

fn halve(script: &impl NetScript, n: u32, ctx: &mut NetContext) -> Result<u32, String> {
    note(script, ctx, Callback::Server, &format!("halves {n}"));
    if n % 2 == 1 {
        return Err("odd".to_owned());
    }
    Ok(n / 2)
}

/// On two of the subject's nodes. It calls its clients when it is raised.
#[derive(Visit, Reflect, Default, Debug, Clone, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "5e7a9500-0000-4000-8000-000000000002")]
#[visit(optional)]
pub(crate) struct Limb {
    pub(crate) number: u32,
    #[reflect(tag = "net")]
    pub(crate) raised: bool,
}

impl ScriptTrait for Limb {}

impl NetScript for Limb {
    type Input = ();

    fn rpcs(rpcs: &mut Rpcs<Self>) {
        rpcs.on_clients(|limb, Twitch(n), ctx| {
            let what = format!("limb {} twitches for limb {n}", limb.number);
            note(limb, ctx, Callback::Clients, &what);
            Ok(())
        });
    }

    fn on_change(&mut self, _: &Change, ctx: &mut NetContext) -> GameResult {
        Ok(ctx.call(To::All, Twitch(self.number))?)
    }
}

/// The script of the parcels and shots that the subject spawns.
#[derive(Visit, Reflect, Default, Debug, Clone, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "5e7a9500-0000-4000-8000-000000000003")]
#[visit(optional)]
pub(crate) struct Prop {
    #[reflect(tag = "net")]
    pub(crate) weight: u32,
}

/// As a prop's spawn data, has it call the server at once from its owner's machine.
pub(crate) const CHATTY: &str = "chatty";

impl ScriptTrait for Prop {}

impl NetScript for Prop {
    type Input = ();

    fn rpcs(rpcs: &mut Rpcs<Self>) {
        rpcs.on_server(|prop, ToServer(n), ctx| {
            note(prop, ctx, Callback::Server, &format!("is told {n}"));
            Ok(())
        });
        rpcs.request(
            |prop, Halve(n), ctx| halve(prop, n, ctx),
            |prop, Halve(n), answer, ctx| {
                note(
                    prop,
                    ctx,
                    Callback::Player,
                    &format!("half of {n} is {answer:?}"),
                );
                ctx.call_server(Perform(0))?;
                Ok(())
            },
        );
        rpcs.on_message(|prop, Load(weight), ctx| {
            note(
                prop,
                ctx,
                Callback::Server,
                &format!("is loaded by {:?}", ctx.sender()),
            );
            prop.weight += weight;
            Ok(())
        });
        rpcs.on_server(|_, Perform(_), ctx| {
            ctx.despawn();
            Ok(())
        });
    }

    fn on_spawn(&mut self, ctx: &mut NetContext) -> GameResult {
        let data = ctx.spawn_data::<String>().unwrap_or_default();
        let what = format!("appears for {:?} with {data:?}", ctx.owner());
        note(self, ctx, Callback::Spawn, &what);
        if data == CHATTY && ctx.is_local() {
            ctx.call_server(ToServer(1))?;
            ctx.request(Halve(8))?;
        }
        Ok(())
    }

    fn on_despawn(&mut self, ctx: &mut NetContext) -> GameResult {
        note(self, ctx, Callback::Despawn, "goes");
        Ok(())
    }

    fn on_change(&mut self, _: &Change, ctx: &mut NetContext) -> GameResult {
        note(self, ctx, Callback::Change, "changes weight");
        Ok(())
    }

    fn on_collision(&mut self, collision: &Collision, ctx: &mut NetContext) -> GameResult {
        let what = format!("touches {:?}", collision.other);
        note(self, ctx, Callback::Collision, &what);
        ctx.despawn();
        Ok(())
    }
}
