//! What the keys and values of a Bedrock world's database mean.

mod keys;
mod upkeep;

pub use keys::DatabaseKey;
pub(crate) use keys::{
    ACTOR, Content, DIMENSION_RECORDS, ENTITY_LIST, EntityHomes, KeyReader, PLAYERS, Reach, column_prefix, reach_of,
};
