//! The pinned files on Hugging Face, and their place in its standard cache.

use std::path::PathBuf;

use crate::error::{Error, Result};
use crate::progress::Listener;

const REPOSITORY: &str = "google/siglip-base-patch16-224";
const REVISION: &str = "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed";

/// The towers' checksums, which every load from the cache is held to.
pub const IMAGE_CHECKSUM: u32 = 0xc84e_3fc3;
#[cfg(feature = "words")]
pub const TEXT_CHECKSUM: u32 = 0x107a_66d4;

#[cfg_attr(not(feature = "download"), allow(dead_code))]
pub struct Pinned {
    pub name: &'static str,
    /// Its name among the cache's blobs.
    pub etag: &'static str,
    pub sha256: &'static str,
    pub bytes: usize,
}

const WEIGHTS_SHA256: &str = "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8";
pub const WEIGHTS: Pinned = Pinned {
    name: "model.safetensors",
    etag: WEIGHTS_SHA256,
    sha256: WEIGHTS_SHA256,
    bytes: 812_672_320,
};

#[cfg(feature = "words")]
pub const TOKENIZER: Pinned = Pinned {
    name: "tokenizer.json",
    etag: "6d6fd0bd6cc263099dc98e4fa383f90c9baa3521",
    sha256: "c6e405cb7c670d56636a9402c81023a55bc6c3c53d89cf02b92f5c5005bfe920",
    bytes: 2_399_357,
};

#[cfg_attr(not(feature = "download"), allow(dead_code))]
pub struct Hub {
    pub cache: PathBuf,
    pub endpoint: String,
    pub offline: bool,
}

impl Hub {
    pub fn from_environment(offline: bool) -> Result<Self> {
        let path = |name| {
            std::env::var_os(name)
                .filter(|value| !value.is_empty())
                .map(PathBuf::from)
        };
        let text = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        let user_cache =
            || path("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
        let home = || path("HF_HOME").or_else(|| Some(user_cache()?.join("huggingface")));
        let cache = path("HF_HUB_CACHE").or_else(|| Some(home()?.join("hub")));
        let is_true =
            |value: String| ["1", "true", "yes", "on"].contains(&value.to_lowercase().as_str());
        Ok(Self {
            cache: cache.ok_or_else(|| {
                Error::invalid("HF_HOME", "must be set where there is no home directory")
            })?,
            endpoint: text("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into()),
            offline: offline || text("HF_HUB_OFFLINE").is_some_and(is_true),
        })
    }

    pub fn folder_name() -> String {
        format!("models--{}", REPOSITORY.replace('/', "--"))
    }

    /// The file in the cache, downloaded first if it is missing or cut short.
    #[cfg_attr(not(feature = "download"), allow(unused_variables))]
    pub fn fetch(&self, file: &Pinned, listener: &Listener) -> Result<PathBuf> {
        let path = self
            .cache
            .join(Self::folder_name())
            .join("snapshots")
            .join(REVISION)
            .join(file.name);
        if file.is_at(&path) {
            return Ok(path);
        }
        let url = format!(
            "{}/{REPOSITORY}/resolve/{REVISION}/{}",
            self.endpoint.trim_end_matches('/'),
            file.name
        );
        #[cfg(feature = "download")]
        if !self.offline {
            return super::download::install(&self.cache, file, &url, &path, listener)
                .map(|()| path);
        }
        Err(Error::Offline { path, url })
    }
}

impl Pinned {
    pub fn is_at(&self, path: &std::path::Path) -> bool {
        path.metadata()
            .is_ok_and(|found| found.len() == self.bytes as u64)
    }
}
