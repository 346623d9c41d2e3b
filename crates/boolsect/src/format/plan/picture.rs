//! A plan as a picture: for Graphviz, or as SVG, which needs no other program.

use crate::format::printable;
use crate::measure::Plan;

/// Sizes in the SVG, in pixels.
const CHARACTER: usize = 8;
const ROW: usize = 32;
const MARGIN: usize = 12;

impl Plan {
    /// The strategy in Graphviz's DOT language.
    pub fn dot(&self) -> String {
        let quoted =
            |text: &str| text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;");
        let mut dot = format!("digraph plan {{\n  label=\"{}\";\n  labelloc=t;\n", self.summary());
        for step in 0..self.strategy.steps.len() {
            let branches = self.edges(step);
            let shape = if branches.is_empty() { "ellipse" } else { "box" };
            dot += &format!("  {step} [shape={shape}, label=\"{}\"];\n", quoted(&self.label(step)));
            for (outcome, next) in branches {
                dot += &format!("  {step} -> {next} [label=\"{}\"];\n", quoted(&outcome));
            }
        }
        dot + "}\n"
    }

    /// The strategy as an SVG image that reads from left to right, with a line for each result.
    pub fn svg(&self) -> String {
        let steps = self.strategy.steps.len();
        let box_width = |step: usize| text_width(&self.label(step)) + MARGIN;
        // Each step comes before those under it, so one pass places it across and one pass down.
        let (mut x, mut y, mut bottom) = (vec![MARGIN; steps], vec![0; steps], ROW);
        for step in 0..steps {
            let branches = self.edges(step);
            let gap = branches.iter().map(|(outcome, _)| text_width(outcome)).max().unwrap_or(0);
            branches
                .iter()
                .for_each(|&(_, next)| x[next] = x[step] + box_width(step) + gap + 3 * MARGIN);
            if branches.is_empty() {
                bottom += ROW;
                y[step] = bottom;
            }
        }
        for step in (0..steps).rev() {
            let branches = self.edges(step);
            if let Some((first, last)) = branches.first().zip(branches.last()) {
                y[step] = (y[first.1] + y[last.1]) / 2;
            }
        }

        let right = (0..steps).map(|step| x[step] + box_width(step)).max().unwrap_or(0);
        let (width, height) =
            (right.max(MARGIN + text_width(&self.summary())) + MARGIN, bottom + ROW);
        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             font-family=\"monospace\" font-size=\"13\">\n\
             <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n"
        );
        svg += &text(MARGIN, ROW - 6, &self.summary());
        for step in 0..steps {
            let (branches, width) = (self.edges(step), box_width(step));
            let (left, top, end) = (x[step], y[step] - 11, x[step] + width);
            let (fill, radius) = if branches.is_empty() { ("#e3f4e1", 11) } else { ("#e4ecfa", 0) };
            svg += &format!(
                "<rect x=\"{left}\" y=\"{top}\" width=\"{width}\" height=\"22\" rx=\"{radius}\" \
                 fill=\"{fill}\" stroke=\"#555\"/>\n"
            );
            svg += &text(left + MARGIN / 2, y[step] + 4, &self.label(step));
            for (outcome, next) in branches {
                let path = format!("M{end} {}h{MARGIN}V{}H{}", y[step], y[next], x[next]);
                svg += &format!("<path d=\"{path}\" fill=\"none\" stroke=\"#555\"/>\n");
                svg += &text(end + 2 * MARGIN, y[next] - 4, &outcome);
            }
        }
        svg + "</svg>\n"
    }

    /// Each answer at `step`, fit to be shown, with the step that follows it.
    fn edges(&self, step: usize) -> Vec<(String, usize)> {
        self.branches(step).into_iter().map(|(answer, next)| (printable(answer), next)).collect()
    }
}

fn text_width(text: &str) -> usize {
    CHARACTER * unicode_width::UnicodeWidthStr::width(text)
}

fn text(x: usize, y: usize, content: &str) -> String {
    let content = content.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    format!("<text x=\"{x}\" y=\"{y}\">{content}</text>\n")
}
