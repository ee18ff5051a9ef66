//! The flags, progress bars and output that the example programs share.

#![allow(dead_code, reason = "each program uses a part of this")]

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressStyle};
use sartor::{
    AttributeClassifier, Catalog, Columns, CompatibilityModel, DescribeOptions, Described, Device, Encoder, Kernel,
    Labels, Photo, Progress, Query, Schema, Search, SemanticRepresentation, Stage,
};
use serde_json::{Value, json};

pub type Result<T = ()> = std::result::Result<T, sartor::Cause>;

/// Runs a program, and prints its failure as one line.
pub fn run<A: clap::Parser>(program: impl FnOnce(A) -> Result) -> ExitCode {
    program(A::parse()).map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

/// A file or folder among the sample garments.
pub fn sample(name: &str) -> String {
    format!("{}/assets/samples/{name}", env!("CARGO_MANIFEST_DIR"))
}

#[derive(Clone, Copy, ValueEnum)]
enum DeviceName {
    Cpu,
    Gpu,
    Ndarray,
}

#[derive(Clone, Copy, ValueEnum)]
enum KernelName {
    Burn,
    Portable,
    Bf16,
    Int8,
    Amx,
}

#[derive(Args)]
#[command(next_help_heading = "Common options")]
pub struct Common {
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    /// Where to compute; gpu needs the feature wgpu, and ndarray the feature ndarray
    #[arg(long, value_enum, default_value = "cpu")]
    device: DeviceName,
    /// A saved model, in place of the built-in one
    #[arg(long, value_name = "F")]
    pub model: Option<PathBuf>,
    /// A saved classifier, in place of the built-in one
    #[arg(long, value_name = "F")]
    pub classifier: Option<PathBuf>,
    /// A JSON file of attributes to add to the classifier, or with roles, a schema of its own
    #[arg(long, value_name = "F")]
    pub schema: Option<PathBuf>,
    /// A folder with the encoder's model.safetensors, in place of the download
    #[arg(long, value_name = "DIR")]
    weights: Option<PathBuf>,
    /// Never download
    #[arg(long)]
    offline: bool,
    /// Threads for the encoder
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// The fastest CPU kernel to allow; int8 turns AMX off
    #[arg(long, value_enum, default_value = "amx")]
    kernel: KernelName,
}

impl Common {
    pub fn device(&self) -> Result<Device> {
        match self.device {
            DeviceName::Cpu => Ok(sartor::cpu()),
            DeviceName::Gpu => Ok(sartor::gpu()?),
            #[cfg(feature = "ndarray")]
            DeviceName::Ndarray => Ok(sartor::ndarray()),
            #[cfg(not(feature = "ndarray"))]
            DeviceName::Ndarray => Err("build with `--features ndarray` for this device".into()),
        }
    }

    pub fn encoder(&self) -> Result<Encoder> {
        let kernel = [Kernel::Burn, Kernel::Portable, Kernel::Bf16, Kernel::Int8, Kernel::Amx][self.kernel as usize];
        let mut builder =
            Encoder::builder(&self.device()?).offline(self.offline).max_kernel(kernel).progress(progress_bar());
        if let Some(folder) = &self.weights {
            builder = builder.weights_folder(folder);
        }
        if let Some(threads) = self.threads {
            builder = builder.threads(threads);
        }
        Ok(builder.build()?)
    }

    pub fn classifier(&self) -> Result<AttributeClassifier> {
        let classifier = match &self.classifier {
            Some(path) => AttributeClassifier::load(path, self.encoder()?)?,
            None => AttributeClassifier::pretrained_with(self.encoder()?)?,
        };
        Ok(match self.schema.as_ref().map(Schema::read).transpose()? {
            None => classifier,
            Some(schema) if schema.roles() == classifier.schema().roles() => {
                classifier.with_attributes(schema.attributes().to_vec())?
            }
            Some(schema) => AttributeClassifier::from_words(classifier.encoder().clone(), &schema)?,
        })
    }

    pub fn model(&self) -> Result<CompatibilityModel> {
        Ok(match &self.model {
            Some(path) => CompatibilityModel::load(path, &self.device()?)?,
            None => CompatibilityModel::pretrained(&self.device()?)?,
        })
    }

    /// Prints `text` for people, or `object` with `--json`.
    pub fn print(&self, text: impl std::fmt::Display, object: Value) -> Result {
        let mut out = std::io::stdout();
        match if self.json { writeln!(out, "{object}") } else { writeln!(out, "{text}") } {
            Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(()),
        }
    }
}

/// A bar on a terminal, and elsewhere a line every few seconds.
fn progress_bar() -> impl Fn(Progress) + Send + Sync {
    let state = std::sync::Mutex::new((None::<ProgressBar>, std::time::Instant::now()));
    move |Progress { stage, done, total, .. }| {
        let (what, count) = match stage {
            Stage::Download => ("downloading the encoder", "{bytes}/{total_bytes}"),
            Stage::Phrases => ("encoding phrases", "{pos}/{len}"),
            _ => ("encoding photos", "{pos}/{len}"),
        };
        let Ok(mut state) = state.lock() else { return };
        let style = || {
            ProgressStyle::with_template(&format!("{what} {{wide_bar}} {count} {{eta}}"))
                .unwrap_or(ProgressStyle::default_bar())
        };
        let bar = state.0.get_or_insert_with(|| ProgressBar::new(total).with_style(style())).clone();
        bar.set_position(done);
        if done == total {
            bar.finish_and_clear();
            state.0 = None;
        } else if bar.is_hidden() && state.1.elapsed().as_secs() >= 5 {
            eprintln!("{what}: {done} of {total}");
            state.1 = std::time::Instant::now();
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Reading ITEMS")]
pub struct Reading {
    /// The column of ids
    #[arg(long, value_name = "COLUMN")]
    id_column: Option<String>,
    /// The column of photos
    #[arg(long, value_name = "COLUMN")]
    image_column: Option<String>,
    /// The column of roles
    #[arg(long, value_name = "COLUMN")]
    role_column: Option<String>,
    /// The column of groups, within which negatives are drawn
    #[arg(long, value_name = "COLUMN")]
    group_column: Option<String>,
    /// The only columns that are labels, each as COLUMN or COLUMN=ATTRIBUTE
    #[arg(long, value_name = "COLUMNS", value_delimiter = ',')]
    attributes: Option<Vec<String>>,
    /// A folder with the files that the image URLs end with
    #[arg(long, value_name = "DIR")]
    images: Option<PathBuf>,
}

impl Reading {
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Catalog> {
        let mut columns = Columns::default();
        (columns.id, columns.image) = (self.id_column.clone(), self.image_column.clone());
        (columns.role, columns.group, columns.attributes) =
            (self.role_column.clone(), self.group_column.clone(), self.attributes.clone());
        Ok(Catalog::open_with(path, &columns)?)
    }

    pub fn options(&self) -> DescribeOptions {
        self.images.iter().fold(DescribeOptions::new(), DescribeOptions::image_folder)
    }

    /// Describes a catalogue from its photos, or with none from its labels: in `schema` if there
    /// is one, or else in its own. One that was saved described stays as it is, unless flags say otherwise.
    pub fn describe(
        &self,
        catalog: &mut Catalog,
        common: &Common,
        classifier: &AttributeClassifier,
        schema: Option<&Schema>,
    ) -> Result {
        let described = match (
            catalog.schema().is_some() && common.classifier.is_none() && common.schema.is_none(),
            catalog.has_photos(),
            schema,
        ) {
            (_, false, Some(schema)) => catalog.describe_labels(schema)?,
            (true, ..) => return Ok(()),
            (false, true, _) => catalog.describe_with(classifier, &self.options())?,
            (false, false, None) => catalog.describe_labels(&label_schema(catalog, common)?)?,
        };
        warn(&described);
        Ok(())
    }

    /// ITEMS, described for a model.
    pub fn described(
        &self,
        path: impl AsRef<Path>,
        common: &Common,
        classifier: &AttributeClassifier,
        model: &CompatibilityModel,
    ) -> Result<Catalog> {
        let mut catalog = self.open(path)?;
        self.describe(&mut catalog, common, classifier, Some(model.schema()))?;
        Ok(catalog)
    }
}

/// The schema for a catalogue's labels: the one in `--schema`, or else its own.
pub fn label_schema(catalog: &Catalog, common: &Common) -> Result<Schema> {
    Ok(common.schema.as_ref().map_or_else(|| catalog.infer_schema(), Schema::read)?)
}

/// Says on standard error what describing left out.
pub fn warn(described: &Described) {
    let unknown = described
        .unknown_labels
        .iter()
        .map(|label| format!("unknown {} {:?} on {} items was not used", label.column, label.label, label.count));
    for lines in
        [Vec::from_iter(unknown), described.skipped.iter().map(|(id, why)| format!("skipped {id}: {why}")).collect()]
    {
        lines.iter().take(10).for_each(|line| eprintln!("{line}"));
        if lines.len() > 10 {
            eprintln!("and {} more like these", lines.len() - 10);
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Filters")]
pub struct Filters {
    /// Only items with this attribute or column value, such as colour=black
    #[arg(long = "where", value_name = "NAME=VALUE")]
    having: Vec<String>,
    /// Only items that share the query's value for this, such as department
    #[arg(long, value_name = "NAME")]
    same: Vec<String>,
}

impl Filters {
    pub fn search(&self, k: usize) -> Result<Search> {
        self.having.iter().try_fold(self.same.iter().fold(Search::best(k), Search::same), |search, filter| {
            let (name, value) =
                filter.split_once('=').ok_or_else(|| format!("--where {filter}: expected NAME=VALUE"))?;
            Ok(search.having(name, value))
        })
    }
}

/// A garment named on the command line.
pub struct Garment {
    pub name: String,
    in_catalog: bool,
    photo: Option<PathBuf>,
    pub representation: SemanticRepresentation,
}

impl Garment {
    pub fn from_photo(path: &str, labels: &Labels, classifier: &AttributeClassifier) -> Result<Self> {
        Ok(Self {
            name: path.into(),
            in_catalog: false,
            photo: Some(path.into()),
            representation: classifier.describe_with(path, labels)?,
        })
    }

    /// An item if the catalogue has this id, and otherwise a photo.
    pub fn find(name: &str, catalog: &Catalog, classifier: &AttributeClassifier) -> Result<Self> {
        let item = catalog.get(name);
        if item.is_none() && Path::new(name).exists() {
            return Self::from_photo(name, &Labels::new(), classifier);
        }
        let representation = catalog
            .representation(name)
            .map_err(|error| format!("{error}{}", if item.is_none() { " (nor is it a file)" } else { "" }))?
            .clone();
        Ok(Self {
            name: name.into(),
            in_catalog: true,
            photo: item.and_then(|item| item.photo()).map(Into::into),
            representation,
        })
    }

    pub fn query(&self) -> Query<'_> {
        if self.in_catalog { Query::Id(&self.name) } else { Query::Garment(&self.representation) }
    }

    /// For a page, which is to be shared, and so does not show folders.
    pub fn card(&self) -> (&str, Option<Photo<'_>>, &SemanticRepresentation) {
        let name = Path::new(&self.name).file_name().and_then(|name| name.to_str()).filter(|_| !self.in_catalog);
        (name.unwrap_or(&self.name), self.photo.as_ref().map(Photo::from), &self.representation)
    }

    pub fn json(&self) -> Value {
        let known = self.representation.segments().filter(|segment| segment.most_likely().is_some());
        let attributes: Value = known.map(|segment| (segment.name(), Value::from_iter(segment.elements()))).collect();
        json!({ "id": self.name, "role": self.representation.role(), "attributes": attributes })
    }
}

impl std::fmt::Display for Garment {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} ({}): {}", self.card().0, self.representation.role(), self.representation)
    }
}

/// One line for each item.
pub fn lines<T: std::fmt::Display>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join("\n")
}

/// A result, with what it is.
pub fn found_line(item: &sartor::Item, score: impl std::fmt::Display) -> String {
    format!("  {}: {score} ({})", item.id(), item.representation().map(ToString::to_string).unwrap_or_default())
}
