//! Readers and writers. They work on text or bytes; opening files is the caller's job.
//!
//! | for | readers |
//! | --- | --- |
//! | [`explain`](crate::explain) | [`read_knobs`], [`read_choice`], [`read_configuration`], [`Dimacs`] |
//! | [`lesson`](crate::lesson) | [`Target`], from an expression, a [`Pla`], AIGER or DIMACS |
//! | [`measure`](crate::measure) | [`read_class`], [`read_protocol`], [`read_table`] |
//! | [`stream`](crate::stream) | [`RowReader`], [`Model`] |
//!
//! [`decode`] makes text of a file's bytes, and every refusal names its line.
//!
//! ```
//! use boolsect::format::{decode, read_knobs};
//!
//! assert_eq!(read_knobs(&decode(b"\xef\xbb\xbflto\r\n\r\nsimd\r\n")?)?, ["lto", "simd"]);
//! let error = read_knobs("lto\nlto\n").unwrap_err();
//! assert_eq!(error.to_string(), "line 2: `lto` is already on line 1");
//! # Ok::<(), boolsect::format::FormatError>(())
//! ```

mod aiger;
mod class;
mod csv;
mod dimacs;
mod dimensions;
mod knobs;
mod model;
mod pla;
mod plan;
mod protocol;
mod rules;
mod stream;
mod table;
mod target;
mod text;

pub use class::read_class;
pub use dimacs::{Dimacs, MAX_VARIABLES};
pub use dimensions::Witnessed;
pub use knobs::{read_choice, read_configuration, read_knobs, read_ordered};
pub use model::Model;
pub use pla::{Pla, PlaSet};
pub use plan::BadReply;
pub use protocol::read_protocol;
pub use stream::{Batch, Layout, MAX_ROW_BYTES, RowReader, StreamFormat};
pub use table::{Reading, TableOptions, read_table};
pub use target::{Names, Target};
pub use text::{FormatError, decode};

pub use crate::words::printable;
