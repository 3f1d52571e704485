//! The only ways in which a set-up may differ from play alone.

/// One way in which a set-up may differ from play alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// What the check calls it.
    pub name: &'static str,
    /// What may differ.
    pub what: &'static str,
    /// Why.
    pub why: &'static str,
}

/// Declares the list, and a private name for each entry that holds only for some peers.
macro_rules! differences {
    ($($($rule:ident)? $name:literal: $what:literal, $why:literal;)+) => {
        /// Everything that the check lets differ from play alone.
        pub const DIFFERENCES: &[Difference] = &[$(Difference { name: $name, what: $what, why: $why }),+];

        /// The comparison cites entries by these, so one that it does not need is dead code.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Allowance { $($($rule,)?)+ }
    };
}

differences! {
    "Precision":
        "Fractional numbers may differ by the scenario's tolerance, 0.02 by default.",
        "Values are rounded for the wire.";
    "Numbering":
        "Ids and the ticks in timers are not compared, beyond whether an id is the subject's or the player's.",
        "They depend on who joined first, and when.";
    "Pace":
        "What `input`, `tick` and `frame` note is compared for each of the three apart, and `input` and `frame` may see fields earlier or later.",
        "They run on other machines, or at other rates, than the other callbacks.";
    Prediction "Prediction":
        "`tick` and `on_collision` also run where an object is predicted. Those runs are not compared.",
        "Prediction guesses, and replays.";
    FirstValues "First values":
        "On a client, `on_spawn` may see the fields as they were at the end of the spawn's tick.",
        "A tick is sent whole.";
    NewScene "New scene":
        "A client that joins late, rejoins, follows a new host or gets an object back into interest hears `on_spawn` then, with the present state. It plays none of the earlier calls and effects.",
        "It is sent the match as it stands.";
    Placed "Placed":
        "A placed object starts with no owner, and every client is late for it.",
        "It exists before anyone has joined.";
    Unreliable "Unreliable":
        "Under Unreliable delivery, a peer that is sent the fields may hear fewer `on_change`, and its callbacks may see older or newer fields.",
        "A lost state is not sent again once there is a newer one.";
    LateClaims "Late claims":
        "What an owner with authority changes in several ticks may be heard by the others as fewer `on_change`, on a bad link.",
        "States that arrive together are applied in one tick, so that the server does not fall behind the owner.";
    Timelines "Timelines":
        "Where a client predicts, extrapolates or has authority over an object, each object's callbacks keep their order, but those of two objects may swap.",
        "Such an object is in the present, and an interpolated one is in the past.";
}
