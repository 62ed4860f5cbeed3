//! The structural differences between two tags.

use crate::error::Result;
use crate::kind::TagKind;
use crate::node::{AsNode, Lookup, Node, live_entries, same_leaf, unwrapped};
use crate::step::Step;
use crate::tag::{NbtCompound, NbtList, NbtTag, TagRef};
use crate::view::{CompoundRef, ListRef, NbtRef};

/// How the second tag differs from the first at one path.
#[derive(Clone, Copy, Debug)]
pub enum Difference<A, B> {
    /// Only the second has this entry or element.
    Added(B),
    /// Only the first has this entry or element.
    Removed(A),
    /// The value or the type differs.
    Changed(A, B),
    /// The compounds have their shared keys in different orders.
    Reordered,
}

/// Whether two compounds differ if only the order of their keys does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum KeyOrder {
    /// They do not, as in the game.
    #[default]
    Ignored,
    /// They do, which is reported as [`Difference::Reordered`].
    Compared,
}

/// Calls `report` with the path of each difference between `a` and `b`, until it fails.
///
/// What SNBT cannot carry never counts: an empty list's element
/// type, and a NaN's payload. Where lists differ in length, equal elements at both ends are set
/// aside first, so that one insertion is one difference. A string that does not decode equals only
/// the same bytes.
///
/// ```
/// use nbtkit::{KeyOrder, diff, nbt};
///
/// let (old, new) = (nbt!({ "a": 1, "list": [1, 3] }), nbt!({ "list": [1, 2, 3], "a": 2 }));
/// let mut paths = Vec::new();
/// diff(&old, &new, KeyOrder::Ignored, |path, _| Ok(paths.push(path.to_owned())))?;
/// assert_eq!(paths, ["a", "list[1]"]);
/// # Ok::<(), nbtkit::Error>(())
/// ```
pub fn diff<'a, 'b, A: AsNode<'a>, B: AsNode<'b>>(
    a: A,
    b: B,
    order: KeyOrder,
    mut report: impl FnMut(&str, Difference<A::Node, B::Node>) -> Result<()>,
) -> Result<()> {
    let equality = match order {
        KeyOrder::Ignored => Equality::AnyOrder,
        KeyOrder::Compared => Equality::InOrder,
    };
    Differ { equality, report: &mut report }.tags(a.as_node(), b.as_node(), None)
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Equality {
    AnyOrder,
    InOrder,
    /// The same bytes when written.
    Exact,
}

/// Each case has a function of its own, so that a level of nesting takes the stack of only one.
pub(crate) fn equal<'a, 'b>(a: impl Node<'a>, b: impl Node<'b>, equality: Equality) -> bool {
    match a.kind() {
        kind if kind != b.kind() => false,
        kind if kind.nests() && have_the_same_bytes(a, b) => true,
        TagKind::List => equal_lists(a, b, equality),
        TagKind::Compound if same_keys_in_order(a, b) => {
            a.entries().zip(b.entries()).all(|((_, a), (_, b))| equal(a, b, equality))
        }
        TagKind::Compound => equality == Equality::AnyOrder && equal_by_key(a, b),
        _ => same_leaf(a, b) || (equality != Equality::Exact && is_nan(a) && is_nan(b)),
    }
}

/// The owned types get no `==` with a view on the right, which would keep `tag == 1.into()` from compiling.
macro_rules! compare_exactly {
    (@one $borrowed:ty, $other:ty, |$name:ident| $node:expr) => {
        /// As between owned tags, whatever the encodings. A repeated key counts each time.
        impl PartialEq<$other> for $borrowed {
            fn eq(&self, $name: &$other) -> bool {
                let (a, b) = (self.as_node(), $node.as_node());
                (a.kind() == b.kind() && have_the_same_bytes(a, b)) || equal(a, b, Equality::Exact)
            }
        }
    };
    ($($borrowed:ty: $($other:ty),+ ; $owned:ty;)*) => {$(
        $(compare_exactly!(@one $borrowed, $other, |other| *other);)+
        compare_exactly!(@one $borrowed, $owned, |other| other);
    )*};
}

compare_exactly! {
    NbtRef<'_>: NbtRef<'_>, TagRef<'_>; NbtTag;
    TagRef<'_>: NbtRef<'_>, TagRef<'_>; NbtTag;
    ListRef<'_>: ListRef<'_>; NbtList;
    CompoundRef<'_>: CompoundRef<'_>; NbtCompound;
}

/// A shortcut that is tried at every level of nesting. It leaves out large tags, whose bytes would
/// otherwise be compared once for each level.
#[inline(never)]
fn have_the_same_bytes<'a, 'b>(a: impl Node<'a>, b: impl Node<'b>) -> bool {
    b.as_stored().is_some_and(|stored| stored.1.len() < 1 << 20 && Some(stored) == a.as_stored())
}

fn equal_lists<'a, 'b>(a: impl Node<'a>, b: impl Node<'b>, equality: Equality) -> bool {
    (equality != Equality::Exact || a.element_kind() == b.element_kind())
        && a.elements().len() == b.elements().len()
        && a.elements().zip(b.elements()).all(|(a, b)| equal(a, b, equality))
}

fn equal_by_key<'a, 'b>(a: impl Node<'a>, b: impl Node<'b>) -> bool {
    let len = a.entries().count();
    len == b.entries().count() && {
        let in_b = Lookup::new(b, len);
        a.entries().all(|(key, a)| in_b.find(&key.to_str_lossy()).is_some_and(|(_, b)| equal(a, b, Equality::AnyOrder)))
    }
}

fn is_nan<'a>(tag: impl Node<'a>) -> bool {
    tag.value().number().is_some_and(f64::is_nan)
}

