//! Java's modified UTF-8 and Bedrock's UTF-8, in both directions.

use std::borrow::Cow;

use super::is_plain;
use crate::error::{Error, Result};

/// How a string is spelled in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Charset {
    Java,
    /// Also reads overlong forms, a raw `00` and 4-byte UTF-8.
    JavaLenient,
    Bedrock,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Decoded<'a> {
    Text(Cow<'a, str>),
    /// Always holds a lone surrogate.
    Surrogates(Cow<'a, [u16]>),
}

impl<'a> Decoded<'a> {
    pub fn from_units(units: Cow<'a, [u16]>) -> Self {
        match String::from_utf16(&units) {
            Ok(text) => Self::Text(text.into()),
            Err(_) => Self::Surrogates(units),
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum BadString {
    #[error("a string has a raw 00 byte, which Java writes as C0 80")]
    RawNul,
    #[error("a string has an overlong form")]
    Overlong,
    #[error("a string has 4-byte UTF-8, which the Java game refuses")]
    FourBytes,
    #[error("a string has bytes that are not modified UTF-8")]
    Invalid,
}

/// A Bedrock byte that is not UTF-8 stands for this code unit plus the byte.
const ESCAPED_BYTE: u16 = 0xDC00;

/// The longest part of `text` whose bytes are the same in every charset, overlong forms aside.
pub(crate) fn longest_run_with_one_spelling(text: &str) -> &str {
    text.split(|c| c == '\0' || c > '\u{FFFF}').max_by_key(|run| run.len()).unwrap_or_default()
}

fn differs_in_java(utf8: &[u8]) -> bool {
    !is_plain(utf8) && utf8.iter().any(|&byte| byte == 0 || byte >= 0xF0)
}

impl Charset {
    /// An error comes with its offset in `bytes`.
    #[inline]
    pub fn decode(self, bytes: &[u8]) -> Result<Decoded<'_>, (usize, BadString)> {
        match str::from_utf8(bytes) {
            Ok(text) if self != Self::Java || !differs_in_java(bytes) => Ok(Decoded::Text(text.into())),
            _ => self.decode_by_unit(bytes),
        }
    }

    #[cold]
    fn decode_by_unit(self, bytes: &[u8]) -> Result<Decoded<'static>, (usize, BadString)> {
        let mut units = Vec::with_capacity(bytes.len());
        if self == Self::Bedrock {
            for run in bytes.utf8_chunks() {
                units.extend(run.valid().encode_utf16());
                units.extend(run.invalid().iter().map(|&byte| ESCAPED_BYTE + u16::from(byte)));
            }
        } else {
            let mut at = 0;
            while at < bytes.len() {
                at += self.decode_java_sequence(&bytes[at..], &mut units).map_err(|bad| (at, bad))?;
            }
        }
        Ok(Decoded::from_units(units.into()))
    }

    fn decode_java_sequence(self, bytes: &[u8], units: &mut Vec<u16>) -> Result<usize, BadString> {
        let (len, lead_bits, least) = match bytes[0] {
            0x00..=0x7F => (1, 0x7F, 0),
            0xC0..=0xDF => (2, 0x1F, 0x80),
            0xE0..=0xEF => (3, 0x0F, 0x800),
            0xF0..=0xF7 => (4, 0x07, 0x10000),
            _ => return Err(BadString::Invalid),
        };
        let rest = bytes.get(1..len).filter(|rest| rest.iter().all(|byte| byte & 0xC0 == 0x80));
        let rest = rest.ok_or(BadString::Invalid)?;
        let point =
            rest.iter().fold(u32::from(bytes[0] & lead_bits), |point, byte| point << 6 | u32::from(byte & 0x3F));
        match u16::try_from(point) {
            Ok(unit) => units.push(unit),
            Err(_) => {
                let c = char::from_u32(point).ok_or(BadString::Invalid)?;
                units.extend_from_slice(c.encode_utf16(&mut [0; 2]));
            }
        }
        match (len, point) {
            _ if self == Self::JavaLenient => Ok(len),
            (1, 0) => Err(BadString::RawNul),
            (2, 0) => Ok(len),
            (4, _) => Err(BadString::FourBytes),
            _ if point < least => Err(BadString::Overlong),
            _ => Ok(len),
        }
    }

    /// The canonical bytes of `text`.
    pub fn encode(self, text: Decoded<'_>) -> Result<Cow<'_, [u8]>> {
        Ok(match text {
            Decoded::Text(text) if self != Self::Bedrock && differs_in_java(text.as_bytes()) => {
                encode_java(text.encode_utf16()).into()
            }
            Decoded::Text(Cow::Borrowed(text)) => text.as_bytes().into(),
            Decoded::Text(Cow::Owned(text)) => text.into_bytes().into(),
            Decoded::Surrogates(units) if self == Self::Bedrock => encode_bedrock(&units)?.into(),
            Decoded::Surrogates(units) => encode_java(units.iter().copied()).into(),
        })
    }
}

fn encode_java(units: impl Iterator<Item = u16>) -> Vec<u8> {
    let mut bytes = Vec::new();
    let tail = |bits: u16| 0x80 | (bits & 0x3F) as u8;
    for unit in units {
        match unit {
            0x01..=0x7F => bytes.push(unit as u8),
            0 | 0x80..=0x7FF => bytes.extend([0xC0 | (unit >> 6) as u8, tail(unit)]),
            _ => bytes.extend([0xE0 | (unit >> 12) as u8, tail(unit >> 6), tail(unit)]),
        }
    }
    bytes
}

fn encode_bedrock(units: &[u16]) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(units.len());
    for decoded in char::decode_utf16(units.iter().copied()) {
        match decoded {
            Ok(c) => bytes.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
            Err(lone) => bytes.push(lone.unpaired_surrogate() as u8),
        }
    }
    match Charset::Bedrock.decode(&bytes) {
        Ok(Decoded::Surrogates(back)) if back == units => Ok(bytes),
        _ => {
            Err(Error::invalid("a string has a lone surrogate that would not read back the same from Bedrock's UTF-8"))
        }
    }
}
