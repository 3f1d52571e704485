//! The motor among plain shapes. Each case runs at many headings, away from the origin, and with its
//! boxes both as primitives and as triangle meshes.

use super::*;
use rapier3d::{
    geometry::{Array2, Cuboid, SharedShape},
    math::{Pose, Rotation, Vec3},
};

const TUNING: Tuning = Tuning {
    standing: Capsule {
        radius: 0.4,
        height: 1.8,
    },
    crouch_height: 1.1,
    acceleration: 50.0,
    air_acceleration: 10.0,
    gravity: 9.81,
    max_fall_speed: 50.0,
    jump_height: 1.0,
    coyote_ticks: 6,
    buffer_ticks: 6,
    max_slope_radians: std::f32::consts::FRAC_PI_4,
    step_height: 0.35,
    snap_distance: 0.35,
    crouch_speed: 2.0,
    mass: 80.0,
    push_force: 600.0,
    tick_seconds: 1.0 / 60.0,
};

/// A world whose own axes are those in which a case is written.
struct Yard {
    frame: Pose,
    meshes: bool,
    shapes: Vec<(SharedShape, Pose, Obstacle)>,
    tuning: Tuning,
    motor: Motor,
    intent: Intent,
}

fn in_every_yard(case: impl Fn(&mut Yard)) {
    for meshes in [false, true] {
        for degrees in [0f32, 17.0, 45.0, 90.0, 133.0, 180.0, 251.0, 322.0] {
            println!("meshes: {meshes}, heading {degrees}");
            let place = Vec3::new(0.9, 0.1, -0.6) * degrees;
            let mut yard = Yard {
                frame: Pose::from_parts(place, Rotation::from_rotation_y(degrees.to_radians())),
                meshes,
                shapes: Vec::new(),
                tuning: TUNING,
                motor: Motor::default(),
                intent: Intent::default(),
            };
            yard.block([-200.0, -1.0, -200.0], [200.0, 0.0, 200.0]);
            yard.put(0.0, 0.0, 0.0);
            yard.run(2);
            case(&mut yard);
        }
    }
}

impl Yard {
    fn add(&mut self, shape: SharedShape, pose: Pose) {
        let pose = self.frame * pose;
        self.shapes.push((shape, pose, Obstacle::default()));
    }

    fn cuboid(&mut self, half: Vec3, pose: Pose) {
        let (vertices, indices) = Cuboid::new(half).to_trimesh();
        let shape = if self.meshes {
            SharedShape::trimesh(vertices, indices).unwrap()
        } else {
            SharedShape::cuboid(half.x, half.y, half.z)
        };
        self.add(shape, pose);
    }

    fn block(&mut self, from: [f32; 3], to: [f32; 3]) {
        let (from, to) = (Vec3::from(from), Vec3::from(to));
        self.cuboid((to - from) / 2.0, Pose::from_translation(from.midpoint(to)));
    }

    /// A plane that is turned about this point on the floor.
    fn slab(&mut self, foot: Vec3, turn: Rotation) {
        let pose = Pose::from_parts(foot - turn * Vec3::Y, turn);
        self.cuboid(Vec3::new(30.0, 1.0, 30.0), pose);
    }

    /// It rises along Z from 2 m.
    fn ramp(&mut self, degrees: f32) {
        self.slab(
            Vec3::Z * 2.0,
            Rotation::from_rotation_x(-degrees.to_radians()),
        );
    }

    fn put(&mut self, x: f32, y: f32, z: f32) {
        self.motor = Motor {
            feet: self.frame * Vec3::new(x, y, z),
            ..Motor::default()
        };
    }

    /// `degrees` is from Z towards X.
    fn go(&mut self, degrees: f32, speed: f32) {
        let turn = self.frame.rotation * Rotation::from_rotation_y(degrees.to_radians());
        (self.intent.direction, self.intent.speed) = (turn * Vec3::Z, speed);
    }

    fn stop(&mut self) {
        self.intent = Intent::default();
    }

    fn at(&self) -> Vec3 {
        self.frame.inverse_transform_point(self.motor.feet) - Vec3::Y * SKIN
    }

    fn solids(&self, reach: f32) -> Solids {
        let mut solids = Solids::new(self.tuning.standing.bounds(self.motor.feet, reach));
        for (shape, pose, obstacle) in &self.shapes {
            solids.add(shape, *pose, *obstacle);
        }
        solids
    }

