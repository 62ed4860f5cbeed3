//! The library's tests, with a module for each topic.

mod arbitrary;
mod support;

mod binary;
mod blocks;
mod cases;
mod chunk_store;
mod compression;
mod conventions;
mod corpus;
mod detection;
mod diffs;
mod edits;
mod encodings;
mod errors;
mod floats;
mod interop;
mod json;
mod lazy;
mod limits;
mod packets;
mod paths;
mod properties;
mod search;
mod snbt_parsing;
mod snbt_printing;
mod streams;
mod strings;
mod text_edits;
mod tree;
mod truncation;
mod world;
