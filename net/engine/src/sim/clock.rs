//! The match's time on this peer.
//!
//! The network's tick never stops. Scripts and timers go by the *play tick*, which leaves out the
//! ticks in which play waited for a level to load.

use crate::protocol::Pause;
use fyrox_naia_core::Tick;

const MAX_TICK_RATE: u32 = 240;

pub(crate) struct Clock {
    tick: Tick,
    tick_rate: u32,
    /// On a client, the tick at which interpolated objects are shown.
    view_time: f64,
    frame_seconds: f32,
    pause: Pause,
}

impl Clock {
    pub(crate) fn new(tick_rate: u32) -> Self {
        Self {
            tick: Tick(0),
            tick_rate: tick_rate.clamp(1, MAX_TICK_RATE),
            view_time: 0.0,
            frame_seconds: 0.0,
            pause: Pause::default(),
        }
    }

    /// The network's tick that is being simulated, or was last.
    pub(crate) fn tick(&self) -> Tick {
        self.tick
    }

    pub(crate) fn set_tick(&mut self, tick: Tick) {
        self.tick = tick;
    }

    pub(crate) fn tick_rate(&self) -> u32 {
        self.tick_rate
    }

    pub(crate) fn tick_seconds(&self) -> f32 {
        1.0 / self.tick_rate as f32
    }

    /// Rounded up.
    pub(crate) fn ticks_in(&self, seconds: f32) -> u32 {
        (seconds * self.tick_rate as f32).ceil() as u32
    }

    pub(crate) fn seconds_at(&self, tick: Tick) -> f64 {
        f64::from(tick.0) / f64::from(self.tick_rate)
    }

    pub(crate) fn view_time(&self) -> f64 {
        self.view_time
    }

    pub(crate) fn set_view_time(&mut self, view_time: f64) {
        self.view_time = view_time;
    }

    /// Since the frame before.
    pub(crate) fn frame_seconds(&self) -> f32 {
        self.frame_seconds
    }

    pub(crate) fn set_frame_seconds(&mut self, seconds: f32) {
        self.frame_seconds = seconds;
    }

    pub(crate) fn play_tick(&self) -> Tick {
        self.play_tick_at(self.tick)
    }

    /// The play tick at which interpolated objects are shown.
    pub(crate) fn viewed_play_tick(&self) -> Tick {
        self.play_tick_at(Tick(self.view_time as u32))
    }

    fn play_tick_at(&self, tick: Tick) -> Tick {
        let Pause {
            waiting,
            stopped_at,
            skipped,
        } = self.pause;
        if waiting {
            stopped_at.min(tick - skipped)
        } else {
            stopped_at.max(tick - skipped)
        }
    }

    pub(crate) fn is_waiting(&self) -> bool {
        self.pause.waiting
    }

    /// The last tick of the latest finished pause.
    pub(crate) fn pause_end(&self) -> Tick {
        self.pause.stopped_at + self.pause.skipped
    }

    pub(crate) fn pause(&self) -> Pause {
        self.pause
    }

    /// Takes the server's word for it.
    pub(crate) fn set_pause(&mut self, pause: Pause) {
        self.pause = pause;
    }

    /// On the server, says whether play stands still in this tick. True if that is a change.
    pub(crate) fn set_waiting(&mut self, waiting: bool) -> bool {
        if waiting == self.pause.waiting {
            return false;
        }
        let previous = self.tick - 1;
        if waiting {
            self.pause.stopped_at = self.play_tick_at(previous);
        } else {
            self.pause.skipped = (previous - self.pause.stopped_at.0).0;
        }
        self.pause.waiting = waiting;
        true
    }
}
