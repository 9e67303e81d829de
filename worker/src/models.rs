//! A worker's thread that also plays for users' models.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use blondie_draughts::GameRecord;
use blondie_engine::{Engine, Kernel, Model, Pairing};
use blondie_methods::{CheckpointError, Piece};
use bytes::Bytes;
use tokio_util::sync::CancellationToken;

use crate::Play;

/// So many games of a batch share the calls of a model.
const LANES: usize = 128;

/// An [`Engine`], and the models of some names.
pub struct WithModels {
    /// One for each lane so far, and never none.
    engines: Vec<Engine>,
    names: Vec<String>,
    model: Arc<dyn Model>,
    stop: CancellationToken,
}

impl WithModels {
    /// `model` judges for each of the `names`. If it fails, this cancels `stop`, which has to be its worker's.
    pub fn new(kernel: Kernel, names: Vec<String>, model: Arc<dyn Model>, stop: CancellationToken) -> Self {
        Self { engines: vec![Engine::new(kernel)], names, model, stop }
    }
}

impl Play for WithModels {
    fn kernel_name(&self) -> &'static str {
        self.engines[0].kernel_name()
    }

    fn models(&self) -> &[String] {
        &self.names
    }

    fn play_batch(&mut self, pairings: &[Pairing], abandoned: &AtomicBool) -> Option<Vec<GameRecord>> {
        if !pairings.iter().any(|pairing| pairing.needs().has_model()) {
            return self.engines[0].play_batch(pairings, abandoned);
        }
        let kernel = self.engines[0].kernel();
        self.engines.resize_with(pairings.len().clamp(self.engines.len(), LANES), || Engine::new(kernel));
        let played = Engine::play_together(&mut self.engines, pairings, &*self.model, abandoned);
        played.inspect_err(|_| self.stop.cancel()).ok()?
    }

    fn train(&mut self, piece: &Piece, abandoned: &AtomicBool) -> Result<Option<Bytes>, CheckpointError> {
        self.engines[0].train(piece, abandoned)
    }
}
