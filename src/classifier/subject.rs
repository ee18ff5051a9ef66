//! Decides which garment a photo is of, and gives that garment's embedding.
//!
//! Every photo is first encoded whole, and for a packshot that is the end of it. If a person is in
//! it, the finder outlines their garments, and the wanted one is cut out and encoded on its own.

use image::{DynamicImage, RgbImage};
use rayon::prelude::*;

use super::AttributeClassifier;
use crate::encoder::{Embedding, Encoded, Prepared, TokenRequest};
use crate::error::{Error, Result};
use crate::finder::cutout::{self, GarmentPicture};
use crate::finder::{Figure, Goal, LAYERS, ROLES, Sighting, are_alike};
use crate::photo::{Cutout, OpenPhoto, Photo};

/// What [`AttributeClassifier::embed_garments`] is to give an embedding for.
pub(crate) enum Subject<'a> {
    /// It has been encoded before.
    Known(Embedding),
    /// A photo, and the role of the garment that it is of, if that is known.
    Photo {
        photo: Photo<'a>,
        role: Option<String>,
    },
}

/// A decoded photo, and what the caller has said about it.
struct Question<'a> {
    photo: OpenPhoto<'a>,
    role: Option<usize>,
    /// The caller cropped it, and so has chosen the garment.
    cropped: bool,
}

/// One source of a chunk, while its photo is being encoded whole.
struct Waiting<Tag> {
    tag: Tag,
    /// There is none if its embedding was known already.
    question: Option<Question<'static>>,
}

/// What is known after a photo has been encoded whole.
enum Answer {
    Embedding(Embedding),
    /// This still has to be encoded.
    Cut(CutGarment),
}

/// A garment that has been cut out, ready for the encoder.
pub(super) struct CutGarment {
    pub picture: GarmentPicture,
    /// The encoder's input.
    pub square: RgbImage,
    pub cutout: Cutout,
    /// The whole photo's embedding, if the photo was framed on this garment.
    whole: Option<Embedding>,
}

impl Embedding {
    /// Whether this is what its photo gives when a garment of `role` is asked for. A packshot's
    /// embedding serves for any role.
    pub(crate) fn serves(&self, role: Option<&str>) -> bool {
        self.cutout().is_none_or(|cutout| {
            cutout.asked.as_deref() == role || (role.is_some() && cutout.role.as_deref() == role)
        })
    }
}

