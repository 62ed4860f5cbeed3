//! `show`, `info` and `du`, and what holds for the output of every command.

use crate::support::*;

#[test]
fn show_prints_pretty_compact_folded_or_for_the_game() {
    let dir = Sandbox::new();
    dir.write("a.snbt", "{a:{b:7},m:[1,x]}");
    assert!(dir.ok("show a.snbt").starts_with("{\n    a: {\n        b: 7\n    },\n"));
    assert_eq!(dir.ok("show a.snbt --style game"), r#"{a:{b:7},m:[1,"x"]}"#);
    assert_eq!(dir.ok("show a.snbt a.snbt --compact").lines().count(), 2);
    assert!(!dir.ok("show a.snbt --depth 1").contains('7'));
    assert_eq!(dir.feed("show - --from java-network", &[0]).exits(0).out, "");
    assert_eq!(dir.feed("show - --compact", &chunk_of_size(1000)).out.matches("b,").count(), 958);
}

#[test]
fn info_describes_files_regions_and_worlds() {
    let records = Sandbox::with_world().run("info world --json").exits(0).records();
    let facts = |key: &str, name: &str, wanted: &str| {
        let record = records.iter().find(|record| record[key] == name).unwrap();
        wanted.split(' ').map(|key| record[key].to_string()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(facts("file", LEVEL, "format compression roots data_version"), r#""java" "gzip" 1 4082"#);
    assert_eq!(facts("file", TERRAIN, "chunks compressions"), r#"6 {"zlib":6}"#);
    assert_eq!(facts("world", "world", "name version players"), r#""Sample World" "1.21.3" 2"#);
}

#[test]
fn du_lists_the_paths_of_one_document_and_the_largest_of_many() {
    let dir = Sandbox::new();
    dir.write("r.-1.0.mca", RawRegion::new().with(0, &chunk_of_size(100)).with(33, &chunk_of_size(900)));
    assert_eq!(dir.ok("du r.-1.0.mca --top 1"), "900\tr.-1.0.mca:-31,1\tminecraft:overworld -496 64 16\tfiller");
    assert_eq!(dir.ok("du r.-1.0.mca --chunk -31,1"), "863\tfiller\n8\tInhabitedTime");
    dir.run("du r.-1.0.mca --chunk -1,0").exits(1).says("no such chunk");
}

#[test]
fn du_reads_standard_input_once() {
    let run = Sandbox::new().feed("du -", &[java("{a:1b}"), java("{b:1L}")].concat()).exits(0);
    assert_eq!(run.column(1), ["-#1", "-#0"]);
}

#[test]
fn a_closed_pipe_ends_a_run_quietly_but_not_an_edit_early() {
    let dir = Sandbox::with_world();
    for (line, code) in [
        ("show world", 0),
        ("get . world", 0),
        ("get Entities[].id world --tally", 0),
        ("info world", 0),
        ("du world", 0),
        ("convert world/level.dat -", 0),
        ("set Data.GameType 1 world/level.dat -o -", 0),
        ("prune --inhabited-below 30s world", 0),
        ("set ..DataVersion 1 world", 0),
        ("set ..DataVersion 1 world --write", 0),
        ("diff backup world", 1),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = Run::from(dir.command(line).stdout(writer).output().unwrap());
        assert_eq!((run.code, run.err.as_str()), (Some(code), ""), "{line}");
    }
    assert_eq!(dir.ok("get DataVersion world --tally"), "18\t1");
}

#[cfg(unix)]
#[test]
fn control_characters_in_data_and_names_are_escaped() {
    let dir = Sandbox::new();
    let odd = "x\t\n\u{1b}[2J";
    dir.write(format!("{odd}.nbt"), encode(nbtkit::nbt!({ (odd): odd }), nbtkit::NbtFormat::Java));
    for (line, columns) in
        [("get '*' .", 3), ("get '*' . --raw", 3), ("find x .", 4), ("get '*' . --tally --raw", 2), ("info .", 2)]
    {
        let out = dir.ok(line);
        assert_eq!(out.split(char::is_control).count(), columns, "{line}: {out:?}");
    }
    let path = dir.run("find x .").column(1)[0].to_owned();
    assert_eq!(dir.ok(&format!("get '{path}' . --count")), "1");
    let record = &dir.run("find x . --json").records()[0];
    assert_eq!([&record["file"], &record["value"]], [&format!("./{odd}.nbt"), odd]);
    dir.write(format!("{odd}.nbt"), []);
    assert_eq!(dir.run("show .").exits(2).err.matches(char::is_control).count(), 1);
}

#[test]
fn colour_is_off_in_a_pipe_unless_asked_for() {
    let dir = Sandbox::with_world();
    assert!(!dir.ok("show world/level.dat").contains('\u{1b}'));
    assert!(dir.ok("show world/level.dat --color always").contains('\u{1b}'));
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs util-linux's `script` for a terminal"]
fn on_a_terminal_output_has_colour_short_arrays_and_no_control_characters() {
    let dir = Sandbox::new();
    dir.write("a.snbt", format!("{{s:\"\\u001b[2J\\u009b\",a:[I;{}]}}", ["7"; 100].join(",")));
    let on_terminal = |line: &str, no_color: &str| {
        let mut script = std::process::Command::new("script");
        script.args(["-qec", &format!("\"$NBTKIT\" {line}"), "/dev/null"]).current_dir(dir.path("."));
        script.envs([("NBTKIT", env!("CARGO_BIN_EXE_nbtkit")), ("TERM", "xterm"), ("NO_COLOR", no_color)]);
        Run::from(script.output().expect("`script` is installed")).exits(0).out.replace("\r\n", "")
    };
    let coloured = on_terminal("show a.snbt", "");
    assert!(coloured.contains('\u{1b}') && coloured.matches('7').count() < 50);
    assert_eq!(on_terminal("show a.snbt --full", "1").matches('7').count(), 100);
    for line in ["show a.snbt", "get s a.snbt --raw", "get s a.snbt --json", "convert a.snbt - --to snbt"] {
        assert!(!on_terminal(line, "1").contains(char::is_control), "{line}");
    }
}

#[test]
fn json_output_is_one_value_a_line_for_every_command() {
    let dir = Sandbox::with_world();
    dir.write(TERRAIN, dir.region(TERRAIN).with_bad_checksum(1));
    dir.remove(GUEST);
    for line in [
        "show world",
        "du world",
        "check world",
        "get ..id world --tally",
        "get ..count world --sum",
        "diff backup world",
        "remove ..Health world",
        "prune --damaged world",
        "restore backup world --damaged --write",
    ] {
        assert!(!dir.run(&format!("{line} --json")).records().is_empty(), "{line}");
    }
}

#[test]
fn each_command_has_an_example_in_its_help_and_completions() {
    let dir = Sandbox::new();
    let (help, completions) = (dir.ok("--help"), dir.ok("completions bash"));
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = listed.filter_map(|line| line[2..].split(' ').next()).filter(|name| !["", "help"].contains(name));
    let names: Vec<_> = names.collect();
    assert_eq!(names.len(), 18);
    for name in names {
        assert!(dir.ok(&format!("{name} --help")).contains(&format!("\n  nbtkit {name} ")), "{name}");
        assert!(completions.contains(name));
    }
}
