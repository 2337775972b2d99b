//! What the page may ask for. `notes/viewing.md` lists the routes.

use super::access::{Token, check_sender};
use super::board::{ViewedBoard, no_settings};
use super::http::{Request, Response};
use super::tabs::{LONGEST_WORK, MOST_TABS, Tab, Tabs};
use crate::cli::options::ResourceOptions;
use crate::cli::print::{seconds, tell_notes};
use crate::cli::signals::STOP;
use crate::{Error, ErrorKind, Input, Region, Result, Size};
use serde_json::{Value, json};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

const LARGEST_UPLOAD: u64 = 64 << 20;
const MOST_PIXELS: u64 = 4096;

/// The largest integer up to which JavaScript counts exactly.
const LARGEST_NUMBER: i64 = 1 << 53;

/// The longest time that an exact view may be expected to take. A slower view is sampled, unless the user
/// insists.
const SLOW_SECONDS: f64 = 3.0;
/// The time for which a view is sampled at each request.
const SAMPLE_SECONDS: f64 = 0.4;

/// The most cells of a view that are kept for later frames. More would go to the disk.
const MOST_KEPT: u128 = 1 << 30;

#[rustfmt::skip]
const FILES: [(&str, &str, &str); 9] = [
    ("/", "text/html; charset=utf-8", include_str!("page/index.html")),
    ("/style.css", "text/css", include_str!("page/style.css")),
    ("/app.js", "text/javascript", include_str!("page/app.js")),
    ("/camera.js", "text/javascript", include_str!("page/camera.js")),
    ("/draw.js", "text/javascript", include_str!("page/draw.js")),
    ("/gestures.js", "text/javascript", include_str!("page/gestures.js")),
    ("/numbers.js", "text/javascript", include_str!("page/numbers.js")),
    ("/panels.js", "text/javascript", include_str!("page/panels.js")),
    ("/server.js", "text/javascript", include_str!("page/server.js")),
];

pub struct Viewer {
    resources: ResourceOptions,
    tabs: Tabs,
    token: Token,
}

impl Viewer {
    pub fn new(resources: ResourceOptions, input: Input, path: Option<&Path>) -> Result<Self> {
        let board = ViewedBoard::open(resources.run(input), path)?;
        tell_notes(&board.scene.notes(), false);
        Ok(Self { resources, tabs: Tabs::new(board), token: Token::random()? })
    }

    /// Returns the address that opens the page.
    pub fn address(&self, port: u16) -> String {
        format!("http://127.0.0.1:{port}/?token={}", self.token.as_str())
    }

    /// Waits for the work under way to tidy up.
    pub fn close(&self) {
        self.tabs.stop();
    }

    pub fn answer(&self, request: &mut Request) -> Result<Response, Response> {
        check_sender(request)?;
        let file = FILES.iter().find(|(path, ..)| *path == request.path && request.method == "GET");
        // The page's script and style are the same for everyone, and it loads them by their bare names.
        if file.is_none() || request.path == "/" {
            self.token.check(request)?;
        }
        if let Some((_, kind, text)) = file {
            return Ok(Response::ok(kind, *text));
        }
        let name = request.parameter("tab");
        if let ("POST", "/api/tab", Some(name)) = (request.method.as_str(), request.path.as_str(), name) {
            let board = self.tabs.board_of(request.parameter("from"), request.parameter("board"));
            return Ok(as_json(&self.tabs.add(name, board).board().about));
        }
        let tab = self.tabs.find(name).ok_or_else(|| {
            let cause = format!("rowlife no longer has this tab's board, since it keeps only {MOST_TABS} tabs or has been restarted. Reload the page.");
            Response::refusal("410 Gone", cause)
        })?;
        self.answer_for(&tab, request)
    }

