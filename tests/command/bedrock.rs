//! Bedrock worlds and archives. rusty-leveldb writes the databases, and reads what was saved.

#[expect(dead_code, reason = "the example's `main`")]
#[path = "../../examples/make_sample_bedrock_world.rs"]
mod make_sample;

use std::collections::BTreeMap;
use std::io::Write;

use nbtkit::NbtFormat;
use nbtkit::bedrock::Database;
use rusty_leveldb::{DB, LdbIterator, Options};

use crate::support::*;

type Pairs = BTreeMap<Vec<u8>, Vec<u8>>;

const LEVEL_OF_PLAYER: &str = "get PlayerLevel world --key ~local_player";

fn sample() -> Sandbox {
    let dir = Sandbox::new();
    ["world", "old"].iter().for_each(|name| dir.copy(project("examples/sample-bedrock-world"), name));
    dir
}

fn root(snbt: &str) -> Vec<u8> {
    encode(snbt.parse().unwrap(), NbtFormat::Bedrock)
}

fn open(dir: &Sandbox, world: &str) -> DB {
    let options = Options {
        write_buffer_size: 40 << 10,
        max_file_size: 30 << 10,
        reuse_logs: false,
        reuse_manifest: false,
        ..Options::default()
    };
    std::fs::create_dir_all(dir.path(world)).unwrap();
    DB::open(dir.path(world).join("db"), options).unwrap()
}

/// As the other implementation sees a copy of the world.
fn their_pairs(dir: &Sandbox) -> Pairs {
    let copy = Sandbox::new();
    copy.copy(dir.path("world"), "world");
    let mut database = open(&copy, "world");
    let mut pairs = database.new_iter().unwrap();
    std::iter::from_fn(|| pairs.next()).map(|(key, value)| (key.to_vec(), value.to_vec())).collect()
}

fn our_pairs(world: impl AsRef<std::path::Path>) -> Pairs {
    let mut pairs = Vec::new();
    let keep = |key: &[u8], value: &[u8]| {
        pairs.push((key.to_vec(), value.to_vec()));
        Ok(())
    };
    Database::open(world).unwrap().try_for_each(keep).unwrap();
    assert!(pairs.is_sorted_by(|a, b| a.0 < b.0));
    pairs.into_iter().collect()
}

fn file_ending(dir: &Sandbox, end: &str) -> String {
    dir.files("world/db").into_keys().rfind(|name| name.ends_with(end)).map(|name| format!("world/db/{name}")).unwrap()
}

/// Maps that were written, rewritten and deleted over many tables and levels.
fn busy_world() -> (Sandbox, Pairs) {
    let (dir, mut model) = (Sandbox::new(), Pairs::new());
    let mut database = open(&dir, "world");
    for (step, dice) in noise(9000).chunks(3).enumerate() {
        let key = format!("map_{}", u16::from_le_bytes([dice[0] as u8, dice[1] as u8]) % 900).into_bytes();
        if dice[2] % 5 == 0 {
            database.delete(&key).unwrap();
            model.remove(&key);
        } else {
            let value = root(&format!("{{step:{step},filler:{}}}", "a".repeat(1 + dice[2] as u8 as usize * 3)));
            database.put(&key, &value).unwrap();
            model.insert(key, value);
        }
    }
    database.flush().unwrap();
    (dir, model)
}

#[test]
fn the_sample_is_what_its_generator_writes() {
    let dir = sample();
    make_sample::write_world(&dir.path("fresh")).unwrap();
    assert_eq!(our_pairs(dir.path("fresh")), their_pairs(&dir));
}

#[test]
fn the_newest_write_of_each_key_wins_in_any_number_of_batches() {
    let (dir, model) = busy_world();
    assert!(dir.files("world/db").keys().filter(|name| name.ends_with(".ldb")).count() > 4);
    let before = dir.files(".");
    assert!(our_pairs(dir.path("world")) == model);
    let database = Database::open(dir.path("world")).unwrap();
    for key in (0..900).step_by(7).map(|number| format!("map_{number}").into_bytes()) {
        assert_eq!(database.get(&key).unwrap().as_ref(), model.get(&key));
    }
    let names: Vec<_> = model.keys().map(|key| format!("world/db:{}", String::from_utf8_lossy(key))).collect();
    ["-j1", "-j3"]
        .iter()
        .for_each(|threads| assert_eq!(dir.run(&format!("get step world {threads}")).exits(0).column(0), names));
    let some = names.iter().filter(|name| name.starts_with("world/db:map_1") || name.ends_with('7')).count();
    assert_eq!(dir.ok("get step world --key 'map_1*' --key 'map_*7' --key map_10 --count"), some.to_string());
    assert!(dir.files(".") == before);
}

