//! How files are replaced: whole or not at all, under the world's lock, with backups.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::os::unix::process::ExitStatusExt;

use nbtkit::NbtTag;
use nbtkit::world::{SaveOptions, Walk};

use crate::support::*;

const EDIT: &str = "set ..DataVersion 1 world --write";

#[test]
fn after_a_kill_each_file_is_old_or_new_and_a_second_run_finishes() {
    let dir = Sandbox::new();
    let region = (0..4).fold(RawRegion::new(), |region, slot| region.with_stream(slot, PLAIN, &chunk_of_size(100_000)));
    let names: Vec<_> = (10..30).map(|x| format!("world/region/r.{x}.0.mca")).collect();
    dir.write(LEVEL, gzip(&java("{Data:{}}")));
    let edit = "set InhabitedTime 2 world --write --backup saved";
    // Returns whether the kill came in the middle of a save. It may come too late.
    let kill_and_finish = |progress: usize| {
        names.iter().for_each(|name| dir.write(name, &region));
        let mut child = dir.command(edit).spawn().unwrap();
        let is_saving = || {
            let mut later = names[progress..].iter().map(|name| name.replace("/r.", "/.r.") + ".nbtkit-tmp");
            later.any(|temporary| dir.has(&temporary))
        };
        while !is_saving() && child.try_wait().unwrap().is_none() {}
        child.kill().unwrap();
        let was_killed = child.wait().unwrap().signal() == Some(9);
        let was_interrupted = was_killed && is_saving() && names.iter().any(|name| dir.read(name) == region.0);
        for name in &names {
            let is_old = dir.read(name) == region.0;
            assert!(is_old || dir.ok(&format!("get InhabitedTime {name} --sum")) == "8", "{name}");
        }
        dir.ok(edit);
        assert_eq!(dir.ok("get InhabitedTime world --tally"), "80\t2L");
        assert_eq!(dir.files("world").len(), names.len() + 1);
        assert!(dir.copies("saved").values().eq(names.iter().map(|_| &region.0)));
        dir.remove("saved");
        was_interrupted
    };
    for progress in [0, 5, 11] {
        assert!((0..50).any(|_| kill_and_finish(progress)), "no kill interrupted a save from file {progress} on");
    }
}

#[test]
fn a_write_past_a_file_size_limit_changes_nothing() {
    let dir = Sandbox::with_world();
    for side in ["world", "backup"] {
        dir.write(format!("{side}/large.nbt"), chunk_of_size(50_000));
    }
    for line in ["set InhabitedTime 2 world --write", "prune --inhabited-below 30s world --write --no-backup"] {
        dir.run_after("ulimit -f 8", line).exits(2).says("too large");
        assert_eq!(dir.differing("world", "backup"), [""; 0]);
    }
}

#[test]
fn a_file_that_changed_after_it_was_read_is_left() {
    let dir = Sandbox::new();
    dir.write("a.nbt", java("{a:1}"));
    let rewrite = |_: &nbtkit::world::Visit<'_>, _: &mut nbtkit::world::Output<'_, '_, ()>| {
        dir.write("a.nbt", java("{theirs:1}"));
        "{ours:1}".parse::<NbtTag>().map(Some)
    };
    let saved =
        Walk::new([dir.path("a.nbt")]).rewrite(&SaveOptions::in_place(), rewrite, |event| event.item().map(drop));
    assert!(saved.unwrap_err().to_string().contains("changed after it was read"));
    assert_eq!(Vec::from_iter(dir.files(".").into_values()), [java("{theirs:1}")]);
}

#[test]
fn mode_and_links_survive_an_edit() {
    assert_access_survives(None, None);
}

#[test]
#[ignore = "needs the superuser, to give a file away"]
fn as_root_the_owner_survives_an_edit() {
    assert_access_survives(Some(1234), Some(5678));
}

fn assert_access_survives(owner: Option<u32>, group: Option<u32>) {
    let dir = Sandbox::with_world();
    for (number, file) in [GUEST, TERRAIN].into_iter().enumerate() {
        let real = format!("real{number}");
        fs::rename(dir.path(file), dir.path(&real)).unwrap();
        dir.link(file, &real);
        fs::set_permissions(dir.path(file), Permissions::from_mode(0o640)).unwrap();
        chown(dir.path(file), owner, group).unwrap();
        let access = || fs::metadata(dir.path(file)).map(|file| (file.mode(), file.uid(), file.gid())).unwrap();
        let (old_access, old_bytes) = (access(), dir.read(&real));
        dir.ok(&format!("set DataVersion 1 {file} --write"));
        assert!(dir.path(file).is_symlink() && dir.read(&real) != old_bytes);
        assert_eq!(access(), old_access);
    }
}

