//! Every function of a given size in a representation, once each, as a truth table.

use std::hash::BuildHasher;
use std::marker::PhantomData;

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rand::{RngExt, SeedableRng};
use rustc_hash::FxBuildHasher;

use super::Representation;
use crate::Cancel;
use crate::Random;
use crate::learn::Choices;
use crate::learn::representation::size_of;
use crate::logic::{Assignment, Columns, Formula, Var};
use crate::protocol::Stop;

const MAX_VARS: usize = 10;

/// The most words of truth tables to compute for one size: a few seconds' work.
const MAX_WORDS: f64 = 1.2e7;

/// The functions in order of their least size. Each is stored as the choices that make it, which
/// take far less room than the formula.
pub(super) struct Listing<R> {
    vars: usize,
    /// Where the functions of each size end.
    ends: Vec<usize>,
    codes: Vec<Code>,
    tables: Vec<u64>,
    index: HashTable<u32>,
    representation: PhantomData<R>,
}

/// A sequence of choices as a number in mixed radix, first choice lowest; or a constant.
type Code = u64;
const CONSTANTS: [Code; 2] = [Code::MAX - 1, Code::MAX];

impl<R: Representation> Listing<R> {
    /// An empty listing, unless the truth tables would be too long.
    pub fn new(vars: usize) -> Option<Self> {
        (vars <= MAX_VARS).then(|| Listing {
            vars,
            ends: Vec::new(),
            codes: Vec::new(),
            tables: Vec::new(),
            index: HashTable::new(),
            representation: PhantomData,
        })
    }

    pub fn vars(&self) -> usize {
        self.vars
    }

    pub fn len(&self) -> usize {
        self.codes.len()
    }

    /// The words in one truth table. With fewer than 6 variables the table repeats to fill one.
    pub fn words(&self) -> usize {
        1 << self.vars.saturating_sub(6)
    }

    pub fn table(&self, member: usize) -> &[u64] {
        &self.tables[member * self.words()..][..self.words()]
    }

    pub fn tabulate(&self, f: &impl Formula) -> impl Iterator<Item = u64> {
        let word = |word| Columns(|var| column(var, word)).eval(f).expect("it has a circuit");
        (0..self.words()).map(word)
    }

    pub fn member(&self, member: usize) -> R {
        let mut code = self.codes[member];
        if CONSTANTS.contains(&code) {
            return R::constant(code == CONSTANTS[1]);
        }
        let size = self.ends.partition_point(|&end| end <= member);
        let digit = |count: usize| {
            let digit = code % count as Code;
            code /= count as Code;
            digit as usize
        };
        self.make(size, digit).expect("these choices made it before")
    }

    /// Lists the functions of at most `size`. False if they are too many.
    pub fn grow_to(&mut self, size: usize, cancel: &Cancel) -> Result<bool, Stop> {
        while self.ends.len() <= size && !self.has_every_function() {
            let next = self.ends.len();
            if next > 0 && self.estimate(next) * self.words() as f64 > MAX_WORDS {
                return Ok(false);
            }
            for (value, code) in [false, true].into_iter().zip(CONSTANTS) {
                if size_of(&R::constant(value)) == next {
                    self.add(&R::constant(value), code);
                }
            }
            if next > 0 {
                self.add_all(next, cancel)?;
            }
            self.ends.push(self.len());
        }
        Ok(true)
    }

    fn has_every_function(&self) -> bool {
        self.vars <= 4 && self.len() == 1 << (1 << self.vars)
    }

    /// The member of `size` that results when `pick` makes each choice, given the number of options.
    fn make(&self, size: usize, pick: impl FnMut(usize) -> usize) -> Option<R> {
        R::choose(self.vars, size, &mut Picking { listing: self, pick })
    }

    /// Knuth's estimate of the number of sequences of choices.
    fn estimate(&self, size: usize) -> f64 {
        let mut rng = Random::seed_from_u64(0);
        let probe = |_| {
            let mut sequences = 1.0;
            self.make(size, |count| {
                sequences *= count as f64;
                rng.random_range(0..count)
            });
            sequences
        };
        (0..100).map(probe).sum::<f64>() / 100.0
    }

    /// Tries every sequence of choices, like an odometer whose wheels depend on those before them.
    fn add_all(&mut self, size: usize, cancel: &Cancel) -> Result<(), Stop> {
        let mut wheels: Vec<(usize, usize)> = Vec::new();
        for tried in 1_u64.. {
            let mut at = 0;
            let member = self.make(size, |count| {
                if at == wheels.len() {
                    wheels.push((0, count));
                }
                at += 1;
                wheels[at - 1].0
            });
            if let Some(member) = member {
                let code = wheels.iter().rev().fold(0, |code, (digit, count)| code * count + digit);
                self.add(&member, code as Code);
            }
            while wheels.pop_if(|(digit, count)| *digit + 1 == *count).is_some() {}
            let Some((digit, _)) = wheels.last_mut() else { break };
            *digit += 1;
            if tried % 65_536 == 0 {
                cancel.check()?;
            }
        }
        Ok(())
    }

    fn add(&mut self, member: &R, code: Code) {
        let new: smallvec::SmallVec<[u64; 16]> = self.tabulate(member).collect();
        let table = |member: &u32| &self.tables[*member as usize * new.len()..][..new.len()];
        let hash = |table: &[u64]| FxBuildHasher.hash_one(table);
        let entry = self.index.entry(hash(&new), |old| *table(old) == *new, |old| hash(table(old)));
        if let Entry::Vacant(entry) = entry {
            entry.insert(self.codes.len() as u32);
            self.codes.push(code);
            self.tables.extend_from_slice(&new);
        }
    }
}

/// The truth tables of the members of `R` of at most `size`, unless they are too many to list.
pub(crate) fn truth_tables<R: Representation>(vars: usize, size: usize) -> Option<Vec<Assignment>> {
    let mut listing = Listing::<R>::new(vars)?;
    listing.grow_to(size, &Cancel::new()).ok().filter(|&is_listed| is_listed)?;
    let table = |member| Assignment::from_words(1 << vars, listing.table(member).iter().copied());
    Some((0..listing.len()).map(table).collect())
}

/// A variable's values in one word of a truth table.
pub(super) fn column(var: Var, word: usize) -> u64 {
    match var.checked_sub(6) {
        None => !(u64::MAX / ((1 << (1 << var)) + 1)),
        Some(high) => 0_u64.wrapping_sub((word >> high & 1) as u64),
    }
}

struct Picking<'a, R, F> {
    listing: &'a Listing<R>,
    pick: F,
}

impl<R: Representation, F: FnMut(usize) -> usize> Choices<R> for Picking<'_, R, F> {
    fn below(&mut self, count: usize) -> Option<usize> {
        (count > 0).then(|| (self.pick)(count))
    }

    fn member(&mut self, size: usize) -> Option<R> {
        let ends = &self.listing.ends;
        let start = size.checked_sub(1).map_or(0, |smaller| ends[smaller]);
        let offset = self.below(ends[size] - start)?;
        Some(self.listing.member(start + offset))
    }
}
