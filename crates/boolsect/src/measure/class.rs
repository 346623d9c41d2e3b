//! A concept class, listed in full.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::NamedClass;
use crate::logic::{Assignment, Dnf, Term};

/// A Boolean function, as its value on each point. On `n` variables, point `x` is the assignment
/// that gives variable `j` bit `j` of `x`.
pub type TruthTable = Assignment;

/// Labels for some points, written as a term whose variables are the points. A function `f` is
/// consistent with it when `sample.eval(&f)`.
pub type Sample = Term;

/// The most variables of a class, which may have any number of points up to 2 to that power.
pub const MAX_VARS: usize = 12;

/// The most concepts of a class on up to 1,024 points. With more points, it is fewer in proportion.
pub const MAX_CONCEPTS: usize = 1 << 18;

/// Why there is no such class.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ClassError {
    /// No concept was given.
    #[error("the class has no concepts")]
    Empty,
    /// Two truth tables have these lengths.
    #[error("truth tables of {0} and of {1} points cannot be measured together")]
    Uneven(usize, usize),
    /// There are more than [`MAX_VARS`] variables.
    #[error("too large to list: a class has at most {MAX_VARS} variables, or {} points", 1 << MAX_VARS)]
    TooManyPoints,
    /// There are more concepts than this.
    #[error("too large to list: the class has more than {0} concepts")]
    TooManyConcepts(usize),
    /// The formulas that would have to be tried are too many, whatever their functions number.
    #[error("too large to list: there are too many formulas of that size")]
    TooManyFormulas,
    /// Without a size the class has every function, which is seldom meant.
    #[error("without a size, as in {0}:3, this is the class `any`{lists}", lists = match .0 {
        NamedClass::DecisionList(_) => "; lists with one literal a test are k-decision-list:1",
        _ => "",
    })]
    NoSize(NamedClass),
    /// Variables are needed, and this number of points is not a power of two.
    #[error("{0} points are not the assignments of some variables, which number a power of two")]
    NotACube(usize),
}

/// A set of Boolean functions on the same points. It is never empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Class {
    concepts: IndexSet<TruthTable, FxBuildHasher>,
    point_names: Vec<String>,
}

impl Class {
    /// The class of `concepts`, in order and without repeats. Stops reading once they are too many.
    pub fn new(concepts: impl IntoIterator<Item = TruthTable>) -> Result<Class, ClassError> {
        let mut concepts = concepts.into_iter();
        let first = concepts.next().ok_or(ClassError::Empty)?;
        if first.len() > 1 << MAX_VARS {
            return Err(ClassError::TooManyPoints);
        }
        let mut class = Class { concepts: [first].into_iter().collect(), point_names: vec![] };
        class.extend(concepts)?;
        Ok(class)
    }

    /// Calls the points by `names` in reports, rather than by their numbers.
    pub fn with_point_names(self, names: Vec<String>) -> Class {
        Class { point_names: names, ..self }
    }

    pub(super) fn extend(
        &mut self,
        more: impl IntoIterator<Item = TruthTable>,
    ) -> Result<(), ClassError> {
        let points = self.points();
        let most = MAX_CONCEPTS * 1024 / points.max(1024);
        for concept in more {
            if concept.len() != points {
                return Err(ClassError::Uneven(points, concept.len()));
            }
            self.concepts.insert(concept);
            if self.size() > most {
                return Err(ClassError::TooManyConcepts(most));
            }
        }
        Ok(())
    }

    /// The number of concepts.
    pub fn size(&self) -> usize {
        self.concepts.len()
    }

    /// The number of points.
    pub fn points(&self) -> usize {
        self.concepts[0].len()
    }

    /// The number of variables, if the points are all assignments of some.
    pub fn vars(&self) -> Result<usize, ClassError> {
        let points = self.points();
        points
            .is_power_of_two()
            .then(|| points.ilog2() as usize)
            .ok_or(ClassError::NotACube(points))
    }

    /// The name of `point`, or else its number.
    pub fn point_name(&self, point: usize) -> String {
        self.point_names.get(point).cloned().unwrap_or_else(|| point.to_string())
    }

    /// The concepts, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &TruthTable> + Clone {
        self.concepts.iter()
    }

    /// Whether `f` is a concept.
    pub fn contains(&self, f: &TruthTable) -> bool {
        self.concepts.contains(f)
    }

    /// Whether every concept is one of `other`.
    pub fn is_subset(&self, other: &Class) -> bool {
        self.concepts.is_subset(&other.concepts)
    }

    /// The function that is 1 where more than half of the concepts `among` are.
    pub(super) fn majority(&self, among: impl IntoIterator<Item = usize>) -> TruthTable {
        let (mut ones, mut voters) = (vec![0; self.points()], 0);
        for concept in among {
            voters += 1;
            self[concept].ones().for_each(|point| ones[point] += 1);
        }
        ones.into_iter().map(|ones| 2 * ones > voters).collect()
    }
}

impl std::ops::Index<usize> for Class {
    type Output = TruthTable;

    fn index(&self, concept: usize) -> &TruthTable {
        &self.concepts[concept]
    }
}

/// A truth table on some variables as a DNF, with a term for each true point.
pub(crate) fn minterms(f: &TruthTable) -> Dnf {
    let vars = f.len().ilog2() as usize;
    f.ones().map(|point| Assignment::from_words(vars, [point as u64]).minterm()).collect()
}

/// The function whose value on point `x` is that of `f` on `map(x)`.
pub(super) fn composed(f: &TruthTable, map: impl Fn(usize) -> usize) -> TruthTable {
    Assignment::from_ones(f.len(), (0..f.len()).filter(|&x| f.get(map(x))))
}

/// Point `x` with the values of variables `i` and `j` exchanged.
pub(super) fn swapped(x: usize, i: usize, j: usize) -> usize {
    let differ = (x >> i ^ x >> j) & 1;
    x ^ (differ << i | differ << j)
}
