//! What this peer is in its match.

use crate::api::{NetError, PlayerId, Settings};
use fyrox_naia_core::Limits;

pub(crate) struct LocalPeer {
    is_server: bool,
    is_spectator: bool,
    player: Option<PlayerId>,
    bot: bool,
    presents: bool,
    limits: Limits,
}

impl LocalPeer {
    /// The local player of a spectator who follows none. `None` would pass for the owner of all that has none.
    pub(crate) const NOBODY: PlayerId = PlayerId(u32::MAX);

    /// A dedicated server, or with a player a host.
    pub(crate) fn server(settings: &Settings, player: Option<PlayerId>) -> Self {
        Self {
            is_server: true,
            is_spectator: false,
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

    pub(crate) fn spectator(settings: &Settings) -> Self {
        Self {
            is_spectator: true,
            bot: false,
            ..Self::client(settings, Some(Self::NOBODY), settings.limits.clone())
        }
    }

    /// Makes a spectator's scripts run as they do for this player.
    pub(crate) fn follow(&mut self, player: PlayerId) {
        self.player = Some(player);
    }

    pub(crate) fn is_spectator(&self) -> bool {
        self.is_spectator
    }

    /// The player that this peer plays, and does not only follow.
    pub(crate) fn own_player(&self) -> Option<PlayerId> {
        self.player.filter(|_| !self.is_spectator)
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
