//! The executor as real processes, on loopback and in virtual displays.
#![cfg(target_os = "linux")]

mod access;
mod agones;
mod agreement;
mod background;
mod bots;
mod config;
mod console;
mod display;
mod errors;
mod leaving;
mod menu;
mod metrics;
mod migration;
mod packaging;
mod program;
mod released;
mod stalls;
mod unattended;
mod view;
mod watching;
mod web;
mod window;
