//! Looks a password up in the password file, as libpq does. sqlx's own look-up does not know the folder of a socket.

use std::io::Read;
use std::path::Path;

/// The password on the first line that fits: one of the names of a host, and then a port, a database and a user.
pub(super) fn password(path: &Path, hosts: &[&str], [port, database, user]: [&str; 3]) -> Option<String> {
    let mut file = std::fs::File::open(path).ok()?;
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(&file.metadata().ok()?) & 0o077 != 0 {
        return None;
    }
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).ok()?;
    find(&String::from_utf8_lossy(&bytes), [hosts, &[port], &[database], &[user]])
}

fn find(text: &str, wanted: [&[&str]; 4]) -> Option<String> {
    text.lines().filter(|line| !line.starts_with('#')).find_map(|mut rest| {
        for names in wanted {
            let (field, after) = first_field(rest);
            if !rest.starts_with("*:") && !names.contains(&&*field) {
                return None;
            }
            rest = after?;
        }
        Some(first_field(rest).0)
    })
}

/// A line's first field without its backslashes, and what follows that field's colon.
fn first_field(line: &str) -> (String, Option<&str>) {
    let mut field = String::new();
    let mut characters = line.chars();
    while let Some(character) = characters.next() {
        match character {
            ':' => return (field, Some(characters.as_str())),
            '\\' => field.push(characters.next().unwrap_or('\\')),
            _ => field.push(character),
        }
    }
    (field, None)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_line_that_fits_gives_its_password() {
        let text = "#db:*:*:*:comment\ndb:5432:*:ann\n\\*:*:*:*:star\n\\:\\:1:*:*:ann:a\\:b\\\\c:more\r\ndb:5432:runs:*:own\n*:*:*:ann:any";
        for (host, user, password) in [
            ("db", "ann", Some("own")),
            ("::1", "ann", Some("a:b\\c")),
            ("#db", "ann", Some("any")),
            ("other", "bob", None),
        ] {
            assert_eq!(find(text, [&[host], &["5432"], &["runs"], &[user]]).as_deref(), password, "{host}");
        }
    }
}
