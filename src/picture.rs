//! Screenshots made small: to show many in a report, and to tell how much two differ.

use std::io::Cursor;

/// The most pixels across or down.
const LONGEST_SIDE: usize = 320;
/// A colour channel that moves by no more than this has not changed.
const NOISE: u8 = 8;

/// A screenshot, scaled down.
#[derive(Clone, Debug, PartialEq)]
pub struct Thumbnail {
    width: usize,
    pixels: Vec<[u8; 3]>,
}

impl Thumbnail {
    /// Of a PNG picture. None if it cannot be read.
    pub fn of(png: &[u8]) -> Option<Self> {
        let mut decoder = png::Decoder::new(Cursor::new(png));
        decoder.set_transformations(png::Transformations::normalize_to_color8());
        let mut reader = decoder.read_info().ok()?;
        let (across, down) = (reader.info().width as usize, reader.info().height as usize);
        let samples = reader.output_color_type().0.samples();
        let channels = if samples < 3 { [0, 0, 0] } else { [0, 1, 2] };
        let scale = across.max(down).div_ceil(LONGEST_SIDE);
        let width = across.div_ceil(scale);

        // Each holds the sums of red, green and blue, and the number of pixels summed.
        let mut sums = vec![[0_usize; 4]; width * down.div_ceil(scale)];
        for y in 0..down {
            let row = reader.next_row().ok()??;
            let blocks = row.data().chunks(samples * scale);
            for (sum, block) in sums[y / scale * width..].iter_mut().zip(blocks) {
                for pixel in block.chunks_exact(samples) {
                    (0..3).for_each(|at| sum[at] += usize::from(pixel[channels[at]]));
                    sum[3] += 1;
                }
            }
        }
        let mean = |sum: [usize; 4]| [0, 1, 2].map(|at| (sum[at] / sum[3].max(1)) as u8);
        Some(Self { width, pixels: sums.into_iter().map(mean).collect() })
    }

    /// The share of pixels that differ: 0 for equal pictures, and 1 for those of different sizes.
    pub fn difference(&self, other: &Self) -> f64 {
        if (self.width, self.pixels.len()) != (other.width, other.pixels.len()) {
            return 1.0;
        }
        let pairs = self.pixels.iter().zip(&other.pixels);
        let changed = pairs.filter(|(a, b)| (0..3).any(|at| a[at].abs_diff(b[at]) > NOISE));
        changed.count() as f64 / self.pixels.len() as f64
    }

    /// As a PNG picture.
    pub fn to_png(&self) -> Vec<u8> {
        let mut png = Vec::new();
        let height = self.pixels.len() / self.width;
        let mut encoder = png::Encoder::new(&mut png, self.width as u32, height as u32);
        encoder.set_color(png::ColorType::Rgb);
        encoder
            .write_header()
            .and_then(|mut writer| writer.write_image_data(self.pixels.as_flattened()))
            .expect("the pixels fill the picture, and memory takes it");
        png
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 1280 by 800, white but for its first `dark` rows.
    fn screenshot(dark: usize) -> Vec<u8> {
        let pixels = (0..1280 * 800).map(|at| if at / 1280 < dark { [0; 3] } else { [255; 3] });
        Thumbnail { width: 1280, pixels: pixels.collect() }.to_png()
    }

    #[test]
    fn the_difference_is_the_share_that_changed() {
        let [white, quarter] = [0, 200].map(|dark| Thumbnail::of(&screenshot(dark)).unwrap());
        assert_eq!((white.width, white.pixels.len()), (320, 320 * 200));
        assert_eq!((white.difference(&white), white.difference(&quarter)), (0.0, 0.25));
        assert_eq!(Thumbnail::of(&quarter.to_png()), Some(quarter));
        assert_eq!(Thumbnail::of(b"no picture"), None);
    }
}
