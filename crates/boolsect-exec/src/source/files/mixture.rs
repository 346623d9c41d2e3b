//! Setting up a mixture of the two states for a run.

use std::collections::HashSet;
use std::ffi::OsString;
use std::fs;
use std::io::ErrorKind;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use boolsect::Cancel;
use boolsect::format::printable;
use itertools::Itertools;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::item::{self, Item};
use super::keys::Keyed;
use super::{Format, Part};
use crate::error::at;
use crate::source::hunks::Texts;
use crate::source::{Launch, LayOut, Workspace};
use crate::{BlackBox, Error};

/// The files that differ, each in the parts that are the knobs of a stage.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mixture {
    /// The folder that holds the two versions of each of `files`.
    pub store: PathBuf,
    /// What every mixture has. For two files there is nothing at this path.
    pub same: PathBuf,
    /// What the mixture is called, as a command may go by that.
    pub name: String,
    /// Whether the good state is empty.
    pub shrinks: bool,
    pub files: Vec<Changed>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Changed {
    /// Within the folders. For two files it is empty.
    #[serde(serialize_with = "store_path", deserialize_with = "stored_path")]
    pub path: PathBuf,
    pub format: Format,
    pub parts: Vec<Part>,
}

impl Changed {
    pub fn under(&self, root: &Path) -> PathBuf {
        root.components().chain(self.path.components()).collect()
    }
}

impl Mixture {
    pub fn is_folder(&self) -> bool {
        self.files.first().is_none_or(|file| !file.path.as_os_str().is_empty())
    }

    /// The search's own folder, which may lie within one of the user's two.
    pub fn journal(&self) -> &Path {
        self.store.parent().unwrap_or(&self.store)
    }

    /// Each part, with the number of its file.
    pub fn parts(&self) -> impl Iterator<Item = (usize, &Part)> {
        let files = self.files.iter().enumerate();
        files.flat_map(|(number, file)| file.parts.iter().map(move |part| (number, part)))
    }

    pub fn knobs(&self) -> impl Iterator<Item = String> {
        self.parts().map(|(number, part)| self.knob(number, part))
    }

    pub fn knob(&self, number: usize, part: &Part) -> String {
        let path = &self.files[number].path;
        let path = path
            .to_str()
            .map_or_else(|| path.as_os_str().as_bytes().escape_ascii().to_string(), printable);
        match part {
            _ if path.is_empty() => part.to_string(),
            Part::Whole => path,
            _ => format!("{path}: {part}"),
        }
    }

    /// Where the good and the bad version of a file are kept.
    pub fn places(&self, number: usize) -> [PathBuf; 2] {
        ["good", "bad"].map(|side| self.store.join(side).join(number.to_string()))
    }

    pub fn items(&self, number: usize) -> Result<[Option<Item>; 2], Error> {
        let [good, bad] = self.places(number);
        match [Item::read(&good)?, Item::read(&bad)?] {
            [None, None] => Err(at(&bad)(ErrorKind::NotFound.into())),
            items => Ok(items),
        }
    }

    /// The file with this number as it is while the knobs `on` are.
    pub fn mixed(&self, number: usize, on: &HashSet<&str>) -> Result<Option<Item>, Error> {
        let (Changed { format, parts, .. }, [good, bad]) =
            (&self.files[number], self.items(number)?);
        let applied: HashSet<_> =
            parts.iter().filter(|p| on.contains(&*self.knob(number, p))).collect();
        if applied.is_empty() || applied.len() == parts.len() {
            return Ok(if applied.is_empty() { good } else { bad });
        }
        let bytes =
            [&good, &bad].map(|item| item.as_ref().and_then(Item::text).unwrap_or_default());
        let mixed = match format {
            Format::Text => {
                let hunks = applied.iter().filter_map(|part| match part {
                    Part::Hunk(hunk) => Some(hunk),
                    _ => None,
                });
                Texts::new(bytes[0], bytes[1]).mix(hunks)
            }
            _ => {
                let keyed = self.keyed(number, bytes)?;
                let side = |part: Part| usize::from(applied.contains(&part));
                let sides =
                    keyed.changes.iter().map(|c| side(Part::Key(c.key.clone()))).collect_vec();
                keyed.mix(side(Part::Layout), &|change| sides[change]).into_bytes()
            }
        };
        let like = if applied.contains(&Part::Mode) { bad } else { good.or(bad) };
        let mode = if let Some(Item::File { mode, .. }) = like { mode } else { 0o600 };
        Ok(Some(Item::File { bytes: mixed, mode }))
    }

