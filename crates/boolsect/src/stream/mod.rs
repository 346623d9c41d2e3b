//! The whole of `boolsect stream`: read rows, predict, learn, and save the model.
//!
//! ```
//! use boolsect::Cancel;
//! use boolsect::learn::online::Rows;
//! use boolsect::stream::{Options, Session, Source, Start};
//!
//! let rows = "1 | timeout linux\n0 | linux\n0 | mac\n1 | mac timeout\n".repeat(50);
//! let mut session = Session::new(Start::default().model()?, Options::default())?;
//! let source = Source::reader("rows", std::io::Cursor::new(rows));
//! session.run(vec![source], None, &Cancel::new(), |_progress| {})?;
//! assert_eq!(session.report().summary.rules[0].to_string(), "timeout");
//!
//! // Rows can also come from memory. One without a label is only predicted.
//! let mut rows = Rows::default();
//! rows.push(["bsd", "timeout"], None);
//! rows.push(["bsd"], Some(false));
//! let mut predictions = Vec::new();
//! session.take(&rows, |prediction, _tag| predictions.push(prediction));
//! assert_eq!(predictions, [true, false]);
//! # Ok::<(), boolsect::stream::Error>(())
//! ```

mod error;
mod feed;
mod relay;
mod report;
mod session;
mod source;
mod start;
mod store;

pub use crate::format::Model;
pub use error::Error;
pub use report::{Progress, Report};
pub use session::{Options, Session};
pub use source::Source;
pub use start::Start;
pub use store::{load, save};
