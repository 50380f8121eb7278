//! Little-endian numbers, counted arrays and a closing checksum.

use std::io::{self, BufReader, BufWriter, Read, Write};

use dashu_ratio::RBig;
use flate2::{CrcReader, CrcWriter};

use crate::base::Meter;
use crate::{Error, Fraction, Result};

/// Items that are converted between two looks at the budget.
const CHUNK: usize = 8192;

pub(super) fn damaged() -> Error {
    Error::syntax("the saved graph is damaged")
}

pub(super) struct Encoder<'a> {
    out: CrcWriter<BufWriter<&'a mut dyn Write>>,
    meter: &'a Meter,
    buffer: Vec<u8>,
}

impl<'a> Encoder<'a> {
    pub(super) fn new(out: &'a mut dyn Write, meter: &'a Meter) -> Self {
        Self {
            out: CrcWriter::new(BufWriter::new(out)),
            meter,
            buffer: Vec::new(),
        }
    }

    pub(super) fn raw(&mut self, bytes: &[u8]) -> Result<()> {
        Ok(self.out.write_all(bytes)?)
    }

    pub(super) fn number(&mut self, number: u64) -> Result<()> {
        self.raw(&number.to_le_bytes())
    }

    pub(super) fn count(&mut self, count: usize) -> Result<()> {
        self.number(count as u64)
    }

    pub(super) fn choice<T: PartialEq>(&mut self, choices: &[T], chosen: &T) -> Result<()> {
        let position = choices.iter().position(|choice| choice == chosen);
        self.raw(&[position.ok_or_else(|| Error::internal("the format lacks a choice"))? as u8])
    }

    pub(super) fn flag(&mut self, flag: bool) -> Result<()> {
        self.raw(&[flag.into()])
    }

    pub(super) fn text(&mut self, text: &str) -> Result<()> {
        self.array(text.bytes(), u8::to_le_bytes)
    }

    pub(super) fn optional_text(&mut self, text: Option<&str>) -> Result<()> {
        self.flag(text.is_some())?;
        text.map_or(Ok(()), |text| self.text(text))
    }

    pub(super) fn fraction(&mut self, fraction: &Fraction) -> Result<()> {
        self.text(&fraction.to_string())
    }

    pub(super) fn array<T, const N: usize>(
        &mut self,
        mut items: impl ExactSizeIterator<Item = T>,
        encode: impl Fn(T) -> [u8; N],
    ) -> Result<()> {
        self.count(items.len())?;
        while items.len() > 0 {
            self.buffer.resize(N * items.len().min(CHUNK), 0);
            for (bytes, item) in self.buffer.as_chunks_mut().0.iter_mut().zip(&mut items) {
                *bytes = encode(item);
            }
            self.meter.spend(1 + self.buffer.len() / 32)?;
            self.out.write_all(&self.buffer)?;
        }
        Ok(())
    }

    pub(super) fn finish(mut self) -> Result<()> {
        self.raw(&self.out.crc().sum().to_le_bytes())?;
        Ok(self.out.flush()?)
    }
}

pub(super) struct Decoder<'a> {
    input: CrcReader<BufReader<&'a mut dyn Read>>,
    meter: &'a Meter,
    buffer: Vec<u8>,
}

impl<'a> Decoder<'a> {
    pub(super) fn new(input: &'a mut dyn Read, meter: &'a Meter) -> Self {
        Self {
            input: CrcReader::new(BufReader::new(input)),
            meter,
            buffer: Vec::new(),
        }
    }

    fn raw(&mut self, len: usize) -> Result<&[u8]> {
        self.meter.spend(1 + len / 32)?;
        self.buffer.resize(len, 0);
        match self.input.read_exact(&mut self.buffer) {
            Ok(()) => Ok(&self.buffer),
            Err(error) if error.kind() == io::ErrorKind::UnexpectedEof => {
                Err(Error::syntax("the saved graph is truncated"))
            }
            Err(error) => Err(error.into()),
        }
    }

    pub(super) fn begins_with(&mut self, signature: &[u8]) -> Result<bool> {
        Ok(self.raw(signature.len())? == signature)
    }

    pub(super) fn number(&mut self) -> Result<u64> {
        Ok(u64::from_le_bytes(self.raw(8)?.as_chunks().0[0]))
    }

    pub(super) fn count(&mut self) -> Result<usize> {
        usize::try_from(self.number()?).map_err(|_| damaged())
    }

    pub(super) fn choice<T: Copy>(&mut self, choices: &[T]) -> Result<T> {
        choices
            .get(usize::from(self.raw(1)?[0]))
            .copied()
            .ok_or_else(damaged)
    }

    pub(super) fn flag(&mut self) -> Result<bool> {
        self.choice(&[false, true])
    }

    pub(super) fn text(&mut self) -> Result<String> {
        String::from_utf8(self.array(u8::from_le_bytes)?).map_err(|_| damaged())
    }

    pub(super) fn optional_text(&mut self) -> Result<Option<String>> {
        self.flag()?.then(|| self.text()).transpose()
    }

    pub(super) fn fraction(&mut self) -> Result<Fraction> {
        const MAX_DIGITS: usize = 100_000;
        let text = self.text()?;
        let (numerator, denominator) = text.split_once('/').unwrap_or((&text, "1"));
        let parts = (text.len() <= MAX_DIGITS)
            .then(|| numerator.parse().ok().zip(denominator.parse().ok()));
        let parts = parts
            .flatten()
            .filter(|(_, denominator)| *denominator != dashu_int::UBig::ZERO);
        parts
            .map(|(above, below)| Fraction(RBig::from_parts(above, below)))
            .ok_or_else(damaged)
    }

    /// Grows as the items arrive, so that a false count reserves nothing.
    pub(super) fn array<T, const N: usize>(
        &mut self,
        decode: impl Fn([u8; N]) -> T,
    ) -> Result<Vec<T>> {
        let (len, meter, mut items) = (self.count()?, self.meter, Vec::new());
        while items.len() < len {
            let (done, now) = (items.len(), CHUNK.min(len - items.len()));
            let bytes = self.raw(N * now)?;
            if items.capacity() < done + now {
                let room = (len - done).min(now.max(done));
                meter.charge(room * size_of::<T>())?;
                items
                    .try_reserve_exact(room)
                    .map_err(|_| crate::base::Stop::Memory)?;
            }
            items.extend(bytes.as_chunks().0.iter().map(|&item| decode(item)));
        }
        Ok(items)
    }

    pub(super) fn finish(mut self) -> Result<()> {
        let sum = self.input.crc().sum().to_le_bytes();
        let intact = self.raw(sum.len())? == sum && self.input.read(&mut [0])? == 0;
        intact.then_some(()).ok_or_else(damaged)
    }
}
