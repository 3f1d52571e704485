//! What this peer is in its match.

use crate::api::{NetError, PlayerId, Settings};
use fyrox_naia_core::Limits;

pub(crate) struct LocalPeer {
    is_server: bool,
    player: Option<PlayerId>,
    bot: bool,
    presents: bool,
    limits: Limits,
}

impl LocalPeer {
    /// A dedicated server, or with a player a host.
    pub(crate) fn server(settings: &Settings, player: Option<PlayerId>) -> Self {
        Self {
            is_server: true,
            player,
            bot: settings.bot,
            presents: settings.presents && player.is_some(),
            limits: settings.limits.clone(),
        }
    }

    /// `limits` are those of the connection. An offline peer is a client with no player.
    pub(crate) fn client(settings: &Settings, player: Option<PlayerId>, limits: Limits) -> Self {
        Self {
            is_server: false,
            limits,
            ..Self::server(settings, player)
        }
    }

    pub(crate) fn is_server(&self) -> bool {
        self.is_server
    }

    pub(crate) fn player(&self) -> Option<PlayerId> {
        self.player
    }

    pub(crate) fn is_bot(&self) -> bool {
        self.bot
    }

    /// Whether it has effects, sounds and an interface.
    pub(crate) fn presents(&self) -> bool {
        self.presents
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.limits
    }

    /// Whether a value of this many bytes fits a message.
    pub(crate) fn check_size(&self, bytes: usize) -> Result<(), NetError> {
        // Room for the message around the value.
        const ENVELOPE_BYTES: usize = 64;
        let most = (self.limits.message_bytes as usize).saturating_sub(ENVELOPE_BYTES);
        if bytes > most {
            let cause = format!("{bytes} bytes in one message; `message_bytes` allows {most}");
            return Err(NetError::OverLimit(cause));
        }
        Ok(())
    }
}
