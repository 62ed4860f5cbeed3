//! Whole files: their options, their framing, detection, and the documents that hold them.

mod binary;
mod detect;
mod document;
mod foreign;
mod layout;
mod named;
mod options;
mod owned;
mod payload;
mod reader;
mod text;
mod unicode;

pub(crate) use binary::{not_a_compound, trailing_bytes};
pub(crate) use detect::starts_like_nbt;
pub use document::DocumentRef;
pub(crate) use document::Frame;
pub use layout::{Format, Layout};
pub use named::{
    NamedTag, NbtReadResult, read_bytes, read_bytes_all, read_bytes_at, read_file, read_from, write_bytes, write_file,
    write_to,
};
pub use options::{NbtReadOptions, NbtWriteOptions};
pub use owned::Document;
pub(crate) use payload::Payload;
pub use reader::Reader;
pub(crate) use reader::{Expect, read_limited, with_reader};
