//! Applies an edit to SNBT: the new text is the old text around each change.
//!
//! The old tree, its outline in the text and the new tree are walked together. A patch tells which
//! elements of a list stay. Without one, and in compounds, comparing tells.

mod habits;
mod pairing;
mod rows;

use habits::{Habits, Model, Surroundings};
use pairing::Pairs;
use rows::Rows;

use super::{Patch, Within};
use crate::error::Result;
use crate::kind::TagKind;
use crate::limits::Limits;
use crate::node::{Lookup, Node, live_entries, unwrapped, wrapped};
use crate::snbt::{Outline, Parser};
use crate::text::StrRef;
use crate::view::{Entries, NbtRef};

/// `text`, whose roots are `old`, changed to have the roots `new`. `patches` led there, if any did.
pub(crate) fn rewrite_text(
    text: &str,
    (lenient, limits): (bool, Limits),
    (old, new): (Entries<'_>, Entries<'_>),
    patches: &[Option<Patch>],
) -> Result<String> {
    let mut parser = Parser::new(text, lenient, limits);
    let roots: Vec<Outline> = parser.roots()?;
    let habits = Habits::of(text, &roots, lenient, limits);
    let mut rewriter = Rewriter { text, parser, habits: &habits, out: String::with_capacity(text.len() + 256) };
    let mut done = 0;
    for (number, (root, ((_, old), (_, new)))) in roots.iter().zip(old.zip(new)).enumerate() {
        rewriter.out.push_str(&text[done..root.start()]);
        let patch = patches.get(number).and_then(Option::as_ref);
        rewriter.value(root, Versions { old, new, patch }, habits.place_of_root())?;
        done = root.end();
    }
    rewriter.out.push_str(&text[done..]);
    Ok(rewriter.out)
}

/// One tag before and after the edit.
#[derive(Clone, Copy)]
struct Versions<'a> {
    old: NbtRef<'a>,
    new: NbtRef<'a>,
    patch: Option<&'a Patch>,
}

impl<'a> Versions<'a> {
    fn within(self) -> Option<&'a Within> {
        if let Some(Patch::Within(within)) = self.patch { Some(within) } else { None }
    }

    fn patch_at(self, position: usize) -> Option<&'a Patch> {
        let children = &self.within()?.children;
        children.binary_search_by_key(&position, |&(at, _)| at).ok().map(|found| &children[found].1)
    }
}

/// An entry, or an element without a key.
type Child<'a> = (Option<StrRef<'a>>, NbtRef<'a>);

/// The children of one container before and after the edit, as the text shows them.
struct Children<'a> {
    old: Vec<NbtRef<'a>>,
    new: Vec<Child<'a>>,
    pairs: Pairs,
    /// For each item of the text, its position among the old children. Empty unless a key is repeated.
    positions: Vec<usize>,
    /// Whether the text leaves out a mixed list's wrappers.
    was_unwrapped: bool,
}

fn stored<'a>(tag: NbtRef<'a>) -> (TagKind, &'a [u8]) {
    (tag.kind(), &tag.indexed.bytes[tag.byte_range()])
}