    /// The keys of a file that goes by those. They must be the ones that the knobs were named for.
    pub fn keyed<'a>(&self, number: usize, bytes: [&'a [u8]; 2]) -> Result<Keyed<'a>, Error> {
        let Changed { format, parts, .. } = &self.files[number];
        let named = parts.iter().filter(|part| matches!(part, Part::Key(_))).map(Part::to_string);
        let keyed = Keyed::new(*format, bytes.map(|text| str::from_utf8(text).unwrap_or_default()));
        keyed.ok().filter(|keyed| named.eq(keyed.changes.iter().map(|c| c.key.as_str()))).ok_or(
            Error::Usage("the saved files no longer have the keys of this search; start a new one"),
        )
    }

    /// Why these files cannot be tested, if they cannot.
    fn flaw(&self, items: &[(&Changed, Item)]) -> Option<String> {
        let solid = items.iter().filter(|(_, item)| *item != Item::Folder);
        let solid: HashSet<_> = solid.map(|(file, _)| file.path.as_path()).collect();
        items.iter().find_map(|(file, item)| {
            if let Some(both) = file.path.ancestors().skip(1).find(|above| solid.contains(above)) {
                return Some(format!("{} would be both a file and a folder", both.display()));
            }
            let error = file.format.check(str::from_utf8(item.text()?).ok()?).err()?;
            let name = file.under(self.name.as_ref());
            Some(format!("{} would not be well formed: {error}", name.display()))
        })
    }
}

impl LayOut for Mixture {
    fn lay_out(
        &self,
        on: &[&str],
        workspace: &Workspace,
        launch: &mut Launch,
        cancel: &Cancel,
    ) -> Result<Option<String>, Error> {
        let (on, mut items) = (on.iter().copied().collect(), Vec::new());
        for (number, file) in self.files.iter().enumerate() {
            items.extend(self.mixed(number, &on)?.map(|item| (file, item)));
        }
        if let Some(flaw) = self.flaw(&items) {
            return Ok(Some(flaw));
        }
        // Afresh, as what the last run wrote into the mixture or beside it might decide this one.
        let folder = workspace.path().join("mixture");
        if folder.exists() {
            fs::remove_dir_all(&folder).map_err(at(&folder))?;
        }
        let root = folder.join(&self.name);
        if self.is_folder() {
            item::copy(&self.same, &root, self.journal(), cancel)?;
        }
        items.iter().try_for_each(|(file, item)| item.write(&file.under(&root)))?;
        launch
            .args
            .iter_mut()
            .for_each(|arg| *arg = filled(arg.to_str(), &root).unwrap_or(arg.clone()));
        Ok(None)
    }

    fn line(&self, on: &[&str], _: &BlackBox) -> String {
        match on.len() {
            0 => "the good state".to_owned(),
            count if count == self.parts().count() => "the bad state".to_owned(),
            _ => format!("the good state, with these as in the bad one: {}", on.join(", ")),
        }
    }
}

/// An argument with `path` in place of `{}`, if it has that. One with spaces is some script, in
/// which braces have their own meaning and a path would need quotes.
pub fn filled(arg: Option<&str>, path: &Path) -> Option<OsString> {
    let arg = arg.filter(|arg| arg.contains("{}") && !arg.contains(char::is_whitespace))?;
    Some(Itertools::intersperse(arg.split("{}").map(AsRef::as_ref), path.as_os_str()).collect())
}

/// A name need not be UTF-8.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum StoredPath {
    Text(String),
    Bytes(Vec<u8>),
}

fn store_path<S: Serializer>(path: &Path, to: S) -> Result<S::Ok, S::Error> {
    let bytes = || StoredPath::Bytes(path.as_os_str().as_bytes().to_vec());
    path.to_str().map_or_else(bytes, |text| StoredPath::Text(text.to_owned())).serialize(to)
}

fn stored_path<'de, D: Deserializer<'de>>(from: D) -> Result<PathBuf, D::Error> {
    Ok(match StoredPath::deserialize(from)? {
        StoredPath::Text(text) => text.into(),
        StoredPath::Bytes(bytes) => OsString::from_vec(bytes).into(),
    })
}
