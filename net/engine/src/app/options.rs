//! The command line. A `--config` file's keys are these same flags.

use super::{Outcome, settings};
use crate::Fingerprint;
use clap::{Args, Parser, Subcommand, ValueEnum};
use std::{net::SocketAddr, ops::RangeInclusive, path::PathBuf, time::Duration};

/// Runs the game as a server, a host or a client. With no command, it opens a menu.
#[derive(Parser)]
#[command(args_override_self = true, long_about = None)]
pub(super) struct Options {
    #[command(subcommand)]
    pub(super) command: Option<Command>,
    /// A TOML file of these options; flags override it
    #[arg(long, global = true, value_name = "FILE")]
    pub(super) config: Option<PathBuf>,
    #[command(flatten)]
    pub(super) play: Play,
    #[command(flatten)]
    pub(super) window: Window,
    #[command(flatten)]
    pub(super) connection: Connection,
    #[command(flatten)]
    pub(super) access: Access,
    #[command(flatten)]
    pub(super) operation: Operation,
    #[command(flatten)]
    pub(super) testing: Testing,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Runs a dedicated server, with no window or audio
    Server,
    /// Runs a server with a local player
    Host,
    /// Joins a server
    Client {
        /// The server: a host name or an IP address, with an optional port
        #[arg(value_name = "ADDR")]
        address: String,
    },
    /// Joins a server with many light bots, to see how it bears the load
    Bots {
        /// The server: a host name or an IP address, with an optional port
        #[arg(value_name = "ADDR")]
        address: String,
        /// How many players
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1000))]
        count: u16,
    },
    /// Lists the set-up mistakes in data/
    Check,
}

#[derive(Args)]
#[command(next_help_heading = "Playing")]
pub(super) struct Play {
    /// The game to serve or host [default: the first]
    #[arg(long, global = true, value_name = "NAME")]
    pub(super) game: Option<String>,
    /// A level's file, in place of --game; with no command, it is played alone
    #[arg(long, short, global = true, value_name = "SCENE")]
    pub(super) override_scene: Option<PathBuf>,
    /// The player's name, or a server's name on the local network
    #[arg(long, global = true, value_name = "NAME")]
    pub(super) name: Option<String>,
    /// Plays by itself, through the same inputs as a player
    #[arg(long, global = true)]
    pub(super) bot: bool,
    /// Runs with no window or audio
    #[arg(long, global = true)]
    pub(super) headless: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Quality {
    Low,
    Medium,
    High,
}

#[derive(Args)]
#[command(next_help_heading = "Window")]
pub(super) struct Window {
    /// The window's size in pixels
    #[arg(long = "window", global = true, value_name = "WxH", value_parser = size, default_value = "1280x720")]
    pub(super) size: (u32, u32),
    /// Its top left corner on the screen
    #[arg(long, global = true, value_name = "X,Y", value_parser = position, allow_hyphen_values = true)]
    pub(super) position: Option<(i32, i32)>,
    /// Its title [default: the game's name]
    #[arg(long, global = true, value_name = "TEXT")]
    pub(super) title: Option<String>,
    /// Fills the screen
    #[arg(long, global = true)]
    pub(super) fullscreen: bool,
    /// Shadows and effects
    #[arg(long, global = true, value_name = "LEVEL", default_value = "medium")]
    pub(super) quality: Quality,
    /// Frames per second at most [default: the screen's rate, and 30 without the focus]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1000))]
    pub(super) fps: Option<u32>,
    /// Loudness
    #[arg(long, global = true, value_name = "PERCENT", value_parser = percent, default_value = "100")]
    pub(super) volume: f32,
}

#[derive(Args)]
#[command(next_help_heading = "Connection")]
pub(super) struct Connection {
    /// The IP address and UDP port to listen on; port 0 picks one
    #[arg(long, global = true, value_name = "ADDR", value_parser = address, default_value = "0.0.0.0:7777")]
    pub(super) bind: SocketAddr,
    /// How long the other side may be silent [default: 10]
    #[arg(long, global = true, value_name = "SECONDS", value_parser = timeout)]
    pub(super) timeout: Option<Duration>,
    /// How long a lost player's place is kept, and a client retries [default: 30]
    #[arg(long, global = true, value_name = "SECONDS", value_parser = seconds)]
    pub(super) rejoin: Option<Duration>,
    /// Ends the match when its host goes
    #[arg(long, global = true)]
    pub(super) no_migration: bool,
    /// Does not list the game on the local network
    #[arg(long, global = true)]
    pub(super) no_announce: bool,
    /// Updates per second, in place of the level's setting
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=240))]
    pub(super) send_rate: Option<u32>,
    /// What a server may send to each client in a second
    #[arg(long, global = true, value_name = "BYTES", value_parser = clap::value_parser!(u32).range(1000..))]
    pub(super) budget: Option<u32>,
}

#[derive(Args)]
#[command(next_help_heading = "Access")]
pub(super) struct Access {
    /// The password that a server demands, or a client gives [env: FYROX_NAIA_PASSWORD]
    #[arg(long, global = true, value_name = "TEXT", allow_hyphen_values = true)]
    pub(super) password: Option<String>,
    /// A file whose first line is the password
    #[arg(long, global = true, value_name = "FILE")]
    pub(super) password_file: Option<PathBuf>,
    /// Where the server keeps its key, made if missing; with --certificate, its PEM key
    #[arg(long, global = true, value_name = "FILE")]
    pub(super) key: Option<PathBuf>,
    /// The server's PEM certificate
    #[arg(long, global = true, value_name = "FILE")]
    pub(super) certificate: Option<PathBuf>,
    /// Joins only the server that printed this fingerprint
    #[arg(long, global = true, value_name = "FINGERPRINT", value_parser = fingerprint)]
    pub(super) pin: Option<Fingerprint>,
    /// Sets a limit, such as players=16; may be repeated
    #[arg(long, global = true, value_name = "NAME=N", value_parser = settings::parse_limit)]
    pub(super) limit: Vec<(String, u32)>,
}

