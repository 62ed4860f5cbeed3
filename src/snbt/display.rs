//! `Display`, `Debug` and `FromStr` through SNBT.

use std::fmt;
use std::str::FromStr;

use super::{PrintOptions, Style};
use crate::error::{Error, Result};
use crate::limits::DEPTH_CAP;
use crate::node::AsNode;
use crate::tag::{NbtCompound, NbtList, NbtTag, TagRef};
use crate::view::{CompoundRef, ListRef, NbtRef};

/// Formatting must not fail, so what cannot be printed is folded or described.
fn format<'a>(tag: impl AsNode<'a>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let style = if f.alternate() { Style::Pretty } else { Style::Compact };
    match super::write_with(tag, PrintOptions { style, fold_depth: Some(DEPTH_CAP), array_limit: None }) {
        Ok(text) => f.pad(&text),
        Err(error) => write!(f, "<{error}>"),
    }
}

macro_rules! as_snbt {
    ($($format:ident for $($tag:ty),+ => |$this:ident| $node:expr;)*) => {$($(
        impl fmt::$format for $tag {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let $this = self;
                format($node, f)
            }
        }
    )+)*};
}

as_snbt! {
    Display for NbtTag, NbtList, NbtCompound => |owned| owned;
    Display for NbtRef<'_>, ListRef<'_>, CompoundRef<'_>, TagRef<'_> => |borrowed| *borrowed;
    Debug for NbtRef<'_>, ListRef<'_>, CompoundRef<'_>, TagRef<'_> => |borrowed| *borrowed;
}

impl FromStr for NbtTag {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        super::parse(text)
    }
}

macro_rules! container_from_str {
    ($($container:ident),*) => {$(
        impl FromStr for $container {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                super::parse(text)?.try_into()
            }
        }
    )*};
}

container_from_str!(NbtCompound, NbtList);
