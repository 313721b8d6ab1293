//! `bindgen MODULE FOLDER` writes a WebAssembly module's JavaScript bindings.
//!
//! Built from the lock file, it always matches the `wasm-bindgen` that the module was built with.

use anyhow::{Result, bail};

fn main() -> Result<()> {
    let [_, module, folder] = &std::env::args_os().collect::<Vec<_>>()[..] else {
        bail!("usage: bindgen MODULE FOLDER")
    };
    wasm_bindgen_cli_support::Bindgen::new()
        .input_path(module)
        .out_name("twinwell")
        .web(true)?
        .typescript(true)
        .remove_name_section(true)
        .remove_producers_section(true)
        .generate(folder)
}
