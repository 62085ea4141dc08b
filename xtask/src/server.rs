//! Serves `dist/` on the loopback interface.

use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, anyhow};
use tiny_http::{Header, Response};

use crate::site;

pub struct Server {
    http: tiny_http::Server,
    prefix: &'static str,
}

impl Server {
    /// Port 0 takes any that is free. `prefix` starts and ends with a slash.
    pub fn bind(port: u16, prefix: &'static str) -> Result<Server> {
        let http = tiny_http::Server::http(("127.0.0.1", port))
            .map_err(|error| anyhow!("cannot listen on port {port} ({error}); choose another with --port"))?;
        Ok(Server { http, prefix })
    }

    pub fn url(&self) -> String {
        format!("http://{}{}", self.http.server_addr(), self.prefix)
    }

    pub fn serve(self) {
        for request in self.http.incoming_requests() {
            let found = file_for(request.url(), self.prefix).and_then(|file| {
                let content_type = Header::from_bytes("Content-Type", media_type(&file)).ok()?;
                Some(Response::from_data(fs::read(site::folder().join(file)).ok()?).with_header(content_type))
            });
            // A browser may hang up at any time.
            request
                .respond(found.unwrap_or_else(|| Response::from_data("not found").with_status_code(404)))
                .ok();
        }
    }
}

/// The file within the site that a URL names.
fn file_for(url: &str, prefix: &str) -> Option<PathBuf> {
    let name = url.split('?').next()?.strip_prefix(prefix)?;
    let file = PathBuf::from(if name.is_empty() { "index.html" } else { name });
    file.components().all(|part| matches!(part, Component::Normal(_))).then_some(file)
}

fn media_type(file: &Path) -> &'static str {
    match file.extension().and_then(|extension| extension.to_str()) {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript",
        Some("css") => "text/css",
        Some("svg") => "image/svg+xml",
        _ => "application/octet-stream",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_files_within_the_site_are_named() {
        assert_eq!(file_for("/lab/?embed", "/lab/"), Some("index.html".into()));
        assert_eq!(file_for("/lab/assets/app.js", "/lab/"), Some("assets/app.js".into()));
        for outside in ["/other/app.js", "/lab/../Cargo.toml", "/lab//Cargo.toml"] {
            assert_eq!(file_for(outside, "/lab/"), None, "{outside}");
        }
    }
}
