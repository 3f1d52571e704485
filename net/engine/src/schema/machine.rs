//! An animation state machine as lanes.

use super::animation::{PRECISION, number};
use fyrox::{
    core::{pool::Handle, reflect::prelude::*},
    scene::{
        animation::{AnimationContainer, absm::prelude::*},
        node::Node,
    },
};
use fyrox_naia_core::state::{LaneKind, quantise};
use std::mem;

const PARAMETER_LANES: usize = 2;
const LAYER_LANES: usize = 4;
const WEIGHT: usize = 0;
/// The state that the layer is in or is moving to, as its pool index plus one. Zero is none.
const STATE: usize = 1;
/// Likewise.
const TRANSITION: usize = 2;
/// Of the transition, from 0 to 1.
const PROGRESS: usize = 3;

/// Lanes: two for each parameter, then each layer's weight, state, transition and progress.
pub(crate) struct MachinePart {
    pub(super) parameters: Vec<String>,
    /// For each lane, whether it is a weight or a coordinate.
    continuous: Vec<bool>,
}

fn lane_of<T>(handle: Handle<T>) -> i32 {
    if handle.is_some() {
        handle.index().cast_signed() + 1
    } else {
        0
    }
}

fn index_in(lane: i32) -> u32 {
    lane.cast_unsigned().wrapping_sub(1)
}

/// The state that a layer is in or is moving to.
fn destination(layer: &MachineLayer) -> Handle<State> {
    let transition = layer.transitions().try_borrow(layer.active_transition());
    transition.map_or(layer.active_state(), Transition::dest)
}

impl MachinePart {
    pub(super) fn of(node: &AnimationBlendingStateMachine) -> Self {
        let (mut parameters, mut continuous) = (Vec::new(), Vec::new());
        // Reflection is the container's only way of listing its names.
        let container = node.machine().parameters();
        container.get_resolve_path::<Vec<ParameterDefinition>>("parameters", &mut |found| {
            for parameter in found.into_iter().flatten() {
                parameters.push(parameter.name.clone());
                let stepwise = matches!(parameter.value, Parameter::Rule(_) | Parameter::Index(_));
                continuous.extend([!stepwise; PARAMETER_LANES]);
            }
        });
        for _ in node.machine().layers() {
            continuous.extend((0..LAYER_LANES).map(|lane| lane == WEIGHT));
        }
        Self {
            parameters,
            continuous,
        }
    }

    pub(super) fn lane_kinds(&self) -> Vec<LaneKind> {
        vec![LaneKind::Discrete; self.continuous.len()]
    }

    fn first_layer_lane(&self) -> usize {
        self.parameters.len() * PARAMETER_LANES
    }

    /// Whether a lane only says how a layer is getting to its state.
    pub(crate) fn is_transition_lane(&self, lane: usize) -> bool {
        lane.checked_sub(self.first_layer_lane())
            .is_some_and(|lane| matches!(lane % LAYER_LANES, TRANSITION | PROGRESS))
    }

    pub(crate) fn read(&self, node: &Node, lanes: &mut [i32]) -> Option<()> {
        let machine = node.cast::<AnimationBlendingStateMachine>()?.machine();
        let scalar = |value| quantise::scalar(value, PRECISION);
        let (parameters, layers) = lanes.split_at_mut(self.first_layer_lane());
        let parameters = parameters.chunks_exact_mut(PARAMETER_LANES);
        for (name, lanes) in self.parameters.iter().zip(parameters) {
            lanes.copy_from_slice(&match *machine.parameters().get(name)? {
                Parameter::Weight(weight) => [scalar(weight)?, 0],
                Parameter::Rule(rule) => [rule.into(), 0],
                Parameter::Index(index) => [index.cast_signed(), 0],
                Parameter::SamplingPoint(point) => [scalar(point.x)?, scalar(point.y)?],
            });
        }
        let layers = layers.chunks_exact_mut(LAYER_LANES);
        for (layer, lanes) in machine.layers().iter().zip(layers) {
            let transition = layer.transitions().try_borrow(layer.active_transition());
            lanes[WEIGHT] = scalar(layer.weight())?;
            lanes[STATE] = lane_of(destination(layer));
            lanes[TRANSITION] = lane_of(layer.active_transition());
            lanes[PROGRESS] = scalar(transition.map_or(0.0, Transition::blend_factor))?;
        }
        Some(())
    }

    /// The lanes at a moment between two states.
    pub(crate) fn blend(&self, from: &[i32], to: &[i32], fraction: f32) -> Vec<Option<i32>> {
        let mut blended = Vec::with_capacity(to.len());
        for ((&from, &to), &continuous) in from.iter().zip(to).zip(&self.continuous) {
            blended.push(Some(if fraction >= 1.0 {
                to
            } else if continuous {
                let change = (f64::from(to) - f64::from(from)) * f64::from(fraction);
                (f64::from(from) + change).round() as i32
            } else {
                from
            }));
        }
        blended
    }

