//! The owned compound: a vector of entries, with a hash index once it is large.

use std::hash::{BuildHasher, Hash, Hasher};
use std::mem::{self, ManuallyDrop};
use std::{fmt, slice, vec};

use hashbrown::{DefaultHashBuilder, HashTable};

use super::from_view::{Purpose, push_reserved};
use super::key::ShortKey;
use super::stored::{Stored, Written};
use super::{Key, NbtList, NbtTag, Spares};
use crate::error::Error;
use crate::lent::{Lent, discard};
use crate::node::typed_getters;
use crate::text::NbtString;

pub(super) type Pair = (Key, NbtTag);

/// Up to this many keys, comparing them in order beats hashing.
const MOST_UNINDEXED: usize = 128;

/// Named tags in insertion order. Setting a key that is present keeps its position.
///
/// A large one that was read keeps its bytes: it opens when it is first looked into, and is written
/// by copying until it is borrowed mutably. That changes no result.
///
/// ```
/// let mut item = nbtkit::NbtCompound::from([("id", "minecraft:stone")]);
/// item.set_int("count", 3);
/// assert_eq!(item.get_int("count")?, 3);
/// assert_eq!(item.opt_int("damage")?, None);
/// assert!(item.get_int("id").is_err());
/// # Ok::<(), nbtkit::Error>(())
/// ```
#[derive(Clone)]
pub struct NbtCompound(ManuallyDrop<Repr>);

#[derive(Clone)]
enum Repr {
    Small(Vec<Pair>),
    Large(Box<Large>),
    Stored(Box<Stored<NbtCompound>>),
}

#[derive(Clone, Default)]
struct Large {
    entries: Vec<Pair>,
    positions: HashTable<usize>,
    hasher: DefaultHashBuilder,
}

impl Large {
    fn position(&self, key: &[u8]) -> Option<usize> {
        self.positions.find(self.hasher.hash_one(key), |&at| self.entries[at].0.as_bytes() == key).copied()
    }

    fn index(&mut self, from: usize) {
        let Self { entries, positions, hasher } = self;
        let hash = |&at: &usize| hasher.hash_one(entries[at].0.as_bytes());
        positions.reserve(entries.capacity() - positions.len(), hash);
        (from..entries.len()).for_each(|at| _ = positions.insert_unique(hash(&at), at, hash));
    }
}

macro_rules! typed_setters {
    ($($name:ident $kind:ident $value:ty;)*) => {$(
        #[doc = concat!("Sets `key` to a tag of type ", stringify!($kind), ".")]
        #[inline]
        pub fn $name(&mut self, key: impl AsRef<str>, value: $value) {
            self.set(key, NbtTag::$kind(value.into()));
        }
    )*};
}

impl NbtCompound {
    /// An empty compound, which allocates nothing.
    pub const fn new() -> Self {
        Self::of(Repr::Small(Vec::new()))
    }

    const fn of(repr: Repr) -> Self {
        Self(ManuallyDrop::new(repr))
    }

    pub(super) fn stored(stored: Box<Stored<Self>>) -> Self {
        Self::of(Repr::Stored(stored))
    }

