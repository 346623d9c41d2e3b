//! `boolsect files`: from a good and a bad file or folder to the keys and lines that are to blame.

use boolsect_exec::FilesSpec;

use super::Output;
use crate::Exit;
use crate::signals::Signals;

const EXAMPLES: &str = "\
JSON, YAML, TOML and lines of KEY=VALUE are mixed key by key, other text by hunks and lines, and
folders by file and then within. COMMAND passes with exit status 0, and cannot tell with 125.

Examples:
  boolsect files old.yaml new.yaml -- ./server --check --config={}
  boolsect files site.bak site -- ./build.sh {}
  boolsect files /dev/null crash.json -- ./parse {}";

/// Find the keys or lines that make a bad file or folder fail where a good one passes, and a fix
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    spec: FilesSpec,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let cancel = Signals::catch()?.cancel;
    super::start(args.spec.start(&cancel)?, &cancel, args.output)
}
