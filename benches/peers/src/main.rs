//! `peers DIR [JOB…] [--input NAME]… [--half tune|publish]` times nbtkit beside other crates on the
//! Java documents under DIR. Rows go to stdout; what is left out, and the summary, to stderr.

use peers::options::Options;
use peers::race::Race;
use peers::{inputs, jobs};

fn options() -> peers::Result<Options> {
    let mut known_jobs: Vec<_> = jobs::ON_DOCUMENTS.iter().map(|(job, _)| *job).collect();
    let mut known_inputs = inputs::GROUPS.to_vec();
    for (job, input, _) in jobs::ON_MADE_UP {
        for (known, name) in [(&mut known_jobs, job), (&mut known_inputs, input)] {
            if !known.contains(name) {
                known.push(name);
            }
        }
    }
    known_jobs.extend(jobs::ON_REGIONS.iter().map(|(job, _)| job));
    Options::from_arguments(&known_jobs, &known_inputs)
}

fn summarize(races: &[Race]) {
    // `build` counts once, with its inventory.
    let everyday =
        races.iter().filter(|race| jobs::EVERYDAY.contains(&race.job) && (race.job, race.input) != ("build", "packet"));
    let rows: Vec<_> = everyday.filter_map(|race| Some((race, race.ratio_to("na_nbt")?))).collect();
    if let Some((worst, ratio)) = rows.iter().min_by(|a, b| a.1.total_cmp(&b.1)) {
        let mean = (rows.iter().map(|(_, ratio)| ratio.ln()).sum::<f64>() / rows.len() as f64).exp();
        eprintln!("geometric mean of {} everyday rows against na_nbt: {mean:.2}", rows.len());
        eprintln!("worst of them: {} {}, {ratio:.2}", worst.job, worst.input);
    }
}

fn main() -> peers::Result<()> {
    let options = options()?;
    let inputs = inputs::load(&options.folder, options.half)?;
    let mut races = Vec::new();
    println!("job\tinput\tpeer\tours\ttheirs\tratio");
    for (job, run) in jobs::ON_DOCUMENTS {
        for group in inputs.groups.iter().filter(|group| options.wants(job, group.name) && !group.documents.is_empty())
        {
            let race = Race::new(job, group.name);
            run(&race, group);
            races.push(race);
        }
    }
    for (job, input, run) in jobs::ON_MADE_UP.iter().filter(|(job, input, _)| options.wants(job, input)) {
        let race = Race::new(job, input);
        run(&race);
        races.push(race);
    }
    for (job, run) in jobs::ON_REGIONS {
        for (input, regions) in inputs.regions.iter().filter(|(input, _)| options.wants(job, input)) {
            run(&Race::new(job, input), regions)?;
        }
    }
    summarize(&races);
    Ok(())
}
