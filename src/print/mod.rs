//! The one printer behind SNBT, plain JSON and typed JSON, which differ only in their leaves.

mod float;

use std::io;
use std::sync::LazyLock;

use float::Float;

use crate::error::{Error, Result};
use crate::kind::TagKind;
use crate::limits::Limits;
use crate::node::{Node, Value, unwrapped};
use crate::text::{Decoded, StrRef, append_short, append_within, quote_text};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    Snbt,
    /// SNBT that the game's commands take.
    Game,
    Json,
    TypedJson,
}

impl Dialect {
    #[inline]
    fn is_json(self) -> bool {
        matches!(self, Self::Json | Self::TypedJson)
    }
}

/// The name of each tag type in typed JSON, by id.
pub(crate) const TYPE_NAMES: [&str; 13] = [
    "end",
    "byte",
    "short",
    "int",
    "long",
    "float",
    "double",
    "byte_array",
    "string",
    "list",
    "compound",
    "int_array",
    "long_array",
];

/// The bytes that a word may have in SNBT without quotes.
pub(crate) static BARE: [bool; 256] = {
    let mut bare = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        bare[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.' | b'+');
        byte += 1;
    }
    bare
};

/// Whether a key needs no quotes in SNBT.
#[inline]
pub(crate) fn is_bare_key(key: &[u8]) -> bool {
    !key.is_empty() && key.iter().all(|&byte| BARE[usize::from(byte)])
}

/// Each Byte's digits and suffix, with the number of digits in the last place.
static BYTE_TEXTS: LazyLock<[[u8; 8]; 256]> = LazyLock::new(|| {
    std::array::from_fn(|byte| {
        let (mut text, mut buffer) = ([b'b'; 8], itoa::Buffer::new());
        let digits = buffer.format(byte as i8).as_bytes();
        text[..digits.len()].copy_from_slice(digits);
        text[7] = digits.len() as u8;
        text
    })
});

/// Text goes to a writer in pieces of about this size, so memory does not follow the output.
const PIECE: usize = 64 << 10;

pub(crate) struct Printer<'w> {
    out: Vec<u8>,
    writer: Option<&'w mut dyn io::Write>,
    spill_at: usize,
    dialect: Dialect,
    pretty: bool,
    /// Lists and compounds inside this many others are shown as `[…]` and `{…}`.
    pub fold_depth: usize,
    /// Arrays show this many elements.
    pub array_limit: usize,
}

impl<'w> Printer<'w> {
    /// Without a writer, all of the text stays in `out`.
    pub fn new(dialect: Dialect, pretty: bool, writer: Option<&'w mut dyn io::Write>) -> Self {
        let spill_at = if writer.is_some() { PIECE } else { usize::MAX };
        let out = Vec::with_capacity(256);
        Self { out, writer, spill_at, dialect, pretty, fold_depth: usize::MAX, array_limit: usize::MAX }
    }

