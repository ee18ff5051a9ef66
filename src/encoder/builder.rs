//! The encoder's settings.

use std::path::PathBuf;

use burn::tensor::Device;

use super::kernel::Kernel;
use crate::progress::{Cancel, Listener, Progress};
use crate::simd::InstructionSet;

/// Settings for an [`Encoder`](crate::Encoder), from [`Encoder::builder`](crate::Encoder::builder).
#[derive(Clone, Debug)]
pub struct EncoderBuilder {
    pub(super) device: Device,
    pub(super) folder: Option<PathBuf>,
    pub(super) offline: bool,
    pub(super) threads: Option<usize>,
    pub(super) max_kernel: Kernel,
    pub(super) instruction_set: Option<InstructionSet>,
    pub(super) listener: Listener,
    pub(super) cancel: Cancel,
}

impl EncoderBuilder {
    /// The default settings on this device.
    pub fn new(device: &Device) -> Self {
        Self {
            device: device.clone(),
            folder: None,
            offline: false,
            threads: None,
            max_kernel: Kernel::Int8,
            instruction_set: None,
            listener: Listener::default(),
            cancel: Cancel::new(),
        }
    }

    /// Reads `model.safetensors` from this folder, and never downloads. Phrases also need
    /// `tokenizer.json` there.
    pub fn weights_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.folder = Some(folder.into());
        self
    }

    /// Uses only what is in the cache, as `HF_HUB_OFFLINE=1` does.
    pub fn offline(mut self, offline: bool) -> Self {
        self.offline = offline;
        self
    }

    /// Runs on a pool of this many threads, in place of rayon's global one.
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = Some(threads);
        self
    }

    /// Uses no kernel that is listed after this one. The default is [`Kernel::Int8`], so
    /// [`Kernel::Amx`] is used only when it is asked for here.
    pub fn max_kernel(mut self, max_kernel: Kernel) -> Self {
        self.max_kernel = max_kernel;
        self
    }

    /// Chooses the kernel as on a CPU whose best instructions are these, which this CPU must
    /// have too. It is for checking the results that other machines would give.
    pub fn instruction_set(mut self, instruction_set: InstructionSet) -> Self {
        self.instruction_set = Some(instruction_set);
        self
    }

    /// Reports downloads and batches. It may be called from any thread.
    pub fn progress(mut self, callback: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.listener = Listener::new(callback);
        self
    }

    /// Once `cancel` is thrown, a download or a batch of this encoder ends soon with
    /// [`Error::Cancelled`](crate::Error::Cancelled), and so does every later call.
    pub fn cancel(mut self, cancel: Cancel) -> Self {
        self.cancel = cancel;
        self
    }
}
