//! Reads typed JSON. `serde_json` does the JSON; the seeds here give it the tag types and limits.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::str::FromStr;

use serde::de::{self, DeserializeSeed, Deserializer, Error as _, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::typed::{Envelope, MARKER, Roots, VERSION};
use crate::compress::Compression;
use crate::error::{Error, ErrorKind, Reason, Result};
use crate::kind::TagKind;
use crate::limits::{Budget, Limits};
use crate::print::TYPE_NAMES;
use crate::tag::{CompoundBuilder, Key, NbtList, NbtTag};
use crate::text::NbtString;
use crate::wire::NbtFormat;

pub(crate) fn read(text: &str, limits: Limits) -> Result<(Envelope, Roots)> {
    let budget = RefCell::new(limits.budget(3 * text.len()));
    let context = Context { limits, budget, failure: Cell::new((ErrorKind::MalformedData, None)) };
    let mut json = serde_json::Deserializer::from_str(text);
    json.disable_recursion_limit();
    json.deserialize_map(File(&context)).and_then(|file| json.end().map(|()| file)).map_err(|error| {
        let (line, column) = (error.line(), error.column());
        let message = error.to_string();
        let message = message.trim_end_matches(&format!(" at line {line} column {column}"));
        let message = if message == "expected value" {
            "this is not a JSON value; JSON has no comments, fences or bare NaN"
        } else {
            message
        };
        // serde_json counts a column in bytes.
        let line_text = text.split('\n').nth(line.saturating_sub(1)).unwrap_or_default();
        let column = line_text.char_indices().take_while(|&(at, _)| at < column).count();
        let (kind, reason) = context.failure.get();
        let error = Error::new(kind, format_args!("typed JSON: {message:.200}")).at_line_column(line, column.max(1));
        reason.into_iter().fold(error, Error::because)
    })
}

struct Context {
    limits: Limits,
    budget: RefCell<Budget>,
    /// The kind and the reason of the error under way, which serde's errors cannot carry.
    failure: Cell<(ErrorKind, Option<Reason>)>,
}

impl Context {
    fn pass<T, E: de::Error>(&self, result: Result<T>) -> Result<T, E> {
        result.map_err(|error| {
            self.failure.set((error.kind(), error.reason()));
            E::custom(error.message())
        })
    }

    fn spend<E: de::Error>(&self, bytes: usize) -> Result<(), E> {
        self.pass(self.budget.borrow_mut().spend(bytes))
    }

    fn collect<'de, A: SeqAccess<'de>, T>(
        &self,
        mut seq: A,
        cost: usize,
        mut next: impl FnMut(&mut A) -> Result<Option<T>, A::Error>,
    ) -> Result<Vec<T>, A::Error> {
        let mut all = Vec::new();
        while let Some(element) = next(&mut seq)? {
            self.spend(if all.is_empty() { 2 * cost } else { cost })?;
            all.push(element);
        }
        Ok(all)
    }
}

/// Makes a visitor its own seed.
macro_rules! seed {
    ($visitor:ident, $method:ident) => {
        impl<'de> DeserializeSeed<'de> for $visitor<'_> {
            type Value = <Self as Visitor<'de>>::Value;

            fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Self::Value, D::Error> {
                json.$method(self)
            }
        }
    };
}

macro_rules! expecting {
    ($value:ty, $what:literal) => {
        type Value = $value;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str($what)
        }
    };
}

struct File<'c>(&'c Context);

