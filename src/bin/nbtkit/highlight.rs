//! Colours.

use std::io::{self, Write};

pub const LOCATION: &str = "\x1b[35m";
pub const KEY: &str = "\x1b[34m";
pub const WARNING: &str = "\x1b[1;31m";
pub const RESET: &str = "\x1b[0m";
const STRING: &str = "\x1b[32m";
const NUMBER: &str = "\x1b[36m";

/// Colours printed SNBT on its way out. The printer ends each write between two tokens.
pub struct Highlighter<'w>(pub &'w mut dyn Write);

impl Write for Highlighter<'_> {
    fn write(&mut self, snbt: &[u8]) -> io::Result<usize> {
        let mut coloured = Vec::with_capacity(2 * snbt.len());
        let mut rest = snbt;
        while !rest.is_empty() {
            let (token, after) = rest.split_at(token_len(rest).max(1));
            let colour = match (token, after.first()) {
                (_, Some(b':')) => Some(KEY),
                ([b'"', ..], _) => Some(STRING),
                ([b'0'..=b'9' | b'-' | b'I' | b'N', ..], next) if next != Some(&b';') => Some(NUMBER),
                _ => None,
            };
            coloured.extend_from_slice(colour.unwrap_or_default().as_bytes());
            coloured.extend_from_slice(token);
            coloured.extend_from_slice(colour.map_or("", |_| RESET).as_bytes());
            rest = after;
        }
        self.0.write_all(&coloured).map(|()| snbt.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// The length of the string or the word at the start, if there is one.
fn token_len(text: &[u8]) -> usize {
    let [b'"', inside @ ..] = text else {
        return text.iter().take_while(|byte| byte.is_ascii_alphanumeric() || b"_-.+".contains(byte)).count();
    };
    let mut is_escaped = false;
    let closes = |&byte: &u8| {
        let was_escaped = is_escaped;
        is_escaped = byte == b'\\' && !was_escaped;
        byte == b'"' && !was_escaped
    };
    inside.iter().position(closes).map_or(text.len(), |end| end + 2)
}
