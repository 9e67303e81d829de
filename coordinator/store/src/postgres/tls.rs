//! Gives sqlx a mode and certificates under which it checks at least what the options ask for.

use std::path::Path;

use base64::prelude::*;
use sqlx::postgres::{PgConnectOptions, PgSslMode};

use crate::location::Settings;

/// The authorities of this system, as OpenSSL finds them, or else Mozilla's.
fn public_roots() -> String {
    let built_in = || {
        let pem =
            |der| format!("-----BEGIN CERTIFICATE-----\n{}\n-----END CERTIFICATE-----\n", BASE64_STANDARD.encode(der));
        webpki_root_certs::TLS_SERVER_ROOT_CERTS.iter().map(pem).collect()
    };
    openssl_probe::probe().cert_file.and_then(|path| std::fs::read_to_string(path).ok()).unwrap_or_else(built_in)
}

impl Settings {
    /// What an option gives in PEM, or else a file in the user's `.postgresql` folder. Only that one may be missing, so
    /// that a mistyped name does not turn a check off.
    fn pem(&self, keyword: &str, usual_name: &str) -> Result<Option<String>, String> {
        let usual = self.certificates.join(usual_name);
        let path = match self.option(keyword) {
            Some("system") if keyword == "sslrootcert" => return Ok(Some(public_roots())),
            Some(inline) if inline.trim_start().starts_with("-----BEGIN") => return Ok(Some(inline.into())),
            Some(path) => Path::new(path),
            None if usual.exists() => &usual,
            None => return Ok(None),
        };
        match blondie_input::text::read_file(path).map_err(|error| format!("{keyword}: {error}"))? {
            text if text.contains("-----BEGIN") => Ok(Some(text)),
            _ => Err(format!("{keyword}: {} is not in PEM", path.display())),
        }
    }

    /// Reads the files anew, so that a renewed certificate is used from the next connection on.
    pub(super) fn secure(&self, mut options: PgConnectOptions, is_socket: bool) -> Result<PgConnectOptions, String> {
        let binds = self.option("channel_binding") == Some("require");
        let mode = self.option("sslmode").unwrap_or("prefer");
        // As in libpq, a socket needs no TLS.
        if is_socket || mode == "disable" {
            let plain = options.ssl_mode(PgSslMode::Disable);
            return if binds { Err("channel_binding=require needs TLS".into()) } else { Ok(plain) };
        }
        if let Some(certificate) = self.pem("sslcert", "postgresql.crt")? {
            let key = self.pem("sslkey", "postgresql.key")?.ok_or("sslcert needs sslkey")?;
            options = options.ssl_client_cert_from_pem(certificate).ssl_client_key_from_pem(key);
        }
        let (mode, roots) = match (mode, self.pem("sslrootcert", "root.crt")?) {
            // sqlx has no channel binding. That is there to prove who the server is, which its certificate then has to do.
            (mode, roots) if binds || mode == "verify-full" => {
                (PgSslMode::VerifyFull, roots.unwrap_or_else(public_roots))
            }
            ("require" | "verify-ca", Some(roots)) => (PgSslMode::VerifyCa, roots),
            // Anybody can get some certificate from a public authority, so those prove nothing without the name.
            ("verify-ca", None) => return Err("sslmode=verify-ca needs sslrootcert".into()),
            ("require", None) => return Ok(options.ssl_mode(PgSslMode::Require)),
            _ => return Ok(options.ssl_mode(PgSslMode::Prefer)),
        };
        let revocations = self.certificates.join("root.crl");
        if revocations.exists() {
            return Err(format!("sslcrl is not supported, and {} exists", revocations.display()));
        }
        Ok(options.ssl_mode(mode).ssl_root_cert_from_pem(roots.into()))
    }
}
