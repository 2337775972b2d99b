//! What the page may ask for. `notes/viewing.md` lists the routes.

use super::http::{Request, Response};
use crate::options::ResourceOptions;
use crate::print::seconds;
use crate::signals::{STOP, stop_on_signal};
use rowlife::internal::in_flags;
use rowlife::internal::{decode_text, lock};
use rowlife::{Error, ErrorKind, Input, Region, Result, Scene, Size};
use serde_json::{Value, json};
use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

const LARGEST_UPLOAD: u64 = 64 << 20;
const MOST_PIXELS: u64 = 4096;

/// JavaScript counts exactly up to here.
const LARGEST_NUMBER: i64 = 1 << 53;

/// A view that would take longer than the first is sampled, in about the second, unless the user insists.
const SLOW_SECONDS: f64 = 3.0;
const SAMPLE_SECONDS: f64 = 1.0;

/// No view may be expected to take, or take, longer than this.
const MOST_SECONDS: f64 = 600.0;

#[rustfmt::skip]
const FILES: [(&str, &str, &str); 6] = [
    ("/", "text/html; charset=utf-8", include_str!("page/index.html")),
    ("/style.css", "text/css", include_str!("page/style.css")),
    ("/app.js", "text/javascript", include_str!("page/app.js")),
    ("/camera.js", "text/javascript", include_str!("page/camera.js")),
    ("/draw.js", "text/javascript", include_str!("page/draw.js")),
    ("/server.js", "text/javascript", include_str!("page/server.js")),
];

pub struct Viewer {
    resources: ResourceOptions,
    scene: Mutex<Scene>,
    about: Mutex<Value>,
    work: Arc<ViewerTask>,
}

/// The one piece of work that is under way.
#[derive(Default)]
struct ViewerTask {
    cancel: Arc<AtomicBool>,
    thousandths: AtomicU64,
    deadline: Mutex<Option<Instant>>,
}

impl Viewer {
    pub fn new(resources: ResourceOptions, input: Input, path: Option<&Path>) -> Result<Self> {
        let work = Arc::<ViewerTask>::default();
        let name = path.and_then(Path::file_name).map_or("soup".into(), |name| name.to_string_lossy());
        // Until the server is up, only a signal can cancel.
        stop_on_signal(&work.cancel)?;
        let (scene, about) = open(&resources, &work, input, path, &name)?;
        Ok(Self { resources, scene: Mutex::new(scene), about: Mutex::new(about), work })
    }

    /// Waits for the work under way to tidy up, and starts no more.
    pub fn close(&self) {
        self.work.cancel.store(true, Relaxed);
        std::mem::forget(lock(&self.scene));
    }

    pub fn answer(&self, request: &mut Request) -> Result<Response, Response> {
        // Another name means that a stranger's page has pointed its own at this machine. Any port will do,
        // since a tunnel may change it.
        let host = request.header("host").unwrap_or_default();
        let name = host
            .rsplit_once(':')
            .filter(|(_, port)| port.parse::<u16>().is_ok())
            .map_or(host, |(name, _)| name);
        if !["127.0.0.1", "localhost", "[::1]"].contains(&name) {
            return Err(Response::refusal("403 Forbidden", "the Host must be 127.0.0.1 or localhost"));
        }
        let is_own_origin =
            request.header("origin").map(|origin| origin.strip_prefix("http://") == Some(host));
        let is_own_site =
            request.header("sec-fetch-site").is_none_or(|site| ["same-origin", "none"].contains(&site));
        if !is_own_origin.unwrap_or(request.method == "GET") || !is_own_site && request.path != "/" {
            return Err(Response::refusal(
                "403 Forbidden",
                "the request must come from the viewer's own page",
            ));
        }
        let as_json = |value: &Value| Response::ok("application/json", value.to_string());
        match (request.method.as_str(), request.path.as_str()) {
            ("GET", "/api/board") => Ok(as_json(&lock(&self.about))),
            ("GET", "/api/progress") => {
                Ok(as_json(&json!({"fraction": self.work.thousandths.load(Relaxed) as f64 / 1000.0})))
            }
            ("GET", "/api/bounds") => self.bounds(request).map(|bounds| as_json(&bounds)).map_err(refusal),
            ("GET", "/api/view") => self.view(request).map_err(refusal),
            ("POST", "/api/cancel") => {
                self.work.cancel.store(true, Relaxed);
                Ok(as_json(&json!({})))
            }
            ("POST", "/api/open") => {
                let bytes = request.body(LARGEST_UPLOAD)?;
                self.upload(request.parameter("name").unwrap_or("pattern"), &bytes)
                    .map(|about| as_json(&about))
                    .map_err(refusal)
            }
            (method, path) => match FILES.iter().find(|(known, ..)| *known == path && method == "GET") {
                Some((_, kind, text)) => Ok(Response::ok(kind, *text)),
                None => Err(Response::refusal("404 Not Found", "there is nothing here")),
            },
        }
    }

