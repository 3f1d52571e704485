//! Light players for load tests. They have no scene and run no scripts: each acknowledges all that it is
//! sent, and plays back the input and the calls of one full bot, the leader. They have a thread of
//! their own, so that they stay punctual when the leader's scene is slow.

mod light_player;
mod playback;
mod recording;

use super::Outcome;
use crate::{
    peer::{Network, joining::join_info},
    protocol::{Up, encode},
};
use fyrox_naia_core::Limits;
use playback::{Arrival, Order, Playback};
use recording::{Call, Callee};
use std::{
    collections::{BTreeMap, VecDeque},
    sync::mpsc::{self, Receiver, Sender},
    thread::{self, JoinHandle},
};

/// More joins at once would only wait for each other on a busy machine, until they gave up.
const JOINS_AT_ONCE: usize = 8;
/// How often a bot tries to join a server that does not answer.
const TRIES: u32 = 5;

pub(super) struct LoadBots {
    address: String,
    /// The numbers of those that have yet to try, with their failed tries. The leader is bot 1.
    waiting: VecDeque<(u16, u32)>,
    joining: BTreeMap<u16, u32>,
    arrivals: Receiver<Arrival>,
    /// The thread ends when the sender is dropped, or with the reason why a player was lost.
    running: Option<(Sender<Order>, JoinHandle<Outcome>)>,
}

impl LoadBots {
    /// `count` includes the leader.
    pub(super) fn new(address: &str, count: u16, limits: Limits) -> Self {
        let (sender, orders) = mpsc::channel();
        let (report, arrivals) = mpsc::channel();
        let thread = thread::spawn(move || Playback::new(limits, report).play(&orders));
        Self {
            address: address.to_owned(),
            waiting: (2..=count).map(|number| (number, 0)).collect(),
            joining: BTreeMap::new(),
            arrivals,
            running: Some((sender, thread)),
        }
    }

    /// One more joins on each step, once `leader` plays. An `Err` says why one could not.
    pub(super) fn step(&mut self, leader: &mut Network) -> Outcome {
        let calls = take_calls(leader);
        if let Some(client) = leader.client() {
            self.order(Order::Record(client.last_inputs(leader.sim()), calls))?;
        }
        while let Ok(Arrival { number, outcome }) = self.arrivals.try_recv() {
            let failed_tries = self.joining.remove(&number).unwrap_or(0) + 1;
            match outcome {
                Ok(()) => {}
                Err(_) if failed_tries < TRIES => self.waiting.push_front((number, failed_tries)),
                Err(reason) => return Err(format!("bot {number}: {reason}")),
            }
        }
        if leader.status().is_in_match()
            && self.joining.len() < JOINS_AT_ONCE
            && let Some((number, failed_tries)) = self.waiting.pop_front()
        {
            self.joining.insert(number, failed_tries);
            self.join(number, leader)?;
        }
        Ok(())
    }

    fn join(&mut self, number: u16, leader: &mut Network) -> Outcome {
        let mut settings = leader.settings.clone();
        settings.name = format!("Bot {number}");
        settings.conditions.seed ^= u64::from(number);
        let socket = leader
            .transport()
            .connect(&self.address, settings.pin, &settings)
            .map_err(|error| error.to_string())?;
        let join_info = join_info(leader.game().catalog(), None, &settings).encode();
        let config = settings.client_config();
        self.order(Order::Join {
            number,
            socket,
            config,
            join_info,
        })
    }

    fn order(&mut self, order: Order) -> Outcome {
        match &self.running {
            Some((sender, _)) if sender.send(order).is_ok() => Ok(()),
            _ => self.stop(),
        }
    }

    fn stop(&mut self) -> Outcome {
        let Some((sender, thread)) = self.running.take() else {
            return Ok(());
        };
        drop(sender);
        thread
            .join()
            .unwrap_or_else(|_| Err("the bots' thread panicked".into()))
    }
}

impl Drop for LoadBots {
    fn drop(&mut self) {
        let _ = self.stop();
    }
}

/// The calls that the leader's scripts have made since the last step.
fn take_calls(leader: &mut Network) -> Vec<Call> {
    let sent = leader.client_mut().map(|client| client.take_sent_calls());
    let mut calls = Vec::new();
    for (id, reliable, message) in sent.unwrap_or_default() {
        let (Up::Call { number, .. }, Some(object)) = (&message, leader.sim().objects.get(id))
        else {
            continue;
        };
        let callee = if object.header().controlling_player() == leader.local_player() {
            Callee::Own(object.header().origin)
        } else {
            Callee::Shared(id)
        };
        calls.push(Call {
            callee,
            handler: *number,
            reliable,
            bytes: encode(&message),
        });
    }
    calls
}
