//! Quantised values stay within their precision.

use fyrox_naia_core::state::quantise::*;

fn degrees_between(a: [f32; 4], b: [f32; 4]) -> f64 {
    let dot = |a: [f32; 4], b: [f32; 4]| {
        (0..4)
            .map(|part| f64::from(a[part]) * f64::from(b[part]))
            .sum::<f64>()
    };
    2.0 * (dot(a, b).abs() / (dot(a, a) * dot(b, b)).sqrt())
        .min(1.0)
        .acos()
        .to_degrees()
}

#[test]
fn scalars_round_to_the_nearest_step() {
    assert_eq!(
        [1.2344, 1.2346, -1.2346, 0.0].map(|value| scalar(value, 0.001)),
        [1234, 1235, -1235, 0].map(Some)
    );
    assert_eq!(unscalar(-5, 0.25), -1.25);
}

#[test]
fn what_cannot_be_sent_is_none() {
    for (value, precision) in [
        (f32::NAN, 1.0),
        (f32::INFINITY, 1.0),
        (3e6, 0.001),
        (1.0, 0.0),
        (0.0, 0.0),
    ] {
        assert_eq!(scalar(value, precision), None);
    }
    for quaternion in [
        [0.0; 4],
        [f32::NAN, 0.0, 0.0, 1.0],
        [f32::INFINITY, 0.0, 0.0, 1.0],
    ] {
        assert_eq!(rotation(quaternion, 0.2, [0; 4]), None);
    }
    assert_eq!(unrotation([0; 4], 0.2), [0.0, 0.0, 0.0, 1.0]);
}

#[test]
fn rotations_stay_within_their_error_and_keep_their_sign() {
    let mut random = fastrand::Rng::with_seed(1);
    for error in [0.01, 0.2, 5.0] {
        for _ in 0..20_000 {
            let quaternion = [(); 4].map(|()| random.f32() - 0.5);
            let lanes = rotation(quaternion, error, [0; 4]).unwrap();
            assert!(degrees_between(quaternion, unrotation(lanes, error)) <= error.into());
            assert_eq!(
                rotation(quaternion.map(|part| -part), error, lanes),
                Some(lanes)
            );
        }
    }
}
