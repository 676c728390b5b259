//! The coordinator's HTTP routes, as any client meets them. `.ci/dashboard` tests the page in a browser.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use serde_json::Value;
use tokio_rustls::rustls::{ClientConfig, ClientConnection, RootCertStore, StreamOwned};

use crate::support::{Folder, Process, eventually};

const GUARDED: [&str; 3] = ["/", "/status.json", "/metrics"];

struct Served {
    coordinator: Process,
    grpc: String,
    http: String,
    /// That of the link in the log.
    query: String,
}

impl Served {
    fn start(folder: &Folder, arguments: &str) -> Self {
        let (mut coordinator, grpc) = folder.coordinator(&format!("{arguments} --no-state --http :0"));
        let link = coordinator.logged_after("dashboard at http://");
        let (http, query) = link.split_once('/').unwrap();
        Self { coordinator, grpc, http: http.to_owned(), query: query.to_owned() }
    }

    fn get(&self, path: &str) -> Answer {
        self.get_with(path, "")
    }

    fn get_with(&self, path: &str, header: &str) -> Answer {
        get(TcpStream::connect(&self.http).unwrap(), path, header).expect("an answer")
    }

    fn status(&self) -> Value {
        serde_json::from_str(&self.get("/status.json").body).unwrap()
    }
}

struct Answer {
    code: u16,
    head: String,
    body: String,
}

fn get(mut stream: impl Read + Write, path: &str, header: &str) -> Option<Answer> {
    let host = if header.starts_with("Host") { "" } else { "Host: localhost:7465\r\n" };
    let request = format!("GET {path} HTTP/1.1\r\n{host}Connection: close\r\n{header}\r\n");
    stream.write_all(request.as_bytes()).ok()?;
    let mut text = String::new();
    stream.read_to_string(&mut text).ok()?;
    let (head, body) = text.split_once("\r\n\r\n")?;
    Some(Answer { code: head[9..12].parse().unwrap(), head: head.to_owned(), body: body.to_owned() })
}

#[test]
fn the_routes_follow_a_run() {
    let folder = Folder::new();
    // One worker cannot verify itself, so the run stands still just short of its end.
    let served = Served::start(&folder, "12 --verify 100");
    assert_eq!(served.get("/healthz").body, "ok\n");
    assert_eq!(served.get("/nothing").code, 404);
    let page = served.get("/");
    assert!(page.head.contains("content-security-policy: default-src 'none';") && page.body.contains("<html"));
    assert_eq!(served.status()["waiting_for"], "a worker");

    let _worker = folder.spawn(&format!("worker {} --name lonely --threads 2", served.grpc));
    let status = eventually("every unit to be counted once", || {
        Some(served.status()).filter(|status| status["units"]["unverified"] == status["units"]["total"])
    });
    assert_eq!((&status["count"], &status["workers"][0]["name"]), (&Value::Null, &"lonely".into()));
    let metrics = served.get("/metrics").body;
    let unverified = format!("nqueens_units_unverified {}.0", status["units"]["total"]);
    for line in ["nqueens_finished 0.0", "nqueens_threads 2.0", "nqueens_workers{state=\"idle\"} 1", &unverified] {
        assert!(metrics.lines().any(|found| found == line), "no {line} in\n{metrics}");
    }
    assert!(!metrics.contains("lonely"));
}

#[test]
fn a_token_guards_all_but_the_health_check() {
    let folder = Folder::new();
    folder.write("token", "open:sesame\n");
    let served = Served::start(&folder, "12 --token-file token");
    assert_eq!(served.get("/healthz").code, 200);
    assert_eq!(format!("?key={}", folder.run("key --token-file token").success().trim()), served.query);
    let bearer = served.query.replace("?key=", "Bearer ");
    for path in GUARDED {
        for (query, code) in [(served.query.as_str(), 200), ("?key=", 401), ("?key=open:sesame", 401)] {
            assert_eq!(served.get(&format!("{path}{query}")).code, code, "{query}");
        }
        let refused = served.get(path);
        assert!(refused.code == 401 && refused.head.contains("www-authenticate: Basic"), "{}", refused.head);
        for (credentials, code) in [
            (bearer.as_str(), 200),
            ("Bearer open:sesame", 200),
            ("Bearer open", 401),
            ("Bearer", 401),
            ("Basic bWU6b3BlbjpzZXNhbWU=", 200), // me:open:sesame
            ("Basic Om9wZW46c2VzYW1l", 200),     // :open:sesame
            ("Basic bWU6b3Blbg==", 401),         // me:open
            ("Basic ???", 401),
        ] {
            assert_eq!(served.get_with(path, &format!("Authorization: {credentials}\r\n")).code, code, "{credentials}");
        }
    }
    assert!(!served.coordinator.stderr().contains("sesame"));
}

