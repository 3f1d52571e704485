//! A clock that follows a target without ever going back.

/// How a [`SlewedClock`] closes a gap. Gaps are in ticks.
pub(super) struct Slew {
    /// The change of speed per tick of gap.
    pub(super) gain: f64,
    /// The most that the speed changes while the gap is under `large_gap`.
    pub(super) gentle: f64,
    /// Past this, catching up matters more than being unnoticed.
    pub(super) large_gap: f64,
    /// Further behind than this, the clock jumps.
    pub(super) jump_gap: f64,
}

/// Both its time and the `local` time that drives it are in ticks.
pub(super) struct SlewedClock {
    local: f64,
    time: f64,
    speed: f64,
}

impl SlewedClock {
    pub(super) fn new(local: f64, time: f64) -> Self {
        Self {
            local,
            time,
            speed: 1.0,
        }
    }

    pub(super) fn time(&self, local: f64) -> f64 {
        // A correction lapses, so that a stall of the caller cannot make it overshoot.
        const CORRECTS_FOR: f64 = 4.0;
        let elapsed = (local - self.local).max(0.0);
        self.time + elapsed + (self.speed - 1.0) * elapsed.min(CORRECTS_FOR)
    }

    /// Local ticks until the clock reads `time`. It may wake a caller early, never late.
    pub(super) fn until(&self, local: f64, time: f64) -> f64 {
        (time - self.time(local)).max(0.0) / self.speed.max(1.0)
    }

    /// Returns whether the clock jumped.
    pub(super) fn steer(&mut self, local: f64, target: f64, slew: &Slew) -> bool {
        const FIRM_GAIN: f64 = 0.05;
        self.time = self.time(local);
        self.local = self.local.max(local);
        let gap = target - self.time;
        if gap > slew.jump_gap {
            (self.time, self.speed) = (target, 1.0);
            return true;
        }
        let gentle = (gap * slew.gain).clamp(-slew.gentle, slew.gentle);
        let firm = (gap.abs() - slew.large_gap).max(0.0).copysign(gap) * FIRM_GAIN;
        self.speed = (1.0 + gentle + firm).clamp(0.0, 1.5);
        false
    }
}
