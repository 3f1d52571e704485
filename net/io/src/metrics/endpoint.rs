//! The HTTP endpoint that Prometheus scrapes.
//!
//! It answers one fixed request, and is written by hand so that connections, bytes and time are
//! all bounded. The small HTTP crates spend a thread on each connection and read headers of any size.

use crate::http::{Bounds, Listener};
use std::{io, net::SocketAddr, sync::Arc, time::Duration};
use tokio::{io::Interest, net::TcpStream};

const BOUNDS: Bounds = Bounds {
    connections: 32,
    time: Duration::from_secs(5),
};
const MOST_REQUEST_BYTES: usize = 8 * 1024;

/// Why the metrics port could not be opened.
#[derive(Debug, thiserror::Error)]
#[error("cannot serve metrics on {address}: {cause}")]
pub struct MetricsError {
    address: SocketAddr,
    cause: io::Error,
}

type Page = Arc<dyn Fn() -> String + Send + Sync>;

/// Serves `GET /metrics` on the network thread until it is dropped.
#[derive(Debug)]
pub struct MetricsEndpoint(Listener);

impl MetricsEndpoint {
    /// Listens on the TCP `address`, where port 0 picks a free one. `page` gives each response's body.
    pub fn bind(
        address: SocketAddr,
        page: impl Fn() -> String + Send + Sync + 'static,
    ) -> Result<Self, MetricsError> {
        let page: Page = Arc::new(page);
        Listener::bind(address, BOUNDS, move |stream| answer(stream, page.clone()))
            .map(Self)
            .map_err(|cause| MetricsError { address, cause })
    }

    /// The address that it listens on.
    pub fn local_addr(&self) -> SocketAddr {
        self.0.address
    }
}

async fn answer(stream: TcpStream, page: Page) -> io::Result<()> {
    let (mut request, mut length) = (vec![0; MOST_REQUEST_BYTES], 0);
    while !request[..length].windows(4).any(|end| end == b"\r\n\r\n") {
        let read = || stream.try_read(&mut request[length..]);
        match stream.async_io(Interest::READABLE, read).await? {
            0 => return Ok(()),
            count if length + count == MOST_REQUEST_BYTES => return Ok(()),
            count => length += count,
        }
    }
    let mut words = request.split(|byte| b" ?".contains(byte));
    let (status, body) = match (words.next(), words.next()) {
        (Some(b"GET"), Some(b"/metrics" | b"/")) => ("200 OK", page()),
        _ => ("404 Not Found", "try GET /metrics\n".to_owned()),
    };
    let response = format!(
        "HTTP/1.1 {status}\r\nContent-Type: text/plain; version=0.0.4; charset=utf-8\r\n\
         Content-Length: {}\r\nConnection: close\r\n\r\n{body}",
        body.len()
    );
    let mut rest = response.as_bytes();
    while !rest.is_empty() {
        let written = stream
            .async_io(Interest::WRITABLE, || stream.try_write(rest))
            .await?;
        rest = &rest[written..];
    }
    Ok(())
}
