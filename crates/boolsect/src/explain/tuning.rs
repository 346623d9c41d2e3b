//! The constants of the engine, and what each is worth.
//!
//! Figures are mean runs in `benches/runs.rs` with the constant and without it, on the family named.

use super::run::Outcome;
use crate::fit::Prior;

// Controls. These guard the answer, and cost 2 runs on a black box that behaves.

/// The chance that a steady or flaky black box is taken for one that has changed, at each test.
pub const FALSE_ALARM: f64 = 0.002;
/// How many configurations take turns as controls.
pub const CONTROLS: usize = 3;
/// A streak is tested once it is so many bits unlikely. No one run counts for more than [`SURPRISE`].
pub const UNLIKELY: f64 = 8.0;
pub const SURPRISE: f64 = 2.0;
/// After so many passes in a row, the next check is one that should fail.
pub const LONG_STREAK: usize = 25;
/// So many failures in a row may be an outage that is over.
pub const BURST: usize = 8;
/// How many of the first runs side by side are repeated alone, once one is in dispute.
pub const COMPANY_SAMPLE: usize = 12;
/// Workers disturb each other if so many of those, or so many and this share of all, end otherwise.
pub const DISTURBED: (usize, f64) = (3, 0.08);

// Symptoms.

/// Symptoms tell nothing if so many configurations have failed, each in a way of its own.
pub const NEVER_REPEATS: usize = 6;
/// The most symptoms that get a formula of their own.
pub const MOST_SYMPTOMS: usize = 24;

// Isolating. Figures are from `benches/isolate.rs`.

/// A kind of black box: its prior, and the chances that it hides a failure and that it makes one up.
#[derive(Clone, Copy)]
pub struct Kind {
    pub prior: f64,
    pub hidden: f64,
    pub stray: f64,
}

/// The first is steady, but for a slip now and then.
pub const KINDS_OF_NOISE: [Kind; 6] = [
    Kind { prior: 0.7, hidden: 0.01, stray: 0.01 },
    Kind { prior: 0.1, hidden: 0.2, stray: 0.003 },
    Kind { prior: 0.12, hidden: 0.5, stray: 0.003 },
    Kind { prior: 0.06, hidden: 0.8, stray: 0.003 },
    Kind { prior: 0.01, hidden: 0.93, stray: 0.001 },
    Kind { prior: 0.01, hidden: 0.01, stray: 0.1 },
];
/// The chance that more changes fail if some of them do. The rest is masking.
pub const ABOVE_A_FAILURE: f64 = 0.97;
/// A result that is at least so likely is repeated until it is sure, or less likely than that.
pub const DOUBTFUL: f64 = 0.2;
pub const SURE: f64 = 0.9;
/// A change is kept once the cut is so likely to lie at it.
pub const SETTLED: f64 = 0.8;
/// The odds that the kept changes hit alone, and the share of the next one's prior that lies near
/// the last: after one that is to blame, after one that is only needed, and once they cannot tell
/// alone. Odds under 1 in the first give 16.0 runs for 14.8 (`cause 200 1 needy=30`).
pub const AFTER_A_BLAME: (f64, f64) = (1.2, 0.1);
pub const AFTER_A_NEED: (f64, f64) = (0.1, 0.3);
pub const SEEKING_A_NEED: (f64, f64) = (1.2, 0.6);
/// What is left of the cuts before a run that could not tell: 36 runs for 44 at a half (`forwards`).
pub const PAST_A_SKIP: f64 = 0.02;
/// The same for a miss that lacks a change which is only needed: 26 runs for 30 (`required`).
pub const PAST_A_LACK: f64 = 0.15;
/// The odds that a change of a culprit is needless, beside its being the very one that is needed.
pub const NEEDLESS: f64 = 3.0;
/// The chance that a run tells if it parts knobs that a hint has tied.
pub const TORN_TELLS: f64 = 0.2;
/// A further worker is given a prefix for so many bits, and else runs ahead.
pub const WORTH_A_WORKER: f64 = 0.02;
/// So few suspects are each tried alone by several workers: 4.0 rounds for 4.1 (`workers=8`).
pub const LAST_SUSPECTS: usize = 3;
/// The most parts that are left out in turn, of a group of changes that no run has told apart.
pub const MOST_PARTS: usize = 36;
/// The most values of an ordered knob that are tried in a stretch where none can tell.
pub const MOST_UNTESTABLE_STEPS: usize = 16;
/// The most fixes that are tried straight from the culprits.
pub const GUESSED_FIXES: usize = 3;
/// A mixture is given up after so many runs that cannot tell: more than it takes to test for an outage.
pub const MOST_SKIPS: usize = 16;
/// Where changes have costs: the prior of a cause of one, two and three, and the draws of each size.
pub const CAUSE_SIZES: [f64; 3] = [0.8, 0.15, 0.02];
pub const DRAWS: usize = 3_000;
/// The prior of a wider cause or none. All changes are run once that is the likelier.
pub const NO_SMALL_CAUSE: f64 = 0.06;
/// A part is not run for fewer bits, however cheap it is.
pub const LEAST_NEWS: f64 = 0.2;

