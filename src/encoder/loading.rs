//! Loads a tower when it is first needed, and only once.

use std::path::PathBuf;
use std::sync::{Mutex, OnceLock, PoisonError};

use super::kernel::{AnyOps, with_ops};
use super::siglip::{ImageModel, ImageTower, Model};
use super::weights::{self, Hub, pinned};
use super::{Encoder, thread_pool};
use crate::error::{Error, Result};
use crate::store::TensorFile;

/// More threads than this would hold more unpacked layers in memory, and gain little.
const MAX_LOADING_THREADS: usize = 4;

/// A value whose loading may fail. Callers wait for the one that loads it.
pub struct LoadOnce<T> {
    value: OnceLock<T>,
    loading: Mutex<()>,
}

impl<T> LoadOnce<T> {
    pub fn new() -> Self {
        Self {
            value: OnceLock::new(),
            loading: Mutex::new(()),
        }
    }

    pub fn get(&self) -> Option<&T> {
        self.value.get()
    }

    pub fn get_or_load(&self, load: impl FnOnce() -> Result<T>) -> Result<&T> {
        let _only_loader = self.loading.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(value) = self.get() {
            return Ok(value);
        }
        let value = load()?;
        Ok(self.value.get_or_init(|| value))
    }
}

impl Encoder {
    pub(super) fn image_tower(&self) -> Result<&dyn ImageModel> {
        let slot = &self.shared.image_tower;
        let tower = slot.get_or_load(|| self.load_tower(&pinned::IMAGE_TOWER, read_image_tower))?;
        Ok(tower.as_ref())
    }

    /// The file that holds `part`, in the user's folder or else in the cache.
    pub(super) fn path_of(&self, part: &pinned::Part) -> Result<PathBuf> {
        let settings = self.settings();
        if let Some(folder) = &settings.folder {
            return Ok(folder.join(part.file.name));
        }
        let mut hub = Hub::from_environment()?;
        hub.offline |= settings.offline;
        weights::fetch(&hub, part, &settings.listener, &settings.cancel)
    }

    /// Loads a tower with `read`. One from the cache must have the pinned checksum.
    pub(super) fn load_tower<M: Model + ?Sized>(
        &self,
        pinned: &pinned::Tower,
        read: fn(&TensorFile, AnyOps) -> Result<Box<M>>,
    ) -> Result<Box<M>> {
        let file = TensorFile::open(&self.path_of(&pinned.part)?, "safetensors")?;
        let threads = self.settings().threads;
        let threads = threads.unwrap_or_else(rayon::current_num_threads);
        // Loading has a pool of its own, which a thread of its own waits for. A rayon worker that
        // waits runs other jobs meanwhile, and one of those could need this same tower.
        let pool = thread_pool(threads.min(MAX_LOADING_THREADS))?;
        let outcome = std::thread::scope(|scope| {
            let loader = scope.spawn(|| pool.install(|| read(&file, self.ops())));
            loader.join()
        });
        let Ok(tower) = outcome else {
            let message = "the device failed while the encoder was loaded";
            return Err(Error::Device(message.into()));
        };
        let tower = tower?;
        if self.settings().folder.is_none() && tower.checksum() != pinned.checksum {
            let reason = "damaged in the cache; delete it, and it will be downloaded again";
            return Err(Error::file(file.path(), reason));
        }
        Ok(tower)
    }
}

fn read_image_tower(file: &TensorFile, ops: AnyOps) -> Result<Box<dyn ImageModel>> {
    with_ops!(ops, ops => Ok(Box::new(ImageTower::load(file, ops)?)))
}
