//! Outfits for several days.
//!
//! Each day first gets a top or dress of its own, for as many days as that is possible. Then the
//! days are dressed again in turn, each as well as it can be given what the others wear.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::closet::{Closet, Contents};
use super::compose::{Composer, Draft, Wear, WornCore};
use super::kind::{OUTERWEAR, SHOES};
use super::needs::{Needs, Part};
use super::outfit::{self, beam_width, no_outfit};
use super::{Chosen, Day, DayOutfit, Missing};
use crate::catalog::Item;
use crate::error::{Result, require};
use crate::search::{Recommender, Search};

const MAX_DAYS: usize = 366;
/// What it costs to wear a top or a dress again. It outweighs any gain in how an outfit looks.
const REPEATED_LEAD: f32 = 100.0;
/// What it costs to wear the same top with the same bottom again.
const REPEATED_CORE: f32 = 10.0;
/// With this many tops to wear in turn, none that suits a day less well is called on.
const ENOUGH_TO_ROTATE: usize = 3;
/// How many times the days are dressed again, at most.
const ROUNDS: usize = 3;
/// When a day is dressed again, this many of the most promising leads are tried.
const LEADS_TRIED: usize = 16;

/// The days to dress for, and what cannot or should not be worn on them.
///
/// ```
/// use sartor::{Day, Occasion, PlanOptions, Weather};
///
/// let cold = Day::new().weather(Weather::Cold);
/// let week = PlanOptions::new()
///     .days(5, cold.occasion(Occasion::Office))
///     .days(2, cold.occasion(Occasion::Casual))
///     .in_the_wash(["blue-jeans"]);
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PlanOptions {
    pub(super) days: Vec<Day>,
    worn_lately: Vec<String>,
    in_the_wash: Vec<String>,
    pub(super) wears_per_top: usize,
}

impl Default for PlanOptions {
    fn default() -> Self {
        Self {
            days: Vec::new(),
            worn_lately: Vec::new(),
            in_the_wash: Vec::new(),
            wears_per_top: 2,
        }
    }
}

impl PlanOptions {
    /// No days yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a day.
    pub fn day(self, day: Day) -> Self {
        self.days(1, day)
    }

    /// Adds `count` days that are alike. A plan has at most 366.
    pub fn days(mut self, count: usize, day: Day) -> Self {
        // One day more than the limit is enough for the plan to be refused.
        let count = count.min(MAX_DAYS + 1);
        self.days.extend(std::iter::repeat_n(day, count));
        self
    }

    /// Items that were worn just before the first day. A top among them is worn only when no clean
    /// one will do, and the others are rested where that is easy. Packing ignores this.
    pub fn worn_lately(mut self, ids: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.worn_lately.extend(ids.into_iter().map(Into::into));
        self
    }

    /// Items that cannot be worn at all.
    pub fn in_the_wash(mut self, ids: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.in_the_wash.extend(ids.into_iter().map(Into::into));
        self
    }

    /// For packing: on how many days one top or dress may be worn. The default is 2.
    pub fn wears_per_top(mut self, wears: usize) -> Self {
        self.wears_per_top = wears;
        self
    }
}

/// An outfit for each of several days.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Plan {
    /// The outfits, in the order of the days.
    pub days: Vec<DayOutfit>,
    /// Every garment that is worn, once each. After packing, this is the suitcase.
    pub items: Vec<Chosen>,
    /// Everything that some day lacks, once each.
    pub missing: Vec<Missing>,
}

impl Plan {
    pub(super) fn new(closet: &Closet, days: &[Day], drafts: &[Draft]) -> Self {
        let mut plan = Self {
            days: Vec::new(),
            items: Vec::new(),
            missing: Vec::new(),
        };
        let mut pieces = Vec::new();
        let mut last_lead = None;
        for (&day, draft) in days.iter().zip(drafts) {
            let mut outfit = DayOutfit::new(closet, day, draft);
            if last_lead == Some(draft.lead()) {
                outfit
                    .missing
                    .push(Missing::another(&closet.pieces[draft.lead()], &day));
            }
            last_lead = Some(draft.lead());
            for missing in &outfit.missing {
                if plan.missing.iter().all(|known| known.need != missing.need) {
                    plan.missing.push(missing.clone());
                }
            }
            plan.days.push(outfit);
            pieces.extend(draft.pieces());
        }
        // The closet is in the schema's order of roles.
        pieces.sort_unstable();
        pieces.dedup();
        for piece in pieces {
            plan.items.push(Chosen::new(&closet.pieces[piece]));
        }
        plan
    }

    /// What the days lack as one sentence, if they lack anything.
    pub fn missing_note(&self) -> Option<String> {
        outfit::missing_note(&self.missing)
    }
}

