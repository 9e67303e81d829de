//! The picture of a run's time against its workers.

use plotters::prelude::*;

/// Draws the seconds for each count of workers, beside those of workers that would never wait. The first count has to be 1.
pub fn draw(path: &str, title: &str, points: &[(f64, f64)]) {
    plotters::style::register_font("sans-serif", FontStyle::Normal, dejavu::sans::regular()).ok().unwrap();
    let area = SVGBackend::new(path, (720, 420)).into_drawing_area();
    area.fill(&WHITE).unwrap();
    let ideal: Vec<_> = points.iter().map(|&(workers, _)| (workers, points[0].1 / workers)).collect();
    let (most, least) = ideal[ideal.len() - 1];
    let mut chart = ChartBuilder::on(&area)
        .caption(title, ("sans-serif", 20))
        .margin(16)
        .x_label_area_size(44)
        .y_label_area_size(56)
        .build_cartesian_2d(
            (0.9..1.1 * most).log_scale().base(2.0),
            (0.8 * least..1.3 * points[0].1).log_scale().base(2.0),
        )
        .unwrap();
    let whole = |number: &f64| format!("{number:.0}");
    let mut mesh = chart.configure_mesh();
    mesh.x_desc("simulated workers").y_desc("seconds").label_style(("sans-serif", 15)).max_light_lines(0);
    mesh.x_label_formatter(&whole).y_label_formatter(&whole).draw().unwrap();
    for (label, line, colour) in
        [("if no worker ever waited", &ideal[..], RGBColor(150, 150, 150)), ("measured", points, BLUE)]
    {
        let series = chart.draw_series(LineSeries::new(line.iter().copied(), colour.stroke_width(2))).unwrap();
        series.label(label).legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], colour.stroke_width(2)));
    }
    let mut legend = chart.configure_series_labels();
    legend
        .position(SeriesLabelPosition::UpperRight)
        .label_font(("sans-serif", 15))
        .background_style(WHITE)
        .draw()
        .unwrap();
    area.present().unwrap();
}
