//! Putting the name of each line where the line lies.

use super::frame::LABEL;
use super::page::text_width;
use super::pen::{Colour, Nib, Pen, Pixel, draw_text};

/// The pixels between the points at which a line is looked at.
const SPACING: f64 = 6.0;

/// The pixels between a line and its label.
const GAP: f64 = 11.0;

/// The distance within which another line could be taken for the one that is labelled.
const NEAR: f64 = 45.0;

/// The direction of level text, and the cosine of the steepest angle at which text is easy to read.
const LEVEL: Pixel = [1.0, 0.0];
const LEAST_LEVEL: f64 = 0.8;

/// The height of a label, with the space around it.
pub const LABEL_HEIGHT: f64 = 1.25 * LABEL as f64;

/// A rectangle, by its top-left pixel and its bottom-right one.
pub type Area = [Pixel; 2];

/// A chart's lines and labels so far, among which a place is found for each new label.
pub struct Labels {
    bounds: Area,
    /// Points along each line.
    lines: Vec<Vec<Pixel>>,
    taken: Vec<Spot>,
}

/// The place of a label.
#[derive(Clone, Copy)]
struct Spot {
    centre: Pixel,
    /// A step of one pixel along the text.
    direction: Pixel,
    width: f64,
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

    /// Writes `text` level, with its middle at `centre`, and keeps later labels off it.
    pub fn draw_at(&mut self, centre: Pixel, text: &str, colour: Colour) -> String {
        self.take(Spot { centre, direction: LEVEL, width: text_width(text, LABEL) }, text, colour)
    }

    /// Writes `text` along a line or beside it, where it covers least and is furthest from the other lines.
    pub fn draw(&mut self, line: usize, text: &str, colour: Colour) -> String {
        let width = text_width(text, LABEL);
        let own = &self.lines[line];
        let candidates = (0..own.len()).step_by(1 + own.len() / 64).flat_map(|place| {
            // A label at the middle of its line is the easiest to find.
            let off_middle = (place as f64 / own.len() as f64 - 0.5).abs();
            let along = spots_along(own, place, width).map(|spot| (spot, 0.0));
            let spots = along.chain(spots_around(own[place], width).map(|spot| (spot, NEAR)));
            spots.map(move |(spot, cost)| (spot, own[place], cost + 10.0 * off_middle))
        });
        let costs = candidates.map(|(spot, point, cost)| (cost + self.cost(line, spot, point), spot));
        match costs.min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, spot)) => self.take(spot, text, colour),
            None => String::new(),
        }
    }

    fn take(&mut self, spot: Spot, text: &str, colour: Colour) -> String {
        self.taken.push(spot);
        let Spot { centre: centre @ [x, y], direction: [across, down], .. } = spot;
        let degrees = down.atan2(across).to_degrees();
        let text = draw_text(text, centre, "middle", LABEL, colour);
        format!("<g transform='rotate({degrees:.1} {x:.1} {y:.1})'>{text}</g>\n")
    }

    /// Returns how bad a spot is for the label of `line`, which it would touch at `point`.
    fn cost(&self, line: usize, spot: Spot, point: Pixel) -> f64 {
        let [least, most] = self.bounds;
        let is_inside = |pixel: Pixel| (0..2).all(|axis| (least[axis]..most[axis]).contains(&pixel[axis]));
        let is_taken = |pixel: Pixel| self.taken.iter().any(|taken| taken.gap(pixel) == 0.0);
        let clashes = spot.outline().filter(|pixel| !is_inside(*pixel) || is_taken(*pixel)).count();
        let covered = self.lines.iter().flatten().filter(|point| spot.gap(**point) < GAP / 2.0).count();
        let closeness = |points: &Vec<Pixel>| {
            let nearest =
                |to: &dyn Fn(Pixel) -> f64| points.iter().map(|other| to(*other)).fold(NEAR, f64::min);
            2.0 * (NEAR - nearest(&|other| spot.gap(other))) + NEAR - nearest(&|other| distance(point, other))
        };
        let others = self.lines.iter().enumerate().filter(|(number, _)| *number != line);
        1e4 * clashes as f64
            + 200.0 * covered as f64
            + others.map(|(_, points)| closeness(points)).sum::<f64>()
    }
}

