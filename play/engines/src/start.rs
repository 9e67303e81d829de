//! From a program's name to an engine that speaks its protocol.

use std::sync::atomic::AtomicBool;

use blondie_draughts::Variant;

use crate::dxp::DxpEngine;
use crate::external::ExternalEngine;
use crate::hub::HubEngine;
use crate::program::{Program, ProgramError};

impl Program {
    /// Starts or calls the engine. Once `stop` is set, the engine is not waited for.
    pub fn start<'a>(
        &'a self,
        variant: Variant,
        stop: &'a AtomicBool,
    ) -> Result<Box<dyn ExternalEngine + 'a>, ProgramError> {
        Ok(match self.is_remote() {
            true => Box::new(DxpEngine::new(self, stop)),
            false => Box::new(HubEngine::start(self, variant, stop)?),
        })
    }
}
