//! The two functions that naia calls in a browser when it has its `mquad` feature. That is the only
//! way to set its clock there.

#![cfg(target_arch = "wasm32")]
#![warn(missing_docs)]

use std::cell::Cell;

thread_local! {
    static NOW: Cell<f64> = const { Cell::new(0.0) };
}

/// Sets the time that naia reads next, in milliseconds.
pub fn set(milliseconds: u64) {
    NOW.set(milliseconds as f64);
}

#[expect(
    unsafe_code,
    reason = "naia declares this name, and nothing else defines it"
)]
#[unsafe(no_mangle)]
extern "C" fn naia_now() -> f64 {
    NOW.get()
}

/// From 0 to 1.
#[expect(
    unsafe_code,
    reason = "naia declares this name, and nothing else defines it"
)]
#[unsafe(no_mangle)]
extern "C" fn naia_random() -> f64 {
    fastrand::f64()
}
