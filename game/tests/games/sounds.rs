//! Every sound in `data/`, decoded and mixed as a player would hear it.

use fyrox_sound::{
    buffer::{DataSource, SoundBufferResource, SoundBufferResourceExtension},
    context::SoundContext,
    engine::{SoundEngine, State},
    source::{SoundSourceBuilder, Status},
};
use std::{
    fs,
    path::{Path, PathBuf},
};

/// -26 dB of full scale.
const QUIETEST_PEAK: f32 = 0.05;
const FULL_SCALE: f32 = 0.999;

fn sounds_in(folder: &Path, found: &mut Vec<PathBuf>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            sounds_in(&path, found);
        } else if path
            .extension()
            .is_some_and(|it| it == "wav" || it == "ogg")
        {
            found.push(path);
        }
    }
}

fn peak(samples: impl Iterator<Item = f32>) -> f32 {
    samples.map(f32::abs).max_by(f32::total_cmp).unwrap_or(0.0)
}

/// What the mixer gives for the whole sound, at full gain and with no distance.
fn mix(buffer: SoundBufferResource) -> Vec<(f32, f32)> {
    let (engine, context) = (SoundEngine::without_device(), SoundContext::new());
    engine.state().add_context(context.clone());
    let source = SoundSourceBuilder::new()
        .with_buffer(buffer)
        .with_spatial_blend_factor(0.0)
        .with_status(Status::Playing);
    let source = context.state().add_source(source.build().unwrap());
    let mut mixed = Vec::new();
    while context.state().source(source).status() == Status::Playing {
        let mut block = vec![(0.0, 0.0); State::render_buffer_len()];
        engine.state().render(&mut block);
        mixed.extend(block);
    }
    mixed
}

#[test]
fn no_sound_is_silent_or_clipped() {
    let mut files = Vec::new();
    sounds_in(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join("../data"),
        &mut files,
    );
    assert!(!files.is_empty());
    let mut faults = Vec::new();
    for file in files {
        let bytes = DataSource::from_memory(fs::read(&file).unwrap());
        let buffer = SoundBufferResource::new_generic(bytes)
            .unwrap_or_else(|error| panic!("{}: {error:?}", file.display()));
        let decoded = peak(buffer.data_ref().samples().iter().copied());
        let mixed = peak(mix(buffer).into_iter().flat_map(<[f32; 2]>::from));
        if ![decoded, mixed]
            .iter()
            .all(|peak| (QUIETEST_PEAK..FULL_SCALE).contains(peak))
        {
            faults.push(format!(
                "{}: peaks at {decoded}, and mixed at {mixed}",
                file.display()
            ));
        }
    }
    assert!(faults.is_empty(), "{faults:#?}");
}