    #[inline]
    pub(super) fn as_written(&self) -> Option<Written<'_>> {
        if let Repr::Stored(stored) = &*self.0 { Some(stored.as_written()) } else { None }
    }

    #[inline(never)]
    fn opened(stored: &Stored<Self>) -> &Self {
        stored.opened.get_or_init(|| stored.open(Purpose::Reading))
    }

    #[inline]
    fn open_for_changing(&mut self) {
        if let Repr::Stored(stored) = &*self.0 {
            *self = stored.open(Purpose::Changing);
        }
    }

    #[inline]
    fn from_distinct(entries: Vec<Pair>) -> Self {
        if entries.len() <= MOST_UNINDEXED {
            return Self::of(Repr::Small(entries));
        }
        let mut large = Box::new(Large { entries, ..Large::default() });
        large.index(0);
        Self::of(Repr::Large(large))
    }

    #[inline]
    pub(super) fn entries(&self) -> &[Pair] {
        match &*self.0 {
            Repr::Small(entries) => entries,
            _ => self.other_entries(),
        }
    }

    #[inline(never)]
    fn other_entries(&self) -> &[Pair] {
        match &*self.0 {
            Repr::Small(entries) => entries,
            Repr::Large(large) => &large.entries,
            Repr::Stored(stored) => Self::opened(stored).entries(),
        }
    }

    #[inline]
    fn entries_mut(&mut self) -> &mut Vec<Pair> {
        self.open_for_changing();
        match &mut *self.0 {
            Repr::Small(entries) => entries,
            Repr::Large(large) => &mut large.entries,
            Repr::Stored(_) => unreachable!("it was just opened"),
        }
    }

    /// Gives a new compound an empty vector to fill. The caller must then call `finish_filling`.
    #[inline]
    pub(super) fn fill(&mut self, empty: Vec<Pair>) -> &mut Vec<Pair> {
        mem::forget(mem::replace(&mut *self.0, Repr::Small(empty)));
        let Repr::Small(entries) = &mut *self.0 else { unreachable!() };
        entries
    }

    /// Drops repeated keys, and indexes a large compound.
    #[inline(always)]
    pub(super) fn finish_filling(&mut self, may_repeat: bool) {
        if may_repeat || self.len() > MOST_UNINDEXED {
            self.resolve_repeats(may_repeat);
        }
    }

    #[inline(never)]
    fn resolve_repeats(&mut self, may_repeat: bool) {
        let (entries, mut repeats) = (self.entries(), Repeats::default());
        if may_repeat {
            entries.iter().enumerate().for_each(|(at, (key, _))| repeats.note(key, &entries[..at]));
        }
        repeats.resolve(self);
    }

    fn into_entries(mut self) -> Vec<Pair> {
        mem::take(self.entries_mut())
    }

    /// Leaves the compound empty, and the buffers that have been built so far with `spares`.
    #[inline(always)]
    pub(super) fn give_to(&mut self, spares: &mut Spares) {
        match &mut *self.0 {
            Repr::Small(entries) => spares.keep_entries(entries),
            _ => self.give_other_to(spares),
        }
    }

    #[inline(never)]
    fn give_other_to(&mut self, spares: &mut Spares) {
        match mem::replace(&mut *self.0, Repr::Small(Vec::new())) {
            Repr::Small(mut entries) => spares.keep_entries(&mut entries),
            Repr::Large(mut large) => spares.keep_entries(&mut large.entries),
            Repr::Stored(mut stored) => stored.opened.get_mut().into_iter().for_each(|open| open.give_to(spares)),
        }
    }

    #[inline]
    pub(super) fn position(&self, key: &str) -> Option<usize> {
        match (&*self.0, ShortKey::new(key.as_bytes())) {
            (Repr::Small(entries), Some(key)) => entries.iter().position(|(stored, _)| stored.is_short(&key)),
            _ => self.other_position(key),
        }
    }

    #[inline(never)]
    fn other_position(&self, key: &str) -> Option<usize> {
        match &*self.0 {
            Repr::Small(entries) => entries.iter().position(|(stored, _)| stored.as_bytes() == key.as_bytes()),
            Repr::Large(large) => large.position(key.as_bytes()),
            Repr::Stored(stored) => Self::opened(stored).position(key),
        }
    }

    pub(super) fn position_for_changing(&mut self, key: &str) -> Option<usize> {
        self.open_for_changing();
        self.position(key)
    }

    /// The number of entries.
    #[inline]
    pub fn len(&self) -> usize {
        self.entries().len()
    }

    /// Whether there are no entries.
    pub fn is_empty(&self) -> bool {
        self.entries().is_empty()
    }

    /// Whether `key` is present.
    pub fn contains_key(&self, key: &str) -> bool {
        self.position(key).is_some()
    }

    /// The value of `key`.
    #[inline]
    pub fn get(&self, key: &str) -> Option<&NbtTag> {
        self.position(key).map(|at| &self.entries()[at].1)
    }

    /// The value of `key`, for changing.
    pub fn get_mut(&mut self, key: &str) -> Option<&mut NbtTag> {
        self.position_for_changing(key).map(|at| self.value_at_mut(at))
    }

    pub(crate) fn value_at_mut(&mut self, position: usize) -> &mut NbtTag {
        &mut self.entries_mut()[position].1
    }

    /// Sets `key`, and returns the value that it had.
    #[inline]
    pub fn set(&mut self, key: impl AsRef<str>, value: impl Into<NbtTag>) -> Option<NbtTag> {
        let key = key.as_ref();
        if let (Repr::Small(entries), Some(key)) = (&mut *self.0, ShortKey::new(key.as_bytes()))
            && entries.len() < MOST_UNINDEXED
            && !entries.iter().any(|(stored, _)| stored.is_short(&key))
        {
            if entries.len() == entries.capacity() {
                Spares::grow(entries, |spares| &mut spares.entries);
            }
            push_reserved(entries, (Key::Short(key), value.into()));
            return None;
        }
        self.set_any(key, value.into())
    }

    #[inline(never)]
    fn set_any(&mut self, key: &str, value: NbtTag) -> Option<NbtTag> {
        if let Some(at) = self.position_for_changing(key) {
            return Some(mem::replace(self.value_at_mut(at), value));
        }
        self.entries_mut().push((Key::new(key), value));
        match &mut *self.0 {
            Repr::Large(large) => large.index(large.entries.len() - 1),
            _ => *self = Self::from_distinct(mem::take(self.entries_mut())),
        }
        None
    }

    /// Removes `key` and returns its value. Later entries move up, so to remove many keys use
    /// [`retain`](Self::retain).
    pub fn remove(&mut self, key: &str) -> Option<NbtTag> {
        self.position_for_changing(key).map(|position| self.remove_at(position))
    }

    /// `removed` must come from `position_for_changing`.
    pub(super) fn remove_at(&mut self, removed: usize) -> NbtTag {
        if let Repr::Large(large) = &mut *self.0 {
            large.positions.retain(|at| {
                let stays = *at != removed;
                *at -= usize::from(*at > removed);
                stays
            });
        }
        self.entries_mut().remove(removed).1
    }

    /// Keeps the entries for which `keep` is true.
    pub fn retain(&mut self, mut keep: impl FnMut(&str, &mut NbtTag) -> bool) {
        let mut entries = mem::take(self).into_entries();
        entries.retain_mut(|(key, value)| keep(key.as_str(), value));
        *self = Self::from_distinct(entries);
    }

    /// The entries in order.
    pub fn iter(&self) -> CompoundIter<'_> {
        CompoundIter(self.entries().iter())
    }

    /// The entries in order, with their values for changing.
    pub fn iter_mut(&mut self) -> impl ExactSizeIterator<Item = (&str, &mut NbtTag)> {
        self.entries_mut().iter_mut().map(|(key, value)| (key.as_str(), value))
    }

    /// The keys in order.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = &str> {
        self.iter().map(|(key, _)| key)
    }

    /// The values in order.
    pub fn values(&self) -> impl ExactSizeIterator<Item = &NbtTag> {
        self.entries().iter().map(|(_, value)| value)
    }

    fn locate(&self, error: Error) -> Error {
        error
    }

    typed_getters!(numbers);

    typed_getters! {
        get_string opt_string String checked_str &str;
        get_byte_array opt_byte_array ByteArray as_byte_array &[i8];
        get_int_array opt_int_array IntArray as_int_array &[i32];
        get_long_array opt_long_array LongArray as_long_array &[i64];
        get_list opt_list List as_list &NbtList;
        get_compound opt_compound Compound as_compound &NbtCompound;
    }

    /// The list at `key` for changing, with the errors of [`get_list`](Self::get_list).
    pub fn get_list_mut(&mut self, key: &str) -> Result<&mut NbtList, Error> {
        self.open_for_changing();
        self.get_list(key)?;
        self.get_mut(key).and_then(NbtTag::as_list_mut).ok_or_else(|| Error::missing_key(key))
    }

    /// The compound at `key` for changing, with the errors of [`get_compound`](Self::get_compound).
    pub fn get_compound_mut(&mut self, key: &str) -> Result<&mut Self, Error> {
        self.open_for_changing();
        self.get_compound(key)?;
        self.get_mut(key).and_then(NbtTag::as_compound_mut).ok_or_else(|| Error::missing_key(key))
    }

    typed_setters! {
        set_byte Byte i8;
        set_short Short i16;
        set_int Int i32;
        set_long Long i64;
        set_float Float f32;
        set_double Double f64;
        set_bool Byte bool;
        set_string String impl Into<NbtString>;
        set_byte_array ByteArray impl Into<Vec<i8>>;
        set_int_array IntArray impl Into<Vec<i32>>;
        set_long_array LongArray impl Into<Vec<i64>>;
    }
}

