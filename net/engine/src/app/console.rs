//! A server's console: commands on the standard input, and replies on the standard output.

use super::{
    Outcome,
    editor_link::EditorLink,
    options::{Command, Options},
    output,
    stop::Stop,
    system,
};
use crate::peer::{Network, Surroundings};
use std::{
    io::{self, BufRead, ErrorKind, IsTerminal, Read},
    sync::mpsc::{self, Receiver, SyncSender},
    thread,
    time::Duration,
};

const MAX_LINE_BYTES: usize = 4096;
/// How soon an input that has ended or failed is read again. A named pipe may get another writer,
/// and a background job may come to the foreground.
const RETRY_PAUSE: Duration = Duration::from_millis(250);

/// A line, or why it is not one.
type Line = Result<String, String>;

pub(super) struct Console {
    lines: Receiver<Line>,
    editor: Option<EditorLink>,
}

impl Console {
    /// Takes the standard input: for commands on a server or host, for the editor's orders, and for
    /// `--exit-with-stdin`.
    pub(super) fn open(options: &Options, stop: &Stop) -> Outcome<Self> {
        let editor = options.watching.editor_link.then(EditorLink::new);
        let serves = system::owns_input()
            && matches!(
                options.command,
                Some(Command::Server | Command::Host | Command::Quick)
            );
        let reads_lines = serves || editor.is_some();
        let stop = options.operation.exit_with_stdin.then(|| stop.at_once());
        // No queue: the reader waits for each line to be taken, so endless input costs little.
        let (sender, lines) = mpsc::sync_channel(0);
        if reads_lines || stop.is_some() {
            let on_end = move || stop.iter().for_each(|stop| stop());
            let read = move || {
                if reads_lines {
                    return read_lines(&sender, on_end);
                }
                let _ = io::copy(&mut io::stdin(), &mut io::sink());
                on_end();
            };
            thread::Builder::new()
                .name("console".into())
                .spawn(read)
                .map_err(|error| format!("cannot read the standard input: {error}"))?;
        }
        Ok(Self { lines, editor })
    }

    /// Runs the next line. Lines wait while a level is being opened.
    pub(super) fn update(&mut self, network: &mut Network, at: &mut Surroundings) {
        if let Some(editor) = &mut self.editor {
            editor.report(network, at.scenes);
        }
        if network.is_opening() {
            return;
        }
        let Ok(line) = self.lines.try_recv() else {
            return;
        };
        if self.editor.is_some() && line.as_ref().is_ok_and(|it| EditorLink::obey(it, network)) {
            return;
        }
        match line.and_then(|line| network.run_command(at, &line)) {
            Ok(reply) => reply.lines().for_each(output::print),
            Err(cause) => output::log(&format!("console: {cause}")),
        }
    }
}

/// Calls `on_end` whenever the input is found to have ended.
fn read_lines(lines: &SyncSender<Line>, on_end: impl Fn()) {
    #[cfg(unix)]
    keep_running_in_background();
    let (mut bytes, mut skipping) = (Vec::new(), false);
    loop {
        let room = MAX_LINE_BYTES + 1 - bytes.len();
        let read = io::stdin()
            .lock()
            .take(room as u64)
            .read_until(b'\n', &mut bytes);
        if read.is_err() || bytes.is_empty() {
            let is_passing = |error: io::Error| {
                error.kind() == ErrorKind::WouldBlock || io::stdin().is_terminal()
            };
            if !read.is_err_and(is_passing) {
                on_end();
            }
            thread::sleep(RETRY_PAUSE);
            continue;
        }
        let is_cut = bytes.len() > MAX_LINE_BYTES && !bytes.ends_with(b"\n");
        let line = if skipping {
            Ok(String::new())
        } else if is_cut {
            Err(format!("a line is at most {MAX_LINE_BYTES} bytes"))
        } else {
            decode(&bytes)
        };
        if lines.send(line).is_err() {
            return;
        }
        skipping = is_cut;
        bytes.clear();
    }
}

fn decode(bytes: &[u8]) -> Line {
    let text = str::from_utf8(bytes).map_err(|_| "the line is not UTF-8")?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// A background job that reads its terminal is stopped by SIGTTIN. If the thread blocks that signal,
/// the read fails instead.
#[cfg(unix)]
fn keep_running_in_background() {
    use nix::sys::signal::{SigSet, Signal};

    // It fails only for an unknown signal.
    let _ = SigSet::from(Signal::SIGTTIN).thread_block();
}