    fn answer_for(&self, tab: &Arc<Tab>, request: &mut Request) -> Result<Response, Response> {
        let work = request.parameter("work").and_then(|number| number.parse().ok());
        let answer = match (request.method.as_str(), request.path.as_str()) {
            ("GET", "/api/board") => Ok(as_json(&tab.board().about)),
            ("GET", "/api/progress") => Ok(as_json(&json!({"fraction": tab.work.fraction()}))),
            ("GET", "/api/bounds") => bounds(tab, work, request),
            ("GET", "/api/view") => view(tab, work, request),
            ("POST", "/api/cancel") => {
                tab.work.cancel(work);
                Ok(as_json(&json!({})))
            }
            ("POST", "/api/close") => {
                self.tabs.close(tab);
                Ok(as_json(&json!({})))
            }
            ("POST", "/api/open") => {
                let bytes = request.body(LARGEST_UPLOAD)?;
                let name = request.parameter("name").unwrap_or("pattern");
                let board = tab.open(work, |watch| ViewedBoard::upload(name, &bytes, &self.resources, watch));
                board.map(|board| as_json(&board.about))
            }
            _ => return Err(Response::refusal("404 Not Found", "there is nothing here")),
        };
        answer.map_err(|error| refusal(&error, tab))
    }
}

fn bounds(tab: &Tab, work: Option<u64>, request: &Request) -> Result<Response> {
    let generation = number(request, "generation", 0, LARGEST_NUMBER)? as u64;
    let mut scene = tab.begin(work);
    let pattern =
        if request.parameter("pattern").is_some() { scene.follow_pattern(generation)? } else { None };
    Ok(as_json(&pattern.map_or_else(|| scene.bounds(generation), Ok)?.to_json()))
}

fn view(tab: &Tab, work: Option<u64>, request: &Request) -> Result<Response> {
    let [x, y] = ["x", "y"].map(|name| number(request, name, -LARGEST_NUMBER, LARGEST_NUMBER));
    let count = |name, least: u64, most: u64| {
        number(request, name, least as i64, most as i64).map(|number| number as u64)
    };
    let scale = count("scale", 1, 1 << 48)?;
    let generation = count("generation", 0, LARGEST_NUMBER as u64)?;
    let region = Region::new(
        x?,
        y?,
        Size::new(count("width", 1, MOST_PIXELS * scale)?, count("height", 1, MOST_PIXELS * scale)?),
    );
    let ahead = request.parameter("ahead").map_or(Ok(0), |_| count("ahead", 0, 4096))?;

    let mut scene = tab.begin(work);
    let is_lone_pattern = scene.follow_pattern(generation)?.is_some();
    let cost = scene.cost(generation, region);
    // Up close, a sample would be no cheaper than the view itself.
    let is_exact =
        cost <= SLOW_SECONDS || scale < 8 || is_lone_pattern || request.parameter("exact").is_some();
    let least =
        if is_exact { cost } else { scene.cost(generation, Region { size: Size::new(1, 1), ..region }) };
    if least > LONGEST_WORK.as_secs_f64() {
        return Err(Error::usage(format!(
            "this view would take about {}; use `rowlife run` to get there, and view its output",
            seconds(least)
        )));
    }
    let picture = if is_exact {
        scene.picture(generation, region, scale, if region.size.cells() > MOST_KEPT { 0 } else { ahead })?
    } else {
        scene.sample(generation, region, scale, SAMPLE_SECONDS)?
    };
    let facts = json!({
        "columns": picture.width,
        "rows": picture.height,
        "population": picture.population.to_string(),
        "background": picture.background,
        "sampled": picture.is_sampled,
        "refinable": picture.can_be_refined,
        "exact_seconds": cost,
    });
    Ok(Response::ok("application/octet-stream", picture.shades).with_header("X-View", &facts.to_string()))
}

fn as_json(value: &Value) -> Response {
    Response::ok("application/json", value.to_string())
}

fn number(request: &Request, name: &str, least: i64, most: i64) -> Result<i64> {
    let number = request
        .parameter(name)
        .and_then(|text| text.parse().ok())
        .filter(|number| (least..=most).contains(number));
    number.ok_or_else(|| Error::usage(format!("`{name}` must be a whole number from {least} to {most}")))
}

fn refusal(error: &Error, tab: &Tab) -> Response {
    match error.kind() {
        _ if STOP.load(Relaxed) => Response::refusal("503 Service Unavailable", "rowlife has been stopped."),
        ErrorKind::Interrupted if tab.work.is_overdue() => Response::refusal(
            "400 Bad Request",
            format!("this view was given up after {}", seconds(LONGEST_WORK.as_secs_f64())),
        ),
        ErrorKind::Interrupted => Response::refusal("409 Conflict", error),
        _ => Response::refusal("400 Bad Request", error.worded(no_settings)),
    }
}
