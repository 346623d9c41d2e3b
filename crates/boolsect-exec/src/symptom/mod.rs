//! What the output of a run says went wrong, with no pattern from the user.

mod errors;
mod stable;
#[cfg(test)]
mod tests;

pub use errors::ErrorLine;
pub(crate) use errors::errors;
pub(crate) use stable::symptom;
