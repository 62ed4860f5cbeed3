//! `nbtkit info`

use std::path::PathBuf;

use nbtkit::world::{FileInfo, Info, PlayerInfo, RegionInfo, WorldInfo};
use nbtkit::{NbtList, NbtTag, Result};

use crate::Outcome;
use crate::console::Console;
use crate::line::Line;

/// Describe worlds, their players, files and regions
#[derive(clap::Args)]
#[command(after_help = "Example:\n  nbtkit info world")]
pub struct Args {
    /// Files, regions or folders
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
}

impl Args {
    pub fn run(self, console: &Console) -> Result<Outcome> {
        let describe = |info: &Info| {
            console.line(|line| if console.look.json { record(line, info) } else { sentence(line, info) })
        };
        console.walk(&self.inputs).info(|event| console.item(event).as_ref().map_or(Ok(()), describe))?;
        Ok(Outcome::Done)
    }
}

fn sentence(line: &mut Line<'_>, info: &Info) -> Result<()> {
    let count = crate::saving::count;
    let (file, facts) = match info {
        Info::File(FileInfo { file, layout, roots, root_name, size, decompressed_size, data_version, .. }) => {
            let mut facts = vec![layout.format.to_string(), format!("compression {}", layout.compression)];
            facts.extend(layout.header_version.map(|version| format!("header version {version}")));
            facts.push(if *roots == 1 { format!("root name {root_name:?}") } else { count(*roots, "root") });
            facts.push(count(*size, "byte"));
            facts.extend((size != decompressed_size).then(|| format!("{decompressed_size} as plain NBT")));
            facts.extend(data_version.map(|version| format!("DataVersion {version}")));
            (&**file, facts)
        }
        Info::Database(info) => {
            (&*info.folder, vec!["leveldb".into(), count(info.tables, "table"), format!("{} bytes", info.size)])
        }
        Info::Region(RegionInfo { file, size, chunks, compressions, .. }) => {
            let mut facts = vec!["region".into(), count(*chunks, "chunk")];
            facts.extend(compressions.iter().map(|(compression, chunks)| format!("{chunks} {compression}")));
            facts.push(format!("{size} bytes"));
            (&**file, facts)
        }
        Info::World(WorldInfo { folder, name, version, dimensions, players, .. }) => {
            let mut facts = vec![format!("world {:?}", name.as_deref().unwrap_or_default())];
            facts.extend(version.iter().map(|version| format!("version {version}")));
            facts.push(count(*players, "player"));
            let names: Vec<_> = dimensions.iter().map(String::as_str).collect();
            facts.extend((!names.is_empty()).then(|| format!("dimensions {}", names.join(" "))));
            (&**folder, facts)
        }
        Info::Player(PlayerInfo { file, uuid, name, position, .. }) => {
            let mut facts = vec![uuid.as_ref().map_or("player".into(), |uuid| format!("player {uuid}"))];
            facts.extend(name.iter().map(|name| format!("{name:?}")));
            facts.extend(position.iter().map(|position| format!("at {position}")));
            (&**file, facts)
        }
        _ => return Ok(()),
    };
    line.file(file)?.text("", &facts.join(", ")).map(drop)
}

fn record(line: &mut Line<'_>, info: &Info) -> Result<()> {
    let optional = |line: &mut Line<'_>, name, tag: Option<NbtTag>| line.side(name, tag.as_ref()).map(drop);
    match info {
        Info::File(info) => {
            line.file(&info.file)?
                .text("format", &info.layout.format.to_string())?
                .text("compression", &info.layout.compression.to_string())?;
            line.plain("roots", info.roots)?.text("root_name", &info.root_name)?;
            line.plain("size", info.size)?.plain("decompressed_size", info.decompressed_size)?;
            optional(line, "header_version", info.layout.header_version.map(|version| i64::from(version).into()))?;
            optional(line, "data_version", info.data_version.map(NbtTag::from))
        }
        Info::Database(info) => line
            .file(&info.folder)?
            .text("format", "leveldb")?
            .plain("tables", info.tables)?
            .plain("size", info.size)
            .map(drop),
        Info::Region(info) => {
            line.file(&info.file)?.text("format", "region")?.plain("chunks", info.chunks)?.plain("size", info.size)?;
            let counts =
                info.compressions.iter().map(|(compression, &chunks)| (compression.to_string(), chunks as i64));
            optional(line, "compressions", Some(NbtTag::Compound(counts.collect())))
        }
        Info::World(info) => {
            line.text("world", &info.folder.to_string_lossy())?;
            optional(line, "name", info.name.as_deref().map(NbtTag::from))?;
            optional(line, "version", info.version.as_deref().map(NbtTag::from))?;
            optional(line, "dimensions", Some(info.dimensions.iter().cloned().collect::<NbtList>().into()))?;
            line.plain("players", info.players).map(drop)
        }
        Info::Player(info) => {
            line.text("player", &info.file.to_string_lossy())?;
            optional(line, "uuid", info.uuid.as_deref().map(NbtTag::from))?;
            optional(line, "name", info.name.as_deref().map(NbtTag::from))?;
            line.position(info.position.as_ref()).map(drop)
        }
        _ => Ok(()),
    }
}