/// Watches the keys of a compound under construction, and compares them only when their
/// fingerprints collide.
#[derive(Default)]
struct Repeats {
    seen: [u64; 4],
    are_possible: bool,
}

impl Repeats {
    #[inline]
    fn note(&mut self, key: &Key, earlier: &[Pair]) {
        let fingerprint = key.fingerprint();
        let (word, bit) = (&mut self.seen[usize::from(fingerprint >> 6)], 1 << (fingerprint & 63));
        if *word & bit != 0 && !self.are_possible {
            self.are_possible = earlier.len() >= MOST_UNINDEXED || earlier.iter().any(|entry| entry.0.is(key));
        }
        *word |= bit;
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn resolve(self, compound: &mut NbtCompound) {
        if self.are_possible || compound.len() > MOST_UNINDEXED {
            *compound = without_repeats(mem::take(compound.entries_mut()));
        }
    }
}

/// Collects parsed entries.
pub(crate) struct CompoundBuilder {
    entries: Vec<Pair>,
    repeats: Repeats,
}

impl CompoundBuilder {
    /// The memory that one entry takes, with its share of a hash index.
    pub const ENTRY_COST: usize = size_of::<Pair>() + 24;

    #[inline]
    pub fn with_capacity(capacity: usize) -> Self {
        Self { entries: Vec::with_capacity(capacity), repeats: Repeats::default() }
    }

