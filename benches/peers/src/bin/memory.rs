//! `memory DIR [JOB…] [--input NAME]… [--half tune|publish]` counts the heap bytes that 200 trees
//! hold, as they were read (`memory`), and after we have looked at every value (`memory-opened`).
//! The ratio is theirs over ours, so above 1 is better here too.
//!
//! It is a program of its own because its counting allocator would slow the timed jobs.

use std::hint::black_box;

use peers::jobs::{checksum, na_tree, to_hold, tree};
use peers::options::Options;
use peers::race::Race;

/// The bytes asked of the allocator, without its own overhead. A new thread has no buffers left
/// from earlier work, so those that a library keeps for itself are counted too.
fn held<T>(documents: &[&[u8]], read: impl Fn(&[u8]) -> T + Sync) -> i64 {
    let measure = || {
        let mut trees = Vec::new();
        let counts = allocation_counter::measure(|| trees = documents.iter().map(|bytes| read(bytes)).collect());
        black_box(trees);
        counts.bytes_current
    };
    std::thread::scope(|scope| scope.spawn(measure).join().unwrap())
}

fn main() -> peers::Result<()> {
    let jobs = [("memory", false), ("memory-opened", true)];
    let options = Options::from_arguments(&jobs.map(|(job, _)| job), &peers::inputs::GROUPS)?;
    let inputs = peers::inputs::load(&options.folder, options.half)?;
    println!("job\tinput\tpeer\tours\ttheirs\tratio");
    for (job, opens) in jobs {
        for group in inputs.groups.iter().filter(|group| options.wants(job, group.name)) {
            let Some(documents) = to_hold(&Race::new(job, group.name), group) else { continue };
            let ours = held(&documents, |bytes| {
                let root = tree(bytes);
                black_box(opens.then(|| checksum(&root.tag)));
                root
            });
            let theirs = held(&documents, |bytes| na_tree(bytes).unwrap());
            println!("{job}\t{}\tna_nbt\t{ours}\t{theirs}\t{:.2}", group.name, theirs as f64 / ours as f64);
        }
    }
    Ok(())
}
