//! `boolsect pytest`: from a test that depends on the order to the tests that it depends on.

use boolsect_exec::PytestSpec;

use super::Output;
use crate::Exit;
use crate::signals::Signals;

const EXAMPLES: &str = "\
It stops at one polluter, which may be a pair of tests or the import of a file. --until fix finds all
those of the order, and --until formula also the tests that clean up after them.

Examples:
  boolsect pytest tests/test_cart.py::test_total
  boolsect pytest test_total --order ci.log -- tests/unit";

/// Find why a test passes alone and fails in its suite, or the reverse
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    spec: PytestSpec,
    #[command(flatten)]
    output: Output,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let cancel = Signals::catch()?.cancel;
    super::start(args.spec.start(&cancel)?, &cancel, args.output)
}
