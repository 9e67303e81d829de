//! TLS as libpq does it: when it is used, and which certificates are believed.

mod verifier;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ClientConfig, RootCertStore, version};

use self::verifier::{Trust, Verifier};
use super::options::{Options, refuse};
use crate::StoreError;

/// The values of `sslmode`, weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Mode {
    Disable,
    Allow,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

const MODES: [(&str, Mode); 6] = [
    ("disable", Mode::Disable),
    ("allow", Mode::Allow),
    ("prefer", Mode::Prefer),
    ("require", Mode::Require),
    ("verify-ca", Mode::VerifyCa),
    ("verify-full", Mode::VerifyFull),
];

impl Mode {
    pub fn name(self) -> &'static str {
        MODES[self as usize].0
    }
}

/// Certificates or a key in PEM: what an option gives, or else a file in the user's `.postgresql` folder.
#[derive(Clone)]
struct Pem {
    keyword: &'static str,
    given: Option<String>,
    default: PathBuf,
}

impl Pem {
    /// Only the default file may be missing, so that a mistyped name does not turn a check off.
    fn read(&self) -> Result<Option<String>, String> {
        let path = match &self.given {
            Some(inline) if inline.trim_start().starts_with("-----BEGIN") => return Ok(Some(inline.clone())),
            Some(path) => Path::new(path),
            None if self.default.exists() => &self.default,
            None => return Ok(None),
        };
        let failed = |cause: &dyn std::fmt::Display| format!("{} {}: {cause}", self.keyword, path.display());
        let file = std::fs::File::open(path).map_err(|error| failed(&error))?;
        blondie_input::text::read_all(file).map(Some).map_err(|error| failed(&error))
    }

    fn certificates(&self) -> Result<Option<Vec<CertificateDer<'static>>>, String> {
        let Some(text) = self.read()? else { return Ok(None) };
        let found = CertificateDer::pem_slice_iter(text.as_bytes()).collect::<Result<Vec<_>, _>>().ok();
        let found = found.filter(|certificates| !certificates.is_empty());
        found.map(Some).ok_or_else(|| format!("{} holds no certificate in PEM", self.keyword))
    }
}

#[derive(Clone)]
pub(super) struct Settings {
    pub mode: Mode,
    roots: Pem,
    revocations: PathBuf,
    /// The client's certificate and key, unless `sslcertmode` disables them.
    identity: Option<(Pem, Pem)>,
    sends_name: bool,
    /// The last digit of each version of TLS that is allowed.
    versions: std::ops::RangeInclusive<u8>,
}

impl Settings {
    pub fn read(options: &mut Options, folder: &Path) -> Result<Self, StoreError> {
        let mut pem = |keyword, name| Pem { keyword, given: options.text(keyword), default: folder.join(name) };
        let roots = pem("sslrootcert", "root.crt");
        let identity = (pem("sslcert", "postgresql.crt"), pem("sslkey", "postgresql.key"));
        let is_system = roots.given.as_deref() == Some("system");
        let older = options.choice("requiressl", &[("0", Mode::Prefer), ("1", Mode::Require)])?;
        let default = if is_system { Mode::VerifyFull } else { older.unwrap_or(Mode::Prefer) };
        let mode = options.choice("sslmode", &MODES)?.unwrap_or(default);
        if is_system && mode != Mode::VerifyFull {
            return Err(refuse("sslrootcert=system", "needs sslmode=verify-full"));
        }
        if older == Some(Mode::Require) && mode < Mode::Require {
            return Err(refuse("requiressl", "contradicts sslmode"));
        }
        let versions = [("TLSv1", 0), ("TLSv1.1", 1), ("TLSv1.2", 2), ("TLSv1.3", 3)];
        let least = options.choice("ssl_min_protocol_version", &versions)?.unwrap_or(2);
        let most = options.choice("ssl_max_protocol_version", &versions[2..])?.unwrap_or(3);
        if least > most {
            return Err(refuse("ssl_min_protocol_version", "is above ssl_max_protocol_version"));
        }
        let sends_identity = options.choice("sslcertmode", &[("disable", false), ("allow", true)])?.unwrap_or(true);
        Ok(Self {
            mode,
            roots,
            revocations: folder.join("root.crl"),
            identity: sends_identity.then_some(identity),
            sends_name: options.choice("sslsni", &[("0", false), ("1", true)])?.unwrap_or(true),
            versions: least..=most,
        })
    }

    /// Reads the files anew, so that a renewed certificate is used from the next connection on.
    pub fn client(&self) -> Result<ClientConfig, String> {
        #[expect(deprecated, reason = "the other provider takes minutes to build, and gRPC uses this one")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let verifier = Verifier {
            trust: self.trust()?,
            checks_name: self.mode == Mode::VerifyFull,
            algorithms: provider.signature_verification_algorithms,
        };
        let versions = [(2, &version::TLS12), (3, &version::TLS13)].into_iter();
        let versions: Vec<_> = versions.filter(|(digit, _)| self.versions.contains(digit)).map(|pair| pair.1).collect();
        let builder = ClientConfig::builder_with_provider(provider).with_protocol_versions(&versions);
        let builder = builder.map_err(|error| error.to_string())?;
        let builder = builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
        let mut client = match self.identity()? {
            Some((chain, key)) => {
                builder.with_client_auth_cert(chain, key).map_err(|error| format!("sslcert and sslkey: {error}"))?
            }
            None => builder.with_no_client_auth(),
        };
        client.enable_sni = self.sends_name;
        Ok(client)
    }

    /// Where there are roots, every mode checks the server's certificate against them, and against no others.
    fn trust(&self) -> Result<Option<Trust>, String> {
        let listed = match self.roots.given.as_deref() {
            Some("system") => Some(rustls_native_certs::load_native_certs().certs),
            _ => self.roots.certificates()?,
        };
        let mut roots = RootCertStore::empty();
        match (&listed, self.mode) {
            (Some(listed), _) => drop(roots.add_parsable_certificates(listed.iter().cloned())),
            (None, Mode::VerifyFull) => roots.extend(webpki_roots::TLS_SERVER_ROOTS.iter().cloned()),
            // Anybody can get some certificate from a public authority, so those prove nothing without the name.
            (None, Mode::VerifyCa) => return Err("sslmode=verify-ca needs sslrootcert".into()),
            (None, _) => return Ok(None),
        }
        if self.revocations.exists() {
            return Err(format!("sslcrl is not supported, and {} exists", self.revocations.display()));
        }
        Ok(Some(Trust { roots, listed: listed.unwrap_or_default() }))
    }

    fn identity(&self) -> Result<Option<(Vec<CertificateDer<'static>>, PrivateKeyDer<'static>)>, String> {
        let Some((certificate, key)) = &self.identity else { return Ok(None) };
        let Some(chain) = certificate.certificates()? else { return Ok(None) };
        let text = key.read()?.ok_or("sslcert needs sslkey")?;
        let key = PrivateKeyDer::from_pem_slice(text.as_bytes());
        Ok(Some((chain, key.map_err(|_| "sslkey holds no private key in PEM, or only an encrypted one")?)))
    }
}
