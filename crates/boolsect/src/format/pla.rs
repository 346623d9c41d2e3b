//! Espresso's PLA format, for binary inputs.

use std::collections::BTreeMap;
use std::fmt::Write;

use itertools::Itertools;

use super::target::select;
use super::text::statements;
use super::{FormatError, MAX_VARIABLES, Names, Target};
use crate::logic::{Circuit, Dnf, Lit, Term};

/// The three sets into which an output divides the assignments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlaSet {
    /// True: `1`, in a file whose type has `f`.
    On,
    /// False: `0`, in a file whose type has `r`.
    Off,
    /// Either: `-`, in a file whose type has `d`.
    DontCare,
}

/// The contents of a PLA file.
#[derive(Clone, Debug, Default)]
pub struct Pla {
    /// The number of inputs.
    pub inputs: usize,
    /// The number of outputs.
    pub outputs: usize,
    input_names: BTreeMap<usize, String>,
    output_names: BTreeMap<usize, String>,
    /// What `.type` says, or `fd`.
    kind: String,
    rows: Vec<Row>,
}

#[derive(Clone, Debug)]
struct Row {
    line: usize,
    cube: Term,
    /// `1`, `0`, `-` or `~` for each output.
    marks: Vec<u8>,
}

impl Pla {
    /// Reads a file's text. Rows and lists of names may wrap, and `|` and white space may stand
    /// anywhere in a row. `2`, `3` and `4` mean `-`, `0` and `1`, as they do to Espresso, whose
    /// manual has `3` for `~`.
    pub fn parse(text: &str) -> Result<Pla, FormatError> {
        let mut pla = Pla { kind: "fd".into(), ..Pla::default() };
        let (mut inputs, mut outputs, mut promised) = (None, None, None);
        // The row being read, and the line on which it starts.
        let (mut marks, mut start) = (Vec::new(), 0);
        // Espresso skips a title above the first keyword.
        let mut lines = statements(text).skip_while(|(_, line)| is_words(line));
        while let Some((number, line)) = lines.next() {
            let error = |cause: String| FormatError::new(number, cause);
            let sizes =
                inputs.zip(outputs).ok_or_else(|| error("`.i` and `.o` must come first".into()));
            if !line.starts_with('.') {
                (pla.inputs, pla.outputs) = sizes?;
                start = if marks.is_empty() { number } else { start };
                pla.read_marks(line, start, &mut marks).map_err(error)?;
                continue;
            }
            if !marks.is_empty() {
                break;
            }
            let (keyword, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
            let rest = rest.trim();
            match keyword {
                ".i" if inputs.is_none() => inputs = Some(count(rest).map_err(error)?),
                ".o" if outputs.is_none() => outputs = Some(count(rest).map_err(error)?),
                ".p" => promised = Some((number, count(rest).map_err(error)?)),
                ".ilb" => pla.input_names = names(rest, &mut lines, inputs).map_err(error)?,
                ".ob" => pla.output_names = names(rest, &mut lines, outputs).map_err(error)?,
                ".type" if ["f", "r", "fd", "fr", "dr", "fdr"].contains(&rest) => {
                    pla.kind = rest.into()
                }
                ".e" | ".end" => break,
                // These only advise a minimiser, or name the file.
                ".phase" | ".pair" | ".model" | ".name" => {}
                ".mv" | ".kiss" | ".label" | ".symbolic" | ".symbolic-output" => {
                    return Err(error(format!("`{keyword}` is for multiple-valued functions")));
                }
                _ => return Err(error(format!("`{line}` is unknown or out of place"))),
            }
        }
        (pla.inputs, pla.outputs) =
            inputs.zip(outputs).ok_or_else(|| FormatError::new(1, "`.i` or `.o` is missing"))?;
        if !marks.is_empty() {
            return Err(FormatError::new(start, pla.wrong_width(marks.len())));
        }
        match promised {
            Some((line, rows)) if rows > pla.rows.len() => {
                let cause =
                    format!("this promises {rows} rows, but the file has {}", pla.rows.len());
                Err(FormatError::new(line, cause))
            }
            _ => Ok(pla),
        }
    }

    /// Adds a line to the row that began on line `start`, and stores that row if it is complete.
    fn read_marks(&mut self, line: &str, start: usize, marks: &mut Vec<u8>) -> Result<(), String> {
        for c in line.chars().filter(|&c| !c.is_whitespace() && c != '|') {
            marks.push(match c {
                '0' => b'0',
                '1' | '4' => b'1',
                '-' | '2' => b'-',
                '3' if marks.len() >= self.inputs => b'0',
                '~' if marks.len() >= self.inputs => b'~',
                _ => {
                    return Err(format!(
                        "`{c}` cannot stand in column {} of a row",
                        marks.len() + 1
                    ));
                }
            });
        }
        if marks.len() > self.inputs + self.outputs {
            return Err(format!("from line {start} on, {}", self.wrong_width(marks.len())));
        }
        if marks.len() == self.inputs + self.outputs {
            let outputs = marks.split_off(self.inputs);
            let set = marks.drain(..).enumerate().filter(|&(_, mark)| mark != b'-');
            let cube = Term::new(set.map(|(var, mark)| Lit::new(var, mark == b'1')));
            self.rows.extend(cube.map(|cube| Row { line: start, cube, marks: outputs }));
        }
        Ok(())
    }

    fn wrong_width(&self, found: usize) -> String {
        format!(
            "a row has {found} columns, not {} inputs and {} outputs",
            self.inputs, self.outputs
        )
    }

    fn rows(&self, output: usize, set: PlaSet) -> impl Iterator<Item = &Row> + Clone {
        let (letter, mark) = match set {
            PlaSet::On => ('f', b'1'),
            PlaSet::Off => ('r', b'0'),
            PlaSet::DontCare => ('d', b'-'),
        };
        let listed = self.kind.contains(letter);
        self.rows.iter().filter(move |row| listed && row.marks[output] == mark)
    }

    /// The rows that the file lists in a set of an output. A set that its type leaves out is empty
    /// here, and is by the format whatever the listed ones leave over.
    pub fn cover(&self, output: usize, set: PlaSet) -> Dnf {
        self.rows(output, set).map(|row| row.cube.clone()).collect()
    }

    /// An output as a function. It is true on the ON-set, and so false on other don't-cares.
    pub(super) fn target(&self, output: Option<&str>) -> Result<Target, FormatError> {
        let number = select(output, self.outputs, &self.output_names)?;
        let (on, off) = (self.rows(number, PlaSet::On), self.rows(number, PlaSet::Off));
        if let Some((off, on)) = overlap(off.collect(), on.collect()) {
            let cause = format!("output {number} is 0 here, but 1 on line {}", on.line);
            return Err(FormatError::new(off.line, cause));
        }
        let [on, mut not_on, open] =
            [PlaSet::On, PlaSet::Off, PlaSet::DontCare].map(|set| self.cover(number, set));
        let has_dont_cares = !open.terms.is_empty() || self.kind == "fr";
        not_on.terms.extend(open.terms);
        let lists_on = self.kind.contains('f');
        let mut circuit = Circuit::of(if lists_on { &on } else { &not_on }).expect("a DNF has one");
        circuit.output = circuit.output.signed(lists_on);
        let target = Target::new(self.inputs, Names(self.input_names.clone()), circuit);
        let mut target = target.output(number, self.outputs, self.output_names.get(&number));
        target
            .notes
            .extend(has_dont_cares.then(|| "don't-cares outside the ON-set count as false".into()));
        Ok(target)
    }

    /// The text of a PLA file for `dnf`, with the variables and the name of `target`. It fails on a
    /// name that the format cannot hold.
    pub fn write(dnf: &Dnf, target: &Target) -> Result<String, String> {
        let mut given = target.names.0.values().chain(&target.name);
        let breaks = |c: char| c.is_whitespace() || c == '#';
        if let Some(name) = given.find(|name| name.is_empty() || name.contains(breaks)) {
            return Err(format!("a PLA file cannot hold the name `{name}`"));
        }
        let mut text = format!(".i {}\n.o 1\n", target.vars);
        if !target.names.0.is_empty() {
            text += &format!(".ilb {}\n", (0..target.vars).map(|v| target.names.get(v)).join(" "));
        }
        text.extend(target.name.iter().map(|name| format!(".ob {name}\n")));
        // Berkeley ABC reads a file with no rows as having no inputs or outputs, so false has one.
        let (always, is_false) = ([Term::default()], dnf.terms.is_empty());
        let (terms, end) = if is_false { (&always[..], " 0\n") } else { (&dnf.terms[..], " 1\n") };
        let _ = writeln!(text, ".p {}", terms.len());
        for term in terms {
            let mark = |var| term.value(var).map_or('-', |value| if value { '1' } else { '0' });
            text.extend((0..target.vars).map(mark).chain(end.chars()));
        }
        Ok(text + ".e\n")
    }
}

/// A row of each list such that some assignment is in both cubes. A whole truth table has too many
/// pairs to try, so the lists are split on variables in which they differ.
fn overlap<'a>(left: Vec<&'a Row>, right: Vec<&'a Row>) -> Option<(&'a Row, &'a Row)> {
    let mut open = vec![(left, right)];
    while let Some((left, right)) = open.pop() {
        let Some((&a, &b)) = left.first().zip(right.first()) else { continue };
        let Some(lit) = a.cube.lits().iter().find(|&&lit| b.cube.contains(!lit)) else {
            return Some((a, b));
        };
        let split = |rows: &[&'a Row]| {
            [Some(false), Some(true), None].map(|value| {
                rows.iter().copied().filter(|row| row.cube.value(lit.var()) == value).collect_vec()
            })
        };
        let ([left0, left1, left_free], [right0, right1, right_free]) =
            (split(&left), split(&right));
        let pairs_spared = left0.len() * right1.len() + left1.len() * right0.len();
        if pairs_spared > left.len() + right.len() {
            open.push(([&left0[..], &left_free].concat(), right0));
            open.push(([left1, left_free].concat(), right1));
            open.push((left, right_free));
        } else {
            let mut pairs = left.into_iter().cartesian_product(right);
            if let Some(pair) = pairs.find(|(a, b)| !a.cube.clashes(&b.cube)) {
                return Some(pair);
            }
        }
    }
    None
}

