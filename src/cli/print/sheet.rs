//! A census as SVG: a card for each kind of object. None of its text is the user's.

use super::objects::share;
use super::units::grouped;
use crate::cli::chart::document;
use crate::{Census, ObjectCount, ObjectKind};

const COLUMNS: usize = 7;
const MOST_CARDS: usize = 200 * COLUMNS;

/// The sheet's distances, in pixels.
const MARGIN: usize = 16;
const HEADING: usize = 72;
const CARD_WIDTH: usize = 136;
const CARD_HEIGHT: usize = 172;
const PICTURE: usize = 104;

/// The least number of cells across a picture, so that most objects are drawn to one scale.
const FEWEST_CELLS: i64 = 8;

/// The number of letters that fit across a card.
const LONGEST_LABEL: usize = 22;

fn colour(kind: ObjectKind) -> &'static str {
    match kind {
        ObjectKind::StillLife => "#222222",
        ObjectKind::Oscillator => "#0072b2",
        _ => "#d55e00",
    }
}

pub fn draw(census: &Census) -> String {
    let shown = &census.objects[..census.objects.len().min(MOST_CARDS)];
    let width = 2 * MARGIN + COLUMNS * CARD_WIDTH;
    let height = HEADING + shown.len().div_ceil(COLUMNS) * CARD_HEIGHT + MARGIN;
    let total = census.total();
    let mut svg = heading(census, shown.len(), width);
    for (number, object) in shown.iter().enumerate() {
        let x = MARGIN + number % COLUMNS * CARD_WIDTH + CARD_WIDTH / 2;
        let y = HEADING + number / COLUMNS * CARD_HEIGHT;
        svg +=
            &format!("<g transform='translate({x} {y})' text-anchor='middle'>{}</g>\n", card(object, total));
    }
    document(width, height, &svg)
}

fn heading(census: &Census, shown: usize, width: usize) -> String {
    let left = MARGIN + (CARD_WIDTH - PICTURE) / 2;
    let kinds = census.objects.len();
    let mut facts =
        format!("{}, generation {}.", shortened(&census.rule.to_string()), grouped(census.generation));
    if census.unsettled_cells > 0 {
        facts += &format!(
            " Unsettled cells: {} of {}.",
            grouped(census.unsettled_cells),
            grouped(census.population)
        );
    }
    if shown < kinds {
        facts += &format!(" The {} commonest kinds are shown.", grouped(shown as u64));
    }
    let key = [ObjectKind::StillLife, ObjectKind::Oscillator, ObjectKind::Spaceship]
        .map(|kind| format!("<tspan dx='14' fill='{}'>■ {kind}</tspan>", colour(kind)));
    format!(
        "<text x='{left}' y='34' font-size='20'>{} of {}</text>\n<text x='{left}' y='55' font-size='14'>{facts}</text>\n\
         <text x='{}' y='34' font-size='14' text-anchor='end'>{}</text>\n",
        super::counted(census.total(), "object", "objects"),
        super::counted(kinds as u64, "kind", "kinds"),
        width - left,
        key.concat()
    )
}

fn card(object: &ObjectCount, total: u64) -> String {
    let ObjectCount { apgcode, name, period, count, example, .. } = object;
    let mut facts = share(*count, total);
    if *period > 1 {
        facts += &format!(", p{period}");
    }
    let line = |number: usize, style: &str, text: &str| {
        format!("<text y='{}' {style}>{text}</text>", PICTURE + 16 * number)
    };
    [
        format!("<title>{apgcode}, as at {example}</title>"),
        picture(object),
        line(1, "", &shortened(name.unwrap_or(apgcode))),
        line(2, "font-size='14' font-weight='bold'", &grouped(*count)),
        line(3, "fill='#666666'", &facts),
    ]
    .concat()
}

fn picture(object: &ObjectCount) -> String {
    let cells = object.shape();
    let sides = [0, 1].map(|axis| cells.iter().map(|cell| cell[axis] + 1).max().unwrap_or(0));
    let across = (sides[0].max(sides[1]) + 2).max(FEWEST_CELLS);
    let [left, top] = sides.map(|side| (across - side) / 2);
    let lines: String = (0..=across).map(|at| format!("M{at} 0v{across}M0 {at}h{across}")).collect();
    let squares: String = cells.iter().map(|[x, y]| format!("M{} {}h1v1h-1z", left + x, top + y)).collect();
    format!(
        "<g transform='translate(-{} 0) scale({:.3})'><path d='{squares}' fill='{}'/>\
         <path d='{lines}' stroke='#d8d8d8' stroke-width='.06'/></g>",
        PICTURE / 2,
        PICTURE as f64 / across as f64,
        colour(object.kind())
    )
}

fn shortened(text: &str) -> String {
    if text.len() > LONGEST_LABEL { format!("{}…", &text[..LONGEST_LABEL - 4]) } else { text.into() }
}
