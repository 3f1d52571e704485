//! Calls to the REST API of the Agones sidecar.

use fyrox_naia_core::socket::close::plain_line;
use serde_json::Value;
use std::time::Duration;
use ureq::http::{Method, Request};

pub(super) const CALL_TIMEOUT: Duration = Duration::from_secs(1);
/// Of an error's body, which may be a proxy's whole page.
const QUOTED_CHARS: usize = 200;

/// An error is the cause, in one line.
pub(super) struct Sidecar {
    agent: ureq::Agent,
    port: u16,
}

impl Sidecar {
    pub(super) fn on_loopback(port: u16) -> Self {
        let config = ureq::Agent::config_builder()
            .proxy(None)
            .max_redirects(0)
            .http_status_as_error(false)
            .timeout_global(Some(CALL_TIMEOUT));
        Self {
            agent: config.build().into(),
            port,
        }
    }

    /// Makes one of the calls that take no argument, such as `ready`.
    pub(super) fn post(&self, path: &str) -> Result<(), String> {
        self.call(Method::POST, path, "{}").map(drop)
    }

    pub(super) fn set_counter(&self, name: &str, count: u32, capacity: u32) -> Result<(), String> {
        let body = format!(r#"{{"count":"{count}","capacity":"{capacity}"}}"#);
        self.call(Method::PATCH, &format!("v1beta1/counters/{name}"), &body)
            .map(drop)
    }

    pub(super) fn is_allocated(&self) -> Result<bool, String> {
        Ok(self.call(Method::GET, "gameserver", "")?["status"]["state"] == "Allocated")
    }

    fn call(&self, method: Method, path: &str, body: &str) -> Result<Value, String> {
        let send = || {
            let request = Request::builder()
                .method(method)
                .uri(format!("http://127.0.0.1:{}/{path}", self.port))
                .header("Content-Type", "application/json");
            let mut response = match body {
                "" => self.agent.run(request.body(())?)?,
                _ => self.agent.run(request.body(body)?)?,
            };
            Ok((response.status(), response.body_mut().read_to_vec()?))
        };
        let (status, answer) = send().map_err(|error: ureq::Error| error.to_string())?;
        let json = serde_json::from_slice(&answer).unwrap_or(Value::Null);
        if status.is_success() {
            return Ok(json);
        }
        let text = String::from_utf8_lossy(&answer);
        let message = json["message"].as_str().unwrap_or(&text).trim();
        let quoted: String = message.chars().take(QUOTED_CHARS).collect();
        Err(format!("{} (HTTP {status})", plain_line(&quoted)))
    }
}
