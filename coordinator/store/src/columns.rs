//! How each type is written to a column, and read from one.

use std::borrow::Cow;
use std::vec::IntoIter;

use blondie_draughts::{Ending, Outcome, Variant};
use blondie_engine::{Genome, GenomeHash};
use blondie_methods::{Config, IndividualId, Subject};
use blondie_ratings::Estimate;

use crate::value::{Decode, Value};
use crate::{Epoch, Lack, MeasurementId, Purpose, RunId, RunName, RunState, WorkerId};

macro_rules! written {
    ($($type:ty: $given:ident => $value:expr;)*) => {$(
        impl From<$type> for Value {
            fn from($given: $type) -> Self {
                $value
            }
        }
    )*};
}

written! {
    i64: number => Value::Integer(Some(number));
    u32: number => i64::from(number).into();
    u64: number => (number as i64).into();
    Option<u32>: number => Value::Integer(number.map(i64::from));
    f64: number => Value::Real(Some(number));
    Option<f64>: number => Value::Real(number);
    bool: flag => Value::Flag(flag);
    &'static str: text => Value::Text(Some(text.into()));
    String: text => Value::Text(Some(text.into()));
    Option<String>: text => Value::Text(text.map(Cow::Owned));
    Vec<u8>: bytes => Value::Bytes(bytes);
    RunId: id => id.0.into();
    WorkerId: id => id.0.into();
    MeasurementId: id => id.0.into();
    IndividualId: id => id.0.into();
    Option<IndividualId>: id => Value::Integer(id.map(|id| id.0 as i64));
    Epoch: epoch => epoch.0.into();
    &RunName: name => name.0.clone().into();
    RunState: state => state.name().into();
    Option<Lack>: lack => Value::Text(lack.map(|lack| lack.name().into()));
    Purpose: purpose => purpose.name().into();
    Option<Purpose>: purpose => Value::Text(purpose.map(|purpose| purpose.name().into()));
    Subject: subject => subject.name().into();
    Outcome: outcome => i64::from(outcome.sign()).into();
    Ending: ending => ending.name().into();
    Variant: variant => variant.to_string().into();
    &Config: config => config.to_json().into();
    &Genome: genome => genome.as_bytes().to_vec().into();
    GenomeHash: hash => hash.0.to_vec().into();
}

impl Decode for Value {
    fn decode(columns: &mut IntoIter<Value>) -> Option<Self> {
        columns.next()
    }
}

macro_rules! read {
    ($($type:ty: $convert:expr;)*) => {$(
        impl Decode for $type {
            fn decode(columns: &mut IntoIter<Value>) -> Option<Self> {
                Decode::decode(columns).and_then($convert)
            }
        }
    )*};
}

read! {
    i64: |value| if let Value::Integer(number) = value { number } else { None };
    f64: |value| if let Value::Real(number) = value { number } else { None };
    String: |value| if let Value::Text(text) = value { text.map(Cow::into_owned) } else { None };
    // SQLite has no truth values, and its `||` turns bytes into text.
    bool: |value| match value {
        Value::Flag(flag) => Some(flag),
        Value::Integer(number) => Some(number? != 0),
        Value::Real(_) | Value::Text(_) | Value::Bytes(_) => None,
    };
    Vec<u8>: |value| match value {
        Value::Bytes(bytes) => Some(bytes),
        Value::Text(text) => Some(text?.into_owned().into()),
        Value::Integer(_) | Value::Real(_) | Value::Flag(_) => None,
    };
    u32: |number: i64| Some(number as u32);
    u64: |number: i64| Some(number as u64);
    RunId: |number| Some(RunId(number));
    WorkerId: |number| Some(WorkerId(number));
    MeasurementId: |number| Some(MeasurementId(number));
    IndividualId: |number| Some(IndividualId(number));
    Epoch: |number| Some(Epoch(number));
    RunName: |name| Some(RunName(name));
    RunState: |name: String| RunState::ALL.into_iter().find(|state| state.name() == name);
    Purpose: |name: String| Purpose::named(&name);
    Ending: |name: String| Ending::ALL.into_iter().find(|ending| ending.name() == name);
    // These two give `None` for a value that this release does not know.
    Option<Outcome>: |sign| Some(Outcome::from_sign(sign));
    Option<Lack>: |name: Option<String>| Some(Lack::ALL.into_iter().find(|lack| Some(lack.name()) == name.as_deref()));
    Option<Estimate>: |(score, low, high)| Some(Option::zip(low, high).map(|(low, high)| Estimate { score, low, high }));
}

impl<T: Decode> Decode for Option<T> {
    fn decode(columns: &mut IntoIter<Value>) -> Option<Self> {
        match columns.as_slice() {
            [Value::Integer(None), ..] => columns.next().map(|_| None),
            _ => T::decode(columns).map(Some),
        }
    }
}

impl<A: Decode, B: Decode> Decode for (A, B) {
    fn decode(columns: &mut IntoIter<Value>) -> Option<Self> {
        Some((A::decode(columns)?, B::decode(columns)?))
    }
}

impl<A: Decode, B: Decode, C: Decode> Decode for (A, B, C) {
    fn decode(columns: &mut IntoIter<Value>) -> Option<Self> {
        Some((A::decode(columns)?, B::decode(columns)?, C::decode(columns)?))
    }
}