// Counts.

/// A count is suspected once a culprit has so many changes (twice as many under noise), or so many runs are sorted by their size.
pub const COUNT_CHANGES: usize = 3;
pub const COUNT_RUNS: usize = 12;
/// A count with up to so many sets of knobs is left to the formula, whose checks claim more.
pub const FEW_SETS: f64 = 20.0;
/// The most runs of each outcome that show each knob to count, and the runs drawn at random after them.
pub const MOST_COUNT_CHECKS: usize = 64;
pub const RANDOM_COUNT_CHECKS: usize = 16;

// A number as the outcome.

/// The runs of each end after which the two are compared, and the chance of a false alarm at each look.
pub const LOOKS: [usize; 4] = [5, 8, 13, 20];
pub const FALSE_GAP: f64 = 0.004;
/// The passing configuration is run after so many others, and so many of its runs make a baseline.
pub const BASELINE_EVERY: usize = 7;
pub const BASELINE_RUNS: usize = 5;
/// The fewest and the most runs that measure one mixture.
pub const MEASURING: [usize; 2] = [4, 12];
/// An effect counts from so many standard errors, and so large a share of the gap between the ends.
pub const SIGNIFICANT: f64 = 3.0;
pub const LEAST_SHARE: f64 = 0.05;
/// The chance that a run is an outlier.
pub const OUTLIERS: f64 = 0.02;

// The reach of the checks. `docs/engine.md` states each of these.

/// With nothing found, the checks go so many settings deeper; with several causes, up to [`DEEPEST`].
pub const EXTRA_DEPTH: usize = 2;
pub const DEEPEST: usize = 4;
/// Where no claim is made, an error may be missed up to this many times as often. To claim the
/// deeper causes on a formula's own knobs would take 146 runs for 129, on four causes among 67 knobs.
pub const MOST_SLACK: f64 = 10.0;
/// Kin share up to so many settings with a cause of up to [`KIN_KNOBS`]. A wider cause has had most
/// of its kin run by the time it is found.
pub const KIN_SHARE: usize = 3;
pub const KIN_KNOBS: usize = 5;
/// Among so few knobs, the special cases of real programs are cheap to try.
pub const FEW_KNOBS: usize = 20;
/// Up to so many knobs under constraints are listed one by one.
pub const FEW_RULED: usize = 32;
/// If a cause leaves out no more of a choice's values than this, each counts as a sibling.
pub const FEW_VALUES: usize = 6;
/// The most combinations of two knobs that are covered in passes, and with each cause.
pub const CAUSE_PAIRS: usize = 100;
pub const EXCEPTION_PAIRS: usize = 20;
/// The most combinations of values within one cause that are each run.
pub const CAUSE_CELLS: usize = 36;
/// The table over a formula's knobs is run if it has at most this many cells for each cause.
pub const CELLS_A_CAUSE: usize = 8;
/// The most sets of causes that are run together: of any causes, and of those that differ in one setting.
pub const MOST_SETS: usize = 24;
pub const MOST_LONE_SETS: usize = 64;
/// Past so many causes, of one knob each among many or with as many symptoms, each is checked for exceptions of
/// one setting only.
pub const MANY_CAUSES: usize = 6;
/// Past so many cubes for one kind of error, and so many tuples of one shape, a sample is taken.
pub const MOST_CUBES: usize = 60_000;
pub const MOST_SAMPLED: f64 = 400_000.0;
/// The most runs that a proof may take, and how many more than the checks are a fair price for one.
pub const MOST_PROOF: usize = 256;
pub const PRICE_OF_PROOF: usize = 4;
/// Once one failure may be a stray, any run is taken to fail by accident at least this often.
pub const LEAST_STRAY: f64 = 0.02;
/// The odds that a black box is flaky though no run has said so.
pub const HIDDEN_FLAKINESS: f64 = 0.01;
/// A needless setting is one that makes its cause's rate look high, so it needs this much more proof.
pub const LUCKY_RATE: f64 = 4.0;
/// The fewest failures that each cause must explain alone.
pub const FAILURES_A_CAUSE: usize = 4;

// Priors.

/// The committee's prior over the formulas for `outcome`.
pub fn prior(outcome: Outcome, monotone: bool, noisy: bool) -> Prior {
    let usual = Prior::default();
    let signed = Prior { negative: if monotone { 0.0 } else { usual.negative }, ..usual };
    match outcome {
        // Build errors and the like are mostly several rules of the form "this needs that".
        Outcome::CannotTell => Prior { further_term: 0.6, negative: 0.45, ..usual },
        // Noise lets a formula fit the runs by leaving them out, so width must cost more.
        _ if noisy => Prior { usual_width: 1, further_literal: 0.45, ..signed },
        _ => signed,
    }
}

