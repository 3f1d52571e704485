//! Chooses which set-ups to play.

use super::setup::{SETTINGS, Setup, whole_number};
use fyrox::fxhash::FxHashSet;
use std::str::FromStr;

/// How many set-ups are weighed for each place in a sample of pairs.
const CANDIDATES: usize = 300;

/// Which set-ups a scenario is played in. Its text form is `pairs`, `pairs seed=2`, `random=500`,
/// `random=500 seed=2`, or that of a [`Setup`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Sample {
    /// About 35 set-ups, in which every value of each setting meets every value of each other.
    Pairs {
        /// Picks one of the many such samples.
        seed: u64,
    },
    /// Set-ups that are drawn at random.
    Random {
        /// How many.
        count: usize,
        /// Seeds the draws.
        seed: u64,
    },
    /// Just this one.
    One(Setup),
}

/// Two settings, each with a value.
type Pair = [(usize, usize); 2];

impl Sample {
    /// `salt` makes each scenario's sample its own.
    pub(super) fn draw(self, mut allowed: Vec<Setup>, salt: u64) -> Vec<Setup> {
        let (seed, count) = match self {
            Self::One(setup) => return vec![setup],
            Self::Pairs { seed } => (seed, None),
            Self::Random { count, seed } => (seed, Some(count)),
        };
        let mut random = fastrand::Rng::with_seed(seed ^ salt);
        random.shuffle(&mut allowed);
        let mut sample = match count {
            Some(count) => allowed.into_iter().cycle().take(count).collect(),
            None => cover_pairs(&allowed),
        };
        for setup in &mut sample {
            setup.seed = random.u64(..1_000_000);
        }
        sample
    }
}

fn pairs(setup: &Setup) -> impl Iterator<Item = Pair> + use<> {
    let choices = setup.choices();
    (0..SETTINGS).flat_map(move |a| (0..a).map(move |b| [(a, choices[a]), (b, choices[b])]))
}

/// Greedy: of the set-ups that have one missing pair, takes the one that has the most others.
fn cover_pairs(allowed: &[Setup]) -> Vec<Setup> {
    let mut missing: FxHashSet<Pair> = allowed.iter().flat_map(pairs).collect();
    let mut sample = Vec::new();
    while let Some(wanted) = missing.iter().max().copied() {
        let has_pair = |setup: &&Setup| {
            let choices = setup.choices();
            wanted.iter().all(|(at, value)| choices[*at] == *value)
        };
        let gain = |setup: &&Setup| pairs(setup).filter(|pair| missing.contains(pair)).count();
        let candidates = allowed.iter().filter(has_pair).take(CANDIDATES);
        let best = *candidates
            .max_by_key(gain)
            .expect("every pair came from a set-up");
        for pair in pairs(&best) {
            missing.remove(&pair);
        }
        sample.push(best);
    }
    sample
}

impl FromStr for Sample {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut words: Vec<_> = text.split_whitespace().collect();
        let mut seed = 1;
        if let Some(value) = words.last().and_then(|word| word.strip_prefix("seed=")) {
            seed = whole_number("seed", value)?;
            words.pop();
        }
        if let [] | ["pairs"] = words[..] {
            return Ok(Self::Pairs { seed });
        }
        if let [word] = words[..]
            && let Some(count) = word.strip_prefix("random=")
        {
            let count = whole_number("random", count)?;
            return Ok(Self::Random { count, seed });
        }
        text.parse().map(Self::One)
    }
}