fn same_keys_in_order<'a, 'b>(a: impl Node<'a>, b: impl Node<'b>) -> bool {
    let mut others = b.entries();
    a.entries().all(|(key, _)| others.next().is_some_and(|(other, _)| key.same_as(other).unwrap_or(false)))
        && others.next().is_none()
}

/// The steps to the tags being compared, innermost first.
struct Trail<'t>(Step<'t>, Option<&'t Trail<'t>>);

type Report<'r, A, B> = &'r mut dyn FnMut(&str, Difference<A, B>) -> Result<()>;

struct Differ<'r, A, B> {
    equality: Equality,
    report: Report<'r, A, B>,
}

impl<'a, 'b, A: Node<'a>, B: Node<'b>> Differ<'_, A, B> {
    fn report(&mut self, trail: Option<&Trail<'_>>, difference: Difference<A, B>) -> Result<()> {
        let steps: Vec<_> = std::iter::successors(trail, |trail| trail.1).collect();
        let mut path = String::new();
        steps.iter().rev().for_each(|trail| trail.0.push_to(&mut path));
        (self.report)(if path.is_empty() { "." } else { &path }, difference)
    }

    fn tags(&mut self, a: A, b: B, trail: Option<&Trail<'_>>) -> Result<()> {
        match a.kind() {
            kind if kind != b.kind() => self.report(trail, Difference::Changed(a, b)),
            _ if have_the_same_bytes(a, b) => Ok(()),
            TagKind::Compound => self.compounds(a, b, trail),
            TagKind::List => self.sequences(a, b, trail),
            _ if equal(a, b, self.equality) => Ok(()),
            kind if kind.array_element().is_some() => self.sequences(a, b, trail),
            _ => self.report(trail, Difference::Changed(a, b)),
        }
    }

    fn compounds(&mut self, a: A, b: B, trail: Option<&Trail<'_>>) -> Result<()> {
        if !same_keys_in_order(a, b) {
            return self.compounds_by_key(a, b, trail);
        }
        for ((key, a), (_, b)) in a.entries().zip(b.entries()) {
            self.tags(a, b, Some(&Trail(Step::Key(key), trail)))?;
        }
        Ok(())
    }

    #[inline(never)]
    fn compounds_by_key(&mut self, a: A, b: B, trail: Option<&Trail<'_>>) -> Result<()> {
        let lookups = a.entries().count() + b.entries().count();
        let (in_a, in_b) = (Lookup::new(a, lookups), Lookup::new(b, lookups));
        let (mut last_position, mut is_reordered) = (0, false);
        for (key, old) in live_entries(a, &in_a) {
            let text = key.decode_key().map_err(|error| a.locate(error))?;
            let trail = Trail(Step::Key(key), trail);
            match in_b.find(&text) {
                Some((position, new)) => {
                    is_reordered |= position < std::mem::replace(&mut last_position, position);
                    self.tags(old, new, Some(&trail))?;
                }
                None => self.report(Some(&trail), Difference::Removed(old))?,
            }
        }
        for (key, new) in live_entries(b, &in_b) {
            if in_a.find(&key.decode_key().map_err(|error| b.locate(error))?).is_none() {
                self.report(Some(&Trail(Step::Key(key), trail)), Difference::Added(new))?;
            }
        }
        if is_reordered && self.equality != Equality::AnyOrder {
            self.report(trail, Difference::Reordered)
        } else {
            Ok(())
        }
    }

    fn sequences(&mut self, a: A, b: B, trail: Option<&Trail<'_>>) -> Result<()> {
        let (a_len, b_len) = (a.elements().len(), b.elements().len());
        let paired = if a_len == b_len { a_len } else { a_len.min(b_len) - equal_tail(a, b, self.equality) };
        let (mut olds, mut news) = (a.elements().map(unwrapped), b.elements().map(unwrapped));
        for index in 0..paired + a_len.abs_diff(b_len) {
            let trail = Trail(Step::Index(index), trail);
            let old = olds.next().filter(|_| index < paired || a_len > b_len);
            match (old, news.next().filter(|_| index < paired || b_len > a_len)) {
                (Some(old), Some(new)) => self.tags(old, new, Some(&trail))?,
                (Some(old), None) => self.report(Some(&trail), Difference::Removed(old))?,
                (None, Some(new)) => self.report(Some(&trail), Difference::Added(new))?,
                (None, None) => {}
            }
        }
        Ok(())
    }
}

/// How many elements at the end are equal, leaving aside those that are equal at the start.
fn equal_tail<'a, 'b, A: Node<'a>, B: Node<'b>>(a: A, b: B, equality: Equality) -> usize {
    let (a_len, b_len) = (a.elements().len(), b.elements().len());
    let same = |(a, b): (A, B)| equal(unwrapped(a), unwrapped(b), equality);
    let rest = a_len.min(b_len) - a.elements().zip(b.elements()).take_while(|&pair| same(pair)).count();
    let ends = a.elements().skip(a_len - rest).zip(b.elements().skip(b_len - rest));
    ends.fold(0, |run, pair| if same(pair) { run + 1 } else { 0 })
}
