//! The rules of a round. All of their state is observed, so a late joiner or a new host needs no more.

use super::{Asteroid, Bullet, Paint, Ship, field, screens::Screens};

use fyrox_naia::prelude::*;

const SHIELD_SECONDS: f32 = 2.0;
const WINNER_SECONDS: f32 = 5.0;
/// Metres per second that each asteroid gains on the one before, so that every round ends.
const SPEED_UP: f32 = 0.5;
const TOP_SPEED: f32 = 16.0;

/// Where the match is.
#[net_value]
#[derive(Default, Copy)]
pub enum Phase {
    #[default]
    Lobby,
    Countdown,
    Playing,
    Winner,
}

/// A player who has loaded the level.
#[net_value]
#[derive(Default)]
pub struct Seat {
    pub player: PlayerId,
    /// No two seats share one.
    pub paint: Paint,
    pub ready: bool,
}

/// A player who takes part in the round. The others watch.
#[net_value]
#[derive(Default)]
pub struct Score {
    pub player: PlayerId,
    pub points: u32,
    pub lives: u32,
    /// Set while the player waits for a ship.
    pub respawn: Option<Timer>,
}

/// A call to the server: the sender is ready, or no longer is.
#[net_value]
pub struct SetReady(pub bool);

/// Runs the lobby and the rounds.
#[net_script("a57e201d-4c1b-4f0a-9b52-7d3e8c6f1a04")]
pub struct Referee {
    /// Each player's, at the start of a round.
    pub lives: InheritableVariable<u32>,
    /// From everyone being ready to the start of the round.
    pub countdown_seconds: InheritableVariable<f32>,
    /// From a wreck to the next ship.
    pub respawn_seconds: InheritableVariable<f32>,
    /// The shortest time between asteroids, in seconds. The longest is twice that.
    pub asteroid_seconds: InheritableVariable<f32>,
    /// Spawned for each life of each player.
    pub ship: Prefab,
    /// The large asteroid.
    pub asteroid: Prefab,
    /// Played on each second of the countdown.
    pub beep_effect: Prefab,
    /// Played at the end of a round.
    pub winner_effect: Prefab,

    /// Where the match is.
    #[net]
    pub phase: Phase,
    /// The end of the countdown, or of the winner's screen.
    #[net]
    pub phase_end: Timer,
    /// The lobby, in the order of arrival.
    #[net]
    pub seats: Vec<Seat>,
    /// Of the round in progress, or of the last one.
    #[net]
    pub scores: Vec<Score>,
    /// The names with the best score of the last round, kept even if those players leave.
    #[net]
    pub winners: Vec<String>,
    /// When the next asteroid enters.
    #[net(next_host)]
    pub next_asteroid: Timer,
    /// In this round.
    #[net(next_host)]
    pub asteroids_launched: u32,

    #[net(local)]
    screens: Screens,
}

#[net_script]
impl NetScript for Referee {
    #[on_server(allow_anyone)]
    fn set_ready(&mut self, SetReady(ready): SetReady, ctx: &mut NetContext) {
        if matches!(self.phase, Phase::Lobby | Phase::Countdown)
            && let Some(seat) = self
                .seats
                .iter_mut()
                .find(|seat| Some(seat.player) == ctx.sender())
        {
            seat.ready = ready;
        }
    }

    fn on_player_joined(&mut self, player: &Player, _: &mut NetContext) {
        if self.seat(player.id).is_none() {
            let paint = (0..)
                .map(Paint)
                .find(|paint| self.seats.iter().all(|seat| seat.paint != *paint));
            self.seats.push(Seat {
                player: player.id,
                paint: paint.unwrap_or_default(),
                ready: player.computer,
            });
        }
    }

    fn on_player_left(&mut self, player: &Player, _: &mut NetContext) {
        self.seats.retain(|seat| seat.player != player.id);
        self.scores.retain(|score| score.player != player.id);
    }

    fn tick(&mut self, ctx: &mut NetContext) -> GameResult {
        match self.phase {
            Phase::Lobby if self.all_ready(ctx) => {
                (self.phase, self.phase_end) =
                    (Phase::Countdown, ctx.timer(*self.countdown_seconds));
            }
            Phase::Countdown if !self.all_ready(ctx) => self.phase = Phase::Lobby,
            Phase::Countdown if self.phase_end.finished(ctx) => self.start_round(ctx)?,
            Phase::Playing if self.scores.iter().all(|score| score.lives == 0) => {
                self.end_round(ctx)?
            }
            Phase::Playing => {
                self.respawn_ships(ctx)?;
                self.launch_asteroid(ctx)?;
            }
            Phase::Winner if self.phase_end.finished(ctx) => self.phase = Phase::Lobby,
            _ => {}
        }
        ctx.set_round_in_progress(self.phase == Phase::Playing);
        Ok(())
    }

    fn frame(&mut self, controls: &Controls, ctx: &mut NetContext) -> GameResult {
        let mut screens = self.screens;
        let result = screens.update(self, controls, ctx);
        self.screens = screens;
        result
    }
}

