//! The timing of the loop, with a window or without.
//!
//! Only Fyrox's executor can enable plugins, so its loop is steered from inside: by sleeping in its
//! callbacks, and by hiding the window from it for the frames that should not be drawn.

use super::{frame_skipper::FrameSkipper, plugin::NetworkPlugin, stepper::UPDATE_PERIOD};
use fyrox::{
    engine::{GraphicsContext, InitializedGraphicsContext},
    event::{Event, WindowEvent},
    plugin::PluginContext,
};
use std::{thread, time::Duration};
use web_time::Instant;

const UNFOCUSED_FRAME: Duration = Duration::from_nanos(1_000_000_000 / 30);
/// Asking the window system is a round trip, so it is not done for each frame.
const POLL_PERIOD: Duration = Duration::from_millis(500);

/// Keeps ticks evenly spaced, and frames no faster than is useful.
pub(super) struct FrameLimiter {
    skipper: FrameSkipper,
    frame_cap: Option<Duration>,
    screen_period: Duration,
    occluded: bool,
    minimised: bool,
    polled: Option<Instant>,
    frame_began: Option<Instant>,
    update_due: Instant,
}

impl FrameLimiter {
    pub(super) fn new(fps: Option<u32>) -> Self {
        Self {
            skipper: FrameSkipper::default(),
            frame_cap: fps.map(|fps| Duration::from_secs(1) / fps),
            screen_period: UPDATE_PERIOD,
            occluded: false,
            minimised: false,
            polled: None,
            frame_began: None,
            update_due: Instant::now(),
        }
    }

    /// With no window: sleeps to each tick of this update. Fyrox's own sleep would space them 11 or
    /// 22 ms apart; it shrinks to nothing when the update takes the whole period.
    pub(super) fn run_update(&mut self, plugin: &NetworkPlugin, context: &mut PluginContext) {
        self.update_due = (self.update_due + UPDATE_PERIOD).max(Instant::now());
        loop {
            thread::sleep(plugin.until_next_step());
            plugin.step(context);
            if Instant::now() + plugin.until_next_step() > self.update_due + UPDATE_PERIOD / 2 {
                break;
            }
        }
        // Just under one update of lag: Fyrox then runs exactly one on its next turn.
        *context.lag = context.dt.next_down();
    }

    pub(super) fn handle(
        &mut self,
        event: &Event<()>,
        plugin: &NetworkPlugin,
        context: &mut PluginContext,
    ) {
        self.skipper.give_back(context.graphics_context);
        match event {
            Event::WindowEvent {
                event: WindowEvent::Occluded(occluded),
                ..
            } => {
                self.occluded = *occluded;
                self.polled = None;
            }
            Event::WindowEvent {
                event: WindowEvent::Focused(_),
                ..
            } => self.polled = None,
            Event::WindowEvent {
                event: WindowEvent::RedrawRequested,
                ..
            } => {
                self.frame_began = Some(Instant::now());
                self.poll(context.graphics_context);
                self.skipper.set_skipping(self.occluded || self.minimised);
            }
            #[cfg(windows)]
            Event::UserEvent(()) => {
                plugin.step(context);
                super::nudger::note_nudge();
            }
            // After the frame and before the next events are read, so that input stays fresh. A
            // browser paces its frames itself, and a page cannot sleep.
            Event::AboutToWait if cfg!(not(target_arch = "wasm32")) => {
                #[cfg(windows)]
                super::nudger::note_turn();
                let Some(began) = self.frame_began.take() else {
                    return;
                };
                let due = began + self.frame_period(plugin.is_focused());
                while let Some(left) = due.checked_duration_since(Instant::now()) {
                    thread::sleep(left.min(plugin.until_next_step()));
                    plugin.step(context);
                }
            }
            _ => {}
        }
    }

    pub(super) fn skipper(&self) -> FrameSkipper {
        self.skipper.clone()
    }

    pub(super) fn frames(&self) -> u64 {
        self.skipper.frames_drawn()
    }

    fn frame_period(&self, focused: bool) -> Duration {
        match self.frame_cap {
            _ if self.skipper.is_skipping() => UPDATE_PERIOD,
            Some(cap) => cap,
            // A little fast, so that vertical sync sets the pace where there is any.
            None if focused => self.screen_period.mul_f32(0.9),
            None => UNFOCUSED_FRAME,
        }
    }

    fn poll(&mut self, graphics: &GraphicsContext) {
        if let GraphicsContext::Initialized(InitializedGraphicsContext { window, .. }) = graphics
            && self
                .polled
                .is_none_or(|polled| polled.elapsed() >= POLL_PERIOD)
        {
            self.polled = Some(Instant::now());
            self.minimised = window.is_minimized() == Some(true);
            let rate = window
                .current_monitor()
                .and_then(|screen| screen.refresh_rate_millihertz());
            let period = rate.and_then(|rate| Duration::from_secs(1000).checked_div(rate));
            self.screen_period = period.map_or(UPDATE_PERIOD, |period| period.min(UPDATE_PERIOD));
        }
    }
}
