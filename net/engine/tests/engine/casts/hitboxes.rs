use super::*;

fn along_z(x: f32, y: f32) -> Cast {
    Cast::ray(vector(x, y, -10.0), Vector3::z(), 20.0)
}

#[test]
fn a_head_inside_a_capsule_follows_its_bone_on_a_server_with_no_picture() {
    let mut kit = range(|_| {}).start();
    let soldier = spawn(&mut kit, SOLDIER, at(0.0, 5.0, 0.0));
    let mut sides = Vec::new();
    for _ in 0..60 {
        kit.step();
        let head = drawn(&kit[0], soldier, "Head");
        assert_near(head, vector(0.0, 5.6, 0.0), 0.21);
        kit[0].with(None, |ctx| {
            assert_eq!(first_name(ctx, along_z(head.x + 0.11, 5.6)), "Head");
            assert_eq!(first_name(ctx, along_z(head.x + 0.13, 5.6)), "");
            assert_eq!(first_name(ctx, along_z(0.0, 5.0)), "Chest");
            let solid = along_z(head.x, 5.6).without_hitboxes();
            assert_eq!(first_name(ctx, solid), "Capsule");
        });
        sides.push(head.x);
    }
    assert!(sides.iter().any(|x| *x < -0.15) && sides.iter().any(|x| *x > 0.15));
    assert_eq!(kit[0].network.mistakes().count(), 0);
}

#[test]
fn a_hitbox_collides_with_nothing_and_can_be_switched_off() {
    let mut kit = range(|scene| {
        let chest = child(scene, scene.graph.get_root(), "Chest");
        scene.graph[chest]
            .local_transform_mut()
            .set_position(vector(300.0, 0.0, 0.0));
    })
    .start();
    let soldier = spawn(&mut kit, SOLDIER, at(0.0, 5.0, 0.0));
    let brick = spawn(&mut kit, "brick", at(3.0, 7.0, 0.0));
    kit.run_until(3.0, "the brick falls through", |kit| {
        kit[0].pose(brick).position.y < 1.0
    });
    assert_near(kit[0].pose(soldier).position, vector(0.0, 5.0, 0.0), 1e-4);
    kit[0].with(soldier, |ctx| {
        let root = ctx.root();
        let chest = child(ctx.scene(), root, "Chest");
        assert!(ctx.cast(&along_z(3.0, 5.0)).is_none(), "it hit itself");
        ctx.graph()[chest].set_enabled(false);
    });
    let chest = |kit: &mut Kit| kit[0].with(None, |ctx| first_name(ctx, along_z(3.0, 5.0)));
    kit.step();
    assert_eq!(chest(&mut kit), "");
}

#[test]
fn what_is_attached_keeps_its_hitboxes_and_not_its_colliders() {
    let mut kit = range(|_| {}).clients(1).start();
    let carrier = spawn(&mut kit, "thing", at(0.0, 3.0, 0.0));
    let soldier = share(&mut kit, SOLDIER, at(50.0, 5.0, 0.0));
    let seat = Pose::default();
    let attached = kit[0].with(soldier, |ctx| ctx.attach(carrier, "Turret", seat));
    attached.unwrap();
    kit.run(0.5);
    for peer in 0..2 {
        kit[peer].with(None, |ctx| {
            assert_eq!(first_name(ctx, along_z(0.0, 5.0)), "Chest");
            assert_eq!(first_name(ctx, along_z(0.0, 5.0).without_hitboxes()), "");
        });
    }
}

#[test]
fn a_hitbox_in_the_wrong_place_is_a_mistake() {
    let mut kit = range(|scene| {
        for name in ["Capsule", "Model"] {
            let node = child(scene, scene.graph.get_root(), name);
            scene.graph[node].add_script(Hitbox::default());
        }
        let (model, mesh) = (
            child(scene, scene.graph.get_root(), "Model"),
            ColliderShape::trimesh(Vec::new()),
        );
        let cape = base("Cape", [0.0; 3]).with_script(Hitbox::default());
        add(&mut scene.graph, model, collider(cape, mesh));
    })
    .edit("data/lab.rgs", |scene| {
        let stray = add_node(scene, "Stray", [0.0; 3]);
        scene.graph[stray].add_script(Hitbox::default());
    })
    .start();
    spawn(&mut kit, SOLDIER, at(0.0, 5.0, 0.0));
    assert_mistake(&kit[0], &["Capsule", "so it collides"]);
    assert_mistake(&kit[0], &["Model", "not a collider"]);
    assert_mistake(&kit[0], &["Cape", "cannot be a Hitbox"]);
    assert_mistake(&kit[0], &["Stray", "not part of a network object"]);
}