impl Referee {
    /// A player's seat, once that player has loaded the level.
    pub fn seat(&self, player: PlayerId) -> Option<&Seat> {
        self.seats.iter().find(|seat| seat.player == player)
    }

    /// A player's standing; `None` for one who watches.
    pub fn score(&self, player: PlayerId) -> Option<&Score> {
        self.scores.iter().find(|score| score.player == player)
    }

    pub(super) fn award(player: Option<PlayerId>, points: u32, ctx: &mut NetContext) {
        Self::change_score(player, ctx, |score, _| score.points += points);
    }

    pub(super) fn lose_life(player: Option<PlayerId>, ctx: &mut NetContext) {
        Self::change_score(player, ctx, |score, respawn| {
            score.lives = score.lives.saturating_sub(1);
            score.respawn = (score.lives > 0).then_some(respawn);
        });
    }

    fn change_score(
        player: Option<PlayerId>,
        ctx: &mut NetContext,
        change: impl FnOnce(&mut Score, Timer),
    ) {
        ctx.modify_single(|referee: &mut Self, ctx| {
            if let Some(score) = referee
                .scores
                .iter_mut()
                .find(|score| Some(score.player) == player)
            {
                change(score, ctx.timer(*referee.respawn_seconds));
            }
        });
    }

    /// A player who is still loading holds the round back; one who has lost the connection does not.
    fn all_ready(&self, ctx: &NetContext) -> bool {
        let mut present = ctx.players().filter(|player| player.connected).peekable();
        present.peek().is_some()
            && present.all(|player| self.seat(player.id).is_some_and(|seat| seat.ready))
    }

    fn start_round(&mut self, ctx: &mut NetContext) -> GameResult {
        let ready = self.seats.iter().filter(|seat| seat.ready);
        self.scores = ready
            .map(|seat| Score {
                player: seat.player,
                lives: *self.lives,
                ..Score::default()
            })
            .collect();
        for seat in &mut self.seats {
            seat.ready = ctx
                .player(seat.player)
                .is_some_and(|player| player.computer);
        }
        (self.phase, self.next_asteroid, self.asteroids_launched) =
            (Phase::Playing, Timer::default(), 0);
        for place in 0..self.scores.len() {
            self.spawn_ship(place, ctx)?;
        }
        Ok(())
    }

    fn spawn_ship(
        &self,
        place: usize,
        ctx: &mut NetContext,
    ) -> Result<NetId, fyrox_naia::NetError> {
        let (player, pose) = (
            self.scores[place].player,
            field::start_pose(place, self.scores.len()),
        );
        let paint = self.seat(player).map(|seat| seat.paint).unwrap_or_default();
        ctx.spawn(&self.ship, Spawn::at(pose).owner(player).data(&paint))
    }

    fn respawn_ships(&mut self, ctx: &mut NetContext) -> GameResult {
        for place in 0..self.scores.len() {
            if self.scores[place]
                .respawn
                .take_if(|timer| timer.finished(ctx))
                .is_some()
            {
                let ship = self.spawn_ship(place, ctx)?;
                ctx.modify(ship, |ship: &mut Ship, ctx| {
                    ship.shield = ctx.timer(SHIELD_SECONDS)
                });
            }
        }
        Ok(())
    }

    /// Aims at a ship, so that keeping still is not safe.
    fn launch_asteroid(&mut self, ctx: &mut NetContext) -> GameResult {
        if !self.next_asteroid.finished(ctx) {
            return Ok(());
        }
        let wait = *self.asteroid_seconds * ctx.random(1.0..2.0);
        self.next_asteroid = ctx.timer(wait);
        let ships: Vec<_> = ctx
            .all::<Ship>()
            .filter_map(|(id, _)| ctx.pose_of(id))
            .collect();
        let target = ships
            .get(ctx.random_index(ships.len()))
            .copied()
            .unwrap_or_default();
        let speed =
            (ctx.random(5.0..8.0) + SPEED_UP * self.asteroids_launched as f32).min(TOP_SPEED);
        self.asteroids_launched += 1;
        Asteroid::launch(&self.asteroid, target.position, speed, ctx)
    }

    fn end_round(&mut self, ctx: &mut NetContext) -> GameResult {
        let best = self.scores.iter().map(|score| score.points).max();
        let leaders = self
            .scores
            .iter()
            .filter(|score| Some(score.points) == best);
        self.winners = leaders
            .filter_map(|score| Some(ctx.player(score.player)?.name.clone()))
            .collect();

        ctx.modify_all(|_: &mut Asteroid, ctx| _ = ctx.despawn());
        ctx.modify_all(|_: &mut Bullet, ctx| _ = ctx.despawn());
        if self.winners.is_empty() {
            self.phase = Phase::Lobby;
        } else {
            (self.phase, self.phase_end) = (Phase::Winner, ctx.timer(WINNER_SECONDS));
            ctx.effect(&self.winner_effect, Pose::default())?;
        }
        Ok(())
    }
}
