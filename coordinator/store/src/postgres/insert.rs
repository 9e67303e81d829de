//! Sends rows in chunks that each cross the link in about a second or less.
//!
//! Postgres counts a session as idle until the whole of its next statement has arrived, and drops a leader that is
//! idle inside a transaction. With small chunks it drops a frozen leader and keeps a slow one.

use std::time::Instant;

use sqlx::Arguments;
use sqlx::postgres::PgArguments;

use super::{Postgres, send};
use crate::StoreError;
use crate::patience::Patience;
use crate::value::{Insertion, Value, arguments, total_size, values};

impl Postgres {
    pub async fn insert(&mut self, mut into: Insertion, patience: Patience) -> Result<u64, StoreError> {
        let width = into.width;
        let mut values = std::mem::take(&mut into.values);
        let mut rest = &mut values[..];
        let mut inserted = 0;
        while !rest.is_empty() {
            let mut bytes = 0;
            let fitting = rest.chunks(width).take_while(|row| {
                bytes += total_size(row);
                bytes <= self.chunk.0
            });
            let count = fitting.count();
            let (rows, later) = rest.split_at_mut(width * count.max(1));
            inserted += match count {
                0 => self.insert_large_row(&into, rows, patience).await?,
                _ => self.insert_rows(&into, rows, patience).await?,
            };
            rest = later;
        }
        Ok(inserted)
    }

    /// Each column goes as one array, so the statement is short for any number of rows.
    async fn insert_rows(&mut self, into: &Insertion, rows: &[Value], patience: Patience) -> Result<u64, StoreError> {
        let &Insertion { ref head, ref tail, width, .. } = into;
        let mut arrays = PgArguments::default();
        (0..width).try_for_each(|column| add_array(&mut arrays, &rows[column..], width))?;
        let sql = format!("{head} SELECT * FROM unnest({}) {tail}", marks(width).join(","));
        self.send_chunk(&sql, arrays, total_size(rows), patience).await
    }

    /// The row's longest bytes go ahead into the table `uploads`, where no other transaction ever sees them.
    async fn insert_large_row(
        &mut self,
        into: &Insertion,
        row: &mut [Value],
        patience: Patience,
    ) -> Result<u64, StoreError> {
        let longest = (0..row.len()).max_by_key(|&column| row[column].size()).unwrap_or_default();
        let Value::Bytes(bytes) = &mut row[longest] else { return self.insert_rows(into, row, patience).await };
        let bytes = std::mem::take(bytes);
        let mut sent = 0;
        while sent < bytes.len() {
            let length = self.chunk.0.min(bytes.len() - sent);
            let chunk = arguments::<sqlx::Postgres>(values![sent as u64, bytes[sent..sent + length].to_vec()].into())?;
            self.send_chunk("INSERT INTO uploads VALUES ($1, $2)", chunk, length, patience).await?;
            sent += length;
        }
        let Insertion { head, tail, .. } = into;
        let mut fields = marks(row.len());
        fields[longest] = "(SELECT string_agg(bytes, '' ORDER BY start) FROM chunks)".into();
        let sql = format!("WITH chunks AS (DELETE FROM uploads RETURNING *) {head} SELECT {} {tail}", fields.join(","));
        let arguments = arguments::<sqlx::Postgres>(row.into())?;
        Ok(send(self.session(), &sql, Some(arguments), patience.for_writing(bytes.len())).await?.rows_changed)
    }

    async fn send_chunk(
        &mut self,
        sql: &str,
        arguments: PgArguments,
        bytes: usize,
        patience: Patience,
    ) -> Result<u64, StoreError> {
        let began = Instant::now();
        let answer = send(self.session(), sql, Some(arguments), patience).await?;
        self.chunk.learn(bytes, began.elapsed());
        Ok(answer.rows_changed)
    }
}

/// Adds the first value of each row as one argument. They are all of one kind.
fn add_array(arrays: &mut PgArguments, rows: &[Value], width: usize) -> sqlx::Result<()> {
    macro_rules! add {
        ($kind:pat => $item:expr) => {
            arrays.add(Vec::from_iter(
                rows.iter().step_by(width).map(|value| if let $kind = value { $item } else { None }),
            ))
        };
    }
    match rows[0] {
        Value::Integer(_) => add!(Value::Integer(number) => *number),
        Value::Real(_) => add!(Value::Real(number) => *number),
        Value::Flag(_) => add!(Value::Flag(flag) => Some(*flag)),
        Value::Text(_) => add!(Value::Text(text) => text.as_deref()),
        Value::Bytes(_) => add!(Value::Bytes(bytes) => Some(&bytes[..])),
    }
    .map_err(sqlx::Error::Encode)
}

fn marks(count: usize) -> Vec<String> {
    (1..=count).map(|number| format!("${number}")).collect()
}
