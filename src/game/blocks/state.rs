//! A block state, in each spelling that palettes have.

use std::borrow::Cow;
use std::fmt;

use crate::error::{Error, ErrorKind, Result};
use crate::node::{Node, unwrapped};
use crate::text::StrRef;
use crate::view::NbtRef;

pub(super) const NAMESPACE: &str = "minecraft:";

/// The keys of a state's name and properties: before 26.3, from then, and in Bedrock.
pub(super) const SPELLINGS: [[&str; 2]; 3] = [["Name", "Properties"], ["id", "properties"], ["name", "states"]];

/// A block with its properties, or a biome.
///
/// It displays as `minecraft:oak_log[axis=y]`, with the properties sorted, or as `35:14` for a numeric
/// id with its data.
#[derive(Clone, Copy)]
pub struct BlockState<'a>(pub(super) Spelling<'a>);

#[derive(Clone, Copy)]
pub(super) enum Spelling<'a> {
    /// The id above four bits of data.
    Numeric(u16),
    /// A name alone, which stands for the block's default state.
    Bare(&'a str),
    /// With `key=value,…` or `key:value,…`.
    Text(&'a str, &'a str),
    /// With a compound of properties, or with Bedrock's old `val`.
    Tagged(&'a str, Option<NbtRef<'a>>),
    /// An index that a Sponge palette leaves out.
    Gap,
}

pub(super) fn unknown_form(what: impl fmt::Display) -> Error {
    Error::new(ErrorKind::UnsupportedFeature, format_args!("these blocks are stored in an unknown form: {what}"))
}

#[inline]
fn plain(text: StrRef<'_>) -> Result<&str> {
    match text.to_str()? {
        Cow::Borrowed(text) => Ok(text),
        Cow::Owned(_) => Err(unknown_form("a name is not plain text")),
    }
}

impl<'a> BlockState<'a> {
    pub(crate) const AIR: Self = Self(Spelling::Bare("minecraft:air"));

    pub(super) fn of_tag(entry: NbtRef<'a>) -> Result<Self> {
        let (mut name, mut properties) = (entry.as_string(), None);
        for (key, value) in entry.entries() {
            match key.held_bytes().unwrap_or_default() {
                b"Name" | b"id" | b"name" => name = value.as_string(),
                b"Properties" | b"properties" | b"states" | b"val" => properties = Some(value),
                _ => {}
            }
        }
        match name {
            Some(name) if entry.as_string().is_none() => Ok(Self(Spelling::Tagged(plain(name)?, properties))),
            _ => unwrapped(entry)
                .as_string()
                .map_or_else(|| Err(entry.locate(unknown_form("a palette's entry has no name"))), Self::of_text),
        }
    }

    /// `name`, Sponge's `name[key=value]`, or `name{key:value}` as structures have it in SNBT.
    pub(super) fn of_text(text: StrRef<'a>) -> Result<Self> {
        Ok(Self::of_str(plain(text)?))
    }

    pub(super) fn of_str(text: &'a str) -> Self {
        Self(match text.strip_suffix([']', '}']).and_then(|text| text.split_once(['[', '{'])) {
            Some((name, properties)) => Spelling::Text(name, properties),
            None => Spelling::Bare(text),
        })
    }

    /// The name, such as `minecraft:oak_log`. That of a numeric id is its number.
    #[inline]
    pub fn name(&self) -> Cow<'a, str> {
        match self.0 {
            Spelling::Numeric(state) => (state >> 4).to_string().into(),
            Spelling::Bare(name) | Spelling::Text(name, _) | Spelling::Tagged(name, _) => name.into(),
            Spelling::Gap => "".into(),
        }
    }

    /// The id and the data of a block from before 1.13.
    pub fn numeric(&self) -> Option<(u16, u8)> {
        if let Spelling::Numeric(state) = self.0 { Some((state >> 4, state as u8 & 15)) } else { None }
    }

    /// Whether this is `air`, `cave_air`, `void_air` or the id 0.
    #[inline]
    pub fn is_air(&self) -> bool {
        match self.0 {
            Spelling::Numeric(state) => state < 16,
            _ => matches!(short_name(&self.name()), "air" | "cave_air" | "void_air"),
        }
    }

    /// The properties that are stored, sorted. One that is left out has the block's default, which only
    /// the game knows.
    pub fn properties(&self) -> Vec<(Cow<'a, str>, Cow<'a, str>)> {
        let text = |value: NbtRef<'a>| match (value.as_string(), value.value().integer()) {
            (Some(text), _) => text.to_str_lossy(),
            (_, Some(number)) => number.to_string().into(),
            _ => value.to_string().into(),
        };
        let mut properties: Vec<_> = match self.0 {
            Spelling::Text(_, pairs) => pairs
                .split(',')
                .filter_map(|pair| pair.split_once(['=', ':']))
                .map(|(key, value)| (key.into(), value.into()))
                .collect(),
            Spelling::Tagged(_, Some(data)) if data.kind().is_number() => vec![("val".into(), text(data))],
            Spelling::Tagged(_, Some(all)) => {
                all.entries().map(|(key, value)| (key.to_str_lossy(), text(value))).collect()
            }
            _ => Vec::new(),
        };
        properties.sort();
        properties
    }

    /// The value of a property, as text.
    pub fn property(&self, key: &str) -> Option<Cow<'a, str>> {
        self.properties().into_iter().find(|(own, _)| own == key).map(|(_, value)| value)
    }

    pub(super) fn has_name_of(&self, other: &BlockState<'_>) -> bool {
        short_name(&self.name()) == short_name(&other.name())
    }
}

pub(super) fn short_name(name: &str) -> &str {
    name.strip_prefix(NAMESPACE).unwrap_or(name)
}

impl PartialEq for BlockState<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.numeric() == other.numeric() && self.has_name_of(other) && self.properties() == other.properties()
    }
}

impl fmt::Display for BlockState<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some((id, data)) = self.numeric() {
            return write!(f, "{id}:{data}");
        }
        f.write_str(&self.name())?;
        let properties = self.properties();
        for (at, (key, value)) in properties.iter().enumerate() {
            write!(f, "{}{key}={value}", if at == 0 { '[' } else { ',' })?;
        }
        if properties.is_empty() { Ok(()) } else { f.write_str("]") }
    }
}

impl fmt::Debug for BlockState<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
