//! Random bytes, and the ids of matches, runs and shares.

/// Base58: no two characters look alike, and a double click selects a whole id.
const ALPHABET: &[u8; 58] = b"123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";
/// About 58 bits, which is too many to guess.
const ID_LENGTH: usize = 10;

pub fn new_id() -> String {
    let mut number = u128::from_le_bytes(random_bytes());
    let mut id = String::new();
    for _ in 0..ID_LENGTH {
        id.push(ALPHABET[(number % 58) as usize].into());
        number /= 58;
    }
    id
}

pub fn random_bytes<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the operating system has random numbers");
    bytes
}

/// Whether this could be an id. PostgreSQL refuses some other text, where SQLite finds nothing.
pub(crate) fn is_plausible(id: &str) -> bool {
    id.len() <= 64 && id.bytes().all(|byte| byte.is_ascii_graphic())
}
