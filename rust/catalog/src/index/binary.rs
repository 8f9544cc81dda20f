//! Binary quantization: one sign bit for each dimension, from which a cosine can be estimated.
//!
//! A scan is bound by memory bandwidth, and the bits are an eighth the size of int8 vectors.

use super::vectors::QuantizedVector;

/// The share of a query's dimensions that are compared, largest first. The rest add only noise.
const COMPARED_SHARE: f32 = 0.55;
/// How many 64-bit words the 384 dimensions of the static embeddings take.
const USUAL_WORDS: usize = 6;

/// The bits of `vector`, set where `is_set`.
fn pack(vector: &[i8], is_set: impl Fn(i8) -> bool + Copy) -> impl Iterator<Item = u64> {
    // One multiplication gathers the low bits of eight bytes, the first byte's highest.
    let eight = move |bytes: &[i8; 8]| {
        let flags = u64::from_le_bytes(bytes.map(|it| u8::from(is_set(it))));
        flags.wrapping_mul(0x8040_2010_0804_0201) >> 56
    };
    let word = move |part: &[i8]| {
        let (groups, rest) = part.as_chunks::<8>();
        let word = groups.iter().fold(0u64, |word, group| word << 8 | eight(group));
        rest.iter().fold(word, |word, &it| word << 1 | u64::from(is_set(it)))
    };
    vector.chunks(64).map(word)
}

pub(crate) fn quantize(vector: &[i8]) -> impl Iterator<Item = u64> {
    pack(vector, i8::is_negative)
}

/// A query for comparing with binary vectors, by Hamming distance over its largest dimensions.
pub(crate) struct BinaryQuery {
    /// For each 64-bit word, its sign bits and a mask of the dimensions that are compared.
    words: Vec<(u64, u64)>,
    compared: f32,
    /// Turns the count of agreeing bits minus disagreeing ones into a cosine.
    scale: f32,
}

impl BinaryQuery {
    pub(crate) fn new(quantized: &QuantizedVector) -> Self {
        let mut magnitudes: Vec<_> =
            quantized.bytes.iter().map(|byte| byte.unsigned_abs()).collect();
        let ignored = (magnitudes.len() as f32 * (1.0 - COMPARED_SHARE)) as usize;
        let threshold = (*magnitudes.select_nth_unstable(ignored).1).max(1);
        magnitudes.retain(|&magnitude| magnitude >= threshold);
        // That difference for a vector with a cosine of 1, if its values are normally distributed.
        let mass = magnitudes.iter().copied().map(f32::from).sum::<f32>() * quantized.scale;
        let margin = mass * (quantized.bytes.len() as f32 * std::f32::consts::FRAC_2_PI).sqrt();
        let mask = pack(&quantized.bytes, |byte| byte.unsigned_abs() >= threshold);
        Self {
            words: quantize(&quantized.bytes).zip(mask).collect(),
            compared: magnitudes.len() as f32,
            scale: if margin > 0.0 { margin.recip() } else { 0.0 },
        }
    }

    /// Fills `out` with estimates of the cosines to the rows of `bits` from `first` on.
    pub(crate) fn estimate(&self, bits: &[u64], first: u32, out: &mut [f32]) {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("popcnt") {
            // SAFETY: the processor has POPCNT.
            return unsafe { self.estimate_popcnt(bits, first, out) };
        }
        self.estimate_portable(bits, first, out);
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "popcnt")]
    fn estimate_popcnt(&self, bits: &[u64], first: u32, out: &mut [f32]) {
        self.estimate_portable(bits, first, out);
    }

    #[inline(always)]
    fn estimate_portable(&self, bits: &[u64], first: u32, out: &mut [f32]) {
        // With its length known, the inner loop unrolls.
        match <&[_; USUAL_WORDS]>::try_from(self.words.as_slice()) {
            Ok(words) => self.count(words, bits, first, out),
            Err(_) => self.count(&self.words, bits, first, out),
        }
    }

    #[inline(always)]
    fn count(&self, words: &[(u64, u64)], bits: &[u64], first: u32, out: &mut [f32]) {
        let rows = bits[first as usize * words.len()..].chunks_exact(words.len());
        for (row, estimate) in rows.zip(out) {
            let distance =
                |(word, (query, mask)): (&u64, &(u64, u64))| ((word ^ query) & mask).count_ones();
            let distance: u32 = row.iter().zip(words).map(distance).sum();
            *estimate = (self.compared - 2.0 * distance as f32) * self.scale;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Values with a bell-shaped spread.
    fn noise(seed: u64) -> Vec<f32> {
        let sum_of_bytes = |at: u64| {
            let bytes = xxhash_rust::xxh3::xxh3_64_with_seed(&at.to_le_bytes(), seed).to_le_bytes();
            bytes.into_iter().map(|byte| f32::from(byte) - 127.5).sum()
        };
        (0..384).map(sum_of_bytes).collect()
    }

    #[test]
    fn signs_are_packed_first_to_last() {
        let mut vector = [1; 75];
        for at in [0, 9, 63, 64, 74] {
            vector[at] = -1;
        }
        assert_eq!(Vec::from_iter(quantize(&vector)), [1 << 63 | 1 << 54 | 1, 1 << 10 | 1]);
    }

    #[test]
    fn the_portable_code_estimates_the_same() {
        let bits = Vec::from_iter(
            (1..5).flat_map(|n| Vec::from_iter(quantize(&QuantizedVector::new(&noise(n)).bytes))),
        );
        let query = BinaryQuery::new(&QuantizedVector::new(&noise(0)));
        let (mut chosen, mut portable) = ([f32::NAN; 3], [f32::NAN; 3]);
        query.estimate(&bits, 1, &mut chosen);
        query.estimate_portable(&bits, 1, &mut portable);
        assert_eq!(chosen, portable);
    }

    #[test]
    fn estimates_are_near_the_cosines() {
        let query = QuantizedVector::new(&noise(0));
        for (seed, share) in (1..).zip([-0.5, 0.0, 0.2, 0.5, 0.8]) {
            let mut vector = noise(seed);
            crate::analysis::floats::add_scaled(&mut vector, share, &noise(0));
            let (row, mut estimate) = (QuantizedVector::new(&vector), [f32::NAN]);
            BinaryQuery::new(&query).estimate(
                &Vec::from_iter(quantize(&row.bytes)),
                0,
                &mut estimate,
            );
            assert!((estimate[0] - row.cosine(&query)).abs() < 0.15, "{share}: {estimate:?}");
        }
    }
}
