//! A short signed duel, and ways to spoil it. The app's tests use it too.

use twinwell_analysis::next_hole;
use twinwell_core::Simulation;
use twinwell_play::{Header, Replay};
use twinwell_replay::{
    Ending,
    signing::{Secret, SecretKey, Signatures, Signer},
};
use twinwell_sim::{Action, Cell, Edge, Input, Mode, Piece, Setup};

/// Ember and Tide each attack once, and then Tide forfeits.
#[derive(Clone)]
pub struct SignedDuel {
    pub names: [&'static str; 2],
    pub seed: u32,
    /// When each seat attacks, counting from 0.
    pub attack_frames: [u32; 2],
    pub ending: Ending,
    /// A seat that picks its own hole.
    pub cheat: Option<usize>,
    pub is_bot: [bool; 2],
    /// All of them means the ending too. `None` signs nothing.
    pub signed_frames: [Option<u32>; 2],
    pub is_witnessed: bool,
}

impl Default for SignedDuel {
    fn default() -> Self {
        Self {
            names: ["Ember", "Tide"],
            seed: 7,
            attack_frames: [10, 40],
            ending: Ending::Forfeit(1),
            cheat: None,
            is_bot: [false; 2],
            signed_frames: [Some(Self::FRAMES); 2],
            is_witnessed: false,
        }
    }
}

impl SignedDuel {
    pub const FRAMES: u32 = 300;

    pub fn key(seat: usize) -> SecretKey {
        SecretKey::from_bytes([1 + seat as u8; 32])
    }

    pub fn league_key() -> SecretKey {
        SecretKey::from_bytes([9; 32])
    }

    pub fn replay(&self) -> Replay {
        self.with_signatures_of(self)
    }

    /// This game, with checksums that are right for it, and another's signatures.
    pub fn with_signatures_of(&self, signed: &Self) -> Replay {
        let mut replay = self.unsigned();
        signed.signatures().attach(&mut replay).unwrap();
        replay
    }

    pub fn unsigned(&self) -> Replay {
        // An O that is dropped straight down clears two rows.
        let mut setup = Setup::new(Mode::Duel);
        setup.countdown_frames = 0;
        setup.set_queue(&[Piece::O]).unwrap();
        for x in [0, 1, 2, 3, 6, 7, 8, 9] {
            setup.board.fill(x, 0, Cell::Garbage);
            setup.board.fill(x, 1, Cell::Garbage);
        }
        setup.board.fill(0, 2, Cell::Garbage);
        let mut header = Header::new(setup.clone(), self.seed);
        header.names = self.names.map(String::from).into();

        let mut game = header.start();
        let mut replay = Replay::new(header).unwrap();
        for frame in 0..Self::FRAMES {
            let mut inputs = [Input::default(); 2];
            for (seat, input) in inputs.iter_mut().enumerate() {
                if frame == self.attack_frames[seat] {
                    let hole = next_hole(&secret(seat), self.seed, &game, seat);
                    input.push(Edge::new(0, Action::HardDrop));
                    input.set_hole((hole + u8::from(self.cheat == Some(seat))) % 10);
                }
            }
            game.step(&setup, &inputs, &mut |_| {});
            replay.push(&inputs, &game);
        }
        assert!(game.players().iter().all(|it| it.stats().attacks == 1));
        replay.finish(self.ending, &game);
        replay
    }

    fn signatures(&self) -> Signatures {
        let replay = self.unsigned();
        let signer = |seat| Signer::new(Self::key(seat).public(), self.is_bot[seat], &secret(seat));
        let mut signatures = Signatures::new(replay.header(), vec![signer(0), signer(1)]).unwrap();
        for (seat, frames) in self.signed_frames.into_iter().enumerate() {
            if frames == Some(Self::FRAMES) || self.is_witnessed {
                signatures.reveal(seat, secret(seat)).unwrap();
            }
            if let Some(frames) = frames {
                let endorsement = signatures.sign(&replay, seat, frames, &Self::key(seat));
                signatures.accept(&replay, seat, endorsement).unwrap();
            }
        }
        if self.is_witnessed {
            let league = Self::league_key();
            signatures.countersign(&replay, &league).unwrap();
        }
        signatures
    }
}

fn secret(seat: usize) -> Secret {
    Secret::from_bytes([100 + seat as u8; 32])
}
