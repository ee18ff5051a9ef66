//! Where each part of a product is in one table.

use std::collections::HashSet;
use std::sync::Arc;

use super::platforms::{self, Format, Grouping};
use super::{Columns, UsedColumn};
use crate::catalog::labels::header::{self, Header, Purpose};
use crate::catalog::table::{Row, Table};
use crate::error::{Result, require};
use crate::photo::has_photo_extension;
use crate::schema::{Schema, fold};

/// How many rows are looked at to judge what a column holds.
const SAMPLE_ROWS: usize = 1000;

/// The name of a column or of an option, and what it means.
#[derive(Clone)]
pub struct Field {
    pub header: Arc<Header>,
    /// Whether items keep its values as metadata.
    pub is_kept: bool,
}

/// A column whose cells become metadata, labels and facts.
pub struct DataColumn {
    pub position: usize,
    pub field: Field,
    /// Whether a variant's blank cell is filled from its product's row.
    pub inherits: bool,
}

/// The two columns of one option, such as `Option1 Name` and `Option1 Value`.
pub struct OptionColumns {
    pub name: usize,
    pub value: usize,
}

/// A column that the caller chose as a label.
pub struct ChosenLabel {
    /// Its folded header.
    pub column: String,
    pub attribute: String,
}

/// The position of each column that the importer reads.
pub struct Layout {
    pub format: &'static Format,
    /// The columns that identify a row, the main one first.
    pub ids: Vec<usize>,
    pub sku: Option<usize>,
    /// The column that ties variants to their product.
    pub link: Option<usize>,
    pub image: Option<usize>,
    pub variant_image: Option<usize>,
    pub title: Option<usize>,
    pub role: Option<usize>,
    pub group: Option<usize>,
    pub packed: Option<usize>,
    pub path_list: Option<usize>,
    pub options: Vec<OptionColumns>,
    pub data: Vec<DataColumn>,
    pub labels: Option<Vec<ChosenLabel>>,
    pub currency: Option<String>,
    /// The folded headers that the caller asked to keep.
    keep: Option<HashSet<String>>,
}

impl Layout {
    pub fn new(table: &Table, rows: &[Row], columns: &Columns) -> Result<Self> {
        let chosen_id = table.chosen_column(columns.id.as_deref(), &[])?;
        let format = platforms::recognise(table, chosen_id);
        let sample = &rows[..rows.len().min(SAMPLE_ROWS)];
        let image = table.chosen_column(columns.image.as_deref(), format.image)?;
        let title = table.chosen_column(columns.title.as_deref(), &[])?;
        let mut layout = Self {
            format,
            ids: Vec::new(),
            sku: table.column(platforms::SKU),
            link: table.column(format.link),
            image: image.or_else(|| guess_image(table, sample)),
            variant_image: table.column(format.variant_image),
            title: title.or_else(|| find_title(table)),
            role: table.chosen_column(columns.role.as_deref(), &["role"])?,
            group: table.chosen_column(columns.group.as_deref(), &["group"])?,
            packed: table.column(format.packed),
            path_list: table.column(format.path_list),
            options: find_options(table, format),
            data: Vec::new(),
            labels: None,
            currency: columns.currency.clone(),
            keep: None,
        };
        if let Some(code) = &layout.currency {
            let is_code = code.len() == 3 && code.bytes().all(|byte| byte.is_ascii_alphabetic());
            require(is_code, "currency", "it must be a code such as EUR")?;
        }
        layout.find_ids(table, sample, chosen_id)?;
        layout.choose_labels_and_kept(table, columns)?;
        layout.find_data(table);
        Ok(layout)
    }

    fn find_ids(&mut self, table: &Table, sample: &[Row], chosen: Option<usize>) -> Result<()> {
        self.ids.extend(chosen.filter(|&id| Some(id) != self.link));
        for names in self.format.ids {
            let column = table.column(names);
            // With a column of the caller's choice, a column called `id` is ordinary data.
            if chosen.is_none() || column == self.sku {
                self.ids.extend(column.filter(|id| !self.ids.contains(id)));
            }
        }
        if self.ids.is_empty() && self.link.is_none() {
            self.ids.push(guess_id(table, sample)?);
        }
        Ok(())
    }

