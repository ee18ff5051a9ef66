//! Makes the table equal to a catalogue.

use std::collections::HashMap;

use postgres::Transaction;
use postgres::binary_copy::BinaryCopyInWriter;
use postgres::types::Type;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::row::{self, COLUMNS, DEFINITION, Row};
use super::{Database, to_json};
use crate::catalog::{Catalog, Item};
use crate::error::Result;
use crate::model::CompatibilityModel;
use crate::search::pool;
use crate::search::summary::Summary;

/// The rows that are made and sent at a time, which bounds the memory that a sync needs.
const BATCH: usize = 8192;

/// What [`Database::sync`] did, in rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Synced {
    /// Items that the table did not have.
    pub inserted: usize,
    /// Items that had changed.
    pub updated: usize,
    /// Items that have left the catalogue.
    pub deleted: usize,
    /// Items that were left as they were.
    pub unchanged: usize,
    /// Items that were left out, because they have not been described.
    pub undescribed: usize,
}

/// A sync that is under way.
struct Syncing<'a> {
    transaction: Transaction<'a>,
    table: &'a str,
    /// The digest of each stored row that has not been met in the catalogue yet.
    stored: HashMap<String, i64>,
    /// Whether the stored rows were made with the model that is in use now.
    same_model: bool,
    synced: Synced,
}

impl Database {
    /// Makes the table hold exactly the catalogue's described items.
    ///
    /// Only rows that differ are written, all in one transaction, so queries see either the old
    /// catalogue or the new one. The extension and the table are created if they are missing.
    ///
    /// # Errors
    /// The catalogue has no described items, the model was not made for them, or the database
    /// failed. The table is then unchanged.
    pub fn sync(&mut self, catalog: &Catalog) -> Result<Synced> {
        let summary = Summary::of(catalog, &self.model)?;
        let mut syncing = Syncing {
            transaction: self.client.transaction()?,
            table: &self.table,
            stored: HashMap::new(),
            same_model: false,
            synced: Synced::default(),
        };
        let is_new = syncing.create_tables()?;
        syncing.read_stored(&self.fingerprint)?;
        for items in catalog.iter().as_slice().chunks(BATCH) {
            let rows = pool::install(|| make_rows(items, &self.model, &summary))?;
            syncing.synced.undescribed += items.len() - rows.len();
            syncing.write(rows)?;
        }
        let gone: Vec<String> = syncing.stored.drain().map(|(id, _)| id).collect();
        syncing.synced.deleted = gone.len();
        syncing.delete(&gone)?;
        syncing.write_summary(&self.fingerprint, &summary)?;
        if is_new {
            syncing.create_indexes()?;
        }
        syncing.transaction.commit()?;
        Ok(syncing.synced)
    }
}

fn make_rows(items: &[Item], model: &CompatibilityModel, summary: &Summary) -> Result<Vec<Row>> {
    let rows = items.par_iter().filter_map(|item| {
        let garment = item.representation()?;
        Some(Row::new(item, garment, model, summary))
    });
    rows.collect()
}

impl Syncing<'_> {
    /// Returns whether the table of items had to be made. One that is there is used as it is, so
    /// it may be partitioned.
    fn create_tables(&mut self) -> Result<bool> {
        let table = self.table;
        // Two syncs of one table take turns.
        let lock = row::digest(["sartor sync", table]);
        self.transaction
            .execute("SELECT pg_advisory_xact_lock($1)", &[&lock])?;
        let quoted = format!(r#""{table}""#);
        let missing = self
            .transaction
            .query_one("SELECT to_regclass($1) IS NULL", &[&quoted])?;
        let is_new: bool = missing.try_get(0)?;
        if is_new {
            self.transaction.batch_execute(&format!(
                "CREATE EXTENSION IF NOT EXISTS vector;
                 CREATE TABLE {quoted} ({DEFINITION});
                 ALTER TABLE {quoted} ALTER latent SET STORAGE PLAIN;
                 ALTER TABLE {quoted} ALTER terms SET STORAGE MAIN"
            ))?;
        }
        self.transaction.batch_execute(&format!(
            r#"CREATE TABLE IF NOT EXISTS "{table}_summary"
               (model text NOT NULL, digest bigint NOT NULL, summary text NOT NULL)"#
        ))?;
        Ok(is_new)
    }

    /// An index is far quicker to build after the first rows than to keep up while they come in.
    fn create_indexes(&mut self) -> Result<()> {
        let table = self.table;
        Ok(self.transaction.batch_execute(&format!(
            r#"CREATE INDEX ON "{table}" USING gin (terms);
               CREATE INDEX ON "{table}" (role);
               ANALYZE "{table}" (role, kind, terms)"#
        ))?)
    }

    fn read_stored(&mut self, fingerprint: &str) -> Result<()> {
        let table = self.table;
        let statement = format!(r#"SELECT 1 FROM "{table}_summary" WHERE model = $1"#);
        self.same_model = !self
            .transaction
            .query(&statement, &[&fingerprint])?
            .is_empty();
        let statement = format!(r#"SELECT id, digest FROM "{table}""#);
        for row in self.transaction.query(&statement, &[])? {
            self.stored.insert(row.try_get(0)?, row.try_get(1)?);
        }
        Ok(())
    }

    /// A changed row is deleted and copied in again. Unlike an upsert, that also works on a table
    /// whose partitions are on other servers.
    fn write(&mut self, rows: Vec<Row>) -> Result<()> {
        let mut outdated = Vec::new();
        let mut fresh = Vec::new();
        for row in rows {
            match self.stored.remove(&row.id) {
                Some(digest) if digest == row.digest && self.same_model => {
                    self.synced.unchanged += 1;
                    continue;
                }
                Some(_) => {
                    self.synced.updated += 1;
                    outdated.push(row.id.clone());
                }
                None => self.synced.inserted += 1,
            }
            fresh.push(row);
        }
        self.delete(&outdated)?;
        self.copy_in(&fresh)
    }

    fn delete(&mut self, ids: &[String]) -> Result<()> {
        let statement = format!(r#"DELETE FROM "{}" WHERE id = ANY($1)"#, self.table);
        for ids in ids.chunks(BATCH) {
            self.transaction.execute(&statement, &[&ids])?;
        }
        Ok(())
    }

    fn copy_in(&mut self, rows: &[Row]) -> Result<()> {
        if rows.is_empty() {
            return Ok(());
        }
        let table = self.table;
        // The type of a vector has another number in each database, so the server is asked.
        let described = self
            .transaction
            .prepare(&format!(r#"SELECT {COLUMNS} FROM "{table}""#))?;
        let columns = described.columns().iter();
        let types: Vec<Type> = columns.map(|column| column.type_().clone()).collect();
        let statement = format!(r#"COPY "{table}" ({COLUMNS}) FROM STDIN WITH (FORMAT binary)"#);
        let mut writer = BinaryCopyInWriter::new(self.transaction.copy_in(&statement)?, &types);
        for row in rows {
            writer.write(&row.values())?;
        }
        writer.finish()?;
        Ok(())
    }

    fn write_summary(&mut self, fingerprint: &str, summary: &Summary) -> Result<()> {
        let table = self.table;
        let json = to_json(summary)?;
        let digest = row::digest([&json]);
        self.transaction
            .execute(&format!(r#"DELETE FROM "{table}_summary""#), &[])?;
        let statement = format!(r#"INSERT INTO "{table}_summary" VALUES ($1, $2, $3)"#);
        self.transaction
            .execute(&statement, &[&fingerprint, &digest, &json])?;
        Ok(())
    }
}
