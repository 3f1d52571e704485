//! One axis of an input.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::ops::Deref;

/// To each side of zero. All of them fit MessagePack's one-byte integers, and halves, thirds, quarters
/// and tenths are exact.
const STEPS: f32 = 60.0;

/// A number from -1 to 1 for an input. It takes one byte, and is in range whatever a client sends.
///
/// ```
/// use fyrox_naia::Axis;
///
/// assert_eq!(*Axis::from(0.25), 0.25);
/// assert_eq!(*Axis::from(-7.0), -1.0);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Axis(f32);

/// Clamps, and rounds to a sixtieth. NaN becomes zero.
impl From<f32> for Axis {
    fn from(value: f32) -> Self {
        if value.is_nan() {
            return Self(0.0);
        }
        Self((value.clamp(-1.0, 1.0) * STEPS).round() / STEPS)
    }
}

impl Deref for Axis {
    type Target = f32;

    fn deref(&self) -> &f32 {
        &self.0
    }
}

impl Serialize for Axis {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u8(((self.0 + 1.0) * STEPS).round() as u8)
    }
}

impl<'de> Deserialize<'de> for Axis {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self::from(
            f32::from(u8::deserialize(deserializer)?) / STEPS - 1.0,
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use fyrox_naia_core::{Limits, pack};

    #[test]
    fn it_takes_a_byte_and_arrives_as_it_was() {
        for step in -300..=300 {
            let axis = Axis::from(step as f32 / 200.0);
            let bytes = pack::encode(&axis).unwrap();
            assert_eq!(bytes.len(), 1);
            assert_eq!(
                pack::decode::<Axis>(&bytes, &Limits::default()).unwrap(),
                axis
            );
        }
    }

    #[test]
    fn a_value_out_of_range_is_clamped_when_decoded() {
        let bytes = pack::encode(&255u8).unwrap();
        assert_eq!(
            *pack::decode::<Axis>(&bytes, &Limits::default()).unwrap(),
            1.0
        );
        assert_eq!(*Axis::from(f32::NAN), 0.0);
    }
}
