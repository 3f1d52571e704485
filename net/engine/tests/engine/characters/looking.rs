//! The look and the camera.

use super::*;
use fyrox::scene::camera::CameraBuilder;
use fyrox_naia::ControlEvent;
use std::time::Duration;

fn with_camera(scene: &mut Scene) {
    let rig = add_node(scene, "Rig", [7.0, 3.0, 1.0]);
    let turn = UnitQuaternion::from_euler_angles(0.3, 1.0, 0.0);
    scene.graph[rig].local_transform_mut().set_rotation(turn);
    let camera = CameraBuilder::new(base("Camera", [0.0; 3]));
    add(scene, rig, camera.build_node());
    add_scenery(scene, "Wall", [0.0, 1.0, -3.0], false);
}

fn camera(kit: &mut Kit) -> Pose {
    kit[1].with(None, |ctx| {
        let camera = ctx.camera().unwrap().handle();
        ctx.node_pose(camera)
    })
}

#[test]
fn the_look_follows_the_mouse_on_every_frame_whatever_is_corrected() {
    let mut kit = course(PREDICTED).edit("data/lab.rgs", with_camera).start();
    let id = enter(&mut kit, 1, facing([20.0, 0.0, 0.0], 2.0));
    let before = rollbacks(&kit, 1);
    let mut wanted = Vector3::zeros();
    for frame in 1..300 {
        if frame % 40 == 0 {
            kit[0].with(id, |ctx| ctx.knock_back(Vector3::x() * 3.0, 0.1));
        }
        kit[1].control(ControlEvent::Motion(Vector2::new(1.0, -0.25)));
        kit.step_by(Duration::from_secs(1) / 144);
        let turned = frame as f32 * 0.01;
        let walk = Look::new(2.0 - turned, turned / 4.0).walk(0.0, 0.0);
        wanted = walk.aim().unwrap();
        assert_near(camera(&mut kit).forward(), wanted, 0.004);
    }
    assert!(rollbacks(&kit, 1) > before + 3);
    kit.run(1.0);
    let eyes = stance(&mut kit, 2, id).eyes;
    assert_near(eyes.forward(), wanted, 0.01);
    assert_near(camera(&mut kit).position, eyes.position, 0.005);
}

#[test]
fn a_camera_behind_it_stops_at_a_wall() {
    let mut kit = course(PREDICTED).edit("data/lab.rgs", with_camera).start();
    let id = enter(&mut kit, 1, facing([0.0; 3], 0.0));
    kit[1].with_script(id, |hero: &mut Hero, _| hero.behind = 4.0);
    kit.step();
    assert_near(
        camera(&mut kit).position,
        Vector3::new(0.0, 1.66, -1.87),
        0.01,
    );
    hold(&mut kit, 1, KeyCode::KeyW, 1.0);
    assert_near(camera(&mut kit).position, Vector3::new(0.0, 1.66, 1.0), 0.1);
}
