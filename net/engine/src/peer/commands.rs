//! What an operator can tell a server, one line at a time.

use super::{network::Network, venue::Surroundings};
use crate::{
    api::{Player, PlayerId, plain_text},
    sim::Bans,
};
use std::net::IpAddr;

type Reply = Result<String, String>;
type Run = fn(&mut Network, &mut Surroundings, &str) -> Reply;

/// Each command's usage, whose first word is its name, and its help.
const BUILT_IN: [(&str, &str, Run); 7] = [
    ("players", "lists the players", players),
    ("kick ID [REASON]", "removes a player", kick),
    (
        "ban [ID [REASON]]",
        "removes a player and refuses that address, or lists the bans",
        ban,
    ),
    ("unban ADDRESS", "lifts a ban", unban),
    (
        "level [NAME]",
        "changes the level, or lists the levels",
        level,
    ),
    ("say TEXT", "writes in the chat, as the server", say),
    ("help", "lists the commands", help),
];
const NOT_SERVING: &str = "commands need a match that this program serves or hosts";
/// The most of a mistyped word that is shown back.
const ECHO_CHARS: usize = 40;

pub(super) fn run(network: &mut Network, at: &mut Surroundings, line: &str) -> Reply {
    let (name, arguments) = first_word(line);
    if name.is_empty() {
        return Ok(String::new());
    }
    if network.server().is_none() {
        return Err(NOT_SERVING.to_owned());
    }
    let is_named = |usage: &str| first_word(usage).0.eq_ignore_ascii_case(name);
    let own = network.game().commands().rfind(|it| is_named(&it.usage));
    if let Some(run) = own.map(|command| command.run) {
        let reply = network.with_context(at, None, |ctx| run(arguments, ctx));
        return reply.ok_or(NOT_SERVING)?;
    }
    match BUILT_IN.iter().find(|(usage, ..)| is_named(usage)) {
        Some((.., run)) => run(network, at, arguments),
        None => Err(format!("there is no command {}; try `help`", echo(name))),
    }
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim_start())
}

fn echo(word: &str) -> String {
    format!("`{}`", plain_text(word, ECHO_CHARS))
}

/// The name is quoted, so that it cannot pass for the rest of the line.
fn label(player: &Player) -> String {
    let kind = if player.spectator {
        "spectator"
    } else {
        "player"
    };
    format!("{kind} {} {:?}", player.id, player.name)
}

fn list(lines: impl Iterator<Item = String>, if_empty: &str) -> Reply {
    let lines: Vec<_> = lines.collect();
    if lines.is_empty() {
        return Ok(if_empty.to_owned());
    }
    Ok(lines.join("\n"))
}

fn players(network: &mut Network, _: &mut Surroundings, _: &str) -> Reply {
    let connections = network.connections();
    let line = |player: &Player| {
        let link = connections.iter().find(|(id, _)| *id == player.id);
        let state = match link {
            Some((_, link)) => format!("{} ms", link.rtt.as_millis()),
            None if Some(player.id) == network.local_player() => "the host".to_owned(),
            None if player.spectator => "watching".to_owned(),
            None if player.computer => "the computer".to_owned(),
            None => "not connected".to_owned(),
        };
        let from = player.address().map(|address| format!(" from {address}"));
        format!("{}{}, {state}", label(player), from.unwrap_or_default())
    };
    list(everyone(network).map(line), "no players")
}

fn everyone(network: &Network) -> impl Iterator<Item = &Player> {
    let spectators = network.server().into_iter().flat_map(|it| it.spectators());
    network.players().chain(spectators)
}

/// Only by id: names need not differ, and players choose them.
fn removable_player(network: &Network, word: &str) -> Result<Player, String> {
    let Ok(id) = word.parse().map(PlayerId) else {
        return Err("give a player's number, as `players` shows it".to_owned());
    };
    if Some(id) == network.local_player() {
        return Err(format!("player {id} is the host"));
    }
    let player = everyone(network).find(|player| player.id == id);
    player.cloned().ok_or(format!("there is no player {id}"))
}

fn kick(network: &mut Network, at: &mut Surroundings, arguments: &str) -> Reply {
    let (id, reason) = first_word(arguments);
    let player = removable_player(network, id)?;
    let reason = if reason.is_empty() { "kicked" } else { reason };
    network.with_context(at, None, |ctx| ctx.kick(player.id, reason));
    Ok(format!("kicked {}", label(&player)))
}

fn ban(network: &mut Network, at: &mut Surroundings, arguments: &str) -> Reply {
    let (id, reason) = first_word(arguments);
    if id.is_empty() {
        let bans = Bans::of(&mut network.sim).iter();
        return list(bans.map(|(ip, why)| format!("{ip} {why}")), "no bans");
    }
    let player = removable_player(network, id)?;
    let Some(address) = player.address() else {
        let player = label(&player);
        return Err(format!("{player} has no known address; use `kick`"));
    };
    let reason = match reason {
        "" => "banned".to_owned(),
        reason => format!("banned: {reason}"),
    };
    network.with_context(at, None, |ctx| ctx.kick(player.id, &reason));
    Bans::of(&mut network.sim).add(address, reason);
    Ok(format!("banned {} at {}", label(&player), address.ip()))
}

fn unban(network: &mut Network, _: &mut Surroundings, address: &str) -> Reply {
    let Ok(address) = address.parse::<IpAddr>() else {
        return Err("give an IP address, as `ban` lists it".to_owned());
    };
    if !Bans::of(&mut network.sim).remove(address) {
        return Err(format!("{address} is not banned"));
    }
    Ok(format!("{address} may join again"))
}

fn level(network: &mut Network, at: &mut Surroundings, name: &str) -> Reply {
    if name.is_empty() {
        let names: Vec<_> = network.game().levels().map(|(name, _)| name).collect();
        let present = network.level().unwrap_or_default();
        return Ok(format!("in {present}; the levels are {}", names.join(", ")));
    }
    let changed = network.with_context(at, None, |ctx| ctx.change_level(name));
    changed
        .ok_or(NOT_SERVING)?
        .map_err(|error| error.to_string())?;
    Ok(format!("changing to {name}"))
}

fn say(network: &mut Network, _: &mut Surroundings, text: &str) -> Reply {
    if text.is_empty() {
        return Err("give the text to say".to_owned());
    }
    if network.sim.level.chat().is_none() {
        return Err("nobody would see it, since this level has no Chat component".to_owned());
    }
    network.announce(text).map_err(|error| error.to_string())?;
    // The log shows the line as it was sent.
    Ok(String::new())
}

fn help(network: &mut Network, _: &mut Surroundings, _: &str) -> Reply {
    let built_in = BUILT_IN.iter().map(|(usage, help, _)| (*usage, *help));
    let own = network.game().commands().map(|it| (&*it.usage, &*it.help));
    let mut lines: Vec<(&str, &str)> = Vec::new();
    for (usage, help) in built_in.chain(own) {
        let name = first_word(usage).0;
        lines.retain(|(earlier, _)| !first_word(earlier).0.eq_ignore_ascii_case(name));
        lines.push((usage, help));
    }
    list(
        lines.iter().map(|(usage, help)| format!("{usage}: {help}")),
        "",
    )
}
