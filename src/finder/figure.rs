//! From the probability of each class at each point, to the main person and their garments.

use super::blobs::{self, Blob};
use super::classes::{
    BACKGROUND, BAG, BODY, BOTTOM, CLASSES, DRESS, OUTERWEAR, ROLES, SHOES, TOP, are_alike,
};
use super::map::ClassMap;
use crate::math;
use crate::photo::Region;

/// Garments are outlined on a grid with this many squares along each side of the photo.
const SIDE: u32 = 112;
const SQUARES: usize = (SIDE * SIDE) as usize;

/// A garment covers at least this share of the person.
const LEAST_SHARE: f32 = 0.008;
/// The mean probability over a garment is at least this.
const LEAST_CONFIDENCE: f32 = 0.6;
/// A piece of a garment that is smaller than this share of its largest piece is a stray mistake.
const LEAST_PIECE: f32 = 0.05;
/// A garment that covers less than this share of the photo is too small to show its finer points.
const CLOSE_SHARE: f32 = 0.2;
/// The share of the garments' area that one must have to be the subject of a photo.
const DOMINANT_SHARE: f32 = 0.8;
/// The same, where the photo is of only a part of the person, and so was framed on something.
const FRAMED_SHARE: f32 = 0.55;

/// The main person in a photo.
pub struct Figure {
    pub(super) map: ClassMap,
    /// The box around the person, in squares.
    extent: Region,
    /// The roles that were judged not to be there.
    absent: [bool; ROLES.len()],
    /// In the order of [`ROLES`].
    pub garments: Vec<Sighting>,
}

/// One garment on a [`Figure`].
#[derive(Clone)]
pub struct Sighting {
    /// Its role's position in [`ROLES`].
    pub class: usize,
    /// The box around it, in squares.
    extent: Region,
    /// How many squares it covers.
    area: f32,
    /// The mean probability of its role over those squares.
    pub confidence: f32,
}

impl Sighting {
    pub fn role(&self) -> &'static str {
        ROLES[self.class]
    }

    pub fn leaves_top_of_frame(&self) -> bool {
        self.extent.y <= 1
    }

    pub fn leaves_bottom_of_frame(&self) -> bool {
        self.extent.bottom() >= SIDE - 1
    }
}

impl Figure {
    /// There is none if the map shows no worn garment. A garment of the class `expected` is known
    /// to be there, so any trace of it is believed.
    pub fn new(map: ClassMap, expected: Option<usize>) -> Option<Self> {
        let mut points = Vec::with_capacity(SQUARES);
        for row in 0..SIDE {
            for column in 0..SIDE {
                let (x, y) = map.frame.centre_of(column, row, SIDE, SIDE);
                points.push(map.at(x, y));
            }
        }
        let person = main_person(&points)?;
        let mut figure = Self {
            map,
            extent: person.region,
            absent: [false; ROLES.len()],
            garments: Vec::new(),
        };
        // Where the network wavers between two roles for one garment, each gets a part of it. So the
        // least likely garment is ruled out, its part goes to the runner-up, and the rest are judged
        // again.
        loop {
            figure.garments = figure.outline(&points, &person);
            let Some(class) = figure.least_likely(person.squares.len(), expected) else {
                break;
            };
            figure.absent[class] = true;
        }
        (!figure.garments.is_empty()).then_some(figure)
    }

    /// Gives the probability of each absent role to the likeliest class that is left.
    fn without_absent(&self, mut point: [f32; CLASSES]) -> [f32; CLASSES] {
        let mut freed = 0.0;
        for (probability, &absent) in point.iter_mut().zip(&self.absent) {
            if absent {
                freed += std::mem::take(probability);
            }
        }
        point[likeliest(&point)] += freed;
        point
    }

    fn outline(&self, points: &[[f32; CLASSES]], person: &Blob) -> Vec<Sighting> {
        let mut classes = vec![BACKGROUND; SQUARES];
        let mut certainties = vec![0.0; SQUARES];
        for &square in &person.squares {
            let point = self.without_absent(points[square]);
            classes[square] = likeliest(&point);
            certainties[square] = point[classes[square]];
        }
        let mut garments = Vec::new();
        for class in 0..ROLES.len() {
            let marked = classes.iter().map(|&own| own == class).collect();
            let mut pieces = blobs::connected(marked, SIDE);
            let Some(largest) = pieces.first().map(|piece| piece.squares.len() as f32) else {
                continue;
            };
            pieces.retain(|piece| piece.squares.len() as f32 >= LEAST_PIECE * largest);
            let mut extent = pieces[0].region;
            let mut area = 0.0;
            let mut certainty = 0.0;
            for piece in &pieces {
                extent = extent.union(piece.region);
                for &square in &piece.squares {
                    area += 1.0;
                    certainty += certainties[square];
                }
            }
            garments.push(Sighting {
                class,
                extent,
                area,
                confidence: certainty / area,
            });
        }
        garments
    }