#[test]
fn an_edit_of_many_pages_is_one_new_log() {
    let (dir, model) = busy_world();
    dir.copy("world", "old");
    dir.run("set step 0 world --write --force").exits(0);
    assert_eq!(dir.differing("world", "old").len(), 1);
    assert_eq!(dir.ok("get step world --tally"), format!("{}\t0", model.len()));
    assert!(their_pairs(&dir) == our_pairs(dir.path("world")));
}

#[test]
fn damage_is_named_costs_only_its_part_and_stops_a_save() {
    let (original, model) = busy_world();
    let table = file_ending(&original, ".ldb");
    let (bytes, name) = (original.read(&table), table.rsplit('/').next().unwrap());
    let mut flipped = bytes.clone();
    flipped[100] ^= 1;
    for (damaged, why) in
        [(Some(flipped), "checksum"), (Some(bytes[..bytes.len() / 2].to_vec()), "cut short"), (None, "missing")]
    {
        let dir = Sandbox::new();
        dir.copy(original.path("world"), "world");
        damaged.map_or_else(|| dir.remove(&table), |bytes| dir.write(&table, bytes));
        let run = dir.run("get step world --count").exits(2).says(name).says(why).says("older values");
        assert_eq!(run.err.lines().count(), 1, "{run:?}");
        assert!(run.out.trim().parse::<usize>().unwrap() > model.len() / 2);
        assert!(dir.run("check world").exits(1).out.contains(name));
        dir.refuses("set step 0 world --write --force", "nothing is saved");
    }
}

#[test]
fn a_table_ends_where_the_manifest_says() {
    let dir = sample();
    let table = file_ending(&dir, ".ldb");
    dir.write(&table, [dir.read(&table), vec![0; 100]].concat());
    assert_eq!(our_pairs(dir.path("world")), our_pairs(dir.path("old")));
}

#[test]
fn one_key_reads_only_the_blocks_that_can_hold_it() {
    let (dir, _) = busy_world();
    let mut database = open(&dir, "world");
    database.put(b"~local_player", &root("{PlayerLevel:3}")).unwrap();
    database.compact_range(&[0], &[0xFF]).unwrap();
    drop(database);
    for (name, mut bytes) in
        dir.files("world/db").into_iter().filter(|(name, bytes)| name.ends_with(".ldb") && bytes.len() > 12_000)
    {
        bytes[100] ^= 1;
        dir.write(format!("world/db/{name}"), bytes);
    }
    dir.run("check world").exits(1);
    assert_eq!(dir.ok(LEVEL_OF_PLAYER), "3");
}

#[test]
fn a_log_that_is_cut_anywhere_is_the_old_world_and_a_flipped_one_is_damage() {
    let dir = sample();
    let old = our_pairs(dir.path("world"));
    dir.run("set PlayerLevel 30 world --write --force").exits(0);
    let log = file_ending(&dir, ".log");
    let bytes = dir.read(&log);
    for len in 0..bytes.len() {
        dir.write(&log, &bytes[..len]);
        assert_eq!(our_pairs(dir.path("world")), old, "{len}");
    }
    dir.write(&log, [&bytes[..20], &[0; 4000]].concat());
    assert_eq!(dir.ok(LEVEL_OF_PLAYER), "7");
    for (at, records) in [(30, 1), (5, 2)] {
        let mut flipped = bytes.repeat(records);
        flipped[at] ^= 8;
        dir.write(&log, flipped);
        dir.run(LEVEL_OF_PLAYER).exits(2).says("older values");
    }
}

