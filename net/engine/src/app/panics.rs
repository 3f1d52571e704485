//! Fyrox panics where it should fail: with no OpenGL, and on some damaged scenes. If that happens
//! on a loader's thread, the level never loads. Both end the program with one line instead.

use super::{output, window::no_window};
use fyrox::asset::{manager::ResourceManager, state::ResourceState};
use std::{
    panic, process,
    sync::{
        Mutex, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

/// Time for undamaged assets to finish loading, so that only the suspects are left.
const LOADING_GRACE: Duration = Duration::from_millis(500);
const NAMED_FILES: usize = 4;

// A panic hook belongs to the whole process, and so does what it reads.
static LOADING: AtomicBool = AtomicBool::new(false);
static RESOURCES: OnceLock<ResourceManager> = OnceLock::new();

/// Any other panic is a bug in the game, and is shown as usual.
pub(super) fn catch(verbose: bool) {
    let usual = panic::take_hook();
    let one_at_a_time = Mutex::new(());
    panic::set_hook(Box::new(move |panic| {
        let _turn = one_at_a_time.lock();
        let message = panic.payload_as_str().unwrap_or("no cause given");
        let cause = if message.starts_with("Unable to initialize graphics context")
            || message.contains("libxkbcommon")
        {
            no_window(message)
        } else if LOADING.load(Ordering::Relaxed) {
            format!(
                "cannot load {}; it, or a prefab in it, may be damaged: {message} (--verbose shows where)",
                suspects()
            )
        } else {
            // The lines before a crash are the ones that explain it.
            output::flush();
            return usual(panic);
        };
        if verbose {
            usual(panic);
        }
        output::log(&format!("error: {cause}"));
        output::flush();
        process::exit(1);
    }));
}

pub(super) fn watch(resources: &ResourceManager) {
    RESOURCES.get_or_init(|| resources.clone());
}

pub(super) fn set_loading(loading: bool) {
    LOADING.store(loading, Ordering::Relaxed);
}

/// The files that are still loading. The panicking thread may hold any lock, so none is waited for.
fn suspects() -> String {
    thread::sleep(LOADING_GRACE);
    let files = RESOURCES.get().and_then(|resources| {
        let state = resources.try_get_state(LOADING_GRACE)?;
        let registry = state.resource_registry.try_lock()?;
        let pending = state.iter().filter_map(|resource| {
            let header = resource.0.try_lock()?;
            let pending = matches!(header.state, ResourceState::Pending { .. });
            registry.uuid_to_path(header.uuid).filter(|_| pending)
        });
        Some(
            pending
                .take(NAMED_FILES)
                .map(|path| path.display().to_string())
                .collect::<Vec<_>>(),
        )
    });
    files
        .filter(|files| !files.is_empty())
        .map_or("a scene under data/".into(), |files| files.join(" or "))
}
