//! A position as text and as SVG, with Black at the top.

use std::fmt::Write;

use blondie_draughts::{Position, Square};

/// The side of a square, in pixels.
const SIZE: u32 = 44;

pub fn text(position: &Position) -> String {
    let board = position.board();
    let letter =
        |row, column| Square::at(board, row, column).map_or(' ', |square| position.letter(square).unwrap_or('.'));
    let row =
        |row| (0..board.side).flat_map(|column| [letter(row, column), ' ']).collect::<String>().trim_end().to_owned();
    (0..board.side).map(row).chain([format!("{} to move", position.turn())]).collect::<Vec<_>>().join("\n")
}

pub fn svg(position: &Position) -> String {
    let variant = position.variant();
    let side = SIZE * variant.board.side;
    let turn = position.turn();
    let height = side + 24;
    let baseline = side + 17;
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{side}" height="{height}" viewBox="0 0 {side} {height}" font-family="sans-serif" role="img"><title>{position}</title><rect width="{side}" height="{height}" fill="#eee4cf"/><text x="4" y="{baseline}" font-size="13">{turn} to move</text>"##
    );
    for square in Square::all(variant.board) {
        let (row, column) = square.coordinates(variant.board);
        let name = square.name(variant);
        let x = SIZE * column;
        let y = SIZE * row;
        let _ = write!(
            svg,
            r##"<g transform="translate({x} {y})"><rect width="{SIZE}" height="{SIZE}" fill="#7a5c41"/><text x="1" y="9" font-size="9" fill="#fff">{name}</text>"##
        );
        if let Some(letter) = position.letter(square) {
            let (fill, line) =
                if letter.eq_ignore_ascii_case(&'b') { ("#1f1f1f", "#ddd") } else { ("#fafafa", "#333") };
            let _ = write!(svg, r#"<circle cx="23" cy="24" r="16" fill="{fill}" stroke="{line}"/>"#);
            if letter.is_ascii_uppercase() {
                svg.push_str(r##"<path d="M14 31 13 19 19 24 23 16 27 24 33 19 32 31z" fill="#d9a520"/>"##);
            }
        }
        svg.push_str("</g>");
    }
    svg + "</svg>"
}
