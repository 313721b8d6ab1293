//! Pixels that have been read back from the GPU.

use anyhow::Result;

/// Opaque pixels, four bytes each, row by row from the top left.
pub struct Image {
    pub size_px: [u32; 2],
    pub rgba: Vec<u8>,
}

impl Image {
    pub fn to_png(&self) -> Result<Vec<u8>> {
        let [width, height] = self.size_px;
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, width, height);
        encoder.set_color(png::ColorType::Rgba);

        let mut writer = encoder.write_header()?;
        writer.write_image_data(&self.rgba)?;
        writer.finish()?;
        Ok(file)
    }
}
