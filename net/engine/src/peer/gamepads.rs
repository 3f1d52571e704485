//! Where every gamepad's sticks and buttons are, and their dead zones.

use crate::api::Pad;

/// The part of its travel in which a stick or trigger counts as at rest. Worn sticks drift by about 0.15.
const DEAD_ZONE: f32 = 0.2;

/// Each stick's directions, clockwise.
const STICKS: [[Pad; 4]; 2] = [
    [
        Pad::LeftStickUp,
        Pad::LeftStickRight,
        Pad::LeftStickDown,
        Pad::LeftStickLeft,
    ],
    [
        Pad::RightStickUp,
        Pad::RightStickRight,
        Pad::RightStickDown,
        Pad::RightStickLeft,
    ],
];

#[derive(Clone, Copy)]
struct Reading {
    pad: usize,
    part: Pad,
    travel: f32,
}

/// Only the parts that are away from rest.
#[derive(Default)]
pub(super) struct Gamepads {
    readings: Vec<Reading>,
}

impl Gamepads {
    pub(super) fn set(&mut self, pad: usize, part: Pad, travel: f32) {
        let opposite = turned(part, 2);
        self.readings
            .retain(|old| old.pad != pad || (old.part != part && Some(old.part) != opposite));
        // NaN fails this too.
        if travel > 0.0 {
            let travel = travel.min(1.0);
            self.readings.push(Reading { pad, part, travel });
        }
    }

    pub(super) fn unplug(&mut self, pad: usize) {
        self.readings.retain(|reading| reading.pad != pad);
    }

    /// Each part that is past its dead zone on any pad, and how far, from 0 to 1.
    pub(super) fn strengths(&self) -> Vec<(Pad, f32)> {
        let mut strengths: Vec<(Pad, f32)> = Vec::new();
        for reading in &self.readings {
            let strength = self.strength(reading);
            if let Some((_, known)) = strengths.iter_mut().find(|(part, _)| *part == reading.part) {
                *known = known.max(strength);
            } else if strength > 0.0 {
                strengths.push((reading.part, strength));
            }
        }
        strengths
    }

    /// A stick's dead zone is round: one for each axis would pull every direction towards an axis.
    fn strength(&self, reading: &Reading) -> f32 {
        let sides = [turned(reading.part, 1), turned(reading.part, 3)];
        let across = self
            .readings
            .iter()
            .find(|other| other.pad == reading.pad && sides.contains(&Some(other.part)));
        let length = reading.travel.hypot(across.map_or(0.0, |it| it.travel));
        let live = ((length - DEAD_ZONE) / (1.0 - DEAD_ZONE)).clamp(0.0, 1.0);
        live * reading.travel / length
    }
}

/// The direction of the same stick that is some quarter turns on; `None` for a button.
fn turned(part: Pad, quarters: usize) -> Option<Pad> {
    STICKS.iter().find_map(|stick| {
        let at = stick.iter().position(|direction| *direction == part)?;
        Some(stick[(at + quarters) % 4])
    })
}
