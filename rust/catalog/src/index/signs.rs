//! One bit for each dimension of a vector, from which a cosine can be guessed.
//!
//! A scan waits on memory, and the signs are an eighth of the bytes.

use super::vectors::Probe;

/// The share of a probe's dimensions that vote, largest first. The small ones add only noise.
const VOTERS: f32 = 0.55;
/// The words for the 384 dimensions of the token table.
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

pub(super) fn of(vector: &[i8]) -> impl Iterator<Item = u64> {
    pack(vector, i8::is_negative)
}

/// A probe, ready to be compared with signs.
pub(crate) struct Ballot {
    /// For each word, its signs and which of them vote.
    words: Vec<(u64, u64)>,
    voters: f32,
    /// The cosine that a lead of one vote stands for.
    worth: f32,
}

impl Ballot {
    pub(crate) fn new(probe: &Probe) -> Self {
        let mut sizes: Vec<_> = probe.bytes.iter().map(|byte| byte.unsigned_abs()).collect();
        sizes.sort_unstable();
        let least = sizes[(sizes.len() as f32 * (1.0 - VOTERS)) as usize].max(1);
        sizes.retain(|&size| size >= least);
        // What a vector with a cosine of 1 would lead by, if its values were spread normally.
        let mass = sizes.iter().copied().map(f32::from).sum::<f32>() * probe.scale;
        let lead = mass * (probe.bytes.len() as f32 * std::f32::consts::FRAC_2_PI).sqrt();
        let voters = pack(&probe.bytes, |byte| byte.unsigned_abs() >= least);
        Self {
            words: of(&probe.bytes).zip(voters).collect(),
            voters: sizes.len() as f32,
            worth: if lead > 0.0 { lead.recip() } else { 0.0 },
        }
    }

    /// Fills `out` with guesses of the cosines to the rows of `signs` from `first` on.
    pub(crate) fn guess(&self, signs: &[u64], first: u32, out: &mut [f32]) {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("popcnt") {
            // SAFETY: the processor has POPCNT.
            return unsafe { self.guess_popcnt(signs, first, out) };
        }
        self.guess_portable(signs, first, out);
    }

    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "popcnt")]
    fn guess_popcnt(&self, signs: &[u64], first: u32, out: &mut [f32]) {
        self.guess_portable(signs, first, out);
    }

    #[inline(always)]
    fn guess_portable(&self, signs: &[u64], first: u32, out: &mut [f32]) {
        // With its length known, the inner loop unrolls.
        match <&[_; USUAL_WORDS]>::try_from(self.words.as_slice()) {
            Ok(words) => self.count(words, signs, first, out),
            Err(_) => self.count(&self.words, signs, first, out),
        }
    }

    #[inline(always)]
    fn count(&self, words: &[(u64, u64)], signs: &[u64], first: u32, out: &mut [f32]) {
        let rows = signs[first as usize * words.len()..].chunks_exact(words.len());
        for (row, guess) in rows.zip(out) {
            let against = |(word, (signs, voters)): (&u64, &(u64, u64))| {
                ((word ^ signs) & voters).count_ones()
            };
            let against: u32 = row.iter().zip(words).map(against).sum();
            *guess = (self.voters - 2.0 * against as f32) * self.worth;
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
        assert_eq!(Vec::from_iter(of(&vector)), [1 << 63 | 1 << 54 | 1, 1 << 10 | 1]);
    }

    #[test]
    fn the_portable_code_guesses_the_same() {
        let signs =
            Vec::from_iter((1..5).flat_map(|n| Vec::from_iter(of(&Probe::new(&noise(n)).bytes))));
        let ballot = Ballot::new(&Probe::new(&noise(0)));
        let (mut chosen, mut portable) = ([f32::NAN; 3], [f32::NAN; 3]);
        ballot.guess(&signs, 1, &mut chosen);
        ballot.guess_portable(&signs, 1, &mut portable);
        assert_eq!(chosen, portable);
    }

    #[test]
    fn guesses_are_near_the_cosines() {
        let query = Probe::new(&noise(0));
        for (seed, share) in (1..).zip([-0.5, 0.0, 0.2, 0.5, 0.8]) {
            let mut vector = noise(seed);
            crate::analysis::floats::add(&mut vector, share, &noise(0));
            let (row, mut guess) = (Probe::new(&vector), [f32::NAN]);
            Ballot::new(&query).guess(&Vec::from_iter(of(&row.bytes)), 0, &mut guess);
            assert!((guess[0] - row.cosine(&query)).abs() < 0.15, "{share}: {guess:?}");
        }
    }
}
