//! Who may make a request, and how large it may be.

use std::hint::black_box;
use std::io::{self, Read};
use std::net::{Ipv4Addr, TcpListener};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use oxhttp::Server;
use oxhttp::model::header::{CONNECTION, CONTENT_TYPE, HOST, LOCATION, ORIGIN};
use oxhttp::model::{Body, HeaderValue, Method, Request, Response, StatusCode};
use placet::Result;

use super::api::{Session, error_json};
use super::page;
use crate::input::invalid;

/// The most bytes in a request, and in a file.
pub(super) const SIZE_LIMIT: u64 = 32 << 20;
const MOST_CONNECTIONS: usize = 128;
const PATIENCE: Duration = Duration::from_secs(60);
const TEXT: &str = "text/plain; charset=utf-8";

const HEADERS: [(&str, &str); 6] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
         connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("cache-control", "no-store"),
    ("connection", "close"),
];

pub(super) struct Addresses {
    pub(super) page: String,
    /// Leads to the page once. A browser's command line is no place for the secret itself, since
    /// other users can read it.
    pub(super) ticket: String,
}

struct Gate {
    session: Session,
    hosts: [String; 2],
    secret: String,
    ticket: String,
    is_ticket_used: AtomicBool,
}

fn random_word() -> io::Result<String> {
    let half = || getrandom::u64().map_err(|error| io::Error::other(error.to_string()));
    Ok(format!("{:016x}{:016x}", half()?, half()?))
}

/// Takes as long wherever the texts differ.
fn is_same_secret(given: &str, secret: &str) -> bool {
    let pairs = given.bytes().zip(secret.bytes());
    given.len() == secret.len() && pairs.fold(0, |all, (a, b)| black_box(all | a ^ b)) == 0
}

/// Answers requests on other threads, for as long as the process lives.
pub(super) fn serve(session: Session, port: u16) -> Result<Addresses> {
    let refusal = |error| invalid(format!("cannot listen on port {port}: {error}"));
    // The server would not tell which port it got.
    let probe = TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    let address = probe.and_then(|it| it.local_addr()).map_err(refusal)?;
    let port = match address.port() {
        80 => String::new(),
        port => format!(":{port}"),
    };
    let gate = Gate {
        session,
        hosts: ["127.0.0.1", "localhost"].map(|host| format!("{host}{port}")),
        secret: random_word()?,
        ticket: random_word()?,
        is_ticket_used: AtomicBool::new(false),
    };
    let [page, ticket] =
        [&gate.secret, &gate.ticket].map(|word| format!("http://{}/{word}/", gate.hosts[0]));
    let server = Server::new(move |request| {
        // Otherwise the server would read on in a body that was refused, and wait for more requests.
        let body = std::mem::take(request.body_mut());
        let close = HeaderValue::from_static("close");
        request.headers_mut().insert(CONNECTION, close);
        gate.answer(request, body)
    });
    (server.bind(address).with_global_timeout(PATIENCE))
        .with_max_concurrent_connections(MOST_CONNECTIONS)
        .spawn()
        .map_err(refusal)?;
    Ok(Addresses { page, ticket })
}

fn reply(status: StatusCode, kind: &'static str, body: impl Into<Body>) -> Response<Body> {
    let mut response = Response::new(body.into());
    *response.status_mut() = status;
    for (name, value) in HEADERS.into_iter().chain([(CONTENT_TYPE.as_str(), kind)]) {
        (response.headers_mut()).insert(name, HeaderValue::from_static(value));
    }
    response
}

impl Gate {
    /// Whether the request names this server, and comes from its own page or from no page.
    fn is_local(&self, request: &Request<Body>) -> bool {
        let only = |name| match Vec::from_iter(request.headers().get_all(name))[..] {
            [value] => value.to_str().ok(),
            _ => None,
        };
        let Some(host) = only(HOST).filter(|host| self.hosts.iter().any(|own| own == host)) else {
            return false;
        };
        let is_reading = request.method() == Method::GET && !request.headers().contains_key(ORIGIN);
        is_reading || only(ORIGIN).and_then(|origin| origin.strip_prefix("http://")) == Some(host)
    }

    fn answer(&self, request: &Request<Body>, body: Body) -> Response<Body> {
        let path = request.uri().path().trim_start_matches('/');
        let (word, rest) = path.split_once('/').unwrap_or((path, "/"));
        let is_local = self.is_local(request);
        let has_secret = is_local && is_same_secret(word, &self.secret);
        let has_ticket = is_local
            && is_same_secret(word, &self.ticket)
            && !self.is_ticket_used.swap(true, Ordering::Relaxed);
        if has_ticket || has_secret && rest == "/" {
            let mut response = reply(StatusCode::SEE_OTHER, TEXT, "");
            let page = HeaderValue::try_from(format!("/{}/", self.secret));
            response
                .headers_mut()
                .extend(page.map(|page| (LOCATION, page)));
            return response;
        }
        if !has_secret {
            let advice = "Open the address that `placet edit` printed.\n";
            return reply(StatusCode::FORBIDDEN, TEXT, advice);
        }
        match (rest.strip_prefix("api/"), page::file(rest)) {
            (Some(call), _) if request.method() == Method::POST => {
                self.call(call, request.uri().query().unwrap_or_default(), body)
            }
            (_, Some((kind, text))) if request.method() == Method::GET => {
                reply(StatusCode::OK, kind, text)
            }
            _ => reply(StatusCode::NOT_FOUND, TEXT, "There is no such page.\n"),
        }
    }

    fn call(&self, call: &str, query: &str, body: Body) -> Response<Body> {
        let (mut bytes, declared) = (Vec::new(), body.len().unwrap_or(0));
        let read =
            (declared <= SIZE_LIMIT).then(|| body.take(SIZE_LIMIT + 1).read_to_end(&mut bytes));
        let (status, json) = match read {
            Some(Err(error)) => (StatusCode::BAD_REQUEST, error_json(&error.into())),
            Some(Ok(size)) if size as u64 <= SIZE_LIMIT => {
                match self.session.call(call, query, &bytes) {
                    Ok(json) => (StatusCode::OK, json),
                    Err(error) => (StatusCode::UNPROCESSABLE_ENTITY, error_json(&error)),
                }
            }
            _ => {
                let error = invalid("the editor takes at most 32 MiB at a time");
                (StatusCode::PAYLOAD_TOO_LARGE, error_json(&error))
            }
        };
        reply(status, "application/json", json.to_string())
    }
}
