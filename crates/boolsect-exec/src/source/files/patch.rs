//! The patch between two mixtures, as `patch` and `git apply` read it.

use std::collections::HashSet;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::Mixture;
use super::item::Item;
use crate::Error;
use crate::source::hunks::Texts;

#[derive(Default)]
pub struct Patch {
    pub bytes: Vec<u8>,
    /// The files that differ in a way that no patch can say.
    pub left_out: Vec<String>,
}

impl Patch {
    pub fn between(
        mixture: &Mixture,
        from: &HashSet<&str>,
        to: &HashSet<&str>,
    ) -> Result<Patch, Error> {
        let mut patch = Patch::default();
        for (number, file) in mixture.files.iter().enumerate() {
            let mut knobs = file.parts.iter().map(|part| mixture.knob(number, part));
            if knobs.any(|knob| from.contains(&*knob) != to.contains(&*knob)) {
                let path = if mixture.is_folder() { &file.path } else { Path::new(&mixture.name) };
                patch.add(
                    path,
                    mixture.mixed(number, from)?.as_ref(),
                    mixture.mixed(number, to)?.as_ref(),
                );
            }
        }
        Ok(patch)
    }

    fn add(&mut self, path: &Path, old: Option<&Item>, new: Option<&Item>) {
        let (Some(before), Some(after)) = (contents(old), contents(new)) else {
            return self.left_out.push(path.display().to_string());
        };
        let is_link = |item| matches!(item, &Item::Link(_));
        if old.zip(new).is_some_and(|(old, new)| is_link(old) != is_link(new)) {
            self.add(path, old, None);
            return self.add(path, None, new);
        }
        let [a, b] = ["a", "b"].map(|side| quoted(&Path::new(side).join(path)));
        let mut head = format!("diff --git {a} {b}\n");
        head += &match (old.map(mode), new.map(mode)) {
            (None, Some(new)) => format!("new file mode {new}\n"),
            // Without the hash of an empty file, `patch` would take this for a reversed patch.
            (Some(old), None) if before.is_empty() => {
                format!("deleted file mode {old}\nindex e69de29..0000000\n")
            }
            (Some(old), None) => format!("deleted file mode {old}\n"),
            (Some(old), Some(new)) if old != new => format!("old mode {old}\nnew mode {new}\n"),
            (Some(LINK), _) => format!("index 1111111..2222222 {LINK}\n"),
            _ => String::new(),
        };
        if before != after {
            let [a, b] =
                [old.map(|_| &*a), new.map(|_| &*b)].map(|name| name.unwrap_or("/dev/null"));
            head += &format!("--- {a}\n+++ {b}\n");
        }
        self.bytes.extend(head.bytes().chain(Texts::new(before, after).unified()));
    }
}

const LINK: &str = "120000";

fn mode(item: &Item) -> &'static str {
    match item {
        Item::Link(_) => LINK,
        _ if item.is_executable() => "100755",
        _ => "100644",
    }
}

/// What a patch compares, unless it is a binary file or an empty folder.
fn contents(item: Option<&Item>) -> Option<&[u8]> {
    match item {
        None => Some(&[]),
        Some(Item::Link(target)) => Some(target.as_os_str().as_bytes()),
        Some(item) => item.text(),
    }
}

/// A name in C's quotes, unless it is plain.
fn quoted(path: &Path) -> String {
    let plain = |byte: u8| byte.is_ascii_graphic() && !b"\"\\".contains(&byte);
    let bytes = path.as_os_str().as_bytes();
    let escaped = bytes.iter().map(|&byte| match plain(byte) || byte == b' ' {
        true => char::from(byte).to_string(),
        false => format!("\\{byte:03o}"),
    });
    let escaped: String = escaped.collect();
    if bytes.iter().copied().all(plain) { escaped } else { format!("\"{escaped}\"") }
}
