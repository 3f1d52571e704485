//! From options to the network's [`Settings`].

use super::{
    Outcome,
    options::{Access, Command, Options},
    values,
};
use crate::{api::Settings, script::Game};
use fyrox_naia_io::quic::ServerKey;
use fyrox_naia_io::{rooms, text_file};

/// Reads the files that the options name, so it must run before the working directory changes.
pub(super) fn from_options(options: &Options, game: &Game) -> Outcome<Settings> {
    let Options {
        play,
        connection,
        access,
        watching,
        testing,
        ..
    } = options;
    if watching.spectate && !matches!(options.command, None | Some(Command::Client { .. })) {
        return Err(
            "--spectate is for `client`; a server takes spectators with --spectators N".into(),
        );
    }
    let defaults = Settings::default();
    let mut conditions = defaults.conditions;
    conditions.latency = testing.latency;
    conditions.jitter = testing.jitter;
    conditions.loss = testing.loss;
    conditions.duplication = testing.duplication;
    conditions.bandwidth_kbit = testing.bandwidth.unwrap_or(0);
    conditions.seed = testing.seed.unwrap_or_else(|| fastrand::u64(..));
    let mut room = defaults.room.clone();
    room.visible = connection.public;
    Ok(Settings {
        lobby: lobby(options, game)?,
        room,
        name: play.name.clone().unwrap_or(defaults.name),
        bot: play.bot || matches!(options.command, Some(Command::Bots { .. })),
        presents: options.has_window(),
        conditions,
        timeout: connection.timeout.unwrap_or(defaults.timeout),
        rejoin_time: connection.rejoin.unwrap_or(defaults.rejoin_time),
        bind: connection.bind,
        announces: !connection.no_announce,
        host_migration: !connection.no_migration,
        same_data: connection.same_data,
        password: password(access)?,
        key: key(access)?,
        pin: access.pin,
        send_rate: connection.send_rate,
        budget_bytes_per_second: connection
            .budget
            .unwrap_or(defaults.budget_bytes_per_second),
        limits: values::limits(&access.limit)?,
        seed: testing.seed,
        spectate: watching.spectate,
        spectators: watching.spectators.unwrap_or(defaults.spectators),
        spectator_delay: watching.spectator_delay.unwrap_or(defaults.spectator_delay),
        spectators_see_all: watching.spectators_see_all,
        follows_editor: watching.editor_link,
        ..defaults
    })
}

fn lobby(options: &Options, game: &Game) -> Outcome<Option<String>> {
    let (connection, command) = (&options.connection, &options.command);
    let own = game
        .lobby_link()
        .map(|link| values::lobby(link))
        .transpose();
    let own = own.map_err(|cause| format!("`Game::lobby` has a {cause}"))?;
    // A player who binds to loopback wants nothing sent to the network.
    let hint = match own {
        Some(_) if !connection.no_lobby => "; the game's own is not used with a loopback --bind",
        _ => "",
    };
    let own = own.filter(|_| !connection.bind.ip().is_loopback());
    let is_wanted = !connection.no_lobby
        && !matches!(command, Some(Command::Bots { .. } | Command::Watch { .. }));
    let lobby = connection.lobby.clone().or(own).filter(|_| is_wanted);
    let Access {
        password,
        password_file,
        pin,
        ..
    } = &options.access;
    let is_quick = matches!(command, Some(Command::Quick));
    match &lobby {
        Some(_) if !rooms::SUPPORTED => {
            Err("a lobby needs the cargo feature `rooms` of fyrox-naia".into())
        }
        Some(_) if is_quick && (password.is_some() || password_file.is_some() || pin.is_some()) => {
            Err("a quick match is with strangers, and so takes no password and no pin".into())
        }
        None if is_quick => Err(format!(
            "`quick` needs a lobby; give its link with --lobby{hint}"
        )),
        None if connection.public && !connection.no_lobby => Err(format!(
            "--public needs a lobby; give its link with --lobby{hint}"
        )),
        _ => Ok(lobby),
    }
}

fn password(access: &Access) -> Outcome<Option<String>> {
    let password = match (&access.password, &access.password_file) {
        (Some(_), Some(_)) => return Err("give a password or a password file, not both".into()),
        (Some(password), None) => password.clone(),
        (None, Some(path)) => text_file::read(path)
            .map_err(|error| format!("cannot read {}: {error}", path.display()))?
            .lines()
            .next()
            .unwrap_or("")
            .to_owned(),
        (None, None) => return Ok(None),
    };
    // Most likely an unset secret: running with no password would let everybody in.
    if password.is_empty() {
        return Err("the password is empty; to run without one, do not set it".into());
    }
    Ok(Some(password))
}

fn key(access: &Access) -> Outcome<Option<ServerKey>> {
    let key = match (&access.certificate, &access.key) {
        (Some(certificate), Some(key)) => ServerKey::from_pem_files(certificate, key),
        (Some(_), None) => return Err("--certificate needs its PEM key in --key".into()),
        (None, Some(key)) => ServerKey::load_or_create(key),
        (None, None) => return Ok(None),
    };
    key.map(Some).map_err(|error| error.to_string())
}
