//! Results as one self-contained HTML page.

mod cards;
mod explanation;
mod html;
mod person;

use std::path::Path;

use crate::catalog::Item;
use crate::error::Result;
use crate::model::{Explanation, OutfitExplanation, Verdict};
use crate::photo::Photo;
use crate::representation::SemanticRepresentation;
use crate::store::{self, Output};
use html::escape;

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

impl Report {
    /// An empty page.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            body: String::new(),
        }
    }

    /// Adds garments side by side. Each is a name, a photo and a representation.
    pub fn garments<'a>(
        mut self,
        garments: impl IntoIterator<Item = (&'a str, Option<Photo<'a>>, &'a SemanticRepresentation)>,
    ) -> Self {
        self.body += r#"<div class="row">"#;
        for (name, photo, garment) in garments {
            self.body += &cards::garment(name, photo, garment);
        }
        self.body += "</div>";
        self
    }

    /// Adds a pair's verdict, the reasons for it, its aspects at a glance, and any advice.
    pub fn explanation(mut self, explanation: &Explanation) -> Self {
        self.body += &explanation::heading(explanation.score.verdict, &explanation.headline());
        self.body += &explanation::body(explanation, None);
        self
    }

    /// Adds an outfit's verdict. If a pair of it clashes, that pair is explained.
    pub fn outfit(mut self, outfit: &OutfitExplanation) -> Self {
        self.body += &explanation::heading(outfit.score.verdict, &outfit.headline());
        if outfit.fits.len() == 2 {
            self.body += &explanation::body(&outfit.pair, None);
        } else if outfit.pair.score.verdict == Verdict::Clash {
            self.body += &explanation::body(&outfit.pair, Some(outfit.summary()));
        } else {
            return self.note(outfit.summary());
        }
        self
    }

    /// Adds a paragraph that stands out.
    pub fn note(mut self, text: impl ToString) -> Self {
        self.body += &format!(r#"<p class="note">{}</p>"#, escape(text));
        self
    }

    /// Adds a row of catalogue items, each with a caption such as its score.
    pub fn items<'a>(
        mut self,
        heading: &str,
        items: impl IntoIterator<Item = (&'a Item, impl ToString)>,
    ) -> Self {
        let mut row = String::new();
        for (item, caption) in items {
            row += &cards::item(item, &caption.to_string());
        }
        if row.is_empty() {
            row += "None.";
        }
        self.body += &format!(
            r#"<h2>{}</h2><div class="row">{row}</div>"#,
            escape(heading)
        );
        self
    }

    /// The page.
    pub fn to_html(&self) -> String {
        let title = escape(&self.title);
        let style = include_str!("style.css");
        let body = &self.body;
        format!(
            r#"<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>{title}</title><style>{style}</style><body><h1>{title}</h1>{body}</body></html>"#
        )
    }

    /// Writes the page to a file. It replaces an earlier page, and no other kind of file.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        store::write(path.as_ref(), Output::Page, |out| {
            out.write_all(self.to_html().as_bytes())
        })
    }
}
