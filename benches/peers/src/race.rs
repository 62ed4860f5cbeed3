//! Times two sides in turns, and prints their row.

use std::cell::RefCell;
use std::hint::black_box;
use std::time::{Duration, Instant};

const ROUNDS: usize = 9;
const TURN: Duration = Duration::from_millis(20);

/// Few and short cases are repeated up to this many bytes between two readings of the clock.
const BATCH_BYTES: usize = 64 << 10;

pub struct Race {
    pub job: &'static str,
    pub input: &'static str,
    ratios: RefCell<Vec<(String, f64)>>,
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
    pub fn new(job: &'static str, input: &'static str) -> Self {
        Self { job, input, ratios: RefCell::default() }
    }

    /// Our speed over that of `peer`, if it has been timed.
    pub fn ratio_to(&self, peer: &str) -> Option<f64> {
        self.ratios.borrow().iter().find(|(name, _)| name == peer).map(|(_, ratio)| *ratio)
    }

    /// Says on stderr that `side` refuses `count` of `all` cases, unless that is none.
    pub fn left_out(&self, side: &str, count: usize, all: usize) {
        if count > 0 {
            eprintln!("{} {}: left out {count} of {all}, which {side} refuses", self.job, self.input);
        }
    }

    /// Each call of either side works through `bytes` bytes.
    pub fn time(&self, peer: &str, bytes: usize, mut ours: impl FnMut(), mut theirs: impl FnMut()) {
        let (our_turns, their_turns) = (0..ROUNDS).map(|_| (turn(&mut ours), turn(&mut theirs))).unzip();
        let [ours, theirs] = [our_turns, their_turns].map(|turns| bytes as f64 / 1e6 / median(turns));
        println!("{}\t{}\t{peer}\t{ours:.0}\t{theirs:.0}\t{:.2}", self.job, self.input, ours / theirs);
        self.ratios.borrow_mut().push((peer.to_owned(), ours / theirs));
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
        self.left_out(peer, cases.len() - shared.len(), cases.len());
        if !shared.is_empty() {
            let bytes: usize = shared.iter().map(|case| size(case)).sum();
            let shared = shared.repeat(BATCH_BYTES.div_ceil(bytes));
            self.time(
                peer,
                shared.iter().map(|case| size(case)).sum(),
                || shared.iter().for_each(|case| drop(black_box(ours(black_box(case))))),
                || shared.iter().for_each(|case| drop(black_box(theirs(black_box(case))))),
            );
        }
    }
}
