//! What can be said of a garment from its built-in attributes: what it is called, whether it is
//! busy, how dressy and how warm it is.
//!
//! Nothing here affects a score. It only chooses the words for what the model has found, and an
//! attribute that a schema lacks counts as unknown.

use crate::representation::{SURE, SemanticRepresentation};
use crate::schema::NONE;

/// A category is named from this probability on. Between jeans and trousers, either will do.
const NAMEABLE: f32 = 0.4;
/// An element that no label trained, such as a fabric, is named only from this probability on.
const CERTAIN: f32 = 0.7;

/// Calling shorts "swim shorts" wrongly is embarrassing, so some things take even more.
const BEYOND_DOUBT: f32 = 0.93;

const NEUTRALS: &[&str] = &[
    "black", "white", "cream", "beige", "camel", "brown", "grey", "charcoal", "navy",
];

const DENIM_BLUES: &[&str] = &["blue", "light blue"];

/// Some elements of one attribute, and how much each adds to a measure.
struct Sign {
    attribute: &'static str,
    elements: &'static [&'static str],
    weight: f32,
}

const fn sign(attribute: &'static str, elements: &'static [&'static str], weight: f32) -> Sign {
    Sign {
        attribute,
        elements,
        weight,
    }
}

const DRESSINESS: &[Sign] = &[
    sign("category", &["blazer", "court shoes", "clutch"], 2.0),
    sign(
        "category",
        &["blouse", "coat", "trench coat", "loafers"],
        1.0,
    ),
    sign(
        "category",
        &["shirt", "trousers", "skirt", "dress", "handbag"],
        0.5,
    ),
    sign(
        "category",
        &["t-shirt", "tank top", "jeans", "leggings", "puffer"],
        -0.7,
    ),
    sign(
        "category",
        &["sweatshirt", "shorts", "trainers", "backpack"],
        -1.2,
    ),
    sign("category", &["hoodie", "joggers"], -2.0),
    sign("purpose", &["tailoring", "partywear"], 1.0),
    sign("purpose", &["sportswear", "swimwear", "nightwear"], -1.5),
    sign("style", &["smart", "evening"], 1.0),
    sign("style", &["sporty", "streetwear", "beach", "lounge"], -1.0),
    sign(
        "fabric",
        &["satin", "velvet", "lace", "tweed", "chiffon"],
        0.7,
    ),
    sign("details", &["sequins"], 1.5),
    sign("details", &["rips"], -1.0),
    sign("waist", &["drawstring waist"], -0.7),
    sign("heel", &["stiletto heel", "kitten heel"], 1.0),
    sign("shoe style", &["dress shoes"], 1.5),
    sign("shoe style", &["running shoes", "rugged boots"], -1.0),
    sign("shoe style", &["flip-flops", "slippers"], -2.0),
];

const WARMTH: &[Sign] = &[
    sign("category", &["coat", "puffer"], 2.0),
    sign("category", &["sweater", "boots", "ankle boots"], 1.0),
    sign(
        "category",
        &[
            "cardigan",
            "hoodie",
            "sweatshirt",
            "jacket",
            "leather jacket",
        ],
        0.5,
    ),
    sign("category", &["tank top", "camisole", "crop top"], -1.0),
    sign("category", &["shorts", "sandals"], -2.0),
    sign("warmth", &["heavy"], 1.0),
    sign("warmth", &["airy"], -1.0),
    sign("season", &["winter"], 1.0),
    sign("season", &["summer"], -0.7),
    sign(
        "fabric",
        &["chunky-knit", "wool", "tweed", "fur", "corduroy", "velvet"],
        0.8,
    ),
    sign("fabric", &["linen", "crochet", "straw", "chiffon"], -0.8),
    sign("sleeve length", &["no sleeves", "short sleeves"], -0.5),
    sign("purpose", &["swimwear"], -2.0),
    sign("toe shape", &["open toe"], -1.0),
];

/// Whether a garment's likeliest colour is one that catches the eye. Neutrals and denim blues do not.
pub fn has_strong_colour(garment: &SemanticRepresentation) -> bool {
    let Some((colour, _)) = garment.most_likely("colour") else {
        return false;
    };
    !NEUTRALS.contains(&colour) && !DENIM_BLUES.contains(&colour)
}

/// A garment, with the questions that sentences and the rules of dressing ask of it.
#[derive(Clone, Copy)]
pub struct Appearance<'a>(pub &'a SemanticRepresentation);

