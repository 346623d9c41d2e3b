//! `boolsect deps`: from two lock files to the release that broke the upgrade.

use boolsect_exec::DepsSpec;

use super::Output;
use crate::Exit;
use crate::signals::Signals;

const EXAMPLES: &str = "\
It reads pinned requirements, uv.lock, poetry.lock, pylock.toml, Cargo.lock and package-lock.json.
Each mixture is installed apart from your own environment. COMMAND passes with exit status 0, and
cannot tell with 125.

Examples:
  boolsect deps old.txt requirements.txt -- python -m pytest -x
  boolsect deps main Cargo.lock -- cargo test
  boolsect deps HEAD~1 HEAD -- npm test";

/// Find the package and the release that broke an upgrade, and what to pin or to raise
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    spec: DepsSpec,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let cancel = Signals::catch()?.cancel;
    super::start(args.spec.start(&cancel)?, &cancel, args.output)
}
