//! A body keeps any pose, whatever is done to it and wherever it sits in the hierarchy.

use super::*;
use crate::lab::{LAG, child, share};
use fyrox::scene::joint::{JointBuilder, JointParams};
use fyrox_naia::{Role, Status, testkit::Kit};

/// Where a trailer is under its body. It is itself a half turn round.
fn hitch() -> Pose {
    Pose::new(Vector3::x() * -3.0, UnitQuaternion::new(Vector3::z() * PI))
}

/// Adds a predicted object: a marked body, and if jointed, another beneath it on a fixed joint.
fn add_rig(graph: &mut Graph, parent: Handle<Node>, name: &str, space: Space, jointed: bool) {
    let root = base(name, Pose::default())
        .with_script(identity(Prediction::Everyone))
        .with_script(observed());
    let root = add_marked(graph, parent, space, root, RigidBodyType::Dynamic);
    if !jointed {
        return;
    }
    let trailer = base("Trailer", hitch()).with_script(observed());
    let trailer = add_marked(graph, root, space, trailer, RigidBodyType::Dynamic);
    let place = base("Joint", Vector3::x() * -1.5);
    let joint = match space {
        Space::Solid => JointBuilder::new(place)
            .with_params(JointParams::FixedJoint(Default::default()))
            .with_body1(root.transmute())
            .with_body2(trailer.transmute())
            .build_node(),
        Space::Flat => dim2::joint::JointBuilder::new(place)
            .with_params(dim2::joint::JointParams::FixedJoint(Default::default()))
            .with_body1(root.transmute())
            .with_body2(trailer.transmute())
            .build_node(),
    };
    add(graph, root, joint);
}

/// One object under test, and where it should be.
struct Case {
    id: NetId,
    pose: Pose,
    /// Of its ancestors.
    scale: f32,
}

struct Trial {
    kit: Kit,
    space: Space,
    jointed: bool,
    cases: Vec<Case>,
    random: fastrand::Rng,
}

impl Trial {
    /// Places one object under each kind of group, and spawns some more.
    fn start(space: Space, jointed: bool, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut turn = || hard_rotation(&mut random, space);
        let groups = [
            ("Moved", UnitQuaternion::identity(), 1.0),
            ("Turned", turn(), 1.0),
            ("Scaled", UnitQuaternion::identity(), 2.0),
            ("Both", turn(), 0.5),
        ];
        let group_pose = |index: usize, rotation| Pose::new(Self::spot(index), rotation);
        let kit = lab_with(move |graph| add_rig(graph, Handle::NONE, "Rig", space, jointed))
            .edit("data/lab.rgs", move |scene| {
                for (index, (name, rotation, scale)) in groups.into_iter().enumerate() {
                    let mut group = pivot(base("Group", group_pose(index, rotation)));
                    group
                        .local_transform_mut()
                        .set_scale(Vector3::repeat(scale));
                    let group = scene.graph.add_node(group);
                    add_rig(&mut scene.graph, group, name, space, jointed);
                }
            })
            .conditions(LAG)
            .host()
            .clients(1)
            .start();
        let cases = groups.iter().enumerate().map(|(index, group)| Case {
            id: kit[0].objects(group.0)[0],
            pose: group_pose(index, group.1),
            scale: group.2,
        });
        let mut trial = Self {
            cases: cases.collect(),
            kit,
            space,
            jointed,
            random,
        };
        for index in 4..10 {
            let pose = trial.random_pose(index);
            let id = lab::spawn(&mut trial.kit, "post", Spawn::at(pose));
            let scale = 1.0;
            trial.cases.push(Case { id, pose, scale });
        }
        trial
    }

    fn spot(index: usize) -> Vector3<f32> {
        Vector3::new(index as f32 * 40.0 - 200.0, 50.0, 0.0)
    }

    fn random_pose(&mut self, index: usize) -> Pose {
        let position = Self::spot(index) + Vector3::y() * self.random.f32();
        Pose::new(position, hard_rotation(&mut self.random, self.space))
    }

    fn teleport_all(&mut self, server: usize) {
        for index in 0..self.cases.len() {
            let pose = self.random_pose(index);
            self.kit[server].with(self.cases[index].id, |ctx| ctx.teleport(pose));
            self.cases[index].pose = pose;
        }
    }

    #[track_caller]
    fn check(&mut self, peers: &[usize], when: &str) {
        for (&peer, case) in peers
            .iter()
            .flat_map(|peer| self.cases.iter().map(move |case| (peer, case)))
        {
            let what = format!("{when}, object {} on peer {peer}", case.id);
            let mut wanted = vec![case.pose];
            if self.jointed {
                wanted.push(case.pose * Pose::new(hitch().position * case.scale, hitch().rotation));
            }
            self.kit[peer].with(case.id, |ctx| {
                let root = ctx.root();
                for (index, pose) in wanted.into_iter().enumerate() {
                    let node = match index {
                        0 => root,
                        _ => child(ctx.scene(), root, "Trailer"),
                    };
                    assert_pose(ctx.node_pose(node), pose, &what);
                    assert!(rapier_has(ctx.graph(), self.space, pose), "{what}: rapier");
                }
            });
        }
    }

