//! Loads the documents, decompressed, in groups.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use nbtkit::region::{ChunkCompression, Region};
use nbtkit::world::{Event, Walk};
use nbtkit::{Compression, Format, Layout, NamedTag, NbtCompound, NbtFormat, NbtWriteOptions, TagKind};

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

#[derive(Clone, Copy, PartialEq)]
pub enum Half {
    Tune,
    Publish,
}

pub struct Inputs {
    pub groups: Vec<Group>,
    /// For `terrain` and `entities`: the undamaged zlib regions, which every peer reads.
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

pub fn load(folder: &Path, half: Option<Half>) -> crate::Result<Inputs> {
    let mut samples: BTreeMap<&str, Sample> = BTreeMap::new();
    let mut regions: BTreeMap<Arc<Path>, &str> = BTreeMap::new();
    let mut files: BTreeMap<&str, Vec<Arc<Path>>> = BTreeMap::new();
    let mut damaged = Vec::new();
    let mut plain = Layout::new(Format::Binary(NbtFormat::Java));
    plain.compression = Compression::None;
    Walk::new([folder]).scan(
        |visit, out| {
            let (document, root) = (visit.document(), visit.root());
            let is_java = document.layout().format == Format::Binary(NbtFormat::Java);
            let name = match visit.chunk() {
                _ if !is_java || root.kind() != TagKind::Compound || visit.location().root.is_some() => return Ok(()),
                Some(_) if root.get("Entities").is_some() => "entities",
                Some(_) if root.get("Level").is_some() => "old-terrain",
                Some(_) if root.get("xPos").is_some() => "terrain",
                Some(_) => return Ok(()),
                None if document.size() < LARGE => "small",
                None => "large",
            };
            let mut bytes = document.to_bytes(&plain)?;
            bytes.truncate(bytes.len() - document.trailing().len());
            // na_nbt writes no root name.
            let name_len = usize::from(u16::from_be_bytes([bytes[1], bytes[2]]));
            bytes.splice(1..3 + name_len, [0, 0]);
            out.send_sized((name, visit.location(), bytes), document.size())
        },
        |event| {
            match event {
                Event::Item((name, location, bytes)) => {
                    let files = files.entry(name).or_default();
                    if files.last() != Some(&location.file) {
                        files.push(location.file.clone());
                    }
                    if half.is_some_and(|half| (half == Half::Tune) != (files.len() % 2 == 1)) {
                        return Ok(());
                    }
                    samples.entry(name).or_default().offer(bytes);
                    regions.extend(location.chunk.map(|_| (location.file, name)));
                }
                Event::Failed(error) => damaged.extend(error.file().map(Path::to_owned)),
                _ => {}
            }
            Ok(())
        },
    )?;
    if samples.is_empty() {
        return Err(format!("{} has no Java documents", folder.display()).into());
    }
    let is_zlib = |region: Region| {
        region.chunks().all(|chunk| region.compression(chunk).is_ok_and(|codec| codec == ChunkCompression::Zlib))
    };
    let regions_of = |group| {
        let files = regions.iter().filter(|(_, name)| **name == group).map(|(file, _)| file.to_path_buf());
        (group, files.filter(|file| !damaged.contains(file) && Region::open(file).is_ok_and(is_zlib)).collect())
    };
    let packet = nbtkit::write_bytes(&packet(), &NbtWriteOptions::uncompressed(NbtFormat::Java))?;
    samples.entry("packet").or_default().offer(packet);
    let group = |name| Group { name, documents: samples.remove(name).unwrap_or_default().documents };
    Ok(Inputs {
        groups: GROUPS.map(group).into(),
        regions: ["old-terrain", "terrain", "entities"].map(regions_of).into(),
    })
}
