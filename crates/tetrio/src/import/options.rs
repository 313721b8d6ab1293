//! A game's options: TETR.IO's names and defaults for them, and those that we refuse.

use std::{collections::BTreeMap, fmt};

use serde::{
    Deserialize, Deserializer,
    de::{Error as _, MapAccess, Visitor},
};

use super::json::{Json, Object, Scalar};
use crate::{
    AttackRules, Charging, Continuous, Engine, GarbageRules, Goal, Handling, Levels, Rising, Rules,
    dealer::MODULUS,
};

/// Real games have about 100.
const MAX_OPTIONS: usize = 1000;
/// The soft drop factor that stands for "instant".
const INSTANT_SDF: f64 = 41.0;

/// A value of an option that we simulate.
#[derive(Clone, Copy)]
enum Allowed {
    /// False, 0 or empty.
    Off,
    /// True or 1.
    On,
    Number(f64),
    Text(&'static str),
}

use Allowed::{Number, Off, On, Text};

/// Options that change play, with the only values that we simulate. Modes come first, so that a
/// refusal names the mode and not one of its details.
const LIMITED: &[(&str, &[Allowed])] = &[
    ("zenith", &[Off]),
    ("survivalmode", &[Text("none")]),
    ("masterlevels", &[Off]),
    ("map", &[Off]),
    ("boardwidth", &[Number(10.0)]),
    ("boardbuffer", &[Number(20.0)]),
    ("bagtype", &[Text("7-bag"), Text("7bag")]),
    ("kickset", &[Text("SRS+")]),
    ("spinbonuses", &[Text("T-spins"), Text("all-mini+")]),
    ("combotable", &[Text("multiplier")]),
    ("garbageblocking", &[Text("combo blocking")]),
    ("garbageentry", &[Text("instant"), Text("continuous")]),
    ("garbagetargetbonus", &[Text("none")]),
    ("passthrough", &[Text("zero"), Off]),
    ("roundmode", &[Text("down")]),
    ("messiness_change", &[On]),
    ("garbageholesize", &[On]),
    ("receivemultiplier", &[On]),
    ("cancelmultiplier", &[On]),
    ("allow_harddrop", &[On]),
    ("display_hold", &[On]),
    ("allclears", &[On]),
    ("allclear_b2b_sends", &[On]),
    ("allclear_b2b_dupes", &[Off]),
    ("are", &[Off]),
    ("lineclear_are", &[Off]),
    ("stock", &[Off]),
    ("infinitemovement", &[Off]),
    ("infinite_movement", &[Off]),
    ("infinite_hold", &[Off]),
    ("room_handling", &[Off]),
    ("can_undo", &[Off]),
    ("usebombs", &[Off]),
    ("b2bextras", &[Off]),
    ("garbagephase", &[Off]),
    ("garbagequeue", &[Off]),
    ("garbagefavor", &[Off]),
    ("garbagecapincrease", &[Off]),
    ("garbageabsolutecap", &[Off]),
    ("garbageattackcap", &[Off]),
];

impl Allowed {
    fn admits<O>(self, value: &Object<O>) -> bool {
        match (self, value) {
            (_, Json::Missing) | (Off, Json::Bool(false)) | (On, Json::Bool(true)) => true,
            (Off, _) => value.number() == Some(0.0) || value.text() == Some(""),
            (On, _) => value.number() == Some(1.0),
            (Number(number), _) => value.number() == Some(number),
            (Text(text), _) => value.text() == Some(text),
        }
    }
}

/// What a game's options say.
#[derive(Deserialize)]
#[serde(from = "Table<Table<Scalar>>")]
pub(super) struct Options {
    pub(super) username: Option<String>,
    /// Or the reason why the game is refused.
    pub(super) settings: Result<Box<Settings>, String>,
}

pub(super) struct Settings {
    pub(super) seed: u32,
    pub(super) rules: Rules,
    pub(super) handling: Handling,
}

impl From<Table<Table<Scalar>>> for Options {
    fn from(table: Table<Table<Scalar>>) -> Self {
        Self {
            username: table.text("username").map(str::to_owned),
            settings: table.settings().map(Box::new),
        }
    }
}

/// Options by name. One that is an object is read as an `O`. Null ones are left out.
struct Table<O>(BTreeMap<String, Object<O>>);

impl<O> Table<O> {
    fn refusal(&self, name: &str) -> String {
        match self.0.get(name) {
            Some(value) => format!("the option {name:.40} is {value}, which is not simulated"),
            None => format!("the option {name} is missing"),
        }
    }

