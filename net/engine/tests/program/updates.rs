//! A dedicated server skips Fyrox's update where that does nothing, and a game must not notice.

use crate::project::Project;
use fyrox::{
    graph::SceneGraph,
    plugin::{Plugin, PluginContext},
    scene::{
        base::BaseBuilder,
        camera::{Camera, CameraBuilder},
        pivot::PivotBuilder,
    },
    script::ScriptContext,
};
use fyrox_naia::{Launcher, prelude::*};

pub(crate) fn a_server_updates_whatever_needs_it() {
    let run = Project::of_game("updating").run("server");
    assert!(run.stdout.contains("all was updated"), "{run:#?}");
}

pub(crate) fn launcher() -> Launcher {
    let game = Game::new("updating").script::<Actor>();
    Launcher::new(game.level("field", "data/field.rgs")).plugin(Meddler::default())
}

/// Takes the place of the project's own, which is not only a network script.
#[net_script("6c1d3f52-90ab-4c7e-8d15-3b2a7e0f4c01")]
struct Actor {
    weight: f32,
    saved_id: NetId,
}

#[net_script]
impl NetScript for Actor {}

#[derive(Visit, Reflect, Default, Debug, Clone, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7c51e4-3f6a-4d28-9c15-8e2d4a6f7b01")]
struct Counter(u32);

impl ScriptTrait for Counter {
    fn on_update(&mut self, _: &mut ScriptContext) -> GameResult {
        self.0 += 1;
        Ok(())
    }
}

#[derive(Visit, Reflect, Default, Debug, Clone)]
struct Meddler {
    updates: u32,
    counter: Handle<Node>,
    old: Handle<Node>,
    camera: Handle<Camera>,
}

impl Plugin for Meddler {
    fn update(&mut self, context: &mut PluginContext) -> GameResult {
        let Some(scene) = context.scenes.iter_mut().next() else {
            return Ok(());
        };
        assert!(*scene.enabled);
        let (graph, base) = (&mut scene.graph, BaseBuilder::new());
        let count = |node: &Node| node.try_get_script::<Counter>().unwrap().0;
        self.updates += 1;
        match self.updates {
            10 => self.old = PivotBuilder::new(base).build(graph).transmute(),
            15 => self.camera = CameraBuilder::new(base).build(graph),
            20 => {
                _ = graph[self.camera]
                    .local_transform_mut()
                    .offset(Vector3::y())
            }
            39 => assert_eq!(graph[self.camera].view_matrix().m24, -1.0),
            40 => {
                let base = base.with_script(Counter(0));
                self.counter = PivotBuilder::new(base).build(graph).transmute();
            }
            50 => {
                assert_eq!(count(&graph[self.counter]), 10);
                graph.remove_node(self.counter);
            }
            80 => graph[self.old].add_script(Counter(0)),
            110 => {
                assert!(count(&graph[self.old]) >= 15);
                graph[self.old].remove_all_scripts();
            }
            140 => {
                graph[self.old].set_lifetime(Some(0.1));
            }
            170 => {
                assert!(!graph.is_valid_handle(self.old));
                println!("all was updated");
                context.loop_controller.exit();
            }
            _ => {}
        }
        Ok(())
    }
}
