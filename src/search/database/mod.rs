//! A catalogue in PostgreSQL with pgvector, for shops that are past one machine.
//!
//! What a filter means (`clause`) and how a list is ordered (`ranking`) are shared with the search
//! in memory. This module only stores rows and turns those rules' requests into SQL.

mod queries;
mod row;
mod sql;
mod sync;

use std::fmt;
use std::sync::Arc;

use postgres::{Client, IsolationLevel, NoTls, Transaction};

use super::summary::Summary;
use crate::error::{Error, Result, require};
use crate::model::CompatibilityModel;
pub use sync::Synced;

const DEFAULT_TABLE: &str = "sartor_items";

/// A connection to a catalogue in PostgreSQL. It answers as a
/// [`Recommender`](crate::Recommender) of the same catalogue does.
///
/// Every call blocks, and uses its one connection. Give each thread a `Database` of its own.
///
/// ```no_run
/// use sartor::{Catalog, CompatibilityModel, Database, Search};
///
/// let model = CompatibilityModel::pretrained(&sartor::cpu())?;
/// let mut shop = Database::connect("host=localhost user=shop", &model)?;
/// shop.sync(&Catalog::open("products.sartor")?)?;
/// for found in shop.recommend("linen-shirt/white", &Search::best(5))? {
///     println!("{}: {}", found.id, found.score);
/// }
/// # Ok::<(), sartor::Error>(())
/// ```
pub struct Database {
    client: Client,
    model: CompatibilityModel,
    fingerprint: String,
    /// It has been checked, so it can be written into SQL.
    table: String,
    /// The summary that was last read. It is read again only after a sync has changed it.
    summary: Option<KnownSummary>,
}

struct KnownSummary {
    digest: i64,
    summary: Arc<Summary>,
}

/// One query's view of the database. A sync that commits meanwhile does not show in it.
struct Snapshot<'a> {
    transaction: Transaction<'a>,
    summary: Arc<Summary>,
    model: &'a CompatibilityModel,
    table: &'a str,
}

impl Database {
    /// Connects without TLS, given a URL or a string such as `host=localhost user=shop`. For TLS,
    /// make the client yourself and pass it to [`new`](Self::new).
    pub fn connect(address: &str, model: &CompatibilityModel) -> Result<Self> {
        Ok(Self::new(Client::connect(address, NoTls)?, model))
    }

    /// Uses a client of the `postgres` crate.
    pub fn new(client: Client, model: &CompatibilityModel) -> Self {
        Self {
            client,
            model: model.clone(),
            fingerprint: model.fingerprint(),
            table: DEFAULT_TABLE.into(),
            summary: None,
        }
    }

    /// Uses this table in place of `sartor_items`. A second one is named after it, with `_summary`.
    ///
    /// # Errors
    /// The name is not up to 48 lower-case letters, digits and underscores.
    pub fn table(mut self, name: &str) -> Result<Self> {
        let mut letters = name.bytes();
        let is_plain = letters.all(|letter| matches!(letter, b'a'..=b'z' | b'0'..=b'9' | b'_'));
        require(
            is_plain && (1..=48).contains(&name.len()),
            "table",
            "its name must be 1 to 48 lower-case letters, digits and underscores",
        )?;
        self.table = name.into();
        self.summary = None;
        Ok(self)
    }

    fn snapshot(&mut self) -> Result<Snapshot<'_>> {
        let builder = self.client.build_transaction().read_only(true);
        let mut transaction = builder
            .isolation_level(IsolationLevel::RepeatableRead)
            .start()?;
        let table = &self.table;
        let known = self.summary.as_ref().map(|known| known.digest);
        let statement = format!(
            r#"SELECT model, digest, CASE WHEN digest = $1 THEN NULL ELSE summary END
               FROM "{table}_summary""#
        );
        let row = match transaction.query_one(&statement, &[&known]) {
            Err(error) if error.code() == Some(&postgres::error::SqlState::UNDEFINED_TABLE) => {
                let reason = format!("no catalogue has been synced into the table {table}");
                return Err(Error::Empty(reason));
            }
            outcome => outcome?,
        };
        if row.try_get::<_, &str>(0)? != self.fingerprint {
            let reason = format!("the table {table} was synced with another model; sync it again");
            return Err(Error::Mismatch(reason));
        }
        let summary = match (row.try_get::<_, Option<&str>>(2)?, &self.summary) {
            (None, Some(known)) => known.summary.clone(),
            (json, _) => Arc::new(from_json(json.unwrap_or_default())?),
        };
        self.summary = Some(KnownSummary {
            digest: row.try_get(1)?,
            summary: summary.clone(),
        });
        Ok(Snapshot {
            transaction,
            summary,
            model: &self.model,
            table,
        })
    }
}

fn from_json<T: serde::de::DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|cause| Error::Database(cause.into()))
}

fn to_json(value: &impl serde::Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|cause| Error::Database(cause.into()))
}

/// The client's own message is only "db error", so the cause that it holds is written out too.
impl From<postgres::Error> for Error {
    fn from(error: postgres::Error) -> Self {
        match std::error::Error::source(&error) {
            Some(cause) => Self::Database(format!("{error}: {cause}").into()),
            None => Self::Database(error.into()),
        }
    }
}

impl fmt::Debug for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Database")
            .field("table", &self.table)
            .finish_non_exhaustive()
    }
}
