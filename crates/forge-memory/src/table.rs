//! A hash table that is written once and read in place, so that a look-up costs two small reads
//! however much it holds.
//!
//! The bytes are the number of buckets, the offset of each and of the end, and then the buckets.

use serde::Serialize;
use serde::de::DeserializeOwned;

const WORD: usize = size_of::<u32>();

/// Gives so many bytes from an offset, if there are that many.
pub type Reader = Box<dyn Fn(usize, usize) -> Option<Vec<u8>>>;

/// A table being read.
pub struct Table {
    read: Reader,
    buckets: usize,
}

/// A table being written.
#[derive(Debug, Default)]
pub struct Builder(Vec<(String, Vec<u8>)>);

impl Builder {
    /// Adds a value under a key that has none.
    pub fn put(&mut self, key: impl Into<String>, value: &impl Serialize) {
        self.0.push((key.into(), encode(value)));
    }

    /// The table's bytes.
    pub fn finish(self) -> Vec<u8> {
        let count = self.0.len().max(1);
        let mut buckets = vec![Vec::new(); count];
        self.0.into_iter().for_each(|entry| buckets[hash(&entry.0) % count].push(entry));
        let (mut head, mut body) = (vec![count], Vec::new());
        let start = (count + 2) * WORD;
        for bucket in &buckets {
            head.push(start + body.len());
            body.extend(encode(bucket));
        }
        head.push(start + body.len());
        head.into_iter().flat_map(|number| (number as u32).to_le_bytes()).chain(body).collect()
    }
}

impl Table {
    /// The table that a reader gives the bytes of, unless it is cut short.
    pub fn open(read: Reader) -> Option<Self> {
        let buckets = number(&read(0, WORD)?).filter(|&count| count > 0)?;
        let end = number(&read((buckets + 1) * WORD, WORD)?)?;
        read(end.checked_sub(1)?, 1).map(|_| Self { read, buckets })
    }

    /// The table that a builder has just given.
    pub fn of(bytes: Vec<u8>) -> Self {
        let read = move |start: usize, length| Some(bytes.get(start..start + length)?.to_vec());
        Self::open(Box::new(read)).expect("a builder gives a whole table")
    }

    /// The value under a key.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        let span = (self.read)((1 + hash(key) % self.buckets) * WORD, 2 * WORD)?;
        let (start, end) = (number(&span)?, number(&span[WORD..])?);
        let bytes = (self.read)(start, end.checked_sub(start)?)?;
        let entries: Vec<(&str, &[u8])> = postcard::from_bytes(&bytes).ok()?;
        postcard::from_bytes(entries.iter().find(|(own, _)| *own == key)?.1).ok()
    }
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("an index holds plain values")
}

fn number(bytes: &[u8]) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.first_chunk()?) as usize)
}

/// FNV-1a. The standard library's hash may differ between the two programs' builds.
fn hash(key: &str) -> usize {
    let step = |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193);
    key.bytes().fold(0x811c_9dc5, step) as usize
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    proptest::proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn it_gives_back_what_was_put_and_refuses_a_torn_copy(entries: BTreeMap<String, u64>, other: String) {
            let mut builder = Builder::default();
            entries.iter().for_each(|(key, value)| builder.put(key, value));
            let mut bytes = builder.finish();
            let table = Table::of(bytes.clone());
            for key in entries.keys().chain([&other]) {
                assert_eq!(table.get(key), entries.get(key).copied());
            }
            bytes.pop();
            let torn = move |start: usize, length| Some(bytes.get(start..start + length)?.to_vec());
            assert!(Table::open(Box::new(torn)).is_none());
        }
    }
}
