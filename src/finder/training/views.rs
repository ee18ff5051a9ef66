//! Variations on the training photos.
//!
//! Those photos are all upright, well lit, full-length and taken in the street. The photos that
//! the finder meets are not, so each is shown to it in several of the ways that they differ.

use image::imageops::{self, FilterType};
use image::{DynamicImage, GrayImage, Luma, Rgb, RgbImage};
use rand::RngExt;
use rand::rngs::ChaCha8Rng;

use super::masked::Scene;
use crate::error::Result;
use crate::finder::classes::BACKGROUND;
use crate::finder::network::CELL_GRID;
use crate::photo::Photo;

/// A view is drawn at twice the encoder's size and then reduced, which smooths it as a real
/// photo's reduction does.
const CANVAS: u32 = 448;

/// The ways in which a photo of a person is shown.
#[derive(Clone, Copy, PartialEq)]
pub enum Variation {
    /// As it was taken.
    Unchanged,
    /// Mirrored, and framed a little differently.
    Mirrored,
    /// Tilted and in poor light, as a photo in a bedroom mirror is.
    Snapshot,
    /// Only the upper or the lower half, often on a studio's plain backdrop.
    HalfLength,
    /// Filling the frame, as when the finder takes a closer look.
    Close,
    /// Further away and off centre, with someone smaller in the background.
    Company,
}

pub const VARIATIONS: [Variation; 6] = [
    Variation::Unchanged,
    Variation::Mirrored,
    Variation::Snapshot,
    Variation::HalfLength,
    Variation::Close,
    Variation::Company,
];

/// What the encoder is shown, and the right class for each cell.
pub struct View {
    pub pixels: RgbImage,
    pub classes: Vec<u8>,
}

/// The part of a scene that a view shows, in the scene's pixels.
struct Camera {
    centre_x: f32,
    centre_y: f32,
    /// A negative width mirrors the view.
    width: f32,
    height: f32,
    /// In radians.
    tilt: f32,
}

impl Camera {
    fn whole(pixels: &RgbImage) -> Self {
        let width = pixels.width() as f32;
        let height = pixels.height() as f32;
        Self {
            centre_x: width / 2.0,
            centre_y: height / 2.0,
            width,
            height,
            tilt: 0.0,
        }
    }

    /// Draws what it sees. Past the scene's edges, the colours at the edge go on.
    fn shoot(&self, scene: &Scene) -> Scene {
        let (sine, cosine) = self.tilt.sin_cos();
        let mut pixels = RgbImage::new(CANVAS, CANVAS);
        let mut classes = GrayImage::from_pixel(CANVAS, CANVAS, Luma([BACKGROUND as u8]));
        for (x, y, pixel) in pixels.enumerate_pixels_mut() {
            let across = ((x as f32 + 0.5) / CANVAS as f32 - 0.5) * self.width;
            let down = ((y as f32 + 0.5) / CANVAS as f32 - 0.5) * self.height;
            let source_x = self.centre_x + across * cosine - down * sine;
            let source_y = self.centre_y + across * sine + down * cosine;
            let column = (source_x as u32).min(scene.pixels.width() - 1);
            let row = (source_y as u32).min(scene.pixels.height() - 1);
            *pixel = scene.pixels[(column, row)];
            classes[(x, y)] = scene.classes[(column, row)];
        }
        Scene { pixels, classes }
    }
}

fn aim(scene: &Scene, variation: Variation, random: &mut ChaCha8Rng) -> Camera {
    let mut camera = Camera::whole(&scene.pixels);
    let person = scene.person();
    let person_height = person.height as f32;
    let person_centre = person.x as f32 + person.width as f32 / 2.0;
    match variation {
        Variation::Unchanged => return camera,
        Variation::Mirrored | Variation::Snapshot => {
            camera.width *= random.random_range(0.8..1.1);
            camera.height *= random.random_range(0.93..1.05);
            camera.centre_x += camera.width * random.random_range(-0.1..0.1);
            camera.centre_y += camera.height * random.random_range(-0.03..0.03);
        }
        Variation::HalfLength => {
            camera.height = person_height * random.random_range(0.5..0.75);
            camera.width = camera.height * random.random_range(0.65..1.0);
            camera.centre_x = person_centre;
            let from_end = camera.height * random.random_range(0.4..0.52);
            camera.centre_y = if random.random_bool(0.65) {
                person.y as f32 + from_end
            } else {
                person.y as f32 + person_height - from_end
            };
        }
        Variation::Close => {
            camera.height = person_height * random.random_range(1.0..1.15);
            camera.width = person.width as f32 * random.random_range(1.1..1.8);
            camera.centre_x = person_centre;
            camera.centre_y = person.y as f32 + person_height / 2.0;
        }
        Variation::Company => {
            camera.height *= random.random_range(1.0..1.4);
            camera.width = camera.height * random.random_range(0.65..1.35);
            camera.centre_x += camera.width * random.random_range(-0.25..0.25);
        }
    }
    camera.tilt = match variation {
        Variation::Snapshot => random.random_range(-0.3..0.3),
        _ => random.random_range(-0.04..0.04),
    };
    if variation == Variation::Mirrored || random.random_bool(0.5) {
        camera.width = -camera.width;
    }
    camera
}

