//! The motions of StinkySteak's unity-netcode-benchmark, written from their descriptions.

use fastrand::Rng;
use std::f32::consts::TAU;

pub(crate) type Vector = [f32; 3];

/// Seconds in a step.
pub(crate) const STEP: f32 = 1.0 / 60.0;
const IDENTITY: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

#[derive(Clone, Copy)]
pub(crate) struct Pose {
    /// In metres.
    pub(crate) position: Vector,
    pub(crate) rotation: [f32; 4],
}

/// Each call is one step, and gives every object's pose.
pub(crate) type Motion = Box<dyn FnMut() -> Vec<Pose>>;

fn length(vector: Vector) -> f32 {
    vector.iter().map(|axis| axis * axis).sum::<f32>().sqrt()
}

fn scaled(vector: Vector, factor: f32) -> Vector {
    vector.map(|axis| axis * factor)
}

fn sum(a: Vector, b: Vector) -> Vector {
    [a[0] + b[0], a[1] + b[1], a[2] + b[2]]
}

fn in_cube(random: &mut Rng, half_side: f32) -> Vector {
    [(); 3].map(|()| (random.f32() * 2.0 - 1.0) * half_side)
}

fn direction(random: &mut Rng) -> Vector {
    let (height, angle) = (random.f32() * 2.0 - 1.0, random.f32() * TAU);
    let radius = (1.0 - height * height).sqrt();
    [radius * angle.cos(), height, radius * angle.sin()]
}

/// Sines of 0.5 to 1 rad/s, each with its own phase, along `amplitude`.
fn sines(count: usize, amplitude: impl Fn(&mut Rng) -> Vector) -> Motion {
    let random = &mut Rng::with_seed(1);
    let waves: Vec<_> = (0..count)
        .map(|_| {
            (
                in_cube(random, 5.0),
                amplitude(random),
                0.5 + random.f32() / 2.0,
                random.f32() * TAU,
            )
        })
        .collect();
    let mut steps = 0;
    Box::new(move || {
        steps += 1;
        let pose = |&(centre, amplitude, speed, phase): &(Vector, Vector, f32, f32)| Pose {
            position: sum(
                centre,
                scaled(amplitude, (steps as f32 * STEP * speed + phase).sin()),
            ),
            rotation: IDENTITY,
        };
        waves.iter().map(pose).collect()
    })
}

pub(crate) fn sine_on_y(count: usize) -> Motion {
    sines(count, |random| [0.0, 0.5 + random.f32() / 2.0, 0.0])
}

pub(crate) fn sine_on_all_axes(count: usize) -> Motion {
    sines(count, |random| scaled(direction(random), 50.0))
}

/// Steering in three dimensions at up to 3 m/s, facing the velocity. Three times a second on
/// average an object picks a new heading up to 45 degrees off, and beyond 5 m it heads for home.
pub(crate) fn wander(count: usize) -> Motion {
    const TOP_SPEED: f32 = 3.0;
    let mut random = Rng::with_seed(2);
    let start = |_| {
        let velocity = direction(&mut random);
        (in_cube(&mut random, 2.5), velocity, velocity)
    };
    let mut objects: Vec<(Vector, Vector, Vector)> = (0..count).map(start).collect();
    Box::new(move || {
        let step = |(position, velocity, heading): &mut (Vector, Vector, Vector)| {
            if length(*position) > 5.0 {
                *heading = scaled(*position, -1.0);
            } else if random.f32() < 0.05 {
                *heading = sum(
                    scaled(*velocity, 1.0 / length(*velocity)),
                    scaled(direction(&mut random), 0.707),
                );
            }
            let desired = scaled(*heading, TOP_SPEED / length(*heading));
            *velocity = sum(scaled(*velocity, 14.0 / 15.0), scaled(desired, 1.0 / 15.0));
            *position = sum(*position, scaled(*velocity, STEP));
            Pose {
                position: *position,
                rotation: facing(*velocity),
            }
        };
        objects.iter_mut().map(step).collect()
    })
}

fn facing([x, y, z]: Vector) -> [f32; 4] {
    let (yaw_sin, yaw_cos) = (x.atan2(z) / 2.0).sin_cos();
    let (pitch_sin, pitch_cos) = ((-y).atan2(x.hypot(z)) / 2.0).sin_cos();
    [
        yaw_cos * pitch_sin,
        yaw_sin * pitch_cos,
        -yaw_sin * pitch_sin,
        yaw_cos * pitch_cos,
    ]
}

/// A new place in a 100 m cube and a new rotation on every step.
pub(crate) fn unpredictable(count: usize) -> Motion {
    let mut random = Rng::with_seed(3);
    Box::new(move || {
        let pose = |_| {
            let (sin, cos) = (random.f32() * TAU).sin_cos();
            let [x, y, z] = scaled(direction(&mut random), sin);
            Pose {
                position: in_cube(&mut random, 50.0),
                rotation: [x, y, z, cos],
            }
        };
        (0..count).map(pose).collect()
    })
}

pub(crate) fn at_rest(count: usize) -> Motion {
    let poses = unpredictable(count)();
    Box::new(move || poses.clone())
}
