//! Which of a shop's items adds the most good outfits to a wardrobe.
//!
//! An outfit is counted by its core, which is a top with a bottom, or a dress. A core counts if the
//! wardrobe can finish it with shoes, and on a cool day with a coat, so that every pair is good.
//! For each role, the outfits that only lack an item of that role are listed once. A shop's item
//! then needs only its verdict with each garment that is owned.

use std::fmt;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::closet::{self, Closet, Contents, Piece, TURNED_DOWN};
use super::kind::{OUTERWEAR, SHOES, are_twins};
use super::needs;
use super::openings::Openings;
use super::{Chosen, Day, DayOutfit, Weather};
use crate::catalog::Item;
use crate::error::{Error, Result, require};
use crate::facts::{Age, Gender};
use crate::model::{Probe, is_womenswear};
use crate::representation::SemanticRepresentation;
use crate::search::{self, Allowed, Preference, Recommender, Search};

const MAX_PURCHASES: usize = 1000;
/// A wardrobe of this many garments with no skirt, dress or the like is taken not to want any.
const ENOUGH_TO_TELL: usize = 10;

/// An item that is worth buying, and what it makes possible.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Purchase {
    /// The shop's item.
    #[serde(flatten)]
    pub item: Chosen,
    /// How many good outfits it adds.
    pub new_outfits: usize,
    /// Those outfits, best first. Each lists the wardrobe's garments to wear with the item.
    pub outfits: Vec<DayOutfit>,
}

impl Purchase {
    /// Such as "The navy trousers: 8 new outfits".
    pub(super) fn headline(&self) -> String {
        let plural = if self.new_outfits == 1 { "" } else { "s" };
        format!(
            "The {}: {} new outfit{plural}",
            self.item.description, self.new_outfits
        )
    }
}

impl fmt::Display for Purchase {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.headline(), self.item.id)?;
        for outfit in self.outfits.iter().take(3) {
            let items: Vec<&str> = outfit.items.iter().map(|own| &*own.description).collect();
            if !items.is_empty() {
                write!(f, "\n  with {}", items.join(", "))?;
            }
        }
        Ok(())
    }
}

impl Recommender {
    /// The items of `shop` that add the most good outfits to this wardrobe, most first.
    ///
    /// A top, a bottom or a dress adds each outfit that it makes with what is owned. Shoes and coats
    /// add the outfits that had none to go with them. A twin of something owned adds none, and no
    /// two results are twins. Only garments that suit `day` count. `search` says how many to find,
    /// filters the shop and gives the person's taste.
    ///
    /// # Errors
    /// The wardrobe and the shop were indexed with different models, or a filter is not valid.
    pub fn buy(&self, shop: &Recommender, day: Day, search: &Search) -> Result<Vec<Purchase>> {
        day.check()?;
        search.check("buy", &["role", "budget", "taste"])?;
        let count = search.k;
        require(
            count <= MAX_PURCHASES,
            "k",
            &format!("at most {MAX_PURCHASES} purchases are found at once"),
        )?;
        if self.model().fingerprint() != shop.model().fingerprint() {
            return Err(Error::Mismatch(
                "the wardrobe and the shop must be indexed with the same model".into(),
            ));
        }
        let preference = search.preference.as_deref();
        let contents = Contents {
            search: &Search::new().allow_unavailable(true),
            preference,
            given: &[],
            days: &[day, day.weather(day.weather.unwrap_or(Weather::Cold))],
            without: &[],
        };
        let closet = Closet::new(self, &contents)?;

        let mut counters = Vec::new();
        for role in roles_to_buy(&closet, day, search)? {
            counters.push(Counter::new(&closet, role, day, preference)?);
        }
        let owner = Owner::of(&closet);
        let budget = search.budget.unwrap_or(f64::INFINITY);
        let for_sale = shop.candidates(search, &[])?;
        let mut offers: Vec<Offer> = search::install(|| {
            let offers = for_sale.par_iter().filter_map(|allowed| {
                let counter = counters
                    .iter()
                    .find(|own| own.role == allowed.garment.role)?;
                counter.offer(allowed, &owner, budget)
            });
            offers.collect()
        });
        // If nothing is for this person, the caller's filters have asked for someone else.
        if offers.iter().any(|offer| offer.is_for_owner) {
            offers.retain(|offer| offer.is_for_owner);
        }
        offers.sort_by(|a, b| b.outfits.cmp(&a.outfits).then(b.merit.total_cmp(&a.merit)));

        let owned = self.catalog().iter().filter_map(Item::representation);
        let chosen = choose(&offers, owned.collect(), count);
        Ok(chosen
            .into_iter()
            .map(|offer| offer.counter.purchase(offer.allowed))
            .collect())
    }
}

