//! Appends to a journal, so that a crash at any moment leaves one that opens.

use std::borrow::Cow;
use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use boolsect::explain::Space;
use serde::Serialize;

use super::store::Store;
use super::{Entry, Folder, Header, Name, Origin, VERSION, private};
use crate::error::at;
use crate::source::Stage;
use crate::{Constraints, Error, Settings};

/// Flushing to the disk guards against a power cut, but would dominate runs of a millisecond.
const FLUSH_EVERY: Duration = Duration::from_secs(1);

/// How often it is checked that no run has deleted the journal.
const LOOK_EVERY: Duration = Duration::from_millis(50);

/// What becomes of a search's entries.
#[derive(Clone)]
pub(crate) enum Journal {
    /// Nothing: the search is kept in memory.
    None,
    /// There may be no more.
    Closed(Folder),
    Open(Folder, Arc<Mutex<Writer>>),
}

impl Journal {
    pub fn open(folder: Folder, writer: Writer) -> Journal {
        Journal::Open(folder, Arc::new(Mutex::new(writer)))
    }

    pub fn folder(&self) -> Option<&Folder> {
        match self {
            Journal::None => None,
            Journal::Closed(folder) | Journal::Open(folder, _) => Some(folder),
        }
    }

    pub fn append(&self, entry: &Entry) -> Result<(), Error> {
        match self {
            Journal::None => Ok(()),
            Journal::Closed(_) => Err(Error::ReadOnly),
            Journal::Open(_, writer) => locked(writer).append(entry),
        }
    }

    /// Keeps the output of a run that was made within [`Journal::guard`].
    pub fn save_log(&self, run: usize, output: &[u8]) -> Result<(), Error> {
        let Journal::Open(_, writer) = self else { return Ok(()) };
        locked(writer).store.save_log(run, output)
    }

    /// Does `work`, whose runs may delete the search's folder. Afterwards it is whole again.
    pub fn guard<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        let writer = match self {
            Journal::None => return work(),
            Journal::Closed(folder) => &Mutex::new(Writer::read_only(folder)?),
            Journal::Open(_, writer) => &**writer,
        };
        locked(writer).store.copy_logs();
        let result = thread::scope(|scope| {
            let (_dropped_when_done, done) = mpsc::channel::<()>();
            let look = move || {
                while done.recv_timeout(LOOK_EVERY) == Err(RecvTimeoutError::Timeout) {
                    locked(writer).store.rescue();
                }
            };
            let thread = thread::Builder::new().stack_size(256 << 10);
            thread.spawn_scoped(scope, look).map_err(Error::Watch)?;
            work()
        });
        let store = &mut locked(writer).store;
        // In case it cannot be put back.
        store.rescue();
        store.put_back()?;
        store.drop_copies();
        result
    }

    /// Makes the search's folder whole again, while nothing runs.
    pub fn put_back(&self) -> Result<(), Error> {
        let Journal::Open(_, writer) = self else { return Ok(()) };
        locked(writer).store.put_back()
    }
}

fn locked(writer: &Mutex<Writer>) -> MutexGuard<'_, Writer> {
    writer.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A journal that is locked against other searches.
pub(crate) struct Writer {
    store: Store,
    path: PathBuf,
    flushed: Instant,
}

impl Writer {
    /// Starts a journal. It takes its name only when its header and settings are whole.
    pub fn create(
        folder: &Folder,
        space: &Space,
        constraints: &Constraints,
        settings: &Settings,
    ) -> Result<Writer, Error> {
        let header = Header {
            knobs: (0..space.switches()).map(|var| Name(space.name(var).into())).collect(),
            choices: space.choices().iter().map(|(choice, _)| choice.clone()).collect(),
            constraints: Cow::Borrowed(constraints),
            ..Header::default()
        };
        Writer::start(folder, header, settings, Entry::Settings(Box::new(settings.clone())))
    }

