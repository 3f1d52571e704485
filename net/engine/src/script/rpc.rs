//! Declaring remote calls.

use super::context::{NetContext, messages::MessageHandler};
use crate::{
    api::NetError,
    schema::{CallKind, CallType, MessageType, shape, short_name},
};
use fyrox::{plugin::error::GameResult, script::ScriptTrait};
use fyrox_naia_core::pack;
use serde::{Serialize, de::DeserializeOwned};
use std::{
    any::{Any, TypeId},
    marker::PhantomData,
    sync::Arc,
};

pub(crate) enum Outcome {
    Done(GameResult),
    Answer(Result<Vec<u8>, String>),
    Undecodable,
}

type Handler = Arc<dyn Fn(&mut dyn Any, &[u8], &mut NetContext) -> Outcome + Send + Sync>;
type AnswerHandler = Arc<
    dyn Fn(&mut dyn Any, &[u8], Result<&[u8], &str>, &mut NetContext) -> GameResult + Send + Sync,
>;

/// One declared call. It is reliable, plays at its tick, and is taken only from the object's owner
/// or controller, unless changed here.
#[derive(Clone)]
pub struct Rpc {
    call: CallType,
    handler: Handler,
    answer_handler: Option<AnswerHandler>,
}

impl Rpc {
    /// Sends it once: it may be lost, but never runs twice. Requests are always reliable.
    pub fn unreliable(&mut self) -> &mut Self {
        self.call.reliable = self.call.kind == CallKind::Request;
        self
    }

    /// Takes it from any player who sees the object. [`NetContext::sender`] tells who.
    pub fn allow_anyone(&mut self) -> &mut Self {
        self.call.anyone = true;
        self
    }

    /// Runs it on clients as it arrives, ahead of the object's interpolated state.
    pub fn at_once(&mut self) -> &mut Self {
        self.call.at_once = true;
        self
    }

    pub(super) fn call_type(&self) -> CallType {
        self.call
    }

    pub(super) fn run(
        &self,
        script: &mut dyn Any,
        argument: &[u8],
        ctx: &mut NetContext,
    ) -> Outcome {
        (self.handler)(script, argument, ctx)
    }

    pub(super) fn run_answer(
        &self,
        script: &mut dyn Any,
        argument: &[u8],
        answer: Result<&[u8], &str>,
        ctx: &mut NetContext,
    ) -> GameResult {
        self.answer_handler
            .as_ref()
            .map_or(Ok(()), |handler| handler(script, argument, answer, ctx))
    }
}

/// The remote calls of the script `T`. Each is known by the type of its argument, so give each its
/// own type.
pub struct Rpcs<'a, T> {
    table: &'a mut Vec<Rpc>,
    messages: &'a mut Vec<MessageType>,
    /// Among the game's scripts.
    script: usize,
    marker: PhantomData<T>,
}

impl<'a, T: ScriptTrait + Default> Rpcs<'a, T> {
    pub(super) fn new(
        table: &'a mut Vec<Rpc>,
        messages: &'a mut Vec<MessageType>,
        script: usize,
    ) -> Self {
        Self {
            table,
            messages,
            script,
            marker: PhantomData,
        }
    }

    /// A call that runs on the server, made with [`NetContext::call_server`].
    pub fn on_server<A: DeserializeOwned + 'static>(
        &mut self,
        handler: fn(&mut T, A, &mut NetContext) -> GameResult,
    ) -> &mut Rpc {
        self.add(CallKind::ToServer, move |script, argument, ctx| {
            Outcome::Done(handler(script, argument, ctx))
        })
    }

    /// A call that runs on players' machines, made with [`NetContext::call`].
    pub fn on_clients<A: DeserializeOwned + 'static>(
        &mut self,
        handler: fn(&mut T, A, &mut NetContext) -> GameResult,
    ) -> &mut Rpc {
        self.add(CallKind::ToClients, move |script, argument, ctx| {
            Outcome::Done(handler(script, argument, ctx))
        })
    }

    /// A message from another object, given with [`NetContext::send`]. It never leaves the server.
    pub fn on_message<M: 'static>(
        &mut self,
        handler: fn(&mut T, &M, &mut NetContext) -> GameResult,
    ) {
        let handler: MessageHandler = Box::new(move |ctx, index, message| {
            let message = message.downcast_ref()?;
            ctx.lend(index, |script, ctx| handler(script, message, ctx))
        });
        self.messages.push(MessageType {
            script: self.script,
            message: TypeId::of::<M>(),
            handler: Arc::new(handler),
        });
    }

    /// A question made with [`NetContext::request`]. `decide` runs on the server, and answers or
    /// refuses with a reason; `answered` then runs once where it was asked, if the object still exists.
    pub fn request<A: DeserializeOwned + 'static, R: Serialize + DeserializeOwned + 'static>(
        &mut self,
        decide: fn(&mut T, A, &mut NetContext) -> Result<R, String>,
        answered: fn(&mut T, A, Result<R, String>, &mut NetContext) -> GameResult,
    ) -> &mut Rpc {
        let rpc = self.add(CallKind::Request, move |script, argument, ctx| {
            let answer = decide(script, argument, ctx);
            Outcome::Answer(
                answer.and_then(|answer| pack::encode_checked(&answer).map_err(|e| e.to_string())),
            )
        });
        rpc.call.shape = || format!("{} -> {}", shape::of::<A>(), shape::of::<R>());
        rpc.answer_handler = Some(Arc::new(move |script, argument, answer, ctx| {
            let limits = ctx.limits();
            let answer = answer
                .map_err(str::to_owned)
                .and_then(|bytes| pack::decode(bytes, limits).map_err(|error| error.to_string()));
            let argument = pack::decode(argument, limits).map_err(NetError::from)?;
            let script = script.downcast_mut();
            script.map_or(Ok(()), |script| answered(script, argument, answer, ctx))
        }));
        rpc
    }

    fn add<A: DeserializeOwned + 'static>(
        &mut self,
        kind: CallKind,
        run: impl Fn(&mut T, A, &mut NetContext) -> Outcome + Send + Sync + 'static,
    ) -> &mut Rpc {
        self.table.push_mut(Rpc {
            call: CallType {
                script: self.script,
                kind,
                argument: TypeId::of::<A>(),
                name: short_name(std::any::type_name::<A>()),
                shape: shape::of::<A>,
                reliable: true,
                anyone: false,
                at_once: false,
            },
            handler: Arc::new(move |script, bytes, ctx| {
                let argument = pack::decode(bytes, ctx.limits());
                match (script.downcast_mut(), argument) {
                    (Some(script), Ok(argument)) => run(script, argument, ctx),
                    _ => Outcome::Undecodable,
                }
            }),
            answer_handler: None,
        })
    }
}
