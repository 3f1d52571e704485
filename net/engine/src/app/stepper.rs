//! When a [`Network`] is stepped and drawn, on the system's clock.

use crate::{
    api::Role,
    peer::{Network, Surroundings},
};
use fyrox::plugin::PluginContext;
use std::{cell::Cell, time::Duration};
use web_time::Instant;

/// The period of Fyrox's own updates.
pub(super) const UPDATE_PERIOD: Duration = Duration::from_nanos(1_000_000_000 / 60);
/// A window that has drawn nothing for this long is hidden, so updates stand in for frames.
const UNDRAWN: Duration = Duration::from_millis(250);

/// A dedicated server rests this long after a step, unless a tick is due. Fyrox asks for several
/// steps in each update, and each costs naia some work for every client.
const SERVER_REST: Duration = Duration::from_millis(8);
/// With more players than this it steps only for its ticks, at the cost of less exact pings.
const MANY_PLAYERS: usize = 64;

pub(super) struct Stepper {
    origin: Instant,
    /// When the last step ended.
    stepped: Cell<Duration>,
    last_drawn: Cell<Option<Instant>>,
}

impl Stepper {
    pub(super) fn new() -> Self {
        Self {
            origin: Instant::now(),
            stepped: Cell::default(),
            last_drawn: Cell::default(),
        }
    }

    /// The network's clock.
    fn now(&self) -> Duration {
        self.origin.elapsed()
    }

    pub(super) fn step(&self, network: &mut Network, context: &mut PluginContext) {
        let now = self.now();
        let resting = network.role() == Some(Role::Server)
            && (now < self.stepped.get() + SERVER_REST
                || network.players().nth(MANY_PLAYERS).is_some())
            && !network.until_next_tick(now).is_zero();
        if !resting {
            network.step_by_clock(&mut surroundings(context), || self.now());
            self.stepped.set(self.now());
        }
    }

    /// For one of Fyrox's updates.
    pub(super) fn update(&self, network: &mut Network, context: &mut PluginContext) {
        self.step(network, context);
        if self
            .last_drawn
            .get()
            .is_none_or(|drawn| drawn.elapsed() > UNDRAWN)
        {
            network.frame(&mut surroundings(context), self.now());
        }
    }

    /// For a frame that is about to be drawn.
    pub(super) fn draw(&self, network: &mut Network, context: &mut PluginContext) {
        self.step(network, context);
        network.frame(&mut surroundings(context), self.now());
        self.last_drawn.set(Some(Instant::now()));
    }

    /// The time to the next tick, or to Fyrox's next update if that is sooner.
    pub(super) fn until_next_step(&self, network: &Network) -> Duration {
        network.until_next_tick(self.now()).min(UPDATE_PERIOD)
    }
}

pub(super) fn surroundings<'a>(context: &'a mut PluginContext) -> Surroundings<'a> {
    Surroundings::new(context.scenes, context.user_interfaces)
}
