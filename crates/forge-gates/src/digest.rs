//! Short content digests, for bytes and for prose.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The first 128 bits of a BLAKE3 hash, written as hex.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Digest(u128);

impl Digest {
    /// The digest of exactly these bytes.
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        blake3::hash(bytes.as_ref()).into()
    }

    /// The digest of a sequence, in which the boundaries between parts count.
    pub fn of_parts(parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        let mut joined = Vec::new();
        for part in parts {
            joined.extend_from_slice(&(part.as_ref().len() as u64).to_le_bytes());
            joined.extend_from_slice(part.as_ref());
        }
        Self::of(joined)
    }

    /// The digest of prose. White space does not count, so line ends and re-wrapping change
    /// nothing, also in scripts that wrap between any two letters.
    pub fn of_prose(text: &str) -> Self {
        Self::of(text.split_whitespace().collect::<String>())
    }

    /// The raw bytes.
    pub fn to_bytes(self) -> [u8; 16] {
        self.0.to_be_bytes()
    }

    /// The inverse of [`Digest::to_bytes`].
    pub fn from_bytes(bytes: [u8; 16]) -> Self {
        Self(u128::from_be_bytes(bytes))
    }
}

impl From<blake3::Hash> for Digest {
    fn from(hash: blake3::Hash) -> Self {
        Self::from_bytes(*hash.as_bytes().first_chunk().expect("a hash has 32 bytes"))
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Digest {
    type Err = std::num::ParseIntError;

    fn from_str(hex: &str) -> Result<Self, Self::Err> {
        u128::from_str_radix(hex, 16).map(Self)
    }
}

impl TryFrom<String> for Digest {
    type Error = std::num::ParseIntError;

    fn try_from(hex: String) -> Result<Self, Self::Error> {
        hex.parse()
    }
}

impl From<Digest> for String {
    fn from(digest: Digest) -> Self {
        digest.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prose_ignores_wrapping_but_not_words() {
        assert_eq!(Digest::of_prose("one two\r\nthree"), Digest::of_prose("one\n  two three\n"));
        assert_ne!(Digest::of_prose("one two"), Digest::of_prose("one too"));
    }

    #[test]
    fn boundaries_between_parts_count() {
        assert_ne!(Digest::of_parts(["ab", "c"]), Digest::of_parts(["a", "bc"]));
    }

    #[test]
    fn hex_round_trips() {
        let digest = Digest::of("text");
        assert_eq!(digest.to_string().parse(), Ok(digest));
    }
}
