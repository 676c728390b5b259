//! Strangers, malformed calls, tokens and TLS.

use std::convert::Infallible;
use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Stdio;
use std::time::Duration;

use hyper::Response;
use hyper::server::conn::http2;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo};
use nqueens_common::{Appetite, RunId, UnitId};
use nqueens_proto::v1::coordinator_client::CoordinatorClient;
use nqueens_proto::v1::{BeatRequest, JoinRequest, JoinResponse};
use tonic::Code;
use tonic::transport::Endpoint;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use super::mock::{Mock, report, runtime, true_count};
use super::{PLAN, TOTAL};
use crate::support::{Folder, Process, assert_has, coordinate, side_by_side};

#[test]
fn a_missing_or_wrong_token_gets_no_work_but_the_health_check_needs_none() {
    let folder = Folder::with_file("token", "s3cret\n");
    folder.write("wrong", "s3cre");
    let coordinator = folder.coordinator("8 --no-state --token-file token");
    coordinator.worker("").finish().assert_refused(1, "give --token-file");
    coordinator.worker("--token-file wrong").finish().assert_refused(1, "token is wrong");
    let health = runtime().block_on(async {
        let endpoint = Endpoint::from_shared(format!("http://{}", coordinator.address())).unwrap();
        HealthClient::new(endpoint.connect().await.unwrap()).check(HealthCheckRequest::default()).await
    });
    assert_eq!(health.unwrap().get_ref().status(), ServingStatus::Serving);
}

