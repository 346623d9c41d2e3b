//! Files and folders that only their owner may read, as a command line or a log may hold secrets.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::Path;

pub fn file() -> OpenOptions {
    let mut options = File::options();
    options.mode(0o600);
    options
}

pub fn folder() -> DirBuilder {
    let mut builder = DirBuilder::new();
    builder.mode(0o700);
    builder
}

pub fn write(path: &Path, contents: &[u8]) -> io::Result<()> {
    file().write(true).create(true).truncate(true).open(path)?.write_all(contents)
}
