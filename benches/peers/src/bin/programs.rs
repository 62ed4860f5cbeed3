//! The programs that the `nbtkit` command is compared with as a whole process.

use std::path::Path;

fn main() -> peers::Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let files = |folder: &String| peers::regions(Path::new(folder));
    let result = match &arguments[..] {
        [name, folder] if name == "floor" => peers::floor(&files(folder)?),
        [name, folder] if name == "count" => peers::count_with_mca(&files(folder)?),
        [name, folder, ticks] if name == "set" => peers::set_with_fastanvil(&files(folder)?, ticks.parse()?),
        _ => Err("usage: programs floor DIR | count DIR | set DIR TICKS (which changes DIR)".into()),
    }?;
    println!("{result}");
    Ok(())
}
