//! Strings: the owned form, the lazy borrowed form, and their spellings in bytes and in quotes.

mod charset;
mod owned;
mod plain;
mod quote;
mod str_ref;

pub(crate) use charset::{Charset, Decoded, longest_run_with_one_spelling};
pub use owned::NbtString;
pub(crate) use plain::{append_short, append_within, ascii_str, copy_if_plain, is_plain, is_plain_within, same_bytes};
pub use quote::Printable;
pub(crate) use quote::{Escapes, quote, quote_text};
pub(crate) use str_ref::PADDED;
pub use str_ref::StrRef;