#[test]
fn records_go_by_their_keys_and_places() {
    let dir = sample();
    let run = dir.run("get identifier world --pos").exits(0);
    assert_eq!(run.column(0)[2], "world/db:nether/0,0/entities/0000000000000003");
    assert_eq!(
        run.column(3),
        ["minecraft:overworld 2 64 4", "minecraft:overworld 6 64 4", "minecraft:the_nether 4 64 4"]
    );
    for location in run.column(0) {
        assert_eq!(dir.ok(&format!("get . world --count --key {}", &location["world/db:".len()..])), "1");
    }
    assert_eq!(dir.ok("get identifier world --key '*' --count"), "3");
    assert_eq!(dir.ok("get identifier world --key 'orphans*' --values --raw"), "minecraft:bat");
    assert_eq!(dir.ok("get identifier world --dimension nether --values --raw"), "minecraft:piglin");
    assert_eq!(dir.ok("get identifier world --area 5,0:9,9 --count"), "1");
    assert_eq!(dir.ok("get id world --chunk 0,0 --values --raw"), "Chest\nSign");
    let found = &dir.run("find 'Keep out' world --json").exits(0).records()[0];
    assert_eq!((&found["key"], &found["root"]), (&"overworld/0,0/block_entities".into(), &1.into()));
    assert!(dir.ok("check world").contains("1 entities are listed by no chunk"));
    assert!(dir.ok("convert world - --to snbt --compact --key ~local_player").contains("PlayerLevel:7"));
    assert_eq!(
        dir.ok("blocks world --at 0,49,0") + &dir.ok("blocks world --at 0,99,0"),
        "minecraft:diamond_oreminecraft:air"
    );
    assert_eq!(dir.ok("blocks world --by chunk --only stone"), "4095\tminecraft:stone\tworld/db:overworld/0,0/blocks");
    dir.run("show world --key 'overworld/0,0/block_entities#0'").exits(1).says("without any #N");
    dir.refuses("convert world out.snbt", "--key");
    dir.refuses("get a world/level.dat --key a", "Bedrock");
}

#[test]
fn an_edit_changes_one_value_and_can_be_undone_until_the_game_has_seen_it() {
    let dir = sample();
    let mut expected = their_pairs(&dir);
    dir.refuses("set PlayerLevel 30 world --write", "--force");
    dir.run("set PlayerLevel 30 world --write --force --backup before").exits(0);
    expected.insert(b"~local_player".into(), root("{Pos:[8.5f,65.6f,8.5f],DimensionId:0,PlayerLevel:30}"));
    assert_eq!(their_pairs(&dir), expected);
    assert!(dir.run("diff old world").exits(1).out.contains("db:~local_player"));
    dir.run("restore before world --all --write").exits(0);
    assert_eq!(dir.differing("world", "old"), [""; 0]);

    // Only another writer's files count as recent.
    let long_ago = std::time::SystemTime::now() - std::time::Duration::from_secs(600);
    for name in dir.files("world/db").keys() {
        std::fs::File::options()
            .write(true)
            .open(dir.path("world/db").join(name))
            .unwrap()
            .set_modified(long_ago)
            .unwrap();
    }
    dir.run("set PlayerLevel 30 world --write --backup first").exits(0);
    dir.run("set PlayerLevel 40 world --write --backup second").exits(0);
    dir.refuses("restore first world --all --write", "undo that first");
    drop(open(&dir, "world"));
    dir.refuses("restore second world --all --write", "the game has opened");
    assert_eq!(dir.ok(LEVEL_OF_PLAYER), "40");
}

#[test]
fn checksums_and_strings_that_are_not_text_stay_right() {
    let dir = sample();
    let key = |tag| [&[0; 8][..], &[tag]].concat();
    let checksums = |value: &[u8]| {
        [&[2, 0, 0, 0, 47, 0, 3][..], &[9; 8], &[49, 0, 0], &twox_hash::XxHash64::oneshot(0, value).to_le_bytes()]
            .concat()
    };
    let chest = |x: u8| [&b"\x0a\0\0\x08\x01\0s\x02\0\xff\xfe\x01\x01\0n"[..], &[x, 0]].concat();
    let mut database = open(&dir, "world");
    [(49, chest(1)), (59, checksums(&chest(1)))]
        .iter()
        .for_each(|(tag, value)| database.put(&key(*tag), value).unwrap());
    database.flush().unwrap();
    drop(database);
    dir.run("set n 2 world --write --force").exits(0);
    let pairs = their_pairs(&dir);
    assert_eq!((&pairs[&key(49)], &pairs[&key(59)]), (&chest(2), &checksums(&chest(2))));
}

