//! The parts in which two versions of a file differ, and splitting them into finer ones.

use std::fmt;
use std::ops::Range;

use boolsect::explain::Hint;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::item::Item;
use super::keys::Keyed;
use super::{Files, Format, Mixture};
use crate::Error;
use crate::source::hunks::{Hunk, Texts, arrange};

/// The suspicion of a file's layout, beside that of a key.
const LAYOUT: f32 = 0.2;

/// One knob. While it is on, its part of a file is as in the bad state.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Part {
    Whole,
    /// Whether the file may be executed.
    Mode,
    Key(String),
    /// All that is no key or value: comments, spaces and the order of the keys. With a knob for
    /// that, both ends are the user's very files, and each patch changes no more than its keys.
    Layout,
    Hunk(Hunk),
}

type Hinted = Vec<(Part, Hint)>;

impl Part {
    /// Whether it will probably be split if it is to blame.
    pub fn is_coarse(&self) -> bool {
        match self {
            Part::Whole => true,
            Part::Hunk(hunk) => hunk.old.len().max(hunk.new.len()) > 1,
            Part::Mode | Part::Key(_) | Part::Layout => false,
        }
    }

    pub fn holds(&self, other: &Part) -> bool {
        let holds = |a: &Range<usize>, b: &Range<usize>| a.start <= b.start && b.end <= a.end;
        match (self, other) {
            (Part::Hunk(a), Part::Hunk(b)) => holds(&a.old, &b.old) && holds(&a.new, &b.new),
            _ => *self == Part::Whole,
        }
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let lines = |sign, lines: &Range<usize>| match lines.len() {
            0 => None,
            1 => Some(format!("{sign}{}", lines.end)),
            count => Some(format!("{sign}{},{count}", lines.start + 1)),
        };
        match self {
            Part::Whole => f.write_str("(whole file)"),
            Part::Mode => f.write_str("(mode)"),
            Part::Layout => f.write_str("(layout)"),
            Part::Key(key) => f.write_str(key),
            Part::Hunk(Hunk { old, new }) => {
                write!(f, "@@ {}", lines('-', old).into_iter().chain(lines('+', new)).join(" "))
            }
        }
    }
}

/// The `parts` of the file with this number, with each that `is_named` split if it can be.
pub fn split(
    files: &Files,
    mixture: &Mixture,
    number: usize,
    parts: Hinted,
    is_named: impl Fn(&Part) -> bool,
) -> Result<(Format, Hinted), Error> {
    let (file, items) = (&mixture.files[number], mixture.items(number)?);
    // A file that is added may be to blame just by being there, and none of its lines.
    let empty = mixture.shrinks.then_some(&[][..]);
    let text = |side: usize| items[side].as_ref().map_or(empty, Item::text);
    let (Some(good), Some(bad)) = (text(0), text(1)) else { return Ok((file.format, parts)) };
    let mode = items.iter().flatten().map(Item::is_executable).dedup().count() > 1;
    let mode = mode.then_some((Part::Mode, Hint::default()));

    if file.parts == [Part::Whole] && good != bad {
        let keys = keys(files, mixture, number, [good, bad])?;
        let (format, parts) = keys.unwrap_or_else(|| (Format::Text, hunks(good, bad)));
        return Ok((format, parts.into_iter().chain(mode).collect()));
    }
    if file.parts.contains(&Part::Layout) && is_named(&Part::Layout) {
        return Ok((Format::Text, hunks(good, bad).into_iter().chain(mode).collect()));
    }
    let texts = Texts::new(good, bad);
    let lines = parts.into_iter().flat_map(|(part, hint)| match &part {
        Part::Hunk(hunk) if part.is_coarse() && is_named(&part) => {
            let hints = [hint].into_iter().chain(std::iter::repeat(Hint { tied: false, ..hint }));
            texts.lines(hunk).into_iter().map(Part::Hunk).zip(hints).collect()
        }
        _ => vec![(part, hint)],
    });
    Ok((file.format, lines.collect()))
}

fn hunks(good: &[u8], bad: &[u8]) -> Hinted {
    let texts = [Texts::new(good, bad)];
    let hunks = texts[0].hunks().into_iter().map(|hunk| (0, hunk)).collect_vec();
    let arranged = arrange(&texts, &hunks).into_iter();
    arranged.map(|(place, hint)| (Part::Hunk(hunks[place].1.clone()), hint)).collect()
}

/// The keys that differ, unless the file has to go by hunks. That it is not well formed may be the
/// very fault, and so is an error only if the user has named the format.
fn keys(
    files: &Files,
    mixture: &Mixture,
    number: usize,
    bytes: [&[u8]; 2],
) -> Result<Option<(Format, Hinted)>, Error> {
    let [Ok(good), Ok(bad)] = bytes.map(str::from_utf8) else { return Ok(None) };
    let paths = [&files.good, &files.bad].map(|root| mixture.files[number].under(root));
    let names = paths.each_ref().map(|path| path.file_name().unwrap_or_default().to_string_lossy());
    let format =
        files.format.unwrap_or_else(|| Format::guess(&[&names[1], &names[0]], [good, bad]));
    let keyed = match Keyed::new(format, [good, bad]) {
        Ok(keyed) => keyed,
        Err((side, error)) if files.format.is_some() && !mixture.is_folder() => {
            return Err(Error::Input {
                file: paths[side].display().to_string(),
                cause: error.into(),
            });
        }
        Err(_) => return Ok(None),
    };
    let all_named = keyed.changes.iter().all(|change| !change.key.is_empty());
    if keyed.changes.is_empty() || !all_named || !keyed.is_sound() {
        return Ok(None);
    }
    let layout = (keyed.mix(0, &|_| 1) != bad)
        .then_some((Part::Layout, Hint { suspicion: LAYOUT, ..Hint::default() }));
    let keys = keyed.changes.into_iter();
    let keys =
        keys.map(|change| (Part::Key(change.key), Hint { tied: change.tied, ..Hint::default() }));
    // Last, so that a culprit is sought in the good layout and a fix in the bad one.
    Ok(Some((format, keys.chain(layout).collect())))
}