    fn tick(&mut self) -> Outcome {
        let solids = self.solids(self.motor.reach(&self.tuning, &self.intent));
        let outcome = self.motor.tick(&self.tuning, &self.intent, &solids);
        outcome.unwrap_or_else(|_| {
            let (solids, feet) = (self.solids(ESCAPE_METRES), self.motor.feet);
            self.motor.feet = escape(&solids, self.tuning.standing, feet, 0.0).unwrap_or(feet);
            Outcome::default()
        })
    }

    /// The position after each tick.
    fn run(&mut self, ticks: usize) -> Vec<Vec3> {
        let tick = |_| {
            self.tick();
            self.at()
        };
        (0..ticks).map(tick).collect()
    }

    /// As `run`, and it must never leave the ground.
    #[track_caller]
    fn walk(&mut self, ticks: usize) -> Vec<Vec3> {
        let mut path = Vec::new();
        for _ in 0..ticks {
            path.extend(self.run(1));
            assert!(self.motor.gait.grounded, "in the air at {}", self.at());
        }
        path
    }

    #[track_caller]
    fn assert_still(&mut self) {
        self.run(30);
        let feet = self.motor.feet;
        for _ in 0..30 {
            self.walk(1);
            let moved = self.motor.feet.distance(feet);
            assert!(moved < 2e-4, "it moves by {moved} at {}", self.at());
        }
    }

    /// How far above its start a jump that is pressed now takes it.
    fn jump(&mut self) -> f32 {
        let start = self.at().y;
        self.intent.jump = true;
        let heights = self.run(40).into_iter().map(|at| at.y - start);
        heights.fold(0.0, f32::max)
    }
}

#[track_caller]
fn assert_near(actual: f32, expected: f32, within: f32) {
    let off = (actual - expected).abs();
    assert!(off <= within, "{actual} is not {expected}");
}

/// Each tick must cover this many metres per second, as seen from above.
#[track_caller]
fn assert_pace(path: &[Vec3], speed: f32, within: f32) {
    for pair in path.windows(2) {
        let pace = (pair[1] - pair[0]).with_y(0.0).length() * 60.0;
        assert!((pace - speed).abs() <= within, "{pace} m/s at {}", pair[0]);
    }
}

#[test]
fn it_crosses_a_tiled_floor_level_and_at_an_even_pace() {
    in_every_yard(|yard| {
        yard.shapes.clear();
        for tile in 0..144 {
            let (x, z) = ((tile % 12) as f32 - 2.0, (tile / 12) as f32 - 2.0);
            yard.block([x, -1.0, z], [x + 1.0, 0.0, z + 1.0]);
        }
        yard.assert_still();
        yard.go(31.0, 5.0);
        let path = yard.walk(110);
        assert_pace(&path[8..], 5.0, 0.01);
        path.iter().for_each(|at| assert_near(at.y, 0.0, 2e-4));
        yard.stop();
        yard.assert_still();
    });
}

#[test]
fn it_stays_level_on_a_huge_floor() {
    in_every_yard(|yard| {
        yard.go(77.0, 5.0);
        let path = yard.walk(600);
        path.iter().for_each(|at| assert_near(at.y, 0.0, 5e-4));
    });
}

#[test]
fn it_slides_along_a_wall_of_panels_and_leaves_it_at_once() {
    for degrees in [3f32, 30.0, 60.0, 85.0] {
        in_every_yard(|yard| {
            for panel in -2..18 {
                let z = panel as f32;
                yard.block([0.41, 0.0, z], [1.0, 3.0, z + 1.0]);
            }
            yard.go(degrees, 5.0);
            let path = yard.walk(120);
            // It may graze the wall by a millimetre, and the next seam gives that back in one tick.
            assert_pace(&path[60..], 5.0 * degrees.to_radians().cos(), 0.07);
            path[10..]
                .iter()
                .for_each(|at| assert_near(at.x, 0.0, 1.5e-3));
            assert_near(yard.jump(), 1.0, 0.01);
            yard.run(30);
            yard.go(-90.0, 5.0);
            assert!(yard.walk(10)[9].x < -0.2);
        });
    }
}

