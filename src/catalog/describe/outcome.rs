//! What a describing run reports.

use serde::{Serialize, Serializer};

use crate::error::Error;

/// How many warnings of one kind are spelled out.
const WARNINGS_OF_A_KIND: usize = 10;

/// What describing a catalogue did.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Described {
    /// Items that now have a representation.
    pub items: usize,
    /// Photos that went through the encoder in this call.
    pub encoded: usize,
    /// The id of each item that has none, and why. They stay in the catalogue.
    #[serde(serialize_with = "ids_and_reasons")]
    pub skipped: Vec<(String, Error)>,
    /// The id of each item whose new photo could not be read, and why. They were described from
    /// the embeddings of their earlier photos.
    #[serde(serialize_with = "ids_and_reasons")]
    pub kept: Vec<(String, Error)>,
    /// Items that were described from their words alone, because the photos are out of reach.
    pub without_photo: usize,
    /// Why the photos are out of reach, if they are.
    pub out_of_reach: Option<String>,
    /// Items of the file that was replaced which the catalogue no longer has.
    pub removed: usize,
    /// Labels that the schema does not know, which were left to the photo.
    pub unknown_labels: Vec<UnknownLabel>,
}

/// A label that the schema does not know.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct UnknownLabel {
    /// Its column.
    pub column: String,
    /// Its text.
    pub label: String,
    /// How many items have it.
    pub count: usize,
}

impl Described {
    /// What was left out, in lines for people. Only the first ten of each kind are spelled out.
    pub fn warnings(&self) -> Vec<String> {
        let mut lines = Vec::new();
        let unknown = self.unknown_labels.iter().map(|unknown| {
            let UnknownLabel {
                column,
                label,
                count,
            } = unknown;
            format!("unknown {column} {label:?} on {count} items was not used")
        });
        add_first_few(&mut lines, unknown);

        let skipped = self.skipped.iter().map(|(id, why)| {
            let why = why.to_string();
            format!(
                "skipped {id}: {}",
                why.trim_start_matches(&format!("{id}: "))
            )
        });
        add_first_few(&mut lines, skipped);

        let kept = self
            .kept
            .iter()
            .map(|(id, why)| format!("{id} keeps its earlier photo: {why}"));
        add_first_few(&mut lines, kept);

        if let Some(why) = &self.out_of_reach {
            let count = self.without_photo;
            lines.push(format!(
                "{count} items were described from their words alone: {why}"
            ));
        }
        if self.removed > 0 {
            let count = self.removed;
            lines.push(format!(
                "{count} items that were saved before are no longer in the catalogue"
            ));
        }
        lines
    }
}

fn add_first_few(lines: &mut Vec<String>, warnings: impl ExactSizeIterator<Item = String>) {
    let others = warnings.len().saturating_sub(WARNINGS_OF_A_KIND);
    lines.extend(warnings.take(WARNINGS_OF_A_KIND));
    if others > 0 {
        lines.push(format!("and {others} more like these"));
    }
}

fn ids_and_reasons<S: Serializer>(
    failures: &[(String, Error)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Failure<'a> {
        id: &'a str,
        reason: String,
    }
    serializer.collect_seq(failures.iter().map(|(id, error)| Failure {
        id,
        reason: error.to_string(),
    }))
}
