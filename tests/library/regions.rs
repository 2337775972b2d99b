use crate::engine::any_way;
use crate::support::reference::Grid;
use crate::support::{EDGES, for_seeds, pick, random_grid, random_table};
use rowlife::{Input, Region, Run, Scene, Size, Soup};
use std::sync::{Arc, Mutex};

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

#[test]
fn a_sample_is_refined_by_asking_again_until_more_would_show_nothing() {
    let size = Size::new(1_000_000, 1_000_000);
    let mut scene = Scene::open(Run::new(Input::soup(Soup::new(size, 0.5, 1).unwrap()))).unwrap();
    // With no time to spare, each call takes one sample.
    let mut sample =
        |generation, scale| scene.sample(generation, Region::new(0, 0, size), scale, 0.0).unwrap();
    let first = sample(0, 1 << 17);
    assert!(first.can_be_refined && first.shades.iter().all(|shade| (200..204).contains(shade)));
    assert_eq!((0..20).position(|_| !sample(0, 1 << 17).can_be_refined), Some(6));

    let last = (0..300).map(|_| sample(500, 1 << 14)).find(|picture| !picture.can_be_refined).unwrap();
    assert!((last.population as f64 / 1e12 - 0.0542).abs() < 0.002, "{}", last.population);
}

#[test]
fn a_pattern_on_a_huge_board_is_pictured_exactly_at_the_cost_of_its_cells() {
    let whole = Region::new(0, 0, Size::new(1_000_000, 1_000_000));
    let glider = Input::apgcode("xq4_153").size(whole.size);
    let mut scene = Scene::open(Run::new(glider.clone())).unwrap();
    assert!(
        scene.follow_pattern(1_000_000).unwrap().unwrap().size == Size::new(3, 3)
            && scene.cost(1_000_000, whole) < 1.0
    );
    let far = scene.picture(1_000_000, whole, 1024, 0).unwrap();
    assert_eq!((far.population, far.shades.iter().filter(|shade| **shade > 0).count()), (5, 1));

    // Near the edges it is no longer as on the plane.
    for (edges, corner) in [("dead", 0), ("dead", 999_997), ("dead", 70), ("wrap", 999_900)] {
        let input = glider.clone().at(corner, corner).edges(edges.parse().unwrap());
        let near = Region::new(
            corner.clamp(200, 999_800) - 200,
            corner.clamp(200, 999_800) - 200,
            Size::new(400, 400),
        );
        let expected = Run::new(input.clone()).generations(400).region(near).execute().unwrap().population;
        let mut scene = Scene::open(Run::new(input)).unwrap();
        let region = if edges == "dead" { whole } else { near };
        assert_eq!(scene.picture(400, region, 1024, 0).unwrap().population, expected, "{edges} at {corner}");
    }
}

#[test]
fn playing_part_of_a_remembered_view_costs_only_its_own_light_cone() {
    let soup = Input::soup(Soup::new(Size::new(1_000_000, 1_000_000), 0.5, 1).unwrap());
    let updates = Arc::new(Mutex::new(0.0f64));
    let heard = updates.clone();
    let original = Scene::open(Run::new(soup)).unwrap();
    let mut scene =
        original.fork(Arc::default(), move |progress| *heard.lock().unwrap() = progress.cell_updates);
    scene.picture(10, Region::new(0, 0, Size::new(4096, 4096)), 16, 16).unwrap();
    for (generation, left) in [(11, 100), (12, 100), (13, 3000)] {
        let close = Region::new(left, 100, Size::new(64, 64));
        let played = scene.picture(generation, close, 1, 16).unwrap();
        assert!(*updates.lock().unwrap() < 1e5);
        assert_eq!(played, original.fork(Arc::default(), |_| {}).picture(generation, close, 1, 0).unwrap());
    }
}
