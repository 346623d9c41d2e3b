//! The files of a search at work, which survive a command that deletes them, as `git clean` does.
//!
//! The open journal can still be read when its name is gone, and the logs have copies in a
//! [`Spool`]. From those the search is laid out again in a refuge outside the project, and is put
//! back only once nothing runs: to do so at once would make a `git clean` that is under way fail.

use std::fs::{self, File};
use std::io::{self, BufReader, ErrorKind, Read, Seek};
use std::os::unix::fs::MetadataExt;

use super::spool::Spool;
use super::{Folder, private};
use crate::Error;
use crate::error::at;

pub(super) struct Store {
    /// The journal, open for reading too.
    pub file: File,
    /// Where the search belongs.
    home: Folder,
    /// Where it is written now: at home, or in its refuge.
    place: Folder,
    logs: Spool,
}

impl Store {
    pub fn new(folder: &Folder, file: File) -> Store {
        // A black box in this process may change the current folder.
        let home = folder.absolute();
        Store { file, place: home.clone(), home, logs: Spool::default() }
    }

    /// Where to read the search that belongs in `home`, if it is in its refuge. If it was killed
    /// there, it is put back first.
    pub fn recover(home: &Folder) -> Result<Option<Folder>, Error> {
        let refuge = home.refuge().filter(|_| !home.journal().exists());
        let Some(refuge) = refuge else { return Ok(None) };
        let Ok(file) = File::open(refuge.journal()) else { return Ok(None) };
        if let Err(fs::TryLockError::WouldBlock) = file.try_lock() {
            return Ok(Some(refuge));
        }
        let mut store = Store { place: refuge, ..Store::new(home, file) };
        store.copy_logs();
        store.put_back().map(|()| None)
    }

    /// Takes copies of the logs that there are, before a command is run.
    pub fn copy_logs(&mut self) {
        self.logs = Spool::of(&self.place.runs());
    }

    /// Frees those copies.
    pub fn drop_copies(&mut self) {
        self.logs = Spool::default();
    }

    pub fn save_log(&mut self, run: usize, output: &[u8]) -> Result<(), Error> {
        let log = self.place.log(run);
        let copied = self.logs.add(log.file_name().unwrap_or_default(), output);
        match private::write(&log, output) {
            Err(error) if error.kind() == ErrorKind::NotFound => copied,
            written => written,
        }
        .map_err(at(&log))
    }

    /// Moves to the refuge if the journal has been deleted. If that fails, the search goes on in
    /// its open files, and would be lost only if it were killed.
    pub fn rescue(&mut self) {
        if !self.is_in(&self.place)
            && let Some(refuge) = self.home.refuge()
        {
            let _ = self.move_to(refuge);
        }
    }

    /// Makes the search's own folder whole again.
    pub fn put_back(&mut self) -> Result<(), Error> {
        let left = self.place.clone();
        self.move_to(self.home.clone()).map_err(|cause| Error::Deleted {
            folder: self.home.to_string(),
            cause,
            kept: self.is_in(&left).then(|| left.to_string()),
        })?;
        if left != self.home {
            left.remove_refuge();
        }
        Ok(())
    }

    fn is_in(&self, folder: &Folder) -> bool {
        let identity = |file: fs::Metadata| (file.dev(), file.ino());
        let there = fs::metadata(folder.journal()).map(identity);
        there.is_ok_and(|there| self.file.metadata().is_ok_and(|own| identity(own) == there))
    }

    fn move_to(&mut self, folder: Folder) -> io::Result<()> {
        if self.is_in(&folder) {
            return self.logs.restore(&folder.runs());
        }
        // A command may have put an earlier copy back, as `git stash pop` does.
        if let Ok(other) = File::open(folder.journal())
            && !self.starts_with(other)?
        {
            return Err(io::Error::other("another journal has taken its place"));
        }
        folder.make()?;
        private::folder().recursive(true).create(folder.runs())?;
        self.logs.restore(&folder.runs())?;
        let mut copy = tempfile::Builder::new().append(true).tempfile_in(folder.path())?;
        self.file.rewind()?;
        io::copy(&mut self.file, &mut copy)?;
        copy.as_file().sync_data()?;
        // Only a file system without locks could refuse one on a new file.
        let _ = copy.as_file().try_lock();
        (self.file, self.place) = (copy.persist(folder.journal())?, folder);
        Ok(())
    }

    fn starts_with(&mut self, other: File) -> io::Result<bool> {
        self.file.rewind()?;
        let mut own = BufReader::new(&self.file).bytes();
        for byte in BufReader::new(other).bytes() {
            if Some(byte?) != own.next().transpose()? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
