//! The borrowed string, which decodes only when it is read.

use std::borrow::Cow;
use std::fmt;

use super::{Charset, Decoded, NbtString, is_plain, plain_str};
use crate::error::{Error, ErrorKind, Result};

/// The size of the block in which an owned tree keeps a short key.
pub(crate) const PADDED: usize = 24;

/// A key or a string value, not yet decoded. Comparing it with a `&str` decodes nothing.
///
/// ```
/// let document = nbtkit::Document::read(b"{id: stone}", &nbtkit::NbtReadOptions::any())?;
/// let id = document.root()?.get("id").and_then(|id| id.as_string()).unwrap();
/// assert!(id == "stone");
/// assert_eq!(id.to_str()?, "stone");
/// # Ok::<(), nbtkit::Error>(())
/// ```
#[derive(Clone, Copy)]
pub struct StrRef<'a>(Repr<'a>);

#[derive(Clone, Copy)]
enum Repr<'a> {
    Stored {
        bytes: &'a [u8],
        offset: u32,
        charset: Charset,
    },
    Text(&'a str),
    Units(&'a [u16]),
    /// Plain text at the start of a block, which a writer can copy whole.
    Padded {
        block: &'a [u8; PADDED],
        len: u8,
    },
}

impl<'a> StrRef<'a> {
    #[inline]
    pub(crate) fn stored(bytes: &'a [u8], offset: usize, charset: Charset) -> Self {
        Self(Repr::Stored { bytes, offset: offset as u32, charset })
    }

    #[inline]
    pub(crate) fn padded(block: &'a [u8; PADDED], len: u8) -> Self {
        Self(Repr::Padded { block, len })
    }

    #[inline]
    pub(crate) fn as_padded(self) -> Option<(&'a [u8; PADDED], usize)> {
        match self.0 {
            Repr::Padded { block, len } => Some((block, len.into())),
            _ => None,
        }
    }

    /// The bytes as they are held, unchecked and in whichever charset.
    #[inline]
    pub(crate) fn held_bytes(self) -> Option<&'a [u8]> {
        match self.0 {
            Repr::Stored { bytes, .. } => Some(bytes),
            Repr::Text(text) => Some(text.as_bytes()),
            Repr::Padded { block, len } => Some(&block[..len.into()]),
            Repr::Units(_) => None,
        }
    }

    /// The bytes, if they are ASCII without NUL and so need no decoding or encoding.
    #[inline]
    pub(crate) fn as_plain(self) -> Option<&'a [u8]> {
        self.held_bytes().filter(|bytes| matches!(self.0, Repr::Padded { .. }) || is_plain(bytes))
    }

    #[inline]
    pub(crate) fn decode(self) -> Result<Decoded<'a>> {
        let (bytes, offset, charset) = match self.0 {
            Repr::Text(text) => return Ok(Decoded::Text(text.into())),
            Repr::Units(units) => return Ok(Decoded::from_units(units.into())),
            Repr::Padded { block, len } => (&block[..len.into()], 0, Charset::Bedrock),
            Repr::Stored { bytes, offset, charset } => (bytes, offset as usize, charset),
        };
        charset.decode(bytes).map_err(|(at, bad)| Error::malformed(bad).at_offset(offset + at))
    }

    /// Decodes a key, which unlike a value must be text.
    #[inline(never)]
    pub(crate) fn decode_key(self) -> Result<Cow<'a, str>> {
        if let Some(plain) = self.as_plain_str() {
            return Ok(plain.into());
        }
        self.text_or(ErrorKind::MalformedData, "a key is not text: it has a lone surrogate or a byte that is not UTF-8")
    }

    #[inline]
    fn text_or(self, kind: ErrorKind, message: &str) -> Result<Cow<'a, str>> {
        match (self.decode()?, self.0) {
            (Decoded::Text(text), _) => Ok(text),
            (_, Repr::Stored { offset, .. }) => Err(Error::new(kind, message).at_offset(offset as usize)),
            _ => Err(Error::new(kind, message)),
        }
    }

    /// The text, borrowed whenever it is valid UTF-8 as stored.
    ///
    /// Bytes that do not decode are `MalformedData`, and so is a lone surrogate, which only
    /// [`to_nbt_string`](Self::to_nbt_string) can hold.
    #[inline]
    pub fn to_str(self) -> Result<Cow<'a, str>> {
        match self.as_plain_str() {
            Some(plain) => Ok(plain.into()),
            None => self.to_any_str(),
        }
    }

    #[inline(always)]
    pub(crate) fn as_plain_str(self) -> Option<&'a str> {
        if let Repr::Text(text) = self.0 {
            is_plain(text.as_bytes()).then_some(text)
        } else {
            plain_str(self.held_bytes()?)
        }
    }

    #[inline(never)]
    fn to_any_str(self) -> Result<Cow<'a, str>> {
        self.text_or(ErrorKind::MalformedData, "a string has a lone surrogate, which only an NbtString can hold")
    }

    /// The text, with U+FFFD for whatever is not Unicode.
    #[inline]
    #[must_use]
    pub fn to_str_lossy(self) -> Cow<'a, str> {
        self.as_plain_str().map_or_else(|| self.to_any_str_lossy(), Cow::Borrowed)
    }

    #[inline(never)]
    fn to_any_str_lossy(self) -> Cow<'a, str> {
        match self.decode() {
            Ok(Decoded::Text(text)) => text,
            Ok(Decoded::Surrogates(units)) => String::from_utf16_lossy(&units).into(),
            Err(_) => String::from_utf8_lossy(self.held_bytes().unwrap_or_default()),
        }
    }

    /// An owned copy that keeps lone surrogates.
    #[inline]
    pub fn to_nbt_string(self) -> Result<NbtString> {
        self.decode().map(NbtString::from)
    }

    /// Whether two strings have the same code units, whatever their charsets.
    pub(crate) fn same_as(self, other: StrRef<'_>) -> Result<bool> {
        match (self.as_plain(), other.as_plain()) {
            (Some(a), Some(b)) => Ok(a == b),
            _ => Ok(self.decode()? == other.decode()?),
        }
    }

    #[cold]
    fn decodes_to(self, text: &str) -> bool {
        matches!(self.decode(), Ok(Decoded::Text(decoded)) if decoded == text)
    }
}

impl<'a> From<&'a str> for StrRef<'a> {
    #[inline]
    fn from(text: &'a str) -> Self {
        Self(Repr::Text(text))
    }
}

impl<'a> From<&'a NbtString> for StrRef<'a> {
    #[inline]
    fn from(string: &'a NbtString) -> Self {
        match string {
            NbtString::Text(text) => Self(Repr::Text(text)),
            NbtString::Surrogates(units) => Self(Repr::Units(units)),
        }
    }
}

impl PartialEq<str> for StrRef<'_> {
    #[inline]
    fn eq(&self, text: &str) -> bool {
        match self.held_bytes() {
            // Every other spelling of a text is longer than its UTF-8, and is not ASCII.
            Some(bytes) if bytes.len() <= text.len() => bytes == text.as_bytes(),
            Some(bytes) if bytes.is_ascii() => false,
            _ => self.decodes_to(text),
        }
    }
}

impl PartialEq<&str> for StrRef<'_> {
    #[inline]
    fn eq(&self, text: &&str) -> bool {
        *self == **text
    }
}

impl fmt::Display for StrRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.to_str_lossy())
    }
}

impl fmt::Debug for StrRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.to_str_lossy(), f)
    }
}
