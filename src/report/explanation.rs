//! An explanation on a page: its sentences, its aspects at a glance, and every contribution.

use std::sync::Arc;

use super::html::escape;
use crate::math;
use crate::model::{Aspect, Contribution, Cue, Explanation, Verdict};
use crate::representation::SURE;

/// An aspect is shown as fine from this probability on, and as doubtful below it.
const FINE: f32 = 0.85;
const HELPING_COLOUR: &str = "24 104 160";
const HURTING_COLOUR: &str = "204 76 28";

/// The verdict as a heading, in its colour.
pub fn heading(verdict: Verdict, text: &str) -> String {
    format!(r#"<h2 class="{verdict}">{}</h2>"#, escape(text))
}

/// Everything under the heading. `lead` is a sentence to put before the explanation's own.
pub fn body(explanation: &Explanation, lead: Option<String>) -> String {
    let mut sentences = String::new();
    let remarks = explanation.remarks.iter().map(|remark| &remark.text);
    for sentence in lead.iter().chain(remarks) {
        sentences += &format!("<p>{}</p>", escape(sentence));
    }
    if let Some(discordant) = &explanation.discordant {
        sentences += &format!(r#"<p class="advice">{}</p>"#, escape(discordant));
    }
    let mut cards = String::new();
    for content in [sentences, aspect_bars(explanation)] {
        if !content.is_empty() {
            cards += &format!(r#"<div class="card why">{content}</div>"#);
        }
    }
    let map = heat_map(&explanation.contributions);
    format!(
        r#"<div class="row">{cards}</div><details><summary>Every contribution to the score</summary><div class="card map">{map}<small>Rows are the first garment, and columns the second. Blue helps, and orange hurts.</small></div></details>"#
    )
}

/// For each aspect, a bar as long as the chance that a stylist would find no fault in it.
fn aspect_bars(explanation: &Explanation) -> String {
    let is_clash = explanation.score.verdict == Verdict::Clash;
    let mut bars = String::new();
    for aspect in Aspect::ALL {
        let Some(&value) = explanation.aspects.get(aspect.name()) else {
            continue;
        };
        let probability = math::sigmoid(value);
        let (class, word) = if is_clash && (value < 0.0 || explanation.reason == Some(aspect)) {
            (Verdict::Clash, "clashes")
        } else if probability < FINE {
            (Verdict::Passable, "doubtful")
        } else {
            (Verdict::Good, "fine")
        };
        let percent = probability * 100.0;
        bars += &format!(
            r#"<div class="aspect {class}"><span>{aspect}</span><span class="track" style="--p:{percent:.0}%"></span><span>{word}</span></div>"#
        );
    }
    bars
}

/// The labels along one side of the heat map: one garment's cues, by attribute. `None` comes last,
/// and stands for the terms in which that garment takes no part.
fn axis<'a>(cues: impl Iterator<Item = &'a Option<Arc<Cue>>>) -> Vec<Option<&'a Cue>> {
    let mut cues: Vec<_> = cues.map(Option::as_deref).collect();
    cues.sort_by_key(|cue| (cue.is_none(), cue.map(|cue| &cue.attribute)));
    cues.dedup();
    cues
}

fn label(cue: Option<&Cue>) -> String {
    let Some(cue) = cue else {
        return "(alone)".into();
    };
    let doubt = if cue.probability < SURE { "?" } else { "" };
    escape(format!("{}: {}{doubt}", cue.attribute, cue.element))
}

fn cell(term: &Contribution, largest: f32) -> String {
    let colour = if term.value < 0.0 {
        HURTING_COLOUR
    } else {
        HELPING_COLOUR
    };
    let strength = term.value.abs() / largest;
    let words = escape(term);
    format!(
        r#"<td style="background:rgb({colour}/{strength:.2})" title="{words} ({:+.3})"></td>"#,
        term.value
    )
}

fn heat_map(contributions: &[Contribution]) -> String {
    let rows = axis(contributions.iter().map(|term| &term.first));
    let columns = axis(contributions.iter().map(|term| &term.second));
    let largest = contributions
        .first()
        .map_or(1.0, |term| term.value.abs().max(1e-9));
    let mut table = String::from("<table><thead><tr><th></th>");
    for &column in &columns {
        table += &format!("<th><span>{}</span></th>", label(column));
    }
    table += "</tr></thead>";
    for row in rows {
        let mut in_row: Vec<&Contribution> = contributions.iter().collect();
        in_row.retain(|term| term.first.as_deref() == row);
        table += &format!("<tr><th>{}</th>", label(row));
        for &column in &columns {
            match in_row.iter().find(|term| term.second.as_deref() == column) {
                Some(term) => table += &cell(term, largest),
                None => table += "<td></td>",
            }
        }
        table += "</tr>";
    }
    table + "</table>"
}
