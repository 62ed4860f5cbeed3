//! Learns, by reading again, which buffered values are wanted in their other form.
//!
//! Serde buffers a value before it knows the field, and then converts nothing: a Byte buffered as an
//! integer is no `bool`, and one buffered as a boolean is no `i8`. All that comes back is an error
//! made from the refused value. So each place gets a number, and in pass `n` of a search its values
//! spell bit `n` of that number. The refusals then spell the places to switch. An untagged enum
//! drops its errors, which is why they are noted in a thread-local as they are made.

use std::cell::RefCell;
use std::hash::BuildHasher;

use hashbrown::{HashMap, HashSet};
use serde::de::Unexpected;

use super::exact::Mark;
use crate::error::Result;

/// Bounds the passes, since input can choose the keys of a map.
const MOST_SEARCHES: usize = 64;

/// The keys that lead to a value, innermost first.
#[derive(Clone, Copy, Default, Hash)]
pub(super) struct Place<'p> {
    pub key: &'p [u8],
    pub parent: Option<&'p Place<'p>>,
    /// Leaves out the shortcuts that nearly always hold: that no key is repeated, and that a field's
    /// name is taken as bytes.
    pub careful: bool,
}

/// The form that a value could be buffered in instead of its exact one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Alternative {
    Boolean,
    Unsigned,
    Sequence,
}

pub(super) enum Form {
    Exact,
    Alternative,
    /// The exact type, with a value that gives this bit away when it is refused.
    Probe(bool),
}

#[derive(Default)]
struct Plan {
    /// By a place's hash. From 1, so that a refusal which ignores the probes spells no place.
    numbers: HashMap<u64, usize>,
    switched: HashSet<usize>,
    probed_bit: Option<u32>,
    all_booleans: bool,
}

#[derive(Default)]
struct Pass {
    plan: Option<Box<Plan>>,
    refusals: Vec<bool>,
}

thread_local! {
    static PASS: RefCell<Option<Pass>> = const { RefCell::new(None) };
}

/// Puts back the pass of an enclosing call, after a panic too.
struct Outer(Option<Pass>);

impl Drop for Outer {
    fn drop(&mut self) {
        PASS.set(self.0.take());
    }
}

fn run<T>(plan: &mut Option<Box<Plan>>, read: &impl Fn() -> T) -> (T, Vec<bool>) {
    let _outer = Outer(PASS.replace(Some(Pass { plan: plan.take(), refusals: Vec::new() })));
    let result = read();
    let pass = PASS.take().unwrap_or_default();
    *plan = pass.plan;
    (result, pass.refusals)
}

/// Calls `read` once, and again only if a field refused a value that has another form.
pub(super) fn settle<T>(read: impl Fn() -> Result<T>) -> Result<T> {
    let mut plan = None;
    let (mut best, mut refusals) = run(&mut plan, &read);
    for search in 0..=MOST_SEARCHES {
        if refusals.is_empty() {
            break;
        }
        if search == MOST_SEARCHES {
            plan.get_or_insert_default().all_booleans = true;
        } else if !switch_refused(&mut plan, refusals.len(), &|| drop(read())) {
            break;
        }
        let result;
        (result, refusals) = run(&mut plan, &read);
        if result.is_ok() || best.is_err() {
            best = result;
        }
    }
    best
}

/// Finds the places of the refusals, and returns whether any is new.
#[cold]
fn switch_refused(plan: &mut Option<Box<Plan>>, refusals: usize, read: &dyn Fn()) -> bool {
    let mut spelled = vec![0; refusals];
    let mut bit = 0;
    // One number to spare, so that all ones is no place either.
    while (plan.get_or_insert_default().numbers.len() + 1) >> bit != 0 {
        plan.get_or_insert_default().probed_bit = Some(bit);
        let ((), bits) = run(plan, &read);
        spelled.iter_mut().zip(bits).for_each(|(number, set)| *number |= usize::from(set) << bit);
        bit += 1;
    }
    let plan = plan.get_or_insert_default();
    let before = plan.switched.len();
    plan.probed_bit = None;
    plan.switched.extend(spelled.into_iter().filter(|number| (1..=plan.numbers.len()).contains(number)));
    plan.switched.len() > before
}

/// The form in which this pass buffers a value.
pub(super) fn form(place: &Place<'_>, alternative: Alternative) -> Form {
    PASS.with_borrow_mut(|pass| {
        let Some(Pass { plan: Some(plan), .. }) = pass else { return Form::Exact };
        let next = plan.numbers.len() + 1;
        let number = *plan.numbers.entry(plan.numbers.hasher().hash_one((alternative, place))).or_insert(next);
        if plan.switched.contains(&number) || (plan.all_booleans && alternative == Alternative::Boolean) {
            return Form::Alternative;
        }
        plan.probed_bit.map_or(Form::Exact, |bit| Form::Probe(number >> bit & 1 == 1))
    })
}

/// Notes the bit in a refused value, if another form might have been taken.
pub(super) fn note_refusal(found: Unexpected<'_>, expected: &str) {
    let wants_sequence = || ["sequence", "array", "tuple"].iter().any(|word| expected.contains(word));
    let bit = match (found, expected) {
        (Unexpected::Signed(value @ (0 | 1)), "a boolean") => value == 1,
        (Unexpected::Signed(value @ ..0), "u8" | "u16" | "u32" | "u64" | "usize") => value == -2,
        (Unexpected::Bytes(bytes), _) if Mark::parse(bytes).is_some() || wants_sequence() => bytes.last() == Some(&1),
        _ => return,
    };
    PASS.with_borrow_mut(|pass| pass.iter_mut().for_each(|pass| pass.refusals.push(bit)));
}
