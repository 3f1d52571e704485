//! One animated part of an object, and who decides it on this peer.

use super::{
    follower::{Follower, Moment},
    lanes::{self, Edits},
    merger::Merger,
    signals::Counts,
};
use crate::schema::{Part, PartKind};
use fyrox::scene::node::Node;
use std::mem;

#[derive(Default)]
enum Role {
    #[default]
    Own,
    Followed(Follower),
    Predicted(Merger),
}

#[derive(Default)]
pub(crate) struct Playback {
    role: Role,
    counts: Counts,
}

impl Playback {
    pub(crate) fn own(&mut self, node: &mut Node) {
        match mem::take(&mut self.role) {
            Role::Own => {}
            Role::Followed(follower) => follower.end(node),
            // Its counts have nothing to do with the server's.
            Role::Predicted(_) => self.counts = Counts::default(),
        }
        self.counts.restart(node, None);
    }

    pub(crate) fn follow(&mut self, part: &Part, node: &mut Node) {
        if let (Role::Own, PartKind::Animation(clips)) = (&self.role, &part.kind) {
            self.counts.count(clips, node);
        }
        self.own(node);
        let mut lanes = vec![0; part.lanes.len()];
        self.read(part, node, &mut lanes);
        self.role = Role::Followed(Follower::begin(part, node, lanes));
    }

    pub(crate) fn predict(&mut self, part: &Part, node: &mut Node) {
        self.own(node);
        self.role = Role::Predicted(Merger::begin(part, node));
    }

    /// Reads the node into its lanes. `None` if a value is not finite.
    pub(crate) fn capture(&mut self, part: &Part, node: &Node, lanes: &mut [i32]) -> Option<()> {
        if let (Role::Own, PartKind::Animation(clips)) = (&self.role, &part.kind) {
            self.counts.count(clips, node);
        }
        self.read(part, node, lanes)
    }

    fn read(&self, part: &Part, node: &Node, lanes: &mut [i32]) -> Option<()> {
        if let PartKind::Animation(clips) = &part.kind {
            self.counts.read(&mut lanes[clips.first_signal_lane()..]);
        }
        lanes::read_into(part, node, lanes)
    }

    /// Starts afresh from these lanes, and fires no signal.
    pub(crate) fn write(&mut self, part: &Part, node: &mut Node, lanes: &[i32]) {
        let edits: Vec<_> = lanes.iter().copied().map(Some).collect();
        lanes::edit(part, node, &edits);
        if let PartKind::Animation(clips) = &part.kind {
            self.counts
                .restart(node, Some(&lanes[clips.first_signal_lane()..]));
        }
        match self.role {
            Role::Own => {}
            Role::Followed(_) => self.follow(part, node),
            Role::Predicted(_) => self.predict(part, node),
        }
    }

    /// On a client, shows a moment of a remote object.
    pub(crate) fn show(&mut self, part: &Part, node: &mut Node, moment: Moment) {
        if matches!(self.role, Role::Followed(_)) {
            moment.show(part, node, &mut self.counts);
        }
    }

    /// On the server, notes the lanes that the owner has sent.
    pub(crate) fn claim(&mut self, lanes: &[i32]) {
        if let Role::Followed(follower) = &mut self.role {
            follower.claim(lanes);
        }
    }

    /// One tick on the server. Shows what the owner claims, and returns what scripts have changed
    /// here, if anything. Until the owner `has_begun`, that also replaces its claim.
    pub(crate) fn relay(
        &mut self,
        part: &Part,
        node: &mut Node,
        seconds: f32,
        has_begun: bool,
    ) -> Option<Edits> {
        let Role::Followed(follower) = &mut self.role else {
            return None;
        };
        let edits = follower.relay(part, node, &mut self.counts, seconds, has_begun);
        edits.iter().any(Option::is_some).then_some(edits)
    }

    /// On an owner with authority, does what a script has done on the server.
    pub(crate) fn take_edits(&self, part: &Part, node: &mut Node, edits: &[Option<i32>]) {
        if matches!(self.role, Role::Own) && edits.len() == part.lanes.len() {
            lanes::edit_and_fire(part, node, edits, 0.0);
        }
    }

    pub(crate) fn merger(&mut self) -> Option<&mut Merger> {
        match &mut self.role {
            Role::Predicted(merger) => Some(merger),
            _ => None,
        }
    }
}
