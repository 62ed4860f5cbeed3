//! The command line of `peers` and `memory`.

use std::path::PathBuf;

use crate::Result;
use crate::inputs::Half;

const USAGE: &str = "arguments: DIR [JOB…] [--input NAME]… [--half tune|publish]";

pub struct Options {
    pub folder: PathBuf,
    pub half: Option<Half>,
    jobs: Vec<String>,
    inputs: Vec<String>,
}

impl Options {
    /// Refuses a name that is not among `known_jobs` or `known_inputs`.
    pub fn from_arguments(known_jobs: &[&str], known_inputs: &[&str]) -> Result<Self> {
        let (mut words, mut inputs, mut half) = (Vec::new(), Vec::new(), None);
        let mut arguments = std::env::args().skip(1);
        while let Some(argument) = arguments.next() {
            match argument.as_str() {
                "--input" => inputs.push(arguments.next().ok_or(USAGE)?),
                "--half" => {
                    half = Some(match arguments.next().as_deref() {
                        Some("tune") => Half::Tune,
                        Some("publish") => Half::Publish,
                        _ => return Err(USAGE.into()),
                    })
                }
                option if option.starts_with('-') => return Err(USAGE.into()),
                _ => words.push(argument),
            }
        }
        let (folder, jobs) = words.split_first().ok_or(USAGE)?;
        for (chosen, known) in [(jobs, known_jobs), (&inputs, known_inputs)] {
            if let Some(name) = chosen.iter().find(|name| !known.contains(&name.as_str())) {
                return Err(format!("{name} is none of: {}", known.join(" ")).into());
            }
        }
        Ok(Self { folder: folder.into(), half, jobs: jobs.to_vec(), inputs })
    }

    pub fn wants(&self, job: &str, input: &str) -> bool {
        let allows = |chosen: &[String], name| chosen.is_empty() || chosen.iter().any(|chosen| chosen == name);
        allows(&self.jobs, job) && allows(&self.inputs, input)
    }
}
