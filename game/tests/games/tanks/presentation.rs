//! What players see and hear.

use super::{damage, everywhere, line_up};
use crate::{
    senses::{Heard, shown},
    table::tap,
};
use fyrox::scene::{mesh::Mesh, particle_system::ParticleSystem};
use fyrox_naia::prelude::*;
use game::{palette::player_color, tanks::TankLook};

#[test]
fn each_player_hears_each_sound_once_and_a_server_none() {
    everywhere(|kit, [target, shooter]| {
        line_up(kit, shooter, target);
        damage(kit, target.tank, 70, None);
        let mut heard = Heard::default();
        for key in [KeyCode::KeyF, KeyCode::Space] {
            kit[shooter.peer].press(key);
            kit[shooter.peer].release(key);
            heard.listen(kit, 1.5);
        }
        let once = [
            "Engine",
            "Engine",
            "ExplosionSound",
            "ImpactSound",
            "ShotSound",
            "SparksSound",
            "TracerSound",
        ];
        for peer in 0..kit.len() {
            let plays = peer == target.peer || peer == shooter.peer;
            assert_eq!(
                heard.by(peer),
                if plays { &once[..] } else { &[] },
                "peer {peer}"
            );
        }
    });
}

#[test]
fn a_tank_wears_its_owners_colour_and_smokes_when_damaged() {
    everywhere(|kit, [viewer, other]| {
        damage(kit, other.tank, 60, None);
        kit.run(1.0);
        let graph = &kit[viewer.peer].scene().graph;
        for (driver, smoking) in [(viewer, false), (other, true)] {
            let look = kit[viewer.peer].script::<TankLook>(driver.tank);
            assert_eq!(
                graph[*look.smoke]
                    .cast::<ParticleSystem>()
                    .unwrap()
                    .is_playing(),
                smoking
            );
            let paint = graph[look.painted[0]].cast::<Mesh>().unwrap().surfaces()[0]
                .material()
                .data_ref();
            let color = paint
                .property_group_ref("properties")
                .unwrap()
                .property_ref("diffuseColor")
                .unwrap();
            assert_eq!(
                color.as_color(),
                Some(player_color(kit[driver.peer].player()))
            );
        }
    });
}

#[test]
fn the_interface_shows_scores_deaths_and_the_winner() {
    everywhere(|kit, [loser, winner]| {
        let player = kit[winner.peer].player();
        let name = kit[0]
            .network
            .players()
            .find(|it| it.id == player)
            .unwrap()
            .name
            .clone();
        damage(kit, loser.tank, 100, Some(player));
        kit.run(1.0);
        assert_eq!(
            shown(kit, loser.peer, "Banner"),
            format!("Destroyed by {name}")
        );
        assert_eq!(shown(kit, loser.peer, "Score0"), format!("{name}   3"));
        assert_eq!(
            shown(kit, winner.peer, "Score0"),
            format!("{name} (you)   3")
        );
        assert_eq!(shown(kit, winner.peer, "Score2"), "");

        kit[0].with(winner.tank, |ctx| {
            game::tanks::Battle::award(Some(player), 12, ctx)
        });
        kit.run(1.0);
        assert_eq!(shown(kit, loser.peer, "Banner"), format!("{name} wins"));
    });
}

#[test]
fn only_a_host_adds_a_computers_tank() {
    everywhere(|kit, [first, second]| {
        tap(kit, first.peer, KeyCode::KeyB);
        tap(kit, second.peer, KeyCode::KeyB);
        kit.run(1.0);
        let tanks = kit[second.peer].objects("tank");
        assert_eq!(tanks.len(), if first.peer == 0 { 3 } else { 2 });
        for added in &tanks[2..] {
            assert!(kit[0].with(*added, |ctx| ctx.velocity().norm()) > 5.0);
        }
    });
}
