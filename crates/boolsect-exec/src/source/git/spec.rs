//! The options of `boolsect git`, and checking them against the repository.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use boolsect::Cancel;
use itertools::Itertools;
use serde::Deserialize;

use super::repo::{Id, Repo};
use super::{Git, Site, python};
use crate::error::at;
use crate::{Error, Goal, Manner, Session, Sought, Source};

/// A search between two states of a git repository.
#[derive(Clone, Debug, Default, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct GitSpec {
    /// A commit that passes, or GOOD..BAD. Without it, HEAD is compared with the working tree
    pub good: Option<String>,
    /// A commit that fails [default: HEAD]
    pub bad: Option<String>,
    /// The command and its arguments. It runs in a checkout of its own, and no shell comes between
    #[arg(last = true, value_name = "COMMAND")]
    pub args: Vec<String>,
    /// The folder of the repository in which to start, if not the current one.
    #[arg(skip)]
    pub cwd: Option<PathBuf>,
    /// Copy this file or folder into every checkout, such as node_modules or a new test; repeatable
    #[arg(long, value_name = "PATH")]
    pub bring: Vec<PathBuf>,
    /// Suspect the changes to this file or folder, and others only if it is none of those; repeatable
    #[arg(long = "path", value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Which endings are the failure.
    #[command(flatten)]
    pub sought: Sought,
    /// How to search.
    #[command(flatten)]
    pub manner: Manner,
}

impl GitSpec {
    /// Starts the search. It goes as far as a fix, unless `manner` says otherwise.
    ///
    /// ```no_run
    /// let args = ["make", "test"].map(String::from).into();
    /// let spec = boolsect_exec::GitSpec { good: Some("v1.0".into()), args, ..Default::default() };
    /// let mut session = spec.start(&boolsect::Cancel::new())?;
    /// session.drive(|_update| {})?;
    /// println!("{}", session.summary());
    /// # Ok::<(), boolsect_exec::Error>(())
    /// ```
    pub fn start(self, cancel: &Cancel) -> Result<Session, Error> {
        let here = self.cwd.clone().unwrap_or_else(|| ".".into());
        let here = here.canonicalize().map_err(at(&here))?;
        let top = Repo::around(&here).path(&["--show-toplevel"])?;
        let top = top.canonicalize().map_err(at(&top))?;
        let user = Repo::around(&top);
        let within = |path: &PathBuf| {
            from_top(&here.join(path), &top).ok_or_else(|| {
                Error::Git(format!("`{}` is outside the working tree", path.display()))
            })
        };
        let (good, bad) = self.ends(&user)?;
        let mut brought: Vec<_> = self.bring.iter().map(within).try_collect()?;
        for path in &brought {
            top.join(path).metadata().map_err(at(path))?;
            if path.parent().is_none() || path.starts_with(".git") {
                return Err(Error::Usage(
                    "--bring takes a part of the working tree, not all of it or its .git",
                ));
            }
        }
        brought.extend(self.untracked_arguments(&user, &here, &brought)?);
        let program = here.join(self.args.first().ok_or(Error::NoCommand)?);
        let site = Site {
            start: within(&here)?,
            brought,
            editable: python::editable_installs(&top, &program),
            top: top.clone(),
        };
        let git = Git { site, good, bad, paths: self.paths.iter().map(within).try_collect()? };
        self.manner.start(
            (Source::Git(git), Goal::Fix),
            (self.args, Some(here), self.sought),
            cancel,
        )
    }

    /// GOOD, and BAD unless that is the working tree.
    fn ends(&self, user: &Repo) -> Result<(Id, Option<Id>), Error> {
        let (good, bad) = match (self.good.as_deref(), self.bad.as_deref()) {
            (None, None) => return Ok((user.commit("HEAD")?, None)),
            (None, Some(_)) => return Err(Error::Usage("a bad commit needs a good one")),
            (Some(both), _) if both.contains("...") => {
                return Err(Error::Usage("write GOOD..BAD, with two dots"));
            }
            (Some(good), Some(bad)) => (good, bad),
            (Some(good), None) => good.split_once("..").unwrap_or((good, "")),
        };
        let [good, bad] = [good, bad].map(|name| if name.is_empty() { "HEAD" } else { name });
        let (good_id, bad_id) = (user.commit(good)?, user.commit(bad)?);
        let fault = match user.fork(&good_id, &bad_id) {
            _ if good_id == bad_id => {
                "are the same commit; to search the uncommitted changes, name none".to_owned()
            }
            Some(fork) if fork == bad_id => {
                "are the wrong way round: the good commit is the newer one".to_owned()
            }
            Some(_) => return Ok((good_id, Some(bad_id))),
            None => format!("have no history in common{}", user.if_shallow()),
        };
        Err(Error::Git(format!("`{good}` and `{bad}` {fault}")))
    }

    /// The untracked files that the command names, such as a script that shows the failure. They
    /// would be there under `git bisect`.
    fn untracked_arguments(
        &self,
        user: &Repo,
        here: &Path,
        brought: &[PathBuf],
    ) -> Result<Vec<PathBuf>, Error> {
        let words = self.args.iter().flat_map(|arg| {
            arg.split(|c: char| c.is_whitespace() || "'\"<>;:=&|()".contains(c)).chain([&**arg])
        });
        let files = words.filter(|word| !word.starts_with('/') && here.join(word).is_file());
        let files = files.filter_map(|word| from_top(&here.join(word), &user.folder));
        let mut untracked = Vec::new();
        for file in files.unique().filter(|file| !brought.iter().any(|path| file.starts_with(path)))
        {
            let listed = |options: &[&str]| {
                let args = ["ls-files", "--others", "--exclude-standard"]
                    .iter()
                    .chain(options)
                    .chain(&["--"]);
                user.text(args.map(OsStr::new).chain([file.as_os_str()]))
                    .map(|listed| !listed.is_empty())
            };
            let is_program = self.args[0].contains('/')
                && from_top(&here.join(&self.args[0]), &user.folder).as_ref() == Some(&file);
            if is_program && listed(&["--ignored"])? {
                return Err(Error::Git(format!(
                    "git ignores `{}`, so no checkout would have it: build it as part of the command, or \
                     copy it or its folder in with --bring",
                    self.args[0]
                )));
            }
            untracked.extend(listed(&[])?.then_some(file));
        }
        Ok(untracked)
    }
}

/// The way from `top` to `path`, which need not exist.
fn from_top(path: &Path, top: &Path) -> Option<PathBuf> {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    Some(plain.strip_prefix(top).ok()?.to_owned())
}
