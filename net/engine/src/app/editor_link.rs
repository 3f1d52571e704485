//! An instance that the editor has started: it reports on its match, and takes orders.

use super::output;
use crate::{
    api::live::{self, Order},
    peer::{Glimpses, Network},
};
use fyrox::scene::SceneContainer;
use std::time::Duration;
use web_time::Instant;

const PERIOD: Duration = Duration::from_millis(100);

pub(super) struct EditorLink {
    glimpses: Glimpses,
    began: Instant,
    due: Duration,
}

impl EditorLink {
    pub(super) fn new() -> Self {
        Self {
            glimpses: Glimpses::default(),
            began: Instant::now(),
            due: Duration::ZERO,
        }
    }

    pub(super) fn report(&mut self, network: &Network, scenes: &SceneContainer) {
        let now = self.began.elapsed();
        if now >= self.due {
            self.due = now + PERIOD;
            output::print(&live::write(&self.glimpses.take(network, scenes, now)));
        }
    }

    /// Returns whether the line is an order.
    pub(super) fn obey(line: &str, network: &mut Network) -> bool {
        match live::read(line) {
            Some(Order::Reload(files)) => network.reload(files),
            Some(Order::Conditions {
                latency_ms,
                jitter_ms,
                loss_percent,
            }) => {
                let conditions = (network.settings.conditions)
                    .with_latency_ms(latency_ms.into())
                    .with_jitter_ms(jitter_ms.into())
                    .with_loss_percent(loss_percent as f32);
                network.set_conditions(conditions);
            }
            None => return false,
        }
        true
    }
}
