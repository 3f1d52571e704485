//! The way from the local player's devices to the scripts, which a menu or a text box closes.

use super::gamepads::Gamepads;
use crate::api::{Binding, Bindings, ControlEvent, Controls, NetError, Pad, Wheel};
use fyrox::gui::{UiContainer, text_box::TextBox};

/// A stick or trigger goes down at the first strength and up at the second, so that one that
/// trembles at the edge is not pressed again and again.
const PAD_DOWN: f32 = 0.5;
const PAD_UP: f32 = 0.4;
/// Nobody takes them in a program without the stock menu.
const MOST_PAD_PRESSES: usize = 16;

pub(super) struct LocalInput {
    /// Ticks and frames each see every press once.
    tick: Controls,
    frame: Controls,
    gamepads: Gamepads,
    /// What is down on the devices, whether or not the game hears of it.
    down: Vec<Binding>,
    last_pressed: Option<Binding>,
    /// Since the stock menu last looked.
    pad_presses: Vec<Pad>,
    /// What a touchpad has scrolled towards the next whole notch.
    part_notch: f32,
    menu_open: bool,
    typing: bool,
}

impl LocalInput {
    pub(super) fn new(bindings: &Bindings) -> Self {
        let controls = Controls::new(bindings.clone());
        Self {
            tick: controls.clone(),
            frame: controls,
            gamepads: Gamepads::default(),
            down: Vec::new(),
            last_pressed: None,
            pad_presses: Vec::new(),
            part_notch: 0.0,
            menu_open: false,
            typing: false,
        }
    }

    pub(super) fn for_tick(&mut self) -> &mut Controls {
        &mut self.tick
    }

    pub(super) fn for_frame(&mut self) -> &mut Controls {
        &mut self.frame
    }

    pub(super) fn bindings(&self) -> &Bindings {
        self.frame.bindings()
    }

    pub(super) fn rebind(&mut self, action: &str, to: Vec<Binding>) -> Result<(), NetError> {
        self.tick.rebind(action, to.clone())?;
        self.frame.rebind(action, to)
    }

    pub(super) fn take_pressed(&mut self) -> Option<Binding> {
        self.last_pressed.take()
    }

    pub(super) fn take_pad_presses(&mut self) -> Vec<Pad> {
        std::mem::take(&mut self.pad_presses)
    }

    pub(super) fn is_muted(&self) -> bool {
        self.menu_open || self.typing
    }

    pub(super) fn is_typing(&self) -> bool {
        self.typing && !self.menu_open
    }

    pub(super) fn is_menu_open(&self) -> bool {
        self.menu_open
    }

    pub(super) fn is_down(&self, binding: Binding) -> bool {
        self.down.contains(&binding)
    }

    /// For a text box that is about to get the focus.
    pub(super) fn begin_typing(&mut self) {
        self.mute(self.menu_open, true);
    }

    pub(super) fn set_menu_open(&mut self, open: bool) {
        self.mute(open, self.typing);
    }

    pub(super) fn notice_text_boxes(&mut self, interfaces: &UiContainer) {
        let widgets = interfaces.iter().flat_map(|ui| ui.nodes().iter());
        let typing = widgets
            .filter_map(|widget| widget.cast::<TextBox>())
            .any(|text| text.has_focus && *text.editable && text.is_globally_visible());
        self.mute(self.menu_open, typing);
    }

    fn mute(&mut self, menu_open: bool, typing: bool) {
        let was_muted = self.is_muted();
        (self.menu_open, self.typing) = (menu_open, typing);
        if self.is_muted() && !was_muted {
            self.each(Controls::release_all);
        } else if was_muted && !self.is_muted() {
            // A stick that is held still sends nothing more.
            self.read_gamepads();
        }
    }

    pub(super) fn handle(&mut self, event: &ControlEvent) {
        match *event {
            ControlEvent::Key(key, down) => self.switch(Binding::Key(key), down),
            ControlEvent::Button(button, down) => self.switch(Binding::Mouse(button), down),
            ControlEvent::Wheel(notches) => self.scroll(notches),
            ControlEvent::Pad(pad, part, travel) => {
                self.gamepads.set(pad, part, travel);
                self.read_gamepads();
            }
            ControlEvent::PadUnplugged(pad) => {
                self.gamepads.unplug(pad);
                self.read_gamepads();
            }
            ControlEvent::ReleaseAll => {
                self.gamepads = Gamepads::default();
                self.down.clear();
                self.each(Controls::release_all);
            }
            ControlEvent::Motion(_) if self.is_muted() => {}
            ControlEvent::Clicked(_) if self.menu_open => {}
            _ => self.each(|controls| controls.note(event)),
        }
    }

    /// A key's repeat holds it again after a menu, but is no new press.
    fn switch(&mut self, binding: Binding, down: bool) {
        let is_new = down && !self.is_down(binding);
        if is_new {
            self.down.push(binding);
            self.last_pressed = Some(binding);
            if let Binding::Pad(part) = binding
                && self.pad_presses.len() < MOST_PAD_PRESSES
            {
                self.pad_presses.push(part);
            }
        } else if !down {
            self.down.retain(|held| *held != binding);
        }
        if !self.is_muted() {
            self.each(|controls| controls.switch(binding, down, is_new));
        }
    }

    fn scroll(&mut self, notches: f32) {
        if !notches.is_finite() {
            return;
        }
        if !self.is_muted() {
            self.each(|controls| controls.note(&ControlEvent::Wheel(notches)));
        }
        if self.part_notch * notches < 0.0 {
            self.part_notch = 0.0;
        }
        self.part_notch += notches;
        if self.part_notch.abs() >= 1.0 {
            let wheel = if notches > 0.0 {
                Wheel::Up
            } else {
                Wheel::Down
            };
            self.part_notch = self.part_notch.fract();
            self.switch(Binding::Wheel(wheel), true);
            self.switch(Binding::Wheel(wheel), false);
        }
    }

    fn read_gamepads(&mut self) {
        let strengths = self.gamepads.strengths();
        let reaches = |part: Pad, least: f32| {
            strengths
                .iter()
                .any(|(moved, strength)| *moved == part && *strength >= least)
        };
        for binding in self.down.clone() {
            if let Binding::Pad(part) = binding {
                self.switch(binding, reaches(part, PAD_UP));
            }
        }
        for (part, strength) in &strengths {
            if *strength >= PAD_DOWN {
                self.switch(Binding::Pad(*part), true);
            }
        }
        if !self.is_muted() {
            self.each(|controls| controls.set_strengths(&strengths));
        }
    }

    fn each(&mut self, change: impl Fn(&mut Controls)) {
        change(&mut self.tick);
        change(&mut self.frame);
    }
}
