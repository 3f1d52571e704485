//! Lets the picture of an object glide into and out of a seat or a hand, while the object is there at once.

use super::{motion, object::Object, stage::Stage};
use crate::{
    api::{NetId, Pose},
    protocol::Attachment,
    view::Offset,
};
use fyrox::{core::algebra::Vector3, scene::graph::Graph};
use std::collections::BTreeMap;

/// A teleport this soon after a transfer is part of it: letting go counts as one, and its state may
/// arrive later than its news.
const SETTLE_SECONDS: f32 = 0.5;

/// How an object was last drawn, without its glide.
struct Watched {
    attachment: Option<Attachment>,
    teleports: i32,
    pose: Pose,
    velocity: Vector3<f32>,
    error: Offset,
    /// Seconds left of its last transfer.
    settling: f32,
    /// Whether to watch it for another frame.
    wanted: bool,
}

#[derive(Default)]
pub(crate) struct Transfers {
    watched: BTreeMap<NetId, Watched>,
    /// Whether a frame is being drawn, in which something glides.
    gliding: bool,
    /// A dedicated server never draws, and must not collect objects for that.
    draws: bool,
}

impl Transfers {
    /// Call it before an object's attachment changes, and in each frame that does not draw it where it is.
    pub(crate) fn begin(&mut self, id: NetId, object: &Object, graph: &Graph) {
        if !self.draws {
            return;
        }
        let watched = self.watched.entry(id).or_insert_with(|| Watched {
            attachment: object.header().attachment.clone(),
            teleports: object.teleports(),
            pose: object.pose(graph),
            velocity: object.velocity(graph).linear,
            error: Offset::default(),
            settling: 0.0,
            wanted: true,
        });
        watched.wanted = true;
    }

    /// Where to put a carried object whose carrier has it at `pose`.
    pub(super) fn drawn(&self, id: NetId, pose: Pose) -> Pose {
        match self.watched.get(&id) {
            Some(watched) if self.gliding && !watched.error.is_zero() => {
                watched.error.applied_to(pose)
            }
            _ => pose,
        }
    }

    /// False if nothing was gliding.
    pub(super) fn undraw(&mut self) -> bool {
        std::mem::take(&mut self.gliding)
    }
}

/// Call it with everything else drawn. If it returns true, carried objects must be placed again.
pub(super) fn draw(stage: &mut Stage) -> bool {
    let (sim, graph) = (&mut *stage.sim, &stage.scene.graph);
    sim.transfers.draws = true;
    let own = sim.local.player().into_iter();
    let own = own.flat_map(|player| sim.objects.steered_by(player));
    for id in own.chain(sim.attachments.carried()) {
        if let Some(object) = sim.objects.get(id) {
            sim.transfers.begin(id, object, graph);
        }
    }
    let (seconds, mut shifts) = (sim.clock.frame_seconds(), Vec::new());
    let (mut all, mut gliding) = (std::mem::take(&mut sim.transfers.watched), false);
    all.retain(|id, watched| {
        let Some(object) = sim.objects.get(*id) else {
            return false;
        };
        let pose = motion::drawn_pose(sim, graph, object);
        watched.advance(object, pose, seconds);
        watched.velocity = object.velocity(graph).linear;
        if !watched.error.is_zero() {
            gliding = true;
            let shift = watched.error.applied_to(pose) * pose.inverse();
            shifts.extend((!object.is_carried()).then_some((*id, shift)));
        }
        std::mem::take(&mut watched.wanted) || watched.settling > 0.0 || !watched.error.is_zero()
    });
    (sim.transfers.watched, sim.transfers.gliding) = (all, gliding);
    for (id, shift) in shifts {
        motion::shift_picture(stage, id, shift);
    }
    gliding
}

impl Watched {
    fn advance(&mut self, object: &Object, pose: Pose, seconds: f32) {
        let transferred = self.attachment != object.header().attachment;
        let teleported = self.teleports != object.teleports();
        if transferred {
            self.attachment.clone_from(&object.header().attachment);
            self.settling = SETTLE_SECONDS;
        }
        if transferred || (teleported && self.settling > 0.0) {
            self.pose.position += self.velocity * seconds;
            self.error.absorb(&self.pose, &pose);
        } else if teleported {
            self.error = Offset::default();
        }
        self.error.fade(seconds);
        self.settling -= seconds;
        (self.pose, self.teleports) = (pose, object.teleports());
    }
}
