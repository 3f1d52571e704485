pub mod network;
pub use fyrox_naia;
