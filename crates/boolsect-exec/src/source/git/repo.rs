//! Running git: on the user's repository only to read, and on ours to write.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, thread};

use crate::Error;
use crate::error::at;

/// The full hash of an object.
pub(super) type Id = String;

/// The variables by which a hook or an alias would point every git below it at the user's repository.
pub(super) const LOCAL_VARIABLES: [&str; 9] = [
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_WORK_TREE",
];

/// Nothing of the user's is to be started, and nothing kept beside an index.
const SETTINGS: [&str; 6] = [
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "core.splitIndex=false",
    "core.quotePath=true",
    "gc.auto=0",
    "maintenance.auto=false",
];

/// The user's settings that decide what a checkout holds.
const BORROWED_SETTINGS: &str = r"^(core\.(autocrlf|eol|attributesfile)|filter\..*|lfs\..*url)$";

/// A repository, by the folder in which git is run.
#[derive(Clone)]
pub(super) struct Repo {
    pub folder: PathBuf,
    env: Vec<(&'static str, OsString)>,
}

impl Repo {
    /// The repository that `folder` lies in.
    pub fn around(folder: &Path) -> Repo {
        Repo { folder: folder.to_owned(), env: Vec::new() }
    }

    /// One of ours that has no working tree.
    pub fn bare(folder: &Path) -> Repo {
        Repo::around(folder).with("GIT_DIR", folder)
    }

    /// One of ours whose working tree is `folder`. Git never looks for another above it.
    pub fn checked_out(folder: &Path) -> Repo {
        Repo::around(folder).with("GIT_DIR", folder.join(".git")).with("GIT_WORK_TREE", folder)
    }

    pub fn with(mut self, variable: &'static str, value: impl Into<OsString>) -> Repo {
        self.env.push((variable, value.into()));
        self
    }

