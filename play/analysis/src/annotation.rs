//! Copies a file of games, with the remarks of their reviews.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io::{self, BufRead, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use blondie_draughts::Variant;
use blondie_draughts::pdn::{Document, Passage};
use blondie_input::save::{Output, Unwritable, is_same_file};
use blondie_input::text::{self, Unreadable};
use flate2::Compression;
use flate2::write::GzEncoder;
use rayon::prelude::*;

use crate::{AnalysisError, Review, Reviewer};

/// Games are read, reviewed and written in batches of about this size, which keep all cores busy.
const BATCH_BYTES: usize = 16 << 10;

/// The judge on each board that a game has had. The games of a board without a judge are copied through.
type Judges<'a, E> = HashMap<Variant, Result<Reviewer<'a>, E>>;

/// A file of games that is to be annotated.
pub struct Annotation<'a> {
    /// The games.
    pub file: &'a Path,
    /// The board of games whose tags name none.
    pub variant: Option<Variant>,
    /// The file to write, which may be `file`. A name that ends in `.gz` has it compressed.
    pub output: &'a Output,
    /// Once this is set, the remaining games are copied through.
    pub stop: &'a AtomicBool,
}

impl<'a> Annotation<'a> {
    /// Writes the output. `find` gives the judge on a board, and `describe` words its errors. `report` gets each game
    /// with its review, or with the reason why it has none.
    pub async fn write<E>(
        &self,
        find: impl AsyncFn(Variant) -> Result<Reviewer<'a>, E>,
        describe: fn(&E) -> String,
        mut report: impl FnMut(&Passage, Result<Review, String>),
    ) -> Result<(), E>
    where
        E: Sync + From<AnalysisError> + From<Unreadable> + From<Unwritable> + From<io::Error>,
    {
        let version = || self.file.metadata().and_then(|file| Ok((file.len(), file.modified()?))).ok();
        let first_version = version();
        let (source, form) = text::open_with_form(self.file)?;
        let mut document = Document::new(source, self.variant);
        let mut draft = self.output.draft()?;
        let is_packed = self.output.path().extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gz"));
        let mut packer = None;
        let mut out: &mut dyn Write = match is_packed {
            true => packer.insert(GzEncoder::new(&mut draft, Compression::default())),
            false => &mut draft,
        };
        let mut judges = Judges::new();
        let mut first_variant = None;
        let mut has_games = false;
        let mut has_reviews = false;
        form.begin(&mut out)?;
        while let batch @ [_, ..] = &next_batch(&mut document).map_err(|cause| Unreadable::new(self.file, cause))?[..] {
            for game in batch.iter().flat_map(|passage| &passage.game) {
                first_variant.get_or_insert(game.variant());
                find_judge(&mut judges, game.variant(), &find).await?;
            }
            let reviews: Vec<_> = batch.par_iter().map(|passage| self.review(&judges, describe, passage)).collect();
            for (passage, review) in batch.iter().zip(reviews) {
                match &review {
                    Ok(review) => form.write(&mut out, &passage.annotated(review))?,
                    Err(_) => form.write(&mut out, &passage.bytes)?,
                }
                has_games = true;
                has_reviews |= review.is_ok();
                report(passage, review);
            }
        }
        form.write(&mut out, &document.rest())?;
        packer.map(GzEncoder::finish).transpose()?;
        if !has_games {
            return Err(AnalysisError::NoGames(self.file.into()).into());
        } else if !has_reviews && !self.stop.load(Ordering::Relaxed) {
            let refusal = first_variant.and_then(|variant| judges.remove(&variant)?.err());
            return Err(refusal.unwrap_or_else(|| AnalysisError::NoneReviewed(self.file.into()).into()));
        } else if is_same_file(self.file, self.output.path()) && version() != first_version {
            return Err(AnalysisError::Changed(self.file.into()).into());
        }
        Ok(draft.finish().map(drop)?)
    }

    fn review<E>(
        &self,
        judges: &Judges<'_, E>,
        describe: fn(&E) -> String,
        passage: &Passage,
    ) -> Result<Review, String> {
        let game = passage.game.as_ref().map_err(ToString::to_string)?;
        let judge = judges[&game.variant()].as_ref().map_err(describe)?;
        let is_stopped = || self.stop.load(Ordering::Relaxed);
        let review = (!is_stopped()).then(|| judge.review(game, true));
        review.filter(|_| !is_stopped()).ok_or_else(|| "the review was stopped".into())
    }
}

/// Adds the judge of a variant. A player that can judge no variant at all is an error.
async fn find_judge<'a, E>(
    judges: &mut Judges<'a, E>,
    variant: Variant,
    find: &impl AsyncFn(Variant) -> Result<Reviewer<'a>, E>,
) -> Result<(), E> {
    for variant in std::iter::once(variant).chain(Variant::shipped()) {
        if let Entry::Vacant(entry) = judges.entry(variant) {
            entry.insert(find(variant).await);
        }
        if judges.values().any(Result::is_ok) {
            return Ok(());
        }
    }
    judges.remove(&variant).transpose().map(drop)
}

fn next_batch(document: &mut Document<impl BufRead>) -> io::Result<Vec<Passage>> {
    let mut batch = Vec::new();
    let mut bytes = 0;
    while bytes < BATCH_BYTES
        && let Some(passage) = document.next().transpose()?
    {
        bytes += passage.bytes.len();
        batch.push(passage);
    }
    Ok(batch)
}
