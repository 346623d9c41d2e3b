//! The engine of `run`, against simulated black boxes whose formula is known.

mod ask_and_tell;
mod changes;
mod confidence;
mod counts;
mod exactness;
mod families;
mod figures;
mod isolating;
mod misbehaving;
mod noise;
mod numbers;
mod ordered;
mod planted;
mod promises;
mod spaces;

use boolsect::Random;
use boolsect::explain::{Options, Outcome, Report, Search, Space, Step};
use boolsect::logic::{Assignment, Dnf, Lit, Term};
use planted::Planted;
use rand::SeedableRng;

fn random(seed: u64) -> Random {
    Random::seed_from_u64(seed)
}

/// The DNF of `text`, which is written as a sum of products.
fn dnf(space: &Space, text: &str) -> Dnf {
    let lit = |text: &str| {
        let name = text.trim().trim_start_matches('!');
        Lit::new(space.var(name).unwrap(), name == text.trim())
    };
    text.split('|').map(|product| Term::new(product.split('&').map(lit)).unwrap()).collect()
}

/// A black box on the knobs `k0`, `k1`, ... that fails when `text` holds.
fn black_box(knobs: usize, text: &str) -> Planted {
    let case = Planted::new(knobs, Dnf::default());
    Planted { fails: dnf(&case.space, text), ..case }
}

#[track_caller]
fn assert_explained(case: &Planted, seed: u64) -> Report {
    let report = case.search(seed).0.report();
    assert!(case.is_explained_by(&report), "seed {seed}, {:?}:\n{report}", case.fails);
    report
}

fn switches(count: usize) -> Space {
    Space::new((0..count).map(|i| format!("k{i}"))).unwrap()
}

/// Searches to the end. The black box is given each run's number, and says whether it fails.
fn searched(
    space: Space,
    options: Options,
    mut fails: impl FnMut(usize, &Assignment) -> Option<bool>,
) -> Search {
    let mut search = Search::new(space, options).unwrap();
    while let Step::Run(trial) = search.ask() {
        let outcome = fails(trial.number, &trial.configuration);
        let outcome =
            outcome.map_or(Outcome::CannotTell, |f| if f { Outcome::Fail } else { Outcome::Pass });
        search.tell(trial.number, outcome).unwrap();
    }
    search
}
