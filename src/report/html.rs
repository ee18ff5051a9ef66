//! Text and photos as HTML.

use base64::Engine;
use image::codecs::jpeg::JpegEncoder;

use crate::photo::Photo;

const THUMBNAIL_SIDE: u32 = 360;
const JPEG_QUALITY: u8 = 85;

/// Makes text safe both between tags and inside a quoted attribute.
pub fn escape(text: impl ToString) -> String {
    let mut escaped = String::new();
    for letter in text.to_string().chars() {
        match letter {
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '"' => escaped.push_str("&quot;"),
            '\'' => escaped.push_str("&#39;"),
            _ => escaped.push(letter),
        }
    }
    escaped
}

/// Pixels as the address of a JPEG that is inside the page.
pub fn data_url(pixels: &image::RgbImage) -> Option<String> {
    let mut jpeg = Vec::new();
    JpegEncoder::new_with_quality(&mut jpeg, JPEG_QUALITY)
        .encode_image(pixels)
        .ok()?;
    let encoded = base64::prelude::BASE64_STANDARD.encode(jpeg);
    Some(format!("data:image/jpeg;base64,{encoded}"))
}

/// A small picture of a photo, if there is one and it can be read. A page is still useful without.
pub fn picture(photo: Option<Photo>, name: &str) -> Option<String> {
    let url = data_url(&photo?.thumbnail(THUMBNAIL_SIDE).ok()?)?;
    Some(format!(r#"<img alt="{}" src="{url}">"#, escape(name)))
}
