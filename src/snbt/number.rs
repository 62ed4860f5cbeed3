//! Number literals: which words are numbers, and their values.

use std::borrow::Cow;
use std::str::FromStr;

use crate::error::{Error, Result};
use crate::kind::TagKind;
use crate::print::BARE;
use crate::tag::NbtTag;

/// A word that is a number by the grammar, before its range is checked.
#[derive(Clone, Copy)]
pub(crate) struct Number<'t> {
    /// The sign and the digits, without the suffix.
    pub text: &'t str,
    /// `None` for a fraction, an exponent or a special value. Saturates far above 64 bits.
    magnitude: Option<u128>,
    is_decimal: bool,
    lenient: bool,
    /// From a `u` or `s` before the suffix.
    unsigned: Option<bool>,
    pub suffix: Option<TagKind>,
}

/// Reads digits with `_` between them. Returns their value and where they end.
#[inline]
fn digits(word: &[u8], start: usize, radix: u32) -> (u128, usize) {
    let (mut value, mut end, mut overflowed) = (0u64, start, false);
    for (at, &byte) in word.iter().enumerate().skip(start) {
        match char::from(byte).to_digit(radix) {
            Some(digit) => {
                let (shifted, first) = value.overflowing_mul(radix.into());
                let (sum, second) = shifted.overflowing_add(digit.into());
                (value, end, overflowed) = (sum, at + 1, overflowed | first | second);
            }
            None if byte == b'_' && at > start => {}
            None => break,
        }
    }
    (if overflowed { 1 << 100 } else { value.into() }, end)
}

/// The end of a decimal, and its value if it is an integer.
#[inline(always)]
fn decimal(word: &[u8], start: usize) -> Option<(Option<u128>, usize)> {
    let (value, whole_end) = digits(word, start, 10);
    let mut end = whole_end;
    if word.get(end) == Some(&b'.') {
        end = digits(word, end + 1, 10).1;
        if end == start + 1 {
            return None;
        }
    } else if end == start {
        return None;
    }
    if matches!(word.get(end), Some(b'e' | b'E')) {
        let exponent = end + 1 + usize::from(matches!(word.get(end + 1), Some(b'+' | b'-')));
        end = Some(digits(word, exponent, 10).1).filter(|&end| end > exponent)?;
    }
    Some(((end == whole_end).then_some(value), end))
}

/// The commonest number, a decimal integer with at most a type's letter, read
/// straight from the text: its value, its suffix and its length. The caller checks the range.
#[inline(always)]
pub(super) fn plain_integer(text: &[u8]) -> Option<(i64, Option<TagKind>, usize)> {
    let window: &[u8; 32] = text.first_chunk()?;
    // Byte arrays are mostly runs of one digit, where a predicted branch beats computing the length.
    if let [digit @ b'0'..=b'9', b'b', b',', ..] = window {
        return Some(((digit - b'0').into(), Some(TagKind::Byte), 2));
    }
    let start = usize::from(window[0] == b'-');
    let digits_at = |at: usize| window[at..].first_chunk().map_or((0, 0), leading_digits);
    let (mut magnitude, mut count) = digits_at(start);
    if count == 8 {
        let (middle, more) = digits_at(start + 8);
        let (last, rest) = if more == 8 { digits_at(start + 16) } else { (0, 0) };
        magnitude = (magnitude * POWERS_OF_TEN[more] + middle).checked_mul(POWERS_OF_TEN[rest])?.checked_add(last)?;
        count += more + rest;
    }
    let suffix = match window[start + count] {
        b'b' => Some(TagKind::Byte),
        b's' => Some(TagKind::Short),
        b'L' => Some(TagKind::Long),
        _ => None,
    };
    let (len, magnitude) = (start + count + usize::from(suffix.is_some()), i64::try_from(magnitude).ok()?);
    (count > 0 && !BARE[usize::from(window[len])]).then_some((
        if start == 1 { -magnitude } else { magnitude },
        suffix,
        len,
    ))
}

const POWERS_OF_TEN: [u64; 9] = [1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];

/// The value and the number of the digits that `block` starts with, without a branch on either.
#[inline]
fn leading_digits(block: &[u8; 8]) -> (u64, usize) {
    const ONES: u64 = u64::MAX / 255;
    let values = u64::from_le_bytes(*block) ^ (ONES * b'0' as u64);
    let above_nine = (values | values.wrapping_add(ONES * 6)) & (ONES * 0xF0);
    let count = above_nine.trailing_zeros() / 8;
    let digits = values.unbounded_shl(64 - 8 * count);
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00FF_00FF_00FF_00FF;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_FFFF_0000_FFFF;
    (fours.wrapping_mul(10_000 << 32 | 1) >> 32, count as usize)
}

