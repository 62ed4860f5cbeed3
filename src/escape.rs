//! Escaping: the double-quoted form that SNBT, JSON and paths share, and text for terminals.

use std::fmt::{self, Write};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Escapes {
    /// What the SNBT specification lists. It is valid JSON too.
    Standard,
    /// Also U+0080 to U+009F, which some terminals obey.
    AllControls,
}

#[inline(always)]
pub(crate) fn needs_no_escape(byte: u8) -> bool {
    (0x20..0x7F).contains(&byte) & (byte != b'"') & (byte != b'\\')
}

pub(crate) fn quote(out: &mut Vec<u8>, text: &str, escapes: Escapes) {
    out.push(b'"');
    let mut rest = text;
    while let Some(at) = rest.bytes().position(|byte| !needs_no_escape(byte)) {
        out.extend_from_slice(&rest.as_bytes()[..at]);
        let mut chars = rest[at..].chars();
        chars.next().into_iter().for_each(|c| push_char(out, c, escapes));
        rest = chars.as_str();
    }
    out.extend_from_slice(rest.as_bytes());
    out.push(b'"');
}

pub(crate) fn quote_units(out: &mut Vec<u8>, units: &[u16]) {
    out.push(b'"');
    for decoded in char::decode_utf16(units.iter().copied()) {
        match decoded {
            Ok(c) => push_char(out, c, Escapes::Standard),
            Err(lone) => out.extend(unit_escape(lone.unpaired_surrogate())),
        }
    }
    out.push(b'"');
}

#[inline]
fn push_char(out: &mut Vec<u8>, c: char, escapes: Escapes) {
    match c {
        '"' | '\\' => out.extend([b'\\', c as u8]),
        ' '..='~' => out.push(c as u8),
        _ if c.is_ascii() || (escapes == Escapes::AllControls && c.is_control()) => match short_escape(c) {
            Some(letter) => out.extend([b'\\', letter]),
            None => out.extend(unit_escape(c as u16)),
        },
        _ => out.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
    }
}

fn short_escape(c: char) -> Option<u8> {
    Some(match c {
        '\u{8}' => b'b',
        '\t' => b't',
        '\n' => b'n',
        '\u{c}' => b'f',
        '\r' => b'r',
        _ => return None,
    })
}

fn unit_escape(unit: u16) -> [u8; 6] {
    let digit = |shift: u16| b"0123456789abcdef"[usize::from(unit >> shift & 15)];
    [b'\\', b'u', digit(12), digit(8), digit(4), digit(0)]
}

/// Displays text with its control characters escaped as in SNBT, so that it stays on one line,
/// in one tab-separated column, and does nothing to a terminal.
///
/// ```
/// assert_eq!(nbtkit::Printable("a\tb").to_string(), r"a\tb");
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Printable<'a>(pub &'a str);

impl fmt::Display for Printable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut rest = self.0;
        while let Some((at, c)) = rest.char_indices().find(|(_, c)| c.is_control()) {
            f.write_str(&rest[..at])?;
            let mut escape = Vec::new();
            push_char(&mut escape, c, Escapes::AllControls);
            escape.into_iter().try_for_each(|byte| f.write_char(byte.into()))?;
            rest = &rest[at + c.len_utf8()..];
        }
        f.write_str(rest)
    }
}