/// One variation on `scene`. `other` lends the person who stands in the background.
pub fn of_person(
    scene: &Scene,
    other: &Scene,
    variation: Variation,
    side: u32,
    random: &mut ChaCha8Rng,
) -> Result<View> {
    let camera = aim(scene, variation, random);
    let mut shot = camera.shoot(scene);
    let studio = match variation {
        Variation::HalfLength => 0.6,
        Variation::Close => 0.3,
        _ => 0.0,
    };
    if random.random_bool(studio) {
        paint_backdrop(&mut shot, random);
    }
    if variation == Variation::Company && random.random_bool(0.6) {
        add_passer_by(&mut shot, other, &camera, random);
    }
    let mut view = reduce(shot, side)?;
    if variation == Variation::Snapshot {
        dim(&mut view.pixels, random);
    }
    if variation != Variation::Unchanged && random.random_bool(0.25) {
        // Swapping red and blue gives clothes in colours that the photos lack.
        swap_garment_colours(&mut view);
    }
    Ok(view)
}

/// A product photo, in which the finder should find nothing. If there is a `floor`, the garment
/// is laid on the ground of that scene, as people lay their clothes on a bed or a carpet.
pub fn of_packshot(
    packshot: RgbImage,
    floor: Option<&Scene>,
    side: u32,
    random: &mut ChaCha8Rng,
) -> Result<View> {
    let (width, height) = packshot.dimensions();
    let mut scene = Scene {
        classes: GrayImage::from_pixel(width, height, Luma([BACKGROUND as u8])),
        pixels: packshot,
    };
    let Some(floor) = floor else {
        return reduce(scene, side);
    };
    let mut camera = Camera::whole(&scene.pixels);
    camera.width *= random.random_range(0.75..1.1);
    camera.height *= random.random_range(0.7..1.0);
    camera.tilt = random.random_range(-0.25..0.25);
    let backdrop = scene.pixels[(2, 2)];
    scene = camera.shoot(&scene);

    // The photo's lower left corner nearly always shows the ground.
    let (width, height) = floor.pixels.dimensions();
    let corner = imageops::crop_imm(&floor.pixels, 0, height * 3 / 4, width / 4 + 1, height);
    let ground = imageops::resize(&*corner, CANVAS, CANVAS, FilterType::Triangle);
    let tint = [(); 3].map(|()| random.random_range(0.6..1.3));
    for (pixel, ground) in scene.pixels.pixels_mut().zip(ground.pixels()) {
        if (0..3).all(|channel| pixel[channel].abs_diff(backdrop[channel]) < 24) {
            *pixel =
                Rgb([0, 1, 2].map(|channel| (f32::from(ground[channel]) * tint[channel]) as u8));
        }
    }
    let mut view = reduce(scene, side)?;
    if random.random_bool(0.5) {
        dim(&mut view.pixels, random);
    }
    Ok(view)
}

fn reduce(shot: Scene, side: u32) -> Result<View> {
    let cells = CELL_GRID as u32;
    let classes = imageops::resize(&shot.classes, cells, cells, FilterType::Nearest);
    Ok(View {
        pixels: Photo::from(DynamicImage::from(shot.pixels)).pixels(side)?,
        classes: classes.into_raw(),
    })
}

fn paint_backdrop(shot: &mut Scene, random: &mut ChaCha8Rng) {
    let level = random.random_range(215..290).min(255) as u8;
    for (pixel, class) in shot.pixels.pixels_mut().zip(shot.classes.iter()) {
        if usize::from(*class) == BACKGROUND {
            *pixel = Rgb([level; 3]);
        }
    }
}

/// Stands the person of `other` behind the main one, on the side that has more room.
fn add_passer_by(shot: &mut Scene, other: &Scene, main: &Camera, random: &mut ChaCha8Rng) {
    let distance = random.random_range(1.35..2.0);
    let mut camera = Camera::whole(&other.pixels);
    camera.width = main.width.abs() * distance;
    camera.height = main.height * distance;
    let person = shot.person();
    let offset = camera.width * random.random_range(0.15..0.38);
    if person.x + person.width / 2 < CANVAS / 2 {
        camera.centre_x -= offset;
    } else {
        camera.centre_x += offset;
    }
    let behind = camera.shoot(other);
    for (x, y, pixel) in shot.pixels.enumerate_pixels_mut() {
        let is_free = usize::from(shot.classes[(x, y)][0]) == BACKGROUND;
        if is_free && usize::from(behind.classes[(x, y)][0]) != BACKGROUND {
            *pixel = behind.pixels[(x, y)];
        }
    }
}

/// Darkens a picture, gives it the warm cast of a lamp, and adds a small sensor's noise.
fn dim(pixels: &mut RgbImage, random: &mut ChaCha8Rng) {
    let brightness: f32 = random.random_range(0.3..0.9);
    let warmth = random.random_range(0.0..0.25);
    let gains = [1.0, 1.0 - warmth / 3.0, 1.0 - warmth];
    let noise = random.random_range(0.1..6.0);
    for pixel in pixels.pixels_mut() {
        for (level, gain) in pixel.0.iter_mut().zip(gains) {
            let grain = random.random_range(-noise..noise);
            *level = (f32::from(*level) * brightness * gain + grain) as u8;
        }
    }
}

fn swap_garment_colours(view: &mut View) {
    let side = view.pixels.width() as usize;
    for (x, y, pixel) in view.pixels.enumerate_pixels_mut() {
        let cell = y as usize * CELL_GRID / side * CELL_GRID + x as usize * CELL_GRID / side;
        if usize::from(view.classes[cell]) != crate::finder::classes::BODY {
            pixel.0.swap(0, 2);
        }
    }
}
