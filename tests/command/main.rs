//! Runs the real command on worlds made for each test.
//!
//! Tests that need the corpus, the superuser or a terminal are ignored, and `.ci/run` picks them by name.
#![cfg(feature = "cli")]

mod answers;
mod bedrock;
mod blocks;
mod by_hand;
mod check;
mod contention;
mod convert;
mod corpus;
mod diff;
mod edit;
#[cfg(unix)]
mod locks;
mod output;
mod places;
mod previews;
mod prune;
mod prune_guards;
mod query;
mod recipes;
mod region;
mod restore;
#[cfg(unix)]
mod saving;
mod support;
mod text;
mod undo;
mod walk;
