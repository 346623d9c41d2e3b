//! Requirements files. Every lock file of Python's is rewritten as one, for this platform alone.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;
use std::sync::LazyLock;

use itertools::Itertools;
use regex::{Captures, Regex};

use super::marker::Environment;
use crate::Error;
use crate::source::deps::origin::Origin;
use crate::source::deps::package::Locked;
use crate::source::deps::secrets;
use crate::source::deps::version::Version;

/// Files that include each other are refused at this depth.
const DEEPEST: usize = 20;

/// What a lock asks for.
#[derive(Default)]
pub struct Requirements {
    /// pip's options, such as `--index-url`, each with its value if it takes one.
    pub options: Vec<(String, String)>,
    /// The folders of the project's own packages. They are installed as they are, editable.
    pub own: Vec<String>,
    pub pins: BTreeMap<String, Pin>,
}

/// What is asked of one package.
#[derive(Clone, Default, PartialEq)]
pub struct Pin {
    /// Such as `[async]`.
    pub extras: String,
    /// Such as `==1.2`, ` @ ADDRESS`, `>=1` or nothing.
    pub wanted: String,
}

/// A name as PEP 503 normalises it.
pub fn normal(name: &str) -> String {
    name.split(['-', '_', '.']).filter(|part| !part.is_empty()).join("-").to_lowercase()
}

/// `text` with the values of its `${VARIABLE}`s, as pip reads it.
pub fn expanded(text: &str) -> String {
    static VARIABLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\$\{([A-Z0-9_]+)\}").expect("it is valid"));
    let value = |found: &Captures| std::env::var(&found[1]).unwrap_or(found[0].to_owned());
    VARIABLE.replace_all(text, value).into_owned()
}

impl Pin {
    pub fn exact(version: &str) -> Pin {
        Pin { wanted: format!("=={version}"), ..Pin::default() }
    }

    pub fn at(address: &str) -> Pin {
        Pin { wanted: format!(" @ {address}"), ..Pin::default() }
    }

    fn release(&self) -> Option<&str> {
        self.wanted
            .strip_prefix("==")
            .map(|v| v.trim_start_matches('='))
            .filter(|v| Version::python(v).is_some())
    }

    /// Its version, or else what it asks for.
    pub fn label(&self) -> String {
        let other = self.wanted.trim_start_matches([' ', '@']);
        self.release().map_or_else(
            || secrets::mask(if other.is_empty() { "*" } else { other }).into_owned(),
            str::to_owned,
        )
    }
}

impl Requirements {
    /// Those that [`Requirements`] has printed.
    pub fn parse(text: &str) -> Result<Requirements, String> {
        let mut requirements = Requirements::default();
        text.lines().try_for_each(|line| requirements.add(line, [Path::new("/"); 2]))?;
        Ok(requirements)
    }

    /// Adds those of a user's file, and notes each file that it includes. Packages in folders are
    /// found from the `root`.
    pub fn read(
        &mut self,
        (origin, text): (&Origin, &str),
        within: (&Path, &Environment),
        included: &mut Vec<Origin>,
        depth: usize,
    ) -> Result<(), Error> {
        let mut constraints = Requirements::default();
        for (number, line) in statements(text) {
            let fault = |cause: String| origin.fault(format!("line {number}: {cause}"));
            // After an address, a marker must follow a space.
            let parted = line.split_once(if line.contains("://") { " ;" } else { ";" });
            let parted = parted.or(line.split_once("; ")).filter(|_| !line.starts_with("--"));
            let (line, marker) =
                parted.map_or((&*line, None), |(line, marker)| (line.trim(), Some(marker)));
            if marker.map(|marker| within.1.meets(marker)).transpose().map_err(fault)?
                == Some(false)
            {
                continue;
            }
            let (target, name) = match option(line) {
                Some(("--requirement", name)) => (&mut *self, name),
                Some(("--constraint", name)) => (&mut constraints, name),
                _ => {
                    self.add(line, [origin.folder(), within.0]).map_err(fault)?;
                    continue;
                }
            };
            if depth == DEEPEST {
                return Err(fault("the files include each other".into()));
            }
            let file = origin.beside(name);
            included.push(file.clone());
            target.read((&file, &file.read()?), within, included, depth + 1)?;
        }
        for (name, pin) in constraints.pins.into_iter().filter(|(_, pin)| pin.release().is_some()) {
            self.pins.entry(name).and_modify(|own| own.wanted = pin.wanted);
        }
        Ok(())
    }

