//! Writes `game.js` and `game_bg.wasm` for the module in its first argument, into the folder in its second.

use std::{env, error::Error};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = env::args_os().skip(1);
    let (module, folder) = arguments.next().zip(arguments.next()).ok_or("no paths")?;
    Bindgen::new()
        .input_path(module)
        .web(true)?
        .out_name("game")
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate(folder)?;
    Ok(())
}
