//! The programs that the `nbtkit` command is compared with as a whole process.

use std::path::Path;

use peers::programs;

fn main() -> peers::Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let files = |folder: &String| programs::regions(Path::new(folder));
    let tally = match &arguments[..] {
        [name, folder] if name == "floor" => programs::floor(&files(folder)?),
        [name, folder] if name == "count" => programs::count_with_mca(&files(folder)?),
        [name, folder] if name == "blocks" => programs::blocks_with_fastanvil(&files(folder)?),
        [name, file] if name == "schematic" => programs::write_large_schematic(Path::new(file)),
        [name, folder, ticks] if name == "set" => programs::set_with_fastanvil(&files(folder)?, ticks.parse()?),
        _ => Err(
            "usage: programs floor DIR | count DIR | blocks DIR | schematic FILE | set DIR TICKS (which changes DIR)"
                .into(),
        ),
    }?;
    println!("{}", tally.count);
    if tally.left_out > 0 {
        eprintln!("left out {} regions with a chunk that is damaged, external or not zlib", tally.left_out);
    }
    Ok(())
}
