//! Curves, as panels of lines with bands.

use std::collections::BTreeMap;

use anyhow::Result;
use blondie_ratings::Mean;
use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;

use super::picture::{Drawing, INK, text};
use super::{bounds, decimals, smoothed};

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

/// The most numbers along the lower axis.
const MOST_LABELS: usize = 11;

/// A line, by generation, step or second. It has at least one point.
pub struct Series {
    pub label: String,
    pub points: Vec<(f64, f64)>,
    /// The lower and upper edge of the line's band. A line without a band is drawn smoothed, over its faint self.
    pub band: Vec<(f64, f64, f64)>,
}

impl Series {
    /// The mean of several smoothed lines, and their range.
    pub fn mean(label: String, lines: &[Vec<(u32, f64)>]) -> Self {
        Self::across(label, lines, |values| bounds(values.iter().copied()))
    }

    /// The mean of several smoothed lines, and its 95% interval.
    pub fn estimate(label: String, lines: &[Vec<(u32, f64)>]) -> Self {
        Self::across(label, lines, |values| {
            let Mean { value, margin, .. } = Mean::of(values.iter().copied());
            (value - margin.unwrap_or_default(), value + margin.unwrap_or_default())
        })
    }

    fn across(label: String, lines: &[Vec<(u32, f64)>], edges: impl Fn(&[f64]) -> (f64, f64)) -> Self {
        let mut values: BTreeMap<u32, Vec<f64>> = BTreeMap::new();
        for (generation, value) in lines.iter().flat_map(|line| smoothed(line)) {
            values.entry(generation).or_default().push(value);
        }
        let sum_up = |(generation, values): (u32, Vec<f64>)| {
            let (low, high) = edges(&values);
            let place = f64::from(generation);
            ((place, values.iter().sum::<f64>() / values.len() as f64), (place, low, high))
        };
        let (points, band) = values.into_iter().map(sum_up).unzip();
        Self { label, points, band }
    }
}

/// Lines that share their axes, each with the number of its colour.
pub struct Panel {
    pub title: String,
    /// What the panel counts from left to right.
    pub axis: &'static str,
    pub unit: &'static str,
    pub series: Vec<(usize, Series)>,
    /// A value to mark with a dashed line. A panel with one has an axis of generations of its own.
    pub level: Option<f64>,
}

impl Panel {
    fn places(&self) -> impl Iterator<Item = f64> {
        self.series.iter().flat_map(|(_, series)| &series.points).map(|(place, _)| *place)
    }

    /// Whether the panel's axis counts whole things, such as generations.
    fn is_counted(&self) -> bool {
        self.places().all(|place| place.fract() == 0.0)
    }

    fn last_place(&self) -> f64 {
        self.places().fold(if self.is_counted() { 2.0 } else { 0.0 }, f64::max)
    }
}

/// Rows and columns.
fn grid(panels: usize) -> (usize, usize) {
    if panels > 2 { (panels.div_ceil(2), 2) } else { (panels, 1) }
}

/// The panels are one above the other, or in two columns if they are many.
impl Drawing for [Panel] {
    fn size(&self) -> (u32, u32) {
        let (rows, columns) = grid(self.len());
        (500 + 500 * columns as u32, 160 + 400 * rows as u32)
    }

    fn draw<B: DrawingBackend<ErrorType: 'static>>(&self, area: &DrawingArea<B, Shift>) -> Result<()> {
        let common = self.iter().map(Panel::last_place).fold(0.0, f64::max);
        let last = |panel: &Panel| if panel.level.is_some() { panel.last_place() } else { common };
        let parts = area.split_evenly(grid(self.len()));
        parts.iter().zip(self).try_for_each(|(part, panel)| draw(part, panel, last(panel)))
    }
}

fn thinned<T: Copy>(points: &[T]) -> Vec<T> {
    points.iter().copied().step_by(points.len().div_ceil(MOST_POINTS).max(1)).collect()
}

