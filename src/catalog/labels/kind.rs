//! Decides from an item's words what kind of thing it is.

use super::texts::{KindCell, Texts};
use crate::schema::{Head, Label, Noun, Phrase, Schema};

/// What one cell says that an item is.
#[derive(Clone, Default)]
pub struct Kind {
    /// Its role, or `None` if the cell names something that has no role.
    pub role: Option<usize>,
    /// Its category, or several if the cell lists alternatives.
    pub categories: Vec<usize>,
    /// What the noun implies, as `jeans` implies denim.
    pub implied: Vec<Label>,
    /// What the cell calls it, if it has no role.
    pub word: Option<String>,
    /// Whether its noun often means something else.
    pub weak: bool,
    /// Whether a more exact cell may change its category.
    pub broad: bool,
    /// Whether its categories are exactly what the cell says, and not read from its words.
    pub exact: bool,
}

impl Kind {
    fn of_head(phrase: &Phrase, head: &Head) -> Self {
        let Noun {
            role,
            category,
            weak,
            broad,
        } = head.noun;
        Self {
            role,
            categories: category.into_iter().collect(),
            implied: head.labels.to_vec(),
            word: role.is_none().then(|| phrase.text_of(head)),
            weak,
            broad,
            exact: false,
        }
    }

    /// What two alternatives have in common, if they have the same role.
    fn either(mut self, other: Self) -> Option<Self> {
        if self.weak != other.weak {
            return Some(if self.weak { other } else { self });
        }
        if self.role != other.role {
            return None;
        }
        if self.categories != other.categories {
            self.broad = true;
        }
        if self.categories.is_empty() || other.categories.is_empty() {
            self.categories.clear();
        } else {
            self.categories.extend(other.categories);
            self.categories.sort_unstable();
            self.categories.dedup();
        }
        self.implied.retain(|label| other.implied.contains(label));
        Some(self)
    }

    /// Whether it settles the role, or that there is none.
    fn is_sure(&self) -> bool {
        !self.weak && (self.role.is_some() || self.word.is_some())
    }

    fn is_exact_enough(&self) -> bool {
        !self.categories.is_empty() && !self.broad
    }

    /// Whether it is as general as `Bags`, `Shoes` or `Outerwear`.
    fn is_department(&self) -> bool {
        self.broad && self.categories.is_empty()
    }

    /// Whether it is sure that the thing has no role.
    pub fn is_not_clothes(&self) -> bool {
        self.role.is_none() && self.word.is_some() && !self.weak
    }
}

/// What a title calls its product. Of `Jacket and Scarf`, it is the garment.
fn of_title(title: &Phrase) -> Option<Kind> {
    let heads = title.heads();
    let garment = heads.iter().rfind(|head| head.noun.role.is_some());
    Some(Kind::of_head(title, garment.or(heads.last())?))
}

/// What one step of a path says. A list whose entries differ in role says nothing.
fn of_step(schema: &Schema, step: &str) -> Option<Kind> {
    let phrase = if step.contains(',') {
        Phrase::new(schema, &step.replace(',', "&"))
    } else {
        Phrase::new(schema, step)
    };
    let heads = phrase.heads();
    let mut kind = Kind::of_head(&phrase, heads.first()?);
    for head in &heads[1..] {
        kind = kind.either(Kind::of_head(&phrase, head))?;
    }
    Some(kind)
}

/// What a path such as `Women > Tops > Sweaters` says. The last step that names something counts,
/// unless an earlier one is sure that it is not clothing, as in `Pet supplies > Coats`.
fn of_path(schema: &Schema, path: &str) -> Option<Kind> {
    let uses_slashes = !path.contains('>') && path.matches('/').count() >= 2;
    let separator = if uses_slashes { '/' } else { '>' };
    let mut found: Option<Kind> = None;
    for step in path.split(separator) {
        let Some(kind) = of_step(schema, step) else {
            continue;
        };
        // A list such as `Jewellery & Accessories` may well have bags under it.
        if kind.is_not_clothes() && !step.contains(['&', ',']) && !step.contains(" and ") {
            return Some(kind);
        }
        // `Jackets > Denim` holds jackets, and `Bottoms > Denim` holds jeans.
        let only_describes = kind.weak
            && kind.role.is_some()
            && found
                .as_ref()
                .is_some_and(|found| !found.weak && found.role != kind.role);
        if !only_describes {
            found = Some(kind);
        }
    }
    found
}