#[test]
#[ignore = "needs the superuser, to give a file away"]
fn as_root_what_a_restore_creates_belongs_to_the_owner_of_the_world() {
    let dir = Sandbox::with_world();
    dir.remove("world/DIM-1");
    chown(dir.path(LEVEL), Some(1234), None).unwrap();
    dir.ok("restore backup world --chunk 0,0 --dimension nether --write");
    let owner = |path| fs::metadata(dir.path(path)).unwrap().uid();
    assert_eq!(["world/DIM-1", "world/DIM-1/poi", "world/DIM-1/poi/r.0.0.mca"].map(owner), [owner(LEVEL); 3]);
}

#[test]
fn a_file_with_nothing_to_change_is_not_rewritten() {
    let dir = Sandbox::with_world();
    let identities = || [GUEST, "world/region/r.-1.0.mca"].map(|file| fs::metadata(dir.path(file)).unwrap().ino());
    let before = identities();
    assert!(dir.ok("set DataVersion 4082 world --write").ends_with("changed 1 document in 1 file"));
    assert_eq!(identities(), before);
}

#[test]
fn a_backup_has_the_changed_files_and_is_never_overwritten() {
    let dir = Sandbox::with_world();
    dir.ok("remove ..oldmod:data world --write --backup saved");
    let (saved, original) = (dir.copies("saved"), dir.files("backup"));
    assert_eq!(Vec::from_iter(saved.keys().cloned()), dir.differing("world", "backup"));
    assert!(saved.len() == 2 && saved.iter().all(|(name, bytes)| original[name] == *bytes));
    dir.refuses(&format!("set DataVersion 1 {TERRAIN} --write --backup saved"), "exists already");
    dir.refuses(&format!("set DataVersion 1 {GUEST} --write --backup saved"), "exists already");
    dir.refuses(&format!("set DataVersion 1 {GUEST} --write --backup world"), "exists already");
}

#[test]
fn a_backup_may_not_lie_inside_an_input() {
    let dir = Sandbox::with_world();
    dir.link("alias", "world");
    for folder in ["world", "world/new/saved", "alias/saved", "backup/../world/saved", "new/../world/saved"] {
        dir.refuses(&format!("{EDIT} --backup {folder}"), "inside the input");
    }
}

#[test]
fn files_of_one_name_in_several_worlds_each_get_a_backup() {
    let dir = Sandbox::with_world();
    dir.ok("set Data.GameType 1 world/level.dat backup/level.dat --write --backup saved");
    assert_eq!(Vec::from_iter(dir.copies("saved").into_keys()), ["backup/level.dat", "world/level.dat"]);
}

#[test]
fn after_a_kill_between_an_external_file_and_its_region_the_same_command_finishes() {
    let dir = Sandbox::new();
    let region = RawRegion::new().with_stream(0, 128 + PLAIN, &[]).with(1, &terrain(1, 0, 1));
    dir.write(TERRAIN, &region);
    dir.write("world/region/c.0.0.mcc", chunk_of_size(OVERSIZED));
    let (edit, before) = ("set InhabitedTime 2 world --write --backup saved", dir.files("world"));
    dir.ok(edit);
    dir.write(TERRAIN, &region);
    dir.ok(edit);
    assert_eq!(dir.ok("get InhabitedTime world --values"), "2L\n2L");
    assert!(dir.copies("saved") == before);
    dir.refuses("set InhabitedTime 3 world --write --backup saved", "exists already");
}

#[test]
fn an_output_replaces_another_file_only_on_request() {
    let dir = Sandbox::with_world();
    dir.link("alias.dat", LEVEL);
    for edit in [
        format!("set Data.GameType 1 {LEVEL} -o backup/level.dat"),
        format!("set InhabitedTime 1 {TERRAIN} -o backup/region/r.0.0.mca"),
        format!("prune --inhabited-below 30s {TERRAIN} -o backup/region/r.0.0.mca"),
    ] {
        dir.refuses(&edit, "--overwrite");
        dir.ok(&format!("{edit} --overwrite"));
    }
    assert_eq!(dir.differing("world", "backup"), ["level.dat", "region/r.0.0.mca"]);
    dir.ok(&format!("set Data.GameType 2 {LEVEL} -o alias.dat"));
    assert_eq!(dir.ok(&format!("get Data.GameType {LEVEL}")), "2");
}