/// The first `count` offers that are no twin of anything in `had` or of each other. Among offers
/// that add equally many outfits, a category that is not yet in the list goes first.
fn choose<'a>(
    offers: &'a [Offer<'a>],
    mut had: Vec<&'a SemanticRepresentation>,
    count: usize,
) -> Vec<&'a Offer<'a>> {
    let mut chosen: Vec<&Offer> = Vec::new();
    for equals in offers.chunk_by(|a, b| a.outfits == b.outfits) {
        for may_repeat in [false, true] {
            for offer in equals {
                if chosen.len() == count {
                    return chosen;
                }
                let garment: &SemanticRepresentation = &offer.allowed.garment;
                let noun = garment.noun();
                if !may_repeat && chosen.iter().any(|own| own.allowed.garment.noun() == noun) {
                    continue;
                }
                if had.iter().all(|own| !are_twins(own, garment)) {
                    chosen.push(offer);
                    had.push(garment);
                }
            }
        }
    }
    chosen
}

/// The role that the search names, or else those that can make a new outfit possible.
fn roles_to_buy(closet: &Closet, day: Day, search: &Search) -> Result<Vec<usize>> {
    let schema = closet.model.schema();
    if let Some(name) = &search.role {
        return Ok(vec![schema.role_index(name)?]);
    }
    let mut roles = Vec::new();
    for (role, own) in schema.roles().iter().enumerate() {
        let mut shapes = schema.outfits().iter();
        let is_core = shapes.any(|shape| shape.needs.contains(&own.name));
        let is_coat = own.name == OUTERWEAR && (day.is_cool() || day.weather.is_none());
        if is_core || is_coat || own.name == SHOES {
            roles.push(role);
        }
    }
    Ok(roles)
}

/// What a wardrobe's garments say about the person who owns them.
struct Owner {
    /// If the garments' audience is stated, it is checked pair by pair and nothing is guessed.
    is_stated: bool,
    wears_womenswear: bool,
    has_enough_to_tell: bool,
}

impl Owner {
    fn of(closet: &Closet) -> Self {
        let pieces = &closet.pieces;
        let mut items = pieces.iter().filter_map(|piece| piece.item);
        let womenswear = pieces.iter().filter(|piece| is_womenswear(&piece.garment));
        Self {
            is_stated: items.any(|item| item.facts().audience.is_some()),
            // One garment in a large wardrobe may just have been misread.
            wears_womenswear: womenswear.count() > pieces.len() / 25,
            has_enough_to_tell: pieces.len() >= ENOUGH_TO_TELL,
        }
    }

    fn could_wear(&self, piece: &Piece) -> bool {
        let audience = piece.item.and_then(|item| item.facts().audience);
        if self.is_stated && audience.is_some() {
            return true;
        }
        if let Some(audience) = audience
            && (audience.age != Age::Adult
                || self.wears_womenswear && audience.gender == Gender::Male)
        {
            return false;
        }
        self.wears_womenswear || !self.has_enough_to_tell || !is_womenswear(&piece.garment)
    }
}

/// A shop's item that adds at least one outfit.
struct Offer<'a> {
    counter: &'a Counter<'a>,
    allowed: &'a Allowed<'a>,
    outfits: usize,
    /// Decides between items that add equally many.
    merit: f32,
    is_for_owner: bool,
}

/// An owned piece, made ready to be compared with a shop's items of one role.
struct Partner {
    piece: usize,
    probe: Probe,
}

/// Counts the outfits that items of one role add.
struct Counter<'a> {
    closet: &'a Closet<'a>,
    preference: Option<&'a dyn Preference>,
    role: usize,
    day: Day,
    openings: Openings<'a>,
    partners: Vec<Partner>,
}

