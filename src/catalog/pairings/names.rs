//! Finds a product by the name that an order's line gives it, such as `Oxford shirt - Navy / M`.

use std::cell::OnceCell;
use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use crate::catalog::{Catalog, Item};

/// What stands between a product's title and its options.
const BEFORE_OPTIONS: [&str; 3] = [" - ", " – ", " ("];
/// A title that more items share than this names none of them.
const MAX_NAMESAKES: usize = 256;

pub struct ProductNames<'a> {
    catalog: &'a Catalog,
    /// The items with each simplified title. Most tables never need it, so it is made on demand.
    by_title: OnceCell<HashMap<String, Vec<&'a Item>>>,
}

impl<'a> ProductNames<'a> {
    pub fn new(catalog: &'a Catalog) -> Self {
        Self {
            catalog,
            by_title: OnceCell::new(),
        }
    }

    /// The one item that this names. A name that could be either of two items finds neither.
    pub fn find(&self, name: &str) -> Option<&'a Item> {
        let by_title = self.by_title.get_or_init(|| index(self.catalog));
        // A title may have a dash in it, so the longest is tried first.
        let mut title = name;
        loop {
            if let Some(namesakes) = by_title.get(&simplified(title)) {
                return choose(namesakes, &name[title.len()..]);
            }
            let end = BEFORE_OPTIONS
                .iter()
                .filter_map(|mark| title.rfind(mark))
                .max()?;
            title = &title[..end];
        }
    }
}

fn index(catalog: &Catalog) -> HashMap<String, Vec<&Item>> {
    let mut by_title: HashMap<String, Vec<&Item>> = HashMap::new();
    for item in catalog {
        let title = simplified(item.title_text().unwrap_or_default());
        if !title.is_empty() {
            by_title.entry(title).or_default().push(item);
        }
    }
    by_title.retain(|_, namesakes| namesakes.len() <= MAX_NAMESAKES);
    by_title
}

/// Among the looks of one product, the one that has most of the options.
fn choose<'a>(namesakes: &[&'a Item], options: &str) -> Option<&'a Item> {
    let all_options = simplified(options);
    let mut best = None;
    let mut most_matches = None;
    for &item in namesakes {
        // The id of a look ends with its options, as in `oxford/navy`. A line for a colour that is
        // no longer sold must not find the one that is.
        let mut look = item.id().split('/').skip(1).map(simplified);
        if !all_options.is_empty() && !look.all(|option| all_options.contains(&option)) {
            continue;
        }
        let matches = Some(count_matches(item, options));
        if matches > most_matches {
            most_matches = matches;
            best = Some(item);
        } else if matches == most_matches {
            best = None;
        }
    }
    best
}

/// How many of a line's options are among the item's values.
fn count_matches(item: &Item, options: &str) -> usize {
    let mut values: Vec<String> = item.id().split('/').skip(1).map(simplified).collect();
    for (_, value) in item.columns() {
        // A description is no option, and would take long to simplify.
        if value.len() <= 200 {
            values.extend(value.split(['|', '/']).map(simplified));
        }
    }
    let options = options.split(['/', ',']).map(simplified);
    options
        .filter(|option| !option.is_empty() && values.contains(option))
        .count()
}

/// Only the letters and digits, in lower case and without accents.
fn simplified(text: &str) -> String {
    let kept = text.nfkd().filter(|character| character.is_alphanumeric());
    kept.flat_map(char::to_lowercase).collect()
}