impl<'de> Visitor<'de> for File<'_> {
    expecting!((Envelope, Roots), "an object");

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let (mut has_version, mut roots) = (false, None);
        let mut envelope = Envelope { compression: Compression::None, ..Envelope::default() };
        while let Some(key) = map.next_key::<String>()? {
            let unknown = |name: String| A::Error::custom(format_args!("unknown {key} {name:?}"));
            match key.as_str() {
                MARKER => {
                    let version: u32 = integer(map.next_value()?, TagKind::Int)?;
                    if version != VERSION {
                        let message = format!("version {version} needs a newer nbtkit; this one reads {VERSION}");
                        return self.0.pass(Err(Error::new(ErrorKind::UnsupportedFeature, message)));
                    }
                    has_version = true;
                }
                "format" => {
                    envelope.format = map.next_value().and_then(|name: String| {
                        NbtFormat::from_name(&name.to_ascii_lowercase()).ok_or_else(|| unknown(name))
                    })?
                }
                "compression" => {
                    envelope.compression = map.next_value().and_then(|name: String| {
                        Compression::from_name(&name.to_ascii_lowercase()).ok_or_else(|| unknown(name))
                    })?
                }
                "header_version" => envelope.header_version = Some(integer(map.next_value()?, TagKind::Int)?),
                "trailing" => envelope.trailing = map.next_value()?,
                "roots" if roots.is_none() => roots = Some(map.next_value_seed(RootList(self.0))?),
                _ => return Err(A::Error::custom(format_args!("unexpected key {key:?}"))),
            }
        }
        if !has_version {
            return Err(A::Error::missing_field(MARKER));
        }
        Ok((envelope, roots.ok_or_else(|| A::Error::missing_field("roots"))?))
    }
}

struct RootList<'c>(&'c Context);
seed!(RootList, deserialize_seq);

impl<'de> Visitor<'de> for RootList<'_> {
    expecting!(Roots, "an array of roots");

    fn visit_seq<A: SeqAccess<'de>>(self, seq: A) -> Result<Roots, A::Error> {
        self.0.collect(seq, 2 * CompoundBuilder::ENTRY_COST, |seq| seq.next_element_seed(Root(self.0)))
    }
}

struct Root<'c>(&'c Context);
seed!(Root, deserialize_map);

impl<'de> Visitor<'de> for Root<'_> {
    expecting!((String, NbtTag), "an object with a name and a tag");

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let (mut name, mut tag) = (String::new(), None);
        while let Some(key) = map.next_key::<String>()? {
            match key.as_str() {
                "name" => name = map.next_value()?,
                "tag" if tag.is_none() => {
                    tag = Some(map.next_value_seed(Typed { context: self.0, depth: 0, is_list: false })?)
                }
                _ => return Err(A::Error::unknown_field(&key, &["name", "tag"])),
            }
        }
        Ok((name, tag.ok_or_else(|| A::Error::missing_field("tag"))?))
    }
}

/// An object whose one key is a type: a tag, or the inside of a list.
struct Typed<'c> {
    context: &'c Context,
    depth: usize,
    is_list: bool,
}
seed!(Typed, deserialize_map);

impl<'de> Visitor<'de> for Typed<'_> {
    expecting!(NbtTag, "an object with one type as its key, such as {\"int\":1}");

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<NbtTag, A::Error> {
        let name: &str =
            map.next_key()?.ok_or_else(|| A::Error::custom("a tag needs its type as its key, as in {\"int\":1}"))?;
        let id = TYPE_NAMES.iter().position(|&known| known == name);
        let kind =
            id.and_then(|id| TagKind::from_id(id as u8)).ok_or_else(|| A::Error::unknown_variant(name, &TYPE_NAMES))?;
        let payload = Payload { context: self.context, depth: self.depth, kind };
        let tag = if self.is_list { map.next_value_seed(Elements(payload))? } else { map.next_value_seed(payload)? };
        if map.next_key::<de::IgnoredAny>()?.is_some() {
            Err(A::Error::custom("a tag has one key, its type, and this has more"))
        } else {
            Ok(tag)
        }
    }
}

struct Elements<'c>(Payload<'c>);
seed!(Elements, deserialize_seq);

impl<'de> Visitor<'de> for Elements<'_> {
    expecting!(NbtTag, "an array");

    fn visit_seq<A: SeqAccess<'de>>(self, seq: A) -> Result<NbtTag, A::Error> {
        let cost = 2 * size_of::<NbtTag>() + Budget::BLOCK;
        let elements = self.0.context.collect(seq, cost, |seq| seq.next_element_seed(self.0))?;
        Ok(NbtList::from_uniform(self.0.kind, elements).into())
    }
}

#[derive(Clone, Copy)]
struct Payload<'c> {
    context: &'c Context,
    depth: usize,
    kind: TagKind,
}