/// Beside a monotone cause of two or three knobs, the odds of none, of one, and of each further one.
pub const NO_KNOB: f64 = 0.03;
pub const LONE_KNOB: f64 = 1.7;
pub const FURTHER_KNOB: f64 = 0.6;
/// The chance that a knob of a new cause is one of an earlier cause.
pub const SHARED_KNOB: f64 = 0.2;

/// No run is chosen in order not to tell, so that is never expected with more than this chance.
pub const EXPECTED_SKIP: f64 = 0.6;

// The opening.

/// Until both a failure and a pass are known, these runs have this share of the knobs on.
pub const DENSITIES: [(usize, f64); 7] =
    [(0, 1.0), (3, 0.0), (5, 0.8), (8, 0.2), (12, 0.9), (16, 0.1), (20, 0.97)];
/// The shares that are tried in turn while no run has given a verdict.
pub const SEEKING_A_VERDICT: [f64; 8] = [1.0, 0.0, 0.5, 0.1, 0.9, 0.02, 0.98, 0.3];
/// The search gives up after so many runs without a verdict, or so many passes for each failure.
pub const MOST_WITHOUT_VERDICT: usize = 60;
pub const MOST_PASSES_A_FAILURE: usize = 75;

// Halving.

/// The size of the committee for the failure, for where runs cannot tell, and for a second opinion.
pub const MEMBERS: usize = 128;
pub const GUESS_MEMBERS: usize = 64;
pub const NOISY_MEMBERS: usize = 16;
/// A reader who has no formula to start from fits one to at most so many runs of each outcome.
pub const READER_RUNS: usize = 200;
/// The share of the members that settles a term, and the share that ends the halving.
pub const AGREED: f64 = 0.9;
pub const UNANIMOUS: f64 = 0.98;
/// A split is worth a run from so many bits. Under noise some members always dissent.
pub const WORTH_A_RUN: f64 = 0.35;
pub const WORTH_A_NOISY_RUN: f64 = 0.6;
/// The checks need more passes than failures, so a pass is worth more: 55 runs for 58 (`1000 3`).
pub const PASS_BONUS: f64 = 0.5;
/// What a bit about where runs cannot tell is worth, beside one about where they fail.
pub const SKIP_WORTH: f64 = 0.4;
/// How many runs are drawn to choose from, and then how many knobs of the best are turned. The
/// turning gives 133 runs for 139 (`1000 1,2,2,3`).
pub const CANDIDATES: usize = 32;
/// The share drawn near a failure. The rest go where two members differ: 88 for 92 (`1000 6`).
pub const NEAR_A_FAILURE: f64 = 0.7;
/// The share drawn near a run that could tell, once some cannot: 269 for 300 at half (`needs=10`).
pub const NEAR_A_VERDICT: f64 = 0.9;
/// From this chance that a check cannot tell, a run maps that first. Without, `needs=10` never ends.
pub const RISKY: f64 = 0.4;
/// Pending runs cut the committee into cells, which this many leave large enough to measure.
pub const PENDING_AT_ONCE: usize = 4;
/// While the halving goes on, at least so many more runs are expected to serve the checks.
pub const LEAST_PLANNED: f64 = 6.0;

// Retesting. Without it, a search of a failure that is flaky in secret may never end.

/// The runs between two looks, the log-odds that flakiness must gain, and the chance of another
/// outcome that is worth a repeat.
pub const RETEST_EVERY: usize = 4;
pub const FLAKY_LN_ODDS: f64 = 2.0;
pub const WORTH_A_RETEST: f64 = 0.3;

// Finding a relevant knob: 220 runs for 344 (`parity`).

/// The committee copes with so many unsettled terms and so many knobs. Each one more, in each run,
/// adds to the stall. Counting knobs as well as terms gives 225 runs for 247 (`parity`).
pub const OPEN_TERMS: usize = 3;
pub const NAMED_KNOBS: usize = 11;
pub const STALLED: f64 = 20.0;
/// So many failures in a row call for it too: 367 runs for 495, on ten causes of one knob.
pub const UNLUCKY: usize = 10;
/// To name only relevant knobs throws away what the committee suspects, so this many stalls pass.
pub const PATIENCE: usize = 3;
/// How many midpoints may be illegal or untestable before all that differs is taken as relevant.
pub const MIDPOINTS: usize = 12;

// Covering.

/// In a pool up to this size, runs are aimed at so many tuples: 69 runs for 78 among 60 knobs at
/// depth 4, and 117 for 119 with three causes among 300.
pub const SMALL_POOL: usize = 400;
pub const AIMED_SAMPLE: usize = 60_000;
/// The most shapes that one run is balanced for.
pub const MOST_URNS: usize = 16;
/// Aiming starts so often from so many gaps, and sweeps over the knobs so often.
pub const STARTS: usize = 2;
pub const PACKED: usize = 40;
pub const SWEEPS: usize = 4;
