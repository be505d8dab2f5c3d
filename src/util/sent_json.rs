//! Reads JSON that another program has sent: a host to a hook, a hook to lwc, or a server to a host.
//!
//! Most of these programs run on Node, which writes half of a surrogate pair when it cuts a string
//! inside an emoji, and reads bytes that are not UTF-8. What they accept must be readable here too,
//! or it would get past a guard or a filter.

use std::io::{self, BufRead, Read};

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value};

use crate::edit::mask_lone_surrogates;
use crate::text;

/// The text without a byte-order mark, and with U+FFFD for all that is no character.
pub fn repaired(bytes: &[u8]) -> String {
    mask_lone_surrogates(&text::decode(bytes).text).into_owned()
}

pub fn parse(bytes: &[u8]) -> serde_json::Result<Value> {
    serde_json::from_str(&repaired(bytes))
}

/// Returns as soon as one whole value has come, as a host may keep the pipe open.
pub fn read_one(mut from: impl BufRead) -> serde_json::Result<Value> {
    // PowerShell puts a byte-order mark before what it pipes.
    while from.fill_buf().is_ok_and(|next| matches!(next.first(), Some(0xef | 0xbb | 0xbf))) {
        from.consume(1);
    }
    let mut recorder = Recorder { from, bytes: Vec::new() };
    // Skipping a value finds its end, and does not look into its strings.
    IgnoredAny::deserialize(&mut Deserializer::from_reader(&mut recorder))?;
    parse(&recorder.bytes)
}

/// Keeps a copy of all that is read through it.
struct Recorder<R> {
    from: R,
    bytes: Vec<u8>,
}

impl<R: Read> Read for Recorder<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.from.read(buffer)?;
        self.bytes.extend(&buffer[..count]);
        Ok(count)
    }
}
