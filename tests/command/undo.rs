//! `restore --all`, and the command that a run with a backup prints.

use crate::support::*;

const PRUNE: &str = "prune --inhabited-below 30s --write --backup saved";
const RECORD: &str = "saved/nbtkit-undo.txt";

/// Runs `line`, then the command that it prints, and expects every file to be as before.
#[track_caller]
fn undoes(dir: &Sandbox, line: &str, folder: &str) -> String {
    let before = dir.files(folder);
    let out = dir.run(line).exits(0).out;
    assert!(dir.files(folder) != before, "{line}");
    let undo = out.lines().last().unwrap().strip_prefix("to undo: nbtkit ").expect(&out);
    dir.ok(undo);
    assert!(dir.files(folder) == before, "{undo}");
    undo.to_owned()
}

#[test]
fn the_printed_command_undoes_a_run_on_any_input() {
    for input in ["world", "world/DIM-1", "world/region", TERRAIN] {
        let undo = undoes(&Sandbox::with_world(), &format!("{PRUNE} {input}"), "world");
        assert_eq!(undo, "restore saved world --all --write");
    }
    let dir = Sandbox::with_world();
    dir.copy("world", "my server/it's");
    dir.copy("world", "my server/beta");
    undoes(&dir, "set ..DataVersion 1 'my server' --write --backup='-a 100% b'", "my server");
    dir.write("loose/a.bin", java("{a:1}"));
    undoes(&dir, "set a 2 loose/a.bin --write --backup one", "loose");
    undoes(&dir, "set a 2 loose/a.bin -o loose/new.bin --backup two", "loose");
    undoes(&dir, "set Data.GameType 3 world/level.dat backup/level.dat --write --backup three", "backup");
}

#[test]
fn it_previews_and_may_be_repeated_or_undone_itself() {
    let dir = Sandbox::with_world();
    dir.ok(&format!("{PRUNE} world"));
    let pruned = dir.files("world");
    assert!(dir.ok("restore saved world --all").ends_with("would restore 4 files; add --write to save"));
    assert!(dir.files("world") == pruned);
    dir.refuses("restore saved world --all --chunk 0,0 --write", "whole files");
    dir.refuses("restore saved world --all --write --backup saved", "another");
    undoes(&dir, "restore saved world --all --write --backup again", "world");
    dir.ok("restore saved world --all --write");
    assert!(dir.ok("restore saved world --all --write").starts_with("nothing to change"));
}

#[test]
fn created_files_go_unless_they_have_changed() {
    let dir = Sandbox::with_world();
    dir.write("backup/region/c.0.0.mcc", zlib(&chunk_of_size(OVERSIZED)));
    let mut big = nbtkit::region::RegionWriter::open(dir.path("backup/region/r.0.0.mca")).unwrap();
    let (chunk, codec) = (nbtkit::region::ChunkPos::new(0, 0), nbtkit::region::ChunkCompression::Zlib);
    big.set_chunk(chunk, chunk_of_size(OVERSIZED), codec).and_then(|()| big.save()).unwrap();
    dir.remove("world/poi/r.0.0.mca");
    undoes(&dir, "restore backup world --chunk 0,0 --write --backup first", "world");

    dir.ok("restore backup world --chunk 0,0 --write --backup saved");
    assert!(dir.has("world/region/c.0.0.mcc"));
    let record = String::from_utf8(dir.read(RECORD)).unwrap();
    let interrupted: String = record.split_inclusive('\n').filter(|line| !line.starts_with("left")).collect();
    dir.write(RECORD, interrupted + "left\tcut sho");
    dir.refuses("restore saved world --all --write", "interrupted");
    dir.write(RECORD, record);
    dir.ok("set DataVersion 1 world/poi/r.0.0.mca --write");
    dir.refuses("restore saved world --all --write", "has changed since");
}

#[test]
fn later_changes_to_a_saved_file_get_a_warning_and_another_world_is_refused() {
    let dir = Sandbox::with_world();
    dir.ok(&format!("{PRUNE} world"));
    dir.copy("world", "twin");
    dir.ok("restore saved twin --all --write");
    assert_eq!(dir.differing("twin", "backup"), [""; 0]);
    dir.ok(&format!("set DataVersion 1 {TERRAIN} twin/region --write"));
    dir.refuses("restore saved twin --all --write", "the backup is of");
    dir.run("restore saved world --all --write").exits(0).says("region/r.0.0.mca: warning: changed since");
    assert_eq!(dir.differing("world", "backup"), [""; 0]);
}

#[test]
fn a_backup_of_copies_alone_restores_what_has_a_place() {
    for input in ["world", "world/DIM-1", "world/region", TERRAIN] {
        let dir = Sandbox::with_world();
        dir.run(&format!("{PRUNE} {input}")).exits(0);
        dir.remove(RECORD);
        dir.write("saved/notes.txt", "mine");
        dir.copy("world", "server/alpha");
        dir.refuses("restore saved server --all --write", "cannot tell where");
        dir.run(&format!("restore saved {input} --all --write")).exits(0).says("notes.txt: not restored");
        assert_eq!(dir.differing("world", "backup"), [""; 0], "{input}");
    }
}

#[test]
fn only_the_named_part_comes_back_and_runs_may_share_a_folder() {
    let dir = Sandbox::with_world();
    dir.copy("world", "other");
    dir.ok(&format!("{PRUNE} world"));
    dir.ok("set Data.GameType 3 other --write --backup saved");
    dir.run("restore saved world/DIM-1 --all --write").exits(0).says("not restored");
    assert_eq!(dir.differing("world", "backup"), ["entities/r.0.0.mca", "poi/r.0.0.mca", "region/r.0.0.mca"]);
    dir.refuses("restore saved backup --all --write", "several places");
    for world in ["world", "other"] {
        dir.run(&format!("restore saved {world} --all --write")).exits(0);
        assert_eq!(dir.differing(world, "backup"), [""; 0]);
    }
}

#[test]
fn a_record_that_is_not_understood_or_lacks_its_copy_is_refused() {
    let dir = Sandbox::with_world();
    dir.ok(&format!("{PRUNE} world"));
    let record = String::from_utf8(dir.read(RECORD)).unwrap();
    for line in ["renamed\ta\tb\n", "created\ta\t../backup/level.dat\n"] {
        dir.write(RECORD, record.clone() + line);
        dir.refuses("restore saved world --all --write", "is not understood");
    }
    dir.write(RECORD, record);
    dir.remove("saved/poi");
    dir.refuses("restore saved world --all --write", "lost this copy");
}