    pub fn print<'a>(&mut self, tag: impl Node<'a>) -> Result<()> {
        self.tag(tag, 0).map_err(|error| tag.locate(error))
    }

    pub fn flush(&mut self) -> Result<()> {
        if let Some(writer) = &mut self.writer {
            writer.write_all(&self.out)?;
            self.out.clear();
        }
        Ok(())
    }

    pub fn into_string(self) -> Result<String> {
        String::from_utf8(self.out).map_err(Error::malformed)
    }

    #[inline]
    pub fn text(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn tag<'a>(&mut self, tag: impl Node<'a>, depth: usize) -> Result<()> {
        let is_typed = self.dialect == Dialect::TypedJson;
        if is_typed {
            self.open_type(tag.kind());
        }
        self.payload(tag, depth)?;
        if is_typed {
            self.text("}");
        }
        Ok(())
    }

    fn open_type(&mut self, kind: TagKind) {
        self.text("{\"");
        self.text(TYPE_NAMES[usize::from(kind.id())]);
        self.text(if self.pretty { "\": " } else { "\":" });
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn payload<'a>(&mut self, tag: impl Node<'a>, depth: usize) -> Result<()> {
        match tag.kind() {
            TagKind::Compound => self.compound(tag, depth),
            TagKind::List => self.list(tag, depth),
            _ => self.leaf(tag),
        }
    }

    fn leaf<'a>(&mut self, tag: impl Node<'a>) -> Result<()> {
        match tag.value() {
            Value::Byte(value) => self.integer(value.into(), TagKind::Byte),
            Value::Short(value) => self.integer(value.into(), TagKind::Short),
            Value::Int(value) => self.integer(value.into(), TagKind::Int),
            Value::Long(value) => self.integer(value, TagKind::Long),
            Value::Float(value) => return self.float(value),
            Value::Double(value) => return self.float(value),
            Value::String(text) => return self.string(text),
            Value::ByteArray(array) => return self.array(array.iter().copied(), TagKind::Byte, "B;"),
            Value::IntArray(array) => return self.array(array.iter(), TagKind::Int, "I;"),
            Value::LongArray(array) => return self.array(array.iter(), TagKind::Long, "L;"),
            Value::List(_) | Value::Compound(_) => {}
        }
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn integer(&mut self, value: i64, kind: TagKind) {
        // Many JSON tools round numbers to 53 bits.
        let is_quoted = kind == TagKind::Long && self.dialect == Dialect::TypedJson;
        if is_quoted {
            self.text("\"");
        }
        match value {
            0..=9 => self.out.push(b'0' + value as u8),
            _ => append_short::<32>(&mut self.out, itoa::Buffer::new().format(value).as_bytes()),
        }
        match kind {
            _ if is_quoted => self.text("\""),
            _ if self.dialect.is_json() => {}
            TagKind::Byte => self.text("b"),
            TagKind::Short => self.text("s"),
            TagKind::Long => self.text("L"),
            _ => {}
        }
    }

    fn float<F: Float>(&mut self, value: F) -> Result<()> {
        match (float::special_name(value), self.dialect) {
            (None, _) => float::put_finite(&mut self.out, value),
            (Some(name), Dialect::Snbt) => self.text(name),
            (Some(name), Dialect::Game) => return Err(Error::invalid(format_args!("the game cannot read {name}"))),
            (Some("NaN"), Dialect::TypedJson) => self.text(&format!("\"NaN:{:x}\"", value.bits())),
            (Some(name), _) => self.text(&format!("\"{name}\"")),
        }
        if !self.dialect.is_json() {
            self.out.push(F::SUFFIX);
        }
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn string(&mut self, text: StrRef<'_>) -> Result<()> {
        if self.dialect == Dialect::TypedJson && text.as_plain().is_none() {
            // JSON parsers refuse or replace an escaped lone surrogate.
            if let Decoded::Surrogates(units) = text.decode()? {
                return self.array(units.iter().copied(), TagKind::Int, "");
            }
        }
        self.quoted(text)
    }

    #[inline]
    fn quoted(&mut self, text: StrRef<'_>) -> Result<()> {
        if self.dialect == Dialect::Game { self.quoted_for_game(text) } else { quote_text(&mut self.out, text) }
    }

    /// Chat and command blocks drop a `§` that is typed or pasted.
    #[inline(never)]
    fn quoted_for_game(&mut self, text: StrRef<'_>) -> Result<()> {
        let mut quoted = Vec::new();
        quote_text(&mut quoted, text)?;
        self.text(&String::from_utf8_lossy(&quoted).replace('§', "\\u00a7"));
        Ok(())
    }

    pub fn array<T: Into<i64>>(
        &mut self,
        values: impl ExactSizeIterator<Item = T>,
        kind: TagKind,
        prefix: &str,
    ) -> Result<()> {
        let hidden = values.len().saturating_sub(self.array_limit);
        self.text("[");
        let has_prefix = !self.dialect.is_json();
        if has_prefix {
            self.text(prefix);
        }
        for (index, value) in values.take(self.array_limit).enumerate() {
            if kind == TagKind::Byte && index > 0 {
                self.flush_if_full()?;
                self.next_byte(value.into() as u8, has_prefix);
                continue;
            }
            self.separate(index)?;
            if self.pretty && (has_prefix || index > 0) {
                self.text(" ");
            }
            self.integer(value.into(), kind);
        }
        if hidden > 0 {
            self.text(&format!(",{}… {hidden} more", if self.pretty { " " } else { "" }));
        }
        self.text("]");
        Ok(())
    }

    /// A byte array's element with the comma before it, without a branch on its value.
    #[inline]
    fn next_byte(&mut self, byte: u8, has_suffix: bool) {
        let (digits, start) = (&BYTE_TEXTS[usize::from(byte)], 1 + usize::from(self.pretty));
        append_within::<16>(
            &mut self.out,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |window| {
                window[..2].copy_from_slice(b", ");
                window[start..][..8].copy_from_slice(digits);
                start + usize::from(digits[7]) + usize::from(has_suffix)
            },
        );
    }

    #[inline]
    fn separate(&mut self, index: usize) -> Result<()> {
        if index > 0 {
            self.text(",");
        }
        self.flush_if_full()
    }

    #[inline]
    pub fn flush_if_full(&mut self) -> Result<()> {
        if self.out.len() >= self.spill_at { self.flush() } else { Ok(()) }
    }

    #[inline]
    fn new_line(&mut self, depth: usize) {
        if self.pretty {
            self.text("\n");
            self.out.resize(self.out.len() + 4 * depth, b' ');
        }
    }

    fn list<'a>(&mut self, list: impl Node<'a>, depth: usize) -> Result<()> {
        let elements = list.elements();
        let is_empty = elements.len() == 0;
        if depth >= self.fold_depth && !is_empty {
            self.text("[…]");
            return Ok(());
        }
        let inner = Limits::WIDEST.descend(depth)?;
        if self.dialect == Dialect::TypedJson {
            self.open_type(list.element_kind().unwrap_or_default());
        }
        self.text("[");
        for (index, element) in elements.enumerate() {
            self.separate(index)?;
            self.new_line(inner);
            let element = if self.dialect == Dialect::Game { unwrapped(element) } else { element };
            self.payload(element, inner).map_err(|error| error.within_index(index))?;
        }
        if !is_empty {
            self.new_line(depth);
        }
        self.text("]");
        if self.dialect == Dialect::TypedJson {
            self.text("}");
        }
        Ok(())
    }

    fn compound<'a>(&mut self, compound: impl Node<'a>, depth: usize) -> Result<()> {
        if depth >= self.fold_depth && compound.entries().next().is_some() {
            self.text("{…}");
            return Ok(());
        }
        let inner = Limits::WIDEST.descend(depth)?;
        self.text("{");
        let mut count = 0;
        for (key, value) in compound.entries() {
            self.separate(count)?;
            self.new_line(inner);
            self.key(key)?;
            self.tag(value, inner).map_err(|error| error.within_key(key))?;
            count += 1;
        }
        if count > 0 {
            self.new_line(depth);
        }
        self.text("}");
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn key(&mut self, key: StrRef<'_>) -> Result<()> {
        match key.held_bytes().filter(|_| !self.dialect.is_json()).filter(|bytes| is_bare_key(bytes)) {
            Some(bytes) => append_short::<32>(&mut self.out, bytes),
            None => self.quoted_key(key)?,
        }
        self.text(":");
        if self.pretty {
            self.text(" ");
        }
        Ok(())
    }

    pub fn quoted_key(&mut self, key: StrRef<'_>) -> Result<()> {
        if key.as_plain().is_none() {
            key.decode_key()?;
        } else if self.dialect == Dialect::Game && key == "" {
            return Err(Error::invalid("the game cannot read an empty key").within_key(key));
        }
        self.quoted(key)
    }
}
