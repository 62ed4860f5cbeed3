//! Which colour a chunk gets, and what each colour means.

use super::Chunks;
use super::canvas::Colour;

const PLAIN: Colour = [208, 212, 217];

/// Ever darker, so that the order shows without colour vision too.
const RAMP: [Colour; 6] = [[255, 221, 110], [252, 174, 66], [240, 116, 44], [208, 52, 54], [140, 20, 84], [58, 12, 84]];

const GOES: Colour = RAMP[3];

pub struct Legend {
    pub heading: String,
    /// What a cell of several chunks shows.
    pub merging: &'static str,
    /// Largest first: the least value, the colour and the label.
    classes: Vec<(f64, Colour, String)>,
    plain: String,
}

fn spell(value: f64) -> String {
    match value.abs() {
        size if size >= 1e12 || (size > 0.0 && size < 0.01) => format!("{value:.2e}"),
        _ if value.fract() == 0.0 => value.to_string(),
        _ => format!("{value:.2}"),
    }
}

impl Legend {
    pub fn of_fates(chunks: &Chunks) -> Self {
        let going = chunks.values().flatten().count();
        Self {
            heading: "chunks".into(),
            merging: "red if any goes",
            classes: vec![(f64::NEG_INFINITY, GOES, format!("{going} go"))],
            plain: format!("{} stay", chunks.len() - going),
        }
    }

    pub fn of_totals(what: &str, chunks: &Chunks) -> Self {
        let mut values: Vec<f64> = chunks.values().flatten().copied().filter(|value| !value.is_nan()).collect();
        values.sort_unstable_by(f64::total_cmp);
        values.dedup();
        let finite = || values.iter().copied().filter(|value| value.is_finite());
        let (least, most) = (finite().next().unwrap_or(0.0), finite().next_back().unwrap_or(0.0));
        // A few crowded chunks would leave all the others in one class of an even scale.
        let is_steep = most - least > 50.0 && most > 10.0 * least;
        let scaled = |value: f64| if is_steep { (value - least).ln_1p() } else { value - least };
        let class = |value: f64| ((scaled(value) / scaled(most) * RAMP.len() as f64) as usize).min(RAMP.len() - 1);
        let groups: Vec<_> = values.chunk_by(|&a, &b| values.len() > RAMP.len() && class(a) == class(b)).collect();
        let describe = |(number, group): (usize, &&[f64])| {
            let shade = (number * (RAMP.len() - 1)).checked_div(groups.len() - 1).unwrap_or(RAMP.len() / 2);
            let label = match **group {
                [first, .., last] => format!("{} to {}", spell(first), spell(last)),
                _ => spell(group[0]),
            };
            (group[0], RAMP[shade], label)
        };
        let classes = groups.iter().enumerate().rev().map(describe).collect();
        Self { heading: format!("{what} per chunk"), merging: "showing the largest", classes, plain: "none".into() }
    }

    pub fn colour(&self, value: Option<f64>) -> Colour {
        value.and_then(|value| self.classes.iter().find(|(least, ..)| value >= *least)).map_or(PLAIN, |class| class.1)
    }

    pub fn entries(&self) -> impl Iterator<Item = (Colour, &str)> {
        self.classes.iter().map(|(_, colour, label)| (*colour, &**label)).chain([(PLAIN, &*self.plain)])
    }
}

#[test]
fn classes_name_the_values_that_they_have() {
    let values = [1.0, 2.0, 3.0, 5.0, 9.0, 40.0, 41.0, 5000.0];
    let chunks = (0..).zip(values).map(|(x, value)| (super::ChunkPos::new(x, 0), Some(value))).collect();
    let legend = Legend::of_totals("count", &chunks);
    assert_eq!(Vec::from_iter(legend.entries().map(|entry| entry.1)), ["5000", "40 to 41", "5 to 9", "1 to 3", "none"]);
    assert_eq!([Some(5000.0), Some(2.0), None].map(|value| legend.colour(value)), [RAMP[5], RAMP[0], PLAIN]);
}
