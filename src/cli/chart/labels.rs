//! Putting the name of each line where the line lies.

use super::frame::LABEL;
use super::page::text_width;
use super::pen::{Colour, Nib, Pen, Pixel, draw_text};

/// The pixels between the points at which a line is looked at.
const SPACING: f64 = 6.0;

/// The pixels between a line and its label.
const GAP: f64 = 9.0;

/// The distance within which another line could be taken for the one that is labelled.
const NEAR: f64 = 45.0;

/// The height of a label, with the space around it.
pub const LABEL_HEIGHT: f64 = 1.25 * LABEL as f64;

/// A rectangle, by its top-left pixel and its bottom-right one.
pub type Area = [Pixel; 2];

/// A chart's lines and labels so far, among which a place is found for each new label.
pub struct Labels {
    bounds: Area,
    /// Points along each line.
    lines: Vec<Vec<Pixel>>,
    taken: Vec<Area>,
}

impl Labels {
    pub fn within(bounds: Area) -> Self {
        Self { bounds, lines: Vec::new(), taken: Vec::new() }
    }

    /// Adds a line that labels should keep off, and returns its number. A mark is a line of one pixel.
    pub fn add_line(&mut self, pixels: &[Pixel]) -> usize {
        let mut points = Vec::from_iter(pixels.first().copied());
        for [from, to] in pixels.array_windows() {
            let steps = (distance(*from, *to) / SPACING).ceil();
            let between =
                |step: u32| [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * f64::from(step) / steps);
            for point in (1..=steps as u32).map(between) {
                if points.last().is_none_or(|last| distance(*last, point) > SPACING / 2.0) {
                    points.push(point);
                }
            }
        }
        self.lines.push(points);
        self.lines.len() - 1
    }

    /// Keeps later labels out of an area.
    pub fn reserve(&mut self, area: Area) {
        self.taken.push(area);
    }

    /// Writes `text` beside a line, where it covers least and the line is furthest from the others.
    pub fn draw(&mut self, line: usize, text: &str, colour: Colour) -> String {
        let size = [text_width(text, LABEL), LABEL_HEIGHT];
        let own = &self.lines[line];
        // A label at the middle of its line is the easiest to find.
        let off_middle = |place: usize| (place as f64 / own.len() as f64 - 0.5).abs();
        let candidates = own.iter().enumerate().step_by(1 + own.len() / 64).flat_map(|(place, point)| {
            areas_around(*point, size).map(move |(area, anchor)| (area, anchor, *point, off_middle(place)))
        });
        let costs =
            candidates.map(|(area, anchor, point, off)| (self.cost(line, area, point) + off, area, anchor));
        let Some((_, area @ [[left, top], [right, bottom]], anchor)) =
            costs.min_by(|a, b| a.0.total_cmp(&b.0))
        else {
            return String::new();
        };
        self.reserve(area);
        // The text may be narrower than was guessed, and must stay by its line.
        let x = if anchor == "start" { left } else { right };
        draw_text(text, [x, top.midpoint(bottom)], anchor, LABEL, colour)
    }

    fn cost(&self, line: usize, area: Area, point: Pixel) -> f64 {
        let is_outside = area.iter().any(|corner| gap(self.bounds, *corner) > 0.0);
        let clashes =
            self.taken.iter().filter(|taken| overlap(**taken, area)).count() + 2 * usize::from(is_outside);
        let covered = self.lines.iter().flatten().filter(|point| gap(area, **point) < GAP / 2.0).count();
        let others = self
            .lines
            .iter()
            .enumerate()
            .filter(|(number, _)| *number != line)
            .flat_map(|(_, points)| points);
        let nearest =
            others.map(|other| distance(*other, point).min(2.0 * gap(area, *other))).fold(NEAR, f64::min);
        1e4 * clashes as f64 + 20.0 * covered as f64 + (NEAR - nearest)
    }
}

/// Returns the places of a label of `size` around a point, each with the end of the text that is nearer to the point.
fn areas_around([x, y]: Pixel, [width, height]: Pixel) -> impl Iterator<Item = (Area, &'static str)> {
    let tops = [y - GAP - height, y + GAP, y - height / 2.0];
    [(x + 1.5 * GAP, "start"), (x - 1.5 * GAP - width, "end")]
        .into_iter()
        .flat_map(move |(left, anchor)| tops.map(|top| ([[left, top], [left + width, top + height]], anchor)))
}

fn distance(a: Pixel, b: Pixel) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

/// Returns the distance from an area to a point, which is 0 inside it.
fn gap([least, most]: Area, point: Pixel) -> f64 {
    distance(point, [0, 1].map(|axis| point[axis].max(least[axis]).min(most[axis])))
}

fn overlap(a: Area, b: Area) -> bool {
    (0..2).all(|axis| a[0][axis] < b[1][axis] && b[0][axis] < a[1][axis])
}

/// Labels the ends of lines in a column to the right of `bounds`, each as near to its own height as the others allow.
pub fn draw_at_ends(mut ends: Vec<(Pixel, String, Colour)>, [[_, top], [right, bottom]]: Area) -> String {
    ends.sort_by(|(a, ..), (b, ..)| a[1].total_cmp(&b[1]));
    let heights = spread_out(ends.iter().map(|([_, y], ..)| *y), top, bottom);
    let draw = |((end, text, colour), y): (&(Pixel, String, Colour), f64)| {
        Pen(Nib::Leader, *colour).draw(&[*end, [right, end[1]], [right + 2.0 * GAP, y]])
            + &Pen(Nib::Beaded, *colour).draw(&[*end])
            + &draw_text(text, [right + 2.5 * GAP, y], "start", LABEL, *colour)
    };
    ends.iter().zip(heights).map(draw).collect()
}

/// Moves rising heights apart until their labels do not overlap, and keeps them above `bottom`.
fn spread_out(wanted: impl Iterator<Item = f64>, top: f64, bottom: f64) -> Vec<f64> {
    let mut heights: Vec<f64> = Vec::new();
    for y in wanted {
        heights.push(y.max(heights.last().map_or(top, |above| above + LABEL_HEIGHT)));
    }
    let mut lowest = bottom;
    for y in heights.iter_mut().rev() {
        *y = y.min(lowest);
        lowest = *y - LABEL_HEIGHT;
    }
    heights
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_goes_where_its_line_has_parted_from_the_other_and_covers_neither() {
        let mut labels = Labels::within([[0.0, 0.0], [1000.0, 500.0]]);
        let level = labels.add_line(&[[0.0, 100.0], [1000.0, 100.0]]);
        let falling = labels.add_line(&[[0.0, 100.0], [700.0, 100.0], [1000.0, 450.0]]);
        labels.draw(falling, "falling", 0);
        labels.draw(level, "level", 0);
        let [of_falling, of_level] = labels.taken[..] else { panic!("two labels") };
        assert!(of_falling[0][1] > 120.0 && of_level[1][0] > 700.0 && !overlap(of_falling, of_level));
        assert!(
            labels
                .lines
                .concat()
                .iter()
                .all(|point| gap(of_falling, *point).min(gap(of_level, *point)) > 0.0)
        );
    }

    #[test]
    fn labels_at_the_ends_of_lines_are_moved_only_as_far_as_they_must_be() {
        let heights = spread_out([100.0, 101.0, 300.0, 499.0, 500.0].into_iter(), 0.0, 500.0);
        assert_eq!(heights, [100.0, 100.0 + LABEL_HEIGHT, 300.0, 500.0 - LABEL_HEIGHT, 500.0]);
    }
}
