//! What the name of a column of pairings means.
//!
//! A header is read word by word, so `neg_bottom_id`, `negativeItem` and `Negative 2` all name a
//! negative.

use crate::catalog::labels::header;
use crate::catalog::table;

/// Headers that show which row is the header, where a title stands above it.
pub const COMMON: &[&str] = &[
    "top",
    "bottom",
    "anchor",
    "positive",
    "negative",
    "item1",
    "outfit",
    "outfit id",
    "order",
    "order id",
    "order number",
    "basket",
    "basket id",
    "transaction id",
    "look",
    "set",
    "group",
    "item",
    "item id",
    "sku",
    "lineitem sku",
    "lineitem name",
    "variant sku",
    "product",
    "product id",
    "article id",
];

/// Words that add nothing to what a header means.
const FILLERS: &[&str] = &[
    "id", "ids", "code", "no", "nr", "num", "number", "ref", "idx", "index", "is",
];
const ITEM: &[&str] = &[
    "item",
    "lineitem",
    "line",
    "sku",
    "product",
    "article",
    "variant",
    "variation",
    "garment",
    "handle",
    "asin",
    "stock",
    "member",
    "piece",
];
const SET: &[&str] = &[
    "outfit",
    "order",
    "basket",
    "look",
    "set",
    "transaction",
    "invoice",
    "receipt",
    "cart",
    "purchase",
    "checkout",
    "increment",
    "bundle",
    "group",
];
const CUSTOMER: &[&str] = &[
    "customer", "user", "client", "buyer", "shopper", "wearer", "email",
];
const ANCHOR: &[&str] = &["anchor", "query", "source", "seed"];
const PARTNER: &[&str] = &[
    "positive", "pos", "match", "matching", "partner", "good", "target", "answer",
];
const NEGATIVE: &[&str] = &[
    "negative",
    "negatives",
    "neg",
    "wrong",
    "bad",
    "distractor",
    "mismatch",
    "clash",
    "incompatible",
    "unmatched",
    "non",
    "not",
    "rejected",
];
const ORDINALS: &[&str] = &["first", "second", "third", "left", "right", "a", "b", "c"];
const LABEL: &[&str] = &[
    "label",
    "compatible",
    "compatibility",
    "compat",
    "y",
    "liked",
    "goes",
    "matches",
    "verdict",
];
const RATING: &[&str] = &["rating", "score", "stars", "grade"];
const COUNT: &[&str] = &[
    "count",
    "quantity",
    "qty",
    "times",
    "frequency",
    "freq",
    "n",
    "weight",
    "support",
    "orders",
];
const NAME: &[&str] = &["name", "title", "description"];
const DETAIL: &[&str] = &[
    "price",
    "total",
    "amount",
    "date",
    "time",
    "status",
    "type",
    "category",
    "colour",
    "color",
    "size",
    "role",
    "discount",
    "tax",
    "position",
    "rank",
    "year",
    "season",
    "image",
    "url",
    "row",
    "unnamed",
    "cancelled",
    "canceled",
    "voided",
    "refunded",
    "returned",
    "gift",
];

/// A built-in role, with the words that headers have for it.
struct RoleWords {
    role: &'static str,
    words: &'static [&'static str],
}

