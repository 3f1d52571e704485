//! Declaring remote calls.

use crate::{NetContext, NetScript, PlayerId, hooks::Hooks};
use fyrox::plugin::error::GameResult;
use fyrox_naia_core::pack;
use serde::{Serialize, de::DeserializeOwned};
use std::{
    any::{Any, TypeId},
    marker::PhantomData,
    sync::Arc,
};

/// The players that the server calls. Only those who see the object are reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum To {
    /// Every player, a host's own included.
    All,
    /// The object's owner.
    Owner,
    /// Every player but the object's owner.
    Others,
    /// One player.
    Player(PlayerId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RpcKind {
    ToServer,
    ToClients,
    Request,
}

pub(crate) enum Outcome {
    Done(GameResult),
    Answer(Result<Vec<u8>, String>),
    Undecodable,
}

type Handler = Arc<dyn Fn(&mut dyn Hooks, &[u8], &mut NetContext) -> Outcome + Send + Sync>;
type AnswerHandler = Arc<
    dyn Fn(&mut dyn Hooks, &[u8], Result<&[u8], &str>, &mut NetContext) -> GameResult + Send + Sync,
>;

/// One declared call. It is reliable, plays at its tick, and is taken only from the object's owner
/// or controller, unless changed here.
#[derive(Clone)]
pub struct Rpc {
    pub(crate) script: usize,
    pub(crate) kind: RpcKind,
    pub(crate) argument: TypeId,
    pub(crate) name: &'static str,
    pub(crate) reliable: bool,
    pub(crate) anyone: bool,
    pub(crate) at_once: bool,
    pub(crate) handler: Handler,
    pub(crate) answer_handler: Option<AnswerHandler>,
}

impl Rpc {
    /// Sends it once: it may be lost, but never runs twice. Requests are always reliable.
    pub fn unreliable(&mut self) -> &mut Self {
        self.reliable = self.kind == RpcKind::Request;
        self
    }

    /// Takes it from any player who sees the object. [`NetContext::sender`] tells who.
    pub fn allow_anyone(&mut self) -> &mut Self {
        self.anyone = true;
        self
    }

    /// Runs it on clients as it arrives, ahead of the object's interpolated state.
    pub fn at_once(&mut self) -> &mut Self {
        self.at_once = true;
        self
    }
}

/// The remote calls of the script `T`. Each is known by the type of its argument, so give each its
/// own type.
pub struct Rpcs<'a, T> {
    pub(crate) table: &'a mut Vec<Rpc>,
    pub(crate) script: usize,
    pub(crate) marker: PhantomData<T>,
}

impl<T: NetScript> Rpcs<'_, T> {
    /// A call that runs on the server, made with [`NetContext::call_server`].
    pub fn on_server<A: DeserializeOwned + 'static>(
        &mut self,
        handler: fn(&mut T, A, &mut NetContext) -> GameResult,
    ) -> &mut Rpc {
        self.add(RpcKind::ToServer, move |script, argument, ctx| {
            Outcome::Done(handler(script, argument, ctx))
        })
    }

    /// A call that runs on players' machines, made with [`NetContext::call`].
    pub fn on_clients<A: DeserializeOwned + 'static>(
        &mut self,
        handler: fn(&mut T, A, &mut NetContext) -> GameResult,
    ) -> &mut Rpc {
        self.add(RpcKind::ToClients, move |script, argument, ctx| {
            Outcome::Done(handler(script, argument, ctx))
        })
    }

    /// A question made with [`NetContext::request`]. `decide` runs on the server, and answers or
    /// refuses with a reason; `answered` then runs once where it was asked, if the object still exists.
    pub fn request<A: DeserializeOwned + 'static, R: Serialize + DeserializeOwned + 'static>(
        &mut self,
        decide: fn(&mut T, A, &mut NetContext) -> Result<R, String>,
        answered: fn(&mut T, A, Result<R, String>, &mut NetContext) -> GameResult,
    ) -> &mut Rpc {
        let rpc = self.add(RpcKind::Request, move |script, argument, ctx| {
            let answer = decide(script, argument, ctx);
            Outcome::Answer(
                answer.and_then(|answer| pack::encode(&answer).map_err(|e| e.to_string())),
            )
        });
        rpc.answer_handler = Some(Arc::new(move |script, argument, answer, ctx| {
            let limits = &ctx.stage.world.limits;
            let answer = answer
                .map_err(str::to_owned)
                .and_then(|bytes| pack::decode(bytes, limits).map_err(|error| error.to_string()));
            let argument = pack::decode(argument, limits).map_err(crate::NetError::from)?;
            let script = (script as &mut dyn Any).downcast_mut();
            script.map_or(Ok(()), |script| answered(script, argument, answer, ctx))
        }));
        rpc
    }

    fn add<A: DeserializeOwned + 'static>(
        &mut self,
        kind: RpcKind,
        run: impl Fn(&mut T, A, &mut NetContext) -> Outcome + Send + Sync + 'static,
    ) -> &mut Rpc {
        self.table.push_mut(Rpc {
            script: self.script,
            kind,
            argument: TypeId::of::<A>(),
            name: crate::hooks::short_name(std::any::type_name::<A>()),
            reliable: true,
            anyone: false,
            at_once: false,
            handler: Arc::new(move |script, bytes, ctx| {
                let argument = pack::decode(bytes, &ctx.stage.world.limits);
                match ((script as &mut dyn Any).downcast_mut(), argument) {
                    (Some(script), Ok(argument)) => run(script, argument, ctx),
                    _ => Outcome::Undecodable,
                }
            }),
            answer_handler: None,
        })
    }
}
