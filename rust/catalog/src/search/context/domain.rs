//! Finding the provider's domain in a server id.

/// The first path segment of a server's id that is like a domain name.
pub(crate) fn domain(id: &str) -> Option<&str> {
    let is_top_level = |label: &str| label.len() > 1 && label.chars().all(char::is_alphabetic);
    id.split('/').find(|step| step.rsplit_once('.').is_some_and(|(_, last)| is_top_level(last)))
}
