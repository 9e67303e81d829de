//! Checks a server's certificate. Beyond the web's rules, libpq takes a certificate that is its own root, and a host
//! name in the common name.

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{verify_server_cert_signed_by_trust_anchor, verify_server_name};
use rustls::crypto::{self, WebPkiSupportedAlgorithms};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{CertificateError, DigitallySignedStruct, Error, RootCertStore, SignatureScheme};
use x509_cert::der::oid::db::rfc4519::COMMON_NAME;
use x509_cert::der::{Decode, Encode};
use x509_cert::ext::pkix::SubjectAltName;
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::{Certificate, TbsCertificate, Version};

#[derive(Debug)]
pub(super) struct Trust {
    pub roots: RootCertStore,
    /// The certificates that the roots were made from.
    pub listed: Vec<CertificateDer<'static>>,
}

#[derive(Debug)]
pub(super) struct Verifier {
    /// With none, any certificate will do.
    pub trust: Option<Trust>,
    pub checks_name: bool,
    pub algorithms: WebPkiSupportedAlgorithms,
}

fn contents(certificate: &CertificateDer) -> Result<TbsCertificate, Error> {
    Ok(Certificate::from_der(certificate).map_err(|_| CertificateError::BadEncoding)?.tbs_certificate)
}

fn check_dates(contents: &TbsCertificate, now: UnixTime) -> Result<(), CertificateError> {
    let validity = contents.validity;
    match now.as_secs() {
        now if now < validity.not_before.to_unix_duration().as_secs() => Err(CertificateError::NotValidYet),
        now if now > validity.not_after.to_unix_duration().as_secs() => Err(CertificateError::Expired),
        _ => Ok(()),
    }
}

/// The common name counts only if no alternative name is of the host's kind, a name or an address.
fn check_name(certificate: &CertificateDer, contents: &TbsCertificate, host: &ServerName) -> Result<(), Error> {
    let alternatives = contents.get::<SubjectAltName>().map_err(|_| CertificateError::BadEncoding)?;
    let is_address = matches!(host, ServerName::IpAddress(_));
    let is_alike = |name: &GeneralName| match name {
        GeneralName::DnsName(_) => !is_address,
        GeneralName::IpAddress(_) => is_address,
        _ => false,
    };
    if alternatives.is_some_and(|(_, names)| names.0.iter().any(is_alike)) {
        return verify_server_name(&ParsedCertificate::try_from(certificate)?, host);
    }
    let mut attributes = contents.subject.0.iter().flat_map(|part| part.0.iter());
    let common = attributes.find(|attribute| attribute.oid == COMMON_NAME).map(|attribute| attribute.value.value());
    let common = String::from_utf8_lossy(common.unwrap_or_default());
    let fits = match (common.strip_prefix("*."), host.to_str().split_once('.')) {
        (Some(domain), Some((_, rest))) => !is_address && rest.eq_ignore_ascii_case(domain),
        _ => host.to_str().eq_ignore_ascii_case(&common),
    };
    let mismatch =
        CertificateError::NotValidForNameContext { expected: host.to_owned(), presented: vec![common.into()] };
    if fits { Ok(()) } else { Err(mismatch.into()) }
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        intermediates: &[CertificateDer],
        host: &ServerName,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let Some(Trust { roots, listed }) = &self.trust else { return Ok(ServerCertVerified::assertion()) };
        let contents = contents(certificate)?;
        if contents.issuer == contents.subject && listed.iter().any(|root| root == certificate) {
            check_dates(&contents, now)?;
        } else if contents.version != Version::V3 {
            let advice = "the server's certificate is of X.509 version 1; issue it again with a subjectAltName";
            return Err(Error::General(advice.into()));
        } else {
            let parsed = ParsedCertificate::try_from(certificate)?;
            verify_server_cert_signed_by_trust_anchor(&parsed, roots, intermediates, now, self.algorithms.all)?;
        }
        if self.checks_name {
            check_name(certificate, &contents, host)?;
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    /// By the bare key, which a certificate of any version has.
    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        let key = contents(certificate)?.subject_public_key_info.to_der().map_err(|_| CertificateError::BadEncoding)?;
        crypto::verify_tls13_signature_with_raw_key(message, &key.into(), signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
