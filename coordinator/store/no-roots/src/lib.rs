//! sqlx trusts whatever this crate gives it, beside the authorities in `sslrootcert`, and has no way to turn that off.
//! So the workspace patches in this one, which gives none, and the store names every authority that a connection trusts.

/// What sqlx reads of the real crate's answer.
#[derive(Default)]
pub struct CertificateResult {
    /// Always empty.
    pub certs: Vec<rustls_pki_types::CertificateDer<'static>>,
    /// Always empty.
    pub errors: Vec<std::io::Error>,
}

/// No certificates.
pub fn load_native_certs() -> CertificateResult {
    CertificateResult::default()
}
