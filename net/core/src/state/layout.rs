//! What an object is made of.

use super::flight::Flier;

/// The most lanes in a [`Layout`].
pub const MAX_LANES: usize = 2048;

/// How a lane's value behaves, which decides how it is predicted. Any `i32` survives in any kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LaneKind {
    /// Changes gradually: a position or a velocity.
    Smooth,
    /// Changes in steps: a counter, a flag or health.
    Discrete,
    /// One of four consecutive lanes that hold a quaternion's x, y, z and w.
    Rotation,
}

/// One quantised number of an object. Its newest value is sent until it is acknowledged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Lane {
    /// How the value behaves.
    pub kind: LaneKind,
    /// Only the owner and the controller get it. Others read 0.
    pub owner_only: bool,
}

/// Which values of a slot reach a client.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Delivery {
    /// The newest: values may be skipped, but the last always arrives.
    Unreliable,
    /// Every value, whole and in order.
    Reliable,
    /// Every value in order, sent as what changed.
    ReliableDelta,
}

/// One [`Value`](super::Value) of an object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    /// Which of its values are sent.
    pub delivery: Delivery,
    /// Only the owner and the controller get it. Others read [`Value::Unit`](super::Value::Unit).
    pub owner_only: bool,
}

/// Which lanes are a body's position and velocity, so that one can be foretold from the other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Body {
    /// The first of the position's three smooth lanes.
    pub position: usize,
    /// The first of the velocity's three, which come later.
    pub velocity: usize,
    /// The steps of position that one step of velocity covers in a tick.
    pub stride: f32,
    /// Whether the layout ends with the lanes that a [`Flier`] adds. A client's tracks and events lack those.
    pub flies: bool,
}

impl Body {
    fn fits(&self, lanes: &[Lane]) -> bool {
        let own = &lanes[..lanes
            .len()
            .saturating_sub(usize::from(self.flies) * Flier::LANES)];
        let is_smooth = |first: usize| {
            let three = own.get(first..).and_then(<[_]>::first_chunk::<3>);
            three.is_some_and(|it| it.iter().all(|lane| lane.kind == LaneKind::Smooth))
        };
        is_smooth(self.position) && is_smooth(self.velocity) && self.position + 3 <= self.velocity
    }
}

/// The lanes and slots of one kind of object. Clients learn it on first use.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    /// At most [`MAX_LANES`].
    pub lanes: Vec<Lane>,
    /// Values of any shape.
    pub slots: Vec<Slot>,
    /// Its main body, if it has one. One that does not fit the lanes is ignored.
    pub body: Option<Body>,
}

impl Layout {
    /// The body, if it may be sent as its start alone.
    pub(crate) fn flier(&self) -> Option<Body> {
        self.body.filter(|body| body.flies)
    }
}

/// A [`Layout`] that a server knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LayoutId(pub(crate) u32);

/// A layout with what the codec needs of it worked out.
pub(crate) struct Shape {
    pub(crate) id: LayoutId,
    pub(crate) layout: Layout,
    /// The lanes that can be extrapolated and are in no quaternion, and not the body's.
    pub(crate) smooth: Vec<usize>,
    pub(crate) discrete: Vec<usize>,
    /// The first lane of each quaternion.
    pub(crate) rotations: Vec<usize>,
    /// Some lane is only for the owner.
    pub(crate) has_private: bool,
    /// The baseline of an object that has none.
    pub(crate) zeros: Vec<i32>,
}

impl Shape {
    pub(crate) fn new(id: LayoutId, mut layout: Layout) -> Self {
        layout.body.take_if(|it| !it.fits(&layout.lanes));
        let (mut smooth, mut discrete, mut rotations) = (Vec::new(), Vec::new(), Vec::new());
        let mut parts = 0;
        for (index, lane) in layout.lanes.iter().enumerate() {
            parts = if lane.kind == LaneKind::Rotation {
                parts + 1
            } else {
                0
            };
            match lane.kind {
                LaneKind::Discrete => discrete.push(index),
                _ => smooth.push(index),
            }
            if parts == 4 {
                smooth.truncate(smooth.len() - 4);
                rotations.push(index - 3);
                parts = 0;
            }
        }
        for first in layout.body.iter().flat_map(|it| [it.position, it.velocity]) {
            smooth.retain(|lane| !(first..first + 3).contains(lane));
        }
        Self {
            id,
            smooth,
            discrete,
            rotations,
            has_private: layout.lanes.iter().any(|lane| lane.owner_only),
            zeros: vec![0; layout.lanes.len()],
            layout,
        }
    }
}
