//! From a view to an owned tree, with every capacity taken from the index.

use std::marker::PhantomData;
use std::sync::Arc;

use super::compound::Pair;
use super::stored::{Backing, Stored};
use super::{CompoundBuilder, Key, NbtCompound, NbtList, NbtTag, Spares};
use crate::error::Result;
use crate::index::Indexed;
use crate::kind::TagKind;
use crate::lent::Lent;
use crate::limits::Budget;
use crate::memory;
use crate::node::{AsNode, Node, Value};
use crate::text::{NbtString, StrRef};
use crate::view::{CompoundRef, ListRef, NbtRef};
use crate::wire::{Wire, with_wire};

macro_rules! with_converter {
    ($whole:expr, $source:expr, |$converter:ident| $work:expr) => {{
        let (whole, provenance, mut lent) = ($whole, $source, Lent::new());
        with_wire!(whole.encoding, W => {
            let mut $converter = Converter::<W> { whole, provenance, spares: lent.get(), wire: PhantomData };
            $work
        })
    }};
}

/// A container of fewer tags is built at once, which costs no more than putting that off.
const FEWEST_STORED: usize = 16;

/// Whoever looks into a container is likely to look into its children too.
const FEWEST_STORED_IN_READING: usize = 64;

/// Building a tag costs about as much as copying this many bytes. A container with more for each
/// of its tags is mostly arrays, which storing it would copy twice.
const BYTES_PER_TAG: usize = 512;

impl NbtRef<'_> {
    /// An owned copy. It fails on a string that does not decode, and on a tree that would take
    /// more memory than the limits allow. A repeated key keeps its first position and last value.
    ///
    /// A large list or compound keeps its bytes, and opens a level at a time as it is looked into.
    #[inline]
    pub fn to_tag(self) -> Result<NbtTag> {
        self.check_cost()?;
        self.convert()
    }

    /// As `to_tag`, for one of many trees that share a budget.
    pub(crate) fn to_tag_within(self, budget: &mut Budget) -> Result<NbtTag> {
        budget.spend(self.tree_cost()).map_err(|error| self.locate(error))?;
        self.convert()
    }

    #[inline(always)]
    fn check_cost(self) -> Result<()> {
        // No budget is so small that a small document's tree could pass it.
        if self.indexed.bytes.len() <= memory::SMALL { Ok(()) } else { self.check_cost_in_large() }
    }

    #[inline(never)]
    fn check_cost_in_large(self) -> Result<()> {
        if self.byte_range().len() <= memory::SMALL {
            return Ok(());
        }
        self.indexed.budget().spend(self.tree_cost()).map_err(|error| self.locate(error))
    }

    /// The memory that the tree takes beyond its bytes, once all of it is open.
    #[inline(never)]
    fn tree_cost(self) -> usize {
        let indexed = self.indexed;
        let below = if self.kind().is_number() { 0..0 } else { self.slot_index()..self.slot().next() };
        let cost = |index: usize| {
            let tag = NbtRef::of_slot(indexed, index, indexed.slots[index]);
            let len = tag.elements().len();
            match tag.kind() {
                TagKind::Compound => {
                    indexed.children(index).count().saturating_mul(CompoundBuilder::ENTRY_COST + Budget::BLOCK)
                }
                // A short vector's capacity is rounded up, and other elements have blocks of their own.
                TagKind::List if len > 64 && tag.element_kind().is_some_and(TagKind::is_number) => {
                    len.saturating_mul(size_of::<NbtTag>())
                }
                TagKind::List => len.saturating_mul(2 * size_of::<NbtTag>()),
                // A varint takes up to seven bytes more in a tree, and a string as many again.
                TagKind::IntArray | TagKind::LongArray if indexed.encoding.width(TagKind::Int).is_none() => {
                    len.saturating_mul(7)
                }
                TagKind::String if tag.as_string().is_some_and(|text| text.as_plain().is_none()) => {
                    tag.byte_range().len()
                }
                _ => 0,
            }
        };
        below.map(cost).fold(0, usize::saturating_add)
    }

    /// As `to_tag`, in the place where the tag will stay.
    #[inline(always)]
    pub(crate) fn build_in(self, place: &mut Option<NbtTag>) -> Result<()> {
        self.check_cost()?;
        self.convert_into(place)
    }

    fn convert(self) -> Result<NbtTag> {
        let mut tag = None;
        self.convert_into(&mut tag)?;
        Ok(tag.unwrap_or(NbtTag::Byte(0)))
    }

    #[inline]
    fn convert_into(self, place: &mut Option<NbtTag>) -> Result<()> {
        with_converter!(self.indexed, self.provenance(), |converter| converter.tag(self, place))
            .map_err(|error| self.locate(error))
    }

    #[inline]
    fn provenance(self) -> Provenance<'static> {
        let may_store =
            self.kind().nests() && (self.weight() >= FEWEST_STORED || self.byte_range().len() > BYTES_PER_TAG);
        may_store.then(|| self.canonical_depth()).flatten().map_or(Provenance::Unchecked, Provenance::Checked)
    }

    /// How many tags building a list or a compound would make, roughly.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn weight(self) -> usize {
        match self.slot().next() - self.slot_index() {
            1 => self.elements().len(),
            slots => slots,
        }
    }
}