    #[inline]
    pub fn from_spares(spares: &mut Spares, capacity: usize) -> Self {
        Self { entries: spares.entries.take(capacity), repeats: Repeats::default() }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn push(&mut self, key: Key, value: NbtTag) {
        self.repeats.note(&key, &self.entries);
        self.entries.push((key, value));
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn finish(self) -> NbtCompound {
        let mut compound = NbtCompound::of(Repr::Small(self.entries));
        self.repeats.resolve(&mut compound);
        compound
    }
}

/// Keeps each key's first position and last value, in place.
#[inline(never)]
fn without_repeats(entries: Vec<Pair>) -> NbtCompound {
    let mut large = Box::new(Large { entries, ..Large::default() });
    let Large { entries, positions, hasher } = &mut *large;
    *positions = HashTable::with_capacity(entries.len());
    let mut kept = 0;
    for at in 0..entries.len() {
        let hash = hasher.hash_one(entries[at].0.as_bytes());
        match positions.find(hash, |&first| entries[first].0 == entries[at].0) {
            Some(&first) => entries.swap(first, at),
            None => {
                entries.swap(kept, at);
                positions.insert_unique(hash, kept, |&at| hasher.hash_one(entries[at].0.as_bytes()));
                kept += 1;
            }
        }
    }
    entries.truncate(kept);
    NbtCompound::of(Repr::Large(large))
}

impl Drop for NbtCompound {
    /// Leaves nothing to the code that the compiler would add, which is slow to find nothing to free.
    #[inline]
    fn drop(&mut self) {
        #[inline(never)]
        fn release(compound: &mut NbtCompound) {
            match Lent::new().existing() {
                Some(spares) => compound.give_to(spares),
                None => discard(mem::replace(&mut *compound.0, Repr::Small(Vec::new()))),
            }
        }
        if !matches!(&*self.0, Repr::Small(entries) if entries.capacity() == 0) {
            release(self);
        }
    }
}

impl Default for NbtCompound {
    fn default() -> Self {
        Self::new()
    }
}

impl PartialEq for NbtCompound {
    fn eq(&self, other: &Self) -> bool {
        Written::equals(self.as_written(), other.as_written()).unwrap_or_else(|| self.entries() == other.entries())
    }
}

impl Eq for NbtCompound {}

// Kept bytes cannot be hashed in place of the entries: they differ from one encoding to the next.
impl Hash for NbtCompound {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.entries().hash(state);
    }
}

impl fmt::Debug for NbtCompound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self).finish()
    }
}

impl<K: AsRef<str>, V: Into<NbtTag>> Extend<(K, V)> for NbtCompound {
    fn extend<I: IntoIterator<Item = (K, V)>>(&mut self, entries: I) {
        entries.into_iter().for_each(|(key, value)| _ = self.set(key, value));
    }
}

impl<K: AsRef<str>, V: Into<NbtTag>> FromIterator<(K, V)> for NbtCompound {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(entries: I) -> Self {
        let entries = entries.into_iter();
        let mut builder = CompoundBuilder::with_capacity(entries.size_hint().0);
        entries.for_each(|(key, value)| builder.push(Key::new(key.as_ref()), value.into()));
        builder.finish()
    }
}

/// The entries of an [`NbtCompound`], borrowed.
#[derive(Clone, Debug)]
#[must_use]
pub struct CompoundIter<'a>(slice::Iter<'a, Pair>);

/// The entries of an [`NbtCompound`], owned.
#[derive(Debug)]
#[must_use]
pub struct CompoundIntoIter(vec::IntoIter<Pair>);

macro_rules! entry_iterator {
    ($iterator:ty, $source:ty, $item:ty, |$compound:ident| $start:expr, $convert:expr) => {
        #[allow(clippy::extra_unused_lifetimes)]
        impl<'a> Iterator for $iterator {
            type Item = $item;

            #[inline]
            fn next(&mut self) -> Option<$item> {
                self.0.next().map($convert)
            }

            fn size_hint(&self) -> (usize, Option<usize>) {
                self.0.size_hint()
            }
        }

        #[allow(clippy::extra_unused_lifetimes)]
        impl<'a> ExactSizeIterator for $iterator {}

        #[allow(clippy::extra_unused_lifetimes)]
        impl<'a> IntoIterator for $source {
            type Item = $item;
            type IntoIter = $iterator;

            fn into_iter(self) -> $iterator {
                let $compound = self;
                $start
            }
        }
    };
}

entry_iterator!(CompoundIter<'a>, &'a NbtCompound, (&'a str, &'a NbtTag), |compound| compound.iter(), |(
    key,
    value,
)| (
    key.as_str(),
    value
));

entry_iterator!(
    CompoundIntoIter,
    NbtCompound,
    (String, NbtTag),
    |compound| CompoundIntoIter(compound.into_entries().into_iter()),
    |(key, value)| (key.as_str().to_owned(), value)
);
