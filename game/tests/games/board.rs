//! The board game.

use crate::{
    senses::{Heard, shown},
    table::{assert_no_mistakes, for_two, join, on_both, tap},
};
use fyrox_naia::{
    Conditions, ControlEvent,
    prelude::*,
    testkit::{BAD_LINK, Kit},
};
use game::board::{Board, Move, Piece, Position, Refusal, Side, Square};

fn square((column, row): (i8, i8)) -> Square {
    Square { column, row }
}

fn step(from: (i8, i8), to: (i8, i8)) -> Move {
    Move {
        from: square(from),
        to: square(to),
    }
}

fn board(kit: &Kit, peer: usize) -> &Board {
    kit[peer].script(kit[peer].objects("Board")[0])
}

fn pieces(kit: &Kit, peer: usize) -> Vec<NetId> {
    [
        kit[peer].objects("white_piece"),
        kit[peer].objects("black_piece"),
    ]
    .concat()
}

fn piece_at(kit: &Kit, peer: usize, at: (i8, i8)) -> Option<NetId> {
    pieces(kit, peer)
        .into_iter()
        .find(|id| kit[peer].script::<Piece>(*id).square() == square(at))
}

/// White's peer, then Black's.
fn by_side(kit: &Kit, [a, b]: [usize; 2]) -> [usize; 2] {
    if board(kit, 0).side_of(Some(kit[a].player())) == Some(Side::White) {
        [a, b]
    } else {
        [b, a]
    }
}

/// Clicks a square in a window of 1200x900, in which squares are 100 pixels wide.
fn click(kit: &mut Kit, peer: usize, (column, row): (i8, i8)) {
    let black = board(kit, peer).side_of(Some(kit[peer].player())) == Some(Side::Black);
    let offset = Vector2::new(f32::from(column) - 2.5, 2.5 - f32::from(row))
        * if black { -100.0 } else { 100.0 };
    kit[peer].control(ControlEvent::Resized(Vector2::new(1200.0, 900.0)));
    kit[peer].control(ControlEvent::Cursor(Vector2::new(600.0, 450.0) + offset));
    kit[peer].control(ControlEvent::Button(MouseButton::Left, true));
    kit[peer].control(ControlEvent::Button(MouseButton::Left, false));
    kit.step();
}

fn is_waiting(kit: &Kit, peer: usize) -> bool {
    kit[peer]
        .scene()
        .graph
        .find_by_name_from_root("Waiting")
        .unwrap()
        .1
        .visibility()
}

/// Makes a move with the mouse, and returns the reason shown if it is refused.
fn play(kit: &mut Kit, peer: usize, from: (i8, i8), to: (i8, i8)) -> String {
    click(kit, peer, from);
    click(kit, peer, to);
    kit.run_until(3.0, "the answer", |kit| !is_waiting(kit, peer));
    kit.run(0.5);
    shown(kit, peer, "refusal")
}

#[test]
fn a_click_waits_and_the_piece_moves_only_when_the_server_says() {
    on_both("board", BAD_LINK, |kit, players| {
        let [white, black] = by_side(kit, players);
        assert_eq!(play(kit, white, (0, 1), (0, 2)), "");
        let piece = piece_at(kit, 0, (2, 4)).unwrap();
        kit[black].cut_link(true);
        click(kit, black, (2, 4));
        click(kit, black, (3, 3));
        kit.run(1.0);
        assert!(is_waiting(kit, black));
        assert_eq!(shown(kit, black, "status"), "Waiting for the server...");
        let all_at = |kit: &Kit, at| {
            (0..kit.len())
                .all(|peer| (kit[peer].pose(piece).position - square(at).center()).norm() < 0.002)
        };
        assert!(all_at(kit, (2, 4)));

        kit[black].cut_link(false);
        kit.run_until(3.0, "the move", |kit| all_at(kit, (3, 3)));
        assert!(!is_waiting(kit, black));
    });
}

#[test]
fn keys_move_a_piece() {
    on_both("board", Conditions::CLEAN, |kit, players| {
        let [white, _] = by_side(kit, players);
        use KeyCode::*;
        for key in [ArrowLeft, ArrowRight, ArrowUp, Enter, KeyW, KeyD, Space] {
            tap(kit, white, key);
        }
        kit.run(0.5);
        assert!(piece_at(kit, 0, (1, 1)).is_none() && piece_at(kit, 0, (2, 2)).is_some());
    });
}

#[test]
fn illegal_and_out_of_turn_moves_are_refused_with_a_reason() {
    on_both("board", BAD_LINK, |kit, players| {
        let [white, black] = by_side(kit, players);
        let watcher = join(kit);
        assert_eq!(play(kit, black, (0, 4), (0, 3)), "It is not your turn.");
        assert_eq!(play(kit, white, (0, 4), (0, 3)), "That is not your piece.");
        assert_eq!(
            play(kit, white, (0, 1), (0, 3)),
            "Move one square forward, straight or diagonally."
        );
        assert_eq!(
            play(kit, watcher, (0, 1), (0, 2)),
            "You are watching this game."
        );
        let id = kit[white].objects("Board")[0];
        kit[white].with(id, |ctx| {
            ctx.request(step((0, 1), (i8::MIN, i8::MAX))).unwrap()
        });
        kit.run_until(2.0, "the refusal", |kit| {
            shown(kit, white, "refusal") == "That square is off the board."
        });
        assert_eq!(
            kit[0].with(id, |ctx| Board::position(ctx)),
            Position::start()
        );
    });
}

