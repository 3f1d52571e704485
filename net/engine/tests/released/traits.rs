//! Frozen with release 0.1.0: never edit this file. If it fails, a change has broken that release.
//!
//! The traits that each type has, automatic ones too. Compiling is the test.

use fyrox::{
    core::{ComponentProvider, TypeUuidProvider, reflect::Reflect, visitor::Visit},
    plugin::{Plugin, error::GameError},
    script::ScriptTrait,
};
use fyrox_naia::{check::*, testkit::*, transport::*, *};
use serde::{Serialize, de::DeserializeOwned};
use std::{
    error::Error,
    fmt::{Debug, Display},
    hash::Hash,
    ops::{Add, IndexMut, Mul, Sub},
    panic::{RefUnwindSafe, UnwindSafe},
    str::FromStr,
};

macro_rules! have {
    ([$($kind:ty),*]: $($bounds:tt)*) => {
        const _: fn() = || {
            fn has<T: $($bounds)*>() {}
            $(has::<$kind>();)*
        };
    };
}

trait Plain: Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static {}
impl<T: Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static> Plain for T {}

have!([NetId, PlayerId, Tick]: Plain + Copy + Default + Ord + Hash + Display + Serialize + DeserializeOwned);
have!([NetRef, Timer, Controller]: Plain + Copy + Default + Eq + Serialize + DeserializeOwned);
have!([NetId, PlayerId, NetRef, Timer, PickedField]: Visit + Reflect + TypeUuidProvider);
have!([NetRef]: From<NetId>);
have!([Tick]: Add<u32, Output = Tick> + Sub<u32, Output = Tick>);
have!([Pose]: Plain + Copy + Default + PartialEq + Mul<Output = Pose> + Serialize + DeserializeOwned);

have!([Authority, OwnerLeaves, Interest, Prediction, Delivery, Smoothing, Audience]:
    Plain + Copy + Default + Eq + Visit + Reflect + TypeUuidProvider + AsRef<str> + FromStr + for<'a> TryFrom<&'a str>);
have!([NetworkManager, SpawnPoint, NetworkIdentity, ObservedTransform, ObservedRigidBody, ObservedAnimation, ObservedFields]:
    ScriptTrait + Clone + Debug + Default + Send + Visit + Reflect + TypeUuidProvider + ComponentProvider);
have!([SpawnPoint]: Plain);
have!([PickedField]: Plain + Default + PartialEq);

have!([Claim]: Plain + Copy);
have!([Hit, Collision]: Copy + Debug + Send + Sync + Unpin);
have!([Mistake]: Clone + Debug + Eq + Display + Send + Sync + Unpin);
have!([Cast]: Clone + Debug + Send + Sync);
have!([Spawn, Controls]: Plain + Default);
have!([Player, ControlEvent]: Plain + PartialEq);
have!([To]: Plain + Copy + Eq);
have!([Status, Field, SocketEvent]: Plain + Eq);

have!([Report, PlayerReport, ObjectReport, Stats]: Plain + PartialEq + Serialize + DeserializeOwned);
have!([Stats]: Default);
have!([Role]: Plain + Copy + Eq + Serialize + DeserializeOwned);
have!([TickTimes, Conditions]: Plain + Copy + Default + PartialEq);
have!([Diagnostics, Traffic]: Plain + Copy + Default + Eq);
have!([Limits]: Plain + Default + Eq + Serialize + DeserializeOwned);
have!([PeerId]: Plain + Copy + Ord + Hash);

have!([DisconnectReason]: Plain + Error + Eq + Serialize + DeserializeOwned);
have!([NetError, SocketError]: Error + Send + Sync + Unpin + 'static);
have!([NetError]: From<SocketError> + Into<GameError>);
have!([Fingerprint]: Plain + Copy + Eq + Hash + Display + Serialize + DeserializeOwned
    + FromStr<Err = SocketError> + TryFrom<String, Error = SocketError> + Into<String>);

have!([Game, ServerKey]: Clone + Debug + Send + Sync + Unpin + 'static);
have!([Settings]: Clone + Default + Send + Sync + Unpin + 'static);
have!([Rpc]: Clone + Send + Sync + Unpin + 'static);
have!([Quic]: Plain + Copy + Default + Transport);
have!([Box<dyn Transport>, Box<dyn ServerSocket>, Box<dyn ClientSocket>]: Send);
have!([NetworkPlugin]: Plugin + Clone + Debug + Visit + Reflect);
have!([Network, Launcher, Kit, KitBuilder, Peer]: Unpin + 'static);
have!([Kit]: IndexMut<usize, Output = Peer>);
