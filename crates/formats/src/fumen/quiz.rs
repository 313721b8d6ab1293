//! A quiz, which is a comment that lists the pieces to use: `#Q=[hold](current)next`.
//!
//! Fumen crosses the pieces off as the pages lock them. When none is left, whatever follows a
//! semicolon becomes the comment, and may be another quiz.

use std::{collections::VecDeque, fmt};

use twinwell_sim::Piece;

const MARK: &str = "#Q=";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Quiz {
    pub(super) hold: Option<Piece>,
    /// The current piece, and then the next ones.
    pub(super) queue: VecDeque<Piece>,
    /// The comment after the pieces.
    rest: String,
}

impl Quiz {
    /// `None` if the comment is no quiz.
    pub(super) fn parse(comment: &str) -> Option<Self> {
        let mut rest = comment.strip_prefix(MARK)?.trim_start();
        let mut hold = None;
        if let Some((held, after)) = rest.strip_prefix('[').and_then(|it| it.split_once(']')) {
            hold = held.trim().chars().next().and_then(Piece::from_letter);
            rest = after;
        }

        let mut queue = VecDeque::new();
        loop {
            // People put spaces between bags, but words may follow the pieces too.
            let word = rest.trim_start();
            let word = word.split([' ', ';']).next().unwrap_or_default();
            let is_pieces = word.chars().all(|letter| "IOTSZJL()".contains(letter));
            if is_pieces || word.starts_with('(') {
                rest = rest.trim_start();
            }
            let is_part = |letter| Piece::from_letter(letter).is_some() || "()".contains(letter);
            let after = rest.trim_start_matches(is_part);
            let letters = &rest[..rest.len() - after.len()];
            if letters.is_empty() {
                break;
            }
            queue.extend(letters.chars().filter_map(Piece::from_letter));
            rest = after;
        }

        let mut quiz = Self {
            hold,
            queue,
            rest: rest.into(),
        };
        quiz.release_last_piece();
        Some(quiz)
    }

    /// Crosses a piece off, unless no use of hold would bring it into play.
    pub(super) fn lock(&mut self, piece: Piece) {
        if self.queue.front() == Some(&piece) {
            self.queue.pop_front();
        } else if self.hold == Some(piece) {
            self.hold = self.queue.pop_front();
        } else if self.hold.is_none() && self.queue.get(1) == Some(&piece) {
            self.hold = self.queue.pop_front();
            self.queue.pop_front();
        }
        self.release_last_piece();
    }

    /// The comment that takes the quiz's place, once it has no piece left.
    pub(super) fn sequel(&self) -> Option<&str> {
        let sequel = self.rest.strip_prefix(';').unwrap_or(&self.rest);
        self.queue.is_empty().then_some(sequel)
    }

    fn release_last_piece(&mut self) {
        if self.queue.is_empty() {
            self.queue.extend(self.hold.take());
        }
    }
}

impl fmt::Display for Quiz {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let hold = String::from_iter(self.hold.map(Piece::letter));
        let mut letters = self.queue.iter().copied().map(Piece::letter);
        let current = String::from_iter(letters.next());
        let next = String::from_iter(letters);
        write!(out, "{MARK}[{hold}]({current}){next}{}", self.rest)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(comment: &str, locked: &str) -> Quiz {
        let mut quiz = Quiz::parse(comment).unwrap();
        for piece in locked.chars().filter_map(Piece::from_letter) {
            quiz.lock(piece);
        }
        quiz
    }

    #[test]
    fn a_quiz_may_be_written_loosely() {
        for (written, meaning) in [
            ("#Q=[s](o)t", "#Q=[S](O)T"),
            ("#Q= [S] (O) TI LJ", "#Q=[S](O)TILJ"),
            ("#Q=[S]( O )T", "#Q=[S](O)T"),
            ("#Q=TSZ", "#Q=[](T)SZ"),
            ("#Q=[S]()", "#Q=[](S)"),
            ("#Q=[](T)SZ is it", "#Q=[](T)SZ is it"),
            ("#Q=[](T)SZ;LIST", "#Q=[](T)SZ;LIST"),
        ] {
            assert_eq!(after(written, "").to_string(), meaning);
        }
        assert_eq!(Quiz::parse("see #Q=[](T)"), None);
    }

    #[test]
    fn locked_pieces_are_crossed_off_with_or_without_hold() {
        for (locked, left) in [
            ("O", "#Q=[](T)IS;done"),
            ("T", "#Q=[O](I)S;done"),
            ("TO", "#Q=[I](S);done"),
            ("TOS", "#Q=[](I);done"),
            ("S", "#Q=[](O)TIS;done"),
        ] {
            let quiz = after("#Q=[](O)TIS;done", locked);
            assert_eq!((quiz.to_string().as_str(), quiz.sequel()), (left, None));
        }
        assert_eq!(after("#Q=[](O)TIS;done", "TOSI").sequel(), Some("done"));
    }
}
