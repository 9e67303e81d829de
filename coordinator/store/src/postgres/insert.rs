//! Sends rows in pieces that each cross the link in about a second or less.
//!
//! Postgres counts a session as idle until the whole of its next statement has arrived, and drops a leader that is
//! idle inside a transaction. With small pieces it drops a frozen leader and keeps a slow one.

use std::time::{Duration, Instant};

use super::{Parameter, Postgres, parameters, types};
use crate::StoreError;
use crate::connection::Patience;
use crate::value::{Value, total_size, values};

/// How many bytes go into one statement. It follows the speed of the link.
#[derive(Clone, Copy)]
pub(super) struct PieceSize(usize);

impl PieceSize {
    const LEAST: usize = 16 << 10;
    const MOST: usize = 1 << 20;

    fn learn(&mut self, bytes: usize, taken: Duration) {
        if taken > Duration::from_millis(1200) {
            self.0 = Self::LEAST.max(self.0 / 2);
        } else if taken < Duration::from_millis(500) && 2 * bytes >= self.0 {
            self.0 = Self::MOST.min(2 * self.0);
        }
    }
}

impl Default for PieceSize {
    fn default() -> Self {
        Self(Self::LEAST)
    }
}

impl Postgres {
    pub async fn insert(
        &mut self,
        head: &str,
        tail: &str,
        width: usize,
        mut values: Vec<Value>,
        patience: Patience,
    ) -> Result<(), StoreError> {
        let mut rest = &mut values[..];
        while !rest.is_empty() {
            let mut bytes = 0;
            let fitting = rest.chunks(width).take_while(|row| {
                bytes += total_size(row);
                bytes <= self.piece.0
            });
            let count = fitting.count();
            let (rows, later) = rest.split_at_mut(width * count.max(1));
            match count {
                0 => self.insert_large_row(head, tail, rows, patience).await?,
                _ => self.insert_rows(head, tail, width, rows, patience).await?,
            }
            rest = later;
        }
        Ok(())
    }

    /// Each column goes as one array, so the statement is short for any number of rows.
    async fn insert_rows(
        &mut self,
        head: &str,
        tail: &str,
        width: usize,
        rows: &[Value],
        patience: Patience,
    ) -> Result<(), StoreError> {
        let columns: Vec<Vec<&Value>> =
            (0..width).map(|column| rows[column..].iter().step_by(width).collect()).collect();
        let arrays: Vec<Parameter> = columns.iter().map(|column| (column as _, types(column[0]).1)).collect();
        let sql = format!("{head} SELECT * FROM unnest({}) {tail}", marks(width).join(","));
        self.send_piece(&sql, &arrays, total_size(rows), patience).await
    }

    /// The row's longest bytes go ahead into the table `uploads`, where no other transaction ever sees them.
    async fn insert_large_row(
        &mut self,
        head: &str,
        tail: &str,
        row: &mut [Value],
        patience: Patience,
    ) -> Result<(), StoreError> {
        let longest = (0..row.len()).max_by_key(|&column| row[column].size()).unwrap_or_default();
        let Value::Bytes(bytes) = &mut row[longest] else {
            return self.insert_rows(head, tail, row.len(), row, patience).await;
        };
        let bytes = std::mem::take(bytes);
        let mut sent = 0;
        while sent < bytes.len() {
            let length = self.piece.0.min(bytes.len() - sent);
            let piece = values![sent as u64, bytes[sent..sent + length].to_vec()];
            self.send_piece("INSERT INTO uploads VALUES ($1, $2)", &parameters(&piece), length, patience).await?;
            sent += length;
        }
        let mut fields = marks(row.len());
        fields[longest] = "(SELECT string_agg(bytes, '' ORDER BY start) FROM pieces)".into();
        let sql = format!("WITH pieces AS (DELETE FROM uploads RETURNING *) {head} SELECT {} {tail}", fields.join(","));
        self.write(&sql, &parameters(row), patience.for_writing(bytes.len())).await.map(drop)
    }

    async fn send_piece(
        &mut self,
        sql: &str,
        parameters: &[Parameter<'_>],
        bytes: usize,
        patience: Patience,
    ) -> Result<(), StoreError> {
        let began = Instant::now();
        self.write(sql, parameters, patience).await?;
        self.piece.learn(bytes, began.elapsed());
        Ok(())
    }
}

fn marks(count: usize) -> Vec<String> {
    (1..=count).map(|number| format!("${number}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_piece_takes_two_seconds_on_a_steady_link() {
        for (bytes_a_second, settled) in [(1e4, 16 << 10), (1e5, 64 << 10), (2e6, 1 << 20), (1e9, 1 << 20)] {
            let mut piece = PieceSize::default();
            for _ in 0..20 {
                let taken = Duration::from_secs_f64(0.05 + piece.0 as f64 / bytes_a_second);
                assert!(taken < Duration::from_secs(2));
                piece.learn(piece.0, taken);
            }
            assert_eq!(piece.0, settled, "{bytes_a_second}");
        }
    }
}
