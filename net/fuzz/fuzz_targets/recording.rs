//! The reader of recordings: any bytes as a file, and changed frames behind good checksums.

#![no_main]

use fyrox_naia_core::feed::{Title, fuzz};
use fyrox_naia_fuzz::Script;
use std::{sync::LazyLock, time::Duration};

static HONEST: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let frames = fuzz::honest_frames(1, 16);
    frames.iter().flat_map(|frame| frame.encode()).collect()
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut script = Script::new(input);
    let changed = HONEST.iter().flat_map(|honest| script.apply(honest.clone()));
    let frames = changed.chain([input.to_vec()]);
    let mut file = fuzz::file_of(&Title::default(), frames, Duration::from_secs(1));
    let _ = fuzz::play(file.clone());
    file.extend(input);
    let _ = fuzz::play(file);
});
