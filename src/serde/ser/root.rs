//! Writes a whole value, and then settles what could not be settled on the way.

use bumpalo::Bump;
use serde::Serialize;

use super::{Output, Role, Sink, TagSite, Written};
use crate::error::Result;
use crate::index::Tape;
use crate::kind::TagKind;
use crate::lent::Lent;
use crate::limits::{DEPTH_CAP, Limits};
use crate::node::AsNode;
use crate::tag::NbtTag;
use crate::text::StrRef;
use crate::view::NbtRef;
use crate::wire::{Encoding, Fixed, Wire};
use crate::write::{Encoder, Writer, collect};

/// Converts `value` to a tag. Nesting deeper than 512 is `LimitExceeded`, and a `None` that is not
/// the value of a key is `InvalidArgument`.
pub fn to_tag<T: Serialize + ?Sized>(value: &T) -> Result<NbtTag> {
    type Wide = Fixed<{ Encoding::Wide as u8 }>;
    let write = |out: &mut _| write_root(Writer::<Wide>::new(out, 0, Limits::default()), 0, None, value);
    let bytes = collect(None, |out| write(out).map(|(_, end)| end))?;
    with_index(&bytes, Encoding::Wide, |root| root.to_tag())
}

/// Writes `value` at `at` as a root of any type, and returns that type and the offset after it.
#[inline]
pub(in crate::serde) fn write_root<W: Wire, T: Serialize + ?Sized>(
    writer: Writer<'_, W>,
    at: usize,
    name: Option<StrRef<'_>>,
    value: &T,
) -> Result<(TagKind, usize)> {
    let root = write_optional_root(writer, at, name, value)?.present()?;
    Ok((root.kind(), root.end()))
}

/// As `write_root`, but `None` is a lone End. Returns only the offset.
#[inline]
pub(crate) fn write_root_or_end<W: Wire, T: Serialize + ?Sized>(
    writer: Writer<'_, W>,
    at: usize,
    name: Option<StrRef<'_>>,
    value: &T,
) -> Result<usize> {
    write_optional_root(writer, at, name, value).map(|root| if root.is_nothing() { at + 1 } else { root.end() })
}

#[inline]
fn write_optional_root<W: Wire, T: Serialize + ?Sized>(
    mut writer: Writer<'_, W>,
    at: usize,
    name: Option<StrRef<'_>>,
    value: &T,
) -> Result<Written> {
    let start = writer.root_head(at, TagKind::End, name)?;
    let mut lent = Lent::<Vec<u64>>::new();
    let keys = lent.get();
    keys.clear();
    let mut output = Output { writer, keys, may_repeat_a_key: false, has_mixed_list: false, is_deep: false };
    let place = TagSite { depth: 0, wrappers: 0, role: Role::Value, is_key: false };
    let mut root = value.serialize(Sink { output: &mut output, at: start, place })?;
    if output.may_repeat_a_key || output.has_mixed_list && output.is_deep {
        root = rewrite(&mut output.writer, start, root)?;
    }
    output.writer.set_kind(at, root.kind());
    Ok(root)
}

/// Writes the payload at `start` again by way of a tree, which has each key once, and whose depth
/// counts the wrappers of mixed lists. Once for the root, that takes linear time.
#[cold]
fn rewrite<W: Wire>(writer: &mut Writer<'_, W>, start: usize, root: Written) -> Result<Written> {
    let bytes = [&[root.kind().id()], writer.written(start..root.end())].concat();
    let encoder = Encoder { encoding: W::ENCODING, limits: writer.limits };
    let tree = with_index(&bytes, W::ENCODING, |root| {
        // Refuses what is too deep for a tree to be built.
        encoder.payload(&mut Vec::new(), root, 0)?;
        root.to_tag()
    })?;
    Ok(Written::new(writer.tag(start, tree.as_node(), 0)?, root.kind()))
}

/// Indexes a root without a name that the serializer wrote.
pub(super) fn with_index<T>(bytes: &[u8], encoding: Encoding, read: impl FnOnce(NbtRef<'_>) -> Result<T>) -> Result<T> {
    // Each level may have gained a wrapper.
    let limits = Limits { depth: 2 * DEPTH_CAP, ..Limits::WIDEST };
    limits.check_size(bytes.len())?;
    let arena = Bump::new();
    let mut tape = Tape::new(&arena, encoding, limits, false);
    tape.push_root(bytes, 0, false)?;
    let indexed = tape.finish(bytes);
    read(NbtRef::of_slot(indexed, 0, indexed.slots[0]))
}
