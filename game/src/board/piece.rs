//! A piece. Only the server moves it; everyone else sees it slide through its observed transform.

use super::{Side, Square};
use fyrox_naia::prelude::*;

/// In squares per second.
const SLIDE_SPEED: f32 = 6.0;

/// Stands on a square, and slides to a new one.
#[net_script("b0a2d7e4-91c3-4d6f-8a15-3f7c2e9b5d01")]
pub struct Piece {
    /// Whether it is Black's.
    pub black: InheritableVariable<bool>,
    /// Of its square, from White's left.
    #[net]
    column: i8,
    /// Of its square, from White's end.
    #[net]
    row: i8,
}

impl Piece {
    /// Whose it is.
    pub fn side(&self) -> Side {
        if *self.black {
            Side::Black
        } else {
            Side::White
        }
    }

    /// The square that it stands on, or is sliding to.
    pub fn square(&self) -> Square {
        Square {
            column: self.column,
            row: self.row,
        }
    }

    pub(super) fn move_to(&mut self, square: Square) {
        (self.column, self.row) = (square.column, square.row);
    }
}

#[net_script]
impl NetScript for Piece {
    fn tick(&mut self, ctx: &mut NetContext) {
        let way = self.square().center() - ctx.pose().position;
        ctx.move_by(way.cap_magnitude(SLIDE_SPEED * ctx.dt()));
    }
}