impl Spot {
    /// Returns the pixel that is `along` pixels along the text from its middle, and `below` pixels below that.
    fn pixel(self, along: f64, below: f64) -> Pixel {
        let Self { centre: [x, y], direction: [across, down], .. } = self;
        [x + along * across - below * down, y + along * down + below * across]
    }

    /// Returns points along the top, the middle and the bottom of the label.
    fn outline(self) -> impl Iterator<Item = Pixel> {
        let rows = move |step: i32| {
            [-0.5, 0.0, 0.5].map(|row| self.pixel(self.width * f64::from(step) / 8.0, row * LABEL_HEIGHT))
        };
        (-4..=4).flat_map(rows)
    }

    /// Returns the distance to a point, which is 0 inside the label.
    fn gap(self, point: Pixel) -> f64 {
        let [x, y] = [0, 1].map(|axis| point[axis] - self.centre[axis]);
        let [across, down] = self.direction;
        let beyond = |offset: f64, length: f64| (offset.abs() - length / 2.0).max(0.0);
        beyond(x * across + y * down, self.width).hypot(beyond(y * across - x * down, LABEL_HEIGHT))
    }
}

/// Returns the spots above and below a line at one of its points, unless the line is too short or too steep there.
fn spots_along(line: &[Pixel], place: usize, width: f64) -> impl Iterator<Item = Spot> {
    let [from, to] = [line[place.saturating_sub(8)], line[(place + 8).min(line.len() - 1)]];
    let direction = [0, 1].map(|axis| (to[axis] - from[axis]) / distance(from, to));
    let on_line = Spot { centre: line[place], direction, width };
    let beside =
        move |side: f64| Spot { centre: on_line.pixel(0.0, side * (GAP + LABEL_HEIGHT / 2.0)), ..on_line };
    [-1.0, 1.0].into_iter().filter(move |_| direction[0] > LEAST_LEVEL).map(beside)
}

/// Returns the eight level spots around a point.
fn spots_around([x, y]: Pixel, width: f64) -> impl Iterator<Item = Spot> {
    let sides = [[1, 0], [-1, 0], [0, -1], [0, 1], [1, -1], [-1, 1], [1, 1], [-1, -1]];
    sides.into_iter().map(move |[right, down]| {
        let centre =
            [x + f64::from(right) * (GAP + width / 2.0), y + f64::from(down) * (GAP + LABEL_HEIGHT / 2.0)];
        Spot { centre, direction: LEVEL, width }
    })
}

fn distance(a: Pixel, b: Pixel) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

/// Labels the ends of lines in a column to the right of `bounds`, each as near to its own height as the others allow.
pub fn draw_at_ends(mut ends: Vec<(Pixel, String, Colour)>, [[_, top], [right, bottom]]: Area) -> String {
    ends.sort_by(|(a, ..), (b, ..)| a[1].total_cmp(&b[1]));
    let heights = spread_out(ends.iter().map(|([_, y], ..)| *y), top, bottom - GAP);
    let draw = |((end, text, colour), y): (&(Pixel, String, Colour), f64)| {
        Pen(Nib::Leader, *colour).draw(&[*end, [right, end[1]], [right + 1.5 * GAP, y]])
            + &Pen(Nib::Beaded, *colour).draw(&[*end])
            + &draw_text(text, [right + 2.0 * GAP, y], "start", LABEL, *colour)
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
        let falling = labels.add_line(&[[0.0, 100.0], [600.0, 100.0], [1000.0, 300.0]]);
        labels.draw(falling, "falling", 0);
        labels.draw(level, "level", 0);
        let [of_falling, of_level] = labels.taken[..] else { panic!("two labels") };
        assert!(of_falling.centre[1] > 120.0 && of_falling.direction[1] > 0.3);
        assert!(of_level.centre[0] > 600.0 && of_level.centre[1] < 100.0 && of_level.direction == LEVEL);
        assert!(
            labels.lines.concat().iter().all(|point| of_falling.gap(*point).min(of_level.gap(*point)) > 0.0)
        );
    }

    #[test]
    fn labels_at_the_ends_of_lines_are_moved_only_as_far_as_they_must_be() {
        let heights = spread_out([100.0, 101.0, 300.0, 499.0, 500.0].into_iter(), 0.0, 500.0);
        assert_eq!(heights, [100.0, 100.0 + LABEL_HEIGHT, 300.0, 500.0 - LABEL_HEIGHT, 500.0]);
    }
}
