//! `diff` of files, regions and worlds.

use crate::support::*;

#[test]
fn files_compare_across_encodings_and_order_counts_only_on_request() {
    let dir = Sandbox::new();
    dir.write("a.nbt", gzip(&java("{a:1,b:2}")));
    dir.write("b.snbt", "{b:2,a:1}");
    dir.write("c.snbt", "{a:1b,c:3}");
    assert_eq!(dir.ok("diff a.nbt b.snbt"), "");
    assert_eq!(dir.run("diff a.nbt b.snbt --order").exits(1).out, "reordered\t.\n");
    assert_eq!(
        dir.run("diff a.nbt c.snbt").exits(1).out,
        "changed\ta\t1\t1b\nremoved\tb\t2\t(none)\nadded\tc\t(none)\t3\n"
    );
    dir.refuses("diff a.nbt .", "cannot compare");
}

#[test]
fn worlds_differ_by_files_and_chunks_and_then_by_paths() {
    let dir = Sandbox::with_world();
    dir.remove(GUEST);
    dir.remove("world/region/r.-1.0.mca");
    dir.ok("set InhabitedTime 9 world --chunk 1,0 --write");
    dir.write(TERRAIN, dir.region(TERRAIN).with(5, &terrain(5, 0, 0)));
    assert_eq!(
        dir.run("diff backup world").exits(1).out,
        "playerdata/00000000-0000-0001-0000-000000000002.dat\tremoved\n\
         region/r.-1.0.mca:-1,0\tremoved\n\
         region/r.0.0.mca:1,0\tchanged\n\
         region/r.0.0.mca:1,0\tchanged\tInhabitedTime\t400L\t9L\n\
         region/r.0.0.mca:5,0\tadded\n"
    );
}

#[test]
fn equal_worlds_are_compared_without_inflating() {
    let dir = Sandbox::with_world();
    // Inflating anything would pass the limit.
    assert_eq!(dir.ok("diff backup world --max-size 400"), "");
    for side in ["world", "backup"] {
        dir.write(format!("{side}/region/r.5.5.mca"), RawRegion::new().with_stream(0, ZLIB, b"not a stream"));
        dir.write(format!("{side}/cut.dat"), &gzip(&java("{a:1}"))[..14]);
    }
    assert_eq!(dir.ok("diff backup world"), "");
}

#[test]
fn compression_is_no_difference_but_damage_is_an_error() {
    let dir = Sandbox::new();
    dir.write("a.mca", RawRegion::new().with(0, &java("{a:1}")));
    dir.write("b.mca", RawRegion::new().with_stream(0, PLAIN, &java("{a:1}")));
    dir.write("c.mca", dir.region("a.mca").with_bad_checksum(0));
    assert_eq!(dir.ok("diff a.mca b.mca"), "");
    dir.run("diff a.mca c.mca").exits(2).says("c.mca:0,0");
}

#[test]
fn a_chunk_compares_with_a_file() {
    let dir = Sandbox::with_world();
    dir.ok(&format!("convert {TERRAIN} chunk.snbt --chunk 0,0"));
    assert_eq!(dir.ok(&format!("diff chunk.snbt {TERRAIN} --chunk 0,0")), "");
    dir.ok("set xPos 9 chunk.snbt --write");
    assert_eq!(dir.run(&format!("diff {TERRAIN} chunk.snbt --chunk 0,0")).exits(1).column(1), ["xPos"]);
}
