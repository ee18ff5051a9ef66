//! Reads an item's columns as labels in a schema.

use super::Item;
use crate::representation::{Given, Labels};
use crate::schema::Schema;

impl Item {
    /// Those of its labels that `schema` knows.
    pub fn labels(&self, schema: &Schema) -> Labels {
        let given = self.given(schema, |_, _| ());
        let name = |&(attribute, element): &(usize, usize)| {
            let attribute = &schema.attributes()[attribute];
            (
                attribute.name.clone(),
                attribute.elements[element].name.clone(),
            )
        };
        Labels {
            role: given.role.map(|role| schema.roles()[role].name.clone()),
            values: given.elements.iter().map(name).collect(),
        }
    }

    pub(crate) fn label_columns(&self) -> &[(String, String)] {
        self.record
            .labels
            .as_deref()
            .unwrap_or(&self.record.metadata)
    }

    /// Calls `unknown` with the column and the value of each label that `schema` lacks.
    pub(crate) fn given<'a>(
        &'a self,
        schema: &Schema,
        mut unknown: impl FnMut(&'a str, &'a str),
    ) -> Given {
        let mut given = Given::default();
        if let Some(role) = &self.record.role {
            given.role = schema.find_role(role);
            if given.role.is_none() {
                unknown("role", role);
            }
        }
        for (column, label) in self.label_columns() {
            match schema.find_attribute(column) {
                // Of two columns for one attribute, the first that the schema can read counts.
                Some(attribute) if given.of(attribute).next().is_some() => {}
                Some(attribute) => {
                    schema
                        .find_elements(attribute, label)
                        .into_iter()
                        .for_each(|element| match element {
                            Ok(element) => given.elements.push((attribute, element)),
                            Err(name) => unknown(column, name),
                        })
                }
                None if self.record.labels.is_some() => unknown(column, label),
                None => {}
            }
        }
        given
    }
}
