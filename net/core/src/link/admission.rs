//! Who gets in and how much they may send: the server's limits, and the count of its refusals.

use super::greeting::Password;
use crate::{disconnect::DisconnectReason, limits::Limits};
use std::{collections::BTreeMap, net::IpAddr, time::Duration};

const GUESS_WINDOW: Duration = Duration::from_secs(60);
/// Addresses whose wrong guesses are remembered.
const MOST_GUESSERS: usize = 16_384;

#[derive(Clone, Copy)]
pub(super) enum Cause {
    Players,
    PendingHandshakes,
    ConnectionsPerAddress,
    Password,
    PasswordGuesses,
    PacketsPerSecond,
    BytesPerSecond,
    Malformed,
    Version,
    Game,
}

/// In the order of [`Cause`].
const CAUSE_NAMES: [&str; 10] = [
    "players",
    "pending_handshakes",
    "connections_per_address",
    "password",
    "password_guesses_per_minute",
    "packets_per_second",
    "bytes_per_second",
    "malformed",
    "version",
    "game",
];

pub(super) struct Admission {
    limits: Limits,
    password: Option<Password>,
    /// When each address's minute began, and its wrong guesses since. Peers with no address share one.
    guesses: BTreeMap<Option<IpAddr>, (Duration, u32)>,
    refusals: [u64; CAUSE_NAMES.len()],
}

/// What one peer may still send. It refills at the limits, and holds a second's worth.
pub(super) struct Allowance {
    packets: f64,
    bytes: f64,
}

impl Admission {
    pub(super) fn new(limits: Limits, password: Option<Password>) -> Self {
        Self {
            limits,
            password,
            guesses: BTreeMap::new(),
            refusals: Default::default(),
        }
    }

    pub(super) fn count(&mut self, cause: Cause) {
        self.refusals[cause as usize] += 1;
    }

    /// Counts a fault that the guard or a greeting showed.
    pub(super) fn count_fault(&mut self, reason: &DisconnectReason) {
        match reason {
            DisconnectReason::Mismatch(_) => self.count(Cause::Version),
            DisconnectReason::Malformed(_) => self.count(Cause::Malformed),
            _ => {}
        }
    }

    pub(super) fn refusals(&self, by_socket: u64) -> Vec<(&'static str, u64)> {
        let mut counts = self.refusals;
        counts[Cause::PendingHandshakes as usize] += by_socket;
        CAUSE_NAMES.into_iter().zip(counts).collect()
    }

    fn refuse(&mut self, cause: Cause, text: &str) -> Result<(), DisconnectReason> {
        self.count(cause);
        Err(DisconnectReason::Refused(text.into()))
    }

    /// Checks a new connection against those already `pending` and those `from_there`.
    pub(super) fn check_connection(
        &mut self,
        from: Option<IpAddr>,
        pending: usize,
        from_there: usize,
    ) -> Result<(), DisconnectReason> {
        let limited = from.is_some_and(|ip| !ip.is_loopback());
        if limited && from_there >= self.limits.connections_per_address as usize {
            self.refuse(
                Cause::ConnectionsPerAddress,
                "too many connections from your address",
            )
        } else if pending >= self.limits.pending_handshakes as usize {
            self.refuse(
                Cause::PendingHandshakes,
                "too many players are joining at once",
            )
        } else {
            Ok(())
        }
    }

    pub(super) fn is_full(&self, players: usize) -> bool {
        players >= self.limits.players as usize
    }

    pub(super) fn check_room(&mut self, players: usize) -> Result<(), DisconnectReason> {
        if self.is_full(players) {
            return self.refuse(Cause::Players, "the server is full");
        }
        Ok(())
    }

    pub(super) fn check_password(
        &mut self,
        from: Option<IpAddr>,
        proof: Option<[u8; 32]>,
        now: Duration,
    ) -> Result<(), DisconnectReason> {
        let Some(password) = &self.password else {
            return Ok(());
        };
        let Some(proof) = proof else {
            return self.refuse(Cause::Password, "a password is needed");
        };
        let current = |(began, _): &(Duration, u32)| now.saturating_sub(*began) < GUESS_WINDOW;
        let (began, wrong) = self
            .guesses
            .get(&from)
            .copied()
            .filter(current)
            .unwrap_or((now, 0));
        // Even the right password is refused now, or guessing could go on.
        if wrong >= self.limits.password_guesses_per_minute.max(1) {
            return self.refuse(
                Cause::PasswordGuesses,
                "too many wrong passwords; wait a minute",
            );
        }
        if password.accepts(&proof) {
            return Ok(());
        }
        if self.guesses.len() >= MOST_GUESSERS {
            // Forgetting the older half keeps this rare.
            let mut times: Vec<_> = self.guesses.values().map(|(began, _)| *began).collect();
            let median = *times.select_nth_unstable(MOST_GUESSERS / 2).1;
            self.guesses.retain(|_, (began, _)| *began > median);
        }
        self.guesses.insert(from, (began, wrong + 1));
        self.refuse(Cause::Password, "wrong password")
    }

    pub(super) fn allowance(&self) -> Allowance {
        Allowance {
            packets: self.limits.packets_per_second.into(),
            bytes: self.limits.bytes_per_second.into(),
        }
    }

    /// Adds what was earned in `elapsed`. It may pass a second's worth until the next refill, so
    /// that packets which waited while the server stalled are not held against their sender.
    pub(super) fn refill(&self, allowance: &mut Allowance, elapsed: Duration) {
        let (second, seconds) = (self.allowance(), elapsed.as_secs_f64());
        allowance.packets = allowance.packets.min(second.packets) + second.packets * seconds;
        allowance.bytes = allowance.bytes.min(second.bytes) + second.bytes * seconds;
    }

    pub(super) fn spend(
        &mut self,
        allowance: &mut Allowance,
        packets: u32,
        bytes: usize,
    ) -> Result<(), DisconnectReason> {
        allowance.packets -= f64::from(packets);
        allowance.bytes -= bytes as f64;
        let (cause, limit, unit) = if allowance.packets < 0.0 {
            (
                Cause::PacketsPerSecond,
                self.limits.packets_per_second,
                "packets",
            )
        } else if allowance.bytes < 0.0 {
            (Cause::BytesPerSecond, self.limits.bytes_per_second, "bytes")
        } else {
            return Ok(());
        };
        self.count(cause);
        Err(DisconnectReason::OverLimit(format!(
            "more than {limit} {unit} a second"
        )))
    }
}
