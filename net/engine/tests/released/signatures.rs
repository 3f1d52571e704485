//! Frozen with release 0.1.0: never edit this file. If it fails, a change has broken that release.
//!
//! Every function, field and variant, with its types. Compiling is the test.

#![allow(dead_code, unused_must_use)]

use super::game::Actor;
use fyrox::{
    asset::{Resource, manager::ResourceManager},
    engine::Engine,
    gui::{UiContainer, UserInterface},
    plugin::Plugin,
    resource::model::ModelResource,
    scene::{Scene, SceneContainer, camera::Camera, graph::Graph},
};
use fyrox_naia::{prelude::*, testkit::*, transport::*, *};
use std::{
    cell::RefMut, collections::BTreeMap, io, net::SocketAddr, path::PathBuf, process::ExitCode,
    time::Duration,
};

/// Each name is there by its own path, whatever the other globs hold.
#[allow(unused_imports)]
mod names {
    mod root {
        use fyrox_naia::{
            Audience, Authority, Cast, Change, Claim, Collision, Conditions, ControlEvent,
            Controller, Controls, Delivery, Diagnostics, DisconnectReason, Fingerprint, Game, Hit,
            Hud, Interest, Launcher, Limits, NetContext, NetError, NetId, NetRef, NetScript,
            Network, NetworkIdentity, NetworkManager, NetworkPlugin, ObjectReport,
            ObservedAnimation, ObservedFields, ObservedRigidBody, ObservedTransform, OwnerLeaves,
            PickedField, Player, PlayerId, PlayerReport, Pose, Prediction, Prefab, Report, Role,
            Rpc, Rpcs, ServerKey, Settings, Smoothing, Spawn, SpawnPoint, Stats, Status,
            Surroundings, Tick, TickTimes, Timer, To, run,
        };
    }

    mod prelude {
        use fyrox_naia::prelude::{
            Cast, Change, Claim, Collision, Color, ComponentProvider, Controller, Controls, Game,
            GameResult, Handle, InheritableVariable, KeyCode, MouseButton, NetContext, NetId,
            NetRef, NetScript, Node, Player, PlayerId, Pose, Prefab, Reflect, Rpcs, SceneGraph,
            ScriptTrait, Spawn, Timer, To, TypeUuidProvider, UnitQuaternion, Uuid, Vector2,
            Vector3, Visit, VisitResult, Visitor, uuid,
        };
    }
}

/// Each expression has the type after its arrow.
macro_rules! typed {
    ($($value:expr => $kind:ty,)*) => { $({ let _: $kind = $value; })* };
}

/// Each field can be written, and has this type.
macro_rules! fields {
    ($holder:ty { $($name:ident: $kind:ty,)* }) => {
        const _: fn(&mut $holder) = |it| { $(let _: &mut $kind = &mut it.$name;)* };
    };
}

type Done = Result<(), NetError>;
type Setting<T> = InheritableVariable<T>;

fn program(game: Game, plugin: impl Plugin + 'static) {
    typed! {
        game.name() => &str,
        game.levels().next() => Option<(&str, &str)>,
        run(game.clone()) => ExitCode,
        NetworkPlugin::new(game.clone()).network() => Option<RefMut<'_, Network>>,
        Launcher::new(game.clone()).network_plugin() => NetworkPlugin,
        Launcher::new(game).plugin(plugin).project_folder("..").project_folder(PathBuf::new()).run() => ExitCode,
    }
}

