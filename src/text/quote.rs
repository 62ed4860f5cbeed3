//! Quotes a key or a string, without decoding it where it is plain.

use super::plain::{append_within, copy_if};
use super::{Decoded, StrRef};
use crate::error::Result;
use crate::escape::{Escapes, needs_no_escape, quote, quote_units};

/// Writes a key or a value in double quotes.
#[inline(always)]
pub(crate) fn quote_text(out: &mut Vec<u8>, text: StrRef<'_>) -> Result<()> {
    let Some(bytes) = text.held_bytes().filter(|bytes| bytes.len() <= 64) else { return quote_any(out, text) };
    let written = append_within::<{ 2 + 64 }>(
        out,
        #[inline(always)]
        |window| {
            let is_copied = copy_if(bytes, &mut window[1..], needs_no_escape);
            (window[0], window[1 + bytes.len()]) = (b'"', b'"');
            if is_copied { 2 + bytes.len() } else { 0 }
        },
    );
    if written > 0 { Ok(()) } else { quote_any(out, text) }
}

#[inline(never)]
fn quote_any(out: &mut Vec<u8>, text: StrRef<'_>) -> Result<()> {
    match text.decode()? {
        Decoded::Text(text) => quote(out, &text, Escapes::Standard),
        Decoded::Surrogates(units) => quote_units(out, &units),
    }
    Ok(())
}
