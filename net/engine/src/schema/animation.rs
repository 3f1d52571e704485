//! Animation players and state machines as lanes.

use fyrox::{
    core::{algebra::Vector2, reflect::prelude::*},
    generic_animation::machine::parameter::{Parameter, ParameterDefinition},
    scene::{
        animation::{AnimationPlayer, absm::AnimationBlendingStateMachine},
        node::Node,
    },
};
use fyrox_naia_core::state::{LaneKind, quantise};

/// Of times in seconds, speeds and weights.
const PRECISION: f32 = 0.001;

fn number(lane: i32) -> f32 {
    quantise::unscalar(lane, PRECISION)
}

fn blend(from: i32, to: i32, fraction: f32) -> f32 {
    number(from) + (number(to) - number(from)) * fraction.min(1.0)
}

/// Lanes, for each animation: time, speed, enabled.
pub(crate) struct AnimationPart {
    animations: usize,
}

impl AnimationPart {
    pub(super) fn of(player: &AnimationPlayer) -> Self {
        Self {
            animations: player.animations().iter().count(),
        }
    }

    pub(super) fn lane_kinds(&self) -> Vec<LaneKind> {
        [LaneKind::Smooth, LaneKind::Discrete, LaneKind::Discrete].repeat(self.animations)
    }

    pub(crate) fn read(&self, node: &Node, lanes: &mut [i32]) -> Option<()> {
        let animations = node.cast::<AnimationPlayer>()?.animations();
        for (animation, lanes) in animations.iter().zip(lanes.chunks_exact_mut(3)) {
            lanes[0] = quantise::scalar(animation.time_position(), PRECISION)?;
            lanes[1] = quantise::scalar(animation.speed(), PRECISION)?;
            lanes[2] = animation.is_enabled().into();
        }
        Some(())
    }

    pub(crate) fn write(&self, node: &mut Node, from: &[i32], to: &[i32], fraction: f32) {
        let Some(player) = node.cast_mut::<AnimationPlayer>() else {
            return;
        };
        let states = from.chunks_exact(3).zip(to.chunks_exact(3));
        for (animation, (from, to)) in player.animations_mut().iter_mut().zip(states) {
            let mut advance = number(to[0]) - number(from[0]);
            // A loop that wrapped, or a restart, must not play backwards in between.
            if advance * number(from[1]) < 0.0 {
                let wrapped = advance + animation.length().copysign(number(from[1]));
                advance = match animation.is_loop() {
                    true => wrapped,
                    false if fraction < 1.0 => 0.0,
                    false => advance / fraction,
                };
            }
            let now = if fraction < 1.0 { from } else { to };
            let time = number(from[0]) + advance * fraction;
            animation
                .set_time_position(time)
                .set_speed(number(now[1]))
                .set_enabled(now[2] != 0);
        }
    }
}

/// Lanes: two for each parameter, then each layer's weight.
pub(crate) struct MachinePart {
    pub(super) parameters: Vec<String>,
    layers: usize,
}

impl MachinePart {
    pub(super) fn of(node: &AnimationBlendingStateMachine) -> Self {
        let mut parameters = Vec::new();
        // Reflection is the container's only way of listing its names.
        node.machine()
            .parameters()
            .get_resolve_path::<Vec<ParameterDefinition>>("parameters", &mut |found| {
                parameters.extend(
                    found
                        .into_iter()
                        .flatten()
                        .map(|parameter| parameter.name.clone()),
                );
            });
        Self {
            parameters,
            layers: node.machine().layers().len(),
        }
    }

    pub(super) fn lane_kinds(&self) -> Vec<LaneKind> {
        vec![LaneKind::Discrete; self.parameters.len() * 2 + self.layers]
    }

    pub(crate) fn read(&self, node: &Node, lanes: &mut [i32]) -> Option<()> {
        let machine = node.cast::<AnimationBlendingStateMachine>()?.machine();
        let scalar = |value| quantise::scalar(value, PRECISION);
        let (parameters, layers) = lanes.split_at_mut(self.parameters.len() * 2);
        for (name, lanes) in self.parameters.iter().zip(parameters.chunks_exact_mut(2)) {
            lanes.copy_from_slice(&match *machine.parameters().get(name)? {
                Parameter::Weight(weight) => [scalar(weight)?, 0],
                Parameter::Rule(rule) => [rule.into(), 0],
                Parameter::Index(index) => [index.cast_signed(), 0],
                Parameter::SamplingPoint(point) => [scalar(point.x)?, scalar(point.y)?],
            });
        }
        for (layer, lane) in machine.layers().iter().zip(layers) {
            *lane = scalar(layer.weight())?;
        }
        Some(())
    }

    pub(crate) fn write(&self, node: &mut Node, from: &[i32], to: &[i32], fraction: f32) {
        let Some(node) = node.cast_mut::<AnimationBlendingStateMachine>() else {
            return;
        };
        let machine = node.machine_mut();
        let now = if fraction < 1.0 { from } else { to };
        let blended = |lane: usize| blend(from[lane], to[lane], fraction);
        for (name, lane) in self.parameters.iter().zip((0..).step_by(2)) {
            match machine.parameters_mut().get_mut(name) {
                Some(Parameter::Weight(weight)) => *weight = blended(lane),
                Some(Parameter::Rule(rule)) => *rule = now[lane] != 0,
                Some(Parameter::Index(index)) => *index = now[lane].cast_unsigned(),
                Some(Parameter::SamplingPoint(point)) => {
                    *point = Vector2::new(blended(lane), blended(lane + 1))
                }
                None => {}
            }
        }
        for (layer, lane) in machine
            .layers_mut()
            .iter_mut()
            .zip(self.parameters.len() * 2..now.len())
        {
            layer.set_weight(blended(lane));
        }
    }
}
