//! The settings of a network object.

use fyrox::{
    core::{
        reflect::prelude::*, type_traits::prelude::*, variable::InheritableVariable,
        visitor::prelude::*,
    },
    script::ScriptTrait,
};

choice! {
    /// Who simulates an object and decides its state.
    Authority = "3c1f7a90-5e62-4b0d-8f37-9a4d2e6c1b01" {
        /// The server, from its controller's input.
        #[default]
        Server,
        /// Its owner, checked by the server; the server while it has no owner.
        Owner,
    }
}

choice! {
    /// What becomes of an object when its owner leaves.
    OwnerLeaves = "3c1f7a90-5e62-4b0d-8f37-9a4d2e6c1b02" {
        /// It is despawned.
        #[default]
        Despawn,
        /// It stays, with no owner.
        ReturnToServer,
    }
}

choice! {
    /// Who is sent an object. Its owner and its controller always are.
    Interest = "3c1f7a90-5e62-4b0d-8f37-9a4d2e6c1b03" {
        /// Every player.
        #[default]
        Everyone,
        /// Nobody else.
        OwnerOnly,
        /// Players whose own object is within the interest radius.
        Radius,
        /// Players for whom its scripts' `visible_to` is true.
        Hook,
    }
}

choice! {
    /// Which clients simulate an object ahead of the server.
    Prediction = "3c1f7a90-5e62-4b0d-8f37-9a4d2e6c1b04" {
        /// None: it moves when the server says so.
        #[default]
        Off,
        /// The one that controls it, so that input acts at once.
        Controller,
        /// All of them, so that it moves at once when pushed.
        Everyone,
        /// The one that controls it, and those whose own objects could soon touch it. They run its
        /// `tick` with its controller's input, so pushing, riding and ramming are foreseen.
        Nearby,
    }
}

/// Makes a node and its descendants one network object. Put it on the prefab's root.
#[derive(Visit, Reflect, Debug, Clone, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "8a3e5c70-1d24-4f6b-a9e8-2c7b4d0f6a03")]
#[visit(optional)]
#[non_exhaustive]
pub struct NetworkIdentity {
    /// Who simulates the object and decides its state.
    pub authority: InheritableVariable<Authority>,
    /// Whether players may ask to own it.
    pub requestable: InheritableVariable<bool>,
    /// What becomes of it when its owner leaves.
    pub owner_leaves: InheritableVariable<OwnerLeaves>,
    /// Who is sent it. Its owner and its controller always are.
    pub interest: InheritableVariable<Interest>,
    /// In metres, when the interest is Radius.
    #[reflect(min_value = 0.0, display_name = "Interest Radius (m)")]
    pub interest_radius: InheritableVariable<f32>,
    /// Which clients simulate it ahead of the server.
    pub prediction: InheritableVariable<Prediction>,
    /// Whether it outlives a level change. The next level must list its prefab.
    pub persistent: InheritableVariable<bool>,
    /// Whether the tick of an object with owner authority may spawn this prefab. Any player who owns
    /// such an object can then spawn it, anywhere.
    pub owners_may_spawn: InheritableVariable<bool>,
    /// Whether a dedicated server has plain pivots in place of its meshes, sprites, particles, lights and
    /// sounds. Leave it off if a script uses one of those there, for more than its transform.
    pub bare_on_server: InheritableVariable<bool>,
}

impl Default for NetworkIdentity {
    fn default() -> Self {
        Self {
            authority: Default::default(),
            requestable: false.into(),
            owner_leaves: Default::default(),
            interest: Default::default(),
            interest_radius: 100.0.into(),
            prediction: Default::default(),
            persistent: false.into(),
            owners_may_spawn: false.into(),
            bare_on_server: false.into(),
        }
    }
}

impl ScriptTrait for NetworkIdentity {}
