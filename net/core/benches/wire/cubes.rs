//! 901 cubes that are thrown in the air again whenever they slow down, so that all keep tumbling.

use crate::harness::motion::{Motion, Pose};
use rapier3d::prelude::*;

pub(crate) fn tumbling() -> Motion {
    let (mut bodies, mut colliders) = (RigidBodySet::new(), ColliderSet::new());
    colliders.insert(ColliderBuilder::cuboid(500.0, 1.0, 500.0).translation(Vector::NEG_Y));
    let add_cube = |index: u16| {
        let place = Vector::new(
            f32::from(index % 30) - 15.0,
            0.5,
            f32::from(index / 30) - 15.0,
        );
        let body = bodies.insert(RigidBodyBuilder::dynamic().translation(place));
        colliders.insert_with_parent(ColliderBuilder::cuboid(0.25, 0.25, 0.25), body, &mut bodies);
        body
    };
    let cubes: Vec<_> = (0..901).map(add_cube).collect();
    let mut random = fastrand::Rng::with_seed(4);
    let mut pipeline = PhysicsPipeline::new();
    let (mut islands, mut broad_phase, mut narrow_phase) = (
        IslandManager::new(),
        BroadPhaseBvh::new(),
        NarrowPhase::new(),
    );
    let (mut joints, mut multibodies, mut ccd) = (
        ImpulseJointSet::new(),
        MultibodyJointSet::new(),
        CCDSolver::new(),
    );
    Box::new(move || {
        let mut spread =
            |size: f32| Vector::from_array([(); 3].map(|()| (random.f32() * 2.0 - 1.0) * size));
        for &cube in &cubes {
            let body = &mut bodies[cube];
            if body.translation().y < 0.5 && body.linvel().length() < 0.3 {
                body.set_linvel(Vector::Y * 6.0 + spread(2.0), true);
                body.set_angvel(spread(6.0), true);
            }
        }
        let (gravity, parameters) = (Vector::NEG_Y * 9.81, IntegrationParameters::default());
        pipeline.step(
            gravity,
            &parameters,
            &mut islands,
            &mut broad_phase,
            &mut narrow_phase,
            &mut bodies,
            &mut colliders,
            &mut joints,
            &mut multibodies,
            &mut ccd,
            &(),
            &(),
        );
        let pose = |&cube: &RigidBodyHandle| Pose {
            position: bodies[cube].translation().to_array(),
            rotation: bodies[cube].rotation().to_array(),
        };
        cubes.iter().map(pose).collect()
    })
}
