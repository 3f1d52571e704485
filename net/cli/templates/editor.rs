use fyroxed_base::{Editor, StartupData, fyrox::event_loop::EventLoop};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let event_loop = EventLoop::new()?;
    let mut editor = Editor::new(Some(StartupData {
        working_directory: Default::default(),
        scenes: vec!["data/battle.rgs".into()],
        named_objects: false,
    }));
    fyrox_naia_editor::install(&mut editor, my_game::game());
    editor.run(event_loop);
    Ok(())
}
