pub mod network;
pub use fyrox_naia;

pub mod battle;
pub mod tank;
