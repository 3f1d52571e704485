//! What has been said in the chat, and what this peer has yet to send.

use crate::api::{ChatLine, plain_text};
use std::collections::VecDeque;

/// The lines that are kept, and that a newcomer is sent.
const KEPT_LINES: usize = 32;
/// No line is longer, whatever a level or a server says.
const MAX_CHARS: usize = 500;

/// Words that wait for the next tick.
pub(crate) enum Speech {
    /// This peer's player's.
    Player(String),
    Server(String),
}

#[derive(Default)]
pub(crate) struct ChatLog {
    /// Each with whether everyone was sent it.
    lines: VecDeque<(ChatLine, bool)>,
    /// Of all the lines ever pushed, so that a reader can tell which are new.
    count: u64,
    unsent: Vec<Speech>,
}

impl ChatLog {
    /// One line of plain text with single spaces: a run of them could push words to the next row,
    /// where they would pass for another player's.
    pub(crate) fn clean(text: &str, max_chars: usize) -> String {
        let words = text
            .split_whitespace()
            .map(|word| plain_text(word, MAX_CHARS));
        let words: Vec<_> = words
            .filter(|word| !word.is_empty())
            .take(MAX_CHARS)
            .collect();
        plain_text(&words.join(" "), max_chars.min(MAX_CHARS))
    }

    /// Oldest first.
    pub(crate) fn lines(&self) -> impl DoubleEndedIterator<Item = &ChatLine> {
        self.lines.iter().map(|(line, _)| line)
    }

    /// The lines that everyone was sent after the log had this [`count`](Self::count).
    pub(crate) fn public_since(&self, count: u64) -> impl Iterator<Item = &ChatLine> {
        let new = self
            .count
            .saturating_sub(count)
            .min(self.lines.len() as u64);
        self.lines
            .range(self.lines.len() - new as usize..)
            .filter(|(_, public)| *public)
            .map(|(line, _)| line)
    }

    pub(crate) fn count(&self) -> u64 {
        self.count
    }

    pub(crate) fn push(&mut self, mut line: ChatLine, public: bool) {
        line.name = Self::clean(&line.name, MAX_CHARS);
        line.text = Self::clean(&line.text, MAX_CHARS);
        if self.lines.len() == KEPT_LINES {
            self.lines.pop_front();
        }
        self.lines.push_back((line, public));
        self.count += 1;
    }

    /// For a new connection, whose server sends its own.
    pub(crate) fn forget_lines(&mut self) {
        self.lines.clear();
    }

    pub(crate) fn say(&mut self, text: &str) {
        self.queue(text, Speech::Player);
    }

    pub(crate) fn announce(&mut self, text: &str) {
        self.queue(text, Speech::Server);
    }

    /// More than the log keeps, in one tick, could not be read anyway, so the oldest go.
    fn queue(&mut self, text: &str, speaker: fn(String) -> Speech) {
        let text = Self::clean(text, MAX_CHARS);
        if !text.is_empty() {
            if self.unsent.len() == KEPT_LINES {
                self.unsent.remove(0);
            }
            self.unsent.push(speaker(text));
        }
    }

    pub(crate) fn take_unsent(&mut self) -> Vec<Speech> {
        std::mem::take(&mut self.unsent)
    }
}
