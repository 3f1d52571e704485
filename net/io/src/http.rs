//! Takes TCP connections on the network thread, within bounds on their number and their time.

use crate::network_thread::{Job, runtime};
use std::{collections::VecDeque, io, net::SocketAddr, time::Duration};
use tokio::{
    net::{TcpListener, TcpStream},
    time::{sleep, timeout},
};

/// Listens until it is dropped.
#[derive(Debug)]
pub(crate) struct Listener {
    pub(crate) address: SocketAddr,
    _job: Job,
}

pub(crate) struct Bounds {
    /// A further connection ends the oldest, so idle ones cannot keep a request out.
    pub(crate) connections: usize,
    /// The longest life of one connection.
    pub(crate) time: Duration,
}

impl Listener {
    pub(crate) fn bind<F: Future + Send + 'static>(
        address: SocketAddr,
        bounds: Bounds,
        answer: impl Fn(TcpStream) -> F + Send + 'static,
    ) -> io::Result<Self> {
        let _context = runtime().map_err(io::Error::other)?.enter();
        let listener = std::net::TcpListener::bind(address)?;
        listener.set_nonblocking(true)?;
        let listener = TcpListener::from_std(listener)?;
        Ok(Self {
            address: listener.local_addr()?,
            _job: Job(tokio::spawn(serve(listener, bounds, answer))),
        })
    }
}

async fn serve<F: Future + Send + 'static>(
    listener: TcpListener,
    bounds: Bounds,
    answer: impl Fn(TcpStream) -> F,
) {
    let mut connections = VecDeque::new();
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Out of file descriptors, most likely.
            sleep(Duration::from_millis(100)).await;
            continue;
        };
        connections.retain(|Job(task)| !task.is_finished());
        connections.truncate(bounds.connections - 1);
        let answer = timeout(bounds.time, answer(stream));
        connections.push_front(Job(tokio::spawn(async move { _ = answer.await })));
        // Lets each connection be read before later ones can push it out.
        tokio::task::yield_now().await;
    }
}
