//! Looks a password up in libpq's password file, whose lines are `host:port:database:user:password`.

use std::fs::File;

use super::settings::{Server, Settings};

/// The password of the settings, or else that of the first line that fits.
pub(super) fn find(settings: &Settings, server: &Server) -> Option<String> {
    if settings.password.is_some() {
        return settings.password.clone();
    }
    let file = File::open(&settings.password_file).ok()?;
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(&file.metadata().ok()?) & 0o077 != 0 {
        tracing::warn!(
            "{} is not used, since others may read it; run chmod 600 on it",
            settings.password_file.display()
        );
        return None;
    }
    let text = blondie_input::text::read_all(file).ok()?;
    text.lines().filter(|line| !line.starts_with('#')).find_map(|line| {
        let [host, port, database, user, password, ..] = &fields(line)[..] else { return None };
        let others = [(port, &server.port.to_string()), (database, &settings.database), (user, &settings.user)];
        let fits = others.iter().all(|&(field, wanted)| field == "*" || field == wanted);
        (fits && (host == "*" || server.is_called(host))).then(|| password.clone())
    })
}

/// A backslash keeps the next character.
fn fields(line: &str) -> Vec<String> {
    let mut fields = Vec::new();
    let mut field = String::new();
    let mut characters = line.chars();
    while let Some(character) = characters.next() {
        match character {
            ':' => fields.push(std::mem::take(&mut field)),
            '\\' => field.push(characters.next().unwrap_or(character)),
            _ => field.push(character),
        }
    }
    fields.push(field);
    fields
}
