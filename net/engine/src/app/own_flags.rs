//! A game's own flags, among the library's.

use super::{Outcome, options::Options};
use clap::{Arg, Args, Command, CommandFactory};

/// The library's command line with `F`'s flags, which like the others go before or after a command.
pub(super) fn command<F: Args>() -> Outcome<Command> {
    let mut command = Options::command().next_help_heading("Game");
    let own = F::augment_args(Command::new("game"));
    let mut built = command.clone();
    // This adds --help, and gives each command the flags.
    built.build();
    for flag in own.get_arguments() {
        let mut taken = built.get_subcommands().flat_map(Command::get_arguments);
        if taken.any(|taken| clash(flag, taken)) {
            let name = flag.get_id();
            return Err(format!(
                "the game's flag `{name}` has the name of one of the library's; rename it"
            ));
        }
        // Clap cannot demand a flag that may stand in several places.
        let anywhere = !flag.is_required_set() && !flag.is_positional();
        command = command.arg(flag.clone().global(anywhere));
    }
    // A group is named after its struct, which may well be `Options` too.
    for group in own.get_groups() {
        let commands = built.get_subcommands().chain([&built]);
        let mut taken = commands.flat_map(Command::get_groups);
        if !taken.any(|taken| taken.get_id() == group.get_id()) {
            command = command.group(group);
        }
    }
    Ok(command)
}

fn clash(own: &Arg, taken: &Arg) -> bool {
    own.get_id() == taken.get_id()
        || (own.get_long().is_some() && own.get_long() == taken.get_long())
        || (own.get_short().is_some() && own.get_short() == taken.get_short())
}

#[cfg(test)]
mod tests {
    use super::*;
    use clap::FromArgMatches;

    #[derive(Args)]
    struct Window {
        #[arg(long)]
        address: Option<String>,
    }

    #[test]
    fn a_flag_goes_before_or_after_the_command() {
        #[derive(Args)]
        struct Play {
            #[arg(long, default_value = "3")]
            lives: u8,
        }
        for (line, lives) in [
            ("x --lives 5 host", 5),
            ("x client a --lives 6", 6),
            ("x", 3),
        ] {
            let flags = command::<Play>().unwrap().get_matches_from(line.split(' '));
            assert_eq!(Play::from_arg_matches(&flags).unwrap().lives, lives);
            assert!(Options::from_arg_matches(&flags).is_ok());
        }
    }

    #[test]
    fn a_name_that_is_taken_is_an_error() {
        #[derive(Args)]
        struct Short {
            #[arg(short)]
            hard: bool,
        }
        assert!(command::<Short>().unwrap_err().contains("`hard`"));
        // It is the argument of `client`.
        assert!(command::<Window>().unwrap_err().contains("`address`"));
    }
}
