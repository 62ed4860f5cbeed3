//! Text as editors save it: UTF-8, or UTF-16 behind a byte-order mark.

use std::borrow::Cow;

use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mark {
    Utf8,
    Utf16Be,
    Utf16Le,
}

impl Mark {
    pub fn of(bytes: &[u8]) -> Option<Self> {
        match bytes {
            [0xEF, 0xBB, 0xBF, ..] => Some(Self::Utf8),
            [0xFE, 0xFF, ..] => Some(Self::Utf16Be),
            [0xFF, 0xFE, ..] => Some(Self::Utf16Le),
            _ => None,
        }
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        let marked = format!("\u{FEFF}{text}");
        match self {
            Self::Utf8 => marked.into_bytes(),
            Self::Utf16Be => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Self::Utf16Le => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        }
    }
}

pub(super) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let invalid = |name, before: &str| {
        Error::malformed(format_args!("the text is not valid {name}; save it as UTF-8")).after_text(before)
    };
    let (unit, name): (fn([u8; 2]) -> u16, _) = match Mark::of(bytes) {
        Some(Mark::Utf16Be) => (u16::from_be_bytes, "UTF-16BE"),
        Some(Mark::Utf16Le) => (u16::from_le_bytes, "UTF-16LE"),
        mark => {
            let bytes = &bytes[mark.map_or(0, |_| 3)..];
            let before = || bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
            return str::from_utf8(bytes).map(Cow::from).map_err(|_| invalid("UTF-8", before()));
        }
    };
    let ((units, odd_byte), mut text) = (bytes[2..].as_chunks(), String::new());
    let is_sound = char::decode_utf16(units.iter().copied().map(unit)).all(|c| c.map(|c| text.push(c)).is_ok());
    if is_sound && odd_byte.is_empty() { Ok(text.into()) } else { Err(invalid(name, &text)) }
}
