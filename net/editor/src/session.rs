//! The processes of one press of Start. A thread watches them, since an unfocused editor sleeps.

use crate::{
    executor::Executor,
    plan::{Instance, Plan},
};
use fyrox::core::{log::Log, parking_lot::Mutex};
use fyrox_naia::live::{self, Glimpse, Order};
use std::{
    collections::{BTreeMap, VecDeque},
    io::{BufRead, BufReader, Read, Write},
    process::{Child, Command, Stdio},
    sync::Arc,
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

const POLL: Duration = Duration::from_millis(25);
/// How long instances get to leave cleanly before they are killed.
const GRACE: Duration = Duration::from_secs(3);
const KEPT_LINES: usize = 60;

enum Request {
    Add(Instance),
    /// By its label.
    End(String),
    /// For every instance.
    Tell(Order),
}

/// What the processes have said, and what the editor wants of them.
#[derive(Default)]
struct Board {
    stop: bool,
    building: bool,
    address: Option<String>,
    /// Whether it plays a recording, and has begun to.
    watching: bool,
    /// The labels of the instances, in the order in which they were started.
    running: Vec<String>,
    /// The newest of each.
    glimpses: BTreeMap<String, Arc<Glimpse>>,
    requests: Vec<Request>,
    failure: Option<String>,
    lines: VecDeque<String>,
    has_new_lines: bool,
}

impl Board {
    fn hear(&mut self, label: &str, line: &str) {
        if let Some(address) = line.strip_prefix("listening on ") {
            self.address = Some(address.trim().to_owned());
        }
        self.watching |= self.address.is_none() && line.starts_with("watching ");
        self.log(label, line);
    }

    fn log(&mut self, label: &str, text: &str) {
        let line = format!("[{label}] {text}");
        if text.starts_with("error") {
            Log::err(&line);
            self.failure.get_or_insert_with(|| line.clone());
        } else {
            Log::info(&line);
        }
        if self.lines.len() == KEPT_LINES {
            self.lines.pop_back();
        }
        self.lines.push_front(line);
        self.has_new_lines = true;
    }
}

/// Dropping it ends every process, and waits for that.
pub(crate) struct Session {
    board: Arc<Mutex<Board>>,
    watcher: Option<JoinHandle<()>>,
}

impl Session {
    pub(crate) fn start(executor: Executor, plan: Plan) -> Self {
        let board = Arc::<Mutex<Board>>::default();
        let mut watcher = Watcher {
            executor,
            board: board.clone(),
            processes: Vec::new(),
            takes_requests: false,
        };
        let watcher = thread::spawn(move || {
            watcher.run(&plan);
            watcher.end_all();
        });
        Self {
            board,
            watcher: Some(watcher),
        }
    }

    pub(crate) fn stop(&self) {
        self.board.lock().stop = true;
    }

    pub(crate) fn add(&self, instance: Instance) {
        self.board.lock().requests.push(Request::Add(instance));
    }

    pub(crate) fn end(&self, label: String) {
        self.board.lock().requests.push(Request::End(label));
    }

    pub(crate) fn tell(&self, order: Order) {
        self.board.lock().requests.push(Request::Tell(order));
    }

    /// Each running instance of a match: its label, and what it last reported.
    pub(crate) fn instances(&self) -> Vec<(String, Arc<Glimpse>)> {
        let board = self.board.lock();
        let labels = board
            .running
            .iter()
            .filter(|_| board.address.is_some() && !board.stop);
        let glimpse = |label| board.glimpses.get(label).cloned().unwrap_or_default();
        labels
            .map(|label| (label.clone(), glimpse(label)))
            .collect()
    }

    pub(crate) fn is_over(&self) -> bool {
        self.watcher.as_ref().is_none_or(JoinHandle::is_finished)
    }

    pub(crate) fn status(&self) -> String {
        let board = self.board.lock();
        match (&board.address, &board.failure) {
            (None, Some(failure)) if self.is_over() => format!("Failed: {failure}"),
            _ if self.is_over() => "Stopped".into(),
            _ if board.stop => "Stopping".into(),
            _ if board.building => "Building".into(),
            _ if board.watching => "Watching".into(),
            (None, _) => "Starting".into(),
            (Some(address), _) => format!("{} running on {address}", board.running.len()),
        }
    }

    /// The latest lines, newest first, if any came since the last call.
    pub(crate) fn new_log(&self) -> Option<String> {
        let mut board = self.board.lock();
        std::mem::take(&mut board.has_new_lines).then(|| board.lines.make_contiguous().join("\n"))
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.stop();
        if let Some(watcher) = self.watcher.take() {
            let _ = watcher.join();
        }
    }
}

struct Process {
    label: String,
    child: Child,
}

struct Watcher {
    executor: Executor,
    board: Arc<Mutex<Board>>,
    /// Those still running, the server first.
    processes: Vec<Process>,
    /// Once every instance of the plan has been started.
    takes_requests: bool,
}

impl Watcher {
    /// Returns when told to stop, when a step fails, or when every instance has ended.
    fn run(&mut self, plan: &Plan) -> Option<()> {
        if let Some(mut cargo) = self.executor.build_command() {
            self.board.lock().building = true;
            self.spawn("Build", cargo.stdin(Stdio::null()))?;
            self.watch_until(|board| board.running.is_empty())?;
            let mut board = self.board.lock();
            board.building = false;
            if board.failure.is_some() {
                return None;
            }
        }
        self.launch(&plan.first, &[])?;
        self.watch_until(|board| board.address.is_some() || board.running.is_empty())?;
        let address = self.board.lock().address.clone()?;
        for client in &plan.clients {
            self.launch(client, &["client", &address])?;
        }
        self.takes_requests = true;
        // Clients outlive a host whose window is closed, so that host migration can be tried.
        self.watch_until(|board| board.running.is_empty())
    }

    fn launch(&mut self, instance: &Instance, role: &[&str]) -> Option<()> {
        let mut command = Command::new(&self.executor.path);
        self.spawn(
            &instance.label,
            command
                .args(role)
                .args(&instance.flags)
                .stdin(Stdio::piped()),
        )
    }

    fn spawn(&mut self, label: &str, command: &mut Command) -> Option<()> {
        let spawned = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn();
        let program = command.get_program().display();
        let complain = |error: &_| {
            self.board
                .lock()
                .log(label, &format!("error: cannot run {program}: {error}"))
        };
        let mut child = spawned.inspect_err(complain).ok()?;
        self.relay(label, child.stdout.take()?);
        self.relay(label, child.stderr.take()?);
        self.processes.push(Process {
            label: label.to_owned(),
            child,
        });
        Some(())
    }

    fn relay(&self, label: &str, pipe: impl Read + Send + 'static) {
        let (label, board) = (label.to_owned(), self.board.clone());
        thread::spawn(move || {
            for line in BufReader::new(pipe).split(b'\n').map_while(Result::ok) {
                let line = String::from_utf8_lossy(&line);
                match live::read(&line) {
                    Some(glimpse) => drop(
                        board
                            .lock()
                            .glimpses
                            .insert(label.clone(), Arc::new(glimpse)),
                    ),
                    None => board.lock().hear(&label, line.trim_end()),
                }
            }
        });
    }

    /// `None` if told to stop first.
    fn watch_until(&mut self, done: impl Fn(&Board) -> bool) -> Option<()> {
        loop {
            if self.takes_requests {
                let requests = std::mem::take(&mut self.board.lock().requests);
                requests
                    .into_iter()
                    .for_each(|request| self.fulfil(request));
            }
            self.reap();
            match &*self.board.lock() {
                board if board.stop => return None,
                board if done(board) => return Some(()),
                _ => {}
            }
            thread::sleep(POLL);
        }
    }

    fn fulfil(&mut self, request: Request) {
        match request {
            Request::Add(instance) => {
                let address = self.board.lock().address.clone().unwrap_or_default();
                self.launch(&instance, &["client", &address]);
            }
            Request::End(label) => {
                let named = self.processes.iter_mut().filter(|it| it.label == label);
                named.for_each(|process| process.child.stdin = None);
            }
            Request::Tell(order) => {
                for input in self.processes.iter_mut().flat_map(|it| &mut it.child.stdin) {
                    // One that has gone is reaped next.
                    let _ = writeln!(input, "{}", live::write(&order));
                }
            }
        }
    }

    fn reap(&mut self) {
        let mut board = self.board.lock();
        self.processes.retain_mut(|process| {
            let ending = match process.child.try_wait() {
                Ok(None) => return true,
                Ok(Some(status)) if status.success() => "ended".to_owned(),
                Ok(Some(status)) => format!("error: ended with {status}"),
                Err(error) => format!("error: lost track of it: {error}"),
            };
            board.log(&process.label, &ending);
            false
        });
        board.running = self.processes.iter().map(|it| it.label.clone()).collect();
    }

    /// The server goes last, or a client would take over as host.
    fn end_all(&mut self) {
        self.end_after(1);
        self.end_after(0);
    }

    /// Ends all but the first `kept` processes.
    fn end_after(&mut self, kept: usize) {
        for process in self.processes.iter_mut().skip(kept) {
            // Closing its input asks a game to leave; cargo has no such pipe.
            if process.child.stdin.take().is_none() {
                let _ = process.child.kill();
                let _ = process.child.wait();
            }
        }
        let mut ending = self.processes.split_off(kept.min(self.processes.len()));
        let deadline = Instant::now() + GRACE;
        for Process { label, child } in &mut ending {
            while matches!(child.try_wait(), Ok(None)) && Instant::now() < deadline {
                thread::sleep(POLL);
            }
            let _ = child.kill();
            let left = child.wait().is_ok_and(|status| status.success());
            self.board
                .lock()
                .log(label, if left { "ended" } else { "killed" });
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    /// Runs a shell script in place of the server.
    fn start(program: &str, script: &str) -> Session {
        let first = Instance {
            label: "Host".into(),
            flags: vec!["-c".into(), script.into()],
        };
        Session::start(
            Executor {
                path: program.into(),
                profile: None,
            },
            Plan {
                first,
                clients: Vec::new(),
            },
        )
    }

    fn wait_for(session: &Session, status: &str) {
        let deadline = Instant::now() + Duration::from_secs(60);
        while !session.status().starts_with(status) {
            assert!(
                Instant::now() < deadline,
                "the status stays {:?}",
                session.status()
            );
            thread::sleep(POLL);
        }
    }

    #[test]
    fn a_failure_to_start_is_named() {
        wait_for(
            &start("no-such-executor", ""),
            "Failed: [Host] error: cannot run no-such-executor",
        );
        wait_for(
            &start("sh", "exit 3"),
            "Failed: [Host] error: ended with exit status: 3",
        );
    }

    #[test]
    fn an_instance_that_does_not_leave_is_killed() {
        let session = start("sh", "echo listening on 127.0.0.1:1; exec sleep 600");
        wait_for(&session, "1 running on 127.0.0.1:1");
        session.stop();
        wait_for(&session, "Stopped");
        assert!(session.new_log().unwrap().starts_with("[Host] killed"));
    }
}
