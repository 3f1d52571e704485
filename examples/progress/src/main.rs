//! A server that keeps its players' progress across restarts. A player earns a point for each tick
//! played, and the points are saved in the file that `PROGRESS_FILE` names, or in `progress.json`.
//!
//! Players are known by name, so anyone can pose as anyone. A real game checks a token in `admit`.

mod store;

use fyrox_naia::{NetError, prelude::*};
use std::{collections::BTreeMap, process::ExitCode};
use store::Points;

/// The most progress that a crash loses, besides the time that a save takes.
const SAVE_SECONDS: f32 = 1.0;

/// The match's state: the points of the players who are in it, once they have been loaded.
type Scores = BTreeMap<PlayerId, u64>;

#[net_script("6f1d3b52-90c7-4e0a-8b64-2a5c7d19e3f8")]
struct Keeper {
    next_save: Timer,
    /// So that saves do not pile up behind a slow disk.
    saving: bool,
}

#[net_script]
impl NetScript for Keeper {
    fn admit(&mut self, player: &Player, ctx: &mut NetContext) -> Result<(), String> {
        if ctx.players().any(|other| other.name == player.name) {
            return Err("someone with your name is playing".to_owned());
        }
        Ok(())
    }

    fn on_player_joined(&mut self, player: &Player, ctx: &mut NetContext) -> GameResult {
        // After a level change, the match has newer points than the file.
        if scores(ctx).contains_key(&player.id) {
            return Ok(());
        }
        let (id, load) = (player.id, store::load(player.name.clone()));
        ctx.start_task(load, move |_: &mut Self, points, ctx| {
            resume(id, points, ctx)
        })?;
        Ok(())
    }

    fn tick(&mut self, ctx: &mut NetContext) -> GameResult {
        for points in scores(ctx).values_mut() {
            *points = points.saturating_add(1);
        }
        if self.next_save.finished(ctx) && !self.saving && !scores(ctx).is_empty() {
            let save = store::save(by_name(ctx));
            ctx.start_task(save, |keeper: &mut Self, saved, _| {
                keeper.saving = false;
                Ok(saved?)
            })?;
            (self.saving, self.next_save) = (true, ctx.timer(SAVE_SECONDS));
        }
        Ok(())
    }

    /// It runs for everyone when the server stops, too.
    fn on_player_left(&mut self, player: &Player, ctx: &mut NetContext) -> GameResult {
        if let Some(points) = scores(ctx).remove(&player.id) {
            println!("{:?} leaves with {points}", player.name);
            ctx.start_detached(store::save([(player.name.clone(), points)].into()))?;
        }
        Ok(())
    }
}

fn resume(id: PlayerId, points: Result<u64, NetError>, ctx: &mut NetContext) -> GameResult {
    // Playing on from zero would overwrite what could not be read.
    let points = points.inspect_err(|_| ctx.kick(id, "your progress cannot be loaded"))?;
    if let Some(player) = ctx.player(id) {
        println!("{:?} resumes with {points}", player.name);
        scores(ctx).insert(id, points);
    }
    Ok(())
}

fn scores<'a>(ctx: &'a mut NetContext) -> &'a mut Scores {
    ctx.match_state().expect("only the server keeps score")
}

fn by_name(ctx: &mut NetContext) -> Points {
    let scores = scores(ctx).clone();
    let entry = |player: &Player| Some((player.name.clone(), *scores.get(&player.id)?));
    ctx.players().filter_map(entry).collect()
}

fn main() -> ExitCode {
    let game = Game::new("progress")
        .script::<Keeper>()
        .level("level", "data/level.rgs")
        .command("points", "shows the players' points", |_, ctx| {
            Ok(format!("points: {:?}", by_name(ctx)))
        });
    fyrox_naia::run(game)
}
