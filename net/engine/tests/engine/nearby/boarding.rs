//! Predicted commands, and changing seats at speed.

use super::*;

/// The first client's dodgem, on a deck that goes along X at 12 m/s. E seats it or lets it go.
fn underway(is_allowed: fn(&NetContext) -> bool) -> (Kit, NetId, NetId) {
    let mut kit = fair(NEARBY, NEARBY).start();
    let deck = share(&mut kit, "post", at(0.0, 20.0, 0.0));
    let id = enter(&mut kit, 1, Vector3::new(0.0, 20.8, 0.0), 0.0);
    for speed in 1..=12 {
        set_off(&mut kit, deck, Vector3::x() * speed as f32);
        kit.run(0.3);
    }
    kit.run(1.0);
    on(Cue::Act, move |_, ctx| {
        if !is_allowed(ctx) {
            return Ok(());
        }
        ctx.predict(|ctx| {
            ctx.send(deck, Ring)?;
            match ctx.carrier() {
                Some(_) => ctx.detach(),
                None => ctx.attach(deck, "", Vector3::new(-1.0, 0.76, 0.3))?,
            }
            Ok(())
        })
    });
    (kit, deck, id)
}

fn state(kit: &mut Kit, peer: usize, deck: NetId, id: NetId) -> (bool, u32) {
    let is_seated = kit[peer].with(id, |ctx| ctx.carrier().is_some());
    (is_seated, kit[peer].script::<Deck>(deck).rings)
}

#[test]
fn getting_in_and_out_at_speed_is_at_once_and_neither_freezes_nor_jumps() {
    for screen in [1, 2] {
        let (mut kit, deck, id) = underway(|_| true);
        for due in [(true, 1), (false, 2)] {
            kit[1].press(KeyCode::KeyE);
            let mut places = vec![kit[screen].pose(id).position];
            for frame in 0..60 {
                kit.step();
                places.push(kit[screen].pose(id).position);
                assert!(frame == 0 || state(&mut kit, 1, deck, id) == due);
                assert!(frame > 2 || state(&mut kit, 0, deck, id) != due);
            }
            let all: Vec<_> = places.windows(2).map(|it| (it[1] - it[0]).norm()).collect();
            let is_even = all.iter().all(|it| (0.1..0.3).contains(it));
            assert!(is_even, "screen {screen}, {due:?}: {all:.2?}");
            assert_eq!(state(&mut kit, 2, deck, id), due);
            kit[1].release(KeyCode::KeyE);
            kit.run(0.2);
        }
    }
}

#[test]
fn what_the_server_refuses_is_undone() {
    let (mut kit, deck, id) = underway(|ctx| !ctx.is_server());
    kit[1].press(KeyCode::KeyE);
    kit.run(0.05);
    assert_eq!(state(&mut kit, 1, deck, id), (true, 1));
    on(Cue::Act, |_, _| Ok(()));
    kit.run(1.5);
    assert_eq!(state(&mut kit, 1, deck, id), (false, 0));
    let [ours, theirs] =
        [1, 0].map(|peer| kit[peer].pose(id).position - kit[peer].pose(deck).position);
    assert_near(ours, theirs, 0.02);
}

#[test]
fn two_who_board_each_other_at_once_stay_where_they_are() {
    let mut kit = fair(NEARBY, NEARBY).start();
    let ids = [1, 2].map(|peer| {
        enter(
            &mut kit,
            peer,
            Vector3::new(2.0 * peer as f32, 0.5, 0.0),
            0.0,
        )
    });
    kit.run(1.0);
    on(Cue::Act, move |_, ctx| {
        let other = ids[usize::from(ctx.id() == ids[0])];
        _ = ctx.predict(|ctx| ctx.attach(other, "", Vector3::y()));
        Ok(())
    });
    (1..=2).for_each(|peer| kit[peer].press(KeyCode::KeyE));
    for _ in 0..90 {
        kit.step();
        assert!(
            kit.peers()
                .all(|peer| ids.iter().all(|id| peer.pose(*id).position.y < 4.0))
        );
    }
    kit.assert_agree();
}

#[test]
fn what_is_let_go_has_the_velocity_of_its_seat() {
    for despawns in [false, true] {
        let mut kit = fair(NEARBY, NEARBY)
            .edit("data/post.rgs", with_actor)
            .start();
        let deck = share(&mut kit, "post", at(0.0, 90.0, 0.0));
        let id = share(&mut kit, "brick", at(0.0, 80.0, 0.0));
        kit[0]
            .with(id, |ctx| ctx.attach(deck, "", Vector3::new(8.0, -3.0, 0.0)))
            .unwrap();
        on(Cue::Tick, move |_, ctx| {
            let radians = if ctx.id() == deck { ctx.dt() } else { 0.0 };
            ctx.turn(ctx.root(), Vector3::y(), radians, ..)
        });
        kit.run(1.0);
        if despawns {
            kit[0].with(deck, |ctx| ctx.despawn());
        } else {
            kit[0].with(id, |ctx| ctx.detach());
        }
        kit.run(0.1);
        let speed = kit[0].with(id, |ctx| ctx.velocity().xz().norm());
        assert!((speed - 8.0).abs() < 0.1, "{speed}");
    }
}