    /// An option with no default must be there.
    fn get<T>(
        &self,
        name: &str,
        default: Option<T>,
        read: fn(&Object<O>) -> Option<T>,
    ) -> Result<T, String> {
        let value = self.0.get(name).map_or(default, read);
        value.ok_or_else(|| self.refusal(name))
    }

    fn flag(&self, name: &str, default: bool) -> Result<bool, String> {
        self.get(name, Some(default), |value| {
            (On.admits(value) || Off.admits(value)).then(|| On.admits(value))
        })
    }

    fn number(&self, name: &str, default: f64) -> Result<f64, String> {
        self.get(name, Some(default), Json::number)
    }

    fn whole<T: TryFrom<i64>>(&self, name: &str, default: T) -> Result<T, String> {
        self.get(name, Some(default), Json::whole)
    }

    fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.text()
    }

    fn object(&self, name: &str) -> Option<&O> {
        match self.0.get(name)? {
            Json::Object(object) => Some(object),
            _ => None,
        }
    }

    fn handling(&self) -> Result<Handling, String> {
        let sdf = self.get("sdf", None, Json::number)?;
        Ok(Handling {
            das: self.get("das", None, Json::number)?,
            arr: self.get("arr", None, Json::number)?,
            dcd: self.number("dcd", 0.0)?,
            sdf: (sdf != INSTANT_SDF).then_some(sdf),
            safe_lock: self.flag("safelock", false)?,
            cancel_das: self.flag("cancel", false)?,
            prefer_soft_drop: self.flag("may20g", false)?,
            // `tap` acts only during a spawn delay, and games with one are refused.
            irs: self.text("irs") == Some("hold"),
            ihs: self.text("ihs") == Some("hold"),
        })
    }

    /// The names of its options start with the prefix.
    fn goal(&self, prefix: &str) -> Result<Option<Goal>, String> {
        let name = |field| format!("{prefix}{field}");
        match self.text(&name("type")) {
            None | Some("none") => Ok(None),
            Some("lines") => Ok(Some(Goal::Lines(self.whole(&name("count"), 40)?))),
            Some("timed") => {
                let milliseconds = self.number(&name("time"), 120_000.0)?;
                Ok(Some(Goal::Frames((milliseconds * 60.0 / 1000.0) as u32)))
            }
            Some(other) => Err(format!("the objective \"{other:.40}\" is not simulated")),
        }
    }
}

impl Table<Table<Scalar>> {
    fn settings(&self) -> Result<Settings, String> {
        let engine = match self.get("version", None, Json::whole::<u32>)? {
            15 => Engine::V15,
            18 => Engine::V18,
            19 => Engine::V19,
            other => {
                return Err(format!(
                    "engine version {other} is not simulated, only 15, 18 and 19"
                ));
            }
        };
        self.refuse_what_is_not_simulated()?;
        let seed: u64 = self.get("seed", None, Json::whole)?;
        let handling = self.object("handling");
        let settings = Settings {
            seed: (seed % u64::from(MODULUS)) as u32,
            rules: self.rules(engine)?,
            handling: handling
                .ok_or_else(|| self.refusal("handling"))?
                .handling()?,
        };
        settings.rules.check()?;
        settings.handling.check()?;
        Ok(settings)
    }

    fn refuse_what_is_not_simulated(&self) -> Result<(), String> {
        for (name, allowed) in LIMITED {
            if let Some(value) = self.0.get(*name)
                && !allowed.iter().any(|allowed| allowed.admits(value))
            {
                return Err(self.refusal(name));
            }
        }
        for (name, value) in &self.0 {
            if name.starts_with("messiness_") && name != "messiness_change" && !Off.admits(value) {
                return Err(self.refusal(name));
            }
        }
        Ok(())
    }

