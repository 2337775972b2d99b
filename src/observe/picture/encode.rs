//! Pictures as PNG, GIF and text.

use super::Picture;
use crate::base::{Error, Result};
use std::borrow::Cow;
use std::fmt;
use std::io::{self, Write};
use std::time::Duration;

impl Picture {
    /// Returns the shades with each pixel magnified to a square of side `zoom`.
    fn magnified(&self, zoom: usize) -> Cow<'_, [u8]> {
        if zoom == 1 {
            return Cow::from(&self.shades);
        }
        let wide = |row: &[u8]| {
            row.iter().flat_map(|shade| std::iter::repeat_n(*shade, zoom)).collect::<Vec<_>>().repeat(zoom)
        };
        self.shades.chunks(self.width).flat_map(wide).collect()
    }

    fn sides(&self, zoom: usize) -> Result<[u16; 2]> {
        let side = |pixels: usize| u16::try_from(pixels.checked_mul(zoom)?).ok().filter(|side| *side > 0);
        side(self.width)
            .zip(side(self.height))
            .map(Into::into)
            .ok_or_else(|| Error::usage("an image must be from 1 to 65535 pixels on a side"))
    }

    /// Returns a PNG file, in which each pixel is a square of side `zoom`.
    pub fn to_png(&self, zoom: usize) -> Result<Vec<u8>> {
        let [width, height] = self.sides(zoom)?;
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, width.into(), height.into());
        encoder.set_color(png::ColorType::Grayscale);
        encoder.set_compression(if zoom == 1 { png::Compression::Fast } else { png::Compression::Balanced });
        let written = encoder
            .write_header()
            .and_then(|mut png| png.write_image_data(&self.magnified(zoom)).and_then(|()| png.finish()));
        written.map_err(io::Error::from)?;
        Ok(file)
    }

    /// Returns the picture as lines of block characters, each for two rows of pixels.
    pub fn to_text(&self) -> String {
        let line = |rows: &[u8]| -> String {
            let (upper, lower) = rows.split_at(self.width);
            let block = |x: usize| match (upper[x], lower.get(x).copied().unwrap_or(0)) {
                (0, 0) => ' ',
                (255, 0) => '▀',
                (0, 255) => '▄',
                (255, 255) => '█',
                (a, b) => match a.max(b) {
                    ..95 => '·',
                    95..125 => '░',
                    125..180 => '▒',
                    _ => '▓',
                },
            };
            (0..self.width).map(block).collect::<String>().trim_end().into()
        };
        self.shades.chunks(2 * self.width).map(line).collect::<Vec<_>>().join("\n")
    }
}

/// A GIF that plays for ever, written a frame at a time.
///
/// ```
/// use rowlife::{Animation, Input, Run, Scene, Size, Soup};
/// let mut scene = Scene::open(Run::new(Input::soup(Soup::new(Size::new(64, 64), 0.5, 0)?)))?;
/// let (region, delay) = (scene.bounds(0)?, std::time::Duration::from_millis(100));
/// let mut animation = Animation::start(Vec::new(), &scene.picture(0, region, 1, 9)?, 4, delay)?;
/// for generation in 1..10 {
///     animation.add(&scene.picture(generation, region, 1, 9 - generation)?)?;
/// }
/// assert!(animation.finish()?.starts_with(b"GIF89a"));
/// # Ok::<(), rowlife::Error>(())
/// ```
pub struct Animation<W: Write> {
    encoder: gif::Encoder<W>,
    sides: [u16; 2],
    zoom: usize,
    delay: Duration,
    /// The time that the frames so far should have taken, less what they do.
    owed: f64,
}

impl<W: Write> fmt::Debug for Animation<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Animation")
            .field("sides", &self.sides)
            .field("delay", &self.delay)
            .finish_non_exhaustive()
    }
}

fn failure(error: gif::EncodingError) -> Error {
    if let gif::EncodingError::Io(error) = error { error.into() } else { io::Error::other(error).into() }
}

impl<W: Write> Animation<W> {
    /// Writes the first frame, with each pixel as a square of side `zoom`. The delays average to `delay`, or to a
    /// fiftieth of a second if that is more.
    pub fn start(out: W, first: &Picture, zoom: usize, delay: Duration) -> Result<Self> {
        let sides = first.sides(zoom)?;
        let greys = (0..=255).flat_map(|grey| [grey; 3]).collect::<Vec<u8>>();
        let mut encoder = gif::Encoder::new(out, sides[0], sides[1], &greys).map_err(failure)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(failure)?;
        let mut animation = Self { encoder, sides, zoom, delay, owed: 0.0 };
        animation.add(first).map(|()| animation)
    }

    /// Adds a frame, which must have the size of the first.
    pub fn add(&mut self, picture: &Picture) -> Result<()> {
        let [width, height] = self.sides;
        if picture.sides(self.zoom)? != self.sides {
            return Err(Error::usage("every frame of an animation must have the same size"));
        }
        // A delay is in hundredths of a second, and browsers slow down any below two.
        self.owed += 100.0 * self.delay.as_secs_f64();
        let hundredths = self.owed.round().clamp(2.0, u16::MAX.into());
        self.owed -= hundredths;
        let frame = gif::Frame {
            width,
            height,
            delay: hundredths as u16,
            buffer: picture.magnified(self.zoom),
            ..Default::default()
        };
        self.encoder.write_frame(&frame).map_err(failure)
    }

    /// Ends the file, and returns the writer.
    pub fn finish(self) -> Result<W> {
        self.encoder.into_inner().map_err(failure)
    }
}
