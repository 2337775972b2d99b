use crate::engine::any_way;
use crate::support::reference::Grid;
use crate::support::{EDGES, for_seeds, pick, random_grid, random_table};
use rowlife::{Input, Region, Run, Scene, Size, Soup};

/// A region as the bounded board that it becomes.
fn crop(grid: &Grid, region: Region) -> Grid {
    Grid {
        background: 0,
        ..grid.crop(region.x, region.y, region.size.width as i64, region.size.height as i64)
    }
}

#[test]
fn a_region_is_the_crop_of_the_full_run() {
    for_seeds(300, |rng, folder| {
        let (width, height, edges) = (rng.i64(1..90), rng.i64(1..90), pick(rng, &EDGES));
        let (grid, table, generations) =
            (random_grid(rng, width, height, edges), random_table(rng), pick(rng, &[0, 1, 5, 20]));
        let region =
            Region::new(rng.i64(-40..100), rng.i64(-40..100), Size::new(rng.u64(1..100), rng.u64(1..50)));
        let run = any_way(rng, folder.input(&grid, &table)).generations(generations).region(region);
        folder.check(
            pick(rng, &[None, Some(2), Some(7)]).into_iter().fold(run, Run::k),
            &crop(&grid.after(&table, generations), region),
        );
    });
}

#[test]
fn pictures_count_the_cells_under_each_pixel() {
    for_seeds(80, |rng, folder| {
        let (width, height, edges) = (rng.i64(1..200), rng.i64(1..100), pick(rng, &EDGES));
        let (mut grid, table) =
            (Grid::new(width, height, edges, |_, _| (rng.u8(..30) == 0).into()), random_table(rng));
        let mut scene = Scene::open(Run::new(folder.input(&grid, &table))).unwrap();
        for generation in 0..3 {
            let (region, scale) = (
                Region::new(rng.i64(-9..9), rng.i64(-9..9), Size::new(rng.u64(1..300), rng.u64(1..140))),
                pick(rng, &[1, 2, 4, 8, 16, 32, 64, 192]),
            );
            let (picture, cells) = (
                scene.picture(generation, region, scale as u64, 0).unwrap(),
                Grid { background: grid.background, ..crop(&grid, region) },
            );
            assert_eq!(picture.population, cells.population());
            for (i, shade) in (0..).zip(&picture.shades) {
                let (x, y) = (i % picture.width as i64 * scale, i / picture.width as i64 * scale);
                let under = cells.crop(
                    region.x + x,
                    region.y + y,
                    scale.min(cells.width - x),
                    scale.min(cells.height - y),
                );
                let brightness = shade ^ (255 * grid.background);
                assert!(
                    if under.population() == 0 { brightness == 0 } else { brightness >= 72 },
                    "a lone cell must show"
                );
                assert!(brightness == 255 || under.population() < under.cells.len() as u128);
            }
            grid = grid.step(&table);
        }
    });
}

#[test]
fn playing_a_region_of_a_huge_board_gives_the_same_pictures_as_jumping() {
    for edges in ["dead", "wrap", "grow"] {
        let soup = Input::soup(Soup::new(Size::new(1_000_000, 1_000_000), 0.5, 1).unwrap())
            .edges(edges.parse().unwrap());
        let (mut played, region) =
            (Scene::open(Run::new(soup.clone())).unwrap(), Region::new(-20, 999_950, Size::new(100, 80)));
        for generation in (0..60).step_by(7) {
            let jumped =
                Scene::open(Run::new(soup.clone())).unwrap().picture(generation, region, 1, 0).unwrap();
            assert_eq!(played.picture(generation, region, 1, 20).unwrap(), jumped, "{edges} at {generation}");
        }
    }
}

#[test]
fn a_sample_says_so_and_estimates_the_population() {
    let size = Size::new(1_000_000, 1_000_000);
    let mut scene = Scene::open(Run::new(Input::soup(Soup::new(size, 0.5, 1).unwrap()))).unwrap();
    let picture = scene.sample(1, Region::new(0, 0, size), 4096, 0.005).unwrap();
    assert!(picture.is_sampled && picture.width == 245);
    assert!((picture.population as f64 / 1e12 - 35.0 / 128.0).abs() < 0.01, "{}", picture.population);
}
