//! Where blocks and biomes are stored as indices into a palette, which an edit must not shift.

use super::chunk::LEVEL;
use crate::edit::Touched;
use crate::error::{Error, Reason, Result};
use crate::node::Node;
use crate::path::Found;
use crate::step::Step;

/// Any key or index.
const ANY: &str = "*";

/// One way to store a palette and the indices into it.
struct Form {
    /// The ways from the root to the compound that holds both.
    holders: &'static [&'static [&'static str]],
    /// The ways from there to a palette.
    palettes: &'static [&'static [&'static str]],
    indices: &'static str,
    /// The keys that the holder must have to be of this form.
    marks: &'static [&'static str],
}

const SPONGE_ROOTS: &[&[&str]] = &[&[], &["Schematic"]];
const STRUCTURE_PALETTES: &[&[&str]] = &[&["palette"], &["palettes"], &["palettes", ANY]];

const FORMS: [Form; 9] = [
    // Chunks from 1.18. Without `data`, every index is 0, and the palette must have one entry.
    Form {
        holders: &[
            &["sections", ANY, "block_states"],
            &["sections", ANY, "biomes"],
            &["sections", ANY, "noise_biomes"],
            &[LEVEL, "Sections", ANY, "block_states"],
            &[LEVEL, "Sections", ANY, "biomes"],
        ],
        palettes: &[&["palette"]],
        indices: "data",
        marks: &[],
    },
    // Chunks from 1.13.
    Form {
        holders: &[&[LEVEL, "Sections", ANY]],
        palettes: &[&["Palette"]],
        indices: "BlockStates",
        marks: &["BlockStates"],
    },
    // Structures, and their form in SNBT.
    Form { holders: &[&[]], palettes: STRUCTURE_PALETTES, indices: "blocks", marks: &["blocks"] },
    Form { holders: &[&[]], palettes: STRUCTURE_PALETTES, indices: "data", marks: &["size", "data"] },
    // Sponge 1 and 2, then 3.
    Form { holders: SPONGE_ROOTS, palettes: &[&["Palette"]], indices: "BlockData", marks: &["BlockData"] },
    Form { holders: SPONGE_ROOTS, palettes: &[&["BiomePalette"]], indices: "BiomeData", marks: &["BiomeData"] },
    Form {
        holders: &[&["Schematic", "Blocks"], &["Schematic", "Biomes"], &["Blocks"], &["Biomes"]],
        palettes: &[&["Palette"]],
        indices: "Data",
        marks: &["Data"],
    },
    // Litematica.
    Form {
        holders: &[&["Regions", ANY]],
        palettes: &[&["BlockStatePalette"]],
        indices: "BlockStates",
        marks: &["BlockStates"],
    },
    // Bedrock's mcstructure.
    Form {
        holders: &[&["structure"]],
        palettes: &[&["palette", ANY, "block_palette"]],
        indices: "block_indices",
        marks: &["block_indices"],
    },
];

/// The container from which `steps` lead to `end`.
fn start_of<'t, 'a, N>(steps: &[&str], end: &'t Touched<'t, 'a, N>) -> Option<&'t Touched<'t, 'a, N>> {
    steps.iter().rev().try_fold(end, |here, &wanted| {
        let (parent, step) = here.parent?;
        (wanted == ANY || matches!(step, Step::Key(key) if key == wanted)).then_some(parent)
    })
}

impl Form {
    /// Whether `container` is a palette of this form, with indices that the edit leaves behind.
    fn leaves_indices<'a, N: Node<'a>>(&self, container: &Touched<'_, 'a, N>) -> bool {
        self.palettes.iter().filter_map(|steps| start_of(steps, container)).any(|holder| {
            self.holders.iter().filter_map(|steps| start_of(steps, holder)).any(|root| root.parent.is_none())
                && self.marks.iter().all(|key| holder.old.find(key).is_some())
                && !holder.rewrites(self.indices)
        })
    }
}

/// Fails if `container` is a palette that an edit resizes or removes, while it keeps the indices.
pub(crate) fn check_palette<'a, N: Node<'a>>(container: &Touched<'_, 'a, N>) -> Result<()> {
    let Some(form) = FORMS.iter().find(|form| form.leaves_indices(container)) else { return Ok(()) };
    let change = match container.resized() {
        None => return Ok(()),
        Some((old, Some(new))) => format!("change the length of a palette from {old} to {new}"),
        Some((_, None)) => "remove a palette".into(),
    };
    Err(Error::invalid(format_args!(
        "this would {change}, and scramble the blocks or biomes that refer to it; \
         replace an entry in place, or the palette together with `{}`",
        form.indices
    ))
    .because(Reason::PaletteShift))
}

/// Whether a result is a palette's entry or lies in one, and so stands for any number of blocks.
pub(crate) fn is_in_palette<'a, N: Node<'a>>(found: &Found<'_, 'a, N>) -> bool {
    let is_palette = |here: &Found<'_, 'a, N>| {
        let keys = || FORMS.iter().flat_map(|form| form.palettes).filter_map(|steps| steps.last());
        here.value().kind().nests() && matches!(here.step(), Some(Step::Key(key)) if keys().any(|&known| key == known))
    };
    std::iter::successors(found.parent(), |found| found.parent()).any(is_palette)
}
