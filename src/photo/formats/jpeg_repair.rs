//! Tidies JPEGs that every viewer shows but a strict decoder refuses.
//!
//! A JPEG is a row of segments. Each starts with a marker, which is the byte 0xFF and a code, and
//! then has its length. The segment that starts a scan is followed by the compressed pixels. Some
//! programs leave padding between segments, or leave out the marker that ends the file.

use std::collections::HashMap;

pub const END_MARKER: [u8; 2] = [0xff, END];

const START: u8 = 0xd8;
const END: u8 = 0xd9;
const SCAN: u8 = 0xda;

/// A JPEG's segments and scans with nothing between them, and no end marker.
pub struct Repaired {
    pub body: Vec<u8>,
    pub had_end_marker: bool,
}

/// There is no result if the file stops before its last scan.
pub fn repair(bytes: &[u8]) -> Option<Repaired> {
    let mut body = vec![0xff, START];
    let mut coverage = Coverage::default();
    let mut rest = bytes.get(2..)?;
    while let Some(marker) = find_marker(rest) {
        let code = rest[marker + 1];
        if code == END {
            return Some(Repaired {
                body,
                had_end_marker: true,
            });
        }
        if coverage.is_complete() {
            // Whatever follows the last scan is not part of the picture.
            break;
        }
        rest = &rest[marker..];
        let length = u16::from_be_bytes([*rest.get(2)?, *rest.get(3)?]);
        let (segment, after) = rest.split_at_checked(2 + usize::from(length))?;
        coverage.note(code, segment.get(4..)?)?;
        body.extend(segment);
        rest = after;
        if code == SCAN {
            let (scan, after) = rest.split_at(find_marker(rest).unwrap_or(rest.len()));
            body.extend(scan);
            rest = after;
        }
    }
    coverage.is_complete().then_some(Repaired {
        body,
        had_end_marker: false,
    })
}

/// The position of the next marker. Within a scan, 0xFF may also be followed by a zero, by more
/// 0xFF, or by one of the eight restart codes, and none of those starts a segment.
fn find_marker(bytes: &[u8]) -> Option<usize> {
    bytes
        .windows(2)
        .position(|pair| pair[0] == 0xff && !matches!(pair[1], 0 | 0xff | 0xd0..=0xd7))
}

/// How much of the picture the scans so far have given. A progressive file gives it in many scans,
/// so one that was cut off between two of them would otherwise pass for whole.
#[derive(Default)]
struct Coverage {
    progressive: bool,
    /// For each colour component, a bit for each of its 64 coefficients that is fully known.
    known: HashMap<u8, u64>,
}

impl Coverage {
    /// Takes note of a segment, given its code and what follows its length.
    fn note(&mut self, code: u8, content: &[u8]) -> Option<()> {
        match code {
            // These start a frame, with Huffman or arithmetic coding, and list its components.
            0xc0..=0xc2 | 0xc9 | 0xca => {
                self.progressive = matches!(code, 0xc2 | 0xca);
                for component in content.get(6..)?.chunks(3) {
                    self.known.insert(component[0], 0);
                }
            }
            SCAN => {
                let (components, &[first, last, precision]) =
                    content.get(1..)?.split_last_chunk()?;
                let mut coefficients = 0;
                if !self.progressive {
                    coefficients = u64::MAX;
                } else if precision & 0x0f == 0 {
                    // The scan goes down to the lowest bit of these coefficients.
                    for coefficient in first..=last.min(63) {
                        coefficients |= 1 << coefficient;
                    }
                }
                for component in components.chunks(2) {
                    *self.known.get_mut(&component[0])? |= coefficients;
                }
            }
            _ => {}
        }
        Some(())
    }

    fn is_complete(&self) -> bool {
        !self.known.is_empty() && self.known.values().all(|&known| known == u64::MAX)
    }
}