impl CompoundRef<'_> {
    /// An owned copy, as [`NbtRef::to_tag`] makes it.
    #[inline]
    pub fn to_compound(self) -> Result<NbtCompound> {
        let mut compound = NbtCompound::new();
        self.build_in(&mut compound).map(|()| compound)
    }

    /// Fills an empty compound where it will stay.
    #[inline]
    pub(crate) fn build_in(self, compound: &mut NbtCompound) -> Result<()> {
        let tag = self.as_node();
        tag.check_cost()?;
        with_converter!(tag.indexed, tag.provenance(), |converter| converter.compound(tag, compound))
            .map_err(|error| tag.locate(error))
    }
}

/// Whether the children of a stored tag can leave it once it is open.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Reading,
    Changing,
}

impl Stored<NbtCompound> {
    #[inline(never)]
    pub(super) fn open(&self, purpose: Purpose) -> NbtCompound {
        let (mut compound, indexed) = (NbtCompound::new(), &self.backing.indexed());
        with_converter!(indexed, Provenance::Stored(&self.backing, purpose), |converter| converter
            .entries(self.index, &mut compound))
        .expect("the strings were checked");
        compound
    }
}

impl Stored<NbtList> {
    #[inline(never)]
    pub(super) fn open(&self, purpose: Purpose) -> NbtList {
        let (mut list, indexed) = (NbtList::new(), &self.backing.indexed());
        with_converter!(indexed, Provenance::Stored(&self.backing, purpose), |converter| converter
            .elements(self.index, &mut list))
        .expect("the strings were checked");
        list
    }
}

impl ListRef<'_> {
    /// An owned copy, as [`NbtRef::to_tag`] makes it.
    pub fn to_list(self) -> Result<NbtList> {
        self.as_node().to_tag()?.try_into()
    }
}

/// Where a new tag is stored. Each is built there directly: copying a tag right after its fields were
/// stored defeats the processor's store forwarding, which costs more than building it.
trait Target {
    fn put(&mut self, tag: NbtTag) -> Option<&mut NbtTag>;
}

/// One that is still `None`.
impl Target for Option<NbtTag> {
    #[inline]
    fn put(&mut self, tag: NbtTag) -> Option<&mut NbtTag> {
        std::mem::forget(self.replace(tag));
        self.as_mut()
    }
}

impl Target for Vec<NbtTag> {
    #[inline]
    fn put(&mut self, tag: NbtTag) -> Option<&mut NbtTag> {
        push_reserved(self, tag)
    }
}

/// An entry that has its key and a placeholder.
impl Target for Pair {
    #[inline]
    fn put(&mut self, tag: NbtTag) -> Option<&mut NbtTag> {
        std::mem::forget(std::mem::replace(&mut self.1, tag));
        Some(&mut self.1)
    }
}

/// Pushes into capacity that is known to be there. Without a way to grow, the value needs no copy
/// on the stack.
#[inline]
pub(super) fn push_reserved<T>(vec: &mut Vec<T>, value: T) -> Option<&mut T> {
    if vec.len() >= vec.capacity() {
        std::mem::forget(value);
        unreachable!("the room was reserved");
    }
    vec.push(value);
    vec.last_mut()
}

/// What is known of the bytes, which decides whether a container can stay in them.
#[derive(Clone, Copy)]
enum Provenance<'a> {
    Unchecked,
    /// They are canonical, and at most this deep.
    Checked(usize),
    Stored(&'a Arc<Backing>, Purpose),
}

struct Converter<'a, W> {
    whole: &'a Indexed<'a>,
    provenance: Provenance<'a>,
    spares: &'a mut Spares,
    wire: PhantomData<W>,
}

