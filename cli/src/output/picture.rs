//! Writes a drawing as SVG or PNG.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use blondie_input::save::Output;
use blondie_input::text::printable;
use plotters::coord::Shift;
use plotters::prelude::*;

use crate::error::Usage;

const FONT: &str = "sans-serif";
pub(super) const INK: RGBColor = RGBColor(50, 50, 50);

pub trait Drawing {
    /// The drawing's width and height, in pixels.
    fn size(&self) -> (u32, u32);

    /// Draws on a white area of [`Self::size`].
    fn draw<B: DrawingBackend<ErrorType: 'static>>(&self, area: &DrawingArea<B, Shift>) -> Result<()>;
}

pub(super) fn text(size: u32) -> TextStyle<'static> {
    (FONT, size).into_font().color(&INK)
}

/// Where a picture is to go, as [`Output::named_or`] says.
pub fn output(path: Option<&Path>, default: impl Into<PathBuf>, inputs: &[PathBuf]) -> Result<Output> {
    path.map(is_png).transpose()?;
    Ok(Output::named_or(path, default, inputs)?)
}

/// Whether a path is for a PNG and not an SVG.
fn is_png(path: &Path) -> Result<bool> {
    match path.extension().map(|extension| extension.to_ascii_lowercase()) {
        Some(extension) if extension == "png" || extension == "svg" => Ok(extension == "png"),
        _ => Err(Usage(format!("{} must end in .svg or .png", path.display())).into()),
    }
}

fn render(drawing: &(impl Drawing + ?Sized), backend: impl DrawingBackend<ErrorType: 'static>) -> Result<()> {
    let area = backend.into_drawing_area();
    area.fill(&WHITE)?;
    drawing.draw(&area)?;
    Ok(area.present()?)
}

/// Gives the path of the file.
pub fn save(output: &Output, drawing: &(impl Drawing + ?Sized)) -> Result<PathBuf> {
    // The font is built in, so that a plot needs nothing from the system.
    plotters::style::register_font(FONT, FontStyle::Normal, dejavu::sans::regular())
        .map_err(|_| anyhow!("the built-in font is damaged"))?;
    let picture = match is_png(output.path())? {
        true => {
            let (width, height) = drawing.size();
            let mut pixels = vec![0; 3 * width as usize * height as usize];
            render(drawing, BitMapBackend::with_buffer(&mut pixels, (width, height)))?;
            let mut picture = Vec::new();
            let mut encoder = png::Encoder::new(&mut picture, width, height);
            encoder.set_color(png::ColorType::Rgb);
            encoder.write_header()?.write_image_data(&pixels)?;
            picture
        }
        false => {
            let mut svg = String::new();
            render(drawing, SVGBackend::with_string(&mut svg, drawing.size()))?;
            printable(&svg).as_bytes().into()
        }
    };
    Ok(output.write(|file| file.write_all(&picture))?)
}
