//! A scenario's description, and the loop over its set-ups.

use super::{
    compare::Observed,
    files::Files,
    notes::Witness,
    peers::Peers,
    run::{Plan, Run},
    sample::Sample,
    setup::{History, Link, Machine, Origin, Setup},
    text::alike,
};
use crate::{
    api::Pose,
    script::Game,
    testkit::{Kit, KitBuilder},
};
use fyrox::fxhash::hash64;
use std::{
    collections::BTreeMap,
    panic::{AssertUnwindSafe, catch_unwind},
    rc::Rc,
};

/// Holds the text form of a [`Sample`].
const VARIABLE: &str = "FYROX_NAIA_SETUPS";
/// A check stops after this many failures.
const MOST_FAILURES: usize = 8;

/// An object in a level, to be played with in many set-ups.
#[must_use]
pub struct Scenario {
    game: Game,
    level: String,
    prefabs: Vec<String>,
    start: Pose,
    watched: Vec<String>,
    tolerance: f32,
    sample: Option<Sample>,
    configure: Box<dyn Fn(KitBuilder) -> KitBuilder>,
    filter: Box<dyn Fn(&Setup) -> bool>,
}

impl Scenario {
    /// The subject is an instance of the prefab at this path, in a level given by name or path. The
    /// level spawns no player prefab.
    #[track_caller]
    pub fn new(game: Game, level: &str, prefab: &str) -> Self {
        let named = game.levels().find(|(name, _)| *name == level);
        let is_path = |text: &str| text.to_lowercase().ends_with(".rgs");
        assert!(
            named.is_some() || is_path(level),
            "`{level}` is neither a level's name nor the path of a .rgs file"
        );
        assert!(is_path(prefab), "`{prefab}` is not the path of a .rgs file");
        Self {
            level: named.map_or(level, |(_, path)| path).to_owned(),
            game: game.script::<Witness>(),
            prefabs: vec![prefab.to_owned()],
            start: Pose::default(),
            watched: Vec::new(),
            tolerance: 0.02,
            sample: None,
            configure: Box::new(|builder| builder),
            filter: Box::new(|_| true),
        }
    }

    /// Adds a prefab that must behave as the first does, such as its 2D or its jointed twin.
    pub fn or_prefab(mut self, prefab: &str) -> Self {
        self.prefabs.push(prefab.to_owned());
        self
    }

    /// Where the subject starts. The default is the origin.
    pub fn at(mut self, start: impl Into<Pose>) -> Self {
        self.start = start.into();
        self
    }

    /// Also compares the state of the objects of a prefab, given by its path or its file's stem, or of
    /// a placed node by its name. The check fails if it finds no such thing.
    pub fn watch(mut self, prefab: &str) -> Self {
        let file = prefab.rsplit(['/', '\\']).next().unwrap_or(prefab);
        self.watched.push(file.trim_end_matches(".rgs").to_owned());
        self
    }

    /// How far fractional numbers may be from those of play alone. The default is 0.02.
    pub fn tolerance(self, tolerance: f32) -> Self {
        Self { tolerance, ..self }
    }

    /// Gives each kit its `root`, `register`, `edit` and `settings`. The set-up decides the rest.
    pub fn kit(mut self, configure: impl Fn(KitBuilder) -> KitBuilder + 'static) -> Self {
        self.configure = Box::new(configure);
        self
    }

    /// Leaves out the set-ups that the scenario is not meant for. Some play alone must remain.
    pub fn only(mut self, filter: impl Fn(&Setup) -> bool + 'static) -> Self {
        let earlier = self.filter;
        self.filter = Box::new(move |setup| earlier(setup) && filter(setup));
        self
    }

    /// Which set-ups to play. The default is read from the environment variable `FYROX_NAIA_SETUPS`,
    /// or else is every pair of settings.
    pub fn sample(mut self, sample: Sample) -> Self {
        self.sample = Some(sample);
        self
    }