#[test]
fn it_comes_to_rest_in_a_sharp_corner() {
    in_every_yard(|yard| {
        for side in [-1.0, 1.0] {
            let pose = Pose::from_parts(Vec3::Z * 4.0, Rotation::from_rotation_y(side * 0.3));
            yard.cuboid(Vec3::new(0.05, 3.0, 3.0), pose);
        }
        yard.go(4.0, 5.0);
        yard.walk(60);
        yard.assert_still();
        assert!(yard.at().z < 3.0 && yard.motor.velocity.length() < 0.01);
    });
}

#[test]
fn it_walks_up_and_down_a_slope_and_stands_on_it() {
    for degrees in [10f32, 30.0, 45.0] {
        in_every_yard(|yard| {
            yard.ramp(degrees);
            yard.go(20.0, 8.0);
            assert_pace(&yard.walk(70)[12..], 8.0, 0.05);
            assert!(yard.at().y > 5.0 * degrees.to_radians().tan());
            yard.stop();
            yard.assert_still();
            yard.go(190.0, 8.0);
            assert_pace(&yard.walk(90)[12..], 8.0, 0.05);
            assert_near(yard.at().y, 0.0, 1e-3);
        });
    }
}

#[test]
fn a_steep_slope_is_a_wall_that_it_slides_down() {
    for degrees in [48.0, 60.0, 80.0] {
        in_every_yard(|yard| {
            yard.ramp(degrees);
            yard.go(0.0, 5.0);
            yard.walk(40);
            yard.assert_still();
            yard.go(45.0, 5.0);
            let path = yard.walk(60);
            assert_pace(&path[30..], 5.0 * 0.5f32.sqrt(), 0.05);
            path.iter().for_each(|at| assert_near(at.y, 0.0, 2e-3));
            yard.go(0.0, 5.0);
            for _ in 0..200 {
                yard.intent.jump = !yard.intent.jump;
                assert!(yard.run(1)[0].y < 1.05);
            }
            yard.intent.jump = false;
            yard.run(120);
            assert_near(yard.at().y, 0.0, 2e-3);
        });
    }
}

#[test]
fn it_takes_stairs_both_ways_at_any_speed_and_angle() {
    let flights = [(0.18, 0.28), (0.25, 0.25), (0.35, 0.6)];
    let walks = [
        (0f32, 0.5),
        (0.0, 5.0),
        (0.0, 12.0),
        (40.0, 5.0),
        (75.0, 5.0),
    ];
    for ((rise, tread), (degrees, speed)) in flights.into_iter().flat_map(|a| walks.map(|b| (a, b)))
    {
        println!("{rise} by {tread}, at {degrees} degrees and {speed} m/s");
        in_every_yard(|yard| {
            for stair in 0..6 {
                let (y, z) = (rise * stair as f32, 2.0 + tread * stair as f32);
                yard.block([-50.0, y, z], [50.0, y + rise, 20.0]);
            }
            let ticks = (8.0 * 60.0 / (speed * degrees.to_radians().cos())) as usize;
            yard.go(degrees, speed);
            assert_pace(&yard.walk(ticks)[15..], speed, 0.02 * speed + 0.07);
            assert_near(yard.at().y, 6.0 * rise, 1e-3);
            yard.go(degrees + 180.0, speed);
            yard.walk(ticks + 20);
            assert_near(yard.at().y, 0.0, 1e-3);
        });
    }
}

#[test]
fn it_stands_still_on_the_edge_of_a_stair() {
    in_every_yard(|yard| {
        yard.block([-5.0, 0.0, 0.35], [5.0, 0.3, 5.0]);
        yard.put(0.0, 0.5, 0.0);
        yard.assert_still();
        assert!(yard.at().y > 0.05);
    });
}

#[test]
fn a_step_is_climbed_up_to_its_limit_whatever_the_radius() {
    for (radius, speed) in [(0.4, 1.0), (0.4, 15.0), (0.2, 1.0), (0.2, 6.0)] {
        for (height, climbed) in [(0.35, true), (0.38, false)] {
            in_every_yard(|yard| {
                yard.tuning.standing.radius = radius;
                yard.block([-5.0, 0.0, 1.0], [5.0, height, 50.0]);
                yard.go(0.0, speed);
                yard.walk(120);
                assert_near(yard.at().y, if climbed { height } else { 0.0 }, 1e-3);
            });
        }
    }
}

