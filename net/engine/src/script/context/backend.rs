//! What a game needs to talk to the outside: async work, and the state of the whole match.

use super::NetContext;
use crate::{
    api::{NetError, Player, TaskResult},
    script::{
        hooks::Hooks,
        net_script::NetScript,
        situation::{Operation, Rule, Situation},
    },
    sim::{
        RoomState,
        tasks::{Erased, Recipient},
    },
};
use fyrox::plugin::error::GameResult;
use fyrox_naia_core::rooms::RoomSettings;
use fyrox_naia_io::task::{Outcome, Task};
use serde::{Serialize, de::DeserializeOwned};
use std::any::{Any, type_name};

/// What a player is shown when a script's mistake keeps it from deciding.
pub(in crate::script) const UNDECIDED: &str = "the server could not check you";

type Done = dyn FnOnce(&mut dyn Hooks, Outcome<Erased>, &mut NetContext) -> GameResult + Send;
type Decide = dyn FnOnce(&mut dyn Hooks, Outcome<Erased>, &Player, &mut NetContext) -> Result<(), String>
    + Send;

/// The callback of [`NetContext::start_task`].
pub(in crate::script) struct OnResult {
    pub(in crate::script) situation: Situation,
    pub(in crate::script) run: Box<Done>,
}

/// The callback of [`NetContext::admit_after`].
pub(in crate::script) struct OnChecked(pub(in crate::script) Box<Decide>);

impl NetContext<'_> {
    /// Runs `work` on a tokio runtime, and gives its result to `done` at the start of a later tick.
    /// An error or a panic in it is a [`NetError::TaskFailed`].
    ///
    /// Nothing is started in a predicted tick, or in a client's run of a callback that the server runs
    /// too. If the object goes first, the work still runs to its end, but `done` is not called and a
    /// failure is logged. At most 1,024 tasks run at once.
    pub fn start_task<T: NetScript, R: Send + 'static>(
        &mut self,
        work: impl Future<Output = TaskResult<R>> + Send + 'static,
        done: impl FnOnce(&mut T, Result<R, NetError>, &mut NetContext) -> GameResult + Send + 'static,
    ) -> Result<(), NetError> {
        let situation = match self.rule(Operation::Task) {
            Rule::Do => Situation::Server {
                sender: self.sender(),
            },
            Rule::Here => Situation::Local,
            _ => return Ok(()),
        };
        let script = self
            .script_of_type::<T>()
            .ok_or(NetError::NoScript(type_name::<T>()))?;
        let run: Box<Done> = Box::new(move |script, outcome, ctx| {
            let script = (script as &mut dyn Any).downcast_mut();
            script.map_or(Ok(()), |script| done(script, typed(outcome), ctx))
        });
        let recipient = Recipient {
            object: self.id,
            script,
            callback: Box::new(OnResult { situation, run }),
        };
        self.stage.sim.tasks.start(erased(work), Some(recipient))
    }

    /// As [`start_task`](Self::start_task), for work whose result no script needs, such as saving.
    /// A failure is logged.
    pub fn start_detached(
        &mut self,
        work: impl Future<Output = TaskResult> + Send + 'static,
    ) -> Result<(), NetError> {
        match self.rule(Operation::Task) {
            Rule::Do | Rule::Here => self.stage.sim.tasks.start(erased(work), None),
            _ => Ok(()),
        }
    }

    /// Return this from [`admit`](NetScript::admit) to keep the player waiting for `work`, and let
    /// `decide` admit or refuse. The match goes on meanwhile.
    ///
    /// After 5 s, or half of [`Settings::timeout`](crate::Settings::timeout) if that is less, the player
    /// is refused. The work is stopped once its result cannot matter. Since the match may have changed,
    /// the scripts that did not wait are asked again just before `decide`.
    pub fn admit_after<T: NetScript, R: Send + 'static>(
        &mut self,
        work: impl Future<Output = TaskResult<R>> + Send + 'static,
        decide: impl FnOnce(&mut T, Result<R, NetError>, &Player, &mut NetContext) -> Result<(), String>
        + Send
        + 'static,
    ) -> Result<(), String> {
        let caller = (self.id, self.script_of_type::<T>());
        let sim = &mut *self.stage.sim;
        let inquiry = sim.tasks.take_inquiry();
        let Some(inquiry) = inquiry.filter(|it| (it.object, Some(it.script)) == caller) else {
            sim.log.mistake(format!(
                "`admit_after` works only in the `admit` of {}, and once in each",
                type_name::<T>()
            ));
            return Err(UNDECIDED.to_owned());
        };
        let decide = OnChecked(Box::new(move |script, outcome, player, ctx| {
            let script = (script as &mut dyn Any).downcast_mut().ok_or(UNDECIDED)?;
            decide(script, typed(outcome), player, ctx)
        }));
        sim.tasks
            .start_check(inquiry, erased(work), Box::new(decide));
        Ok(())
    }

    /// *Server.* The match's one value of this type, which starts as the default. It outlives levels,
    /// and passes to the next host. `None` where commands do nothing.
    pub fn match_state<T>(&mut self) -> Option<&mut T>
    where
        T: Serialize + DeserializeOwned + Default + Send + 'static,
    {
        if !self.may_command("match_state") {
            return None;
        }
        let sim = &mut *self.stage.sim;
        Some(sim.match_state.get(sim.local.limits(), &mut sim.log))
    }

    /// *Server.* Whether the match takes newcomers, and how a lobby lists it. Like the
    /// [match's state](Self::match_state), it outlives levels and hosts. `None` where commands do nothing.
    pub fn room(&mut self) -> Option<&mut RoomSettings> {
        let may = self.may_command("room");
        may.then(|| &mut RoomState::of(self.stage.sim).settings)
    }

    /// The place among this object's scripts of one of this type: the running one, if that is one.
    fn script_of_type<T: NetScript>(&self) -> Option<usize> {
        let object = self.object()?;
        let running = self.running.map(|running| (running.node, running.index));
        let scripts = object.schema().scripts.iter().enumerate();
        let (index, _) = scripts
            .filter(|(_, place)| place.kind.uuid == T::type_uuid())
            .min_by_key(|(_, place)| Some((object.nodes()[place.node], place.index)) != running)?;
        Some(index)
    }
}

fn erased<R: Send + 'static>(
    work: impl Future<Output = TaskResult<R>> + Send + 'static,
) -> Task<Erased> {
    Task::new(async move {
        match work.await {
            Ok(value) => Ok(Box::new(value) as Erased),
            Err(error) => Err(error.to_string()),
        }
    })
}

fn typed<R: 'static>(outcome: Outcome<Erased>) -> Result<R, NetError> {
    let value = outcome.map_err(NetError::TaskFailed)?.downcast();
    Ok(*value.expect("a callback is kept with the work that it was given with"))
}