    fn run(mut self) {
        self.kit.step();
        self.check(&[0], "spawned");
        self.kit.run(0.8);
        self.check(&[0, 1], "stepped");
        for _ in 0..4 {
            let before = self.kit[1].report().stats.rollbacks;
            self.teleport_all(0);
            self.kit.step();
            self.check(&[0], "teleported");
            self.kit.run(0.6);
            self.check(&[0, 1], "rolled back");
            let rollbacks = self.kit[1].report().stats.rollbacks - before;
            assert!((1..=3).contains(&rollbacks), "{rollbacks} rollbacks");
        }
        let late = self.kit.join();
        self.kit.run(1.0);
        self.check(&[late], "joined");

        self.kit[0].leave();
        self.kit.run_until(5.0, "the migration", |kit| {
            kit.peers()
                .any(|peer| peer.network.role() == Some(Role::Host))
                && [1, late].map(|peer| kit[peer].status()) == [Status::Playing, Status::Playing]
        });
        self.kit.run(2.0);
        self.check(&[1, late], "migrated");
        let server = self.kit.server().unwrap();
        self.teleport_all(server);
        self.kit.run(0.6);
        self.check(&[1, late], "teleported by the new host");

        self.cases.drain(..4);
        self.kit[server].with(None, |ctx| ctx.change_level("annex").unwrap());
        self.kit.run(2.0);
        self.check(&[1, late], "in the next level");
    }
}

fn trials(space: Space, jointed: bool) {
    for seed in 0..2 {
        println!("seed {seed}");
        Trial::start(space, jointed, seed).run();
    }
}

#[test]
fn a_body_keeps_any_rotation() {
    trials(Space::Solid, false);
}

#[test]
fn jointed_bodies_keep_any_rotation() {
    trials(Space::Solid, true);
}

#[test]
fn a_2d_body_keeps_any_rotation() {
    trials(Space::Flat, false);
}

#[test]
fn jointed_2d_bodies_keep_any_rotation() {
    trials(Space::Flat, true);
}

#[test]
fn a_teleport_under_a_scaled_group_ends_where_it_was_told() {
    let mut trial = Trial::start(Space::Solid, false, 0);
    let (id, to) = (trial.cases[2].id, Vector3::new(20.0, 3.0, 0.0));
    trial.kit[0].with(id, |ctx| ctx.teleport(to));
    trial.kit.run(0.5);
    for peer in 0..2 {
        assert_pose(trial.kit[peer].pose(id), to.into(), "teleported");
    }
}

const BODY_TYPES: [RigidBodyType; 4] = [
    RigidBodyType::Static,
    RigidBodyType::Dynamic,
    RigidBodyType::KinematicPositionBased,
    RigidBodyType::KinematicVelocityBased,
];

fn empty_lab() -> KitBuilder {
    lab_with(|graph| add_rig(graph, Handle::NONE, "Rig", Space::Solid, false))
}

fn set_local(graph: &mut Graph, node: Handle<Node>, pose: Pose) {
    graph[node]
        .local_transform_mut()
        .set_position(pose.position)
        .set_rotation(pose.rotation);
}

fn fyrox_update(graph: &mut Graph) {
    graph.update(Vector2::repeat(1.0), 0.0, Default::default());
}

#[test]
fn a_body_that_a_script_adds_and_moves_by_its_transform_is_followed() {
    let mut random = fastrand::Rng::with_seed(3);
    let mut kit = empty_lab().start();
    for (space, body_type) in SPACES
        .into_iter()
        .flat_map(|space| BODY_TYPES.map(|body_type| (space, body_type)))
    {
        let mut pose = Pose::new(Vector3::y() * 50.0, hard_rotation(&mut random, space));
        let node = kit[0].with(None, |ctx| {
            add_marked(
                ctx.graph(),
                Handle::NONE,
                space,
                base("Added", pose),
                body_type,
            )
        });
        for round in 0..100 {
            kit.step();
            let what = format!("{space:?} {body_type:?}, round {round}");
            let elsewhere = Pose::new(pose.position, hard_rotation(&mut random, space));
            kit[0].with(None, |ctx| {
                assert_pose(ctx.node_pose(node), pose, &what);
                let graph = ctx.graph();
                assert!(rapier_has(graph, space, pose), "{what}: {pose:?}");
                match round % 4 {
                    // As a script of the network layer would, and then as a plain one.
                    0 | 1 => pose = elsewhere,
                    // There and back between two steps.
                    2 => {
                        set_local(graph, node, elsewhere);
                        fyrox_update(graph);
                    }
                    // Off and on again, so that Fyrox makes a new body.
                    _ => {
                        graph[node].set_enabled(false);
                        fyrox_update(graph);
                        graph[node].set_enabled(true);
                    }
                }
                set_local(graph, node, pose);
                if round % 4 == 1 {
                    fyrox_update(graph);
                }
            });
        }
        kit[0].with(None, |ctx| ctx.graph().remove_node(node));
    }
}

