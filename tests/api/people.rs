//! Photos of whole people.
