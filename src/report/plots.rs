//! Line plots and box plots.

use std::collections::BTreeSet;
use std::error::Error;

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use statrs::statistics::{Data, OrderStatistics};

use super::svg::{BASELINE, Colour, GRID, INK, PAPER};
use crate::words::shortened;

const WIDTH: u32 = 880;
const NAME_WIDTH: usize = 36;
const LINE_HEIGHT: i32 = 17;
/// Tukey's whiskers reach this many box lengths.
const WHISKER: f64 = 1.5;

/// One line, or one box.
pub struct Series<'a, T> {
    pub name: &'a str,
    pub colour: Colour,
    pub values: Vec<T>,
}

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), Box<dyn Error>>;

/// Each line has its name at its end, so that no legend has to be read by colour.
pub fn lines(series: &[Series<(f64, f64)>], across: &str, up: &str) -> String {
    let points = || series.iter().flat_map(|line| &line.values);
    let first = points().map(|point| point.0).fold(1.0, f64::min);
    let last = points().map(|point| point.0).fold(first + 1.0, f64::max);
    draw(340.max(80 + LINE_HEIGHT as u32 * series.len() as u32), |area| {
        let mut chart = ChartBuilder::on(area)
            .margin(12)
            .margin_right(room_for_names(series) + 24)
            .x_label_area_size(42)
            .y_label_area_size(62)
            .build_cartesian_2d(first..last, 0.0..ceiling(points().map(|point| point.1)))?;
        let whole =
            |value: &f64| Some(tick(value)).filter(|it| !it.contains('.')).unwrap_or_default();
        let mut mesh = chart.configure_mesh();
        mesh.disable_x_mesh().max_light_lines(0).bold_line_style(rgb(GRID)).axis_style(rgb(GRID));
        mesh.label_style(font()).y_labels(8).x_label_formatter(&whole).y_label_formatter(&tick);
        mesh.x_desc(across).y_desc(up).draw()?;

        let mut ends = Vec::new();
        for line in series {
            let (points, style) = (line.values.iter().copied(), rgb(line.colour).stroke_width(2));
            match line.colour == BASELINE {
                true => chart.draw_series(DashedLineSeries::new(points, 6, 4, style))?,
                false => chart.draw_series(LineSeries::new(points, style))?,
            };
            ends.extend(line.values.last().map(|end| (chart.backend_coord(end), line)));
        }
        let (columns, rows) = chart.plotting_area().get_pixel_range();
        name_lines(area, ends, columns.end, rows.end)
    })
}

/// Writes each name to the right of the plot, as near to its line's end as the others allow.
fn name_lines<T>(
    area: &Area,
    mut ends: Vec<((i32, i32), &Series<T>)>,
    right: i32,
    bottom: i32,
) -> Drawn {
    ends.sort_by_key(|((_, y), _)| *y);
    let mut free = 0;
    for (&(end, line), below) in ends.iter().zip((0..ends.len() as i32).rev()) {
        let y = end.1.max(free).min(bottom - below * LINE_HEIGHT);
        free = y + LINE_HEIGHT;
        let colour = rgb(line.colour);
        area.draw(&Circle::new(end, 3, colour.filled()))?;
        area.draw(&PathElement::new([(right + 4, end.1), (right + 18, y)], colour))?;
        area.draw_text(&shortened(line.name, NAME_WIDTH), &anchored(HPos::Left), (right + 22, y))?;
    }
    Ok(())
}

/// Quartiles, whiskers and outliers, with a dot for the mean.
pub fn boxes(series: &[Series<f64>], across: &str) -> String {
    let highest = ceiling(series.iter().flat_map(|one| one.values.iter().copied()));
    draw(70 + 44 * series.len() as u32, |area| {
        let mut chart = ChartBuilder::on(area)
            .margin(12)
            .margin_left(room_for_names(series) + 16)
            .x_label_area_size(42)
            .build_cartesian_2d(0.0..highest, 0.0..series.len() as f64)?;
        let mut mesh = chart.configure_mesh();
        mesh.disable_y_mesh().max_light_lines(0).bold_line_style(rgb(GRID)).axis_style(rgb(GRID));
        mesh.label_style(font()).x_label_formatter(&tick).x_desc(across).draw()?;

        for (one, row) in series.iter().rev().zip(0..) {
            let at = |value: f64, down: i32| {
                let (x, y) = chart.backend_coord(&(value, f64::from(row) + 0.5));
                (x, y + down)
            };
            let (left, y) = at(0.0, 0);
            area.draw_text(
                &shortened(one.name, NAME_WIDTH),
                &anchored(HPos::Right),
                (left - 10, y),
            )?;
            if !one.values.is_empty() {
                draw_box(area, &one.values, rgb(one.colour), at)?;
            }
        }
        Ok(())
    })
}

fn draw_box(
    area: &Area,
    values: &[f64],
    colour: RGBColor,
    at: impl Fn(f64, i32) -> (i32, i32),
) -> Drawn {
    let mut data = Data::new(values.to_vec());
    let (low, median, high) = (data.lower_quartile(), data.median(), data.upper_quartile());
    let fences = low - WHISKER * (high - low)..=high + WHISKER * (high - low);
    let (inside, outside): (Vec<f64>, Vec<f64>) =
        values.iter().partition(|it| fences.contains(*it));
    let least = inside.iter().copied().fold(low, f64::min);
    let most = inside.iter().copied().fold(high, f64::max);

    let corners = [at(low, -12), at(high, 12)];
    area.draw(&Rectangle::new(corners, colour.mix(0.25).filled()))?;
    area.draw(&Rectangle::new(corners, colour))?;
    for (end, edge) in [(least, low), (most, high)] {
        area.draw(&PathElement::new([at(end, -6), at(end, 6), at(end, 0), at(edge, 0)], colour))?;
    }
    area.draw(&PathElement::new([at(median, -12), at(median, 12)], colour.stroke_width(3)))?;
    for outlier in outside.iter().map(|&value| at(value, 0)).collect::<BTreeSet<_>>() {
        area.draw(&Circle::new(outlier, 3, colour))?;
    }
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    Ok(area.draw(&Circle::new(at(mean, 0), 3, rgb(INK).filled()))?)
}

fn draw(height: u32, contents: impl FnOnce(&Area) -> Drawn) -> String {
    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area();
    area.fill(&rgb(PAPER)).expect("memory takes it");
    contents(&area).and_then(|()| Ok(area.present()?)).expect("memory takes it");
    drop(area);
    svg
}

/// Where an axis from zero ends.
fn ceiling(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(1.0, f64::max).min(1e300) * 1.05
}

fn tick(value: &f64) -> String {
    ((value * 1000.0).round() / 1000.0).to_string()
}

fn room_for_names<T>(series: &[Series<T>]) -> u32 {
    let longest = series.iter().map(|one| one.name.chars().count()).max().unwrap_or(0);
    12 + 7 * longest.min(NAME_WIDTH) as u32
}

fn rgb(Colour(red, green, blue): Colour) -> RGBColor {
    RGBColor(red, green, blue)
}

fn font() -> TextStyle<'static> {
    ("sans-serif", 16).into_font().color(&rgb(INK))
}

fn anchored(side: HPos) -> TextStyle<'static> {
    font().pos(Pos::new(side, VPos::Center))
}
