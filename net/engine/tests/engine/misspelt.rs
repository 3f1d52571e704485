//! A name that matches nothing is logged, and so is every error that is new.

use crate::lab::*;
use fyrox::{
    asset::{Resource, untyped::ResourceKind},
    gui::{UserInterface, text::TextBuilder, widget::WidgetBuilder},
    plugin::error::GameError,
};
use fyrox_naia::{NetworkManager, prelude::*, testkit::Kit};

fn read_a_change(read: fn(&Change)) -> Kit {
    let mut kit = lab().edit("data/post.rgs", with_actor).start();
    let id = spawn(&mut kit, "post", at(0.0, 0.0, 0.0));
    kit.run(0.1);
    kit[0].with_script(id, |actor: &mut Actor, _| {
        (actor.number, actor.read_change) = (1, Some(read))
    });
    kit.run(0.1);
    kit
}

#[test]
fn field_in_a_change() {
    let kit = read_a_change(|change| _ = change.of::<i32>("numbr"));
    assert_mistake(&kit[0], &["Actor", "numbr"]);
}

#[test]
fn type_in_a_change() {
    let kit = read_a_change(|change| _ = change.of::<f32>("number"));
    assert_mistake(&kit[0], &["Actor", "number"]);
}

#[test]
fn asking_a_change_about_another_field_is_no_mistake() {
    let kit = read_a_change(|change| _ = change.of::<Timer>("timer"));
    assert_eq!(kit[0].network.mistakes().count(), 0);
}

#[test]
fn widget() {
    let hud = root(|manager: &mut NetworkManager| {
        let mut ui = UserInterface::new(Vector2::repeat(100.0));
        TextBuilder::new(WidgetBuilder::new().with_name("Score")).build(&mut ui.build_ctx());
        *manager.hud = Some(Resource::new_ok(Uuid::new_v4(), ResourceKind::Embedded, ui));
    });
    let mut kit = lab().edit("data/lab.rgs", hud).clients(1).start();
    for peer in 0..2 {
        kit[peer].with(None, |ctx| {
            _ = ctx.hud().text("Score", "1").text("Scroe", "2")
        });
    }
    kit.run(0.1);
    assert_mistake(&kit[1], &["Scroe"]);
    let counts = [0, 1].map(|peer| kit[peer].network.mistakes().count());
    assert_eq!(counts, [0, 1], "a dedicated server shows no interface");
}

#[test]
fn error_with_a_changing_number_does_not_hide_others() {
    let mut kit = lab().edit("data/post.rgs", with_actor).start();
    on(Cue::Tick, |_, ctx| {
        Err(GameError::str(format!("stuck at tick {}", ctx.tick().0)))
    });
    on(Cue::Despawn, |_, _| Err(GameError::str("cannot save")));
    let id = spawn(&mut kit, "post", at(0.0, 0.0, 0.0));
    kit.run(20.0);
    kit[0].with(id, |ctx| ctx.despawn());
    kit.run(0.1);
    let mistakes: Vec<_> = kit[0].network.mistakes().collect();
    assert!(mistakes.len() < 100, "{} lines", mistakes.len());
    assert_mistake(&kit[0], &["stuck at tick"]);
    assert_mistake(&kit[0], &["cannot save"]);
}
