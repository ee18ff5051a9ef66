//! The flags and the set-up of the programs that search a catalogue.

use std::path::PathBuf;

use clap::Args;
use sartor::{AttributeClassifier, CompatibilityModel, Output, Recommender};

use super::{Common, Filters, Reading, Result, sample};

#[derive(Args)]
pub struct Shopping {
    /// Also write a page
    #[arg(long, value_name = "F")]
    pub html: Option<PathBuf>,
    #[command(flatten)]
    pub filters: Filters,
    #[command(flatten)]
    reading: Reading,
    #[command(flatten)]
    pub common: Common,
}

impl Shopping {
    /// The classifier, the model, and ITEMS or else the samples, ready to search.
    pub fn open(
        &self,
        items: Option<String>,
    ) -> Result<(AttributeClassifier, CompatibilityModel, Recommender)> {
        if let Some(path) = &self.html {
            Output::Page.check(path)?;
        }
        let classifier = self.common.classifier()?;
        let model = self.common.model()?;
        let mut catalog = self.reading.open(items.unwrap_or(sample("")))?;
        self.reading
            .describe(&mut catalog, &self.common, &classifier, Some(&model))?;
        let shop = Recommender::new(&model, catalog)?;
        Ok((classifier, model, shop))
    }
}