impl<'a, W: Wire> Converter<'a, W> {
    /// The index with its encoding as a constant, so that views do not ask for it at run time.
    #[inline]
    fn indexed(&self) -> Indexed<'a> {
        Indexed { encoding: W::ENCODING, ..*self.whole }
    }

    #[inline]
    fn tag(&mut self, tag: NbtRef<'_>, place: &mut impl Target) -> Result<()> {
        match tag.kind() {
            TagKind::List => match place.put(NbtTag::List(NbtList::of_kind(tag.element_kind().unwrap_or_default()))) {
                Some(NbtTag::List(target)) if tag.elements().len() > 0 => self.list(tag, target),
                _ => Ok(()),
            },
            TagKind::Compound => match place.put(NbtTag::Compound(NbtCompound::new())) {
                Some(NbtTag::Compound(target)) => self.compound(tag, target),
                _ => Ok(()),
            },
            _ => self.leaf(tag, place),
        }
    }

    #[inline]
    fn leaf(&mut self, tag: NbtRef<'_>, place: &mut impl Target) -> Result<()> {
        match tag.value() {
            Value::Byte(value) => _ = place.put(NbtTag::Byte(value)),
            Value::Short(value) => _ = place.put(NbtTag::Short(value)),
            Value::Int(value) => _ = place.put(NbtTag::Int(value)),
            Value::Long(value) => _ = place.put(NbtTag::Long(value)),
            Value::Float(value) => _ = place.put(NbtTag::Float(value)),
            Value::Double(value) => _ = place.put(NbtTag::Double(value)),
            Value::String(text) => return self.string(tag.slot_index(), text, place),
            _ => _ = place.put(self.rare(tag.slot_index())?),
        }
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn string(&mut self, index: usize, text: StrRef<'_>, place: &mut impl Target) -> Result<()> {
        match text.as_plain_str() {
            Some(plain) => _ = place.put(NbtTag::String(NbtString::Text(self.spares.string(plain)))),
            None => _ = place.put(self.rare(index)?),
        }
        Ok(())
    }

    /// An array, or a string that is not ASCII.
    #[inline(never)]
    fn rare(&mut self, index: usize) -> Result<NbtTag> {
        let tag = NbtRef::of_slot(self.whole, index, self.whole.slots[index]);
        Ok(match tag.value() {
            Value::ByteArray(array) => NbtTag::ByteArray(array.to_vec()),
            Value::IntArray(array) => NbtTag::IntArray(array.to_vec()),
            Value::LongArray(array) => NbtTag::LongArray(array.to_vec()),
            _ => NbtTag::String(tag.as_string().map(|text| text.to_nbt_string()).transpose()?.unwrap_or_default()),
        })
    }

    /// Where a container that is not to be built yet is kept.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn store(&self, tag: NbtRef<'_>) -> Option<(Arc<Backing>, usize)> {
        let depth = match self.provenance {
            Provenance::Unchecked => return None,
            _ if tag.weight() < FEWEST_STORED => return None,
            Provenance::Stored(_, Purpose::Reading) if tag.weight() < FEWEST_STORED_IN_READING => return None,
            Provenance::Stored(backing, purpose)
                if purpose == Purpose::Reading || backing.is_large_part(tag.slot_index()) =>
            {
                return Some((Arc::clone(backing), tag.slot_index()));
            }
            Provenance::Stored(backing, _) => backing.depth,
            Provenance::Checked(depth) => depth,
        };
        let (weight, tag) = (tag.weight(), NbtRef::of_slot(self.whole, tag.slot_index(), tag.slot()));
        (tag.byte_range().len() / BYTES_PER_TAG < weight).then(|| (Backing::copy_of(tag, depth), 0))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn list(&mut self, list: NbtRef<'_>, target: &mut NbtList) -> Result<()> {
        match self.store(list) {
            Some(place) => *target = NbtList::stored(Stored::new(place)),
            None => return self.elements(list.slot_index(), target),
        }
        Ok(())
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn compound(&mut self, compound: NbtRef<'_>, target: &mut NbtCompound) -> Result<()> {
        match self.store(compound) {
            Some(place) => *target = NbtCompound::stored(Stored::new(place)),
            None => return self.entries(compound.slot_index(), target),
        }
        Ok(())
    }

    fn elements(&mut self, index: usize, target: &mut NbtList) -> Result<()> {
        let indexed = &self.indexed();
        let elements = NbtRef::of_slot(indexed, index, indexed.slots[index]).elements();
        let tags = target.fill(self.spares.elements.take(elements.len()));
        for element in elements {
            let position = tags.len();
            self.tag(element, tags).map_err(|error| error.within_index(position))?;
        }
        Ok(())
    }

    fn entries(&mut self, index: usize, target: &mut NbtCompound) -> Result<()> {
        let indexed = &self.indexed();
        let children = indexed.children(index);
        let (len, mut may_repeat) = children.clone().count_and_compare_keys();
        let entries = target.fill(self.spares.entries.take(len));
        entries.resize_with(len, || (Key::EMPTY, NbtTag::Byte(0)));
        for (entry, (index, slot)) in entries.iter_mut().zip(children) {
            match Key::before(indexed.bytes, slot.start(), slot.key_len()) {
                Some(key) => std::mem::forget(std::mem::replace(&mut entry.0, key)),
                None => may_repeat |= self.rare_key(index, &mut entry.0)?,
            }
            let converted = if slot.id() == TagKind::String.id() {
                self.string(index, indexed.text(indexed.string_range(slot)), entry)
            } else {
                self.tag(NbtRef::of_slot(indexed, index, slot), entry)
            };
            converted.map_err(|error| error.within_key(self.whole.text(self.whole.slots[index].key())))?;
        }
        target.finish_filling(may_repeat && matches!(self.provenance, Provenance::Unchecked));
        Ok(())
    }

    /// Returns whether the key could have a second spelling, of another length.
    #[inline(never)]
    fn rare_key(&self, index: usize, key: &mut Key) -> Result<bool> {
        let text = self.whole.text(self.whole.slots[index].key());
        *key = Key::new(&text.decode_key()?);
        Ok(text.as_plain().is_none())
    }
}
