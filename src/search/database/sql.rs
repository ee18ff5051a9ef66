//! Writes a clause as SQL. Whatever comes from a caller is a bound parameter, and never text.

use postgres::types::ToSql;

use super::row::{number_key, term};
use crate::search::clause::Clause;

/// The parameters of one statement.
#[derive(Default)]
pub(super) struct Parameters(Vec<Box<dyn ToSql + Sync>>);

impl Parameters {
    /// Adds a value, and returns what stands for it in the statement, such as `$3`.
    pub fn bind(&mut self, value: impl ToSql + Sync + 'static) -> String {
        self.0.push(Box::new(value));
        format!("${}", self.0.len())
    }

    pub fn values(&self) -> Vec<&(dyn ToSql + Sync)> {
        self.0.iter().map(AsRef::as_ref).collect()
    }

    /// An expression that is true for the rows that pass, and false for all others.
    pub fn clause(&mut self, clause: &Clause) -> String {
        match clause {
            Clause::Has(field, values) => {
                let terms: Vec<i64> = values.iter().map(|value| term(field, value)).collect();
                format!("terms && {}", self.bind(terms))
            }
            Clause::Within(field, interval) => {
                let key = self.bind(number_key(field));
                let least = self.bind(interval.least);
                let most = self.bind(interval.most);
                let number = format!("numbers[array_position(number_keys, {key})]");
                format!("({number} BETWEEN {least} AND {most}) IS TRUE")
            }
            Clause::Not(clause) => format!("NOT ({})", self.clause(clause)),
            Clause::All(clauses) => self.joined(clauses, " AND ", "TRUE"),
            Clause::Any(clauses) => self.joined(clauses, " OR ", "FALSE"),
        }
    }

    fn joined(&mut self, clauses: &[Clause], operator: &str, if_none: &str) -> String {
        if clauses.is_empty() {
            return if_none.into();
        }
        let parts: Vec<String> = clauses.iter().map(|clause| self.clause(clause)).collect();
        format!("({})", parts.join(operator))
    }
}
