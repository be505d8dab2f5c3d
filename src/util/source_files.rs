//! Tells source code from settings, data and prose by a file's name.

use super::text::is_among;

const EXTENSIONS: &str = "js jsx mjs cjs ts mts cts tsx py pyi go rs java c cpp cc cxx h hpp hh hxx \
    cs rb rake php kt kts scala sc swift dart lua sh bash vue svelte pl pm r jl ex exs erl hs ml mli \
    clj cljs zig nim m mm fs vb groovy sol zsh fish ps1 sql astro elm cr d v sv vhd cu f90 asm s y l \
    proto graphql tf nix el tcl pyx css scss less html erb";

pub fn is_source_file(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| is_among(extension, EXTENSIONS))
}