    /// The class of the least likely garment, unless all of them are believable together.
    fn least_likely(&self, person_area: usize, expected: Option<usize>) -> Option<usize> {
        let mut doubtful = Vec::new();
        for garment in &self.garments {
            let is_speck = garment.area < LEAST_SHARE * person_area as f32;
            let is_unsure =
                garment.confidence < LEAST_CONFIDENCE && expected != Some(garment.class);
            if is_speck || is_unsure {
                doubtful.push(garment);
            }
        }
        // An outfit is built on a dress or on a bottom, never on both.
        if let (Some(dress), Some(bottom)) = (self.garment(DRESS), self.garment(BOTTOM))
            && doubtful.is_empty()
        {
            let dress_wins = match expected {
                Some(DRESS) => true,
                Some(BOTTOM) => false,
                _ => dress.area > bottom.area,
            };
            return Some(if dress_wins { BOTTOM } else { DRESS });
        }
        let least = doubtful
            .into_iter()
            .min_by(|first, second| first.confidence.total_cmp(&second.confidence));
        least.map(|garment| garment.class)
    }

    /// The garment of one class, if it was found.
    pub fn garment(&self, class: usize) -> Option<&Sighting> {
        self.garments.iter().find(|garment| garment.class == class)
    }

    /// The largest garment that could pass for one of this class.
    pub fn largest_like(&self, class: usize) -> Option<&Sighting> {
        let alike = self
            .garments
            .iter()
            .filter(|own| are_alike(own.class, class));
        alike.max_by(|first, second| first.area.total_cmp(&second.area))
    }

    /// The box around the person, in the photo's pixels.
    pub fn region(&self) -> Region {
        self.extent.on_frame(SIDE, self.map.frame)
    }

    /// The box around a garment, in the photo's pixels.
    pub fn region_of(&self, garment: &Sighting) -> Region {
        garment.extent.on_frame(SIDE, self.map.frame)
    }

    /// The probability of each class at a point, which is given in the photo's pixels.
    pub fn at(&self, x: f32, y: f32) -> [f32; CLASSES] {
        self.without_absent(self.map.at(x, y))
    }

    /// Whether the frame cuts the person off above the shoulders' height or below the waist's.
    pub fn is_partial(&self) -> bool {
        self.garments.iter().any(|garment| {
            let is_cut = garment.leaves_top_of_frame() || garment.leaves_bottom_of_frame();
            is_cut && ![SHOES, BAG].contains(&garment.class)
        })
    }

    /// The garment that the photo is plainly of, if there is one.
    pub fn dominant(&self) -> Option<&Sighting> {
        let mut weights = Vec::new();
        for garment in &self.garments {
            // A photographer keeps the subject in the frame, and lets the rest run out of it.
            let is_cut = garment.leaves_top_of_frame() || garment.leaves_bottom_of_frame();
            weights.push(if is_cut {
                garment.area / 2.0
            } else {
                garment.area
            });
        }
        let largest = math::argmax(weights.iter().copied())?;
        let least = if self.is_partial() {
            FRAMED_SHARE
        } else {
            DOMINANT_SHARE
        };
        (weights[largest] >= least * weights.iter().sum::<f32>()).then(|| &self.garments[largest])
    }

    /// Whether a garment is too small a part of the photo, whose frame this is, to show its finer
    /// points.
    pub fn is_distant(&self, garment: &Sighting, photo: Region) -> bool {
        let pixels = garment.area / SQUARES as f32 * self.map.frame.area() as f32;
        pixels < CLOSE_SHARE * photo.area() as f32
    }

    /// Whether a coat or a jacket hides most of a garment.
    pub fn is_covered(&self, garment: &Sighting) -> bool {
        let outerwear = self.garment(OUTERWEAR).map_or(0.0, |outer| outer.area);
        [TOP, DRESS].contains(&garment.class) && outerwear > garment.area / 2.0
    }

    /// Whether a garment's upper end is out of sight. A waistband is, if an upper garment hangs
    /// over it, and the finder cannot tell that from one that is tucked in.
    pub fn hides_top_of(&self, garment: &Sighting) -> bool {
        let under_top = garment.class == DRESS && self.garment(TOP).is_some();
        garment.leaves_top_of_frame() || under_top || garment.class == BOTTOM
    }
}

fn likeliest(point: &[f32; CLASSES]) -> usize {
    math::argmax(point.iter().copied()).unwrap_or(BODY)
}

/// The largest shape that is not background, with the pieces that lie above, below or within it.
/// Those may be its shoes or its bag. Anyone who stands beside it is left out.
fn main_person(points: &[[f32; CLASSES]]) -> Option<Blob> {
    let marked = points.iter().map(|point| point[BACKGROUND] < 0.5).collect();
    let mut shapes = blobs::connected(marked, SIDE).into_iter();
    let mut person = shapes.next()?;
    let column = person.region.widened(SIDE / 30, SIDE / 4);
    for shape in shapes {
        if column.intersection(shape.region).area() * 2 > shape.region.area() {
            person.region = person.region.union(shape.region);
            person.squares.extend(shape.squares);
        }
    }
    Some(person)
}