    fn choose_labels_and_kept(&mut self, table: &Table, columns: &Columns) -> Result<()> {
        // An option's name is in the rows and not in the header, so it cannot be checked here.
        let names_are_headers = self.options.is_empty() && self.packed.is_none();
        if let Some(entries) = &columns.attributes {
            let mut labels = Vec::new();
            for entry in entries {
                let (column, attribute) = entry.split_once('=').unwrap_or((entry, entry));
                if names_are_headers {
                    table.required_column(column)?;
                }
                labels.push(ChosenLabel {
                    column: fold(column),
                    attribute: attribute.trim().into(),
                });
            }
            self.labels = Some(labels);
        }
        if let Some(names) = &columns.keep {
            for name in names.iter().filter(|_| names_are_headers) {
                table.required_column(name)?;
            }
            self.keep = Some(names.iter().map(|name| fold(name)).collect());
        }
        Ok(())
    }

    fn find_data(&mut self, table: &Table) {
        let mut taken = self.ids.clone();
        taken.extend(
            [self.image, self.variant_image, self.role, self.packed]
                .iter()
                .flatten(),
        );
        for option in &self.options {
            taken.extend([option.name, option.value]);
        }
        for name in self.format.structural {
            taken.extend(table.column(&[name]));
        }
        for (position, name) in table.header.cells().enumerate() {
            if name.is_empty() || taken.contains(&position) {
                continue;
            }
            let field = self.field(name);
            let lower = name.to_lowercase();
            let mut per_variant = self.format.per_variant.iter();
            let is_own = field.header.purpose.is_per_variant()
                || per_variant.any(|start| lower.starts_with(start));
            self.data.push(DataColumn {
                position,
                field,
                inherits: !is_own,
            });
        }
    }

    /// What a column or an option with this name means.
    pub fn field(&self, name: &str) -> Field {
        let is_kept = match &self.keep {
            Some(keep) => keep.contains(&fold(name)) || describes_garment(name),
            None => true,
        };
        Field {
            header: Header::of(name),
            is_kept,
        }
    }

    /// The columns that are used for more than metadata.
    pub fn used_columns(&self, table: &Table) -> Vec<UsedColumn> {
        let mut used = UsedColumns {
            table,
            list: Vec::new(),
        };
        let mut ids = self.ids.iter().copied();
        if self.format.grouping == Grouping::Handle {
            used.add("id", self.link);
        } else {
            used.add("id", ids.next());
            used.add("variants", self.link);
        }
        for column in ids {
            used.add("alias", Some(column));
        }
        used.add("image", self.image);
        used.add("variant image", self.variant_image);
        used.add("title", self.title);
        used.add("role", self.role);
        used.add("group", self.group);
        used.add("attributes", self.packed);
        for option in &self.options {
            used.add("option", Some(option.value));
        }
        let schema = Schema::builtin();
        for column in &self.data {
            if let Some(purpose) = self.purpose_name(&column.field, &schema) {
                used.add(purpose, Some(column.position));
            }
        }
        used.list
    }

    fn purpose_name<'a>(&'a self, field: &Field, schema: &'a Schema) -> Option<&'a str> {
        let Some(labels) = &self.labels else {
            let attribute = field.header.attribute(schema);
            let attribute = attribute.map(|own| schema.attributes()[own].name.as_str());
            return attribute.or(field.header.purpose.name());
        };
        let chosen = labels
            .iter()
            .find(|label| label.column == fold(&field.header.name));
        let fact = field
            .header
            .purpose
            .name()
            .filter(|&name| name != "category");
        chosen.map(|label| label.attribute.as_str()).or(fact)
    }
}

