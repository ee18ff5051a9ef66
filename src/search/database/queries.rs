//! Recommendations and similar items, from the table.

use pgvector::Vector;

use super::row::{ITEM_COLUMNS, alias_term, read_item};
use super::sql::Parameters;
use super::{Database, Snapshot};
use crate::catalog::Item;
use crate::error::{Error, Result, require};
use crate::math;
use crate::search::clause::{Clause, Rules, Subject};
use crate::search::ranking::{Candidate, ListShape, Pass, Ranking, Tally};
use crate::search::similar::{Comparison, RoleClause, Space, unit_vector};
use crate::search::{Likeness, Match, Query, Search, Similarity, recommend};

/// A scan costs the same however few rows it returns, and some rows are then passed over. So each
/// asks for this many times what is wanted.
const OVERFETCH: usize = 8;

/// The items of one role that a query may find.
struct Scope<'a> {
    role: &'a str,
    clause: &'a Clause,
    /// The query's own id, which is never a result.
    own: Option<&'a str>,
}

/// The rows that a pass has no more use for.
#[derive(Default)]
struct Exhausted {
    ids: Vec<String>,
    kinds: Vec<i64>,
}

struct Fetched {
    id: String,
    kind: u32,
    latent: Vec<f32>,
    /// Its inner product with the ranking's direction.
    product: f32,
}

impl Database {
    /// As [`Recommender::recommend`](crate::Recommender::recommend).
    ///
    /// # Errors
    /// As there. A search with a closure or a taste is refused, since those cannot run in SQL.
    pub fn recommend<'q>(
        &mut self,
        query: impl Into<Query<'q>>,
        search: &Search,
    ) -> Result<Vec<Match>> {
        search.check("recommend", &recommend::OPTIONS)?;
        check_runs_in_sql(search)?;
        let mut snapshot = self.snapshot()?;
        let item;
        let subject = match query.into() {
            Query::Id(id) => {
                item = snapshot.item(id)?;
                Subject::of_item(&item)?
            }
            Query::Garment(garment) => Subject::of_garment(garment),
        };
        let model = snapshot.model;
        let schema = model.schema();
        let summary = snapshot.summary.clone();
        let garment = subject.garment.aligned(schema)?;
        let role = summary.target_role(model, garment.role, search.role.as_deref())?;
        let scope = Scope {
            role: &schema.roles()[role].name,
            clause: &Rules::new(search, &summary, schema, vec![subject]).clause(role)?,
            own: subject.item.map(Item::id),
        };

        let probe = model.probe(garment.role, &model.encode_query(&garment), role)?;
        let mut ranking = Ranking::new(vec![probe], ListShape::of(search));
        while let Some(pass) = ranking.next_pass() {
            let found = snapshot.answer(&scope, &ranking, &pass)?;
            ranking.add(found);
        }
        let list = ranking.finish().into_iter().map(|ranked| Match {
            id: ranked.key,
            score: ranked.rank,
        });
        Ok(list.collect())
    }

    /// As [`Recommender::similar`](crate::Recommender::similar). To search by words, pass their
    /// embedding.
    pub fn similar<'q>(
        &mut self,
        query: impl Into<Likeness<'q>>,
        search: &Search,
    ) -> Result<Vec<Match<Similarity>>> {
        check_runs_in_sql(search)?;
        let mut snapshot = self.snapshot()?;
        let likeness = query.into();
        let item = match likeness {
            Likeness::Id(id) => Some(snapshot.item(id)?),
            _ => None,
        };
        let schema = snapshot.model.schema();
        let comparison =
            Comparison::new(likeness, item.as_ref(), search, &snapshot.summary, schema)?;
        let mut found = Vec::new();
        for RoleClause { role, clause } in &comparison.roles {
            let scope = Scope {
                role: &schema.roles()[*role].name,
                clause,
                own: item.as_ref().map(Item::id),
            };
            found.extend(snapshot.most_alike(&scope, &comparison, search.k)?);
        }
        found.sort_by(|a, b| b.score.value.total_cmp(&a.score.value));
        found.truncate(search.k);
        Ok(found)
    }
}

fn check_runs_in_sql(search: &Search) -> Result<()> {
    require(
        search.predicates.is_empty(),
        "filter",
        "a closure cannot run in the database; use a `Condition`",
    )?;
    require(
        search.preference.is_none(),
        "taste",
        "a taste cannot be applied in the database",
    )
}

impl Scope<'_> {
    fn sql(&self, parameters: &mut Parameters) -> String {
        let role = parameters.bind(self.role.to_string());
        // No item has an empty id.
        let own = parameters.bind(self.own.unwrap_or_default().to_string());
        let clause = parameters.clause(self.clause);
        format!("role = {role} AND id <> {own} AND {clause}")
    }
}

fn limit(rows: usize) -> i64 {
    i64::try_from(rows).unwrap_or(i64::MAX)
}

