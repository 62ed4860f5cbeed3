//! Loads the documents, decompressed, in four groups.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use nbtkit::region::{ChunkCompression, Region};
use nbtkit::world::{Event, Walk};
use nbtkit::{Compression, Format, Layout, NbtFormat, TagKind};

/// A group is an even sample of at most this many documents, which keeps it in the processor's last
/// cache. A chunk that was just inflated is in a cache too.
const SAMPLE: usize = 1500;

/// Scans stop adding regions at this many bytes on disk.
const SCAN_BYTES: u64 = 40 << 20;

/// Files of this many bytes after decompression are `large`.
const LARGE: usize = 64 << 10;

pub struct Group {
    pub name: &'static str,
    pub documents: Vec<Vec<u8>>,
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

pub fn load(folder: &Path) -> peers::Result<Inputs> {
    let mut samples: BTreeMap<&str, Sample> = BTreeMap::new();
    let mut regions: BTreeMap<Arc<Path>, &str> = BTreeMap::new();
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
                Some(_) if root.get("xPos").or(root.get("Level")).is_some() => "terrain",
                Some(_) => return Ok(()),
                None if document.size() < LARGE => "small",
                None => "large",
            };
            let mut bytes = document.to_bytes(&plain)?;
            bytes.truncate(bytes.len() - document.trailing().len());
            out.send_sized((name, visit.location(), bytes), document.size())
        },
        |event| {
            match event {
                Event::Item((name, location, bytes)) => {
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
        let mut bytes = 0;
        let files = regions.iter().filter(|(_, name)| **name == group).map(|(file, _)| file.to_path_buf());
        let sound = files.filter(|file| {
            !damaged.contains(file)
                && Region::open(file).is_ok_and(is_zlib)
                && peers::count_with_mca(std::slice::from_ref(file)).is_ok()
        });
        let fits = |file: &PathBuf| {
            let before = bytes;
            bytes += file.metadata().map_or(0, |metadata| metadata.len());
            before < SCAN_BYTES
        };
        (group, sound.take_while(fits).collect())
    };
    let group = |name| Group { name, documents: samples.remove(name).unwrap_or_default().documents };
    Ok(Inputs {
        groups: ["terrain", "entities", "small", "large"].map(group).into(),
        regions: ["terrain", "entities"].map(regions_of).into(),
    })
}
