//! The frames that a server has sent, and how fast to play them.

use fyrox_naia_core::feed::{FeedError, Frame, MAX_FRAME_BYTES, Setting};
use std::{collections::VecDeque, time::Duration};

/// How much is kept in hand, in seconds. A lost packet holds up all behind it for a round trip or more.
const LEAST_MARGIN: f64 = 0.1;
const MOST_MARGIN: f64 = 1.5;
/// The margin grows by this factor when the frames run out, and shrinks by this share in a second.
const MARGIN_GROWTH: f64 = 1.5;
const MARGIN_DECAY: f64 = 0.01;
/// The most by which play is sped up or slowed down to keep the margin.
const MOST_ADJUSTMENT: f64 = 0.1;
/// With this many seconds more in hand, as after a stall, they are skipped.
const SKIPPED_SECONDS: f64 = 2.0;
/// Frames that were that long on their way are skipped too, until they take less than this.
const CAUGHT_UP_SECONDS: f64 = 1.0;
const MAX_WAITING_BYTES: usize = 4 * MAX_FRAME_BYTES;

#[derive(Default)]
pub(super) struct Live {
    pieces: Vec<u8>,
    /// Each with about its size.
    frames: VecDeque<(Frame, usize)>,
    waiting_bytes: usize,
    setting: Setting,
    /// The time of the newest frame, and the seconds since the one before it.
    newest: Option<Duration>,
    interval: f64,
    margin: f64,
    has_run_out: bool,
    /// A backlog is still coming in, and some of it has since play last moved.
    is_behind: bool,
    must_skip: bool,
}

impl Live {
    /// Takes the seconds since the server sent the piece that has just come.
    pub(super) fn note_age(&mut self, age: f64) {
        self.must_skip |= self.is_behind || age > SKIPPED_SECONDS;
        self.is_behind = age
            > if self.is_behind {
                CAUGHT_UP_SECONDS
            } else {
                SKIPPED_SECONDS
            };
    }

    /// Returns the time of the very first frame, when that is whole.
    pub(super) fn receive(
        &mut self,
        piece: &[u8],
        is_last: bool,
    ) -> Result<Option<Duration>, FeedError> {
        self.pieces.extend(piece);
        if self.pieces.len() + self.waiting_bytes > MAX_WAITING_BYTES {
            return Err(FeedError::Malformed(
                "more has come than could be played".to_owned(),
            ));
        }
        if !is_last {
            return Ok(None);
        }
        let bytes = std::mem::take(&mut self.pieces);
        let frame = Frame::decode(&bytes)?;
        if let Some(setting) = &frame.setting {
            self.setting = (**setting).clone();
        }
        let (time, size) = (
            self.setting.time_of(frame.tick),
            bytes.len() + size_of::<Frame>(),
        );
        self.waiting_bytes += size;
        self.frames.push_back((frame, size));
        let before = self.newest.replace(time);
        self.interval = time.saturating_sub(before.unwrap_or(time)).as_secs_f64();
        Ok(before.is_none().then_some(time))
    }

    pub(super) fn next_frame(&mut self) -> Option<Frame> {
        let (frame, size) = self.frames.pop_front()?;
        self.waiting_bytes -= size;
        Some(frame)
    }

    /// Where play is `elapsed` after `position`, and whether it has jumped there.
    pub(super) fn advance(&mut self, position: Duration, elapsed: Duration) -> (Duration, bool) {
        let Some(newest) = self.newest else {
            return (position, false);
        };
        let least = (LEAST_MARGIN + self.interval).min(MOST_MARGIN);
        self.margin = (self.margin * (1.0 - MARGIN_DECAY * elapsed.as_secs_f64())).max(least);
        let in_hand = newest.saturating_sub(position).as_secs_f64();
        if std::mem::take(&mut self.must_skip) && in_hand > 0.0 {
            self.has_run_out = true;
            return (newest, true);
        }
        if in_hand > self.margin + SKIPPED_SECONDS {
            return (newest - Duration::from_secs_f64(self.margin), true);
        }
        // Having run out, it fills up again first, or it would stop at every frame.
        self.has_run_out &= in_hand < self.margin;
        if self.has_run_out {
            return (position, false);
        }
        let adjustment = (in_hand - self.margin).clamp(-MOST_ADJUSTMENT, MOST_ADJUSTMENT);
        let wanted = position + elapsed.mul_f64(1.0 + adjustment);
        if wanted > newest {
            self.has_run_out = true;
            self.margin = (self.margin * MARGIN_GROWTH).min(MOST_MARGIN);
        }
        (wanted.min(newest), false)
    }
}