#[test]
fn a_move_of_under_a_millimetre_counts() {
    let mut kit = empty_lab().start();
    let id = share(&mut kit, "post", lab::at(0.0, 50.0, 0.0));
    for _ in 0..100 {
        kit[0].with(id, |ctx| lab::shift(ctx, Vector3::x() * 0.0005));
        kit.step();
    }
    let wanted = Vector3::new(0.05, 50.0, 0.0).into();
    assert_pose(kit[0].with(id, |ctx| ctx.pose()), wanted, "nudged");
}

#[test]
fn scenery_stands_as_the_level_has_it() {
    let mut random = fastrand::Rng::with_seed(4);
    for space in SPACES {
        let poses: Vec<_> = (0..100)
            .map(|index| {
                let position = Vector3::new(index as f32 % 10.0, 2.0 + (index / 10) as f32, 0.0);
                Pose::new(position * 25.0, hard_rotation(&mut random, space))
            })
            .collect();
        let placed = poses.clone();
        let kit = empty_lab()
            .edit("data/lab.rgs", move |scene| {
                for pose in placed {
                    let group = scene.graph.add_node(pivot(base("Group", pose)));
                    let wall = base("Wall", Pose::default());
                    add_marked(&mut scene.graph, group, space, wall, RigidBodyType::Static);
                }
            })
            .clients(1);
        let mut kit = kit.start();
        kit.run(0.2);
        for (peer, pose) in kit
            .peers()
            .flat_map(|peer| poses.iter().map(move |pose| (peer, pose)))
        {
            assert!(rapier_has(&peer.scene().graph, space, *pose), "{pose:?}");
        }
    }
}

#[test]
fn a_spinning_body_is_followed_through_every_angle() {
    let mut kit = empty_lab().start();
    // The last makes a half turn in each step.
    for speed in [0.05, 3.0, 100.0, 60.0 * PI] {
        let spin = Vector3::new(1.0, 2.0, -2.0).normalize() * speed;
        let id = share(&mut kit, "post", lab::at(0.0, 50.0, 0.0).spin(spin));
        for _ in 0..200 {
            kit.step();
            kit[0].with(id, |ctx| {
                let pose = ctx.pose();
                assert!(rapier_has(ctx.graph(), Space::Solid, pose), "{speed} rad/s");
            });
        }
        kit[0].with(id, |ctx| ctx.despawn());
    }
}

#[test]
fn a_kinematic_body_makes_a_half_turn_in_one_step() {
    let mut random = fastrand::Rng::with_seed(5);
    let mut kit = empty_lab().start();
    let mut pose = Pose::from(Vector3::y() * 50.0);
    let node = kit[0].with(None, |ctx| {
        let kinematic = RigidBodyType::KinematicPositionBased;
        add_marked(
            ctx.graph(),
            Handle::NONE,
            Space::Solid,
            base("Door", pose),
            kinematic,
        )
    });
    kit.step();
    for _ in 0..100 {
        pose.rotation *= hard_rotation(&mut random, Space::Solid);
        pose.rotation.renormalize();
        kit[0].with(None, |ctx| {
            let door = ctx.graph()[node].as_rigid_body_mut();
            door.set_next_kinematic_rotation(pose.rotation);
        });
        kit.step();
        assert_pose(kit[0].with(None, |ctx| ctx.node_pose(node)), pose, "turned");
    }
}

#[test]
fn a_body_carries_a_kinematic_child_and_leaves_a_dynamic_one_behind() {
    let mut kit = lab_with(|graph| {
        add_rig(graph, Handle::NONE, "Rig", Space::Solid, false);
        let root = graph.get_root();
        for (name, z, body_type) in [
            ("Hitbox", 3.0, RigidBodyType::KinematicPositionBased),
            ("Loose", -3.0, RigidBodyType::Dynamic),
        ] {
            let base = base(name, Vector3::z() * z);
            add_marked(graph, root, Space::Solid, base, body_type);
        }
    })
    .start();
    let id = share(
        &mut kit,
        "post",
        lab::at(0.0, 50.0, 0.0).velocity(Vector3::x()),
    );
    kit.run(3.0);
    kit[0].with(id, |ctx| {
        let [hitbox, loose] = ["Hitbox", "Loose"].map(|name| named(ctx.graph(), name));
        assert!(ctx.pose().position.x > 2.9);
        let carried = ctx.pose() * Pose::from(Vector3::z() * 3.0);
        assert_pose(ctx.node_pose(hitbox), carried, "the hitbox");
        let left = Vector3::new(0.0, 50.0, -3.0).into();
        assert_pose(ctx.node_pose(loose), left, "the loose body");
    });
}
