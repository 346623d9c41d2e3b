//! `boolsect git`: from a good and a bad commit to the guilty lines.

use boolsect_exec::GitSpec;

use super::Output;
use crate::Exit;
use crate::signals::Signals;

const EXAMPLES: &str = "\
COMMAND passes with exit status 0, and cannot tell with 125 or by failing in another way than at BAD.
Your working tree, index and refs are only read.

Examples:
  boolsect git v1.2 -- make test                      from v1.2 to HEAD
  boolsect git -- cargo test                          the uncommitted changes
  boolsect git v1.2..main --bring node_modules -- node repro.js";

/// Find the first bad commit, the lines in it that are to blame, and a patch that cures the failure
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    spec: GitSpec,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let cancel = Signals::catch()?.cancel;
    super::start(args.spec.start(&cancel)?, &cancel, args.output)
}
