//! The game's congestion control, for iroh's QUIC.

use crate::quic::congestion::{FIRST_WINDOW, GameCongestion, Window};
use iroh::endpoint::{Controller, ControllerFactory, RttEstimator};
use std::{any::Any, sync::Arc, time::Instant};

impl ControllerFactory for GameCongestion {
    fn build(self: Arc<Self>, now: Instant, _mtu: u16) -> Box<dyn Controller> {
        Box::new(Window::new(now))
    }
}

impl Controller for Window {
    fn on_ack(
        &mut self,
        now: Instant,
        _: Instant,
        bytes: u64,
        _: u64,
        _: bool,
        rtt: &RttEstimator,
    ) {
        self.acknowledge(bytes, now, rtt.get(), rtt.min());
    }

    fn on_congestion_event(&mut self, _: Instant, _: Instant, _: bool, _: bool, lost: u64, _: u64) {
        self.lose(lost);
    }

    fn on_mtu_update(&mut self, _: u16) {}

    fn window(&self) -> u64 {
        self.bytes()
    }

    fn clone_box(&self) -> Box<dyn Controller> {
        Box::new(self.clone())
    }

    fn initial_window(&self) -> u64 {
        FIRST_WINDOW
    }

    fn into_any(self: Box<Self>) -> Box<dyn Any> {
        self
    }
}
