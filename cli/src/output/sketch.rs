//! A curve drawn with block characters, for the terminal.

use super::{bounds, decimals, smoothed};

const WIDTH: usize = 60;
const HEIGHT: usize = 8;
const BLOCKS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

/// The lines of the drawing, or none for a curve of fewer than two points.
pub fn sketch(points: &[(u32, f64)]) -> Vec<String> {
    let [(first, _), .., (last, _)] = points else { return Vec::new() };
    let smooth = smoothed(points);
    let columns: Vec<f64> =
        (0..WIDTH).map(|column| smooth[(column * (smooth.len() - 1) + (WIDTH - 1) / 2) / (WIDTH - 1)].1).collect();
    let (low, high) = bounds(columns.iter().copied());
    let places = decimals(low, high);
    let eighths = |value: f64| 1 + ((value - low) / (high - low).max(1e-9) * (8 * HEIGHT - 1) as f64).round() as usize;
    let row = |row: usize| {
        let label = match row {
            0 => format!("{low:+.places$}"),
            _ if row == HEIGHT - 1 => format!("{high:+.places$}"),
            _ => String::new(),
        };
        let blocks: String =
            columns.iter().map(|&value| BLOCKS[eighths(value).saturating_sub(8 * row).min(8)]).collect();
        format!("{label:>7} │{}", blocks.trim_end())
    };
    let axis = format!("{:9}{first:<8}{:^middle$}{last:>8}", "", "generation", middle = WIDTH - 16);
    (0..HEIGHT).rev().map(row).chain([axis]).collect()
}