    /// Plays the scenario alone, and then in each set-up of the sample. Returns those set-ups.
    ///
    /// # Panics
    ///
    /// If any differs from play alone, or makes `play` panic. The message names each such set-up.
    #[track_caller]
    pub fn check(self, play: impl Fn(&mut Run)) -> Vec<Setup> {
        let mut allowed = Setup::all(self.prefabs.len());
        allowed.retain(&self.filter);
        let Some(plainest) = allowed.iter().copied().find(is_reference) else {
            panic!("`only` must allow play alone with a spawned subject, at 60 frames a second");
        };
        // Test threads are named after their tests.
        let salt = hash64(&std::thread::current().name());
        let mut sample = self.chosen_sample().draw(allowed, salt);
        sample.retain(|setup| setup.prefab < self.prefabs.len() && (self.filter)(setup));

        let assets = self.builder().load();
        let mut check = Check {
            files: Files::load(assets, &self.level, &self.prefabs),
            scenario: &self,
            play: &play,
            plainest: Setup {
                seed: 1,
                ..plainest
            },
            references: BTreeMap::new(),
        };
        // Outside the loop, so that a fault of the scenario itself is reported once.
        let alone = check.reference(0, None);
        for watched in &self.watched {
            let key = format!("{watched} 1: pose");
            let is_seen = alone.iter().any(|rest| rest.state.contains_key(&key));
            assert!(
                is_seen || check.files.lists(watched),
                "there is no `{watched}` to watch in this level"
            );
        }
        let rests = alone.len();
        let mut failures = Vec::new();
        for setup in &sample {
            if let Err(panic) = catch_unwind(AssertUnwindSafe(|| check.play_in(*setup, rests))) {
                let text = panic.downcast_ref::<String>().map(String::as_str);
                let cause = text.or(panic.downcast_ref::<&str>().copied());
                let cause = cause.unwrap_or("a panic");
                failures.push(format!("{VARIABLE}='{setup}'\n  {cause}"));
            }
            if failures.len() == MOST_FAILURES {
                break;
            }
        }
        assert!(
            failures.is_empty(),
            "these set-ups differ from play alone; set the variable to play one again:\n\n{}\n",
            failures.join("\n\n")
        );
        println!("{} set-ups agree with play alone", sample.len());
        sample
    }

    #[track_caller]
    fn chosen_sample(&self) -> Sample {
        if let Some(sample) = self.sample {
            return sample;
        }
        let text = std::env::var_os(VARIABLE).unwrap_or_default();
        let sample = text.to_string_lossy().parse();
        sample.unwrap_or_else(|error| panic!("{VARIABLE}: {error}"))
    }

    fn builder(&self) -> KitBuilder {
        (self.configure)(Kit::builder(self.game.clone())).level(&self.level)
    }
}

fn is_reference(setup: &Setup) -> bool {
    (setup.machine, setup.origin, setup.history, setup.link)
        == (
            Machine::Alone,
            Origin::Spawned,
            History::FromStart,
            Link::Clean,
        )
        && setup.frame_rate == 60
}

struct Check<'a> {
    scenario: &'a Scenario,
    play: &'a dyn Fn(&mut Run),
    files: Files,
    plainest: Setup,
    /// Play alone, by prefab and by the rest at which the level changes.
    references: BTreeMap<(usize, Option<usize>), Rc<[Observed]>>,
}

impl Check<'_> {
    fn play_in(&mut self, setup: Setup, rests: usize) {
        // Never at the last rest, which is the check's own.
        let history_at = (hash64(&setup.seed) >> 32) as usize % (rests - 1);
        let level_change = (setup.history == History::LevelChange).then_some(history_at);
        let alone = self.reference(setup.prefab, level_change);
        self.play_once(setup, history_at, Some(&alone));
    }

    fn reference(&mut self, prefab: usize, level_change: Option<usize>) -> Rc<[Observed]> {
        if let Some(rests) = self.references.get(&(prefab, level_change)) {
            return rests.clone();
        }
        let mut setup = Setup {
            prefab,
            ..self.plainest
        };
        if level_change.is_some() {
            setup.history = History::LevelChange;
        }
        let rests = Rc::from(self.play_once(setup, level_change.unwrap_or(0), None));
        if prefab != 0 {
            let first = self.reference(0, level_change);
            assert_twins(&rests, &first, self.scenario.tolerance);
        }
        self.references
            .insert((prefab, level_change), Rc::clone(&rests));
        rests
    }

    fn play_once(
        &self,
        setup: Setup,
        history_at: usize,
        alone: Option<&[Observed]>,
    ) -> Vec<Observed> {
        let scenario = self.scenario;
        let prefab = self.files.set_up(&scenario.game, &setup, scenario.start);
        let plan = Plan {
            setup,
            level: &scenario.level,
            watched: &scenario.watched,
            tolerance: scenario.tolerance,
            history_at,
            alone,
        };
        let start_peers = || Peers::start(scenario.builder(), self.files.assets(), setup);
        let mut run = Run::begin(plan, start_peers, prefab, scenario.start);
        (self.play)(&mut run);
        run.end()
    }
}

/// Two prefabs, each played alone, must agree in all but their single nodes.
fn assert_twins(rests: &[Observed], first: &[Observed], tolerance: f32) {
    let lines = |observed: &Observed| {
        let notes = observed.notes.iter();
        let notes = notes.map(|note| format!("{} {} [{}]", note.object, note.what, note.fields));
        let state = observed
            .state
            .iter()
            .filter(|(name, _)| !name.contains('/'));
        let state = state.map(|(name, value)| format!("{name} is {value}"));
        Vec::from_iter(
            notes
                .chain(state)
                .chain([format!("{} effects", observed.effects)]),
        )
    };
    for (index, (rest, first)) in rests.iter().zip(first).enumerate() {
        for (has, due) in lines(rest).iter().zip(lines(first)) {
            assert!(
                alike(has, &due, tolerance),
                "at rest {index} of play alone, this prefab has\n    {has}\n  and the first has\n    {due}"
            );
        }
    }
}
