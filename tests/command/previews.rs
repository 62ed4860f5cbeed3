//! What can be seen before anything is deleted: totals by chunk, maps, contents and short previews.

use crate::support::*;

#[test]
fn totals_by_chunk_come_largest_first_with_a_position() {
    let dir = Sandbox::with_world();
    let run = dir.run("get Entities[] world --count --by chunk").exits(0);
    assert_eq!(run.column(0), ["4", "3", "1", "1", "1"]);
    assert_eq!(run.column(2)[..2], ["minecraft:overworld 2 64 5", "minecraft:overworld -4 64 12"]);
    // Terrain, entities and poi are one chunk.
    assert_eq!(dir.run("get DataVersion world --by chunk --chunk 0,0").column(0), ["3", "3"]);
    let sums = dir.run("get InhabitedTime world --sum --by chunk --json").records();
    assert_eq!(format!("{} {} {}", sums[1]["sum"], sums[1]["chunk"], sums[1]["pos"]), "72000 [-1,0] [-8,64,8]");
    assert_eq!(dir.run("find golden_apple world --by chunk").column(1), [GUEST]);
}

#[test]
fn a_prune_tells_what_goes_with_the_chunks() {
    let dir = Sandbox::with_world();
    let out = dir.ok("prune world --area -16,0:15,31 --dimension overworld");
    assert!(out.contains("\nentities that go with them: 4 item, 2 cow, 1 horse, 1 sheep, 1 zombie\n"), "{out}");
    assert!(out.contains("\nblock entities that go with them: 2 chest, 1 sign\n"), "{out}");
    let records = dir.run("prune world --inhabited-below 30s --dimension overworld --json").records();
    assert_eq!(records[0]["entities"]["minecraft:villager"], 1);
}

struct Picture {
    width: usize,
    pixels: Vec<[u8; 3]>,
}

impl Picture {
    fn of(dir: &Sandbox, file: &str) -> Self {
        let mut reader = png::Decoder::new(std::io::Cursor::new(dir.read(file))).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let width = reader.next_frame(&mut bytes).unwrap().width as usize;
        Self { width, pixels: bytes.as_chunks().0.to_vec() }
    }

    /// The colours of the first row of cells, where those are as large as they get.
    fn first_row(&self) -> Vec<[u8; 3]> {
        let is_cell = |run: &&[[u8; 3]]| run.len() == 31 && ![[255; 3], [110, 119, 129]].contains(&run[0]);
        let cells = |row: &[[u8; 3]]| Vec::from_iter(row.chunk_by(|a, b| a == b).filter(is_cell).map(|run| run[0]));
        self.pixels.chunks(self.width).map(cells).find(|cells| !cells.is_empty()).unwrap()
    }
}

#[test]
fn a_map_colours_each_chunk_of_each_dimension() {
    let dir = Sandbox::with_world();
    let (grey, red, yellow, purple) = ([208, 212, 217], [208, 52, 54], [255, 221, 110], [58, 12, 84]);
    dir.run("prune world --inhabited-below 30s --map m.png")
        .exits(0)
        .says("drew minecraft:the_nether in m.the_nether.png");
    assert_eq!(Picture::of(&dir, "m.png").first_row(), [grey, grey, grey, grey, red, red]);
    assert_eq!(Picture::of(&dir, "m.the_nether.png").first_row(), [grey, red]);
    assert_eq!(dir.run("get Entities[] world --count --map m.png").exits(0).out, "10\n");
    assert_eq!(Picture::of(&dir, "m.png").first_row(), [[240, 116, 44], purple, grey, grey, grey, yellow]);
    dir.run("blocks world --biomes --only desert --dimension overworld --map m.png").exits(0);
    assert_eq!(Picture::of(&dir, "m.png").first_row(), [grey, grey, grey, yellow, purple, purple]);
    dir.write("icon.png", "someone's picture");
    dir.refuses("find e world --map icon.png", "is not a map");
    dir.refuses("find e world --map world/level.dat", "must end in .png");
    dir.refuses("find e world/level.dat --map n.png", "no chunks to draw");
    dir.refuses("prune world --inhabited-below 30s --map n.png --write --no-backup", "draws a preview");
}

#[test]
fn the_map_of_a_world_of_any_width_is_small() {
    let dir = Sandbox::new();
    for region in (-100..100).map(|step| step * 580) {
        dir.write(format!("w/r.{region}.{}.mca", -region), RawRegion::new().with(0, &java("{a:1}")));
    }
    dir.run("get a w --count --map m.png").exits(0);
    let picture = Picture::of(&dir, "m.png");
    assert!(picture.width < 1600 && picture.pixels.len() / picture.width < 1600);
    assert!(picture.pixels.iter().filter(|&&pixel| pixel == [208, 52, 54]).count() > 200 * 4);
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs util-linux's `script` for a terminal"]
fn a_terminal_gets_short_aligned_previews_and_hears_what_was_read() {
    let dir = Sandbox::with_world();
    dir.write("a.snbt", format!("{{l:[{}]}}", [r#""x""#; 50].join(",").replacen('x', &"y".repeat(500), 1)));
    let on_terminal = |line: &str| {
        let mut script = std::process::Command::new("script");
        script.args(["-qec", &format!("\"$NBTKIT\" {line}"), "/dev/null"]).current_dir(dir.path("."));
        script.envs([("NBTKIT", env!("CARGO_BIN_EXE_nbtkit")), ("NO_COLOR", "1")]);
        Run::from(script.output().expect("`script` is installed")).out.replace('\r', "")
    };
    let preview = on_terminal("remove 'l[]' a.snbt");
    let lines: Vec<_> = preview.lines().collect();
    assert!(lines[..20].iter().all(|line| line.ends_with("(none)") && line.chars().count() == 83), "{preview}");
    assert!(lines[20].contains("30 more lines") && lines[21].starts_with("would change 50 values of 1 document"));
    assert_eq!(dir.ok("remove l[] a.snbt").lines().count(), 51);
    assert_eq!(on_terminal("check world"), "nbtkit: no damage in 16 chunks and 3 files\n");
    assert_eq!(
        on_terminal("find zzz world --chunk 8,0").lines().last(),
        Some("nbtkit: nothing matches in 1 chunk and 0 files")
    );
}
