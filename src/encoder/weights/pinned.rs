//! The files on Hugging Face that the encoder is made of, pinned by revision and hash.

#![cfg_attr(not(feature = "download"), allow(dead_code))]

use std::ops::Range;

pub const REPOSITORY: &str = "google/siglip-base-patch16-224";
pub const REVISION: &str = "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed";

/// The side in pixels of the images that the pinned weights take.
pub const IMAGE_SIDE: u32 = 224;

/// A file of the repository.
pub struct RemoteFile {
    pub name: &'static str,
    pub length: u64,
}

/// Some bytes of a file, and their hash.
pub struct Span {
    pub bytes: Range<u64>,
    pub sha256: &'static str,
}

/// What is fetched in one go: a whole file, or the tensors of one tower.
pub struct Part {
    pub file: RemoteFile,
    /// Its name in the cache's snapshot folder.
    pub name: &'static str,
    /// Its name in the cache's folder of blobs.
    pub blob: &'static str,
    /// For a tower, the header that says where each tensor of the whole file is.
    pub header: Option<Span>,
    pub content: Span,
}

/// One half of the network.
pub struct Tower {
    pub part: Part,
    /// The checksum of its tensors, which every load from the cache is held to.
    pub checksum: u32,
}

pub const WEIGHTS: RemoteFile = RemoteFile {
    name: "model.safetensors",
    length: 812_672_320,
};

// The weights file holds its header, then the text tower, and then the image tower.
const TEXT_START: u64 = 48_440;
const IMAGE_START: u64 = 441_135_424;

const HEADER: Span = Span {
    bytes: 0..TEXT_START,
    sha256: "e5616e023b256b912f3fd3fb2bf6f62aba5edabd74f333f57e315b6af47aba05",
};

pub const IMAGE_TOWER: Tower = Tower {
    part: Part {
        file: WEIGHTS,
        name: "sartor-image-tower.safetensors",
        blob: "sartor-image-tower",
        header: Some(HEADER),
        content: Span {
            bytes: IMAGE_START..WEIGHTS.length,
            sha256: "89850951e5b57d1446b847d41cc1bbb5290aa0cf75d58d6df26b9ad3245cb632",
        },
    },
    checksum: 0xc84e_3fc3,
};

#[cfg(feature = "words")]
pub const TEXT_TOWER: Tower = Tower {
    part: Part {
        file: WEIGHTS,
        name: "sartor-text-tower.safetensors",
        blob: "sartor-text-tower",
        header: Some(HEADER),
        content: Span {
            bytes: TEXT_START..IMAGE_START,
            sha256: "4fd8d913c2a9232c716c57dee245984d709a2466970c177ee6445ae1a13f74f2",
        },
    },
    checksum: 0x107a_66d4,
};

#[cfg(feature = "words")]
pub const TOKENIZER: Part = Part {
    file: RemoteFile {
        name: "tokenizer.json",
        length: 2_399_357,
    },
    name: "tokenizer.json",
    blob: "6d6fd0bd6cc263099dc98e4fa383f90c9baa3521",
    header: None,
    content: Span {
        bytes: 0..2_399_357,
        sha256: "c6e405cb7c670d56636a9402c81023a55bc6c3c53d89cf02b92f5c5005bfe920",
    },
};

impl Span {
    pub fn length(&self) -> u64 {
        self.bytes.end - self.bytes.start
    }
}