fn count(text: &str) -> Result<usize, String> {
    match text.parse() {
        Ok(count @ ..=MAX_VARIABLES) => Ok(count),
        Ok(count) => Err(format!("{count} is past the limit, {MAX_VARIABLES}")),
        Err(_) => Err(format!("expected a number, found `{text}`")),
    }
}

/// Whether `line` is neither a keyword nor part of a row.
fn is_words(line: &str) -> bool {
    !line.starts_with('.') && line.contains(|c| !"01-~| \t".contains(c))
}

/// The `wanted` names that start with `first` and go on in the following `lines`.
fn names<'a>(
    first: &'a str,
    lines: &mut impl Iterator<Item = (usize, &'a str)>,
    wanted: Option<usize>,
) -> Result<BTreeMap<usize, String>, String> {
    let wanted = wanted.ok_or("`.i` and `.o` must come before the names")?;
    let mut names: Vec<&str> = first.split_whitespace().collect();
    while names.len() < wanted
        && let Some((_, line)) = lines.next().filter(|(_, line)| is_words(line))
    {
        names.extend(line.split_whitespace());
    }
    if names.len() != wanted {
        return Err(format!("expected {wanted} names, found {}", names.len()));
    }
    Ok(names.into_iter().map(String::from).enumerate().collect())
}
