//! What the output of a run says went wrong, with no pattern from the user.

mod errors;
mod stable;

pub use errors::ErrorLine;
pub(crate) use errors::errors;
pub(crate) use stable::symptom;