impl<'t> Number<'t> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn parse(word: &'t str, lenient: bool) -> Option<Self> {
        let bytes = word.as_bytes();
        let start = usize::from(matches!(bytes.first()?, b'+' | b'-'));
        let radix = match bytes[start..] {
            [b'0', b'x', ..] => 16,
            [b'0', b'X', ..] if lenient => 16,
            [b'0', b'b', b'0' | b'1', ..] => 2,
            [b'0', b'B', b'0' | b'1', ..] if lenient => 2,
            _ => 10,
        };
        let (magnitude, end) = match radix {
            10 => match decimal(bytes, start) {
                Some(decimal) => decimal,
                None => return Self::special(word, start),
            },
            _ => Some(digits(bytes, start + 2, radix))
                .filter(|&(_, end)| end > start + 2)
                .map(|(v, end)| (Some(v), end))?,
        };
        let (unsigned, letter) = match bytes[end..] {
            [] => (None, None),
            [letter] => (None, Some(letter)),
            [sign @ (b'u' | b's'), letter] => (Some(sign == b'u'), Some(letter)),
            [sign @ (b'U' | b'S'), letter] if lenient => (Some(sign == b'U'), Some(letter)),
            _ => return None,
        };
        let suffix = match letter.map(|letter| letter.to_ascii_lowercase()) {
            None => None,
            Some(b'b') if radix != 16 || lenient => Some(TagKind::Byte),
            Some(b's') => Some(TagKind::Short),
            Some(b'i') if lenient => Some(TagKind::Int),
            Some(b'l') => Some(TagKind::Long),
            Some(b'f') if radix != 16 => Some(TagKind::Float),
            Some(b'd') if radix != 16 => Some(TagKind::Double),
            Some(_) => return None,
        };
        Some(Self { text: &word[..end], magnitude, is_decimal: radix == 10, lenient, unsigned, suffix })
    }

    fn special(word: &'t str, start: usize) -> Option<Self> {
        let rest = word[start..].strip_prefix("Infinity").or_else(|| word.strip_prefix("NaN"))?;
        let suffix = match rest {
            "" => None,
            "f" | "F" => Some(TagKind::Float),
            "d" | "D" => Some(TagKind::Double),
            _ => return None,
        };
        let text = &word[..word.len() - rest.len()];
        Some(Self { text, magnitude: None, is_decimal: true, lenient: false, unsigned: None, suffix })
    }

    /// The type that the literal has by itself.
    #[inline]
    pub fn kind(self) -> TagKind {
        self.suffix.unwrap_or(if self.magnitude.is_some() { TagKind::Int } else { TagKind::Double })
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn to_tag(self, kind: TagKind) -> Result<NbtTag> {
        let is_special = self.text.ends_with(['y', 'N']);
        let tag = match kind {
            TagKind::Float => self.float().filter(|value: &f32| is_special || value.is_finite()).map(NbtTag::Float),
            TagKind::Double => self.float().filter(|value: &f64| is_special || value.is_finite()).map(NbtTag::Double),
            _ => self.integer(kind).and_then(|value| NbtTag::integer(kind, value.into())),
        };
        tag.ok_or_else(|| self.misfit(kind))
    }

    #[cold]
    pub fn misfit(self, kind: TagKind) -> Error {
        let sign = if self.unsigned == Some(true) { "unsigned " } else { "" };
        Error::malformed(format_args!("the number {:.40} does not fit the type {sign}{kind}", self.text))
    }

    /// The value as the integer type `kind` stores it.
    #[inline]
    pub fn integer(self, kind: TagKind) -> Option<i64> {
        let bits = 4u32 << kind.id();
        let magnitude = self.magnitude? as i128;
        let value = if self.text.starts_with('-') { -magnitude } else { magnitude };
        let half = 1 << (bits - 1);
        let range = match self.unsigned {
            Some(true) => 0..2 * half,
            None if self.lenient && !self.is_decimal => -half..2 * half,
            _ => -half..half,
        };
        range.contains(&value).then_some((value as i64) << (64 - bits) >> (64 - bits))
    }

    /// Parses straight to the target width, since rounding twice can be wrong.
    fn float<F: FromStr>(self) -> Option<F> {
        let text: Cow<'_, str> = match self.magnitude {
            Some(magnitude) if !self.is_decimal => {
                format!("{}{}", if self.text.starts_with('-') { "-" } else { "" }, u64::try_from(magnitude).ok()?)
                    .into()
            }
            _ if self.text.contains('_') => self.text.replace('_', "").into(),
            _ => self.text.into(),
        };
        text.parse().ok()
    }
}
