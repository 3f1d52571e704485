//! The command line. A `--config` file's keys are these same flags.

use super::{toml_values as de, values};
use clap::{Args, Parser, Subcommand, ValueEnum};
use fyrox_naia_core::{DisconnectReason, rooms::InviteCode};
use fyrox_naia_io::quic::Fingerprint;
use serde::Deserialize;
use std::{net::SocketAddr, path::PathBuf, time::Duration};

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
    pub(super) browsers: Browsers,
    #[command(flatten)]
    pub(super) watching: Watching,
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
        /// The server: a host name or an IP address, with an optional port; with a lobby, also an invite code
        #[arg(value_name = "ADDR", required = true)]
        address: Vec<String>,
    },
    /// Joins an open room of a lobby, or else hosts one
    Quick,
    /// Joins a server with many light bots, to see how it bears the load
    Bots {
        /// The server: a host name or an IP address, with an optional port
        #[arg(value_name = "ADDR")]
        address: String,
        /// How many players
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1000))]
        count: u16,
    },
    /// Plays a recording
    Watch {
        /// A file that --record has made
        #[arg(value_name = "FILE")]
        recording: PathBuf,
        /// Where to start
        #[arg(long, value_name = "SECONDS", value_parser = values::seconds, default_value = "0")]
        seek: Duration,
    },
    /// Lists the set-up mistakes in data/
    Check,
}

#[derive(Args, Deserialize)]
#[serde(default)]
#[command(next_help_heading = "Playing")]
pub(super) struct Play {
    /// The game to serve or host [default: the first]
    #[arg(long, global = true, value_name = "NAME")]
    #[serde(deserialize_with = "de::text")]
    pub(super) game: Option<String>,
    /// A level's file, in place of --game; with no command, it is played alone
    #[arg(long, short, global = true, value_name = "SCENE")]
    #[serde(deserialize_with = "de::path")]
    pub(super) override_scene: Option<PathBuf>,
    /// The player's name, or a server's name in lists of games
    #[arg(long, global = true, value_name = "NAME")]
    #[serde(deserialize_with = "de::text")]
    pub(super) name: Option<String>,
    /// Plays by itself, through the same inputs as a player
    #[arg(long, global = true)]
    #[serde(deserialize_with = "de::switch")]
    pub(super) bot: bool,
    /// Runs with no window or audio
    #[arg(long, global = true)]
    #[serde(deserialize_with = "de::switch")]
    pub(super) headless: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(super) enum Quality {
    Low,
    Medium,
    High,
}

impl Quality {
    pub(super) fn label(self) -> &'static str {
        match self {
            Self::Low => "Low",
            Self::Medium => "Medium",
            Self::High => "High",
        }
    }
}

#[derive(Args, Deserialize)]
#[serde(default)]
#[command(next_help_heading = "Window")]
pub(super) struct Window {
    /// The window's size in pixels [default: 1280x720, scaled as the display is on Windows and macOS]
    #[arg(long = "window", global = true, value_name = "WxH", value_parser = values::size)]
    #[serde(rename = "window", deserialize_with = "de::size")]
    pub(super) size: Option<(u32, u32)>,
    /// Its top left corner on the screen
    #[arg(long, global = true, value_name = "X,Y", value_parser = values::position, allow_hyphen_values = true)]
    #[serde(deserialize_with = "de::position")]
    pub(super) position: Option<(i32, i32)>,
    /// Its title [default: the game's name]
    #[arg(long, global = true, value_name = "TEXT")]
    #[serde(deserialize_with = "de::text")]
    pub(super) title: Option<String>,
    /// Fills the screen
    #[arg(long, global = true)]
    #[serde(deserialize_with = "de::switch")]
    pub(super) fullscreen: bool,
    /// Shadows and effects [default: as last chosen, or medium]
    #[arg(long, global = true, value_name = "LEVEL")]
    pub(super) quality: Option<Quality>,
    /// Frames per second at most [default: the screen's rate, and 30 without the focus]
    #[arg(long, global = true, value_name = "N", value_parser = values::fps)]
    #[serde(deserialize_with = "de::fps")]
    pub(super) fps: Option<u32>,
    /// Loudness [default: as last chosen, or 100]
    #[arg(long, global = true, value_name = "PERCENT", value_parser = values::percent)]
    #[serde(deserialize_with = "de::percent")]
    pub(super) volume: Option<f32>,
    /// Where the menu remembers the player's choices [default: in the user's config folder]
    #[arg(long, global = true, value_name = "FILE")]
    #[serde(deserialize_with = "de::path")]
    pub(super) preferences: Option<PathBuf>,
}

