//! Connecting to a room's host, or to another of its members.

use super::{
    endpoint::{Failure, GAME, TOUCH},
    pump::{self, Line, Pump},
    search,
    shared::Shared,
};
use fyrox_naia_core::{
    DisconnectReason,
    rooms::{CHANGING_HOSTS, InviteCode, MemberKey, NOT_HOSTING, RoomError, messages},
    socket::{ClientSocket, SocketEvent, Traffic, close::plain_line},
};
use iroh::endpoint::Connection;
use std::{collections::VecDeque, sync::Arc, time::Duration};
use tokio::time::sleep;

/// While a room's host does not answer, the lobby is asked this often whether it is still the host.
const RECHECK: Duration = Duration::from_secs(2);
/// The caller dials again at once when it is put off, and the lobby limits requests.
const PUT_OFF_PAUSE: Duration = Duration::from_millis(200);
const TOUCH_PAUSE: Duration = Duration::from_secs(2);

#[derive(Clone, Copy)]
pub(super) enum Callee {
    HostOf(InviteCode),
    Member(MemberKey),
}

pub(super) struct RoomClient {
    line: Option<Line>,
    round: Option<VecDeque<SocketEvent>>,
    /// As of the close, once it is closed.
    last_traffic: Traffic,
}

impl RoomClient {
    pub(super) fn dial(shared: &Arc<Shared>, callee: Callee) -> Self {
        let (line, pump) = pump::line();
        shared.runtime.spawn(call(shared.clone(), callee, pump));
        Self {
            line: Some(line),
            round: None,
            last_traffic: Traffic::default(),
        }
    }
}

async fn call(shared: Arc<Shared>, callee: Callee, mut pump: Pump) {
    let _busy = shared.busy();
    let opened = tokio::select! {
        () = pump.abandoned() => return,
        opened = open(&shared, callee) => opened,
    };
    let mut reason = match opened {
        Ok(connection) => match pump.run(&connection, shared.setup.conditions, 0).await {
            Some(reason) => reason,
            None => return,
        },
        Err(reason) => reason,
    };
    // The lobby may name a host that has just stepped down.
    if let (Callee::HostOf(_), DisconnectReason::Unreachable(text)) = (callee, &reason)
        && [NOT_HOSTING, CHANGING_HOSTS].contains(&text.as_str())
    {
        reason = changing_hosts();
        sleep(PUT_OFF_PAUSE).await;
    }
    pump.fail(reason).await;
}

fn changing_hosts() -> DisconnectReason {
    DisconnectReason::Unreachable(CHANGING_HOSTS.to_owned())
}

async fn open(shared: &Shared, callee: Callee) -> Result<Connection, DisconnectReason> {
    let code = match callee {
        Callee::Member(member) => return knock(shared, member).await,
        Callee::HostOf(code) => code,
    };
    let host = search::find(shared, code)
        .await?
        .ok_or_else(changing_hosts)?;
    let replaced = async {
        loop {
            sleep(RECHECK).await;
            match search::find(shared, code).await {
                Ok(Some(still)) if still == host => {}
                Ok(_) => return changing_hosts(),
                Err(error) => return error.into(),
            }
        }
    };
    tokio::select! {
        opened = knock(shared, host) => opened,
        reason = replaced => Err(reason),
    }
}

/// Connects, and shows the ticket.
async fn knock(shared: &Shared, member: MemberKey) -> Result<Connection, DisconnectReason> {
    let endpoint = shared.endpoint().await?;
    let pass = shared.standing().pass.ok_or(RoomError::NoSuchRoom)?;
    let unreachable =
        |error: Failure| DisconnectReason::Unreachable(plain_line(&error.to_string()));
    let connection = endpoint.connect(member, GAME).await.map_err(unreachable)?;
    let mut stream = connection.open_uni().await.map_err(pump::reason)?;
    // A failure here shows as the connection's end. Dropping the stream finishes it.
    let _ = stream.write_all(&messages::encode(&pass.ticket)).await;
    Ok(connection)
}

/// Keeps an idle connection to a member, for as long as this runs.
pub(super) async fn keep_in_touch(shared: Arc<Shared>, member: MemberKey) {
    loop {
        if let Ok(endpoint) = shared.endpoint().await
            && let Ok(connection) = endpoint.connect(member, TOUCH).await
        {
            connection.closed().await;
        }
        sleep(TOUCH_PAUSE).await;
    }
}

impl ClientSocket for RoomClient {
    fn poll(&mut self, _: Duration) -> Option<SocketEvent> {
        let line = self.line.as_mut()?;
        let mut round = self.round.take().unwrap_or_else(|| line.events().collect());
        let event = round.pop_front()?;
        self.round = Some(round);
        Some(event)
    }

    fn send(&mut self, datagram: &[u8], _: Duration) {
        if let Some(line) = &self.line {
            line.send(datagram);
        }
    }

    fn close(&mut self, reason: &DisconnectReason, _: Duration) {
        self.last_traffic = self.traffic();
        if let Some(line) = self.line.take() {
            line.close(reason);
        }
    }

    fn traffic(&self) -> Traffic {
        let line = self.line.as_ref();
        line.map_or(self.last_traffic, |line| line.gauges().traffic)
    }

    fn is_relayed(&self) -> bool {
        let line = self.line.as_ref();
        line.is_some_and(|line| line.gauges().is_relayed)
    }
}
