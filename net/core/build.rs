//! Refuses Fyrox's hot reloading here, since this crate is built long before the engine.

use std::{env, path::PathBuf};

const ALLOW: &str = "FYROX_NAIA_ALLOW_HOT_RELOAD";

fn main() {
    println!("cargo::rerun-if-env-changed={ALLOW}");
    // It is `PROFILE/build/CRATE/out`, and Fyrox's template names the profiles.
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default());
    let profile = out.iter().nth_back(3).unwrap_or_default();
    if profile.to_string_lossy().ends_with("-hot-reload") && env::var_os(ALLOW).is_none() {
        println!(
            "cargo::error=fyrox-naia cannot be hot reloaded: its threads and connections would \
             outlive the unloaded code. Build with the Debug or Release profile. If no reloaded \
             plugin uses the library, set {ALLOW}=1."
        );
    }
}
