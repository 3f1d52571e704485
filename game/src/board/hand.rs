//! The local player's side of the game: choosing a move, asking for it, and showing the answer.

use super::{Board, Move, Position, Side, Square, table::THINKING_SECONDS};
use crate::{hints, top_view};
use fyrox_naia::prelude::*;
use std::f32::consts::{FRAC_PI_2, PI};

/// Metres in view to each side: the board, and room for text above and below it.
const HALF_VIEW: Vector2<f32> = Vector2::new(3.5, 4.5);
const REFUSAL_SECONDS: f32 = 4.0;

/// The state that belongs to this machine alone.
#[derive(Default, Debug, Clone)]
pub(super) struct Hand {
    cursor: Square,
    last_mouse: Vector2<f32>,
    selected: Option<Square>,
    waiting_for: Option<Move>,
    refusal: Option<(String, Timer)>,
    bot_pause: Timer,
}

impl Hand {
    pub(super) fn update(
        &mut self,
        board: &Board,
        controls: &Controls,
        ctx: &mut NetContext,
    ) -> GameResult {
        let side = board.side_of(ctx.local_player());
        let position = Board::position(ctx);
        face(side.unwrap_or_default(), ctx);
        top_view::fit(HALF_VIEW, controls, ctx);

        self.selected
            .take_if(|square| position.side_at(*square).is_none());
        let wanted = match ctx.is_bot() {
            true => self.think(board, side, &position, ctx),
            false => self
                .point(side.unwrap_or_default(), controls, ctx)
                .and_then(|at| self.pick(at, &position)),
        };
        if let Some(step) = wanted {
            // The rules are not checked here: the server's answer is the only one that counts.
            (self.waiting_for, self.refusal) = (Some(step), None);
            ctx.request(step)?;
        }
        let keys = hints::list(controls, &[("pick", "a piece, then a square")], "  |  ");
        ctx.hud().text("keys", format!("Click, or {keys}"));
        self.show_text(board, side, ctx);
        self.show_marks(board, &position, ctx)
    }

    pub(super) fn answered(&mut self, refusal: Option<String>, ctx: &NetContext) {
        (self.waiting_for, self.selected) = (None, None);
        self.refusal = refusal.map(|reason| (reason, ctx.timer(REFUSAL_SECONDS)));
    }

    fn think(
        &mut self,
        board: &Board,
        side: Option<Side>,
        position: &Position,
        ctx: &mut NetContext,
    ) -> Option<Move> {
        if side != Some(board.turn) || board.winner.is_some() || self.waiting_for.is_some() {
            self.bot_pause = ctx.timer(THINKING_SECONDS);
        }
        self.bot_pause
            .finished(ctx)
            .then(|| position.choose(board.turn, || ctx.random(0.0..1.0)))?
    }

    /// Moves the cursor by mouse or keys, and returns the square that was clicked or entered.
    fn point(&mut self, side: Side, controls: &Controls, ctx: &mut NetContext) -> Option<Square> {
        let step = |action| i8::from(controls.just(action));
        let right = step("cursor_right") - step("cursor_left");
        let up = step("cursor_up") - step("cursor_down");
        let clicked = controls.button_pressed(MouseButton::Left);
        let mouse_moved =
            std::mem::replace(&mut self.last_mouse, controls.cursor()) != controls.cursor();
        let square = match clicked || mouse_moved {
            true => Square::at(top_view::pointed_at(controls, ctx)?),
            false => self
                .cursor
                .shifted(right * side.forward(), up * side.forward()),
        };
        self.cursor = Some(square).filter(|square| square.is_on_board())?;
        (clicked || controls.just("pick")).then_some(square)
    }

    /// The first pick selects a piece, and the second says where it should go.
    fn pick(&mut self, square: Square, position: &Position) -> Option<Move> {
        match self.selected {
            _ if self.waiting_for.is_some() => {}
            Some(from) if from == square => self.selected = None,
            Some(from) if position.side_at(from) != position.side_at(square) => {
                return Some(Move { from, to: square });
            }
            _ => self.selected = position.side_at(square).map(|_| square),
        }
        None
    }

    fn show_marks(&self, board: &Board, position: &Position, ctx: &mut NetContext) -> GameResult {
        let mover = self
            .selected
            .and_then(|square| position.side_at(square))
            .filter(|_| self.waiting_for.is_none());
        let mut hints = mover
            .into_iter()
            .flat_map(|side| position.moves(side))
            .filter(|step| Some(step.from) == self.selected);
        for mark in ctx
            .graph()
            .try_get_node(*board.hint_marks)?
            .children()
            .to_vec()
        {
            place(mark, hints.next().map(|step| step.to), ctx)?;
        }
        place(
            *board.cursor_mark,
            (!ctx.is_bot()).then_some(self.cursor),
            ctx,
        )?;
        place(*board.selection_mark, self.selected, ctx)?;
        place(
            *board.waiting_mark,
            self.waiting_for.map(|step| step.to),
            ctx,
        )?;
        let turn = UnitQuaternion::from_axis_angle(&Vector3::y_axis(), -6.0 * ctx.dt());
        let spinner = ctx
            .graph()
            .try_get_node_mut(*board.waiting_mark)?
            .local_transform_mut();
        spinner.set_rotation(turn * **spinner.rotation());
        Ok(())
    }

    fn show_text(&mut self, board: &Board, you: Option<Side>, ctx: &mut NetContext) {
        let player = |side| {
            board
                .entrant_on(side)
                .and_then(|entrant| Some((ctx.player(entrant.player)?, entrant.wins)))
        };
        let name = |side| player(side).map_or("Computer", |(player, _)| &player.name);
        let label = |side| match player(side) {
            Some((player, wins)) => format!("{side:?}: {} ({wins} won)", player.name),
            None => format!("{side:?}: Computer"),
        };
        let status = match board.winner {
            Some(side) if you == Some(side) => "You win!".to_owned(),
            Some(side) => format!("{} wins!", name(side)),
            None if self.waiting_for.is_some() => "Waiting for the server...".to_owned(),
            None if you == Some(board.turn) => "Your turn: reach the far row".to_owned(),
            None if you.is_none() => format!("Watching: {} to move", name(board.turn)),
            None => format!("{} to move", name(board.turn)),
        };
        let (white, black) = (label(Side::White), label(Side::Black));
        self.refusal.take_if(|(_, shown)| shown.finished(ctx));
        let refusal = self.refusal.as_ref().map_or("", |(reason, _)| reason);
        ctx.hud()
            .text("white", white)
            .text("black", black)
            .text("status", status)
            .text("refusal", refusal);
    }
}

/// Turns the camera so that this side's pieces start at the bottom of the window.
fn face(side: Side, ctx: &mut NetContext) {
    if let Some(camera) = ctx.camera() {
        let yaw = if side == Side::White { 0.0 } else { PI };
        camera
            .local_transform_mut()
            .set_rotation(UnitQuaternion::from_euler_angles(FRAC_PI_2, yaw, 0.0));
    }
}

/// Puts a mark on a square, or hides it.
fn place(mark: Handle<Node>, square: Option<Square>, ctx: &mut NetContext) -> GameResult {
    let mark = ctx.graph().try_get_node_mut(mark)?;
    mark.set_visibility(square.is_some());
    if let Some(square) = square {
        let height = mark.local_transform().position().y;
        mark.local_transform_mut()
            .set_position(square.center() + Vector3::y() * height);
    }
    Ok(())
}
