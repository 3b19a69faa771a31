//! Follows a page's drawing operators, to learn what text stands where and how large.

use std::collections::HashMap;

use lopdf::content::Content;
use lopdf::{Dictionary, Document, Encoding, Object, Result};

use super::STREAM_LIMIT;

const DEEPEST_FORM: usize = 8;
/// In thousandths of the font's size, for the standard fonts, which list no widths.
const USUAL_WIDTH: f32 = 500.0;

/// In points, with `y` growing up the page.
pub struct Run {
    pub text: String,
    pub left: f32,
    pub right: f32,
    pub y: f32,
    pub size: f32,
}

type Matrix = [f32; 6];
const IDENTITY: Matrix = [1.0, 0.0, 0.0, 1.0, 0.0, 0.0];

fn product([a, b, c, d, e, f]: Matrix, [g, h, i, j, k, l]: Matrix) -> Matrix {
    [a * g + b * i, a * h + b * j, c * g + d * i, c * h + d * j, e * g + f * i + k, e * h + f * j + l]
}

fn moved(matrix: Matrix, x: f32, y: f32) -> Matrix {
    product([1.0, 0.0, 0.0, 1.0, x, y], matrix)
}

fn numbers(objects: &[Object]) -> Vec<f32> {
    objects.iter().filter_map(|it| it.as_float().ok()).collect()
}

struct Font<'a> {
    encoding: Encoding<'a>,
    code_length: usize,
    widths: HashMap<u32, f32>,
    default_width: f32,
}

impl<'a> Font<'a> {
    fn new(document: &'a Document, font: &'a Dictionary) -> Result<Self> {
        let deref = |object: &'a Object| document.dereference(object).map_or(object, |(_, it)| it);
        let array = |of: &'a Dictionary, key: &[u8]| -> &'a [Object] {
            of.get_deref(key, document).and_then(Object::as_array).map_or(&[], Vec::as_slice)
        };
        let number = |of: &Dictionary, key: &[u8]| of.get_deref(key, document).and_then(Object::as_float).ok();
        let encoding = font.get_font_encoding_with_limit(document, STREAM_LIMIT)?;
        let Some(inner) = array(font, b"DescendantFonts").first().and_then(|it| deref(it).as_dict().ok()) else {
            let scale = numbers(array(font, b"FontMatrix")).first().map_or(1.0, |it| it * 1000.0);
            let codes = number(font, b"FirstChar").unwrap_or(0.0) as u32..256;
            let widths = codes.zip(numbers(array(font, b"Widths")).into_iter().map(|it| it * scale)).collect();
            return Ok(Self { encoding, code_length: 1, widths, default_width: USUAL_WIDTH });
        };
        let (mut widths, mut entries) = (HashMap::new(), array(inner, b"W").iter().map(deref));
        let code = |object: &Object| u32::from(object.as_float().unwrap_or(0.0) as u16);
        while let (Some(first), Some(second)) = (entries.next(), entries.next()) {
            match second.as_array() {
                Ok(listed) => widths.extend((code(first)..).zip(numbers(listed))),
                Err(_) => {
                    let width = entries.next().and_then(|it| it.as_float().ok()).unwrap_or(USUAL_WIDTH);
                    widths.extend((code(first)..=code(second)).map(|code| (code, width)));
                }
            }
        }
        Ok(Self { encoding, code_length: 2, widths, default_width: number(inner, b"DW").unwrap_or(1000.0) })
    }
}

#[derive(Clone)]
struct State {
    page: Matrix,
    font: Vec<u8>,
    size: f32,
    leading: f32,
    letter_gap: f32,
    word_gap: f32,
}

/// Lists each page's runs of text, in the order in which they are drawn.
pub fn of(document: &Document) -> Result<Vec<Vec<Run>>> {
    let page = |id| {
        let (own, inherited) = document.get_page_resources(id)?;
        let resources = own.or_else(|| inherited.iter().find_map(|id| document.get_dictionary(*id).ok()));
        let state = State { page: IDENTITY, font: Vec::new(), size: 1.0, leading: 0.0, letter_gap: 0.0, word_gap: 0.0 };
        draw(document, &document.get_page_content_with_limit(id, STREAM_LIMIT)?, resources, state, 0)
    };
    document.get_pages().into_values().map(page).collect()
}

