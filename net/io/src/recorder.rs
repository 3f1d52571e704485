//! Writes a recording from a thread of its own, so that no disk can hold a tick up.

use fyrox_naia_core::feed::{self, FeedError, Frame, Packer, Title};
use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    sync::mpsc::{self, Receiver, SyncSender, TrySendError},
    thread,
    time::Duration,
};

/// How much play goes into one block, and so the most that a killed process loses.
const BATCH: Duration = Duration::from_millis(800);
/// With more waiting, the disk has stopped for minutes.
const WAITING_BATCHES: usize = 256;
/// How long the last frames may take to reach the file.
const PATIENCE: Duration = Duration::from_secs(5);
const TOO_SLOW: &str = "the disk is too slow";

/// A recording that is being made. Dropping it finishes the file.
pub struct Recorder {
    batch: Vec<Frame>,
    /// When the batch was begun.
    since: Duration,
    /// `None` once it is finished.
    batches: Option<SyncSender<Vec<Frame>>>,
    /// The thread's last word.
    outcome: Receiver<Result<(), FeedError>>,
    /// Until the first frame: its file, and where the older recording has gone.
    unused: Option<(PathBuf, Option<PathBuf>)>,
}

impl Recorder {
    /// Starts a file, and makes its folder. An older recording there is kept under another name,
    /// which is returned too. Any other file is an error. If no frame ever comes, all is put back.
    pub fn create(path: &Path, title: &Title) -> io::Result<(Self, Option<PathBuf>)> {
        fs::create_dir_all(path.parent().unwrap_or(path))?;
        let older = set_aside(path)?;
        let mut recorder = Self::new(File::create(path)?, title)?;
        recorder.unused = path.is_file().then(|| (path.to_owned(), older.clone()));
        Ok((recorder, older))
    }

    /// Records into anything.
    pub fn new(mut file: impl Write + Send + 'static, title: &Title) -> io::Result<Self> {
        let (batches, waiting) = mpsc::sync_channel::<Vec<Frame>>(WAITING_BATCHES);
        let (last_word, outcome) = mpsc::channel();
        let mut packer = Packer::new(title);
        let mut write = move |batch: Vec<Frame>| {
            let pushed = batch.into_iter().try_for_each(|frame| packer.push(frame));
            file.write_all(&packer.take()?)?;
            pushed
        };
        thread::Builder::new()
            .name("recorder".into())
            .spawn(move || last_word.send(waiting.iter().try_for_each(&mut write)))?;
        Ok(Self {
            batch: Vec::new(),
            since: Duration::ZERO,
            batches: Some(batches),
            outcome,
            unused: None,
        })
    }

    /// Adds frames, and never waits. Call it often, even with none. An `Err` says why it has ended.
    pub fn push(&mut self, frames: Vec<Frame>, now: Duration) -> Result<(), String> {
        if self.batch.is_empty() {
            self.since = now;
        }
        self.unused.take_if(|_| !frames.is_empty());
        self.batch.extend(frames);
        if now < self.since + BATCH {
            return Ok(());
        }
        let batch = std::mem::take(&mut self.batch);
        let sent = self.batches.as_ref().map(|it| it.try_send(batch));
        let failure = match (self.outcome.try_recv(), sent) {
            (Ok(Err(error)), _) => cause(error),
            (_, Some(Err(TrySendError::Full(_)))) => TOO_SLOW.to_owned(),
            _ => return Ok(()),
        };
        self.batches = None;
        Err(failure)
    }

    /// Waits a few seconds at most for the last frames to be written.
    pub fn finish(&mut self) -> Result<(), String> {
        let Some(batches) = self.batches.take() else {
            return Ok(());
        };
        let _ = batches.try_send(std::mem::take(&mut self.batch));
        drop(batches);
        let outcome = self.outcome.recv_timeout(PATIENCE);
        outcome.map_err(|_| TOO_SLOW)?.map_err(cause)?;
        let put_back = match self.unused.take() {
            Some((path, Some(older))) => fs::rename(older, path),
            Some((path, None)) => fs::remove_file(path),
            None => Ok(()),
        };
        put_back.map_err(|error| error.to_string())
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        let _ = self.finish();
    }
}

fn cause(error: FeedError) -> String {
    match error {
        FeedError::Malformed(cause) => cause,
        other => other.to_string(),
    }
}

/// Renames the recording at `path` to the first free one of `NAME.1.rec`, `NAME.2.rec` and so on.
fn set_aside(path: &Path) -> io::Result<Option<PathBuf>> {
    let Ok(old) = fs::metadata(path) else {
        return Ok(None);
    };
    // Opening it would wait for its other end.
    #[cfg(unix)]
    if std::os::unix::fs::FileTypeExt::is_fifo(&old.file_type()) {
        return Err(io::Error::other("that is a pipe, and not a file"));
    }
    if !old.is_file() || old.len() == 0 {
        return Ok(None);
    }
    if feed::title_of(&mut File::open(path)?) == Err(FeedError::NotARecording) {
        return Err(io::Error::other("that file exists, and is not a recording"));
    }
    let ending = path.extension().map(|it| format!(".{}", it.display()));
    let ending = ending.unwrap_or_default();
    let mut names = (1u32..).map(|number| path.with_extension(format!("{number}{ending}")));
    let free = names.find(|name| !name.exists());
    free.map(|free| fs::rename(path, &free).map(|()| free))
        .transpose()
}

#[cfg(test)]
mod tests {
    use super::*;
    use fyrox_naia_core::feed::{Reader, fuzz};

    /// A disk that takes nothing until its sender is dropped, and is then full.
    struct Stuck(Receiver<()>);

    impl Write for Stuck {
        fn write(&mut self, _: &[u8]) -> io::Result<usize> {
            let _ = self.0.recv();
            Err(io::ErrorKind::StorageFull.into())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    #[test]
    fn a_disk_that_hangs_or_is_full_ends_the_recording_and_holds_nothing_up() {
        let (hold, stuck) = mpsc::channel();
        let mut recorder = Recorder::new(Stuck(stuck), &Title::default()).unwrap();
        let mut frames = (0..).zip(fuzz::honest_frames(1, 600));
        let failure = frames.find_map(|(at, frame)| recorder.push(vec![frame], BATCH * at).err());
        assert_eq!(failure.unwrap(), "the disk is too slow");
        drop(hold);

        let mut recorder = Recorder::new(Stuck(mpsc::channel().1), &Title::default()).unwrap();
        assert_eq!(recorder.finish().unwrap_err(), "no storage space");
    }

    #[test]
    fn an_older_recording_is_kept_and_another_file_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/match.rec");
        for count in 1..=3 {
            let (mut recorder, _) = Recorder::create(&path, &Title::default()).unwrap();
            recorder.push(fuzz::honest_frames(1, count), BATCH).unwrap();
        }
        // As after a join that is refused.
        for name in ["match.rec", "none.rec"] {
            Recorder::create(&path.with_file_name(name), &Title::default()).unwrap();
        }
        assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 3);
        for (name, count) in [("match.1.rec", 1), ("match.2.rec", 2), ("match.rec", 3)] {
            let file = File::open(path.with_file_name(name)).unwrap();
            let mut reader = Reader::open(Box::new(file)).unwrap();
            assert_eq!(
                std::iter::from_fn(|| reader.next_frame().unwrap()).count(),
                count
            );
        }
        fs::write(&path, "a level").unwrap();
        assert!(Recorder::create(&path, &Title::default()).is_err());
        assert_eq!(fs::read(&path).unwrap(), b"a level");
    }
}
