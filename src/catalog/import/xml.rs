//! Google Merchant feeds in RSS and Atom, as a table with a row for each product.

use std::path::Path;

use quick_xml::Reader;
use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesRef, Event};

use super::flatten::Flattener;
use crate::catalog::table::Table;
use crate::error::{Error, Result};

pub fn is_xml(text: &str) -> bool {
    let start = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    let openings = ["<?xml", "<rss", "<feed", "<rdf", "<!"];
    openings.iter().any(|opening| start.starts_with(opening))
}

/// One child of an item, such as `<g:color>`.
#[derive(Default)]
struct Element {
    name: String,
    /// Whether its name has a prefix, as Google's own have.
    has_prefix: bool,
    text: String,
}

/// Says which line a position in a text is on. Positions must not go backwards.
struct Lines<'a> {
    text: &'a [u8],
    counted: usize,
    line: usize,
}

impl Lines<'_> {
    fn at(&mut self, position: u64) -> usize {
        let position = (position as usize).clamp(self.counted, self.text.len());
        let passed = &self.text[self.counted..position];
        self.line += passed.iter().filter(|&&byte| byte == b'\n').count();
        self.counted = position;
        self.line
    }
}

pub fn read(path: &Path, text: &str) -> Result<Table> {
    let mut reader = Reader::from_str(text);
    // Feeds that were put together by hand have `Coats & Jackets` as it is.
    reader.config_mut().allow_dangling_amp = true;
    let mut lines = Lines {
        text: text.as_bytes(),
        counted: 0,
        line: 1,
    };
    let mut table = Flattener::new(path);
    let mut depth = 0;
    loop {
        let event = next_event(path, &mut reader, &mut lines)?;
        match event {
            Event::Start(tag) if matches!(tag.local_name().into_inner(), "item" | "entry") => {
                let line = lines.at(reader.buffer_position());
                let elements = read_item(path, &mut reader, &mut lines)?;
                add_item(&mut table, elements)?;
                table.end_row(line)?;
            }
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            Event::Eof if depth > 0 => return Err(cut_short(path)),
            Event::Eof => return table.finish("<item> or <entry>, as a product feed has"),
            _ => {}
        }
    }
}

fn next_event<'a>(
    path: &Path,
    reader: &mut Reader<&'a [u8]>,
    lines: &mut Lines,
) -> Result<Event<'a>> {
    reader.read_event().map_err(|cause| Error::Row {
        path: path.into(),
        row: lines.at(reader.error_position()),
        reason: format!("it is not well-formed XML: {cause}"),
    })
}

fn cut_short(path: &Path) -> Error {
    Error::file(
        path,
        "the feed ends before its last element does, so it was cut short",
    )
}

/// The children of the item that has just started. Their own children are passed over, so that the
/// price of `<g:shipping>` is not taken for the product's.
fn read_item(path: &Path, reader: &mut Reader<&[u8]>, lines: &mut Lines) -> Result<Vec<Element>> {
    const MAX_CHILDREN: usize = 10_000;
    let mut elements = Vec::new();
    let mut current = Element::default();
    let mut depth = 0;
    loop {
        match next_event(path, reader, lines)? {
            Event::Start(tag) => {
                depth += 1;
                if depth == 1 {
                    current.name = tag.local_name().into_inner().into();
                    current.has_prefix = tag.name().prefix().is_some();
                }
            }
            Event::End(_) if depth == 0 => return Ok(elements),
            Event::End(_) => {
                depth -= 1;
                if depth == 0 {
                    elements.push(std::mem::take(&mut current));
                }
            }
            Event::Text(text) if depth == 1 => current.text += &text.xml10_content(),
            Event::CData(text) if depth == 1 => current.text += &text.xml10_content(),
            Event::GeneralRef(entity) if depth == 1 => current.text += &resolve(&entity),
            Event::Eof => return Err(cut_short(path)),
            _ => {}
        }
        if elements.len() > MAX_CHILDREN {
            let reason = format!("an item has more than the limit of {MAX_CHILDREN} elements");
            return Err(Error::file(path, reason));
        }
    }
}

/// What `&amp;` or `&#233;` stands for. An entity that the file defines itself is left as it is.
fn resolve(entity: &BytesRef) -> String {
    if let Ok(Some(character)) = entity.resolve_char_ref() {
        return character.into();
    }
    let name = entity.xml10_content();
    match resolve_predefined_entity(&name) {
        Some(text) => text.into(),
        None => format!("&{name};"),
    }
}

/// Google's own element wins over the feed's of the same name, as `<g:id>` does over Atom's `<id>`.
fn add_item(table: &mut Flattener, elements: Vec<Element>) -> Result<()> {
    for element in elements.iter().filter(|element| element.has_prefix) {
        table.add(&element.name, &element.text)?;
    }
    for element in elements.iter().filter(|element| !element.has_prefix) {
        if table.cell(&element.name)?.is_empty() {
            table.add(&element.name, &element.text)?;
        }
    }
    // Every feed has this column, even one whose products have no variants.
    table.add("item_group_id", "")
}
