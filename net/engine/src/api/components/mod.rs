//! The scripts that are added in the editor. They hold settings only.

/// Declares a setting that the inspector shows as a drop-down list.
macro_rules! choice {
    ($(#[$doc:meta])* $name:ident = $uuid:literal { $($variants:tt)* }) => {
        $(#[$doc])*
        #[derive(
            Clone, Copy, Debug, Default, PartialEq, Eq, Visit, Reflect,
            strum_macros::AsRefStr, strum_macros::EnumString, strum_macros::VariantNames,
        )]
        #[non_exhaustive]
        pub enum $name { $($variants)* }

        impl TypeUuidProvider for $name {
            fn type_uuid() -> Uuid {
                uuid!($uuid)
            }
        }
    };
}

mod character;
mod chat;
mod hitbox;
mod identity;
mod manager;
mod observed;

pub use character::{Character, Facing};
pub use chat::{Chat, ChatLine};
pub use hitbox::Hitbox;
pub use identity::{Authority, Interest, NetworkIdentity, OwnerLeaves, Prediction};
pub use manager::{NetworkManager, Prefab, SpawnPoint};
pub use observed::{
    Audience, Delivery, ObservedAnimation, ObservedFields, ObservedRigidBody, ObservedTransform,
    PickedField, Smoothing,
};
pub(crate) use observed::{DEFAULT_DEGREES, DEFAULT_PRECISION};

use super::ids::{NetId, NetRef, PlayerId, Timer};
use fyrox::{
    gui::inspector::editors::PropertyEditorDefinitionContainer,
    script::constructor::ScriptConstructorContainer,
};

pub(crate) fn register(scripts: &ScriptConstructorContainer) {
    scripts
        .add::<NetworkManager>("NetworkManager")
        .add::<Character>("Character")
        .add::<Chat>("Chat")
        .add::<SpawnPoint>("SpawnPoint")
        .add::<Hitbox>("Hitbox")
        .add::<NetworkIdentity>("NetworkIdentity")
        .add::<ObservedTransform>("ObservedTransform")
        .add::<ObservedRigidBody>("ObservedRigidBody")
        .add::<ObservedAnimation>("ObservedAnimation")
        .add::<ObservedFields>("ObservedFields");
}

pub(crate) fn register_property_editors(editors: &PropertyEditorDefinitionContainer) {
    editors.register_inheritable_enum::<Authority, _>();
    editors.register_inheritable_enum::<Facing, _>();
    editors.register_inheritable_enum::<OwnerLeaves, _>();
    editors.register_inheritable_enum::<Interest, _>();
    editors.register_inheritable_enum::<Prediction, _>();
    editors.register_inheritable_enum::<Delivery, _>();
    editors.register_inheritable_enum::<Smoothing, _>();
    editors.register_inheritable_enum::<Audience, _>();
    editors.register_inheritable_inspectable::<PickedField>();
    editors.register_inheritable_vec_collection::<PickedField>();
    editors.register_inheritable_inspectable::<NetId>();
    editors.register_inheritable_inspectable::<PlayerId>();
    editors.register_inheritable_inspectable::<NetRef>();
    editors.register_inheritable_inspectable::<Timer>();
}
