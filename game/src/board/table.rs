//! The server's side of the game: who sits where, whose turn it is, and the answer to each move.

use super::{Move, Piece, Position, Refusal, Side, Square, hand::Hand};
use fyrox_naia::prelude::*;

/// How long bots and the computer take over a move.
pub(super) const THINKING_SECONDS: f32 = 0.7;
const WINNER_SECONDS: f32 = 4.0;

/// A player at the table.
#[net_value]
#[derive(Default)]
pub struct Entrant {
    pub player: PlayerId,
    /// `None` for one who watches.
    pub side: Option<Side>,
    pub wins: u32,
}

/// Seats the players and judges their moves. The computer plays a side that nobody has.
#[net_script("b0a2d7e4-91c3-4d6f-8a15-3f7c2e9b5d02")]
pub struct Board {
    /// Spawned for each of White's pieces.
    pub white_piece: Prefab,
    /// Spawned for each of Black's pieces.
    pub black_piece: Prefab,
    /// Played where a piece moves to.
    pub move_effect: Prefab,
    /// Played for a player whose move is refused.
    pub refusal_effect: Prefab,
    /// Played at the end of a game.
    pub winner_effect: Prefab,
    /// Shown on the square that the player points at.
    pub cursor_mark: InheritableVariable<Handle<Node>>,
    /// Shown on the piece that the player has picked.
    pub selection_mark: InheritableVariable<Handle<Node>>,
    /// Shown on the square of a move that the server has yet to answer.
    pub waiting_mark: InheritableVariable<Handle<Node>>,
    /// Its children mark where the selected piece can go.
    pub hint_marks: InheritableVariable<Handle<Node>>,

    /// Everyone, in the order in which they get a side.
    #[net]
    pub scores: Vec<Entrant>,
    /// Who moves next.
    #[net]
    pub turn: Side,
    /// Set from the winning move until the next game.
    #[net]
    pub winner: Option<Side>,
    /// When the computer moves, or the next game starts.
    #[net(next_host)]
    pause: Timer,

    #[net(local)]
    hand: Hand,
}

#[net_script]
impl NetScript for Board {
    fn rpcs(rpcs: &mut Rpcs<Self>) {
        rpcs.request(Self::decide, Self::answered).allow_anyone();
    }

    fn on_player_joined(&mut self, player: &Player, _: &mut NetContext) {
        if self
            .scores
            .iter()
            .all(|entrant| entrant.player != player.id)
        {
            self.scores.push(Entrant {
                player: player.id,
                ..Entrant::default()
            });
        }
        self.fill_sides();
    }

    fn on_player_left(&mut self, player: &Player, _: &mut NetContext) {
        self.scores.retain(|entrant| entrant.player != player.id);
        self.fill_sides();
    }

    fn tick(&mut self, ctx: &mut NetContext) -> GameResult {
        let position = Self::position(ctx);
        let started = position != Position::start() && self.winner.is_none();
        ctx.set_round_in_progress(started && !self.scores.is_empty());
        if !self.pause.finished(ctx) {
            return Ok(());
        }
        if self.winner.is_some() || position.0.is_empty() || (started && self.scores.is_empty()) {
            self.new_game(ctx)?;
        } else if self.entrant_on(self.turn).is_none()
            && !self.scores.is_empty()
            && let Some(step) = position.choose(self.turn, || ctx.random(0.0..1.0))
        {
            self.play(step, ctx)?;
        }
        Ok(())
    }

    fn frame(&mut self, controls: &Controls, ctx: &mut NetContext) -> GameResult {
        let mut hand = std::mem::take(&mut self.hand);
        let result = hand.update(self, controls, ctx);
        self.hand = hand;
        result
    }
}

impl Board {
    /// The pieces as this peer has them.
    pub fn position(ctx: &NetContext) -> Position {
        Position(
            ctx.all::<Piece>()
                .map(|(_, piece)| (piece.square(), piece.side()))
                .collect(),
        )
    }