struct UsedColumns<'a> {
    table: &'a Table,
    list: Vec<UsedColumn>,
}

impl UsedColumns<'_> {
    fn add(&mut self, purpose: &str, column: Option<usize>) {
        if column.is_some() {
            self.list.push(UsedColumn {
                purpose: purpose.into(),
                column: self.table.header.get(column).into(),
            });
        }
    }
}

/// Whether a column is read when its item is described, and so has to be kept.
pub(crate) fn describes_garment(name: &str) -> bool {
    let header = Header::of(name);
    let is_words = matches!(
        header.purpose,
        Purpose::Title | Purpose::Tags | Purpose::Brand | Purpose::Size
    );
    is_words || header.attribute(&Schema::builtin()).is_some()
}

fn find_options(table: &Table, format: &Format) -> Vec<OptionColumns> {
    let mut options = Vec::new();
    let Some(headers) = &format.option else {
        return options;
    };
    for number in 1.. {
        let number = number.to_string();
        let name = table.column(&[&headers.name.replace('#', &number)]);
        let value = table.column(&[&headers.value.replace('#', &number)]);
        match name.zip(value) {
            Some((name, value)) => options.push(OptionColumns { name, value }),
            None => break,
        }
    }
    options
}

/// A column called `title`, or else the first with a header such as `name`.
fn find_title(table: &Table) -> Option<usize> {
    let mut headers = table.header.cells();
    let similar = headers.position(|name| Header::of(name).purpose == Purpose::Title);
    table.column(&["title"]).or(similar)
}

fn has_word(name: &str, wanted: &[&str]) -> bool {
    let words = header::words(name);
    words.iter().any(|word| wanted.contains(&word.as_str()))
}

/// The first column that holds the names of photos, or that holds addresses and is named for them.
fn guess_image(table: &Table, sample: &[Row]) -> Option<usize> {
    const WORDS: &[&str] = &[
        "image",
        "images",
        "img",
        "photo",
        "photos",
        "picture",
        "thumbnail",
    ];
    for (column, name) in table.header.cells().enumerate() {
        let mut cells = sample.iter().map(|row| row.get(column));
        let Some(first) = cells.find(|cell| !cell.is_empty()) else {
            continue;
        };
        let first = first.to_lowercase();
        let file = first.split('?').next().unwrap_or(&first);
        let is_photo = has_photo_extension(file);
        let is_named = has_word(name, WORDS) || has_word(name, &["filename", "file"]);
        let is_swatch = has_word(name, &["swatch", "logo", "chart", "variant", "id"]);
        let is_address = first.starts_with("http") && has_word(name, WORDS);
        if !is_swatch && !file.contains('<') && (is_address || (is_photo && is_named)) {
            return Some(column);
        }
    }
    None
}

/// The first column that is named like a code and whose values hardly repeat.
fn guess_id(table: &Table, sample: &[Row]) -> Result<usize> {
    const WORDS: &[&str] = &[
        "id",
        "code",
        "cod",
        "codigo",
        "ref",
        "reference",
        "sku",
        "asin",
        "ean",
        "gtin",
        "upc",
        "barcode",
        "mpn",
        "number",
        "no",
        "nr",
        "artikelnummer",
        "slug",
    ];
    let mut candidates = Vec::new();
    for (column, name) in table.header.cells().enumerate() {
        let distinct: HashSet<&str> = sample.iter().map(|row| row.get(column)).collect();
        let is_unique = 10 * distinct.len() >= 9 * sample.len();
        if is_unique && has_word(name, WORDS) {
            return Ok(column);
        }
        if is_unique && !name.is_empty() && candidates.len() < 5 {
            candidates.push(format!("{name:.40}"));
        }
    }
    let mut advice = String::from("id column; name one with `Columns::id` or --id-column");
    if !candidates.is_empty() {
        advice += &format!(", such as {candidates:?}, whose values differ from row to row");
    }
    Err(table.lacks(&advice))
}
