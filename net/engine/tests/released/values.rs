//! Frozen with release 0.1.0: never edit this file. If it fails, a change has broken that release.
//!
//! Plain values: their literals, operators, defaults, names and ids.

use fyrox_naia::{prelude::*, testkit::BAD_LINK, transport::*, *};
use std::time::Duration;

#[test]
fn ids_ticks_and_poses() {
    let (NetId(object), PlayerId(player), Tick(tick)) = (NetId::NONE, PlayerId(2), Tick(5) + 3 - 1);
    assert_eq!(
        (object, player, tick, Tick(2).since(Tick(5))),
        (0, 2, 7, -3)
    );
    assert_eq!(format!("{} {} {}", NetId(1), PlayerId(2), Tick(3)), "1 2 3");
    let json = serde_json::json!([NetId(1), PlayerId(2), Tick(3), NetRef::from(NetId(4))]);
    assert_eq!(json.to_string(), "[1,2,3,4]");

    let rotation = UnitQuaternion::from_axis_angle(&Vector3::y_axis(), 90f32.to_radians());
    let pose = Pose {
        position: Vector3::x(),
        rotation,
    };
    let Pose { position, rotation } = pose * Pose::from(Vector3::z());
    assert_eq!(pose, Pose::new(Vector3::x(), rotation));
    assert!((position - Vector3::x() * 2.0).norm() < 1e-5);
    assert!((pose.forward() - Vector3::x()).norm() < 1e-5);
    assert!((pose.inverse() * pose).position.norm() < 1e-5);
    let numbers = [1.0, 2.0, 3.0, 0.0, 0.0, 0.0, 1.0];
    assert_eq!(<[f32; 7]>::from(Pose::from(numbers)), numbers);
    assert_eq!(
        serde_json::json!(Pose::from(numbers)),
        serde_json::json!(numbers)
    );
}

#[test]
fn conditions_and_limits() {
    const LINK: Conditions = Conditions::CLEAN
        .with_latency_ms(150)
        .with_jitter_ms(30)
        .with_loss_percent(10.0)
        .with_duplication_percent(5.0)
        .with_seed(3);
    let Conditions {
        latency,
        jitter,
        loss,
        duplication,
        seed,
        ..
    } = LINK;
    assert_eq!([latency, jitter], [150, 30].map(Duration::from_millis));
    assert_eq!((loss, duplication, seed), (0.1, 0.05, 3));
    assert_eq!(
        (BAD_LINK, Conditions::default()),
        (LINK.with_seed(0), Conditions::CLEAN)
    );

    let it: Limits = serde_json::from_str(
        r#"{"players": 1, "pending_handshakes": 2, "connections_per_address": 3,
            "password_guesses_per_minute": 4, "packets_per_second": 5, "bytes_per_second": 6,
            "rpcs_per_second": 7, "message_bytes": 8, "message_depth": 9, "objects": 10,
            "queue_bytes": 11, "name_chars": 12}"#,
    )
    .unwrap();
    let limits: [u32; 12] = [
        it.players,
        it.pending_handshakes,
        it.connections_per_address,
        it.password_guesses_per_minute,
        it.packets_per_second,
        it.bytes_per_second,
        it.rpcs_per_second,
        it.message_bytes,
        it.message_depth,
        it.objects,
        it.queue_bytes,
        it.name_chars,
    ];
    assert_eq!(limits, [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]);
    assert_eq!(
        Traffic {
            bytes_in: 0,
            bytes_out: 0
        },
        Traffic::default()
    );
}

/// A file that was saved before a setting existed, or a script that leaves it alone, gets these.
#[test]
fn the_components_defaults() {
    let it = NetworkManager::default();
    assert!(it.prefabs.is_empty() && it.player_prefab.is_none() && it.hud.is_none());
    assert_eq!(
        (*it.spawn_clearance, *it.tick_rate, *it.send_rate),
        (30.0, 60, 30)
    );
    assert_eq!((*it.max_players, *it.max_rewind_ms), (256, 400));
    let it = NetworkIdentity::default();
    assert_eq!(
        (*it.authority, *it.owner_leaves),
        (Authority::Server, OwnerLeaves::Despawn)
    );
    assert_eq!(
        (*it.interest, *it.prediction),
        (Interest::Everyone, Prediction::Off)
    );
    assert_eq!(
        (*it.requestable, *it.persistent, *it.interest_radius),
        (false, false, 100.0)
    );
    let it = ObservedTransform::default();
    assert_eq!((*it.position, *it.rotation, *it.scale), (true, true, false));
    assert_eq!(
        (
            *it.precision,
            *it.rotation_precision,
            *it.max_extrapolation_ms
        ),
        (0.001, 0.2, 500)
    );
    assert_eq!(
        (*it.smoothing, *it.delivery),
        (Smoothing::Interpolate, Delivery::Unreliable)
    );
    let it = ObservedRigidBody::default();
    assert_eq!(
        (
            *it.precision,
            *it.rotation_precision,
            *it.max_extrapolation_ms
        ),
        (0.001, 0.2, 500)
    );
    assert_eq!(
        (*it.smoothing, *it.delivery),
        (Smoothing::Interpolate, Delivery::Unreliable)
    );
    assert_eq!(*it.velocity_precision, 0.01);
    assert_eq!(*ObservedAnimation::default().delivery, Delivery::Unreliable);
    assert_eq!(
        *ObservedFields::default().delivery,
        Delivery::ReliableDeltaCompressed
    );
    let it = PickedField::new("A.b");
    assert_eq!(
        (it.path.as_str(), it.precision, it.audience),
        ("A.b", 0.001, Audience::Everyone)
    );
    assert_eq!(Controller::default(), Controller::Owner);
}

#[test]
fn the_choices_names() {
    macro_rules! named {
        ($($kind:ident: $($variant:ident)*;)*) => {$($(
            assert_eq!($kind::$variant.as_ref(), stringify!($variant));
            assert_eq!(stringify!($variant).parse::<$kind>().ok(), Some($kind::$variant));
            assert!(<$kind as strum::VariantNames>::VARIANTS.contains(&stringify!($variant)));
        )*)*};
    }
    named! {
        Authority: Server Owner;
        OwnerLeaves: Despawn ReturnToServer;
        Interest: Everyone OwnerOnly Radius Hook;
        Prediction: Off Controller Everyone;
        Delivery: Unreliable Reliable ReliableDeltaCompressed;
        Smoothing: Interpolate Extrapolate;
        Audience: Everyone OwnerOnly NextHost;
    }
    let roles = serde_json::json!([Role::Server, Role::Host, Role::Client]);
    assert_eq!(roles.to_string(), r#"["server","host","client"]"#);
}