impl Snapshot<'_> {
    /// An item by its id or an alias.
    fn item(&mut self, id: &str) -> Result<Item> {
        let table = self.table;
        let id = Item::new(id).id().to_string();
        // PostgreSQL's text cannot hold a zero byte, so no item has one.
        if !id.contains('\0') {
            let by_id = format!(r#"SELECT {ITEM_COLUMNS} FROM "{table}" WHERE id = $1"#);
            let mut rows = self.transaction.query(&by_id, &[&id])?;
            if rows.is_empty() {
                let by_alias = format!(r#"SELECT {ITEM_COLUMNS} FROM "{table}" WHERE terms && $1"#);
                rows = self
                    .transaction
                    .query(&by_alias, &[&vec![alias_term(&id)]])?;
            }
            if let Some(row) = rows.first() {
                return read_item(row, self.model.schema());
            }
        }
        Err(Error::unknown("item", &id, []))
    }

    /// The candidates that a pass asks for. If a few kinds fill the rows that were fetched, it
    /// fetches again without those kinds.
    fn answer(
        &mut self,
        scope: &Scope,
        ranking: &Ranking<String>,
        pass: &Pass,
    ) -> Result<Vec<Candidate<String>>> {
        let most_of_a_kind = pass.most_of_a_kind.unwrap_or(usize::MAX);
        let mut kinds = Tally::default();
        let mut exhausted = Exhausted::default();
        let mut found = Vec::new();
        loop {
            let rows = self.fetch(scope, ranking, pass, &exhausted)?;
            let is_last = rows.len() < pass.count.saturating_mul(OVERFETCH);
            for row in rows {
                exhausted.ids.push(row.id.clone());
                if ranking.worst_score(&row.latent).verdict != pass.verdict {
                    continue;
                }
                let of_its_kind = kinds.count(row.kind) + 1;
                if of_its_kind == most_of_a_kind {
                    exhausted.kinds.push(row.kind.into());
                }
                if of_its_kind <= most_of_a_kind && found.len() < pass.count {
                    found.push(ranking.candidate(row.id, &row.latent, row.kind, 0.0));
                }
            }
            if is_last || found.len() == pass.count {
                return Ok(found);
            }
        }
    }

    /// The next rows along the ranking's direction. They are put in order again here, with the
    /// arithmetic that memory uses, so that rounding in the server cannot swap two of them.
    fn fetch(
        &mut self,
        scope: &Scope,
        ranking: &Ranking<String>,
        pass: &Pass,
        exhausted: &Exhausted,
    ) -> Result<Vec<Fetched>> {
        let table = self.table;
        let mut parameters = Parameters::default();
        let in_scope = scope.sql(&mut parameters);
        let ids = parameters.bind(exhausted.ids.clone());
        let kinds = parameters.bind(exhausted.kinds.clone());
        let gate = parameters.bind(Vector::from(ranking.gate().to_vec()));
        let least = parameters.bind(f64::from(pass.least));
        let direction = parameters.bind(Vector::from(ranking.direction.clone()));
        let rows = parameters.bind(limit(pass.count.saturating_mul(OVERFETCH)));
        // The operator <#> gives the negative of the inner product.
        let statement = format!(
            r#"SELECT id, kind, latent FROM "{table}"
               WHERE {in_scope} AND id <> ALL({ids}) AND kind <> ALL({kinds})
                 AND -(latent <#> {gate}) >= {least}
               ORDER BY latent <#> {direction}, id LIMIT {rows}"#
        );
        let mut fetched = Vec::new();
        for row in self.transaction.query(&statement, &parameters.values())? {
            let latent: Vec<f32> = row.try_get::<_, Vector>("latent")?.into();
            fetched.push(Fetched {
                id: row.try_get("id")?,
                kind: row.try_get::<_, i64>("kind")? as u32,
                product: math::dot(&ranking.direction, &latent),
                latent,
            });
        }
        fetched.sort_by(|a, b| b.product.total_cmp(&a.product).then(a.id.cmp(&b.id)));
        Ok(fetched)
    }

    /// At least the `k` rows most like the query, most alike first.
    fn most_alike(
        &mut self,
        scope: &Scope,
        comparison: &Comparison,
        k: usize,
    ) -> Result<Vec<Match<Similarity>>> {
        let table = self.table;
        let mut parameters = Parameters::default();
        let in_scope = scope.sql(&mut parameters);
        let vector = parameters.bind(Vector::from(comparison.vector.clone()));
        let rows = parameters.bind(limit(k.saturating_mul(2)));
        // Embeddings are unit vectors already. For attributes, <=> gives one less the cosine.
        let (column, operator) = match comparison.space {
            Space::Photos => ("embedding", "<#>"),
            Space::Attributes => ("attributes", "<=>"),
        };
        let statement = format!(
            r#"SELECT id, {column} FROM "{table}" WHERE {in_scope}
               ORDER BY {column} {operator} {vector}, id LIMIT {rows}"#
        );
        let mut found = Vec::new();
        for row in self.transaction.query(&statement, &parameters.values())? {
            let mut vector: Vec<f32> = row.try_get::<_, Vector>(1)?.into();
            if comparison.space == Space::Attributes {
                vector = unit_vector(vector);
            }
            let value = math::dot(&comparison.vector, &vector);
            found.push(Match {
                id: row.try_get(0)?,
                score: Similarity { value },
            });
        }
        found.sort_by(|a, b| {
            b.score
                .value
                .total_cmp(&a.score.value)
                .then(a.id.cmp(&b.id))
        });
        Ok(found)
    }
}
