//! The settings of a level.

use fyrox::{
    asset::Resource,
    core::{
        reflect::prelude::*, type_traits::prelude::*, variable::InheritableVariable,
        visitor::prelude::*,
    },
    gui::UserInterface,
    resource::model::ModelResource,
    script::ScriptTrait,
};

/// The type of a script field that names a prefab to spawn, or to play as an effect.
pub type Prefab = InheritableVariable<Option<ModelResource>>;

/// The network settings of a level. Put it on one node of each level.
#[derive(Visit, Reflect, Debug, Clone, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "8a3e5c70-1d24-4f6b-a9e8-2c7b4d0f6a01")]
#[visit(optional, pre_visit_method = "before_visit")]
#[non_exhaustive]
pub struct NetworkManager {
    /// Every prefab that scripts spawn or play as an effect in this level.
    pub prefabs: InheritableVariable<Vec<Option<ModelResource>>>,
    /// Spawned on a free spawn point for each player. Leave it empty to spawn players from a script.
    pub player_prefab: Prefab,
    /// In metres. A player starts on the first spawn point with no player's object this close, or
    /// else on the emptiest.
    #[reflect(min_value = 0.0, display_name = "Spawn Clearance (m)")]
    pub spawn_clearance: InheritableVariable<f32>,
    /// The interface that is shown during this level.
    pub hud: InheritableVariable<Option<Resource<UserInterface>>>,
    /// Simulation steps per second. The level that a match starts in sets it for the match.
    #[reflect(min_value = 1.0, max_value = 240.0, display_name = "Tick Rate (1/s)")]
    pub tick_rate: InheritableVariable<u32>,
    /// State updates per second, at most the tick rate. Set by the level that a match starts in.
    #[reflect(min_value = 1.0, max_value = 240.0, display_name = "Send Rate (1/s)")]
    pub send_rate: InheritableVariable<u32>,
    /// The most players at once.
    #[reflect(min_value = 1.0)]
    pub max_players: InheritableVariable<u32>,
    /// In milliseconds. With the margin, how far back a cast may look, whatever a client claims. Zero
    /// turns rewind off.
    #[reflect(max_value = 2000.0, display_name = "Max Rewind (ms)")]
    pub max_rewind_ms: InheritableVariable<u32>,
    /// In milliseconds, added to Max Rewind. A player sees the past by the round trip, and by up to
    /// about this much more for interpolation and for sending input early.
    #[reflect(max_value = 1000.0, display_name = "Rewind Margin (ms)")]
    pub rewind_margin_ms: InheritableVariable<u32>,
}

impl Default for NetworkManager {
    fn default() -> Self {
        Self {
            prefabs: Default::default(),
            player_prefab: Default::default(),
            spawn_clearance: 30.0.into(),
            hud: Default::default(),
            tick_rate: 60.into(),
            send_rate: 30.into(),
            max_players: 256.into(),
            max_rewind_ms: 400.into(),
            rewind_margin_ms: 250.into(),
        }
    }
}

impl NetworkManager {
    /// A file with no margin is older than that setting, and keeps the limit that it was saved with.
    fn before_visit(&mut self, visitor: &mut Visitor) {
        if visitor.is_reading() {
            self.rewind_margin_ms.set_value_silent(0);
        }
    }
}

impl ScriptTrait for NetworkManager {}

/// Marks a place where players start. An object's origin is put on it, so lift it clear of the ground.
#[derive(Visit, Reflect, Default, Debug, Clone, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "8a3e5c70-1d24-4f6b-a9e8-2c7b4d0f6a02")]
#[visit(optional)]
#[non_exhaustive]
pub struct SpawnPoint {}

impl ScriptTrait for SpawnPoint {}
