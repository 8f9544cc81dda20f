//! Arithmetic on vectors of floats, with the same result on every processor.

/// Float sums may not be reordered by the compiler, so the lanes are spelt out.
pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<16>(), b.as_chunks::<16>());
    let mut lanes = [0.0; 16];
    for (a, b) in a.iter().zip(b) {
        for (lane, (a, b)) in lanes.iter_mut().zip(a.iter().zip(b)) {
            *lane += a * b;
        }
    }
    lanes.into_iter().chain(a_rest.iter().zip(b_rest).map(|(a, b)| a * b)).sum()
}

pub(crate) fn norm(vector: &[f32]) -> f32 {
    dot(vector, vector).sqrt()
}

/// Adds `weight` times `vector` to `sum`.
pub(crate) fn add_scaled(sum: &mut [f32], weight: f32, vector: &[f32]) {
    for (total, value) in sum.iter_mut().zip(vector) {
        *total += weight * value;
    }
}

/// `vector` at length 1. Zeros stay.
pub(crate) fn normalize(mut vector: Vec<f32>) -> Vec<f32> {
    let norm = norm(&vector);
    if norm > 0.0 {
        vector.iter_mut().for_each(|value| *value /= norm);
    }
    vector
}
