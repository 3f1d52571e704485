//! Getting the scene ready for a frame, and back again for a tick.

use super::{carrying, sight, stage::Stage, transfers};
use crate::{
    api::{NetId, Pose},
    view::Effects,
};
use fyrox::{
    core::{algebra::Vector2, pool::Handle},
    graph::SceneGraph,
    scene::{camera::Camera, node::Node},
};

/// Draws the objects that move on ticks, `fraction` of the way through the last one.
pub(crate) fn draw(stage: &mut Stage, fraction: f32) {
    blend_ticks(stage, fraction, |_| false);
    draw_carried(stage);
}

/// The first half of [`draw`]. It leaves out the objects that the caller draws itself.
pub(crate) fn blend_ticks(stage: &mut Stage, fraction: f32, is_left_out: impl Fn(NetId) -> bool) {
    undraw(stage);
    let (sim, graph) = (&mut *stage.sim, &mut stage.scene.graph);
    // While play waits there is no next tick to head for.
    let fraction = if sim.clock.is_waiting() {
        1.0
    } else {
        fraction
    };
    sim.sight.begin_frame(&sim.clock, fraction);
    sim.smoothing
        .draw(graph, fraction, sim.clock.frame_seconds(), is_left_out);
}

/// The second half of [`draw`].
pub(crate) fn draw_carried(stage: &mut Stage) {
    carrying::follow_carriers(stage);
    if transfers::draw(stage) {
        carrying::follow_carriers(stage);
    }
}

/// Puts everything back where the simulation left it.
pub(crate) fn undraw(stage: &mut Stage) {
    let glided = stage.sim.transfers.undraw();
    if stage.sim.smoothing.undraw(&mut stage.scene.graph) || glided {
        carrying::follow_carriers(stage);
    }
}

/// After the scripts' `frame`, which may have moved a carrier. It refreshes what the renderer reads,
/// which Fyrox does only in its fixed update.
pub(crate) fn finish(stage: &mut Stage, window_size: Vector2<f32>) {
    carrying::follow_carriers(stage);
    sight::finish_frame(stage.sim, &stage.scene.graph);
    if !stage.sim.local.presents() {
        return;
    }
    let graph = &mut stage.scene.graph;
    graph.update_hierarchical_data();
    if window_size.min() > 0.0 {
        for camera in graph
            .linear_iter_mut()
            .filter_map(|node| node.cast_mut::<Camera>())
        {
            camera.calculate_matrices(window_size);
        }
    }
}

/// Plays one of the level's prefabs as an effect on this peer, if it shows anything.
pub(crate) fn play_effect(stage: &mut Stage, prefab: u16, pose: Pose) -> Option<Handle<Node>> {
    let sim = &mut *stage.sim;
    if !sim.local.presents() || sim.effects.is_muted() {
        return None;
    }
    let resource = sim.level.prefab(prefab)?;
    sim.counters.effects += 1;
    Some(Effects::play(stage.scene, &mut sim.physics, resource, pose))
}