    /// What git prints when it is given `input`.
    pub fn feed<S: AsRef<OsStr>>(
        &self,
        args: impl IntoIterator<Item = S>,
        input: &[u8],
    ) -> Result<Vec<u8>, Error> {
        let args: Vec<_> = args.into_iter().collect();
        let mut git = Command::new("git");
        git.arg("-C")
            .arg(&self.folder)
            .args(SETTINGS.iter().flat_map(|setting| ["-c", setting]))
            .args(&args);
        for variable in LOCAL_VARIABLES {
            git.env_remove(variable);
        }
        git.env("GIT_OPTIONAL_LOCKS", "0").env("GIT_LITERAL_PATHSPECS", "1");
        git.env("GIT_DEFAULT_REF_FORMAT", "files")
            .env_remove("GIT_DIFF_OPTS")
            .envs(self.env.clone());
        git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let cannot_start =
            |cause| Error::Start { program: "git".into(), cause, remedy: "install it" };
        let mut child = git.spawn().map_err(cannot_start)?;
        let stdin = child.stdin.take();
        let output = thread::scope(|scope| {
            // If git stops reading, its own message says why.
            scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input)));
            child.wait_with_output().map_err(cannot_start)
        })?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let said = String::from_utf8_lossy(output.stderr.trim_ascii());
        Err(Error::Git(format!("`git {}` failed: {said}", args[0].as_ref().display())))
    }

    /// What git prints, without the last line break.
    pub fn text<S: AsRef<OsStr>>(
        &self,
        args: impl IntoIterator<Item = S>,
    ) -> Result<String, Error> {
        Ok(String::from_utf8_lossy(self.feed(args, b"")?.trim_ascii_end()).into_owned())
    }

    /// The path that `git rev-parse` gives for these arguments.
    pub fn path(&self, args: &[&str]) -> Result<PathBuf, Error> {
        let printed = self.feed(["rev-parse"].iter().chain(args), b"")?;
        Ok(self.folder.join(OsStr::from_bytes(printed.strip_suffix(b"\n").unwrap_or(&printed))))
    }

    /// The commit that the user calls `name`.
    pub fn commit(&self, name: &str) -> Result<Id, Error> {
        self.text(["rev-parse", "--verify", "--quiet", "--end-of-options", name])
            .and_then(|id| {
                self.text(["rev-parse", "--verify", "--quiet", &format!("{id}^{{commit}}")])
            })
            .map_err(|_| Error::Git(format!("there is no commit `{name}`{}", self.if_shallow())))
    }

    /// The end of a message about something that a shallow clone may lack.
    pub fn if_shallow(&self) -> &'static str {
        match self.text(["rev-parse", "--is-shallow-repository"]).as_deref() {
            Ok("true") => " in this shallow clone; `git fetch --unshallow` brings the rest",
            _ => "",
        }
    }

    /// Makes this a new repository that reads the objects of `lender`, and those in `more`, and
    /// checks files out as `lender` does. It has the same tags, for builds that ask for their version.
    pub fn borrow(&self, lender: &Repo, more: Option<&Path>) -> Result<(), Error> {
        fs::create_dir_all(&self.folder).map_err(at(&self.folder))?;
        let hash = lender.text(["rev-parse", "--show-object-format"])?;
        self.clone().with("GIT_DEFAULT_HASH", hash).text(["init", "--quiet", "--template="])?;
        let (own, theirs) = (self.path(&["--git-dir"])?, lender.path(&["--git-common-dir"])?);
        let write = |name: &str, bytes: &[u8]| {
            let file = own.join(name);
            fs::create_dir_all(file.parent().unwrap_or(&own))
                .and_then(|()| fs::write(&file, bytes))
                .map_err(at(&file))
        };
        let objects = [theirs.join("objects")].into_iter().chain(more.map(Path::to_owned));
        let objects =
            objects.flat_map(|path| path.into_os_string().into_vec().into_iter().chain([b'\n']));
        write("objects/info/alternates", &objects.collect::<Vec<_>>())?;
        for name in ["shallow", "info/attributes", "info/exclude"] {
            fs::read(theirs.join(name)).iter().try_for_each(|bytes| write(name, bytes))?;
        }
        let refs =
            ["for-each-ref", "--format=%(objectname) %(refname)", "refs/replace", "refs/tags"];
        write("packed-refs", &lender.feed(refs, b"")?)?;

        // A partial clone's missing objects are fetched from its remote, into this repository.
        let mut settings = lender.settings(BORROWED_SETTINGS);
        for (key, _) in lender.settings(r"^remote\..*\.promisor$") {
            let remote = regex::escape(key.trim_end_matches("promisor"));
            settings
                .extend(lender.settings(&format!("^{remote}(url|promisor|partialclonefilter)$")));
        }
        settings
            .iter()
            .try_for_each(|(key, value)| self.text(["config", "--", key, value]).map(drop))
    }

    /// The repository's own settings whose keys match.
    fn settings(&self, keys: &str) -> Vec<(String, String)> {
        // Git fails if there are none.
        let found = self.text(["config", "--local", "--includes", "--null", "--get-regexp", keys]);
        let setting = |entry: &str| {
            let (key, value) = entry.split_once('\n').unwrap_or((entry, "true"));
            (key.to_owned(), value.to_owned())
        };
        found.unwrap_or_default().split_terminator('\0').map(setting).collect()
    }

    /// The contents of these blobs.
    pub fn blobs<'a>(&self, ids: impl IntoIterator<Item = &'a Id>) -> Result<Vec<Vec<u8>>, Error> {
        let asked: String = ids.into_iter().flat_map(|id| [id, "\n"]).collect();
        if asked.is_empty() {
            return Ok(Vec::new());
        }
        let printed = self.feed(["cat-file", "--batch=%(objectsize)"], asked.as_bytes())?;
        let mut rest = &printed[..];
        let next = |id| {
            let end = rest.iter().position(|&byte| byte == b'\n').unwrap_or(0);
            let size = str::from_utf8(&rest[..end]).ok().and_then(|size| size.parse().ok());
            let (blob, after) = size
                .and_then(|size| rest[end + 1..].split_at_checked(size))
                .ok_or_else(|| Error::Git(format!("the repository lacks the object {id}")))?;
            rest = after.get(1..).unwrap_or_default();
            Ok(blob.to_vec())
        };
        asked.lines().map(next).collect()
    }
}

/// The path that git has printed, in quotes and with escapes if it is unusual.
pub(super) fn unquoted(path: &str) -> PathBuf {
    let Some(inner) = path.strip_prefix('"').and_then(|path| path.strip_suffix('"')) else {
        return path.into();
    };
    let (mut plain, mut bytes) = (Vec::new(), inner.bytes());
    while let Some(byte) = bytes.next() {
        plain.push(match (byte == b'\\').then(|| bytes.next()).flatten() {
            None => byte,
            Some(first @ b'0'..=b'3') => {
                bytes.by_ref().take(2).fold(first & 7, |byte, digit| (byte << 3) | (digit & 7))
            }
            Some(letter) => {
                (7..).zip(b"abtnvfr").find(|(_, l)| **l == letter).map_or(letter, |(b, _)| b)
            }
        });
    }
    OsString::from_vec(plain).into()
}

/// Enough of a hash to show.
pub(super) fn short(id: &str) -> &str {
    id.get(..10).unwrap_or(id)
}
