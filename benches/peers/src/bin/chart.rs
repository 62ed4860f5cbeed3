//! `chart < rows.tsv > chart.svg` draws the output of `peers`: for each job and input, our ratio
//! to the fastest peer.

use std::io::{self, BufRead};

use peers::inputs::GROUPS;

/// One for each group, and the last for any other input.
const COLOURS: [&str; GROUPS.len() + 1] = ["#56b4e9", "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#777777"];

const TOP: f64 = 70.0;
const BAR: f64 = 9.0;
const GAP: f64 = 12.0;
/// The jobs are in two panels of this width, side by side.
const PANEL: f64 = 460.0;
/// The part of a panel that bars may reach.
const PLOT: (f64, f64) = (145.0, 420.0);

struct Job {
    name: String,
    /// Each input's ratio to its fastest peer.
    bars: Vec<(String, f64)>,
}

impl Job {
    fn height(&self) -> f64 {
        BAR * self.bars.len() as f64 + GAP
    }
}

/// The powers of two at the ends of the axis. A doubling takes the same width everywhere.
#[derive(Clone, Copy)]
struct Axis(i32, i32);

impl Axis {
    fn covering(jobs: &[Job]) -> Self {
        let doublings = jobs.iter().flat_map(|job| &job.bars).map(|(_, ratio)| ratio.log2());
        doublings.fold(Self(-1, 1), |Self(low, high), at| Self(low.min(at.floor() as i32), high.max(at.ceil() as i32)))
    }

    fn x(self, ratio: f64) -> f64 {
        PLOT.0 + (PLOT.1 - PLOT.0) * (ratio.log2() - f64::from(self.0)) / f64::from(self.1 - self.0)
    }
}

fn read_jobs() -> peers::Result<Vec<Job>> {
    let mut jobs: Vec<Job> = Vec::new();
    for line in io::stdin().lock().lines().skip(1) {
        let line = line?;
        let [name, input, peer, _, _, ratio] = line.split('\t').collect::<Vec<_>>()[..] else {
            return Err(format!("not a row of `peers`: {line}").into());
        };
        // The floor is a bound and no peer.
        if peer == "floor" {
            continue;
        }
        // Rows have two decimals, and zero has no place on the axis.
        let ratio = ratio.parse::<f64>()?.max(0.01);
        let at = jobs.iter().position(|job| job.name == name).unwrap_or_else(|| {
            jobs.push(Job { name: name.to_owned(), bars: Vec::new() });
            jobs.len() - 1
        });
        match jobs[at].bars.iter_mut().find(|(known, _)| known == input) {
            Some((_, lowest)) => *lowest = lowest.min(ratio),
            None => jobs[at].bars.push((input.to_owned(), ratio)),
        }
    }
    Ok(jobs)
}

fn height(jobs: &[Job]) -> f64 {
    jobs.iter().map(Job::height).sum()
}

fn draw_panel(jobs: &[Job], axis: Axis, bottom: f64) {
    for ratio in (axis.0..=axis.1).map(|power| 2f64.powi(power)) {
        let (x, stroke) = (axis.x(ratio), if ratio == 1.0 { "#333" } else { "#ddd" });
        let label = if ratio < 1.0 { format!("1/{}", 1.0 / ratio) } else { format!("{ratio}x") };
        println!(r#"<path d="M{x:.1} {}V{bottom}" stroke="{stroke}"/>"#, TOP - 6.0);
        println!(r#"<text x="{x:.1}" y="{}" text-anchor="middle">{label}</text>"#, bottom + 17.0);
    }
    let mut top = TOP;
    for job in jobs {
        println!(r#"<text x="12" y="{}">{}</text>"#, top + (job.height() - GAP) / 2.0 + 4.0, job.name);
        for (row, (input, ratio)) in job.bars.iter().enumerate() {
            let group = GROUPS.iter().position(|group| group == input);
            let (colour, y) = (COLOURS[group.unwrap_or(GROUPS.len())], top + BAR * row as f64);
            let (left, right) = (axis.x(ratio.min(1.0)), axis.x(ratio.max(1.0)));
            let width = (right - left).max(1.0);
            println!(r#"<rect x="{left:.1}" y="{y}" width="{width:.1}" height="{}" fill="{colour}"/>"#, BAR - 1.0);
            let label = if group.is_some() { format!("{ratio:.2}") } else { format!("{ratio:.2} {input}") };
            println!(r#"<text x="{:.1}" y="{}" font-size="9">{label}</text>"#, right + 3.0, y + BAR - 1.5);
        }
        top += job.height();
    }
}

fn main() -> peers::Result<()> {
    let jobs = read_jobs()?;
    let tallest = |split: usize| height(&jobs[..split]).max(height(&jobs[split..]));
    let split = (1..=jobs.len()).min_by(|&a, &b| tallest(a).total_cmp(&tallest(b))).ok_or("no rows to draw")?;
    let (axis, bottom) = (Axis::covering(&jobs), TOP + tallest(split));
    println!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}" font-family="sans-serif" font-size="13">"#,
        2.0 * PANEL,
        bottom + 28.0
    );
    println!(r#"<rect width="100%" height="100%" fill="white"/>"#);
    println!(r#"<text x="12" y="22" font-size="15" font-weight="bold">nbtkit's speed over the fastest peer's</text>"#);
    for (column, (name, colour)) in GROUPS.iter().zip(COLOURS).enumerate() {
        let left = 12 + 110 * column;
        println!(r#"<rect x="{left}" y="37" width="11" height="11" fill="{colour}"/>"#);
        println!(r#"<text x="{}" y="47">{name}</text>"#, left + 16);
    }
    for (left, jobs) in [(0.0, &jobs[..split]), (PANEL, &jobs[split..])].iter().filter(|(_, jobs)| !jobs.is_empty()) {
        println!(r#"<g transform="translate({left})">"#);
        draw_panel(jobs, axis, bottom);
        println!("</g>");
    }
    println!("</svg>");
    Ok(())
}
