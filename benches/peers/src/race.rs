//! Times two sides in turns, and prints their row.

use std::hint::black_box;
use std::time::{Duration, Instant};

const ROUNDS: usize = 9;
const TURN: Duration = Duration::from_millis(20);

pub struct Race {
    pub job: &'static str,
    pub input: &'static str,
}

/// Seconds for one call.
fn turn(work: &mut impl FnMut()) -> f64 {
    let (start, mut calls) = (Instant::now(), 0);
    while start.elapsed() < TURN {
        work();
        calls += 1;
    }
    start.elapsed().as_secs_f64() / f64::from(calls)
}

fn median(mut seconds: Vec<f64>) -> f64 {
    seconds.sort_by(f64::total_cmp);
    seconds[seconds.len() / 2]
}

impl Race {
    /// Each call of either side works through `bytes` bytes.
    pub fn time(&self, peer: &str, bytes: usize, mut ours: impl FnMut(), mut theirs: impl FnMut()) {
        let (our_turns, their_turns) = (0..ROUNDS).map(|_| (turn(&mut ours), turn(&mut theirs))).unzip();
        let [ours, theirs] = [our_turns, their_turns].map(|turns| bytes as f64 / 1e6 / median(turns));
        println!("{}\t{}\t{peer}\t{ours:.0}\t{theirs:.0}\t{:.2}", self.job, self.input, ours / theirs);
    }

    /// Times both sides over `cases`, dropping each result, after `agree` has passed every pair of
    /// answers. A case that the peer refuses is left out for both, and stderr says so.
    pub fn each<'c, C, A, B>(
        &self,
        peer: &str,
        cases: &'c [C],
        size: impl Fn(&C) -> usize,
        mut ours: impl FnMut(&'c C) -> A,
        mut theirs: impl FnMut(&'c C) -> Option<B>,
        agree: impl Fn(&C, A, B) -> bool,
    ) {
        let mut shared = Vec::new();
        for (number, case) in cases.iter().enumerate() {
            let Some(answer) = theirs(case) else { continue };
            assert!(
                agree(case, ours(case), answer),
                "{} {}: {peer} disagrees on document {number}",
                self.job,
                self.input
            );
            shared.push(case);
        }
        if shared.len() < cases.len() {
            eprintln!(
                "{} {}: {peer} refuses {} of {} documents",
                self.job,
                self.input,
                cases.len() - shared.len(),
                cases.len()
            );
        }
        if !shared.is_empty() {
            self.time(
                peer,
                shared.iter().map(|case| size(case)).sum(),
                || shared.iter().for_each(|case| drop(black_box(ours(black_box(case))))),
                || shared.iter().for_each(|case| drop(black_box(theirs(black_box(case))))),
            );
        }
    }
}
