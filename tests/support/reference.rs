//! The plain, cell-by-cell model that every fast path is compared with. It shares no code with the engine.

/// The next state for each neighbourhood, whose bits from high to low are NW N NE W C E SW S SE.
#[derive(Clone, Debug, PartialEq)]
pub struct Table(pub Vec<bool>);

impl Table {
    pub fn counting(birth: &[u32], survival: &[u32]) -> Self {
        let next =
            |cells: u32| if cells & 16 == 0 { birth } else { survival }.contains(&(cells & !16).count_ones());
        Self((0..512).map(next).collect())
    }

    pub fn life() -> Self {
        Self::counting(&[3], &[2, 3])
    }

    pub fn text(&self) -> String {
        self.0.iter().map(|alive| if *alive { '#' } else { '.' }).collect()
    }
}

#[derive(Clone, PartialEq)]
pub struct Grid {
    pub width: i64,
    pub height: i64,
    /// Row by row, 0 or 1.
    pub cells: Vec<u8>,
    /// The edges, as `--edges` names them.
    pub edges: &'static str,
    pub origin: [i64; 2],
    pub background: u8,
}

impl Grid {
    pub fn new(width: i64, height: i64, edges: &'static str, mut cell: impl FnMut(i64, i64) -> u8) -> Self {
        let cells = (0..width * height).map(|i| cell(i % width, i / width)).collect();
        Self { width, height, cells, edges, origin: [0, 0], background: 0 }
    }

    /// Any cell, measured from the top-left one, inside the board or not.
    pub fn at(&self, x: i64, y: i64) -> u8 {
        let x = if matches!(self.edges, "wrap" | "wrap-x") { x.rem_euclid(self.width) } else { x };
        let y = if matches!(self.edges, "wrap" | "wrap-y") { y.rem_euclid(self.height) } else { y };
        if (0..self.width).contains(&x) && (0..self.height).contains(&y) {
            self.cells[(y * self.width + x) as usize]
        } else {
            self.background | u8::from(self.edges == "alive")
        }
    }

    /// A rectangle, in the coordinates of the origin.
    pub fn crop(&self, left: i64, top: i64, width: i64, height: i64) -> Self {
        let cropped = Self::new(width, height, self.edges, |x, y| {
            self.at(left - self.origin[0] + x, top - self.origin[1] + y)
        });
        Self { origin: [left, top], background: self.background, ..cropped }
    }

    /// On the infinite plane, the bounding box of the cells that differ from the background.
    pub fn trimmed(&self) -> Self {
        if self.edges != "grow" {
            return self.clone();
        }
        let places = || (0..self.width * self.height).filter(|i| self.cells[*i as usize] != self.background);
        let (Some(left), Some(right)) =
            (places().map(|i| i % self.width).min(), places().map(|i| i % self.width).max())
        else {
            return self.crop(0, 0, 0, 0);
        };
        let (top, bottom) = (places().min().unwrap() / self.width, places().max().unwrap() / self.width);
        self.crop(self.origin[0] + left, self.origin[1] + top, right - left + 1, bottom - top + 1)
    }

    pub fn step(&self, table: &Table) -> Self {
        let margin = i64::from(self.edges == "grow");
        let mut next = self.crop(
            self.origin[0] - margin,
            self.origin[1] - margin,
            self.width + 2 * margin,
            self.height + 2 * margin,
        );
        let around = self.crop(next.origin[0] - 1, next.origin[1] - 1, next.width + 2, next.height + 2);
        let rows: Vec<&[u8]> = around.cells.chunks(around.width as usize).collect();
        for (row, three) in next.cells.chunks_mut(next.width as usize).zip(rows.windows(3)) {
            for (x, cell) in row.iter_mut().enumerate() {
                let digits = |row: &[u8]| usize::from(4 * row[x] + 2 * row[x + 1] + row[x + 2]);
                *cell = table.0[64 * digits(three[0]) + 8 * digits(three[1]) + digits(three[2])].into();
            }
        }
        if self.edges == "grow" {
            next.background = table.0[511 * usize::from(self.background)].into();
        }
        next.trimmed()
    }

    pub fn after(&self, table: &Table, generations: u64) -> Self {
        (0..generations).fold(self.trimmed(), |grid, _| grid.step(table))
    }

    /// Some generations, each with its population.
    pub fn statistics(&self, table: &Table, generations: impl IntoIterator<Item = u64>) -> Vec<(u64, u128)> {
        generations
            .into_iter()
            .map(|generation| (generation, self.after(table, generation).population()))
            .collect()
    }

    pub fn population(&self) -> u128 {
        self.cells.iter().filter(|cell| **cell != self.background).count() as u128
    }
}
