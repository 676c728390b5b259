//! Who can join a run by default, and what crosses the network.

use std::fs;
use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::thread;

use nqueens_proto::v1::StatusRequest;
use nqueens_proto::v1::coordinator_client::CoordinatorClient;
use nqueens_proto::{Purpose, Token};

use super::ENDLESS;
use super::mock::runtime;
use crate::support::{Folder, Process};

const TOKEN: &str = "correct-horse-battery-staple";

/// `nqueens`, run by the user whose home is `home`.
fn by(home: &Folder, arguments: &str) -> Process {
    home.start(home.command(arguments).env("HOME", home.path("")), Stdio::null())
}

/// A port that leads to `address`, and all that clients have sent through it.
fn tap(address: &str) -> (String, Arc<Mutex<Vec<u8>>>) {
    let (listener, address) = (TcpListener::bind("127.0.0.1:0").unwrap(), address.to_owned());
    let (port, seen) = (listener.local_addr().unwrap().to_string(), Arc::new(Mutex::new(Vec::new())));
    let copy = |mut from: TcpStream, mut to: TcpStream, seen: Arc<Mutex<Vec<u8>>>| {
        let mut bytes = [0; 4096];
        while let Ok(length @ 1..) = from.read(&mut bytes) {
            seen.lock().unwrap().extend(&bytes[..length]);
            let _ = to.write_all(&bytes[..length]);
        }
        let _ = to.shutdown(Shutdown::Both);
    };
    let sent = Arc::clone(&seen);
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let (server, sent) = (TcpStream::connect(&address).unwrap(), Arc::clone(&sent));
            let (from, to) = (server.try_clone().unwrap(), client.try_clone().unwrap());
            thread::spawn(move || copy(from, to, Arc::default()));
            thread::spawn(move || copy(client, server, sent));
        }
    });
    (port, seen)
}

#[test]
fn by_default_only_the_owner_joins_even_with_a_worker_that_came_first() {
    let (owner, stranger) = (Folder::new(), Folder::new());
    let early = by(&owner, "worker @address --threads 1");
    early.logged_after("cannot reach");
    let arguments = &format!("coordinator {ENDLESS} --listen :0 --address-file address");
    let coordinator = by(&owner, arguments);
    let address = &coordinator.address();
    let token = owner.path(".config/nqueens/token");
    assert_eq!(token.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    for cause in ["needs a token", "not this user's own"] {
        for command in ["worker", "status"] {
            by(&stranger, &format!("{command} {address}")).finish().assert_refused(1, cause);
        }
        by(&stranger, "coordinator 8 --no-state --listen :0").address();
    }
    by(&owner, &format!("status {address}")).finish().success();
    by(&stranger, &format!("worker {address} --token-file {}", token.display())).logged_after("counts N = 19");
    early.logged_after("counts N = 19");

    fs::set_permissions(&token, fs::Permissions::from_mode(0o644)).unwrap();
    by(&owner, "coordinator 8 --listen :0").finish().assert_refused(2, "other users can read");
    // Only root can give a file away, and only root could read it afterwards.
    if std::os::unix::fs::chown(&token, Some(65534), None).is_ok() {
        by(&owner, "coordinator 8 --listen :0").finish().assert_refused(2, "belongs to another user");
    }
}

#[test]
fn without_a_home_a_coordinator_counts_alone_or_asks_for_a_token() {
    let home = Folder::with_file(".config", "a file in the folder's place");
    by(&home, "coordinator 8 --no-state --listen :0").finish().assert_refused(2, "--token-file, or else --insecure");
    let alone = by(&home, "coordinator 26 --no-state --listen :0 --threads 1");
    by(&home, &format!("status {}", alone.address())).finish().assert_refused(1, "needs a token");
    assert_eq!(by(&home, "coordinator 8 --no-state --listen :0 --threads 1").finish().count(), 92);
}

#[test]
fn an_open_run_warns_and_only_a_worker_with_insecure_joins_it() {
    let folder = Folder::with_file("token", TOKEN);
    let private = folder.coordinator("8 --no-state");
    let staying = folder.spawn("worker @address --stay");
    staying.logged_after("waiting for the next coordinator");
    private.kill();

    let open = folder.spawn("NQUEENS_INSECURE=1 coordinator 8 --no-state --listen :0 --address-file address");
    open.logged_after("warning: this run is open");
    staying.finish().assert_failed(1, "to join an open run, give --insecure");
    for options in ["@address", "@address --token-file token", &format!("http://{}", open.address())] {
        folder.run(&format!("worker {options}")).assert_refused(1, "give --insecure");
    }
    folder.run("status @address").success();
    assert_eq!(open.finish_with_worker("--insecure").count(), 92);
}

#[test]
fn nothing_can_be_read_on_the_wire_unless_both_ends_ask_for_clear_text() {
    let folder = Folder::with_file("token", TOKEN);
    for (flag, is_clear) in [("", false), ("--insecure", true)] {
        let coordinator = folder.coordinator(&format!("8 --no-state --token-file token {flag}"));
        let in_clear = folder.run(&format!("status http://{} --token-file token", coordinator.address()));
        assert_eq!(in_clear.stderr.contains("the coordinator speaks TLS"), !is_clear, "{in_clear:?}");
        folder.run(&format!("status {} --token-file token", coordinator.address())).success();

        let (tapped, seen) = tap(&coordinator.address());
        folder.run(&format!("worker {tapped} --name telltale --token-file token {flag}")).success();
        assert_eq!(String::from_utf8_lossy(&seen.lock().unwrap()).contains("telltale"), is_clear);
        assert!(!coordinator.kill().stderr.contains("warning"));
    }
}

#[test]
fn the_key_for_looking_opens_no_call() {
    let folder = Folder::with_file("token", TOKEN);
    let coordinator = folder.coordinator("8 --no-state --token-file token --insecure");
    let is_answered = |purpose| {
        let mut request = tonic::Request::new(StatusRequest {});
        request.metadata_mut().insert("authorization", TOKEN.parse::<Token>().unwrap().bearer(purpose));
        let address = format!("http://{}", coordinator.address());
        runtime().block_on(async { CoordinatorClient::connect(address).await.unwrap().status(request).await.is_ok() })
    };
    assert_eq!([Purpose::Look, Purpose::CallInClear].map(is_answered), [false, true]);
}
