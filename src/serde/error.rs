//! Gives serde's errors their kinds.

use std::fmt::Display;

use serde::de::{self, Expected, Unexpected};
use serde::ser;

use super::refusal;
use crate::error::{Error, ErrorKind};
use crate::kind::TagKind;

impl ser::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        Self::invalid(message)
    }
}

impl de::Error for Error {
    fn custom<T: Display>(message: T) -> Self {
        // An untagged enum reports that nothing has the right shape only in these words.
        let error = Self::invalid(message);
        refusal::note_message(error.message());
        if error.message().starts_with("data did not match any variant") {
            return error.with_kind(ErrorKind::UnexpectedTagType);
        }
        error
    }

    fn invalid_type(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        refusal::note_type(found, &expected.to_string());
        refused(found, expected).with_kind(ErrorKind::UnexpectedTagType)
    }

    fn invalid_value(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        refusal::note_value(found, &expected.to_string());
        refused(found, expected)
    }

    fn missing_field(field: &'static str) -> Self {
        Self::missing_key(field)
    }
}

fn refused(found: Unexpected<'_>, expected: &dyn Expected) -> Error {
    let found = match found {
        // The only options are those around a mark.
        Unexpected::Option => Unexpected::Other("an array, an empty list or a string that is not Unicode"),
        other => other,
    };
    Error::invalid(format_args!("expected {expected}, found {found}"))
}

#[cold]
pub(super) fn wrong_kind<E: de::Error>(found: TagKind, expected: &dyn Expected) -> E {
    E::invalid_type(Unexpected::Other(&found.to_string()), expected)
}
