//! Who may use the viewer: only its own page, opened from the address that the command printed.

use super::http::{Request, Response};
use crate::Result;

/// A secret that the printed address carries, since any user of the machine can connect to loopback. It is not kept in
/// a cookie, because every port of a host gets the same cookies.
pub struct Token(String);

impl Token {
    pub fn random() -> Result<Self> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes)
            .map_err(|error| std::io::Error::other(format!("cannot make a token: {error}")))?;
        Ok(Self(format!("{:032x}", u128::from_le_bytes(bytes))))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn check(&self, request: &Request) -> Result<(), Response> {
        let given = request.parameter("token").unwrap_or_default();
        // Every byte is looked at, so that the time taken does not tell how many were right.
        let difference = given.bytes().zip(self.0.bytes()).fold(0, |difference, (a, b)| difference | a ^ b);
        if given.len() == self.0.len() && difference == 0 {
            return Ok(());
        }
        let cause = "the token is missing or out of date; open the whole address that `rowlife view` printed";
        Err(Response::refusal("403 Forbidden", cause))
    }
}

/// Refuses a request that another site's page has had the browser send.
pub fn check_sender(request: &Request) -> Result<(), Response> {
    // Another name means that a stranger's page has pointed its own at this machine. Any port will do,
    // since a tunnel may change it.
    let host = request.header("host").unwrap_or_default().to_ascii_lowercase();
    let name = host
        .rsplit_once(':')
        .filter(|(_, port)| port.parse::<u16>().is_ok())
        .map_or(&*host, |(name, _)| name);
    if !["127.0.0.1", "localhost", "[::1]"].contains(&name) {
        return Err(Response::refusal("403 Forbidden", "the Host must be 127.0.0.1 or localhost"));
    }
    let is_own_origin =
        request.header("origin").map(|origin| origin.eq_ignore_ascii_case(&format!("http://{host}")));
    let is_own_site =
        request.header("sec-fetch-site").is_none_or(|site| ["same-origin", "none"].contains(&site));
    if !is_own_origin.unwrap_or(request.method == "GET") || !is_own_site && request.path != "/" {
        return Err(Response::refusal("403 Forbidden", "the request must come from the viewer's own page"));
    }
    Ok(())
}
