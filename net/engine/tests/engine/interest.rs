use crate::lab::*;
use fyrox_naia::{
    Interest,
    prelude::*,
    testkit::{Kit, KitBuilder},
};

fn with_interest(lab: KitBuilder, interest: Interest) -> Kit {
    let edit = identity(move |identity| {
        (*identity.interest, *identity.interest_radius) = (interest, 20.0)
    });
    lab.edit("data/brick.rgs", edit).clients(2).start()
}

#[test]
fn owner_only_object_and_its_calls_reach_nobody_else() {
    everywhere(|lab| {
        let mut kit = with_interest(lab, Interest::OwnerOnly);
        let owner = kit[1].player();
        let id = spawn(&mut kit, "brick", at(0.0, 0.5, 0.0).owner(owner));
        kit[0].with(id, |ctx| ctx.call(To::All, Urgent(1))).unwrap();
        kit.run(2.0);
        assert_eq!(heard(&kit[1], id, "rpc"), ["rpc urgent 1"]);
        assert!(heard(&kit[2], id, "").is_empty());
    });
}

#[test]
fn radius_does_not_flicker_at_its_edge() {
    everywhere(|lab| {
        let mut kit = with_interest(lab, Interest::Radius);
        let viewer = kit[1].own("thing");
        let centre = kit[0].pose(viewer).position;
        let id = spawn(&mut kit, "brick", centre + Vector3::new(30.0, 0.5, 0.0));
        let go = |kit: &mut Kit, x: f32, seconds: f32| {
            kit[0].with(viewer, |ctx| ctx.teleport(centre + Vector3::x() * x));
            kit.run(seconds);
        };
        go(&mut kit, 0.0, 1.0);
        assert!(!kit[1].has(id));
        (0..10).for_each(|hop| go(&mut kit, [10.3, 9.7][hop % 2], 0.3));
        assert_eq!(heard(&kit[1], id, ""), ["spawn at 30 with 0 "]);
        go(&mut kit, 0.0, 2.0);
        kit[0].with_script(id, |probe: &mut Probe, _| *probe.number = 4);
        go(&mut kit, 25.0, 2.0);
        assert_eq!(
            heard(&kit[1], id, "")[1..],
            ["despawn", "spawn at 30 with 4 "]
        );
        assert!(heard(&kit[2], id, "").is_empty());
    });
}

#[test]
fn hook_decides_who_sees() {
    everywhere(|lab| {
        let mut kit = with_interest(lab, Interest::Hook);
        let id = spawn(&mut kit, "brick", at(0.0, 0.5, 0.0));
        for (shown, hidden) in [(1, 2), (2, 1)] {
            let player = kit[shown].player();
            kit[0].with_script(id, |probe: &mut Probe, _| probe.shown_to = vec![player]);
            kit.run(2.0);
            assert!(kit[shown].has(id) && !kit[hidden].has(id));
        }
    });
}

#[test]
fn a_script_moves_a_players_viewpoint_to_a_friend() {
    let mut kit = with_interest(lab().host().conditions(LAG), Interest::Radius);
    let (player, own) = (kit[2].player(), kit[2].own("thing"));
    let friend = spawn(&mut kit, "brick", at(300.0, 0.5, 0.0));
    let near_friend = spawn(&mut kit, "brick", at(310.0, 0.5, 0.0));
    let beside = kit[0].pose(own).position + Vector3::new(5.0, 0.5, 0.0);
    let near_own = spawn(&mut kit, "brick", beside);
    let sees = |kit: &mut Kit| {
        kit.run(1.0);
        [near_own, near_friend].map(|id| kit[2].has(id))
    };
    kit[2].with(None, |ctx| ctx.set_viewpoint(player, friend));
    assert_eq!(sees(&mut kit), [true, false]);
    for (viewpoint, seen) in [(Some(friend), [false, true]), (None, [true, false])] {
        kit[0].with(None, |ctx| ctx.set_viewpoint(player, viewpoint));
        assert_eq!(sees(&mut kit), seen);
    }
    kit[0].with(None, |ctx| ctx.set_viewpoint(player, friend));
    migrate(&mut kit);
    assert_eq!(sees(&mut kit), [false, true]);
    kit[1].with(friend, |ctx| ctx.despawn());
    assert_eq!(sees(&mut kit), [true, false]);
}
