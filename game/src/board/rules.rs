//! The rules of Breakthrough, with no network and no scene in them.

use fyrox_naia::prelude::*;
use std::fmt;

const SIZE: i8 = 6;

/// One of the two players. White starts on rows 0 and 1.
#[net_value]
#[derive(Default, Copy)]
pub enum Side {
    #[default]
    White,
    Black,
}

impl Side {
    /// The opponent.
    pub fn other(self) -> Self {
        if self == Self::White {
            Self::Black
        } else {
            Self::White
        }
    }

    /// The change of row in each of this side's moves.
    pub(super) fn forward(self) -> i8 {
        if self == Self::White { 1 } else { -1 }
    }

    fn rows_advanced(self, square: Square) -> i8 {
        if self == Self::White {
            square.row
        } else {
            SIZE - 1 - square.row
        }
    }
}

/// A square, counted from White's near left corner. One from the network may be off the board.
#[net_value]
#[derive(Default, Copy)]
pub struct Square {
    pub column: i8,
    pub row: i8,
}

impl Square {
    /// The square at a point of the level, in which squares are one metre wide.
    pub fn at(point: Vector3<f32>) -> Self {
        let index = |metres: f32| (metres + f32::from(SIZE) / 2.0).floor() as i8;
        Self {
            column: index(-point.x),
            row: index(point.z),
        }
    }

    /// Its centre in the level.
    pub fn center(self) -> Vector3<f32> {
        let metres = |index: i8| f32::from(index) - f32::from(SIZE - 1) / 2.0;
        Vector3::new(-metres(self.column), 0.0, metres(self.row))
    }

    pub(super) fn is_on_board(self) -> bool {
        (0..SIZE).contains(&self.column) && (0..SIZE).contains(&self.row)
    }

    pub(super) fn shifted(self, columns: i8, rows: i8) -> Self {
        Self {
            column: self.column.saturating_add(columns),
            row: self.row.saturating_add(rows),
        }
    }
}

/// A request to the server, to move a piece.
#[net_value]
#[derive(Copy)]
pub struct Move {
    pub from: Square,
    pub to: Square,
}

/// Why a move is not made.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Refusal {
    Watching,
    GameOver,
    OutOfTurn,
    OffBoard,
    NotYourPiece,
    NotOneStep,
    OwnPiece,
    Blocked,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Watching => "You are watching this game.",
            Self::GameOver => "This game is over.",
            Self::OutOfTurn => "It is not your turn.",
            Self::OffBoard => "That square is off the board.",
            Self::NotYourPiece => "That is not your piece.",
            Self::NotOneStep => "Move one square forward, straight or diagonally.",
            Self::OwnPiece => "Your own piece is there.",
            Self::Blocked => "Pieces capture only diagonally.",
        })
    }
}

/// Which pieces stand where.
#[derive(Debug, Clone, PartialEq)]
pub struct Position(pub Vec<(Square, Side)>);

impl Position {
    /// Two full rows for each side.
    pub fn start() -> Self {
        let rows = [
            (0, Side::White),
            (1, Side::White),
            (SIZE - 2, Side::Black),
            (SIZE - 1, Side::Black),
        ];
        let fill = |(row, side)| (0..SIZE).map(move |column| (Square { column, row }, side));
        Self(rows.into_iter().flat_map(fill).collect())
    }

    /// Whose piece is on a square.
    pub fn side_at(&self, square: Square) -> Option<Side> {
        self.0
            .iter()
            .find(|(at, _)| *at == square)
            .map(|(_, side)| *side)
    }

    /// Whether `side` may make this move on its turn.
    pub fn check(&self, side: Side, Move { from, to }: Move) -> Result<(), Refusal> {
        if !from.is_on_board() || !to.is_on_board() {
            Err(Refusal::OffBoard)
        } else if self.side_at(from) != Some(side) {
            Err(Refusal::NotYourPiece)
        } else if to.row - from.row != side.forward() || (to.column - from.column).abs() > 1 {
            Err(Refusal::NotOneStep)
        } else if self.side_at(to) == Some(side) {
            Err(Refusal::OwnPiece)
        } else if self.side_at(to).is_some() && to.column == from.column {
            Err(Refusal::Blocked)
        } else {
            Ok(())
        }
    }

    /// Every legal move. There is always one while the side has a piece and nobody has won, since
    /// nothing can block both diagonals of its foremost piece.
    pub fn moves(&self, side: Side) -> impl Iterator<Item = Move> {
        let steps = move |from: Square| {
            (-1..=1).map(move |dx| Move {
                from,
                to: from.shifted(dx, side.forward()),
            })
        };
        self.0
            .iter()
            .flat_map(move |(from, _)| steps(*from))
            .filter(move |step| self.check(side, *step).is_ok())
    }

    /// Whether the side has reached the far row, or taken every piece.
    pub fn is_won_by(&self, side: Side) -> bool {
        self.0.iter().all(|(_, owner)| *owner == side)
            || self
                .0
                .iter()
                .any(|(square, owner)| *owner == side && side.rows_advanced(*square) == SIZE - 1)
    }

    /// A fair move: it wins if it can, takes the most advanced piece it can, and avoids being taken.
    /// `whim`, from 0 to 1, varies the play.
    pub fn choose(&self, side: Side, mut whim: impl FnMut() -> f32) -> Option<Move> {
        let worth = |Move { from, to }: Move| {
            let beside = |who: Side| {
                let squares = [-1, 1].map(|dx| to.shifted(dx, -who.forward()));
                squares
                    .into_iter()
                    .filter(|at| *at != from && self.side_at(*at) == Some(who))
                    .count()
            };
            let advance = side.rows_advanced(to);
            let win = if advance == SIZE - 1 { 100 } else { 0 };
            let capture = if self.side_at(to).is_some() {
                6 + 2 * (SIZE - advance)
            } else {
                0
            };
            let exposure = if beside(side.other()) > beside(side) {
                8
            } else {
                0
            };
            f32::from(win + capture + advance - exposure)
        };
        let rated = self
            .moves(side)
            .map(|step| (worth(step) + 3.0 * whim(), step));
        rated
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, step)| step)
    }
}
