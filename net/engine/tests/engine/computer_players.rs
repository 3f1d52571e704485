//! Players whom the server plays for.

use crate::lab::*;
use fyrox::scene::Scene;
use fyrox_naia::{Authority, prelude::*, testkit::Kit};

#[net_script("6f1b7c20-52d4-4e19-8a63-0c9d4e7b2a03")]
struct Strider;

#[net_script]
impl NetScript for Strider {
    fn bot(&mut self, _: &mut NetContext) -> Axis {
        1.0.into()
    }

    fn tick(&mut self, &pace: &Axis, ctx: &mut NetContext) {
        ctx.move_by(Vector3::y() * *pace * ctx.dt());
    }
}

fn with_strider(scene: &mut Scene) {
    let root = scene.graph.get_root();
    scene.graph[root].add_script(Strider::default());
}

/// The computer's player and object, once the last peer has seen it walk.
#[track_caller]
fn walks(kit: &mut Kit) -> (PlayerId, NetId) {
    kit.run(2.0);
    let last = kit.len() - 1;
    let computer = kit[last]
        .network
        .players()
        .find(|player| player.computer && player.connected)
        .unwrap()
        .id;
    let things = kit[last].objects("thing").into_iter();
    let own: Vec<_> = things
        .filter(|id| kit[last].owner(*id) == Some(computer))
        .collect();
    assert_eq!(own.len(), 1);
    let start = kit[last].pose(own[0]).position.y;
    kit.run(1.0);
    assert!((kit[last].pose(own[0]).position.y - start - 1.0).abs() < 0.1);
    (computer, own[0])
}

#[test]
fn one_plays_through_a_level_change_and_a_migration_until_it_is_kicked() {
    for authority in [Authority::Server, Authority::Owner] {
        let lab = lab_of(game().script::<Strider>()).edit("data/thing.rgs", with_strider);
        let lab = lab.edit(
            "data/thing.rgs",
            identity(move |it| *it.authority = authority),
        );
        let mut kit = lab.host().clients(2).start();
        kit[0].with(None, |ctx| ctx.add_computer_player());
        let (computer, _) = walks(&mut kit);
        kit[0].with(None, |ctx| ctx.change_level("annex")).unwrap();
        let before = walks(&mut kit);
        migrate(&mut kit);
        // Longer than a place is kept for a player who does not come back.
        kit.run(31.0);
        assert_eq!((walks(&mut kit), before.0), (before, computer));
        kit[1].with(None, |ctx| ctx.kick(computer, ""));
        kit.assert_agree();
        assert!(!kit[2].has(before.1) && kit[2].network.players().count() == 2);
    }
}

#[test]
fn a_client_cannot_add_one_and_a_full_match_gets_none() {
    let mut kit = lab()
        .settings(|settings| settings.limits.players = 2)
        .clients(1)
        .start();
    kit[1].with(None, |ctx| ctx.add_computer_player());
    kit.run(1.0);
    assert_eq!(kit[0].network.players().count(), 1);
    kit[0].with(None, |ctx| (0..3).for_each(|_| ctx.add_computer_player()));
    kit.run(1.0);
    assert_eq!(kit[1].network.players().count(), 2);
}