#[test]
fn the_right_token_gets_work_from_a_variable_or_a_file_saved_on_windows() {
    let workers = ["worker --token-file notepad", "worker --token-file powershell", "NQUEENS_TOKEN=s3cret worker"];
    side_by_side(workers, |worker| {
        let (folder, text) = (Folder::with_file("token", "s3cret\n"), "\u{feff}s3cret\r\n");
        folder.write("notepad", text);
        folder.write("powershell", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
        let coordinator = folder.coordinator("8 --no-state --token-file token");
        folder.run(&format!("{worker} @address")).success();
        let finished = coordinator.finish();
        assert_eq!(
            finished.logged("warning: the token is short enough to guess").logged_times(0, "s3cret").count(),
            92
        );
    });
}

#[test]
fn an_empty_token_is_an_error() {
    let folder = Folder::with_file("token", "\u{feff}\r\n");
    folder.run("coordinator 8 --listen :0 --token-file token").assert_refused(2, "empty");
    folder.run("NQUEENS_TOKEN= coordinator 8 --listen :0").assert_refused(2, "empty");
    folder.run("coordinator 8 --listen :0 --token-file missing").assert_refused(1, "cannot read the token file");
}

#[test]
fn malformed_calls_are_refused_and_the_run_goes_on() {
    let (folder, coordinator) = coordinate(&format!("{PLAN} --state run.db --insecure"));
    let mut mock = Mock::join(&coordinator, "mock");
    let (run, unit) = (mock.run, mock.take_leases()[0].unit);
    let mut refusal = |run, unit, count| {
        mock.run = run;
        mock.beat(vec![report(unit, count)], Appetite::Leaving).unwrap_err().to_string()
    };
    assert!(refusal(run, UnitId(1 << 50), 1).contains("unknown"));
    assert!(refusal(run, unit, u128::MAX).contains("cannot count"));
    assert!(refusal(RunId(run.0 ^ 1), unit, 1).contains("another run"));

    runtime().block_on(async {
        let mut grpc = CoordinatorClient::connect(format!("http://{}", coordinator.address())).await.unwrap();
        let valid = JoinRequest::from(&mock.identity);
        for protocol in [3, 77] {
            let refusal = grpc.join(JoinRequest { protocol, ..valid.clone() }).await.unwrap_err();
            assert_eq!(refusal.code(), Code::FailedPrecondition);
            assert_has(
                refusal.message(),
                &[&format!("version 6 of the protocol and the worker has version {protocol}")],
            );
        }
        for (bytes, code) in [(1 << 20, Code::InvalidArgument), (5 << 20, Code::OutOfRange)] {
            let mut request = valid.clone();
            request.worker.as_mut().unwrap().name = "x".repeat(bytes);
            let refusal = grpc.join(request).await.unwrap_err();
            assert!(refusal.code() == code && refusal.message().len() < 200, "{refusal}");
        }
        let nameless = grpc.beat(BeatRequest { run: run.0, ..Default::default() }).await.unwrap_err();
        assert_eq!(nameless.code(), Code::InvalidArgument);
    });
    assert_eq!(folder.rows(), 0);
    assert_eq!(coordinator.finish_with_worker("--insecure").count(), TOTAL);
}

/// A coordinator with too few descriptors for a crowd of `size`, a worker that came first, and the crowd.
fn crowded(size: usize) -> (Process, Mock, Vec<TcpStream>) {
    // The tests share one limit on descriptors.
    rlimit::increase_nofile_limit(8192).unwrap();
    let script = format!(r#"ulimit -n 60; exec "$0" coordinator {PLAN} --state run.db --listen :0"#);
    let coordinator = Folder::new().shell(&script);
    let mock = Mock::join(&coordinator, "mock");
    let crowd = (0..size).map(|_| TcpStream::connect(coordinator.address()).unwrap()).collect();
    (coordinator, mock, crowd)
}

#[test]
fn more_connections_than_file_descriptors_do_not_stop_the_ledger() {
    let (coordinator, mut mock, _crowd) = crowded(70);
    coordinator.logged_after("ulimit -n");
    mock.drain(true_count);
    assert_eq!(coordinator.finish().count(), TOTAL);
}

#[test]
fn connections_that_make_no_call_are_closed_and_let_a_worker_in() {
    let (coordinator, mut idle_worker, mut crowd) = crowded(500);
    crowd[0].write_all(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n").unwrap();
    for stream in &mut crowd[..2] {
        stream.set_read_timeout(Some(Duration::from_secs(50))).unwrap();
        stream.read_to_end(&mut Vec::new()).unwrap();
    }
    idle_worker.count_some().unwrap();
    assert_eq!(coordinator.finish_with_worker("").count(), TOTAL);
}

#[test]
fn a_worker_outlasts_a_proxy_that_answers_with_errors() {
    let runtime = runtime();
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let folder = Folder::with_file("address", listener.local_addr().unwrap().to_string());
    let worker = folder.spawn("worker @address");
    runtime.block_on(async {
        for status in [404, 403, 401, 502] {
            let answer = service_fn(|_| async move { Response::builder().status(status).body(String::new()) });
            let stream = TokioIo::new(listener.accept().await.unwrap().0);
            let _ = http2::Builder::new(TokioExecutor::new()).serve_connection(stream, answer).await;
            assert!(worker.is_running(), "{}", worker.stderr());
        }
    });
    worker.logged_after("HTTP 404");
    drop(listener);
    let coordinator = folder.coordinator(&format!("{PLAN} --no-state"));
    worker.finish().success();
    assert_eq!(coordinator.finish().count(), TOTAL);
}

#[test]
fn a_worker_refuses_a_coordinator_of_another_protocol_with_both_versions() {
    let runtime = runtime();
    let listener = runtime.block_on(tokio::net::TcpListener::bind("127.0.0.1:0")).unwrap();
    let worker = Folder::new().spawn(&format!("worker http://{} --insecure", listener.local_addr().unwrap()));
    let join = service_fn(|request| async {
        let answer = tower::service_fn(|_| async { Ok(JoinResponse { protocol: 77, ..Default::default() }.into()) });
        let codec = tonic_prost::ProstCodec::<JoinResponse, JoinRequest>::default();
        Ok::<_, Infallible>(tonic::server::Grpc::new(codec).unary(answer, request).await)
    });
    runtime.block_on(async {
        let stream = TokioIo::new(listener.accept().await.unwrap().0);
        let _ = http2::Builder::new(TokioExecutor::new()).serve_connection(stream, join).await;
    });
    worker.finish().assert_failed(1, "version 77 of the protocol and the worker has version 6");
}

#[test]
#[cfg(target_os = "linux")]
fn an_address_file_may_have_any_name() {
    let folder = Folder::new();
    let name = r"$(printf 'caf\351')";
    let coordinator = folder.shell(&format!(r#"exec "$0" coordinator 8 --no-state --listen :0 --address-file {name}"#));
    folder.shell(&format!(r#"exec "$0" worker @{name}"#)).finish().success();
    assert_eq!(coordinator.finish().count(), 92);
}

#[test]
fn a_name_cannot_forge_a_log_line_or_drive_the_terminal() {
    let (folder, coordinator) = coordinate(&format!("{PLAN} --no-state"));
    folder
        .start(folder.command("worker @address --name").arg("a\nb\u{1b}[2J\u{202e}"), Stdio::null())
        .finish()
        .success();
    coordinator.logged_after(r"worker a\nb\u{1b}[2J\u{202e} joined");
}

#[test]
fn tls_serves_workers_that_trust_the_certificate_and_no_others() {
    let folder = Folder::new();
    for name in ["ours", "other"] {
        let made = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
        // As Notepad saves them.
        folder.write(&format!("{name}.pem"), format!("\u{feff}{}", made.cert.pem()));
        folder.write(&format!("{name}.key"), format!("\u{feff}{}", made.signing_key.serialize_pem()));
    }
    let mismatched = folder.run("coordinator 8 --listen :0 --tls-cert ours.pem --tls-key other.key");
    mismatched.assert_refused(1, "TLS certificate");
    let coordinator = folder.coordinator(&format!("{PLAN} --no-state --tls-cert ours.pem --tls-key ours.key"));
    let by_name = coordinator.address().replace("127.0.0.1", "localhost");
    folder.run(&format!("worker {by_name} --tls-ca other.pem")).assert_refused(1, "certificate");
    folder.run(&format!("worker {by_name} --tls-ca ours.key")).assert_refused(1, "no certificate");
    coordinator.worker("--tls-ca ours.pem").finish().assert_refused(1, "not valid for name");
    folder.run(&format!("worker https://{by_name}")).assert_refused(1, "cannot work for");
    folder.run(&format!("worker {by_name} --patience 0s")).assert_failed(1, "TLS");
    folder.run(&format!("worker {by_name} --tls-ca ours.pem")).success();
    assert_eq!(coordinator.finish().count(), TOTAL);
}
