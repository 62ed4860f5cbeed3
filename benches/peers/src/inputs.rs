//! Loads the documents, decompressed, in groups.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use na_nbt::{BigEndian, CompoundRef as _, ListRef as _, ValueRef, VisitRef};
use nbtkit::world::{Event, Visit, Walk};
use nbtkit::{Compression, Format, Layout, NamedTag, NbtCompound, NbtFormat, NbtReadOptions, NbtWriteOptions, TagKind};

/// A group is an even sample of at most this many documents, which keeps it in the processor's last
/// cache. A chunk that was just inflated is in a cache too.
const SAMPLE: usize = 1500;

/// Files of this many bytes after decompression are `large`.
const LARGE: usize = 64 << 10;

pub struct Group {
    pub name: &'static str,
    pub documents: Vec<Vec<u8>>,
}

impl Group {
    /// The key of the int that jobs look up and set.
    pub fn int_key(&self) -> &'static str {
        if self.name == "packet" { "n" } else { "DataVersion" }
    }
}

pub const GROUPS: [&str; 6] = ["old-terrain", "terrain", "entities", "small", "large", "packet"];

/// A chat component.
pub fn packet() -> NamedTag {
    let mut chat = NbtCompound::new();
    chat.set_string("text", "Hello there");
    chat.set_string("color", "gold");
    chat.set_int("n", 3);
    NamedTag::new("", chat)
}

/// Each group's files go to the halves in turn, in the order of their paths.
#[derive(Clone, Copy, PartialEq)]
pub enum Half {
    Tune,
    Publish,
}

pub struct Inputs {
    pub groups: Vec<Group>,
    /// The regions of each group of chunks.
    pub regions: Vec<(&'static str, Vec<PathBuf>)>,
}

#[derive(Default)]
struct Sample {
    documents: Vec<Vec<u8>>,
    seen: usize,
    halvings: u32,
}

impl Sample {
    fn offer(&mut self, document: Vec<u8>) {
        if self.seen.trailing_zeros() >= self.halvings {
            self.documents.push(document);
        }
        self.seen += 1;
        if self.documents.len() > SAMPLE {
            self.documents = self.documents.drain(..).step_by(2).collect();
            self.halvings += 1;
        }
    }
}

/// A document's group and bytes, or why it is left out.
type Sorted = Result<(&'static str, Vec<u8>), &'static str>;

fn sort(visit: &Visit) -> nbtkit::Result<Sorted> {
    let (document, root) = (visit.document(), visit.root());
    let java = Format::Binary(NbtFormat::Java);
    let name = match visit.chunk() {
        _ if document.layout().format != java => return Ok(Err("documents that are not binary Java NBT")),
        _ if root.kind() != TagKind::Compound || visit.location().root.is_some() => {
            return Ok(Err("roots that are not a file's only compound"));
        }
        Some(_) if root.get("Entities").is_some() => "entities",
        Some(_) if root.get("Level").is_some() => "old-terrain",
        Some(_) if root.get("xPos").is_some() => "terrain",
        Some(_) => return Ok(Err("chunks of neither terrain nor entities")),
        None if document.size() < LARGE => "small",
        None => "large",
    };
    let mut plain = Layout::new(java);
    plain.compression = Compression::None;
    let mut bytes = document.to_bytes(&plain)?;
    bytes.truncate(bytes.len() - document.trailing().len());
    // na_nbt writes no root name.
    let name_len = usize::from(u16::from_be_bytes([bytes[1], bytes[2]]));
    bytes.splice(1..3 + name_len, [0, 0]);
    Ok(Ok((name, bytes)))
}

/// Whether libraries must agree on what `value` means: no key is repeated, and all text is sound.
/// The peer judges this, so that a fault of ours cannot hide a document from the checks.
fn is_unambiguous<'s>(value: &impl ValueRef<'s>) -> bool {
    value.visit(|value| match value {
        VisitRef::String(string) => string.decode_strict().is_ok(),
        VisitRef::List(list) => list.iter().all(|element| is_unambiguous(&element)),
        VisitRef::Compound(compound) => {
            let mut keys = BTreeSet::new();
            compound.iter().all(|(key, value)| {
                key.decode_strict().is_ok_and(|key| keys.insert(key.into_owned())) && is_unambiguous(&value)
            })
        }
        _ => true,
    })
}

/// Why no job can use this document.
fn flaw(bytes: &[u8]) -> Option<&'static str> {
    if nbtkit::read_bytes(bytes, &NbtReadOptions::default()).is_err() {
        return Some("documents that nbtkit's `read_bytes` refuses");
    }
    let is_ambiguous =
        na_nbt::read_borrowed::<BigEndian>(bytes).is_ok_and(|document| !is_unambiguous(&document.root()));
    is_ambiguous.then_some("documents with a repeated key or unsound text")
}

/// Says on stderr what it loaded, and what it left out.
pub fn load(folder: &Path, half: Option<Half>) -> crate::Result<Inputs> {
    let mut samples: BTreeMap<&str, Sample> = BTreeMap::new();
    let mut regions: BTreeMap<&str, Vec<PathBuf>> = BTreeMap::new();
    let mut halves: BTreeMap<Arc<Path>, Half> = BTreeMap::new();
    let mut files_seen: BTreeMap<&str, usize> = BTreeMap::new();
    let mut left_out: BTreeMap<&str, usize> = BTreeMap::new();
    Walk::new([folder]).scan(
        |visit, out| out.send_sized((visit.location(), sort(visit)?), visit.document().size()),
        |event| {
            match event {
                Event::Item((location, Ok((name, bytes)))) => {
                    // A region of several groups counts as one of its first chunk's.
                    let is_new = !halves.contains_key(&location.file);
                    let its_half = *halves.entry(location.file.clone()).or_insert_with(|| {
                        let seen = files_seen.entry(name).or_default();
                        *seen += 1;
                        if *seen % 2 == 1 { Half::Tune } else { Half::Publish }
                    });
                    if half.is_none_or(|half| half == its_half) {
                        samples.entry(name).or_default().offer(bytes);
                        if is_new && location.chunk.is_some() {
                            regions.entry(name).or_default().push(location.file.to_path_buf());
                        }
                    }
                }
                Event::Item((_, Err(reason))) => *left_out.entry(reason).or_default() += 1,
                Event::Failed(_) => *left_out.entry("files and chunks that nbtkit cannot read").or_default() += 1,
                Event::Note(note) => eprintln!("loading: {note}"),
                _ => {}
            }
            Ok(())
        },
    )?;
    if samples.is_empty() {
        return Err(format!("{} has no Java documents to use", folder.display()).into());
    }
    let packet = nbtkit::write_bytes(&packet(), &NbtWriteOptions::uncompressed(NbtFormat::Java))?;
    samples.entry("packet").or_default().offer(packet);
    let groups = GROUPS.map(|name| {
        let Sample { mut documents, seen, .. } = samples.remove(name).unwrap_or_default();
        documents.retain(|bytes| flaw(bytes).map(|reason| *left_out.entry(reason).or_default() += 1).is_none());
        let bytes: usize = documents.iter().map(Vec::len).sum();
        eprintln!("loading: {name} has {} of {seen} documents, {bytes} bytes", documents.len());
        Group { name, documents }
    });
    for (reason, count) in left_out {
        eprintln!("loading: left out {count} {reason}");
    }
    let regions = GROUPS.into_iter().filter_map(|name| Some((name, regions.remove(name)?))).collect();
    Ok(Inputs { groups: groups.into(), regions })
}
