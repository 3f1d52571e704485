use fyrox_naia::prelude::*;
use serde::{Deserialize, Serialize};
use std::{cell::RefCell, collections::HashMap};

thread_local! {
    /// Who heard what about which object. Not in the scripts, which are restored and despawned.
    static HEARD: RefCell<Vec<(Option<PlayerId>, NetId, String)>> = RefCell::default();
}

fn note(ctx: &NetContext, line: String) -> GameResult {
    HEARD.with_borrow_mut(|heard| heard.push((ctx.local_player(), ctx.id(), line)));
    Ok(())
}

pub(crate) fn forget() {
    HEARD.take();
}

/// What a peer's scripts heard about an object, of the lines that start with `prefix`.
pub(crate) fn heard(peer: &fyrox_naia::testkit::Peer, id: NetId, prefix: &str) -> Vec<String> {
    let who = (peer.network.local_player(), id);
    HEARD.with_borrow(|heard| {
        let lines = heard
            .iter()
            .filter(|(player, id, line)| (*player, *id) == who && line.starts_with(prefix));
        lines.map(|(.., line)| line.clone()).collect()
    })
}

#[derive(Serialize, Deserialize, Reflect, Default, Debug, Clone, PartialEq)]
pub(crate) enum Mood {
    #[default]
    Calm,
    Angry {
        at: String,
        level: f32,
    },
}

#[derive(Reflect, Default, Debug, Clone, PartialEq)]
pub(crate) struct Ammo {
    pub(crate) shells: u8,
    pub(crate) spread: Vector2<f32>,
}

#[derive(Serialize, Deserialize, Default)]
pub(crate) struct Steering {
    forward: f32,
    fire: bool,
}

macro_rules! messages {
    ($($name:ident),*) => {$(
        #[derive(Serialize, Deserialize)]
        pub(crate) struct $name(pub(crate) u32);
    )*};
}

messages!(
    ToServer, FromAnyone, Whisper, ToClients, Urgent, Lossy, Halve, Count
);

#[derive(Serialize, Deserialize)]
pub(crate) struct Parcel(pub(crate) String);

/// Has a field of every kind, and moves along X at 5 m/s when steered.
#[derive(Visit, Reflect, Default, Debug, Clone, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "c0ffee00-0000-4000-8000-000000000001")]
#[visit(optional)]
pub(crate) struct Probe {
    #[reflect(tag = "net")]
    pub(crate) number: InheritableVariable<i32>,
    #[reflect(tag = "net")]
    pub(crate) text: String,
    #[reflect(tag = "net", step = 0.25)]
    pub(crate) coarse: f32,
    #[reflect(tag = "net")]
    #[visit(skip)]
    pub(crate) values: Values,
    #[reflect(tag = "net.owner")]
    pub(crate) secret: String,
    #[reflect(tag = "net.next_host")]
    pub(crate) heirloom: u32,
    /// Picked in the prefab's `ObservedFields`.
    pub(crate) picked: u32,
    pub(crate) private: u32,
    #[visit(skip)]
    pub(crate) unsendable: Vec<Ammo>,
    #[visit(skip)]
    reload: Timer,
    pub(crate) shots: u32,
    pub(crate) shot: Prefab,
    pub(crate) puff: Prefab,
    /// What a bot asks for, in place of the keys.
    pub(crate) bot_forward: f32,
    /// The server's answer to `visible_to`.
    pub(crate) shown_to: Vec<PlayerId>,
    /// The server's answer to `grant_ownership`.
    pub(crate) grants: Option<bool>,
    pub(crate) fail: bool,
}

#[derive(Reflect, Default, Debug, Clone, PartialEq)]
pub(crate) struct Values {
    pub(crate) flag: bool,
    pub(crate) wide: u64,
    pub(crate) double: f64,
    pub(crate) place: Option<Vector3<f32>>,
    pub(crate) turn: UnitQuaternion<f32>,
    pub(crate) color: Color,
    pub(crate) mood: Mood,
    pub(crate) ammo: Ammo,
    pub(crate) prices: HashMap<String, f32>,
    pub(crate) list: Vec<u32>,
    pub(crate) friend: NetRef,
}

impl ScriptTrait for Probe {}

impl NetScript for Probe {
    type Input = Steering;