impl<'a> Appearance<'a> {
    pub fn role(self) -> &'a str {
        self.0.role()
    }

    /// The probability that an attribute is any of these elements.
    pub fn chance(self, attribute: &str, elements: &[&str]) -> f32 {
        let Some(segment) = self.0.segment(attribute) else {
            return 0.0;
        };
        let mut chance = 0.0;
        for (element, probability) in segment.elements() {
            // Most elements are all but ruled out, and their names need not be compared.
            if probability > 0.001 && elements.contains(&element) {
                chance += probability;
            }
        }
        chance
    }

    /// Whether an attribute is probably one of these elements.
    pub fn is(self, attribute: &str, elements: &[&str]) -> bool {
        self.chance(attribute, elements) >= SURE
    }

    /// An attribute's likeliest element, if its probability reaches `least`.
    pub fn element(self, attribute: &str, least: f32) -> Option<&'a str> {
        let (element, probability) = self.0.most_likely(attribute)?;
        (probability >= least).then_some(element)
    }

    /// An attribute's element, if it is certainly one of these.
    pub fn certainly(self, attribute: &str, elements: &[&str]) -> Option<&'a str> {
        self.element(attribute, CERTAIN)
            .filter(|element| elements.contains(element))
    }

    fn measure(self, signs: &[Sign]) -> f32 {
        let mut sum = 0.0;
        for sign in signs {
            sum += sign.weight * self.chance(sign.attribute, sign.elements);
        }
        sum
    }

    /// About -3 for joggers, 0 for a sweater and 3 for a suit jacket.
    pub fn dressiness(self) -> f32 {
        self.measure(DRESSINESS)
    }

    /// About -3 for sandals, 0 for jeans and 3 for a winter coat.
    pub fn warmth(self) -> f32 {
        self.measure(WARMTH)
    }

    /// The everyday word for a category.
    pub fn kind_of_category(category: &str) -> &str {
        match category {
            "puffer" => "puffer jacket",
            "tote" => "tote bag",
            "court shoes" => "heels",
            _ => category,
        }
    }

    /// What kind of garment it is, such as "skirt".
    pub fn kind(self) -> &'a str {
        match self.element("category", NAMEABLE) {
            // This category also holds laced shoes, and nothing tells the two apart.
            Some("loafers") => return "shoes",
            Some(category) => return Self::kind_of_category(category),
            None => {}
        }
        match self.role() {
            "outerwear" => "jacket",
            "bottom" if self.is("category", &["trousers", "jeans", "joggers", "leggings"]) => {
                "trousers"
            }
            role => role,
        }
    }

    /// What a shopper would call it. That is its kind, unless it is made for something special.
    pub fn noun(self) -> &'a str {
        let shoe_styles = ["dress shoes", "running shoes", "flip-flops", "slippers"];
        if let Some(style) = self.certainly("shoe style", &shoe_styles) {
            return style;
        }
        match (self.element("purpose", BEYOND_DOUBT), self.role()) {
            (Some("swimwear"), "bottom") if self.kind() == "shorts" => "swim shorts",
            (Some("swimwear"), "bottom") => "swim bottoms",
            (Some("swimwear"), "top") => "swim top",
            (Some("swimwear"), "dress") => "swimsuit",
            (Some("nightwear"), "bottom") => "pyjama bottoms",
            (Some("nightwear"), "top") => "pyjama top",
            (_, "outerwear") if self.is("fabric", &["fur"]) => "furry coat",
            _ => self.kind(),
        }
    }

    pub fn colour(self) -> Option<&'a str> {
        match self.element("colour", NAMEABLE)? {
            // The colour head takes many a plain grey for silver.
            "silver" if self.surface().is_none() && self.chance("colour", &["silver"]) < 1.0 => {
                Some("grey")
            }
            colour => Some(colour),
        }
    }

    /// Whether its colour goes with any other. Blue jeans count as a neutral.
    pub fn is_neutral(self) -> bool {
        let blue_jeans = self.is("category", &["jeans"]) && self.is("colour", DENIM_BLUES);
        self.print().is_none() && (self.is("colour", NEUTRALS) || blue_jeans)
    }

    /// Whether it is known to have no print and no eye-catching surface.
    pub fn is_plain(self) -> bool {
        self.is("pattern", &["plain", "marled"]) && self.surface().is_none()
    }

    /// A word for its print, such as "floral", if it has one.
    pub fn print(self) -> Option<&'a str> {
        let (pattern, probability) = self.0.most_likely("pattern")?;
        // The pattern head takes some folds and weaves for prints, so it must be sure. Unless a
        // motif bears it out, the boldness head must also not be sure that there is none.
        if self.chance("pattern", &["plain", "marled"]) > 1.0 - CERTAIN {
            return None;
        }
        let has_motif = self
            .element("motif", SURE)
            .is_some_and(|motif| motif != NONE);
        let is_disputed = self.chance("boldness", &[NONE]) > CERTAIN && probability < BEYOND_DOUBT;
        if is_disputed && !has_motif {
            return None;
        }
        if probability < SURE {
            return Some("patterned");
        }
        Some(match (pattern, self.element("motif", SURE)) {
            ("animal-print", Some("leopard spots")) => "leopard",
            ("animal-print", Some("zebra stripes")) => "zebra",
            ("abstract-print", Some("tie-dye")) => "tie-dye",
            ("abstract-print" | "graphic-print" | "slogan", _) => "printed",
            ("geometric", _) => "patterned",
            _ => pattern,
        })
    }

    /// A word for a surface that catches the eye as a print does, such as "sequinned".
    pub fn surface(self) -> Option<&'a str> {
        if self.is("details", &["sequins"]) {
            Some("sequinned")
        } else if self.certainly("texture", &["metallic"]).is_some() {
            Some("metallic")
        } else if self.is("details", &["embroidery"]) {
            Some("embroidered")
        } else {
            self.certainly("fabric", &["lace", "crochet"])
        }
    }
}
