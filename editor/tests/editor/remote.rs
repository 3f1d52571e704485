//! Runs the editor, and lets a test on another thread look at it and use it.

use crate::desktop::{self, PATIENCE, poll};
use fyrox::{
    core::{
        algebra::Vector2,
        log::{Log, LogMessage, MessageKind},
        pool::Handle,
    },
    engine::ApplicationLoopController,
    event_loop::EventLoop,
    graph::SceneGraph,
    gui::{
        UiNode, UserInterface, menu::MenuItemMessage, numeric::NumericUpDownMessage,
        scroll_viewer::ScrollViewerMessage, test::UserInterfaceTestingExtension, text::Text,
    },
    platform::x11::EventLoopBuilderExtX11,
    renderer::QualitySettings,
    scene::{graph::Graph, node::Node},
};
use fyroxed_base::{
    Editor, Message, StartupData, plugin::EditorPlugin, scene::GameScene, settings::Settings,
};
use std::{
    cell::RefCell,
    path::PathBuf,
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender},
    thread,
    time::Duration,
};

type Job = Box<dyn FnOnce(&mut Editor) + Send>;

/// How long the editor waits for a job before each frame, which leaves the processor to the games.
const REST: Duration = Duration::from_millis(250);

struct Jobs(Receiver<Job>);

impl EditorPlugin for Jobs {
    fn on_post_update(&mut self, editor: &mut Editor, controller: ApplicationLoopController) {
        match self.0.recv_timeout(REST) {
            Ok(job) => job(editor),
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => controller.exit(),
        }
    }
}

/// Window sizes. Drawing is nearly all of a test's time.
pub(crate) const TINY: Vector2<f32> = Vector2::new(400.0, 300.0);
pub(crate) const FITS_PANEL: Vector2<f32> = Vector2::new(640.0, 680.0);

pub(crate) fn with_editor(window: Vector2<f32>, test: fn(&Remote)) {
    desktop::enter(|| {
        let (jobs, inbox) = mpsc::channel();
        let (listener, messages) = mpsc::channel();
        let event_loop = EventLoop::builder().with_any_thread(true).build().unwrap();
        let startup = StartupData {
            working_directory: PathBuf::new(),
            scenes: Vec::new(),
            named_objects: false,
        };
        let mut editor = Editor::new_with_settings(Some(startup), cheap_settings(window));
        Log::add_listener(listener);
        fyrox_naia_editor::install(&mut editor, game::game());
        editor.add_editor_plugin(Jobs(inbox));
        let script = thread::spawn(move || {
            test(&Remote {
                jobs,
                messages,
                log: RefCell::default(),
            })
        });
        editor.run(event_loop);
        assert!(script.join().is_ok(), "see the first panic");
    });
}

fn cheap_settings(window: Vector2<f32>) -> Settings {
    let mut settings = Settings::default();
    settings.windows.window_size = window;
    settings.windows.window_maximized = false;
    settings.general.keep_editor_active = true;
    settings.general.generate_previews = false;
    settings.graphics.quality = QualitySettings::low();
    settings.graphics.quality.csm_settings.enabled = false;
    settings.graphics.draw_grid = false;
    settings
}

pub(crate) struct Remote {
    jobs: Sender<Job>,
    messages: Receiver<LogMessage>,
    log: RefCell<Vec<LogMessage>>,
}

