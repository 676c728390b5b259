//! Everything that goes to stderr: log lines, with the progress bar kept below them.

use std::fmt;
use std::io::{self, IsTerminal, Write};
use std::sync::{LazyLock, OnceLock};

use indicatif::MultiProgress;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::registry::LookupSpan;
use tracing_subscriber::util::SubscriberInitExt;

/// The form of the lines on stderr: for people, or one JSON object each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

static FORMAT: OnceLock<LogFormat> = OnceLock::new();
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Sends our own events to stderr, and not those of libraries.
pub fn start(format: LogFormat) {
    FORMAT.get_or_init(|| format);
    let ours = tracing_subscriber::registry().with(Targets::new().with_target("nqueens", Level::INFO));
    let lines = tracing_subscriber::fmt::layer().with_writer(|| AboveBars).log_internal_errors(false);
    match format {
        LogFormat::Text => ours.with(lines.event_format(Plain)).init(),
        LogFormat::Json => ours.with(lines.json().flatten_event(true).with_target(false)).init(),
    }
}

/// Where to draw a progress bar, if a person is watching.
pub fn bars() -> Option<&'static MultiProgress> {
    (FORMAT.get() == Some(&LogFormat::Text) && !BARS.is_hidden()).then_some(&*BARS)
}

/// The last line of a command that failed. It works before [`start`] too.
pub fn fatal(cause: &str) {
    let cause = cause.replace(char::is_control, " ");
    match FORMAT.get() {
        Some(LogFormat::Json) => tracing::error!("{cause}"),
        _ => drop(AboveBars.write_all(format!("error: {cause}\n").as_bytes())),
    }
}

struct AboveBars;

impl Write for AboveBars {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        BARS.suspend(|| io::stderr().write_all(line)).map(|()| line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// The bare message on a terminal; in a file, which may be read days later, the time too.
struct Plain;

impl<S, N> FormatEvent<S, N> for Plain
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(&self, context: &FmtContext<'_, S, N>, mut line: Writer<'_>, event: &Event<'_>) -> fmt::Result {
        if !io::stderr().is_terminal() {
            write!(line, "{} ", humantime::format_rfc3339_seconds(std::time::SystemTime::now()))?;
        }
        if *event.metadata().level() <= Level::WARN {
            write!(line, "warning: ")?;
        }
        context.format_fields(line.by_ref(), event)?;
        writeln!(line)
    }
}
