//! Writes lines from a thread of its own, so that a pipe that nobody reads cannot stop the match.

use std::{
    io::Write,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
        mpsc::{self, SyncSender},
    },
    thread,
    time::{Duration, Instant},
};

/// While this many lines wait, further ones are dropped and counted.
const WAITING_LINES: usize = 16_384;
/// A reader that takes no line for this long is not waited for.
const PATIENCE: Duration = Duration::from_secs(2);

pub(super) struct LineWriter {
    lines: SyncSender<String>,
    counts: Arc<Counts>,
}

#[derive(Default)]
struct Counts {
    queued: AtomicU64,
    written: AtomicU64,
    /// Since the last notice of it.
    dropped: AtomicU64,
}

impl LineWriter {
    pub(super) fn new(mut to: impl Write + Send + 'static) -> Self {
        let (lines, waiting) = mpsc::sync_channel::<String>(WAITING_LINES);
        let counts = Arc::<Counts>::default();
        let shared = counts.clone();
        thread::spawn(move || {
            // A closed pipe is no reason to end a match, so errors are ignored.
            for line in waiting {
                let _ = to.write_all(line.as_bytes());
                let is_last = shared.written.load(Relaxed) + 1 >= shared.queued.load(Relaxed);
                if is_last && let dropped @ 1.. = shared.dropped.swap(0, Relaxed) {
                    let _ = writeln!(
                        to,
                        "warning: {dropped} lines were dropped, as nothing read them"
                    );
                }
                shared.written.fetch_add(1, Relaxed);
            }
        });
        Self { lines, counts }
    }

    /// Never waits.
    pub(super) fn write(&self, line: String) {
        let count = match self.lines.try_send(line + "\n") {
            Ok(()) => &self.counts.queued,
            Err(_) => &self.counts.dropped,
        };
        count.fetch_add(1, Relaxed);
    }

    /// Waits until every line is written, for as long as the reader goes on taking them.
    pub(super) fn flush(&self) {
        let queued = self.counts.queued.load(Relaxed);
        let (mut written, mut since) = (0, Instant::now());
        while written < queued && since.elapsed() < PATIENCE {
            thread::sleep(Duration::from_millis(1));
            let now_written = self.counts.written.load(Relaxed);
            if now_written > written {
                (written, since) = (now_written, Instant::now());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::{self, BufRead, BufReader};

    #[test]
    fn a_full_pipe_loses_only_the_lines_that_are_counted() {
        const LINES: usize = 4 * WAITING_LINES;
        let (reader, pipe) = io::pipe().unwrap();
        let writer = LineWriter::new(pipe);
        (0..LINES).for_each(|number| writer.write(format!("line {number:60}")));
        drop(writer);
        let (mut kept, mut dropped) = (0, 0);
        for line in BufReader::new(reader).lines().map(Result::unwrap) {
            match line.strip_prefix("warning: ") {
                Some(rest) => dropped += rest.split(' ').next().unwrap().parse::<usize>().unwrap(),
                None => kept += 1,
            }
        }
        assert!(kept >= WAITING_LINES && dropped > 0);
        assert_eq!(kept + dropped, LINES);
    }
}
