//! Objects at rest, which the tick leaves alone.
//!
//! Any script or plugin may move a node, and Fyrox tells nobody when one does. So a resting object's
//! nodes are still compared with what they were, but that is all: nothing is quantised or looked up.

use crate::{
    api::{NetId, Pose},
    physics::body::{self, Velocity},
    sim::Object,
};
use fyrox::{
    core::{algebra::Vector3, pool::Handle},
    graph::SceneGraph,
    scene::{base::Base, graph::Graph, node::Node, rigidbody::RigidBodyType},
};
use prefetch_index::prefetch_index;
use std::{collections::BTreeSet, slice};

/// Nodes are asked of memory this many probes before they are read, since each is a block of its own.
const LOOKAHEAD: usize = 12;

fn prefetch(node: &Base) {
    let local = node.local_transform();
    prefetch_index(slice::from_ref(local.position()), 0);
    prefetch_index(slice::from_ref(local.rotation()), 0);
    prefetch_index(slice::from_ref(local.scale()), 0);
}

/// What is observed of a node, besides its scripts and animations.
#[derive(PartialEq)]
enum Reading {
    Removed,
    Collider {
        sensor: bool,
    },
    Transform {
        pose: Pose,
        scale: Vector3<f32>,
        has_lifetime: bool,
    },
    Body {
        velocity: Velocity,
        body_type: RigidBodyType,
    },
}

#[derive(Clone, Copy)]
enum Aspect {
    Collider,
    Transform,
    Body,
}

impl Aspect {
    #[inline]
    fn read(self, graph: &Graph, node: Handle<Node>) -> Reading {
        let Ok(node) = graph.try_get_node(node) else {
            return Reading::Removed;
        };
        match self {
            Self::Collider => Reading::Collider {
                sensor: body::is_sensor(node).unwrap_or_default(),
            },
            Self::Transform => {
                // Each use of a node as its base is a virtual call.
                let base: &Base = node;
                let local = base.local_transform();
                Reading::Transform {
                    pose: Pose::new(**local.position(), **local.rotation()),
                    scale: **local.scale(),
                    has_lifetime: base.lifetime().is_some(),
                }
            }
            Self::Body => Reading::Body {
                velocity: body::velocity(node),
                body_type: body::body_type(node).unwrap_or_default(),
            },
        }
    }
}

struct Probe {
    id: NetId,
    node: Handle<Node>,
    aspect: Aspect,
    reading: Reading,
}

#[derive(Default)]
pub(super) struct Resting {
    probes: Vec<Probe>,
}

impl Resting {
    pub(super) fn add(&mut self, id: NetId, object: &Object, graph: &Graph) {
        let schema = object.schema();
        let poses = schema
            .poses()
            .map(|(part, _)| part.node)
            .filter(|node| *node != 0);
        let transforms = poses.chain([0]).map(|node| (node, Aspect::Transform));
        let bodies = schema
            .bodies
            .observed()
            .iter()
            .map(|body| (body.node, Aspect::Body));
        let colliders = schema
            .bodies
            .colliders()
            .iter()
            .map(|collider| (collider.node, Aspect::Collider));
        for (node, aspect) in transforms.chain(bodies).chain(colliders) {
            let node = object.nodes()[node];
            self.probes.push(Probe {
                id,
                node,
                aspect,
                reading: aspect.read(graph, node),
            });
        }
    }

    /// Adds the objects whose nodes have changed to `woken`, and stops watching all of `woken`.
    pub(super) fn wake(&mut self, graph: &Graph, woken: &mut BTreeSet<NetId>) {
        for (index, probe) in self.probes.iter().enumerate() {
            let later = self.probes.get(index + LOOKAHEAD);
            if let Some(Ok(node)) = later.map(|it| graph.try_get_node(it.node)) {
                prefetch(node);
            }
            if probe.aspect.read(graph, probe.node) != probe.reading {
                woken.insert(probe.id);
            }
        }
        if !woken.is_empty() {
            self.probes.retain(|probe| !woken.contains(&probe.id));
        }
    }
}
