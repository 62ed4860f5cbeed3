//! `convert`: how the output's form is chosen.

use crate::support::*;

fn form(dir: &Sandbox, file: &str) -> String {
    let info = &dir.run(&format!("info --json {file}")).exits(0).records()[0];
    ["format", "compression", "root_name"].map(|key| info[key].as_str().unwrap()).join(" ")
}

fn with_inputs() -> Sandbox {
    let dir = Sandbox::new();
    dir.write("in.nbt", zlib(b"\x0a\0\x01r\x01\0\x01a\x05\0"));
    dir.write("in.snbt", "{b:2s}");
    dir
}

#[test]
fn a_new_file_goes_by_flag_then_extension_then_input() {
    let dir = with_inputs();
    for (arguments, out, expected) in [
        ("in.nbt", "a.dat", "java zlib r"),
        ("in.nbt", "a.mcstructure", "bedrock none r"),
        ("in.nbt", "a.snbt", "snbt none "),
        ("in.snbt", "b.dat", "java gzip "),
        ("a.mcstructure", "c.dat", "bedrock none r"),
        ("a.mcstructure --to java", "d.dat", "java gzip r"),
        ("in.nbt --to bedrock-network --compression gzip", "e.snbt", "bedrock-network gzip r"),
    ] {
        dir.ok(&format!("convert {arguments} {out}"));
        assert_eq!(form(&dir, out), expected, "{arguments} {out}");
    }
    dir.ok("convert in.nbt a.json --compact");
    assert_eq!(dir.read("a.json"), b"{\"a\":5}\n");
    assert_eq!(dir.ok("convert in.nbt - --to snbt --compact"), "{a:5b}");
}

#[test]
fn an_existing_file_needs_force_and_keeps_its_form() {
    let dir = with_inputs();
    dir.refuses("convert in.snbt in.nbt", "--force");
    dir.ok("convert in.snbt in.nbt --force");
    assert_eq!([form(&dir, "in.nbt"), dir.ok("show --compact in.nbt")], ["java zlib r", "{b:2s}"]);
}

#[test]
fn a_failed_conversion_leaves_the_old_file() {
    let dir = with_inputs();
    dir.write("long.snbt", format!("{{a:{}}}", "x".repeat(70_000)));
    dir.refuses("convert long.snbt in.nbt --force", "65535");
    dir.refuses("convert in.nbt r.0.0.mca", "regions");
}

#[test]
fn a_long_array_for_bedrock_is_pointed_out() {
    Sandbox::new().feed("convert - a.mcstructure", b"{a:[{b:[L;1L]}]}").exits(0).says("LongArray");
}

#[test]
fn plain_json_from_a_pipe_does_not_replace_typed_data() {
    let dir = Sandbox::new();
    dir.write("a.nbt", java("{OnGround:1b}"));
    dir.feed("convert - a.nbt --force", br#"{"OnGround":1}"#).exits(2).says("plain JSON");
    assert_eq!(dir.ok("get OnGround a.nbt"), "1b");
    dir.feed("convert - a.nbt --force --from snbt", br#"{"OnGround":0b}"#).exits(0);
    assert_eq!(dir.ok("get OnGround a.nbt"), "0b");
}

#[test]
fn text_does_not_replace_a_damaged_binary_file_in_a_guessed_format() {
    let dir = Sandbox::new();
    dir.write("a.snbt", "{name:x}");
    dir.ok("convert a.snbt a.dat --to bedrock-level");
    dir.write("a.dat", &dir.read("a.dat")[..15]);
    dir.refuses("convert a.snbt a.dat --force", "--to");
}