impl fmt::Display for Plan {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (number, outfit) in self.days.iter().enumerate() {
            writeln!(f, "Day {}: {outfit}", number + 1)?;
        }
        write!(f, "{} garments in all.", self.items.len())
    }
}

/// A closet, and what each day asks of it. Days that are alike share their needs.
pub(super) struct Calendar<'a> {
    pub closet: Closet<'a>,
    /// One for each kind of day.
    pub needs: Vec<Needs>,
    /// For each day, the position of its kind in `needs`.
    pub kinds: Vec<usize>,
}

impl<'a> Calendar<'a> {
    pub fn new(within: &'a Recommender, options: &PlanOptions, search: &Search) -> Result<Self> {
        require(
            (1..=MAX_DAYS).contains(&options.days.len()),
            "days",
            &format!("a plan has from 1 to {MAX_DAYS}"),
        )?;
        let mut different_days = Vec::new();
        let mut kinds = Vec::new();
        for day in &options.days {
            day.check()?;
            let known = different_days.iter().position(|other| other == day);
            kinds.push(known.unwrap_or(different_days.len()));
            if known.is_none() {
                different_days.push(*day);
            }
        }
        let contents = Contents {
            search,
            preference: search.preference.as_deref(),
            given: &[],
            days: &different_days,
            without: &find_items(within, &options.in_the_wash)?,
        };
        let closet = Closet::new(within, &contents)?;
        let mut needs = Vec::new();
        for day in different_days {
            needs.push(Needs::new(&closet, day));
        }
        Ok(Self {
            closet,
            needs,
            kinds,
        })
    }

    /// The best outfit of each lead that will do for one kind of day, best first. Those are the
    /// leads that come as near to the request as any does, if there are enough of them.
    pub fn nearest_outfits(&self, kind: usize, essentials_only: bool) -> Result<Vec<Draft>> {
        let needs = &self.needs[kind];
        let leads = needs.leads();
        let composer = Composer {
            closet: &self.closet,
            needs,
            wear: &Wear::none(&self.closet),
            width: beam_width(&self.closet, leads.len()),
            essentials_only,
        };
        let mut outfits = Vec::new();
        for lead in leads {
            outfits.extend(composer.best(lead));
        }
        outfits.sort_by(|a, b| a.cost().compare(&b.cost()));
        let least = outfits.first().ok_or_else(no_outfit)?.cost().shortfall;
        let nearest = outfits.partition_point(|outfit| outfit.cost().shortfall == least);
        // A top that nearly suits is better than the same shirt day after day.
        let nearly = outfits.partition_point(|outfit| outfit.cost().shortfall <= least + 1);
        let days = self.kinds.iter().filter(|&&own| own == kind).count();
        let enough = days.div_ceil(2).min(ENOUGH_TO_ROTATE);
        outfits.truncate(nearest.max(nearly.min(enough)));
        Ok(outfits)
    }
}

fn find_items<'a>(within: &'a Recommender, ids: &[String]) -> Result<Vec<&'a Item>> {
    let catalog = within.catalog();
    let mut items = Vec::new();
    for id in ids {
        items.push(catalog.get(id).ok_or_else(|| catalog.unknown(id))?);
    }
    Ok(items)
}

impl Recommender {
    /// An outfit for each day.
    ///
    /// In order of importance: nothing clashes, each day's request is met as nearly as it can be,
    /// no top or dress is repeated while a clean one would do, and the outfits look good and
    /// spread the wear over the other garments. `search` gives the filters and the person's taste.
    ///
    /// # Errors
    /// There are no days or too many, an id is not known, or no outfit at all can be made.
    pub fn plan(&self, options: &PlanOptions, search: &Search) -> Result<Plan> {
        search.check("plan", &["require", "taste"])?;
        let calendar = Calendar::new(self, options, search)?;
        let mut planner = Planner {
            calendar: &calendar,
            nearest: Vec::new(),
            worn_lately: Vec::new(),
            outfits: Vec::new(),
        };
        for item in find_items(self, &options.worn_lately)? {
            planner.worn_lately.extend(calendar.closet.position(item));
        }
        for kind in 0..calendar.needs.len() {
            planner.nearest.push(calendar.nearest_outfits(kind, false)?);
        }
        planner.share_out_leads();
        for _ in 0..ROUNDS {
            if !planner.dress_again() {
                break;
            }
        }
        let drafts: Vec<Draft> = planner.outfits.into_iter().flatten().collect();
        Ok(Plan::new(&calendar.closet, &options.days, &drafts))
    }
}

struct Planner<'a> {
    calendar: &'a Calendar<'a>,
    /// For each kind of day, the best outfit of each lead that will do for it.
    nearest: Vec<Vec<Draft>>,
    worn_lately: Vec<usize>,
    /// For each day, what it wears so far.
    outfits: Vec<Option<Draft>>,
}

