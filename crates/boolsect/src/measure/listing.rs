//! Lists the concepts of each named class.

use std::iter::once;

use itertools::{Itertools, iproduct};

use super::class::composed;
use super::{Class, ClassError, MAX_CONCEPTS, MAX_VARS, NamedClass, TruthTable};
use crate::learn::{self, Representation};

impl NamedClass {
    /// Lists the class on `vars` variables, and gives up as soon as it is too large.
    pub fn on(self, vars: usize) -> Result<Class, ClassError> {
        use NamedClass::*;
        if vars > MAX_VARS {
            return Err(ClassError::TooManyPoints);
        }
        let cube = Cube { vars, points: 1 << vars };
        let subsets = 0..cube.points;
        let parity = |set: usize| cube.table(|x| (x & set).count_ones() % 2 == 1);
        match self {
            Singletons => Class::new(subsets.map(|point| cube.table(|x| x == point))),
            Monomials => Class::new(cube.terms(vars)),
            MonotoneMonomials => Class::new(subsets.map(|set| cube.table(|x| x & set == set))),
            Clauses => Class::new(cube.terms(vars).map(|term| not(&term))),
            MonotoneClauses => Class::new(subsets.map(|set| cube.table(|x| x & set != 0))),
            Parities => Class::new(subsets.map(parity)),
            Affine => Class::new(subsets.map(parity).flat_map(|f| [f.clone(), not(&f)])),
            Thresholds => Class::new(cube.constants().chain(subsets.flat_map(|set| {
                (1..=set.count_ones()).map(move |r| cube.table(|x| (x & set).count_ones() >= r))
            }))),
            LinearThresholds => cube.linear_thresholds(),
            Juntas(k) => cube.juntas(k.min(vars)),
            KDnf(k) => cube.unions(usize::MAX, &Class::new(cube.terms(k))?),
            KCnf(k) => Class::new(KDnf(k).on(vars)?.iter().map(not)),
            Dnf(Some(terms)) => cube.unions(terms, &Monomials.on(vars)?),
            MonotoneDnf(terms) => {
                cube.unions(terms.unwrap_or(usize::MAX), &MonotoneMonomials.on(vars)?)
            }
            Horn => {
                Class::new(cube.unions(usize::MAX, &cube.negated_horn_clauses()?)?.iter().map(not))
            }
            KDecisionList(k) => cube.decision_lists(usize::MAX, &Class::new(cube.terms(k))?),
            DecisionList(Some(rules)) => {
                cube.decision_lists(rules.saturating_sub(1), &Monomials.on(vars)?)
            }
            DecisionTree(Some(leaves)) => cube.decision_trees(leaves.min(cube.points)),
            BranchingProgram(Some(tests)) => cube.members::<learn::BranchingProgram>(tests),
            Formula(Some(literals)) => cube.members::<learn::DeMorgan>(literals),
            ReadOnce => cube.read_once(true),
            MonotoneReadOnce => cube.read_once(false),
            Any | Cdnf => cube.juntas(vars),
            Dnf(None)
            | DecisionTree(None)
            | DecisionList(None)
            | BranchingProgram(None)
            | Formula(None) => Err(ClassError::NoSize(self)),
        }
    }
}

fn not(f: &TruthTable) -> TruthTable {
    f.combine(f, |f, _| !f)
}

fn and(f: &TruthTable, g: &TruthTable) -> TruthTable {
    f.combine(g, |f, g| f & g)
}

fn or(f: &TruthTable, g: &TruthTable) -> TruthTable {
    f.combine(g, |f, g| f | g)
}

#[derive(Clone, Copy)]
struct Cube {
    vars: usize,
    points: usize,
}

impl Cube {
    fn table(self, f: impl Fn(usize) -> bool) -> TruthTable {
        TruthTable::from_ones(self.points, (0..self.points).filter(|&x| f(x)))
    }

    fn constants(self) -> impl Iterator<Item = TruthTable> {
        [false, true].into_iter().map(move |value| TruthTable::constant(self.points, value))
    }

    /// For each variable, its negative and its positive literal.
    fn literals(self) -> Vec<[TruthTable; 2]> {
        (0..self.vars)
            .map(|var| [0, 1].map(|value| self.table(|x| x >> var & 1 == value)))
            .collect()
    }

    fn terms(self, width: usize) -> impl Iterator<Item = TruthTable> {
        let literals = self.literals();
        let sets = literals.into_iter().powerset().take_while(move |set| set.len() <= width);
        sets.flat_map(move |set| {
            set.iter().fold(vec![TruthTable::constant(self.points, true)], |terms, literals| {
                iproduct!(&terms, literals).map(|(term, literal)| and(term, literal)).collect()
            })
        })
    }