fn network(it: &mut Network, at: &mut Surroundings<'_>, bind: SocketAddr, now: Duration) {
    typed! {
        Network::new => fn(Game, ResourceManager) -> Network,
        it.set_transport(Box::new(Quic)) => (),
        it.serve("", bind) => Result<SocketAddr, NetError>,
        it.host("", bind) => Result<SocketAddr, NetError>,
        it.play_alone("") => Done,
        it.join("") => Done,
        it.leave() => (),
        it.control(&ControlEvent::ReleaseAll) => (),
        it.take_events() => Vec<String>,
        it.take_tick_times() => Vec<TickTimes>,
        it.with_context(at, Some(NetId(1)), |_: &mut NetContext<'_>| 1u8) => Option<u8>,
        it.step(at, now) => (),
        it.frame(at, now) => (),
        it.settings.set_payload(&1) => Done,
        at.scenes => &mut SceneContainer,
        at.interfaces => &mut UiContainer,
    }
    let it: &Network = it;
    typed! {
        it.until_next_tick(now) => Duration,
        it.status() => Status,
        it.role() => Option<Role>,
        it.local_player() => Option<PlayerId>,
        it.local_addr() => Option<SocketAddr>,
        it.fingerprint() => Option<Fingerprint>,
        it.scene() => Handle<Scene>,
        it.hud() => Handle<UserInterface>,
        it.game() => &Game,
        it.players().next() => Option<&Player>,
        it.round_in_progress() => bool,
        it.mistakes().next() => Option<&str>,
        it.report(at.scenes) => Option<Report>,
        it.level() => Option<&str>,
        it.stats() => Stats,
        TickTimes::default().total() => Duration,
    }
}

fn reading(ctx: &NetContext<'_>, id: NetId, player: PlayerId, node: Handle<Node>, cast: &Cast) {
    typed! {
        ctx.id() => NetId,
        [ctx.is_server(), ctx.is_client(), ctx.is_local(), ctx.is_bot()] => [bool; 4],
        [ctx.is_replaying(), ctx.exists(id), ctx.has_authority()] => [bool; 3],
        [ctx.local_player(), ctx.sender(), ctx.owner(), ctx.owner_of(id), ctx.controller()] => [Option<PlayerId>; 5],
        [ctx.players().next(), ctx.player(player)] => [Option<&Player>; 2],
        (ctx.tick(), ctx.tick_rate(), ctx.dt(), ctx.timer(1.0f32)) => (Tick, u32, f32, Timer),
        ctx.spawn_data::<u8>() => Option<u8>,
        [ctx.spawn_point(), ctx.pose(), ctx.node_pose(node)] => [Pose; 3],
        [ctx.object_at(node), ctx.carrier()] => [Option<NetId>; 2],
        ctx.get::<Actor>(id) => Option<&Actor>,
        ctx.all::<Actor>().next() => Option<(NetId, &Actor)>,
        [ctx.node(), ctx.root()] => [Handle<Node>; 2],
        ctx.pose_of(id) => Option<Pose>,
        [ctx.velocity(), ctx.spin()] => [Vector3<f32>; 2],
        ctx.velocity_of(id) => Option<Vector3<f32>>,
        ctx.cast(cast) => Option<Hit>,
    }
}

fn acting(ctx: &mut NetContext<'_>, id: NetId, player: PlayerId, prefab: &Prefab, pose: Pose) {
    let point = pose.position;
    let how = Spawn::at(pose)
        .owner(player)
        .owner(None)
        .controller(Controller::Bot);
    typed! {
        ctx.kick(player, "") => (),
        ctx.leave() => (),
        ctx.change_level("") => Done,
        ctx.set_round_in_progress(true) => (),
        ctx.random(0.0f32..1.0) => f32,
        ctx.random_index(3usize) => usize,
        ctx.call::<u16>(To::All, 1) => Done,
        ctx.call_server::<u16>(1) => Done,
        ctx.request::<u16>(1) => Done,
        ctx.spawn(prefab, how.velocity(point).spin(point).data(&1)) => Result<NetId, NetError>,
        [ctx.spawn(&None, pose), ctx.spawn(prefab, point)] => [Result<NetId, NetError>; 2],
        ctx.despawn() => bool,
        ctx.other(id) => Option<NetContext<'_>>,
        ctx.modify::<Actor, u8>(id, |_: &mut Actor, _: &mut NetContext| 1) => Option<u8>,
        [ctx.set_owner(player), ctx.set_owner(None), ctx.set_controller(Controller::Owner)] => [(); 3],
        [ctx.request_ownership(), ctx.release_ownership(), ctx.detach()] => [(); 3],
        [ctx.attach(id, "", pose), ctx.attach(id, "", point)] => [Done; 2],
        ctx.scene() => &mut Scene,
        ctx.graph() => &mut Graph,
        [ctx.teleport(pose), ctx.teleport(point), ctx.set_velocity(point), ctx.set_spin(point)] => [(); 4],
        [ctx.effect(prefab, pose), ctx.effect(prefab, point)] => [Done; 2],
        ctx.local_effect(prefab, pose) => Result<Option<Handle<Node>>, NetError>,
        ctx.camera() => Option<&mut Camera>,
        ctx.hud() => Hud<'_>,
        ctx.hud().text("", String::new()).ui() => Option<&mut UserInterface>,
    }
}

fn declaring(rpcs: &mut Rpcs<'_, Actor>, change: &Change<'_>) {
    typed! {
        rpcs.on_server::<u8>(|_, _, _| Ok(())).unreliable().allow_anyone().at_once() => &mut Rpc,
        rpcs.on_clients::<u8>(|_, _, _| Ok(())) => &mut Rpc,
        rpcs.request::<u8, u16>(|_, _, _| Ok(1), |_, _, _, _| Ok(())) => &mut Rpc,
        change.field() => &str,
        change.of::<u8>("") => Option<(&u8, &u8)>,
    }
}

fn testing(kit: &Kit, peer: &Peer, id: NetId) {
    typed! {
        (kit.len(), kit.now(), kit.server()) => (usize, Duration, Option<usize>),
        kit.peers().next() => Option<&Peer>,
        (peer.status(), peer.player(), peer.report(), peer.scene()) => (Status, PlayerId, Report, &Scene),
        (peer.objects(""), peer.own(""), peer.has(id)) => (Vec<NetId>, NetId, bool),
        (peer.owner(id), peer.pose(id), peer.script::<Actor>(id)) => (Option<PlayerId>, Pose, &Actor),
    }
}

fields!(Peer {
    network: Network,
    engine: Engine,
});
fields!(Network {
    settings: Settings,
    diagnostics: Diagnostics,
});
fields!(Diagnostics {
    draw_server_poses: bool,
    log_mispredictions: bool,
});
fields!(Settings {
    name: String, bot: bool, presents: bool, conditions: Conditions, timeout: Duration,
    rejoin_time: Duration, host_migration: bool, password: Option<String>, key: Option<ServerKey>,
    pin: Option<Fingerprint>, send_rate: Option<u32>, budget_bytes_per_second: u32, limits: Limits,
    seed: Option<u64>,
});
fields!(Conditions {
    latency: Duration,
    jitter: Duration,
    loss: f32,
    duplication: f32,
    seed: u64,
});
fields!(Player {
    id: PlayerId,
    name: String,
    connected: bool,
});
fields!(Hit { object: Option<NetId>, collider: Handle<Node>, distance: f32, point: Vector3<f32>, });
fields!(Collision { other: Option<NetId>, collider: Handle<Node>, velocity: Vector3<f32>, });
fields!(Claim {
    from: Pose,
    to: Pose,
    seconds: f32,
});
fields!(check::Mistake { node: Handle<Node>, message: String, });
fields!(check::Field {
    path: String,
    type_name: String,
    tagged: bool,
    sendable: bool,
});
fields!(Report {
    role: Role, level: String, tick: Tick, you: Option<PlayerId>, players: Vec<PlayerReport>,
    objects: Vec<ObjectReport>, stats: Stats,
});
fields!(PlayerReport {
    id: PlayerId,
    name: String,
});
fields!(ObjectReport {
    id: NetId, prefab: String, owner: Option<PlayerId>, position: [f32; 3],
    fields: BTreeMap<String, String>,
});
fields!(Stats {
    rtt_ms: f32, jitter_ms: f32, loss_percent: f32, bytes_in: u64, bytes_out: u64,
    bytes_by_prefab: BTreeMap<String, u64>, interpolation_delay_ms: f32, rollbacks: u64,
    replayed_ticks: u64, last_correction_m: f32, inputs_used: u64, inputs_missed: u64,
    input_wait_ticks: f32, updates_deferred: u64, dropped_inputs: u64, dropped_states: u64,
    dropped_rpcs: u64, effects: u64, refusals: BTreeMap<String, u64>,
});
fields!(TickTimes {
    receive: Duration,
    scripts: Duration,
    physics: Duration,
    capture: Duration,
    encode: Duration,
    send: Duration,
    rollback: Duration,
});
fields!(NetworkManager {
    prefabs: Setting<Vec<Option<ModelResource>>>, player_prefab: Setting<Option<ModelResource>>,
    spawn_clearance: Setting<f32>, hud: Setting<Option<Resource<UserInterface>>>,
    tick_rate: Setting<u32>, send_rate: Setting<u32>, max_players: Setting<u32>,
    max_rewind_ms: Setting<u32>,
});
fields!(NetworkIdentity {
    authority: Setting<Authority>, requestable: Setting<bool>, owner_leaves: Setting<OwnerLeaves>,
    interest: Setting<Interest>, interest_radius: Setting<f32>, prediction: Setting<Prediction>,
    persistent: Setting<bool>,
});
fields!(ObservedTransform {
    position: Setting<bool>, rotation: Setting<bool>, scale: Setting<bool>, precision: Setting<f32>,
    rotation_precision: Setting<f32>, smoothing: Setting<Smoothing>,
    max_extrapolation_ms: Setting<u32>, delivery: Setting<Delivery>,
});
fields!(ObservedRigidBody {
    precision: Setting<f32>, rotation_precision: Setting<f32>, velocity_precision: Setting<f32>,
    smoothing: Setting<Smoothing>, max_extrapolation_ms: Setting<u32>, delivery: Setting<Delivery>,
});
fields!(ObservedAnimation { delivery: Setting<Delivery>, });
fields!(ObservedFields { fields: Setting<Vec<PickedField>>, delivery: Setting<Delivery>, });
fields!(PickedField {
    path: String,
    precision: f32,
    audience: Audience,
});

/// Every enum may grow, so a match needs a last arm. Each variant is taken apart and built again.
macro_rules! variants {
    ($kind:ident { $($variant:ident $(($($item:ident: $held:ty),*))? $({$($field:ident: $named:ty),*})?,)* }) => {
        const _: fn($kind) -> $kind = |value| match value {
            $($kind::$variant $(($($item),*))? $({$($field),*})? => {
                $($(let $item: $held = $item;)*)?
                $($(let $field: $named = $field;)*)?
                $kind::$variant $(($($item),*))? $({$($field),*})?
            })*
            other => other,
        };
    };
}

variants!(To { All, Owner, Others, Player(id: PlayerId), });
variants!(Controller { Owner, Player(id: PlayerId), Bot, });
variants!(Role {
    Server,
    Host,
    Client,
});
variants!(Status { Offline, Connecting, Loading, Playing, Reconnecting, Ended(why: DisconnectReason), });
variants!(SocketEvent { Opened, Datagram(bytes: Vec<u8>), Closed(why: DisconnectReason), });
variants!(ControlEvent {
    Key(key: KeyCode, down: bool), Button(button: MouseButton, down: bool), Motion(by: Vector2<f32>),
    Cursor(at: Vector2<f32>), Resized(to: Vector2<f32>), Clicked(name: String), ReleaseAll,
});
variants!(DisconnectReason {
    Left, ServerClosed, TimedOut, Unreachable(why: String), Refused(why: String), Kicked(why: String),
    Mismatch(why: String), Malformed(why: String), OverLimit(why: String), Failed(why: String),
});
variants!(NetError {
    NoPrefab, UnlistedPrefab(name: String), NoIdentity(name: String), NotServer(what: &'static str),
    UnknownRpc(name: &'static str), UnknownLevel { name: String, known: String }, Attach(why: String),
    OverLimit(why: String), Encoding(why: String), Socket(why: SocketError),
});
variants!(SocketError {
    PortInUse(address: SocketAddr), Bind { address: SocketAddr, cause: io::Error },
    BadAddress { address: String, cause: &'static str }, BadFingerprint(text: String),
    KeyFile { path: PathBuf, cause: String }, Setup(why: String),
});
