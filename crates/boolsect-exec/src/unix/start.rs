//! Why a program does not start, and what to do about it.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, Read};
use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::Regex;
use rustix::io::Errno;

/// Whether `program` is the path of a script that a carriage return in its `#!` line keeps from
/// starting. Some interpreters ignore one after an option, so those are let be.
pub(crate) fn is_crlf_script(program: &OsStr, directory: &Path) -> bool {
    static LINE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)^#![ \t]*(\S*/(env|sh|bash)[ \t]+)?\S+\r\n").expect("it is valid")
    });
    let (path, mut start) = (directory.join(program), Vec::new());
    program.as_encoded_bytes().contains(&b'/')
        && path.is_file()
        && fs::File::open(path).and_then(|file| file.take(256).read_to_end(&mut start)).is_ok()
        && LINE.is_match(&start)
}

pub(super) fn remedy(cause: &io::Error) -> &'static str {
    match Errno::from_io_error(cause) {
        Some(Errno::NOENT) => {
            "check its name and any #! line, write ./NAME for a program in this folder, and note \
             that no shell splits the command into words"
        }
        Some(Errno::ACCESS) => "make it executable with chmod +x, or put its interpreter before it",
        Some(Errno::NOEXEC) => "give the script a #! line, or put its interpreter before it",
        Some(Errno::TOOBIG) => "pass the knobs in a file, with {file} in place of {} or --env",
        _ => "check the command, or try fewer --jobs",
    }
}
