//! iroh's relay, which passes encrypted packets between members that cannot reach each other.
//!
//! The relay's own listener has no limits by address, so it gets its connections from ours.

use crate::{
    connections::Permit,
    lobby::{HANDSHAKE_TIMEOUT, Lobby},
};
use fyrox_naia_core::{rooms::MemberKey, socket::lock};
use http_body_util::Empty;
use hyper::{
    HeaderMap, Method, Request,
    body::Incoming,
    server::conn::http1,
    service::{Service, service_fn},
};
use hyper_util::rt::TokioIo;
use iroh::EndpointId;
use iroh_relay::{
    KeyCache,
    http::{RELAY_PATH, RELAY_PROBE_PATH},
    server::{
        Access, AccessControl, ClientRateLimit, ClientRequest, ConnectionId, Handlers, Metrics,
        RelayService,
        http_server::{BytesBody, RelayServiceWithNotify},
        streams::MaybeTlsStream,
    },
};
use socket2::SockRef;
use std::{
    collections::{BTreeSet, HashMap},
    fmt,
    net::Shutdown,
    num::NonZeroU32,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
};
use tokio::{net::TcpStream, sync::oneshot, time::timeout};
use tokio_rustls::server::TlsStream;

/// Set on each request here, to know the connection again when the relay asks about it.
const NUMBER_HEADER: &str = "x-connection-number";
const CACHED_KEYS: usize = 16_384;
const MOST_REQUEST_BYTES: usize = 8192;

pub(crate) struct Relay {
    service: RelayService,
    permits: Arc<Permits>,
    metrics: Arc<Metrics>,
    connections: AtomicU64,
}

/// Keeps each connection's permit for as long as the relay keeps the connection.
#[derive(Default)]
struct Permits {
    /// Dropping the sender says that the relay has taken it.
    arriving: Mutex<HashMap<u64, (Permit, oneshot::Sender<()>)>>,
    taken: Mutex<HashMap<ConnectionId, (Permit, MemberKey)>>,
}

impl Relay {
    pub(crate) fn new(lobby: &Lobby) -> Self {
        let mut handlers = Handlers::default();
        // Where UDP is blocked, iroh finds its relay by this.
        handlers.insert(
            (Method::GET, RELAY_PROBE_PATH),
            Box::new(|_, response| Ok(response.body(Box::new(Empty::new()) as BytesBody)?)),
        );
        let rate = NonZeroU32::new(lobby.limits().relayed_bytes_per_second);
        let (permits, metrics) = (Arc::<Permits>::default(), Arc::<Metrics>::default());
        Self {
            service: RelayService::new(
                handlers,
                HeaderMap::new(),
                rate.map(ClientRateLimit::new),
                KeyCache::new(CACHED_KEYS),
                permits.clone(),
                metrics.clone(),
            ),
            permits,
            metrics,
            connections: AtomicU64::default(),
        }
    }

    pub(crate) fn metrics(&self) -> Arc<Metrics> {
        self.metrics.clone()
    }

    /// Those who are connected.
    pub(crate) fn members(&self) -> BTreeSet<MemberKey> {
        lock(&self.permits.taken)
            .values()
            .map(|(_, member)| *member)
            .collect()
    }

    /// Ends when the relay has taken the connection, or it has been closed.
    pub(crate) async fn serve(&self, stream: TlsStream<TcpStream>, permit: Permit) {
        // The relay puts no time limit on its own handshake, and only this can end that.
        let Ok(socket) = SockRef::from(stream.get_ref().0).try_clone() else {
            return;
        };
        let number = self.connections.fetch_add(1, Ordering::Relaxed);
        let (sender, taken) = oneshot::channel();
        lock(&self.permits.arriving).insert(number, (permit, sender));
        let relay = RelayServiceWithNotify::new(self.service.clone(), Arc::default());
        let is_for_relay = Arc::new(AtomicBool::new(false));
        let noted = is_for_relay.clone();
        let service = service_fn(move |mut request: Request<Incoming>| {
            noted.store(request.uri().path() == RELAY_PATH, Ordering::Relaxed);
            request.headers_mut().insert(NUMBER_HEADER, number.into());
            // The answer is ready at once. Its boxed error would keep this future from being `Send`.
            let response = relay.call(request).into_inner();
            std::future::ready(response.map_err(std::io::Error::other))
        });
        let handshake = async {
            let served = http1::Builder::new()
                .max_buf_size(MOST_REQUEST_BYTES)
                .serve_connection(TokioIo::new(MaybeTlsStream::Tls(stream)), service)
                .with_upgrades();
            if served.await.is_ok() && is_for_relay.load(Ordering::Relaxed) {
                let _ = taken.await;
            }
        };
        let _ = timeout(HANDSHAKE_TIMEOUT, handshake).await;
        if lock(&self.permits.arriving).remove(&number).is_some() {
            let _ = socket.shutdown(Shutdown::Both);
        }
    }
}

impl AccessControl for Permits {
    async fn on_connect(&self, request: &ClientRequest) -> Access {
        let number = request.headers().get(NUMBER_HEADER);
        let number = number.and_then(|number| number.to_str().ok()?.parse().ok());
        match number.and_then(|number| lock(&self.arriving).remove(&number)) {
            Some((permit, _)) => {
                let member = MemberKey(*request.endpoint_id().as_bytes());
                lock(&self.taken).insert(request.connection_id(), (permit, member));
                Access::Allow
            }
            None => Access::Deny { reason: None },
        }
    }

    fn on_disconnect(&self, _: EndpointId, connection: ConnectionId) {
        lock(&self.taken).remove(&connection);
    }
}

impl fmt::Debug for Permits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Permits")
    }
}
