//! The envelope of typed JSON, and how it is written. `docs/formats.md` has the shape.

use crate::compress::Compression;
use crate::error::Result;
use crate::node::Node;
use crate::print::Printer;
use crate::tag::NbtTag;
use crate::text::StrRef;
use crate::wire::NbtFormat;

/// The key that marks typed JSON. Its value is the version.
pub(crate) const MARKER: &str = "nbtkit-typed-json";
pub(crate) const VERSION: u32 = 1;

/// What a binary file has besides its roots.
#[derive(Default)]
pub(crate) struct Envelope {
    pub format: NbtFormat,
    pub compression: Compression,
    pub header_version: Option<u32>,
    pub trailing: Vec<u8>,
}

pub(crate) type Roots = Vec<(String, NbtTag)>;

/// Whether the marker is a quoted key of the outermost object. SNBT prints that key without quotes,
/// but its strings may hold typed JSON.
pub(crate) fn has_marker(text: &str) -> bool {
    let marker = format!("\"{MARKER}\"");
    if memchr::memmem::find(text.as_bytes(), marker.as_bytes()).is_none() {
        return false;
    }
    let is_marker = |rest: &str| rest.strip_prefix(&marker).is_some_and(|rest| rest.trim_start().starts_with(':'));
    let (mut bytes, mut depth, mut quote) = (text.bytes().enumerate(), 0isize, None);
    while let Some((at, byte)) = bytes.next() {
        match (quote, byte) {
            (None, b'"') if depth == 1 && is_marker(&text[at..]) => return true,
            (None, b'"' | b'\'') => quote = Some(byte),
            (None, b'{') => depth += 1,
            (None, b'}') => depth -= 1,
            (Some(_), b'\\') => _ = bytes.next(),
            (Some(open), _) if byte == open => quote = None,
            _ => {}
        }
    }
    false
}

pub(crate) fn write<'a, N: Node<'a>>(
    printer: &mut Printer<'_>,
    envelope: &Envelope,
    roots: impl Iterator<Item = (StrRef<'a>, N)>,
) -> Result<()> {
    let Envelope { format, compression, header_version, trailing } = envelope;
    printer.text(&format!(r#"{{"{MARKER}":{VERSION},"format":"{format}","compression":"{compression}","#));
    if let Some(version) = header_version {
        printer.text(&format!(r#""header_version":{version},"#));
    }
    if !trailing.is_empty() {
        printer.text(r#""trailing":"#);
        printer.array(trailing.iter().copied(), crate::kind::TagKind::Int, "")?;
        printer.text(",");
    }
    printer.text(r#""roots":["#);
    for (index, (name, tag)) in roots.enumerate() {
        printer.text(if index == 0 { r#"{"name":"# } else { r#",{"name":"# });
        printer.quoted_key(name)?;
        printer.text(r#","tag":"#);
        printer.print(tag)?;
        printer.text("}");
        printer.flush_if_full()?;
    }
    printer.text("]}\n");
    Ok(())
}

#[cfg(feature = "typed-json")]
pub(crate) use super::typed_read::read;

#[cfg(not(feature = "typed-json"))]
pub(crate) fn read(_: &str, _: crate::limits::Limits) -> Result<(Envelope, Roots)> {
    Err(crate::error::Error::new(
        crate::error::ErrorKind::UnsupportedFeature,
        "reading typed JSON needs the feature `typed-json`",
    ))
}