#[test]
fn converting_a_file_onto_itself_keeps_comments_and_a_change_made_meanwhile() {
    let dir = Sandbox::new();
    dir.write("a.snbt", "# why\n{a:1}");
    dir.refuses("convert a.snbt ./a.snbt --force", "comments");

    // The command waits at the pipe after it has looked at its output.
    rustix::fs::mkfifoat(rustix::fs::CWD, dir.path("pipe"), 0o600.into()).unwrap();
    let child = dir.command("convert pipe a.snbt --force").spawn().unwrap();
    let mut pipe = fs::File::options().write(true).open(dir.path("pipe")).unwrap();
    dir.write("a.snbt", "{theirs:1}");
    std::io::Write::write_all(&mut pipe, b"{ours:1}").unwrap();
    drop(pipe);
    Run::from(child.wait_with_output().unwrap()).exits(2).says("changed after it was read");
    assert_eq!(dir.read("a.snbt"), b"{theirs:1}");
}

#[test]
#[ignore = "needs the superuser, to give a file away"]
fn as_root_a_stray_level_dat_gains_no_files() {
    let dir = Sandbox::with_world();
    dir.write("level.dat", dir.read(LEVEL));
    let owner = |path| fs::metadata(dir.path(path)).unwrap().uid();
    chown(dir.path("level.dat"), Some(1234), None).unwrap();
    dir.ok(&format!("convert {LEVEL} new.snbt"));
    dir.ok(&format!("{EDIT} --backup saved"));
    assert_eq!(["new.snbt", "saved", "saved/region", "saved/region/r.0.0.mca"].map(owner), [owner("."); 4]);
}

#[test]
fn an_edit_of_one_chunk_is_refused_where_several_dimensions_have_it() {
    let dir = Sandbox::with_world();
    for line in ["set InhabitedTime 1 world --chunk 0,0", "prune --inhabited-below 30s world --chunk 9,0 --no-backup"] {
        dir.refuses(
            &format!("{line} --write"),
            "minecraft:overworld (world/region), minecraft:the_nether (world/DIM-1/region)",
        );
    }
    dir.ok("set InhabitedTime 1 world/DIM-1 --chunk 0,0 --write");
    assert_eq!(dir.differing("world", "backup"), ["DIM-1/region/r.0.0.mca"]);
}

#[test]
fn an_edit_of_the_single_players_file_alone_says_where_the_game_reads() {
    let dir = Sandbox::with_world();
    let own = "world/playerdata/00000000-0000-0001-0000-000000000001.dat";
    dir.run(&format!("set Health 1 {own}")).exits(0).says("Data.Player in level.dat");
    dir.run(&format!("set Health 1 {own} --write")).exits(0).says("Data.Player in level.dat");
    dir.ok(&format!("set Health 1 {GUEST} --write"));
    dir.ok("set ..Health 2 world --write");
}

#[test]
fn saves_have_one_order_and_one_result_for_any_number_of_threads() {
    let outcomes = [1, 3, 16].map(|threads| {
        let dir = Sandbox::new();
        for (x, folder) in (0..12).flat_map(|x| ["region", "poi", "entities"].map(|folder| (x, folder))) {
            let add = |region: RawRegion, slot| region.with(slot, &terrain(0, 0, slot as i64));
            dir.write(format!("world/{folder}/r.{x}.0.mca"), (0..[150, 2, 70][x % 3]).fold(RawRegion::new(), add));
        }
        (0..9).for_each(|number| dir.write(format!("world/{}{number}.nbt", "n".repeat(200)), terrain(0, 0, 0)));
        let lines = ["set xPos 1 world --backup a", "prune --inhabited-below 9 --margin 0 world --backup b"];
        let runs = lines.map(|line| dir.run(&format!("{line} --write -j{threads}")).exits(0));
        (runs, dir.ok("show world"), dir.copies("a"))
    });
    let [set, prune] = &outcomes[0].0;
    assert_eq!((set.column(1).len(), prune.column(1).len()), (45, 36));
    assert_eq!(prune.column(1)[..3], ["entities", "poi", "region"].map(|folder| format!("world/{folder}/r.0.0.mca")));
    assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]));
}

#[test]
fn a_walk_that_is_stopped_drops_the_files_that_it_has_staged() {
    let dir = Sandbox::with_world();
    let edit = nbtkit::Edit::set("DataVersion".parse().unwrap(), 2);
    let stop = |_: nbtkit::world::Event<()>| Err(std::io::Error::other("enough").into());
    let walk = Walk::new([dir.path("world")]).threads(4);
    assert!(walk.edit(&edit, &SaveOptions::in_place(), |_, _, _| Ok(()), stop).is_err());
    assert_eq!(dir.differing("world", "backup"), ["DIM-1/entities/r.0.0.mca"]);
}