impl AttributeClassifier {
    /// The embedding of the garment that a photo is of, which is what
    /// [`describe_with`](Self::describe_with) reads. If a person is wearing it, it is cut out
    /// first, and `role` says which of their garments is meant.
    ///
    /// # Errors
    /// As [`describe`](Self::describe), but a photo of something else is not refused.
    pub fn embed_garment<'a>(
        &self,
        photo: impl Into<Photo<'a>>,
        role: Option<&str>,
    ) -> Result<Embedding> {
        self.embed_subject(&photo.into(), self.role_position(role)?)
    }

    fn role_position(&self, role: Option<&str>) -> Result<Option<usize>> {
        role.map(|name| self.schema().role_index(name)).transpose()
    }

    pub(super) fn embed_subject(&self, photo: &Photo, role: Option<usize>) -> Result<Embedding> {
        let question = Question {
            photo: photo.open(self.encoder.input_side()?)?,
            role,
            cropped: photo.is_cropped(),
        };
        let whole = self.encode_whole(&question.photo)?;
        match self.encoder.on_pool(|| self.answer(&question, whole))? {
            Answer::Embedding(embedding) => Ok(embedding),
            Answer::Cut(garment) => Ok(self.encode_cut(&[&garment])?.remove(0)),
        }
    }

    /// As [`embed_garment`](Self::embed_garment) for many photos, a chunk at a time. `prepare`
    /// gives each source a tag of the caller's, and `sink` is handed each chunk's results in order.
    pub(crate) fn embed_garments<'a, Source: Sync, Tag: Send>(
        &self,
        sources: &[Source],
        prepare: impl Fn(&Source) -> Result<(Tag, Subject<'a>)> + Sync,
        mut sink: impl FnMut(Vec<Result<(Tag, Embedding)>>) -> Result<()>,
    ) -> Result<()> {
        let request = TokenRequest {
            layers: &LAYERS,
            wanted: &|embedding| self.finder.may_show_person(embedding),
        };
        self.encoder.stream_tokens(
            sources,
            Some(&request),
            |source, side| {
                let (tag, subject) = prepare(source)?;
                let (question, prepared) = self.open_subject(subject, side)?;
                Ok((Waiting { tag, question }, prepared))
            },
            |chunk| sink(self.finish_chunk(chunk)?),
        )
    }

    fn open_subject(
        &self,
        subject: Subject,
        side: u32,
    ) -> Result<(Option<Question<'static>>, Prepared)> {
        let (photo, role) = match subject {
            Subject::Known(embedding) => return Ok((None, Prepared::Known(embedding))),
            Subject::Photo { photo, role } => (photo, role),
        };
        let open = photo.open(side)?;
        let square = open.square(side)?;
        let question = Question {
            photo: open.compact()?,
            role: self.role_position(role.as_deref())?,
            cropped: photo.is_cropped(),
        };
        Ok((Some(question), Prepared::Pixels(square)))
    }

    /// Cuts out the garments that a chunk's people are wearing, and encodes them together.
    fn finish_chunk<Tag: Send>(
        &self,
        chunk: Vec<Result<(Waiting<Tag>, Encoded)>>,
    ) -> Result<Vec<Result<(Tag, Embedding)>>> {
        let answers: Vec<Result<(Tag, Answer)>> = self.encoder.on_pool(|| {
            let answers = chunk.into_par_iter().map(|result| {
                let (Waiting { tag, question }, whole) = result?;
                match question {
                    Some(question) => Ok((tag, self.answer(&question, whole)?)),
                    None => Ok((tag, Answer::Embedding(whole.embedding))),
                }
            });
            answers.collect()
        });
        let mut cut = Vec::new();
        for answer in &answers {
            if let Ok((_, Answer::Cut(garment))) = answer {
                cut.push(garment);
            }
        }
        let mut embeddings = std::collections::VecDeque::from(self.encode_cut(&cut)?);
        let mut results = Vec::with_capacity(answers.len());
        for answer in answers {
            match answer {
                Ok((tag, Answer::Embedding(embedding))) => results.push(Ok((tag, embedding))),
                Ok((tag, Answer::Cut(_))) => {
                    results.extend(embeddings.pop_front().map(|embedding| Ok((tag, embedding))));
                }
                Err(error) => results.push(Err(error)),
            }
        }
        Ok(results)
    }

    /// Encodes a photo's whole frame, and keeps its tokens if it may show a person.
    pub(super) fn encode_whole(&self, photo: &OpenPhoto) -> Result<Encoded> {
        let request = TokenRequest {
            layers: &LAYERS,
            wanted: &|embedding| self.finder.may_show_person(embedding),
        };
        let square = photo.square(self.encoder.input_side()?)?;
        Ok(self.encoder.encode(&[square], Some(&request))?.remove(0))
    }

    /// The embedding of each garment, marked with where it was cut from.
    pub(super) fn encode_cut(&self, garments: &[&CutGarment]) -> Result<Vec<Embedding>> {
        if garments.is_empty() {
            return Ok(Vec::new());
        }
        let squares: Vec<_> = garments.iter().map(|own| own.square.clone()).collect();
        let mut embeddings = Vec::with_capacity(garments.len());
        for (encoded, garment) in self
            .encoder
            .encode(&squares, None)?
            .into_iter()
            .zip(garments)
        {
            let mut embedding = encoded.embedding;
            if let Some(whole) = &garment.whole {
                let mut sum = embedding.to_vec();
                crate::math::add_scaled(&mut sum, 1.0, &whole.to_vec());
                embedding = Embedding::new(embedding.tower, sum)?;
            }
            embedding.cutout = Some(Box::new(garment.cutout.clone()));
            embeddings.push(embedding);
        }
        Ok(embeddings)
    }

    /// The main person in a photo that was encoded as `whole`, if there is one.
    pub(super) fn find_figure(
        &self,
        photo: &OpenPhoto,
        whole: &Encoded,
        goal: Goal,
    ) -> Result<Option<Figure>> {
        let Some(tokens) = &whole.tokens else {
            return Ok(None);
        };
        self.finder.find(photo, tokens, goal, &self.encoder)
    }

    /// The position among the finder's roles of one of the schema's, unless it is the user's own.
    fn finder_class(&self, role: usize) -> Option<usize> {
        ROLES
            .iter()
            .position(|name| self.schema().find_role(name) == Some(role))
    }

    fn role_name(&self, role: usize) -> String {
        self.schema().roles()[role].name.clone()
    }

    fn answer(&self, question: &Question, whole: Encoded) -> Result<Answer> {
        let Question { photo, role, .. } = question;
        let goal = Goal::Garment(role.and_then(|role| self.finder_class(role)));
        let Some(figure) = self.find_figure(photo, &whole, goal)? else {
            return Ok(Answer::Embedding(whole.embedding));
        };
        let mut embedding = whole.embedding;
        let apparent = self.read(&embedding, None)?.garment.role;
        let choice = match *role {
            Some(role) => self.choose_by_role(photo, &figure, role, apparent)?,
            None if question.cropped => None,
            None => self.choose_dominant(photo, &figure, apparent)?,
        };
        let asked = role.map(|role| self.role_name(role));
        if let Some(Choice { garment, role }) = choice {
            let mut cut = self.cut(photo, &figure, garment, role)?;
            cut.cutout.asked = asked;
            let dominates = figure
                .dominant()
                .is_some_and(|own| own.class == garment.class);
            if dominates && figure.is_partial() {
                // Such a photo shows the garment about as well as its cut-out does, and the two
                // make different mistakes, so both are used.
                cut.whole = Some(embedding);
                cut.cutout.distant = false;
            }
            return Ok(Answer::Cut(cut));
        }
        embedding.cutout = Some(Box::new(Cutout::whole(asked, photo.frame)));
        Ok(Answer::Embedding(embedding))
    }

    /// The garment of a role that the caller gave. With none, the whole photo is to be used.
    /// `apparent` is the role that the heads see in the whole photo.
    fn choose_by_role<'f>(
        &self,
        photo: &OpenPhoto,
        figure: &'f Figure,
        role: usize,
        apparent: usize,
    ) -> Result<Option<Choice<'f>>> {
        let Some(class) = self.finder_class(role) else {
            return Ok(None);
        };
        if let Some(garment) = figure.garment(class).or(figure.largest_like(class)) {
            return Ok(Some(Choice { garment, role }));
        }
        // In a close-up the finder has little to go by, and the whole photo is the garment.
        if role == apparent || figure.garments.len() < 2 {
            return Ok(None);
        }
        let cause = format!(
            "no {} can be seen on the person, who wears: {}",
            self.role_name(role),
            found_roles(figure).join(", ")
        );
        Err(Error::Photo {
            photo: photo.name.clone(),
            source: cause.into(),
        })
    }

    /// The garment that clearly dominates. With none, the whole photo is to be used.
    fn choose_dominant<'f>(
        &self,
        photo: &OpenPhoto,
        figure: &'f Figure,
        apparent: usize,
    ) -> Result<Option<Choice<'f>>> {
        let garment = figure.dominant().ok_or_else(|| Error::SeveralGarments {
            photo: photo.name.clone(),
            found: found_roles(figure),
        })?;
        // The finder knows a role by its place on the body. With only a part of the body in view,
        // the heads are the better judges between a top, a jacket and a dress.
        let apparent_class = self.finder_class(apparent);
        if figure.is_partial() && apparent_class.is_some_and(|own| are_alike(own, garment.class)) {
            return Ok(Some(Choice {
                garment,
                role: apparent,
            }));
        }
        let role = self.schema().find_role(garment.role());
        Ok(role.map(|role| Choice { garment, role }))
    }

    /// Cuts a garment out, to be described as one of the schema's `role`.
    pub(super) fn cut(
        &self,
        photo: &OpenPhoto,
        figure: &Figure,
        garment: &Sighting,
        role: usize,
    ) -> Result<CutGarment> {
        let picture = cutout::garment(photo, figure, garment)?;
        let packshot = Photo::from(DynamicImage::from(picture.as_packshot()));
        Ok(CutGarment {
            square: packshot.pixels(self.encoder.input_side()?)?,
            picture,
            whole: None,
            cutout: Cutout {
                asked: Some(self.role_name(role)),
                role: Some(self.role_name(role)),
                region: figure.region_of(garment),
                distant: figure.is_distant(garment, photo.frame),
                covered: figure.is_covered(garment),
                top_hidden: figure.hides_top_of(garment),
                bottom_hidden: garment.leaves_bottom_of_frame(),
            },
        })
    }
}

/// The garment that a photo is taken to be of, and its role in the schema.
struct Choice<'f> {
    garment: &'f Sighting,
    role: usize,
}

fn found_roles(figure: &Figure) -> Vec<String> {
    let roles = figure.garments.iter().map(Sighting::role);
    roles.map(String::from).collect()
}