#[test]
fn it_steps_over_a_log_and_a_sill_under_a_lintel() {
    in_every_yard(|yard| {
        let log = SharedShape::capsule_x(5.0, 0.15);
        yard.add(log, Pose::from_translation(Vec3::new(0.0, 0.15, 2.0)));
        yard.block([-5.0, 0.0, 4.0], [5.0, 0.14, 4.2]);
        yard.block([-5.0, 2.0, 4.0], [5.0, 3.0, 4.2]);
        yard.go(0.0, 3.0);
        assert!(yard.walk(120)[119].z > 5.5);
    });
}

#[test]
fn it_follows_rolling_ground() {
    in_every_yard(|yard| {
        let height =
            |index: usize| ((index % 65) as f32 * 0.7).sin() + (index as f32 / 130.0).cos();
        let heights = Array2::new(65, 65, (0..65 * 65).map(height).collect());
        yard.shapes.clear();
        let field = SharedShape::heightfield(heights, Vec3::new(64.0, 0.8, 64.0));
        yard.add(field, Pose::IDENTITY);
        yard.put(0.0, 3.0, 0.0);
        yard.run(60);
        for degrees in [0.0, 90.0, 200.0, 315.0] {
            yard.go(degrees, 8.0);
            assert_pace(&yard.walk(120)[20..], 8.0, 0.05);
            yard.stop();
            yard.assert_still();
        }
    });
}

#[test]
fn it_stands_walks_and_jumps_in_a_steep_gully() {
    in_every_yard(|yard| {
        yard.shapes.clear();
        for side in [-1.0, 1.0] {
            let turn = Rotation::from_rotation_x(-0.2) * Rotation::from_rotation_z(side);
            yard.slab(Vec3::ZERO, turn);
        }
        yard.put(0.3, 2.0, 0.0);
        yard.run(60);
        yard.assert_still();
        yard.go(0.0, 3.0);
        assert!(yard.walk(60)[59].z > 2.0);
        yard.stop();
        assert_near(yard.jump(), 1.0, 0.15);
    });
}

#[test]
fn a_held_jump_is_one_jump_and_a_ceiling_ends_it() {
    in_every_yard(|yard| {
        assert_near(yard.jump(), 1.0, 0.005);
        yard.assert_still();
        yard.block([-5.0, 2.2, -5.0], [5.0, 3.0, 5.0]);
        yard.stop();
        yard.run(1);
        assert_near(yard.jump(), 0.38, 0.005);
        assert!(yard.motor.gait.grounded);
    });
}

#[test]
fn it_may_jump_just_after_a_ledge_and_only_once() {
    for (late, jumps) in [(0, true), (5, true), (6, false)] {
        in_every_yard(|yard| {
            yard.block([-5.0, 0.0, -5.0], [5.0, 9.0, 1.0]);
            yard.put(0.0, 9.0, 0.0);
            yard.go(0.0, 5.0);
            yard.run(2);
            while yard.motor.gait.grounded {
                yard.run(1);
            }
            yard.run(late);
            yard.intent.jump = true;
            yard.run(1);
            let speed = yard.motor.velocity.y;
            assert_eq!(speed > 4.0, jumps);
            for jump in [false, true] {
                yard.intent.jump = jump;
                yard.run(1);
            }
            assert!(yard.motor.velocity.y < speed);
        });
    }
}

#[test]
fn a_jump_just_before_landing_is_kept() {
    for (early, jumps) in [(1, true), (6, true), (7, false)] {
        in_every_yard(|yard| {
            yard.put(0.0, 2.0, 0.0);
            let fall = yard.run(60).iter().position(|at| at.y < 1e-3).unwrap();
            yard.put(0.0, 2.0, 0.0);
            yard.run(fall + 1 - early);
            yard.intent.jump = true;
            assert_eq!(yard.run(early + 10).pop().unwrap().y > 0.3, jumps);
        });
    }
}

#[test]
fn it_crouches_through_a_duct_and_stands_up_after_it() {
    in_every_yard(|yard| {
        yard.block([-5.0, 1.2, 1.0], [5.0, 3.0, 3.0]);
        yard.go(0.0, 5.0);
        assert!(yard.walk(30)[29].z < 0.7);
        yard.intent.crouch = true;
        yard.walk(30);
        yard.intent.crouch = false;
        assert_pace(&yard.walk(30), 2.0, 0.01);
        assert!(yard.motor.gait.crouching);
        yard.walk(40);
        assert!(!yard.motor.gait.crouching);
    });
}

