//! What the program around a match may want to hear.

use crate::api::TickTimes;
use fyrox::core::log::Log;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// Each list is bounded, in case nobody reads it.
const MAX_ENTRIES: usize = 1024;
/// Of mistakes that differ only in their numbers, such as an error that names the tick.
const MAX_ALIKE: usize = 8;

#[derive(Default)]
pub(crate) struct EventLog {
    mistakes: BTreeSet<String>,
    /// The same, oldest first, so that a new mistake can always take the place of an old one.
    mistake_order: VecDeque<String>,
    alike: BTreeMap<String, usize>,
    warnings: BTreeSet<String>,
    events: Vec<String>,
    tick_times: Vec<TickTimes>,
}

impl EventLog {
    /// Logs a set-up mistake or a script's error, the first time only.
    pub(crate) fn mistake(&mut self, message: String) {
        if self.mistakes.contains(&message) {
            return;
        }
        let alike = self.alike.entry(without_numbers(&message)).or_default();
        if *alike >= MAX_ALIKE {
            return;
        }
        *alike += 1;
        Log::err(&message);
        self.mistakes.insert(message.clone());
        self.mistake_order.push_back(message);
        if self.mistake_order.len() > MAX_ENTRIES
            && let Some(oldest) = self.mistake_order.pop_front()
        {
            self.alike.remove(&without_numbers(&oldest));
            self.mistakes.remove(&oldest);
        }
    }

    /// Logs a probable slip in a level or a prefab, the first time only.
    pub(crate) fn warning(&mut self, message: String) {
        if self.warnings.len() < MAX_ENTRIES && self.warnings.insert(message.clone()) {
            Log::warn(message);
        }
    }

    pub(crate) fn mistakes(&self) -> impl Iterator<Item = &str> {
        self.mistakes.iter().map(String::as_str)
    }

    pub(crate) fn event(&mut self, line: String) {
        if self.events.len() < MAX_ENTRIES {
            self.events.push(line);
        }
    }

    pub(crate) fn take_events(&mut self) -> Vec<String> {
        std::mem::take(&mut self.events)
    }

    pub(crate) fn tick_took(&mut self, times: TickTimes) {
        if self.tick_times.len() < MAX_ENTRIES {
            self.tick_times.push(times);
        }
    }

    pub(crate) fn take_tick_times(&mut self) -> Vec<TickTimes> {
        std::mem::take(&mut self.tick_times)
    }
}

fn without_numbers(message: &str) -> String {
    message.replace(|c: char| c.is_ascii_digit() || matches!(c, '.' | '-'), "")
}
