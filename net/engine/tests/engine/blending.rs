//! What is drawn between two states is something that the object did.

use crate::lab::*;
use fyrox::scene::Scene;
use fyrox_naia::{ObservedRigidBody, Smoothing, prelude::*};
use std::time::Duration;

/// Spins a body about Z, and checks each frame of a 240 Hz display.
fn turns_forwards(name: &str, peer: usize, spin: f32) {
    let interpolated =
        root(|body: &mut ObservedRigidBody| *body.smoothing = Smoothing::Interpolate);
    let mut kit = lab()
        .edit("data/shot.rgs", interpolated)
        .conditions(LAG)
        .host()
        .clients(1)
        .start();
    let id = share(&mut kit, name, at(0.0, 9.0, 0.0).spin(Vector3::z() * spin));
    kit.run(1.0);
    let (mut last, mut total) = (kit[peer].pose(id).rotation, 0.0);
    for frame in 0..240 {
        kit.step_by(Duration::from_secs(1) / 240);
        let now = kit[peer].pose(id).rotation;
        let turn = (now * last.inverse()).scaled_axis().z;
        assert!(
            turn > -0.01,
            "{name} at {spin} rad/s: {turn} in frame {frame}"
        );
        (last, total) = (now, total + turn);
    }
    // Physics itself turns a fast body by less than its spin.
    assert!(
        (0.6..1.1).contains(&(total / spin)),
        "{name} at {spin} rad/s: {total}"
    );
}

#[test]
fn fast_spin_is_drawn_forwards_on_a_client() {
    for (name, spin) in [
        ("shot", 20.0),
        ("shot", 60.0),
        ("shot", 100.0),
        ("disc", 100.0),
    ] {
        turns_forwards(name, 1, spin);
    }
}

#[test]
fn fast_spin_is_drawn_forwards_between_ticks() {
    turns_forwards("disc", 0, 300.0);
}

#[test]
fn flipped_scale_is_a_cut() {
    let mut kit = lab().conditions(LAG).clients(1).start();
    let id = share(&mut kit, "thing", at(0.0, 0.0, 0.0));
    let root = kit[1].with(id, |ctx| ctx.root());
    let width = |scene: &Scene| scene.graph[root].local_transform().scale().x;
    for x in [-1.0, 1.0] {
        kit[0].with(id, |ctx| {
            let root = ctx.root();
            ctx.graph()[root]
                .local_transform_mut()
                .set_scale(Vector3::new(x, 1.0, 1.0));
        });
        for _ in 0..240 {
            kit.step_by(Duration::from_secs(1) / 240);
            let width = width(kit[1].scene());
            assert!((width.abs() - 1.0).abs() < 0.01, "{width}");
        }
        assert!((width(kit[1].scene()) - x).abs() < 0.01);
    }
}
