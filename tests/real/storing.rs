//! Stored work, with the real heads.
