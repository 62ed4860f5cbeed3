//! Which old child of a container becomes which new one.

use std::hash::Hash;
use std::ops::Range;

use hashbrown::HashMap;

use crate::edit::{Patch, Within};

/// For each old child, the position of the new child that takes its place. The positions ascend,
/// and some child has one unless there are no new children.
pub(super) type Pairs = Vec<Option<usize>>;

/// The memory that pairing takes for one child, old or new.
pub(super) const COST: usize = 128;

/// `None` if the patch does not lead from `old_len` elements to `new_len`.
pub(super) fn by_patch(within: &Within, old_len: usize, new_len: usize) -> Option<Pairs> {
    let mut removed = within.children.iter().filter(|(_, patch)| matches!(patch, Patch::Remove)).peekable();
    let inserted_at = |position| usize::from(within.inserted.as_ref().is_some_and(|(at, _)| *at == position));
    let mut next = 0;
    let pair = |position| {
        let stays = removed.next_if(|(at, _)| *at == position).is_none();
        next += inserted_at(position) + usize::from(stays);
        stays.then(|| next - 1)
    };
    let pairs: Pairs = (0..old_len).map(pair).collect();
    (next + inserted_at(old_len) == new_len && pairs.iter().any(Option::is_some)).then_some(pairs)
}

/// Pairs what is on both sides once and in the same order, and then what lies between those.
pub(super) fn by_comparing<T: Hash + Eq>(old: &[T], new: &[T]) -> Pairs {
    let mut pairs = vec![None; old.len()];
    let anchors = if old == new { Vec::new() } else { longest_ascending(&unique_matches(old, new)) };
    let mut from = (0, 0);
    for (old_at, new_at) in anchors {
        pair_between(old, new, from.0..old_at, from.1..new_at, &mut pairs);
        pairs[old_at] = Some(new_at);
        from = (old_at + 1, new_at + 1);
    }
    pair_between(old, new, from.0..old.len(), from.1..new.len(), &mut pairs);
    pairs
}

/// Pairs in order. Where one side has more, those are left over that let equal children meet.
fn pair_between<T: Eq>(old: &[T], new: &[T], mut olds: Range<usize>, mut news: Range<usize>, pairs: &mut Pairs) {
    let both = |olds: &Range<usize>, news: &Range<usize>| !olds.is_empty() && !news.is_empty();
    while both(&olds, &news) && old[olds.start] == new[news.start] {
        pairs[olds.start] = news.next();
        olds.start += 1;
    }
    while both(&olds, &news) && old[olds.end - 1] == new[news.end - 1] {
        olds.end -= 1;
        pairs[olds.end] = news.next_back();
    }
    while both(&olds, &news) {
        if olds.len() == news.len() || old[olds.start] == new[news.start] {
            pairs[olds.start] = news.next();
            olds.start += 1;
        } else if olds.len() > news.len() && news.len() > 1 {
            olds.start += 1;
        } else if news.len() > olds.len() && olds.len() > 1 {
            news.start += 1;
        } else {
            // The last one on its side takes its equal if it has one, and else the first.
            let mut candidates = olds.flat_map(|old_at| news.clone().map(move |new_at| (old_at, new_at)));
            let first = candidates.next();
            if let Some((old_at, new_at)) = candidates.find(|&(a, b)| old[a] == new[b]).or(first) {
                pairs[old_at] = Some(new_at);
            }
            return;
        }
    }
}

/// The positions of the children that each side has once, by old position.
fn unique_matches<T: Hash + Eq>(old: &[T], new: &[T]) -> Vec<(usize, usize)> {
    fn sole_positions<T: Hash + Eq>(children: &[T]) -> HashMap<&T, Option<usize>> {
        let mut positions = HashMap::new();
        for (position, child) in children.iter().enumerate() {
            positions.entry(child).and_modify(|sole| *sole = None).or_insert(Some(position));
        }
        positions
    }
    let (in_old, in_new) = (sole_positions(old), sole_positions(new));
    old.iter().filter_map(|child| in_old[child].zip(*in_new.get(child)?)).collect()
}

/// The most matches whose new positions ascend too.
fn longest_ascending(matches: &[(usize, usize)]) -> Vec<(usize, usize)> {
    // `ends[n]` ends the run of `n + 1` matches that has the lowest last position.
    let (mut ends, mut previous) = (Vec::<usize>::new(), Vec::new());
    for (index, &(_, position)) in matches.iter().enumerate() {
        let len = ends.partition_point(|&end| matches[end].1 < position);
        previous.push(len.checked_sub(1).map(|shorter| ends[shorter]));
        if len == ends.len() { ends.push(index) } else { ends[len] = index }
    }
    let run = std::iter::successors(ends.last().copied(), |&index| previous[index]);
    let mut run: Vec<_> = run.map(|index| matches[index]).collect();
    run.reverse();
    run
}
