//! The key of an owned compound. Nearly every real key is short and plain, and needs no heap.

use std::fmt;
use std::num::NonZeroU64;

use crate::text::{PADDED, StrRef, ascii_str};

/// Each text has exactly one form, so derived equality and hashing are right.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Key {
    Short(ShortKey),
    Long(Box<str>),
}

/// Up to 23 ASCII bytes without NUL, padded with `0x01`; the last byte is the length plus one. No word
/// can be zero, so `Key` needs no space of its own for its discriminant.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct ShortKey([NonZeroU64; 3]);

const ONES: u64 = u64::MAX / 255;

/// The last `len` bytes of `word`, from 1 to 8, with padding after them.
#[inline(always)]
fn tail(word: u64, len: usize) -> u64 {
    (word ^ ONES) >> (len.wrapping_neg() % 8 * 8) ^ ONES
}

impl ShortKey {
    /// Loads the words straight from the text, so that a literal key is worked out at compile time.
    #[inline]
    pub fn new(bytes: &[u8]) -> Option<Self> {
        let len = bytes.len();
        let last = match (bytes.last_chunk(), bytes.first_chunk(), bytes.last_chunk()) {
            (Some(&last), ..) => u64::from_le_bytes(last),
            (_, Some(&first), Some(&last)) => {
                u64::from(u32::from_le_bytes(first)) << (64 - 8 * len) | u64::from(u32::from_le_bytes(last)) << 32
            }
            _ if len == 0 => return Self::from_words([ONES; 3], 0),
            _ => [0, len / 2, len - 1]
                .into_iter()
                .fold(0, |word, at| word | u64::from(bytes[at]) << (8 * (8 - len + at))),
        };
        Self::ending(bytes, len, last)
    }

    /// The last `len` bytes, which are not none. The word `last` ends as they do.
    #[inline(always)]
    fn ending(bytes: &[u8], len: usize, last: u64) -> Option<Self> {
        let word = |at: usize| Some(u64::from_le_bytes(*bytes.get(bytes.len() - len + at..)?.first_chunk()?));
        match len {
            1..=8 => Self::from_words([tail(last, len), ONES, ONES], len),
            9..=16 => Self::from_words([word(0)?, tail(last, len), ONES], len),
            17..PADDED => Self::from_words([word(0)?, word(8)?, tail(last, len)], len),
            _ => None,
        }
    }

    #[inline(always)]
    fn from_words(words: [u64; 3], len: usize) -> Option<Self> {
        if words.iter().fold(0, |flags, word| flags | word | word.wrapping_sub(ONES)) & ONES << 7 != 0 {
            return None;
        }
        let word = |word: u64| NonZeroU64::new(word.to_le()).unwrap_or(NonZeroU64::MIN);
        Some(Self([word(words[0]), word(words[1]), word(words[2] + ((len as u64) << 56))]))
    }

    #[inline]
    fn block(&self) -> (&[u8; PADDED], u8) {
        let block: &[u8; PADDED] = zerocopy::transmute_ref!(&self.0);
        (block, block[PADDED - 1] - 1)
    }
}

impl Key {
    pub const EMPTY: Self = Self::Short(ShortKey([NonZeroU64::new(ONES).unwrap(); 3]));

    #[inline]
    pub fn new(text: &str) -> Self {
        ShortKey::new(text.as_bytes()).map_or_else(|| Self::Long(text.into()), Self::Short)
    }

    /// The key of `len` bytes that ends at `end`, if it is short and plain, and a whole word ends there too.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn before(bytes: &[u8], end: usize, len: usize) -> Option<Self> {
        let bytes = bytes.get(..end)?;
        ShortKey::ending(bytes, len, u64::from_le_bytes(*bytes.last_chunk()?)).map(Self::Short)
    }

    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        self.as_text().held_bytes().unwrap_or_default()
    }

    #[inline]
    pub fn as_str(&self) -> &str {
        match self {
            Self::Short(short) => {
                // The whole block is ASCII, and is checked without a loop.
                let (block, len) = short.block();
                ascii_str(block).and_then(|text| text.get(..len.into())).unwrap_or_default()
            }
            Self::Long(text) => text,
        }
    }

    #[inline]
    pub fn as_text(&self) -> StrRef<'_> {
        match self {
            Self::Short(short) => {
                let (block, len) = short.block();
                StrRef::padded(block, len)
            }
            Self::Long(text) => StrRef::from(&**text),
        }
    }

    /// `==`, word by word, so that a key in registers can stay there.
    #[inline]
    pub fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (_, Self::Short(short)) => self.is_short(short),
            (Self::Long(a), Self::Long(b)) => a == b,
            _ => false,
        }
    }

    #[inline]
    pub fn is_short(&self, b: &ShortKey) -> bool {
        matches!(self, Self::Short(a) if a.0[2] == b.0[2] && a.0[0] == b.0[0] && a.0[1] == b.0[1])
    }

    /// A quick hash of eight bits, to rule out most repeated keys without comparing.
    #[inline]
    pub fn fingerprint(&self) -> u8 {
        let mixed = match self {
            Self::Short(ShortKey([a, b, c])) => a.get() ^ b.get().rotate_left(23) ^ c.get().rotate_left(41),
            Self::Long(text) => text.len() as u64,
        };
        (mixed.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 56) as u8
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}
