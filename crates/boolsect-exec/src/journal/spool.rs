//! Copies of files where no command can delete them: in a temporary file that has no name.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;

use super::private;

#[derive(Default)]
pub(super) struct Spool {
    file: Option<File>,
    end: u64,
    /// The start and the length of each copy.
    copies: HashMap<OsString, (u64, usize)>,
}

impl Spool {
    /// Copies of the files in `folder`, as far as they can be made. A search can do without them.
    pub fn of(folder: &Path) -> Spool {
        let mut spool = Spool::default();
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        for entry in entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file())) {
            let _ = fs::read(entry.path()).and_then(|bytes| spool.add(&entry.file_name(), &bytes));
        }
        spool
    }

    pub fn add(&mut self, name: &OsStr, contents: &[u8]) -> io::Result<()> {
        let file = match &self.file {
            Some(file) => file,
            None => self.file.insert(tempfile::tempfile()?),
        };
        file.write_all_at(contents, self.end)?;
        self.copies.insert(name.to_owned(), (self.end, contents.len()));
        self.end += contents.len() as u64;
        Ok(())
    }

    /// Writes the files that `folder` lacks.
    pub fn restore(&self, folder: &Path) -> io::Result<()> {
        let Some(file) = &self.file else { return Ok(()) };
        private::folder().recursive(true).create(folder)?;
        for (name, &(start, length)) in &self.copies {
            let path = folder.join(name);
            if !path.exists() {
                let mut contents = vec![0; length];
                file.read_exact_at(&mut contents, start)?;
                private::write(&path, &contents)?;
            }
        }
        Ok(())
    }
}
