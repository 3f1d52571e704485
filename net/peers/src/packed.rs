//! A pose as the other libraries are given it: already quantised, and as small as it will go.

use crate::harness::motion::Pose;
use std::f32::consts::FRAC_1_SQRT_2;

pub(crate) type Packed = [u8; 11];

/// Millimetres in 19, 18 and 19 bits, and a quaternion's three smallest parts in 32.
pub(crate) fn pack(pose: &Pose) -> Packed {
    let mut bits = 0u128;
    let mut put =
        |value: i32, width: u32| bits = bits << width | (value as u128 & ((1 << width) - 1));
    for (axis, width) in pose.position.into_iter().zip([19, 18, 19]) {
        put((axis * 1000.0).round() as i32, width);
    }
    let parts = pose.rotation;
    let largest = (0..4)
        .max_by(|&a, &b| parts[a].abs().total_cmp(&parts[b].abs()))
        .unwrap();
    put(largest as i32, 2);
    for part in (0..4).filter(|&part| part != largest) {
        put(
            (parts[part] * parts[largest].signum() / FRAC_1_SQRT_2 * 511.0).round() as i32,
            10,
        );
    }
    *bits.to_le_bytes().first_chunk().unwrap()
}

/// Panics unless each client has these poses, in any order, going by their count and sum.
pub(crate) fn check<C: IntoIterator<Item = Packed>>(
    clients: impl Iterator<Item = C>,
    poses: &[Pose],
) {
    let digest = |(count, sum): (usize, u128), packed: Packed| {
        let number = packed
            .into_iter()
            .fold(0, |number, byte| number << 8 | u128::from(byte));
        (count + 1, sum + number)
    };
    let expected = poses.iter().map(pack).fold((0, 0), digest);
    for received in clients {
        assert_eq!(
            received.into_iter().fold((0, 0), digest),
            expected,
            "a peer's client is out of date"
        );
    }
}