/// The entries, with a repeated key once.
fn entries(compound: NbtRef<'_>) -> Vec<Child<'_>> {
    let lookup = Lookup::new(compound, compound.entries().count());
    live_entries(compound, &lookup).map(|(key, value)| (Some(key), value)).collect()
}

/// Whether a list has wrappers that lenient parsing would put back.
fn is_mixed(list: NbtRef<'_>) -> bool {
    let mut kinds = list.elements().map(|element| unwrapped(element).kind());
    list.element_kind() == Some(TagKind::Compound) && kinds.next().is_some_and(|first| kinds.any(|kind| kind != first))
}

fn elements(sequence: NbtRef<'_>, unwrap: bool) -> impl Iterator<Item = NbtRef<'_>> {
    sequence.elements().map(move |element| if unwrap { unwrapped(element) } else { element })
}

struct Rewriter<'t> {
    text: &'t str,
    parser: Parser<'t>,
    habits: &'t Habits<'t>,
    out: String,
}

impl<'t> Rewriter<'t> {
    fn value(&mut self, outline: &Outline, tag: Versions<'_>, place: Surroundings<'_>) -> Result<()> {
        if stored(tag.old) == stored(tag.new) {
            self.out.push_str(outline.value(self.text));
            return Ok(());
        }
        if tag.old.kind() == tag.new.kind() {
            if outline.kind.nests() {
                return self.container(outline, outline.start() + 1, &outline.items, tag, place);
            }
            if let Some((open, items)) = self.parser.array_outline(outline)? {
                return self.container(outline, open, &items, tag, place);
            }
        }
        self.habits.write(&mut self.out, tag.new, Some(Model::alike(outline)), place)
    }

    #[inline(never)]
    fn children<'a>(&mut self, items: &[Outline], tag: Versions<'a>) -> Result<Children<'a>> {
        if tag.old.kind() == TagKind::Compound {
            let (old, new) = (entries(tag.old), entries(tag.new));
            self.parser.spend(pairing::COST * (old.len() + new.len()))?;
            let keys = |all: &[Child<'a>]| all.iter().map(|(key, _)| key.map(StrRef::to_str_lossy)).collect::<Vec<_>>();
            let pairs = pairing::by_comparing(&keys(&old), &keys(&new));
            let mut positions = Vec::new();
            if items.len() > old.len() {
                let lookup = Lookup::new(tag.old, items.len());
                for item in items {
                    positions.extend(lookup.find(&item.key(self.text)?).map(|(position, _)| position));
                }
            }
            let old = old.into_iter().map(|(_, value)| value).collect();
            return Ok(Children { old, new, pairs, positions, was_unwrapped: false });
        }
        self.parser.spend(pairing::COST * (items.len() + tag.new.elements().len()))?;
        let was_unwrapped = items.windows(2).any(|pair| pair[0].kind != pair[1].kind);
        let unwrap = match was_unwrapped {
            // Among compounds alone, a wrapper is not put back.
            true => tag.new.elements().any(|element| unwrapped(element).kind() != TagKind::Compound),
            false => self.habits.lenient && is_mixed(tag.new) && !tag.old.elements().any(|old| wrapped(old).is_some()),
        };
        let old: Vec<_> = elements(tag.old, was_unwrapped).collect();
        let new: Vec<_> = elements(tag.new, unwrap).map(|element| (None, element)).collect();
        let pairs =
            tag.within().and_then(|within| pairing::by_patch(within, old.len(), new.len())).unwrap_or_else(|| {
                let old: Vec<_> = old.iter().copied().map(stored).collect();
                pairing::by_comparing(&old, &new.iter().map(|&(_, new)| stored(new)).collect::<Vec<_>>())
            });
        Ok(Children { old, new, pairs, positions: Vec::new(), was_unwrapped })
    }

    /// Rewrites a container whose `items` follow `open`, the offset after its `{`, `[` or `;`.
    fn container(
        &mut self,
        outline: &Outline,
        open: usize,
        items: &[Outline],
        tag: Versions<'_>,
        place: Surroundings<'_>,
    ) -> Result<()> {
        let (text, close) = (self.text, outline.end() - 1);
        self.out.push_str(&text[outline.start()..open]);
        if items.is_empty() {
            self.habits.fill(&mut self.out, &text[open..close], tag.new, place)?;
        } else {
            let children = self.children(items, tag)?;
            let mut rows = Rows::new(text, self.habits, open..close, items, self.out.len());
            self.rows(&mut rows, &children, tag, place)?;
            rows.finish(&mut self.out);
        }
        self.out.push_str(&text[close..=close]);
        Ok(())
    }

    fn rows(
        &mut self,
        rows: &mut Rows<'_>,
        children: &Children<'_>,
        tag: Versions<'_>,
        outer: Surroundings<'_>,
    ) -> Result<()> {
        let (text, items) = (self.text, rows.items);
        let position_of = |row: usize| children.positions.get(row).copied().unwrap_or(row);
        // A repeated key has its place where it comes first, and its value where it comes last.
        let mut last_rows = vec![0; children.old.len()];
        (0..items.len()).for_each(|row| last_rows[position_of(row)] = row);
        let (mut seen, mut written) = (0, 0);
        for (row, item) in items.iter().enumerate() {
            let position = position_of(row);
            let is_first = position == seen;
            seen += usize::from(is_first);
            let Some(target) = children.pairs.get(position).copied().flatten() else {
                rows.drop(&mut self.out, row);
                continue;
            };
            let (key, new) = children.new[target];
            let is_renamed = key.map(|key| item.key(text).map(|old| key != *old)).transpose()? == Some(true);
            if is_renamed && !is_first {
                rows.drop(&mut self.out, row);
                continue;
            }
            let place = rows.place(row, outer);
            let fresh = |this: &mut Self, index: usize| {
                let (key, value) = children.new[index];
                this.habits.write_child(&mut this.out, (key, value), index, &items[..=row], place)
            };
            rows.begin(&mut self.out, row, written < target);
            for index in written..target {
                fresh(self, index)?;
                rows.join(&mut self.out, row, index + 1 == target);
            }
            let is_live = last_rows[position] == row;
            if is_renamed || key.is_none() {
                self.habits.write_label(&mut self.out, key, target, Some(item))?;
            } else {
                self.out.push_str(&text[item.label()..item.start()]);
            }
            if is_live {
                let patch = match tag.patch_at(position) {
                    Some(Patch::Within(wrapper)) if children.was_unwrapped && item.kind != TagKind::Compound => {
                        wrapper.children.first().map(|(_, patch)| patch)
                    }
                    patch => patch,
                };
                self.value(item, Versions { old: children.old[position], new, patch }, place)?;
            } else if is_renamed {
                self.habits.write(&mut self.out, new, None, place)?;
            } else {
                self.out.push_str(item.value(text));
            }
            if is_first {
                let next = children.pairs[position + 1..].iter().find_map(|&target| target);
                written = next.unwrap_or(children.new.len());
                for index in target + 1..written {
                    rows.join(&mut self.out, row, false);
                    fresh(self, index)?;
                }
            }
            rows.end(&mut self.out, row);
        }
        Ok(())
    }
}