fn draw<'a>(
    document: &'a Document,
    content: &[u8],
    resources: Option<&'a Dictionary>,
    mut state: State,
    depth: usize,
) -> Result<Vec<Run>> {
    let resource = |kind: &[u8], name: &[u8]| {
        resources?.get_deref(kind, document).and_then(Object::as_dict).ok()?.get_deref(name, document).ok()
    };
    let mut fonts: HashMap<Vec<u8>, Option<Font>> = HashMap::new();
    let (mut runs, mut saved, mut line, mut cursor) = (Vec::new(), Vec::new(), IDENTITY, IDENTITY);
    for operation in Content::decode(content)?.operations {
        let (operator, operands) = (operation.operator.as_str(), &operation.operands);
        let name = operands.first().and_then(|it| it.as_name().ok()).unwrap_or_default();
        match (operator, &numbers(operands)[..]) {
            ("q", _) => saved.push(state.clone()),
            ("Q", _) => state = saved.pop().unwrap_or(state),
            ("cm", &[a, b, c, d, e, f]) => state.page = product([a, b, c, d, e, f], state.page),
            ("BT", _) => line = IDENTITY,
            ("Tm", &[a, b, c, d, e, f]) => line = [a, b, c, d, e, f],
            ("Td", &[x, y]) => line = moved(line, x, y),
            ("TD", &[x, y]) => (line, state.leading) = (moved(line, x, y), -y),
            ("T*" | "'" | "\"", _) => line = moved(line, 0.0, -state.leading),
            ("TL", &[leading]) => state.leading = leading,
            ("Tc", &[gap]) => state.letter_gap = gap,
            ("Tw", &[gap]) => state.word_gap = gap,
            ("Tf", &[size]) => (state.font, state.size) = (name.to_vec(), size),
            ("Do", _) if depth < DEEPEST_FORM => {
                let form = resource(b"XObject", name).and_then(|it| it.as_stream().ok());
                let is_form =
                    |it: &Dictionary| it.get(b"Subtype").and_then(Object::as_name).is_ok_and(|it| it == b"Form");
                if let Some(form) = form.filter(|it| is_form(&it.dict)) {
                    let own = form.dict.get_deref(b"Resources", document).and_then(Object::as_dict).ok();
                    let matrix = form.dict.get(b"Matrix").and_then(Object::as_array).ok();
                    let matrix = matrix.and_then(|it| numbers(it).try_into().ok()).unwrap_or(IDENTITY);
                    let inner = State { page: product(matrix, state.page), ..state.clone() };
                    let content = form.get_plain_content_with_limit(STREAM_LIMIT)?;
                    runs.extend(draw(document, &content, own.or(resources), inner, depth + 1)?);
                }
            }
            _ => {}
        }
        if matches!(operator, "BT" | "Tm" | "Td" | "TD" | "T*" | "'" | "\"") {
            cursor = line;
        }
        if matches!(operator, "Tj" | "TJ" | "'" | "\"")
            && let Some(shown) = operands.last()
        {
            let load = || Font::new(document, resource(b"Font", &state.font)?.as_dict().ok()?).ok();
            let Some(font) = fonts.entry(state.font.clone()).or_insert_with(load) else { continue };
            for part in shown.as_array().map_or(std::slice::from_ref(shown), Vec::as_slice) {
                match part.as_str() {
                    Ok(bytes) => runs.push(show(font, &state, &mut cursor, bytes)?),
                    Err(_) => cursor = moved(cursor, -part.as_float().unwrap_or(0.0) / 1000.0 * state.size, 0.0),
                }
            }
        }
    }
    Ok(runs)
}

fn show(font: &Font, state: &State, cursor: &mut Matrix, bytes: &[u8]) -> Result<Run> {
    let advance = |code: &[u8]| {
        let number = code.iter().fold(0, |number, byte| number << 8 | u32::from(*byte));
        let width = font.widths.get(&number).unwrap_or(&font.default_width) / 1000.0 * state.size;
        width + state.letter_gap + if code == b" " { state.word_gap } else { 0.0 }
    };
    let [_, _, c, d, left, y] = product(*cursor, state.page);
    *cursor = moved(*cursor, bytes.chunks(font.code_length).map(advance).sum(), 0.0);
    let right = product(*cursor, state.page)[4];
    Ok(Run { text: font.encoding.bytes_to_string(bytes)?, left, right, y, size: state.size.abs() * c.hypot(d) })
}
