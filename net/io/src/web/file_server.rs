//! Serves a web package, and the hashes that its page must trust at present.

use super::{certificates::BrowserCertificates, folder::Folder};
use crate::{
    http::{Bounds, Listener},
    quic::settings::tls_server_with,
};
use bytes::Bytes;
use http_body_util::Full;
use hyper::{
    Method, Request, Response, StatusCode, body::Incoming, header, server::conn::http1,
    service::service_fn,
};
use hyper_util::rt::{TokioIo, TokioTimer};
use std::{future::ready, io, net::SocketAddr, sync::Arc, time::Duration};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    time::timeout,
};
use tokio_rustls::TlsAcceptor;

const BOUNDS: Bounds = Bounds {
    connections: 256,
    // Time for a large game on a slow line.
    time: Duration::from_secs(600),
};
/// For TLS's handshake, and for the head of each request.
const SILENCE: Duration = Duration::from_secs(10);
const MOST_REQUEST_BYTES: usize = 32 * 1024;
/// The page asks for this before each connection, so that an old link outlives a restart.
const TRUST_PATH: &str = "/trust.json";

/// Serves on the network thread until it is dropped.
#[derive(Debug)]
pub struct FileServer {
    listener: Listener,
    is_https: bool,
}

struct Site {
    folder: Folder,
    certificates: BrowserCertificates,
}

impl FileServer {
    /// Listens on the TCP `address`. A browser gives WebTransport only to a page from loopback or
    /// over HTTPS, so it speaks HTTPS unless it is on loopback with self-signed certificates.
    pub fn bind(
        address: SocketAddr,
        folder: Folder,
        certificates: BrowserCertificates,
    ) -> io::Result<Self> {
        let is_https = !address.ip().is_loopback() || certificates.hashes().is_empty();
        let tls = tls_server_with(Arc::new(certificates.clone()), &[b"http/1.1"]);
        let tls = TlsAcceptor::from(Arc::new(tls.map_err(io::Error::other)?));
        let site = Arc::new(Site {
            folder,
            certificates,
        });
        let listener = Listener::bind(address, BOUNDS, move |stream| {
            let (site, tls) = (site.clone(), tls.clone());
            async move {
                if !is_https {
                    site.serve(stream).await;
                } else if let Ok(Ok(stream)) = timeout(SILENCE, tls.accept(stream)).await {
                    site.serve(stream).await;
                }
            }
        })?;
        Ok(Self { listener, is_https })
    }

    /// The address that it listens on.
    pub fn local_addr(&self) -> SocketAddr {
        self.listener.address
    }

    /// `http` or `https`.
    pub fn scheme(&self) -> &'static str {
        if self.is_https { "https" } else { "http" }
    }
}

impl Site {
    async fn serve(&self, stream: impl AsyncRead + AsyncWrite + Unpin) {
        let answer = service_fn(|request| ready(self.answer(&request)));
        let _ = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(SILENCE)
            .max_buf_size(MOST_REQUEST_BYTES)
            .serve_connection(TokioIo::new(stream), answer)
            .await;
    }

    fn answer(&self, request: &Request<Incoming>) -> hyper::http::Result<Response<Full<Bytes>>> {
        let found = match request.uri().path() {
            TRUST_PATH => {
                let hashes = serde_json::json!(self.certificates.hashes());
                Some((hashes.to_string().into(), "application/json"))
            }
            path => self.folder.get(path),
        };
        let refusal = |status: StatusCode| (status, (format!("{status}\n").into(), "text/plain"));
        let (status, (body, media_type)) = match (request.method(), found) {
            (&Method::GET | &Method::HEAD, Some(file)) => (StatusCode::OK, file),
            (&Method::GET | &Method::HEAD, None) => refusal(StatusCode::NOT_FOUND),
            _ => refusal(StatusCode::METHOD_NOT_ALLOWED),
        };
        Response::builder()
            .status(status)
            .header(header::CONTENT_TYPE, media_type)
            .header(header::X_CONTENT_TYPE_OPTIONS, "nosniff")
            // A page that is older than its server would be refused.
            .header(header::CACHE_CONTROL, "no-cache")
            .body(Full::new(body))
    }
}
