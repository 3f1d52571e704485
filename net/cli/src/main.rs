//! The `fyrox-naia` command.

use clap::Parser;
use fyrox_naia_cli::{Monitor, Order, Outcome, Progress, Target, new_project, package};
use std::{
    env,
    io::{self, IsTerminal, Write},
    path::PathBuf,
    process::ExitCode,
};

/// Makes and packages multiplayer games for the Fyrox engine.
#[derive(Parser)]
#[command(name = "fyrox-naia", version)]
enum Command {
    /// Makes a networked project with the tutorial's two games in it
    New {
        /// A folder that is empty or does not exist; the game is named after it
        folder: PathBuf,
        /// fyrox-naia's git URL or checkout [default: the one that this command was built from]
        #[arg(long, value_name = "URL|DIR")]
        library: Option<String>,
    },
    /// Makes optimised packages of the project in this folder, and prints their paths
    Package {
        /// What to package for; may be repeated
        #[arg(long, value_delimiter = ',', default_value = "desktop")]
        target: Vec<Target>,
        /// Where to put the packages [default: dist/ in the project]
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
        /// A program that is already built for the one target, in place of building it
        #[arg(long, value_name = "FILE")]
        binary: Option<PathBuf>,
    },
}

struct Terminal;

impl Monitor for Terminal {
    fn report(&self, progress: Progress) {
        let mut errors = io::stderr();
        // A closed pipe is no reason to stop a build.
        let _ = match progress {
            Progress::Step(text) => writeln!(errors, "{text}"),
            Progress::Output(line) => writeln!(errors, "{line:<24}"),
            Progress::Compiled(done, all) if errors.is_terminal() => {
                write!(errors, "    {done} of {all}\r")
            }
            Progress::Compiled(..) => Ok(()),
        };
    }
}

fn main() -> ExitCode {
    match run(Command::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            eprintln!("error: {cause}");
            ExitCode::FAILURE
        }
    }
}

fn run(command: Command) -> Outcome {
    let lines = match command {
        Command::New { folder, library } => {
            new_project(&folder, library.as_deref())?;
            vec![format!(
                "Made {}. In that folder, run `cargo run --package editor` and press Start in the Network panel.",
                folder.display()
            )]
        }
        Command::Package {
            target,
            out,
            binary,
        } => {
            let order = Order {
                project: ".".into(),
                targets: target,
                out,
                binary,
                checker: env::var_os("FYROX_NAIA_EXECUTOR").map(PathBuf::from),
            };
            let made = package(&order, &Terminal)?;
            made.iter().map(|path| path.display().to_string()).collect()
        }
    };
    writeln!(io::stdout(), "{}", lines.join("\n")).map_err(|error| error.to_string())
}
