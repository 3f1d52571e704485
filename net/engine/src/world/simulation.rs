//! One tick of scripts and physics: the same routine for the server, prediction and replay.

use super::{Mode, Phase, Simulating, Stage, body};
use crate::{Collision, NetId, hooks::Notice};
use serde_bytes::ByteBuf;

impl Stage<'_> {
    /// `inputs` has a value for each script that takes any; those that it lacks are neutral.
    pub(crate) fn tick_object(&mut self, id: NetId, inputs: &[ByteBuf]) {
        let mut inputs = inputs.iter();
        self.simulate(id, |stage| {
            stage.run_scripts(id, |place, script, ctx| {
                let input = place.kind.input.and_then(|_| inputs.next());
                script.tick(input.map(|input| input.as_slice()), ctx)
            });
        });
    }

    /// Runs callbacks that are part of an object's simulation, if it still lives.
    fn simulate(&mut self, id: NetId, run: impl FnOnce(&mut Self)) {
        let Some(object) = self.world.living(id) else {
            return;
        };
        let phase = match (self.world.phase, object.mode) {
            (Phase::Replay, _) => Phase::Replay,
            (_, Mode::Predicted) => Phase::Prediction,
            _ => Phase::Live,
        };
        let controller = object.header.controlling_player();
        self.world.simulating = Some(Simulating { controller });
        self.in_phase(phase, run);
        self.world.simulating = None;
        self.greet_newborn();
    }

    /// Steps physics by one tick, and notes how fast `colliding` were going before it.
    pub(crate) fn step_physics(&mut self, colliding: &[NetId]) {
        for id in colliding {
            if let Some(object) = self.world.objects.get_mut(id) {
                object.velocity_before_step = object.velocity(&self.scene.graph).linear;
            }
        }
        let seconds = self.world.tick_seconds();
        self.world.physics.step(&mut self.scene.graph, seconds);
        self.follow_carriers();
    }

    /// The objects that this peer runs `on_collision` for.
    pub(crate) fn colliding_objects(&self) -> Vec<NetId> {
        self.world.select(|object| {
            (self.world.is_server || object.mode == Mode::Predicted)
                && !object.schema.scripts.is_empty()
                && !object.schema.colliders.is_empty()
        })
    }

    pub(crate) fn report_collisions(&mut self, colliding: &[NetId]) {
        // All are found first, so that both sides hear of a contact even if one despawns the other.
        let mut begun = Vec::new();
        let mut touching = Vec::new();
        for &id in colliding {
            let Some(object) = self.world.living(id) else {
                continue;
            };
            touching.clear();
            for (index, _) in &object.schema.colliders {
                body::touching(&self.scene.graph, object.nodes[*index], &mut touching);
            }
            touching.sort_by_key(|collider| collider.index());
            touching.dedup();
            if touching == object.touching {
                continue;
            }
            // An object with several colliders is met once, and never meets itself.
            let mut met: Vec<_> = object
                .touching
                .iter()
                .filter_map(|collider| self.object_at(*collider))
                .chain([id])
                .collect();
            for &collider in touching
                .iter()
                .filter(|collider| !object.touching.contains(collider))
            {
                let other = self.object_at(collider);
                if other.is_none_or(|other| !met.contains(&other)) {
                    met.extend(other);
                    begun.push((
                        id,
                        Collision {
                            other,
                            collider,
                            velocity: object.velocity_before_step,
                        },
                    ));
                }
            }
            if let Some(object) = self.world.objects.get_mut(&id) {
                object.touching.clone_from(&touching);
            }
        }
        for (id, collision) in begun {
            self.simulate(id, |stage| stage.notify(id, Notice::Collided(&collision)));
        }
    }
}
