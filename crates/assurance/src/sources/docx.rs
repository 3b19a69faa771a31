//! DOCX to Markdown. Only two parts of the archive are unpacked, in memory and up to a limit.

use std::collections::HashMap;
use std::io::{Cursor, Read};

use elenchos_base::Code;
use quick_xml::Reader;
use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesStart, Event};
use zip::ZipArchive;
use zip::result::ZipError;

use super::layout::Layout;
use super::{ReadError, decoded};

const PART_LIMIT: usize = 64 << 20;
/// The first bytes of the container format of both a `.doc` and a `.docx` with a password.
const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0";
/// Text that was deleted or moved, former formatting, and the second copy of a text box.
const UNREAD: [&[u8]; 5] = [b"del", b"moveFrom", b"pPrChange", b"rPrChange", b"Fallback"];

fn unreadable(cause: impl std::fmt::Display) -> ReadError {
    ReadError::new(
        Code::DocxUnreadable,
        format!("is no sound DOCX file: {cause}"),
        "open it and save it again as .docx",
    )
}

fn encrypted_or_legacy() -> ReadError {
    let hint = "save it as .docx with no password";
    ReadError::new(Code::DocxEncryptedOrLegacy, "has a password, or is in the old .doc format", hint)
}

pub fn convert(bytes: &[u8]) -> Result<String, ReadError> {
    if bytes.starts_with(COMPOUND_FILE) {
        return Err(encrypted_or_legacy());
    }
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
    let styles = part(&mut archive, "word/styles.xml")?.unwrap_or_default();
    let body = part(&mut archive, "word/document.xml")?.ok_or_else(|| unreadable("it has no word/document.xml"))?;
    let mut document = Body { styles: style_names(&styles), ..Body::default() };
    document.read(&body).map_err(unreadable)?;
    let text = document.layout.finish();
    if text.is_empty() {
        Err(ReadError::new(Code::DocxNoText, "holds no text", "write what it shows as text"))
    } else {
        Ok(text)
    }
}

fn part(archive: &mut ZipArchive<Cursor<&[u8]>>, name: &str) -> Result<Option<String>, ReadError> {
    let file = match archive.by_name(name) {
        Err(ZipError::FileNotFound) => return Ok(None),
        Err(ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED)) => return Err(encrypted_or_legacy()),
        other => other.map_err(unreadable)?,
    };
    // The size that an archive declares may be a lie.
    let mut bytes = Vec::new();
    file.take(PART_LIMIT as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() > PART_LIMIT {
        let cause = format!("unpacks to more than {} MB", PART_LIMIT >> 20);
        return Err(ReadError::new(Code::FileTooLarge, cause, "split it into several sources"));
    }
    decoded(&bytes).map(Some)
}

fn attribute(tag: &BytesStart, name: &[u8]) -> String {
    let found = tag.attributes().flatten().find(|it| it.key.local_name().as_ref() == name);
    found.map(|it| String::from_utf8_lossy(&it.value).to_lowercase()).unwrap_or_default()
}

/// Maps each style's id to its name. Word translates the id, and keeps the name in English.
fn style_names(xml: &str) -> HashMap<String, String> {
    let (mut reader, mut names, mut id) = (Reader::from_str(xml), HashMap::new(), String::new());
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag) | Event::Empty(tag)) => match tag.local_name().as_ref() {
                b"style" => id = attribute(&tag, b"styleId"),
                b"name" => _ = names.insert(id.clone(), attribute(&tag, b"val")),
                _ => {}
            },
            Ok(Event::Eof) | Err(_) => return names,
            Ok(_) => {}
        }
    }
}

#[derive(Default)]
struct Paragraph {
    text: String,
    style: String,
    outline: Option<usize>,
    list_depth: Option<usize>,
}

#[derive(Default)]
struct Body {
    styles: HashMap<String, String>,
    layout: Layout,
    paragraph: Paragraph,
    is_text: bool,
    is_struck: bool,
    tables: usize,
    cells: Vec<String>,
}

impl Body {
    fn read(&mut self, xml: &str) -> Result<(), quick_xml::Error> {
        let mut reader = Reader::from_str(xml);
        loop {
            let is_read = self.is_text && !self.is_struck;
            match reader.read_event()? {
                Event::Start(tag) if UNREAD.contains(&tag.local_name().as_ref()) => {
                    _ = reader.read_to_end(tag.name())?
                }
                Event::Start(tag) => self.open(&tag),
                Event::Empty(tag) => {
                    self.open(&tag);
                    self.close(tag.local_name().as_ref());
                }
                Event::End(tag) => self.close(tag.local_name().as_ref()),
                Event::Text(text) if is_read => self.paragraph.text.push_str(&text.decode()?),
                Event::GeneralRef(name) if is_read => match name.resolve_char_ref()? {
                    Some(character) => self.paragraph.text.push(character),
                    None => self.paragraph.text.extend(resolve_predefined_entity(&name.decode()?)),
                },
                Event::Eof => return Ok(()),
                _ => {}
            }
        }
    }

    fn open(&mut self, tag: &BytesStart) {
        let (paragraph, value) = (&mut self.paragraph, || attribute(tag, b"val"));
        match tag.local_name().as_ref() {
            b"t" => self.is_text = true,
            b"r" => self.is_struck = false,
            b"strike" | b"dstrike" => self.is_struck |= !matches!(value().as_str(), "0" | "false" | "off"),
            b"tab" => paragraph.text.push(' '),
            b"br" | b"cr" => paragraph.text.push('\n'),
            b"noBreakHyphen" => paragraph.text.push('-'),
            b"pStyle" => paragraph.style = self.styles.get(&value()).cloned().unwrap_or_else(value).replace(' ', ""),
            b"outlineLvl" => paragraph.outline = value().parse().ok().filter(|level| *level < 9),
            b"ilvl" => paragraph.list_depth = value().parse().ok(),
            b"numId" => paragraph.list_depth = paragraph.list_depth.or(Some(0)).filter(|_| value() != "0"),
            b"tbl" => self.tables += 1,
            b"tc" if self.tables == 1 => self.cells.push(String::new()),
            _ => {}
        }
    }

    fn close(&mut self, name: &[u8]) {
        match name {
            b"t" => self.is_text = false,
            b"p" => self.end_paragraph(),
            b"tr" if self.tables == 1 => self.layout.row(&std::mem::take(&mut self.cells)),
            b"tbl" => {
                self.tables = self.tables.saturating_sub(1);
                if self.tables == 0 {
                    self.layout.end_table();
                }
            }
            _ => {}
        }
    }

    fn end_paragraph(&mut self) {
        let Paragraph { text, style, outline, list_depth } = std::mem::take(&mut self.paragraph);
        let level = style.strip_prefix("heading").and_then(|it| it.parse().ok()).or(outline.map(|level| level + 1));
        let is_list_style = style.starts_with("listbullet") || style.starts_with("listnumber");
        match (self.cells.last_mut(), level, list_depth.or(is_list_style.then_some(0))) {
            (Some(cell), ..) => cell.extend([&text, " "]),
            _ if style.starts_with("toc") => {}
            _ if style == "title" => self.layout.heading(1, &text),
            (_, Some(level), _) => self.layout.heading(level, &text),
            (_, _, Some(depth)) => self.layout.item(depth, &text),
            _ => text.lines().for_each(|line| self.layout.paragraph(line)),
        }
    }
}
