//! How files are replaced: whole or not at all, under the world's lock, with backups.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::process::Command;
use std::time::{SystemTime, UNIX_EPOCH};

use nbtkit::world::{Event, SaveOptions, Walk};
use nbtkit::{NbtTag, WorldLock};
use rustix::fs::{FlockOperation, fcntl_lock};

use crate::support::*;

const EDIT: &str = "set DataVersion 1 world --write";

#[test]
fn after_a_kill_each_file_is_old_or_new_and_a_second_run_finishes() {
    let dir = Sandbox::new();
    let region = (0..4).fold(RawRegion::new(), |region, slot| region.with_stream(slot, PLAIN, &chunk_of_size(100_000)));
    let names: Vec<_> = (10..30).map(|x| format!("world/region/r.{x}.0.mca")).collect();
    dir.write(LEVEL, gzip(&java("{Data:{}}")));
    let edit = "set InhabitedTime 2 world --write --backup saved";
    for progress in [0, 5, 11] {
        names.iter().for_each(|name| dir.write(name, &region));
        let mut child = dir.command(edit).spawn().unwrap();
        let is_saving = || {
            let mut later = names[progress..].iter().map(|name| name.replace("/r.", "/.r.") + ".nbtkit-tmp");
            later.any(|temporary| dir.has(&temporary))
        };
        while !is_saving() && child.try_wait().unwrap().is_none() {}
        child.kill().unwrap();
        child.wait().unwrap();
        for name in &names {
            let is_old = dir.read(name) == region.0;
            assert!(is_old || dir.ok(&format!("get InhabitedTime {name} --sum")) == "8", "{name}");
        }
        dir.ok(edit);
        assert_eq!(dir.ok("get InhabitedTime world --tally"), "80\t2L");
        assert_eq!(dir.files("world").len(), names.len() + 1);
        assert!(dir.files("saved").values().eq(names.iter().map(|_| &region.0)));
        dir.remove("saved");
    }
}

#[test]
fn a_write_past_a_file_size_limit_changes_nothing() {
    let dir = Sandbox::with_world();
    for side in ["world", "backup"] {
        dir.write(format!("{side}/large.nbt"), chunk_of_size(50_000));
    }
    for line in ["set InhabitedTime 2 world --write", "prune --inhabited-below 30s world --write --no-backup"] {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("ulimit -f 8; exec \"$0\" {line}"), env!("CARGO_BIN_EXE_nbtkit")]);
        Run::from(shell.current_dir(dir.path(".")).output().unwrap()).exits(2).says("too large");
        assert_eq!(dir.differing("world", "backup"), [""; 0]);
    }
}

#[test]
fn a_world_locked_by_another_process_is_read_but_not_written() {
    let dir = Sandbox::with_world();
    dir.link("link.dat", LEVEL);
    dir.write("world/session.lock", "☃");
    let session = File::options().write(true).open(dir.path("world/session.lock")).unwrap();
    fcntl_lock(&session, FlockOperation::NonBlockingLockExclusive).unwrap();
    for line in [
        EDIT,
        "set DataVersion 1 . --write --force",
        "set DataVersion 1 world/DIM-1/region/r.0.0.mca --write",
        "set Data.GameType 1 link.dat --write",
        "set Data.GameType 1 backup/level.dat -o world/level.dat",
        "convert backup/level.dat world/level.dat --force",
        "prune --inhabited-below 30s world/region --write --no-backup",
        "restore backup world --chunk 0,0 --write",
    ] {
        // Not `refuses`: reading the lock's file would release the lock.
        dir.run(line).exits(2).says("in use");
    }
    dir.ok("check world");
    dir.ok("set DataVersion 1 world");
    assert_eq!(dir.differing("world", "backup"), ["session.lock"]);
    drop(session);
    dir.ok(EDIT);
    assert_eq!(dir.read("world/session.lock"), "☃".as_bytes());
}

#[test]
fn the_lock_is_held_from_the_first_save_to_the_last() {
    let dir = Sandbox::with_world();
    let edit = nbtkit::Edit::set("DataVersion".parse().unwrap(), 2);
    let try_to_write = |_: Event<()>| Ok(_ = dir.run(EDIT).exits(2).says("in use"));
    let summary = Walk::new([dir.path("world")]).edit(&edit, &SaveOptions::in_place(), |_, _, _| Ok(()), try_to_write);
    assert_eq!(summary.unwrap().files, 10);

    let lock = WorldLock::acquire(dir.path("world"), false).unwrap();
    nbtkit::replace_file(dir.path("world/note.snbt"), b"{}").unwrap();
    dir.run(EDIT).exits(2).says("in use");
    drop(lock);
    assert!(!dir.has("world/session.lock"));
}

#[test]
fn an_old_world_that_was_just_played_needs_force() {
    let dir = Sandbox::with_world();
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis();
    dir.write("world/session.lock", [0; 8]);
    dir.ok(&format!("set Data.LastPlayed {now} {LEVEL} --write"));
    dir.refuses(EDIT, "--force");
    dir.ok(&format!("{EDIT} --force"));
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
fn mode_owner_and_links_survive_an_edit() {
    let dir = Sandbox::with_world();
    for (number, file) in [GUEST, TERRAIN].into_iter().enumerate() {
        let real = format!("real{number}");
        fs::rename(dir.path(file), dir.path(&real)).unwrap();
        dir.link(file, &real);
        fs::set_permissions(dir.path(file), Permissions::from_mode(0o640)).unwrap();
        // Only the superuser can give a file away.
        let _ = std::os::unix::fs::chown(dir.path(file), Some(1234), Some(5678));
        let access = || fs::metadata(dir.path(file)).map(|file| (file.mode(), file.uid(), file.gid())).unwrap();
        let (old_access, old_bytes) = (access(), dir.read(&real));
        dir.ok(&format!("set DataVersion 1 {file} --write"));
        assert!(dir.path(file).is_symlink() && dir.read(&real) != old_bytes);
        assert_eq!(access(), old_access);
    }
}

#[test]
fn what_a_restore_creates_belongs_to_the_owner_of_the_world() {
    let dir = Sandbox::with_world();
    dir.remove("world/DIM-1");
    // Only the superuser can give a file away.
    let _ = std::os::unix::fs::chown(dir.path(LEVEL), Some(1234), None);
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
    let (saved, original) = (dir.files("saved"), dir.files("backup"));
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
    assert_eq!(Vec::from_iter(dir.files("saved").into_keys()), ["backup/level.dat", "world/level.dat"]);
}
