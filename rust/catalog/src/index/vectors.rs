//! Scalar quantization: unit vectors as int8 values with one scale each, and their dot products.
//!
//! The products are summed as integers, so every processor gives the same scores.

use std::ops::Range;

use crate::Result;
use crate::store::sections::{SectionFile, SectionWriter};

/// Appends the direction of `vector` as bytes, and returns what scales them to unit length.
fn quantize(vector: &[f32], out: &mut Vec<i8>) -> f32 {
    // Without their sign, floats are ordered as their bits are, and integers vectorise.
    let largest =
        f32::from_bits(vector.iter().map(|value| value.abs().to_bits()).fold(0, u32::max));
    let factor = if largest > 0.0 { 127.0 / largest } else { 0.0 };
    let start = out.len();
    // Adding 1.5 × 2^23 leaves the nearest integer in the low bits, far faster than `round`.
    out.extend(vector.iter().map(|value| (value * factor + 12_582_912.0).to_bits() as i8));
    let square: i32 = out[start..].iter().map(|&byte| i32::from(byte).pow(2)).sum();
    if square > 0 { (square as f32).sqrt().recip() } else { 0.0 }
}

#[derive(Default)]
pub(crate) struct RowVectors {
    bytes: Vec<i8>,
    scales: Vec<f32>,
}

impl RowVectors {
    pub(super) fn reserve(&mut self, rows: usize, dimensions: usize) {
        self.bytes.reserve_exact(rows * dimensions);
        self.scales.reserve_exact(rows);
    }

    pub(crate) fn push_row(&mut self, vector: &[f32]) {
        self.scales.push(quantize(vector, &mut self.bytes));
    }

    pub(super) fn extend(&mut self, stored: Vectors<'_>) {
        self.bytes.extend(stored.bytes);
        self.scales.extend(stored.scales);
    }

    pub(crate) fn view(&self) -> Vectors<'_> {
        Vectors::new(&self.bytes, &self.scales)
    }

    /// Writes the rows of all `parts`, one after another.
    pub(super) fn write<'a>(
        parts: impl Iterator<Item = &'a Self> + Clone,
        file: &mut SectionWriter,
        name: &str,
    ) -> Result<()> {
        file.joined_section(name, parts.clone().map(|part| &part.bytes[..]))?;
        file.joined_section(&format!("{name}-scales"), parts.map(|part| &part.scales[..]))
    }
}

/// One int8 vector, ready to be compared with many rows.
#[derive(Clone)]
pub(crate) struct QuantizedVector {
    pub(crate) bytes: Vec<i8>,
    pub(super) scale: f32,
}

impl QuantizedVector {
    pub(crate) fn new(vector: &[f32]) -> Self {
        let mut bytes = Vec::with_capacity(vector.len());
        let scale = quantize(vector, &mut bytes);
        Self { bytes, scale }
    }

    pub(crate) fn cosine(&self, other: &Self) -> f32 {
        Vectors { bytes: &self.bytes, scales: &[self.scale], dimensions: self.bytes.len() }
            .cosine(other, 0)
    }

    /// The unit vector that it stands for.
    pub(crate) fn floats(&self) -> Vec<f32> {
        self.bytes.iter().map(|&byte| self.scale * f32::from(byte)).collect()
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Vectors<'a> {
    bytes: &'a [i8],
    scales: &'a [f32],
    dimensions: usize,
}

impl<'a> Vectors<'a> {
    pub(super) fn open(file: &'a SectionFile, name: &str) -> Result<Self> {
        Ok(Self::new(file.section(name)?, file.section(&format!("{name}-scales"))?))
    }

    fn new(bytes: &'a [i8], scales: &'a [f32]) -> Self {
        Self { bytes, scales, dimensions: bytes.len().checked_div(scales.len()).unwrap_or(0) }
    }

    pub(crate) fn len(self) -> usize {
        self.scales.len()
    }

    pub(crate) fn dimensions(self) -> usize {
        self.dimensions
    }

    pub(crate) fn slice(self, rows: Range<usize>) -> Self {
        let bytes = &self.bytes[rows.start * self.dimensions..rows.end * self.dimensions];
        Self { bytes, scales: &self.scales[rows], ..self }
    }

    pub(crate) fn row(self, row: u32) -> &'a [i8] {
        &self.bytes[row as usize * self.dimensions..][..self.dimensions]
    }

    /// Brings `row` into the CPU cache. A loop of these overlaps its cache misses, which a loop of
    /// dot products does not.
    #[inline]
    pub(crate) fn prefetch(self, row: u32) {
        const CACHE_LINE: usize = 64;
        let firsts = self.row(row).iter().step_by(CACHE_LINE);
        std::hint::black_box((firsts.fold(0, |all, byte| all ^ byte), self.scales[row as usize]));
    }