    /// The same for a source, at its first stage.
    pub fn of_source(
        folder: &Folder,
        origin: &Origin,
        stage: &Stage,
        settings: &Settings,
    ) -> Result<Writer, Error> {
        let first =
            Entry::Stage { stage: Box::new(stage.clone()), settings: Box::new(settings.clone()) };
        Writer::start(
            folder,
            Header { origin: Some(origin.clone()), ..Header::default() },
            settings,
            first,
        )
    }

    fn start(
        folder: &Folder,
        header: Header,
        settings: &Settings,
        first: Entry,
    ) -> Result<Writer, Error> {
        let path = folder.journal();
        let draft = path.with_extension("new");
        let here = folder.path().canonicalize().map_err(at(folder.path()))?;
        let place = settings.command.as_ref().and_then(|c| here.strip_prefix(&c.directory).ok());
        let header = Header { boolsect_journal: VERSION, place: place.map(Into::into), ..header };
        let file = private::file()
            .read(true)
            .append(true)
            .create_new(true)
            .open(&draft)
            .map_err(at(&draft))?;
        let mut writer = Writer::lock(folder, file)?;
        writer.write(&header).map_err(at(&draft))?;
        writer.append(&first)?;
        fs::rename(&draft, &path).map_err(at(&path))?;
        Ok(writer)
    }

    pub fn open(folder: &Folder) -> Result<Writer, Error> {
        let path = folder.journal();
        Writer::lock(
            folder,
            File::options().read(true).append(true).open(&path).map_err(at(&path))?,
        )
    }

    fn lock(folder: &Folder, file: File) -> Result<Writer, Error> {
        // A search that was killed a moment ago may not have let go yet.
        let patience = Instant::now() + Duration::from_secs(1);
        // Any other error is a file system without locks, which is no reason to refuse.
        while let Err(TryLockError::WouldBlock) = file.try_lock() {
            if Instant::now() > patience {
                return Err(Error::Busy(folder.to_string()));
            }
            thread::sleep(Duration::from_millis(10));
        }
        Ok(Writer::new(folder, file))
    }

    fn read_only(folder: &Folder) -> Result<Writer, Error> {
        let path = folder.journal();
        Ok(Writer::new(folder, File::open(&path).map_err(at(&path))?))
    }

    fn new(folder: &Folder, file: File) -> Writer {
        Writer { store: Store::new(folder, file), path: folder.journal(), flushed: Instant::now() }
    }

    /// Cuts off a torn line after the first `length` bytes, and ends the last line if need be.
    pub fn mend(&mut self, length: u64, line_ended: bool) -> Result<(), Error> {
        let ending: &[u8] = if line_ended { b"" } else { b"\n" };
        let file = &mut self.store.file;
        file.set_len(length).and_then(|()| file.write_all(ending)).map_err(at(&self.path))
    }

    /// Marks a journal of version 1 as version 2, before it gets entries that an older release would
    /// misread. One byte changes, so no crash can leave that half done.
    pub fn migrate(&mut self) -> Result<(), Error> {
        const OLD: &[u8] = br#"{"boolsect_journal":1,"#;
        let mut start = [0; OLD.len()];
        let file =
            File::options().read(true).write(true).open(&self.path).map_err(at(&self.path))?;
        if file.read_exact_at(&mut start, 0).is_ok() && start == OLD {
            file.write_all_at(b"2", OLD.len() as u64 - 2).map_err(at(&self.path))?;
        }
        Ok(())
    }

    fn append(&mut self, entry: &Entry) -> Result<(), Error> {
        self.write(entry).map_err(at(&self.path))?;
        if matches!(entry, Entry::End { .. }) && self.flushed.elapsed() >= FLUSH_EVERY {
            self.store.file.sync_data().map_err(at(&self.path))?;
            self.flushed = Instant::now();
        }
        Ok(())
    }

    fn write(&mut self, value: &impl Serialize) -> io::Result<()> {
        let mut line = serde_json::to_vec(value)?;
        line.push(b'\n');
        let length = self.store.file.metadata()?.len();
        // On a full disk, half a line must not end up in the middle.
        self.store.file.write_all(&line).inspect_err(|_| drop(self.store.file.set_len(length)))
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        // Closing is not enough if a forked worker has inherited the file.
        let _ = self.store.file.unlock();
    }
}
