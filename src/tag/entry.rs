//! A compound's entry for one key, present or not.

use std::mem;

use super::{Key, NbtCompound, NbtTag};

/// What [`NbtCompound::entry`] found.
#[derive(Debug)]
pub enum Entry<'a> {
    /// The key is present.
    Occupied(OccupiedEntry<'a>),
    /// The key is missing.
    Vacant(VacantEntry<'a>),
}

/// A key that a compound has.
#[derive(Debug)]
pub struct OccupiedEntry<'a> {
    compound: &'a mut NbtCompound,
    position: usize,
}

/// A key that a compound lacks.
#[derive(Debug)]
pub struct VacantEntry<'a> {
    compound: &'a mut NbtCompound,
    key: Key,
}

impl NbtCompound {
    /// The entry of `key`, to read, change or add in place.
    ///
    /// ```
    /// use nbtkit::{NbtCompound, NbtList};
    ///
    /// let mut entity = NbtCompound::new();
    /// for tag in ["tame", "named"] {
    ///     entity.entry("Tags").or_insert_with(NbtList::new).as_list_mut().unwrap().push(tag)?;
    /// }
    /// assert_eq!(entity.to_string(), r#"{Tags:["tame","named"]}"#);
    /// # Ok::<(), nbtkit::Error>(())
    /// ```
    #[must_use]
    pub fn entry(&mut self, key: impl AsRef<str>) -> Entry<'_> {
        match self.position_for_changing(key.as_ref()) {
            Some(position) => Entry::Occupied(OccupiedEntry { compound: self, position }),
            None => Entry::Vacant(VacantEntry { compound: self, key: Key::new(key.as_ref()) }),
        }
    }
}

impl<'a> Entry<'a> {
    /// The key.
    pub fn key(&self) -> &str {
        match self {
            Self::Occupied(entry) => entry.key(),
            Self::Vacant(entry) => entry.key(),
        }
    }

    /// The value, which is `default` if the key was missing.
    pub fn or_insert(self, default: impl Into<NbtTag>) -> &'a mut NbtTag {
        self.or_insert_with(|| default)
    }

    /// As [`or_insert`](Self::or_insert), but makes the default only if it is needed.
    pub fn or_insert_with<T: Into<NbtTag>>(self, default: impl FnOnce() -> T) -> &'a mut NbtTag {
        match self {
            Self::Occupied(entry) => entry.into_mut(),
            Self::Vacant(entry) => entry.insert(default()),
        }
    }

    /// Hands the value to `change` if the key is present.
    pub fn and_modify(mut self, change: impl FnOnce(&mut NbtTag)) -> Self {
        if let Self::Occupied(entry) = &mut self {
            change(entry.get_mut());
        }
        self
    }
}

impl<'a> OccupiedEntry<'a> {
    /// The key.
    pub fn key(&self) -> &str {
        self.compound.entries()[self.position].0.as_str()
    }

    /// The value.
    pub fn get(&self) -> &NbtTag {
        &self.compound.entries()[self.position].1
    }

    /// The value, for changing.
    pub fn get_mut(&mut self) -> &mut NbtTag {
        self.compound.value_at_mut(self.position)
    }

    /// The value, for as long as the compound is borrowed.
    pub fn into_mut(self) -> &'a mut NbtTag {
        self.compound.value_at_mut(self.position)
    }

    /// Replaces the value, and returns the old one.
    pub fn insert(&mut self, value: impl Into<NbtTag>) -> NbtTag {
        mem::replace(self.get_mut(), value.into())
    }

    /// Removes the entry, and returns its value. Later entries move up.
    pub fn remove(self) -> NbtTag {
        self.compound.remove_at(self.position)
    }
}

impl<'a> VacantEntry<'a> {
    /// The key.
    pub fn key(&self) -> &str {
        self.key.as_str()
    }

    /// Adds the key after the others, and returns its value.
    pub fn insert(self, value: impl Into<NbtTag>) -> &'a mut NbtTag {
        let position = self.compound.len();
        self.compound.set(self.key.as_str(), value);
        self.compound.value_at_mut(position)
    }
}
