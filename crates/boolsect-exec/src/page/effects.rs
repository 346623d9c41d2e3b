//! The picture of a number's effects: each factor with its interval, on a logarithmic axis.

use boolsect::explain::{Effect, Report};
use maud::{Markup, html};

/// In pixels.
const WIDTH: f64 = 360.0;

pub(super) fn draw(report: &Report) -> Markup {
    let all = report.effects.iter().chain(&report.gap);
    let ends = all.clone().flat_map(|effect| effect.interval).map(f64::ln);
    let (low, high) =
        ends.fold((0.0, 1e-9), |(low, high): (f64, f64), end| (low.min(end), high.max(end)));
    let x = |factor: f64| (8.0 + (factor.ln() - low) / (high - low) * (WIDTH - 16.0)).round();
    html! {
        @if report.gap.is_some() {
            div.scroll { table {
                tr { th { "Effect of" } th { "Factor, with its 95% interval" } th { "From no change, at the line" } }
                @for effect @ Effect { when, factor, interval: [from, to], .. } in all {
                    tr {
                        td { @if when.conditions.is_empty() { "all the changes" } @else { code { (when) } } }
                        td { (effect.size()) }
                        td { svg.effect width=(WIDTH) height="20" role="img" aria-label=(effect.size()) {
                            line.none x1=(x(1.0)) x2=(x(1.0)) y1="0" y2="20" {}
                            rect x=(x(1.0).min(x(*factor))) y="5" width=((x(*factor) - x(1.0)).abs()) height="10" {}
                            line.interval x1=(x(*from)) x2=(x(*to)) y1="10" y2="10" {}
                        } }
                    }
                }
            } }
        }
    }
}
