//! The owned string.

use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};

use super::{Decoded, StrRef};

/// The value of a String tag, which need not be valid Unicode.
#[derive(Clone, Debug)]
pub enum NbtString {
    /// Valid Unicode, as nearly all real strings are.
    Text(String),
    /// UTF-16 code units with a lone surrogate among them. In Bedrock data, `0xDCNN` stands for a
    /// byte `0xNN` that is not UTF-8.
    Surrogates(Vec<u16>),
}

impl NbtString {
    /// `Text` if the units are valid UTF-16, else `Surrogates`.
    pub fn from_utf16(units: Vec<u16>) -> Self {
        Decoded::from_units(units.into()).into()
    }

    /// The string as UTF-16 code units.
    #[must_use]
    pub fn to_utf16(&self) -> Vec<u16> {
        match self {
            Self::Text(text) => text.encode_utf16().collect(),
            Self::Surrogates(units) => units.clone(),
        }
    }

    /// The text, if this is `Text`.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Surrogates(_) => None,
        }
    }
}

impl Default for NbtString {
    fn default() -> Self {
        Self::Text(String::new())
    }
}

impl From<Decoded<'_>> for NbtString {
    #[inline]
    fn from(decoded: Decoded<'_>) -> Self {
        match decoded {
            Decoded::Text(text) => Self::Text(text.into_owned()),
            Decoded::Surrogates(units) => Self::Surrogates(units.into_owned()),
        }
    }
}

impl From<String> for NbtString {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for NbtString {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<&String> for NbtString {
    fn from(text: &String) -> Self {
        Self::Text(text.clone())
    }
}

impl From<Cow<'_, str>> for NbtString {
    fn from(text: Cow<'_, str>) -> Self {
        Self::Text(text.into_owned())
    }
}

/// Strings are equal when their code units are, whichever variant holds them.
impl PartialEq for NbtString {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Text(a), Self::Text(b)) => a == b,
            _ => self.to_utf16() == other.to_utf16(),
        }
    }
}

impl Eq for NbtString {}

impl Hash for NbtString {
    fn hash<H: Hasher>(&self, state: &mut H) {
        StrRef::from(self).to_str_lossy().hash(state);
    }
}

/// The text without quotes, with U+FFFD for a lone surrogate.
impl fmt::Display for NbtString {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        StrRef::from(self).fmt(f)
    }
}
