//! The engine of `run`, against simulated black boxes whose formula is known.

mod ask_and_tell;
mod confidence;
mod exactness;
mod families;
mod figures;
mod misbehaving;
mod noise;
mod planted;
mod promises;
mod spaces;

use boolsect::Random;
use boolsect::explain::{Report, Space};
use boolsect::logic::{Dnf, Lit, Term};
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
