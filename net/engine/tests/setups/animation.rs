use crate::lab::*;
use fyrox::scene::animation::{absm::prelude::*, prelude::*};

fn machine<'a>(ctx: &'a mut NetContext) -> &'a mut Machine {
    let node = child(ctx, "Machine");
    let node = ctx.graph()[node].cast_mut::<AnimationBlendingStateMachine>();
    node.unwrap().machine_mut().get_value_mut_silent()
}

fn wave<'a>(ctx: &'a mut NetContext) -> &'a mut Animation {
    let node = child(ctx, "Wave");
    let player = ctx.graph()[node].cast_mut::<AnimationPlayer>().unwrap();
    let animations = player.animations_mut().get_value_mut_silent();
    animations.iter_mut().next().unwrap()
}

fn set(ctx: &mut NetContext, name: &str, value: Parameter) -> GameResult {
    machine(ctx).set_parameter(name, value);
    Ok(())
}

#[track_caller]
fn assert_state(run: &mut Run, name: &str) {
    everywhere(run, "the machine is in its state", |_, ctx| {
        let layer = &machine(ctx).layers()[0];
        let state = layer.states().try_borrow(layer.active_state());
        state.is_ok_and(|state| state.name == name)
    });
}

#[test]
fn a_state_outlasts_the_rule_that_led_to_it() {
    scenario(&["dancer"]).check(|run| {
        in_tick(run, |_, ctx| set(ctx, "down", Parameter::Rule(true)));
        run.rest();
        in_tick(run, |_, ctx| set(ctx, "down", Parameter::Rule(false)));
        run.rest();
        assert_state(run, "Down");
        in_tick(run, |_, ctx| set(ctx, "up", Parameter::Rule(true)));
        run.rest();
        assert_state(run, "Idle");
    });
}

#[test]
fn a_parameter_from_the_server_reaches_everyone() {
    scenario(&["dancer"]).check(|run| {
        on_server(run, |_, ctx| set(ctx, "blend", Parameter::Weight(0.75)));
        in_handler(run, |_, ctx| set(ctx, "down", Parameter::Rule(true)));
        run.rest();
        assert_state(run, "Down");
    });
}

#[test]
fn each_signal_is_heard_once_on_each_screen() {
    let scenario = scenario(&["dancer"]);
    hook(Callback::Frame, |actor, ctx| {
        while let Some(signal) = wave(ctx).pop_event() {
            note(
                actor,
                ctx,
                Callback::Frame,
                &format!("signals {}", signal.name),
            );
        }
        Ok(())
    });
    let play: Act = |_, ctx| {
        wave(ctx).rewind().set_enabled(true);
        Ok(())
    };
    let signals = [
        "subject signals first",
        "subject signals second",
        "subject signals third",
    ];
    scenario.check(|run| {
        in_tick(run, play);
        run.expect(&signals);
        on_server(run, play);
        run.expect(&signals);
    });
}