    /// Adds a line without a marker. `folder` is that of its file.
    fn add(&mut self, line: &str, [folder, root]: [&Path; 2]) -> Result<(), String> {
        static NAMED: LazyLock<Regex> = LazyLock::new(|| {
            let pattern = r"^([A-Za-z0-9][A-Za-z0-9._-]*)\s*(\[[^\]]*\])?\s*(?:@\s*(\S+)|\(?((?:[<>]|[=!~]=)[^()]*)\)?)?$";
            Regex::new(pattern).expect("it is valid")
        });
        let target = match option(line) {
            Some(("--editable", target)) => target,
            // Hashes are not kept, as most releases between two locks have none in either.
            Some(("--require-hashes", _)) => return Ok(()),
            Some((name, value)) => {
                let nearby = [folder, root]
                    .map(|base| base.join(value))
                    .into_iter()
                    .find(|path| path.exists());
                let nearby = nearby.filter(|_| name == "--find-links");
                let value = nearby.map_or(value.to_owned(), |path| file_address(&path));
                self.options.push((name.to_owned(), value));
                return Ok(());
            }
            None => line,
        };
        let path = root.join(
            target.trim_start_matches("file://").split(['[', '#']).next().unwrap_or_default(),
        );
        let is_path = target.starts_with(['.', '/'])
            || target.starts_with("file:")
            || target != line
            || target.ends_with(".whl");
        let (name, pin) = if is_path && (path.is_dir() || target.starts_with('/') && target != line)
        {
            self.own.push(path.components().collect::<std::path::PathBuf>().display().to_string());
            return Ok(());
        } else if let Some(name) = name_in_address(target)
            .filter(|_| !target.contains(" @") && (is_path || target.contains("://")))
        {
            (
                name,
                Pin::at(&if target.contains("://") {
                    target.to_owned()
                } else {
                    file_address(&path)
                }),
            )
        } else if let Some(found) = NAMED.captures(target) {
            let part = |group| found.get(group).map_or("", |part| part.as_str()).replace(' ', "");
            let pin = if part(3).is_empty() {
                Pin { wanted: part(4), ..Pin::default() }
            } else {
                Pin::at(&part(3))
            };
            (found.get(1).map_or("", |name| name.as_str()), Pin { extras: part(2), ..pin })
        } else {
            return Err(format!(
                "`{line}` is no requirement, such as `name==1.2` or `name @ ADDRESS`"
            ));
        };
        self.pin(name, pin)
    }

    pub fn pin(&mut self, name: &str, pin: Pin) -> Result<(), String> {
        let own = self.pins.entry(normal(name)).or_insert(pin.clone());
        match (own.release(), pin.release()) {
            (Some(a), Some(b)) if Version::python(a) != Version::python(b) => {
                return Err(format!("{name} is pinned to both {a} and {b}"));
            }
            (None, Some(_)) => own.wanted = pin.wanted,
            _ => {}
        }
        if own.extras.is_empty() {
            own.extras = pin.extras;
        }
        Ok(())
    }

    pub fn locked(&self) -> Vec<Locked> {
        let locked = |(name, pin): (&String, &Pin)| Locked {
            name: name.clone(),
            version: pin.label(),
            published: pin.release().is_some(),
            direct: true,
            indirect: false,
        };
        self.pins.iter().map(locked).collect()
    }

    /// Its options alone, as the start of a file.
    pub fn head(&self) -> String {
        self.options
            .iter()
            .unique()
            .map(|(name, value)| format!("{}\n", format!("{name} {value}").trim()))
            .collect()
    }
}

impl fmt::Display for Requirements {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.head())?;
        self.own.iter().unique().try_for_each(|folder| writeln!(f, "--editable {folder}"))?;
        self.pins
            .iter()
            .try_for_each(|(name, pin)| writeln!(f, "{name}{}{}", pin.extras, pin.wanted))
    }
}

/// The lines that say something, joined where they are continued, without comments and hashes.
fn statements(text: &str) -> Vec<(usize, String)> {
    static IGNORED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?:^|\s)#.*|\s--hash[= ]\S+").expect("it is valid"));
    let (mut statements, mut goes_on) = (Vec::<(usize, String)>::new(), false);
    for (number, line) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
        let part = line.trim_end().trim_end_matches('\\');
        match statements.last_mut().filter(|_| goes_on) {
            Some((_, start)) => start.push_str(part),
            None => statements.push((number, part.to_owned())),
        }
        goes_on = line.trim_end().ends_with('\\') && !line.trim_start().starts_with('#');
    }
    let plain = statements
        .into_iter()
        .map(|(number, line)| (number, IGNORED.replace_all(&line, "").trim().to_owned()));
    plain.filter(|(_, line)| !line.is_empty()).collect()
}

/// The long name of the option on a line, and its value.
fn option(line: &str) -> Option<(&str, &str)> {
    let short = [
        ("-r", "--requirement"),
        ("-c", "--constraint"),
        ("-e", "--editable"),
        ("-i", "--index-url"),
        ("-f", "--find-links"),
    ];
    let spelled_out =
        short.iter().find_map(|&(short, long)| Some((long, line.strip_prefix(short)?)));
    let long = || line.starts_with("--").then(|| line.split_once([' ', '=']).unwrap_or((line, "")));
    spelled_out.or_else(long).map(|(name, value)| (name, value.trim().trim_matches(['"', '\''])))
}

/// The package that an address names, by `#egg=` or as a wheel.
fn name_in_address(address: &str) -> Option<&str> {
    let egg = address.split_once("egg=").and_then(|(_, rest)| rest.split(['&', '[']).next());
    egg.or_else(|| address.strip_suffix(".whl")?.rsplit('/').next()?.split('-').next())
}

/// A path in the one form that pip and uv both read, whatever characters it has.
pub fn file_address(path: &Path) -> String {
    let escape = |&byte: &u8| match byte.is_ascii_alphanumeric() || b"/.-_".contains(&byte) {
        true => char::from(byte).to_string(),
        false => format!("%{byte:02X}"),
    };
    format!("file://{}", path.as_os_str().as_encoded_bytes().iter().map(escape).format(""))
}
