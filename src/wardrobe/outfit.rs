//! One outfit for one day, and what it lacks.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Day;
use super::closet::{Closet, Contents, Piece};
use super::compose::{Composer, Draft, Wear};
use super::kind::{DRESS, OUTERWEAR, SHOES};
use super::needs::{self, Needs, Part};
use crate::error::{Error, Result, require};
use crate::model::{OutfitScore, Verdict};
use crate::search::{Query, Recommender, Search};

const MAX_OUTFITS: usize = 100;
const MAX_GIVEN: usize = 12;
/// A search shares this much work among its leads, which sets the width of its beam.
const WORK: usize = 100_000;
const NARROWEST_BEAM: usize = 4;
/// In a list of outfits, what it costs to show a garment again.
const SHOWN_BEFORE: f32 = 2.5;

/// A garment of the catalogue that was chosen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Chosen {
    /// The item's id.
    pub id: String,
    /// Its role, such as `top`.
    pub role: String,
    /// What it is, such as `navy striped sweater`.
    pub description: String,
}

impl Chosen {
    pub(super) fn new(piece: &Piece) -> Self {
        Self {
            id: piece.item.map_or("", |item| item.id()).into(),
            role: piece.garment.role().into(),
            description: super::kind::describe(&piece.garment),
        }
    }
}

impl fmt::Display for Chosen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} ({})", self.role, self.id, self.description)
    }
}

/// Something that an outfit would need in order to meet the request.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Missing {
    /// The role of the garment that is needed.
    pub role: String,
    /// What is needed, in a person's words, such as `shoes for the office`.
    pub need: String,
    /// The id of the item that is worn in its place, if one is.
    pub worn_instead: Option<String>,
}

impl Missing {
    /// What is lacking when a top or a dress has to be worn two days running.
    pub(super) fn another(piece: &Piece, day: &Day) -> Self {
        let role = piece.garment.role();
        let mut need = format!("another {role}");
        if let Some(occasion) = day.occasion {
            need += &format!(" for {}", occasion.phrase());
        }
        Self {
            role: role.into(),
            need,
            worn_instead: None,
        }
    }
}

impl fmt::Display for Missing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.need)
    }
}

/// An outfit for a day.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct DayOutfit {
    /// What it is for.
    #[serde(flatten)]
    pub day: Day,
    /// Its garments in the schema's order of roles, apart from any that the caller gave.
    pub items: Vec<Chosen>,
    /// How well the whole outfit goes together, whoever wears it.
    #[serde(flatten)]
    pub score: OutfitScore,
    /// How much this person likes it, in log-odds. It is zero with no taste.
    pub taste: f32,
    /// What it lacks. This is empty if it meets the request.
    pub missing: Vec<Missing>,
}

impl DayOutfit {
    pub(super) fn new(closet: &Closet, day: Day, draft: &Draft) -> Self {
        let mut pieces: Vec<usize> = draft.pieces().collect();
        pieces.sort_by_key(|&piece| closet.pieces[piece].role());
        let mut items = Vec::new();
        let mut taste = 0.0;
        for &piece in &pieces {
            taste += closet.pieces[piece].liking;
            if piece >= closet.given {
                items.push(Chosen::new(&closet.pieces[piece]));
            }
        }
        for link in closet.links_among(&pieces) {
            taste += link.liking;
        }
        Self {
            day,
            items,
            score: closet.score(&pieces),
            taste: taste / pieces.len() as f32,
            missing: missing(closet, &day, draft),
        }
    }

    /// What it is for and how good it is, such as "office, cold (good, taste +1.2)".
    pub(super) fn headline(&self) -> String {
        let Self {
            day, score, taste, ..
        } = self;
        if *taste == 0.0 {
            format!("{day} ({})", score.verdict)
        } else {
            format!("{day} ({}, taste {taste:+.1})", score.verdict)
        }
    }

    /// What it lacks as one sentence, if it lacks anything.
    pub fn missing_note(&self) -> Option<String> {
        missing_note(&self.missing)
    }
}

pub(super) fn missing_note(missing: &[Missing]) -> Option<String> {
    let needs: Vec<&str> = missing.iter().map(|missing| &*missing.need).collect();
    (!needs.is_empty()).then(|| format!("Missing: {}.", needs.join("; ")))
}

impl fmt::Display for DayOutfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.headline())?;
        for item in &self.items {
            write!(f, "\n  {item}")?;
        }
        if let Some(note) = self.missing_note() {
            write!(f, "\n  {note}")?;
        }
        Ok(())
    }
}

/// How to ask for one garment of a role on a day, such as "a warm coat".
fn asked_for(role: &str, day: &Day) -> String {
    match role {
        SHOES if day.is_cool() => "closed shoes".into(),
        SHOES => "shoes".into(),
        OUTERWEAR if day.is_cold() => "a warm coat".into(),
        OUTERWEAR => "a jacket".into(),
        DRESS => "clothes".into(),
        other => format!("a {other}"),
    }
}

