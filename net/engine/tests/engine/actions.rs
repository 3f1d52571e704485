//! Named actions, gamepads, the wheel, rebinding, muting and the cursor.

use crate::lab::*;
use fyrox::gui::{
    UserInterface,
    text_box::TextBoxBuilder,
    widget::{WidgetBuilder, WidgetMessage},
};
use fyrox_naia::{Binding, ControlEvent, IntoBindings, prelude::*, testkit::Kit};
use std::{cell::RefCell, collections::BTreeMap};

thread_local! {
    /// What each call of `input` was given.
    static SEEN: RefCell<Vec<Controls>> = RefCell::default();
}

#[derive(Visit, Reflect, Default, Debug, Clone, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "c0ffee00-0000-4000-8000-0000000001a0")]
struct Reader {
    #[reflect(tag = "net")]
    drive: f32,
}

impl ScriptTrait for Reader {}

impl NetScript for Reader {
    type Input = f32;

    fn input(&mut self, controls: &Controls, _: &mut NetContext) -> f32 {
        SEEN.with_borrow_mut(|seen| seen.push(controls.clone()));
        controls.value("drive")
    }

    fn tick(&mut self, drive: &f32, _: &mut NetContext) -> GameResult {
        self.drive = *drive;
        Ok(())
    }
}

fn start() -> Kit {
    let game = game()
        .script::<Reader>()
        .action(
            "fire",
            (KeyCode::KeyF, MouseButton::Left, Pad::RightTrigger),
        )
        .action("next", Wheel::Up)
        .axis(
            "drive",
            (KeyCode::KeyS, Pad::LeftStickDown),
            (KeyCode::KeyW, Pad::LeftStickUp),
        )
        .axis("turn", Pad::LeftStickLeft, Pad::LeftStickRight);
    let lab = lab_of(game).edit("data/thing.rgs", with_script::<Reader>);
    let mut kit = lab.clients(1).start();
    kit.run(1.0);
    kit
}

/// The controls of the client's next few ticks.
fn ticks(kit: &mut Kit) -> Vec<Controls> {
    SEEN.take();
    kit.run(0.1);
    SEEN.take()
}

fn now(kit: &mut Kit) -> Controls {
    ticks(kit).pop().unwrap()
}

fn presses(kit: &mut Kit, action: &str) -> usize {
    ticks(kit).iter().filter(|tick| tick.just(action)).count()
}

#[test]
fn each_binding_holds_its_action_and_presses_it_once() {
    let mut kit = start();
    let events: [fn(bool) -> ControlEvent; 3] = [
        |down| ControlEvent::Key(KeyCode::KeyF, down),
        |down| ControlEvent::Button(MouseButton::Left, down),
        |down| ControlEvent::Pad(3, Pad::RightTrigger, f32::from(down)),
    ];
    for event in events {
        kit[1].control(event(true));
        assert_eq!(presses(&mut kit, "fire"), 1);
        kit[1].control(event(true));
        assert_eq!(presses(&mut kit, "fire"), 0, "a repeat is no press");
        assert!(now(&mut kit).held("fire"));
        kit[1].control(event(false));
        assert!(!now(&mut kit).held("fire"));

        kit[1].control(event(true));
        kit[1].control(event(false));
        let held = ticks(&mut kit).into_iter().filter(|tick| tick.held("fire"));
        assert_eq!(held.count(), 1, "a tap between ticks");
    }
}

#[test]
fn axis_reaches_the_server_and_its_bindings_do_not_add_up() {
    let mut kit = start();
    let id = kit[1].own("thing");
    kit[1].press(KeyCode::KeyW);
    kit[1].pad(Pad::LeftStickUp, 0.6);
    kit.run(0.5);
    assert_eq!(kit[0].script::<Reader>(id).drive, 1.0);
    kit[1].press(KeyCode::KeyS);
    assert_eq!(now(&mut kit).value("drive"), 0.0);
    kit[1].release(KeyCode::KeyW);
    assert!((now(&mut kit).value("drive") + 0.5).abs() < 1e-5);
}

#[test]
fn stick_has_a_round_dead_zone_and_a_full_range() {
    let mut kit = start();
    for (travel, value) in [
        (0.15, 0.0),
        (0.6, 0.5),
        (1.0, 1.0),
        (7.0, 1.0),
        (f32::NAN, 0.0),
    ] {
        kit[1].pad(Pad::LeftStickUp, travel);
        assert!(
            (now(&mut kit).value("drive") - value).abs() < 1e-5,
            "{travel}"
        );
    }
    kit[1].pad(Pad::LeftStickUp, 1.0);
    kit[1].pad(Pad::LeftStickDown, 0.9);
    kit[1].pad(Pad::LeftStickRight, 0.09);
    let controls = now(&mut kit);
    assert!((controls.value("turn") / controls.value("drive") + 0.1).abs() < 1e-5);
}

#[test]
fn trembling_trigger_is_one_press() {
    let mut kit = start();
    let mut count = 0;
    for travel in [0.3, 0.62, 0.58, 0.62, 0.58] {
        kit[1].pad(Pad::RightTrigger, travel);
        count += presses(&mut kit, "fire");
    }
    assert_eq!(count, 1);
}

