use crate::lab::*;
use fyrox_naia::prelude::*;

#[test]
fn tap_between_two_ticks_counts_once() {
    everywhere(|lab| {
        let mut kit = lab.clients(1).start();
        kit.run(2.0);
        let id = kit[1].own("thing");
        kit[1].press(KeyCode::Space);
        kit[1].release(KeyCode::Space);
        kit.run(3.0);
        assert_eq!(kit[0].script::<Probe>(id).shots, 1);
    });
}

#[test]
fn missing_input_repeats_briefly_and_then_is_neutral() {
    let mut kit = lab().clients(1).start();
    let id = kit[1].own("thing");
    kit[1].press(KeyCode::KeyW);
    kit.run(1.0);
    kit[1].cut_link(true);
    let moving = steps(&xs(&mut kit, 0, id, 120))
        .iter()
        .filter(|step| **step > 0.0)
        .count();
    assert!(
        (4..40).contains(&moving),
        "it moved for {moving} more ticks"
    );
}

#[test]
fn input_that_is_not_finite_never_reaches_a_script() {
    let mut kit = lab().bots().clients(1).start();
    let id = kit[1].own("thing");
    kit[1].with_script(id, |probe: &mut Probe, _| probe.bot_forward = f32::NAN);
    kit.run(1.0);
    assert_eq!(kit[0].pose(id).position.x, 0.0);
    let refused = kit[0].network.stats().dropped_inputs + kit[1].network.mistakes().count() as u64;
    assert!(refused > 0);
}

#[test]
fn control_passes_to_another_player_and_to_a_bot() {
    everywhere(|lab| {
        let mut kit = lab.clients(2).start();
        let (id, gunner) = (kit[1].own("thing"), kit[2].player());
        kit[1].press(KeyCode::KeyW);
        kit[2].press(KeyCode::KeyS);
        kit.run(1.0);
        kit[0].with(id, |ctx| ctx.set_controller(Controller::Player(gunner)));
        kit.step();
        assert!(
            steps(&xs(&mut kit, 0, id, 90))
                .iter()
                .all(|step| *step <= 0.0),
            "the owner's input still counts"
        );
        assert!(
            steps(&xs(&mut kit, 0, id, 10))
                .iter()
                .all(|step| *step < 0.0)
        );
        assert!(kit[0].network.stats().dropped_inputs > 0);
        assert!(kit[2].with(id, |ctx| ctx.is_local()) && !kit[1].with(id, |ctx| ctx.is_local()));

        kit[0].with_script(id, |probe: &mut Probe, ctx| {
            probe.bot_forward = 99.0;
            ctx.set_controller(Controller::Bot);
        });
        kit.run(0.1);
        assert!(
            steps(&xs(&mut kit, 0, id, 10))
                .iter()
                .all(|step| (step * 12.0 - 1.0).abs() < 0.01)
        );
    });
}