#[test]
fn two_moves_asked_at_once_are_one_move_and_one_refusal() {
    on_both("board", BAD_LINK, |kit, players| {
        let [white, _] = by_side(kit, players);
        let (id, mut heard) = (kit[white].objects("Board")[0], Heard::default());
        kit[white].with(id, |ctx| {
            [0, 1].map(|column| ctx.request(step((column, 1), (column, 2))).unwrap())
        });
        heard.listen(kit, 2.0);
        assert!(piece_at(kit, 0, (0, 2)).is_some() && piece_at(kit, 0, (1, 2)).is_none());
        for peer in 0..kit.len() {
            let expected: &[&str] = match peer {
                _ if peer == white => &["Move", "Refusal"],
                _ if players.contains(&peer) => &["Move"],
                _ => &[],
            };
            assert_eq!(heard.by(peer), expected, "peer {peer}");
        }
    });
}

#[test]
fn reaching_the_far_row_wins_and_the_loser_gives_way_to_a_watcher() {
    on_both("board", Conditions::CLEAN, |kit, players| {
        let [white, black] = by_side(kit, players);
        let watcher = join(kit);
        for (turn, (from, to)) in [((0, 1), (0, 2)), ((0, 2), (0, 3)), ((0, 3), (1, 4))]
            .into_iter()
            .enumerate()
        {
            assert_eq!(play(kit, white, from, to), "");
            assert_eq!(
                play(kit, black, (5 - turn as i8, 4), (5 - turn as i8, 3)),
                ""
            );
        }
        assert!(kit[0].network.round_in_progress());
        assert_eq!(
            play(kit, white, (1, 4), (1, 5)),
            "Pieces capture only diagonally."
        );
        assert_eq!(play(kit, white, (1, 4), (2, 5)), "");
        assert_eq!(
            (
                pieces(kit, watcher).len(),
                shown(kit, white, "status").as_str()
            ),
            (22, "You win!")
        );
        assert_eq!(play(kit, black, (0, 4), (0, 3)), "This game is over.");
        assert!(!kit[0].network.round_in_progress());

        kit.run(4.0);
        let seen = board(kit, black);
        let sides = [white, black, watcher].map(|peer| seen.side_of(Some(kit[peer].player())));
        assert_eq!(sides, [Some(Side::White), None, Some(Side::Black)]);
        assert_eq!(
            (seen.entrant_on(Side::White).unwrap().wins, seen.turn),
            (1, Side::Black)
        );
        assert_eq!(pieces(kit, black).len(), 24);
    });
}

#[test]
fn the_computer_plays_for_a_player_who_leaves() {
    on_both("board", Conditions::CLEAN, |kit, players| {
        let [white, black] = by_side(kit, players);
        assert_eq!(play(kit, white, (0, 1), (0, 2)), "");
        kit[black].leave();
        kit.run_until(2.0, "a reply", |kit| board(kit, white).turn == Side::White);
        kit.step();
        assert_eq!(shown(kit, white, "black"), "Black: Computer");
    });
}

#[test]
fn a_move_asked_of_a_host_that_goes_is_not_waited_for_for_ever() {
    let mut kit = for_two("board", true, BAD_LINK).start();
    kit.run(1.5);
    assert_eq!(play(&mut kit, 0, (0, 1), (0, 2)), "");
    // Until a snapshot has that move.
    kit.run(1.5);
    click(&mut kit, 1, (0, 4));
    kit[0].leave();
    click(&mut kit, 1, (0, 3));
    assert!(is_waiting(&kit, 1));
    kit.run_until(3.0, "the wait to end", |kit| !is_waiting(kit, 1));
    kit.run(1.5);
    assert_eq!(play(&mut kit, 1, (5, 4), (5, 3)), "");
    assert!(piece_at(&kit, 1, (5, 4)).is_none() && piece_at(&kit, 1, (0, 1)).is_none());
}

#[test]
fn bots_finish_a_game_on_a_bad_link_and_agree_on_the_scores() {
    for host in [false, true] {
        let mut kit = for_two("board", host, BAD_LINK).bots().start();
        kit.run_until(120.0, "a winner", |kit| board(kit, 0).winner.is_some());
        kit.assert_agree();
        assert_eq!(
            board(&kit, 0)
                .scores
                .iter()
                .map(|entrant| entrant.wins)
                .sum::<u32>(),
            1
        );
        assert!((1..kit.len()).all(|peer| board(&kit, peer).scores == board(&kit, 0).scores));
        assert_no_mistakes(&kit);
    }
}

#[test]
fn the_rules_hold_at_their_edges() {
    assert_eq!(Position::start().moves(Side::White).count(), 16);
    assert_eq!(
        Position::start().check(Side::White, step((0, 0), (1, 1))),
        Err(Refusal::OwnPiece)
    );
    let position = Position(vec![
        (square((2, 4)), Side::White),
        (square((3, 2)), Side::Black),
    ]);
    for to in [(2, 3), (3, 4), (2, 4), (4, 5)] {
        assert_eq!(
            position.check(Side::White, step((2, 4), to)),
            Err(Refusal::NotOneStep)
        );
    }
    assert!(!position.is_won_by(Side::White));
    assert!(Position(vec![(square((2, 2)), Side::Black)]).is_won_by(Side::Black));
}
