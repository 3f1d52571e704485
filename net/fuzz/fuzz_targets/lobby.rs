//! A lobby's decoder and its directory, and the decoder of its answers: changed requests reach them
//! from several members.

#![no_main]

use fyrox_naia_core::rooms::fuzz;
use fyrox_naia_fuzz::Script;
use std::sync::LazyLock;

static HONEST: LazyLock<Vec<Vec<u8>>> = LazyLock::new(fuzz::honest_requests);

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((choices, rest)) = input.split_at_checked(16) else {
        return;
    };
    let mut script = Script::new(rest);
    let changed = (choices.iter().zip(HONEST.iter().cycle())).flat_map(|(choice, honest)| {
        let arriving = script.apply(honest.clone()).into_iter();
        arriving.map(|bytes| (*choice, bytes))
    });
    fuzz::directory(changed.chain([(0, rest.to_vec())]));
});