impl Window {
    pub(super) fn quality(&self) -> Quality {
        self.quality.unwrap_or(Quality::Medium)
    }

    /// From 0 to 1.
    pub(super) fn volume(&self) -> f32 {
        self.volume.unwrap_or(1.0)
    }
}

#[derive(Args, Deserialize)]
#[serde(default)]
#[command(next_help_heading = "Connection")]
pub(super) struct Connection {
    /// The IP address and UDP port to listen on; port 0 picks one
    #[arg(long, global = true, value_name = "ADDR", value_parser = values::address, default_value = "0.0.0.0:7777")]
    #[serde(deserialize_with = "de::address")]
    pub(super) bind: SocketAddr,
    /// How long the other side may be silent [default: 10]
    #[arg(long, global = true, value_name = "SECONDS", value_parser = values::timeout)]
    #[serde(deserialize_with = "de::timeout")]
    pub(super) timeout: Option<Duration>,
    /// How long a lost player's place is kept, and a client retries [default: 30]
    #[arg(long, global = true, value_name = "SECONDS", value_parser = values::seconds)]
    #[serde(deserialize_with = "de::seconds")]
    pub(super) rejoin: Option<Duration>,
    /// Ends the match when its host goes
    #[arg(long, global = true)]
    #[serde(deserialize_with = "de::switch")]
    pub(super) no_migration: bool,
    /// Refuses to play with a peer whose gameplay data differs
    #[arg(long, global = true)]
    #[serde(deserialize_with = "de::switch")]
    pub(super) same_data: bool,
    /// Does not list the game on the local network
    #[arg(long, global = true)]
    #[serde(deserialize_with = "de::switch")]
    pub(super) no_announce: bool,
    /// The lobby for invite codes and quick match: the link that it prints [default: the game's own]
    #[arg(long, global = true, value_name = "LINK", value_parser = values::lobby)]
    #[serde(deserialize_with = "de::lobby")]
    pub(super) lobby: Option<String>,
    /// Uses no lobby, even if the game has one
    #[arg(long, global = true)]
    #[serde(deserialize_with = "de::switch")]
    pub(super) no_lobby: bool,
    /// Lists the room at the lobby, and lets quick matches into it
    #[arg(long, global = true)]
    #[serde(deserialize_with = "de::switch")]
    pub(super) public: bool,
    /// Updates per second, in place of the level's setting
    #[arg(long, global = true, value_name = "N", value_parser = values::send_rate)]
    #[serde(deserialize_with = "de::send_rate")]
    pub(super) send_rate: Option<u32>,
    /// What a server may send to each client in a second
    #[arg(long, global = true, value_name = "BYTES", value_parser = values::budget)]
    #[serde(deserialize_with = "de::budget")]
    pub(super) budget: Option<u32>,
}

#[derive(Args, Deserialize)]
#[serde(default)]
#[command(next_help_heading = "Access")]
pub(super) struct Access {
    /// The password that a server demands, or a client gives [env: FYROX_NAIA_PASSWORD]
    #[arg(long, global = true, value_name = "TEXT", allow_hyphen_values = true)]
    #[serde(deserialize_with = "de::text")]
    pub(super) password: Option<String>,
    /// A file whose first line is the password
    #[arg(long, global = true, value_name = "FILE")]
    #[serde(deserialize_with = "de::path")]
    pub(super) password_file: Option<PathBuf>,
    /// Where the server keeps its key, made if missing; with --certificate, its PEM key
    #[arg(long, global = true, value_name = "FILE")]
    #[serde(deserialize_with = "de::path")]
    pub(super) key: Option<PathBuf>,
    /// The server's PEM certificate
    #[arg(long, global = true, value_name = "FILE")]
    #[serde(deserialize_with = "de::path")]
    pub(super) certificate: Option<PathBuf>,
    /// Joins only the server that printed this fingerprint
    #[arg(long, global = true, value_name = "FINGERPRINT", value_parser = values::fingerprint)]
    #[serde(deserialize_with = "de::fingerprint")]
    pub(super) pin: Option<Fingerprint>,
    /// Sets a limit, such as players=16; may be repeated
    #[arg(long, global = true, value_name = "NAME=N", value_parser = values::parse_limit)]
    #[serde(skip)]
    pub(super) limit: Vec<(String, u32)>,
}

