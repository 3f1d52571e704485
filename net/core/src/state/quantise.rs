//! Between floats and the integers that lanes hold.

/// `value` in whole steps of `precision`. `None` if it is not a number or needs over 32 bits.
#[inline]
pub fn scalar(value: f32, precision: f32) -> Option<i32> {
    let steps = f64::from(value) * steps_per_unit(precision);
    (steps.abs() <= f64::from(i32::MAX)).then(|| nearest(steps))
}

/// The value that [`scalar`] was given, to within half of `precision`.
#[inline]
pub fn unscalar(steps: i32, precision: f32) -> f32 {
    (f64::from(steps) / steps_per_unit(precision)) as f32
}

/// Whole where it can be: 0.001 has no exact binary form, and 100 must not arrive as 100.00001.
#[inline]
pub fn steps_per_unit(precision: f32) -> f64 {
    let exact = f64::from(precision).recip();
    let whole = (exact + 0.5) as u64 as f64;
    if (whole - exact).abs() < exact * 1e-6 {
        whole
    } else {
        exact
    }
}

/// A quaternion (x, y, z, w) of any length as four lanes. Of its two signs, the one nearer to
/// `previous` is taken, so that lanes change smoothly. `None` if it is zero or not finite.
#[inline]
pub fn rotation(
    quaternion: [f32; 4],
    max_error_degrees: f32,
    previous: [i32; 4],
) -> Option<[i32; 4]> {
    let parts = quaternion.map(f64::from);
    let length = dot(parts, parts).sqrt();
    if !length.is_normal() {
        return None;
    }
    // Rounding four parts moves a unit quaternion by at most one step, which turns it by two.
    let degrees = f64::from(max_error_degrees).max(1e-4); // `max` also replaces NaN.
    let step = degrees.min(20.0).to_radians() / 2.01;
    let sign = if dot(parts, previous.map(f64::from)) < 0.0 {
        -1.0
    } else {
        1.0
    };
    let scale = sign / (length * step);
    Some(parts.map(|part| nearest(part * scale)))
}

/// The unit quaternion that [`rotation`] was given, at whichever precision. Zeros give the identity.
#[inline]
pub fn unrotation(lanes: [i32; 4], _max_error_degrees: f32) -> [f32; 4] {
    if lanes == [0; 4] {
        return [0.0, 0.0, 0.0, 1.0];
    }
    let parts = lanes.map(f64::from);
    let length = dot(parts, parts).sqrt();
    parts.map(|part| (part / length) as f32)
}

#[inline]
fn dot(a: [f64; 4], b: [f64; 4]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]
}

/// `f64::round` is a library call on plain x86-64, and this runs for every lane on every tick.
#[inline]
fn nearest(value: f64) -> i32 {
    (value + 0.5f64.copysign(value)) as i32
}