#[test]
fn unplugging_releases_that_pad_and_losing_the_focus_releases_all() {
    let mut kit = start();
    kit[1].control(ControlEvent::Pad(0, Pad::RightTrigger, 1.0));
    kit[1].control(ControlEvent::Pad(0, Pad::LeftStickUp, 1.0));
    kit[1].control(ControlEvent::Pad(1, Pad::LeftStickUp, 0.6));
    kit[1].control(ControlEvent::PadUnplugged(0));
    let controls = now(&mut kit);
    assert!(!controls.held("fire") && (controls.value("drive") - 0.5).abs() < 1e-5);
    kit[1].control(ControlEvent::ReleaseAll);
    kit[1].pad(Pad::South, 1.0);
    assert_eq!(now(&mut kit).value("drive"), 0.0);
}

#[test]
fn wheel_counts_once_and_a_touchpad_adds_up_to_a_notch() {
    let mut kit = start();
    kit[1].control(ControlEvent::Wheel(-2.0));
    let turned: f32 = ticks(&mut kit).iter().map(Controls::wheel).sum();
    assert_eq!(turned, -2.0);
    for expected in [0, 0, 1, 0] {
        kit[1].control(ControlEvent::Wheel(0.375));
        assert_eq!(presses(&mut kit, "next"), expected);
    }
}

#[test]
fn unknown_action_is_a_mistake() {
    let mut kit = start();
    assert!(!now(&mut kit).held("fier"));
    kit.step();
    assert_mistake(&kit[1], &["no action `fier`", "fire, next, drive-, drive+"]);
}

#[test]
fn menu_mutes_the_game_and_hears_the_new_binding() {
    let mut kit = start();
    kit[1].press(KeyCode::KeyW);
    kit.run(0.1);
    kit[1].network.set_menu_open(true);
    kit[1].press(KeyCode::KeyF);
    kit[1].pad(Pad::LeftStickRight, 1.0);
    let is_idle = |tick: &Controls| !(tick.held("fire") || tick.held("drive") || tick.held("turn"));
    assert!(ticks(&mut kit).iter().all(is_idle));

    kit[1].pad(Pad::North, 1.0);
    let pressed = kit[1].network.take_pressed().unwrap();
    assert_eq!(kit[1].network.take_pressed(), None);
    kit[1].network.rebind("fire", pressed).unwrap();
    kit[1].pad(Pad::North, 0.0);
    kit[1].network.set_menu_open(false);
    kit[1].press(KeyCode::KeyF);
    let controls = now(&mut kit);
    assert!(!controls.held("fire") && controls.value("turn") == 1.0);
    kit[1].pad(Pad::North, 1.0);
    assert_eq!(presses(&mut kit, "fire"), 1);
    assert!(kit[1].network.rebind("drive", KeyCode::KeyQ).is_err());
}

#[test]
fn text_box_mutes_the_game_while_it_has_the_focus_and_is_shown() {
    let mut kit = start();
    let mut ui = UserInterface::new(Vector2::new(100.0, 100.0));
    let text = TextBoxBuilder::new(WidgetBuilder::new()).build(&mut ui.build_ctx());
    let ui = kit[1].engine.user_interfaces.add(ui);
    kit[1].press(KeyCode::KeyW);
    assert!(now(&mut kit).held("drive"));

    kit[1].engine.user_interfaces[ui].send(text, WidgetMessage::Focus);
    kit.run(0.1);
    kit[1].press(KeyCode::KeyF);
    assert!(
        ticks(&mut kit)
            .iter()
            .all(|tick| !tick.held("fire") && !tick.held("drive"))
    );
    assert!(kit[1].network.is_typing());

    kit[1].engine.user_interfaces[ui].send(text, WidgetMessage::Visibility(false));
    kit.run(0.1);
    kit[1].press(KeyCode::KeyS);
    assert_eq!(now(&mut kit).value("drive"), -1.0);
}

#[test]
fn cursor_is_free_in_a_menu_and_once_its_captor_is_gone() {
    let mut kit = start();
    let id = kit[1].own("thing");
    kit[1].with(id, |ctx| ctx.capture_cursor(true));
    kit[1].with(None, |ctx| ctx.capture_cursor(false));
    assert!(kit[1].network.captures_cursor());
    kit[1].network.set_menu_open(true);
    assert!(!kit[1].network.captures_cursor());
    kit[1].network.set_menu_open(false);
    assert!(kit[1].network.captures_cursor());
    kit[0].with(id, |ctx| ctx.despawn());
    kit.run(1.0);
    assert!(!kit[1].network.captures_cursor());
}

#[test]
fn bindings_are_readable_text_and_come_back_the_same() {
    let keys = [
        KeyCode::KeyW,
        KeyCode::Digit1,
        KeyCode::Numpad1,
        KeyCode::PageUp,
    ];
    let buttons = [MouseButton::Left, MouseButton::Other(9)];
    let all = (keys, buttons, Wheel::Down, Pad::LeftStickUp).into_bindings();
    let game = Game::new("any").action("all", all.clone());
    let text = toml::to_string(game.bindings()).unwrap();
    assert_eq!(
        text.trim(),
        r#"all = ["W", "1", "Numpad1", "PageUp", "MouseLeft", "Mouse9", "WheelDown", "PadLeftStickUp"]"#
    );
    let read: BTreeMap<String, Vec<Binding>> = toml::from_str(&text).unwrap();
    assert_eq!(read["all"], all);
    for typed in [" w", "KeyW"] {
        assert_eq!(typed.parse::<Binding>().unwrap(), all[0]);
    }
    for wrong in ["", "Pad", "MouseOther", "Spcae"] {
        let error = wrong.parse::<Binding>().unwrap_err().to_string();
        assert!(error.contains(&format!("`{wrong}`")), "{error}");
    }
}
