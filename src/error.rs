//! The one error type.

use std::path::{Path, PathBuf};

/// The underlying cause of an [`Error`].
pub type Cause = Box<dyn std::error::Error + Send + Sync>;

/// The result of any fallible call in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong. Each message is complete, and names the file, row or value at fault.
///
/// A message includes its cause, so the cause is not offered again through `Error::source`, where
/// a reporter that walks the chain would print it twice. It is in the variant's `source` field.
// Writing a field as `r#source` tells thiserror not to offer it as the source.
#[derive(thiserror::Error)]
#[non_exhaustive]
#[allow(
    missing_docs,
    reason = "each field is explained by its variant's message"
)]
pub enum Error {
    /// A file could not be read or written.
    #[error("{}: {source}", path.display())]
    Io {
        path: PathBuf,
        r#source: std::io::Error,
    },

    /// A photo is broken, too large or in an unsupported format.
    #[error("{photo}: {source}")]
    Photo { photo: String, r#source: Cause },

    /// A photo shows nothing of any role.
    #[error("{photo}: no garment can be seen in it; if there is one, crop to it or give its role")]
    NotClothing { photo: String },

    /// A photo shows several garments, and none of them clearly dominates.
    #[error(
        "{photo}: it shows several garments ({}); give the role of the one to describe, or read \
         them all with `describe_outfit`", found.join(", ")
    )]
    SeveralGarments { photo: String, found: Vec<String> },

    /// A database could not be reached, or refused a statement.
    #[error("the database failed: {0}")]
    Database(Cause),

    /// A weights, schema, classifier, model or catalogue file is damaged or of another kind.
    #[error("{}: {reason}", path.display())]
    File { path: PathBuf, reason: String },

    /// A file was written by a later release.
    #[error("{}: format version {version} is newer than this release reads; upgrade sartor", path.display())]
    NewerFile { path: PathBuf, version: u32 },

    /// The encoder's weights are not on this machine, and may not be downloaded.
    #[error(
        "{} is missing and downloads are off; run once online, or save {url} in a folder and \
         give that as the weights folder", path.display()
    )]
    Offline { path: PathBuf, url: String },

    /// The encoder's weights could not be downloaded.
    #[error(
        "cannot download {url}: {source}; try again, or save that file in a folder and give \
         that as the weights folder"
    )]
    Download { url: String, r#source: Cause },

    /// The device is missing or has failed.
    #[error("{0}")]
    Device(String),

    /// A schema contradicts itself.
    #[error("invalid schema: {0}")]
    Schema(String),

    /// A role, attribute, element or item that is not known.
    #[error("unknown {kind} {name:?}{hint}")]
    Unknown {
        kind: String,
        name: String,
        hint: String,
    },

    /// Things that were not made for each other, such as a model and another classifier's output.
    #[error("{0}")]
    Mismatch(String),

    /// Two garments that cannot be scored together.
    #[error("cannot score {first} with {second}: {reason}")]
    Roles {
        first: String,
        second: String,
        reason: &'static str,
    },

    /// A row of a table is at fault. Rows count from 1, as a text editor shows them.
    #[error("{}, row {row}: {reason}", path.display())]
    Row {
        path: PathBuf,
        row: usize,
        reason: String,
    },

    /// Two rows give one item different values.
    #[error("{}: rows {} and {} give {id:?} different values for {column:?}", path.display(), rows.0, rows.1)]
    Conflict {
        path: PathBuf,
        id: String,
        column: String,
        rows: (usize, usize),
    },

    /// An option or argument is out of range.
    #[error("{field}: {reason}")]
    Invalid { field: String, reason: String },

    /// There is nothing, or too little, to work on.
    #[error("{0}")]
    Empty(String),

    /// A callback asked to stop.
    #[error("cancelled")]
    Cancelled,
}

/// Whose fault an [`Error`] is, which is what a server needs to choose a status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ErrorKind {
    /// The catalogue has no item with that id.
    NotFound,
    /// An argument, an option or a row of a table is wrong.
    Invalid,
    /// The request is well formed, but its photo or garments cannot be worked with.
    Unusable,
    /// Something that the work needs is out of reach for now, such as weights or a database.
    Unavailable,
    /// A file or a device failed.
    Failed,
    /// The caller cancelled the work.
    Cancelled,
}

/// Shows the variant and then the message. A `main` that returns an error prints it with `Debug`,
/// so this has to read well too.
impl std::fmt::Debug for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let variant = match self {
            Self::Io { .. } => "Io",
            Self::Photo { .. } => "Photo",
            Self::NotClothing { .. } => "NotClothing",
            Self::SeveralGarments { .. } => "SeveralGarments",
            Self::Database { .. } => "Database",
            Self::File { .. } => "File",
            Self::NewerFile { .. } => "NewerFile",
            Self::Offline { .. } => "Offline",
            Self::Download { .. } => "Download",
            Self::Device { .. } => "Device",
            Self::Schema { .. } => "Schema",
            Self::Unknown { .. } => "Unknown",
            Self::Mismatch { .. } => "Mismatch",
            Self::Roles { .. } => "Roles",
            Self::Row { .. } => "Row",
            Self::Conflict { .. } => "Conflict",
            Self::Invalid { .. } => "Invalid",
            Self::Empty { .. } => "Empty",
            Self::Cancelled { .. } => "Cancelled",
        };
        write!(f, "{variant}: {self}")
    }
}

impl Error {
    /// The broad kind of this error.
    pub fn kind(&self) -> ErrorKind {
        match self {
            Self::Unknown { kind, .. } if kind == "item" => ErrorKind::NotFound,
            Self::Unknown { .. }
            | Self::Invalid { .. }
            | Self::Row { .. }
            | Self::Conflict { .. }
            | Self::Schema(_) => ErrorKind::Invalid,
            Self::Photo { .. }
            | Self::NotClothing { .. }
            | Self::SeveralGarments { .. }
            | Self::Mismatch(_)
            | Self::Roles { .. }
            | Self::Empty(_) => ErrorKind::Unusable,
            Self::Offline { .. } | Self::Download { .. } | Self::Database(_) => {
                ErrorKind::Unavailable
            }
            Self::Io { .. } | Self::File { .. } | Self::NewerFile { .. } | Self::Device(_) => {
                ErrorKind::Failed
            }
            Self::Cancelled => ErrorKind::Cancelled,
        }
    }

    pub(crate) fn io(path: &Path) -> impl Fn(std::io::Error) -> Self + Copy {
        move |source| Self::Io {
            path: path.into(),
            source,
        }
    }

    pub(crate) fn file(path: &Path, reason: impl ToString) -> Self {
        Self::File {
            path: path.into(),
            reason: reason.to_string(),
        }
    }

    pub(crate) fn invalid(field: &str, reason: impl ToString) -> Self {
        Self::Invalid {
            field: field.into(),
            reason: reason.to_string(),
        }
    }

    /// `known` is listed in the message when it is short enough to help.
    pub(crate) fn unknown<'a>(
        kind: &str,
        name: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Self {
        let known: Vec<_> = known.into_iter().take(65).collect();
        let hint = match known.len() {
            1..=64 => format!("; expected one of: {}", known.join(", ")),
            _ => String::new(),
        };
        Self::Unknown {
            kind: kind.into(),
            name: name.into(),
            hint,
        }
    }
}

/// Checks one option.
pub(crate) fn require(holds: bool, field: &str, reason: &str) -> Result<()> {
    if holds {
        Ok(())
    } else {
        Err(Error::invalid(field, reason))
    }
}
