//! Compares observations as text, without what is bound to differ between two matches.

use crate::api::{NetId, PlayerId};
use std::str::Chars;

/// The form in which a text from one match can be compared with a text from another.
pub(super) fn comparable(text: &str, subject: NetId, player: PlayerId) -> String {
    sort_braces(&mut without_numbering(text, subject, player).chars(), None)
}

/// Sorts the entries between braces, since a hash map prints its own in any order. Reads up to the
/// bracket that closes `opened`.
fn sort_braces(text: &mut Chars, opened: Option<char>) -> String {
    let (mut entries, mut entry, mut end) = (Vec::new(), String::new(), None);
    while let Some(character) = text.next() {
        match character {
            '{' | '[' | '(' => {
                entry += &format!("{character}{}", sort_braces(text, Some(character)))
            }
            '}' | ']' | ')' if opened.is_some() => {
                end = Some(character);
                break;
            }
            ',' if opened == Some('{') => entries.push(std::mem::take(&mut entry)),
            _ => entry.push(character),
        }
    }
    if opened == Some('{') {
        entries.push(entry);
        let mut entries: Vec<_> = entries.iter().map(|entry| entry.trim()).collect();
        entries.sort_unstable();
        entry = entries.join(", ");
    }
    entry.extend(end);
    entry
}

/// Replaces ids and timers, as `Debug` prints them, by words that mean the same in any match.
fn without_numbering(text: &str, subject: NetId, player: PlayerId) -> String {
    let mut text = text.to_owned();
    for kind in ["NetId(", "NetRef(", "PlayerId(", "Timer("] {
        let mut pieces = text.split(kind);
        let mut result = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (number, rest) = piece.split_once(')').unwrap_or_default();
            let Ok(number) = number.parse::<u32>() else {
                result.extend([kind, piece]);
                continue;
            };
            let word = match kind {
                "Timer(" => "timer",
                "PlayerId(" if number == player.0 => "player",
                "PlayerId(" => "another player",
                _ if number == NetId::NONE.0 => "nothing",
                _ if number == subject.0 => "subject",
                _ => "another object",
            };
            result.extend([word, rest]);
        }
        text = result;
    }
    text
}

/// Whether two texts are the same, but for fractional numbers that are within `tolerance`.
pub(super) fn alike(a: &str, b: &str, tolerance: f32) -> bool {
    let close = |(a, b): (&str, &str)| match (fraction(a), fraction(b)) {
        (Some(x), Some(y)) => (x - y).abs() <= f64::from(tolerance),
        _ => a == b,
    };
    a == b || (words(a).count() == words(b).count() && words(a).zip(words(b)).all(close))
}

/// Each word or number, and each other character, in turn.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let ends_word = |c: char| !(c.is_alphanumeric() || c == '.' || c == '-');
    text.split_inclusive(ends_word).flat_map(move |piece| {
        let (word, end) = piece.split_at(piece.trim_end_matches(ends_word).len());
        [word, end]
    })
}

/// `Debug` prints every fractional number with a point or an exponent.
fn fraction(word: &str) -> Option<f64> {
    word.parse().ok().filter(|_| word.contains(['.', 'e']))
}