    fn rules(&self, engine: Engine) -> Result<Rules, String> {
        // An old custom game also has `objective_type`, but as its menu showed it.
        let goal = match self.object("objective") {
            Some(objective) if engine != Engine::V19 => objective.goal("")?,
            _ => self.goal("objective_")?,
        };
        Ok(Rules {
            engine,
            height: self.whole("boardheight", 20)?,
            previews: self.whole("nextcount", 5)?,
            easy_first_piece: self.flag("no_szo", false)?,
            gravity: Rising {
                start: self.number("g", 0.02)?,
                per_second: self.number("gincrease", 0.0)?,
                after_frames: self.whole("gmargin", 0)?,
            },
            instant_gravity: self.flag("gravitymay20g", true)?,
            levels: self.levels()?,
            lock_frames: self.whole("locktime", 30)?,
            lock_resets: self.whole("lockresets", 15)?,
            half_turns: self.flag("allow180", false)?,
            all_spins: self.text("spinbonuses") == Some("all-mini+"),
            clutch: self.flag("clutch", true)?,
            lock_out: !self.flag("nolockout", false)?,
            goal,
            attack: self.attack()?,
            garbage: self.garbage(engine)?,
        })
    }

    fn levels(&self) -> Result<Option<Levels>, String> {
        if !self.flag("levels", false)? {
            return Ok(None);
        }
        let fixed_lines = self.whole("levelstaticspeed", 10)?;
        Ok(Some(Levels {
            first: self.whole("startinglevel", 1)?,
            speed: self.number("levelspeed", 1.0)?,
            fixed_lines: self.flag("levelstatic", false)?.then_some(fixed_lines),
            gravity_base: self.number("levelgbase", self.number("gbase", 0.8)?)?,
            gravity_step: self.number("levelgspeed", self.number("gspeed", 0.007)?)?,
        }))
    }

    fn attack(&self) -> Result<AttackRules, String> {
        let charging = Charging {
            at: self.whole("b2bcharge_at", 4)?,
            base: self.whole("b2bcharge_base", 0)?,
        };
        Ok(AttackRules {
            chaining: self.flag("b2bchaining", false)?,
            charging: self.flag("b2bcharging", false)?.then_some(charging),
            garbage_bonus: self.flag("garbagespecialbonus", false)?,
            all_clear_rows: self.whole("allclear_garbage", 10)?,
            all_clear_back_to_back: self.whole("allclear_b2b", 0)?,
        })
    }

    fn garbage(&self, engine: Engine) -> Result<GarbageRules, String> {
        let continuous = Continuous {
            frames_per_row: self.whole("garbageare", 5)?,
            frames_after_clear: self.whole("garbagearebump", 12)?,
        };
        let cap_rows: u32 = self.whole("garbagecap", 8)?;
        let cap_rows = cap_rows.min(self.whole("garbagecapmax", 40)?);
        Ok(GarbageRules {
            attacks: self.flag("hasgarbage", false)?,
            multiplier: Rising {
                start: self.number("garbagemultiplier", 1.0)?,
                per_second: self.number("garbageincrease", 0.0)?,
                after_frames: self.whole("garbagemargin", 0)?,
            },
            delay_frames: self.whole("garbagespeed", 20)?,
            // A cap above the grid's height makes no difference.
            cap_rows: cap_rows.try_into().unwrap_or(u8::MAX),
            opener_pieces: self.whole("openerphase", 0)?,
            // The file's date decides, if it has one.
            cancelling_moves_hole: engine == Engine::V19,
            continuous: (self.text("garbageentry") == Some("continuous")).then_some(continuous),
        })
    }
}

impl<'de, O: Deserialize<'de>> Deserialize<'de> for Table<O> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(BTreeMap::new()))
    }
}

/// An empty table fills itself.
impl<'de, O: Deserialize<'de>> Visitor<'de> for Table<O> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("options")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut fields: A) -> Result<Self, A::Error> {
        while let Some((name, value)) = fields.next_entry()? {
            if self.0.len() == MAX_OPTIONS {
                return Err(A::Error::custom(
                    "a game is over the limit of 1,000 options",
                ));
            }
            if !matches!(value, Json::Missing) {
                self.0.insert(name, value);
            }
        }
        Ok(self)
    }
}
