//! `chart < rows.tsv > chart.svg` draws the output of `peers`: for each job and input, our ratio
//! to the fastest peer.

use std::io::{self, BufRead};

const INPUTS: [(&str, &str); 4] =
    [("terrain", "#0072b2"), ("entities", "#e69f00"), ("small", "#009e73"), ("large", "#cc79a7")];
const ROW: f64 = 44.0;
const TOP: f64 = 64.0;

/// A doubling takes the same width everywhere, and 1x is where the bars start.
fn x(ratio: f64) -> f64 {
    200.0 + 120.0 * ratio.log2()
}

fn main() -> peers::Result<()> {
    let mut jobs: Vec<(String, [Option<f64>; 4])> = Vec::new();
    for line in io::stdin().lock().lines().skip(1) {
        let line = line?;
        let [job, input, peer, _, _, ratio] = line.split('\t').collect::<Vec<_>>()[..] else {
            return Err("not a row of `peers`".into());
        };
        // The floor is a bound and no peer.
        let Some(column) = INPUTS.iter().position(|(name, _)| *name == input).filter(|_| peer != "floor") else {
            continue;
        };
        if jobs.last().is_none_or(|(last, _)| last != job) {
            jobs.push((job.to_owned(), [None; 4]));
        }
        if let Some((_, ratios)) = jobs.last_mut() {
            ratios[column] = Some(ratios[column].unwrap_or(f64::MAX).min(ratio.parse()?));
        }
    }
    let bottom = TOP + ROW * jobs.len() as f64;
    println!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="700" height="{}" font-family="sans-serif" font-size="13">"#,
        bottom + 28.0
    );
    println!(r#"<rect width="100%" height="100%" fill="white"/>"#);
    println!(r#"<text x="12" y="22" font-size="15" font-weight="bold">nbtkit's speed over the fastest peer's</text>"#);
    for (column, (name, colour)) in INPUTS.iter().enumerate() {
        let left = 200 + 90 * column;
        println!(
            r#"<rect x="{left}" y="37" width="11" height="11" fill="{colour}"/><text x="{}" y="47">{name}</text>"#,
            left + 16
        );
    }
    for ratio in [0.5, 1.0, 2.0, 4.0, 8.0, 16.0] {
        let (at, stroke) = (x(ratio), if ratio == 1.0 { "#333" } else { "#ddd" });
        println!(r#"<path d="M{at} {}V{bottom}" stroke="{stroke}"/>"#, TOP - 6.0);
        println!(r#"<text x="{at}" y="{}" text-anchor="middle">{ratio}x</text>"#, bottom + 17.0);
    }
    for (row, (job, ratios)) in jobs.iter().enumerate() {
        let top = TOP + ROW * row as f64;
        println!(r#"<text x="12" y="{}">{job}</text>"#, top + 21.0);
        for (column, (ratio, (_, colour))) in ratios.iter().zip(INPUTS).enumerate() {
            let Some(end) = ratio.map(x) else { continue };
            let (left, width, y) = (end.min(x(1.0)), (end - x(1.0)).abs().max(1.0), top + 9.0 * column as f64);
            println!(r#"<rect x="{left:.1}" y="{y}" width="{width:.1}" height="8" fill="{colour}"/>"#);
        }
    }
    println!("</svg>");
    Ok(())
}