fn missing(closet: &Closet, day: &Day, draft: &Draft) -> Vec<Missing> {
    let mut missing = Vec::new();
    for (number, member) in draft.members.iter().enumerate() {
        let piece = &closet.pieces[member.piece];
        let role = piece.garment.role();
        let covered = member.part == Part::Lead && draft.has_layer() && day.is_cool();
        let mut unmet = Vec::new();
        if needs::occasion_cost(piece, day).shortfall > 0 {
            unmet.extend(day.occasion.map(|occasion| occasion.phrase().to_string()));
        }
        let suits_weather = needs::weather_cost(piece, day, covered).shortfall == 0;
        if !suits_weather {
            unmet.extend(day.weather.map(|weather| weather.phrase()));
        }
        let mut need = asked_for(role, day);
        if !unmet.is_empty() {
            // Someone in boots has closed shoes already, and lacks only a better pair.
            let joint = if suits_weather {
                "better suited to"
            } else {
                "for"
            };
            need += &format!(" {joint} {}", unmet.join(" and "));
        }
        let has_clash = draft.members[..number].iter().any(|other| {
            let link = closet.link(other.piece, member.piece);
            link.is_some_and(|link| link.score.verdict == Verdict::Clash)
        });
        if has_clash {
            need += " to go with the rest";
        }
        if has_clash || !unmet.is_empty() {
            if member.piece < closet.given {
                need += &format!(", in place of the {}", piece.garment.noun());
            }
            missing.push(Missing {
                role: role.into(),
                need,
                worn_instead: piece.item.map(|item| item.id().into()),
            });
        }
    }
    for &role in &draft.lacking {
        let name = &closet.model.schema().roles()[role].name;
        let mut need = asked_for(name, day);
        if closet.pieces.iter().any(|piece| piece.role() == role) {
            need += " to go with the rest";
        }
        missing.push(Missing {
            role: name.clone(),
            need,
            worn_instead: None,
        });
    }
    missing
}

/// The width of beam with which trying every lead stays within a fixed amount of work.
pub(super) fn beam_width(closet: &Closet, leads: usize) -> usize {
    (WORK / (leads * closet.pieces.len()).max(1)).max(NARROWEST_BEAM)
}

pub(super) fn no_outfit() -> Error {
    Error::Empty(
        "no outfit can be made: it takes a top and a bottom, or a dress, that are available and \
         pass the filters"
            .into(),
    )
}

impl Recommender {
    /// Outfits for a day, best first. They are built around `garments`, which may be none.
    ///
    /// The occasion and the weather are asked of the whole outfit: a cold day gets a warm top or a
    /// layer, a coat and closed shoes. If nothing meets the request, the nearest outfits are
    /// returned, and each says what is [missing](DayOutfit::missing).
    ///
    /// # Errors
    /// The catalogue cannot make any outfit, or `garments` cannot be worn together.
    pub fn dress<'q>(
        &self,
        garments: impl IntoIterator<Item = impl Into<Query<'q>>>,
        day: Day,
        search: &Search,
    ) -> Result<Vec<DayOutfit>> {
        day.check()?;
        search.check("dress", &["require", "budget", "taste"])?;
        let count = search.k;
        require(
            count <= MAX_OUTFITS,
            "k",
            &format!("at most {MAX_OUTFITS} outfits are made at once"),
        )?;
        let given: Vec<Query> = garments.into_iter().map(Into::into).collect();
        require(
            given.len() <= MAX_GIVEN,
            "garments",
            &format!("an outfit is built around at most {MAX_GIVEN}"),
        )?;
        let contents = Contents {
            search,
            preference: search.preference.as_deref(),
            given: &given,
            days: &[day],
            without: &[],
        };
        let closet = Closet::new(self, &contents)?;
        let needs = Needs::new(&closet, day);
        let drafts = varied_outfits(&closet, &needs, count);
        if drafts.is_empty() && count > 0 {
            return Err(no_outfit());
        }
        let mut outfits = Vec::new();
        for draft in &drafts {
            outfits.push(DayOutfit::new(&closet, day, draft));
        }
        Ok(outfits)
    }
}

/// Up to `count` outfits that come as near to the request as any does, and differ from each other.
fn varied_outfits(closet: &Closet, needs: &Needs, count: usize) -> Vec<Draft> {
    let leads = needs.leads();
    let mut wear = Wear::none(closet);
    let mut chosen: Vec<Draft> = Vec::new();
    while chosen.len() < count {
        let composer = Composer {
            closet,
            needs,
            wear: &wear,
            width: beam_width(closet, leads.len()),
            essentials_only: false,
        };
        let mut candidates = Vec::new();
        for &lead in &leads {
            let mut outfits = composer.outfits(lead).into_iter();
            candidates.extend(outfits.find(|outfit| is_new(outfit, &chosen)));
        }
        let Some(best) = candidates
            .into_iter()
            .min_by(|a, b| a.cost().compare(&b.cost()))
        else {
            break;
        };
        let least = chosen.first().unwrap_or(&best).cost().shortfall;
        if best.cost().shortfall > least {
            break;
        }
        for piece in best.pieces() {
            wear.as_lead[piece] += 2.0 * SHOWN_BEFORE;
            wear.otherwise[piece] += SHOWN_BEFORE;
        }
        chosen.push(best);
    }
    chosen
}

/// Whether an outfit has a garment that each earlier one lacks, and so is not just a part of one.
fn is_new(outfit: &Draft, earlier: &[Draft]) -> bool {
    earlier.iter().all(|other| {
        let mut members = outfit.members.iter();
        members.any(|member| !other.members.contains(member))
    })
}
