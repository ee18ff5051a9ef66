//! Results as one self-contained HTML page.

mod person;

use std::path::Path;

use base64::Engine;

use crate::catalog::Item;
use crate::error::Result;
use crate::model::{Contribution, Cue, Explanation};
use crate::photo::Photo;
use crate::representation::SemanticRepresentation;

const THUMBNAIL_SIDE: u32 = 360;

/// A page of garments, explanations and results, with no script and no link to anything else.
///
/// Photos are encoded again as small JPEGs, so their metadata, such as a location, is left behind.
///
/// ```no_run
/// # use sartor::*;
/// # fn page(model: CompatibilityModel, top: SemanticRepresentation, bottom: SemanticRepresentation) -> Result<()> {
/// Report::new("Does it go?")
///     .garments([("Shirt", Some("shirt.jpg".into()), &top), ("Jeans", Some("jeans.jpg".into()), &bottom)])
///     .explanation(&model.explain(&top, &bottom)?)
///     .save("page.html")
/// # }
/// ```
#[derive(Clone, Debug)]
pub struct Report {
    title: String,
    body: String,
}

fn escape(text: impl ToString) -> String {
    [
        ("&", "&amp;"),
        ("<", "&lt;"),
        (">", "&gt;"),
        ("\"", "&quot;"),
        ("'", "&#39;"),
    ]
    .iter()
    .fold(text.to_string(), |text, (raw, safe)| {
        text.replace(raw, safe)
    })
}

/// Nothing for a photo that cannot be read: a page is still useful without it.
fn picture(photo: Option<Photo>, name: &str) -> String {
    let tag = |photo: Photo| {
        let mut jpeg = Vec::new();
        image::codecs::jpeg::JpegEncoder::new_with_quality(&mut jpeg, 85)
            .encode_image(&photo.thumbnail(THUMBNAIL_SIDE).ok()?)
            .ok()?;
        Some(format!(
            r#"<img alt="{}" src="data:image/jpeg;base64,{}">"#,
            escape(name),
            base64::prelude::BASE64_STANDARD.encode(jpeg)
        ))
    };
    photo.and_then(tag).unwrap_or_default()
}

fn heat_map<'a>(contributions: &'a [Contribution]) -> String {
    let axis = |side: fn(&Contribution) -> Option<&Cue>| {
        let mut cues: Vec<_> = contributions.iter().map(side).collect();
        cues.sort_by_key(|cue| cue.map_or((true, ""), |cue| (false, &cue.attribute)));
        cues.dedup();
        cues
    };
    let (rows, columns) = (
        axis(|term| term.first.as_deref()),
        axis(|term| term.second.as_deref()),
    );
    let label = |cue: Option<&Cue>| match cue {
        Some(cue) => escape(format!(
            "{}: {}{}",
            cue.attribute,
            cue.element,
            if cue.probability < crate::representation::SURE {
                "?"
            } else {
                ""
            }
        )),
        None => "(alone)".into(),
    };
    let largest = contributions
        .first()
        .map_or(1.0, |term| term.value.abs().max(1e-9));
    let cell = |row, column| match contributions
        .iter()
        .find(|term| term.first.as_deref() == row && term.second.as_deref() == column)
    {
        Some(term) => {
            let (colour, strength) = (
                if term.value < 0.0 {
                    "204 76 28"
                } else {
                    "24 104 160"
                },
                term.value.abs() / largest,
            );
            format!(
                r#"<td style="background:rgb({colour}/{strength:.2})" title="{} ({:+.3})"></td>"#,
                escape(term),
                term.value
            )
        }
        None => "<td></td>".into(),
    };
    let head: String = columns
        .iter()
        .map(|&cue| format!("<th><span>{}</span></th>", label(cue)))
        .collect();
    let row = |&row: &Option<&'a Cue>| {
        format!(
            "<tr><th>{}</th>{}</tr>",
            label(row),
            columns
                .iter()
                .map(|&column| cell(row, column))
                .collect::<String>()
        )
    };
    format!(
        "<table><thead><tr><th></th>{head}</tr></thead>{}</table>",
        rows.iter().map(row).collect::<String>()
    )
}

