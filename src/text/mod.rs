//! Strings: the owned form, the lazy borrowed form, and their spellings in bytes and in quotes.

mod ascii;
mod charset;
mod glob;
mod owned;
mod plain;
mod quote;
mod str_ref;

pub(crate) use ascii::{ascii_str, plain_str};
pub(crate) use charset::{Charset, Decoded, longest_run_with_one_spelling};
pub(crate) use glob::glob_matches;
pub use owned::NbtString;
pub(crate) use plain::{append_short, append_within, copy_if_plain, is_plain, same_bytes, short_plain};
pub(crate) use quote::quote_text;
pub(crate) use str_ref::PADDED;
pub use str_ref::StrRef;