#[test]
fn by_default_the_page_is_open_on_loopback_but_not_to_a_foreign_host_or_beyond() {
    let folder = Folder::new();
    let served = Served::start(&folder, "12");
    for (host, code) in [("127.0.0.1:1", 200), ("[::1]", 200), ("LOCALHOST", 200), ("localhost.example.org", 403)] {
        assert_eq!(GUARDED.map(|path| served.get_with(path, &format!("Host: {host}\r\n")).code), [code; 3], "{host}");
    }

    let (mut coordinator, _) = folder.coordinator("12 --no-state --http 0.0.0.0:0");
    let link = coordinator.logged_after("dashboard at http://");
    let (port, query) = link.split_once(':').unwrap().1.split_once('/').unwrap();
    let code = |path: &str| get(TcpStream::connect(format!("127.0.0.1:{port}")).unwrap(), path, "").unwrap().code;
    assert_eq!([code("/"), code(&format!("/{query}"))], [401, 200]);
}

#[test]
fn a_certificate_covers_http_beyond_loopback() {
    let folder = Folder::new();
    let made = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
    folder.write("cert.pem", made.cert.pem());
    folder.write("key.pem", made.signing_key.serialize_pem());
    folder.write("token", "sesame");
    let secured = "12 --tls-cert cert.pem --tls-key key.pem --token-file token";
    assert_eq!(Served::start(&folder, secured).get("/healthz").code, 200);

    let (mut coordinator, _) = folder.coordinator(&format!("{secured} --no-state --http 0.0.0.0:0"));
    let url = coordinator.logged_after("dashboard at https://");
    let port: u16 = url.split('/').next().unwrap().rsplit(':').next().unwrap().parse().unwrap();
    let connect = || TcpStream::connect(("127.0.0.1", port)).unwrap();
    assert_eq!(get(connect(), "/healthz", "").unwrap().code, 200);
    for path in GUARDED {
        let refused = get(connect(), path, "Authorization: Bearer sesame\r\n").unwrap();
        assert!(refused.code == 400 && refused.body.contains("https://") && !refused.head.contains("authenticate"));
    }

    let mut roots = RootCertStore::empty();
    roots.add(made.cert.der().clone()).unwrap();
    #[allow(deprecated, reason = "ring is the only provider in this build")]
    let config = ClientConfig::builder().with_root_certificates(roots).with_no_client_auth();
    let client = ClientConnection::new(config.into(), "localhost".try_into().unwrap()).unwrap();
    let answer = get(StreamOwned::new(client, connect()), "/metrics", "Authorization: Bearer sesame\r\n");
    assert!(answer.unwrap().body.contains("nqueens_units_done"));
}

#[test]
fn an_address_that_cannot_be_used_is_refused_and_changes_no_file() {
    let folder = Folder::new();
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let run = |http: &str| folder.run(&format!("coordinator 8 --listen :0 --address-file address --http {http}"));
    run(&taken.local_addr().unwrap().to_string()).assert_refused(1, "for --http");
    run("localhost:port").assert_refused(2, "or off");
    assert!(folder.snapshot().is_empty());
}

#[test]
fn off_means_no_dashboard() {
    let (coordinator, _) = Folder::new().coordinator("8 --no-state --http off");
    assert!(!coordinator.stderr().contains("dashboard"));
}

#[test]
fn idle_clients_and_a_flood_stop_neither_the_count_nor_the_next_client() {
    let folder = Folder::new();
    let served = Served::start(&folder, "12 --verify 100");
    // More than the server keeps, each stuck in the middle of a request.
    let idle: Vec<_> = (0..600).map(|_| TcpStream::connect(&served.http).unwrap()).collect();
    for mut stream in &idle {
        let _ = stream.write_all(b"GET /status.json HTTP/1.1\r\nHost");
    }
    let counted = AtomicBool::new(false);
    let _worker = folder.spawn(&format!("worker {} --threads 1", served.grpc));
    thread::scope(|scope| {
        for _ in 0..32 {
            scope.spawn(|| {
                eventually("the worker's results", || {
                    let units = &served.status()["units"];
                    counted.fetch_or(units["unverified"] == units["total"], Ordering::Relaxed).then_some(())
                })
            });
        }
    });
    assert_eq!(served.get("/healthz").code, 200);
    let _second = folder.spawn(&format!("worker {} --threads 1", served.grpc));
    assert_eq!(served.coordinator.finish().count(), 14200);
}
