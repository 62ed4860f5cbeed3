//! Real files, from the folder that `NBT_CORPUS` names.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::PathBuf;

use fastnbt::Value;
use sha2::{Digest, Sha256};

use crate::support::*;

const WORLDS: [&str; 3] = ["worlds/java-1.20.5", "worlds/java-1.21.3", "worlds/java-26.1"];

pub fn corpus() -> PathBuf {
    std::path::absolute(std::env::var_os("NBT_CORPUS").expect("NBT_CORPUS names the corpus")).unwrap()
}

/// A copy of each world, as `world`.
fn worlds() -> impl Iterator<Item = Sandbox> {
    WORLDS.into_iter().map(|world| {
        let dir = Sandbox::new();
        dir.copy(corpus().join(world), "world");
        dir
    })
}

/// Every decompressed document of a world by its file and slot, read by other crates.
fn documents(dir: &Sandbox) -> BTreeMap<(String, usize), Vec<u8>> {
    let mut documents = BTreeMap::new();
    for (name, bytes) in dir.files("world") {
        if name.ends_with(".dat") {
            let mut plain = Vec::new();
            flate2::read::GzDecoder::new(&bytes[..]).read_to_end(&mut plain).unwrap();
            documents.insert((name, 0), plain);
        } else if name.ends_with(".mca") && !bytes.is_empty() {
            let mut region = mca::RegionReader::new(&bytes).unwrap();
            for slot in 0..1024 {
                let chunk = region.chunk((slot % 32) as u8, (slot / 32) as u8).unwrap();
                documents.extend(chunk.map(|chunk| ((name.clone(), slot), chunk.to_vec())));
            }
        }
    }
    documents
}

#[test]
#[ignore = "needs the corpus in NBT_CORPUS"]
fn every_file_prints_as_an_independent_reader_expects() {
    let corpus = corpus();
    let dir = Sandbox::new();
    for row in std::fs::read_to_string(corpus.join("EXPECTED.tsv")).unwrap().lines().skip(1) {
        let [path, format, compression, readable, damaged, sha256] = row.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        let run = |line| dir.command(line).arg(corpus.join(path)).output().unwrap();
        let shown = run("show --compact");
        assert_eq!(format!("{:x}", Sha256::digest(&shown.stdout)), sha256, "{path}");
        let shown = Run::from(shown).exits(if damaged == "0" { 0 } else { 2 });
        let failures = shown.err.lines().filter(|line| !line.contains("warning"));
        assert_eq!([shown.out.lines().count(), failures.count()].map(|n| n.to_string()), [readable, damaged], "{path}");
        if format != "region" {
            let info = &Run::from(run("info --json")).records()[0];
            assert_eq!([&info["format"], &info["compression"]], [format, compression], "{path}");
        }
    }
}

#[derive(Default)]
struct Census {
    ids: BTreeMap<String, usize>,
    counts: i64,
    chests: usize,
}

impl Census {
    /// `is_repeat` marks the copy of the single player, which only `find` sees.
    fn add(&mut self, key: &str, value: &Value, is_repeat: bool) {
        match value {
            Value::Compound(entries) => entries.iter().for_each(|(key, value)| self.add(key, value, is_repeat)),
            Value::List(elements) => elements.iter().for_each(|element| self.add("", element, is_repeat)),
            Value::String(text) => {
                self.chests += usize::from(text.contains("chest"));
                if key == "id" && !is_repeat {
                    *self.ids.entry(format!("{text:?}")).or_default() += 1;
                }
            }
            _ if key == "count" && !is_repeat => self.counts += value.as_i64().unwrap(),
            _ => {}
        }
    }
}

#[test]
#[ignore = "needs the corpus in NBT_CORPUS"]
fn queries_agree_with_a_plain_walk_of_owned_trees() {
    for dir in worlds() {
        let mut census = Census::default();
        for ((name, _), bytes) in documents(&dir) {
            let mut root: Value = fastnbt::from_bytes(&bytes).unwrap();
            if let ("level.dat", Value::Compound(root)) = (name.as_str(), &mut root)
                && let Some(Value::Compound(data)) = root.get_mut("Data")
            {
                data.remove("Player").iter().for_each(|player| census.add("", player, dir.has("world/playerdata")));
            }
            census.add("", &root, false);
        }
        let tally = dir.run("get ..id world --tally").exits(0);
        let rows = tally.column(1).into_iter().zip(tally.column(0)).filter(|(id, _)| id.starts_with('"'));
        assert_eq!(census.ids, rows.map(|(id, count)| (id.to_owned(), count.parse().unwrap())).collect());
        assert_eq!(dir.run("get ..count world --sum").out, format!("{}\n", census.counts));

        let found = dir.run("find chest world --json").records();
        assert_eq!(found.len(), census.chests);
        for hit in found {
            let mut get = dir.command("get --json --values");
            get.args([&hit["path"], &hit["file"]].map(|text| text.as_str().unwrap()));
            get.args(hit.get("chunk").map(|chunk| format!("--chunk={},{}", chunk[0], chunk[1])));
            assert_eq!(Run::from(get.output().unwrap()).records(), [hit["value"].clone()], "{hit}");
        }
    }
}

#[test]
#[ignore = "needs the corpus in NBT_CORPUS"]
fn the_worlds_pass_the_check_and_peeking_agrees() {
    for dir in worlds() {
        assert_eq!(dir.ok("check world"), "");
        assert!(dir.ok("get InhabitedTime world --peek") == dir.ok("get InhabitedTime world"));
    }
}

#[test]
#[ignore = "needs the corpus in NBT_CORPUS"]
fn check_reports_every_chunk_that_is_damaged_on_purpose() {
    let corpus = corpus();
    let dir = Sandbox::new();
    dir.write("test.mca", dir.read(corpus.join("regions/twoolie/regiontest.mca")));
    let (check, show) =
        (dir.run("check test.mca").exits(2).says("compression type 0"), dir.run("show test.mca").exits(2));
    for failure in show.err.lines().filter(|line| !line.contains("warning") && !check.err.contains(line)) {
        assert!(check.column(0).iter().any(|location| failure.contains(&format!("{location}: "))), "{failure}");
    }
    for cause in ["shares sectors", "longer than its sectors"] {
        assert!(check.out.contains(cause), "{}", check.out);
    }
    dir.run("prune --damaged test.mca --write --no-backup").exits(2);
    let after = dir.run("show test.mca").exits(2);
    assert_eq!((after.out, after.err), (show.out, check.err));
}

#[test]
#[ignore = "needs the corpus in NBT_CORPUS"]
fn a_bulk_edit_changes_no_other_byte() {
    let key = b"\x04\0\x0dInhabitedTime";
    for dir in worlds() {
        let mut expected = documents(&dir);
        for bytes in expected.values_mut() {
            if let Some(at) = bytes.windows(key.len()).position(|window| window == key) {
                bytes[at + key.len()..][..8].copy_from_slice(&123_456_789i64.to_be_bytes());
            }
        }
        dir.ok("set InhabitedTime 123456789 world --write");
        assert!(documents(&dir) == expected);
    }
}