impl Report {
    /// An empty page.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            body: String::new(),
        }
    }

    /// Adds garments side by side: each one's name, its photo, and its attributes as bars.
    pub fn garments<'a>(
        mut self,
        garments: impl IntoIterator<Item = (&'a str, Option<Photo<'a>>, &'a SemanticRepresentation)>,
    ) -> Self {
        let card = |(name, photo, garment): (&str, _, &SemanticRepresentation)| {
            let bar = |segment: crate::representation::Segment| {
                let (name, (element, probability)) =
                    (escape(segment.name()), segment.most_likely()?);
                let (element, percent) = (escape(element), probability * 100.0);
                Some(format!(
                    r#"<div class="bar"><span>{name}</span><span style="--p:{percent:.0}%">{element} <small>{percent:.0}%</small></span></div>"#
                ))
            };
            let (picture, bars) = (
                picture(photo, name),
                garment.segments().filter_map(bar).collect::<String>(),
            );
            format!(
                r#"<section class="card garment">{picture}<div><h3>{} <small>{}</small></h3>{bars}</div></section>"#,
                escape(name),
                escape(garment.role())
            )
        };
        self.body += &format!(
            r#"<div class="row">{}</div>"#,
            garments.into_iter().map(card).collect::<String>()
        );
        self
    }

    /// Adds a pair's score, what helps and what hurts, and a heat map of every contribution.
    pub fn explanation(mut self, explanation: &Explanation) -> Self {
        let mut why = String::new();
        for (helping, class, heading) in [(true, "helps", "Works"), (false, "hurts", "Clashes")] {
            for term in explanation.highlights(helping) {
                why += &format!(
                    r#"<p><b class="{class}">{heading}:</b> {} <small>{:+.2}</small></p>"#,
                    escape(term),
                    term.value
                );
            }
        }
        why.extend(explanation.discordant.iter().map(clash));
        let (headline, map) = (
            escape(explanation.headline()),
            heat_map(&explanation.contributions),
        );
        let key = r#"<small>Rows are the first garment, columns the second. <b class="helps">Blue helps</b>, <b class="hurts">orange hurts</b>.</small>"#;
        self.body += &format!(
            r#"<h2>{headline}</h2><div class="row"><div class="card why">{why}</div><div class="card map">{map}{key}</div></div>"#
        );
        self
    }

    /// Adds a paragraph that stands out, such as the change that some alternatives make.
    pub fn note(mut self, text: impl ToString) -> Self {
        self.body += &clash(&text);
        self
    }

    /// Adds a row of catalogue items, each with a caption such as its score.
    pub fn items<'a>(
        mut self,
        heading: &str,
        items: impl IntoIterator<Item = (&'a Item, impl ToString)>,
    ) -> Self {
        let card = |(item, caption): (&Item, _)| {
            let name = item
                .metadata("name")
                .or(item.metadata("title"))
                .unwrap_or(item.id());
            let picture = picture(item.photo().map(Photo::from), name);
            format!(
                r#"<figure class="card found">{picture}<figcaption><b>{}</b><br>{}</figcaption></figure>"#,
                escape(name),
                escape(caption)
            )
        };
        let cards: String = items.into_iter().map(card).collect();
        self.body += &format!(
            r#"<h2>{}</h2><div class="row">{}</div>"#,
            escape(heading),
            if cards.is_empty() { "None." } else { &cards }
        );
        self
    }

    /// The page.
    pub fn to_html(&self) -> String {
        let (title, style, body) = (escape(&self.title), include_str!("style.css"), &self.body);
        format!(
            r#"<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>{title}</title><style>{style}</style><body><h1>{title}</h1>{body}</body></html>"#
        )
    }

    /// Writes the page to a file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        crate::store::write_atomically(path.as_ref(), |out| {
            out.write_all(self.to_html().as_bytes())
        })
    }
}

fn clash(text: &impl ToString) -> String {
    format!(r#"<p class="clash">{}</p>"#, escape(text.to_string()))
}
