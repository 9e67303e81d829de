//! The scores of champions against their ancestors, as a triangle of coloured squares.

use std::path::{Path, PathBuf};

use anyhow::Result;
use blondie_input::save::Output;
use blondie_matches::champions::Ancestry;
use blondie_store::Location;
use plotters::coord::Shift;
use plotters::prelude::*;

use super::picture::{self, Drawing, INK, text};

const EVEN: [f64; 3] = [240.0, 240.0, 240.0];
const WON: [f64; 3] = [0.0, 90.0, 160.0];
const LOST: [f64; 3] = [200.0, 80.0, 0.0];

/// Where the picture of a run's [`Ancestry`] is to go.
pub struct AncestryPicture {
    output: Output,
    run: String,
}

impl AncestryPicture {
    /// Checks the `path`, before any game is played. Without one, the file is named after the `run`.
    pub fn new(path: Option<&Path>, run: &str, location: &Location) -> Result<Self> {
        let output = picture::output(path, super::file_name(run, "-ciao.svg"), &super::inputs(location, []))?;
        Ok(Self { output, run: run.into() })
    }

    /// Gives the path of the file.
    pub fn save(&self, ancestry: &Ancestry) -> Result<PathBuf> {
        let title = format!("{}: each champion against its ancestors", self.run);
        picture::save(&self.output, &HeatMap { title, generations: &ancestry.generations, scores: &ancestry.scores() })
    }
}

struct HeatMap<'a> {
    title: String,
    /// At least two generations.
    generations: &'a [u32],
    /// The score of each generation's champion against each other's.
    scores: &'a [Vec<f64>],
}

fn colour(score: f64) -> RGBColor {
    let end = if score > 0.5 { WON } else { LOST };
    let share = (2.0 * score - 1.0).abs();
    let [red, green, blue] = [0, 1, 2].map(|part| (EVEN[part] + share * (end[part] - EVEN[part])) as u8);
    RGBColor(red, green, blue)
}

impl Drawing for HeatMap<'_> {
    fn size(&self) -> (u32, u32) {
        (900, 800)
    }

    fn draw<B: DrawingBackend<ErrorType: 'static>>(&self, area: &DrawingArea<B, Shift>) -> Result<()> {
        let title: String = self.title.chars().take(70).collect();
        let (map, scale) = area.margin(12, 0, 0, 0).titled(&title, text(24))?.split_horizontally(760);
        // Each square is centred on the place of its generation.
        let last = (self.generations.len() - 1) as f64;
        let mut chart = ChartBuilder::on(&map)
            .margin(16)
            .x_label_area_size(52)
            .y_label_area_size(72)
            .build_cartesian_2d(-0.5..last - 0.5, 0.5..last + 0.5)?;
        let generation = |place: &f64| match (place - place.round()).abs() < 1e-6 {
            true => self.generations[place.round() as usize].to_string(),
            false => String::new(),
        };
        chart
            .configure_mesh()
            .disable_mesh()
            .x_desc("the ancestor's generation")
            .y_desc("the champion's generation")
            .x_label_formatter(&generation)
            .y_label_formatter(&generation)
            .x_labels(13)
            .y_labels(13)
            .label_style(text(16))
            .axis_style(INK.mix(0.6))
            .draw()?;
        let square = |(champion, ancestor): (usize, usize)| {
            let corners = [-0.5, 0.5].map(|half| (ancestor as f64 + half, champion as f64 + half));
            Rectangle::new(corners, colour(self.scores[champion][ancestor]).filled())
        };
        chart
            .draw_series((0..self.scores.len()).flat_map(|own| (0..own).map(move |other| (own, other))).map(square))?;

        let mut legend = ChartBuilder::on(&scale)
            .margin(16)
            .margin_top(160)
            .margin_bottom(220)
            .right_y_label_area_size(80)
            .build_cartesian_2d(0.0..1.0, 0.0..1.0)?;
        legend
            .configure_mesh()
            .disable_mesh()
            .y_labels(5)
            .y_desc("the champion's score")
            .label_style(text(16))
            .draw()?;
        let step = |low: f64| Rectangle::new([(0.0, low), (1.0, low + 0.02)], colour(low + 0.01).filled());
        legend.draw_series((0..50).map(|number| step(f64::from(number) / 50.0)))?;
        Ok(())
    }
}