/// What a cell says. It may list several paths, with a bar or a semicolon between them.
pub fn of_cell(schema: &Schema, cell: &KindCell) -> Option<Kind> {
    let mut from_words: Option<Kind> = None;
    for path in cell.text.split(['|', ';']) {
        let Some(kind) = of_path(schema, path) else {
            continue;
        };
        from_words = match from_words {
            // A product is often listed under `Tops` as well as under `Tops > Sweaters`.
            Some(first) if first.role == kind.role && kind.categories.is_empty() => Some(first),
            Some(first) if first.role == kind.role && first.categories.is_empty() => Some(kind),
            Some(first) => first.either(kind),
            None => Some(kind),
        };
        if from_words.is_none() {
            break;
        }
    }
    let Some(categories) = exact_categories(schema, cell.text) else {
        return from_words;
    };
    // The schema knows the whole label, and its own word for it wins over the vocabulary's.
    let words = from_words.unwrap_or_default();
    if words.is_not_clothes() && cell.text.contains('>') {
        return Some(words);
    }
    let category = schema.category()?;
    let role = categories.iter().find_map(|&element| {
        schema.only_role(schema.dimension(Label {
            attribute: category,
            element,
        }))
    });
    Some(Kind {
        role: role.or(words.role),
        categories,
        implied: Vec::new(),
        word: words.word.filter(|_| role.is_none()),
        weak: words.weak && role.is_none(),
        broad: words.broad && cell.rank > 0,
        exact: true,
    })
}

/// The elements of `category` that a label names, if the schema knows every one.
fn exact_categories(schema: &Schema, label: &str) -> Option<Vec<usize>> {
    let found = schema.find_elements(schema.category()?, label);
    let elements: Vec<usize> = found.into_iter().collect::<Result<_, _>>().ok()?;
    (!elements.is_empty()).then_some(elements)
}

/// What the tags call an item, if all that name something agree on its role.
fn of_tags(schema: &Schema, tags: &[&str]) -> Option<Kind> {
    let mut found: Option<Kind> = None;
    for tag in tags {
        let value = tag.rsplit(':').next().unwrap_or(tag);
        let Some(kind) = of_step(schema, value).filter(|kind| !kind.weak) else {
            continue;
        };
        found = match found {
            Some(first) if first.role != kind.role => return None,
            Some(first) if kind.categories.is_empty() => Some(first),
            Some(first) if !first.categories.is_empty() => first.either(kind),
            _ => Some(kind),
        };
    }
    found
}

/// What an item's cells say that it is, all together.
///
/// The first sure cell settles the role, in this order: the columns from the most exact, the
/// title, and the tags. A role that the caller gave comes before them all. Cells that agree with
/// that role may then make the category more exact.
pub fn decide(
    schema: &Schema,
    texts: &Texts,
    title: Option<&Phrase>,
    given_role: Option<usize>,
    has_photo: bool,
) -> Option<Kind> {
    let mut kinds = Vec::new();
    for cell in &texts.kinds {
        let Some(kind) = of_cell(schema, cell) else {
            continue;
        };
        let is_final = kind.role.is_some() && !kind.weak && kind.is_exact_enough();
        kinds.push(kind);
        if is_final {
            break;
        }
    }
    let from_title = title.and_then(of_title);
    // Shops keep wallets under `Bags`, and laces under `Shoes`.
    if let Some(kind) = from_title.as_ref().filter(|kind| kind.is_not_clothes())
        && given_role.is_none()
        && kinds.iter().all(|kind| kind.weak || kind.is_department())
    {
        return Some(kind.clone());
    }
    // A photo is a better guide than a word with several meanings.
    kinds.extend(from_title.filter(|kind| !(kind.weak && has_photo)));
    if !kinds.iter().any(Kind::is_sure) {
        kinds.extend(of_tags(schema, &texts.tags));
    }

    let mut decided = match given_role {
        Some(role) => Kind {
            role: Some(role),
            ..Kind::default()
        },
        None => surest(&kinds)?.clone(),
    };
    for kind in kinds {
        // A label of the schema's own stands even if the caller gave the item another role.
        let fits = kind.role == decided.role
            || (kind.exact && (given_role.is_some() || kind.role.is_none()));
        let chooses_one = matches!(kind.categories[..], [one] if decided.categories.contains(&one));
        let says_more = decided.categories.is_empty()
            || (!kind.weak && (chooses_one || kind.is_exact_enough()));
        if fits && !decided.is_exact_enough() && !kind.categories.is_empty() && says_more {
            decided.categories = kind.categories;
            decided.broad = kind.broad;
            decided.exact = kind.exact;
            decided.implied = kind.implied;
        }
    }
    Some(decided)
}

/// The first kind that is sure, or else the first that has a role, or else the first.
fn surest(kinds: &[Kind]) -> Option<&Kind> {
    let sure = kinds.iter().find(|kind| kind.is_sure());
    let with_role = kinds.iter().find(|kind| kind.role.is_some());
    sure.or(with_role).or(kinds.first())
}