    fn begin(&self) -> MutexGuard<'_, Scene> {
        let scene = lock(&self.scene);
        self.work.cancel.store(STOP.load(Relaxed), Relaxed);
        self.work.thousandths.store(0, Relaxed);
        *lock(&self.work.deadline) = Some(Instant::now() + Duration::from_secs_f64(MOST_SECONDS));
        scene
    }

    fn bounds(&self, request: &Request) -> Result<Value> {
        let generation = number(request, "generation", 0, LARGEST_NUMBER)? as u64;
        self.begin().bounds(generation).map(rectangle)
    }

    fn view(&self, request: &Request) -> Result<Response> {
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

        let mut scene = self.begin();
        let cost = scene.cost(generation, region);
        // Up close, a sample would be no cheaper than the view itself.
        let is_exact = cost <= SLOW_SECONDS || scale < 8 || request.parameter("exact").is_some();
        let least =
            if is_exact { cost } else { scene.cost(generation, Region { size: Size::new(1, 1), ..region }) };
        if least > MOST_SECONDS {
            return Err(Error::usage(format!(
                "this view would take about {}; use `rowlife run` to get there, and view its output",
                seconds(least)
            )));
        }
        let picture = if is_exact {
            scene.picture(generation, region, scale, ahead)?
        } else {
            scene.sample(generation, region, scale, SAMPLE_SECONDS)?
        };
        let facts = json!({
            "columns": picture.width, "rows": picture.height, "population": picture.population.to_string(),
            "background": picture.background, "sampled": picture.is_sampled, "exact_seconds": cost,
        });
        Ok(Response::ok("application/octet-stream", picture.shades).with_header("X-View", &facts.to_string()))
    }

    /// The name is only shown, and lends its extension. It never becomes a path.
    fn upload(&self, name: &str, bytes: &[u8]) -> Result<Value> {
        let name: String = name.chars().take(200).collect();
        let parts = name.rsplit('.').take(2).collect::<Vec<_>>();
        let extension = [parts.iter().rev().copied().collect::<Vec<_>>().join("."), parts[0].into()]
            .into_iter()
            .find_map(|text| text.parse::<rowlife::Format>().ok());
        let mut file = tempfile::Builder::new()
            .prefix("rowlife-")
            .suffix(&extension.map_or(String::new(), |format| format!(".{format}")))
            .tempfile()?;
        file.write_all(bytes)?;
        let mut scene = self.begin();
        let opened = open(&self.resources, &self.work, Input::file(file.path()), Some(file.path()), &name);
        let about;
        (*scene, about) = opened.map_err(|error| {
            Error::data(error.to_string().replace(&*file.path().to_string_lossy(), &name))
        })?;
        lock(&self.about).clone_from(&about);
        Ok(about)
    }
}

fn open(
    resources: &ResourceOptions,
    work: &Arc<ViewerTask>,
    input: Input,
    path: Option<&Path>,
    name: &str,
) -> Result<(Scene, Value)> {
    let watched = work.clone();
    let run = resources.run(input).cancel_on(work.cancel.clone()).on_progress(move |progress| {
        watched.thousandths.store((1000.0 * progress.fraction) as u64, Relaxed);
        watched
            .cancel
            .fetch_or(lock(&watched.deadline).is_some_and(|deadline| Instant::now() > deadline), Relaxed);
    });
    let mut scene = Scene::open(run)?;
    let about = json!({
        "name": name,
        "comments": path.map(comments).unwrap_or_default(),
        "generation": scene.generation(),
        "rule": scene.rule().to_string(),
        "edges": scene.edges().to_string(),
        "bounds": rectangle(scene.bounds(scene.generation())?),
    });
    Ok((scene, about))
}

/// What the author of a pattern wrote at its top.
fn comments(path: &Path) -> Vec<String> {
    let mut head = Vec::new();
    if path.is_file() {
        // A file that cannot be read has no comments.
        let _ = File::open(path)
            .and_then(decode_text)
            .and_then(|text| text.take(16 << 10).read_to_end(&mut head));
    }
    let text = String::from_utf8_lossy(if head.contains(&0) { &[] } else { &head });
    let comment = |line: &str| {
        ["#C ", "#c ", "#N ", "#O ", "#D ", "!"]
            .iter()
            .find_map(|mark| line.strip_prefix(mark))
            .map(str::trim)
            .map(String::from)
    };
    text.lines().filter_map(comment).take(40).collect()
}

fn rectangle(region: Region) -> Value {
    json!({"x": region.x, "y": region.y, "width": region.size.width, "height": region.size.height})
}

fn number(request: &Request, name: &str, least: i64, most: i64) -> Result<i64> {
    let number = request
        .parameter(name)
        .and_then(|text| text.parse().ok())
        .filter(|number| (least..=most).contains(number));
    number.ok_or_else(|| Error::usage(format!("`{name}` must be a whole number from {least} to {most}")))
}

fn refusal(error: Error) -> Response {
    Response::refusal(
        if error.kind() == ErrorKind::Interrupted { "409 Conflict" } else { "400 Bad Request" },
        in_flags(&error.to_string()),
    )
}