#[test]
fn it_goes_through_nothing_at_great_speed() {
    in_every_yard(|yard| {
        yard.block([-50.0, 0.0, 5.0], [50.0, 90.0, 5.01]);
        yard.put(0.0, 20.0, 0.0);
        yard.motor.velocity = yard.frame.rotation * Vec3::new(0.0, -1e6, 1e6);
        yard.run(60);
        assert_near(yard.at().z, 4.59, 0.002);
        assert_near(yard.at().y, 0.0, 0.002);
    });
}

#[test]
fn a_stagger_outlasts_the_will_to_walk() {
    in_every_yard(|yard| {
        yard.go(0.0, 5.0);
        yard.motor.velocity = yard.frame.rotation * Vec3::Z * -6.0;
        yard.motor.gait.stagger_ticks = 30;
        assert_near(yard.walk(30)[29].z, -1.71, 0.02);
        assert_pace(&yard.walk(20)[10..], 5.0, 0.01);
    });
}

#[test]
fn it_gets_out_of_an_overlap_on_the_near_side() {
    for (start, end) in [
        ([0.0, -0.2, 0.0], [0.0, 0.0, 0.0]),
        ([0.0, -0.9, 0.0], [0.0, 0.0, 0.0]),
        ([0.0, 0.0, 4.8], [0.0, 0.0, 4.59]),
        ([0.0, 0.0, 5.0], [0.0, 0.0, 4.5]),
    ] {
        in_every_yard(|yard| {
            yard.block([-9.0, 0.0, 5.0], [9.0, 9.0, 6.0]);
            yard.block([-9.0, 0.0, 5.45], [9.0, 9.0, 5.5]);
            yard.put(start[0], start[1], start[2]);
            yard.assert_still();
            assert_near(yard.at().y, end[1], 0.002);
            assert_near(yard.at().z, end[2], 0.1);
        });
    }
}

#[test]
fn it_pushes_with_a_limited_force_and_is_knocked_by_what_is_heavier() {
    in_every_yard(|yard| {
        let forward = yard.frame.rotation * Vec3::Z;
        yard.block([-1.0, 0.0, 0.41], [1.0, 1.0, 2.0]);
        yard.shapes[1].2.mass = Some(20.0);
        yard.go(0.0, 5.0);
        let pushes = yard.tick().pushes;
        assert_near(pushes[0].1.dot(forward), 0.5, 0.001);

        yard.stop();
        yard.run(5);
        yard.shapes[1].1.translation -= forward * 0.1;
        yard.shapes[1].2.velocity = forward * -10.0;
        assert!(yard.tick().pushes.is_empty());
        assert_near(yard.at().z, 0.0, 0.002);
        yard.shapes[1].2.mass = Some(720.0);
        assert_near(yard.tick().pushes[0].1.dot(forward), 1.0, 0.001);
        assert!(yard.motor.velocity.dot(forward) < -8.0);
    });
}

#[test]
fn it_never_ends_inside_random_clutter() {
    in_every_yard(|yard| {
        let mut random = fastrand::Rng::with_seed(yard.frame.translation.x as u64);
        let mut vector = || Vec3::from_array([(); 3].map(|()| random.f32() * 2.0 - 1.0));
        for index in 0..60 {
            let place = vector() * Vec3::new(7.0, 1.0, 7.0);
            let (pose, size) = (Pose::new(place, vector() * 2.0), vector().abs() + 0.1);
            match index % 5 {
                0 => yard.add(SharedShape::ball(size.x), pose),
                1 => yard.add(SharedShape::cylinder(size.x, size.y), pose),
                2 => yard.add(SharedShape::cone(size.x, size.y), pose),
                _ => yard.cuboid(size, pose),
            }
        }
        yard.put(0.0, 4.0, 0.0);
        for _ in 0..100 {
            let (choice, home) = (vector(), -yard.at() / 6.0);
            yard.go(
                (choice.x + home.x).atan2(choice.z + home.z).to_degrees(),
                7.0,
            );
            (yard.intent.jump, yard.intent.crouch) = (choice.y > 0.3, choice.y < -0.7);
            for _ in 0..20 {
                let before = yard.at();
                yard.tick();
                let capsule = yard.tuning.capsule(yard.motor.gait.crouching);
                let solids = yard.solids(1.0);
                let overlap = solids.touches(capsule, yard.motor.feet, 0.0).next();
                assert!(overlap.is_none(), "{overlap:?}");
                assert!(yard.at().distance(before) < 0.6, "{before} {}", yard.at());
            }
        }
    });
}
