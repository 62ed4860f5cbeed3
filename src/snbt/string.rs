//! Quoted strings and their escapes.

use super::Parser;
use crate::error::{Error, Result};
use crate::limits::{LONGEST_STRING, string_too_long};
use crate::text::Decoded;

/// Text that turns into code units when the first surrogate arrives.
enum Pieces {
    Text(String),
    Units(Vec<u16>),
}

impl Pieces {
    fn push_str(&mut self, piece: &str) {
        match self {
            Self::Text(text) => text.push_str(piece),
            Self::Units(units) => units.extend(piece.encode_utf16()),
        }
    }

    fn push_point(&mut self, point: u32) {
        match (char::from_u32(point), &mut *self) {
            (Some(c), _) => self.push_str(c.encode_utf8(&mut [0; 4])),
            (None, Self::Units(units)) => units.push(point as u16),
            (None, Self::Text(text)) => *self = Self::Units(text.encode_utf16().chain([point as u16]).collect()),
        }
    }
}

impl<'t> Parser<'t> {
    /// Reads the string whose opening quote is next.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn quoted(&mut self) -> Result<Decoded<'t>> {
        let (open, quote) = (self.at, self.bytes()[self.at]);
        self.at += 1;
        let piece = self.piece(open, quote)?;
        if self.bytes()[self.at - 1] == quote {
            Ok(Decoded::Text(piece.into()))
        } else {
            self.escaped(piece, open, quote)
        }
    }

    /// Reads up to and including the next quote or backslash.
    #[inline(always)]
    fn piece(&mut self, open: usize, quote: u8) -> Result<&'t str> {
        let Some(len) = memchr::memchr2(quote, b'\\', &self.bytes()[self.at..]) else {
            return Err(self.fail_at(open, "this string has no closing quote"));
        };
        if self.at + len - open > LONGEST_STRING {
            return Err(self.place(open, string_too_long()));
        }
        let piece = &self.text[self.at..self.at + len];
        self.at += len + 1;
        Ok(piece)
    }

    #[inline(never)]
    fn escaped(&mut self, first: &str, open: usize, quote: u8) -> Result<Decoded<'t>> {
        let mut pieces = Pieces::Text(first.to_owned());
        while self.bytes()[self.at - 1] != quote {
            let backslash = self.at - 1;
            pieces.push_point(self.escape().map_err(|error| self.place(backslash, error))?);
            pieces.push_str(self.piece(open, quote)?);
        }
        Ok(match pieces {
            Pieces::Text(text) => Decoded::Text(text.into()),
            Pieces::Units(units) => Decoded::from_units(units.into()),
        })
    }

    fn escape(&mut self) -> Result<u32> {
        let letter =
            self.text[self.at..].chars().next().ok_or_else(|| Error::malformed("the text ends in an escape"))?;
        self.at += letter.len_utf8();
        Ok(u32::from(match letter {
            '\\' | '"' | '\'' => letter,
            'b' => '\u{8}',
            's' => ' ',
            't' => '\t',
            'n' => '\n',
            'f' => '\u{c}',
            'r' => '\r',
            'x' => return self.hex_escape(2),
            'u' => return self.hex_escape(4),
            'U' => return self.hex_escape(8),
            'N' => self.named_escape()?,
            _ => return Err(Error::malformed(format_args!("unknown escape \\{letter}; write a backslash as \\\\"))),
        }))
    }

    fn hex_escape(&mut self, len: usize) -> Result<u32> {
        let digits = self.bytes().get(self.at..self.at + len);
        let fold = |point: u32, &digit: &u8| Some(point << 4 | char::from(digit).to_digit(16)?);
        let point = digits.and_then(|digits| digits.iter().try_fold(0, fold));
        let point = point.ok_or_else(|| Error::malformed(format_args!("this escape needs {len} hex digits")))?;
        self.at += len;
        if point > char::MAX.into() { Err(Error::malformed("this escape lies beyond U+10FFFF")) } else { Ok(point) }
    }

    fn named_escape(&mut self) -> Result<char> {
        let name = self.text[self.at..].strip_prefix('{').and_then(|rest| rest.split_once('}'));
        let (name, _) = name.ok_or_else(|| Error::malformed("\\N needs a name in braces, as in \\N{SNOWMAN}"))?;
        self.at += name.len() + 2;
        character_named(name)
    }
}

#[cfg(feature = "unicode-names")]
fn character_named(name: &str) -> Result<char> {
    let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic()) && name.is_ascii();
    let found = is_name.then(|| unicode_names2::character(name)).flatten();
    found.ok_or_else(|| Error::malformed(format_args!("no Unicode character is named \"{name:.80}\"")))
}

#[cfg(not(feature = "unicode-names"))]
fn character_named(_: &str) -> Result<char> {
    Err(Error::new(crate::error::ErrorKind::UnsupportedFeature, "\\N needs nbtkit's feature `unicode-names`"))
}