#[derive(Args)]
#[command(next_help_heading = "Operation")]
pub(super) struct Operation {
    /// Serves Prometheus metrics over HTTP at this address
    #[arg(long, global = true, value_name = "ADDR", value_parser = address)]
    pub(super) metrics: Option<SocketAddr>,
    /// Reports to the Agones sidecar on AGONES_SDK_HTTP_PORT
    #[arg(long, global = true)]
    pub(super) agones: bool,
    /// How long a round may go on after a signal to stop [default: 0, or 600 with --agones]
    #[arg(long, global = true, value_name = "SECONDS", value_parser = seconds)]
    pub(super) drain: Option<Duration>,
    /// Leaves when the standard input closes, as it does when the parent process ends
    #[arg(long, global = true)]
    pub(super) exit_with_stdin: bool,
    /// Also logs Fyrox's information messages
    #[arg(long, global = true)]
    pub(super) verbose: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Testing")]
pub(super) struct Testing {
    /// Leaves after playing for this long
    #[arg(long, global = true, value_name = "SECONDS", value_parser = seconds)]
    pub(super) seconds: Option<Duration>,
    /// Writes this peer's view as JSON just before leaving
    #[arg(long, global = true, value_name = "FILE")]
    pub(super) report: Option<PathBuf>,
    /// Adds this much to the round trip
    #[arg(long, global = true, value_name = "MS", value_parser = milliseconds, default_value = "0")]
    pub(super) latency: Duration,
    /// Varies the delay by this much
    #[arg(long, global = true, value_name = "MS", value_parser = milliseconds, default_value = "0")]
    pub(super) jitter: Duration,
    /// Loses this share of the packets, each way
    #[arg(long, global = true, value_name = "PERCENT", value_parser = percent, default_value = "0")]
    pub(super) loss: f32,
    /// Doubles this share of the packets, each way
    #[arg(long, global = true, value_name = "PERCENT", value_parser = percent, default_value = "0")]
    pub(super) duplication: f32,
    /// Seeds the match's randomness and the simulated network
    #[arg(long, global = true, value_name = "N")]
    pub(super) seed: Option<u64>,
    /// Starts with the network overlay open (F3)
    #[arg(long, global = true)]
    pub(super) overlay: bool,
    /// Draws the server's pose beside each shown one (F4 in the overlay)
    #[arg(long, global = true)]
    pub(super) draw_server_poses: bool,
    /// Logs each misprediction (F5 in the overlay)
    #[arg(long, global = true)]
    pub(super) log_mispredictions: bool,
}

impl Options {
    pub(super) fn has_window(&self) -> bool {
        !self.play.headless
            && matches!(
                self.command,
                None | Some(Command::Host | Command::Client { .. })
            )
    }

    /// Whether the player chooses what to do, and comes back to the menu after a match.
    pub(super) fn has_menu(&self) -> bool {
        self.command.is_none() && self.play.override_scene.is_none()
    }
}

/// Clap's message, which takes several lines, as one.
pub(super) fn one_line(error: &clap::Error) -> String {
    let text = error.to_string();
    let parts: Vec<_> = text
        .trim_start_matches("error: ")
        .split("\n\n")
        .take_while(|part| !part.starts_with("Usage:") && !part.starts_with("For more"))
        .map(|part| part.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect();
    parts.join("; ")
}

fn number(text: &str, range: RangeInclusive<f64>) -> Outcome<f64> {
    let value = text.parse().ok().filter(|value| range.contains(value));
    value.ok_or_else(|| {
        format!(
            "expected a number from {} to {}",
            range.start(),
            range.end()
        )
    })
}

fn seconds(text: &str) -> Outcome<Duration> {
    number(text, 0.0..=1e9).map(Duration::from_secs_f64)
}

fn timeout(text: &str) -> Outcome<Duration> {
    number(text, 0.5..=3600.0).map(Duration::from_secs_f64)
}

fn milliseconds(text: &str) -> Outcome<Duration> {
    number(text, 0.0..=10_000.0).map(|ms| Duration::from_secs_f64(ms / 1000.0))
}

/// As a fraction from 0 to 1.
fn percent(text: &str) -> Outcome<f32> {
    number(text.trim_end_matches('%'), 0.0..=100.0).map(|percent| percent as f32 / 100.0)
}

fn address(text: &str) -> Outcome<SocketAddr> {
    let text = text
        .strip_prefix("localhost:")
        .map_or(text.to_owned(), |port| format!("127.0.0.1:{port}"));
    text.parse()
        .map_err(|_| "expected an IP address and a port, such as 0.0.0.0:7777 or [::1]:0".into())
}

fn fingerprint(text: &str) -> Outcome<Fingerprint> {
    text.parse().map_err(|error| format!("{error}"))
}

fn size(text: &str) -> Outcome<(u32, u32)> {
    let side = |text: &str| {
        text.parse()
            .ok()
            .filter(|pixels| (64..=16_384).contains(pixels))
    };
    text.split_once(['x', 'X'])
        .and_then(|(width, height)| side(width).zip(side(height)))
        .ok_or_else(|| "expected a size such as 400x300, each side from 64 to 16384".into())
}

fn position(text: &str) -> Outcome<(i32, i32)> {
    let coordinate = |text: &str| text.trim().parse::<i16>().ok().map(i32::from);
    text.split_once(',')
        .and_then(|(x, y)| coordinate(x).zip(coordinate(y)))
        .ok_or_else(|| "expected a position such as 10,40".into())
}
