//! The chart of how many knobs were under suspicion as the runs came in.

use itertools::Itertools;
use maud::{Markup, html};

use super::class;
use crate::Record;
use crate::journal::Standing;

const LEFT: f64 = 64.0;
const WIDTH: f64 = 840.0;
const TOP: f64 = 24.0;
const BOTTOM: f64 = 204.0;

pub(super) fn draw(stages: &[Standing], records: &[Record]) -> Markup {
    let Some(most) = stages.iter().map(|stage| stage.suspects).max() else {
        return html! { p.muted { "No run has finished yet." } };
    };
    let runs = records.len().max(1);
    let decades = (most.max(10) as f64).log10().ceil() as u32;
    let tenth = |value: f64| (value * 10.0).round() / 10.0;
    let x = |run: usize| tenth(LEFT + WIDTH * run as f64 / runs as f64);
    let y = |knobs: usize| {
        tenth(BOTTOM - (BOTTOM - TOP) * (knobs.max(1) as f64).log10() / f64::from(decades))
    };
    let line =
        stages.iter().map(|stage| format!("{},{}", x(stage.runs), y(stage.suspects))).join(" ");
    let steps = || stages.iter().tuple_windows::<(_, _)>();
    // A cause that was later withdrawn gets no ring.
    let mut settled: Vec<(usize, &Standing)> = Vec::new();
    for (from, to) in steps() {
        while settled.pop_if(|(before, _)| *before >= to.causes).is_some() {}
        settled.extend((from.causes < to.causes).then_some((from.causes, to)));
    }
    let tick = [1, 2, 5]
        .iter()
        .map(|m| m * 10usize.pow((runs / 10).max(1).ilog10()))
        .find(|t| runs / t <= 12);
    let tick = tick.unwrap_or(10usize.pow(runs.ilog10()));
    html! {
        p.muted {
            "The line is the number of knobs that could still be part of a cause that had shown itself. "
            "A ring marks each cause as it was settled, and shading the runs spent on checks."
        }
        svg.chart viewBox="0 0 930 262" role="img" aria-label="suspect knobs against runs" {
            @for (from, to) in steps().filter(|(from, _)| from.checking) {
                rect.checking x=(x(from.runs)) y=(TOP) width=(tenth(x(to.runs) - x(from.runs))) height=(BOTTOM - TOP) {}
            }
            @for knobs in (0..=decades).map(|power| 10usize.saturating_pow(power)) {
                line x1=(LEFT) x2=(LEFT + WIDTH) y1=(y(knobs)) y2=(y(knobs)) {}
                text x=(LEFT - 8.0) y=(y(knobs) + 4.0) text-anchor="end" { (knobs) }
            }
            text x=(LEFT) y="12" { "suspect knobs" }
            polyline points=(line) {}
            @for (_, stage) in settled {
                circle.found cx=(x(stage.runs)) cy=(y(stage.suspects)) r="5" {
                    title { "causes after " (stage.runs) " runs: " (stage.causes) }
                }
            }
            @for (i, record) in records.iter().enumerate() {
                rect.(class(record.outcome)) x=(x(i)) y=(BOTTOM + 10.0) width=(tenth(0.85 * WIDTH / runs as f64).max(0.1)) height="10" {
                    title { (record) }
                }
            }
            @for run in (0..=runs).step_by(tick) {
                text x=(x(run)) y=(BOTTOM + 36.0) text-anchor="middle" { (run) }
            }
            text x=(LEFT + WIDTH / 2.0) y=(BOTTOM + 54.0) text-anchor="middle" { "finished runs" }
        }
        p.muted { span.dot.fail {} "failed " span.dot.pass {} "passed " span.dot.skip {} "could not tell" }
    }
}