    /// The side that a player has; `None` for one who watches.
    pub fn side_of(&self, player: Option<PlayerId>) -> Option<Side> {
        self.scores
            .iter()
            .find(|entrant| Some(entrant.player) == player)?
            .side
    }

    /// Who has a side; `None` while the computer plays it.
    pub fn entrant_on(&self, side: Side) -> Option<&Entrant> {
        self.scores
            .iter()
            .find(|entrant| entrant.side == Some(side))
    }

    /// On the server: makes the sender's move, or says why not.
    fn decide(&mut self, step: Move, ctx: &mut NetContext) -> Result<(), String> {
        let verdict = match self.side_of(ctx.sender()) {
            None => Err(Refusal::Watching),
            Some(_) if self.winner.is_some() => Err(Refusal::GameOver),
            Some(side) if side != self.turn => Err(Refusal::OutOfTurn),
            Some(side) => Self::position(ctx).check(side, step),
        };
        verdict.map_err(|refusal| refusal.to_string())?;
        self.play(step, ctx).map_err(|error| error.to_string())
    }

    /// On the mover's machine. It moves nothing: the piece's own state does that, as for everyone.
    fn answered(
        &mut self,
        _: Move,
        answer: Result<(), String>,
        ctx: &mut NetContext,
    ) -> GameResult {
        if answer.is_err() {
            ctx.local_effect(&self.refusal_effect, Pose::default())?;
        }
        self.hand.answered(answer.err(), ctx);
        Ok(())
    }

    fn play(&mut self, Move { from, to }: Move, ctx: &mut NetContext) -> GameResult {
        let piece_at = |square: Square| {
            ctx.all::<Piece>()
                .find(|(_, piece)| piece.square() == square)
                .map(|(id, _)| id)
        };
        let (mover, taken) = (piece_at(from), piece_at(to));
        if let Some(mut taken) = taken.and_then(|id| ctx.other(id)) {
            taken.despawn();
        }
        if let Some(mover) = mover {
            ctx.modify(mover, |piece: &mut Piece, _| piece.move_to(to));
        }
        let side = self.turn;
        (self.turn, self.pause) = (side.other(), ctx.timer(THINKING_SECONDS));
        if Self::position(ctx).is_won_by(side) {
            (self.winner, self.pause) = (Some(side), ctx.timer(WINNER_SECONDS));
            if let Some(entrant) = self
                .scores
                .iter_mut()
                .find(|entrant| entrant.side == Some(side))
            {
                entrant.wins += 1;
            }
            ctx.effect(&self.winner_effect, to.center())?;
        }
        Ok(ctx.effect(&self.move_effect, to.center())?)
    }

    /// The loser goes to the back of the queue, and the losing side moves first.
    fn new_game(&mut self, ctx: &mut NetContext) -> GameResult {
        let losing_side = self.winner.take().map(Side::other);
        if let Some(index) = self
            .scores
            .iter()
            .position(|entrant| entrant.side.is_some() && entrant.side == losing_side)
        {
            let loser = self.scores.remove(index);
            self.scores.push(Entrant {
                side: None,
                ..loser
            });
            self.fill_sides();
        }
        (self.turn, self.pause) = (losing_side.unwrap_or_default(), ctx.timer(THINKING_SECONDS));

        ctx.modify_all(|_: &mut Piece, ctx| _ = ctx.despawn());
        for (square, side) in Position::start().0 {
            let prefab = if side == Side::White {
                &self.white_piece
            } else {
                &self.black_piece
            };
            let id = ctx.spawn(prefab, square.center())?;
            ctx.modify(id, |piece: &mut Piece, _| piece.move_to(square));
        }
        Ok(())
    }

    fn fill_sides(&mut self) {
        for side in [Side::White, Side::Black] {
            if self.entrant_on(side).is_none()
                && let Some(next) = self
                    .scores
                    .iter_mut()
                    .find(|entrant| entrant.side.is_none())
            {
                next.side = Some(side);
            }
        }
    }
}
