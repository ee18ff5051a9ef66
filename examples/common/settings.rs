//! The flags that every program has: the device, the encoder, the classifier and the model.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressStyle};
use sartor::{AttributeClassifier, CompatibilityModel, Device, Encoder, Kernel, Progress, Stage};
use serde_json::Value;

use super::Result;

#[derive(Clone, Copy, ValueEnum)]
enum DeviceName {
    Cpu,
    Gpu,
    SoftwareGpu,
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
    /// Where to compute; the two gpus need the feature wgpu, and ndarray the feature ndarray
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
    /// The last CPU kernel to consider; amx is experimental
    #[arg(long, value_enum, default_value = "int8")]
    kernel: KernelName,
}

impl Common {
    pub fn device(&self) -> Result<Device> {
        match self.device {
            DeviceName::Cpu => Ok(sartor::cpu()),
            DeviceName::Gpu => Ok(sartor::gpu()?),
            DeviceName::SoftwareGpu => Ok(sartor::software_gpu()?),
            #[cfg(feature = "ndarray")]
            DeviceName::Ndarray => Ok(sartor::ndarray()),
            #[cfg(not(feature = "ndarray"))]
            DeviceName::Ndarray => Err("build with `--features ndarray` for this device".into()),
        }
    }

    pub fn encoder(&self) -> Result<Encoder> {
        let kernel = match self.kernel {
            KernelName::Burn => Kernel::Burn,
            KernelName::Portable => Kernel::Portable,
            KernelName::Bf16 => Kernel::Bf16,
            KernelName::Int8 => Kernel::Int8,
            KernelName::Amx => Kernel::Amx,
        };
        let mut builder = Encoder::builder(&self.device()?)
            .offline(self.offline)
            .max_kernel(kernel)
            .progress(progress_bar());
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
        match &self.schema {
            None => Ok(classifier),
            #[cfg(feature = "words")]
            Some(path) => Ok(classifier.with_schema(&sartor::Schema::read(path)?)?),
            #[cfg(not(feature = "words"))]
            Some(_) => Err("--schema needs the feature `words`".into()),
        }
    }

    pub fn model(&self) -> Result<CompatibilityModel> {
        Ok(match &self.model {
            Some(path) => CompatibilityModel::load(path, &self.device()?)?,
            None => CompatibilityModel::pretrained(&self.device()?)?,
        })
    }

    /// Prints `text` for people, or `object` with `--json`.
    pub fn print(&self, text: impl std::fmt::Display, object: Value) -> Result {
        let output = if self.json {
            printable_json(&object)
        } else {
            printable(&text.to_string())
        };
        match writeln!(std::io::stdout(), "{output}") {
            // The reader has stopped early, as `head` does.
            Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
            outcome => Ok(outcome?),
        }
    }
}

/// Whether a terminal would act on this character, or reorder the text around it.
fn is_unsafe_to_print(character: char) -> bool {
    let changes_direction = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    changes_direction || (character.is_control() && character != '\n' && character != '\t')
}

/// The text with its control characters spelt out, because ids and labels come from users' files.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if is_unsafe_to_print(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// JSON escapes only the lowest control characters by itself. Escaping more keeps its meaning.
fn printable_json(object: &Value) -> String {
    let mut shown = String::new();
    for character in object.to_string().chars() {
        if is_unsafe_to_print(character) {
            shown += &format!("\\u{:04x}", u32::from(character));
        } else {
            shown.push(character);
        }
    }
    shown
}

/// A progress callback that draws a bar on a terminal, and elsewhere prints a line now and then.
pub fn progress_bar() -> impl Fn(Progress) + Send + Sync {
    let display = Mutex::new(ProgressDisplay {
        bar: None,
        last_line: Instant::now(),
    });
    move |progress| {
        if let Ok(mut display) = display.lock() {
            display.show(progress);
        }
    }
}

struct ProgressDisplay {
    /// The bar of the work that is under way, with its stage.
    bar: Option<(Stage, ProgressBar)>,
    last_line: Instant,
}

impl ProgressDisplay {
    fn show(&mut self, progress: Progress) {
        let Progress {
            stage, done, total, ..
        } = progress;
        if let Some((_, finished)) = self.bar.take_if(|(shown, _)| *shown != stage) {
            finished.finish_and_clear();
        }
        let (_, bar) = self
            .bar
            .get_or_insert_with(|| (stage, new_bar(stage, total)));
        bar.set_position(done);
        if done == total {
            bar.finish_and_clear();
            self.bar = None;
        } else if bar.is_hidden() && self.last_line.elapsed() >= Duration::from_secs(5) {
            eprintln!("{}: {done} of {total}", activity(stage));
            self.last_line = Instant::now();
        }
    }
}

fn activity(stage: Stage) -> &'static str {
    match stage {
        Stage::Download => "downloading the encoder",
        Stage::Phrases => "encoding phrases",
        Stage::Looks => "completing looks",
        _ => "encoding photos",
    }
}

fn new_bar(stage: Stage, total: u64) -> ProgressBar {
    let count = if stage == Stage::Download {
        "{bytes}/{total_bytes}"
    } else {
        "{pos}/{len}"
    };
    let template = format!("{} {{wide_bar}} {count} {{eta}}", activity(stage));
    let style = ProgressStyle::with_template(&template).expect("the template is valid");
    ProgressBar::new(total).with_style(style)
}
