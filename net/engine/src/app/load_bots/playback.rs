//! The thread that runs the light players.

use super::{
    light_player::LightPlayer,
    recording::{Call, Recording, StepInputs},
};
use crate::app::Outcome;
use fyrox_naia_core::{
    DisconnectReason, Limits,
    session::{Client, ClientConfig},
    socket::ClientSocket,
};
use std::{
    collections::BTreeMap,
    sync::mpsc::{Receiver, Sender, TryRecvError},
    thread,
    time::Duration,
};
use web_time::Instant;

const STEP: Duration = Duration::from_nanos(1_000_000_000 / 60);

pub(super) enum Order {
    Record(StepInputs, Vec<Call>),
    Join {
        number: u16,
        socket: Box<dyn ClientSocket>,
        config: ClientConfig,
        join_info: Vec<u8>,
    },
}

/// A bot is in, or has had no answer and may try again.
pub(super) struct Arrival {
    pub(super) number: u16,
    pub(super) outcome: Result<(), DisconnectReason>,
}

pub(super) struct Playback {
    limits: Limits,
    arrivals: Sender<Arrival>,
    origin: Instant,
    players: BTreeMap<u16, LightPlayer>,
    recording: Recording,
}

impl Playback {
    pub(super) fn new(limits: Limits, arrivals: Sender<Arrival>) -> Self {
        Self {
            limits,
            arrivals,
            origin: Instant::now(),
            players: BTreeMap::new(),
            recording: Recording::default(),
        }
    }

    pub(super) fn play(&mut self, orders: &Receiver<Order>) -> Outcome {
        let mut due = Duration::ZERO;
        loop {
            match orders.try_recv() {
                Ok(order) => self.obey(order),
                Err(TryRecvError::Empty) => {
                    self.step()?;
                    due = (due + STEP).max(self.origin.elapsed());
                    thread::sleep(due.saturating_sub(self.origin.elapsed()));
                }
                Err(TryRecvError::Disconnected) => return Ok(()),
            }
        }
    }

    fn obey(&mut self, order: Order) {
        match order {
            Order::Record(inputs, calls) => self.recording.push(inputs, calls),
            Order::Join {
                number,
                socket,
                config,
                join_info,
            } => {
                let client = Client::new(socket, config, join_info, self.origin.elapsed());
                let player = LightPlayer::new(client, self.recording.start_of(number));
                self.players.insert(number, player);
            }
        }
    }

    fn step(&mut self) -> Outcome {
        use DisconnectReason::{ServerClosed, TimedOut, Unreachable};

        let mut unanswered = Vec::new();
        for (&number, player) in &mut self.players {
            let was_in = player.is_in();
            let outcome = player.step(&self.recording, &self.limits, self.origin.elapsed());
            match &outcome {
                Ok(()) if was_in || !player.is_in() => continue,
                Ok(()) => {}
                // The leader hears of that too, and ends the run.
                Err(ServerClosed) => continue,
                Err(Unreachable(_) | TimedOut) if !was_in => unanswered.push(number),
                Err(reason) => return Err(format!("bot {number}: {reason}")),
            }
            let _ = self.arrivals.send(Arrival { number, outcome });
        }
        self.players
            .retain(|number, _| !unanswered.contains(number));
        Ok(())
    }
}

impl Drop for Playback {
    /// All leave at once: each waits for its own goodbye when it is dropped.
    fn drop(&mut self) {
        self.players.values_mut().for_each(LightPlayer::leave);
    }
}
