//! The scoreboard of Tanks, Outpost and Bumpers: the interface's texts `Score0` and `Ping0` in `Row0`, and so on.

use crate::palette::player_color;
use fyrox_naia::prelude::*;
use std::cmp::Reverse;

const ROWS: usize = 6;

/// Lists the best players. The local player takes the last row if not among them.
pub(crate) fn show(mut scores: Vec<(PlayerId, u32)>, ctx: &mut NetContext) {
    scores.sort_by_key(|&(player, points)| (Reverse(points), player));
    let own_row = scores
        .iter()
        .position(|(player, _)| Some(*player) == ctx.local_player());
    if let Some(row) = own_row.filter(|row| *row >= ROWS) {
        scores.swap(row, ROWS - 1);
    }
    for row in 0..ROWS {
        let widget = format!("Score{row}");
        ctx.hud().show(&format!("Row{row}"), row < scores.len());
        if let Some(&(player, points)) = scores.get(row) {
            let you = if Some(player) == ctx.local_player() {
                " (you)"
            } else {
                ""
            };
            let text = format!("{}{you}   {points}", short_name(player, ctx));
            let ping = ping(player, ctx);
            ctx.hud()
                .text(&format!("Ping{row}"), ping)
                .text(&widget, text)
                .color(&widget, player_color(player));
        }
    }
}

/// A player's round trip; nothing for the host, or for one who is away.
pub(crate) fn ping(player: PlayerId, ctx: &NetContext) -> String {
    match ctx.player(player) {
        Some(player) if player.connected && player.ping_ms > 0 => format!("{} ms", player.ping_ms),
        _ => String::new(),
    }
}

/// As much of a player's name as fits a small window.
pub(crate) fn short_name(player: PlayerId, ctx: &NetContext) -> String {
    ctx.player(player)
        .map(|player| player.name.chars().take(14).collect())
        .unwrap_or_default()
}
