//! Patterns in which `*` stands for any text.

/// Whether all of `text` fits `pattern`. Taking the first place for each piece never loses a match, so
/// this is linear.
pub(crate) fn glob_matches(pattern: &str, text: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(first).and_then(|text| text.strip_suffix(last));
    between.and_then(|text| middle.split('*').try_fold(text, |text, piece| Some(text.split_once(piece)?.1))).is_some()
}

#[test]
fn a_star_is_any_text() {
    let fits = [("*", ""), ("a*", "a"), ("*_ore", "mod:tin_ore"), ("a*b*c", "abbcbc"), ("a**a", "aa")];
    let misses = [("a", "ab"), ("a*a", "a"), ("*b*b*", "ab"), ("a*c", "acb")];
    assert!(fits.iter().all(|(pattern, text)| glob_matches(pattern, text)));
    assert!(!misses.iter().any(|(pattern, text)| glob_matches(pattern, text)));
}