#[test]
fn what_cannot_be_done_safely_is_refused() {
    let dir = sample();
    dir.refuses("set Pos[0] 99 world --key '*/entities*' --write --force", "move it to chunk 6,0");
    dir.refuses("set Pos[0] 1 world --area 0,0:9,9 --write --force", "several dimensions");
    for line in [
        "prune --inhabited-below 1s world",
        "prune --damaged world",
        "replace stone air world",
        "restore old world --chunk 0,0",
    ] {
        dir.refuses(line, "Bedrock");
    }
    if cfg!(target_os = "linux") {
        let _game = std::fs::File::open(dir.path(file_ending(&dir, ".log"))).unwrap();
        dir.refuses("set PlayerLevel 1 world --write --force", "in use by process");
    }
    dir.write("world/db/CURRENT", [0x80, 0x1D, 0x30, 0x01, 0xAA]);
    dir.refuses("check world", "encrypted");
}

fn zip(dir: &Sandbox, name: &str, top: &str, files: BTreeMap<String, Vec<u8>>) {
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(format!("{top}{name}"), zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(&bytes).unwrap();
    }
    dir.write(name, zip.finish().unwrap().into_inner());
}

#[test]
fn an_archive_reads_like_its_folder_and_is_never_written() {
    let java = Sandbox::with_world();
    let mut region = nbtkit::region::RegionWriter::open(java.path("world/region/r.1.0.mca")).unwrap();
    region.set_chunk(nbtkit::region::ChunkPos::new(32, 0), chunk_of_size(OVERSIZED), Default::default()).unwrap();
    region.save().unwrap();
    assert!(java.has("world/region/c.32.0.mcc"));
    for (dir, name, top) in [(sample(), "a.MCWORLD", ""), (java, "a.zip", "My World/")] {
        zip(&dir, name, top, dir.files("world"));
        assert_eq!(dir.ok(&format!("diff world {name}")), "");
        dir.run(&format!("get ..nothing {name}")).exits(1);
        let [ours, theirs] =
            [name, "world"].map(|input| dir.run(&format!("get ..Pos {input} --pos --values")).exits(0).out);
        assert!(ours == theirs && ours.contains("the_nether"), "{ours}");
        dir.refuses(&format!("remove ..Pos {name} --write"), "never written");
        dir.refuses(&format!("check {name} --max-size 1"), "limit");
    }
    let dir = sample();
    zip(&dir, "out.zip", "../", dir.files("world"));
    dir.refuses("check out.zip", "leads out");
}

mod corpus {
    use sha2::{Digest, Sha256};

    use super::*;

    #[test]
    #[ignore = "needs NBT_CORPUS"]
    fn real_worlds_read_as_in_mojangs_leveldb() {
        let (corpus, dir) = (crate::corpus::corpus(), Sandbox::new());
        let hex = |hash: Sha256| hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect::<String>();
        let table = std::fs::read_to_string(corpus.join("BEDROCK.tsv")).unwrap();
        assert!(table.lines().count() > 1);
        for row in table.lines().skip(1).map(|row| Vec::from_iter(row.split('\t'))) {
            let (world, mut hash) = (corpus.join(row[0]), Sha256::new());
            let pairs = our_pairs(&world);
            pairs
                .iter()
                .flat_map(|(key, value)| [key, value])
                .for_each(|part| hash.update([&(part.len() as u32).to_le_bytes()[..], part].concat()));
            let tally = |line: &str| {
                let run = Run::from(dir.command(line).arg(&world).output().unwrap());
                assert_ne!(run.code, Some(2), "{run:?}");
                let mut lines: Vec<_> = run.out.lines().map(|line| line.split_once('\t').unwrap()).collect();
                lines.sort_by_key(|&(_, name)| name);
                let text: String = lines.iter().map(|(count, name)| format!("{count}\t{name}\n")).collect();
                [
                    lines.iter().map(|(count, _)| count.parse::<u64>().unwrap()).sum::<u64>().to_string(),
                    hex(Sha256::new_with_prefix(text)),
                ]
            };
            let [orphans, _] = tally("get identifier --key 'orphans*' --tally");
            let found = [
                &[pairs.len().to_string(), hex(hash)][..],
                &tally("get identifier --key '*/entities*' --tally --raw"),
                &[orphans],
                &tally("get id --key '*/block_entities' --tally --raw"),
                &tally("blocks"),
            ];
            assert_eq!(found.concat(), row[1..], "{}", row[0]);
            Run::from(dir.command("check").arg(&world).output().unwrap()).exits(0);
        }
    }
}