    fn rpcs(rpcs: &mut Rpcs<Self>) {
        rpcs.on_server(|_, ToServer(n), ctx| {
            note(
                ctx,
                format!(
                    "rpc server {n} from {:?}",
                    ctx.sender().map(|player| player.0)
                ),
            )
        });
        rpcs.on_server(|_, FromAnyone(n), ctx| {
            note(
                ctx,
                format!(
                    "rpc anyone {n} from {:?}",
                    ctx.sender().map(|player| player.0)
                ),
            )
        })
        .allow_anyone();
        rpcs.on_server(|_, Whisper(n), ctx| note(ctx, format!("rpc whisper {n}")))
            .unreliable();
        rpcs.on_server(|_, Parcel(text), ctx| note(ctx, format!("rpc parcel {}", text.len())));
        // Each call must be the next of its sender's, or the count stops for good.
        rpcs.on_server(|probe, Count(n), _| {
            *probe.number += i32::from(*probe.number == n as i32);
            probe.picked += 1;
            Ok(())
        });
        rpcs.on_clients(|_, ToClients(n), ctx| {
            note(
                ctx,
                format!("rpc clients {n} at {:.0}", ctx.pose().position.x),
            )
        });
        rpcs.on_clients(|_, Urgent(n), ctx| note(ctx, format!("rpc urgent {n}")))
            .at_once();
        rpcs.on_clients(|_, Lossy(n), ctx| note(ctx, format!("rpc lossy {n}")))
            .unreliable();
        rpcs.request(
            |_, Halve(n), _| {
                if n % 2 == 0 {
                    Ok(n / 2)
                } else {
                    Err("odd".to_owned())
                }
            },
            |_, Halve(n), answer, ctx| note(ctx, format!("answer {n} {answer:?}")),
        );
    }

    fn input(&mut self, controls: &Controls, _: &mut NetContext) -> Steering {
        Steering {
            forward: controls.axis(KeyCode::KeyS, KeyCode::KeyW),
            fire: controls.down(KeyCode::Space),
        }
    }

    fn bot(&mut self, _: &mut NetContext) -> Steering {
        Steering {
            forward: self.bot_forward,
            fire: false,
        }
    }

    fn tick(&mut self, input: &Steering, ctx: &mut NetContext) -> GameResult {
        let velocity = Vector3::x() * input.forward.clamp(-1.0, 1.0) * 5.0;
        let node = ctx.node();
        if input.forward != 0.0 {
            match ctx.graph()[node].cast_mut::<fyrox::scene::rigidbody::RigidBody>() {
                Some(body) => body.set_lin_vel_x(velocity.x),
                None => super::shift(ctx, velocity * ctx.dt()),
            }
        }
        if input.fire && self.reload.finished(ctx) {
            (self.reload, self.shots) = (ctx.timer(1.0), self.shots + 1);
            let muzzle = ctx.pose().position + Vector3::y() * 3.0;
            ctx.spawn(
                &self.shot,
                Spawn::at(muzzle)
                    .owner(ctx.owner())
                    .velocity(Vector3::x() * 20.0),
            )?;
            ctx.effect(&self.puff, muzzle)?;
        }
        if self.private == AIMING {
            let hit = ctx.cast(&Cast::ray(
                Vector3::new(self.coarse, 5.0, -20.0),
                Vector3::z(),
                100.0,
            ));
            note(
                ctx,
                format!("cast {:?}", hit.and_then(|hit| hit.object).map(|id| id.0)),
            )?;
        }
        if self.private == QUITTING {
            ctx.leave();
        }
        if self.fail {
            ctx.spawn(&None, Pose::default())?;
        }
        Ok(())
    }

    fn on_spawn(&mut self, ctx: &mut NetContext) -> GameResult {
        let data = ctx.spawn_data::<String>().unwrap_or_default();
        note(
            ctx,
            format!(
                "spawn at {:.0} with {} {data}",
                ctx.pose().position.x,
                *self.number
            ),
        )
    }

    fn on_despawn(&mut self, ctx: &mut NetContext) -> GameResult {
        note(ctx, "despawn".to_owned())
    }

    fn on_change(&mut self, change: &Change, ctx: &mut NetContext) -> GameResult {
        let values = change
            .of::<i32>("number")
            .map(|(old, new)| format!(" {old} to {new}, text {:?}", self.text));
        note(
            ctx,
            format!("change {}{}", change.field(), values.unwrap_or_default()),
        )
    }