impl Remote {
    /// Runs `job` after the editor's next update.
    pub(crate) fn ask<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Editor) -> T + Send + 'static,
    ) -> T {
        let (answer, result) = mpsc::channel();
        let job = Box::new(move |editor: &mut Editor| drop(answer.send(job(editor))));
        self.jobs.send(job).expect("the editor has closed");
        result.recv_timeout(PATIENCE).expect("the editor hangs")
    }

    pub(crate) fn wait_until(
        &self,
        what: &str,
        condition: impl Fn(&mut Editor) -> bool + Clone + Send + 'static,
    ) {
        poll(PATIENCE, || self.ask(condition.clone()).then_some(()))
            .unwrap_or_else(|| panic!("never happened: {what}"));
    }

    pub(crate) fn send(&self, message: impl FnOnce() -> Message + Send + 'static) {
        self.ask(|editor| editor.message_sender.send(message()));
    }

    pub(crate) fn open(&self, path: impl Into<PathBuf>) {
        let path = path.into();
        let file = path.clone();
        self.send(|| Message::LoadScene(file));
        self.wait_until(&format!("{} opens", path.display()), move |editor| {
            editor.scenes.current_scene_entry_ref().path.as_ref() == Some(&path)
        });
    }

    /// Saves the current tab. The file is written before the next job runs.
    pub(crate) fn save(&self) {
        self.ask(|editor| {
            let entry = editor.scenes.current_scene_entry_ref();
            let (id, path) = (entry.id, entry.path.clone().unwrap());
            editor.message_sender.send(Message::SaveScene { id, path });
        });
    }

    pub(crate) fn open_panel(&self) {
        self.choose("Open Network");
    }

    /// Picks the item of a menu that has this name.
    pub(crate) fn choose(&self, item: &'static str) {
        self.ask(move |editor| {
            let ui = editor.engine.user_interfaces.first();
            ui.post(widget(ui, item).unwrap(), MenuItemMessage::Click);
        });
    }

    pub(crate) fn set_number(&self, name: &'static str, value: u32) {
        self.ask(move |editor| {
            let ui = editor.engine.user_interfaces.first();
            ui.send(
                widget(ui, name).unwrap(),
                NumericUpDownMessage::Value(value),
            );
        });
    }

    /// Clicks with the mouse, once the control with this name is enabled and uncovered.
    pub(crate) fn click(&self, name: &'static str) {
        self.wait_until(&format!("{name} can be clicked"), move |editor| {
            let ui = editor.engine.user_interfaces.first_mut();
            let Some(control) = widget(ui, name).filter(|control| ui[*control].enabled()) else {
                return false;
            };
            let sections = widget(ui, "Panel sections").unwrap();
            ui.send(sections, ScrollViewerMessage::BringIntoView(control));
            // Near the left edge, where a tick box has its box.
            let bounds = ui[control].screen_bounds();
            let point = bounds.position + Vector2::new(8.0, bounds.h() / 2.0);
            let hit = ui.hit_test(point);
            let is_uncovered = hit == control || ui.is_node_child_of(hit, control);
            if is_uncovered {
                ui.click(point);
            }
            is_uncovered
        });
    }

    /// Waits for a text in the widget with this name.
    pub(crate) fn wait_for_text(&self, name: &'static str, text: &'static str) {
        self.wait_until(&format!("{name} shows {text:?}"), move |editor| {
            shown(editor, name).contains(text)
        });
    }

    pub(crate) fn wait_for_log(&self, text: &str) {
        let find = || self.logged(|it| it.content.contains(text)).pop();
        poll(PATIENCE, find).unwrap_or_else(|| panic!("never logged: {text}"));
    }

    /// The warnings and errors so far, but for those about this machine's devices.
    pub(crate) fn complaints(&self) -> Vec<String> {
        let devices = ["audio output device", "OpenGL Message"];
        self.logged(|it| {
            it.kind != MessageKind::Information
                && !devices.iter().any(|text| it.content.contains(text))
        })
    }

    fn logged(&self, filter: impl Fn(&LogMessage) -> bool) -> Vec<String> {
        let mut log = self.log.borrow_mut();
        log.extend(self.messages.try_iter());
        let wanted = log.iter().filter(|message| filter(message));
        wanted.map(|message| message.content.clone()).collect()
    }

    /// Closes the editor as its window's button does, and waits until it has gone.
    pub(crate) fn close(&self) {
        self.send(|| Message::Exit { force: false });
        poll(PATIENCE, || self.jobs.send(Box::new(|_| ())).err()).expect("the editor stays open");
    }
}

/// The widget with this name, or else one whose name starts so.
pub(crate) fn widget(ui: &UserInterface, name: &str) -> Option<Handle<UiNode>> {
    let find = |matches: &dyn Fn(&str) -> bool| {
        let mut widgets = ui.nodes().pair_iter();
        widgets.find_map(|(handle, widget)| matches(widget.name()).then_some(handle))
    };
    find(&|it| it == name).or_else(|| find(&|it| it.starts_with(name)))
}

/// All the text in the widget with this name.
pub(crate) fn shown(editor: &Editor, name: &str) -> String {
    let ui = editor.engine.user_interfaces.first();
    let parts = ui.traverse_iter(widget(ui, name).unwrap());
    let texts = parts.filter_map(|(_, part)| Some(part.cast::<Text>()?.text()));
    texts.collect::<Vec<_>>().join("\n")
}

/// The current tab's graph, and the root of what is saved from it.
pub(crate) fn content(editor: &Editor) -> Option<(&Graph, Handle<Node>)> {
    let controller = editor.scenes.current_scene_controller_ref();
    let scene = controller.downcast_ref::<GameScene>()?;
    let graph = &editor.engine.scenes[scene.scene].graph;
    Some((graph, scene.scene_content_root))
}