impl Planner<'_> {
    /// Gives as many days as possible a clean lead of their own. This is a maximum matching.
    fn share_out_leads(&mut self) {
        let days = self.calendar.kinds.len();
        self.outfits = vec![None; days];
        for day in 0..days {
            let mut is_tried = vec![false; self.calendar.closet.pieces.len()];
            for &piece in &self.worn_lately {
                is_tried[piece] = true;
            }
            self.find_lead(day, &mut is_tried);
        }
    }

    /// Finds a day a lead. If all that would do are taken, it asks their days to take others.
    fn find_lead(&mut self, day: usize, is_tried: &mut [bool]) -> bool {
        let kind = self.calendar.kinds[day];
        for may_take_away in [false, true] {
            for number in 0..self.nearest[kind].len() {
                let lead = self.nearest[kind][number].lead();
                let wearer = self.wearer(lead);
                if is_tried[lead] || wearer.is_some() != may_take_away {
                    continue;
                }
                is_tried[lead] = true;
                if wearer.is_none_or(|wearer| self.find_lead(wearer, is_tried)) {
                    self.outfits[day] = Some(self.nearest[kind][number].clone());
                    return true;
                }
            }
        }
        false
    }

    fn wearer(&self, lead: usize) -> Option<usize> {
        let mut outfits = self.outfits.iter();
        outfits.position(|outfit| outfit.as_ref().is_some_and(|own| own.lead() == lead))
    }

    /// Dresses each day in turn as well as the other days allow, and says whether any changed.
    fn dress_again(&mut self) -> bool {
        let mut has_changed = false;
        for day in 0..self.outfits.len() {
            let before = self.outfits[day].take();
            let after = self.best_outfit(day);
            has_changed |= before.is_none_or(|before| before.members != after.members);
            self.outfits[day] = Some(after);
        }
        has_changed
    }

    fn best_outfit(&self, day: usize) -> Draft {
        let closet = &self.calendar.closet;
        let kind = self.calendar.kinds[day];
        let wear = self.wear(day);
        let mut promising: Vec<&Draft> = self.nearest[kind].iter().collect();
        promising.sort_by(|a, b| promise(a, &wear).total_cmp(&promise(b, &wear)));
        promising.truncate(LEADS_TRIED);

        let composer = Composer {
            closet,
            needs: &self.calendar.needs[kind],
            wear: &wear,
            width: beam_width(closet, 4 * LEADS_TRIED),
            essentials_only: false,
        };
        let mut candidates = Vec::new();
        for known in &promising {
            // With other costs, a narrow beam can miss the outfits that meet the request.
            let found = composer.best(known.lead());
            candidates.extend(found.filter(|own| own.cost().shortfall <= known.cost().shortfall));
        }
        let best = candidates
            .into_iter()
            .min_by(|a, b| a.cost().penalty.total_cmp(&b.cost().penalty));
        let is_clean = wear.as_lead[promising[0].lead()] < REPEATED_LEAD;
        best.filter(|best| !is_clean || wear.as_lead[best.lead()] < REPEATED_LEAD)
            .unwrap_or_else(|| promising[0].clone())
    }

    /// What each piece costs on a day because of what the other days wear.
    fn wear(&self, day: usize) -> Wear {
        let closet = &self.calendar.closet;
        let mut wear = Wear::none(closet);
        for &piece in &self.worn_lately {
            self.add_wearing(&mut wear, piece, Part::Lead, day + 1);
        }
        for (other, outfit) in self.outfits.iter().enumerate() {
            let Some(outfit) = outfit else {
                continue;
            };
            for member in &outfit.members {
                self.add_wearing(&mut wear, member.piece, member.part, day.abs_diff(other));
            }
            if day.abs_diff(other) <= 14 {
                wear.cores.push(WornCore {
                    pieces: outfit.core(),
                    penalty: REPEATED_CORE,
                });
            }
        }
        wear
    }

    /// Counts one wearing of a piece, `gap` days away. The nearer it is, the more it counts.
    fn add_wearing(&self, wear: &mut Wear, piece: usize, part: Part, gap: usize) {
        let nearness = 1.0 + 1.0 / gap as f32;
        let weight = match self.calendar.closet.pieces[piece].garment.role() {
            SHOES | OUTERWEAR | "bag" => 0.6,
            _ => 2.0,
        };
        // Far-off wearings fade, or in a long plan no bag or jacket would be worth its cost.
        let fading = 7.0 / gap.max(7) as f32;
        wear.otherwise[piece] += weight * nearness * fading * fading;
        wear.as_lead[piece] += if part == Part::Lead {
            REPEATED_LEAD * nearness
        } else {
            weight * nearness
        };
    }
}

/// A quick guess at what a lead's best outfit will cost, given the other days.
fn promise(outfit: &Draft, wear: &Wear) -> f32 {
    outfit.cost().penalty + wear.as_lead[outfit.lead()]
}
