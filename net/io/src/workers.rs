//! The threads that share a large server's work.

/// Runs `work` on this thread and on a pool's, and returns when all have finished. The pool is rayon's,
/// which Fyrox has too: a thread for each core, or `RAYON_NUM_THREADS`.
#[cfg(not(target_arch = "wasm32"))]
pub fn share(work: &(dyn Fn() + Sync)) {
    /// Cores are left for this thread and for the network's.
    const TAKEN: usize = 2;
    const MOST_HELPERS: usize = 15;
    let helpers = rayon::current_num_threads().saturating_sub(TAKEN);
    rayon::in_place_scope(|scope| {
        (0..helpers.min(MOST_HELPERS)).for_each(|_| scope.spawn(|_| work()));
        work();
    });
}

/// A page has one thread.
#[cfg(target_arch = "wasm32")]
pub fn share(work: &(dyn Fn() + Sync)) {
    work();
}
