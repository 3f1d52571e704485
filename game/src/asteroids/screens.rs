//! What the local player sees of the match, and the ready button. The widgets are in `hud.ui`.

use super::{HALF_SIZE, Phase, Referee, Seat, SetReady};
use crate::{hints, top_view};
use fyrox_naia::prelude::*;
use std::cmp::Reverse;

/// How many player rows the lobby and the scoreboard have.
const ROWS: usize = 8;
const KEYS: &[(&str, &str)] = &[
    ("thrust", "thrust"),
    ("turn", "turn"),
    ("fire", "fire"),
    ("add_computer", "add a rival"),
];

/// The state that belongs to this machine alone.
#[derive(Default, Debug, Clone, Copy)]
pub(super) struct Screens {
    /// The countdown's number that was last beeped.
    count: Option<u32>,
    /// Keeps a bot from asking on every frame while its call is on the way.
    bot_pause: Timer,
}

impl Screens {
    pub(super) fn update(
        &mut self,
        referee: &Referee,
        controls: &Controls,
        ctx: &mut NetContext,
    ) -> GameResult {
        top_view::fit(HALF_SIZE.add_scalar(0.5), controls, ctx);
        let in_lobby = matches!(referee.phase, Phase::Lobby | Phase::Countdown);
        let (banner, notice) = (banner(referee), notice(referee, ctx));
        ctx.hud()
            .show("lobby", in_lobby)
            .show("scores", !in_lobby)
            .text("banner", banner)
            .text("keys", hints::list(controls, KEYS, " | "))
            .text("notice", notice);
        if in_lobby {
            self.lobby(referee, controls, ctx)
        } else {
            scoreboard(referee, ctx);
            Ok(())
        }
    }

    fn lobby(
        &mut self,
        referee: &Referee,
        controls: &Controls,
        ctx: &mut NetContext,
    ) -> GameResult {
        if controls.just("add_computer") {
            ctx.add_computer_player();
        }
        let seat = ctx.local_player().and_then(|you| referee.seat(you));
        let ready = seat.is_some_and(|seat| seat.ready);
        let bot_asks = ctx.is_bot() && seat.is_some() && !ready && self.bot_pause.finished(ctx);
        if bot_asks || controls.clicked("ready") || controls.just("ready") {
            self.bot_pause = ctx.timer(1.0);
            ctx.call_server(SetReady(!ready))?;
        }

        let counting = referee.phase == Phase::Countdown;
        let count = counting.then(|| (referee.phase_end.seconds_left(ctx).ceil() as u32).max(1));
        // Only downwards: a client's clock can step back a little, as when the host changes.
        if count.is_none() || self.count.is_none() || count < self.count {
            self.count = count;
            if counting {
                ctx.local_effect(&referee.beep_effect, Pose::default())?;
            }
        }
        let status = self
            .count
            .map_or("Waiting until all are ready".to_owned(), |count| {
                format!("Starting in {count}")
            });
        let label = if ready { "Not ready" } else { "Ready" };
        let label = format!("{label} ({})", controls.key_name("ready"));
        ctx.hud().text("status", status).text("ready label", label);

        for row in 0..ROWS {
            let seat = referee.seats.get(row);
            show_row("seat", row, seat, ctx);
            let (mark, color) = match seat.is_some_and(|seat| seat.ready) {
                true => ("READY", Color::opaque(120, 235, 140)),
                false => ("not ready", Color::opaque(140, 150, 175)),
            };
            let widget = format!("seat {row} mark");
            ctx.hud().text(&widget, mark).color(&widget, color);
        }
        Ok(())
    }
}

fn scoreboard(referee: &Referee, ctx: &mut NetContext) {
    let mut scores: Vec<_> = referee.scores.iter().collect();
    scores.sort_by_key(|score| Reverse(score.points));
    for row in 0..ROWS {
        show_row(
            "score",
            row,
            scores.get(row).and_then(|score| referee.seat(score.player)),
            ctx,
        );
    }
    for (row, score) in scores.iter().enumerate() {
        ctx.hud()
            .text(&format!("score {row} points"), score.points.to_string())
            .text(
                &format!("score {row} lives"),
                "\u{2022}".repeat(score.lives.min(9) as usize),
            );
    }
}

/// Shows a player's name in that player's colour, or hides the row.
fn show_row(table: &str, row: usize, seat: Option<&Seat>, ctx: &mut NetContext) {
    ctx.hud().show(&format!("{table} {row}"), seat.is_some());
    let Some((seat, player)) = seat.and_then(|seat| Some((seat, ctx.player(seat.player)?))) else {
        return;
    };
    let name = match (player.connected, ctx.local_player() == Some(player.id)) {
        (false, _) => format!("{} (away)", player.name),
        (true, true) => format!("{} (you)", player.name),
        (true, false) => player.name.clone(),
    };
    let widget = format!("{table} {row} name");
    ctx.hud()
        .text(&widget, name)
        .color(&widget, seat.paint.color());
}

fn banner(referee: &Referee) -> String {
    match (referee.phase, referee.winners.as_slice()) {
        (Phase::Winner, [winner]) => format!("{winner} wins!"),
        (Phase::Winner, winners) => format!("A tie: {}", winners.join(", ")),
        _ => String::new(),
    }
}

fn notice(referee: &Referee, ctx: &NetContext) -> String {
    if referee.phase != Phase::Playing {
        return String::new();
    }
    match ctx.local_player().and_then(|you| referee.score(you)) {
        None => "Watching until the next round".to_owned(),
        Some(score) if score.lives == 0 => "Out of lives".to_owned(),
        Some(score) => score.respawn.map_or_else(String::new, |timer| {
            format!("Next ship in {}", timer.seconds_left(ctx).ceil().max(1.0))
        }),
    }
}
