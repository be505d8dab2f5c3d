//! SHA-256, which tells a file that we left from one edited since, and names snapshots.

use serde::{Deserialize, Serialize};
use sha2::Digest as _;

pub type Sha256 = Hash<32>;

/// The start of a SHA-256. Nobody can forge a text for 96 bits, and a lock has thousands of them.
pub type Digest = Hash<12>;

/// The first `BYTES` bytes of a SHA-256.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Hash<const BYTES: usize>([u8; BYTES]);

impl<const BYTES: usize> Hash<BYTES> {
    pub fn of(bytes: &[u8]) -> Self {
        let whole = sha2::Sha256::digest(bytes);
        Self(std::array::from_fn(|index| whole[index]))
    }

    pub fn hex(&self) -> String {
        hex(&self.0)
    }

    /// A digest becomes a file name, so nothing else may pass for one.
    pub fn from_hex(hex: &str) -> Option<Self> {
        let digit = |index: usize| char::from(hex.as_bytes()[index]).to_digit(16);
        if hex.len() != 2 * BYTES {
            return None;
        }
        let mut bytes = [0; BYTES];
        for (index, byte) in bytes.iter_mut().enumerate() {
            *byte = (digit(2 * index)? << 4 | digit(2 * index + 1)?) as u8;
        }
        Some(Self(bytes))
    }
}

pub fn hex(bytes: &[u8]) -> String {
    let digits = bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect()
}

impl Sha256 {
    pub fn shortened(self) -> Digest {
        Hash(std::array::from_fn(|index| self.0[index]))
    }
}

impl<const BYTES: usize> TryFrom<String> for Hash<BYTES> {
    type Error = &'static str;

    fn try_from(hex: String) -> Result<Self, Self::Error> {
        Self::from_hex(&hex).ok_or("not a SHA-256 digest")
    }
}

impl<const BYTES: usize> From<Hash<BYTES>> for String {
    fn from(hash: Hash<BYTES>) -> Self {
        hash.hex()
    }
}

impl<const BYTES: usize> std::fmt::Debug for Hash<BYTES> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.hex())
    }
}
