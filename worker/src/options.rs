//! What a worker is started with.

use std::time::Duration;

use blondie_proto::Token;

/// Whom a worker works for, and as whom.
#[derive(Clone, Debug)]
pub struct Options {
    /// The coordinators' URLs, tried in turn. `HOST:PORT` means `http://HOST:PORT`.
    pub coordinators: Vec<String>,
    /// The name under which the worker's games are stored.
    pub name: String,
    /// The token, where the coordinators have one.
    pub token: Option<Token>,
    /// A certificate authority in PEM to trust for `https://`, in place of the public ones.
    pub authority: Option<Vec<u8>>,
    /// The worker stops once it has had nothing to do for so long, with or without a coordinator.
    pub idle_limit: Option<Duration>,
}

impl Options {
    /// A worker without a token.
    pub fn new(coordinators: Vec<String>, name: String) -> Self {
        Self { coordinators, name, token: None, authority: None, idle_limit: None }
    }
}
