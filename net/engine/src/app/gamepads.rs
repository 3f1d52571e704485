//! The system's gamepads, through gilrs, which also notices those that are plugged in later.

use crate::api::{ControlEvent, Pad};
use fyrox::core::log::Log;
use gilrs::{
    Axis, Button, EventType, Filter, Gilrs, GilrsBuilder, ev::filter::axis_dpad_to_button,
};

/// Has none until it is opened, so that a program with no window never looks for any.
#[derive(Default)]
pub(super) struct Gamepads(Option<Gilrs>);

impl Gamepads {
    /// Where the system offers no gamepads, the game goes on without them.
    pub(super) fn open() -> Self {
        // Its filters would add a dead zone of their own.
        let builder = GilrsBuilder::new()
            .with_default_filters(false)
            .set_update_state(false);
        match builder.build() {
            Ok(gilrs) => Self(Some(gilrs)),
            Err(error) => {
                Log::info(format!("playing without gamepads: {error}"));
                Self(None)
            }
        }
    }

    /// What has happened since the last call.
    pub(super) fn poll(&mut self) -> Vec<ControlEvent> {
        let mut events = Vec::new();
        while let Some(gilrs) = &mut self.0
            && let Some(event) = gilrs.next_event().filter_ev(&axis_dpad_to_button, gilrs)
        {
            gilrs.update(&event);
            let pad = usize::from(event.id);
            events.extend(match event.event {
                EventType::ButtonChanged(button, travel, _) => button_event(pad, button, travel),
                EventType::AxisChanged(axis, position, _) => axis_event(pad, axis, position),
                EventType::Disconnected => Some(ControlEvent::PadUnplugged(pad)),
                _ => None,
            });
        }
        events
    }
}

fn button_event(pad: usize, button: Button, travel: f32) -> Option<ControlEvent> {
    let part = match button {
        Button::South => Pad::South,
        Button::East => Pad::East,
        Button::North => Pad::North,
        Button::West => Pad::West,
        Button::LeftTrigger => Pad::LeftBumper,
        Button::RightTrigger => Pad::RightBumper,
        Button::LeftTrigger2 => Pad::LeftTrigger,
        Button::RightTrigger2 => Pad::RightTrigger,
        Button::Select => Pad::Select,
        Button::Start => Pad::Start,
        Button::LeftThumb => Pad::LeftStickClick,
        Button::RightThumb => Pad::RightStickClick,
        Button::DPadUp => Pad::Up,
        Button::DPadDown => Pad::Down,
        Button::DPadLeft => Pad::Left,
        Button::DPadRight => Pad::Right,
        _ => return None,
    };
    Some(ControlEvent::Pad(pad, part, travel))
}

fn axis_event(pad: usize, axis: Axis, position: f32) -> Option<ControlEvent> {
    let (negative, positive) = match axis {
        Axis::LeftStickX => (Pad::LeftStickLeft, Pad::LeftStickRight),
        Axis::LeftStickY => (Pad::LeftStickDown, Pad::LeftStickUp),
        Axis::RightStickX => (Pad::RightStickLeft, Pad::RightStickRight),
        Axis::RightStickY => (Pad::RightStickDown, Pad::RightStickUp),
        _ => return None,
    };
    let part = if position < 0.0 { negative } else { positive };
    Some(ControlEvent::Pad(pad, part, position.abs()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_axis_becomes_a_direction_and_the_second_trigger_is_the_trigger() {
        let moved = |part, travel| Some(ControlEvent::Pad(2, part, travel));
        assert_eq!(
            axis_event(2, Axis::LeftStickY, -0.5),
            moved(Pad::LeftStickDown, 0.5)
        );
        assert_eq!(
            axis_event(2, Axis::RightStickX, 1.0),
            moved(Pad::RightStickRight, 1.0)
        );
        assert_eq!(
            button_event(2, Button::LeftTrigger2, 0.3),
            moved(Pad::LeftTrigger, 0.3)
        );
        assert_eq!(button_event(2, Button::Unknown, 1.0), None);
    }
}
