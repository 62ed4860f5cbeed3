//! A world in use is never written.

use std::fs::File;
use std::time::{SystemTime, UNIX_EPOCH};

use nbtkit::world::{Event, SaveOptions, Walk};
use nbtkit::{Reason, WorldLock};
use rustix::fs::{FlockOperation, fcntl_lock};

use crate::support::*;

const EDIT: &str = "set ..DataVersion 1 world --write";

/// Holds the lock as the game does.
fn open_in_game(dir: &Sandbox) -> File {
    dir.write("world/session.lock", "☃");
    let session = File::options().write(true).open(dir.path("world/session.lock")).unwrap();
    fcntl_lock(&session, FlockOperation::NonBlockingLockExclusive).unwrap();
    session
}

fn minutes_ago(minutes: i64) -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_millis() as i64 - minutes * 60_000
}

#[test]
fn a_world_locked_by_another_process_is_read_but_not_written() {
    let dir = Sandbox::with_world();
    dir.link("link.dat", LEVEL);
    let session = open_in_game(&dir);
    for line in [
        EDIT,
        "set DataVersion 1 . --write --force",
        "set DataVersion 1 world/DIM-1/region/r.0.0.mca --write",
        "set Data.GameType 1 link.dat --write",
        "set Data.GameType 1 backup/level.dat -o world/level.dat --overwrite",
        "convert backup/level.dat world/level.dat --force",
        "prune --inhabited-below 30s world/region --write --no-backup",
        "restore backup world --chunk 0,0 --write",
        "restore backup world --all --write",
    ] {
        // Not `refuses`: reading the lock's file would release the lock.
        dir.run(line).exits(2).says("in use");
    }
    dir.ok("check world");
    dir.ok("set ..DataVersion 1 world");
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

    let lock = WorldLock::acquire(dir.path("world")).unwrap();
    nbtkit::replace_file(dir.path("world/note.snbt"), b"{}").unwrap();
    dir.run(EDIT).exits(2).says("in use");
    drop(lock);
    assert!(!dir.has("world/session.lock"));
}

#[test]
fn the_lock_counts_without_a_level_dat_and_above_a_nested_one() {
    let dir = Sandbox::with_world();
    for folder in ["DIM-1", "dimensions/mod/caves", "any name"] {
        dir.write(format!("world/{folder}/level.dat"), dir.read(LEVEL));
        dir.write(format!("world/{folder}/region/r.0.0.mca"), dir.read(TERRAIN));
    }
    dir.remove(LEVEL);
    let _session = open_in_game(&dir);
    for input in ["world", TERRAIN, "world/DIM-1", "world/dimensions/mod/caves/region", "'world/any name'"] {
        dir.run(&format!("set DataVersion 1 {input} --write")).exits(2).says("in use");
    }
}

#[test]
fn the_lock_stays_held_when_its_file_is_among_the_inputs() {
    let dir = Sandbox::with_world();
    dir.write("world/session.lock", "☃");
    dir.link("world/alias.dat", "world/session.lock");
    let edit = nbtkit::Edit::set("DataVersion".parse().unwrap(), 2);
    let try_to_write = |_: Event<()>| Ok(_ = dir.run(EDIT).exits(2).says("in use"));
    let walk = Walk::new(["world/session.lock", "world"].map(|input| dir.path(input)));
    assert_eq!(walk.edit(&edit, &SaveOptions::in_place(), |_, _, _| Ok(()), try_to_write).unwrap().files, 10);
}

#[test]
fn a_lock_that_the_program_itself_lost_is_noticed_before_the_next_save() {
    let dir = Sandbox::with_world();
    dir.write("world/session.lock", "☃");
    let _lock = WorldLock::acquire(dir.path("world")).unwrap();
    dir.read("world/session.lock");
    // The command takes the lock, and keeps it while it waits for its input.
    let mut other = dir.command("convert - world/new.nbt").stdin(std::process::Stdio::piped()).spawn().unwrap();
    while dir.run("convert backup/level.dat world/probe.nbt --force").code == Some(0) {
        if other.try_wait().unwrap().is_some() {
            other = dir.command("convert - world/new.nbt").stdin(std::process::Stdio::piped()).spawn().unwrap();
        }
    }
    assert_eq!(nbtkit::replace_file(dir.path(LEVEL), b"").unwrap_err().reason(), Some(Reason::InUse));
    drop(other.stdin.take());
    other.wait().unwrap();
}

#[test]
fn an_old_world_that_was_opened_or_saved_in_the_last_six_minutes_needs_force() {
    for (opened, saved, is_in_use) in [(60, 5, true), (5, 60, true), (7, 7, false)] {
        let dir = Sandbox::with_world();
        dir.ok(&format!("set Data.LastPlayed {} {LEVEL} --write", minutes_ago(saved)));
        dir.write("world/session.lock", minutes_ago(opened).to_be_bytes());
        if is_in_use {
            dir.refuses(EDIT, "--force");
            dir.refuses(&format!("convert backup/level.dat {LEVEL} --force"), "both --overwrite and --force");
            dir.ok(&format!("{EDIT} --force"));
            dir.ok(&format!("convert backup/level.dat {LEVEL} --overwrite --force"));
        } else {
            dir.ok(EDIT);
        }
    }
}

#[test]
fn an_old_lock_that_a_modern_game_has_written_over_is_modern() {
    let dir = Sandbox::with_world();
    dir.ok(&format!("set Data.LastPlayed {} {LEVEL} --write", minutes_ago(0)));
    dir.write("world/session.lock", ["☃".as_bytes(), &minutes_ago(0).to_be_bytes()[3..]].concat());
    dir.ok(EDIT);
}

#[test]
fn the_game_can_open_the_lock_that_a_killed_run_leaves_beside_a_read_only_level_dat() {
    use std::os::unix::fs::PermissionsExt;
    let dir = Sandbox::with_world();
    std::fs::set_permissions(dir.path(LEVEL), PermissionsExt::from_mode(0o440)).unwrap();
    let _lock = WorldLock::acquire(dir.path("world")).unwrap();
    assert_eq!(dir.path("world/session.lock").metadata().unwrap().permissions().mode() & 0o777, 0o640);
}
