//! The sample world, and the recipes that are run on it.

#[expect(dead_code, reason = "the example's `main`")]
#[path = "../../examples/make_sample_world.rs"]
mod make_sample_world;

use crate::support::*;

#[test]
fn the_sample_world_is_what_its_generator_writes() {
    let dir = Sandbox::with_world();
    make_sample_world::write_world(&dir.path("fresh")).unwrap();
    assert_eq!(dir.ok("diff world fresh --order") + &dir.ok("check world"), "");
    assert!(dir.files("world").values().map(Vec::len).sum::<usize>() < 200_000);
}

/// Each block starts from fresh copies of the sample world. `crashed` is one with a damaged chunk.
#[test]
fn the_recipes_print_what_they_show() {
    let page = ["docs/recipes.md", "docs/bedrock.md"]
        .map(|page| std::fs::read_to_string(project(page)).unwrap())
        .concat()
        .replace("\r\n", "\n");
    let blocks: Vec<_> = page.split("```console").skip(1).map(|rest| rest.split_once("\n```").unwrap().0).collect();
    assert!(!blocks.is_empty());
    for block in blocks {
        let dir = Sandbox::with_world();
        dir.copy("world", "crashed");
        dir.copy(project("examples/sample-bedrock-world"), "bedrock");
        dir.write("crashed/region/r.0.0.mca", dir.region(TERRAIN).with_bad_checksum(1));
        let settings = "{Data:{allowCommands:0b,WorldGenSettings:{seed:42L},GameRules:{keepInventory:'false'}}}";
        for (file, snbt) in [
            ("older/level.dat", settings),
            ("latest/level.dat", "{Data:{allowCommands:0b}}"),
            ("latest/data/minecraft/world_gen_settings.dat", "{data:{seed:42L}}"),
            ("latest/data/minecraft/game_rules.dat", "{data:{'minecraft:keep_inventory':0b}}"),
        ] {
            dir.write(file, gzip(&java(snbt)));
        }
        dir.copy("world/playerdata", "latest/players/data");
        dir.write("broken/level.dat", []);
        dir.write("broken/level.dat_old", dir.read(LEVEL));
        dir.write("item.snbt", "{Slot:5,id:'minecraft:elytra',count:1}");
        dir.write("usercache.json", r#"[{"name":"Alex","uuid":"00000000-0000-0001-0000-000000000002"}]"#);
        for step in block.split("\n$ nbtkit ").skip(1) {
            let (line, shown) = step.split_once('\n').unwrap_or((step, ""));
            let run = dir.run(line);
            let printed = run.err + &run.out;
            match shown.strip_suffix('…') {
                Some(start) => assert!(printed.starts_with(start), "{line}\n{printed}"),
                None => assert_eq!(printed.trim_end(), shown, "{line}"),
            }
        }
    }
}
