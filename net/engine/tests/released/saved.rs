//! Frozen with release 0.1.0: never edit this file. If it fails, a change has broken that release.
//!
//! Every value that was saved in the level and its prefabs.

use super::game::Actor;
use fyrox::{asset::manager::ResourceManager, resource::model::ModelResource, scene::graph::Graph};
use fyrox_naia::{
    Audience, Authority, Delivery, Interest, NetworkIdentity, NetworkManager, ObservedAnimation,
    ObservedFields, ObservedRigidBody, ObservedTransform, OwnerLeaves, Prediction, Smoothing,
    SpawnPoint, prelude::*,
};
use std::path::Path;

#[track_caller]
fn script<'a, T: ScriptTrait>(graph: &'a Graph, node: &str) -> &'a T {
    let (_, node) = graph.find_by_name_from_root(node).expect("no such node");
    node.try_get_script().expect("the script was lost")
}

fn file_of(prefab: &Option<ModelResource>, resources: &ResourceManager) -> String {
    let path = resources.resource_path(prefab.as_ref().unwrap()).unwrap();
    path.file_name().unwrap().to_str().unwrap().to_owned()
}

/// `data/field.rgs`.
pub(crate) fn assert_level(graph: &Graph, resources: &ResourceManager) {
    let manager: &NetworkManager = script(graph, "Field");
    let prefabs: Vec<_> = manager
        .prefabs
        .iter()
        .map(|it| file_of(it, resources))
        .collect();
    assert_eq!(prefabs, ["parcel.rgs", "puff.rgs"]);
    assert_eq!(file_of(&manager.player_prefab, resources), "runner.rgs");
    let hud = resources.resource_path(manager.hud.as_ref().unwrap());
    assert_eq!(hud.as_deref(), Some(Path::new("data/hud.ui")));
    assert_eq!(*manager.spawn_clearance, 5.0);
    assert_eq!((*manager.tick_rate, *manager.send_rate), (50, 25));
    assert_eq!((*manager.max_players, *manager.max_rewind_ms), (4, 250));
    let is_start = |node: &&Node| node.has_script::<SpawnPoint>();
    assert_eq!(graph.linear_iter().filter(is_start).count(), 4);

    let identity: &NetworkIdentity = script(graph, "Referee");
    assert_eq!(*identity.interest, Interest::Hook);
    let referee: &Actor = script(graph, "Referee");
    assert_eq!(file_of(&referee.parcel, resources), "parcel.rgs");
    assert_eq!(file_of(&referee.puff, resources), "puff.rgs");
    assert_eq!(
        (referee.saved_id, referee.saved_player),
        (NetId(7), PlayerId(3))
    );
    assert_eq!(referee.saved_ref, NetRef::from(NetId(9)));
    assert_ne!(referee.saved_timer, Timer::default());

    // A placed parcel, which overrides one setting and inherits the rest.
    assert_parcel(graph, false);

    // The choices that nothing else uses, and the defaults.
    let identity: &NetworkIdentity = script(graph, "Vault");
    assert_eq!(*identity.interest, Interest::OwnerOnly);
    assert_eq!(*identity.authority, Authority::Server);
    assert_eq!(*identity.owner_leaves, OwnerLeaves::Despawn);
    assert_eq!(*identity.prediction, Prediction::Off);
    let transform: &ObservedTransform = script(graph, "Vault");
    assert_eq!(*transform.smoothing, Smoothing::Interpolate);
    assert_eq!(*transform.delivery, Delivery::Unreliable);
    let fields: &ObservedFields = script(graph, "Vault");
    let audiences: Vec<_> = fields.fields.iter().map(|it| it.audience).collect();
    assert_eq!(audiences, [Audience::NextHost, Audience::Everyone]);
}

/// `data/parcel.rgs`, in which no setting has its default.
pub(crate) fn assert_parcel(graph: &Graph, persistent: bool) {
    let identity: &NetworkIdentity = script(graph, "Parcel");
    assert_eq!(*identity.authority, Authority::Owner);
    assert_eq!(*identity.owner_leaves, OwnerLeaves::ReturnToServer);
    assert_eq!(*identity.interest, Interest::Radius);
    assert_eq!(*identity.interest_radius, 250.0);
    assert_eq!(*identity.prediction, Prediction::Everyone);
    assert_eq!(
        (*identity.requestable, *identity.persistent),
        (true, persistent)
    );

    let body: &ObservedRigidBody = script(graph, "Parcel");
    assert_eq!((*body.precision, *body.rotation_precision), (0.002, 0.5));
    assert_eq!(
        (*body.velocity_precision, *body.max_extrapolation_ms),
        (0.02, 300)
    );
    assert_eq!(*body.smoothing, Smoothing::Extrapolate);
    assert_eq!(*body.delivery, Delivery::ReliableDeltaCompressed);

    let fields: &ObservedFields = script(graph, "Parcel");
    assert_eq!(*fields.delivery, Delivery::Reliable);
    let [picked] = &fields.fields[..] else {
        panic!("one field was picked");
    };
    assert_eq!(
        (picked.path.as_str(), picked.precision),
        ("Actor.weight", 0.25)
    );
    assert_eq!(picked.audience, Audience::OwnerOnly);

    let lid: &ObservedTransform = script(graph, "Lid");
    assert_eq!(
        (*lid.position, *lid.rotation, *lid.scale),
        (false, false, true)
    );
    assert_eq!((*lid.precision, *lid.rotation_precision), (0.01, 1.5));
    assert_eq!(
        (*lid.smoothing, *lid.max_extrapolation_ms),
        (Smoothing::Extrapolate, 200)
    );
    assert_eq!(*lid.delivery, Delivery::Reliable);

    let animation: &ObservedAnimation = script(graph, "Animations");
    assert_eq!(*animation.delivery, Delivery::ReliableDeltaCompressed);
}

/// `data/runner.rgs`.
pub(crate) fn assert_runner(graph: &Graph) {
    let identity: &NetworkIdentity = script(graph, "Runner");
    assert_eq!(*identity.prediction, Prediction::Controller);
    assert_eq!(*identity.interest, Interest::Everyone);
    assert_eq!(*script::<Actor>(graph, "Runner").speed, 4.0);
}
