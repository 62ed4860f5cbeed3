//! `edit`, values from files, players in `info`, damaged files, wildcards and help.

use crate::support::*;

/// Runs `edit` with an editor that is a shell script on `$1`.
#[cfg(unix)]
fn edit_with(dir: &Sandbox, script: &str, line: &str) -> Run {
    dir.write("editor.sh", script);
    std::fs::create_dir_all(dir.path("tmp")).unwrap();
    let mut command = dir.command(&format!("edit {line}"));
    command.env("VISUAL", "sh editor.sh").env("EDITOR", "false").env("TMPDIR", dir.path("tmp"));
    command.output().unwrap().into()
}

#[cfg(unix)]
fn sed(expression: &str) -> String {
    format!("sed '{expression}' \"$1\" > new.txt && mv new.txt \"$1\"")
}

#[cfg(unix)]
#[test]
fn an_editor_changes_a_file_or_a_chunk_and_nothing_else() {
    let dir = Sandbox::with_world();
    edit_with(&dir, "true", LEVEL).exits(0).says("no change");
    edit_with(&dir, &sed("s/^ *//"), LEVEL).exits(0).says("no change");
    assert_eq!(dir.differing("world", "backup"), [""; 0]);
    edit_with(&dir, &sed("s/7.5f/20/"), LEVEL).exits(0);
    edit_with(&dir, &sed("s/400L/5/"), &format!("{TERRAIN} --chunk 1,0 --backup saved")).exits(0);
    let diff = dir.run("diff backup world");
    assert_eq!([diff.column(2), diff.column(4)], [["Data.Player.Health", "InhabitedTime"], ["20.0f", "5L"]]);
    assert!(dir.files("tmp").is_empty() && dir.has("saved/region/r.0.0.mca"));
    edit_with(&dir, "true", TERRAIN).exits(2).says("--chunk");
}

#[cfg(unix)]
#[test]
fn text_that_cannot_be_saved_is_kept_and_can_be_resumed() {
    let meanwhile = format!("'{}' set Data.GameType 3 {LEVEL} --write", env!("CARGO_BIN_EXE_nbtkit"));
    for (then, why) in [(sed("s/SpawnX:/SpawnX;/"), "line"), ("exit 1".into(), "editor"), (meanwhile, "changed while")]
    {
        let dir = Sandbox::with_world();
        let run = edit_with(&dir, &format!("{}\n{then}", sed("s/7.5f/20/")), LEVEL).exits(2).says(why);
        assert_eq!(dir.ok(&format!("get Data.Player.Health {LEVEL}")), "7.5f");
        let resume = &run.err[run.err.find("--resume").unwrap()..];
        edit_with(&dir, &sed("s/SpawnX;/SpawnX:/"), &format!("{LEVEL} {resume}")).exits(0);
        assert_eq!(dir.ok(&format!("get Data.Player.Health {LEVEL}")), "20.0f");
    }
}

#[test]
fn a_draft_keeps_what_text_cannot_carry() {
    use nbtkit::world::{SaveOptions, Walk};
    use nbtkit::{NbtList, NbtTag, TagKind, nbt};
    let element = |id: &str, n: NbtTag, empty| nbt!({ "id": (id), "n": (n), "e": (NbtList::of_kind(empty)) });
    let file = |elements: Vec<NbtTag>, health: f32| {
        let root = nbt!({ "nan": (f32::from_bits(0x7FC0_1234)), "l": (NbtList::mixed(elements)), "h": (health) });
        let named = nbtkit::NamedTag::new("name", root.try_into().unwrap());
        nbtkit::write_bytes(&named, &nbtkit::NbtWriteOptions::uncompressed(nbtkit::NbtFormat::Java)).unwrap()
    };
    let dir = Sandbox::new();
    let [a, c] = [element("a", 1i8.into(), TagKind::Int), element("c", 3.into(), TagKind::Long)];
    dir.write("a.nbt", file(vec![a, element("b", 2i16.into(), TagKind::String), c.clone()], 1.0));
    let walk = Walk::new([dir.path("a.nbt")]);
    let draft = walk.draft().unwrap();
    let save = |text: &str| draft.save(text, &SaveOptions::in_place(), |event| event.item().map(drop));
    let nan = draft.text().lines().nth(1).unwrap();
    let text = |n| format!("{{{nan} l:[{{id:\"c\",n:3,e:[]}},{{id:\"b\",n:{n},e:[]}}],h:5}}");
    assert!(save(&text(70_000)).unwrap_err().to_string().contains("l[1].n"));
    assert_eq!(save(&text(9)).unwrap().files, 1);
    assert_eq!(dir.read("a.nbt"), file(vec![c, element("b", 9i16.into(), TagKind::String)], 5.0));

    for (before, text, after) in [
        ("{a:1f,p:[1d,2d]}", "{a:2b,p:[1d,2d,3],new:4}", Some("{a:2b,p:[1.0d,2.0d,3.0d],new:4}")),
        ("{p:[1d,2d]}", "{p:[1d,2f]}", None),
        ("{a:1}", "[]", None),
    ] {
        dir.write("a.nbt", java(before));
        let saved = walk.draft().unwrap().save(text, &SaveOptions::in_place(), |event| event.item().map(drop));
        assert_eq!((saved.is_ok(), dir.read("a.nbt")), (after.is_some(), java(after.unwrap_or(before))), "{text}");
    }
}