    /// Writes the lanes that are given. A layer that changes state reports it in its events.
    pub(crate) fn edit(&self, node: &mut Node, edits: &[Option<i32>]) {
        let Some(node) = node.cast_mut::<AnimationBlendingStateMachine>() else {
            return;
        };
        let machine = node.machine_mut();
        let (parameters, layers) = edits.split_at(self.first_layer_lane());
        let parameters = parameters.chunks_exact(PARAMETER_LANES);
        for (name, edits) in self.parameters.iter().zip(parameters) {
            match (machine.parameters_mut().get_mut(name), edits[0]) {
                (Some(Parameter::Weight(weight)), Some(lane)) => *weight = number(lane),
                (Some(Parameter::Rule(rule)), Some(lane)) => *rule = lane != 0,
                (Some(Parameter::Index(index)), Some(lane)) => *index = lane.cast_unsigned(),
                (Some(Parameter::SamplingPoint(point)), x) => {
                    point.x = x.map_or(point.x, number);
                    point.y = edits[1].map_or(point.y, number);
                }
                _ => {}
            }
        }
        let count = machine.layers().len();
        for (layer, edits) in layers.chunks_exact(LAYER_LANES).take(count).enumerate() {
            if let Some(weight) = edits[WEIGHT] {
                machine.layers_mut()[layer].set_weight(number(weight));
            }
            if let Some(state) = edits[STATE] {
                let transition = edits[TRANSITION].unwrap_or(0);
                let progress = edits[PROGRESS].map_or(0.0, number);
                Steering { machine, layer }.go_to(state, transition, progress);
            }
        }
    }
}

/// Replaces every transition's condition with one that is never met, and returns the real ones.
pub(crate) fn take_conditions(machine: &mut Machine) -> Vec<LogicNode> {
    let mut conditions = Vec::new();
    for layer in machine.layers_mut() {
        for transition in layer.transitions_mut().iter_mut() {
            conditions.push(transition.condition().clone());
            transition.set_condition(LogicNode::default());
        }
    }
    conditions
}

pub(crate) fn restore_conditions(machine: &mut Machine, conditions: Vec<LogicNode>) {
    let layers = machine.layers_mut().iter_mut();
    let transitions = layers.flat_map(|layer| layer.transitions_mut().iter_mut());
    for (transition, condition) in transitions.zip(conditions) {
        transition.set_condition(condition);
    }
}

/// Moves one layer to a state. Fyrox has no setter for that, so the layer is made to take
/// transitions, in updates of no time and with no clips for its states' actions to change.
struct Steering<'a> {
    machine: &'a mut Machine,
    layer: usize,
}

impl Steering<'_> {
    fn layer(&mut self) -> &mut MachineLayer {
        &mut self.machine.layers_mut()[self.layer]
    }

    fn go_to(&mut self, state: i32, transition: i32, progress: f32) {
        let layer = self.layer();
        let state = layer.states().handle_from_index(index_in(state));
        if !layer.states().is_valid_handle(state) {
            return;
        }
        let transition = layer.transitions().handle_from_index(index_in(transition));
        let way = layer.transitions().try_borrow(transition).ok();
        let source = way
            .filter(|way| way.dest() == state)
            .map(Transition::source);
        if destination(layer) == state && source.is_some() {
            // It runs on by itself.
            return;
        }
        self.finish_transition();
        self.jump_to(source.unwrap_or(state));
        if source.is_some() {
            self.take(transition);
            self.set_progress(progress);
        }
    }

    fn finish_transition(&mut self) {
        if self.layer().active_transition().is_some() {
            self.set_progress(1.0);
            self.take(Handle::NONE);
        }
    }

    fn set_progress(&mut self, progress: f32) {
        let active = self.layer().active_transition();
        let Ok(transition) = self.layer().transitions_mut().try_borrow_mut(active) else {
            return;
        };
        let progress = progress.clamp(0.0, 1.0);
        let seconds = transition.transition_time() * progress;
        for (field, value) in [("elapsed_time", seconds), ("blend_factor", progress)] {
            transition.set_field(field, Box::new(value), &mut |result| {
                debug_assert!(result.is_ok(), "Fyrox no longer has the field `{field}`")
            });
        }
    }

    /// Takes an instant transition, in the place of a real one so that the events' handles are valid.
    fn jump_to(&mut self, state: Handle<State>) {
        let layer = self.layer();
        let from = layer.active_state();
        if from == state {
            return;
        }
        let fit = |way: &Transition| (way.dest() == state, way.source() == from);
        let best = layer
            .transitions()
            .pair_iter()
            .max_by_key(|(_, way)| fit(way));
        let Some((slot, _)) = best.filter(|_| from.is_some()) else {
            return layer.set_entry_state(state);
        };
        let instant = Transition::new("", from, state, 0.0, "");
        let real = mem::replace(layer.transition_mut(slot), instant);
        self.take(slot);
        *self.layer().transition_mut(slot) = real;
    }

    /// Updates the machine so that it starts this transition and no other.
    fn take(&mut self, transition: Handle<Transition>) {
        let conditions = take_conditions(self.machine);
        if let Ok(transition) = self.layer().transitions_mut().try_borrow_mut(transition) {
            let lhs = Box::new(LogicNode::default());
            transition.set_condition(LogicNode::Not(NotNode { lhs }));
        }
        self.machine
            .evaluate_pose(&mut AnimationContainer::new(), 0.0);
        restore_conditions(self.machine, conditions);
    }
}
