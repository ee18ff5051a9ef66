//! One garment or item as a card.

use super::html::{escape, picture};
use crate::catalog::Item;
use crate::photo::Photo;
use crate::representation::SemanticRepresentation;

/// A garment's photo and description, with a bar for each attribute folded away beneath.
pub fn garment(name: &str, photo: Option<Photo>, garment: &SemanticRepresentation) -> String {
    let mut bars = String::new();
    for segment in garment.segments() {
        if let Some((element, probability)) = segment.most_likely() {
            let attribute = escape(segment.name());
            let element = escape(element);
            let percent = probability * 100.0;
            bars += &format!(
                r#"<div class="bar"><span>{attribute}</span><span style="--p:{percent:.0}%">{element} <small>{percent:.0}%</small></span></div>"#
            );
        }
    }
    let picture = picture(photo, name).unwrap_or_default();
    let role = if name == garment.role() {
        String::new()
    } else {
        escape(garment.role())
    };
    let name = escape(name);
    let description = escape(garment);
    format!(
        r#"<section class="card garment">{picture}<div><h3>{name} <small>{role}</small></h3><p>{description}</p><details><summary>All attributes</summary>{bars}</details></div></section>"#
    )
}

/// An item's photo and name, with a caption. Without a photo, its description takes that place.
pub fn item(item: &Item, caption: &str) -> String {
    let name = item.title().unwrap_or(item.id());
    let picture = picture(item.photo().map(Photo::from), name).unwrap_or_else(|| {
        let description = item.representation().map(escape).unwrap_or_default();
        format!(r#"<div class="unpictured">{description}</div>"#)
    });
    let name = escape(name);
    let caption = escape(caption);
    format!(
        r#"<figure class="card found">{picture}<figcaption><b>{name}</b><br>{caption}</figcaption></figure>"#
    )
}