#[test]
fn a_value_comes_from_a_file_or_from_standard_input() {
    let dir = Sandbox::new();
    dir.write("a.nbt", java("{a:1f,l:[1b],s:''}"));
    dir.write("value.txt", "\u{FEFF}20\r\n");
    dir.ok("set a @value.txt a.nbt --write");
    dir.feed("insert l @- a.nbt --write", b"2\n").exits(0);
    dir.feed("merge . @- a.nbt --write", b"{b:3}").exits(0);
    dir.ok("set s --text @a a.nbt --write");
    assert_eq!(dir.read("a.nbt"), java("{a:20f,l:[1b,2b],s:'@a',b:3}"));
    dir.refuses("set a @absent a.nbt --write", "absent");
    dir.refuses("set a @- - -o b.nbt", "only once");
}

#[test]
fn info_starts_with_the_world_and_its_players() {
    let dir = Sandbox::with_world();
    let uuid = |last| format!("00000000-0000-0001-0000-00000000000{last}");
    dir.write("usercache.json", format!(r#"[{{"name":"Alex","uuid":"{}","expiresOn":"2030-01-01"}}]"#, uuid(2)));
    dir.write(format!("world/playerdata/{}.dat", uuid(3)), gzip(&java("{bukkit:{lastKnownName:Kai}}")));
    dir.ok(&format!("set Data.Player.Pos[0] 100 {LEVEL} --write"));
    let run = dir.run("info world").exits(0);
    assert!(run.column(1)[0].starts_with("world \"Sample World\", version 1.21.3, 3 players"));
    let players = [
        format!("player {}, at minecraft:overworld 100 64 8", uuid(1)),
        format!("player {}, \"Alex\", at minecraft:the_nether -1 70 3", uuid(2)),
        format!("player {}, \"Kai\"", uuid(3)),
    ];
    assert_eq!(run.column(1)[1..4], players);
    assert_eq!(dir.run("info world --json").records()[2]["name"], "Alex");
}

#[test]
fn a_damaged_file_comes_back_from_a_backup_or_its_old_copy() {
    let dir = Sandbox::with_world();
    let damage = |file: &str| dir.write(file, &dir.read("backup/level.dat")[..40]);
    [LEVEL, GUEST, "world/level.dat_old"].into_iter().for_each(damage);
    assert!(!dir.run("check world").exits(1).err.contains("_old"));
    assert!(dir.ok("restore backup world --damaged").ends_with("would restore 2 files; add --write to save"));
    dir.refuses(&format!("restore world/level.dat_old {LEVEL} --damaged --write"), "is not sound");
    dir.ok("restore backup world --damaged --write");
    assert_eq!(dir.differing("world", "backup"), ["level.dat_old"]);

    dir.write("world/level.dat_old", dir.read(LEVEL));
    damage(LEVEL);
    dir.run("check world").exits(1).says("restore world/level.dat_old world/level.dat --damaged --write");
    dir.refuses("restore backup/DIM-1 world --damaged --write", "level.dat_old is sound");
    dir.ok(&format!("restore world/level.dat_old {LEVEL} --damaged --write"));
    assert_eq!(dir.read(LEVEL), dir.read("backup/level.dat"));
}

#[test]
fn wildcards_stand_for_the_paths_that_they_match() {
    let dir = Sandbox::with_world();
    let matching = |pattern| nbtkit::world::Input::matching(dir.path(pattern));
    assert_eq!([matching("*/region/R.*.mca").len(), matching("world/*/r.0.0.mca").len()], [4, 3]);
    assert!(format!("{:?}", matching("world/*.none")).contains("*.none"));
    // Elsewhere the shell expands them.
    dir.run("get DataVersion world/playerdata/*.dat --count").exits(if cfg!(windows) { 0 } else { 2 });
}

#[test]
fn help_shows_only_the_flags_that_a_command_uses() {
    let dir = Sandbox::with_world();
    let shown = |command| {
        ["--area", "--json", "--chunk"].map(|flag| dir.ok(&format!("{command} --help")).contains(&format!("  {flag} ")))
    };
    assert_eq!(
        ["get", "edit", "convert", "completions"].map(shown),
        [[true; 3], [false, true, true], [false, false, true], [false; 3]]
    );
    dir.ok(&format!("--json convert {LEVEL} a.snbt -j 2"));
}
