//! Fyrox panics where it should fail: with no OpenGL, and on some damaged scenes. If that happens
//! on a loader's thread, the level never loads. Both end the program with one line instead.

use super::{output, system, window::no_window};
use fyrox::asset::{manager::ResourceManager, state::ResourceState};
use fyrox_naia_io::task;
use std::{
    panic, process,
    sync::{Mutex, OnceLock},
    thread,
    time::Duration,
};

/// Time for undamaged assets to finish loading, so that only the suspects are left.
const LOADING_GRACE: Duration = Duration::from_millis(500);
const NAMED_FILES: usize = 4;

// A panic hook belongs to the whole process, and so does what it reads.
static RESOURCES: OnceLock<ResourceManager> = OnceLock::new();

/// Any other panic is a bug in the game, and is shown as usual. Call this on the thread that runs
/// the scripts, which loads no files.
pub(super) fn catch(verbose: bool) {
    let usual = panic::take_hook();
    let game_thread = thread::current().id();
    let one_at_a_time = Mutex::new(());
    panic::set_hook(Box::new(move |panic| {
        // A task's panic is caught, and must not pass for a loader's or wait for the output.
        if task::is_task_thread() {
            return output::log(&format!("error: a task {panic}"));
        }
        let _turn = one_at_a_time.lock();
        let message = panic.payload_as_str().unwrap_or("no cause given");
        let cause = if message.starts_with("Unable to initialize graphics context")
            || message.contains("libxkbcommon")
        {
            no_window(message)
        } else if thread::current().id() != game_thread
            && let Some(files) = suspects()
        {
            format!(
                "cannot load {files}; it, or a prefab in it, may be damaged: {message} (--verbose shows where)"
            )
        } else {
            // The lines before a crash are the ones that explain it.
            output::flush();
            usual(panic);
            return system::show_failure(&format!("the game has crashed: {message}"));
        };
        if verbose {
            usual(panic);
        }
        output::log(&format!("error: {cause}"));
        output::flush();
        system::show_failure(&cause);
        process::exit(1);
    }));
}

pub(super) fn watch(resources: &ResourceManager) {
    RESOURCES.get_or_init(|| resources.clone());
}

/// The files that are still loading, if any. The panicking thread may hold any lock, so none is
/// waited for.
fn suspects() -> Option<String> {
    let resources = RESOURCES.get()?;
    thread::sleep(LOADING_GRACE);
    let unnamed = Some("a file under data/".to_owned());
    let Some(state) = resources.try_get_state(LOADING_GRACE) else {
        return unnamed;
    };
    let Some(registry) = state.resource_registry.try_lock() else {
        return unnamed;
    };
    let mut files = Vec::new();
    for resource in state.iter() {
        if let Some(header) = resource.0.try_lock()
            && matches!(header.state, ResourceState::Pending { .. })
            && let Some(path) = registry.uuid_to_path(header.uuid)
        {
            files.push(path.display().to_string());
        }
    }
    files.truncate(NAMED_FILES);
    (!files.is_empty()).then(|| files.join(" or "))
}
