//! The flags that every program has: the device, the encoder, the classifier and the model.

use std::io::Write;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressStyle};
use sartor::{
    AttributeClassifier, CompatibilityModel, Device, Encoder, Kernel, Progress, Schema, Stage,
};
use serde_json::Value;

use super::Result;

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
        let kernel = [
            Kernel::Burn,
            Kernel::Portable,
            Kernel::Bf16,
            Kernel::Int8,
            Kernel::Amx,
        ][self.kernel as usize];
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
        Ok(match self.schema.as_ref().map(Schema::read).transpose()? {
            None => classifier,
            #[cfg(not(feature = "words"))]
            Some(_) => return Err("--schema needs the feature `words`".into()),
            #[cfg(feature = "words")]
            Some(schema) if schema.roles() == classifier.schema().roles() => {
                classifier.with_attributes(schema.attributes().to_vec())?
            }
            #[cfg(feature = "words")]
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
        match if self.json {
            writeln!(out, "{object}")
        } else {
            writeln!(out, "{text}")
        } {
            Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(()),
        }
    }
}

/// A bar on a terminal, and elsewhere a line every few seconds.
fn progress_bar() -> impl Fn(Progress) + Send + Sync {
    let state = std::sync::Mutex::new((None::<ProgressBar>, std::time::Instant::now()));
    move |Progress {
              stage, done, total, ..
          }| {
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
        let bar = state
            .0
            .get_or_insert_with(|| ProgressBar::new(total).with_style(style()))
            .clone();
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
