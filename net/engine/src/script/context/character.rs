//! Steering a character, and looking through its eyes.

use super::NetContext;
use crate::{
    api::{Look, Pose, Stance, Walk},
    sim::{Mode, Object, characters},
};
use fyrox::{
    core::algebra::{Vector2, Vector3},
    graph::SceneGraph,
};

impl NetContext<'_> {
    /// Tells this object's [`Character`](crate::Character) what to do in this tick. Call it from `tick`.
    /// The character moves after physics, and stands still in a tick with no such call.
    pub fn walk(&mut self, walk: &Walk) {
        if self.is_beyond_owner() {
            return self.refuse_to_owner("walk");
        }
        if let Some(walker) = self.character("walk").and_then(Object::walker_mut) {
            walker.walk = Some(walk.rounded());
        }
    }

    /// Adds to a character's velocity, and keeps it from walking and jumping for this many seconds.
    /// Like [`set_velocity`](Self::set_velocity), it works on the server and wherever the object is
    /// simulated.
    pub fn knock_back(&mut self, velocity: Vector3<f32>, seconds: f32) {
        if self.is_beyond_owner() {
            return self.refuse_to_owner("knock_back");
        }
        let ticks = (seconds * self.tick_rate() as f32).round() as u16;
        let is_server = self.is_server();
        let Some(object) = self.character("knock_back") else {
            return;
        };
        let is_decided_here = is_server || object.mode() != Mode::Remote;
        if let Some(walker) = object.walker_mut().filter(|_| is_decided_here) {
            let gait = &mut walker.state.gait;
            gait.stagger_ticks = gait.stagger_ticks.max(ticks);
            self.set_velocity(self.velocity() + velocity);
        }
    }

    /// How this object's character stands, on any peer; in `frame`, as it is drawn. `None` if it has none.
    pub fn stance(&self) -> Option<Stance> {
        characters::stance(self.object()?, &self.stage.scene.graph, self.pose())
    }

    /// Turns a look to the right and down by these radians, as the mouse moves, and also with the
    /// platform that the character rides. Returns the pose of the eyes. Call it once in each `frame`.
    /// A spectator gets the eyes as the character's player has turned them.
    pub fn look(&mut self, look: &mut Look, mut radians: Vector2<f32>) -> Pose {
        let (root, seconds) = (self.pose(), self.dt());
        if self.character("look").is_some() {
            let deck = characters::drawn_deck(self.stage.sim, &self.stage.scene.graph, self.id);
            radians.x -= look.follow(deck);
        }
        let eyes = self.stance().map_or(root, |stance| stance.eyes);
        let height = look.raise_eyes(eyes.position.y - root.position.y, seconds);
        let position = root.position + Vector3::y() * height;
        if self.is_spectator() {
            return Pose::new(position, eyes.rotation);
        }
        Pose::new(position, look.turn(eyes.rotation, radians))
    }

    /// Puts the level's [camera](Self::camera) at a pose, or this many metres behind it. It comes
    /// nearer where this object's character has a wall behind it.
    pub fn place_camera(&mut self, mut at: Pose, behind: f32) {
        let back = -at.forward() * behind;
        if !at.is_finite() || !behind.is_finite() {
            return;
        }
        if behind != 0.0 {
            at.position += characters::room_for_camera(&mut self.stage, self.id, at.position, back);
        }
        let (camera, graph) = (self.stage.sim.level.camera(), &mut self.stage.scene.graph);
        let local = at.relative_to_parent(graph, camera);
        if let Ok(camera) = graph.try_get_node_mut(camera) {
            local.set_local(camera);
        }
    }

    /// This object, if it has a character. Otherwise the call with this name is a logged mistake.
    fn character(&mut self, name: &str) -> Option<&mut Object> {
        let sim = &mut *self.stage.sim;
        let object = sim.objects.get_mut(self.id)?;
        if object.walker().is_none() {
            let prefab = &object.schema().name;
            sim.log.mistake(format!(
                "{prefab}: `{name}` needs a working Character on the object's root"
            ));
            return None;
        }
        Some(object)
    }
}