impl<'de> DeserializeSeed<'de> for Payload<'_> {
    type Value = NbtTag;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<NbtTag, D::Error> {
        let Self { context, kind, .. } = self;
        if !kind.nests() {
            return self.leaf(json);
        }
        let depth = context.pass(context.limits.descend(self.depth))?;
        if kind == TagKind::List {
            Typed { context, depth, is_list: true }.deserialize(json)
        } else {
            json.deserialize_map(Entries(Self { depth, ..self }))
        }
    }
}

impl Payload<'_> {
    #[inline(never)]
    fn leaf<'de, D: Deserializer<'de>>(self, json: D) -> Result<NbtTag, D::Error> {
        if !self.kind.is_number() {
            return json.deserialize_any(self);
        }
        let raw = de::Deserialize::deserialize(json)?;
        let text = number_text(raw);
        let tag = match self.kind {
            TagKind::Float => float(text, |bits| Some(f32::from_bits(bits.try_into().ok()?))).map(NbtTag::Float),
            TagKind::Double => float(text, |bits| Some(f64::from_bits(bits))).map(NbtTag::Double),
            kind => NbtTag::integer(kind, integer::<_, D::Error>(raw, kind)?),
        };
        tag.ok_or_else(|| misfit(text, self.kind))
    }

    fn numbers<'de, A: SeqAccess<'de>, T: FromStr>(self, seq: A) -> Result<Vec<T>, A::Error> {
        self.context
            .collect(seq, 4 * size_of::<T>(), |seq| seq.next_element()?.map(|raw| integer(raw, self.kind)).transpose())
    }
}

/// A number's digits, whether or not they are in quotes.
fn number_text(raw: &RawValue) -> &str {
    raw.get().trim_matches('"')
}

/// Some tools write every number with a point, as `1.0`.
fn integer<T: FromStr, E: de::Error>(raw: &RawValue, kind: TagKind) -> Result<T, E> {
    let text = number_text(raw);
    let whole = text.split_once('.').filter(|(_, fraction)| fraction.bytes().all(|digit| digit == b'0'));
    whole.map_or(text, |(whole, _)| whole).parse().map_err(|_| misfit(text, kind))
}

fn misfit<E: de::Error>(text: &str, kind: TagKind) -> E {
    E::custom(format_args!("{text:.40} does not fit the type {}", TYPE_NAMES[usize::from(kind.id())]))
}

fn float<F: FromStr + Copy + Into<f64>>(text: &str, from_bits: impl Fn(u64) -> Option<F>) -> Option<F> {
    match text.strip_prefix("NaN:") {
        Some(hex) => from_bits(u64::from_str_radix(hex, 16).ok()?).filter(|&value| value.into().is_nan()),
        None => text
            .parse()
            .ok()
            .filter(|&value: &F| value.into().is_finite() || matches!(text, "NaN" | "Infinity" | "-Infinity")),
    }
}

impl<'de> Visitor<'de> for Payload<'_> {
    type Value = NbtTag;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a value of type {}", TYPE_NAMES[usize::from(self.kind.id())])
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<NbtTag, E> {
        if self.kind == TagKind::String {
            Ok(text.into())
        } else {
            Err(E::invalid_type(de::Unexpected::Str(text), &self))
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, seq: A) -> Result<NbtTag, A::Error> {
        match self.kind {
            TagKind::ByteArray => self.numbers(seq).map(NbtTag::ByteArray),
            TagKind::IntArray => self.numbers(seq).map(NbtTag::IntArray),
            TagKind::LongArray => self.numbers(seq).map(NbtTag::LongArray),
            TagKind::String => self.numbers(seq).map(|units| NbtString::from_utf16(units).into()),
            _ => Err(A::Error::invalid_type(de::Unexpected::Seq, &self)),
        }
    }
}

struct Entries<'c>(Payload<'c>);

impl<'de> Visitor<'de> for Entries<'_> {
    expecting!(NbtTag, "an object");

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<NbtTag, A::Error> {
        let Payload { context, depth, .. } = self.0;
        let mut compound = CompoundBuilder::with_capacity(0);
        let mut cost = 4 * CompoundBuilder::ENTRY_COST;
        while let Some(key) = map.next_key::<String>()? {
            context.spend(std::mem::replace(&mut cost, 2 * CompoundBuilder::ENTRY_COST))?;
            compound.push(Key::new(&key), map.next_value_seed(Typed { context, depth, is_list: false })?);
        }
        Ok(compound.finish().into())
    }
}
