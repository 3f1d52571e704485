//! Every player's points, in one JSON file that is always whole.

use fyrox_naia::TaskResult;
use std::{
    collections::BTreeMap,
    env,
    fs::{self, File},
    io::{self, ErrorKind, Write},
    path::{self, Path},
};
use tokio::{sync::Mutex, task::spawn_blocking};

pub(crate) type Points = BTreeMap<String, u64>;

/// Tasks get it in the order of their starting. So a later save wins, and a player who comes straight
/// back loads what was saved on leaving.
static TURN: Mutex<()> = Mutex::const_new(());

pub(crate) async fn load(name: String) -> TaskResult<u64> {
    let all = with_file(read).await?;
    Ok(all.get(&name).copied().unwrap_or(0))
}

pub(crate) async fn save(changed: Points) -> TaskResult {
    with_file(|file| {
        let mut all = read(file)?;
        all.extend(changed);
        replace(file, &serde_json::to_vec_pretty(&all)?)
    })
    .await
}

async fn with_file<T: Send + 'static>(
    work: impl FnOnce(&Path) -> io::Result<T> + Send + 'static,
) -> TaskResult<T> {
    let file = path::absolute(env::var_os("PROGRESS_FILE").unwrap_or("progress.json".into()))?;
    let named = move || work(&file).map_err(|error| format!("{}: {error}", file.display()));
    let _turn = TURN.lock().await;
    Ok(spawn_blocking(named).await??)
}

fn read(file: &Path) -> io::Result<Points> {
    match fs::read_to_string(file) {
        Ok(text) => Ok(serde_json::from_str(text.trim_start_matches('\u{feff}'))?),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Points::new()),
        Err(error) => Err(error),
    }
}

/// A rename is atomic, so a crash at any moment leaves the old file or the new one.
fn replace(file: &Path, bytes: &[u8]) -> io::Result<()> {
    let draft_path = file.with_added_extension("new");
    let mut draft = File::create(&draft_path)?;
    draft.write_all(bytes)?;
    // Or a power cut could leave the new name with no contents.
    draft.sync_all()?;
    fs::rename(draft_path, file)
}
