//! The part of the infinite plane that a GIF shows.

use crate::{Picture, Region, Result, Scene, Size};

/// The number of frames, and of pixels along each, from which the bulk of a pattern is judged.
const JUDGED_FRAMES: usize = 16;
const JUDGED_PIXELS: u64 = 1024;

/// The share of the cells that is passed over on each side, to find the core.
const OUTLYING: f64 = 0.1;

/// Returns the bounding box of every frame.
pub fn everything(scene: &mut Scene, generations: &[u64]) -> Result<Region> {
    generations
        .iter()
        .try_fold(Region::default(), |all, generation| Ok(all.union(scene.bounds(*generation)?)))
}

/// Returns the bounding box of every frame, less the few cells that fly far away if they would make it much
/// larger.
pub fn bulk(scene: &mut Scene, generations: &[u64]) -> Result<Region> {
    let all = everything(scene, generations)?;
    let first = scene.bounds(generations[0])?;
    let mut bulk = all;
    // Each look is closer than the last.
    while longer_side(bulk) > 64
        && (bulk != all || generations[0] > 0 || longer_side(all) > 2 * longer_side(first))
    {
        let core = core(scene, generations, bulk)?;
        let closer = core.padded(longer_side(core) / 2 + 8).intersection(all);
        if 3 * longer_side(closer) > 2 * longer_side(bulk) {
            break;
        }
        bulk = closer;
    }
    Ok(bulk)
}

pub fn with_margin(region: Region) -> Region {
    region.padded((longer_side(region) / 20).max(2))
}

/// Returns the part of a region that has most of its live cells, over all the frames.
fn core(scene: &mut Scene, generations: &[u64], region: Region) -> Result<Region> {
    let scale = Picture::scale_to_fit(longer_side(region), JUDGED_PIXELS);
    let mut columns = vec![0.0; JUDGED_PIXELS as usize];
    let mut rows = columns.clone();
    for generation in generations.iter().step_by(generations.len().div_ceil(JUDGED_FRAMES)) {
        let picture = scene.picture(*generation, region, scale, 0)?;
        for (pixel, shade) in picture.shades.iter().enumerate() {
            let weight = Picture::density_of(if picture.background { !shade } else { *shade });
            columns[pixel % picture.width] += weight;
            rows[pixel / picture.width] += weight;
        }
    }
    let [(left, width), (top, height)] = [columns, rows].map(|weights| middle(&weights));
    let size = Size::new(width * scale, height * scale);
    Ok(Region::new(region.x + (left * scale) as i64, region.y + (top * scale) as i64, size))
}

/// Returns the start and the length of the range of `weights` that is left when the share `OUTLYING` of their
/// sum is cut from each end.
fn middle(weights: &[f64]) -> (u64, u64) {
    let outlying = OUTLYING * weights.iter().sum::<f64>();
    let passed = |weights: &mut dyn Iterator<Item = &f64>| {
        let sums = weights.scan(0.0, |sum, weight| {
            *sum += weight;
            Some(*sum)
        });
        sums.take_while(|sum| *sum < outlying).count() as u64
    };
    let start = passed(&mut weights.iter());
    (start, weights.len() as u64 - start - passed(&mut weights.iter().rev()))
}

fn longer_side(region: Region) -> u64 {
    region.size.width.max(region.size.height)
}
