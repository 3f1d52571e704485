//! Why a callback runs, and what each operation of its context does there.

use crate::api::PlayerId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Situation {
    /// A callback that only the server has, such as `admit` or the handler of a player's call.
    Server {
        sender: Option<PlayerId>,
    },
    /// `tick` or `on_collision` on the server, which act for the object's controller.
    ServerTick {
        controller: Option<PlayerId>,
    },
    /// `tick` on the machine of an owner with authority, be that a client or the host.
    OwnerTick,
    /// `tick` or `on_collision` on a client, ahead of the server.
    Prediction,
    /// The same again, after a rollback.
    Replay,
    /// `tick` or `on_collision` of a predicted object that is another player's, or only near. In
    /// truth it may well be steered clear.
    Coasting,
    /// The same again, after a rollback.
    CoastingReplay,
    /// A callback that the server runs too: `on_spawn`, `on_despawn`, `on_change`, `on_owner_changed`.
    Shared,
    /// A callback for one player: `input`, `bot`, the handler of the server's call, an answer.
    Local,
    Frame,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Operation {
    Spawn,
    Despawn,
    Effect,
    /// What only the server can do: `modify`, `call`, `set_owner`, `attach`, `kick` and the like.
    Command,
    /// `call_server`, `request`, and asking for or giving up ownership.
    CallServer,
    /// `start_task` and `start_detached`.
    Task,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Rule {
    /// It is done for the whole match.
    Do,
    /// It is done here ahead of the server, which has the last word.
    Predict,
    /// The server is asked to do it.
    Ask,
    /// It is done on this peer alone.
    Here,
    /// Nothing is done, since the server's own run of the callback does it, or a first run has.
    Skip,
    /// Nothing is done, and the script is told or the mistake is logged.
    Refuse,
}

impl Situation {
    /// For code that is not a callback, such as a test's.
    pub(crate) fn outside(is_server: bool) -> Self {
        if is_server {
            Self::Server { sender: None }
        } else {
            Self::Local
        }
    }

    pub(super) fn is_predicted(self) -> bool {
        matches!(
            self,
            Self::Prediction | Self::Replay | Self::Coasting | Self::CoastingReplay
        )
    }

    pub(super) fn rule(self, operation: Operation, is_server: bool) -> Rule {
        use {Operation::*, Situation::*};
        match (self, operation) {
            (Prediction | Replay | Coasting | CoastingReplay, CallServer) => Rule::Skip,
            (_, CallServer) => Rule::Ask,
            (OwnerTick, Spawn | Despawn | Effect) => Rule::Ask,
            (OwnerTick | Local | Frame, Task) => Rule::Here,
            (OwnerTick, Command) => Rule::Refuse,
            (Prediction, Spawn | Effect) | (Prediction | Replay, Despawn) => Rule::Predict,
            (Local | Frame, Effect) => Rule::Here,
            _ if is_server => Rule::Do,
            (Local | Frame, Spawn) => Rule::Refuse,
            _ => Rule::Skip,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_docs_show_the_table_of_rules() {
        use Operation::*;
        let rows = [
            (
                "The server's own callbacks",
                Situation::Server { sender: None },
                true,
            ),
            (
                "`tick` and `on_collision`, on the server",
                Situation::ServerTick { controller: None },
                true,
            ),
            (
                "`tick`, on an owner with authority",
                Situation::OwnerTick,
                false,
            ),
            (
                "`tick`, on an owner with authority",
                Situation::OwnerTick,
                true,
            ),
            (
                "`tick` and `on_collision`, predicted",
                Situation::Prediction,
                false,
            ),
            ("The same, in a replay", Situation::Replay, false),
            (
                "The same, for another player or for being near",
                Situation::Coasting,
                false,
            ),
            ("Shared callbacks, on the server", Situation::Shared, true),
            ("Shared callbacks, on a client", Situation::Shared, false),
            (
                "A player's callbacks, on the server",
                Situation::Local,
                true,
            ),
            (
                "A player's callbacks, on the server",
                Situation::Frame,
                true,
            ),
            ("A player's callbacks, on a client", Situation::Local, false),
            ("A player's callbacks, on a client", Situation::Frame, false),
        ];
        let docs = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/scripting.md");
        let docs = std::fs::read_to_string(docs).unwrap();
        for (name, situation, is_server) in rows {
            let cells = [Spawn, Despawn, Effect, Command, CallServer, Task]
                .map(|operation| format!("{:?}", situation.rule(operation, is_server)));
            let row = format!("| {name} | {} |", cells.join(" | "));
            assert!(docs.contains(&row), "the docs lack: {row}");
        }
    }
}
