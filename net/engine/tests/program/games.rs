//! Builds of the project's game, each with a slip in its code.

use crate::released;
use fyrox_naia::{Launcher, prelude::*};
use std::collections::HashMap;

pub(crate) fn launcher(name: &str) -> Launcher {
    let levels = |game: Game| game.level("field", "data/field.rgs");
    let launcher = Launcher::new(match name {
        "sound" | "plugin" => released::game(),
        "panicking" => levels(Game::new(name).script::<panicking::Actor>()),
        "mistagged" => levels(
            Game::new(name)
                .script::<mistagged::Actor>()
                .value::<mistagged::Purse>(),
        ),
        "unreadable" => levels(Game::new(name).script::<unreadable::Actor>()),
        "copied" => released::game().script::<copied::Twin>(),
        "spelt" => Game::new(name)
            .script::<released::Actor>()
            .value::<HashMap<String, f32>>()
            .level("field", "./data/field.rgs")
            .level("annex", r"data\annex.rgs"),
        "updating" => return crate::updates::launcher(),
        _ => panic!("no game {name}"),
    });
    if name == "plugin" {
        return launcher.plugin(copied::Registers {});
    }
    launcher
}

mod copied {
    use fyrox::plugin::{Plugin, PluginRegistrationContext};
    use fyrox_naia::prelude::*;

    #[derive(Visit, Reflect, Default, Debug, Clone, TypeUuidProvider, ComponentProvider)]
    #[type_uuid(id = "6c1d3f52-90ab-4c7e-8d15-3b2a7e0f4c01")]
    pub(super) struct Twin {}

    impl ScriptTrait for Twin {}

    impl NetScript for Twin {
        type Input = ();
    }

    /// Registers the copy as a plain Fyrox script.
    #[derive(Visit, Reflect, Debug, Clone)]
    pub(super) struct Registers {}

    impl Plugin for Registers {
        fn register(&self, context: PluginRegistrationContext) -> GameResult {
            context
                .serialization_context
                .script_constructors
                .add::<Twin>("Twin");
            Ok(())
        }
    }
}

mod panicking {
    use fyrox_naia::prelude::*;

    #[derive(Visit, Reflect, Default, Debug, Clone, TypeUuidProvider, ComponentProvider)]
    #[type_uuid(id = "6c1d3f52-90ab-4c7e-8d15-3b2a7e0f4c01")]
    #[visit(optional)]
    pub(super) struct Actor {
        weight: f32,
        saved_id: NetId,
    }

    impl ScriptTrait for Actor {}

    impl NetScript for Actor {
        type Input = ();

        fn on_spawn(&mut self, _: &mut NetContext) -> GameResult {
            panic!("a bug in on_spawn")
        }
    }
}

mod unreadable {
    use fyrox_naia::prelude::*;

    #[derive(Reflect, Default, Debug, Clone, TypeUuidProvider, ComponentProvider)]
    #[type_uuid(id = "6c1d3f52-90ab-4c7e-8d15-3b2a7e0f4c01")]
    pub(super) struct Actor {}

    impl Visit for Actor {
        fn visit(&mut self, _: &str, _: &mut Visitor) -> VisitResult {
            panic!("cannot read this")
        }
    }

    impl ScriptTrait for Actor {}

    impl NetScript for Actor {
        type Input = ();
    }
}

mod mistagged {
    use fyrox_naia::prelude::*;
    use serde::{Deserialize, Serialize};

    #[derive(Visit, Reflect, Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
    pub(super) struct Purse {
        #[reflect(tag = "net.owner")]
        coins: u32,
    }

    #[derive(Visit, Reflect, Default, Debug, Clone)]
    struct Gun {
        #[reflect(tag = "Net")]
        heat: f32,
        #[reflect(tag = "net.owner")]
        shells: u32,
        #[reflect(tag = "net.local")]
        recoil: f32,
    }

    #[derive(Visit, Reflect, Default, Debug, Clone, TypeUuidProvider, ComponentProvider)]
    #[type_uuid(id = "6c1d3f52-90ab-4c7e-8d15-3b2a7e0f4c01")]
    #[visit(optional)]
    pub(super) struct Actor {
        #[reflect(tag = "Group.Common")]
        weight: f32,
        saved_id: NetId,
        #[reflect(tag = "net.ownr")]
        gold: u32,
        gun: Gun,
        #[reflect(tag = "net")]
        purse: Purse,
        #[reflect(hidden, tag = "net")]
        unseen: u32,
        #[reflect(hidden)]
        parcel: Prefab,
    }

    impl ScriptTrait for Actor {}

    impl NetScript for Actor {
        type Input = ();

        fn rpcs(rpcs: &mut Rpcs<Self>) {
            rpcs.on_server(|_, _: u8, _| Ok(()));
            rpcs.on_server(|_, _: u8, _| Ok(()));
        }
    }
}
