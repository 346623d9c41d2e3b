//! A value for every variable, one bit each.

use std::fmt;

use rand::Rng;

use super::{Lit, Term, Var};

/// A value for each of the variables `0..len`.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Assignment {
    len: usize,
    /// Bits past `len` are zero, so that words can be compared and counted.
    words: Vec<u64>,
}

impl Assignment {
    /// Every variable set to `value`.
    pub fn constant(len: usize, value: bool) -> Self {
        Self::from_words(len, std::iter::repeat(if value { !0 } else { 0 }))
    }

    /// The variables `ones` true and the others false.
    pub fn from_ones(len: usize, ones: impl IntoIterator<Item = Var>) -> Self {
        let mut x = Self::constant(len, false);
        ones.into_iter().for_each(|var| x.set(var, true));
        x
    }

    /// Variable `i` takes bit `i % 64` of word `i / 64`. Missing words are zero.
    pub fn from_words(len: usize, words: impl IntoIterator<Item = u64>) -> Self {
        let count = len.div_ceil(64);
        let mut words: Vec<u64> = words.into_iter().take(count).collect();
        words.resize(count, 0);
        if let Some(last) = words.last_mut() {
            *last &= !0 >> (64 * count - len);
        }
        Assignment { len, words }
    }

    /// Each variable true with probability `density`, rounded to a multiple of 2^-16.
    pub fn random(len: usize, density: f64, rng: &mut impl Rng) -> Self {
        let numerator = (density * 65536.0).round() as u32;
        if numerator == 0 || numerator >= 65536 {
            return Self::constant(len, numerator > 0);
        }
        // Each binary digit of the density, from the last, ORs or ANDs in one fair word.
        let word = || {
            (numerator.trailing_zeros()..16).fold(0, |word, digit| match numerator >> digit & 1 {
                1 => word | rng.next_u64(),
                _ => word & rng.next_u64(),
            })
        };
        Self::from_words(len, std::iter::repeat_with(word))
    }

    /// The number of variables.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no variables.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The value of `var`.
    #[inline]
    pub fn get(&self, var: Var) -> bool {
        debug_assert!(var < self.len);
        self.words[var / 64] >> (var % 64) & 1 == 1
    }

    /// Gives `var` the value `value`.
    #[inline]
    pub fn set(&mut self, var: Var, value: bool) {
        assert!(var < self.len, "variable {var} of {}", self.len);
        let word = &mut self.words[var / 64];
        *word = *word & !(1 << (var % 64)) | u64::from(value) << (var % 64);
    }

    /// Gives `var` its other value.
    #[inline]
    pub fn flip(&mut self, var: Var) {
        self.set(var, !self.get(var));
    }

    /// The variables in which two assignments differ, in order.
    pub fn differences(&self, other: &Assignment) -> Vec<Var> {
        self.combine(other, |a, b| a ^ b).ones().collect()
    }

    /// The number of variables in which two assignments differ.
    pub fn distance(&self, other: &Assignment) -> usize {
        self.words.iter().zip(&other.words).map(|(a, b)| (a ^ b).count_ones() as usize).sum()
    }

    /// The term that holds on this assignment alone.
    pub fn minterm(&self) -> Term {
        Term::new((0..self.len).map(|var| self.lit(var))).expect("the variables are distinct")
    }

    /// Whether `lit` holds.
    #[inline]
    pub fn satisfies(&self, lit: Lit) -> bool {
        self.get(lit.var()) == lit.value()
    }

    /// The literal on `var` that holds.
    #[inline]
    pub fn lit(&self, var: Var) -> Lit {
        Lit::new(var, self.get(var))
    }

    /// Makes `term` true, and changes nothing else.
    pub fn impose(&mut self, term: &Term) {
        term.lits().iter().for_each(|lit| self.set(lit.var(), lit.value()));
    }

    /// The true variables, in order.
    pub fn ones(&self) -> impl Iterator<Item = Var> + '_ {
        ones(&self.words)
    }

    /// The first and the last true variable.
    pub fn span(&self) -> Option<[Var; 2]> {
        let last = self.words.iter().rposition(|&word| word != 0)?;
        Some([self.ones().next()?, 64 * last + self.words[last].ilog2() as usize])
    }

    /// The number of true variables.
    pub fn count_ones(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// Whether every variable that is true here is true in `other`.
    pub fn is_below(&self, other: &Assignment) -> bool {
        self.words.iter().zip(&other.words).all(|(a, b)| a & !b == 0)
    }

    /// The bitwise operation `op` of two assignments, such as `|a, b| a ^ b` for their difference.
    pub fn combine(&self, other: &Assignment, op: impl Fn(u64, u64) -> u64) -> Assignment {
        let pairs = self.words.iter().zip(&other.words);
        Self::from_words(self.len, pairs.map(|(&a, &b)| op(a, b)))
    }

    /// The bits, laid out as for [`Assignment::from_words`].
    #[inline]
    pub fn words(&self) -> &[u64] {
        &self.words
    }
}

/// The places of the bits that are set, in order.
#[inline]
pub(crate) fn ones(words: &[u64]) -> impl Iterator<Item = usize> + '_ {
    let mut words = words.iter().enumerate();
    let (mut place, mut rest) = (0, 0u64);
    std::iter::from_fn(move || {
        while rest == 0 {
            (place, rest) = words.next().map(|(i, &word)| (64 * i, word))?;
        }
        let bit = rest.trailing_zeros() as usize;
        rest &= rest - 1;
        Some(place + bit)
    })
}

impl FromIterator<bool> for Assignment {
    fn from_iter<I: IntoIterator<Item = bool>>(values: I) -> Self {
        let mut x = Assignment::default();
        for value in values {
            x.len += 1;
            x.words.resize(x.len.div_ceil(64), 0);
            x.set(x.len - 1, value);
        }
        x
    }
}

impl fmt::Debug for Assignment {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        (0..self.len).try_for_each(|var| write!(f, "{}", u8::from(self.get(var))))
    }
}
