//! Applies a patch to a view: the new bytes are the old ones around each change.
//!
//! NBT stores no sizes, so only tag types and the lengths of lists and arrays need fixing.

use super::{Patch, Within};
use crate::error::Result;
use crate::index::Indexed;
use crate::kind::TagKind;
use crate::node::{AsNode, Node};
use crate::view::NbtRef;
use crate::write::Encoder;

/// The bytes with each root's patch applied. The first root starts at `start`.
pub(crate) fn splice<'p>(
    indexed: &Indexed<'_>,
    mut start: usize,
    patches: impl Iterator<Item = Option<&'p Patch>>,
) -> Result<Vec<u8>> {
    let encoder = Encoder { encoding: indexed.encoding, limits: indexed.limits };
    let old = indexed.bytes;
    let mut splicer = Splicer { old, done: 0, out: Vec::with_capacity(old.len() + 256), encoder };
    for ((index, slot), patch) in indexed.roots().zip(patches) {
        if let Some(patch) = patch {
            splicer.named(start, NbtRef::of_slot(indexed, index, slot), patch, 0)?;
        }
        start = slot.end();
    }
    splicer.replace(old.len(), old.len());
    indexed.limits.check_size(splicer.out.len())?;
    Ok(splicer.out)
}

struct Splicer<'a> {
    old: &'a [u8],
    /// The old bytes before this offset are dealt with.
    done: usize,
    out: Vec<u8>,
    encoder: Encoder,
}

impl Splicer<'_> {
    /// Keeps the old bytes up to `start` and drops those up to `end`. What is written next goes there.
    #[inline]
    fn replace(&mut self, start: usize, end: usize) {
        self.out.extend_from_slice(&self.old[self.done..start]);
        self.done = end;
    }

    /// Patches a root or an entry, whose type byte is at `start`. Calls must come in order.
    fn named(&mut self, start: usize, tag: NbtRef<'_>, patch: &Patch, depth: usize) -> Result<()> {
        match patch {
            Patch::Remove => self.replace(start, tag.byte_range().end),
            Patch::Replace(new) if new.kind() != tag.kind() => {
                self.replace(start, start + 1);
                self.out.push(new.kind().id());
            }
            _ => {}
        }
        if matches!(patch, Patch::Remove) { Ok(()) } else { self.payload(tag, patch, depth) }
    }

    fn payload(&mut self, tag: NbtRef<'_>, patch: &Patch, depth: usize) -> Result<()> {
        match patch {
            Patch::Within(within) if tag.kind() == TagKind::Compound => self.compound(tag, within, depth + 1),
            Patch::Within(within) => self.sequence(tag, within, depth + 1),
            Patch::Replace(_) | Patch::Remove => {
                let old = tag.byte_range();
                self.replace(old.start, old.end);
                if let Patch::Replace(new) = patch {
                    self.encoder.payload(&mut self.out, new.as_node(), depth)
                } else {
                    Ok(())
                }
            }
        }
    }

    fn compound(&mut self, compound: NbtRef<'_>, within: &Within, depth: usize) -> Result<()> {
        let (indexed, range) = (compound.indexed, compound.byte_range());
        let mut patches = within.children.iter().peekable();
        let mut start = range.start;
        for (position, (index, slot)) in indexed.children(compound.slot_index()).enumerate() {
            if let Some((_, patch)) = patches.next_if(|(patched, _)| *patched == position) {
                self.named(start, NbtRef::of_slot(indexed, index, slot), patch, depth)
                    .map_err(|error| error.within_key(indexed.text(slot.key())))?;
            } else if patches.peek().is_none() {
                break;
            }
            start = slot.end();
        }
        for (key, value) in &within.added {
            self.replace(range.end - 1, range.end - 1);
            let written = self.encoder.tag(&mut self.out, Some(key.as_text()), value.as_node(), depth);
            written.map_err(|error| error.within_key(key.as_text()))?;
        }
        Ok(())
    }

    fn sequence(&mut self, sequence: NbtRef<'_>, within: &Within, depth: usize) -> Result<()> {
        let range = sequence.byte_range();
        let (kind, len, first) = sequence.indexed.sequence(sequence.slot());
        let removed = within.children.iter().filter(|(_, patch)| matches!(patch, Patch::Remove)).count();
        let new_len = len - removed + usize::from(within.inserted.is_some());
        if new_len != len || within.retyped.is_some() {
            self.replace(range.start, first);
            if sequence.kind() == TagKind::List {
                self.out.push(within.retyped.unwrap_or(kind).id());
            }
            self.encoder.length(&mut self.out, new_len)?;
        }
        let cut = within.inserted.as_ref().map_or(len, |(position, _)| *position);
        let (before, after) =
            within.children.split_at(within.children.partition_point(|(position, _)| *position < cut));
        self.elements(sequence, before, depth)?;
        if let Some((position, new)) = &within.inserted {
            let at = sequence.elements().nth(*position).map_or(range.end, |next| next.byte_range().start);
            self.replace(at, at);
            self.encoder
                .payload(&mut self.out, (&**new).as_node(), depth)
                .map_err(|error| error.within_index(*position))?;
        }
        self.elements(sequence, after, depth)
    }

    fn elements(&mut self, sequence: NbtRef<'_>, patches: &[(usize, Patch)], depth: usize) -> Result<()> {
        let (mut elements, mut passed) = (sequence.elements(), 0);
        for (position, patch) in patches {
            if let Some(element) = elements.nth(position - passed) {
                self.payload(element, patch, depth).map_err(|error| error.within_index(*position))?;
            }
            passed = position + 1;
        }
        Ok(())
    }
}
