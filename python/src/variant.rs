//! A variant as Python gives it and gets it.

use std::path::PathBuf;

use blondie_draughts::{Variant, VariantError};
use pyo3::prelude::*;

/// A name, the path of a file of rules, or the `variant` of a board.
#[derive(FromPyObject)]
pub enum GivenVariant {
    #[pyo3(annotation = "the variant of a board")]
    WithRules {
        #[pyo3(attribute)]
        rules: String,
    },
    #[pyo3(annotation = "a name or the path of a file")]
    Typed(PathBuf),
}

impl GivenVariant {
    pub fn open(&self) -> Result<Variant, VariantError> {
        match self {
            Self::WithRules { rules } => rules.parse(),
            Self::Typed(typed) => Variant::open(&typed.to_string_lossy()),
        }
    }

    pub fn open_any(given: Option<Self>) -> Result<Option<Variant>, VariantError> {
        given.as_ref().map(Self::open).transpose()
    }
}

/// The variant's name. Unless the variant ships, that is a kind of `str` which also has the rules.
pub fn name(py: Python<'_>, variant: Variant) -> PyResult<Bound<'_, PyAny>> {
    if variant.is_shipped() {
        return Ok(variant.portable().into_pyobject(py)?.into_any());
    }
    let name = py.import("blondie._arguments")?.call_method1("VariantName", (variant.to_string(),))?;
    name.setattr("rules", variant.portable())?;
    Ok(name)
}
