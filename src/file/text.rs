//! Text files. They are parsed and then held as binary, so that everything else works on views.

use std::borrow::Cow;
use std::fmt::Display;
use std::path::Path;

use super::foreign::{first_bare_key_is, has_json_name};
use super::unicode::{Mark, decode};
use super::{Format, Frame, Layout};
use crate::diff::{KeyOrder, diff};
use crate::error::{Error, ErrorKind, Result};
use crate::json::typed::{self, Roots};
use crate::kind::TagKind;
use crate::limits::Limits;
use crate::node::AsNode;
use crate::snbt::Parser;
use crate::tag::NbtTag;
use crate::view::Entries;
use crate::wire::Encoding;
use crate::write::Encoder;

/// How a text file was saved, so that an edit saves it the same way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct TextForm {
    byte_order_mark: Option<Mark>,
    crlf: bool,
}

impl TextForm {
    /// The bytes of printed text, whose lines end in `\n`.
    pub fn encode_printed(self, utf8: Vec<u8>) -> Vec<u8> {
        self.encode(if self.crlf { String::from_utf8_lossy(&utf8).replace('\n', "\r\n").into() } else { utf8 })
    }

    pub fn encode(self, utf8: Vec<u8>) -> Vec<u8> {
        match self.byte_order_mark {
            Some(mark) => mark.encode(&String::from_utf8_lossy(&utf8)),
            None => utf8,
        }
    }
}

/// What is known of a text's format before it is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TextHint {
    Is(Format),
    /// The extension of the file's name suggests this one.
    Named(Format),
    /// The name is that of some kind of JSON, which may well parse as SNBT.
    JsonRelative,
    None,
}

impl TextHint {
    pub fn of_name(path: &Path) -> Self {
        match path.extension().and_then(|extension| extension.to_str()?.parse().ok()) {
            Some(format @ (Format::Snbt | Format::Json)) => Self::Named(format),
            _ if has_json_name(path) => Self::JsonRelative,
            _ => Self::None,
        }
    }
}

/// Parses a text file into `out`, in the wide encoding. After the roots come the trailing bytes of
/// typed JSON, or the text of SNBT, which an edit needs.
pub(super) fn to_binary(
    bytes: &[u8],
    hint: TextHint,
    lenient: bool,
    limits: Limits,
    out: &mut Vec<u8>,
) -> Result<Frame> {
    crate::memory::will_hold(bytes.len().saturating_mul(8));
    let text = decode(bytes)?;
    let format = match hint {
        TextHint::Is(format) => format,
        _ if typed::has_marker(&text) => Format::TypedJson,
        TextHint::Named(format) => format,
        _ if is_prose(&text, limits) => {
            return Err(Error::malformed("this is neither NBT nor SNBT").at_line_column(1, 1));
        }
        _ => Format::Snbt,
    };
    let form = TextForm { byte_order_mark: Mark::of(bytes), crlf: text.contains("\r\n") };
    let mut frame = Frame::new(Layout { pretty: text.trim().contains('\n'), text: form, ..Layout::new(format) });
    let (roots, rest) = match format {
        Format::Snbt => (snbt_roots(&text, hint, lenient, limits, &mut frame)?, Cow::from(text.as_bytes())),
        Format::TypedJson => {
            let (envelope, roots) = typed::read(&text, limits)?;
            frame.layout.recorded = Some((envelope.format, envelope.compression));
            frame.layout.header_version = envelope.header_version;
            (roots, envelope.trailing.into())
        }
        _ => {
            let why = "plain JSON has no tag types, so it cannot be read; the format typed-json can";
            return Err(Error::new(ErrorKind::UnsupportedFeature, why));
        }
    };
    out.clear();
    for (name, tag) in roots {
        Encoder { encoding: Encoding::Wide, limits }.tag(out, Some(name.as_str().into()), tag.as_node(), 0)?;
    }
    frame.end = out.len();
    out.extend_from_slice(&rest);
    Limits::WIDEST.check_size(out.len())?;
    Ok(frame)
}

/// A bare word is a valid SNBT string, but a file that starts with one is not meant as SNBT.
fn is_prose(text: &str, limits: Limits) -> bool {
    text.trim_start().starts_with(char::is_alphabetic)
        && match Parser::new(text, true, limits).only_value::<NbtTag>() {
            Ok(tag) => tag.kind() == TagKind::String,
            Err(error) => error.kind() != ErrorKind::LimitExceeded,
        }
}

/// The roots of SNBT, with what `frame` has to know of the text.
fn snbt_roots(text: &str, hint: TextHint, lenient: bool, limits: Limits, frame: &mut Frame) -> Result<Roots> {
    let mut parser = Parser::new(text, lenient, limits);
    let roots: Vec<NbtTag> = parser.roots()?;
    // The game quotes some keys without need, so the first that could be bare decides.
    let starts_as_json = |key| roots.iter().find_map(|root| first_bare_key_is(root.as_node(), key)) == Some(true);
    frame.has_comments = parser.saw_comment;
    frame.may_be_json = hint == TextHint::JsonRelative
        || hint == TextHint::None && parser.needlessly_quoted.is_some_and(starts_as_json);
    Ok(roots.into_iter().map(|root| (String::new(), root)).collect())
}

/// Refuses edited SNBT that does not read as the `expected` roots.
pub(super) fn check_reads_as(text: &str, lenient: bool, limits: Limits, expected: Entries<'_>) -> Result<()> {
    let refusal = |why: &dyn Display| {
        let why = format_args!("this edit cannot be made in the text, which would not read back as meant: {why}");
        Error::new(ErrorKind::UnsupportedFeature, why)
    };
    let roots: Vec<NbtTag> = Parser::new(text, lenient, limits)
        .roots()
        .map_err(|error| if error.kind() == ErrorKind::LimitExceeded { error } else { refusal(&error) })?;
    if roots.len() != expected.clone().count() {
        return Err(refusal(&"the number of roots differs"));
    }
    roots.iter().zip(expected).try_for_each(|(root, (_, expected))| {
        diff(root, expected, KeyOrder::Compared, |path, _| Err(refusal(&format_args!("{path} differs"))))
    })
}
