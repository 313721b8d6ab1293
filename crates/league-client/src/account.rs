//! What a player does in a league, by their key. Signing in happens when a call needs it.

use std::{cell::RefCell, rc::Rc};

use serde::de::DeserializeOwned;
use twinwell_league_api::http::{
    Blocked, Challenge, Page, Player, Rename, Session, Shared, SignIn,
};
use twinwell_replay::signing::{PublicKey, SecretKey};

use crate::{
    error::Error,
    league::{League, Paging},
    live::Credentials,
    network::{Body, Request},
    pending::Pending,
};

/// Its clones share one session.
#[derive(Clone)]
pub struct Account {
    league: League,
    key: SecretKey,
    /// What to register as, if the player has chosen. A registered key keeps the name that it has.
    name: Option<String>,
    session: Rc<RefCell<Option<Session>>>,
}

impl Account {
    pub fn new(league: League, key: SecretKey, name: Option<&str>) -> Self {
        Self {
            league,
            key,
            name: name.map(String::from),
            session: Rc::default(),
        }
    }

    pub fn league(&self) -> &League {
        &self.league
    }

    pub fn key(&self) -> &SecretKey {
        &self.key
    }

    pub fn chosen_name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The name of a player who has chosen none, or whose choice is taken. Sharing a replay should
    /// not have to wait for a name.
    pub fn stand_in_name(key: &PublicKey) -> String {
        format!("Player-{}", &key.to_string()[..8])
    }

    /// The present session, or a new one under whatever name can be had.
    pub fn session(&self) -> Pending<Session> {
        let account = self.clone();
        Pending::new(async move {
            match account.session_as(account.name.as_deref()).await {
                Err(error) if error.is_about_name() => account.session_as(None).await,
                result => result,
            }
        })
    }

    /// Like [`session`](Self::session), but it fails rather than put up with the stand-in name
    /// when another has been chosen.
    pub fn named_session(&self) -> Pending<Session> {
        let account = self.clone();
        Pending::new(async move {
            let mut session = account.session_as(account.name.as_deref()).await?;
            if let Some(name) = &account.name
                && session.player.name == Self::stand_in_name(&session.player.id)
            {
                session.player = account.rename(name).await?;
            }
            Ok(session)
        })
    }

    /// The name that the league has for this key, unless that is none or the stand-in. It registers
    /// nobody. A key that has been moved from another machine has one already.
    pub fn registered_name(&self) -> Pending<Option<String>> {
        let account = self.clone();
        Pending::new(async move {
            // No league registers a blank name.
            match account.session_as(Some("")).await {
                Ok(Session { player, .. }) => {
                    Ok((player.name != Self::stand_in_name(&player.id)).then_some(player.name))
                }
                Err(error) if error.is_about_name() => Ok(None),
                Err(error) => Err(error),
            }
        })
    }

    /// The name that the player is signed in under, if they are.
    pub fn signed_in_name(&self) -> Option<String> {
        Some(self.session.borrow().as_ref()?.player.name.clone())
    }

    /// What a ranked game needs.
    pub fn credentials(&self) -> Pending<Credentials> {
        let account = self.clone();
        Pending::new(async move {
            Ok(Credentials {
                token: account.session().await?.token,
                league: account.league.address().to_string(),
                key: account.key,
            })
        })
    }

    /// Call this when the league has refused the session's token.
    pub fn forget_session(&self) {
        self.session.take();
    }

    /// Registers under this name, or changes to it.
    pub fn rename(&self, name: &str) -> Pending<Player> {
        let (account, name) = (self.clone(), name.to_owned());
        Pending::new(async move {
            let session = account.session_as(Some(&name)).await?;
            if session.player.name == name {
                return Ok(session.player);
            }
            let request = account.league.request("PATCH", &["me"]);
            let player: Player = account.json(request.with_json(&Rename { name })).await?;
            if let Some(session) = &mut *account.session.borrow_mut() {
                session.player = player.clone();
            }
            Ok(player)
        })
    }

    /// The player as they stand now.
    pub fn player(&self) -> Pending<Player> {
        self.json(self.league.request("GET", &["me"]))
    }

    /// Uploads a replay file. One that the league has already keeps its id.
    pub fn share(&self, file: Vec<u8>) -> Pending<Shared> {
        let mut request = self.league.request("POST", &["replays"]).for_replay();
        request.body = Some(Body {
            content_type: "application/octet-stream",
            bytes: file,
        });
        self.json(request)
    }

    /// Newest first.
    pub fn shared(&self, paging: &Paging) -> Pending<Page<Shared>> {
        self.json(self.league.list(&["replays"], paging))
    }

    pub fn unshare(&self, id: &str) -> Pending<()> {
        self.act(self.league.request("DELETE", &["replays", id]))
    }

    pub fn blocked(&self, paging: &Paging) -> Pending<Page<Blocked>> {
        self.json(self.league.list(&["blocks"], paging))
    }

    pub fn set_blocked(&self, name: &str, is_blocked: bool) -> Pending<()> {
        let method = if is_blocked { "PUT" } else { "DELETE" };
        self.act(self.league.request(method, &["blocks", name]))
    }

    async fn session_as(&self, name: Option<&str>) -> Result<Session, Error> {
        if let Some(session) = self.session.borrow().clone() {
            return Ok(session);
        }
        let league = &self.league;
        let stand_in = Self::stand_in_name(&self.key.public());
        let challenge: Challenge = league.json(league.request("POST", &["challenges"])).await?;
        let host = league.address().host();
        let answer = SignIn::answer(&challenge, host, name.unwrap_or(&stand_in), &self.key);
        let request = league.request("POST", &["sessions"]).with_json(&answer);
        let session: Session = league.json(request).await?;
        self.session.replace(Some(session.clone()));
        Ok(session)
    }

    fn json<T: DeserializeOwned>(&self, request: Request) -> Pending<T> {
        let account = self.clone();
        Pending::new(async move { account.league.parse(&account.send(request).await?) })
    }

    fn act(&self, request: Request) -> Pending<()> {
        let account = self.clone();
        Pending::new(async move { account.send(request).await.map(drop) })
    }

    /// Signs in again, once, if the token has expired.
    async fn send(&self, mut request: Request) -> Result<Vec<u8>, Error> {
        request.token = Some(self.session().await?.token);
        match self.league.send(request.clone()).await {
            Err(error) if error.has_code("signed_out") => self.forget_session(),
            result => return result,
        }
        request.token = Some(self.session().await?.token);
        self.league.send(request).await
    }
}
