//! The witnesses of a report, spelled out.

use std::fmt;

use itertools::Itertools;
use serde::{Serialize, Serializer};
use serde_json::{Value as Json, json};

use crate::format::plan::write_key;
use crate::format::printable;
use crate::measure::{
    Dimension, Enforcing, Finding, Protocol, ProtocolReport, Query, Report, Sample, Side, Step,
    Witness, spelled,
};

/// A report that is printed, or serialised, with its witnesses.
pub struct Witnessed<'a>(pub &'a Report);

impl Witnessed<'_> {
    fn sample(&self, sample: &Sample) -> String {
        spelled(sample, self.0.class.points())
    }

    fn concept(&self, concept: usize) -> String {
        format!("{:?}", self.0.class[concept])
    }

    fn points(&self, points: &[usize]) -> Vec<String> {
        points.iter().map(|&point| self.0.class.point_name(point)).collect()
    }

    fn query(&self, protocol: &Protocol, query: usize) -> String {
        match protocol.query(query) {
            Query::Membership(point) => format!("membership {}", self.0.class.point_name(*point)),
            Query::Equivalence(h) => format!("equivalence {h:?}"),
            Query::Subset(h) => format!("subset {h:?}"),
            Query::Superset(h) => format!("superset {h:?}"),
            Query::Projective(cube, h) => {
                let fixed = cube
                    .lits()
                    .iter()
                    .map(|lit| format!("x{}={}", lit.var(), u8::from(lit.value())));
                let cube = if cube.width() == 0 {
                    "all points".to_owned()
                } else {
                    fixed.format(" ").to_string()
                };
                format!("projective {h:?} on {cube}")
            }
            Query::Named(name) => name.clone(),
        }
    }

    fn write_witness(
        &self,
        f: &mut fmt::Formatter,
        witness: &Witness,
        protocol: Option<&Protocol>,
    ) -> fmt::Result {
        match (witness, protocol) {
            (Witness::Function(function), _) => writeln!(f, "the function {function:?}"),
            (Witness::Sample(sample), _) => writeln!(f, "the sample {}", self.sample(sample)),
            (Witness::Shattered(points), _) => {
                writeln!(f, "the shattered points {}", printable(&self.points(points).join(", ")))
            }
            (Witness::MistakeTree(tree), _) => {
                writeln!(f, "this mistake tree of points, a level a line, label 0 to the left")?;
                (0..(tree.len() + 1).ilog2()).try_for_each(|level| {
                    let points = self.points(&tree[(1 << level) - 1..(2 << level) - 1]);
                    writeln!(f, "  {}", printable(&points.join(", ")))
                })
            }
            (&Witness::Pair([a, b]), _) => {
                writeln!(
                    f,
                    "{} and {}, which share an answer to every query",
                    self.concept(a),
                    self.concept(b)
                )
            }
            (Witness::Scheme { function, answers }, Some(protocol)) => {
                writeln!(f, "the function {function:?} with these answers")?;
                answers.iter().enumerate().try_for_each(|(query, &answer)| {
                    let query = printable(&self.query(protocol, query));
                    writeln!(f, "  {}  to {query}", self.sample(protocol.answer(answer)))
                })
            }
            (Witness::Strategy(strategy), Some(protocol)) => {
                writeln!(f, "this strategy")?;
                let question = |_, query| printable(&self.query(protocol, query));
                let reply = |&(answer, _): &(usize, usize)| self.sample(protocol.answer(answer));
                let replies = |_, branches: &[_]| branches.iter().map(reply).collect();
                write_key(f, strategy, question, replies, |concept| self.concept(concept))
            }
            (_, None) => Ok(()),
        }
    }

    fn json(
        &self,
        under: Option<&ProtocolReport>,
        dimension: Dimension,
        finding: &Finding,
    ) -> Option<Json> {
        let witness = finding.witness.as_ref()?;
        let protocol = under.and_then(|under| under.protocol.as_ref());
        let mut json = match witness {
            Witness::Function(function) => json!({ "function": format!("{function:?}") }),
            Witness::Sample(sample) => json!({ "sample": self.sample(sample) }),
            Witness::Shattered(points) => json!({ "shattered": points }),
            Witness::MistakeTree(tree) => json!({ "mistake_tree": tree }),
            Witness::Pair(pair) => json!({ "pair": pair.map(|concept| self.concept(concept)) }),
            Witness::Scheme { function, answers } => {
                let protocol = protocol?;
                let scheme = answers.iter().enumerate().map(|(query, &answer)| {
                    json!({ "query": self.query(protocol, query), "answer": self.sample(protocol.answer(answer)) })
                });
                json!({ "function": format!("{function:?}"), "scheme": scheme.collect_vec() })
            }
            Witness::Strategy(strategy) => {
                let protocol = protocol?;
                let steps = strategy.steps.iter().map(|step| match step {
                    Step::Found(concept) => json!({ "concept": self.concept(*concept) }),
                    Step::Ask { query, branches } => {
                        let next = branches.iter().map(|&(a, next)| (self.sample(protocol.answer(a)), next));
                        json!({ "query": self.query(protocol, *query), "next": next.collect::<Json>() })
                    }
                });
                json!({ "strategy": steps.collect_vec() })
            }
        };
        json["dimension"] = dimension.key().into();
        json["protocol"] = json!(under.map(|under| &under.name));
        json["certifies"] = json!(witness.side());
        json["bound"] =
            json!(if witness.side() == Side::Lower { finding.lower } else { finding.upper });
        Some(json)
    }

    /// For each protocol without enforcing answers: its name, an answer and a function.
    fn unenforced(&self) -> impl Iterator<Item = (&str, String, String)> {
        self.0.protocols.iter().filter_map(|under| {
            let Enforcing::No(example) = &under.enforcing else { return None };
            let answer = self.sample(under.protocol.as_ref()?.answer(example.answer));
            Some((under.name.as_str(), answer, format!("{:?}", example.function)))
        })
    }
}

impl fmt::Display for Witnessed<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}", self.0)?;
        for (under, dimension, finding) in self.0.findings() {
            let Some(witness) = &finding.witness else { continue };
            let place =
                under.map_or(String::new(), |under| format!(" under {}", printable(&under.name)));
            match witness.side() {
                Side::Lower => write!(f, "{dimension}{place} >= {}, by ", finding.lower)?,
                Side::Upper => write!(f, "{dimension}{place} <= {}, by ", finding.upper)?,
            }
            self.write_witness(f, witness, under.and_then(|under| under.protocol.as_ref()))?;
        }
        self.unenforced().try_for_each(|(name, answer, function)| {
            let name = printable(name);
            writeln!(
                f,
                "{name} is not enforcing: under {function}, no query forces the answer {answer}"
            )
        })
    }
}

impl Serialize for Witnessed<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Whole<'a> {
            #[serde(flatten)]
            report: &'a Report,
            witnesses: Vec<Json>,
            unenforced: Json,
        }
        let witnesses =
            self.0.findings().filter_map(|(under, d, finding)| self.json(under, d, finding));
        let unenforced =
            self.unenforced().map(|(name, a, f)| (name, json!({ "answer": a, "function": f })));
        Whole { report: self.0, witnesses: witnesses.collect(), unenforced: unenforced.collect() }
            .serialize(serializer)
    }
}
