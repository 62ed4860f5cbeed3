//! Text files. They are parsed and then held as binary, so that everything else works on views.

use std::borrow::Cow;

use encoding_rs::{Encoding as TextEncoding, UTF_8, UTF_16BE};

use super::{Format, Frame, Layout};
use crate::error::{Error, ErrorKind, Result};
use crate::json::typed::{self, Roots};
use crate::kind::TagKind;
use crate::limits::Limits;
use crate::node::AsNode;
use crate::print::BARE;
use crate::snbt::Parser;
use crate::tag::NbtTag;
use crate::wire::Encoding;
use crate::write::Encoder;

/// How a text file was saved, so that an edit saves it the same way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct TextForm {
    byte_order_mark: Option<&'static TextEncoding>,
    crlf: bool,
}

impl TextForm {
    pub fn encode(self, utf8: Vec<u8>) -> Vec<u8> {
        let mut text = String::from_utf8_lossy(&utf8);
        if self.crlf {
            text = text.replace('\n', "\r\n").into();
        }
        let Some(encoding) = self.byte_order_mark else { return text.into_owned().into_bytes() };
        let marked = format!("\u{FEFF}{text}");
        if encoding == UTF_8 {
            return marked.into_bytes();
        }
        marked.encode_utf16().flat_map(if encoding == UTF_16BE { u16::to_be_bytes } else { u16::to_le_bytes }).collect()
    }
}

fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let (encoding, mark_len) = TextEncoding::for_bom(bytes).unwrap_or((UTF_8, 0));
    let bytes = &bytes[mark_len..];
    encoding.decode_without_bom_handling_and_without_replacement(bytes).ok_or_else(|| {
        // The decoder stops at the bad bytes, and wants room for one more character.
        let mut before = String::with_capacity(bytes.len() / 2 * 3 + 8);
        let _ =
            encoding.new_decoder_without_bom_handling().decode_to_string_without_replacement(bytes, &mut before, true);
        Error::malformed(format_args!("the text is not valid {}; save it as UTF-8", encoding.name()))
            .after_text(&before)
    })
}

/// What is known of a text's format before it is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TextHint {
    Is(Format),
    /// The extension of the file's name suggests this one.
    Named(Format),
    None,
}

/// Parses a text file into `out`, in the wide encoding.
pub(super) fn to_binary(
    bytes: &[u8],
    hint: TextHint,
    lenient: bool,
    limits: Limits,
    out: &mut Vec<u8>,
) -> Result<Frame> {
    let text = decode(bytes)?;
    let format = match hint {
        TextHint::Is(format) => format,
        _ if typed::has_marker(&text) => Format::TypedJson,
        TextHint::Named(format) => format,
        TextHint::None if is_prose(&text, limits) => {
            return Err(Error::malformed("this is neither NBT nor SNBT").at_line_column(1, 1));
        }
        TextHint::None => Format::Snbt,
    };
    let form = TextForm {
        byte_order_mark: TextEncoding::for_bom(bytes).map(|(encoding, _)| encoding),
        crlf: text.contains("\r\n"),
    };
    let mut frame = Frame::new(Layout { pretty: text.trim().contains('\n'), text: form, ..Layout::new(format) });
    let (roots, trailing) = match format {
        Format::Snbt => (snbt_roots(&text, lenient, limits, &mut frame.has_comments)?, Vec::new()),
        Format::TypedJson => {
            let (envelope, roots) = typed::read(&text, limits)?;
            frame.layout.recorded = Some((envelope.format, envelope.compression));
            frame.layout.header_version = envelope.header_version;
            (roots, envelope.trailing)
        }
        _ => {
            let why =
                "plain JSON has no tag types, so it cannot be read; write JSON with --to typed-json to read it back";
            return Err(Error::new(ErrorKind::UnsupportedFeature, why));
        }
    };
    frame.may_be_json = hint == TextHint::None && format == Format::Snbt && quotes_a_plain_key(&text);
    out.clear();
    for (name, tag) in roots {
        Encoder { encoding: Encoding::Wide, limits }.tag(out, Some(name.as_str().into()), tag.as_node(), 0)?;
    }
    frame.end = out.len();
    out.extend(trailing);
    Limits::WIDEST.check_size(out.len())?;
    Ok(frame)
}

/// Whether the first key is in quotes that only JSON needs.
fn quotes_a_plain_key(text: &str) -> bool {
    let key = text.trim_start().strip_prefix('{').and_then(|rest| rest.trim_start().strip_prefix('"')?.split_once('"'));
    key.is_some_and(|(key, _)| !key.is_empty() && key.bytes().all(|byte| BARE[usize::from(byte)]))
}

/// A bare word is a valid SNBT string, but a file that starts with one is not meant as SNBT.
fn is_prose(text: &str, limits: Limits) -> bool {
    text.trim_start().starts_with(char::is_alphabetic)
        && match Parser::new(text, true, limits).only_value::<NbtTag>() {
            Ok(tag) => tag.kind() == TagKind::String,
            Err(error) => error.kind() != ErrorKind::LimitExceeded,
        }
}

/// One value, or several compounds on lines of their own, as a file of several roots prints.
/// A file of comments alone has none.
fn snbt_roots(text: &str, lenient: bool, limits: Limits, has_comments: &mut bool) -> Result<Roots> {
    let mut parser = Parser::new(text, lenient, limits);
    let mut roots = Roots::new();
    parser.skip_space();
    while parser.peek().is_some() || !parser.saw_comment {
        let root: NbtTag = parser.value(0)?;
        let may_go_on = parser.skip_space() && root.kind() == TagKind::Compound;
        parser.spend(2 * size_of::<(String, NbtTag)>())?;
        roots.push((String::new(), root));
        match parser.peek() {
            None => break,
            Some(b'{') if may_go_on => {}
            Some(_) => return Err(parser.expected("the end of the text")),
        }
    }
    *has_comments = parser.saw_comment;
    Ok(roots)
}
