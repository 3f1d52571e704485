//! A client's socket over the page's WebTransport.

use fyrox_naia_core::{
    DisconnectReason,
    socket::{ClientSocket, SocketEvent, Traffic, close},
};
use fyrox_naia_io::quic::Fingerprint;
use std::time::Duration;
use wasm_bindgen::prelude::wasm_bindgen;

/// A page cannot see its packets. This is IPv4, UDP, QUIC and HTTP/3 around a lone datagram.
const HEADER_BYTES: u64 = 56;

#[wasm_bindgen]
extern "C" {
    type Socket;

    #[wasm_bindgen(js_namespace = fyroxNaia)]
    fn connect(address: &str, pin: Option<String>) -> Socket;

    #[wasm_bindgen(method, getter = hasOpened)]
    fn has_opened(this: &Socket) -> bool;

    #[wasm_bindgen(method, getter = closeCode)]
    fn close_code(this: &Socket) -> Option<u32>;

    #[wasm_bindgen(method, getter = closeText)]
    fn close_text(this: &Socket) -> String;

    #[wasm_bindgen(method)]
    fn receive(this: &Socket) -> Option<Vec<u8>>;

    #[wasm_bindgen(method)]
    fn send(this: &Socket, datagram: &[u8]);

    #[wasm_bindgen(method)]
    fn close(this: &Socket, code: u32, text: &str);
}

#[derive(PartialEq)]
enum State {
    Connecting,
    Open,
    Closed,
}

pub(crate) struct WebTransportClient {
    socket: Socket,
    state: State,
    traffic: Traffic,
}

impl WebTransportClient {
    /// Without a `pin`, it trusts what the join link names.
    pub(crate) fn connect(address: &str, pin: Option<Fingerprint>) -> Self {
        Self {
            socket: connect(address, pin.map(String::from)),
            state: State::Connecting,
            traffic: Traffic::default(),
        }
    }
}

impl ClientSocket for WebTransportClient {
    /// Nothing arrives while the game runs, so a flood cannot prolong a round.
    fn poll(&mut self, _: Duration) -> Option<SocketEvent> {
        if self.state == State::Closed {
            return None;
        }
        if self.state == State::Connecting && self.socket.has_opened() {
            self.state = State::Open;
            return Some(SocketEvent::Opened);
        }
        if let Some(datagram) = self.socket.receive() {
            self.traffic.bytes_in += datagram.len() as u64 + HEADER_BYTES;
            return Some(SocketEvent::Datagram(datagram));
        }
        let code = self.socket.close_code()?;
        self.state = State::Closed;
        let reason = close::decode(code.into(), self.socket.close_text().as_bytes());
        Some(SocketEvent::Closed(reason))
    }

    fn send(&mut self, datagram: &[u8], _: Duration) {
        if self.state == State::Open {
            self.traffic.bytes_out += datagram.len() as u64 + HEADER_BYTES;
            self.socket.send(datagram);
        }
    }

    fn close(&mut self, reason: &DisconnectReason, _: Duration) {
        if std::mem::replace(&mut self.state, State::Closed) != State::Closed {
            let (code, text) = close::encode(reason);
            self.socket.close(code, &String::from_utf8_lossy(text));
        }
    }

    fn traffic(&self) -> Traffic {
        self.traffic
    }
}

impl Drop for WebTransportClient {
    fn drop(&mut self) {
        self.close(&DisconnectReason::Left, Duration::ZERO);
    }
}
