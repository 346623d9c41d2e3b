//! Copying the two states, so that the user may go on working on theirs.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::item::{Item, walk};
use super::mixture::{Changed, Mixture};
use super::{Files, Format, Part};
use crate::Error;
use crate::source::Context;

/// Saves both states in the store, and gives the mixture of their files.
pub fn take(files: &Files, context: &Context) -> Result<Mixture, Error> {
    let unreadable = |path: &Path| {
        let file = path.display().to_string();
        move |cause| Error::Read { file, cause }
    };
    let is_folder = |path| fs::metadata(path).map(|found| found.is_dir()).map_err(unreadable(path));
    let mut mixture = Mixture {
        store: context.store.to_owned(),
        same: context.store.join("same"),
        name: files.bad.file_name().unwrap_or("bad".as_ref()).to_string_lossy().into_owned(),
        shrinks: false,
        files: Vec::new(),
    };
    match (is_folder(&files.good)?, is_folder(&files.bad)?) {
        (true, true) => take_folders(files, &mut mixture, context)?,
        (false, false) => {
            let read = |path| Item::file(path).map_err(unreadable(path));
            let (mut good, bad) = (read(&files.good)?, read(&files.bad)?);
            mixture.shrinks = good.text().is_some_and(|text| text.trim_ascii().is_empty());
            if let (Item::File { mode: own, .. }, Item::File { mode, .. }) = (&mut good, &bad)
                && (mixture.shrinks || !files.good.is_file())
            {
                *own = *mode;
            }
            if !good.is_like(&bad) {
                add(&mut mixture, PathBuf::new(), [Some(good), Some(bad)])?;
            }
        }
        _ => {
            return Err(Error::Usage(
                "GOOD and BAD must be two files or two folders, not one of each",
            ));
        }
    }
    Ok(mixture)
}

fn take_folders(files: &Files, mixture: &mut Mixture, context: &Context) -> Result<(), Error> {
    let root = |path: &Path| path.canonicalize().map_err(crate::error::at(path));
    let roots = [root(&files.good)?, root(&files.bad)?];
    let list = |root| walk(root, mixture.journal(), context.cancel);
    let lists = [list(&roots[0])?, list(&roots[1])?];
    let parents: HashSet<_> = lists.iter().flatten().filter_map(|path| path.parent()).collect();
    mixture.shrinks = lists[0].is_empty();
    Item::Folder.write(&mixture.same)?;
    for path in lists[0].iter().merge(&lists[1]).dedup() {
        context.cancel.check()?;
        // The lists decide, as a path that one side lacks may lead somewhere through a link.
        let read = |side: usize| match lists[side].binary_search(path) {
            Ok(_) => Item::read(&roots[side].join(path)),
            Err(_) => Ok(None),
        };
        match [read(0)?, read(1)?] {
            [Some(good), Some(bad)] if good.is_like(&bad) => {
                good.write(&mixture.same.join(path))?
            }
            items => {
                // A folder comes and goes with what is in it.
                let counts = |item: &Item| *item != Item::Folder || !parents.contains(&**path);
                add(mixture, path.clone(), items.map(|item| item.filter(counts)))?;
            }
        }
    }
    Ok(())
}

fn add(mixture: &mut Mixture, path: PathBuf, items: [Option<Item>; 2]) -> Result<(), Error> {
    for (item, place) in items.iter().zip(mixture.places(mixture.files.len())) {
        item.as_ref().map(|item| item.write(&place)).transpose()?;
    }
    if items.iter().any(Option::is_some) {
        mixture.files.push(Changed { path, format: Format::Text, parts: vec![Part::Whole] });
    }
    Ok(())
}
