//! The program's output: one line an event on the standard error, and results on the standard output.

#[cfg(not(target_arch = "wasm32"))]
use super::line_writer::LineWriter;
#[cfg(target_arch = "wasm32")]
use crate::page::Console as LineWriter;
use fyrox::core::log::{Log, LogMessage, MessageKind};
use std::{
    io::{self, Write},
    sync::{
        LazyLock,
        mpsc::{self, Receiver},
    },
};

/// Fyrox calls this an error, but a game is fine without sound.
const NO_AUDIO: &str = "Unable to initialize audio output device";
/// Fyrox asks for a debugging context, in which Mesa gives advice on every frame.
const DRIVER_ADVICE: &str = "Code has triggered possible performance issues";

static STDOUT: LazyLock<LineWriter> = LazyLock::new(|| LineWriter::new(io::stdout()));
static STDERR: LazyLock<LineWriter> = LazyLock::new(|| LineWriter::new(io::stderr()));

/// Fyrox's messages, which it would otherwise write to the standard output, over many lines.
pub(super) struct FyroxLog {
    messages: Receiver<LogMessage>,
    last: String,
}

impl FyroxLog {
    pub(super) fn open(verbose: bool) -> Self {
        let (sender, messages) = mpsc::channel();
        Log::enable_writing_to_stdout(false);
        Log::set_log_info(verbose);
        Log::add_listener(sender);
        Self {
            messages,
            last: String::new(),
        }
    }

    /// Writes what Fyrox has logged since the last call, without immediate repeats.
    pub(super) fn flush(&mut self) {
        for message in self.messages.try_iter() {
            let noise = message.content.contains(DRIVER_ADVICE) && !Log::is_logging_info();
            if !noise && message.content != self.last {
                let label = match message.kind {
                    MessageKind::Information => "info",
                    MessageKind::Warning => "warning",
                    MessageKind::Error if message.content.starts_with(NO_AUDIO) => "warning",
                    MessageKind::Error => "error",
                };
                log(&format!("{label}: {}", message.content));
                self.last = message.content;
            }
        }
    }
}

/// Writes an event to the standard error, without waiting.
pub(super) fn log(text: &str) {
    STDERR.write(one_line(text));
}

/// Writes a result, which other programs may read, to the standard output, without waiting.
pub(super) fn print(text: &str) {
    STDOUT.write(one_line(text));
}

/// As [`print`], for a command that runs no match, and so can wait for a slow reader.
pub(super) fn print_and_wait(text: &str) {
    let _ = writeln!(io::stdout(), "{}", one_line(text));
}

/// Must be called before the process exits.
pub(super) fn flush() {
    STDOUT.flush();
    STDERR.flush();
}

/// Text from files and other players cannot start a line of its own, or control the terminal.
fn one_line(text: &str) -> String {
    let parts = text.split(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'));
    parts
        .map(str::trim)
        .filter(|part| !part.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

#[cfg(test)]
mod tests {
    #[test]
    fn line_breaks_and_escapes_are_removed() {
        assert_eq!(
            super::one_line("Zoë\n   joined\u{1b}[2J\r\n"),
            "Zoë joined [2J"
        );
    }
}
