//! The part of a page that shows the outfit in a photo of a person.

use super::Report;
use super::html::{data_url, escape};
use crate::classifier::{FoundGarment, WornOutfit};
use crate::photo::{Photo, Region};

/// The colours of the boxes, one for each garment in turn.
const BOX_COLOURS: [&str; 6] = [
    "#17608f", "#b3431a", "#2d7a3e", "#7a3e9d", "#8a6d00", "#b02a6b",
];

impl Report {
    /// Adds the outfit that was found in a photo: the figure with a box around each garment, and
    /// then each garment with its attributes. The face and the surroundings are not on the page.
    pub fn worn_outfit(mut self, outfit: &WornOutfit) -> Self {
        self.body += &figure(outfit);
        let mut cards = Vec::new();
        for garment in &outfit.garments {
            let picture = Photo::from(&garment.picture);
            let representation = &garment.representation;
            cards.push((representation.noun(), Some(picture), representation));
        }
        self.garments(cards)
    }
}

/// A drawing whose coordinates are the photo's own pixels.
fn figure(outfit: &WornOutfit) -> String {
    let Region {
        x,
        y,
        width,
        height,
    } = outfit.region;
    let text_size = width.max(height) as f32 / 30.0;
    let picture = data_url(&outfit.picture.to_rgb8()).unwrap_or_default();
    let mut boxes = String::new();
    for (garment, colour) in outfit.garments.iter().zip(BOX_COLOURS) {
        boxes += &labelled_box(garment, colour, outfit.region, text_size);
    }
    // The labels stand in a margin on the right.
    let full_width = width as f32 + 7.0 * text_size;
    format!(
        r#"<div class="row"><svg class="card" role="img" aria-label="The garments that were found" viewBox="{x} {y} {full_width} {height}" style="height:440px;max-width:100%;margin-bottom:14px"><image x="{x}" y="{y}" width="{width}" height="{height}" preserveAspectRatio="none" href="{picture}"/>{boxes}</svg></div>"#
    )
}

fn labelled_box(garment: &FoundGarment, colour: &str, figure: Region, text_size: f32) -> String {
    let Region {
        x,
        y,
        width,
        height,
    } = garment.region;
    let role = escape(garment.role());
    let label_x = figure.right() as f32 + text_size / 2.0;
    // A jacket and the top under it often share their middle, so the jacket's label is at its collar.
    let label_y = match garment.role() {
        "outerwear" => y as f32 + text_size,
        _ => y as f32 + height as f32 / 2.0,
    };
    format!(
        r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="none" stroke="{colour}" stroke-width="2" vector-effect="non-scaling-stroke"/><text x="{label_x}" y="{label_y}" font-size="{text_size}" fill="{colour}">{role}</text>"#
    )
}