    /// The disjunctions of up to `most` of `terms`.
    fn unions(self, most: usize, terms: &Class) -> Result<Class, ClassError> {
        let mut class = Class::new(self.constants().take(1))?;
        class.saturate(most, &terms.iter().collect_vec(), |f, term| or(f, term))?;
        Ok(class)
    }

    /// The terms with at most one negated variable.
    fn negated_horn_clauses(self) -> Result<Class, ClassError> {
        let heads = (0..self.vars).map(|var| 1 << var).chain([0]);
        let terms = iproduct!(0..self.points, heads).filter(|(body, head)| body & head == 0);
        Class::new(terms.map(|(body, head)| self.table(|x| x & (body | head) == body)))
    }

    /// The members of `R` of at most `size`, as the proper learners list them.
    fn members<R: Representation>(self, size: usize) -> Result<Class, ClassError> {
        Class::new(learn::truth_tables::<R>(self.vars, size).ok_or(ClassError::TooManyFormulas)?)
    }

    fn decision_lists(self, most: usize, tests: &Class) -> Result<Class, ClassError> {
        let mut class = Class::new(self.constants())?;
        let rules = iproduct!(tests.iter(), [false, true]).collect_vec();
        class.saturate(most, &rules, |rest, &(test, label)| {
            rest.combine(test, |rest, test| if label { rest | test } else { rest & !test })
        })?;
        Ok(class)
    }

    fn juntas(self, k: usize) -> Result<Class, ClassError> {
        if k > 4 {
            return Err(ClassError::TooManyConcepts(MAX_CONCEPTS));
        }
        let mut class = Class::new(self.constants())?;
        for vars in (0..self.vars).combinations(k) {
            let cell_of =
                |x: usize| vars.iter().rev().fold(0, |cell, var| 2 * cell + (x >> var & 1));
            let mut functions = vec![TruthTable::constant(self.points, false)];
            for cell in (0..1 << k).map(|cell| self.table(|x| cell_of(x) == cell)) {
                functions.extend(functions.iter().map(|f| or(f, &cell)).collect_vec());
            }
            class.extend(functions)?;
        }
        Ok(class)
    }

    fn linear_thresholds(self) -> Result<Class, ClassError> {
        // The largest weight that a threshold function of so many variables needs. On six
        // variables there are 15 million of them.
        let largest = [0i32, 1, 1, 2, 3, 5].get(self.vars).copied();
        let largest = largest.ok_or(ClassError::TooManyConcepts(MAX_CONCEPTS))?;
        let mut class = Class::new(self.constants())?;
        for weights in (0..self.vars).map(|_| -largest..=largest).multi_cartesian_product() {
            let sum =
                |x: usize| (0..self.vars).map(|var| weights[var] * (x >> var & 1) as i32).sum();
            let sums: Vec<i32> = (0..self.points).map(sum).collect();
            let thresholds = sums.iter().sorted_unstable().dedup();
            class.extend(thresholds.map(|&threshold| self.table(|x| sums[x] >= threshold)))?;
        }
        Ok(class)
    }

    fn decision_trees(self, leaves: usize) -> Result<Class, ClassError> {
        let mut class = Class::new(self.constants())?;
        let literals = self.literals();
        // `below[var][s]`: the functions that need s + 1 leaves and can stand below a test of var.
        let mut below = vec![vec![]; self.vars];
        let mut fresh = 0..class.size();
        for size in 1..leaves {
            for (var, below) in below.iter_mut().enumerate() {
                let ignores = |f: &&TruthTable| composed(f, |x| x ^ 1 << var) == **f;
                below.push(fresh.clone().map(|i| &class[i]).filter(ignores).cloned().collect_vec());
            }
            for (var, left) in iproduct!(0..self.vars, 0..size) {
                let [off, on] = &literals[var];
                let pairs = iproduct!(&below[var][left], &below[var][size - 1 - left]);
                class.extend(pairs.map(|(f, g)| or(&and(off, f), &and(on, g))))?;
            }
            fresh = fresh.end..class.size();
        }
        Ok(class)
    }

    fn read_once(self, negations: bool) -> Result<Class, ClassError> {
        let mut class = Class::new(self.constants())?;
        let literals = self.literals();
        // For each set of variables, the concepts that depend on exactly those.
        let mut on = vec![0..0; self.points];
        for set in 1..self.points {
            let start = class.size();
            if set.is_power_of_two() {
                class.extend(literals[set.ilog2() as usize][usize::from(!negations)..].to_vec())?;
            }
            for part in (1..set).filter(|part| part & !set == 0 && *part < set ^ part) {
                for (f, g) in iproduct!(on[part].clone(), on[set ^ part].clone()) {
                    let (f, g) = (&class[f], &class[g]);
                    class.extend(once(and(f, g)).chain(once(or(f, g))))?;
                }
            }
            on[set] = start..class.size();
        }
        Ok(class)
    }
}
