//! Where Hugging Face's files are: on the hub, and in its standard cache on this machine.

#![cfg_attr(not(feature = "download"), allow(dead_code))]

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::pinned::{Part, REPOSITORY, REVISION};
use crate::error::{Error, Result};

/// The settings that Hugging Face's own client reads from the environment.
///
/// It has no `Debug`, which would print the token.
pub struct Hub {
    pub cache: PathBuf,
    pub endpoint: String,
    pub token: Option<String>,
    pub offline: bool,
}

impl Hub {
    pub fn from_environment() -> Result<Self> {
        let environment = Environment {
            variable: &|name| std::env::var_os(name),
            home: std::env::home_dir(),
        };
        environment.hub()
    }

    pub fn url(&self, part: &Part) -> String {
        let endpoint = self.endpoint.trim_end_matches('/');
        let name = part.file.name;
        format!("{endpoint}/{REPOSITORY}/resolve/{REVISION}/{name}")
    }

    /// The path under which a file of this name is read.
    pub fn snapshot_path(&self, name: &str) -> PathBuf {
        let snapshots = self.cache.join(repository_folder()).join("snapshots");
        snapshots.join(REVISION).join(name)
    }

    /// The path that holds a part's bytes. Its snapshot path is a link to this.
    pub fn blob_path(&self, part: &Part) -> PathBuf {
        let blobs = self.cache.join(repository_folder()).join("blobs");
        blobs.join(part.blob)
    }

    pub fn lock_path(&self, part: &Part) -> PathBuf {
        let locks = self.cache.join(".locks").join(repository_folder());
        locks.join(format!("{}.lock", part.blob))
    }

    /// A cached file that holds the part: the whole file if another program has fetched it, and
    /// otherwise the part alone. A file that has been cut short does not count.
    pub fn find(&self, part: &Part) -> Option<PathBuf> {
        let whole = self.snapshot_path(part.file.name);
        if length_of(&whole) == part.file.length {
            return Some(whole);
        }
        let alone = self.snapshot_path(part.name);
        if part.header.is_some() && length_of(&alone) > part.content.length() {
            return Some(alone);
        }
        None
    }
}

fn repository_folder() -> String {
    format!("models--{}", REPOSITORY.replace('/', "--"))
}

fn length_of(path: &Path) -> u64 {
    path.metadata().map_or(0, |metadata| metadata.len())
}

/// The environment, in a form that tests can make up.
struct Environment<'a> {
    variable: &'a dyn Fn(&str) -> Option<OsString>,
    home: Option<PathBuf>,
}

impl Environment<'_> {
    fn hub(&self) -> Result<Hub> {
        let Some(cache) = self.cache() else {
            let reason = "must be a full path where there is no home directory";
            return Err(Error::invalid("HF_HOME", reason));
        };
        let endpoint = self.text("HF_ENDPOINT");
        let offline = self.text("HF_HUB_OFFLINE").unwrap_or_default();
        Ok(Hub {
            cache,
            endpoint: endpoint.unwrap_or_else(|| "https://huggingface.co".into()),
            token: self.text("HF_TOKEN"),
            offline: ["1", "true", "yes", "on"].contains(&offline.to_lowercase().as_str()),
        })
    }

    fn cache(&self) -> Option<PathBuf> {
        let path = if let Some(cache) = self.path("HF_HUB_CACHE") {
            cache
        } else if let Some(hub_home) = self.path("HF_HOME") {
            hub_home.join("hub")
        } else {
            let caches = self.path("XDG_CACHE_HOME");
            let caches = caches.unwrap_or_else(|| "~/.cache".into());
            caches.join("huggingface").join("hub")
        };
        // A `.env` file or a Dockerfile does not expand `~` as a shell does.
        match path.strip_prefix("~") {
            Ok(rest) => Some(self.home.as_ref()?.join(rest)),
            Err(_) => Some(path),
        }
    }

    fn path(&self, name: &str) -> Option<PathBuf> {
        let value = (self.variable)(name).filter(|value| !value.is_empty())?;
        Some(value.into())
    }

    fn text(&self, name: &str) -> Option<String> {
        let value = (self.variable)(name)?;
        let text = value.to_str()?.trim().to_string();
        Some(text).filter(|text| !text.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hub_with(name: &str, value: &str) -> Hub {
        let environment = Environment {
            variable: &|asked| (asked == name).then(|| value.into()),
            home: Some("/home/me".into()),
        };
        environment.hub().unwrap()
    }

    #[test]
    fn a_tilde_means_the_home_directory() {
        for (name, value, expected) in [
            ("HF_HOME", "~/models", "/home/me/models/hub"),
            ("HF_HUB_CACHE", "~", "/home/me"),
            ("XDG_CACHE_HOME", "~/c", "/home/me/c/huggingface/hub"),
            ("HF_HOME", "/data/~", "/data/~/hub"),
            ("HF_HOME", "", "/home/me/.cache/huggingface/hub"),
        ] {
            assert_eq!(hub_with(name, value).cache, Path::new(expected));
        }
    }

    #[test]
    fn a_token_is_trimmed_and_a_blank_one_is_none() {
        assert_eq!(hub_with("HF_TOKEN", " abc\r\n").token.unwrap(), "abc");
        assert_eq!(hub_with("HF_TOKEN", " ").token, None);
    }
}
