//! A clock that follows a target without ever going back.

use super::stall_watch::Pacing;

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
    /// The most that `speed` may gain or lose before the next steering, so that a stall of the
    /// caller cannot make the clock overshoot.
    gap: f64,
    /// The most that it runs between two steerings.
    longest_step: f64,
}

impl SlewedClock {
    pub(super) fn new(local: f64, time: f64, longest_step: f64) -> Self {
        Self {
            local,
            time,
            speed: 1.0,
            gap: 0.0,
            longest_step,
        }
    }

    pub(super) fn time(&self, local: f64) -> f64 {
        let elapsed = (local - self.local).clamp(0.0, self.longest_step);
        let correction = ((self.speed - 1.0) * elapsed).clamp(-self.gap, self.gap);
        self.time + (elapsed + correction)
    }

    /// Local ticks until the clock reads `time`. It may wake a caller early, never late.
    pub(super) fn until(&self, local: f64, time: f64) -> f64 {
        let left = (time - self.time(local)).max(0.0);
        // However little a stopped clock lacks, its caller need not spin.
        if self.speed == 0.0 && left > 0.0 {
            return 1.0;
        }
        left / self.speed.max(1.0)
    }

    /// Returns whether the clock jumped.
    pub(super) fn steer(&mut self, local: f64, target: f64, slew: &Slew, pacing: Pacing) -> bool {
        const FIRM_GAIN: f64 = 0.05;
        self.time = self.time(local);
        self.local = self.local.max(local);
        let jump_gap = match pacing {
            Pacing::Follow => slew.jump_gap,
            Pacing::CatchUp | Pacing::Resync => 0.0,
            Pacing::Hold => {
                (self.speed, self.gap) = (0.0, f64::INFINITY);
                return false;
            }
        };
        let gap = target - self.time;
        if gap > jump_gap {
            (self.time, self.speed) = (target, 1.0);
            return true;
        }
        let gentle = (gap * slew.gain).clamp(-slew.gentle, slew.gentle);
        let firm = (gap.abs() - slew.large_gap).max(0.0).copysign(gap) * FIRM_GAIN;
        self.speed = (1.0 + gentle + firm).clamp(0.0, 1.5);
        self.gap = gap.abs();
        false
    }
}
