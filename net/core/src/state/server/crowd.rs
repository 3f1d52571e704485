//! In a large match, far objects are sent less often.
//!
//! Updates there cost the server more than all else together, and most of each is about objects too
//! far away for their every step to show. So two updates in three are *brief*, and leave those out.

use super::chunk::Planned;
use super::store::{ObjectStore, StoredObject};
use crate::ids::PlayerId;

/// Up to this many clients, every update has every object.
const SMALL_MATCH: usize = 64;
/// One update in this many has the far objects.
const PERIOD: u32 = 3;
/// An object is near if it is within this many metres, or among this many nearest that move. So a game
/// of any scale keeps its foreground.
const NEAR_METRES: f32 = 25.0;
const NEAREST: usize = 16;
/// With more, two packets in a row are lost too often for inputs to go in fewer.
const MUCH_LOSS: f32 = 0.025;

pub(super) struct Crowd {
    /// Starts from the player's id, so that the full updates do not all come in one tick.
    updates: u32,
    is_large_match: bool,
    is_lossy: bool,
    /// The square of the distance beyond which objects are far, if enough of them are.
    far_squared: Option<f32>,
}

impl Crowd {
    pub(super) fn new(player: PlayerId) -> Self {
        Self {
            updates: player.0,
            is_large_match: false,
            is_lossy: false,
            far_squared: None,
        }
    }

    pub(super) fn begin_update(&mut self, clients: usize) {
        self.updates = self.updates.wrapping_add(1);
        self.is_large_match = clients > SMALL_MATCH;
    }

    /// Whether the client should send its inputs in fewer packets. `loss` is the share of those that is lost.
    pub(super) fn spares_packets(&mut self, loss: f32) -> bool {
        // Lower on the way back, so that a link near the limit does not keep changing sides.
        let share = if self.is_lossy { 0.5 } else { 1.0 };
        self.is_lossy = loss > MUCH_LOSS * share;
        self.is_large_match && !self.is_lossy
    }

    /// Whether the client gets some objects less often.
    pub(super) fn is_thinned(&self) -> bool {
        self.far_squared.is_some()
    }

    pub(super) fn is_brief(&self) -> bool {
        self.is_thinned() && !self.updates.is_multiple_of(PERIOD)
    }

    /// Whether this update leaves an object out.
    #[inline]
    pub(super) fn skips(&self, object: &StoredObject, viewpoint: Option<[f32; 3]>) -> bool {
        self.is_brief() && object.distance_squared(viewpoint) > self.far_squared
    }

    /// Finds from a full update how far the near objects reach.
    pub(super) fn measure(
        &mut self,
        store: &ObjectStore,
        plan: &[Planned],
        viewpoint: Option<[f32; 3]>,
    ) {
        if self.is_brief() {
            return;
        }
        self.far_squared = None;
        if !self.is_large_match {
            return;
        }
        let distance = |it: &Planned| store.object(it.place).distance_squared(viewpoint);
        let mut squares: Vec<_> = plan.iter().filter_map(distance).collect();
        if squares.len() > 2 * NEAREST {
            let (_, edge, beyond) = squares.select_nth_unstable_by(NEAREST - 1, f32::total_cmp);
            let edge = edge.max(NEAR_METRES * NEAR_METRES);
            // Clients that leave out different objects share no chunks, which a few would not make up for.
            let far = beyond.iter().filter(|it| **it > edge).count();
            self.far_squared = (2 * far >= squares.len()).then_some(edge);
        }
    }
}
