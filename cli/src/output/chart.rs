//! Performance curves as SVG or PNG.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use plotters::coord::Shift;
use plotters::prelude::*;

use super::{bounds, smoothed};
use crate::exit::Usage;

const SIZE: (u32, u32) = (1000, 560);
const FONT: &str = "sans-serif";
const INK: RGBColor = RGBColor(50, 50, 50);

/// Okabe and Ito's colours, which stay apart for colour-blind readers.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
];

/// More points than this in one line would not show, and would only make the file large.
const MOST_POINTS: usize = 2000;

/// One run's mean payoff against one opponent, by generation. It has at least one point.
pub struct Series {
    pub run: String,
    pub opponent: String,
    pub points: Vec<(u32, f64)>,
}

/// Whether a path is for a PNG and not an SVG.
pub fn is_png(path: &Path) -> Result<bool> {
    match path.extension().map(|extension| extension.to_ascii_lowercase()) {
        Some(extension) if extension == "png" || extension == "svg" => Ok(extension == "png"),
        _ => Err(Usage(format!("{} must end in .svg or .png", path.display())).into()),
    }
}

pub fn save(path: &Path, series: &[Series]) -> Result<()> {
    // The font is built in, so that a plot needs nothing from the system.
    plotters::style::register_font(FONT, FontStyle::Normal, dejavu::sans::regular())
        .map_err(|_| anyhow!("the built-in font is damaged"))?;
    let saved = match is_png(path)? {
        true => draw(&BitMapBackend::new(path, SIZE).into_drawing_area(), series),
        false => {
            let mut svg = String::new();
            draw(&SVGBackend::with_string(&mut svg, SIZE).into_drawing_area(), series)?;
            std::fs::write(path, svg).map_err(Into::into)
        }
    };
    saved.with_context(|| format!("cannot write {}", path.display()))
}

fn draw<B: DrawingBackend<ErrorType: 'static>>(area: &DrawingArea<B, Shift>, series: &[Series]) -> Result<()> {
    let points = || series.iter().flat_map(|series| &series.points);
    let last = points().map(|(generation, _)| *generation).fold(2, u32::max);
    let (low, high) = bounds(points().map(|(_, payoff)| *payoff));
    let margin = (0.06 * (high - low)).max(0.05);
    let common = series
        .first()
        .map(|first| &first.opponent)
        .filter(|&first| series.iter().all(|other| other.opponent == *first));
    let title = format!("Mean payoff against {}", common.map_or("fixed opponents", String::as_str));

    area.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(area)
        .caption(title, (FONT, 24).into_font().color(&INK))
        .margin(16)
        .margin_right(32)
        .x_label_area_size(48)
        .y_label_area_size(64)
        .build_cartesian_2d(0..last, low - margin..high + margin)?;
    chart
        .configure_mesh()
        .x_desc("generation")
        .y_desc("payoff a game")
        .y_label_formatter(&|payoff| format!("{:.2}", (payoff * 100.0).round() / 100.0 + 0.0))
        .label_style((FONT, 16).into_font().color(&INK))
        .bold_line_style(INK.mix(0.12))
        .light_line_style(TRANSPARENT)
        .axis_style(INK.mix(0.6))
        .draw()?;
    let thinned =
        |points: &[(u32, f64)]| points.iter().copied().step_by(points.len().div_ceil(MOST_POINTS)).collect::<Vec<_>>();
    for (series, colour) in series.iter().zip(COLOURS.iter().cycle()) {
        chart.draw_series(LineSeries::new(thinned(&series.points), colour.mix(0.22)))?;
    }
    for (series, &colour) in series.iter().zip(COLOURS.iter().cycle()) {
        let line = LineSeries::new(thinned(&smoothed(&series.points)), colour.filled().stroke_width(2));
        let name: String = series.run.chars().take(60).collect();
        chart
            .draw_series(line.point_size(if series.points.len() < 30 { 3 } else { 0 }))?
            .label(if common.is_some() { name } else { format!("{name} against {}", series.opponent) })
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], colour.stroke_width(3)));
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::LowerRight)
        .label_font((FONT, 16).into_font().color(&INK))
        .background_style(WHITE.mix(0.9))
        .border_style(INK.mix(0.3))
        .draw()?;
    Ok(area.present()?)
}