const ROLES: &[RoleWords] = &[
    RoleWords {
        role: "top",
        words: &["top", "tops", "upper"],
    },
    RoleWords {
        role: "bottom",
        words: &["bottom", "bottoms", "lower"],
    },
    RoleWords {
        role: "outerwear",
        words: &["outerwear", "outer", "jacket", "coat"],
    },
    RoleWords {
        role: "dress",
        words: &["dress", "dresses"],
    },
    RoleWords {
        role: "shoes",
        words: &["shoes", "shoe", "footwear"],
    },
    RoleWords {
        role: "bag",
        words: &["bag", "bags", "handbag"],
    },
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    /// The item that a triplet's other two are judged with, such as `anchor`.
    Anchor,
    /// An item that goes with the row's others, such as `bottom`, `positive` or `item2`.
    Member,
    /// An item that does not go with them.
    Negative,
    /// An item, with nothing said of its part, such as `sku` or `article_id`.
    Item,
    /// An item's name, such as `Lineitem name`.
    ItemName,
    /// The outfit or order that the row belongs to.
    Set,
    /// The buyer, whose purchases over the years are not one outfit.
    Customer,
    /// Whether the row is good or bad.
    Label,
    /// A mark on some scale, which does not say where good ends.
    Rating,
    /// How often the row happened.
    Count,
    /// Something that plays no part, such as a price or a date.
    Detail,
    Unknown,
}

/// The words of a header, or of a cell.
pub struct Words {
    /// In lower case, without those that add nothing.
    words: Vec<String>,
}

impl Words {
    pub fn new(text: &str) -> Self {
        let mut words = header::words(text);
        words.retain(|word| !FILLERS.contains(&word.as_str()));
        Self { words }
    }

    pub fn has_any(&self, vocabulary: &[&str]) -> bool {
        self.words
            .iter()
            .any(|word| vocabulary.contains(&word.as_str()))
    }

    /// Whether it has words, and all are in `vocabulary`.
    pub fn has_only(&self, vocabulary: &[&str]) -> bool {
        !self.words.is_empty()
            && self
                .words
                .iter()
                .all(|word| vocabulary.contains(&word.as_str()))
    }

    /// Whether it is about one line of an order, and not the whole order.
    pub fn is_about_an_item(&self) -> bool {
        self.has_any(ITEM)
    }

    /// The role that it names.
    pub fn role(&self) -> Option<&'static str> {
        ROLES
            .iter()
            .find(|role| self.has_any(role.words))
            .map(|role| role.role)
    }

    /// The more telling words are looked for first: `top_price` is a detail and not a top.
    pub fn meaning(&self) -> Meaning {
        let is_numbered =
            self.has_any(ORDINALS) || self.words.iter().any(|word| word.parse::<u32>().is_ok());
        if self.has_any(DETAIL) {
            Meaning::Detail
        } else if self.has_any(COUNT) {
            Meaning::Count
        } else if self.has_any(RATING) {
            Meaning::Rating
        } else if self.has_any(NEGATIVE) || self.has_only(&["k"]) {
            Meaning::Negative
        } else if self.has_any(LABEL) {
            Meaning::Label
        } else if self.has_any(CUSTOMER) {
            Meaning::Customer
        } else if self.has_any(NAME) && self.has_any(ITEM) {
            Meaning::ItemName
        } else if self.has_any(ANCHOR) || self.has_only(&["i"]) {
            // The paper calls a top i, a bottom that goes with it j, and one that does not k.
            Meaning::Anchor
        } else if self.has_any(PARTNER) || self.has_only(&["j"]) || self.role().is_some() {
            Meaning::Member
        } else if self.has_any(ITEM) {
            if is_numbered {
                Meaning::Member
            } else {
                Meaning::Item
            }
        } else if self.has_any(SET) {
            Meaning::Set
        } else if self.has_only(&["first", "second", "left", "right"]) {
            Meaning::Member
        } else if self.words.is_empty() {
            // A bare `id`, or the nameless first column of a data frame, numbers the rows.
            Meaning::Detail
        } else {
            Meaning::Unknown
        }
    }
}

/// Whether a label says that its row is good or bad, if it says either.
pub fn truth(cell: &str) -> Option<bool> {
    if cell.parse() == Ok(-1.0) {
        return Some(false);
    }
    match cell.to_lowercase().as_str() {
        "good" | "positive" | "pos" | "match" | "compatible" => Some(true),
        "bad" | "negative" | "neg" | "clash" | "mismatch" | "incompatible" => Some(false),
        _ => table::yes_or_no(cell),
    }
}