fn draw<B: DrawingBackend<ErrorType: 'static>>(area: &DrawingArea<B, Shift>, panel: &Panel, last: f64) -> Result<()> {
    let all = || panel.series.iter().map(|(colour, series)| (COLOURS[colour % COLOURS.len()], series));
    let edges = all().flat_map(|(_, series)| &series.band).flat_map(|&(_, low, high)| [low, high]);
    let values = all().flat_map(|(_, series)| &series.points).map(|(_, value)| *value);
    let (low, high) = bounds(values.chain(edges).chain(panel.level));
    // A flat line gets room by its own size.
    let margin = [high - low, high.abs(), 1.0].into_iter().find(|span| *span > 1e-9).unwrap_or_default() * 0.06;
    let places = decimals(low - margin, high + margin);
    let unit = 10_f64.powi(places as i32);

    let mut chart = ChartBuilder::on(area)
        .caption(&panel.title, text(24))
        .margin(16)
        .margin_right(32)
        .x_label_area_size(48)
        .y_label_area_size(64 + 10 * places.saturating_sub(2) as u32)
        .build_cartesian_2d(0.0..last, low - margin..high + margin)?;
    chart
        .configure_mesh()
        .x_desc(panel.axis)
        .x_labels(if panel.is_counted() { MOST_LABELS.min(last as usize + 1) } else { MOST_LABELS })
        .x_label_formatter(&|place| ((place * 1e9).round() / 1e9).to_string())
        .y_desc(panel.unit)
        .y_label_formatter(&|value| format!("{:.places$}", (value * unit).round() / unit + 0.0))
        .label_style(text(16))
        .bold_line_style(INK.mix(0.12))
        .light_line_style(TRANSPARENT)
        .axis_style(INK.mix(0.6))
        .draw()?;
    if let Some(level) = panel.level {
        chart.draw_series(DashedLineSeries::new([(0.0, level), (last, level)], 6, 6, INK.mix(0.7).into()))?;
    }
    for (colour, Series { points, band, .. }) in all() {
        match &thinned(band)[..] {
            [] => chart.draw_series(LineSeries::new(thinned(points), colour.mix(0.22)))?,
            &[(place, low, high)] => chart.draw_series(LineSeries::new([(place, low), (place, high)], colour))?,
            band => {
                let lower = band.iter().map(|&(x, low, _)| (x, low));
                let upper = band.iter().map(|&(x, _, high)| (x, high));
                chart.draw_series([Polygon::new(lower.chain(upper.rev()).collect::<Vec<_>>(), colour.mix(0.16))])?
            }
        };
    }
    for ((colour, Series { label, points, band }), (place, _)) in all().zip(&panel.series) {
        let line = if band.is_empty() { thinned(&smoothed(points)) } else { thinned(points) };
        // Once the colours come round again, ever shorter dashes tell the lines apart.
        let style = colour.filled().stroke_width(2);
        let dash = 7usize.checked_div(place / COLOURS.len()).map(|dash| dash.max(2) as u32);
        match dash {
            None => {
                chart.draw_series(LineSeries::new(line, style).point_size(if points.len() < 30 { 3 } else { 0 }))?
            }
            Some(dash) => chart.draw_series(DashedLineSeries::new(line, dash, 4, style))?,
        }
        .label(label.chars().take(80).collect::<String>())
        .legend(move |(x, y)| {
            DashedPathElement::new([(x, y), (x + 20, y)], dash.unwrap_or(20), 4, colour.stroke_width(3))
        });
    }
    // The legend keeps clear of where most of the lines end.
    let end_high = all().filter(|(_, series)| series.points.last().is_some_and(|(_, value)| 2.0 * value > low + high));
    let is_room_below = 2 * end_high.count() >= panel.series.len();
    Ok(chart
        .configure_series_labels()
        .position(if is_room_below { SeriesLabelPosition::LowerRight } else { SeriesLabelPosition::UpperRight })
        .label_font(text(16))
        .background_style(WHITE.mix(0.9))
        .border_style(INK.mix(0.3))
        .draw()?)
}