#[derive(Args, Deserialize)]
#[serde(default)]
#[command(next_help_heading = "Operation")]
pub(super) struct Operation {
    /// Serves Prometheus metrics over HTTP at this address
    #[arg(long, global = true, value_name = "ADDR", value_parser = values::address)]
    #[serde(deserialize_with = "de::address")]
    pub(super) metrics: Option<SocketAddr>,
    /// Reports to the Agones sidecar on AGONES_SDK_HTTP_PORT
    #[arg(long, global = true)]
    #[serde(deserialize_with = "de::switch")]
    pub(super) agones: bool,
    /// How long a round may go on after a signal to stop [default: 0, or 600 with --agones]
    #[arg(long, global = true, value_name = "SECONDS", value_parser = values::seconds)]
    #[serde(deserialize_with = "de::seconds")]
    pub(super) drain: Option<Duration>,
    /// How long the scripts' async work may go on when the program stops
    #[arg(long, global = true, value_name = "SECONDS", value_parser = values::seconds, default_value = "5")]
    #[serde(deserialize_with = "de::seconds")]
    pub(super) task_wait: Duration,
    /// How long a server that Agones has allocated waits for its first player
    #[arg(long, global = true, value_name = "SECONDS", value_parser = values::seconds, default_value = "300")]
    #[serde(deserialize_with = "de::seconds")]
    pub(super) join_wait: Duration,
    /// Leaves when the standard input closes, as it does when the parent process ends
    #[arg(long, global = true)]
    #[serde(deserialize_with = "de::switch")]
    pub(super) exit_with_stdin: bool,
    /// Also logs Fyrox's information messages
    #[arg(long, global = true)]
    #[serde(deserialize_with = "de::switch")]
    pub(super) verbose: bool,
}

#[derive(Args, Deserialize)]
#[serde(default)]
#[command(next_help_heading = "Browsers")]
pub(super) struct Browsers {
    /// Serves the web package at this IP address and TCP port, and prints a join link
    #[arg(long, global = true, value_name = "ADDR", value_parser = values::address)]
    #[serde(deserialize_with = "de::address")]
    pub(super) web: Option<SocketAddr>,
    /// The web package [default: web/ or dist/*-web/ beside data/]
    #[arg(long, global = true, value_name = "DIR")]
    #[serde(deserialize_with = "de::path")]
    pub(super) web_folder: Option<PathBuf>,
    /// The host name or IP address in the join link [default: this machine's address]
    #[arg(long, global = true, value_name = "HOST", value_parser = values::host)]
    #[serde(deserialize_with = "de::host")]
    pub(super) web_host: Option<String>,
    /// A PEM certificate from an authority, for --web-host
    #[arg(long, global = true, value_name = "FILE")]
    #[serde(deserialize_with = "de::path")]
    pub(super) web_certificate: Option<PathBuf>,
    /// That certificate's PEM key
    #[arg(long, global = true, value_name = "FILE")]
    #[serde(deserialize_with = "de::path")]
    pub(super) web_key: Option<PathBuf>,
}

#[derive(Args, Deserialize)]
#[serde(default)]
#[command(next_help_heading = "Watching")]
pub(super) struct Watching {
    /// Records the match into a file, for `watch`
    #[arg(long, global = true, value_name = "FILE")]
    #[serde(deserialize_with = "de::path")]
    pub(super) record: Option<PathBuf>,
    /// Joins as a spectator
    #[arg(long, global = true)]
    #[serde(deserialize_with = "de::switch")]
    pub(super) spectate: bool,
    /// How many spectators a server takes [default: 0]
    #[arg(long, global = true, value_name = "N", value_parser = values::spectators)]
    #[serde(deserialize_with = "de::spectators")]
    pub(super) spectators: Option<u32>,
    /// How far behind the match they are kept [default: 0]
    #[arg(long, global = true, value_name = "SECONDS", value_parser = values::delay)]
    #[serde(deserialize_with = "de::delay")]
    pub(super) spectator_delay: Option<Duration>,
    /// Sends them what only some players see, too
    #[arg(long, global = true)]
    #[serde(deserialize_with = "de::switch")]
    pub(super) spectators_see_all: bool,
    /// Talks to the editor over the standard input and output
    #[arg(long, global = true, hide = true)]
    #[serde(skip)]
    pub(super) editor_link: bool,
}

