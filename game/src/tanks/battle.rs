//! The match: scores, rounds and falling asteroids. It runs on the server.

use super::Tank;
use crate::scoreboard::short_name;
use fyrox_naia::prelude::*;

const BREAK_SECONDS: f32 = 6.0;

/// One player's points in this round.
#[net_value]
#[derive(Default)]
pub struct Score {
    pub player: PlayerId,
    pub points: u32,
}

/// Who last destroyed a player's tank.
#[net_value]
pub struct Kill {
    pub victim: PlayerId,
    /// `None` for a tank that no player drives.
    pub by: Option<PlayerId>,
}

/// The rules of a match. All that it remembers is observed, so it outlives a host.
#[net_script("7d1a4b20-52c3-4e8f-b6a1-3f9e0c5d7a04")]
pub struct Battle {
    /// A tank is worth 3 and an asteroid 1.
    pub points_to_win: InheritableVariable<u32>,
    /// The longest that a round lasts.
    pub round_seconds: InheritableVariable<f32>,
    /// What falls from the sky. Leave it empty for a clear sky.
    pub asteroid: Prefab,
    /// The time between two asteroids.
    pub asteroid_seconds: InheritableVariable<f32>,
    /// One for each player.
    #[net]
    pub scores: Vec<Score>,
    /// One for each player whose tank has been destroyed.
    #[net]
    pub kills: Vec<Kill>,
    /// Counts from 1.
    #[net]
    pub round: u32,
    /// False in the break between rounds, and with no players.
    #[net]
    pub playing: bool,
    /// When the round or the break ends.
    #[net]
    pub clock: Timer,
    /// When the next asteroid falls.
    #[net(next_host)]
    pub next_asteroid: Timer,
}

#[net_script]
impl NetScript for Battle {
    fn on_player_joined(&mut self, player: &Player, _: &mut NetContext) {
        self.scores.push(Score {
            player: player.id,
            points: 0,
        });
    }

    fn on_player_left(&mut self, player: &Player, _: &mut NetContext) {
        self.scores.retain(|score| score.player != player.id);
        self.kills.retain(|kill| kill.victim != player.id);
    }

    fn tick(&mut self, ctx: &mut NetContext) -> GameResult {
        let won = self
            .scores
            .iter()
            .any(|score| score.points >= *self.points_to_win);
        if self.scores.is_empty() {
            (self.playing, self.clock) = (false, Timer::default());
        } else if self.playing && (won || self.clock.finished(ctx)) {
            (self.playing, self.clock) = (false, ctx.timer(BREAK_SECONDS));
        } else if self.clock.finished(ctx) {
            self.start_round(ctx);
        } else if self.playing
            && self.asteroid.is_some()
            && ctx.cooldown(&mut self.next_asteroid, *self.asteroid_seconds)
        {
            self.drop_asteroid(ctx)?;
        }
        ctx.set_round_in_progress(self.playing);
        Ok(())
    }
}

impl Battle {
    pub const TANK_POINTS: u32 = 3;
    pub const ASTEROID_POINTS: u32 = 1;

    /// Gives a player points, if a round is being played.
    pub fn award(player: Option<PlayerId>, points: u32, ctx: &mut NetContext) {
        ctx.modify_single(|battle: &mut Self, _| {
            let score = battle
                .scores
                .iter_mut()
                .find(|score| Some(score.player) == player);
            if let Some(score) = score.filter(|_| battle.playing) {
                score.points += points;
            }
        });
    }

    /// Scores a destroyed tank, and notes who destroyed it.
    pub(super) fn record_kill(
        by: Option<PlayerId>,
        victim: Option<PlayerId>,
        ctx: &mut NetContext,
    ) {
        let [winner, loser] =
            [by, victim].map(|it| it.map_or("The computer".to_owned(), |it| short_name(it, ctx)));
        ctx.mark(&format!("{winner} destroyed {loser}"));
        Self::award(by, Self::TANK_POINTS, ctx);
        ctx.modify_single(|battle: &mut Self, _| {
            battle.kills.retain(|kill| Some(kill.victim) != victim);
            battle
                .kills
                .extend(victim.map(|victim| Kill { victim, by }));
        });
    }

    /// The player with more points than any other.
    pub fn leader(&self) -> Option<PlayerId> {
        let best = self.scores.iter().max_by_key(|score| score.points)?;
        let equals = self
            .scores
            .iter()
            .filter(|score| score.points == best.points)
            .count();
        (equals == 1 && best.points > 0).then_some(best.player)
    }

    fn start_round(&mut self, ctx: &mut NetContext) {
        self.round += 1;
        ctx.mark(&format!("Round {}", self.round));
        self.playing = true;
        self.clock = ctx.timer(*self.round_seconds);
        self.next_asteroid = ctx.timer(*self.asteroid_seconds);
        self.scores.iter_mut().for_each(|score| score.points = 0);
        ctx.modify_all(|tank: &mut Tank, _| {
            if *tank.health > 0 {
                *tank.health = tank.full_health;
            }
        });
    }

    fn drop_asteroid(&mut self, ctx: &mut NetContext) -> GameResult {
        let mut within = |limit: f32| Vector3::from_fn(|_, _| ctx.random(-limit..limit));
        let above_the_centre = within(12.0) + Vector3::y() * 50.0;
        let spawn = Spawn::at(above_the_centre)
            .velocity(within(2.0))
            .spin(within(3.0));
        ctx.spawn(&self.asteroid, spawn)?;
        Ok(())
    }
}