impl<'a> Counter<'a> {
    fn new(
        closet: &'a Closet<'a>,
        role: usize,
        mut day: Day,
        preference: Option<&'a dyn Preference>,
    ) -> Result<Self> {
        let model = closet.model;
        // A coat makes an outfit possible only when it is cold.
        if model.schema().roles()[role].name == OUTERWEAR && day.weather.is_none() {
            day.weather = Some(Weather::Cold);
        }
        let openings = Openings::new(closet, role, &day);
        let mut partners = Vec::new();
        for piece in openings.pieces() {
            let own = &closet.pieces[piece];
            if model.can_score(own.role(), role) {
                let probe = model.probe(own.role(), &own.latent, role)?;
                partners.push(Partner { piece, probe });
            }
        }
        Ok(Self {
            closet,
            preference,
            role,
            day,
            openings,
            partners,
        })
    }

    /// For each owned piece, whether it is good with a shop's item.
    fn good_partners(&self, item: &Piece) -> Vec<bool> {
        let mut is_good = vec![false; self.closet.pieces.len()];
        for partner in &self.partners {
            let own = &self.closet.pieces[partner.piece];
            let compatibility = partner.probe.compatibility.of(&item.latent);
            is_good[partner.piece] = compatibility >= partner.probe.scale.good_from
                && own.shares_audience(item)
                && self.pair_liking(own, item) >= TURNED_DOWN;
        }
        is_good
    }

    fn pair_liking(&self, own: &Piece, item: &Piece) -> f32 {
        self.preference.map_or(0.0, |preference| {
            preference.pair_term(&own.garment, &item.garment)
        })
    }

    fn offer(&'a self, allowed: &'a Allowed, owner: &Owner, budget: f64) -> Option<Offer<'a>> {
        if self.openings.is_empty() {
            return None;
        }
        let item = Piece::from_allowed(allowed, self.preference);
        if item.price > budget || !Openings::will_do(&item, &self.day) {
            return None;
        }
        let is_good = self.good_partners(&item);
        let outfits = self.openings.count(&is_good);
        if outfits == 0 {
            return None;
        }
        // A sample of the partners is enough to break ties.
        let stride = self.partners.len().div_ceil(12).max(1);
        let mut harmony = 0.0;
        let mut sampled: f32 = 0.0;
        for Partner { probe, .. } in self.partners.iter().step_by(stride) {
            harmony += closet::harmony(&probe.score(&item.latent), probe.affinity.of(&item.latent));
            sampled += 1.0;
        }
        Some(Offer {
            counter: self,
            allowed,
            outfits,
            merit: harmony / sampled.max(1.0)
                - needs::garment_cost(&item, &self.day, false).penalty,
            is_for_owner: owner.could_wear(&item),
        })
    }

    fn purchase(&self, allowed: &Allowed) -> Purchase {
        let item = Piece::from_allowed(allowed, self.preference);
        let mut outfits = Vec::new();
        for pieces in self.openings.outfits(&self.good_partners(&item)) {
            outfits.push(self.outfit(&item, pieces));
        }
        outfits.sort_by(|a, b| (b.score.value + b.taste).total_cmp(&(a.score.value + a.taste)));
        Purchase {
            item: Chosen::new(&item),
            new_outfits: outfits.len(),
            outfits,
        }
    }

    fn outfit(&self, item: &Piece, mut pieces: Vec<usize>) -> DayOutfit {
        let closet = self.closet;
        pieces.sort_unstable();
        let mut scores = Vec::new();
        let mut taste = item.liking;
        for link in closet.links_among(&pieces) {
            scores.push(link.score);
            taste += link.liking;
        }
        let mut items = Vec::new();
        for partner in &self.partners {
            if pieces.contains(&partner.piece) {
                let own = &closet.pieces[partner.piece];
                scores.push(partner.probe.score(&item.latent));
                taste += own.liking + self.pair_liking(own, item);
                items.push(Chosen::new(own));
            }
        }
        DayOutfit {
            day: self.day,
            score: closet::combine(closet.model, &scores, items.len() + 1),
            taste: taste / (items.len() + 1) as f32,
            items,
            missing: Vec::new(),
        }
    }
}