    /// Adds `weight` times the unit vector in `row` to `sum`.
    pub(crate) fn add_to(self, row: u32, weight: f32, sum: &mut [f32]) {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            // SAFETY: the processor has AVX2.
            return unsafe { self.add_to_avx2(row, weight, sum) };
        }
        self.add_to_portable(row, weight, sum);
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    fn add_to_avx2(self, row: u32, weight: f32, sum: &mut [f32]) {
        self.add_to_portable(row, weight, sum);
    }

    #[inline(always)]
    fn add_to_portable(self, row: u32, weight: f32, sum: &mut [f32]) {
        let scale = weight * self.scales[row as usize];
        for (total, &byte) in sum.iter_mut().zip(self.row(row)) {
            *total += scale * f32::from(byte);
        }
    }

    /// The vector in `row`, ready to be compared with others.
    pub(crate) fn quantized(self, row: u32) -> QuantizedVector {
        QuantizedVector { bytes: self.row(row).to_vec(), scale: self.scales[row as usize] }
    }

    pub(crate) fn cosine(self, quantized: &QuantizedVector, row: u32) -> f32 {
        let mut cosine = [0.0];
        self.cosines(quantized, row, &mut cosine);
        cosine[0]
    }

    /// Fills `out` with the cosines of `quantized` to the rows from `first` on.
    pub(crate) fn cosines(self, quantized: &QuantizedVector, first: u32, out: &mut [f32]) {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            // SAFETY: the processor has AVX2.
            return unsafe { self.cosines_avx2(quantized, first, out) };
        }
        self.cosines_with(dot, quantized, first, out);
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    fn cosines_avx2(self, quantized: &QuantizedVector, first: u32, out: &mut [f32]) {
        self.cosines_with(|row, quantized| avx2::dot(row, quantized), quantized, first, out);
    }

    #[inline(always)]
    fn cosines_with(
        self,
        dot: impl Fn(&[i8], &[i8]) -> i32,
        quantized: &QuantizedVector,
        first: u32,
        out: &mut [f32],
    ) {
        for (row, cosine) in (first..).zip(out) {
            let scale = self.scales[row as usize] * quantized.scale;
            *cosine = dot(self.row(row), &quantized.bytes) as f32 * scale;
        }
    }
}

/// The compiler turns this into NEON or SSE2, which their processors always have.
#[inline]
fn dot(row: &[i8], quantized: &[i8]) -> i32 {
    row.iter().zip(quantized).map(|(&a, &b)| i32::from(a) * i32::from(b)).sum()
}

#[cfg(target_arch = "x86_64")]
mod avx2 {
    use std::arch::x86_64::*;

    use bytemuck::cast;

    #[inline]
    #[target_feature(enable = "avx2")]
    pub(super) fn dot(row: &[i8], quantized: &[i8]) -> i32 {
        let ((row, row_rest), (quantized, quantized_rest)) =
            (row.as_chunks::<32>(), quantized.as_chunks::<32>());
        let mut sums = _mm256_setzero_si256();
        for (&a, &b) in row.iter().zip(quantized) {
            // One factor must be unsigned, so its sign moves to the other. No value is -128, so
            // the sum of two products fits 16 bits.
            let (a, b) = (_mm256_abs_epi8(cast(a)), _mm256_sign_epi8(cast(b), cast(a)));
            let products = _mm256_madd_epi16(_mm256_maddubs_epi16(a, b), _mm256_set1_epi16(1));
            sums = _mm256_add_epi32(sums, products);
        }
        cast::<_, [i32; 8]>(sums).iter().sum::<i32>() + super::dot(row_rest, quantized_rest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wave(dimensions: usize, pitch: f32) -> Vec<f32> {
        (0..dimensions).map(|at| 3.0 * (at as f32 * pitch).sin() - 1.0).collect()
    }

    fn cosine(a: &[f32], b: &[f32]) -> f32 {
        let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>();
        dot(a, b) / (dot(a, a) * dot(b, b)).sqrt().max(f32::MIN_POSITIVE)
    }

    #[test]
    fn scans_agree_with_floats_and_with_the_portable_code() {
        for dimensions in [7, 100, 384] {
            let query = wave(dimensions, 0.5);
            let rows = [wave(dimensions, 0.5), wave(dimensions, 1.3), vec![0.0; dimensions]];
            let mut stored = RowVectors::default();
            rows.iter().for_each(|row| stored.push_row(row));
            let (vectors, quantized) = (stored.view(), QuantizedVector::new(&query));

            let (mut chosen, mut portable) = ([f32::NAN; 3], [f32::NAN; 3]);
            vectors.cosines(&quantized, 0, &mut chosen);
            vectors.cosines_with(dot, &quantized, 0, &mut portable);
            assert_eq!(chosen, portable);
            for (row, found) in rows.iter().zip(chosen) {
                assert!((found - cosine(row, &query)).abs() < 0.01, "{dimensions}: {found}");
            }
        }
    }
}
