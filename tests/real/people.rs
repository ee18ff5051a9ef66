//! Real photos of whole people.
