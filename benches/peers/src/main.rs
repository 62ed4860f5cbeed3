//! `peers DIR [JOB…]` times nbtkit beside other crates on the Java documents under DIR.

mod inputs;
mod jobs;
mod race;

use std::path::Path;

fn main() -> peers::Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let Some((folder, chosen)) = arguments.split_first() else { return Err("usage: peers DIR [JOB…]".into()) };
    let is_chosen = |job: &str| chosen.is_empty() || chosen.iter().any(|name| name == job);
    let inputs = inputs::load(Path::new(folder))?;
    println!("job\tinput\tpeer\tours\ttheirs\tratio");
    for (job, run) in jobs::ON_DOCUMENTS.into_iter().filter(|(job, _)| is_chosen(job)) {
        for group in inputs.groups.iter().filter(|group| !group.documents.is_empty()) {
            run(&race::Race { job, input: group.name }, group);
        }
    }
    for (input, regions) in inputs.regions.iter().filter(|(_, regions)| is_chosen("scan") && !regions.is_empty()) {
        jobs::scan(&race::Race { job: "scan", input }, regions)?;
    }
    Ok(())
}
