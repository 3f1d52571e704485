//! What is the same for all of a server's clients.

use crate::limits::Limits;
use crate::state::rate::Rates;
use crate::workers::Workers;

pub(crate) struct Settings {
    pub(crate) rates: Rates,
    pub(crate) budget_bytes_per_s: u32,
    pub(crate) limits: Limits,
    pub(crate) workers: Workers,
}