#[derive(Args, Deserialize)]
#[serde(default)]
#[command(next_help_heading = "Testing")]
pub(super) struct Testing {
    /// Leaves after playing for this long
    #[arg(long, global = true, value_name = "SECONDS", value_parser = values::seconds)]
    #[serde(deserialize_with = "de::seconds")]
    pub(super) seconds: Option<Duration>,
    /// Writes this peer's view as JSON just before leaving
    #[arg(long, global = true, value_name = "FILE")]
    #[serde(deserialize_with = "de::path")]
    pub(super) report: Option<PathBuf>,
    /// Adds this much to the round trip
    #[arg(long, global = true, value_name = "MS", value_parser = values::milliseconds, default_value = "0")]
    #[serde(deserialize_with = "de::milliseconds")]
    pub(super) latency: Duration,
    /// Varies the delay by this much
    #[arg(long, global = true, value_name = "MS", value_parser = values::milliseconds, default_value = "0")]
    #[serde(deserialize_with = "de::milliseconds")]
    pub(super) jitter: Duration,
    /// Loses this share of the packets, each way
    #[arg(long, global = true, value_name = "PERCENT", value_parser = values::percent, default_value = "0")]
    #[serde(deserialize_with = "de::percent")]
    pub(super) loss: f32,
    /// Doubles this share of the packets, each way
    #[arg(long, global = true, value_name = "PERCENT", value_parser = values::percent, default_value = "0")]
    #[serde(deserialize_with = "de::percent")]
    pub(super) duplication: f32,
    /// Limits each way to this many kilobits a second, behind a router's queue
    #[arg(long, global = true, value_name = "KBIT", value_parser = values::bandwidth)]
    #[serde(deserialize_with = "de::bandwidth")]
    pub(super) bandwidth: Option<u32>,
    /// Seeds the match's randomness and the simulated network
    #[arg(long, global = true, value_name = "N")]
    pub(super) seed: Option<u64>,
    /// Starts with the network overlay open (F3)
    #[arg(long, global = true)]
    #[serde(deserialize_with = "de::switch")]
    pub(super) overlay: bool,
    /// Draws the server's pose beside each shown one (F4 in the overlay)
    #[arg(long, global = true)]
    #[serde(deserialize_with = "de::switch")]
    pub(super) draw_server_poses: bool,
    /// Logs each misprediction (F5 in the overlay)
    #[arg(long, global = true)]
    #[serde(deserialize_with = "de::switch")]
    pub(super) log_mispredictions: bool,
}

/// What a config file leaves out has the flags' default.
macro_rules! default_as_in_help {
    ($($group:ident: $kind:ty),*) => {$(
        impl Default for $kind {
            fn default() -> Self {
                Options::parse_from([""]).$group
            }
        }
    )*};
}

default_as_in_help!(play: Play, window: Window, connection: Connection, watching: Watching);
default_as_in_help!(access: Access, operation: Operation, browsers: Browsers, testing: Testing);

impl Options {
    pub(super) fn has_window(&self) -> bool {
        !self.play.headless
            && matches!(
                self.command,
                None | Some(
                    Command::Host | Command::Client { .. } | Command::Quick | Command::Watch { .. }
                )
            )
    }

    /// Must be called before the working directory changes.
    pub(super) fn make_paths_absolute(&mut self) {
        let recording = match &mut self.command {
            Some(Command::Watch { recording, .. }) => Some(recording),
            _ => None,
        };
        let paths = [
            &mut self.browsers.web_folder,
            &mut self.browsers.web_certificate,
            &mut self.browsers.web_key,
            &mut self.watching.record,
        ];
        for path in paths.into_iter().flatten().chain(recording) {
            *path = std::path::absolute(&path).unwrap_or_else(|_| path.clone());
        }
    }

    /// What to add to a failure to join, since a word can be a code as well as a host's name.
    pub(super) fn code_hint(&self, reason: &DisconnectReason, has_lobby: bool) -> &'static str {
        let is_code = |text: &str| text.parse::<InviteCode>().is_ok();
        match (&self.command, reason) {
            (Some(Command::Bots { address, .. }), DisconnectReason::Unreachable(_))
                if is_code(address) =>
            {
                "; `bots` takes an address, and no invite code"
            }
            (Some(Command::Client { address }), DisconnectReason::Unreachable(_))
                if !has_lobby && is_code(&address.concat()) =>
            {
                "; if that is an invite code, give the lobby's link with --lobby"
            }
            _ => "",
        }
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
