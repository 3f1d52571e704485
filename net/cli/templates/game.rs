
/// What both the editor and the executor run.
pub fn game() -> fyrox_naia::Game {
    battle::add(network::game())
}