    fn on_collision(&mut self, collision: &Collision, ctx: &mut NetContext) -> GameResult {
        if self.private == REPORTING {
            ctx.call_server(ToServer(7))?;
        }
        note(ctx, format!("touch {:?}", collision.other.map(|id| id.0)))
    }

    fn on_owner_changed(&mut self, previous: Option<PlayerId>, ctx: &mut NetContext) -> GameResult {
        note(
            ctx,
            format!(
                "owner {:?} to {:?}",
                previous.map(|player| player.0),
                ctx.owner().map(|player| player.0)
            ),
        )
    }

    fn on_player_left(&mut self, player: &Player, ctx: &mut NetContext) -> GameResult {
        // The library would despawn it too.
        if ctx.owner() == Some(player.id) && self.private == TIDY {
            ctx.despawn();
        }
        Ok(())
    }

    fn grant_ownership(&mut self, _: PlayerId, _: &mut NetContext) -> Option<bool> {
        self.grants
    }

    fn validate(&mut self, claim: &Claim, _: &mut NetContext) -> bool {
        (claim.to.position - claim.from.position).norm() < 50.0
    }

    fn visible_to(&mut self, player: PlayerId, _: &mut NetContext) -> bool {
        self.shown_to.contains(&player)
    }

    fn on_host_migrated(&mut self, ctx: &mut NetContext) -> GameResult {
        note(ctx, "migrated".to_owned())
    }
}

/// Values of `Probe::private` that switch a behaviour on.
pub(crate) const AIMING: u32 = 1001;
pub(crate) const TIDY: u32 = 1002;
pub(crate) const QUITTING: u32 = 1003;
pub(crate) const REPORTING: u32 = 1004;

/// Serialises itself.
#[derive(Visit, Reflect, Default, Debug, Clone, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "c0ffee00-0000-4000-8000-000000000002")]
#[visit(optional)]
pub(crate) struct Blob {
    #[visit(skip)]
    pub(crate) bytes: Vec<u8>,
}

impl ScriptTrait for Blob {}

impl NetScript for Blob {
    type Input = ();

    fn write_state(&self) -> Option<Vec<u8>> {
        Some(self.bytes.clone())
    }

    fn read_state(&mut self, bytes: &[u8]) -> GameResult {
        self.bytes = bytes.to_vec();
        Ok(())
    }
}

/// Despawns once it is 100 m along X.
#[derive(Visit, Reflect, Default, Debug, Clone, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "c0ffee00-0000-4000-8000-000000000003")]
#[visit(optional)]
pub(crate) struct Shot {}

impl ScriptTrait for Shot {}

impl NetScript for Shot {
    type Input = ();

    fn tick(&mut self, _: &(), ctx: &mut NetContext) -> GameResult {
        if ctx.pose().position.x > 100.0 {
            ctx.despawn();
        }
        Ok(())
    }
}

/// The match's script. It refuses players whose payload is "rude".
#[derive(Visit, Reflect, Default, Debug, Clone, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "c0ffee00-0000-4000-8000-000000000004")]
#[visit(optional)]
pub(crate) struct Director {
    pub(crate) ticks: u32,
    #[reflect(tag = "net.next_host")]
    pub(crate) dice: f32,
}

impl ScriptTrait for Director {}

impl NetScript for Director {
    type Input = ();

    fn tick(&mut self, _: &(), ctx: &mut NetContext) -> GameResult {
        (self.ticks, self.dice) = (self.ticks + 1, ctx.random(0.0..1.0));
        Ok(())
    }

    fn admit(&mut self, player: &Player, _: &mut NetContext) -> Result<(), String> {
        match player.payload::<String>().as_deref() {
            Some("rude") => Err("mind your manners".to_owned()),
            _ => Ok(()),
        }
    }

    fn on_player_joined(&mut self, player: &Player, ctx: &mut NetContext) -> GameResult {
        note(
            ctx,
            format!("joined {} {:?}", player.name, player.payload::<String>()),
        )
    }

    fn on_player_left(&mut self, player: &Player, ctx: &mut NetContext) -> GameResult {
        note(ctx, format!("left {}", player.name))
    }
}
